"""Limits whose truth is known. A line is a statement and then its domains, separated by semicolons."""

import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements


def judged(line, strict=False):
    text, *declarations = line.split("; ")
    pairs = [declaration.split(" in ") for declaration in declarations]
    (statement,) = read_statements(text, {name: domain for names, domain in pairs for name in names.split()})
    return decide(list(judge(statement, Context("quick", seconds=600, strict=strict))))


PROVED = """
Limit((1 + x/n)**n, n, oo) == exp(x); x in real
Limit(x**n, n, oo) == 0; x in (-1, 1); n in integer
Limit(x*sin(1/x), x, 0, '+-') == 0
Limit(1/x**2, x, 0, '+-') == oo
Limit(harmonic(n) - log(n), n, oo) == EulerGamma
Limit(log(log(log(x))), x, oo) == oo
Limit(log(x)/x**0.000001, x, oo) == 0
Limit(x/(x + 10**900), x, oo) == 1
Limit(exp(x)*(exp(1/x - exp(-x)) - exp(1/x)), x, oo) == -1
Limit(sin(pi*n), n, oo) == 0; n in integer
Limit((-1)**n/n, n, oo) == 0
Limit(sqrt(2*pi)*x*exp(x**2/2)*(1 - (1 + erf(x/sqrt(2)))/2), x, oo) == 1
Limit((a**n + b**n)**(1/n), n, oo) == Max(a, b); a b in positive
Limit((x**a - 1)/(x - 1), x, 1, '+-') == a; a in real
Limit((sin(x + h) - sin(x))/h, h, 0, '+-') == cos(x); x in real
Limit(factorial(n)*exp(n)/n**(n + 1/2), n, oo) == sqrt(2*pi)
Limit(fibonacci(n + 1)/fibonacci(n), n, oo) == GoldenRatio
Limit(-besselk(0, x) - log(x/2), x, 0) == EulerGamma
Limit(Sum(k**3, (k, 1, n))/n**4, n, oo) == 1/4
Limit(Integral(sin(t**2), (t, 0, x))/x**3, x, 0) == 1/3
Limit(LambertW(x)/log(x), x, oo) == 1
Limit((exp(z) - 1)/z, z, 0, '+-') == 1; z in complex
Limit(log(x - I*e), e, 0) == log(-x) - I*pi; x in (-oo, 0)
Subs(1/u, u, oo) == 0
Subs(exp(-a*u)*u, u, oo) == 0; a in positive
Subs(x*log(x) - x, x, 1) - Subs(x*log(x) - x, x, 0) == -1
"""

TRUE = """
Limit(((1 + erf(x))/2)**n, n, oo) == 0; x in real
Limit(Sum(sin(k/n)/n, (k, 1, n)), n, oo) == 1 - cos(1)
Limit(sin(sqrt(x + 1)) - sin(sqrt(x)), x, oo) == 0
Limit(tanh(log(log(x)) - 2000), x, oo) == 1
Limit(log(log(x))**100/log(x)**0.01, x, oo) == 0
Limit(exp(100*x**0.9999 - x), x, oo) == 0
Limit((10/log(log(n)))**n, n, oo) == 0
Limit((1 - 1/log(n)**50)**(n**0.01), n, oo) == 0
Limit(Min(log(log(x)), 1000), x, oo) == 1000
Limit(besselj(0, x)*sqrt(x)/log(x)**0.04, x, oo) == 0
Limit(Sum(log(k)**20/k, (k, 1, n))/n, n, oo) == 0
Limit(Sum(atan(1/k), (k, 1, n))**20/n, n, oo) == 0
Limit(Product(20/log(k), (k, 2, n)), n, oo) == 0
Limit(Sum(k/(1 + 1.0000001**k), (k, 1, n))/n, n, oo) == 0
Limit(factorial(n)/n**(95*n/97), n, oo) == oo
Limit(divisor_sigma(n, 1)/sqrt(n), n, oo) == oo; n in integer [1, oo)
Limit(totient(n)/n**(1 - d), n, oo) == oo; n in integer [1, oo); d in positive
Limit(Sum(log(k)/k, (k, 1, n)) - log(n)**2/2, n, oo) == stieltjes(1)
Limit(Sum(1/k, (k, n, 2*n)), n, oo) == log(2)
Limit(Product(4*k**2/(4*k**2 - 1), (k, 1, n)), n, oo) == pi/2
Limit(n*Integral(x**n/(1 + x), (x, 0, 1)), n, oo) == 1/2
Limit(Limit(m/(m + n), n, oo), m, oo) == 0
Limit(binomial(n, k)*(1/n)**k*(1 - 1/n)**(n - k), n, oo) == exp(-1)/factorial(k); k in integer [0, oo)
Limit(sin(pi*n), n, oo) == 0
Limit(Sum((k/n)**n, (k, 1, n)), n, oo) == E/(E - 1)
Limit(Sum(sin(k), (k, 1, n))/n, n, oo) == 0
Limit(gamma(z)*(z + n), z, -n) == (-1)**n/factorial(n); n in integer [0, oo)
"""

FALSE = """
Limit((a**n + b**n)**(1/n), n, oo) == a; a in (1, oo); b in (0, 1.001)
Limit((1 - h*L)**n, n, oo) == 0; h in (0, 1); L in (0, 2.0001)
Limit(binomial(2*n, n)*x**n, n, oo) == 0; x in (0, 0.250001)
Limit(Sum(atan(1/k), (k, 1, n))/log(n), n, oo) == 0
Limit(besselj(0, x)*sqrt(x), x, oo) == 0
Limit(Max(log(log(x)), 1000), x, oo) == 1000
Limit(frac(x), x, oo) == 0
Limit(fibonacci(n + 2)/fibonacci(n), n, oo) == GoldenRatio
Limit((1 + x/n)**n, n, oo) > 1 + x; x in real
Limit(conjugate(z)/z, z, 0, '+-') == 1; z in complex
Subs(-exp(-u), u, oo) + 1 > 2
"""

UNREFUTED = """
Limit(tanh(10000)**n, n, oo) == 0
Limit(1 + Sum(log(k)/k**1.1, (k, 1, n)), n, oo) < 200
Limit(Sum(mobius(k), (k, 1, n))/n, n, oo) == 0
"""


@pytest.mark.parametrize("line", PROVED.strip().splitlines())
def test_proved(line):
    assert judged(line).verdict == "proved"


@pytest.mark.parametrize("line", TRUE.strip().splitlines())
def test_true_limits_stand(line):
    assert judged(line).verdict in ("proved", "supported")


@pytest.mark.parametrize("line", FALSE.strip().splitlines())
def test_false_limits_are_refuted_with_certainty(line):
    assert judged(line, strict=True).verdict == "refuted"


@pytest.mark.parametrize("line", UNREFUTED.strip().splitlines())
def test_a_passing_trend_refutes_nothing(line):
    assert judged(line).verdict != "refuted"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Limit(Abs(x)/x, x, 0, '+-') == 1", "one-sided limits differ"),
        ("Limit(sin(1/x), x, 0) == 0", "oscillating"),
        ("Limit((-1)**n, n, oo) == 1", "oscillating"),
        ("Limit(x*sin(x)**2, x, oo) == oo", "no limit"),
        ("Limit(log(log(x))/log(x) + 1e-40, x, oo) == 0", "left = 1e-40"),
        ("Limit(harmonic(n), n, oo) < 1000", "left = oo"),
        ("Limit(1/x, x, oo) > 0", "left = 0"),
    ],
)
def test_false_limits_are_refuted_with_their_cause(text, cause):
    decision = judged(text)
    assert decision.verdict == "refuted"
    assert cause in decision.reason


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("Limit(a**n, n, oo) == 0; a in [0, 1]", "1"),
        ("Limit((a*n - 713*n)/(a*n - 713*n + 1), n, oo) == 1; a in positive", "713"),
        ("Limit(n*sin(a)/(n*sin(a) + 1), n, oo) == 1; a in (1, 4)", "pi"),
    ],
)
def test_the_one_exceptional_parameter_is_found(line, place):
    assert judged(line).witness.point == {"a": place}


def test_an_extrapolated_limit_refutes_only_as_an_estimate():
    line = "Limit(Sum(sin(k/n)/n, (k, 1, n)), n, oo) == 1/2"
    assert (judged(line).verdict, judged(line).grade) == ("refuted", "estimated")
    strict = judged(line, strict=True)
    assert strict.verdict == "undecided"
    assert "estimate" in strict.reason


def test_a_case_may_lose_a_parameter():
    assert (
        judged("Limit((a*n + b)/(x*n + 1), n, oo) == a/x; a b in positive; x in real").verdict == "supported"
    )
