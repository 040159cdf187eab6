"""The limit of a slowly converging series, from its first terms."""

import math
from collections.abc import Sequence
from itertools import accumulate

from flint import acb, arb, ctx

from derivata.verify.judge.enclose.values import Value, ball, error_log2, log2, widened

_FEWEST_BITS = 30


def extrapolate(terms: Sequence[Value]) -> acb | None:
    """Levin's u-transform of the partial sums, or None unless three different windows of them agree.

    The terms must fall fast enough to converge, since the transform also sums divergent series.
    """
    values = [ball(term) for term in terms]
    if any(value.contains(0) for value in values[len(values) // 8 :]) or not _falls(values):
        return None
    best = None
    with ctx.extraprec(4 * len(values)):
        sums = list(accumulate(values))
        start = len(values) // 8
        for order in range(8, len(values) - 2 * start, 4):
            windows = ((2 * start, order), (start, order), (2 * start, order - 3))
            first, *others = (_levin(values, sums, *window) for window in windows)
            error = max((abs(first - other).abs_upper() for other in others), key=log2)
            if first.is_finite() and error.is_finite() and (best is None or error < best[1]):
                best = (first, error)
    size = max(map(log2, sums))
    if best is None or max(log2(best[1]), error_log2(best[0])) > size - _FEWEST_BITS:
        return None
    return widened(best[0], 16 * best[1] + abs(best[0]) * arb(2) ** (8 - ctx.prec))


def _falls(values: Sequence[acb]) -> bool:
    """Faster than 1/n if the terms keep their direction, and like some power of n otherwise."""
    count = len(values)
    far, middle, near = (float(abs(values[count * share // 4 - 1]).log()) for share in (4, 2, 1))
    exponents = [(middle - far) / math.log(2), (near - middle) / math.log(2)]
    # A shift of the index bends the exponent by O(1/n), which this removes.
    exponent = min(exponents[0], 2 * exponents[0] - exponents[1])
    turn = values[-1] / values[-2]
    return exponent > (1.1 if abs(turn.arg()) < 0.1 else 0.1)


def _levin(values: Sequence[acb], sums: Sequence[acb], start: int, order: int) -> acb:
    top = bottom = acb(0)
    for step in range(order + 1):
        n = start + step
        weight = (-1) ** step * math.comb(order, step) * (n + 1) ** (order - 2) / values[n]
        top, bottom = top + weight * (sums[n] - sums[start]), bottom + weight
    return sums[start] + top / bottom
