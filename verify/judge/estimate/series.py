"""Sums and products, finite and infinite."""

import math
from contextlib import suppress
from functools import partial
from itertools import pairwise

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.elementary import exp
from derivata.verify.judge.enclose.landmarks import real_part
from derivata.verify.judge.enclose.tree import is_holomorphic
from derivata.verify.judge.enclose.values import (
    EXACT_BITS,
    ONE,
    ZERO,
    Divergent,
    NoValue,
    Undefined,
    Unsupported,
    Value,
    auxiliary,
    ball,
    error_log2,
    is_real,
    is_zero,
    log2,
    widened,
)
from derivata.verify.judge.estimate.acceleration import extrapolate
from derivata.verify.judge.estimate.approach import revives
from derivata.verify.judge.estimate.curve import OPERATORS, Curve
from derivata.verify.judge.estimate.integral import integrate, may_yet_fall, persists, total_of
from derivata.verify.judge.estimate.reciprocal import reciprocal_tail
from derivata.verify.judge.estimate.roughness import last_rough_place, peaks
from derivata.verify.judge.estimate.summand import (
    has_unseen_steps,
    last_landmark,
    majorant,
    moving_steps,
    repeats,
)
from derivata.verify.judge.estimate.tails import NO_SUM, gregory_correction, wave_tail
from derivata.verify.judge.estimate.waves import amplitude_curve, by_frequency
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.timer import attempt, check

_MOST_TERMS = 30_000  # Of an infinite series, or of a finite one before a quicker way is tried.
_MOST_FINITE_TERMS = 2_000_000
_QUIET_RUN = 12
_LATE_CHANGE = "the series changes its behaviour too far out"


def finite_sum(curve: Curve, first: int, last: int) -> Value:
    if last - first > _MOST_TERMS and (value := _long_sum(curve, first, last)) is not None:
        return value
    total: Value = ZERO
    for n in _indices(first, last):
        total = _bounded(total + curve(fmpq(n)))
    return total


def finite_product(curve: Curve, first: int, last: int) -> Value:
    if last - first > _MOST_TERMS and (value := _long_product(curve, first, last)) is not None:
        return value
    total: Value = ONE
    for n in _indices(first, last):
        total = _bounded(total * curve(fmpq(n)))
    return total


def _indices(first: int, last: int) -> range:
    if last - first > _MOST_FINITE_TERMS:
        raise Unsupported("there are too many terms")
    check()
    return range(first, last + 1)


def _bounded(value: Value) -> Value:
    return acb(value) if type(value) is fmpq and value.height_bits() > EXACT_BITS else value


def infinite_product(curve: Curve, first: int) -> Value:
    """The first factors, times the exponential of the sum of the others' logarithms."""
    if (rule := reciprocal_tail(curve, first)) is not None:
        return finite_product(curve, first, rule[0] - 1) * rule[1]
    start = min(last_landmark(curve, first), first + _MOST_TERMS) + 16
    head = finite_product(curve, first, start - 1)
    if is_zero(head):
        return ZERO
    try:
        return head * exp(infinite_sum(curve.like(sp.log(curve.expr, evaluate=False)), start, size=0))
    except Divergent as error:
        if error.sign < 0:
            return widened(ZERO, ZERO)
        if error.sign > 0 and is_real(head) and not ball(head).contains(0):
            raise Divergent("the product diverges", 1 if ball(head).real > 0 else -1) from None
        raise Unsupported("the product could not be formed") from None
    except Undefined:
        raise Unsupported("the product could not be formed") from None


def infinite_sum(curve: Curve, first: int, size: float = -math.inf) -> Value:
    """Add terms while they fall quickly; otherwise sum the tail by a formula, or extrapolate.

    Accuracy is relative to the largest term, or to 2**size if that is larger.
    """
    if curve.has_far_scale and len(parts := curve.parts()) > 1:
        # One part may peak far out, unseen behind the others. Parts that diverge may still cancel.
        with suppress(Divergent), auxiliary():
            return sum((_whole_sum(part, first, size) for part in parts), ZERO)
    return _whole_sum(curve, first, size)


def _whole_sum(curve: Curve, first: int, size: float) -> Value:
    series = _Series(curve, first, size)
    calm = last_landmark(curve, first)
    if (value := series.run_past(calm)) is not None:
        return value
    if series.terms_needed() < 3000 and (value := series.run(0, 4000)) is not None:
        return value
    if _is_analytic(curve) and persists(curve):
        if may_yet_fall(curve):
            raise Unsupported(_LATE_CHANGE)
        far = [ball(curve.sharp(partial(fmpq, 10**150 + step))) for step in range(24)]
        signs = {
            0 if not is_real(term) else 1 if term.real > 0 else -1 if term.real < 0 else 0 for term in far
        }
        raise Divergent("the terms of the series do not tend to zero", signs.pop() if len(signs) == 1 else 0)
    with auxiliary():
        rough = last_rough_place(curve, first)
    if rough > calm and (value := series.run_past(calm := rough)) is not None:
        return value
    for method in (series.with_smooth_tail, partial(series.extrapolated, calm - first)):
        if (value := method()) is not None:
            return value
    if not curve.is_nested and (value := series.run(0, _MOST_TERMS) or series.roughly()) is not None:
        return value
    with auxiliary():
        if curve.is_nested and (closed := _closed_form(curve, first)) is not None:
            return widened(infinite_sum(closed, first), ZERO)
    raise Unsupported(NO_SUM)


def _closed_form(curve: Curve, first: int) -> Curve | None:
    """SymPy's closed form for the sums inside a summand, if it reproduces the first terms."""
    expr = attempt(1.0, lambda: rebuild(curve.expr, {curve.variable: _index(first)}).doit())
    if expr is None or expr.has(*OPERATORS, sp.zoo, sp.nan, sp.oo, -sp.oo):
        return None
    closed = Curve(expr, _index(first), curve.scope)
    pairs = [(ball(curve(fmpq(n))), ball(closed(fmpq(n)))) for n in range(first, first + 24)]
    return closed if all(new.is_finite() and old.overlaps(new) for old, new in pairs) else None


def _index(first: int) -> sp.Symbol:
    return sp.Symbol("the index", positive=True) if first > 0 else sp.Symbol("the index")


def _is_analytic(curve: Curve) -> bool:
    return is_holomorphic(curve.expr, curve.variable)


class _Series:
    """The terms of an infinite series so far."""

    def __init__(self, curve: Curve, first: int, size: float) -> None:
        self._curve, self._first = curve, first
        self._terms: list[Value] = []
        self._sizes: list[float] = []
        self._largest = size

    def _extend(self, count: int) -> None:
        for n in range(self._first + len(self._terms), self._first + count):
            term = self._curve.sharp(partial(fmpq, n), self._largest - ctx.prec, 4 * ctx.prec)
            self._terms.append(term)
            self._sizes.append(log2(term))
            if self._sizes[-1] == math.inf:
                raise Unsupported("a term of the series could not be enclosed")
            self._largest = max(self._largest, self._sizes[-1])

    def _total(self, count: int | None = None) -> acb:
        with ctx.extraprec(16):
            return sum(self._terms[:count], acb(0))

    def run(self, fewest: int, most: int) -> acb | None:
        """The sum, if within `most` terms they become negligible and stay so wherever they are probed."""
        fewest = max(fewest, len(self._terms))
        while len(self._terms) < most:
            check()
            self._extend(len(self._terms) + _QUIET_RUN)
            floor = self._largest - ctx.prec + 6
            if len(self._terms) >= fewest + _QUIET_RUN and max(self._sizes[-_QUIET_RUN:]) <= floor:
                loud = self._next_loud(floor)
                if loud is None:
                    loud = self._far_loud(floor)
                if loud is None:
                    rest = arb(2) ** int(floor + 12) if floor > -math.inf else ZERO
                    return widened(self._total(), rest)
                fewest = loud
        return None

    def run_past(self, calm: int) -> acb | None:
        """The same, with terms enough beyond the index `calm` for a tail formula to start from."""
        count = calm - self._first
        if count > _MOST_TERMS:
            raise Unsupported(_LATE_CHANGE)
        return self.run(count, count + (ctx.prec if self._curve.is_nested else 2 * ctx.prec))

    def _next_loud(self, floor: float) -> int | None:
        """The place of a later term that is not negligible, looked for at growing distances."""
        count, curve = len(self._terms), self._curve
        doublings = 40 if _is_analytic(curve) else 2 if curve.is_nested else 7
        # Terms that a step or a test has switched off say nothing of those that it lets through.
        if -math.inf in self._sizes[-_QUIET_RUN:] and moving_steps(curve):
            curve = majorant(curve)
        for step in range(1, 2 * doublings):
            place = int(count * 2 ** (step / 2))
            allowed = floor + 10 - step / 2
            try:
                if any(
                    curve.size(fmpq(self._first + place + k), allowed) > allowed
                    for k in range(2 if step > 6 else 4)
                ):
                    return place if curve.size(fmpq(self._first + place), allowed) < math.inf else None
            except Unsupported:
                return None
        return None

    def _far_loud(self, floor: float) -> int | None:
        """The same for the places that the summand's form points to. It raises if they are out of reach."""
        curve, end = self._curve, self._first + len(self._terms)
        loud = None
        for place in [] if curve.is_nested else peaks(curve, self._first):
            with suppress(NoValue):
                if place >= end and floor + 10 < curve.size(fmpq(place), floor) < math.inf:
                    loud = place - self._first
        reached = log2(fmpq(abs(end) + 1))
        if (loud or 0) > _MOST_TERMS or (loud is None and revives(curve, None, 1, reached, floor + 12)):
            raise Unsupported(_LATE_CHANGE)
        return loud

    def terms_needed(self) -> float:
        """How many terms direct summation would take, if they went on falling at their present ratio."""
        count = len(self._sizes)
        earlier, now = max(self._sizes[count // 2 - 6 : count // 2]), max(self._sizes[-6:])
        if earlier - now < 12:
            return math.inf
        return count + (now - self._largest + ctx.prec) * (count / 2) / (earlier - now)

    def with_smooth_tail(self) -> Value | None:
        """Split the summand into waves, and sum each one's tail from its differences."""
        with auxiliary():
            groups = by_frequency(self._curve, wrap=True) if _is_analytic(self._curve) else None
        if groups is None:
            return None
        slowest = min(
            (float(abs(1 - (acb(0, 1) * omega).exp())) for omega, _ in groups if not omega.is_zero()),
            default=1,
        )
        count = max(len(self._terms), int(min(2 * ctx.prec / max(slowest, 1e-9), 10 * _MOST_TERMS)))
        if count > _MOST_TERMS:
            return None
        self._extend(count)
        start = self._first + count
        tails = [
            partial(wave_tail, amplitude_curve(self._curve, amplitude), omega, start)
            for omega, amplitude in groups
        ]
        try:
            with auxiliary():
                total = self._total() + total_of(tails)
        except Unsupported:
            return None
        return real_part(total) if all(map(is_real, self._terms[-9:])) and total.imag.contains(0) else total

    def extrapolated(self, skip: int) -> acb | None:
        """Levin's transform of the terms, taken in blocks long enough to cover any repeating pattern."""
        if self._curve.has_far_scale or has_unseen_steps(self._curve, self._first + skip):
            return None
        blocks = min(ctx.prec // 3 + 24, 200)
        for length in (1, 2) if self._curve.is_nested else (1, 2, 12, 60):
            if not repeats(self._curve, length):
                continue
            self._extend(skip + length * blocks)
            tail = self._terms[skip : skip + length * blocks]
            # Blocks can cancel although the terms themselves do not fall.
            if max(self._sizes[skip + len(tail) - 12 : skip + len(tail)]) >= max(
                self._sizes[skip : skip + 24]
            ):
                return None
            with ctx.extraprec(ctx.prec):
                sums = [sum(tail[place : place + length], ZERO) for place in range(0, len(tail), length)]
            if (value := extrapolate(sums)) is not None:
                return self._total(skip) + value
        return None

    def roughly(self) -> acb | None:
        """For irregular terms: the partial sum, with the tail bounded by how their absolute values fall."""
        count = len(self._terms)
        masses = [
            sum((abs(ball(term)) for term in self._terms[count >> k + 1 : count >> k]), arb(0))
            for k in range(4)
        ]
        if self._curve.has_far_scale or not all(
            later < 0.72 * earlier for later, earlier in pairwise(masses)
        ):
            return None
        return widened(self._total(), 6 * masses[0])


def _long_sum(curve: Curve, first: int, last: int) -> Value | None:
    """A smooth summand over a long range, as a corrected integral or, if it alternates, as two tails."""
    start = last_landmark(curve, first) + 2 * ctx.prec
    groups = by_frequency(curve, wrap=False) if _is_analytic(curve) else None
    if groups is None:
        return None
    try:
        start = max(start, last_rough_place(curve, first, last) + 2 * ctx.prec)
        if not start < last or start - first > _MOST_TERMS:
            return None
        if all(omega.is_zero() for omega, _ in groups):
            ends = gregory_correction(curve, start) - gregory_correction(curve, last + 1)
            rest = ends + integrate(curve, fmpq(start), fmpq(last + 1))
        elif all(omega.overlaps(acb.pi()) for omega, _ in groups) and not curve.has_far_scale:
            waves = [(amplitude_curve(curve, amplitude), omega) for omega, amplitude in groups]
            rest = sum((wave_tail(*wave, start) - wave_tail(*wave, last + 1) for wave in waves), acb(0))
            rest = real_part(rest) if is_real(curve(fmpq(start))) and rest.imag.contains(0) else rest
        else:
            return None
        value = finite_sum(curve, first, start - 1) + rest
    except NoValue:
        return None
    return value if error_log2(value) < log2(value) - ctx.prec / 3 else None


def _long_product(curve: Curve, first: int, last: int) -> Value | None:
    try:
        logarithm = _long_sum(curve.like(sp.log(curve.expr, evaluate=False)), first, last)
    except NoValue:
        return None
    return None if logarithm is None else exp(logarithm)
