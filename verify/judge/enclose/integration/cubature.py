"""Multiple integrals to a few digits, by range bounds on adaptive boxes.

The factors that hold one variable alone are weights, such as densities. They are integrated over the sides
of a box, singular ends and tails included, so that only the other factors need a range there.
"""

import heapq
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.curve import Bound, Curve
from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.extended import bounds_of
from derivata.verify.judge.enclose.functions import call
from derivata.verify.judge.enclose.integration.quadrature import Arm, Piece
from derivata.verify.judge.enclose.integration.regions import Region, boxed_regions
from derivata.verify.judge.enclose.integration.single import Limit, integral
from derivata.verify.judge.enclose.intervals import INFINITY, Interval
from derivata.verify.judge.enclose.separation import product_of
from derivata.verify.judge.enclose.symbols import symbols_of
from derivata.verify.judge.enclose.taylor import Jet
from derivata.verify.judge.enclose.values import (
    UNKNOWN,
    ZERO,
    Indeterminate,
    NoValue,
    Number,
    Scope,
    Unsupported,
    auxiliary,
    ball,
    disc,
    error_log2,
    is_real,
    log2,
    midpoint,
    tighter,
)
from derivata.verify.judge.work import SECOND, remaining, spend, spent

_BITS = 40  # Of the weights' integrals.
_MASS_BITS, _GOAL_BITS = 14, 20
_MOST_UNBOUNDED = 300  # Boxes in a row that may have no bound.


class _Side:
    """A range of one variable, with the integral of its weight. `depth` counts halvings of that."""

    def __init__(self, weight: Curve, low: Limit, high: Limit, rough_mass: acb = UNKNOWN) -> None:
        self._weight, self._low, self._high, self.depth = weight, low, high, 0
        ends = [end.sign * INFINITY if end.sign else ball(end.value).real for end in (low, high)]
        self.range, self.centre, self.radius = (
            Interval(*ends),
            (ends[0] + ends[1]) / 2,
            (ends[1] - ends[0]) / 2,
        )
        self._moments: dict[int, arb] = {}
        try:
            heights = Interval.of(weight(self.range))
        except Unsupported:
            heights = Interval(-INFINITY, INFINITY)
        self._has_one_sign, self._heights = heights.low >= 0 or heights.high <= 0, heights.bounds()
        self.mass = tighter(rough_mass, self._heights * 2 * self.radius)
        if self.mass.rel_accuracy_bits() < _MASS_BITS:
            self.mass = self._integrated(ends[0])

    def _integrated(self, start: arb) -> acb:
        if self._heights.is_finite() and self.radius.is_finite():
            arm = Arm(lambda s: self._weight(s + acb(start)), lambda: None, lambda s: None)
            found, *others = Piece(arm, arb(0), 2 * self.radius).refined(arb(0), _MASS_BITS + 12)
            if not others:
                return found.value
        return ball(integral(self._weight, self._low, self._high).value)

    @cached_property
    def skew(self) -> arb:
        """A bound on the integral of the weight times the distance from the centre, with its sign."""
        crude = self.radius * self.moment(0)
        return crude.min(self._heights.rad() * self.radius**2) if self._heights.is_finite() else crude

    def moment(self, degree: int) -> arb:
        """A bound on the integral of |weight| (1 + |x|)^degree."""
        if degree not in self._moments:
            reach = (self.range.absolute().high + 1) ** degree if degree else arb(1)
            found = reach * (abs(self.mass) if self._has_one_sign else abs(self._heights) * 2 * self.radius)
            if not found.is_finite():
                weight = self._weight
                sized = weight.derived(lambda x: call("Abs", weight(x)) * (call("Abs", x) + 1) ** degree)
                with ctx.workprec(20):
                    found = abs(ball(integral(sized, self._low, self._high).value))
            self._moments[degree] = found.abs_upper()
        return self._moments[degree]

    @cached_property
    def halves(self) -> tuple["_Side", "_Side"]:
        low, high = (None if end.sign else midpoint(ball(end.value).real) for end in (self._low, self._high))
        if low is not None and high is not None:
            cut = (low + high) / 2
        elif low is not None:
            cut = ZERO if low < 0 else low + max(low / 2, fmpq(1))
        else:
            cut = ZERO if high is None or high > 0 else high + min(high / 2, fmpq(-1))
        first = _Side(self._weight, self._low, Limit(cut))
        found = first, _Side(self._weight, Limit(cut), self._high, self.mass - first.mass)
        for half in found:
            half.depth = self.depth + (not half.moment(0) > 0.9 * self.moment(0))
        return found


class _Boxes:
    def __init__(self, region: Region, scope: Scope, evaluator: Evaluator) -> None:
        self._variables, self._scope, self._evaluator = list(region.sides), dict(scope), evaluator
        held = {factor: symbols_of(factor) & region.sides.keys() for factor in region.factors}
        self._joint = product_of([factor for factor in region.factors if len(held[factor]) != 1])
        self._node, self._cost = (
            evaluator.compile(self._joint),
            50 + 2 * len(list(sp.preorder_traversal(self._joint))),
        )
        self._live = [k for k, x in enumerate(self._variables) if x in symbols_of(self._joint)] or [0]
        self._has_roots = any(not _is_real_power(power) for power in self._joint.atoms(sp.Pow))
        self.whole = tuple(
            _Side(
                Curve.of(product_of([f for f in region.factors if held[f] == {x}]), x, scope, evaluator),
                *ends,
            )
            for x, ends in region.sides.items()
        )

    def value(self, box: tuple[_Side, ...]) -> acb:
        spend(self._cost)
        self._scope.update(zip(self._variables, (side.range for side in box), strict=True))
        heights, is_finite = self._range(self._joint).bounds(), all(side.radius.is_finite() for side in box)
        if is_finite and not heights.is_finite():  # It may not be real.
            with suppress(Indeterminate):
                heights = ball(self._node(self._at([side.range.bounds() for side in box])))
        if heights.is_finite():
            found = _weighted(heights, box)
            if is_finite and not heights.is_exact():
                with suppress(Unsupported):
                    return tighter(self._by_mean_value(box), found)
            return found
        if is_finite:
            return UNKNOWN
        size, degrees = self._growth(self._joint)
        if not size.is_finite():
            return UNKNOWN
        moments = (side.moment(degrees.get(x, 0)) for x, side in zip(self._variables, box, strict=True))
        return disc(size * math.prod(moments), self._has_roots or _is_complex(box))

    def _at(self, coordinates: Sequence[Number]) -> Scope:
        return self._scope | dict(zip(self._variables, coordinates, strict=True))

    def _by_mean_value(self, box: tuple[_Side, ...]) -> acb:
        """The value at the centre, and the range of the gradient. Its error is of second order."""
        error = arb(0)
        for k in self._live:
            spend(self._cost)
            step, side = Jet.variable(box[k].range, 1, 2), box[k]
            slope = bounds_of(step.terms_of(self._node(self._scope | {self._variables[k]: step}))[1])
            share = abs(slope.mid()) * side.skew + slope.rad() * side.radius * side.moment(0)
            error += share * math.prod(other.moment(0) for j, other in enumerate(box) if j != k)
        centre = ball(self._node(self._at([acb(side.centre) for side in box])))
        return centre * math.prod(side.mass for side in box) + disc(error, _is_complex(box))

    def _range(self, expr: sp.Expr) -> Interval:
        try:
            node = self._node if expr is self._joint else self._evaluator.compile(expr)
            return Interval.of(node(self._scope))
        except Indeterminate:
            return Interval(-INFINITY, INFINITY)

    def _growth(self, expr: sp.Expr) -> tuple[arb, dict[sp.Symbol, int]]:
        """C and degrees d such that |expr| <= C times the product of (1 + |x|)^d on the present box."""
        if (size := self._range(expr).absolute().high).is_finite():
            return size, {}
        if expr in self._variables:
            return arb(1), {expr: 1}
        if expr.is_Pow and expr.exp.is_Rational and 0 < expr.exp < 20:
            parts, multiplies = [expr.base] * math.ceil(expr.exp), True
        elif isinstance(expr, sp.Add | sp.Mul | sp.Max | sp.Min | sp.Abs):
            parts, multiplies = list(expr.args), expr.is_Mul
        elif isinstance(expr, sp.Piecewise) and expr.args[-1][1] is sp.true:
            parts, multiplies = [value for value, _ in expr.args], False
        else:
            return INFINITY, {}
        sizes, degrees = zip(*map(self._growth, parts), strict=True)
        combined = {x: (sum if multiplies else max)(d.get(x, 0) for d in degrees) for x in self._variables}
        size = arb(math.prod(sizes) if multiplies else sum(sizes))
        return size.max(arb(1)) if expr.is_Pow and size.is_finite() else size, combined

    def halves(self, box: tuple[_Side, ...]) -> list[tuple[_Side, ...]]:
        k = min(self._live, key=lambda k: box[k].depth)
        return [(*box[:k], half, *box[k + 1 :]) for half in box[k].halves]


def _is_real_power(power: sp.Pow) -> bool:
    return bool(power.exp.is_Integer or isinstance(power.base, sp.Abs) or not symbols_of(power.base))


def _is_complex(box: tuple[_Side, ...]) -> bool:
    return not all(is_real(side.mass) for side in box)


def _weighted(heights: acb, box: tuple[_Side, ...]) -> acb:
    spread = disc(
        heights.rad() * math.prod(side.moment(0) for side in box), not is_real(heights) or _is_complex(box)
    )
    return heights.mid() * math.prod(side.mass for side in box) + spread


def _refined(boxes: _Boxes, deadline: float) -> acb:
    heap: list[tuple[float, int, acb, tuple[_Side, ...]]] = []
    fresh, order, size, unbounded = [boxes.whole], count(), -math.inf, 0
    while True:
        for box in fresh:
            value = boxes.value(box)
            size = max(size, log2(value.abs_lower())) if value.is_finite() else size
            heapq.heappush(heap, (-error_log2(value), next(order), value, box))
        error = -heap[0][0]
        unbounded += error == math.inf
        if error <= size - _GOAL_BITS or spent() > deadline or unbounded > _MOST_UNBOUNDED:
            return sum((value for _, _, value, _ in heap), acb(0))
        fresh = boxes.halves(heapq.heappop(heap)[3])


@auxiliary()
def cubature(expr: sp.Integral, scope: Scope, evaluator: Evaluator) -> Bound:
    deadline = spent() + min(SECOND * ctx.prec / 50, remaining() / 2)
    with ctx.workprec(_BITS):
        for region in boxed_regions(expr, scope, evaluator):
            with suppress(NoValue):  # A weight may diverge where the other factors vanish.
                if (value := _refined(_Boxes(region, scope, evaluator), deadline)).is_finite():
                    return Bound(value * region.orientation, False)
    raise Unsupported("no bound on this multiple integral was found")
