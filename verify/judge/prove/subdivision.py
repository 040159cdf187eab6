"""Prove that a term is positive on a box, by cutting the box until interval arithmetic can tell."""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp

from derivata.verify.judge.prove.goal import Goal, Prove
from derivata.verify.judge.prove.regions.spans import Box, Span, span
from derivata.verify.judge.prove.terms.calls import OutOfScope, Term, heads, ordered_symbols, size
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import factored

_DEEPEST_DERIVATIVE = 4
_MOST_SYMBOLS, _MOST_BOXES = 3, 3000
_FINEST = Fraction(1, 2**70)


def by_subdivision(goal: Goal, prove: Prove) -> str | None:
    symbols, box = ordered_symbols(goal.term), goal.region.box
    if not goal.is_order or not 0 < len(symbols) <= _MOST_SYMBOLS or not all(x in box for x in symbols):
        return None
    cuts = {
        x: [
            Fraction(point[x].p, point[x].q)
            for point in goal.hints.touching
            if x in point and point[x].is_Rational
        ]
        for x in symbols
    }
    most = _MOST_BOXES // (1 if set(goal.steps) <= {"cases", "closed forms"} else 100)
    result = cover(goal.term, {x: box[x] for x in symbols}, goal.relation == "Positive", cuts, most)
    if result.suspect is not None:
        goal.hints.suspects.append({x: sp.Rational(value) for x, value in result.suspect.items()})
    boxes = f"{result.boxes} box{'es' * (result.boxes > 1)}"
    return (
        f"enclosures give the sign of the slack on the whole domain, with {boxes}" if result.proved else None
    )


@dataclass
class Cover:
    """How a subdivision ended: with a proof, or else perhaps with a point at which the claim looks false."""

    proved: bool = False
    boxes: int = 0
    suspect: dict[sp.Symbol, Fraction] | None = None


def cover(
    term: Term, box: Box, strict: bool, cuts: Mapping[sp.Symbol, Iterable[Fraction]], most: int
) -> Cover:
    """Try at most `most` boxes, widest first. `cuts` are places where the term may touch zero."""
    queue, result = deque([box]), Cover()
    while queue and result.boxes < most:
        part = queue.popleft()
        result.boxes += 1
        if _positive(term, part, strict, _DEEPEST_DERIVATIVE if len(box) == 1 else 1):
            continue
        centre = {symbol: _middle(side, cuts.get(symbol, ())) for symbol, side in part.items()}
        at_centre = span(term, {symbol: Span(x, x) for symbol, x in centre.items()})
        if at_centre is not None and at_centre.negated().is_positive(not strict):
            result.suspect = centre
            return result
        if not part:
            return result
        symbol = max(part, key=lambda symbol: _breadth(part[symbol]))
        side, x = part[symbol], centre[symbol]
        if side.high - side.low < _FINEST or abs(x) > 1 / _FINEST:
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


def _slope(term: Term, symbol: sp.Symbol) -> Term | None:
    if not heads(term).isdisjoint(("Abs", "Max")) or size(term) > 200:
        return None
    try:
        slope = derivative(term, symbol)
        return slope if heads(slope) else factored(slope)
    except OutOfScope:
        return None


def _positive(term: Term, box: Box, strict: bool, depth: int) -> bool:
    """By the span itself, by the mean value theorem, or by sliding down a slope of known sign to a face."""
    whole = span(term, box)
    if whole is None or whole.is_positive(strict):
        return whole is not None
    if not depth or whole.high < 0:
        return False
    found = {symbol: _slope(term, symbol) for symbol, side in box.items() if side.low < side.high}
    slopes = {symbol: slope for symbol, slope in found.items() if slope is not None}
    if len(slopes) < len(found):
        return False
    if _by_mean_value(term, box, slopes, strict):
        return True
    for symbol, slope in slopes.items():
        side = box[symbol]
        inside = {**box, symbol: Span(side.low, side.high, True, True)}
        for (end, is_open), way in zip(side.ends(), (1, -1), strict=True):
            face = {**box, symbol: Span(end, end)}
            if abs(end) == math.inf or not _is_continuous_up_to(term, box, symbol, way):
                continue
            if _positive(term, face, strict, depth):
                needs_strict_slope = False
            elif strict and is_open and _positive(term, face, False, depth):
                needs_strict_slope = True
            else:
                continue
            if _positive(way * slope, inside, needs_strict_slope, depth - 1):
                return True
    return False


def _is_continuous_up_to(term: Term, box: Box, symbol: sp.Symbol, way: int) -> bool:
    """Spans know only continuous functions, so it is enough that there is one with that end closed."""
    side = box[symbol]._replace(**{"low_open" if way > 0 else "high_open": False})
    return side == box[symbol] or span(term, {**box, symbol: side}) is not None


def _by_mean_value(term: Term, box: Box, slopes: Mapping[sp.Symbol, Term], strict: bool) -> bool:
    if any(side.high - side.low == math.inf for side in box.values()):
        return False
    middles = {symbol: (side.low + side.high) / 2 for symbol, side in box.items()}
    centre = {symbol: Span(x, x) for symbol, x in middles.items()}
    total = span(term, centre)
    for symbol, slope in slopes.items():
        if total is None or (steepness := span(slope, box)) is None:
            return False
        total = total.plus(steepness.times(box[symbol].plus(centre[symbol].negated())))
    return total is not None and total.is_positive(strict)
