"""Two quadrature rules. Each gives a ball for one piece of an integral, or None if its steps disagree."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import count, pairwise

from flint import acb, arb, ctx

from derivata.verify.judge.enclose.evaluator import joined
from derivata.verify.judge.enclose.integration.quadrature import legendre_rule
from derivata.verify.judge.enclose.values import (
    Divergent,
    NoValue,
    Number,
    Undefined,
    Value,
    ball,
    error_log2,
    is_real,
    log2,
    widened,
)
from derivata.verify.judge.estimate.breakpoints import END_PRECISION
from derivata.verify.judge.work import spend

Integrand = Callable[[Value], Value]

_MOST_LEVELS = 7
_FARTHEST = 7  # Of the double-exponential variable: about 1e-750 from an end, or 1e370 along a ray.


def gauss(f: Integrand, low: Value, high: Value, size: float) -> acb | None:
    """Gauss-Legendre at rising orders, while they converge fast. Errors are relative to 2**size or more."""
    centre, radius = ball(low + high) / 2, ball(high - low) / 2
    earlier, earlier_error = None, math.inf
    for order in (ctx.prec * share // 24 + 2 for share in (4, 6, 9, 14, 21, 32)):
        spend(6 * order)
        try:
            rule = legendre_rule(order, ctx.prec)
            values = [ball(f((centre + radius * x).mid())) for x, _ in rule]
            if earlier is None:
                edge = max(
                    log2(f((centre + radius * way * (1 - arb(2) ** (8 - ctx.prec))).mid())) for way in (1, -1)
                )
        except Undefined:
            return None
        if edge > max(max(map(log2, values)) + 6, size - log2(radius) - 0.7 * ctx.prec):
            return None  # A singularity or a thin layer lies at an end.
        terms = [y * weight for y, (_, weight) in zip(values, rule, strict=True)]
        total = radius * sum(terms)
        if not total.is_finite():
            return None
        size = max(size, log2(radius * sum(map(abs, terms))))
        if earlier is not None:
            error = log2((total - earlier).mid())
            # The error falls geometrically, so half as many nodes again gain half as many digits again.
            gain = 0.3 * (size - error) if error + 8 < earlier_error < math.inf and error > -math.inf else 0
            if error - gain <= max(size - 0.7 * ctx.prec, error_log2(total)):
                exponent = max(error - gain, size + 6 - ctx.prec)
                return widened(total, arb(2) ** math.ceil(exponent) if exponent > -math.inf else arb(0))
            if earlier_error - 5 < error < size - 10:
                return None
            earlier_error = error
        earlier = total
    return None


@lru_cache(maxsize=100_000)
def _abscissa(t: float, infinite: bool, bits: int) -> tuple[arb, arb]:
    """A node's distance from the end that it approaches, or from the start of a ray, and its weight."""
    with ctx.workprec(bits + 30):
        sinh, cosh = arb(t).sinh_cosh()
        if infinite:
            distance = (arb.pi() / 2 * sinh).exp()
            return distance.mid(), (distance * cosh * arb.pi() / 2).mid()
        distance = 1 / (1 + (arb.pi() * abs(sinh)).exp())
        return distance.mid(), (distance * (1 - distance) * cosh * arb.pi()).mid()


class DoubleExponential:
    """The trapezoid rule after x = tanh(sinh t), or x = exp(sinh t) on a ray, where `high` is None."""

    def __init__(self, f: Integrand, low: Value, high: Value | None, size: float) -> None:
        self._f, self._low, self._high = f, low, high
        self._span = acb(max(1, abs(ball(low)).mid() / 4)) if high is None else ball(high - low)
        self._terms: dict[float, acb | None] = {}
        self._size = size  # log2 of the largest term so far.

    def integral(self) -> acb | None:
        """Halve the step until two estimates agree. Raises Divergent if a tail plainly does not fall."""
        if self._term(0) is None:
            return None
        tails, divergences = [], []
        for way in (-1, 1):
            try:
                tails.append(self._tail(way))
            except Divergent as error:
                divergences.append(error)
        if divergences:
            raise joined(divergences)
        if None in tails:
            return None
        (start, cut_low), (end, cut_high) = tails  # type: ignore[misc]
        total: acb = sum((self._term(t) for t in range(int(start), int(end) + 1)), acb(0))
        errors = []
        for level in range(1, _MOST_LEVELS + 1 + (ctx.prec > 300) + (ctx.prec > 600)):
            step = 2.0**-level
            fresh = [self._term(start + step * odd) for odd in range(1, round((end - start) / step), 2)]
            if any(term is None for term in fresh):
                return None
            earlier, total = total, total / 2 + sum(fresh, acb(0)) * step
            errors.append(log2((total - earlier).mid()))
            goal = max(self._size - 0.7 * ctx.prec, error_log2(total) + 2, log2(cut_low + cut_high))
            if level >= 2 and errors[-1] <= goal and errors[-2] <= 0.25 * goal + 0.75 * self._size:
                rounding = arb(2) ** int(self._size + 8 - ctx.prec) if self._size > -math.inf else 0
                return widened(total, 4 * abs((total - earlier).mid()) + cut_low + cut_high + rounding)
            if level >= 5 and errors[-1] > errors[-3] - 6:
                return None
            start, end = self._trimmed(start, step), self._trimmed(end, -step)
        return None

    def _trimmed(self, end: float, step: float) -> float:
        """Later levels need not visit the part of the range where the terms are negligible."""
        while abs(end) > 1 and self._negligible(end) and self._negligible(end + step):
            end += step
        return end

    def _negligible(self, t: float) -> bool:
        term = self._terms.get(t)
        return term is not None and (term.is_zero() or log2(term) < self._size - ctx.prec)

    def _tail(self, way: int) -> tuple[float, arb] | None:
        """Where the range may stop on one side, and the size of what that leaves out."""
        terms = [self._term(0)]
        for distance in count(1):
            if distance > _FARTHEST or (term := self._term(way * distance)) is None:
                break
            if distance >= 3 and self._negligible(way * distance):
                return way * distance, term.abs_upper()
            terms.append(term)
        last = len(terms) - 1
        if last >= 2 and log2(terms[-1]) < min(self._size - 30, log2(terms[-2])):
            return way * last, 16 * terms[-1].abs_upper()
        if last >= 4:
            far = [self._term(way * (last - step / 8)) for step in range(12, -1, -1)]
            # The weights alone grow as cosh(t), as do the terms of 1/x.
            known = all(term is not None and is_real(term) for term in far)
            if known and all((later / earlier).real > 1.12 for earlier, later in pairwise(far)):
                raise Divergent("the integral diverges", 1 if terms[-1].real > 0 else -1)
        return None

    def _term(self, t: float) -> Number:
        """None where the integrand has no usable value."""
        if t not in self._terms:
            self._terms[t] = term = self._computed(t)
            self._size = max(self._size, -math.inf if term is None else log2(term))
        return self._terms[t]

    def _computed(self, t: float) -> acb | None:
        """Cancellation near an end is met with more precision."""
        spend(15)
        distance, weight = _abscissa(t, self._high is None, ctx.prec)
        from_high, wanted = t > 0 and self._high is not None, ctx.prec
        with ctx.workprec(END_PRECISION * wanted):
            x = (self._high if from_high else self._low) + self._span * (-distance if from_high else distance)
        for factor in (1, 2, END_PRECISION):
            try:
                with ctx.workprec(factor * wanted):
                    term = ball(self._f(x.mid())) * weight * self._span
            except NoValue:
                if abs(t) < 2 and factor == 1:
                    raise
                return None
            if term.is_finite() and (t == 0 or error_log2(term) <= max(log2(term), self._size) - wanted // 2):
                return term
        return None
