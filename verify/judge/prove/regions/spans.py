"""Interval arithmetic with rational ends, which may be open or infinite, for real terms on a box."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq

from derivata.verify.judge.prove.terms.calls import Term, head
from derivata.verify.judge.work import spend

End = Fraction | float  # A float is always infinite.

_BITS = 96
_HUGE = Fraction(2**300)
_INF = math.inf


class Unsure(ArithmeticError):
    """The term may be undefined or not real somewhere on the box."""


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

    def meet(self, other: "Span") -> "Span":
        low, low_open = max(self.ends()[0], other.ends()[0])
        high, high_open = min(self.ends()[1], other.ends()[1], key=lambda end: (end[0], not end[1]))
        return Span(low, high, low_open, high_open)

    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and (self.low_open or self.high_open))

    def whole(self) -> "Span":
        """The span of the integers in this one."""
        low, high = self.low, self.high
        if low != -_INF:
            low = Fraction(math.floor(low) + 1 if self.low_open else math.ceil(low))
        if high != _INF:
            high = Fraction(math.ceil(high) - 1 if self.high_open else math.floor(high))
        return Span(low, high, low == -_INF, high == _INF)

    def plus(self, other: "Span") -> "Span":
        lows, highs = self.low_open or other.low_open, self.high_open or other.high_open
        return _tidy(Span(self.low + other.low, self.high + other.high, lows, highs))

    def times(self, other: "Span") -> "Span":
        if self.low > 0 and other.low > 0:
            lows, highs = self.low_open or other.low_open, self.high_open or other.high_open
            return _tidy(Span(self.low * other.low, self.high * other.high, lows, highs))
        corners = [
            (
                a * b if a and b else Fraction(0),
                (a_open or b_open) and (bool(a) or a_open) and (bool(b) or b_open),
            )
            for a, a_open in self.ends()
            for b, b_open in other.ends()
        ]
        return _hull(corners)


Box = Mapping[Term, Span]
LINE = Span(-_INF, _INF, True, True)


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


def _point(value: Fraction) -> Span:
    return _tidy(Span(value, value))


def _around(value: arb) -> Span:
    if not value.is_finite():
        raise Unsure
    low, high = _below(value), -_below(-value)
    return Span(low, high, low == 0 and value > 0, high == 0 and value < 0)


def _below(x: arb) -> End:
    edge = x.lower()
    if abs(edge) > 2.0**299:
        return _HUGE / 4 if edge > 0 else -_INF
    if abs(edge) < 2.0**-300:
        return Fraction(0) if edge >= 0 else -2 / _HUGE
    mantissa, exponent = edge.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def _ball(end: End) -> arb:
    return arb(fmpq(*end.as_integer_ratio()))


def span(term: Term, box: Box) -> Span | None:
    """A span that holds every value on the box, if all of them are shown to be defined and real."""
    with ctx.workprec(_BITS):
        try:
            return _span(term, dict(box))
        except (Unsure, OverflowError):  # A long fraction overflows beside an infinity.
            return None


def _span(term: Term, known: dict[Term, Span]) -> Span:
    if term not in known:
        known[term] = _computed(term, known)
    return known[term]


def _computed(term: Term, known: dict[Term, Span]) -> Span:
    spend(20 * len(term.args) + 10)
    if term.is_Rational:
        return _point(Fraction(term.p, term.q))
    if term in _CONSTANTS:
        return _around(_CONSTANTS[term]())
    name = head(term)
    if not (term.is_Add or term.is_Mul or term.is_Pow or name in _KNOWN):
        raise Unsure
    parts = [_span(part, known) for part in term.args]
    if term.is_Add or term.is_Mul:
        return reduce(Span.plus if term.is_Add else Span.times, parts)
    spend(90)
    if term.is_Pow or name == "power":
        return _power(*parts)
    if name == "Max":
        return Span(max(part.low for part in parts), max(part.high for part in parts))
    if name in ("Abs", "cosh"):
        size = _absolute(parts[0])
        return size if name == "Abs" else _monotone(arb.cosh, size, {_INF: _INF})
    if name in ("sin", "cos"):
        return _circular(name, parts[0])
    if name in _MONOTONE and all(part == _point(Fraction(0)) for part in parts[1:]):
        function, low, high, limits = _MONOTONE[name]
        if parts[0].low < low or parts[0].high > high:
            raise Unsure
        return _monotone(function, parts[0], limits)
    if name in _ON_POSITIVES and parts[-1].is_positive():
        return _on_positives(name, parts)
    if name == "sinc" and (nearest := _absolute(parts[0]).low) > 8:
        return Span(-1 / Fraction(nearest), 1 / Fraction(nearest))
    if name in _ENTIRE:
        return _around(_ENTIRE[name](_as_ball(parts[0])))
    raise Unsure


_CONSTANTS = {sp.pi: arb.pi, sp.EulerGamma: arb.const_euler, sp.Catalan: arb.const_catalan}

# Strictly monotone functions: the ends of the real domain, and the limits at ends that are not in it.
_ONE, _RIGHT_ANGLE = Fraction(1), Fraction(15707964, 10**7)
_MONOTONE: dict[str, tuple[Callable[[arb], arb], End, End, dict[End, End]]] = {
    "exp": (arb.exp, -_INF, _INF, {-_INF: Fraction(0), _INF: _INF}),
    "log": (arb.log, 0, _INF, {0: -_INF, _INF: _INF}),
    "sinh": (arb.sinh, -_INF, _INF, {-_INF: -_INF, _INF: _INF}),
    "asinh": (arb.asinh, -_INF, _INF, {-_INF: -_INF, _INF: _INF}),
    "tanh": (arb.tanh, -_INF, _INF, {-_INF: -_ONE, _INF: _ONE}),
    "erf": (arb.erf, -_INF, _INF, {-_INF: -_ONE, _INF: _ONE}),
    "erfc": (arb.erfc, -_INF, _INF, {-_INF: 2 * _ONE, _INF: Fraction(0)}),
    "erfi": (arb.erfi, -_INF, _INF, {-_INF: -_INF, _INF: _INF}),
    "erfinv": (arb.erfinv, -1, 1, {-1: -_INF, 1: _INF}),
    "erfcinv": (arb.erfcinv, 0, 2, {0: _INF, 2: -_INF}),
    "atan": (arb.atan, -_INF, _INF, {-_INF: -_RIGHT_ANGLE, _INF: _RIGHT_ANGLE}),
    "asin": (arb.asin, -1, 1, {}),
    "acos": (arb.acos, -1, 1, {}),
    "atanh": (arb.atanh, -1, 1, {-1: -_INF, 1: _INF}),
    "acosh": (arb.acosh, 1, _INF, {_INF: _INF}),
    "digamma": (arb.digamma, 0, _INF, {0: -_INF, _INF: _INF}),
    "LambertW": (arb.lambertw, Fraction(-367, 1000), _INF, {_INF: _INF}),
}
_ENTIRE: dict[str, Callable[[arb], arb]] = {
    "sinc": arb.sinc,
    "Si": arb.si,
    "Shi": arb.shi,
    "fresnels": arb.fresnel_s,
    "fresnelc": arb.fresnel_c,
    "airyai": arb.airy_ai,
    "airybi": arb.airy_bi,
}
# Smooth where the last argument is positive.
_ON_POSITIVES: dict[str, Callable[..., arb]] = {
    "gamma": arb.gamma,
    "rgamma": arb.rgamma,
    "loggamma": arb.lgamma,
    "Ei": arb.ei,
    "Ci": arb.ci,
    "zeta": arb.zeta,
    "besselj": lambda order, x: x.bessel_j(order),
    "bessely": lambda order, x: x.bessel_y(order),
    "besseli": lambda order, x: x.bessel_i(order),
    "besselk": lambda order, x: x.bessel_k(order),
}
_KNOWN = {"power", "Max", "Abs", "cosh", "sin", "cos", *_MONOTONE, *_ENTIRE, *_ON_POSITIVES}


def _on_positives(name: str, parts: list[Span]) -> Span:
    positive = name in ("gamma", "rgamma") or (name == "zeta" and parts[0].plus(_point(-_ONE)).is_positive())
    try:
        if any(max(-part.low, part.high) > 1000 for part in parts):
            raise Unsure
        spend(1000)
        found = _around(_ON_POSITIVES[name](*map(_as_ball, parts)))
    except Unsure:
        if not positive:
            raise
        found = LINE
    return found.meet(Span(Fraction(0), _INF, True, True)) if positive else found


def _monotone(function: Callable[[arb], arb], x: Span, limits: dict[End, End]) -> Span:
    ends = []
    for end, is_open in x.ends():
        if end in limits and not is_open and abs(end) != _INF:
            raise Unsure
        image = Span(limits[end], limits[end]) if end in limits else _around(function(_ball(end)))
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
        logarithm = _monotone(arb.log, base, _MONOTONE["log"][3])
        return _monotone(arb.exp, logarithm.times(exponent), _MONOTONE["exp"][3])
    p = Fraction(exponent.low)
    if p == 0:
        return _point(_ONE)
    if p.denominator == 1 and p.numerator % 2 == 0:
        base = _absolute(base)
    elif p.denominator == 1 and base.high <= 0 and base.low < 0:
        return _power(base.negated(), exponent).negated()
    if base.low < 0 and (p.denominator != 1 or p < 0):
        raise Unsure
    if p < 0 and not base.is_positive():
        raise Unsure
    limits: dict[End, End] = {_INF: _INF, -_INF: -_INF} if p > 0 else {_INF: Fraction(0), 0: _INF}
    if p.denominator == 1 and abs(p) <= 16:
        ends = [
            (limits[end] if end in limits else Fraction(end) ** p, is_open) for end, is_open in base.ends()
        ]
        return _hull(ends)
    return _monotone(lambda x: x if x.is_zero() else x ** _ball(p), base, limits)


def _as_ball(x: Span) -> arb:
    if x.high - x.low == _INF:
        raise Unsure
    return _ball(x.low).union(_ball(x.high))


def _circular(name: str, x: Span) -> Span:
    if x.high - x.low > 6:
        return Span(-_ONE, _ONE)
    function = getattr(arb, name)
    turns = _as_ball(x) / arb.pi() - (0.5 if name == "sin" else 0)
    if not turns.contains_integer():
        return _monotone(function, x, {})
    ends = [(end, False) for edge, _ in x.ends() for end in _around(function(_ball(edge)))[:2]]
    ends += [
        (peak, False) for peak, shift in ((_ONE, 0), (-_ONE, 1)) if ((turns + shift) / 2).contains_integer()
    ]
    found = _hull(ends)
    return Span(max(found.low, -_ONE), min(found.high, _ONE))
