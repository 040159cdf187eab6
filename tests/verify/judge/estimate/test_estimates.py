"""Where there is no sharp bound, an estimate is right or is not given."""

from contextlib import suppress

import mpmath
import pytest
import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.enclose import Divergent, Unsupported
from derivata.verify.judge.evaluation import enclose, evaluate
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.reading.claims import read_statements


def sides(text):
    (statement,) = read_statements(text)
    return statement.left, statement.right


ESTIMATED = """
Integral(frac(1/x), (x, 0, 1)) == 1 - EulerGamma
Integral(Abs(sin(x)), (x, 0, 100*pi)) == 200
Integral(cos(x**3/3 + x), (x, 0, oo)) == pi*airyai(1)
Integral(sin(exp(x)), (x, 0, oo)) == pi/2 - Si(1)
Integral(elliptic_k(m), (m, 0, 1)) == 2
Integral(Abs(x - y), (x, 0, 1), (y, 0, 1)) == 1/3
Integral(Heaviside(x + y - 2)*exp(-x)*exp(-y), (x, 0, oo), (y, 0, oo)) == 3*exp(-2)
Integral(exp(-x**2 - y**2 + x*y), (x, -oo, 0), (y, -oo, 0)) == 2*pi/sqrt(27)
Integral(DiracDelta(x - 1)*exp(x), (x, 0, 2)) == E
Sum(legendre(n, 1/3)/2**n, (n, 0, oo)) == sqrt(12/11)
Sum(Sum(1/k, (k, 1, n))/n**2, (n, 1, oo)) == 2*zeta(3)
Product((1 + 1/n)**pi/(1 + pi/n), (n, 1, oo)) == gamma(1 + pi)
Sum(Integral(x**n, (x, 0, 1/2)), (n, 0, oo)) == log(2)
Sum(1/m**n, (m, 2, oo), (n, 2, oo)) == 1
Subs(Derivative(x + x*Abs(x), x), x, 0) == 1
meijerg([], [], [0], [], 1/2) + appellf1(-1/2, 1, 0, 1, 3/4, 1/5) == exp(-1/2) + 1/2
"""


@pytest.mark.parametrize("text", ESTIMATED.strip().splitlines())
def test_an_estimate_holds_the_known_value_and_is_labelled(text):
    left, right = sides(text)
    found = evaluate(left, {}, 80)
    assert not found.rigorous
    assert found.ball.rel_accuracy_bits() > 26
    assert found.ball.overlaps(enclose(right, {}, 300).ball)


def test_a_sharp_bound_is_preferred():
    assert evaluate(sides("Integral(log(x), (x, 0, 1)) == 0")[0], {}, 80).rigorous


@pytest.mark.parametrize(
    "text",
    [
        "Sum(1/2**n + exp(-2000)*2000**n/factorial(n), (n, 0, oo)) == 3",
        "Sum(1/2**n + exp(-10**6)*(10**6)**n/factorial(n), (n, 0, oo)) == 3",
        "Sum(Piecewise((1/n**2, Eq(Mod(n, 1000), 0)), (0, True)), (n, 1, oo)) == pi**2/(6*10**6)",
        "Sum(Heaviside(log(n) - 19)/n**2, (n, 1, oo)) == zeta(2, 178482301)",
        "Integral(exp(-log(x)**(1/1000))/x, (x, 1, oo)) == factorial(1000)",
        "Integral(exp(-3*10**8*(x**2 + 2*x)), (x, -oo, oo)) == exp(3*10**8)*sqrt(pi/(3*10**8))",
        "Integral(1 + exp(-(log(x) + 10**6)**2)/x, (x, 0, 1)) == 1 + sqrt(pi)*(1 + erf(10**6))/2",
        "Integral(cos(x - 1000*log(x))/sqrt(x), (x, 1, oo)) == re(expint(1/2 + 1000*I, -I))",
    ],
)
def test_a_hidden_scale_is_found_or_declined_but_never_missed(text):
    left, right = sides(text)
    with Budget(2 * SECOND), suppress(Unsupported):
        assert evaluate(left, {}, 80).ball.overlaps(enclose(right, {}, 300).ball)


@pytest.mark.parametrize(
    "text",
    [
        "Sum((-1)**n*log(n)/n**(1/1000), (n, 1, oo))",
        "Sum((-1)**n/log(n)**(1/1000), (n, 2, oo))",
    ],
)
def test_terms_that_fall_late_are_no_divergence(text):
    assert evaluate(sides(f"{text} == 0")[0], {}, 80).ball.is_finite()


@pytest.mark.parametrize(
    "text", ["(-1)**n/(log(n) - 30)", "(-1)**n*gamma(15/2 - log(n))/n**2", "exp(-n*(log(n) - 30)**2)"]
)
def test_a_pole_or_a_peak_out_of_reach_gives_no_value(text):
    with pytest.raises(Unsupported):
        evaluate(sides(f"Sum({text}, (n, 1, oo)) == 0")[0], {}, 80)


@pytest.mark.parametrize(
    "text",
    [
        "(-1)**n/(sqrt(n) - 5031/100)",
        "(-1)**n/((n - 4001/2)*exp(1/n))",
        "(-1)**n/(n - 100*sqrt(n) + 2500 + 1/10000)",
        "(-1)**n*atan(1000*(log(n) - 8))/n",
        "(-1)**n/(n*(1 - 20*exp(-n/1000)))",
        "(-1)**n/(n*(1 + factorial(n)/500**n))",
    ],
)
def test_a_far_singularity_of_an_alternating_series_is_not_passed_over(text):
    """The reference adds the terms one by one until they are past it."""
    n, term = sp.Symbol("n"), sp.sympify(text)
    function = sp.lambdify(n, term, "mpmath")
    head = mpmath.fsum(function(mpmath.mpf(k)) for k in range(1, 6000))
    expected = float(head + mpmath.nsum(function, [6000, mpmath.inf], method="alternating"))
    with suppress(Unsupported):
        found = evaluate(sp.Sum(term, (n, 1, sp.oo)), {}, 80).ball
        assert abs(found - expected).abs_lower() < 1e-8 * abs(expected)


def test_divergence_that_is_only_sampled_is_not_certified():
    with pytest.raises(Divergent) as caught:
        evaluate(sides("Integral(1/(x**2 - 2)**2, (x, 0, 2)) == 0")[0], {}, 80)
    assert (caught.value.sign, caught.value.certified) == (1, False)


def test_quotients_that_settle_too_slowly_exclude_nothing():
    x = sp.Symbol("x")
    slope = sp.Derivative(x * sp.Abs(x) ** sp.Rational(1, 10**6), x)
    assert evaluate(slope, {x: sp.S.Zero}, 256).ball.contains(0)


def test_points_that_a_sweep_left_too_little_work_are_revisited():
    series = "Sum((z + n - 1/2)*log((z + n)/(z + n - 1)) - 1, (n, 1, oo))"
    text = f"gamma(z) == sqrt(2*pi)*z**(z - 1/2)*exp({series} - z)"
    (statement,) = read_statements(text, {"z": "complex"}, assume=["Or(Ne(im(z), 0), re(z) > 0)"])
    assert decide(list(judge(statement, Context(seconds=600)))).verdict == "supported"


def test_a_piece_with_no_finite_estimate_does_not_stop_the_search():
    claim, symbols = "E(Max(X[i], (i, 1, n))) == harmonic(n)", {"n": "positive integer"}
    (statement,) = read_statements(claim, symbols, {"X": "iid Exponential(1)"})
    assert decide(list(judge(statement, Context(seconds=600)))).verdict == "supported"
