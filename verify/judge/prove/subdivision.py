"""Prove that an expression is positive on a box, by cutting the box until interval arithmetic can tell."""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from derivata.verify.judge.prove.rebuilding import factored
from derivata.verify.judge.prove.spans import Box, Span, Unsure, span
from derivata.verify.judge.timer import check

_DEEPEST_DERIVATIVE = 4
_FINEST = Fraction(1, 2**70)


@dataclass
class Cover:
    """How a subdivision ended: with a proof, or else perhaps with a point at which the claim looks false."""

    proved: bool = False
    boxes: int = 0
    suspect: dict[sp.Symbol, Fraction] | None = None


def cover(
    expr: sp.Expr, box: Box, strict: bool, cuts: Mapping[sp.Symbol, Iterable[Fraction]], most: int
) -> Cover:
    """Try at most `most` boxes, widest first. `cuts` are places where the expression may touch zero."""
    queue, result = deque([box]), Cover()
    while queue and result.boxes < most:
        check()
        part = queue.popleft()
        result.boxes += 1
        if _positive(expr, part, strict, _DEEPEST_DERIVATIVE if len(box) == 1 else 1):
            continue
        centre = {symbol: _middle(side, cuts.get(symbol, ())) for symbol, side in part.items()}
        at_centre = _span_or_none(expr, {symbol: Span(x, x) for symbol, x in centre.items()})
        if at_centre is not None and at_centre.negated().is_positive(not strict):
            result.suspect = centre
            return result
        if not part:
            return result
        symbol = max(part, key=lambda symbol: _breadth(part[symbol]))
        side, x = part[symbol], centre[symbol]
        if side.high - side.low < _FINEST:
            return result
        queue.append({**part, symbol: Span(side.low, x, side.low_open, False)})
        queue.append({**part, symbol: Span(x, side.high, False, side.high_open)})
    result.proved = not queue
    return result


def _breadth(side: Span) -> float:
    """Width as an angle, so that a ray takes its turn with the finite sides."""
    return math.atan(side.high) - math.atan(side.low) + 1e-3 * min(float(side.high - side.low), 1)


def _middle(side: Span, cuts: Iterable[Fraction]) -> Fraction:
    for cut in (*cuts, Fraction(0), Fraction(1), Fraction(-1)):
        if side.low < cut < side.high:
            return cut
    if side.high == math.inf or side.low == -math.inf:
        return Fraction(2 * (side.low if side.high == math.inf else side.high))
    return Fraction(side.low + side.high) / 2


def _span_or_none(expr: sp.Expr, box: Box) -> Span | None:
    try:
        return span(expr, box)
    except Unsure:
        return None


@lru_cache(maxsize=500)
def _slope(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr | None:
    if expr.has(sp.Abs, sp.Max, sp.Min) or sp.count_ops(expr) > 120:
        return None
    slope = expr.diff(symbol)
    return factored(slope) if slope.is_rational_function(symbol) else slope


def _positive(expr: sp.Expr, box: Box, strict: bool, depth: int) -> bool:
    """By the span itself, by the mean value theorem, or by sliding down a slope of known sign to a face."""
    whole = _span_or_none(expr, box)
    if whole is None or whole.is_positive(strict):
        return whole is not None
    if not depth or whole.high < 0:
        return False
    found = {symbol: _slope(expr, symbol) for symbol, side in box.items() if side.low < side.high}
    slopes = {symbol: slope for symbol, slope in found.items() if slope is not None}
    if len(slopes) < len(found):
        return False
    if _by_mean_value(expr, box, slopes, strict):
        return True
    for symbol, slope in slopes.items():
        side = box[symbol]
        inside = {**box, symbol: Span(side.low, side.high, True, True)}
        for (end, is_open), way in zip(side.ends(), (1, -1), strict=True):
            face = {**box, symbol: Span(end, end)}
            if abs(end) == math.inf or not _is_continuous_up_to(expr, box, symbol, way):
                continue
            if _positive(expr, face, strict, depth):
                needs_strict_slope = False
            elif strict and is_open and _positive(expr, face, False, depth):
                needs_strict_slope = True
            else:
                continue
            if _positive(way * slope, inside, needs_strict_slope, depth - 1):
                return True
    return False


def _is_continuous_up_to(expr: sp.Expr, box: Box, symbol: sp.Symbol, way: int) -> bool:
    """Spans know only continuous functions, so it is enough that there is one with that end closed."""
    side = box[symbol]._replace(**{"low_open" if way > 0 else "high_open": False})
    return side == box[symbol] or _span_or_none(expr, {**box, symbol: side}) is not None


def _by_mean_value(expr: sp.Expr, box: Box, slopes: Mapping[sp.Symbol, sp.Expr], strict: bool) -> bool:
    if any(side.high - side.low == math.inf for side in box.values()):
        return False
    middles = {symbol: (side.low + side.high) / 2 for symbol, side in box.items()}
    centre = {symbol: Span(x, x) for symbol, x in middles.items()}
    try:
        total = span(expr, centre)
        for symbol, slope in slopes.items():
            total = total.plus(span(slope, box).times(box[symbol].plus(centre[symbol].negated())))
    except Unsure:
        return False
    return total.is_positive(strict)
