"""The report compiles, keeps within the page, and treats users' words as text."""

import shutil
import subprocess

import pytest
import sympy as sp

from derivata.derivations.formula import Formula
from derivata.verify.export.languages import source_code
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_plain
from derivata.verify.reading.setting import Setting, read_symbols
from derivata.verify.report.latex import report_source, write_report
from derivata.verify.results import ClaimResult, Results, Shown

needs_tex = pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")

AWKWARD = (
    r"[x] \input{secret} $5 & 10% #1 a_b^c ~ {} <|> ^^5c \\ Erdős naïve ß α ≤ ∞ Чебышёв 数 🙂 ąð" + "w" * 300
)


@pytest.fixture
def users_results():
    x = sp.Symbol("x")
    wide = sp.expand((x + 1) ** 40)
    formulas = [wide, sp.sin(wide), 1 / wide, sp.sqrt(sp.expand((x + 1) ** 200))]
    evidence = (Evidence("precision", "failed", AWKWARD),)
    statement = tuple(Shown(str(expr), Formula("y", expr).latex()) for expr in formulas)
    return Results(
        AWKWARD, (ClaimResult(AWKWARD, decide(evidence), "holds", evidence, statement, note=AWKWARD),)
    )


def test_a_users_command_is_not_a_command(users_results):
    assert r"\input" not in report_source(users_results)


@needs_tex
@pytest.mark.parametrize("results", ["users_results", "papers_results"])
def test_nothing_runs_off_the_page_or_goes_missing(results, request, tmp_path):
    assert write_report(request.getfixturevalue(results), tmp_path)
    log = (tmp_path / "report.log").read_text(errors="replace").splitlines()
    assert not [line for line in log if line.startswith(("Overfull", "Missing character"))]


@needs_tex
def test_a_cyrillic_name_is_set_in_cyrillic(tmp_path):
    reading = read_plain("жизнь^2 >= 0", Setting.read(read_symbols({"жизнь": "real"}), {}, None))
    claim = ClaimResult("a", decide([]), "holds", (), reading.shown, reading.domain)
    assert write_report(Results("", (claim,)), tmp_path)
    assert "?" not in (tmp_path / "report.tex").read_text()
    assert "wncyr10.pfb" in (tmp_path / "report.log").read_text()


@needs_tex
def test_the_exported_latex_compiles(tmp_path):
    document = (
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{source_code('latex')}"
    )
    (tmp_path / "formulas.tex").write_text(document + r"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "formulas.tex"], cwd=tmp_path, check=True)
    assert "Overfull" not in (tmp_path / "formulas.log").read_text()
