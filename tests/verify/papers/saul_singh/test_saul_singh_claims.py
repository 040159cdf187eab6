"""The claims in prose have no formula for the mutants to change, so their checks are made to fail here."""

from dataclasses import replace
from functools import partial

import pytest
import sympy as sp

from derivata.derivations.formula import Formula
from derivata.derivations.saul_singh.equations import EQUATIONS
from derivata.derivations.saul_singh.symbols import mu, v
from derivata.numerics.saul_singh_evidence import branches
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.comparisons import Cases, Given
from derivata.verify.papers.saul_singh import (
    edge,
    entropy,
    learning,
    optimum,
    returns,
    saddle,
    shells,
    sommerfeld,
    typical,
)
from derivata.verify.trial import run_check

TOPICS = (returns, saddle, entropy, optimum, sommerfeld, edge, shells, typical, learning)
CLAIMS = {claim.id.removeprefix("saul-singh."): claim for topic in TOPICS for claim in topic.CLAIMS}
QUICK = Context(profile="quick", level=1e-8)
NO_FORMULA = Formula("", sp.nan)

# How to spoil the formula that a claim rests on, where adding a little to it would leave the claim true.
SPOILERS = {
    "value-inverse": lambda expr: expr / 100,
    "threshold-policy": lambda expr: expr / 10,
    "sommerfeld.remainder": lambda expr: -expr,
    "shell-single-peak": lambda expr: expr + sp.cos(40 * v),
    "shell-unique-extremes": lambda expr: mu,
    "typical-return.falls": lambda expr: -expr,
    "learning-curve": lambda expr: expr + v / 2,
    "entropy-roots": lambda expr: expr + sp.Rational(1, 500),
    "shell-roots": lambda expr: expr + sp.Rational(1, 500),
}


def outcomes(check):
    return {evidence.outcome for evidence in run_check(check, NO_FORMULA, QUICK)}


def test_every_derived_equation_is_checked_and_every_other_is_used():
    checked = {label for claim in CLAIMS.values() for label in claim.equations}
    used = {label for equation in EQUATIONS for label in equation.uses}
    assert all(each.label in (checked if each.role == "derived" else used) for each in EQUATIONS)


def test_every_erratum_has_its_correction():
    ids = {claim.id for claim in CLAIMS.values() if not claim.erratum}
    assert all(claim.erratum.corrected_by in ids for claim in CLAIMS.values() if claim.erratum)


@pytest.mark.parametrize(
    ("name", "check"),
    [
        pytest.param(name, check, id=f"{name}-{number}")
        for name, claim in CLAIMS.items()
        for number, check in enumerate(claim.checks)
        if isinstance(check, Given)
    ],
)
def test_a_claim_in_prose_fails_when_its_formula_is_spoiled(name, check):
    spoil = SPOILERS.get(name, lambda expr: expr + sp.Rational(1, 20))
    spoiled = replace(check.formula, expr=spoil(check.formula.expr))
    assert "disagrees" in outcomes(replace(check, formula=spoiled))


def test_the_slope_of_the_entropy_does_not_rise_for_normal_rewards():
    check = Cases("slopes", partial(learning._slope_rises, branches.normal, (0.99,)))
    assert outcomes(check) == {"disagrees"}


@pytest.mark.parametrize("check", CLAIMS["learning-root.corrected"].checks)
def test_the_lower_peak_of_the_exponent_does_not_give_the_free_energy(check):
    wrong = partial(check.error.func, lambda heights: sorted(heights)[-2], *check.error.args[1:])
    assert outcomes(replace(check, error=wrong)) == {"disagrees"}


def test_a_variance_that_does_not_fall_like_one_over_the_size_is_refuted(monkeypatch):
    slow = {states: Estimate(states**-0.5, 1e-6, 100, 31) for states in (24, 192)}
    monkeypatch.setattr(typical.estimates, "on_shells", lambda *_: slow)
    assert outcomes(CLAIMS["shell-concentration"].checks[-1]) == {"disagrees"}
