"""The mean field with its correlations kept: error bars on Q-values that hold on learned posteriors."""

import warnings
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.errors import MeanFieldWarning
from derivata.numerics.meanfield.audit import Audit, audit
from derivata.numerics.meanfield.closure import Closure, solve_closure
from derivata.numerics.posterior.influence import warn_if_prior_drives
from derivata.numerics.posterior.model import Posterior, check_posterior, reported
from derivata.numerics.validation import Floats, check_count, check_memory, check_positive

MOST_STATES = 4000  # The work grows as N^3, and past this sampling is much the quicker.


@dataclass(frozen=True)
class CorrelatedSolution:
    """Read-only means and variances of the Q-values, and each action's chance to be best, each (N, A).

    `audit` holds the errors that were found against sampled MDPs, or None if none were sampled.
    """

    mean: Floats
    var: Floats
    optimal_probability: Floats
    iterations: int
    audit: Audit | None
    _blocks: Floats = field(repr=False)

    @property
    def reliable(self) -> bool:
        """Whether the answer was tested against sampling, and passed."""
        return self.audit is not None and self.audit.passed

    def covariance(self, state: int) -> Floats:
        """Of the state's Q-values, shape (A, A), with NaN for an unavailable action."""
        return np.array(self._blocks[check_count("state", state, 0, len(self.mean) - 1)])


def solve_correlated(
    posterior: Posterior,
    *,
    policy: ArrayLike | None = None,
    tol: float = 1e-2,
    max_iterations: int = 200,
    audit_samples: int | None = None,
    threads: int | None = None,
    warn: bool = True,
) -> CorrelatedSolution:
    """The mean and variance of every Q-value, and the covariances within each state, by a moment closure.

    `policy` is as in `sample_q`; under it, `optimal_probability` is the chance that an action has the
    greatest Q-value of that policy. Iteration stops when means and sds move by `tol` of their sd on
    average, and by at most 5 `tol`, or raises `ConvergenceError`.

    The answer is then tested on MDPs sampled on `threads`: at least `audit_samples`, none if that is 0, and
    by default from 48 for a large posterior to 4,096 for a small one. If it fails, `reliable` is false and
    there is a `MeanFieldWarning`. A `PriorWarning` says when the data count for little. `warn=False`
    silences both.
    """
    states, actions = check_posterior(posterior).states, posterior.actions
    if states > MOST_STATES:
        raise ValueError(
            f"posterior has {states:,} states, over solve_correlated's {MOST_STATES:,}; use q_moments"
        )
    check_memory("posterior (states and actions)", 8 * states * (15 * states + 5 * actions**2))
    tol, limit = check_positive("tol", tol), check_count("max_iterations", max_iterations)
    samples = audit_samples if audit_samples is None else check_count("audit_samples", audit_samples, 0)
    closure = Closure(posterior, policy)
    q, chances, iterations = solve_closure(closure, tol, limit)

    mean, var = reported(posterior, closure.unit * q.mean), reported(posterior, closure.unit**2 * q.var)
    real, ended = posterior.available, posterior.terminal[:, None]
    blocks = np.where(
        real[:, :, None] & real[:, None, :], closure.unit**2 * q.blocks[:states] * ~ended[:, None], np.nan
    )
    chances = np.where(ended, real / np.maximum(real.sum(axis=1, keepdims=True), 1), chances[:states])
    for array in (mean, var, chances):
        array.flags.writeable = False
    found = (
        None
        if samples == 0
        else audit(posterior, mean, var, chances, policy, closure.unit, samples and max(samples, 8), threads)
    )
    if warn and found and not found.passed:
        message = (
            f"the correlated mean field fails on this posterior: {found}; sample the Q-values with q_moments"
        )
        warnings.warn(message, MeanFieldWarning, stacklevel=2)
    if warn:
        warn_if_prior_drives(posterior, mean, var, policy, None)
    return CorrelatedSolution(mean, var, chances, iterations, found, blocks)
