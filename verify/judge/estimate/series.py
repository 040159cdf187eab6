"""Series and products that have no sharp bound: summed until the terms die away, or else accelerated."""

import math
from contextlib import suppress

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.curve import Bound, Curve
from derivata.verify.judge.enclose.expansions.expansion import Expansion
from derivata.verify.judge.enclose.functions import call
from derivata.verify.judge.enclose.rational_functions import zeros_and_turns
from derivata.verify.judge.enclose.separation import bare
from derivata.verify.judge.enclose.series import finite_product, infinite_product, infinite_sum
from derivata.verify.judge.enclose.switches import switches
from derivata.verify.judge.enclose.symbols import symbols_of
from derivata.verify.judge.enclose.values import (
    ZERO,
    NoValue,
    Number,
    Undefined,
    Unsupported,
    Value,
    ball,
    error_log2,
    is_zero,
    log2,
    midpoint,
    widened,
)
from derivata.verify.judge.estimate.acceleration import extrapolate
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.work import SECOND, guarded

_MOST_TERMS = 4000
_QUIET_RUN = 12
_NO_SUM = "the series could not be summed"
_IRREGULAR = (sp.floor, sp.ceiling, sp.frac, sp.Mod, sp.sign, sp.Heaviside, sp.KroneckerDelta, sp.Piecewise)


def estimated_sum(curve: Curve, first: int, size: float = -math.inf) -> Bound:
    """Accuracy is relative to the largest term, or to 2**size if that is larger."""
    with suppress(Unsupported):
        return infinite_sum(_with_cancellation(curve), first)
    calm = _last_landmark(curve, first) - first
    if calm > _MOST_TERMS:
        raise Unsupported("the series changes its behaviour too far out")
    irregular = any(part.has(curve.variable) for part in curve.expr.atoms(*_IRREGULAR))
    terms: list[acb] = []
    sizes: list[float] = []
    is_nested = any(curve.variable in symbols_of(part) for part in curve.expr.atoms(sp.Sum, sp.Integral))
    if is_nested and (closed := _closed_form(curve, first)) is not None:
        return Bound(closed)
    trial = calm + min(ctx.prec // 3 + 24, 200) * (1 if is_nested else 2)
    while len(terms) < _MOST_TERMS + calm:
        for _ in range(_QUIET_RUN):
            terms.append(_term(curve, first + len(terms), size - ctx.prec))
            sizes.append(log2(terms[-1]))
            size = max(size, sizes[-1])
        # Terms that a test has switched off say nothing of those that it lets through.
        recent = sizes[len(sizes) // 2 :] if irregular else sizes[-_QUIET_RUN:]
        is_quiet = max(recent) <= size - ctx.prec + 6 and (not irregular or max(recent) > -math.inf)
        if is_quiet and len(terms) > calm + _QUIET_RUN:
            rest = arb(2) ** int(size - ctx.prec + 18) if size > -math.inf else ZERO
            return Bound(widened(sum(terms, acb(0)), rest))
        if len(terms) >= trial:
            if not irregular and (value := _accelerated(terms[calm:], sizes[calm:])) is not None:
                return Bound(sum(terms[:calm], value))
            if max(sizes[-_QUIET_RUN:]) > size - 12 and (is_nested or len(terms) > calm + 600):
                break
            trial = calm + 4 * (trial - calm)
    raise Unsupported(_NO_SUM)


def _with_cancellation(curve: Curve) -> Curve:
    """In its expansions, a coefficient that balls cannot tell from zero is taken to be zero."""

    def term(n: Number) -> Number:
        u = curve(n)
        if not isinstance(u, Expansion):
            return u
        kept = [(m, c) for m, c in u.terms.items() if not (ball(c).contains(0) and log2(c) < -ctx.prec / 2)]
        if len(kept) == len(u.terms):
            raise Unsupported(_NO_SUM)
        return u.ray.sum(kept, u.rests, u.real)

    return curve.derived(term)


def _closed_form(curve: Curve, first: int) -> Value | None:
    """The sum with SymPy's closed forms for the finite sums inside it, if they reproduce the first terms."""
    inner = [part for part in curve.expr.atoms(sp.Sum) if not part.has(sp.oo, -sp.oo)]
    forms = guarded(SECOND // 2, lambda: {part: part.doit() for part in inner})
    if not curve.is_literal or not forms or any(form.has(sp.Sum) for form in forms.values()):
        return None
    closed = curve.like(replaced(curve.expr, forms))
    with suppress(NoValue):
        pairs = [(ball(curve(fmpq(n))), ball(closed(fmpq(n)))) for n in range(first, first + 24)]
        if all(new.is_finite() and old.overlaps(new) for old, new in pairs):
            return curve.constant(bare(sp.Sum, closed.expr, sp.Tuple(curve.variable, first, sp.oo)))
    return None


def _accelerated(terms: list[acb], sizes: list[float]) -> acb | None:
    if len(terms) > 500 or max(sizes[-12:]) >= max(sizes[:24]):  # Pairs can cancel though terms do not fall.
        return None
    pairs = [one + other for one, other in zip(terms[::2], terms[1::2], strict=False)]
    return extrapolate(terms) or extrapolate(pairs)


def _term(curve: Curve, n: int, floor: float) -> acb:
    """The precision is raised until cancellation no longer shows above 2**floor."""
    wanted = ctx.prec
    for factor in (1, 2, 4):
        with ctx.workprec(factor * wanted):
            term = ball(curve(fmpq(n)))
        if term.is_finite() and error_log2(term) <= max(log2(term) - wanted * 2 // 3, floor + 8):
            break
    if not term.is_finite():
        raise Unsupported("a term of the series could not be enclosed")
    return term


def _last_landmark(curve: Curve, first: int) -> int:
    """An index past the zeros and turning points of the summand's rational parts."""
    marks: list[Value] = []
    for switch in switches(curve.expr, curve.variable):
        if curve.knows(switch):
            marks += zeros_and_turns(switch, curve.variable, curve.constant, True) or []
    places = [int(midpoint(abs(ball(mark))).floor()) + 1 for mark in marks if log2(mark) < 1e4]
    return max([first, *places])


def estimated_product(curve: Curve, first: int) -> Bound:
    """The first factors, times the exponential of the sum of the others' logarithms."""
    logarithm = curve.derived(lambda n: call("log", curve(n)))
    with suppress(Unsupported):
        return infinite_product(curve, first, _with_cancellation(logarithm))
    start = min(_last_landmark(curve, first), first + _MOST_TERMS) + 16
    head = finite_product(curve, first, start - 1)
    if is_zero(head):
        return Bound(ZERO)
    try:
        rest = estimated_sum(logarithm, start, size=0)
    except Undefined:
        raise Unsupported("the product could not be formed") from None
    return Bound(head * call("exp", rest.value))
