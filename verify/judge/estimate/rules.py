"""Three quadrature rules. Each gives a ball for one piece of an integral, or None if it cannot vouch."""

import math
from functools import lru_cache, partial
from itertools import count, pairwise

import sympy as sp
from flint import acb, arb, ctx

from derivata.verify.judge.enclose.values import (
    UNKNOWN,
    ZERO,
    Divergent,
    NoValue,
    Undefined,
    Unsupported,
    Value,
    ball,
    error_log2,
    is_real,
    log2,
    mode,
    widened,
)
from derivata.verify.judge.estimate.approach import approach_to, revives
from derivata.verify.judge.estimate.curve import SLACK_BITS, Curve
from derivata.verify.judge.estimate.cuts import END_PRECISION
from derivata.verify.judge.estimate.races import is_unsettled
from derivata.verify.judge.timer import check, shielded

LATE_CHANGE = "the integrand changes its behaviour too far out"
_BACK = sp.Dummy("back")
_MOST_LEVELS = 7
_RUNAWAY_BITS = 1e9  # A tail that has grown this far is not followed in the hope that it falls.
_FARTHEST = 420  # Of the double-exponential variable, which is far enough for 1/(x log(x)^2).


def enclosed(curve: Curve, low: Value, high: Value) -> acb | None:
    """Arb's adaptive Gauss-Legendre rule, whose error is a rigorous bound. The curve must track its cuts."""
    stopped: list[BaseException] = []
    calls = count(1)

    def integrand(z: acb, holomorphic: bool) -> acb:
        if stopped:
            return UNKNOWN
        try:
            if not next(calls) % 64:
                check()
            mode.holomorphic = holomorphic
            return ball(curve(z))
        except NoValue:
            return UNKNOWN
        except BaseException as error:  # FLINT would go on calling, so the rest of its calls are cut short.
            stopped.append(error)
            return UNKNOWN
        finally:
            mode.holomorphic = False

    a, b = ball(low), ball(high)
    blur = arb(0, (abs(b - a) * 2.0**-30).abs_upper())
    ends = [integrand(end + acb(blur, blur), True) for end in (a, b)]
    samples = [integrand(a + (b - a) * share, False) for share in (0, 0.01, 0.23, 0.47, 0.81, 0.99, 1)]
    result = None
    if all(value.is_finite() for value in ends + samples):
        # A peak at an end may be narrow, so its height counts for less.
        heights = [samples[0] / 2**16, *samples[1:-1], samples[-1] / 2**16]
        size = max(value.abs_upper() for value in heights) * abs(b - a)
        tolerance = (size * arb(2) ** -ctx.prec).abs_upper()
        with shielded():
            result = acb.integral(
                integrand, a, b, abs_tol=tolerance, eval_limit=150 * ctx.prec, depth_limit=80
            )
        if not result.is_finite() or error_log2(result) > max(log2(size), log2(result)) - 0.7 * ctx.prec:
            result = None
    if stopped:
        raise stopped[0]
    return (
        acb(result.real)
        if result is not None and all(map(is_real, samples)) and result.imag.contains(0)
        else result
    )


@lru_cache(maxsize=64)
def _legendre(order: int, bits: int) -> list[tuple[arb, arb, arb]]:
    """Nodes on [0, 1], with their quadrature weights and their barycentric weights."""
    with ctx.workprec(bits + 10):
        pairs = [arb.legendre_p_root(order, place, weight=True) for place in range(order)]
        return [
            ((1 + x) / 2, w / 2, (-1) ** place * ((1 - x * x) * w).sqrt())
            for place, (x, w) in enumerate(pairs)
        ]


def gauss(curve: Curve, low: Value, high: Value) -> acb | None:
    """Gauss-Legendre at two orders. The interpolant must also predict the curve at both ends."""
    width, order = ball(high - low), ctx.prec // 7 + 1
    totals = []
    try:
        for nodes in (_legendre(order, ctx.prec), _legendre(order + order // 3, ctx.prec)):
            values = [curve((low + width * x).mid()) for x, _, _ in nodes]
            totals.append(width * sum(value * w for value, (_, w, _) in zip(values, nodes, strict=True)))
        size = max(map(log2, values))
        error = abs(totals[1] - totals[0])
        if not totals[1].is_finite() or not log2(error) <= size + log2(width) - 0.6 * ctx.prec:
            return None
        for share in (arb(2) ** (-ctx.prec // 3), 1 - arb(2) ** (-ctx.prec // 3)):
            weights = [v / (share - x) for x, _, v in nodes]
            predicted = sum(value * w for value, w in zip(values, weights, strict=True)) / sum(weights)
            if not log2((predicted - curve((low + width * share).mid())).mid()) <= size - 0.25 * ctx.prec:
                return None
    except Undefined:
        return None
    return widened(totals[1], error + abs(totals[1]) * arb(2) ** (8 - ctx.prec))


@lru_cache(maxsize=100_000)
def _abscissa(t: float, infinite: bool, bits: int) -> tuple[arb, arb]:
    """A node's distance from the end that it approaches, or from the start of a ray, and its weight."""
    with ctx.workprec(bits + 20 + int(1.5 * abs(t))):
        sinh, cosh = arb(t).sinh_cosh()
        if infinite:
            distance = (arb.pi() / 2 * sinh).exp()
            return distance.mid(), (distance * cosh * arb.pi() / 2).mid()
        distance = 1 / (1 + (arb.pi() * abs(sinh)).exp())
        return distance.mid(), (distance * (1 - distance) * cosh * arb.pi()).mid()


class DoubleExponential:
    """The trapezoid rule after x = tanh(sinh t), or x = exp(sinh t) on a ray, which tames singular ends.

    Exponents are unbounded and each node gets the precision it needs, so the tails are followed until
    they are negligible, however slowly they fall. On a ray `high` is None and `scale` is the unit of length.
    """

    def __init__(self, curve: Curve, low: Value, high: Value | None, scale: Value | None = None) -> None:
        self._curve, self._low, self._high = curve, low, high
        self._span = ball(scale if high is None else high - low)
        self._width = self._span.mid()
        self._terms: dict[float, acb] = {}
        self._size = -math.inf  # log2 of the largest term so far.

    def integral(self) -> acb | None:
        """Halve the step until two estimates agree. Raises Divergent if a tail plainly does not fall."""
        if self._term(0.0) is None:
            return None
        tails, divergences = [], []
        for way in (-1, 1):
            try:
                tails.append(self._tail(way))
            except Divergent as error:
                divergences.append(error)
        if divergences:
            signs = {error.sign for error in divergences}
            raise Divergent("the integral diverges", signs.pop() if len(signs) == 1 else 0)
        if None in tails:
            return None
        (start, cut_low), (end, cut_high) = tails  # type: ignore[misc]
        total, errors = sum((self._terms[t] for t in range(int(start), int(end) + 1)), acb(0)), []
        for level in range(1, _MOST_LEVELS + 1 + (ctx.prec > 300) + (ctx.prec > 600)):
            step = 2.0**-level
            fresh = [self._term(start + step * odd) for odd in range(1, round((end - start) / step), 2)]
            known = [term for term in fresh if term is not None]
            if len(known) < len(fresh):
                return None
            earlier, total = total, total / 2 + sum(known, acb(0)) * step
            errors.append(log2((total - earlier).mid()))
            goal = max(self._size - 0.7 * ctx.prec, error_log2(total) + 2, log2(cut_low + cut_high))
            if level >= 2 and errors[-1] <= goal and errors[-2] <= 0.25 * goal + 0.75 * self._size:
                rounding = max(term.abs_upper() for term in self._terms.values()) * arb(2) ** (8 - ctx.prec)
                spread = 4 * abs((total - earlier).mid()) + cut_low + cut_high + rounding
                return widened(total * (self._span / self._width), spread)
            if level >= 5 and errors[-1] > errors[-3] - 6:
                return None
            start, end = self._trimmed(start, step), self._trimmed(end, -step)
            check()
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
        """Where the range may stop on one side, and a bound on what that leaves out."""
        # A large or small constant can hide a layer that thin at an end, or a feature that far out.
        fewest = max(3, min(math.asinh(self._curve.scale_bits), 8))
        runaway = False
        for distance in count(1):
            t = float(way * distance)
            if distance > _FARTHEST or self._term(t) is None:
                break
            if distance >= fewest and self._negligible(t) and (self._negligible(t - way) or distance > 3):
                if revives(self._curve, *self._end(way), self._reached(t), self._size - ctx.prec / 2):
                    raise Unsupported(LATE_CHANGE)
                return t, self._terms[t].abs_upper()
            if runaway := distance > 6 and log2(self._terms[t]) > _RUNAWAY_BITS:
                self._size = -math.inf  # Beside this term all others would count as negligible.
                break
        last = t - way
        if abs(last) >= 5 and self._diverges(last, way):
            if self._may_turn(last, way):
                raise Unsupported(LATE_CHANGE)
            term = self._terms[last]
            raise Divergent("the integral diverges", 0 if not is_real(term) else 1 if term.real > 0 else -1)
        if runaway:
            return None
        if abs(last) >= 3 and self._negligible(last):
            return last, self._terms[last].abs_upper()
        falling = abs(last) >= 2 and log2(self._terms[last]) < min(
            self._size - 30, log2(self._terms[last - way])
        )
        return (last, 16 * self._terms[last].abs_upper()) if falling else None

    def _end(self, way: int) -> tuple[Value | None, int]:
        """The end that a tail runs to, and the side from which it comes."""
        return (self._high, -1) if way > 0 else (self._low, 1)

    def _reached(self, t: float) -> int:
        """log2 of how far out the node is, or how near to its end."""
        return int(abs(log2(_abscissa(t, self._high is None, ctx.prec)[0] * self._width)))

    def _may_turn(self, t: float, way: int) -> bool:
        """Whether terms that have not fallen so far may yet do so, as those of exp(-log(x)**0.001)/x do."""
        curve, (end, side) = self._curve, self._end(way)
        gap = sp.Add(curve.variable, _BACK, evaluate=False)
        weighed = sp.Mul(curve.expr, gap, sp.log(gap, evaluate=False), evaluate=False)
        shifted = Curve(weighed, curve.variable, curve.scope | {_BACK: ZERO if end is None else -end})
        return is_unsettled(weighed, approach_to(shifted, end, side), self._reached(t))

    def _diverges(self, t: float, way: int) -> bool:
        """Whether the far terms keep one direction and do not fall, so that no oscillation can save them."""
        tried = [self._term(t - way * step / 16) for step in range(24, -1, -1)]
        terms = [term for term in tried if term is not None and not term.contains(0)]
        if len(terms) < len(tried):
            return False
        # Close in, a growing weight could mask a power just short of 1/x, so the weight is taken out.
        masks = [1 if abs(t) >= _FARTHEST else arb(t - way * step / 16).cosh() for step in range(24, -1, -1)]
        heights = [term / mask for term, mask in zip(terms, masks, strict=True)]
        return all((later / first).real > 1 - 2.0**-36 for first, later in pairwise(heights))

    def _term(self, t: float) -> acb | None:
        if t in self._terms:
            return self._terms[t]
        distance, weight = _abscissa(t, self._high is None, ctx.prec)
        from_high = t > 0 and self._high is not None
        end = self._high if from_high else self._low
        with ctx.extraprec(20):
            offset = (self._width * (-distance if from_high else distance)).mid()
        weight = weight * self._width
        # Floats cannot compare exponents beyond this, so such a node gets full relative accuracy.
        floor = self._size - ctx.prec - log2(weight) if abs(log2(weight)) < 1e12 else -math.inf
        try:
            term = self._curve.sharp(partial(self._node, end, offset), floor) * weight
        except Undefined:
            return None
        except Unsupported:
            if abs(t) < 2:
                raise
            return None
        loose = term.rel_accuracy_bits() < SLACK_BITS and error_log2(term) > self._size - SLACK_BITS
        if not term.is_finite() or (loose and t):
            return None
        self._size = max(self._size, log2(term))
        self._terms[t] = term
        return term

    def _node(self, end: Value, offset: acb) -> Value:
        """An inner integral can raise its own precision, but cannot sharpen a node that it is given."""
        with ctx.workprec((END_PRECISION if self._curve.is_nested else 1) * ctx.prec):
            return end + offset
