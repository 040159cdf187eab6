"""The search for the fixed point of the independent mean field."""

import math

import numpy as np

from derivata.numerics.errors import ConvergenceError, DivergenceError
from derivata.numerics.meanfield.extrapolation import Extrapolation
from derivata.numerics.meanfield.newton import ROUNDING, Converged, by_newton
from derivata.numerics.meanfield.recursion import Recursion, size_of

# A rough quadrature serves until the steps are this small, in standard deviations, or this many.
_ROUGH_ERROR, _ROUGH_STEPS = 1e-5, 40
# An oscillation of the true values fades by 1 - discount a step. One this much slower is a limit cycle.
_SLOWEST_FADING = 1e-6


def fixed_point(recursion: Recursion, tol: float, limit: int) -> Converged:
    """By Newton's method where quadratures are the cost and it converges, and otherwise by iteration."""
    costly = recursion.maximum == "exact" and recursion.policy is None and not recursion.alike
    return (by_newton(recursion, tol, limit) if costly else None) or _by_iteration(recursion, tol, limit)


def _by_iteration(recursion: Recursion, tol: float, limit: int) -> Converged:
    """Relative value iteration: a constant added to all values passes through, so it is summed at the end."""
    gain = recursion.discount / (1 - recursion.discount)
    values, last = recursion.values(recursion.nothing()), recursion.nothing()
    extrapolation, rough, plausible = Extrapolation(), True, recursion.widest_span
    checkpoint = values
    for iteration in range(1, limit + 1):
        mean, var = recursion.backup(values)
        updated = recursion.values((mean, var), rough)
        rise = updated[0] - values[0]
        size = np.abs(mean).max() + math.sqrt(var.max())
        level = gain * (rise.max() + rise.min()) / 2
        mean = mean + level
        mean_error = max(gain * np.ptp(rise), np.abs(mean - last[0]).max())
        mean_goal = tol * (np.abs(mean).max() + math.sqrt(var.max())) + ROUNDING * gain * size
        var_goal = (tol / (1 + gain) + ROUNDING) * var.max() + ROUNDING**2 * size**2
        if not rough and mean_error <= mean_goal and np.abs(var - last[1]).max() <= var_goal:
            return Converged((mean, var), (updated[0] + level, updated[1]), iteration)
        values, last = (updated[0] - updated[0].mean(), updated[1]), (mean, var)
        if size_of(values) > plausible:
            recursion.refuse_growth(values)
            plausible = 4 * size_of(values)
        # Brent's test for a cycle of any length: a return to the iterate at the last power of 2.
        moved = np.ptp(values[0] - checkpoint[0]) + np.abs(np.sqrt(values[1]) - np.sqrt(checkpoint[1])).max()
        if gain * np.ptp(rise) > mean_goal and moved * (1 + gain) < _SLOWEST_FADING * np.ptp(rise):
            raise DivergenceError(
                "the mean-field recursion oscillates for ever, as it can where the moves are nearly "
                "periodic. The Q-values themselves converge: sample them with q_moments"
            )
        if iteration.bit_count() == 1:
            checkpoint = values
        if rough and (np.ptp(rise) <= _ROUGH_ERROR * math.sqrt(var.max()) or iteration >= _ROUGH_STEPS):
            rough, last = False, recursion.nothing()
        if (extrapolated := extrapolation.after(np.array(values))) is not None:
            values, last = (
                (extrapolated[0], extrapolated[1]),
                recursion.nothing(),
            )  # Only plain steps show convergence.
    raise ConvergenceError(
        f"the mean-field recursion did not settle to tol = {tol:g} in {limit:,} iterations; "
        "raise max_iterations or tol, or use q_moments"
    )
