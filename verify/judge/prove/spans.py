"""Interval arithmetic with rational ends, which may be open or infinite, for real expressions on a box."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.derivations.domain import Domain
from derivata.verify.judge.enclose.elementary import ELEMENTARY, power
from derivata.verify.judge.enclose.functions import FUNCTIONS
from derivata.verify.judge.enclose.special import SPECIAL
from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import NoValue, Value, ball, midpoint

End = Fraction | float  # A float is always infinite.

_BITS = 96
_HUGE = Fraction(2**300)
_INF = math.inf


class Unsure(ArithmeticError):
    """The expression may be undefined or not real somewhere on the box."""


class Span(NamedTuple):
    low: End
    high: End
    low_open: bool = False
    high_open: bool = False

    def is_positive(self, strictly: bool = True) -> bool:
        return self.low > 0 or (self.low == 0 and (self.low_open or not strictly))

    def negated(self) -> "Span":
        return Span(-self.high, -self.low, self.high_open, self.low_open)

    def ends(self) -> tuple[tuple[End, bool], tuple[End, bool]]:
        return (self.low, self.low_open), (self.high, self.high_open)

    def plus(self, other: "Span") -> "Span":
        lows, highs = self.low_open or other.low_open, self.high_open or other.high_open
        return _tidy(Span(self.low + other.low, self.high + other.high, lows, highs))

    def times(self, other: "Span") -> "Span":
        corners = [
            (
                a * b if a and b else Fraction(0),
                (a_open or b_open) and (bool(a) or a_open) and (bool(b) or b_open),
            )
            for a, a_open in self.ends()
            for b, b_open in other.ends()
        ]
        return _hull(corners)


Box = Mapping[sp.Symbol, Span]


def _hull(ends: list[tuple[End, bool]]) -> Span:
    """Of two equal ends the closed one wins."""
    (low, low_open), (high, high_open) = min(ends), max(ends, key=lambda end: (end[0], not end[1]))
    return _tidy(Span(low, high, low_open, high_open))


def _tidy(found: Span) -> Span:
    """Round outwards to keep the ends within the range of a float, which they meet beside an infinity."""
    if found.low >= -_HUGE and found.high <= _HUGE:
        return found
    low = -_INF if found.low < -_HUGE else min(found.low, _HUGE)
    high = _INF if found.high > _HUGE else max(found.high, -_HUGE)
    return Span(low, high, found.low_open, found.high_open)


def _around(value: Value) -> Span:
    if type(value) is fmpq:
        exact = Fraction(int(value.p), int(value.q))
        return _tidy(Span(exact, exact))
    if not value.is_finite() or not value.imag.is_zero():
        raise Unsure
    low, high = _below(value.real), -_below(-value.real)
    return Span(low, high, low == 0 and value.real > 0, high == 0 and value.real < 0)


def _below(x: arb) -> End:
    edge = x.lower()
    if abs(edge) > 2.0**299:
        return _HUGE / 4 if edge > 0 else -_INF
    if abs(edge) < 2.0**-300:
        return Fraction(0) if edge >= 0 else -2 / _HUGE
    exact = midpoint(edge)
    return Fraction(int(exact.p), int(exact.q))


def _exact(end: End) -> fmpq:
    return fmpq(*end.as_integer_ratio())


def span_of(domain: Domain) -> Span:
    """A span that holds a real or integer domain."""
    low: End = -_INF if domain.low.is_infinite else span(domain.low, {}).low
    high: End = _INF if domain.high.is_infinite else span(domain.high, {}).high
    if domain.kind == "integer":
        low = low if low == -_INF else Fraction(math.floor(low) + 1 if domain.low_open else math.ceil(low))
        high = (
            high if high == _INF else Fraction(math.ceil(high) - 1 if domain.high_open else math.floor(high))
        )
        return Span(low, high, low == -_INF, high == _INF)
    return Span(low, high, domain.low_open, domain.high_open)


def span(expr: sp.Expr, box: Box) -> Span:
    """A span that holds every value on the box. Raises Unsure unless all of them are defined and real."""
    try:
        with ctx.workprec(_BITS):
            return _span(expr, box)
    except NoValue:
        raise Unsure from None


def known_sign(expr: sp.Expr, box: Box) -> int:
    """1 if the expression is never negative on the box, -1 if never positive, and 0 if unsure."""
    try:
        found = span(expr, box)
    except Unsure:
        return 0
    return 1 if found.low >= 0 else -1 if found.high <= 0 else 0


def _span(expr: sp.Expr, box: Box) -> Span:
    if expr in box:
        return box[expr]
    if expr.is_Add or expr.is_Mul:
        return reduce(Span.plus if expr.is_Add else Span.times, (_span(part, box) for part in expr.args))
    if not expr.free_symbols:
        return _around(compile_tree(expr)({}))
    if not isinstance(expr, sp.Pow | sp.Function | sp.Max | sp.Min) or isinstance(
        expr, sp.Piecewise | sp.hyper
    ):
        raise Unsure
    name, parts = type(expr).__name__, [_span(part, box) for part in expr.args]
    if expr.is_Pow:
        return _power(*parts)
    if name in ("Max", "Min"):
        pick = max if name == "Max" else min
        return Span(pick(part.low for part in parts), pick(part.high for part in parts))
    if name in ("Abs", "cosh"):
        size = _absolute(parts[0])
        return size if name == "Abs" else _monotone(ELEMENTARY[name], size, {_INF: _INF})
    if name in ("sin", "cos"):
        return _circular(name, parts[0])
    if name in _MONOTONE and len(parts) == 1:
        low, high, limits = _MONOTONE[name]
        if parts[0].low < low or parts[0].high > high:
            raise Unsure
        return _monotone((ELEMENTARY | SPECIAL)[name], parts[0], limits)
    return _by_ball(name, parts)


# Strictly monotone functions: the ends of the real domain, and the limits at ends that are not in it.
_ONE = Fraction(1)
_MONOTONE: dict[str, tuple[End, End, dict[End, End]]] = {
    "exp": (-_INF, _INF, {-_INF: Fraction(0), _INF: _INF}),
    "log": (0, _INF, {0: -_INF, _INF: _INF}),
    "sinh": (-_INF, _INF, {-_INF: -_INF, _INF: _INF}),
    "asinh": (-_INF, _INF, {-_INF: -_INF, _INF: _INF}),
    "tanh": (-_INF, _INF, {-_INF: -_ONE, _INF: _ONE}),
    "erf": (-_INF, _INF, {-_INF: -_ONE, _INF: _ONE}),
    "erfc": (-_INF, _INF, {-_INF: 2 * _ONE, _INF: Fraction(0)}),
    "atan": (-_INF, _INF, {-_INF: Fraction(-15707964, 10**7), _INF: Fraction(15707964, 10**7)}),
    "asin": (-1, 1, {}),
    "acos": (-1, 1, {}),
    "atanh": (-1, 1, {-1: -_INF, 1: _INF}),
    "acosh": (1, _INF, {_INF: _INF}),
    "LambertW": (Fraction(-367, 1000), _INF, {_INF: _INF}),
}


def _monotone(function: Callable[[Value], Value], x: Span, limits: dict[End, End]) -> Span:
    ends = []
    for end, is_open in x.ends():
        if end in limits and not is_open and abs(end) != _INF:
            raise Unsure
        image = Span(limits[end], limits[end]) if end in limits else _around(function(_exact(end)))
        is_open = is_open or end in limits
        ends += [(image.low, is_open or image.low_open), (image.high, is_open or image.high_open)]
    return _hull(ends)


def _absolute(x: Span) -> Span:
    if x.low >= 0 or x.high <= 0:
        return x if x.low >= 0 else x.negated()
    return _hull([(Fraction(0), False), (-x.low, x.low_open), (x.high, x.high_open)])


def _power(base: Span, exponent: Span) -> Span:
    if exponent.low != exponent.high:
        if not base.is_positive():
            raise Unsure
        logarithm = _monotone(ELEMENTARY["log"], base, _MONOTONE["log"][2])
        return _monotone(ELEMENTARY["exp"], logarithm.times(exponent), _MONOTONE["exp"][2])
    p = _exact(exponent.low)
    if p == 0:
        return Span(_ONE, _ONE)
    if p.q == 1 and p.p % 2 == 0:
        base = _absolute(base)
    elif p.q == 1 and base.high <= 0 and base.low < 0:
        return _power(base.negated(), exponent).negated()
    if base.low < 0 and (p.q != 1 or p < 0):
        raise Unsure
    limits: dict[End, End] = {_INF: _INF, -_INF: -_INF} if p > 0 else {_INF: Fraction(0), 0: _INF}
    return _monotone(lambda x: power(x, p), base, limits)


def _as_ball(x: Span) -> acb:
    if x.high - x.low == _INF:
        raise Unsure
    return acb(arb(_exact(x.low)).union(arb(_exact(x.high))))


def _circular(name: str, x: Span) -> Span:
    if x.high - x.low > 6:
        return Span(-_ONE, _ONE)
    turns = _as_ball(x).real / arb.pi() - (0.5 if name == "sin" else 0)
    if not turns.contains_integer():
        return _monotone(ELEMENTARY[name], x, {})
    ends = [(end, False) for edge, _ in x.ends() for end in _around(ELEMENTARY[name](_exact(edge)))[:2]]
    ends += [
        (peak, False) for peak, shift in ((_ONE, 0), (-_ONE, 1)) if ((turns + shift) / 2).contains_integer()
    ]
    found = _hull(ends)
    return Span(max(found.low, -_ONE), min(found.high, _ONE))


def _by_ball(name: str, parts: list[Span]) -> Span:
    """Any other function, which Arb finds holomorphic on the box and so continuous."""
    function = ELEMENTARY.get(name) or SPECIAL.get(name)
    if function is None:
        raise Unsure
    values = [_exact(part.low) if part.low == part.high else _as_ball(part) for part in parts]
    try:
        if (cut := FUNCTIONS[name].cut) is None or cut(*values):
            raise Unsure
        return _around(ball(function(*values)))
    except NotImplementedError:
        raise Unsure from None
