"""Inequalities by the signs of derivatives: from a point where the slack is known, or between two.

Applied again to a derivative, this gives convexity and Taylor bounds, and applied to the value at the
point it works through the symbols one by one.
"""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from derivata.verify.judge.prove.closed_forms.limits import value_at_end
from derivata.verify.judge.prove.goal import Goal, Prove, all_proved
from derivata.verify.judge.prove.hypotheses import solution
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import KINKS, STEPS, is_continuous, is_smooth
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import (
    ONE,
    ZERO,
    OutOfScope,
    Term,
    calls,
    depends,
    heads,
    ordered_symbols,
    replaced,
    size,
    symbols_of,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import cancelled, is_rational_in
from derivata.verify.judge.prove.zero.real_factors import real_factors

_DEEPEST = 7
_LARGEST = 250
_DISCRETE = {"Sum", "Product", "binomial", "totient", "gcd", "lcm", "fibonacci"}


def by_monotonicity(goal: Goal, prove: Prove) -> str | None:
    if not goal.is_order or goal.steps.count("monotonicity") >= _DEEPEST or size(goal.term) > _LARGEST:
        return None
    term = simplified(goal.term, goal.region)
    if not heads(term) or not heads(term).isdisjoint(STEPS | KINKS | _DISCRETE):
        return None
    counts = {
        x for call in calls(term, "gamma", "rgamma") for x in symbols_of(call) if goal.region.integer(x)
    }
    symbols = [x for x in ordered_symbols(term) if goal.region.kinds[x] != "complex" and x not in counts]
    for x in sorted(
        symbols, key=lambda x: (goal.region.integer(x), is_rational_in(term, x), _occurrences(term, x))
    ):
        with suppress(OutOfScope):
            if reason := _Line(goal.about(term), x, prove).argument():
                return reason
    return None


def _occurrences(term: Term, x: sp.Symbol) -> int:
    return int(term == x) + sum(_occurrences(arg, x) for arg in term.args if depends(arg, x))


class _Line:
    """The goal along one symbol, which runs through the reals between its bounds while the others stay."""

    def __init__(self, goal: Goal, x: sp.Symbol, prove: Prove) -> None:
        self._goal, self._x, self._prove = goal, x, prove
        self._others = goal.region.without(x)
        self._lows, self._highs = goal.region.limits(x)
        self._slope = derivative(goal.term, x)
        self._factors = real_factors(self._slope, goal.region)[1]

    def argument(self) -> str | None:
        name = self._x.name
        for anchor in dict.fromkeys(self._anchors()):
            with suppress(OutOfScope):
                if self._from(anchor):
                    return f"its derivative in {name} shows where the slack is least, and it holds there"
        if self._lows and self._highs and self._is_concave_between(self._lows[0][0], self._highs[0][0]):
            return f"the slack is concave in {name}, and so is least at an end"
        return None

    def _anchors(self) -> Iterator[Term]:
        """Places where the slack may be least."""
        x, goal = self._x, self._goal
        yield from (end for end, _ in self._lows + self._highs)
        for base, k in self._factors:
            if k > 0 and depends(base, x) and (root := solution(base, x, goal.region)) is not None:
                yield simplified(root, self._others)
        yield from (ZERO, ONE, *(y for y in ordered_symbols(goal.term) if y != x))
        yield from (point[x] for point in goal.hints.touching if x in point and point[x].is_Rational)
        yield from [sp.oo] * (not self._highs) + [-sp.oo] * (not self._lows)

    def _range(self, *conditions: Term) -> Region:
        others = self._others
        return Region({**others.kinds, self._x: "real"}, others.box, [*others.hypotheses, *conditions])

    def _sides(self, anchor: Term) -> Iterator[tuple[int, list[Term]]]:
        """The directions in which the goal has points, each with the bounds that hold on the way to them."""
        x = self._x
        for way, far in ((1, self._highs), (-1, self._lows)):
            if anchor.is_infinite and sp.sign(anchor) == way:
                continue
            if anchor.is_infinite or not self._goal.region.nonnegative(way * (anchor - x)):
                yield way, [way * (end - x) for end, _ in far]

    def _from(self, anchor: Term) -> bool:
        goal, x = self._goal, self._x
        if not anchor.is_infinite and not (
            self._others.real(anchor) and is_continuous(anchor, (), self._others)
        ):
            return False
        ranges = [
            (way, far, self._range(*map(Positive, far + [way * (x - anchor)] * (not anchor.is_infinite))))
            for way, far in self._sides(anchor)
        ]
        slopes = [goal.about(way * self._slope, "Nonnegative", inside) for way, _, inside in ranges]
        if not ranges or any(slope.looks_false() for slope in slopes):
            return False
        if not all(is_smooth(goal.term, {x}, inside) and inside.real(goal.term) for _, _, inside in ranges):
            return False
        if not self._is_continuous_on_the_goal():
            return False
        values = {value_at_end(goal.term, x, anchor, way, inside, self._others) for way, _, inside in ranges}
        apart = anchor.is_infinite or goal.region.nonzero(x - anchor)
        if any(value.is_infinite for value in values) or not (apart or self._reaches(anchor, values)):
            return False
        starts = [goal.about(value, region=self._others) for value in values]
        if (
            goal.relation == "Positive"
            and apart
            and any(start.looks_false() or self._is_zero(start) for start in starts)
        ):
            starts = [goal.about(start.term, "Nonnegative", start.region) for start in starts]
            slopes = [
                slope if _is_not_constant(slope, x) else goal.about(slope.term, "Positive", slope.region)
                for slope in slopes
            ]
        return all_proved([*starts, *slopes], self._prove)

    def _is_zero(self, start: Goal) -> bool:
        values = [sample.value(start.term) for sample in start.region.samples()[:1]]
        return any(value is not None and value.contains(0) for value in values)

    def _is_continuous_on_the_goal(self) -> bool:
        """The slack must be continuous at a point of the goal that ends the range."""
        bounds = [(Positive if strict else Nonnegative)(self._x - end) for end, strict in self._lows]
        bounds += [(Positive if strict else Nonnegative)(end - self._x) for end, strict in self._highs]
        closed = any(not strict for _, strict in self._lows + self._highs)
        return not closed or is_continuous(self._goal.term, {self._x}, self._range(*bounds))

    def _reaches(self, anchor: Term, values: set[Term]) -> bool:
        """Whether the limit at the anchor is the slack's value there."""
        return values == {replaced(self._goal.term, {self._x: anchor})}

    def _is_concave_between(self, low: Term, high: Term) -> bool:
        goal, x = self._goal, self._x
        inside = self._range(Positive(x - low), Positive(high - x))
        bend = goal.about(-derivative(self._slope, x), "Nonnegative", inside)
        if (
            bend.looks_false()
            or not is_smooth(goal.term, {x}, inside)
            or not self._is_continuous_on_the_goal()
        ):
            return False
        ends = [
            value_at_end(goal.term, x, end, way, inside, self._others) for end, way in ((low, 1), (high, -1))
        ]
        if (
            any(end.is_infinite for end in ends)
            or not inside.real(goal.term)
            or not self._others.positive(high - low)
        ):
            return False
        if goal.relation == "Positive" and goal.region.positive(x - low) and goal.region.positive(high - x):
            weak = [goal.about(end, "Nonnegative", self._others) for end in ends]
            return all_proved([*weak, goal.about(bend.term, "Positive", inside)], self._prove)
        return all_proved([*(goal.about(end, region=self._others) for end in ends), bend], self._prove)


def _is_not_constant(slope: Goal, x: sp.Symbol) -> bool:
    """An analytic function of one symbol that is monotone and not constant is strictly monotone."""
    if symbols_of(slope.term) - {x} or (slope.region.hypotheses and len(slope.region.kinds) > 1):
        return False
    return any(sample.truth(Positive(cancelled(slope.term))) for sample in slope.region.samples())
