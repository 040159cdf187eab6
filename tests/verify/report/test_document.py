"""The outputs on a document, from results that are written out here."""

import json
import shutil
import subprocess
from dataclasses import replace

import pytest

from derivata.verify.cli import authorship
from derivata.verify.document.results import CheckedDocument, Display, Notice, Place, Step, StepRepair
from derivata.verify.judge.evidence import Witness
from derivata.verify.report.document.annotations import github_annotations, sarif
from derivata.verify.report.document.formulas import formula
from derivata.verify.report.document.json_file import documents_json
from derivata.verify.report.document.latex import write_document_report
from derivata.verify.report.document.marked_paper import compile_marked
from derivata.verify.report.document.marks import marks_of
from derivata.verify.report.document.terminal import print_documents

needs_tex = pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")

MAIN = r"""\documentclass{article}
\usepackage[latin1]{inputenc}\usepackage{amsmath}
\newcommand{\display}[1]{\[#1\]}\newcommand{\half}{\frac12}
\begin{document}
Café \[ y = \half x \]
\input{../parts/sums, etc}
\input{./notes.txt}\immediate\write18{touch escaped}
\display{e^x \ge 1 + x}
\end{document}
"""
PART = r"""\newpage Then
\begin{align}
  (x+y)^2 &= x^2 + 2xy + y^2 \\
          &= \half x^2
\end{align}
"""
PART_NAME = "../parts/sums, etc.tex"


@pytest.fixture
def document(tmp_path, monkeypatch):
    for folder in "paper", "parts":
        (tmp_path / folder).mkdir()
    (tmp_path / "paper" / "main.tex").write_text(MAIN, encoding="latin-1")
    (tmp_path / "paper" / "notes.txt").write_text("Last")
    (tmp_path / "paper" / PART_NAME).write_text(PART, newline="\r\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)

    def display(file, *ends):
        return Display(Place(file, *ends[:2]), Place(file, *ends[2:]))

    chain, given = display(PART_NAME, 2, 1, 5, 12), Place("main.tex", 5, 11)
    slip = Step(
        Place(PART_NAME, 4, 12),
        "slip",
        r"x^2 + 2xy + y^2 = \half x^2",
        "50% too small\n::error::\x1b",
        r"x^2 + 2xy + y^2 = \frac12 x^2",
        PART.splitlines()[3],
        chain,
        verdict="refuted",
        grade="certified",
        witness=Witness({"x": "2"}, "9", "2"),
        assumes=("x real",),
        uses=(given,),
        repairs=(StepRepair(r"x^2 + 2xy + y^2 = \frac{9}{4} x^2", "1/2 becomes 9/4", "proved"),),
    )
    steps = (
        Step(given, "given", r"y = \half x", "a definition", display=display("main.tex", 5, 6, 5, 23)),
        Step(Place(PART_NAME, 3, 12), "holds", "(x+y)^2 = x^2 + 2xy + y^2", "expanded", display=chain),
        slip,
        Step(
            Place("main.tex", 8, 1),
            "unchecked",
            r"e^x \ge 1 + x",
            "why",
            display=display("main.tex", 8, 1, 8, 24),
        ),
    )
    notices = (Notice(Place("main.tex", 7, 1), "a file is missing"),)
    return CheckedDocument(tmp_path / "paper" / "main.tex", steps, notices, ("main.tex", PART_NAME))


def test_the_terminal_points_at_the_slip_and_counts_the_rest(document, capsys):
    print_documents([document])
    out = capsys.readouterr().out
    assert "paper/main.tex:7:1: warning: a file is missing" in out
    assert "parts/sums, etc.tex:4:12: slip: x^2 + 2xy + y^2 = \\half x^2\n    &= \\half x^2\n     ^\n" in out
    assert "witness: at x = 2: left = 9, right = 2" in out
    assert r"repair: x^2 + 2xy + y^2 = \frac{9}{4} x^2  (1/2 becomes 9/4)" in out
    assert "4 steps: 1 slip, 1 holds, 1 given, 1 unchecked." in out
    assert ("\x1b" in out, "a definition" in out) == (False, False)
    print_documents([document], everything=True)
    assert "a definition" in capsys.readouterr().out


def test_the_json_has_a_key_only_where_it_applies(document):
    text = documents_json([document])
    results = json.loads(text)
    given, _, slip, _ = results["steps"]
    assert list(given) == ["file", "line", "column", "status", "latex", "reason"]
    assert (slip["file"], slip["line"], slip["uses"]) == (PART_NAME, 4, ["main.tex:5"])
    assert (slip["witness"]["point"], slip["repairs"][0]["verdict"]) == ({"x": "2"}, "proved")
    assert (results["schema"], results["claims"], results["counts"]["slip"]) == (1, [], 1)
    assert authorship.is_results(text.encode())


def test_a_github_annotation_is_one_line_with_a_path_from_the_checkout(document, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path / "paper")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    error, warning, _ = github_annotations([document]).splitlines()
    assert error.startswith("::error file=parts/sums%2C etc.tex,line=4,col=12,")
    assert "50%25 too small%0A" in error
    assert warning.startswith("::warning file=paper/main.tex,line=7,")


def test_sarif_keeps_a_slips_identity_when_it_moves(document):
    (run,) = json.loads(sarif([document]))["runs"]
    (result,) = run["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "parts/sums%2C%20etc.tex"},
        "region": {"startLine": 4, "startColumn": 12},
    }
    moved = replace(document, steps=(replace(document.slips[0], place=Place(PART_NAME, 40)),))
    (again,) = json.loads(sarif([moved]))["runs"][0]["results"]
    assert again["partialFingerprints"] == result["partialFingerprints"]


@pytest.mark.parametrize(
    "latex", [r"\input{secret}", r"\text{\write1{x}}", "^^5cinput", r"\end{document}", "a % b"]
)
def test_only_mathematics_is_typeset(latex):
    assert formula(latex, latex, typeset=True).startswith(r"\verbal")


def files_under(folder):
    return {path: path.read_bytes() for name in ("paper", "parts") for path in (folder / name).rglob("*")}


@needs_tex
def test_each_display_is_marked_on_its_page_and_the_sources_stay(document, tmp_path):
    before, marks = files_under(tmp_path), marks_of(document)
    paper = compile_marked(document, marks, tmp_path / "scratch")
    pages = {marks[index].words: page for index, page in paper.pages.items()}
    assert pages == {"given": 1, "slip 1": 2, "unchecked": 2}
    assert authorship.is_figure(paper.pdf.read_bytes())
    assert files_under(tmp_path) == before
    assert not list(tmp_path.rglob("escaped"))


@needs_tex
@pytest.mark.parametrize("compiles", [True, False])
def test_the_report_explains_the_slips_with_or_without_the_paper(document, tmp_path, capsys, compiles):
    if not compiles:
        document.path.write_text(MAIN.replace("amsmath", "no-such-package"), encoding="latin-1")
    (tmp_path / "out").mkdir()
    assert write_document_report(document, tmp_path / "out")
    source = (tmp_path / "out" / "report.tex").read_text()
    assert r"\frac{9}{4}" in source
    assert ("on page 2" in source, r"\includepdf" in source) == (compiles, compiles)
    assert ("no-such-package.sty' not found" in capsys.readouterr().err) != compiles
    assert authorship.is_report_pdf((tmp_path / "out" / "report.pdf").read_bytes())


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)
def test_a_mark_is_drawn_level_with_its_step(document, tmp_path):
    paper = compile_marked(document, marks_of(document), tmp_path / "scratch")
    text = subprocess.run(
        ["pdftotext", "-layout", paper.pdf, "-"], capture_output=True, text=True, check=True
    ).stdout
    assert any("(2)" in line and "slip 1" in line for line in text.splitlines())
