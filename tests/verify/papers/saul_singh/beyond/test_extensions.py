"""Each claim holds, and is refuted once the function that it is about goes wrong."""

from dataclasses import replace

import pytest

from derivata.numerics import landscape
from derivata.numerics.landscape_evidence import simulations
from derivata.verify.checks import Equals
from derivata.verify.judge.context import Context
from derivata.verify.judge.verdict import decide
from derivata.verify.papers.saul_singh.beyond import any_law, counting, learning, undiscounted
from derivata.verify.trial import gather

CLAIMS = {
    claim.id.removeprefix("saul-singh."): claim
    for topic in (any_law, counting, learning, undiscounted)
    for claim in topic.CLAIMS
}


def verdict(claim):
    return decide(list(gather(claim, Context(profile="quick", level=1e-7)))).verdict


@pytest.mark.parametrize("name", CLAIMS)
def test_holds(name):
    assert verdict(CLAIMS[name]) in ("proved", "supported")


@pytest.mark.parametrize(
    ("name", "function", "shift"),
    [
        ("any-law.best-return", "best_return", 0.1),
        ("any-law.entropy", "entropy", 0.004),
        ("any-law.shell-entropy", "shell_entropy", 0.008),
        ("any-law.typical-return", "typical_return", 0.008),
        ("any-law.learning-curve", "learning_curve", 0.05),
        ("any-law.prefactors", "entropy", 1e-5),
        ("learning-jump", "learning_curve", 0.02),
        ("undiscounted.entropy", "undiscounted_entropy", 1e-6),
        ("exact-counts", "count_policies", 1),
        ("exact-counts.entropy", "entropy", 0.005),
    ],
)
def test_a_wrong_prediction_is_refuted(monkeypatch, name, function, shift):
    right = getattr(landscape, function)
    monkeypatch.setattr(landscape, function, lambda *arguments: right(*arguments) + shift)
    assert verdict(CLAIMS[name]) == "refuted"


def test_chains_at_the_wrong_temperature_are_refuted(monkeypatch):
    def too_cold(mdp, alpha, *arguments, **options):
        return landscape.metropolis(mdp, 1.1 * alpha, *arguments, **options)

    monkeypatch.setattr(simulations, "metropolis", too_cold)
    assert verdict(CLAIMS["exact-counts.metropolis"]) == "refuted"


@pytest.mark.parametrize("name", [name for name, claim in CLAIMS.items() if claim.formula])
def test_the_numbers_alone_refute_a_wrong_formula(name):
    claim = CLAIMS[name]
    numerical = tuple(check for check in claim.checks if not isinstance(check, Equals))
    wrong = replace(claim.formula, expr=claim.formula.expr * 11 / 10)
    assert verdict(replace(claim, checks=numerical, formula=wrong)) == "refuted"
