"""Derivatives by finite differences at high precision, which owe nothing to SymPy's rules."""

import math
from functools import lru_cache

import sympy as sp
from flint import acb, arb, ctx

from derivata.verify.judge.enclose.values import (
    UNKNOWN,
    NoValue,
    Unsupported,
    Value,
    ball,
    error_log2,
    log2,
    widened,
)
from derivata.verify.judge.estimate.curve import OPERATORS, Curve

_HIGHEST_ORDER = 40
_MOST_REFINEMENT = 4000  # Bits by which a step may be shortened.


def differentiate(curve: Curve, x: Value, order: int) -> Value:
    """Delta_h^n f(x) / h^n along the real direction, with the spread over h, -2h and 3h as its error.

    At a kink the forward and backward quotients differ, so the ball is wide and decides nothing.
    """
    value = curve(x)
    if order == 0:
        return value
    if not 0 < order <= _HIGHEST_ORDER:
        raise Unsupported(f"a derivative's order must be between 0 and {_HIGHEST_ORDER}")
    if not ball(x).is_finite() or (abs(log2(x)) > 5000 and not ball(x).contains(0)):
        return UNKNOWN
    fineness = ctx.prec * 2 // 3 if curve.is_nested else ctx.prec - 16
    magnitude = 0 if ball(x).contains(0) else int(log2(x))
    centre = x if error_log2(x) == -math.inf else ball(x).mid()
    exponent = _fine_enough(curve, centre, min(magnitude, 0) - fineness, fineness // 2)
    if exponent is None:
        return UNKNOWN
    exponent = int(max(exponent, error_log2(x) + 6))
    needed = (order + 1) * max(-exponent, 0) + max(magnitude, 0) + 40
    with ctx.workprec(needed * 3 // 2 if curve.is_nested else needed):
        first, spread = _estimate(curve, centre, order, exponent)
        # The quotients of x |x|^0.001 at 0 lie close together, but far from their limit.
        doubtful = spread > abs(first) * arb(2) ** (-3 * fineness // 4)
        if doubtful and _estimate(curve, centre, order, exponent + 16)[1] < 4 * spread:
            return UNKNOWN
        return widened(first, 8 * spread)


def _estimate(curve: Curve, x: Value, order: int, exponent: int) -> tuple[acb, arb]:
    first, *others = (_quotient(curve, x, order, stride * arb(2) ** exponent) for stride in (1, -2, 3))
    return first, sum((abs(first - other) for other in others), arb(0))


def _fine_enough(curve: Curve, x: Value, exponent: int, bits: int) -> int | None:
    """log2 of a step over which no inner part moves by over 2**-bits, or None if that is too small to take.

    A longer step would stride over the ripples of sin(2**n x)/2**n.
    """
    parts = [pair for pair in _inner_parts(curve.expr, curve.variable) if curve.knows(pair[0])]
    finest = exponent - _MOST_REFINEMENT
    for _ in range(6):
        with ctx.workprec(ctx.prec - exponent + int(max(log2(x), 0))):
            moved = ball(x) + arb(2) ** exponent
            moves = [_move(curve.like(part), x, moved, relative) for part, relative in parts]
        if (excess := max(moves, default=-math.inf) + bits) <= 0:
            return exponent
        exponent -= int(excess) + bits
        if exponent < finest:
            break
    return None


def _move(part: Curve, x: Value, moved: Value, relative: bool) -> float:
    """log2 of what the part is sure to change by."""
    try:
        before, after = ball(part(x)), ball(part(moved))
    except NoValue:
        return -math.inf
    change = (after - before) / before if relative else after - before
    return log2(change.abs_lower()) if change.is_finite() else -math.inf


@lru_cache(maxsize=500)
def _inner_parts(expr: sp.Expr, x: sp.Symbol) -> tuple[tuple[sp.Expr, bool], ...]:
    """Arguments, exponents and bases, each marked True if it is its relative change that matters."""
    found = [(part, isinstance(call, sp.log)) for call in expr.atoms(sp.Function) for part in call.args]
    for power in expr.atoms(sp.Pow):
        whole = power.exp.is_Integer and power.exp > 0
        found += [] if whole else [(power.exp, False), (power.base, True)]
    plain = (pair for pair in found if isinstance(pair[0], sp.Expr) and pair[0].has(x))
    return tuple({pair for pair in plain if not pair[0].has(*OPERATORS, sp.Derivative)})


def _quotient(curve: Curve, x: Value, order: int, step: arb) -> acb:
    values = (ball(curve(ball(x) + k * step)) for k in range(order + 1))
    return (
        sum((-1) ** (order - k) * math.comb(order, k) * value for k, value in enumerate(values)) / step**order
    )
