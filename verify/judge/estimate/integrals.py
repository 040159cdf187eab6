"""Integrals that have no sharp bound: quadrature between breakpoints, and acceleration along a wave."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.curve import Bound, Curve, allowance
from derivata.verify.judge.enclose.integration.single import Limit, integral, oriented
from derivata.verify.judge.enclose.operators import total_of
from derivata.verify.judge.enclose.separation import bare
from derivata.verify.judge.enclose.tree import CERTIFIED
from derivata.verify.judge.enclose.values import (
    ONE,
    ZERO,
    NoValue,
    Unsupported,
    Value,
    auxiliary,
    ball,
    between,
    is_real,
    is_zero,
    log2,
    midpoint,
    widened,
)
from derivata.verify.judge.estimate.acceleration import extrapolate
from derivata.verify.judge.estimate.breakpoints import END_PRECISION, breakpoints
from derivata.verify.judge.estimate.oscillation import half_turns, phases
from derivata.verify.judge.estimate.quadrature import DoubleExponential, gauss
from derivata.verify.judge.substitution import replaced

_MOST_HALVINGS = 9
_LONG = 64
_NO_CONVERGENCE = "the quadrature does not converge"
_JUMPS_AND_KINKS = (
    sp.Abs,
    sp.floor,
    sp.ceiling,
    sp.frac,
    sp.Mod,
    sp.sign,
    sp.Heaviside,
    sp.Max,
    sp.Min,
    sp.Piecewise,
)


@auxiliary()
def estimated_integral(curve: Curve, low: Limit, high: Limit) -> Bound:
    finite = [end.value for end in (low, high) if not end.sign]
    if len(finite) == 2 and ball(span := high.value - low.value).contains(0):
        return Bound(ZERO if is_zero(span) else span * curve(between(*finite)))
    if all(map(is_real, finite)):
        return oriented(low, high, lambda a, b: _forwards(curve, a.value, b.value))
    if len(finite) < 2:
        raise Unsupported("an infinite path does not lie on the real line")
    start, length = (_dummy(name, curve.variable) for name in ("start", "length"))
    curve = replace(curve, scope=curve.scope | {start: low.value, length: span})
    return _forwards(_changed(curve, lambda s: (start + length * s, length)), ZERO, ONE)


@lru_cache(maxsize=1000)
def _dummy(name: str, variable: sp.Symbol) -> sp.Dummy:
    """One for each variable, so that an inner integral does not capture that of an outer one."""
    return sp.Dummy(name)


def _changed(curve: Curve, change: Callable[[sp.Symbol], tuple[sp.Expr, sp.Expr]]) -> Curve:
    """The integrand in a new variable, of which `change` gives the old one and the size of its slope."""
    new = _dummy("new", curve.variable)
    place, slope = change(new)
    expr = bare(sp.Mul, replaced(curve.expr, {curve.variable: place}), slope)
    return Curve.of(expr, new, curve.scope, curve.evaluator)


def _forwards(curve: Curve, low: Value | None, high: Value | None) -> Bound:
    """The integral over a real range with low < high, where None is infinite."""
    if low is not None and is_zero(low) and _is_frantic_at_zero(curve):
        turned, edge = _changed(curve, lambda u: (1 / u, u**-2)), ONE if high is None else high
        rest = [partial(_forwards, curve, edge, None)] if high is None else []
        return total_of([partial(_forwards, turned, 1 / edge, None), *rest])
    marks = breakpoints(curve, low, high)
    ends = [*([] if low is None else [low]), *marks, *([] if high is None else [high])] or [ZERO]
    rule = _Rule(curve)
    # Most of the mass is usually near the origin, and sets the accuracy that the rest needs.
    spans = sorted(pairwise(ends), key=lambda span: min(abs(ball(end)).mid() for end in span))
    pieces = [partial(rule.piece, a, b) for a, b in spans]
    pieces += [partial(rule.ray, ends[0], -1)] * (low is None) + [partial(rule.ray, ends[-1], 1)] * (
        high is None
    )
    return total_of(pieces)


def _is_frantic_at_zero(curve: Curve) -> bool:
    """Whether it oscillates ever faster there, as sin(1/x) does."""
    angles = [curve.like(phase) for phase in phases(curve.expr, curve.variable) if curve.knows(phase)]
    return any(abs(ball(angle(fmpq(1, 10**40)))) > 10**6 * (1 + abs(ball(angle(ONE)))) for angle in angles)


class _Rule:
    """The pieces of one integral. `size` is log2 of the largest so far."""

    def __init__(self, curve: Curve) -> None:
        self.curve, self.size = curve, -math.inf
        is_inner = any(type(x) is acb and x.is_exact() and x.bits() > 32 for x in curve.parameters)
        self.is_single = not is_inner and not curve.expr.has(sp.Integral, sp.Sum, sp.Product)

    def piece(self, low: Value, high: Value, depth: int = 0) -> Bound:
        """A finite range. A bound comes first, since it cannot miss a narrow peak."""
        curve, value = self.curve, None
        if not depth and self.is_single and not curve.expr.has(*_JUMPS_AND_KINKS):
            with suppress(Unsupported):
                certified = Curve.of(curve.expr, curve.variable, curve.scope, CERTIFIED)
                found = integral(certified, Limit(low), Limit(high), allowance() / 4)
                value = found.value if found.sharp else None
        if value is None and not depth and ball(high - low).real > _LONG:
            half = midpoint(ball(high - low).real / 2)
            up, down = self._reach(low, 1, half), self._reach(high, -1, half)
            if up is not None and down is not None:
                return total_of(
                    [partial(self.piece, low, low + up, 1), partial(self.piece, high - down, high, 1)]
                )
        if value is None and (value := gauss(curve, low, high, self.size)) is None:
            value = DoubleExponential(curve, low, high, self.size).integral()
        if value is not None and ball(value).is_finite():
            self.size = max(self.size, log2(value))
            return Bound(value)
        if depth >= _MOST_HALVINGS:
            raise Unsupported(_NO_CONVERGENCE)
        ends = [low, *(breakpoints(curve, low, high) or [midpoint(ball(low + high).real / 2)]), high]
        return total_of([partial(self.piece, a, b, depth + 1) for a, b in pairwise(ends)])

    def _reach(self, start: Value, way: int, most: fmpq) -> fmpq | None:
        """A distance past which the integrand is negligible at every sample, if it falls quickly."""
        distance, reach, quiet = fmpq(1, 7), None, 0
        while distance <= most and quiet < (40 if self.is_single else 2):
            try:
                size = log2(ball(self.curve((ball(start) + way * distance).mid())) * distance)
            except NoValue:
                return None
            if size == math.inf or (size > self.size - ctx.prec and distance > 2000):
                return None
            if size > self.size - ctx.prec:
                self.size, reach, quiet = max(self.size, size - 2), None, 0
            elif self.size > -math.inf or distance > 2000:
                reach, quiet = reach or distance, quiet + 1
            distance *= fmpq(3, 2) if distance > 4 else 3
        return reach

    def ray(self, start: Value, way: int) -> Bound:
        """From `start` to `way` times infinity. There are no breakpoints there but those that recur."""
        if way < 0:
            mirror = _Rule(_changed(self.curve, lambda u: (-u, sp.S.One)))
            mirror.size = self.size
            with ctx.workprec(END_PRECISION * ctx.prec):
                start = -start
            return mirror.ray(start, 1)
        curve, edge = self.curve, fmpq(max(midpoint(ball(start).real).floor(), 0) + 2)
        has_waves = bool(phases(curve.expr, curve.variable))
        if not (self.is_single and has_waves) and (reach := self._reach(start, 1, fmpq(2) ** 40)) is not None:
            end = midpoint(ball(start).real) + reach
            value = (
                _forwards(curve, start, end) if has_waves else self.piece(start, end, not self.is_single)
            ).value
            return Bound(
                widened(value, arb(2) ** int(self.size - ctx.prec + 2) if self.size > -math.inf else ZERO)
            )
        ends = half_turns(curve, edge, ctx.prec // 2 + 32)
        if not ends:
            near = [start, edge, edge + 8] if self.is_single else [start]
            return total_of(
                [*(partial(self.piece, a, b) for a, b in pairwise(near)), partial(self._smooth, near[-1])]
            )
        head, panels = _forwards(curve, start, ends[0]).value, []
        for a, b in pairwise(ends):
            panels.append(ball(_forwards(curve, a, b).value))
            self.size = max(self.size, log2(panels[-1]), log2(head))
            if len(panels) > 4 and max(map(log2, panels[-4:])) < self.size - ctx.prec:
                return Bound(sum(panels, head) + self._smooth(b).value)
        pairs = [one + other for one, other in zip(panels[::2], panels[1::2], strict=False)]
        heights = [max(abs(panel).mid() for panel in panels[k : k + 2]) for k in (len(panels) // 16, -3)]
        value = (extrapolate(panels) or extrapolate(pairs)) if heights[1] < heights[0] else None
        if value is None:
            raise Unsupported(_NO_CONVERGENCE)
        return Bound(head + value)

    def _smooth(self, start: Value) -> Bound:
        if (value := DoubleExponential(self.curve, start, None, self.size).integral()) is not None:
            return Bound(value)
        further = midpoint(ball(start).real) + _LONG - 4
        head = self.piece(start, further).value
        if (value := DoubleExponential(self.curve, further, None, self.size).integral()) is None:
            raise Unsupported(_NO_CONVERGENCE)
        return Bound(head + value)
