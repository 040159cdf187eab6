"""Certified enclosures, against closed forms that are computed without a sum or an integral."""

import pytest

from derivata.verify.judge.enclose import Divergent, Undefined, Unsupported, enclose
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.reading.claims import read_statements


def sides(text):
    (statement,) = read_statements(text)
    return statement.left, statement.right


INTEGRALS = """
Integral((1 - x)**(-0.999999), (x, 0, 1)) == 10**6
Integral(exp(-x**2) + exp(-(x - 10**6)**2), (x, -oo, oo)) == 2*sqrt(pi)
Integral(sqrt(tan(x)), (x, 0, pi/2)) == pi/sqrt(2)
Integral(1/(x*log(x)**2), (x, 2, oo)) == 1/log(2)
Integral(x**(-1 - 10**(-30)), (x, 1, oo)) == 10**30
Integral(cos(x)/(1 + x**2), (x, -oo, oo)) == pi/E
Integral(sin(x**2), (x, 0, oo)) == sqrt(pi/8)
Integral(sin(1/x), (x, 0, 1)) == sin(1) - Ci(1)
Integral(besselj(0, x), (x, 0, oo)) == 1
Integral(1/x, (x, 1, I)) == I*pi/2
appellf1(1/2, 1, 0, 3/2, -4, 1/5) == atan(2)/2
Integral(chebyshevt(3, x)**2/sqrt(1 - x**2), (x, -1, 1)) == pi/2
Integral(sqrt(1 - cos(x)), (x, 0, 2*pi)) == 4*sqrt(2)
Integral(airyai(x), (x, 0, oo)) == 1/3
Integral(hermite(4, x)**2*exp(-x**2), (x, -oo, oo)) == 384*sqrt(pi)
Integral(x, (x, 3, 1)) == -4
Integral(1/(1 + x**(10**6)), (x, 0, oo)) == pi/(10**6*sin(pi/10**6))
Integral(x**(10**6)*exp(-x), (x, 0, oo)) == gamma(10**6 + 1)
Integral(Heaviside(sin(x) - 0.99999), (x, 0, 3)) == 2*acos(0.99999)
Integral(1 + 10**60*exp(-10**60*x), (x, 0, 1)) == 2 - exp(-10**60)
Integral(exp(-10**100*x)*sin(x), (x, 0, oo)) == 1/(1 + 10**200)
Integral(exp(-x) + exp(-(log(x) - 60)**2), (x, 1, oo)) == exp(-1) + exp(60.25)*sqrt(pi)
Integral(x**3/(exp(x) - 1), (x, 0, oo)) == pi**4/15
Integral(x*exp(-x - exp(-x)), (x, -oo, oo)) == EulerGamma
Integral(log(sin(x)), (x, 0, pi)) == -pi*log(2)
Integral(log(log(1/x)), (x, 0, 1)) == -EulerGamma
Integral(x**(-2/3)*(1 - x)**(-1/4), (x, 0, 1)) == beta(1/3, 3/4)
Integral((1 - x**(1/3))/(1 - x), (x, 0, 1)) == harmonic(1/3)
Integral(sinc(x)*sinc(x/3)*sinc(x/5), (x, 0, oo)) == pi/2
Integral(exp(-cosh(x)), (x, 0, oo)) == besselk(0, 1)
Integral(erfc(x), (x, 0, oo)) == 1/sqrt(pi)
Integral(Ei(-x), (x, 0, oo)) == -1
Integral(sqrt(x), (x, -1, 1)) == 2*(1 + I)/3
Integral(Abs(x - 1/3)*exp(-Abs(x)), (x, -oo, oo)) == 2/3 + 2*exp(-1/3)
Integral(exp(x*y), (x, 0, 1), (y, 0, 1)) == Ei(1) - EulerGamma
Integral(x*y*z, (z, 0, y), (y, 0, x), (x, 0, 1)) == 1/48
Integral((x + y)**2*exp(-(x**2 + y**2)/2), (x, -oo, oo), (y, -oo, oo)) == 4*pi
"""

SERIES = """
Sum(k, (k, 5, 2)) == -7
Sum(floor(1000/2**n), (n, 1, oo)) == 994
Sum(sin(n)**2/n**2, (n, 1, oo)) == (pi - 1)/2
Sum((-1)**n*log(n)/n, (n, 1, oo)) == EulerGamma*log(2) - log(2)**2/2
Sum(harmonic(n)/n**2, (n, 1, oo)) == 2*zeta(3)
Sum(binomial(1/2, n)**2, (n, 0, oo)) == 4/pi
Sum(binomial(n, 100)/2**n, (n, 0, oo)) == 2
Sum(binomial(2*n, n)/4**n/(n + 1), (n, 0, oo)) == 2
Sum(1/n, (n, 1, 10**9)) == harmonic(10**9)
Sum((-1)**n/n, (n, 1, 10**9)) == harmonic(10**9/2) - harmonic(10**9)
Sum(Heaviside(log(n) - 7)/n**2, (n, 1, oo)) == zeta(2, 1097)
Sum(Piecewise((1/n**2, Eq(Mod(n, 10), 0)), (0, True)), (n, 1, oo)) == pi**2/600
Sum((-1)**floor(n/2)/(2*n + 1), (n, 0, oo)) == pi/sqrt(8)
Sum(cos(n/10**9)/n**2, (n, 1, oo)) == pi**2/6 - pi/(2*10**9) + 1/(4*10**18)
Sum(1/fibonacci(2**n), (n, 0, oo)) == (7 - sqrt(5))/2
Sum(atan(1/(n**2 + n + 1)), (n, 0, oo)) == pi/2
Sum((-n)**(n - 1)/factorial(n)/5**n, (n, 1, oo)) == LambertW(1/5)
Sum(RisingFactorial(I, k)/RisingFactorial(3/2, k)*2**k/factorial(k), (k, 0, oo)) == hyper([I], [3/2], 2)
Sum(bernoulli(2*n)/factorial(2*n), (n, 0, oo)) == coth(1/2)/2
Sum(factorial2(2*n - 1)/factorial2(2*n)/3**n, (n, 0, oo)) == sqrt(3/2)
Sum(zeta(n) - 1, (n, 2, oo)) == 1
Sum(n*0.9999**n, (n, 1, oo)) == 0.9999*10**8
Sum(0.99999**n/n, (n, 1, oo)) == 5*log(10)
Sum(exp(-pi*n**2), (n, -oo, oo)) == pi**(1/4)/gamma(3/4)
Sum(1/(m**2*n**3), (m, 1, oo), (n, 1, oo)) == zeta(2)*zeta(3)
Sum(1/2**n + exp(-200)*200**n/factorial(n), (n, 0, oo)) == 3
Product(1 + 1/n**2, (n, 1, 10**9)) == sinh(pi)/pi*Abs(gamma(10**9 + 1 + I))**2/factorial(10**9)**2
Product(1 - 90.5**2/n**2, (n, 1, oo)) == 1/(90.5*pi)
Product(4*n**2/(4*n**2 - 1), (n, 1, oo)) == pi/2
Product(1 + 2**(-2**n), (n, 0, oo)) == 2
Product(1 + 10**(-30)/n**2, (n, 1, oo)) == sinh(pi/10**15)/(pi/10**15)
Product(1 - 1/n, (n, 2, oo)) == 0
"""

DERIVATIVES = """
Subs(Derivative(gamma(x), (x, 2)), x, 1) == EulerGamma**2 + pi**2/6
Subs(Derivative(elliptic_f(x, 2), x), x, 1) == 1/sqrt(cos(2))
Subs(Derivative(elliptic_e(x, 2), x), x, 3) == sqrt(cos(6))
Subs(Derivative(zeta(s), s), s, 0) == -log(2*pi)/2
Subs(Derivative(airyai(s), (s, 30)), s, 0) == airyai(0)*Product(3*k + 1, (k, 0, 9))
Subs(Subs(Derivative(x**y, x, y), x, 2), y, 3) == 4 + 12*log(2)
Subs(Derivative(x + sin(2**1000*x)/2**1000, x), x, 0) == 2
Subs(Derivative(x*exp(-3**1000*x**2), x), x, 0) == 1
Subs(Derivative(Integral(exp(-a*x**2), (x, 0, oo)), a), a, 2) == -sqrt(pi/128)
Subs(Derivative(Integral(sin(a*x), (x, 0, a)), a, 2), a, 1) == 2 + 2*cos(1) - 2*sin(1)
Subs(Derivative(Sum(a**n/n**2, (n, 1, oo)), a), a, 1/2) == 2*log(2)
Subs(Derivative(Product(1 + a/n**2, (n, 1, oo)), a), a, 1) == (cosh(pi) - sinh(pi)/pi)/2
Integral(x*Derivative(exp(-x**2), x), (x, 0, oo)) == -sqrt(pi)/2
"""


@pytest.mark.parametrize("text", [line for line in (INTEGRALS + SERIES + DERIVATIVES).splitlines() if line])
def test_a_tight_ball_holds_the_known_value(text):
    left, right = sides(text)
    found = enclose(left, {}, 80).ball
    assert found.rel_accuracy_bits() > 45
    assert found.overlaps(enclose(right, {}, 300).ball)


CRUDE = """
Integral(frac(1/x), (x, 0, 1)) == 1 - EulerGamma
Sum(totient(n)/n**3, (n, 1, oo)) == zeta(2)/zeta(3)
Integral(Abs(x - y), (x, 0, 1), (y, 0, 1)) == 1/3
Integral(Heaviside(x + y - 2)*exp(-x)*exp(-y), (x, 0, oo), (y, 0, oo)) == 3*exp(-2)
Integral(Max(x, y)*exp(-x**2/2)*exp(-y**2/2), (x, -oo, oo), (y, -oo, oo)) == 2*sqrt(pi)
Integral(Heaviside(y - x)/sqrt(x)/sqrt(y), (x, 0, 1), (y, 0, 1)) == 2
Integral(exp(-x - y), (y, x, 0), (x, 0, oo)) == -1/2
Integral(1, (y, -sqrt(1 - x**2), sqrt(1 - x**2)), (x, -1, 1)) == pi
Integral(Heaviside(x + y + z - 2)*exp(-x - y - z), (x, 0, oo), (y, 0, oo), (z, 0, oo)) == 5*exp(-2)
"""


@pytest.mark.parametrize("text", CRUDE.strip().splitlines())
def test_a_crude_ball_holds_the_known_value_and_tells_it_from_a_slip(text):
    left, right = sides(text)
    with Budget(SECOND):
        found, truth = enclose(left, {}, 40).ball, enclose(right, {}, 100).ball
    assert found.contains(truth)
    assert not found.overlaps(truth * 1.25)


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Sum(1/(n*log(n)), (n, 2, oo))", 1),
        ("Sum(1/log(n)**100, (n, 3, oo))", 1),
        ("Sum(factorial(n)**(1/1000)/2**n, (n, 0, oo))", 1),
        ("Sum((-1)**n, (n, 0, oo))", 0),
        ("Sum(fibonacci(n)*(-0.9)**n, (n, 0, oo))", 0),
        ("Product(1 + 10**(-40)/n, (n, 1, oo))", 1),
        ("Integral(-1/x**2, (x, -1, 1))", -1),
        ("Integral(1/x, (x, 1, 0))", -1),
        ("Integral(1/x, (x, -1, 1))", 0),
        ("Integral(tan(x), (x, 0, 2))", 0),
        ("Integral(sin(x), (x, 0, oo))", 0),
        ("Integral(sin(x)**2/x, (x, 1, oo))", 1),
        ("Integral(exp(x*log(x)/100 - x), (x, 1, oo))", 1),
    ],
)
def test_divergence_is_proved_with_its_direction(text, sign):
    with pytest.raises(Divergent) as caught:
        enclose(sides(f"{text} == 0")[0], {}, 80)
    assert (caught.value.sign, caught.value.certified) == (sign, True)


@pytest.mark.parametrize(
    "text",
    [
        "Subs(Derivative(Abs(x), x), x, 0)",
        "Subs(Derivative(sqrt(-1 + I*x**3), x), x, 0)",
        "Subs(Derivative(Piecewise((0, Eq(x, 0)), (x, True)), x), x, 0)",
        "Subs(Derivative(Integral(Heaviside(a - x), (x, 0, 1)), a), a, 1/2)",
        "Subs(Derivative(Integral(atan2(x - a, -1), (x, 0, 1)), a), a, 1/2)",
        "Subs(Derivative(Integral(sqrt(-1 + I*(x - a)), (x, 0, 1)), a), a, 1/2)",
        "Subs(Derivative(Integral(atan(2*I + x - a), (x, 0, 1)), a), a, 1/2)",
        "Subs(Derivative(Integral(log(-1 + I*x), (x, -a, 1 - a)), a), a, 1/2)",
        "Subs(Derivative(Integral(arg(exp(I*(x + a))), (x, 0, 2*pi)), a), a, 0)",
        "Subs(Derivative(Integral(sin(a*x)/x, (x, 0, oo)), a), a, 1)",
        "Integral(cos(x) + 1/sqrt(x), (x, 1, oo))",
        "Sum(1/2**n + exp(-10**6)*(10**6)**n/factorial(n), (n, 0, oo))",
    ],
)
def test_no_bound_is_given_where_the_method_does_not_apply(text):
    with pytest.raises(Unsupported):
        enclose(sides(f"{text} == 0")[0], {}, 80)


@pytest.mark.parametrize(
    "text",
    [
        *("1/0", "log(0)", "gamma(-2)", "tan(pi/2)", "zeta(1)", "Subs(Derivative(log(x), x), x, 0)"),
        "Sum(1/((k - 40)*(k - 39)), (k, 1, 10**9))",
        "Sum(1/(k - 100)**2, (k, 1, oo))",
    ],
)
def test_poles_are_undefined(text):
    with pytest.raises(Undefined):
        enclose(sides(f"{text} == 0")[0], {}, 80)
