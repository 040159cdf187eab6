"""The ball evaluator, against SymPy's conventions and against known integrals and series."""

from contextlib import suppress

import pytest
import sympy as sp

from derivata.verify.judge.enclose import Divergent, Undefined, Unsupported, enclose
from derivata.verify.reading.claims import read_statements

z = sp.Symbol("z")
ON_THE_CUTS = [sp.S(2), sp.S(-3), sp.S(1) / 4, -sp.S(1) / 4, 2 * sp.I, -2 * sp.I, sp.I / 2, -sp.I / 2]
BRANCHED = (
    "log asin acos atan acot asec acsc asinh acosh atanh acoth asech acsch LambertW Ei Ci Chi li elliptic_k"
)


@pytest.mark.parametrize("name", BRANCHED.split())
def test_branches_are_sympys(name):
    function = getattr(sp, name)
    for value in ON_THE_CUTS:
        ours = complex(enclose(function(z), {z: value}).ball)
        assert ours == pytest.approx(complex(function(value).evalf(20)), rel=1e-14)


def sides(text):
    (statement,) = read_statements(text)
    return statement.left, statement.right


KNOWN = """
Integral((1 - x)**(-0.999999), (x, 0, 1)) == 10**6
Integral(exp(-x**2) + exp(-(x - 10**6)**2), (x, -oo, oo)) == 2*sqrt(pi)
Integral(sqrt(tan(x)), (x, 0, pi/2)) == pi/sqrt(2)
Integral(1/(x*log(x)**2), (x, 2, oo)) == 1/log(2)
Integral(x**(-1 - 10**(-30)), (x, 1, oo)) == 10**30
Integral(cos(x)/(1 + x**2), (x, -oo, oo)) == pi/E
Integral(sin(x**2), (x, 0, oo)) == sqrt(pi/8)
Integral(besselj(0, x), (x, 0, oo)) == 1
Integral(frac(1/x), (x, 0, 1)) == 1 - EulerGamma
Integral(Abs(sin(x)), (x, 0, 100*pi)) == 200
Integral(Abs(x - y), (x, 0, 1), (y, 0, 1)) == 1/3
Integral(1/x, (x, 1, I)) == I*pi/2
Integral(1/(1 + x**(10**6)), (x, 0, oo)) == pi/(10**6*sin(pi/10**6))
Integral(x**(10**6)*exp(-x), (x, 0, oo)) == gamma(10**6 + 1)
Integral(Heaviside(sin(x) - 0.99999), (x, 0, 3)) == 2*acos(0.99999)
Integral(cos(x**3/3 + x), (x, 0, oo)) == pi*airyai(1)
Integral(sin(exp(x)), (x, 0, oo)) == pi/2 - Si(1)
Sum(1/2**n + exp(-2000)*2000**n/factorial(n), (n, 0, oo)) == 3
Sum(floor(1000/2**n), (n, 1, oo)) == 994
Product(1 + 1/n**2, (n, 1, 10**9)) == sinh(pi)/pi*Abs(gamma(10**9 + 1 + I))**2/factorial(10**9)**2
Product(1 - 900.5**2/n**2, (n, 1, oo)) == 1/(900.5*pi)
Sum(sin(n)**2/n**2, (n, 1, oo)) == (pi - 1)/2
Sum((-1)**n*log(n)/n, (n, 1, oo)) == EulerGamma*log(2) - log(2)**2/2
Sum(harmonic(n)/n**2, (n, 1, oo)) == 2*zeta(3)
Sum(binomial(1/2, n)**2, (n, 0, oo)) == 4/pi
Sum(binomial(n, 100)/2**n, (n, 0, oo)) == 2
Sum(1/n, (n, 1, 10**9)) == harmonic(10**9)
Sum((-1)**n/n, (n, 1, 10**9)) == harmonic(10**9/2) - harmonic(10**9)
Sum(k, (k, 5, 2)) == -7
Product(4*n**2/(4*n**2 - 1), (n, 1, oo)) == pi/2
Product(1 + 2**(-2**n), (n, 0, oo)) == 2
Subs(Derivative(gamma(x), (x, 2)), x, 1) == EulerGamma**2 + pi**2/6
"""


@pytest.mark.parametrize("text", KNOWN.strip().splitlines())
def test_a_tight_ball_holds_the_known_value(text):
    left, right = sides(text)
    found = enclose(left, {}, 120).ball
    assert found.rel_accuracy_bits() > 40
    assert found.overlaps(enclose(right, {}, 300).ball)


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Sum(1/(n*log(n)), (n, 2, oo))", 1),
        ("Sum((-1)**n, (n, 0, oo))", 0),
        ("Integral(-1/x**2, (x, -1, 1))", -1),
        ("Integral(sin(x), (x, 0, oo))", 0),
    ],
)
def test_divergence_has_a_direction(text, sign):
    with pytest.raises(Divergent) as caught:
        enclose(sides(f"{text} == 0")[0], {}, 80)
    assert caught.value.sign == sign


@pytest.mark.parametrize("text", ["1/0", "log(0)", "gamma(-2)", "tan(pi/2)", "zeta(1)"])
def test_poles_are_undefined(text):
    with pytest.raises(Undefined):
        enclose(sides(f"{text} == 0")[0], {})


def test_only_bounded_errors_count_as_rigorous():
    assert enclose(sides("Integral(exp(x**2), (x, 0, 1)) == 0")[0], {}, 80).rigorous
    assert not enclose(sides("Integral(log(x), (x, 0, 1)) == 0")[0], {}, 80).rigorous


@pytest.mark.parametrize(
    "text",
    [
        "Integral(1 + 10**60*exp(-10**60*x), (x, 0, 1)) == 2 - exp(-10**60)",
        "Integral(exp(-10**100*x)*sin(x), (x, 0, oo)) == 1/(1 + 10**200)",
        "Sum(1/2**n + exp(-10**6)*(10**6)**n/factorial(n), (n, 0, oo)) == 3",
        "Sum(Piecewise((1/n**2, Eq(Mod(n, 100), 0)), (0, True)), (n, 1, oo)) == pi**2/60000",
        "Sum(Heaviside(log(n) - 9)/n**2, (n, 1, oo)) == zeta(2, 8104)",
        "Product(1 + 10**(-30)/n**2, (n, 1, oo)) == sinh(pi/10**15)/(pi/10**15)",
        "Sum(cos(n/10**9)/n**2, (n, 1, oo)) == pi**2/6 - pi/(2*10**9) + 1/(4*10**18)",
    ],
)
def test_a_hidden_scale_is_found_or_declined_but_never_missed(text):
    left, right = sides(text)
    with suppress(Unsupported):
        assert enclose(left, {}, 80).ball.overlaps(enclose(right, {}, 300).ball)


def test_a_product_inside_an_integral_keeps_its_digits():
    """The integral misses pi/8 only in its 43rd digit."""
    left, right = sides("Integral(cos(2*x)*Product(cos(x/n), (n, 1, oo)), (x, 0, oo)) == pi/8")
    found = enclose(left, {}, 80).ball
    assert found.rel_accuracy_bits() > 50
    assert found.overlaps(enclose(right, {}, 300).ball)
