"""A run replaces its own outputs and nobody else's, and leaves nothing behind."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial

import pytest
from matplotlib.figure import Figure

from derivata.verify.claim import Plot
from derivata.verify.cli.outputs import prepared
from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.plots import save_plot
from derivata.verify.report import pdflatex
from derivata.verify.report.json_file import results_json
from derivata.verify.report.latex import compile_report, report_source, write_report
from derivata.verify.results import Results

needs_tex = pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")

RESULTS = Results("Notes", ())
CLAIM = "[[claim]]\nid = 'a'\nstatement = '1 + 1 = 2'\nnote = 'as taught'\n"
PAPER = r"\documentclass{article}\begin{document}My own report\end{document}"


def write_all(folder):
    with prepared(folder / "results.json", folder, ["plot"]) as outputs:
        save_plot(
            Plot("plot", "", "", lambda figure, context: figure.subplots(), (4, 3)),
            Context(),
            outputs.figures / "plot.pdf",
        )
        outputs.write_json(partial(results_json, RESULTS))
        outputs.write_report(partial(write_report, RESULTS))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("results.json", CLAIM),
        ("results.json", '{"schema": 1, "claims": []}'),
        ("results.json", "[1, 2]"),
        ("report.tex", PAPER),
        ("report.pdf", "%PDF-1.5 >>\nstream\nmine"),
        ("figures/plot.pdf", "%PDF-1.4 Matplotlib pdf backend /CreationDate"),
        ("figures", "a list of figures"),
    ],
)
def test_somebody_elses_file_is_named_before_any_work(tmp_path, name, text):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=name), prepared(tmp_path / "results.json", tmp_path, ["plot"]):
        pytest.fail("work began")
    assert contents(tmp_path) == before


def test_a_glob_after_the_json_option_loses_no_claims(derivata, tmp_path):
    for name in "a.toml", "b.toml":
        (tmp_path / name).write_text(CLAIM)
    run = derivata("check", "--json", "a.toml", "b.toml", cwd=tmp_path)
    assert (run.returncode, run.stdout, (tmp_path / "a.toml").read_text()) == (2, "", CLAIM)
    assert "a.toml" in run.stderr


def test_its_own_outputs_are_replaced_and_other_files_stay(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures" / "mine.pdf").write_text("mine")
    (tmp_path / "results.json").touch()
    write_all(tmp_path)
    first = contents(tmp_path)
    write_all(tmp_path)
    assert contents(tmp_path) == first
    assert first["mine.pdf"] == b"mine"


@needs_tex
def test_a_pdf_of_the_first_version_is_known_and_a_users_is_not(tmp_path, monkeypatch):
    compile_report(report_source(RESULTS).replace(",pdfcreator=derivata", ""), tmp_path)
    (tmp_path / "report.tex").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(pdflatex, "is_installed", lambda: False)
        write_all(tmp_path)
    assert not (tmp_path / "report.pdf").exists()
    compile_report(PAPER, tmp_path)
    (tmp_path / "report.tex").unlink()
    with pytest.raises(InputError, match=r"report\.pdf"):
        write_all(tmp_path)


@needs_tex
@pytest.mark.parametrize("creator", ["derivata", "LaTeX with hyperref"])
def test_a_users_pdf_that_includes_a_report_is_theirs(tmp_path, creator):
    compile_report(report_source(RESULTS).replace("pdfcreator=derivata", f"pdfcreator={creator}"), tmp_path)
    (tmp_path / "report.pdf").rename(tmp_path / "appendix.pdf")
    including = PAPER.replace(
        r"\begin{document}", r"\usepackage{graphicx}\begin{document}\includegraphics{appendix}"
    )
    compile_report(including, tmp_path)
    (tmp_path / "report.tex").unlink()
    with pytest.raises(InputError, match=r"report\.pdf"):
        write_all(tmp_path)


@pytest.mark.parametrize(
    ("name", "addition"),
    [
        ("report.tex", b"My own remarks"),
        pytest.param("report.pdf", b"9 0 obj<</Subtype/Text>>endobj\nstartxref\n9\n%%EOF", marks=needs_tex),
    ],
)
def test_an_output_that_the_user_has_added_to_is_theirs(tmp_path, name, addition):
    write_all(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes() + addition)
    with pytest.raises(InputError, match=name):
        write_all(tmp_path)


def test_a_source_without_its_checksum_is_the_users_unless_it_is_of_the_first_version(tmp_path):
    write_all(tmp_path)
    source = tmp_path / "report.tex"
    source.write_text("\\documentclass{report}\n" + source.read_text().partition("\n")[2])
    with pytest.raises(InputError, match=r"report\.tex"):
        write_all(tmp_path)
    source.write_text(report_source(RESULTS).replace(",pdfcreator=derivata", ""))
    write_all(tmp_path)


def test_a_users_undated_figure_is_theirs_and_one_of_the_first_version_is_not(tmp_path):
    (tmp_path / "figures").mkdir()
    Figure().savefig(tmp_path / "figures" / "plot.pdf", metadata={"CreationDate": None})
    with pytest.raises(InputError, match=r"plot\.pdf"):
        write_all(tmp_path)
    Figure((6.3, 2.4)).savefig(tmp_path / "figures" / "plot.pdf", metadata={"CreationDate": None})
    write_all(tmp_path)


def test_links_permissions_and_changed_line_ends_survive_a_rerun(tmp_path):
    (tmp_path / "results.json").symlink_to("private.json")
    write_all(tmp_path)
    (tmp_path / "private.json").chmod(0o600)
    (tmp_path / "report.tex").write_bytes((tmp_path / "report.tex").read_bytes().replace(b"\n", b"\r\n"))
    write_all(tmp_path)
    assert (tmp_path / "results.json").is_symlink()
    assert (tmp_path / "private.json").stat().st_mode & 0o777 == 0o600


def test_outputs_that_cannot_be_written_are_named_before_any_work(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for json_file, report in ((tmp_path / "loop", None), (tmp_path / "both", tmp_path / "both")):
        with pytest.raises((InputError, OSError), match=json_file.name), prepared(json_file, report):
            pytest.fail("work began")


def test_a_users_folder_that_is_named_like_scratch_stays(tmp_path, monkeypatch):
    (mine := tmp_path / "derivata-scratch-99999999-notes").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with prepared(tmp_path / "r.json", tmp_path):
        assert mine.exists()


@needs_tex
def test_a_failure_is_kept_under_a_free_name(tmp_path):
    (tmp_path / "failed.log").write_text("mine")
    broken = report_source(RESULTS).replace(r"\end{document}", r"\nonsense")
    for _ in range(2):
        with prepared(None, tmp_path) as outputs, pytest.raises(InputError, match=r"failed-2\.log"):
            outputs.write_report(partial(compile_report, broken))
    assert (tmp_path / "failed.log").read_text() == "mine"


def test_the_next_run_removes_the_scratch_of_a_killed_one(tmp_path, monkeypatch):
    script = (
        "import os, pathlib; from derivata.verify.cli.outputs import prepared\n"
        "with prepared(pathlib.Path('out/r.json'), pathlib.Path('out')): os._exit(0)"
    )
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}, check=True
    )
    (left,) = tmp_path.glob("derivata-*")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with prepared(None, tmp_path / "out") as running, prepared(None, tmp_path / "out"):
        assert (left.exists(), running.scratch.exists()) == (False, True)
    assert list(tmp_path.rglob("*")) == [tmp_path / "out"]


def test_a_closed_pipe_costs_neither_the_json_nor_the_status(tmp_path):
    (tmp_path / "a.toml").write_text(CLAIM)
    command = [sys.executable, "-m", "derivata", "check", "a.toml", "--json", "r.json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)
    assert json.loads((tmp_path / "r.json").read_text())["claims"][0]["verdict"] == "proved"
