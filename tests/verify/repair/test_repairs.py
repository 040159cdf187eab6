import pytest

from derivata.verify.judge.context import Context
from derivata.verify.reading import plain
from derivata.verify.reading.claims import read_latex, read_plain, read_steps
from derivata.verify.reading.setting import Setting
from derivata.verify.repair.search import find_repairs
from derivata.verify.repair.triviality import is_trivial

SYMBOLS = {
    "x, y": "real",
    "a, b, c": "positive",
    "n": "integer [1, oo)",
    "A, B": "matrix(n, n)",
    "v": "vector(n)",
    "s": "sequence real",
    "f": "function(real)",
}
CONTEXT = Context("quick", seconds=600)


def repairs(text, read=read_plain, step=None, **keys):
    found = find_repairs(read(text, Setting.declare(SYMBOLS, **keys)), step, CONTEXT)
    assert all(each.verdict in ("proved", "supported") and each.change for each in found)
    return [each.statement for each in found]


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("cos(x+y) = cos(x)cos(y) + sin(x)sin(y)", "cos(x+y) = cos(x)cos(y) - sin(x)sin(y)"),
        ("(x + y)^2 == x^2 + x*y + y^2", "(x + y)^2 == x^2 + 2*x*y + y^2"),
        ("Sum(k**2, (k, 1, n)) == n*(n + 1)*(2*n + 1)/4", "Sum(k**2, (k, 1, n)) == n*(n + 1)*(2*n + 1)/6"),
        ("Sum(s[k] - s[k-1], (k, 1, n)) == s[n] - s[1]", "Sum(s[k] - s[k-1], (k, 1, n)) == s[n] - s[0]"),
        ("Integral(exp(-x**2), (x, -oo, oo)) == 1", "Integral(exp(-x**2), (x, -oo, oo)) == sqrt(pi)"),
        ("exp(x**2/(4*a))**3 == exp(3*x**2/(2*a))", "exp(x**2/(4*a))**3 == exp(3*x**2/(4*a))"),
        ("exp(x) <= 1 + x", "exp(x) >= 1 + x"),
        ("exp(x) > 1 + x", "exp(x) >= 1 + x"),
        ("(A*B).T == A.T*B.T", "(A*B).T == B.T*A.T"),
        ("Derivative(v.T*A*v, v) == (A + A)*v", "Derivative(v.T*A*v, v) == (A.T + A)*v"),
        ("Integral(cos(a*x), x) == sin(a*x)", "Integral(cos(a*x), x) == sin(a*x)/a"),
        ("A*B*inv(A*B)*A*B*A == A*B", "A*B*inv(A*B)*A*B*A == A*B*A"),
        ("det(A + v*v.T) == det(A)*(1 + v.T*A*v)", "det(A + v*v.T) == det(A)*(1 + v.T*inv(A)*v)"),
        ("Derivative(x/(1 + x), x) == 1/(1 + x)", "Derivative(x/(1 + x), x) == 1/(1 + x)**2"),
        ("Approx(E, 2.73)", "Approx(E, 2.72)"),
        ("sqrt(x**2) == x", "Implies(x >= 0, sqrt(x**2) == x)"),
        ("expm(A + B) == expm(A)*expm(B)", "Implies(A*B == B*A, expm(A + B) == expm(A)*expm(B))"),
    ],
)
def test_finds_what_was_meant(slip, mended):
    assert repairs(slip)[0] == mended


def test_an_expansion():
    assert repairs("cos(x) == 1 + x**2/2 + O(x**4)", limit="x -> 0")[0] == "cos(x) == 1 - x**2/2 + O(x**4)"


def test_an_expansion_of_any_function():
    found = repairs("f(x + a) == f(x) - a*f'(x) + O(a**2)", limit="a -> 0")
    assert found[0] == "f(x + a) == f(x) + a*f'(x) + O(a**2)"


def test_latex_stays_latex():
    assert repairs(r"\sin^2 x = \frac{1 + \cos 2x}{2}", read_latex)[0] == r"\sin^2 x = \frac{1 - \cos 2x}{2}"


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("Derivative(sin(x)/2, x) == -(1/2)*cos(x)", "Derivative(sin(x)/2, x) == (1/2)*cos(x)"),
        ("Derivative(log(norm(v)), v) == v/norm(v)", "Derivative(log(norm(v)), v) == v/norm(v)**2"),
        ("(A*B*A.T).T == A.T*B.T*A", "(A*B*A.T).T == A*B.T*A.T"),
    ],
)
def test_the_repair_is_the_plainest_way_to_write_it(slip, mended):
    assert repairs(slip)[0] == mended


def test_a_step_is_mended_apart_from_its_chain():
    steps = ["(x - y)**2", "(x - y)*(x - y)", "x**2 + 2*x*y + y**2", "(x + y)**2"]
    assert repairs(steps, read_steps, 2)[0] == "(x - y)*(x - y) == x**2 - 2*x*y + y**2"


def test_nothing_is_offered_for_a_claim_far_from_any_truth():
    assert repairs("gamma(a) == atan(a) + erf(b)") == []


@pytest.mark.parametrize("text", ["x + y == y + x", "0*x == sin(0)", "x - x == sin(0)"])
def test_what_says_nothing_is_no_repair(text):
    assert is_trivial(plain.parse(text), plain.parse("x + 1 == y"), commutes=True)


@pytest.mark.parametrize(
    ("printed", "random", "mended"),
    [
        # Stamatescu, A.1: the moments of a Dirichlet vector lack the total weight.
        (
            "Var(p[0]) == a/(a + b)*(1 - a/(a + b))",
            {"p": "Dirichlet(a, b)"},
            "a/(a + b)*(1 - a/(a + b))/(a + b + 1)",
        ),
        (
            "Cov(p[0], p[1]) == -a*b/(a + b + c)**2",
            {"p": "Dirichlet(a, b, c)"},
            "-a*b/(a + b + c)**2/(a + b + c + 1)",
        ),
        # Stamatescu, 4.4: the Gumbel scale a enters squared.
        (
            "Var(R) + x**2*Var(sqrt(c)*G)/2 == b + x**2*pi**2/12*c*a",
            {"R": "Normal(0, sqrt(b))", "G": "Gumbel(y, a)"},
            "b + x**2*pi**2/12*c*a**2",
        ),
        # Saul and Singh, 44: the sign of the Sommerfeld correction, for a flat density.
        (
            "Integral(x/(1 + exp(-a*x)) - x*Heaviside(x), (x, -oo, oo)) == pi**2/(6*a**2)",
            {},
            "-pi**2/(6*a**2)",
        ),
    ],
)
def test_finds_the_slips_of_the_papers(printed, random, mended):
    assert repairs(printed, random=random)[0] == f"{printed.split(' == ')[0]} == {mended}"


def test_the_variance_of_a_sample_is_divided_by_one_less():
    slip = "E(Sum((V[i] - M)**2, (i, 1, n)))/n == Var(V[1])"
    found = repairs(slip, random={"V": "iid any"}, define=["M = Sum(V[j], (j, 1, n))/n"])
    assert found[0] == slip.replace("/n ==", "/(n - 1) ==")
