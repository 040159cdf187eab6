import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements

SYMBOLS = {
    "x, y": "real",
    "a, b": "positive",
    "p": "(0, 1)",
    "z": "complex",
    "k": "integer",
    "n": "integer [1, oo)",
    "A, B": "matrix(n, n)",
    "v, w": "vector(n)",
}
HOLDS = ("proved", "supported")


def decided(text, **keys):
    (statement,) = read_statements(text, SYMBOLS, **keys)
    return decide(list(judge(statement, Context("quick", seconds=600))))


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("x**2 + 1 != 0", ("proved",)),
        ("exp(z) != 0", HOLDS),
        ("k**2 != 2", HOLDS),
        ("det(eye(n) + A.T*A) != 0", HOLDS),
        ("Implies(x > 2, x**2 > 4)", HOLDS),
        ("x**2 == 1 => Or(Eq(x, 1), Eq(x, -1))", HOLDS),
        ("Implies(x > 1, Or(x > 0, x > -1))", HOLDS),
        ("Equivalent(Abs(x) < a, -a < x < a)", HOLDS),
        ("Equivalent(Eq(p, 1/(1 + exp(-x))), Eq(x, log(p/(1 - p))))", HOLDS),
        ("Implies(x**2 < 0, x > 1)", ("undecided",)),
        ("Integral(x*exp(x), x) == x*exp(x) - Integral(exp(x), x)", ("proved",)),
        ("Integral(x, x) == x**2/2 + sign(x - 3)", ("supported",)),
        ("2*Integral(1/x, x) == log(x**2) + y", HOLDS),
        ("Derivative(Integral(sin(x), x), x) == sin(x)", ("proved",)),
        ("exp(-x)*Integral(exp(x), x) == 1", ("undecided",)),
        ("Proportional(exp(-(x - y)**2), exp(-x**2 + 2*x*y), x)", HOLDS),
        ("Proportional(1/factorial(n - 1), a*n/factorial(n), n)", HOLDS),
        ("SameUpToConstant(norm(v - w)**2, v.T*v - 2*w.T*v, v)", HOLDS),
        ("Approx(pi, 3.142)", HOLDS),
        ("Approx(pi, 3.141)", HOLDS),
        ("Approx(-exp(10), -2.2e4)", HOLDS),
        ("Minimum(a*x**2 + y*x, (x, -oo, oo)) == -y**2/(4*a)", HOLDS),
        ("Maximum(x*(1 - x), (x, 0, 1)) <= 1/4", ("proved",)),
        ("Minimum(exp(-x), (x, 0, oo)) == 0", HOLDS),
        ("ArgMax(x**a*(1 - x)**b, (x, 0, 1)) == a/(a + b)", HOLDS),
        ("1 + 2*Maximum(a*x - x**2, (x, 0, oo)) == 1 + a**2/2", HOLDS),
        ("Approx(Minimum(gamma(x), (x, 1, 2)), 0.8856)", HOLDS),
        ("Approx(ArgMin(gamma(x), (x, 1, 2)), 1.4616)", HOLDS),
        ("Maximum(log(x) - x, (x, -oo, oo)) == -1", HOLDS),
        ("Maximum(sqrt(x) - x, (x, -oo, oo)) == 1/4", ("proved",)),
        ("ArgMax(log(x) + log(1 - x), (x, -oo, oo)) == 1/2", HOLDS),
        ("Max(v[i], (i, 1, n)) <= norm(v)", HOLDS),
    ],
)
def test_is_not_refuted(text, verdicts):
    decision = decided(text)
    assert decision.verdict in verdicts, decision.reason


@pytest.mark.parametrize(
    "text",
    [
        "x**2 != 2",
        "cos(x) != x",
        "z**2 + 1 != 0",
        "k**2 != 49",
        "A*B != B*A",
        "Implies(x**2 > 4, x > 2)",
        "Equivalent(Eq(x**2, 1), Eq(x, 1))",
        "Implies(Eq(x*y, 0), And(Eq(x, 0), Eq(y, 0)))",
        "Integral(1/(a**2 + x**2), x) == atan(x/a)",
        "Proportional(exp(-(x - y)**2), exp(-x**2), x)",
        "SameUpToConstant(floor(x), 0*x, x)",
        "Approx(pi, 3.140)",
        "Approx(-pi, -3.13)",
        "Minimum(x**2 - 2*x, (x, -oo, oo)) == 0",
        "Minimum(x**2 - 2*x, (x, -oo, oo)) == -2",
        "Maximum(a*x - exp(x), (x, -oo, oo)) == a*log(a) + a",
        "Maximum(sqrt(x) - x, (x, -oo, oo)) == 1/5",
        "ArgMax(log(x) + log(1 - x), (x, -oo, oo)) == 1/3",
        "ArgMin((x - 2)**2, (x, 0, 1)) == 2",
        "ArgMin((x - y)**2 + x**2, (x, -oo, oo)) == y",
    ],
)
def test_is_refuted_with_a_certificate(text):
    decision = decided(text)
    assert (decision.verdict, decision.grade) == ("refuted", "certified"), decision.reason


@pytest.mark.parametrize(("right", "verdicts"), [("a", HOLDS), ("2*a", ("refuted",))])
def test_asymptotic_equivalence(right, verdicts):
    assert decided(f"sqrt(a**2 + 1) ~ {right}", limit="a -> oo").verdict in verdicts


def test_a_constant_is_not_shown_by_a_variable_that_cannot_move():
    assert decided("Proportional(x**2, x, x)", assume=["x == 2*y"]).verdict == "undecided"


@pytest.mark.parametrize(
    ("text", "verdicts", "reading"),
    [
        ("norm(A*B) <= norm(A)*norm(B)", HOLDS, "spectral"),
        ("norm(A)**2 == trace(A.T*A)", HOLDS, "Frobenius"),
        ("norm(A) == trace(A)", ("refuted",), "other readings fail"),
    ],
)
def test_notation_with_two_readings(text, verdicts, reading):
    decision = decided(text)
    assert decision.verdict in verdicts
    assert reading in decision.reason
