"""Derivatives by finite differences at a high precision, where Taylor arithmetic has no bound."""

import math

import sympy as sp
from flint import acb, arb, ctx

from derivata.verify.judge.enclose.curve import Curve
from derivata.verify.judge.enclose.values import UNKNOWN, Unsupported, Value, ball, error_log2, log2, widened

_HIGHEST_ORDER = 40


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
    is_dear = curve.expr.has(sp.Integral, sp.Sum, sp.Product)
    fineness = ctx.prec * 2 // 3 if is_dear else ctx.prec - 16
    magnitude = 0 if ball(x).contains(0) else int(log2(x))
    centre = x if error_log2(x) == -math.inf else ball(x).mid()
    exponent = int(max(min(magnitude, 0) - fineness, error_log2(x) + 6))
    needed = (order + 1) * max(-exponent, 0) + max(magnitude, 0) + 40
    with ctx.workprec(needed * 5 // 4 if is_dear else needed):
        first, spread = _estimate(curve, centre, order, exponent)
        # The quotients of x |x|^0.001 at 0 lie close together, but far from their limit.
        doubtful = spread > abs(first) * arb(2) ** (-3 * fineness // 4)
        if doubtful and _estimate(curve, centre, order, exponent + 16)[1] < 4 * spread:
            return UNKNOWN
        return widened(first, 8 * spread)


def _estimate(curve: Curve, x: Value, order: int, exponent: int) -> tuple[acb, arb]:
    first, *others = (_quotient(curve, x, order, stride * arb(2) ** exponent) for stride in (1, -2, 3))
    return first, sum((abs(first - other) for other in others), arb(0))


def _quotient(curve: Curve, x: Value, order: int, step: arb) -> acb:
    values = (
        ball(curve(x + k * acb(step) if type(x) is acb else x + k * step.fmpq())) for k in range(order + 1)
    )
    return sum((-1) ** (order - k) * math.comb(order, k) * y for k, y in enumerate(values)) / step**order
