"""A tail formula must not pass over what happens far out. The reference adds those terms one by one."""

import math

import mpmath
import pytest
import sympy as sp
from flint import acb

from derivata.verify.judge.enclose import NoValue, enclose
from derivata.verify.judge.estimate.curve import Curve
from derivata.verify.judge.estimate.summand import repeats

n = sp.Symbol("n")
HEAD = 6000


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
def test_an_alternating_series_with_a_far_singularity(text):
    term = sp.sympify(text)
    function = sp.lambdify(n, term, "mpmath")
    with mpmath.workdps(30):
        head = mpmath.fsum(function(mpmath.mpf(k)) for k in range(1, HEAD))
        expected = head + mpmath.nsum(function, [HEAD, mpmath.inf], method="alternating")
    found = enclose(sp.Sum(term, (n, 1, sp.oo)), {}, 80).ball
    assert complex(found) == pytest.approx(complex(expected), rel=1e-13)


def test_a_pole_between_two_terms_is_no_divergence():
    term = 1 / (n**2 * (sp.log(n) - 8))
    whole, head, tail = (
        enclose(sp.Sum(term, (n, *ends)), {}, 80).ball for ends in ((1, sp.oo), (1, HEAD), (HEAD + 1, sp.oo))
    )
    assert complex(whole) == pytest.approx(complex(head) + complex(tail), rel=1e-13)


def test_weierstrass_product_far_to_the_left():
    x = sp.Rational(-4001, 2)
    found = enclose(sp.Product((1 + x / n) * sp.exp(-x / n), (n, 1, sp.oo)), {}, 80).ball
    z = acb(-2000.5)
    assert complex(found / ((-z * float(sp.EulerGamma)).exp() * (1 + z).rgamma())) == pytest.approx(1)


@pytest.mark.parametrize(
    "text", ["(-1)**n/(log(n) - 30)", "(-1)**n*gamma(15/2 - log(n))/n**2", "exp(-n*(log(n) - 30)**2)"]
)
def test_a_pole_or_a_peak_out_of_reach_gives_no_value(text):
    with pytest.raises(NoValue, match="too far out"):
        enclose(sp.Sum(sp.sympify(text), (n, 1, sp.oo)), {}, 80)


def test_a_peak_long_after_the_terms_have_died():
    found = enclose(sp.Sum(2**-n + sp.exp(-((sp.sqrt(n) - 100) ** 2)), (n, 1, sp.oo)), {}, 80).ball
    assert complex(found) == pytest.approx(1 + 200 * math.sqrt(math.pi))


def test_a_far_zero_that_is_smooth_is_no_obstacle():
    found = enclose(sp.Sum((sp.log(n) - 30) ** 12 / n**2, (n, 1, sp.oo)), {}, 80).ball
    expected = sum(math.comb(12, k) * 30 ** (12 - k) * mpmath.zeta(2, derivative=k) for k in range(13))
    assert complex(found) == pytest.approx(float(expected), rel=1e-13)


def test_a_poisson_weight_hidden_behind_other_terms():
    term = 2**-n + sp.exp(7 * n - sp.exp(7)) / sp.factorial(n)
    assert complex(enclose(sp.Sum(term, (n, 0, sp.oo)), {}, 80).ball) == pytest.approx(3)


@pytest.mark.parametrize(
    ("step", "repeating"),
    [
        (sp.floor(n / 3), True),
        (sp.Abs(sp.sin(sp.pi * n / 4)), True),
        (sp.floor(22 * n / (7 * sp.pi)), False),
        (sp.floor(n + sp.log(n) / 9), False),
        (sp.Function("gcd")(n, 6), True),
        (sp.Function("gcd")(n, 127), False),
    ],
)
def test_only_a_pattern_that_lasts_is_extrapolated(step, repeating):
    assert repeats(Curve(step / n**3, n, {}), 12) == repeating
