"""Sums and products: the first terms one by one, and the tail from the summand's expansion."""

import math
from collections.abc import Callable
from functools import lru_cache

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.block_sums import block_sum
from derivata.verify.judge.enclose.curve import Bound, Curve, allowance, goal_bits
from derivata.verify.judge.enclose.expansions import tails
from derivata.verify.judge.enclose.expansions.elementary import large_variable
from derivata.verify.judge.enclose.expansions.expansion import Expansion
from derivata.verify.judge.enclose.expansions.monomials import EARLIEST, trend
from derivata.verify.judge.enclose.extended import is_plain
from derivata.verify.judge.enclose.functions import call
from derivata.verify.judge.enclose.values import (
    EXACT_BITS,
    ONE,
    UNKNOWN,
    ZERO,
    Divergent,
    Indeterminate,
    NoValue,
    Number,
    OutOfReach,
    Undefined,
    Unsupported,
    ball,
    error_log2,
    is_real,
    is_zero,
    log2,
    tighter,
)
from derivata.verify.judge.work import remaining, spend, spent

_MOST_TERMS = 30_000  # Before a tail.
_MOST_FINITE_TERMS = 2_000_000
_FAR_BITS = 2000
_FEW_TERMS = 500  # These cost about as much as a longer expansion.
_FEW_BITS = 28  # Just enough for agreement to count.
_LONGEST_PERIOD = 120
_JUMPS_AND_KINKS = (
    sp.floor,
    sp.ceiling,
    sp.frac,
    sp.Mod,
    sp.Abs,
    sp.sign,
    sp.Heaviside,
    sp.Max,
    sp.Min,
    sp.Rel,
)


def finite_sum(curve: Curve, first: int, last: int) -> Number:
    if last - first > _MOST_TERMS and (value := _long_sum(curve, first, last)) is not None:
        return value
    total: Number = ZERO
    for n in _indices(first, last):
        total = _shortened(total + curve(fmpq(n)))
    return total


def finite_product(curve: Curve, first: int, last: int) -> Number:
    if last - first > _MOST_TERMS and (value := _long_sum(_logarithm(curve), first, last)) is not None:
        return call("exp", value)
    total: Number = ONE
    for n in _indices(first, last):
        total = _shortened(total * curve(fmpq(n)))
    return total


def _indices(first: int, last: int) -> range:
    if last - first > _MOST_FINITE_TERMS:
        raise Unsupported("there are too many terms")
    return range(first, last + 1)


def _shortened(value: Number) -> Number:
    if type(value) is not fmpq or (bits := value.height_bits()) < 500:
        return value
    spend(bits // 500)
    return acb(value) if bits > EXACT_BITS else value


def _logarithm(curve: Curve) -> Curve:
    return curve.derived(lambda n: call("log", curve(n)))


class _Head:
    """The sum or the product of the terms before `end`. `size` is log2 of what errors are measured by."""

    def __init__(self, curve: Curve, first: int, multiplies: bool) -> None:
        self._curve, self._multiplies = curve, multiplies
        self.first = self.end = first
        self.value, self.size = acb(int(multiplies)), 0.0 if multiplies else -math.inf

    def extend(self, end: int, deadline: float) -> bool:
        """Whether it got that far within the work allowed."""
        while self.end < end and spent() <= deadline:
            term = self._curve(fmpq(self.end))
            if not ball(term).is_finite():
                raise Unsupported("a term of the series has no bound")
            if self._multiplies:
                self.value *= term
            else:
                self.value, self.size = self.value + term, max(self.size, log2(term))
            self.end += 1
            spend(8)
        return self.end >= end


def _expansion(curve: Curve, start: int, length: int, convergent: bool) -> Expansion | None:
    t = large_variable(start, length, is_integer=True)
    try:
        found = t.ray.lifted(curve(t))
        if convergent:
            tails.require_convergence(found, "series")
    except Indeterminate:
        return None
    except Divergent:
        raise
    except Undefined as error:
        raise Unsupported(f"far out in the series, {error}") from None
    return found


def _with_tail(head: _Head, curve: Curve, join: Callable[[acb, acb], acb], last: int | None = None) -> Bound:
    """Lengthen the head until the tail of `curve`, up to `last` if there is one, is known well enough."""
    goal, deadline = goal_bits(), spent() + allowance(3)
    best, start, length = UNKNOWN, max(head.first, 0) + 2 * EARLIEST, 2
    with ctx.extraprec(16):
        while start - head.first <= _MOST_TERMS and head.extend(min(start, head.first + 64), deadline):
            try:
                expansion = _expansion(curve, start, length, last is None)
            except Divergent:
                if not head.extend(start, deadline):  # An earlier term may be undefined, or a factor zero.
                    break
                raise
            if expansion is not None:
                if not head.extend(start, deadline):
                    break
                size = head.size
                tolerance = arb(0) if abs(size) == math.inf else arb(2) ** int(size - goal)
                head.extend(_enough_terms(expansion, head.first, tolerance), deadline)
                tail = tails.total(expansion, fmpq(head.end), tolerance)
                if last is not None:
                    tail -= tails.total(expansion, fmpq(last + 1), tolerance)
                best = tighter(join(head.value, tail), best)
                if error_log2(tail) <= max(size, log2(tail)) - goal + 8 and tail.is_finite():
                    return Bound(best)
                if (
                    head.end - head.first > _FEW_TERMS
                    and best.is_finite()
                    and _is_irregular(curve, expansion)
                ):
                    # More terms improve a mere majorant slowly, so the aim is a few digits only.
                    few_digits = tolerance * arb(2) ** max(goal - _FEW_BITS, 0)
                    if last is None:
                        head.extend(_enough_terms(expansion, head.first, few_digits, _MOST_TERMS), deadline)
                        tail = tails.total(expansion, fmpq(head.end), tolerance)
                        best = tighter(join(head.value, tail), best)
                    break
                # More orders are dear, and gain nothing until the first ones fall off.
                if _has_settled(expansion) or start - head.first > 4 * _FEW_TERMS:
                    length = min(goal // 8 + 3 + (length > 8) * 6, 28)
                count = start - head.first
                start = max(
                    head.end, head.first + (min(4 * count, _MOST_TERMS) if count < _MOST_TERMS else 2 * count)
                )
            else:
                start, length = start + (start - head.first), min(length + 1, 8)
        if not best.is_finite() and last is None and _is_beyond_estimates(curve):
            raise OutOfReach("the series changes its behaviour too far out")
    if not best.is_finite():
        raise Unsupported("no bound on the tail of the series was found")
    return Bound(best, False)


def _enough_terms(u: Expansion, first: int, tolerance: arb, reach: int = 0) -> int:
    """An index past which the remainder is negligible; the expansion's own start if none is near."""
    start = int(u.ray.start.p)
    reach = reach or (_FEW_TERMS if u.ray.length <= 8 else min(8 * (start - first), _MOST_TERMS))
    if not tails.remainder(u, u.ray.start).is_finite():  # The terms have yet to peak.
        reach = _MOST_TERMS
    steps = (step for step in (0, *(c * 2**k for k in range(3, 14) for c in (2, 3))) if step <= reach)
    return start + next((n for n in steps if tails.remainder(u, u.ray.start + n).rad() <= tolerance), 0)


def _has_settled(u: Expansion) -> bool:
    """Whether its remainder is already smaller than its first term."""
    parts = [abs(c * m.at(u.ray.start)) for m, c in [*u.terms.items()][:1] + u.rests]
    return len(parts) < 2 or not parts[1].abs_upper() > parts[0]


def _is_irregular(curve: Curve, near: Expansion) -> bool:
    far = None if near.terms else _expansion(curve, 2**64, near.ray.length, False)
    return far is not None and not far.terms and far.rest is not None


def _is_beyond_estimates(curve: Curve) -> bool:
    """Whether the terms settle only far out, or never stop coming near poles. The first ones then mislead."""
    t = large_variable(2**_FAR_BITS, 4, is_integer=True)
    try:
        u = t.ray.lifted(curve(t))
    except Indeterminate:
        return True
    try:
        tails.require_convergence(u, "series")
    except Divergent:
        return True
    except Indeterminate:
        return False
    return tails.total(u, t.ray.start, arb(0)).is_finite()


def infinite_sum(curve: Curve, first: int) -> Bound:
    period = _period(curve.expr, curve.variable)
    if period > 1:
        try:
            blocks = _in_blocks(curve, first, period)
            found = _with_tail(_Head(blocks, 0, False), blocks, acb.__add__)
            if found.sharp:
                return found
        except Unsupported:
            pass
    return _with_tail(_Head(curve, first, False), curve, acb.__add__)


def _in_blocks(curve: Curve, first: int, period: int) -> Curve:
    """Terms a period apart have one expansion. They may be grouped only if they tend to zero."""

    def block(k: Number) -> Number:
        terms = [curve(k * period + (first + place)) for place in range(period)]
        if not is_plain(k):
            sizes = [u.leading for u in map(k.ray.lifted, terms) if u.terms or u.rest]
            if any(trend(size) != -1 for size in sizes):
                raise Unsupported("the terms of the series are not shown to tend to zero")
            if any(u.rest and not u.terms for u in map(k.ray.lifted, terms)) and k.ray.length > 2:
                raise Unsupported("the steps of the series do not repeat")
        return sum(terms, ZERO)

    return curve.derived(block)


@lru_cache(maxsize=500)
def _period(expr: sp.Expr, n: sp.Symbol) -> int:
    """A guess at the period of the floors, remainders and kinks. No bound rests on it."""
    period = 1
    for part in sp.preorder_traversal(expr):
        if (isinstance(part, _JUMPS_AND_KINKS) or type(part).__name__ == "gcd") and part.has(n):
            divisors = [number.q for number in part.atoms(sp.Rational)]
            divisors += [
                power.base.p for power in part.atoms(sp.Pow) if power.base.is_Integer and power.exp == -1
            ]
            if isinstance(part, sp.Mod) or type(part).__name__ == "gcd":
                divisors += [number.p for number in part.args if number.is_Integer]
            turns = 2 if part.has(sp.pi) else 1
            period = math.lcm(period, turns * math.lcm(*filter(None, divisors)))
    return period if period <= _LONGEST_PERIOD else 1


def infinite_product(curve: Curve, first: int, logarithm: Curve | None = None) -> Bound:
    """The first factors, times the exponential of the sum of the others' logarithms."""
    head = _Head(curve, first, True)
    try:
        return _with_tail(head, logarithm or _logarithm(curve), lambda product, rest: product * rest.exp())
    except Divergent as error:
        if is_zero(head.value) or error.sign < 0:
            return Bound(ZERO)
        if error.sign > 0 and is_real(head.value) and not head.value.contains(0):
            raise Divergent("the product diverges", 1 if head.value.real > 0 else -1, True) from None
        raise Unsupported("no bound on the product was found") from None


def _long_sum(curve: Curve, first: int, last: int) -> Number | None:
    if not all(map(is_plain, curve.parameters)):
        return None
    head = _Head(curve, first, False)
    crude = None
    try:
        found = _with_tail(head, curve, acb.__add__, last)
        if head.end <= last and found.sharp:
            return found.value
        crude = found.value if head.end <= last else None
    except NoValue as error:
        if isinstance(error, Undefined) and curve.is_literal and head.end <= last:
            raise
    try:
        if not _is_affordable(curve, first, last) and (total := block_sum(curve, first, last)) is not None:
            return total if crude is None else tighter(total, crude)
    except NoValue as error:
        if isinstance(error, Undefined) and curve.is_literal:
            raise
    return crude if last - first > _MOST_FINITE_TERMS else None


def _is_affordable(curve: Curve, first: int, last: int) -> bool:
    """Whether the work that is left would pay for every term."""
    started = spent()
    curve(fmpq(last))
    return last - first <= min(_MOST_FINITE_TERMS, remaining() / (2 * max(spent() - started, 1)))
