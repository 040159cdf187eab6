"""One update of the independent mean field."""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.compiled import kernel
from derivata.numerics.errors import DivergenceError
from derivata.numerics.lanes import inlined
from derivata.numerics.meanfield.maximum import MAX_COPIES, Method, check_method, row_maxima
from derivata.numerics.meanfield.transitions import mean_transitions
from derivata.numerics.posterior.model import Posterior, check_posterior, policy_table
from derivata.numerics.posterior.rows import ONE, Rows, as_rows
from derivata.numerics.validation import Floats, check_count

_GROWTH_STEPS, _GROWTH_ROUNDS = 12, 25

Moments = tuple[Floats, Floats]


class Update(NamedTuple):
    """What a kernel needs for a backup, with flat arrays over pairs."""

    excess: Rows
    copies: int  # Of each state.
    discount: float
    floor: Floats
    total: Floats
    reward_mean: Floats
    reward_var: Floats


class Recursion:
    """The two halves of one update. States or actions that are all alike are held once, if `merge`."""

    def __init__(
        self, posterior: Posterior, maximum: Method, policy: ArrayLike | None, merge: bool = True
    ) -> None:
        self.discount = check_posterior(posterior).discount
        self.maximum = check_method(maximum, "maximum")
        self.policy = None if policy is None else policy_table(posterior, policy)
        rewards = (posterior.reward_mean, posterior.reward_var)
        constant = not any(rewards[0].strides + rewards[1].strides)
        self.alike = merge and constant and posterior.concentration is not None and policy is None
        if self.alike:
            mean, var = (each[:1, :1].copy() for each in rewards)
            self.action_mask = np.zeros((1, 1))
        else:
            mean, var = posterior.tables.reward_mean, posterior.tables.reward_var
            self.action_mask = np.where(posterior.tables.available, 0, -np.inf)  # Added to Q.
        self.shape = self.action_mask.shape
        self.action_copies = check_count("actions", posterior.actions // self.shape[1], 1, MAX_COPIES)
        self.widest_span = widest_span(mean, var, self.discount)
        self.transitions = rows = mean_transitions(posterior, self.alike)
        per_pair = (each.ravel() for each in (rows.floor, rows.total, mean, var))
        self.update = Update(as_rows(rows.excess), rows.state_copies, self.discount, *per_pair)

    def nothing(self) -> Moments:
        return np.zeros(self.shape), np.zeros(self.shape)

    def values(self, q: Moments, rough: bool = False) -> Moments:
        """The moments of each state's value, from those of its Q-values."""
        if self.policy is None:
            return row_maxima(q[0] + self.action_mask, q[1], self.maximum, self.action_copies, rough)
        return (self.policy * q[0]).sum(axis=1), (self.policy**2 * q[1]).sum(axis=1)

    def backup(self, values: Moments) -> Moments:
        """The moments of each Q-value, from those of the next states' values."""
        mean, var = np.empty((2, *self.shape))
        _back_up(self.update, *values, mean.ravel(), var.ravel())
        if not var.max() < 1e300:
            raise DivergenceError("the mean-field recursion diverges: its variances overflow; use q_moments")
        return mean, var

    def refuse_growth(self, values: Moments) -> None:
        """Raise if values like these, scaled up until rewards no longer count, grow under the update.

        Without rewards the update is homogeneous in the means and standard deviations, so power iteration
        finds its factor of growth. A stable fixed point can exist beside such growth, so this is only for
        values that have left all that is plausible behind.
        """
        homogeneous = copy.copy(self)
        nothing = np.zeros(self.action_mask.size)
        homogeneous.update = self.update._replace(reward_mean=nothing, reward_var=nothing)
        rate = math.inf
        for _ in range(_GROWTH_ROUNDS):
            size, last = size_of(values), rate
            if size == 0:
                return
            values = (values[0] - values[0].mean()) / size, values[1] / size**2
            for _ in range(_GROWTH_STEPS):
                values = homogeneous.values(homogeneous.backup(values), rough=True)
            rate = size_of(values) ** (1 / _GROWTH_STEPS)
            if abs(rate - last) < 0.02 * abs(rate - 1):
                break
        if rate - 1 > _GROWTH_ROUNDS * abs(rate - last):
            raise DivergenceError(
                f"the mean-field recursion diverges: each step multiplies the values by about {rate:.4g}, "
                "as their spread raises the mean of each maximum and that widens the spread. The Q-values "
                "themselves are finite: sample them with q_moments"
            )


@inlined
def value_sums(update: Update, value_mean: Floats, value_var: Floats) -> tuple[float, float, float]:
    """The values' level, and the sums of their mean squares about it and of their variances."""
    level = squares = variances = 0.0
    for t in range(len(value_mean)):
        level += value_mean[t]
    level /= len(value_mean)
    for t in range(len(value_mean)):
        squares += (value_mean[t] - level) ** 2 + value_var[t]
        variances += value_var[t]
    return level, update.copies * squares, update.copies * variances


@inlined  # Fused products would leave rounding in the variance of a terminal state, which must be 0.
def back_up_pair(
    update: Update, pair: np.uint64, sums: tuple[float, float, float], value_mean: Floats, value_var: Floats
) -> tuple[float, float]:
    """4.1 and the corrected 4.2, about the values' own level, so that a large one costs no digits."""
    (start, columns, weights), flat, level = update.excess, update.floor[pair], sums[0]
    future, squares, carried = 0.0, flat * sums[1], flat * flat * sums[2]
    k, end = np.uint64(start[pair]), np.uint64(start[pair + ONE])
    while k < end:
        p, m, v = weights[k], value_mean[columns[k]] - level, value_var[columns[k]]
        future, squares, carried = future + p * m, squares + p * (m * m + v), carried + p * (p + 2 * flat) * v
        k += ONE
    spread = max(squares - future * future - carried, 0.0)
    return (
        update.reward_mean[pair] + update.discount * (level + future),
        update.reward_var[pair] + update.discount**2 * (spread / (update.total[pair] + 1.0) + carried),
    )


@kernel(_nrt=False)
def _back_up(update: Update, value_mean: Floats, value_var: Floats, mean: Floats, var: Floats) -> None:
    sums = value_sums(update, value_mean, value_var)
    for pair in range(len(mean)):
        mean[pair], var[pair] = back_up_pair(update, np.uint64(pair), sums, value_mean, value_var)


def widest_span(reward_mean: Floats, reward_var: Floats, discount: float) -> float:
    """A bound on the expected span of the true values, from that on the greatest of many rewards."""
    reach = math.sqrt(2 * math.log(2 * reward_mean.size) * reward_var.max())
    return float(np.ptp(reward_mean) + 2 * reach) / (1 - discount)


def size_of(values: Moments) -> float:
    """The span of the means plus the greatest standard deviation."""
    return float(np.ptp(values[0])) + math.sqrt(values[1].max())
