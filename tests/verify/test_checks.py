"""Each kind of check accepts the truth, and refutes or fails where it should."""

from fractions import Fraction

import mpmath as mp
import pytest
import sympy as sp

from derivata.derivations.domain import POSITIVE
from derivata.derivations.formula import Formula
from derivata.verify.checks import Between, Equals, Exact, Reference, Simulation, Stated
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.judge.verdict import decide
from derivata.verify.trial import run_check

x, t = sp.symbols("x t")
POINTS = [{"x": "1e-30"}, {"x": "3/2"}]
CHECKS = [
    Equals(lambda: sp.Integral(t, (t, 0, x))),
    Stated("Derivative(x**3/6, x) == {0}", {"x": "positive"}),
    Reference("quadrature", lambda x: x * mp.quad(lambda t: t * x, [0, 1]), POINTS),
    Exact("a triangle's area", lambda x: x * x * Fraction(1, 2), POINTS),
]


def verdict(check, expr):
    return decide(list(run_check(check, Formula("y", expr, {x: POSITIVE}), Context())))


@pytest.mark.parametrize("check", CHECKS)
def test_an_error_in_the_fortieth_digit_is_refuted(check):
    assert verdict(check, x**2 / 2).verdict in ("proved", "supported")
    assert verdict(check, x**2 / 2 * (1 + sp.Rational(1, 10**40))).verdict == "refuted"


def test_a_simulation_refutes_only_beyond_its_margin():
    check = Simulation("draws", lambda context, x: Estimate(x + 0.01, 0.01, 1000, 63), POINTS[1:])
    assert verdict(check, x).verdict == "supported"
    assert verdict(check, x + 1).witness.level == Context().level


def test_a_reference_that_moves_with_the_precision_refutes_nothing():
    check = Reference("a bad quadrature", lambda x: mp.mpf(mp.mp.dps), POINTS)
    assert verdict(check, x).verdict == "undecided"


def test_a_check_that_raises_is_undecided_with_its_reason():
    decision = verdict(Exact("a division", lambda x: x / 0, POINTS), x)
    assert decision.verdict == "undecided"
    assert "ZeroDivisionError" in decision.reason


def test_an_expression_set_against_itself_proves_nothing():
    assert verdict(Equals(lambda: x**2 / 2), x**2 / 2).verdict == "undecided"


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [(0.5, 0.01, "supported"), (7, 0.01, "refuted"), (-3, 0.01, "refuted"), (0.5, 1, "undecided")],
)
def test_a_range_is_supported_only_by_an_estimate_that_is_finer_than_it(value, error, expected):
    check = Simulation("draws", lambda context: [Between({}, Estimate(value, error, 1000, 63), 0, 1)])
    assert verdict(check, x).verdict == expected


def test_a_pole_at_one_point_does_not_hide_an_error_at_another():
    check = Reference("the identity", lambda x: x, [{"x": 1}, {"x": 3}])
    assert verdict(check, 1 / (x - 1)).witness.point == {"x": "3"}
