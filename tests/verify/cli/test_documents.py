"""`derivata check` on documents."""

import json
import os

import pytest

MAIN = r"""\documentclass{article}
\newcommand{\half}{\frac12}
\begin{document}
\input{part}
\end{document}
"""
PART = r"""For real $x$, expanding gives
\[ \half (2x + 4)^2 = 2x^2 + 8x + 8 = 2 (x - 2)^2. \]
"""


@pytest.fixture
def check(derivata, tmp_path):
    (tmp_path / "main.tex").write_text(MAIN)
    (tmp_path / "part.tex").write_text(PART)
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "GITHUB_WORKSPACE": str(tmp_path)}
    return lambda *arguments: derivata("check", *arguments, cwd=tmp_path, env=environment)


def test_a_slip_is_reported_once_in_every_format(check, tmp_path):
    run = check("part.tex", "main.tex", "--json", "results.json", "--timeout", 300)
    assert (run.returncode, run.stdout.count("part.tex:2:37: slip")) == (1, 1)
    steps = json.loads((tmp_path / "results.json").read_text())["steps"]
    assert [step["status"] for step in steps] == ["holds", "slip"]
    run = check("main.tex", "--format", "sarif", "--json", "results.json", "--timeout", 300)
    assert (run.returncode, len(json.loads(run.stdout)["runs"][0]["results"])) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.tex"], "missing.tex"),
        (["paper.pdf"], "LaTeX source"),
        (["main.tex", "claims.toml"], "separate runs"),
        (["claims.toml", "--format", "github"], "is for documents"),
        (["main.tex", "notes.md", "--report", "out"], "one document"),
        (["--json", "part.tex", "main.tex"], "overwrite part.tex"),
    ],
)
def test_bad_usage_gets_one_line_and_exit_2(check, arguments, cause):
    run = check(*arguments)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert cause in run.stderr
