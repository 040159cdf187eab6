"""Adaptive integration with proved errors: range bounds, Gauss-Legendre rules, and expansions at the ends.

The range is a heap of parts, each with an enclosure of its integral. The widest enclosure is refined first.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Protocol

from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.continuation import Continuation
from derivata.verify.judge.enclose.costs import spend_on_elementary, spend_on_special
from derivata.verify.judge.enclose.curve import Bound
from derivata.verify.judge.enclose.evaluator import joined
from derivata.verify.judge.enclose.expansions import tails
from derivata.verify.judge.enclose.expansions.elementary import large_variable
from derivata.verify.judge.enclose.expansions.expansion import Expansion
from derivata.verify.judge.enclose.extended import bounds_of, is_plain
from derivata.verify.judge.enclose.intervals import Interval
from derivata.verify.judge.enclose.values import (
    UNKNOWN,
    Divergent,
    Indeterminate,
    NoValue,
    Number,
    OutOfReach,
    Undefined,
    Unsettled,
    Unsupported,
    ball,
    between,
    disc,
    error_log2,
    is_real,
    log2,
    tighter,
)
from derivata.verify.judge.work import spend, spent

Integrand = Callable[[Number], Number]

_ELLIPSES = (4, 12, 64, 1024, 2**16)  # Bernstein's parameters. Halving a piece is cheaper than any below 4.
_TOO_FAR = "the integrand changes its behaviour too far out"
_FARTHEST_BITS = 4096
_MOST_NODES = 256
_RANGE_BITS = 10  # What range bounds alone are asked for.


class Part(Protocol):
    value: acb
    is_final: bool

    def refined(self, tolerance: arb, goal: int) -> Sequence["Part"]: ...


class Arm:
    """The integrand at a distance s from an origin. `near_origin` is another form of it, for small s."""

    def __init__(
        self,
        integrand: Integrand,
        near_origin: Callable[[], Integrand | None],
        on_narrow: Callable[[acb], None],
    ) -> None:
        self.integrand, self.near_origin = integrand, near_origin
        self.on_narrow = on_narrow  # It is told of each narrow piece that still has no bound.
        self.is_smooth = True  # Until a function turns up that is not known to be holomorphic.

    def continued(self, line: arb, box: acb) -> Continuation | None:
        if not self.is_smooth:
            return None
        try:
            found = self.integrand(Continuation(acb(line), box))
            return Continuation(ball(found), ball(found)) if is_plain(found) else found
        except (Indeterminate, Undefined):
            return None
        except Unsupported:
            self.is_smooth = False
            return None

    def values(self, line: arb) -> acb:
        found = UNKNOWN
        with suppress(Indeterminate):
            found = ball(self.integrand(acb(line)))
        if not line.is_exact() and found.rel_accuracy_bits() < 0:
            with suppress(NoValue):
                found = tighter(found, bounds_of(self.integrand(Interval.of(acb(line)))))
        return found


class Done:
    is_final = True

    def __init__(self, value: acb) -> None:
        self.value = value

    def refined(self, tolerance: arb, goal: int) -> Sequence[Part]:
        return [self]


@lru_cache(maxsize=256)
def legendre_rule(order: int, bits: int) -> list[tuple[acb, arb]]:
    """Nodes on [-1, 1], with their weights."""
    with ctx.workprec(bits + 10):
        pairs = [arb.legendre_p_root(order, place, weight=True) for place in range((order + 1) // 2)]
        pairs += [(x.neg(exact=True), weight) for x, weight in reversed(pairs[: order // 2])]
    return [(acb(x), weight) for x, weight in pairs]


class Piece:
    """A finite range of s, from `low` >= 0 to `high`."""

    def __init__(self, arm: Arm, low: arb, high: arb, depth: int = 0) -> None:
        spend(60)
        self.arm, self.low, self.high, self.depth = arm, low, high, depth
        self.centre, self.radius, self.line = (low + high) / 2, (high - low) / 2, low.union(high)
        self.around = self._within(_ELLIPSES[0])
        self.value = (arm.values(self.line) if self.around is None else self.around.line) * (high - low)
        self.is_final = not self.radius > 16 * (self.centre.rad() + self.centre * arb(2) ** -ctx.prec)

    def _within(self, rho: int) -> Continuation | None:
        wide, high = (self.radius * fmpq(rho * rho + way, 2 * rho) for way in (1, -1))
        return self.arm.continued(
            self.line, acb(self.centre + arb(0, wide.abs_upper()), arb(0, high.abs_upper()))
        )

    def refined(self, tolerance: arb, goal: int) -> Sequence[Part]:
        if self.around is not None and (value := self._gauss(self.around, tolerance, goal)) is not None:
            return [Done(tighter(value, self.value))]
        if not self.value.is_finite() and self.radius < self.centre * 2.0**-14:
            self.arm.on_narrow(acb(self.centre + arb(0, (16 * self.radius).abs_upper())))
        if self.low.is_zero():  # A layer at the origin may be thin beyond the reach of halving.
            cut = self.high * arb(2) ** -max(1, self.depth - 3)
        else:
            cut = (self.low * self.high).sqrt() if self.high > 3 * self.low else self.centre
        depth = self.depth + 1
        return [Piece(self.arm, self.low, cut.mid(), depth), Piece(self.arm, cut.mid(), self.high, depth)]

    def _gauss(self, around: Continuation, tolerance: arb, goal: int) -> acb | None:
        """With |f| <= M inside the ellipse, n nodes err by at most 64 M / (15 (rho - 1) rho^(2n - 1))."""
        sample = self.arm.values((self.centre + self.radius * 0.3819).mid())
        if not sample.is_finite():
            return None
        own = (abs(sample) * arb(2) ** -goal + sample.rad()) * self.radius
        wanted = max(log2(tolerance), log2(own))
        best: tuple[float, int, arb] | None = None
        found: Continuation | None = around
        for rho in _ELLIPSES:
            if found is None or (rho != _ELLIPSES[0] and (found := self._within(rho)) is None):
                break
            size = found.box.abs_upper() * self.radius * 64 * rho / (15 * (rho - 1))
            order = (log2(size) - wanted) / (2 * math.log2(rho)) if wanted > -math.inf else math.inf
            if best is not None and not order < best[0]:
                break
            best = (order, rho, size)
            if not 10 < order < goal + 30:
                break
        if best is None or not best[0] <= min(goal / 2 + 12, _MOST_NODES):
            return None
        stride = 2 ** max(1, int(max(best[0], 1)).bit_length() - 3)  # Few orders, so that rules are reused.
        order, rho, size = stride * math.ceil(max(best[0], 1) / stride), best[1], best[2]
        total = self._rule(order)
        if error_log2(total) > wanted + 8:  # Cancellation in the integrand has cost digits.
            with ctx.workprec(2 * ctx.prec):
                total = self._rule(order)
        total += disc(size / arb(rho) ** (2 * order))
        return None if not total.is_finite() else acb(total.real) if is_real(around.line) else total

    def _rule(self, order: int) -> acb:
        spend_on_elementary(6 * order)
        spend_on_special(order * order / 20 if ctx.prec > 600 else 0)  # Such rules are seldom in the cache.
        f, centre, radius = self.arm.integrand, (self.low + self.high) / 2, (self.high - self.low) / 2
        return ball(sum(f(centre + radius * x) * w for x, w in legendre_rule(order, ctx.prec)) * radius)


class End:
    """The range s > `start` or, unless `is_far`, 0 < s < 1/`start`. It is expanded for t > `start`."""

    is_final = False

    def __init__(self, arm: Arm, start: fmpq, is_far: bool, goal: int) -> None:
        self.arm, self.start, self.is_far = arm, start, is_far
        self.divergence: Divergent | None = None
        self.expansion: Expansion | None = None
        self.is_hopeless = self.is_unsettled = False
        self.value = UNKNOWN if is_far else self._by_range()
        try:
            self.expansion = self._expanded(goal)
            self.value = tighter(tails.total(self.expansion, start, arb(0)), self.value)
        except Divergent as error:
            if not error.certified or self.expansion is not None:
                raise
            self.divergence, self.value, self.is_final = error, acb(0), True
        except Indeterminate as error:
            self.is_unsettled = isinstance(error, Unsettled)
        except (Unsupported, Undefined):
            self.is_hopeless = True

    def _by_range(self) -> acb:
        return self.arm.values(between(0, 1 / self.start).real.nonnegative_part()) / self.start

    def _expanded(self, goal: int) -> Expansion:
        if not self.is_far and (shifted := self.arm.near_origin()) is not None:
            with suppress(Unsupported):
                return self._expansion_of(shifted, goal)
        return self._expansion_of(self.arm.integrand, goal)

    def _expansion_of(self, f: Integrand, goal: int) -> Expansion:
        def expanded(length: int) -> Expansion:
            t = large_variable(self.start, length)
            return t.ray.lifted(f(t) if self.is_far else f(1 / t) / (t * t))

        found = expanded(min(3 + goal // 32, 12) + (log2(self.start) > 10) * 3)
        if found.rest and any(m.phase for m in found.terms):  # Waves make a long range dear.
            found = expanded(min(goal // 6 + 3, 24))
        tails.require_convergence(found, "integral")
        return found

    def refined(self, tolerance: arb, goal: int) -> Sequence[Part]:
        reach = int(log2(self.start))
        if self.expansion is not None:
            for step in (step for step in (1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32) if step <= 4 * reach):
                later = self.start * 2**step
                if tails.remainder(self.expansion, later).rad() <= tolerance:
                    value = tails.total(self.expansion, later, tolerance)
                    if value.rad() <= 16 * tolerance + abs(value) * arb(2) ** -goal:
                        return [self._up_to(later), Done(value)]
        if reach > _FARTHEST_BITS or (
            self.is_hopeless and not self.value.is_finite() and reach > 20 * (not self.is_far)
        ):
            raise Unsupported("no bound on an end of the integral is known")
        later = self.start * self.start
        return [self._up_to(later), End(self.arm, later, self.is_far, goal)]

    def _up_to(self, later: fmpq) -> Piece:
        ends = (self.start, later) if self.is_far else (1 / later, 1 / self.start)
        return Piece(self.arm, *map(arb, ends))


def _is_known_far_out(part: Part) -> bool:
    """Whether it is an end whose behaviour is known, but sets in beyond the reach of any quadrature."""
    if not isinstance(part, End):
        return False
    u, is_remote = part.expansion, log2(part.start) > 64
    if u is None:
        return part.is_unsettled and is_remote
    has_one_sign = not any(m.phase for m in u.terms) and not u.eventual_bounds().contains(0)
    return has_one_sign and (is_remote or not part.value.is_finite())


def refine(parts: Sequence[Part], arms: Sequence[Arm], goal: int, deadline: float) -> Bound:
    """The total of the parts, once it has `goal` bits beside the largest, or the work reaches `deadline`."""
    heap: list[tuple[float, int, Part]] = []
    total, size, order = acb(0), -math.inf, count()
    divergences: list[Divergent] = []
    sharp = True
    while True:
        for part in parts:
            if part.value.is_finite():
                size = max(size, log2(part.value if isinstance(part, Done) else part.value.abs_lower()))
            if isinstance(part, End) and part.divergence:
                divergences.append(part.divergence)
            if part.is_final:
                total += part.value
            else:
                heapq.heappush(heap, (-error_log2(part.value), -next(order), part))
        if not total.is_finite():
            raise Unsupported("the integrand has a singularity that no bound is known for")
        error = -heap[0][0] if heap else -math.inf
        is_smooth = all(arm.is_smooth for arm in arms)
        if error <= size - goal or (divergences and error < math.inf):
            break
        if spent() > deadline or (not is_smooth and error <= size - _RANGE_BITS - math.log2(len(heap))):
            sharp = False
            break
        tolerance = arb(0) if size == -math.inf else arb(2) ** int(size - goal)
        top = heapq.heappop(heap)[2]
        try:
            parts = top.refined(tolerance, goal)
        except Unsupported:
            if not top.value.is_finite():
                if _is_known_far_out(top):
                    raise OutOfReach(_TOO_FAR) from None
                raise
            parts, sharp = [], False
            total += top.value
    total = sum((part.value for *_, part in heap), total)
    if not total.is_finite():
        if any(_is_known_far_out(part) for *_, part in heap):
            raise OutOfReach(_TOO_FAR)
        raise Unsupported("no bound on the integral was found within the work allowed")
    if divergences:
        raise joined(divergences)
    return Bound(total, sharp)
