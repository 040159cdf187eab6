"""The minimisations of equations 17 and 25, written about an extreme policy so that nothing cancels.

Let the extreme policy return v + d with denominator D, and let sign = 1 on the states it mines and -1 on
the rest. Another policy returns v if its flips cost sum(sign (r - gamma v)) = N d D, so

    s = min over t > 0 and u of  t d D + E log(1 + exp(-y)),   y = sign (t x + family u).

Here x = r - gamma v + family w. On a shell, family is 1 on the states that the optimal policy mines and
-1 on the rest; otherwise it is 0. The paper's multipliers are phi = t and omega = t w + u, for any w.
Every term is positive, and d enters once, so s is as accurate near an end as d is.
"""

import math

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.landscape.cells import COLUMNS, HIGH, LOW, MASS, NODES, START, WEIGHTS, density

SIGN, FAMILY = COLUMNS, COLUMNS + 1  # Columns added to the cells.

# Between these values of y, 16 Gauss-Legendre nodes resolve the logistic function to rounding.
# Past the last, states are never flipped; before the first, always.
_BREAKS = np.array([-np.inf, -40.0, -18.0, -8.0, -3.0, 0.0, 3.0, 8.0, 18.0, 40.0, 64.0])
# Sums over states of: the value; with p the chance of a flip, sign t x p, |t x| p, sign family p, p and
# sign p; and p (1 - p) times (t x)^2, t x family and 1.
_VALUE, _COST, _COST_SIZE, _IMBALANCE, _FLIPS, _UNMINED, _TT, _TU, _UU = range(9)
_MOST_STEPS = 300


@kernel(forceinline=True)
def _add(sums: np.ndarray, weight: float, tx: float, sign: float, family: float, u: float) -> None:
    y = sign * (tx + family * u)
    if y > _BREAKS[-1]:
        return
    rare = math.exp(-abs(y))
    flips = weight * (rare if y > 0 else 1.0) / (1 + rare)
    curvature = weight * rare / (1 + rare) ** 2
    sums[_VALUE] += weight * (math.log1p(rare) + max(-y, 0.0))
    sums[_COST] += sign * tx * flips
    sums[_COST_SIZE] += abs(tx) * flips
    sums[_IMBALANCE] += sign * family * flips
    sums[_FLIPS] += flips
    sums[_UNMINED] += sign * flips
    sums[_TT] += curvature * tx * tx
    sums[_TU] += curvature * tx * family
    sums[_UU] += curvature


@kernel
def _sum_over_states(
    table: np.ndarray, series: np.ndarray, centre: float, w: float, t: float, u: float
) -> np.ndarray:
    sums, block = np.zeros(9), np.zeros(9)
    for index, cell in enumerate(table):
        if index % 256 == 0:  # Summing by blocks keeps the rounding small over very many atoms.
            sums += block
            block[:] = 0
        sign, family = cell[SIGN], cell[FAMILY]
        origin = centre - family * w
        low, high = t * (cell[LOW] - origin), t * (cell[HIGH] - origin)
        if low == high:
            _add(block, cell[MASS], low, sign, family, u)
            continue
        stretch = (cell[HIGH] - cell[LOW]) / (high - low)
        for piece in range(len(_BREAKS) - 1):
            one, other = sign * _BREAKS[piece] - family * u, sign * _BREAKS[piece + 1] - family * u
            start, end = max(min(one, other), low), min(max(one, other), high)
            if start < end:
                for node in range(len(NODES)):
                    step = (end - start) * NODES[node]
                    height = density(cell, series, cell[LOW] - cell[START] + (start - low + step) * stretch)
                    _add(
                        block, height * stretch * (end - start) * WEIGHTS[node], start + step, sign, family, u
                    )
    return sums + block


@kernel
def _guard(newton: float, behind: float, ahead: float, last: float, cap: float) -> float:
    """The length of the next step to a root that lies less than `ahead` away: Newton's, if that is sound."""
    if ahead < np.inf:
        return newton if 0 < newton < ahead and newton <= 0.6 * behind else ahead / 2
    return min(newton if 0 < newton <= min(0.4 * last, 0.4) else max(2 * last, 0.5), cap)


@kernel
def _balance(
    table: np.ndarray, series: np.ndarray, centre: float, w: float, t: float, u: float
) -> tuple[float, np.ndarray]:
    """The u at which as many flips lead towards the optimal policy as away; NaN if it is not found."""
    low, high, last, before = -np.inf, np.inf, 1.0, np.inf
    for _ in range(_MOST_STEPS):
        sums = _sum_over_states(table, series, centre, w, t, u)
        imbalance = sums[_IMBALANCE]
        newton = abs(imbalance) / sums[_UU]
        low, high = (u, high) if imbalance > 0 else (low, u)
        if abs(imbalance) <= 1e-15 * sums[_FLIPS] or min(newton, high - low) <= 1e-11 + 1e-15 * abs(u):
            return u, sums
        last, before = _guard(newton, before, high - low, last, np.inf), last
        u += math.copysign(last, imbalance)
    return np.nan, sums


@kernel
def minimise(
    table: np.ndarray, series: np.ndarray, centre: float, w: float, slack: float, t: float, on_shell: bool
) -> tuple[float, float, float]:
    """s, t, and how much less of the states is mined than by the extreme policy; NaN if not converged.

    `centre` is gamma v, `slack` is d D, and `t` a first guess. The search is in log t.
    """
    below, above = np.inf, np.inf  # How far the bracket reaches on each side of log t.
    u, last, before = 0.0, 1.0, np.inf
    for _ in range(_MOST_STEPS):
        drift = 0.0  # How the best u falls with log t.
        if on_shell:
            u, sums = _balance(table, series, centre, w, t, u)
            if math.isnan(u):
                break
            drift = sums[_TU] / sums[_UU] if sums[_UU] > 1e-3 * abs(sums[_IMBALANCE]) else 0.0
        else:
            sums = _sum_over_states(table, series, centre, w, t, u)
        value = t * slack + sums[_VALUE]
        slope = t * slack - sums[_COST] + drift * sums[_IMBALANCE]
        change = -slope / (sums[_TT] - drift * sums[_TU])
        noise = 2e-15 * sums[_COST_SIZE]
        if abs(slope) <= noise and noise > 1e-12 * value:
            # Among atoms the minimum lies on a long plateau, and its far end is rough with rounding.
            slope, change = 2 * noise, -np.inf
        below, above = (below, 0.0) if slope > 0 else (0.0, above)
        if value < 1e-40:
            return 0.0, t, 0.0
        at_noise = abs(slope) <= noise or 0 < slope <= 1e-30 * value
        if at_noise or abs(change) <= 1e-14 or below + above <= 1e-14:
            return value, t, sums[_UNMINED]
        newton = abs(math.log1p(change)) if change * slope < 0 and change > -1 else np.inf
        last, before = _guard(newton, before, below + above, last, 2.0), last
        step = math.copysign(last, -slope)
        below, above = below + step, above - step
        t, u = t * math.exp(step), u - drift * math.expm1(step)
    return np.nan, np.nan, np.nan
