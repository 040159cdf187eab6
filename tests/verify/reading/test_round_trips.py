"""Random expressions are printed and read back, and random text is read or refused."""

import cmath
import contextlib
import math
import re
import zlib

import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.parsing.sympy_parser import auto_number, rationalize

from derivata.verify.errors import InputError
from derivata.verify.language.tree import ReadingError
from derivata.verify.reading.claims import read_latex, read_plain
from derivata.verify.reading.declarations import read_domain
from derivata.verify.reading.setting import Setting, read_symbols
from derivata.verify.user.arguments import read_arguments

POINT = {"x": 0.37, "y": 1.21, "gamma": 0.83, "g_k": 1.9, "v_star": 0.59}
SYMBOLS = dict.fromkeys(POINT, "real")
SETTING = Setting.read(read_symbols(SYMBOLS), {"X": "Normal(0, 1)", "p": "Dirichlet(1, 2)"})
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

# Fully bracketed text, so that Python's own parser is an independent oracle for what it means.
LEAVES = st.sampled_from([*POINT, "2", "3", "12", "0.25", "1e-2", "pi", "E"])
UNARY = ["(-{})", "sin({})", "cos({})", "exp({})", "atan({})", "Abs({})", "sqrt(Abs({}))", "log(1 + Abs({}))"]
UNARY += ["({}**2)", "({}**(-3))", "tanh({})"]
BINARY = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "(Abs({})**{})", "Max({}, {})"]
OPERATORS = ["Sum({}, (j, 1, {}))", "Integral({}, (t, {}, 2))", "Derivative({}*{}, x)", "binomial({}, {})"]
OPERATORS += ["Limit({}, t, {}, '-')", "Product({}, (j, {}, 4))", "Piecewise(({}, x < {}), (0, True))"]
OPERATORS += ["factorial({}*{})", "Subs({}, y, {})", "besselj({}, {})", "log({}, {})", "E(X*{} + p[1]*{})"]


def formulas(binary):
    @st.composite
    def formula(draw, depth=4):
        template = draw(st.sampled_from([*binary, "", *UNARY])) if depth else ""
        parts = [draw(formula(draw(st.integers(0, depth - 1)))) for _ in range(template.count("{}"))]
        return template.format(*parts) or draw(LEAVES)

    return formula()


def python_value(text):
    """None where doubles cannot say."""
    names = {"pi": math.pi, "E": math.e, "Abs": abs, "Max": max}
    names |= {name: getattr(math, name) for name in ("sin", "cos", "exp", "atan", "sqrt", "log", "tanh")}
    try:
        value, nudged = [
            eval(
                re.sub(r"(?<![-.\d])(\d+)(?![.e\d])", r"\1.0", text),
                names | {name: x * scale for name, x in POINT.items()},
            )
            for scale in (1, 1 + 1e-12)
        ]
    except (ArithmeticError, ValueError):
        return None
    return value if 1e-9 < abs(value) < 1e9 and cmath.isclose(value, nudged, rel_tol=1e-9) else None


def value(reading):
    left = reading.statements[0].left
    return complex(sp.lambdify([sp.Symbol(name) for name in POINT], left, "mpmath")(*POINT.values()))


def fingerprint(expr):
    """A number that any change of operation, operand or scope would change; functions are stand-ins."""
    if expr.is_Rational:
        return expr.p / expr.q
    if not expr.args or expr.is_Indexed:
        return 1 + zlib.crc32(str(expr).encode()) / 2**32
    args = [fingerprint(arg) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return sum(args) if expr.is_Add else math.prod(args)
    if expr.is_Pow and args[0] == 10:
        return 10 ** min(args[1], 9)
    if expr.is_Pow and args[1] == -1 and args[0]:
        return 1 / args[0]
    mixed = zlib.crc32(type(expr).__name__.encode()) % 97 + sum(
        math.atan(a) * (n + 2) for n, a in enumerate(args)
    )
    return 2 + math.sin(mixed)


@seeded
@given(formulas(BINARY))
def test_text_means_what_python_says_and_so_do_both_printed_forms(text):
    expected = python_value(text)
    if expected is not None:
        reading = read_plain(f"{text} == 0", SETTING)
        (shown,) = reading.shown
        for each in (reading, read_plain(shown.text, SETTING), read_latex(shown.latex, SETTING)):
            assert cmath.isclose(value(each), expected, rel_tol=1e-7), shown


@seeded
@given(formulas(BINARY + OPERATORS))
def test_printed_operators_keep_their_reach(text):
    reading = read_plain(f"{text} == 0", SETTING)
    (shown,) = reading.shown
    expected = fingerprint(reading.statements[0].left)
    for each in (read_plain(shown.text, SETTING), read_latex(shown.latex, SETTING)):
        assert math.isclose(fingerprint(each.statements[0].left), expected, rel_tol=1e-7, abs_tol=1e-9), shown


@seeded
@given(formulas(BINARY))
def test_sympys_own_expressions_and_printers_are_read_rightly(text):
    expected = python_value(text)
    if expected is not None:
        real = {name: sp.Symbol(name, real=True) for name in POINT}
        expr = sp.parse_expr(text, real, transformations=(auto_number, rationalize))
        readings = [read_arguments([expr, 0], None, {}, {}, None), read_plain(f"{expr} == 0", SETTING)]
        readings.append(read_latex(f"{sp.latex(expr)} = 0", SETTING))
        for each in readings:
            assert cmath.isclose(value(each), expected, rel_tol=1e-7), sp.latex(expr)


PLAIN_PIECES = """x y X p E P O Sum Limit Derivative Piecewise hyper meijerg sin S .subs Eq And oo 1 2.5 9e9
    ( ( ) ) [ ] , + - * / ** ^ ! | & ~ == < '+' . ² √ % dir= True"""
LATEX_PIECES = r"""x y X p_ e d k H E P \gamma \Gamma 1 2 . { { } } ( ) [ ] | ^ _ ' ! + - * / = < , & \\ \,
    \quad \frac \sqrt \int \int_0^1 dx \sum \sum_{k=1}^2 \prod_{k<1} \lim_{x\to0} \lim \to \infty \sin \log
    \partial \left \right \left. \right| \bar \mid \over \begin{cases} \end{cases} \text{if} \mathrm{d}
    {}_1F_1 \{ \} $"""


def soup(pieces):
    return st.lists(st.sampled_from(pieces.split()), max_size=12).map(" ".join)


@settings(seeded, max_examples=400)
@given(st.text(max_size=30) | soup(PLAIN_PIECES) | soup(LATEX_PIECES), st.sampled_from(["", " = 1"]))
def test_random_text_is_read_or_refused(text, tail):
    for read in (read_plain, read_latex):
        try:
            assert read(text + tail, SETTING).statements
        except InputError as error:
            assert len(str(error).split("\n")) in (1, 3)  # noqa: PT017
    with contextlib.suppress(ReadingError):
        assert read_domain(f"({text}, oo)").high == sp.oo
