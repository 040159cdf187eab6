"""The command line, as a user runs it."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from derivata.numerics.chunks.store import finished_chunks

CLAIMS = """
[[claim]]
id = "[bold]true"
statement = "(x + 1)^2 = x^2 + 2*x + 1"
symbols = { x = "real" }

[[claim]]
id = "chain"
steps = ["2*(x + 1)", "2*x + 2", "2*x + 1"]
symbols = { x = "real" }
"""


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.toml"
    path.write_text(CLAIMS)
    return path


def test_check_names_the_broken_step_and_exits_1(derivata, notes, tmp_path):
    run = derivata("check", notes, "--json", tmp_path / "new" / "results.json")
    assert run.returncode == 1
    assert "[bold]true" in run.stdout
    assert "refuted at step 2" in run.stdout
    assert "\x1b" not in run.stdout + run.stderr
    document = json.loads((tmp_path / "new" / "results.json").read_text())
    true, chain = document["claims"]
    assert (document["schema"], true["verdict"], true["witness"]) == (1, "proved", {})
    assert (chain["verdict"], chain["failed_step"]) == ("refuted", 2)
    assert chain["witness"]["left"] != chain["witness"]["right"]


def test_without_pdflatex_the_source_is_written_with_a_hint(derivata, notes, tmp_path):
    run = derivata("check", notes, "--report", tmp_path / "report", env=os.environ | {"PATH": ""})
    assert [path.name for path in (tmp_path / "report").iterdir()] == ["report.tex"]
    assert "texlive" in run.stderr
    assert run.stderr.count("\n") == 1


def test_show_answers_by_equation(derivata):
    run = derivata("show", "dmfp:B.21")
    assert run.returncode == 0
    for words in (
        "covariance-field.printed  refuted",
        "covariance-field.corrected  proved",
        "Steps",
        "Witness",
    ):
        assert words in run.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "dmfp.varianse-recursion.printed"], "did you mean dmfp.variance-recursion.printed"),
        (["verify", "dmfp:9.9"], "dmfp:9.9"),
        (["verify", "dmfp:3.2"], "nothing to check"),
        (["verify", "--profile", "huge"], "--profile"),
        (["verify", "--threads", "0"], "--threads"),
        (["list", "--colour"], "--colour"),
        (["export"], "--to"),
        (["check", "missing.toml"], "missing.toml"),
        (["check", "notes.toml", "--timeout", "nan"], "--timeout"),
        (["check", "notes.toml", "--json", "notes.toml"], "overwrite"),
        (["check", "notes.toml", "--report", "notes.toml/report"], "cannot write"),
    ],
)
def test_bad_usage_gets_one_line_and_exit_2(derivata, notes, arguments, cause):
    run = derivata(*arguments, cwd=notes.parent)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert cause in run.stderr
    assert notes.read_text() == CLAIMS


def test_an_unusable_cache_folder_gets_one_line(derivata, notes):
    run = derivata("verify", "dmfp:5.1", env=os.environ | {"XDG_CACHE_HOME": str(notes)})
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "cache folder" in run.stderr


def test_an_unreachable_scheduler_gets_one_line(derivata):
    with socket.socket() as closed:  # Bound and never listening, so nothing else can answer there.
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        run = derivata("verify", "dmfp:B.21", "--scheduler", address)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert address in run.stderr


def test_an_interrupted_run_keeps_the_old_results_and_then_resumes(derivata, tmp_path):
    results = tmp_path / "out" / "results.json"
    results.parent.mkdir()
    last_good = '{"schema": 1, "versions": {"derivata": "0.1.0"}, "claims": []}'
    results.write_text(last_good)
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    arguments = [
        "verify",
        "gaussian-integral.corrected",
        "--profile",
        "deep",
        "--threads",
        "1",
        "--json",
        str(results),
    ]
    with subprocess.Popen([sys.executable, "-m", "derivata", *arguments], env=environment) as run:
        while sum(map(finished_chunks, tmp_path.glob("derivata/chunks/*/"))) < 2:
            assert run.poll() is None
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
    assert run.returncode == 130
    assert [path.read_text() for path in results.parent.iterdir()] == [last_good]
    resumed = derivata(*arguments, env=environment)
    assert "Resuming from" in resumed.stderr
    assert json.loads(results.read_text())["claims"][0]["verdict"] == "proved"
