"""Derivatives by finite differences at high precision, which owe nothing to SymPy's rules."""

import math

from flint import acb, arb, ctx

from derivata.verify.judge.calculus.curve import Curve
from derivata.verify.judge.evaluate.values import (
    UNKNOWN,
    Unsupported,
    Value,
    ball,
    error_log2,
    log2,
    widened,
)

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
    fineness = ctx.prec * 2 // 3 if curve.is_nested else ctx.prec - 16
    magnitude = 0 if ball(x).contains(0) else int(log2(x))
    exponent = int(max(min(magnitude, 0) - fineness, error_log2(x) + 6))
    needed = (order + 1) * max(-exponent, 0) + max(magnitude, 0) + 40
    centre = x if error_log2(x) == -math.inf else ball(x).mid()
    with ctx.workprec(needed * 3 // 2 if curve.is_nested else needed):
        first, *others = (
            _quotient(curve, centre, order, stride * arb(2) ** exponent) for stride in (1, -2, 3)
        )
        return widened(first, 8 * sum((abs(first - other) for other in others), arb(0)))


def _quotient(curve: Curve, x: Value, order: int, step: arb) -> acb:
    values = (ball(curve(ball(x) + k * step)) for k in range(order + 1))
    return (
        sum((-1) ** (order - k) * math.comb(order, k) * value for k, value in enumerate(values)) / step**order
    )
