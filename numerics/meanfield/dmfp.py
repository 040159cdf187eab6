"""Dynamic mean field programming for any posterior: Stamatescu's (4.1) and the corrected (4.2)."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.errors import MeanFieldWarning
from derivata.numerics.meanfield import diagnostic
from derivata.numerics.meanfield.iteration import fixed_point
from derivata.numerics.meanfield.maximum import Method
from derivata.numerics.meanfield.recursion import Moments, Recursion
from derivata.numerics.posterior.influence import warn_if_prior_drives
from derivata.numerics.posterior.model import Posterior, reported
from derivata.numerics.validation import Floats, check_count, check_memory, check_positive

WARNING_SHARE = 0.1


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
    `ConvergenceError`, which is a `DivergenceError` if the iterates grow without bound or cycle. Unless
    `warn` is false, a `MeanFieldWarning` says when independence fails, and a `PriorWarning` when data count
    for little.
    """
    recursion, tol = Recursion(posterior, maximum, policy), check_positive("tol", tol)
    limit = min(2000 + math.ceil(100 / (1 - posterior.discount)), 10**6)
    limit = limit if max_iterations is None else check_count("max_iterations", max_iterations)
    if horizon is None:
        q, values, iterations = fixed_point(recursion, tol, limit)
    else:
        q, iterations = recursion.nothing(), check_count("horizon", horizon, 0)
        for _ in range(iterations):
            q = recursion.backup(recursion.values(q))
        values = recursion.values(q)
    missing = _missing_variance(recursion, q, values, limit if horizon is None else iterations - 1)
    solution = _solution(posterior, q, iterations, missing)
    if warn:
        _warn_of_dependence(solution)
        warn_if_prior_drives(posterior, solution.mean, solution.var, policy, horizon)
    return solution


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
    recursion, horizon = Recursion(posterior, maximum, policy), check_count("horizon", horizon, 0)
    check_memory("horizon", 16 * (horizon + 1) * math.prod(recursion.shape))
    mean, var = np.zeros((2, horizon + 1, *recursion.shape))
    for n in range(horizon):
        mean[n + 1], var[n + 1] = recursion.backup(recursion.values((mean[n], var[n])))
    last = mean[-1], var[-1]
    missing = _missing_variance(recursion, last, recursion.values(last), horizon - 1)
    solution = _solution(posterior, (mean, var), horizon, missing)
    if warn:
        _warn_of_dependence(solution)
    return solution


def _missing_variance(recursion: Recursion, q: Moments, values: Moments, steps: int) -> float:
    """The diagnostic of these Q-values over `steps` moves."""
    if recursion.policy is None:
        policy = diagnostic.chances_of_best(q[0] + recursion.action_mask, q[1], *values)
        # Poincare's inequality bounds the variance of a maximum, so the estimate errs towards warning.
        choice = diagnostic.Choice(policy, policy, recursion.action_copies)
    else:
        choice = diagnostic.Choice(recursion.policy, recursion.policy**2)
    return diagnostic.missing_variance(
        recursion.transitions, recursion.discount, steps, choice, q[1], values[1]
    )


def _solution(posterior: Posterior, result: Moments, iterations: int, missing: float) -> DMFPSolution:
    full = (*result[0].shape[:-2], posterior.states, posterior.actions)
    mean, var = (np.broadcast_to(reported(posterior, each), full) for each in result)
    return DMFPSolution(mean, var, iterations, missing)


def _warn_of_dependence(solution: DMFPSolution) -> None:
    if not solution.independent:
        message = (
            f"Q-values are not independent under this posterior: about {solution.missing_variance:.0%} of a "
            "Q-value's variance is missing from the mean-field result, and its mean may be off too; use "
            "solve_correlated or q_moments"
        )
        warnings.warn(message, MeanFieldWarning, stacklevel=3)
