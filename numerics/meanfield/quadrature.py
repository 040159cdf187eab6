"""Integrate the law of the maximum of independent Gaussians, on panels that fit their scales."""

import math

import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import magnitude, polynomial, smaller, total
from derivata.numerics.lanes import WIDTH, Lanes, broadcast, inlined, load, multiply_add, store, where
from derivata.numerics.validation import Floats

_REACH = 8.0  # Standard deviations past which one Gaussian's tail, 6e-16, is dropped.
PANEL = 2 * WIDTH  # Nodes.
NODES, WEIGHTS = special.roots_sh_legendre(PANEL)

# The 64th root of 1 - Phi is so flat that a polynomial gives the tail itself to 13 digits. Unlike erfc,
# a polynomial and six squarings run in vector registers.
_TAIL_ROOT = tuple(
    chebyshev.cheb2poly(
        chebyshev.chebinterpolate(lambda u: np.exp(special.log_ndtr(-_REACH * (u + 1) / 2) / 64), 23)
    ).tolist()
)


@inlined
def lower_tail(z: Lanes) -> Lanes:
    """Phi(z)."""
    tail = polynomial(_TAIL_ROOT, smaller(magnitude(z), _REACH) * (2.0 / _REACH) - 1.0)
    for _ in range(6):
        tail *= tail
    return where(z < 0.0, tail, 1.0 - tail)


@kernel
def integrate_rows(
    lag: Floats, sd: Floats, copies: float, poisson: bool, rough: bool, moments: Floats
) -> None:
    """Integrate P(M > x) and x P(M > x) downwards, panel by panel, until the law is used up.

    No panel is wider than a few standard deviations of any Gaussian that changes within it, so the
    scales may differ by any factor and a constant falls on a panel's edge. Overwrites `sd`.
    """
    actions = lag.shape[1]
    reach, span, spent = (5.5, 10.0, 1e-7) if rough else (_REACH, 5.0, 1e-14)
    multiply = not poisson and copies == 1.0  # Otherwise `work` is the logarithm of P(M <= x).
    work, tails = np.empty(PANEL), np.empty(PANEL)
    rivals, inverse = np.empty(actions, np.uint64), np.empty(actions)
    for row in range(lag.shape[0]):
        top, floor, present = -np.inf, np.inf if poisson else -np.inf, 0
        for a in range(actions):
            if lag[row, a] > -np.inf:
                if sd[row, a] < 1e-14 * -lag[row, a]:  # Too narrow for a step to move x.
                    sd[row, a] = 0.0
                top = max(top, lag[row, a] + reach * sd[row, a])
                bottom = lag[row, a] - reach * sd[row, a]
                floor = min(floor, bottom) if poisson else max(floor, bottom)
                present += 1
        count = 0
        for a in range(actions):
            # Only the Poisson law has panels below a constant, whose score there is -infinity.
            rivals[count], inverse[a] = a, 1.0 / max(sd[row, a], 1e-300)
            count += lag[row, a] + reach * sd[row, a] > floor
        width = span / math.sqrt(1.0 + math.log(present * copies))  # The maximum of many is narrower.
        stray = math.exp(-present * copies) if poisson else 0.0
        first = second = broadcast(0.0)
        while top > floor:
            low = floor
            for i in range(count):
                a = rivals[i]
                if lag[row, a] - reach * sd[row, a] < top:
                    low = max(low, min(top - width * sd[row, a], lag[row, a] + reach * sd[row, a]))
            for half in range(0, PANEL, WIDTH):
                store(work, half, broadcast(1.0 if multiply else 0.0))
            for i in range(count):
                a = rivals[i]
                if lag[row, a] + reach * sd[row, a] > low:
                    for half in range(0, PANEL, WIDTH):
                        z = multiply_add(load(NODES, half), top - low, low - lag[row, a]) * inverse[a]
                        tail = lower_tail(z if multiply else 0.0 - z)
                        if multiply:
                            store(work, half, load(work, half) * tail)
                        else:
                            store(tails, half, tail)
                    for k in range(0 if multiply else PANEL):
                        upper = tails[k]
                        work[k] += copies * (-upper if poisson else math.log1p(-upper))
            used_up = work[0] < (spent if multiply else -36.0)
            for k in range(0 if multiply else PANEL):
                work[k] = -math.expm1(work[k]) / (1.0 - stray)
            for half in range(0, PANEL, WIDTH):
                above = (1.0 - load(work, half) if multiply else load(work, half)) * load(WEIGHTS, half)
                first += (top - low) * above
                second += (top - low) * above * multiply_add(load(NODES, half), top - low, low)
            top = low
            if used_up:
                break
        mean = total(first)
        moments[0, row] = top + mean
        moments[1, row] = max(2.0 * (total(second) - top * mean) - mean * mean, 0.0)
