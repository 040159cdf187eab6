"""The errata: their wording, how they are counted, and the outputs that show them."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import sympy as sp

from derivata.derivations.dmfp import gaussianity, recursion
from derivata.verify.checks import formula_at
from derivata.verify.claim import Erratum
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.verdict import Decision
from derivata.verify.papers.catalog import all_claims
from derivata.verify.papers.errata import ERRATA
from derivata.verify.papers.sources import SOURCES
from derivata.verify.report.errata import errata_page
from derivata.verify.report.json_file import results_json
from derivata.verify.report.latex import report_source
from derivata.verify.report.papers_terminal import print_claim, print_paper_results
from derivata.verify.report.reviews import reviews
from derivata.verify.report.text import lone_formula
from derivata.verify.report.witnesses import counterexample, witness_in_full
from derivata.verify.results import Results

FIGURE_SETTING = {"beta": "0.9", "A": 20, "mu_rho": 0, "nu_rho": 1}
GAUSSIAN, POLICY = "dmfp.gaussianity.printed", "dmfp.policy-evaluation.printed"
UNDECIDED = Decision("undecided", "time ran out")


def with_decision(results, claim_id, decision):
    claims = (replace(each, decision=decision) if each.id == claim_id else each for each in results.claims)
    return replace(results, claims=tuple(claims))


@pytest.mark.parametrize("claim_id", ERRATA)
def test_an_erratum_is_complete(claim_id):
    erratum = ERRATA[claim_id]
    assert claim_id in {claim.id for claim in all_claims()}
    assert erratum.title
    assert erratum.printed != erratum.should_read
    assert {"<left>", "<right>", "<point>"} <= set(re.findall(r"<\w+>", erratum.witness))
    assert bool(lone_formula(erratum.printed)) == (r"\boxed" in erratum.printed + erratum.should_read)
    if erratum.follows:
        assert not ERRATA[erratum.follows].follows
        assert erratum.severity == ERRATA[erratum.follows].severity
    else:
        assert erratum.background
        assert erratum.changes


@pytest.mark.parametrize(
    ("name", "formula", "point", "templates"),
    [
        ("variance-recursion", recursion.FIXED_POINT_PRINTED, FIGURE_SETTING, ("{:.2f}", "{:.3f}")),
        ("variance-recursion", recursion.FIXED_POINT, FIGURE_SETTING, ("{:.2f}", "{:.3f}")),
        ("gaussianity", gaussianity.SKEWNESS_SHARE, {"N": 50, "alpha": "1/50"}, ("{:.0%}",)),
    ],
)
def test_the_numbers_in_an_erratum_are_those_of_its_formula(name, formula, point, templates):
    erratum = ERRATA[f"dmfp.{name}.printed"]
    for template, value in zip(templates, sp.Matrix([formula_at(formula, point)]), strict=True):
        assert template.format(float(value)) in erratum.should_read + erratum.changes


def test_a_witness_is_told_in_the_papers_symbols_with_the_digits_that_differ():
    erratum = Erratum("slip", "", witness="At <point>: <left>, not <right>.", symbols={"nu": r"\sigma^2"})
    witness = Witness({"nu": "1/2", "N": "oo"}, "1.00000012345", "1.00000023456")
    told = counterexample(erratum, Decision("refuted", "", witness))
    assert told == r"At $\sigma^2 = 1/2$ and $N = \infty$: $1.0000001$, not $1.0000002$."


def test_a_phrase_in_a_witness_is_no_equation():
    witness = Witness({"skewness of": "a Q-value"}, "1", "0")
    assert witness_in_full(witness) == "at skewness of a Q-value: left = $1$, right = $0$"


def test_every_refuted_claim_belongs_to_exactly_one_error(papers_results):
    errors = [error for review in reviews(papers_results.claims) for error in review.errors]
    listed = [each.claim.id for error in errors for each in (error, *error.consequences)]
    assert sorted(listed) == sorted(claim.id for claim in papers_results.claims if claim.erratum)
    assert [error.number for error in errors] == list(range(1, len(errors) + 1))
    assert POLICY in [each.claim.id for each in errors[0].consequences]


def test_an_error_that_the_run_did_not_show_is_not_reported(papers_results):
    results = with_decision(papers_results, GAUSSIAN, UNDECIDED)
    heads = [error.claim.id for error in reviews(results.claims)[0].errors]
    assert GAUSSIAN not in heads
    assert POLICY in heads


def test_a_paper_is_assessed_only_by_a_run_that_bears_it_out(papers_results):
    def assessed(results):
        source = " ".join(report_source(results).split())
        return [paper for paper, each in SOURCES.items() if each.assessment[:25] in source]

    assert assessed(papers_results) == ["dmfp", "saul-singh"]
    assert assessed(with_decision(papers_results, "dmfp.action", UNDECIDED)) == ["saul-singh"]
    assert assessed(Results("", papers_results.claims[:3])) == []


def test_a_screen_gets_the_errata_and_a_pipe_the_rows(papers_results, capsys, monkeypatch):
    results = with_decision(papers_results, "dmfp.action", UNDECIDED)
    print_paper_results(results)
    piped = capsys.readouterr().out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_paper_results(results)
    screen = capsys.readouterr().out
    assert all(claim.id in piped for claim in results.claims)
    assert "The Gumbel scale must be squared" in screen
    assert len(screen.splitlines()) < 45
    assert "dmfp.action: undecided; time ran out" in screen
    assert screen.splitlines()[-1] == piped.splitlines()[-1]


def test_the_terminal_marks_the_difference(papers_results, capsys):
    print_claim(next(each for each in papers_results.claims if each.id == "dmfp.varied-action.printed"), "")
    assert re.search(r"Printed\n.*⟦N⟧.*\n  Should read\n.*⟦2N⟧", capsys.readouterr().out)


def test_the_json_keeps_the_keys_of_schema_1(papers_results):
    erratum = json.loads(results_json(papers_results))["claims"][0]["erratum"]
    assert {"severity", "text", "corrected_by", "stops_at", "reaches"} <= set(erratum)


def test_the_errata_page_is_current(papers_results):
    def without_witnesses(page):
        return re.sub(r"\*\*Witness\.\*\*.*", "", page)

    page = (Path(__file__).parents[3] / "docs" / "errata.md").read_text(encoding="utf-8")
    assert without_witnesses(page) == without_witnesses(errata_page(papers_results.claims)), (
        "run `make errata`"
    )
