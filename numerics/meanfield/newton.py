"""Newton's method for the independent mean field, which needs few quadratures of the maxima.

As in policy iteration, each step holds the maxima linear in the means and sds of the Q-values, and iterates
that cheap recursion over the pairs that may be best. So it cannot settle at an unstable fixed point.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.compiled import kernel
from derivata.numerics.meanfield.maximum import linearised_maxima
from derivata.numerics.meanfield.recursion import (
    Moments,
    Recursion,
    Update,
    back_up_pair,
    size_of,
    value_sums,
)
from derivata.numerics.validation import Floats

ROUNDING = 1e-13  # The relative error of one update, below which changes mean nothing.
_STEPS, _SWEEPS = 20, 500  # Past either, plain iteration with extrapolation does better.
_NEAR = 1e-3  # A step, as a share of the values' size, after which slopes are kept and moments made exact.
_LEAST_CHANCE = 1e-5  # Of being best, for a pair to be swept.
_FAR_ACCURACY, _NEAR_ACCURACY = 3e-2, 1e-4  # Of a step, as a share of its length.


class Converged(NamedTuple):
    """The moments of the Q-values and of the states' values, and the number of iterations."""

    q: Moments
    values: Moments
    iterations: int


class _Tangent(NamedTuple):
    """The pairs that may be best, with the moments of all Q-values and maxima at which the slopes apply."""

    pairs: NDArray[np.uint64]
    states: NDArray[np.uint64]
    slopes: Floats
    q_mean: Floats
    q_sd: Floats
    value_mean: Floats
    value_var: Floats


def by_newton(recursion: Recursion, tol: float, limit: int) -> Converged | None:
    """The fixed point, once a whole step from exact moments is within `tol`. None if that does not happen."""
    gain = recursion.discount / (1 - recursion.discount)
    values, level, step = np.zeros((2, recursion.shape[0])), 0.0, math.inf
    q = recursion.backup((values[0], values[1]))
    for iteration in range(1, min(limit, _STEPS) + 1):
        near = step <= _NEAR * size_of((values[0], values[1]))
        if near:
            maxima = recursion.values(q)
        else:
            maxima, every = linearised_maxima(q[0] + recursion.action_mask, q[1])
            pairs = np.flatnonzero(every[:, :, 0] > _LEAST_CHANCE)
            listed = pairs.astype(np.uint64), (pairs // recursion.shape[1]).astype(np.uint64)
            slopes = every.reshape(-1, 4).take(pairs, axis=0)
        tangent = _Tangent(*listed, slopes, q[0].take(pairs), np.sqrt(q[1].take(pairs)), *maxima)
        size = np.abs(q[0]).max() + math.sqrt(q[1].max())
        mean_goal = tol * (size + abs(level)) + ROUNDING * (1 + gain) * size
        var_goal = (tol + ROUNDING * (1 + gain)) * q[1].max() + ROUNDING**2 * size**2
        start, last, last_level = values.copy(), q, level
        accuracy = _NEAR_ACCURACY if near else _FAR_ACCURACY
        for _ in range(_SWEEPS):
            rise, mean_change, var_change, mean_step, var_step = _sweep(
                recursion.update, tangent, start, values
            )
            if not mean_step <= 2 * recursion.widest_span:
                return None
            means_done = (1 + gain) * mean_change <= max(accuracy * mean_step, mean_goal / 4)
            if means_done and (1 + gain) * var_change <= max(accuracy * var_step, var_goal / 4):
                break
        else:
            return None
        q, level = recursion.backup((values[0], values[1])), gain * rise
        step = mean_step + var_step / (math.sqrt(values[1].max()) or 1.0)
        mean_error = np.abs(q[0] - last[0] + (level - last_level)).max()
        if near and mean_error <= mean_goal and np.abs(q[1] - last[1]).max() <= var_goal:
            return Converged((q[0] + level, q[1]), (values[0] + rise + level, values[1]), iteration)
    return None


@kernel
def _sweep(update: Update, tangent: _Tangent, start: Floats, values: Floats) -> tuple[float, ...]:
    """Update the values' means and variances, (2, N), in place, and centre the means.

    Returns their rise, and the greatest changes of a mean and of a variance, in this sweep and since `start`.
    """
    value_mean, value_var = values[0], values[1]
    mean, var = tangent.value_mean.copy(), tangent.value_var.copy()
    sums, slopes = value_sums(update, value_mean, value_var), tangent.slopes
    for i in range(len(tangent.pairs)):
        q_mean, q_var = back_up_pair(update, tangent.pairs[i], sums, value_mean, value_var)
        shift, stretch = q_mean - tangent.q_mean[i], math.sqrt(q_var) - tangent.q_sd[i]
        mean[tangent.states[i]] += slopes[i, 0] * shift + slopes[i, 1] * stretch
        # The square makes this exact where one action is sure to be best.
        var[tangent.states[i]] += slopes[i, 2] * shift + (slopes[i, 3] + slopes[i, 0] * stretch) * stretch
    rise = mean.mean()
    mean_change = var_change = mean_step = var_step = 0.0
    for s in range(len(mean)):
        m, v = mean[s] - rise, max(var[s], 0.0)
        mean_change, var_change = (
            max(mean_change, abs(m - value_mean[s])),
            max(var_change, abs(v - value_var[s])),
        )
        mean_step, var_step = max(mean_step, abs(m - start[0, s])), max(var_step, abs(v - start[1, s]))
        value_mean[s], value_var[s] = m, v
    return rise, mean_change, var_change, mean_step, var_step
