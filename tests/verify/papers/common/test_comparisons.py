"""The deterministic checks that the topics share."""

import pytest
import sympy as sp

from derivata.derivations.formula import Formula
from derivata.verify.checks import Case, Exact, Reference
from derivata.verify.judge.context import Context
from derivata.verify.papers.common.comparisons import of_order, one_peak, tends_to, within
from derivata.verify.trial import run_check


def outcomes(check):
    return {evidence.outcome for evidence in run_check(check, Formula("", sp.S.One), Context("quick"))}


@pytest.mark.parametrize(
    ("values", "holds"),
    [
        ([0, 2, 3, 1], True),
        ([0, 2, 1, 3, 0], False),
        ([0, 1, 2, 3], False),
        ([3, 2, 1], False),
        ([0, 1, 1, 0], False),
    ],
)
def test_one_peak(values, holds):
    assert all(case.holds() for case in one_peak({}, "x", range(len(values)), values)) == holds


@pytest.mark.parametrize(
    ("error", "outcome"),
    [
        (lambda n: 3 / n, "agrees"),
        (lambda n: n**-0.5, "disagrees"),
        (lambda n: n**-1.5, "disagrees"),
        (lambda n: 1 / n + 0.01, "disagrees"),
        (lambda n: float("nan"), "failed"),
    ],
)
def test_a_rate_must_be_the_claimed_one(error, outcome):
    assert outcomes(Reference("error", of_order(lambda _, n: error(n), "N", (32, 64, 128), -1))) == {outcome}


@pytest.mark.parametrize(("power", "outcome"), [(-0.5, "disagrees"), (-1, "agrees"), (-3, "agrees")])
def test_a_rate_may_be_a_bound(power, outcome):
    cases = of_order(lambda _, n: n**power, "N", (16, 32, 64), -1, or_faster=True)
    assert outcomes(Reference("error", cases)) == {outcome}


def test_no_rate_is_read_from_two_sizes():
    with pytest.raises(ValueError, match="too few"):
        of_order(lambda _, n: 1 / n, "N", (32, 64), -1)


def test_a_comparison_with_nan_is_a_failure_and_no_refutation():
    assert outcomes(Reference("values", lambda _: [Case({}, float("nan"), "==", 1.0)])) == {"failed"}


@pytest.mark.parametrize(
    ("value", "outcome"),
    [(0, "agrees"), (1, "agrees"), (-0.1, "disagrees"), (2, "disagrees"), (float("nan"), "failed")],
)
def test_an_interval_is_closed_and_nan_refutes_nothing(value, outcome):
    assert outcomes(Reference("values", lambda _: within({}, value, 0, 1))) == {outcome}


@pytest.mark.parametrize(("limit", "holds"), [(2, True), (2.01, False)])
def test_a_limit_is_held_to_the_last_order_of_its_extrapolation(limit, holds):
    sizes = (10, 20, 40)
    assert tends_to({}, limit, sizes, [2 + 1 / n + 3 / n**2 for n in sizes]).holds() == holds


@pytest.mark.parametrize("check", [Reference("", lambda _: []), Exact("", int, []), Reference("", int, [])])
def test_a_check_of_nothing_does_not_agree(check):
    assert outcomes(check) == {"failed"}
