"""One update of the independent mean field, and the search for its fixed point."""

import copy
import math

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.compiled import kernel
from derivata.numerics.errors import ConvergenceError, DivergenceError
from derivata.numerics.meanfield.leaps import Leaps
from derivata.numerics.meanfield.maximum import MAX_COPIES, Method, check_method, row_maxima
from derivata.numerics.meanfield.transitions import mean_transitions
from derivata.numerics.posterior.model import Posterior, check_posterior, policy_table
from derivata.numerics.posterior.rows import Rows, as_rows
from derivata.numerics.validation import Floats, check_count

_ROUNDING = 1e-13  # The relative error of one update, below which changes mean nothing.
# A rough quadrature serves until the steps are this small, in standard deviations, or this many.
_ROUGH_ERROR, _ROUGH_STEPS = 1e-5, 40
_GROWTH_STEPS, _GROWTH_ROUNDS = 12, 25

Moments = tuple[Floats, Floats]


class Recursion:
    """The two halves of one update. States or actions that are all alike are held once, if `merge`."""

    def __init__(
        self, posterior: Posterior, maximum: Method, policy: ArrayLike | None, merge: bool = True
    ) -> None:
        self.discount = check_posterior(posterior).discount
        self._maximum = check_method(maximum, "maximum")
        self.policy = None if policy is None else policy_table(posterior, policy)
        rewards = (posterior.reward_mean, posterior.reward_var)
        constant = not any(rewards[0].strides + rewards[1].strides)
        self.alike = merge and constant and posterior.concentration is not None and policy is None
        if self.alike:
            self._reward_mean, self._reward_var = (each[:1, :1].copy() for each in rewards)
            self.barred = np.zeros((1, 1))
        else:
            self._reward_mean, self._reward_var = posterior.tables.reward_mean, posterior.tables.reward_var
            self.barred = np.where(posterior.tables.available, 0, -np.inf)
        self.shape = self.barred.shape
        self.action_copies = check_count("actions", posterior.actions // self.shape[1], 1, MAX_COPIES)
        self.widest_span = widest_span(self._reward_mean, self._reward_var, self.discount)
        self.transitions = mean_transitions(posterior, self.alike)
        self._excess = as_rows(self.transitions.excess)

    def nothing(self) -> Moments:
        return np.zeros(self.shape), np.zeros(self.shape)

    def values(self, q: Moments, rough: bool = False) -> Moments:
        """The moments of each state's value, from those of its Q-values."""
        if self.policy is None:
            return row_maxima(q[0] + self.barred, q[1], self._maximum, self.action_copies, rough)
        return (self.policy * q[0]).sum(axis=1), (self.policy**2 * q[1]).sum(axis=1)

    def backup(self, values: Moments) -> Moments:
        """The moments of each Q-value, from those of the next states' values."""
        rows, (mean, var) = self.transitions, np.empty((2, *self.shape))
        rewards = self._reward_mean, self._reward_var
        _back_up(
            self._excess,
            rows.floor,
            rows.total,
            rows.state_copies,
            self.discount,
            *rewards,
            *values,
            mean,
            var,
        )
        if not var.max() < 1e300:
            raise DivergenceError("the mean-field recursion diverges: its variances overflow; use q_moments")
        return mean, var

    def refuse_growth(self, values: Moments) -> None:
        """Raise if values like these, scaled up until rewards no longer count, grow under the update.

        Without rewards the update is homogeneous in the means and standard deviations, so power iteration
        finds its factor of growth. A stable fixed point can exist beside such growth, so this is only for
        values that have left all that is plausible behind.
        """
        unpaid = copy.copy(self)
        unpaid._reward_mean = unpaid._reward_var = np.zeros(self.shape)
        rate = math.inf
        for _ in range(_GROWTH_ROUNDS):
            size, last = _size(values), rate
            if size == 0:
                return
            values = (values[0] - values[0].mean()) / size, values[1] / size**2
            for _ in range(_GROWTH_STEPS):
                values = unpaid.values(unpaid.backup(values), rough=True)
            rate = _size(values) ** (1 / _GROWTH_STEPS)
            if abs(rate - last) < 0.02 * abs(rate - 1):
                break
        if rate - 1 > _GROWTH_ROUNDS * abs(rate - last):
            raise DivergenceError(
                f"the mean-field recursion diverges: each step multiplies the values by about {rate:.4g}, "
                "as their spread raises the mean of each maximum and that widens the spread. The Q-values "
                "themselves are finite: sample them with q_moments"
            )


@kernel  # Fused products would leave rounding in the variance of a terminal state, which must be 0.
def _back_up(
    excess: Rows,
    floor: Floats,
    total: Floats,
    copies: int,
    discount: float,
    reward_mean: Floats,
    reward_var: Floats,
    value_mean: Floats,
    value_var: Floats,
    mean: Floats,
    var: Floats,
) -> None:
    """4.1 and the corrected 4.2, about the values' own level, so that a large one costs no digits."""
    start, columns, weights = excess
    states, actions = floor.shape
    level = all_squares = all_variances = 0.0
    for t in range(states):
        level += value_mean[t] / states
    for t in range(states):
        all_squares += copies * ((value_mean[t] - level) ** 2 + value_var[t])
        all_variances += copies * value_var[t]
    for s in range(states):
        for a in range(actions):
            flat = floor[s, a]
            future, squares, carried = 0.0, flat * all_squares, flat * flat * all_variances
            k, end = np.uint64(start[s * actions + a]), np.uint64(start[s * actions + a + 1])
            while k < end:
                p, m, v = weights[k], value_mean[columns[k]] - level, value_var[columns[k]]
                future, squares, carried = (
                    future + p * m,
                    squares + p * (m * m + v),
                    carried + p * (p + 2 * flat) * v,
                )
                k += np.uint64(1)
            spread = max(squares - future * future - carried, 0.0)
            mean[s, a] = reward_mean[s, a] + discount * (level + future)
            var[s, a] = reward_var[s, a] + discount**2 * (spread / (total[s, a] + 1.0) + carried)


def widest_span(reward_mean: Floats, reward_var: Floats, discount: float) -> float:
    """A bound on the expected span of the true values, from that on the greatest of many rewards."""
    reach = math.sqrt(2 * math.log(2 * reward_mean.size) * reward_var.max())
    return float(np.ptp(reward_mean) + 2 * reach) / (1 - discount)


def _size(values: Moments) -> float:
    return float(np.ptp(values[0])) + math.sqrt(values[1].max())


def fixed_point(recursion: Recursion, tol: float, limit: int) -> tuple[Moments, int]:
    """Relative value iteration: a constant added to all values passes through, so it is summed at the end."""
    gain = recursion.discount / (1 - recursion.discount)
    values, last = recursion.values(recursion.nothing()), recursion.nothing()
    leaps, rough, plausible = Leaps(), True, recursion.widest_span
    for iteration in range(1, limit + 1):
        mean, var = recursion.backup(values)
        updated = recursion.values((mean, var), rough)
        rise = updated[0] - values[0]
        size = np.abs(mean).max() + math.sqrt(var.max())
        mean = mean + gain * (rise.max() + rise.min()) / 2
        mean_error = max(gain * np.ptp(rise), np.abs(mean - last[0]).max())
        mean_goal = tol * (np.abs(mean).max() + math.sqrt(var.max())) + _ROUNDING * gain * size
        var_goal = (tol / (1 + gain) + _ROUNDING) * var.max() + _ROUNDING**2 * size**2
        if not rough and mean_error <= mean_goal and np.abs(var - last[1]).max() <= var_goal:
            return (mean, var), iteration
        values, last = (updated[0] - updated[0].mean(), updated[1]), (mean, var)
        if _size(values) > plausible:
            recursion.refuse_growth(values)
            plausible = 4 * _size(values)
        if rough and (np.ptp(rise) <= _ROUGH_ERROR * math.sqrt(var.max()) or iteration >= _ROUGH_STEPS):
            rough, last = False, recursion.nothing()
        if (leap := leaps.after(np.array(values))) is not None:
            values, last = (leap[0], leap[1]), recursion.nothing()  # Only plain steps show convergence.
    raise ConvergenceError(
        f"the mean-field recursion did not settle to tol = {tol:g} in {limit:,} iterations; "
        "raise max_iterations or tol, or use q_moments"
    )
