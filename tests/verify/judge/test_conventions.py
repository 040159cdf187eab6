"""A row is a statement and then its hypotheses, with | between them."""

import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements

SYMBOLS = {
    "x, y, t": "real",
    "m": "integer [0, oo)",
    "n": "integer [1, oo)",
    "z": "complex",
    "c": "sequence real",
    "f": "function(real)",
}
RANDOM = {
    "Y": "Normal(0, 1)",
    "X": "Normal(Y, 1)",
    "U": "Uniform(0, 1)",
    "K": "Poisson(2)",
    "B": "Bernoulli(1/3)",
}


def decided(row):
    text, *assume = row.split(" | ")
    (statement,) = read_statements(text, SYMBOLS, RANDOM, assume=assume)
    return decide(list(judge(statement, Context("quick", seconds=600))))


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("Sum(1/(k + 1), (k, m, n)) >= 0", "as empty"),
        ("Product(k + 2, (k, m, n)) >= 1", "as empty"),
        ("Sum(Sum(1, (k, i + 2, n)), (i, 1, n)) == (n - 1)*(n - 2)/2", "as empty"),
        ("Derivative(y, x) == 2*x | y == x**2", "along the equation"),
        ("Derivative(y, x) == -x/y | x**2 + y**2 == 1", "along the equation"),
        ("Derivative(y, t) == sin(2*t) | y == x**2 | x == sin(t)", "along the equations"),
        ("Derivative(z*conjugate(z), z) == conjugate(z)", "Wirtinger"),
        ("Derivative(Abs(z)**4, z, 2) == 2*conjugate(z)**2", "Wirtinger"),
        ("Sum(c[k], (k, 1, n)) >= 0 | c[m] >= 0", "for every m"),
        ("c[m] == 2**m*c[0] | c[m + 1] == 2*c[m]", "for every m"),
        ("Approx(exp(10), 22000)", "trailing zeros"),
        ("atan(-I) == -I*oo", "as a limit"),
        ("gamma(0) == zoo", "as a limit"),
        ("log(0) == -oo", "as a limit"),
        ("elliprc(0, -1) == -I*pi/2", "limit from above"),
        ("elliptic_k(1) == oo", "as a limit"),
        ("polygamma(n, -m) == zoo", "as a limit"),
        ("LambertW(0, m) == -oo | m > 0", "as a limit"),
        ("f(2) == 4 | f(x) == x**2", "every argument"),
        ("f(0) == 0 | f(-x) == -f(x)", "every argument"),
        ("f'(t) == -f'(1 - t) | f(x) == f(1 - x)", "every argument"),
        ("Integral(x, (x, 0, 1)) == 1/2 | x > 0", ""),
        ("Integral(y, (x, 0, 1)) == x**2 | y == x**2", ""),
        ("Integral(DiracDelta(x - t)*x, (x, -oo, oo)) == t", ""),
        ("Minimum(n + 2/n, (n, 1, 9)) == 3", ""),
        ("E(B*log(B)) == 0", "0*log(0)"),
        ("E(U, U > x) >= x", "positive probability"),
        ("c[n + 1] <= c[n] | c[k + 1] == c[k]**2 | c[n] < 1", ""),
    ],
)
def test_it_holds_as_it_is_meant(row, words):
    decision = decided(row)
    assert decision.verdict in ("proved", "supported")
    assert words in decision.reason


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("Integral(Derivative(Heaviside(x), x), (x, -1, 1)) == 1", "delta function"),
        ("Integral(Derivative(Abs(x), x, 2)*cos(x), (x, -1, 1)) == 2", "delta function"),
        ("Integral(Derivative(Mod(x, 1), x), (x, 1/2, 3/2)) == 0", "delta function"),
        ("Integral(Derivative(arg(x), x), (x, -1, 1)) == -pi", "delta function"),
        ("Integral(Derivative(atan2(x, -1), x), (x, -1, 1)) == 3*pi/2", "delta function"),
        ("Integral(DiracDelta(x)*exp(-x), (x, 0, oo)) == 1", "at an end"),
        ("Integral(DiracDelta(x)*exp(x - n), (x, 0, n)) == exp(-n)", "at an end"),
        ("Integral(exp(I*t*x), (t, -oo, oo)) == 2*pi*DiracDelta(x)", "test function"),
        ("DiracDelta(x) == 2*DiracDelta(x)", "test function"),
        ("Derivative(Heaviside(x), x) == -DiracDelta(x)", "test function"),
        ("Limit((1 - y)**n, n, oo) == exp(-t) | y == t/n", "a definition"),
        ("Limit((1 - y)**n, n, oo) == 0 | y == 1/(n + 1)", "a definition"),
        ("Integral(y, (x, 0, 1)) == y | y == x**2", "a definition"),
        ("Integral(y, (x, 0, 1)) == x - x + 1/3 | y == x**2", "stays fixed"),
        ("Minimum(x**2, (x, -oo, oo)) == 0 | x >= 1", "in the range"),
        ("Limit(exp(-1/x), x, 0, '+-') == 0 | x > 0", "does not narrow"),
        ("Integral(exp(-x), (x, -oo, oo)) == 1 | x > 0", "does not narrow"),
        ("Minimum(x + sqrt(1 - x**2), (x, -2, 2)) < -5", "stops being real"),
        ("Maximum(asin(x) + acos(x) - x, (x, -2, 2)) == pi/2 + 1", "stops being real"),
        ("c[n] == c[1]/n**2 | c[k + 1] == k/(k + 1)*c[k]", "after a first term"),
        ("Maximum(-polylog(2, x), (x, 0, oo)) <= 0", "not real everywhere"),
        ("E(X, Y == y) == y", "probability 0"),
        ("E(K*log(K)) >= 2*log(2)", "0*log(0)"),
        ("Integral(Derivative(Piecewise((1, x > 0), (0, True)), x), (x, -1, 1)) == 1", "delta function"),
        ("f(x + 2) == f(x) | f(x + 1) == f(x)", "one point only"),
        ("Derivative(f(x), x) == 2*x | f(x) == x**2", "one point only"),
        ("f(x) == f(-x) | f(x) == cos(x)", "one point only"),
        ("Sum(c[k], (k, 1, n)) >= 0 | c[n] >= 0", "at one n only"),
        ("Sum(c[k], (k, 1, n)) >= 0 | c[m] >= 0 | m <= n", "at one m only"),
        ("Proportional(0*x, 0*x, x)", "ratio has no value"),
        ("atan(-I) == I*oo", "singularity"),
        ("gamma(0) == oo", "pole"),
        ("elliptic_k(1) == -oo", "singularity"),
        ("digamma(-m) == oo", "pole"),
        ("gamma(1 - m) == zoo", "could not be compared"),
        ("f(2) == 0 | f(x) == 0", "one point only"),
        ("f(0) == 0 | f(-x) == f(x)", "one point only"),
        ("f(1) == f(2) | f(2*x) == f(x)", "one point only"),
        ("f(0) == 0 | f(x + y) == f(x) + f(y)", "one point only"),
        ("f(t) <= f(0)*exp(t) | f'(t) <= f(t) | t >= 0", "one point only"),
        ("f(1) >= f(0) | Derivative(f(x), x) >= 0", "one point only"),
    ],
)
def test_it_is_not_refuted_for_what_was_not_meant(row, words):
    decision = decided(row)
    assert decision.verdict == "undecided"
    assert words in decision.reason


@pytest.mark.parametrize(
    "row",
    [
        "Sum(k, (k, m, n)) == (n - m)*(n + m)/2",
        "Sum(c[k], (k, m, n)) == Sum(c[k], (k, 0, n)) - Sum(c[k], (k, 0, m))",
        "Derivative(y, x) == x/y | x**2 + y**2 == 1",
        "Integral(Derivative(Abs(x), x), (x, -1, 2)) == 3",
        "E(U, U > x) == (1 + x)/2",
        "E(1/B) == 3",
        "Derivative(z*conjugate(z), z) == 3*z",
        "c[m] == 3**m*c[0] | c[m + 1] == 2*c[m]",
        "c[n + 1] <= 2**n | c[n] <= 2**n",
        "f(x) == 2*f(-x) | f(x) == cos(x)",
        "Approx(exp(10), 23000)",
        "Approx(exp(10), 22000.0)",
        "Proportional(x, 0*x, x)",
        "E(B*log(B)) == 1",
        "Derivative(y, t) == sin(t) | y == x**2 | x == sin(t)",
        "Derivative(f(x), x) == 0 | f(x) == 1",
        "Derivative(f(t)*exp(t), t) <= 0 | f'(t) <= f(t)",
        "f(y) >= f(x) | Derivative(f(x), x) == 0",
    ],
)
def test_what_fails_under_each_convention_is_refuted(row):
    decision = decided(row)
    assert (decision.verdict, decision.grade) == ("refuted", "certified")


@pytest.mark.parametrize(
    ("left", "true", "without_jump"),
    [
        ("atan2(t - x, -1)", "2*atan(1/2) - 2*pi", "2*atan(1/2)"),
        ("log(-1 + I*(t - x))", "2*I*(atan(1/2) - pi)", "2*I*atan(1/2)"),
    ],
)
def test_a_cut_that_moves_through_an_integral_adds_its_jump(left, true, without_jump):
    slope = f"Subs(Derivative(Integral({left}, (t, 0, 1)), x), x, 1/2)"
    assert decided(f"{slope} == {true}").verdict in ("proved", "supported")
    assert decided(f"{slope} == {without_jump}").verdict == "refuted"
