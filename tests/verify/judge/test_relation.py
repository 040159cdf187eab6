"""Statements whose truth is known, one or two of each kind."""

import sys

import pytest
import sympy as sp

from derivata.derivations.domain import REAL
from derivata.verify.judge.context import Context
from derivata.verify.judge.hearing import hear
from derivata.verify.judge.verdict import decide
from derivata.verify.language.statement import Statement
from derivata.verify.reading.claims import read_statements

CONTEXT = Context(seconds=600)
QUICK = Context("quick", seconds=600)


def judge(line, context=CONTEXT):
    """A statement, then its domains, separated by semicolons."""
    text, *declarations = line.split("; ")
    pairs = [declaration.split(" in ") for declaration in declarations]
    symbols = {name: domain for names, domain in pairs for name in names.split()}
    (statement,) = read_statements(text, symbols)
    return decide(list(hear(statement, context)))


PROVED = """
sin(3*t) == 3*sin(t) - 4*sin(t)**3; t in complex
sqrt(1 - t**2) == sqrt(1 - t)*sqrt(1 + t); t in (-1, 1)
cos(pi/7) - cos(2*pi/7) + cos(3*pi/7) == 1/2
(x**a)**b == x**(a*b); x in (0, oo); a b in real
Derivative(x**x, x) == x**x*(log(x) + 1); x in (0, oo)
x**4 - 4*x + 3 >= 0; x in real
x**2 + y**2 >= 2*x*y; x y in real
exp(x) >= 1 + x; x in real
sin(x) < x; x in (0, oo)
exp(pi) > pi**E
"""

TRUE = """
loggamma(z + 1) == loggamma(z) + log(z); z in complex
LambertW(x*exp(x), -1) == x; x in (-oo, -1]
floor(log(8)/log(2)) == 3
tanh(x) < 1; x in real
elliptic_pi(3, 1/2, 2) == Integral(1/((1 - 3*sin(t)**2)*sqrt(cos(2*t))), (t, 0, 1/2))
stieltjes(0, 2*I) == -digamma(2*I)
stieltjes(1, -1/2 + I) == stieltjes(1, 1/2 + I) + log(I - 1/2)/(I - 1/2)
Sum(totient(n)/n**4, (n, 1, oo)) == zeta(3)/zeta(4)
Sum(bernoulli(n, 0)*x**n/n!, (n, 0, oo)) == x/(exp(x) - 1); x in (0, 6)
betainc(a, b, 0, 1) == beta(a, b); a b in complex
x - floor(x) < 1; x in real
Sum(1/n, (n, 1, oo)) == oo
cos(x) + cos(sqrt(2)*x) <= 2; x in real
gcd(21*n + 4, 14*n + 3) == 1; n in integer
Integral(1/(1 - x**2*y**2), (x, 0, 1), (y, 0, 1)) == pi**2/8
Sum(1/n**s, (n, 1, oo)) == zeta(s); s in (1, oo)
Sum(cos(n*x)/n**2, (n, 1, oo)) == pi**2/6 - pi*x/2 + x**2/4; x in [0, 2*pi]
Integral(exp(a*(x**2 + 2*x)), (x, -oo, oo)) == exp(-a)*sqrt(-pi/a); a in (-oo, 0)
"""

FALSE = """
sqrt(1/z) == 1/sqrt(z); z in complex
atanh(z) == log((1 + z)/(1 - z))/2; z in complex
asin(sin(x)) == x; x in [0, 1.5708]
atan(x) + atan(y) == atan((x + y)/(1 - x*y)); x y in (0, 1.01)
sign(x - 0.123456)**2 == 1; x in real
x + exp(-10**12*(x - 0.37)**2) == x; x in (0, 1)
erf(100) == 1
9**9**9 == 9**9**9 + 1
1 + exp(-10**6) == 1
(-1)**(2*x) == 1; x in real
totient(n**2 + n + 41) == n**2 + n + 40; n in integer [0, oo)
ceiling(2/(2**(1/n) - 1)) == floor(2*n/log(2)); n in integer [2, oo)
Sum(1/k, (k, 1, n)) < 20; n in integer [1, oo)
Max(0, 10**(-8) - (x - 0.3)**2 - (y - 0.6)**2) == 0; x y in (0, 1)
atan(exp(10**5)) == pi/2
Product(1 + 10**(-40)/n, (n, 1, oo)) == 1
tan(n) < n; n in integer [2, oo)
x**x > exp(-1/E); x in (0, oo)
gamma(x) >= 0.8856032; x in (0, oo)
(x**2 - 2)**2 > 0; x in real
log(log(log(x))) < 2; x in (20, oo)
(1 - x)**2 + 100*(y - x**2 - 0.37)**2 > 10**(-10); x y in real
sqrt(x) >= 0; x in real
cos(x) + cos(sqrt(2)*x) < 1.9999; x in (1, oo)
sin(x) - sin(sqrt(2)*x) + cos(sqrt(3)*x) > -2.9999999; x in (-oo, 0)
gcd(n**17 + 9, (n + 1)**17 + 9) == 1; n in integer [1, oo)
lcm(n**5 + 5, (n + 1)**5 + 5) == (n**5 + 5)*((n + 1)**5 + 5); n in integer [1, oo)
Sum((-1)**k*binomial(n, k), (k, 0, n)) == 0; n in integer [0, oo)
Sum(x**n, (n, 0, oo)) == 1/(1 - x); x in [-1, 1)
Sum(floor(n*tanh(pi))/10**n, (n, 1, oo)) == 1/81
Integral(cos(n*x)*cos(m*x), (x, 0, 2*pi)) == 0; n m in integer [1, oo)
Integral(x**(s - 1)*exp(-x), (x, 0, oo)) == gamma(s); s in (-1, oo)
Integral(1/x, (x, -1, 1)) == 0
Sum((g*l)**k, (k, 0, oo)) == 1/(1 - g*l); g in (0, 1); l in (0, 1.02)
Integral(cos(m*x)*cos(n*x)**2, (x, 0, pi)) == 0; m in integer [34, oo); n in integer [3, 17]
log(1/(3*z - I)) == -log(3*z - I); z in complex
Product(sqrt(410.5 - k), (k, 1, n)) == sqrt(Product(410.5 - k, (k, 1, n))); n in integer [1, oo)
Sum(1/((k - 50)*(k - 49)), (k, 1, n)) == n/(49*(49 - n)); n in integer [1, oo)
Integral(1/(x**2 + t**2), (t, 0, oo)) == pi/(2*x); x in (-1e-9, oo)
Integral(exp(-x*t), (t, 0, oo)) == 1/x + Piecewise((1, Abs(x - 7.31) < 1e-9), (0, True)); x in positive
Sum(exp(-k*x), (k, 0, oo)) == 1/(1 - exp(-x)) + Heaviside(x - 137); x in positive
Derivative(acosh(x), x) == 1/sqrt(x**2 - 1); x in real
"""


@pytest.mark.parametrize("line", PROVED.strip().splitlines())
def test_proved(line):
    assert judge(line).verdict == "proved"


@pytest.mark.parametrize("line", TRUE.strip().splitlines())
def test_true_statements_stand(line):
    assert judge(line, QUICK).verdict in ("proved", "supported")


@pytest.mark.parametrize("line", FALSE.strip().splitlines())
def test_false_statements_are_refuted(line):
    assert judge(line).verdict == "refuted"


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("sin(x - y) == sin(y - x); x y in real", "differ by a sign"),
        ("sin(2*x) == sin(x)*cos(x); x in real", "1/2 times the left"),
        ("asin(x) == -acos(x); x in (0, 1)", "plus the constant -pi/2"),
        ("Abs(x) == x; x in real", "part of the domain"),
        ("sin(pi*x) == 0; x in real", "integer values of x"),
        ("Abs(x - y) == x - y; x y in real", "part of the domain, as around"),
    ],
)
def test_a_refuted_identity_is_diagnosed(line, hint):
    assert hint in judge(line).witness.diagnosis


@pytest.mark.parametrize(
    "line",
    [
        "m*v**2/(m + M) == M*v**2/(m + M); m M in (0, oo); v in real",
        "x*y*r == 2*x*y; x y in real; r in (0, oo)",
        "x**3 == x; x in real",
    ],
)
def test_chance_agreements_are_not_offered_as_a_region(line):
    assert "part of the domain" not in judge(line).witness.diagnosis


def test_a_removable_singularity_is_named_and_does_not_refute():
    decision = judge("(x**2 - 1)/(x - 1) == x + 1; x in real")
    assert decision.verdict == "proved"
    assert "undefined at x = 1" in decision.reason


def test_sides_that_are_nowhere_defined_are_not_equal():
    assert judge("1/(x - x) == 1/(x - x); x in real").verdict == "undecided"


@pytest.mark.parametrize(
    "line",
    [
        "Integral(cos(x - 1000*log(x))/sqrt(x), (x, 1, oo)) == re(expint(1/2 + 1000*I, -I))",
        "Sum(floor(log(n)/10)/n**2, (n, 1, oo)) > 0",
        "Sum(1/(m*n*(m + n)), (m, 1, oo), (n, 1, oo)) == 2*zeta(3)",
    ],
)
def test_a_method_that_fails_refutes_nothing(line):
    assert judge(line, QUICK).verdict != "refuted"


def test_a_huge_degree_is_not_handed_to_the_factoriser():
    assert judge("sqrt(1 + exp(-10**5)) == 1").verdict != "proved"


def test_a_strict_inequality_that_grazes_zero_is_not_supported():
    assert judge("(x - cos(x))**2 > 0; x in real").verdict == "undecided"


def test_the_domain_overrules_a_symbols_assumptions():
    x = sp.Symbol("x", positive=True)
    statement = Statement(sp.Abs(x, evaluate=False), "==", x, {x: REAL})
    assert decide(list(hear(statement, CONTEXT))).verdict == "refuted"


def test_a_sum_with_a_fractional_limit_is_not_proved():
    assert judge("Sum(k, (k, 1, x)) == x*(x + 1)/2; x in (0, oo)").verdict != "proved"


def test_an_antiderivative_is_known_only_up_to_a_constant():
    x = sp.Symbol("x")

    def verdict(right):
        return decide(
            list(hear(Statement(sp.Integral(sp.cos(x), x), "==", right, {x: REAL}), CONTEXT))
        ).verdict

    assert verdict(sp.sin(x) + 3) == "proved"
    assert verdict(sp.sin(x) + x) == "refuted"


@pytest.mark.parametrize("q", ["1/3", "1/10", "9/10"])
def test_rounding_in_a_far_factor_does_not_stall_a_product(q):
    decision = judge(f"Product((1 + ({q})**n)*(1 - ({q})**(2*n - 1)), (n, 1, oo)) == 1")
    assert decision.verdict == "supported"


def test_a_slower_machine_gives_the_same_evidence():
    (statement,) = read_statements("gamma(x + 1) >= x*gamma(x) - exp(-x)", {"x": "positive"})

    def dawdle(frame, event, argument):
        sum(range(20))

    first = list(hear(statement, Context("quick", seconds=600)))
    sys.setprofile(dawdle)
    try:
        assert list(hear(statement, Context("quick", seconds=600))) == first
    finally:
        sys.setprofile(None)


def test_the_clock_ends_a_claim_and_says_so():
    (statement,) = read_statements("Integral(besselj(0, a*x)*exp(-x), (x, 0, 9)) < 1", {"a": "real"})
    decision = decide(list(hear(statement, Context(seconds=0.001))))
    assert decision.verdict == "undecided"
    assert "time" in decision.reason
