"""An expansion, its range and its tail must hold the values that plain evaluation gives along its ray."""

import random

import pytest
import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose import Divergent, NoValue, compile_tree
from derivata.verify.judge.enclose.expansions import tails
from derivata.verify.judge.enclose.expansions.elementary import large_variable
from derivata.verify.judge.enclose.extended import bounds_of
from derivata.verify.judge.enclose.intervals import Interval
from derivata.verify.judge.enclose.limits import limit_of
from derivata.verify.judge.enclose.values import ball
from derivata.verify.reading.claims import read_statements

t = sp.Symbol("t")

FORMS = [
    f"{name}(#)"
    for name in [
        "exp",
        "log",
        "sqrt",
        "sin",
        "tan",
        "tanh",
        "atan",
        "sinh",
        "asinh",
        "acosh",
        "acos",
        "atanh",
        "sinc",
    ]
]
FORMS += [
    f"{name}(#)"
    for name in ["Abs", "floor", "sign", "re", "arg", "gamma", "loggamma", "digamma", "zeta", "harmonic"]
]
FORMS += [f"{name}(#)" for name in ["erf", "erfc", "Ei", "Si", "Ci", "fibonacci"]]
FORMS += [
    f"{name}(7/3, #)"
    for name in ["zeta", "uppergamma", "lowergamma", "expint", "besselj", "bessely", "besselk"]
]
FORMS += ["1/(#)", "(#)**2", "(#)**(-2/3)", "(#)**pi", "2**(#)", "(-1/2)**(#)", "cos(pi*(#))", "Max(#, 1)"]
FORMS += ["1/gamma(#)", "polygamma(2, #)", "binomial(1/3, #)", "Piecewise((t, re(#) > 1/2), (2, True))"]
FORMS += ["airyai(#)", "hermite(3, #)"]
LEAVES = [
    "t",
    "1/t",
    "(t/3 + 1/2)",
    "(1 - 1/t)",
    "sqrt(t)",
    "(2 - t)",
    "log(t)",
    "(t + I)",
    "(-2 + 1/t)",
    "sin(t)",
]


def formula(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    if rng.random() < 0.35:
        return f"({formula(rng, depth - 1)}) {rng.choice('+-*/')} ({formula(rng, rng.randrange(depth))})"
    return rng.choice(FORMS).replace("#", formula(rng, depth - 1))


def node_of(text):
    return compile_tree(read_statements(f"{text} == t", {"t": "real"})[0].left)


def value_at(node, x):
    try:
        with ctx.workprec(300):
            return ball(node({t: x}))
    except NoValue:
        return acb(arb.nan())


def check(text, is_integer, length):
    """Whether there was an expansion to check."""
    node, variable = node_of(text), large_variable(20, length, is_integer)
    try:
        u = variable.ray.lifted(node({t: variable}))
    except NoValue:
        return False
    for x in map(fmpq, (20, 21, 47, 1000)) if is_integer else (fmpq(20), fmpq(143, 7), fmpq(1000, 3)):
        value = value_at(node, x)
        assert sum((c * m.at(x) for m, c in [*u.terms.items(), *u.rests]), acb(0)).overlaps(value), (text, x)
        assert u.bounds().overlaps(value), (text, x)
    if is_integer:
        whole, later = (tails.total(u, fmpq(n), arb(0)) for n in (20, 30))
        assert (whole - later).overlaps(sum(value_at(node, fmpq(n)) for n in range(20, 30))), text
    return True


@pytest.mark.parametrize("form", FORMS)
def test_each_rule_holds_the_values(form):
    with ctx.workprec(100):
        assert (
            sum(check(form.replace("#", leaf), place % 2 == 1, 3) for place, leaf in enumerate(LEAVES)) >= 2
        )


@pytest.mark.parametrize("seed", range(4))
def test_random_formulas_hold_their_values(seed):
    rng = random.Random(seed)
    with ctx.workprec(100):
        assert sum(check(formula(rng, 2), rng.random() < 0.5, rng.choice((2, 4))) for _ in range(40)) > 15


def test_intervals_hold_the_values_of_random_formulas():
    rng, checked = random.Random(0), 0
    for _ in range(150):
        text, low = formula(rng, 2), fmpq(rng.randrange(-40, 40), 8)
        width, node = fmpq(2) ** rng.randrange(-6, 4), node_of(text)
        try:
            found = bounds_of(node({t: Interval(arb(low), arb(low + width))}))
        except NoValue:
            continue
        checked += found.is_finite()
        assert all(found.overlaps(value_at(node, low + width * fmpq(k, 7))) for k in range(8)), (
            text,
            low,
            width,
        )
    assert checked > 30


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("(1 + 2/t)**t", None, 7.38905609893065),
        ("binomial(2*t, t)*sqrt(t)/4**t", None, 0.5641895835477563),
        ("(sin(t) - t)/t**3", fmpq(0), -1 / 6),
        ("gamma(t) - 1/t", fmpq(0), -0.5772156649015329),
        ("t**100/1.001**t", None, 0),
    ],
)
def test_limits(text, point, expected):
    assert complex(ball(limit_of(node_of(text), {}, t, point, 1))) == pytest.approx(expected)


@pytest.mark.parametrize(("text", "sign"), [("log(log(t))", 1), ("sin(t) - sqrt(t)", -1), ("1 + cos(t)", 0)])
def test_limits_that_do_not_exist(text, sign):
    with pytest.raises(Divergent) as caught:
        limit_of(node_of(text), {}, t, None, 1)
    assert caught.value.sign == sign
