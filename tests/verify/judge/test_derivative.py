"""The step of a difference quotient must be short beside every scale of the function."""

import pytest
import sympy as sp

from derivata.verify.judge.enclose import enclose

x, n = sp.symbols("x n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("x + sin(2**n*x)/2**n", 2), ("x*exp(-3**n*x**2)", 1), ("x + x/(1 + 3**n*x**2)", 2)],
)
def test_a_ripple_finer_than_the_usual_step(text, expected):
    found = enclose(sp.Derivative(sp.sympify(text), x), {x: sp.S.Zero, n: sp.Integer(1000)}, 256).ball
    assert complex(found) == pytest.approx(expected)


def test_quotients_that_settle_too_slowly_exclude_nothing():
    slope = sp.Derivative(x * sp.Abs(x) ** sp.Rational(1, 10**6), x)
    assert enclose(slope, {x: sp.S.Zero}, 256).ball.contains(0)
