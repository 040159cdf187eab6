"""Dynamic mean field programming for any posterior: Stamatescu's (4.1) and the corrected (4.2)."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.errors import ConvergenceError, MeanFieldWarning
from derivata.numerics.meanfield import diagnostic
from derivata.numerics.meanfield.leaps import Leaps
from derivata.numerics.meanfield.maximum import MAX_COPIES, Method, check_method, row_maxima
from derivata.numerics.meanfield.transitions import mean_transitions
from derivata.numerics.posterior.model import Posterior, check_policy, check_posterior
from derivata.numerics.validation import Floats, check_count, check_memory, check_positive

WARNING_SHARE = 0.1
_ROUNDING = 1e-13  # The relative error of one update, below which changes mean nothing.
# A rough quadrature serves until the steps are this small, in standard deviations, or this many.
_ROUGH_ERROR, _ROUGH_STEPS = 1e-5, 40

Moments = tuple[Floats, Floats]


@dataclass(frozen=True)
class DMFPSolution:
    """Read-only means and variances of the Q-values, and an estimate of what independence leaves out.

    `missing_variance` is the largest share of its true variance that a probed Q-value lacks.
    """

    mean: Floats
    var: Floats
    iterations: int
    missing_variance: float

    @property
    def independent(self) -> bool:
        """Whether the diagnostic passed, so that no warning was given."""
        return self.missing_variance <= WARNING_SHARE


def solve_dmfp(
    posterior: Posterior,
    *,
    maximum: Method = "exact",
    horizon: int | None = None,
    policy: ArrayLike | None = None,
    tol: float = 1e-8,
    max_iterations: int | None = None,
    warn: bool = True,
) -> DMFPSolution:
    """The mean and variance of every Q-value, each (N, A), treating Q-values as independent Gaussians.

        mean = reward_mean + b sum p m
        var  = reward_var + b^2 [(sum p (m^2 + v) - (sum p m)^2 - sum p^2 v) / (alpha_0 + 1) + sum p^2 v]

    Here b is the discount, p a row's mean probabilities, and m and v the mean and variance of each next
    state's best Q-value, by the law `maximum` (see `maximum_moments`). `horizon` and `policy` are as in
    `sample_q`. Without a horizon, iteration stops at the relative tolerance `tol`, or raises
    `ConvergenceError`. Unless `warn` is false, a `MeanFieldWarning` says when independence fails.
    """
    recursion, tol = _Recursion(posterior, maximum, policy), check_positive("tol", tol)
    limit = min(2000 + math.ceil(100 / (1 - posterior.discount)), 10**6)
    limit = limit if max_iterations is None else check_count("max_iterations", max_iterations)
    if horizon is None:
        q, iterations = _fixed_point(recursion, tol, limit)
    else:
        q, iterations = recursion.nothing(), check_count("horizon", horizon, 0)
        for _ in range(iterations):
            q = recursion.backup(recursion.values(q))
    return recursion.solution(q, q, iterations, limit if horizon is None else iterations - 1, warn)


def dmfp_iterates(
    posterior: Posterior,
    horizon: int,
    *,
    maximum: Method = "exact",
    policy: ArrayLike | None = None,
    warn: bool = True,
) -> DMFPSolution:
    """The trajectory of `solve_dmfp` from Q = 0, each array (horizon + 1, N, A), as in `sample_iterates`.

    The diagnostic is that of the last iterate.
    """
    recursion, horizon = _Recursion(posterior, maximum, policy), check_count("horizon", horizon, 0)
    check_memory("horizon", 16 * (horizon + 1) * math.prod(recursion.shape))
    mean, var = np.zeros((2, horizon + 1, *recursion.shape))
    for n in range(horizon):
        mean[n + 1], var[n + 1] = recursion.backup(recursion.values((mean[n], var[n])))
    return recursion.solution((mean, var), (mean[-1], var[-1]), horizon, horizon - 1, warn)


class _Recursion:
    """The two halves of one update. States or actions that are all alike are held once."""

    def __init__(self, posterior: Posterior, maximum: Method, policy: ArrayLike | None) -> None:
        self.discount = check_posterior(posterior).discount
        self._maximum = check_method(maximum, "maximum")
        self._full = (posterior.states, posterior.actions)
        self._policy = None if policy is None else check_policy(policy, *self._full)
        rewards = (posterior.reward_mean, posterior.reward_var)
        constant = not any(rewards[0].strides + rewards[1].strides)
        alike = constant and posterior.concentration is not None and policy is None
        self.shape = (1, 1) if alike else self._full
        self._action_copies = check_count("actions", posterior.actions // self.shape[1], 1, MAX_COPIES)
        self._reward_mean, self._reward_var = (each[: self.shape[0], : self.shape[1]] for each in rewards)
        self._transitions = mean_transitions(posterior, self.shape)

    def nothing(self) -> Moments:
        return np.zeros(self.shape), np.zeros(self.shape)

    def values(self, q: Moments, rough: bool = False) -> Moments:
        """The moments of each state's value, from those of its Q-values."""
        if self._policy is None:
            return row_maxima(*q, self._maximum, self._action_copies, rough)
        return (self._policy * q[0]).sum(axis=1), (self._policy**2 * q[1]).sum(axis=1)

    def backup(self, values: Moments) -> Moments:
        """The moments of each Q-value, from those of the next states' values."""
        rows, level = self._transitions, values[0].mean()
        with np.errstate(over="ignore", invalid="ignore"):
            centred = values[0] - level
            future, carried = rows.average(centred), rows.squared_average(values[1])
            spread = np.maximum(rows.average(centred**2 + values[1]) - future**2 - carried, 0)
            var = self._reward_var + self.discount**2 * (spread / (rows.total + 1) + carried)
        if not var.max() < 1e300:
            raise ConvergenceError("the mean-field variances grow without bound; use q_moments")
        return self._reward_mean + self.discount * (level + future), var

    def solution(
        self, result: Moments, last: Moments, iterations: int, steps: int, warn: bool
    ) -> DMFPSolution:
        """`result` at its full shape, with the diagnostic of the Q-values `last` over `steps` moves."""
        values = self.values(last)
        if self._policy is None:
            policy = diagnostic.chances_of_best(*last, *values)
            # Poincare's inequality bounds the variance of a maximum, so the estimate errs towards warning.
            choice = diagnostic.Choice(policy, policy, self._action_copies)
        else:
            choice = diagnostic.Choice(self._policy, self._policy**2)
        missing = diagnostic.missing_variance(
            self._transitions, self.discount, steps, choice, last[1], values[1]
        )
        mean, var = (np.broadcast_to(each, (*each.shape[:-2], *self._full)) for each in result)
        solution = DMFPSolution(mean, var, iterations, missing)
        if warn and not solution.independent:
            message = (
                f"Q-values are not independent under this posterior: about {missing:.0%} of a Q-value's "
                "variance is missing from the mean-field result; use q_moments for error bars"
            )
            warnings.warn(message, MeanFieldWarning, stacklevel=3)
        return solution


def _fixed_point(recursion: _Recursion, tol: float, limit: int) -> tuple[Moments, int]:
    """Relative value iteration: a constant added to all values passes through, so it is summed at the end."""
    gain = recursion.discount / (1 - recursion.discount)
    values, last = recursion.values(recursion.nothing()), recursion.nothing()
    leaps, rough = Leaps(), True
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
        if rough and (np.ptp(rise) <= _ROUGH_ERROR * math.sqrt(var.max()) or iteration >= _ROUGH_STEPS):
            rough, last = False, recursion.nothing()
        if (leap := leaps.after(np.array(values))) is not None:
            values, last = (leap[0], leap[1]), recursion.nothing()  # Only plain steps show convergence.
    raise ConvergenceError(
        f"the mean-field recursion did not settle to tol = {tol:g} in {limit:,} iterations; "
        "raise max_iterations or tol, or use q_moments"
    )
