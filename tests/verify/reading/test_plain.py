"""The plain notation."""

import re

import numpy as np
import pytest
import sympy as sp
from scipy import special

from derivata.verify.errors import InputError
from derivata.verify.judge.enclose import enclose
from derivata.verify.language.laws import Law
from derivata.verify.language.statement import Approach, BigO, Expectation, Probability
from derivata.verify.language.vocabulary import ARITY, CLASSES
from derivata.verify.reading.claims import read_latex, read_plain, read_statements, read_steps
from derivata.verify.reading.setting import Setting, read_symbols

SYMBOLS = {"x, y, lambda, gamma, x_1, débit": "real", "n": "integer"}
RANDOM = {"X": "Normal(y, 1)", "p": "Dirichlet(1, 2)"}
SETTING = Setting.read(read_symbols(SYMBOLS), RANDOM)
x, y, n, X = sp.symbols("x y n X")
TOWER = "9**9**9**9"


def left(text):
    return read_statements(f"{text} == 0", SYMBOLS, RANDOM)[0].left


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("−x^2 + 2^3^2 + 2^-1", -(x**2) + 512 + sp.S.Half),
        ("1e-12 + 0.1 + 1_000 + .5", sp.Rational(1, 10**12) + sp.Rational(10006, 10)),
        ("2x*(y + 1)", 2 * x * (y + 1)),
        ("2(x + 1)(x − 1) × π", sp.Mul(2, x + 1, x - 1, sp.pi)),
        ("λ*γ + x₁ + de\u0301bit", sp.Symbol("lambda") * sp.Symbol("gamma") + sum(sp.symbols("x_1 débit"))),
        ("x² + y⁻¹ + √2 + |x - y| + n!", x**2 + 1 / y + sp.sqrt(2) + abs(x - y) + sp.factorial(n)),
        ("ln(x)\u00a0+ e^x + E + I + arctan(x)", sp.log(x) + sp.exp(x) + sp.E + sp.I + sp.atan(x)),
        ("Rational(1, 3) + S(1)/6 + S.Half + root(8, 3) + real_root(-8, 3) + log(2, 2)", 2),
        ("-7 % 3 + 7//2 + gcd(12, 18) + prime(5) + totient(9) + divisor_count(6)", 2 + 3 + 6 + 11 + 6 + 4),
        ("sum(k, (k, 1, 4)) + integrate(x*y, (y, 0, x), (x, 0, 2)) + product(k, (k, 1, 3))", 18),
        ("diff(x**3, x, 2) + (x**2).diff(x).subs(x, 3) + limit(Abs(x)/x, x, 0, dir='-')", 6 * x + 5),
        ("Gamma(x) + LambertW(x, k=-1) + Heaviside(x)", sp.gamma(x) + sp.LambertW(x, -1) + sp.Heaviside(x)),
        ("Rational('1/3') + Float(0.1) + S.NegativeOne + S.Exp1", sp.Rational(-17, 30) + sp.E),
        ("Add(x, Mul(2, y, evaluate=False)) + max([1, 2]) + diff(x**2)", 3 * x + 2 * y + 2),
        ("Subs(x - y, (x, y), (1, 3)) + (x*y).subs([(x, 2), (y, 5)])", 8),
        ("E1(x) + stirling(5, 2) + primorial(3)", sp.expint(1, x) + 15 + 30),
        ("Sum(stirling(j, 2), (j, 2, 4))", 1 + 3 + 7),
        ("E(X, X > 0)", Expectation(sp.Piecewise((X, X > 0), (0, True))) / Probability(X > 0)),
        ("hyper([1, x], [], y)", sp.hyper([1, x], [], y)),
        ("meijerg([[], [1]], [[x], []], y)", sp.meijerg([[], [1]], [[x], []], y)),
        ("Piecewise((1, 0 < x <= 1), (x, True))", sp.Piecewise((1, (x > 0) & (x <= 1)), (x, True))),
        ("E*E(X) + P((X > 1) | ~(X > 0))", sp.E * Expectation(X) + Probability((X > 1) | (X <= 0))),
    ],
)
def test_reads_what_people_type(typed, meant):
    assert left(typed).doit().doit() == meant


@pytest.mark.parametrize(
    "text",
    [
        *[f"{name}(0.3)" for name in ("exp2", "expit", "logit", "cosm1", "rgamma", "erfcx", "ndtr", "ndtri")],
        *[f"{name}(0.3, 2)" for name in ("hypot", "logaddexp", "powm1", "hyp0f1")],
        "hyp1f1(0.3, 2, 4)",
        "hyp2f1(1, 2, 4, 0.3)",
    ],
)
def test_shorthands_agree_with_their_namesakes(text):
    name, arguments = text.rstrip(")").split("(")
    function = getattr(special, name, None) or getattr(np, name)
    found = float(enclose(left(text), {}).ball.real.mid())
    assert found == pytest.approx(function(*map(float, arguments.split(","))), rel=1e-12)


def test_repeated_arguments_cannot_blow_up():
    with pytest.raises(InputError, match="limit of 100,000 parts"):
        left("logit(" * 25 + "x" + ")" * 25)


def test_a_vector_and_an_order_in_sympys_spelling():
    assert left("E(Max(*p) + p[-1])") == left("E(Max(p[0], p[1]) + p[1])")
    assert read_statements("x = O(x, (x, oo))", SYMBOLS, limit="x -> oo")[0].right == BigO(x)
    with pytest.raises(InputError, match="not the claim's limit"):
        read_statements("x = O(x, x)", SYMBOLS, limit="x -> oo")


def test_every_function_of_sympy_is_known():
    special = {"hyper", "meijerg", "Piecewise", "O", "o", "P", "Heaviside", "log", "beta", "bell"}
    names = [name for name, cls in CLASSES.items() if issubclass(cls, sp.Function) and name not in special]
    assert len(names) > 120
    for name in names:
        letters = list("abcdfg"[: min(ARITY[name])])
        text = f"{name}({', '.join(letters)}) == 0"
        (statement,) = read_statements(text, {"a, b, c, d, f, g": "real"}, {"X": "Exponential(1)"})
        assert type(statement.left) is CLASSES[name]
        assert list(statement.left.args) == sp.symbols(letters)


@pytest.mark.parametrize("text", ["x/x", "x - x", "sqrt(x**2)", "1/0", "0**0", "exp(log(x))", "Max(x, x)"])
def test_nothing_is_simplified(text):
    assert left(text).args
    assert read_plain(f"{text} == 0", SETTING).shown[0].text == f"{text} == 0"


@pytest.mark.parametrize(
    "text",
    [
        "T",
        "factorial(10**10) + 1e999999999",
        "Max(T, x) + Min(T + 1, -T) + Abs(T) + floor(T) + Mod(T, 7)",
        "Piecewise((T, (T > 1) & (x < T)), (0, True))**2",
        "Sum(T, (k, T, T + 1))*Integral(T, (t, -T, T))*Limit(T, x, T)*Derivative(T, (x, T))",
        "hyper([T], [T], T)**2 + sin(Subs(x*T, x, T)) + root(T, T) + real_root(T, T) + log(T, T)",
        "P((X > T) | (X < -T)) + E(p[T])",
    ],
)
def test_nothing_costly_is_computed(text):
    setting = Setting.read(
        read_symbols(SYMBOLS), {"X": f"Normal({TOWER}, {TOWER})", "p": "Dirichlet(1e9999, 1)"}
    )
    reading = read_plain(re.sub(r"\bT\b", TOWER, text) + " > 0", setting)
    assert read_plain(reading.shown[0].text, setting).shown == reading.shown


def test_a_statement_carries_only_what_it_depends_on():
    first, second = read_statements("E(X) <= x < Sum(n, (n, 1, 3))", SYMBOLS, RANDOM)
    assert (first.relation, set(first.domains), first.random) == ("<=", {x, y}, {X: Law("Normal", (y, 1))})
    assert (second.relation, set(second.domains), second.random) == ("<", {x}, {})


def test_the_domain_of_a_limits_variable_reaches_the_judge():
    (statement,) = read_statements("Limit(sin(pi*n), n, oo) = 0", SYMBOLS)
    assert statement.domains[n].kind == "integer"


def test_an_order_term_takes_the_limit():
    (statement,) = read_statements("sin(x) = O(x)", SYMBOLS, limit="x → 0^+")
    assert (statement.right, statement.limit) == (BigO(x), Approach(x, 0, "+"))


def test_a_step_may_open_with_a_relation():
    reading = read_steps(["x", "= y", "≤ 1"], SETTING)
    assert [shown.text for shown in reading.shown] == ["x == y", "y <= 1"]


def test_a_shadowed_constant_is_shown_apart():
    setting = Setting(read_symbols({"E, I": "real"}))
    assert read_latex("E e = I i", setting).shown[0].text == "E*exp(1) == I*sqrt(-1)"


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("1/2§x == 1", "ambiguous"),
        ("2^2§x == 1", "ambiguous"),
        ("x + §== 1", "expected a number"),
        ("§(x + 1 == 1", "never closed"),
        ("x§) == 1", "closes no bracket"),
        ("x == 0§,5", "decimals take a point"),
        ("§sinn(x) == 1", "did you mean sin"),
        ("§lamda_ == 1", "did you mean lambda?"),
        ("§xy == 1", "did you mean x*y?"),
        ("§gamma(x) == 1", "gamma*(...) for a product, or Gamma(...)"),
        ("§sin(x, y) == 1", "takes 1 argument, not 2"),
        ("Sum(x, §x) == 1", "needs a range"),
        ("Sum(k, (k, 1, 2)) == §k", "undeclared symbol k"),
        ("§X == 1", "outside E"),
        ("E(§p[2]) == 1", "from 0 to 1"),
        ("P(X > Abs(y) §| X > 0) == 1", "'given'"),
        ("x == §O(x)", "needs a limit"),
        ("n§!=1", "for a factorial"),
        ("§x + 1", "expected a relation"),
        ("x == §\\pi", "key latex"),
        ("x§.real == 1", "unexpected '.'"),
        ("§open(x) == 1", "unknown function"),
    ],
)
def test_refuses_at_the_place(marked, cause):
    with pytest.raises(InputError) as caught:
        read_plain(marked.replace("§", ""), SETTING)
    message, _, caret = str(caught.value).splitlines()
    assert cause in message
    assert caret.index("^") - 4 == marked.index("§")


@pytest.mark.parametrize("read", [read_plain, read_latex])
@pytest.mark.parametrize(
    "text",
    ["(" * 5000 + "x" + ")" * 5000, "-" * 5000 + "x", "x" + "/x" * 5000, "x+" * 20000 + "x", "1" * 5000],
)
def test_size_and_depth_are_limited(read, text):
    with pytest.raises(InputError, match="limit of"):
        read(text + " = 1", SETTING)


@pytest.mark.parametrize("read", [read_plain, read_latex])
def test_real_use_is_well_within_the_limits(read):
    fraction = "1/(1 + " * 40 + "x" + ")" * 40
    assert len(read(f"{fraction} = " + "x + " * 2000 + "1", SETTING).statements[0].right.args) == 2001


def test_a_power_of_an_order_keeps_its_exponent_in_latex():
    assert sp.latex(BigO(x) ** 2) == r"O\left(x\right)^{2}"
