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
_SPAN = 5.0  # The widest panel for one Gaussian, in standard deviations.
_ROUGH_REACH, _ROUGH_SPAN, _ROUGH_SPENT = 5.5, 10.0, 1e-7
PANEL = 2 * WIDTH  # Nodes.
NODES, WEIGHTS = special.roots_sh_legendre(PANEL)


def _tail_root(reach: float, degree: int) -> Floats:
    """The 64th root of 1 - Phi(z), as a polynomial in 2 z / reach - 1.

    It is so flat that degree 23 gives the tail itself to 13 digits. Unlike erfc, a polynomial and six
    squarings run in vector registers.
    """
    series = chebyshev.chebinterpolate(lambda u: np.exp(special.log_ndtr(-reach * (u + 1) / 2) / 64), degree)
    return np.asarray(chebyshev.cheb2poly(series))


_TAIL_ROOT = tuple(_tail_root(_REACH, 23).tolist())
_ROUGH_ROOT = tuple(_tail_root(_ROUGH_REACH, 11).tolist())
# Minus the slope of the tail is the tail times this, over the root.
_ROUGH_FALL = tuple(
    (-128 / _ROUGH_REACH * np.polynomial.polynomial.polyder(_tail_root(_ROUGH_REACH, 12))).tolist()
)


@inlined
def _sixty_fourth_power(x: Lanes) -> Lanes:
    for _ in range(6):
        x *= x
    return x


@inlined
def lower_tail(z: Lanes) -> Lanes:
    """Phi(z)."""
    tail = _sixty_fourth_power(polynomial(_TAIL_ROOT, smaller(magnitude(z), _REACH) * (2.0 / _REACH) - 1.0))
    return where(z < 0.0, tail, 1.0 - tail)


@inlined
def _rough_tail_and_hazard(z: Lanes) -> tuple[Lanes, Lanes]:
    """Phi(z), and phi(z) / Phi(z)."""
    u = smaller(magnitude(z), _ROUGH_REACH) * (2.0 / _ROUGH_REACH) - 1.0
    root = polynomial(_ROUGH_ROOT, u)
    tail = _sixty_fourth_power(root)
    below = where(z < 0.0, tail, 1.0 - tail)
    return below, where(z < _ROUGH_REACH, tail * polynomial(_ROUGH_FALL, u) / (root * below), 0.0)


@inlined
def _extent(lag: Floats, sd: Floats, row: int, reach: float, poisson: bool) -> tuple[float, float, int]:
    """The top and bottom of the law of a row's maximum, and the number of entries that are not left out."""
    top, floor, present = -np.inf, np.inf if poisson else -np.inf, 0
    for a in range(lag.shape[1]):
        if lag[row, a] > -np.inf:
            if sd[row, a] < 1e-14 * -lag[row, a]:  # Too narrow for a step to move x.
                sd[row, a] = 0.0
            top = max(top, lag[row, a] + reach * sd[row, a])
            bottom = lag[row, a] - reach * sd[row, a]
            floor = min(floor, bottom) if poisson else max(floor, bottom)
            present += 1
    return top, floor, present


@inlined
def _panel_bottom(
    lag: Floats, sd: Floats, row: int, reach: float, width: float, top: float, floor: float
) -> float:
    """No panel is wider than `width` standard deviations of any Gaussian that changes within it."""
    low = floor
    for a in range(lag.shape[1]):
        bottom = min(top - width * sd[row, a], lag[row, a] + reach * sd[row, a])
        low = max(low, bottom if lag[row, a] - reach * sd[row, a] < top else floor)
    return low


@kernel
def integrate_rows(
    lag: Floats, sd: Floats, copies: float, poisson: bool, rough: bool, moments: Floats
) -> None:
    """Integrate P(M > x) and x P(M > x) downwards, panel by panel, until the law is used up.

    The scales may differ by any factor, and a constant falls on a panel's edge. Overwrites `sd`.
    """
    reach, span, spent = (_ROUGH_REACH, _ROUGH_SPAN, _ROUGH_SPENT) if rough else (_REACH, _SPAN, 1e-14)
    multiply = not poisson and copies == 1.0  # Otherwise `work` is the logarithm of P(M <= x).
    work, tails = np.empty(PANEL), np.empty(PANEL)
    for row in range(lag.shape[0]):
        top, floor, present = _extent(lag, sd, row, reach, poisson)
        width = span / math.sqrt(1.0 + math.log(present * copies))  # The maximum of many is narrower.
        mass_at_infinity = math.exp(-present * copies) if poisson else 0.0
        first = second = broadcast(0.0)
        while top > floor:
            low = _panel_bottom(lag, sd, row, reach, width, top, floor)
            for half in range(0, PANEL, WIDTH):
                store(work, half, broadcast(1.0 if multiply else 0.0))
            for a in range(lag.shape[1]):
                if lag[row, a] + reach * sd[row, a] > low:
                    # Only the Poisson law has panels below a constant, whose score there is -infinity.
                    inverse = 1.0 / max(sd[row, a], 1e-300)
                    for half in range(0, PANEL, WIDTH):
                        z = multiply_add(load(NODES, half), top - low, low - lag[row, a]) * inverse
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
                work[k] = -math.expm1(work[k]) / (1.0 - mass_at_infinity)
            for half in range(0, PANEL, WIDTH):
                above = (1.0 - load(work, half) if multiply else load(work, half)) * load(WEIGHTS, half)
                first += (top - low) * above
                second += (top - low) * above * multiply_add(load(NODES, half), top - low, low)
            top = low
            if used_up:
                break
        _store_moments(moments, row, top, total(first), total(second))


@kernel
def linearise_rows(lag: Floats, sd: Floats, moments: Floats, slopes: Floats) -> None:
    """The rough moments of each row's maximum, with their slopes (rows, A, 4), which must come as zeros.

    They are those of the mean in an entry's mean and in its sd, and then those of the variance. Each is an
    integral of the density of the entry's being the greatest. Overwrites `sd`.
    """
    actions = lag.shape[1]
    below, candidates = np.empty(PANEL), np.empty(actions, np.uint64)
    scores, hazards = np.empty(actions * PANEL), np.empty(actions * PANEL)
    for row in range(lag.shape[0]):
        top, floor, present = _extent(lag, sd, row, _ROUGH_REACH, False)
        width = _ROUGH_SPAN / math.sqrt(1.0 + math.log(present))
        first = second = broadcast(0.0)
        while top > floor:
            low, count = _panel_bottom(lag, sd, row, _ROUGH_REACH, width, top, floor), 0
            for a in range(actions):
                candidates[count] = a
                count += lag[row, a] + _ROUGH_REACH * sd[row, a] > low
            below[:] = 1.0
            for i in range(count):
                offset, inverse = low - lag[row, candidates[i]], 1.0 / sd[row, candidates[i]]
                for half in range(0, PANEL, WIDTH):
                    z = multiply_add(load(NODES, half), top - low, offset) * inverse
                    tail, hazard = _rough_tail_and_hazard(z)
                    store(below, half, load(below, half) * tail)
                    store(scores, i * PANEL + half, z)
                    store(hazards, i * PANEL + half, hazard * inverse)
            used_up = below[0] < _ROUGH_SPENT
            for half in range(0, PANEL, WIDTH):
                weight = (top - low) * load(WEIGHTS, half)
                above = weight * (1.0 - load(below, half))
                first, second = (
                    first + above,
                    second + above * multiply_add(load(NODES, half), top - low, low),
                )
                store(below, half, weight * load(below, half))
            for i in range(count):
                chance = mean_score = mean_square = broadcast(0.0)
                for half in range(0, PANEL, WIDTH):
                    mass, z = (
                        load(below, half) * load(hazards, i * PANEL + half),
                        load(scores, i * PANEL + half),
                    )
                    chance, mean_score, mean_square = (
                        chance + mass,
                        mean_score + mass * z,
                        mean_square + mass * z * z,
                    )
                slopes[row, candidates[i], 0] += total(chance)
                slopes[row, candidates[i], 1] += total(mean_score)
                slopes[row, candidates[i], 3] += total(mean_square)
            top = low
            if used_up:
                break
        _store_moments(moments, row, top, total(first), total(second))
        _finish_slopes(lag, sd, row, moments[0, row], slopes)


@inlined
def _store_moments(moments: Floats, row: int, bottom: float, first: float, second: float) -> None:
    """The mean and the variance, from the integrals above `bottom` of the tail and of x times the tail."""
    moments[0, row] = bottom + first
    moments[1, row] = max(2.0 * (second - bottom * first) - first * first, 0.0)


@inlined
def _finish_slopes(lag: Floats, sd: Floats, row: int, mean: float, slopes: Floats) -> None:
    """From integrals of 1, z and z^2. A constant has no density, so it takes the chance that is left."""
    left, lowest = 1.0, 0
    for a in range(lag.shape[1]):
        left -= slopes[row, a, 0]
        if lag[row, a] - _ROUGH_REACH * sd[row, a] > lag[row, lowest] - _ROUGH_REACH * sd[row, lowest]:
            lowest = a
    slopes[row, lowest, 0] += left
    for a in range(lag.shape[1]):
        chance, mean_score, mean_square = slopes[row, a, 0], slopes[row, a, 1], slopes[row, a, 3]
        if chance != 0.0:
            slopes[row, a, 2] = 2.0 * ((lag[row, a] - mean) * chance + sd[row, a] * mean_score)
            slopes[row, a, 3] = 2.0 * ((lag[row, a] - mean) * mean_score + sd[row, a] * mean_square)
