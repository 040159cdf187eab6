"""The extensions' numerical checks refute a wrong formula or function without the judge's help."""

from dataclasses import replace

import pytest

from derivata.numerics import landscape
from derivata.verify.checks import Holds
from derivata.verify.judge.context import Context
from derivata.verify.judge.verdict import decide
from derivata.verify.papers.saul_singh.beyond import any_law, counting, learning, undiscounted
from derivata.verify.trial import gather

CLAIMS = {
    claim.id.removeprefix("saul-singh."): claim
    for topic in (any_law, counting, learning, undiscounted)
    for claim in topic.CLAIMS
    if claim.formula
}


def numerical_verdict(claim):
    numerical = tuple(check for check in claim.checks if not isinstance(check, Holds))
    return decide(list(gather(replace(claim, checks=numerical), Context("quick", level=1e-7)))).verdict


@pytest.mark.parametrize(
    ("name", "function", "shift"),
    [("any-law.prefactors", "entropy", 1e-5), ("undiscounted.entropy", "undiscounted_entropy", 1e-6)],
)
def test_a_wrong_prediction_is_refuted(monkeypatch, name, function, shift):
    right = getattr(landscape, function)
    monkeypatch.setattr(landscape, function, lambda *arguments: right(*arguments) + shift)
    assert numerical_verdict(CLAIMS[name]) == "refuted"


@pytest.mark.parametrize("name", CLAIMS)
def test_the_numbers_alone_refute_a_wrong_formula(name):
    claim = CLAIMS[name]
    wrong = replace(claim.formula, expr=claim.formula.expr * 11 / 10)
    assert numerical_verdict(replace(claim, formula=wrong)) == "refuted"
