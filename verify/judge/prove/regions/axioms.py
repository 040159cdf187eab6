"""What z3 is told of the calls in a problem, each of which it sees as one more real unknown.

Every axiom is true at all real arguments, or says itself where it is.
"""

from collections.abc import Callable, Iterator
from itertools import combinations

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.regions.spans import span
from derivata.verify.judge.prove.terms.calls import F, Term, head, power, symbols_of
from derivata.verify.judge.prove.terms.conditions import (
    Condition,
    Nonnegative,
    Nonzero,
    Positive,
    Zero,
    every,
    implies,
    some,
)
from derivata.verify.judge.prove.terms.rational import cancelled, whole_gap

PI = sp.pi
_HIGHEST_ROOT = 8


def _same_sign(one: Term, other: Term) -> Condition:
    return some(
        every(Positive(one), Positive(other)),
        every(Positive(-one), Positive(-other)),
        every(Zero(one), Zero(other)),
    )


def _between(low: Term, middle: Term, high: Term) -> Condition:
    return every(Nonnegative(middle - low), Nonnegative(high - middle))


def _inside(low: Term, middle: Term, high: Term) -> Condition:
    return every(Positive(middle - low), Positive(high - middle))


def _power(y: Term, base: Term, exponent: Term) -> list[Condition]:
    if exponent.is_Rational and exponent.q <= _HIGHEST_ROOT and abs(exponent.p) <= 4 * _HIGHEST_ROOT:
        return [implies(Nonnegative(base), every(Nonnegative(y), Zero(y**exponent.q - base**exponent.p)))]
    if base == -1:
        return [Zero(y**2 - 1)]
    tangent = 1 + exponent * (base - 1)
    return [
        implies(Nonnegative(base), Nonnegative(y)),
        implies(Positive(base), every(Positive(y), _same_sign(y - 1, (base - 1) * exponent))),
        implies(every(Nonnegative(base), Nonnegative(exponent - 1)), Nonnegative(y - tangent)),
        implies(every(Nonnegative(base), _between(0, exponent, 1)), Nonnegative(tangent - y)),
    ]


def _logarithm(y: Term, x: Term) -> list[Condition]:
    at_one = every(Zero(x - 1), Zero(y))
    return [implies(Positive(x), some(at_one, every(Positive(x - 1 - y), Positive(x * y - x + 1))))]


def _sine(y: Term, x: Term) -> list[Condition]:
    return [
        _between(-1, y, 1),
        _same_sign(x - y, x),
        _same_sign(x + y, x),
        implies(_inside(-PI, x, PI), _same_sign(y, x)),
        implies(Zero(x**2 - PI**2), Zero(y)),
    ]


def _cosine(y: Term, x: Term) -> list[Condition]:
    return [
        _between(-1, y, 1),
        Nonnegative(y - 1 + x**2 / 2),
        implies(_between(0, x, PI), _same_sign(y, PI - 2 * x)),
        implies(_between(-PI, x, 0), _same_sign(y, PI + 2 * x)),
    ]


# The arguments are the call itself and then its own arguments.
_ALONE: dict[str, Callable[..., list[Condition]]] = {
    "Abs": lambda y, x: [some(every(Nonnegative(x), Zero(y - x)), every(Positive(-x), Zero(y + x)))],
    "sign": lambda y, x: [_same_sign(y, x), some(Zero(y), Zero(y - 1), Zero(y + 1))],
    "Max": lambda y, a, b: [Nonnegative(y - a), Nonnegative(y - b), some(Zero(y - a), Zero(y - b))],
    "floor": lambda y, x: [Nonnegative(x - y), Positive(y + 1 - x)],
    "power": _power,
    "exp": lambda y, x: [
        Positive(y),
        some(every(Zero(x), Zero(y - 1)), every(Nonzero(x), Positive(y - 1 - x), Positive(1 - y + x * y))),
    ],
    "log": _logarithm,
    "sin": _sine,
    "cos": _cosine,
    "sinc": lambda y, x: [_between(-1, y, 1), Zero(x * y - F.sin(x)), implies(Zero(x), Zero(y - 1))],
    "sinh": lambda y, x: [_same_sign(y - x, x)],
    "cosh": lambda y, x: [Nonnegative(y - 1 - x**2 / 2)],
    "tanh": lambda y, x: [_inside(-1, y, 1), _same_sign(y, x), _same_sign(x - y, x)],
    "atan": lambda y, x: [_inside(-PI / 2, y, PI / 2), _same_sign(y, x), _same_sign(x - y, x)],
    "asinh": lambda y, x: [_same_sign(y, x), _same_sign(x - y, x)],
    "asin": lambda y, x: [
        implies(_between(-1, x, 1), every(_between(-PI / 2, y, PI / 2), _same_sign(y - x, x)))
    ],
    "acos": lambda y, x: [implies(_between(-1, x, 1), _between(0, y, PI))],
    "erf": lambda y, x: [_inside(-1, y, 1), _same_sign(y, x)],
    "erfc": lambda y, x: [_inside(0, y, 2), _same_sign(1 - y, x)],
    "gamma": lambda y, x: [
        implies(Positive(x), Positive(y)),
        implies(Nonnegative(x - 2), Nonnegative(y - 1)),
    ],
    "digamma": lambda y, x: [implies(Positive(x), _inside(1, 2 * x * (F.log(x) - y), 2))],
    "rgamma": lambda y, x: [implies(Positive(x), Positive(y))],
    "zeta": lambda y, s, a: [
        implies(every(Positive(s - 1), Positive(a)), Positive(y)),
        implies(every(Positive(s - 1), Zero(a - 1)), every(Positive(y - 1), Positive(s - y * (s - 1)))),
    ],
    "polylog": lambda y, s, z: [
        implies(every(Positive(s), Positive(1 - z)), every(Nonnegative(y - z), Nonnegative(z - y * (1 - z))))
    ],
    "binomial": lambda y, n, k: [implies(_between(0, k, n), _between(1, y, power(2, n)))],
    "totient": lambda y, n: [
        implies(Nonnegative(n - 1), _between(1, y, n)),
        implies(Nonnegative(n - 2), Nonnegative(n - 1 - y)),
        implies(Zero(n), Zero(y)),
    ],
    "gcd": lambda y, a, b: [
        implies(every(Zero(a), Zero(b)), Zero(y)),
        Nonnegative(y),
        *(implies(Nonzero(n), every(Nonnegative(y - 1), Nonnegative(n**2 - y**2))) for n in (a, b)),
    ],
    "lcm": lambda y, a, b: [
        Nonnegative(y),
        Nonnegative((a * b) ** 2 - y**2),
        implies(every(Nonzero(a), Nonzero(b)), Nonnegative(y - 1)),
    ],
    "legendre": lambda y, n, x: [implies(every(Nonnegative(n), _between(-1, x, 1)), _between(-1, y, 1))],
    "fibonacci": lambda y, n: [implies(Nonnegative(n), Nonnegative(y))],
    "besselj": lambda y, n, x: [implies(every(Nonnegative(n), Nonnegative(x)), _between(-1, y, 1))],
}

# Strictly increasing on the real numbers above these.
_INCREASING = dict.fromkeys(("exp", "sinh", "tanh", "atan", "asinh", "erf")) | {"log": 0, "digamma": 0}
_CONTRACTIONS = ("sin", "cos", "atan", "tanh", "asinh")


def axioms_of(atom: Term, at: Facts) -> Iterator[Condition]:
    name = head(atom)
    if atom.is_Symbol:
        if at.integer(atom):
            yield some(Nonnegative(-atom), Nonnegative(atom - 1))
    elif name in ("legendre", "fibonacci") and not at.integer(atom.args[0]):
        return
    elif name in _ALONE and all(map(at.real, atom.args)):
        yield from _ALONE[name](atom, *(at.parts(arg)[0] for arg in atom.args))
    elif name:
        yield from _of_complex(atom, at)
    if atom.is_Symbol or name not in ("Abs", "Max", "power") or not symbols_of(atom):
        yield from _bounds(atom, at)


def _bounds(atom: Term, at: Facts) -> Iterator[Condition]:
    """Long ends are rounded outwards, since they slow the solver."""
    found = span(atom, at.box)
    for way, (end, is_open) in zip((1, -1), found.ends() if found else (), strict=False):
        if not isinstance(end, float):
            exact = sp.Rational(end)
            if not atom.is_Symbol and exact.q > 10**6:
                exact = way * sp.floor(way * exact * 10**6) / 10**6
            yield (Positive if is_open else Nonnegative)(way * (atom - exact))


def _of_complex(atom: Term, at: Facts) -> Iterator[Condition]:
    name, inner = head(atom), atom.args[0] if atom.args else atom
    if name == "Abs":
        x, y = at.parts(inner)
        yield every(Nonnegative(atom), Zero(atom**2 - x**2 - y**2))
    elif name == "arg" or (name == "im" and head(inner) == "log"):
        yield every(Positive(atom + PI), Nonnegative(PI - atom))
    elif name == "im" and head(inner) == "LambertW" and inner.args[1] == 0:
        yield _inside(-PI, atom, PI)
    elif name == "re" and head(inner) == "power" and inner.args[1] == sp.S.Half:
        x, y = at.parts(inner.args[0])
        other = F.im(inner)
        yield every(Nonnegative(atom), Zero(atom**2 - other**2 - x), Zero(2 * atom * other - y))
        yield implies(Zero(atom), Nonnegative(other))


def joint_axioms(atoms: list[Term], at: Facts) -> Iterator[Condition]:
    """What two or three calls say of each other."""
    real = [atom for atom in atoms if head(atom) and all(at.parts(arg) == (arg, 0) for arg in _scalars(atom))]
    for one, other in combinations(real, 2):
        yield from _of_pair(one, other)
        for low, high in ((one, other), (other, one)) if head(one) == head(other) == "fibonacci" else ():
            if at.integer(low.args[0]) and whole_gap(high.args[0], low.args[0]) == 1:
                yield implies(Positive(*low.args), _between(low, high, 2 * low))
        yield from _of_pair(other, one, first=False)
    for name, combine in (("exp", sp.Add), ("log", sp.Mul)):
        alike = [atom for atom in real if head(atom) == name][:6]
        for one, other in combinations(alike, 2):
            joined = cancelled(combine(one.args[0], other.args[0]))
            for third in (each for each in alike if cancelled(each.args[0]) == joined):
                if name == "exp":
                    yield Zero(one * other - third)
                else:
                    yield implies(
                        every(Positive(*one.args), Positive(*other.args)), Zero(one + other - third)
                    )


def _scalars(atom: Term) -> tuple[Term, ...]:
    return atom.args if head(atom) in _ALONE or head(atom) in _INCREASING else (sp.I,)


def _of_pair(one: Term, other: Term, first: bool = True) -> Iterator[Condition]:
    """`first` is set for one of the two orders of a pair."""
    names, x, y = (head(one), head(other)), one.args[0], other.args[0]
    if x == y and names in (("sin", "cos"), ("sinh", "cosh")):
        yield Zero(other**2 + (1 if names[0] == "sin" else -1) * one**2 - 1)
    if names == ("exp", "log"):
        yield implies(Positive(y), _same_sign(one - y, x - other))
    if names[0] != names[1] or not first:
        return
    if names[0] in _INCREASING:
        low = _INCREASING[names[0]]
        order = _same_sign(one - other, x - y)
        yield order if low is None else implies(every(Positive(x - low), Positive(y - low)), order)
    if names[0] in _CONTRACTIONS:
        yield Nonnegative((x - y) ** 2 - (one - other) ** 2)
    ratio = cancelled(x / y) if names[0] == "exp" and y != 0 else None
    if ratio is not None and ratio.is_Rational and max(abs(ratio.p), ratio.q) <= _HIGHEST_ROOT:
        yield Zero(one**ratio.q - other**ratio.p)
    if names[0] == "power" and not (one.args[1].is_Rational and other.args[1].is_Rational):
        positive = every(Positive(x), Positive(y))
        if one.args[1] == other.args[1]:
            yield implies(positive, _same_sign(one - other, (x - y) * one.args[1]))
        elif x == y and (gap := whole_gap(one.args[1], other.args[1])) is not None and abs(gap) < 8:
            yield implies(Nonzero(x), Zero(one - other * x**gap))
        elif x == y:
            yield implies(positive, _same_sign(one - other, (x - 1) * (one.args[1] - other.args[1])))
