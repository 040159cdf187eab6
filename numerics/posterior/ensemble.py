"""Sample MDPs from a posterior and solve each one.

Sample i depends only on the posterior, the seed and i. Its MDP is the same in every function here, and its
Q-values are the same to the last bit whatever the number of samples or threads.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.posterior.batches import Ensemble
from derivata.numerics.posterior.influence import warn_if_prior_drives
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.moments import Moments, RunningMoments
from derivata.numerics.validation import Floats, Seed, check_count, check_memory
from derivata.numerics.workers import run_in_order

_ENOUGH_TO_WARN = 30  # Fewer samples are draws to act on, not an answer.


def sample_q(
    posterior: Posterior,
    samples: int,
    seed: Seed = 0,
    tol: float | None = None,
    threads: int | None = None,
    *,
    horizon: int | None = None,
    policy: ArrayLike | None = None,
    warn: bool = True,
) -> Floats:
    """Solutions of Q = R + gamma P max_a Q for sampled (P, R), shape (samples, N, A).

    Every entry is within `tol` of the exact value, rounding and the cutting of rows included; where
    floating point cannot guarantee that, ToleranceError (a ValueError) says what it can. The default is 1e-8,
    times the size of a return, |R| / (1 - gamma), if that is below 1.

    With `horizon`, Q is the best return over that many steps. With `policy`, an action for each state (N,)
    or probabilities (N, A), it is the return of following that policy after the first action.

    `seed` is a whole number, or a NumPy Generator from which one is drawn. From 30 samples on, and unless
    `warn` is false, a `PriorWarning` says when the prior, not the data, drives the answer.
    """
    ensemble = Ensemble(posterior, seed, tol, horizon, policy)
    q = _collect(ensemble, samples, threads, "samples")[:, 0]
    if warn and len(q) >= _ENOUGH_TO_WARN and posterior.experience is not None:
        some = q[:_ENOUGH_TO_WARN]
        warn_if_prior_drives(posterior, some.mean(axis=0), some.var(axis=0), policy, horizon)
    return q


def sample_iterates(
    posterior: Posterior,
    samples: int,
    horizon: int,
    seed: Seed = 0,
    tol: float | None = None,
    threads: int | None = None,
    *,
    policy: ArrayLike | None = None,
) -> Floats:
    """Value iteration, Q_0 = 0 and Q_(n+1) = R + gamma P max_a Q_n, shape (samples, horizon + 1, N, A).

    Each sample keeps one MDP through all its iterates. `tol` and `policy` are as in `sample_q`.
    """
    ensemble = Ensemble(posterior, seed, tol, check_count("horizon", horizon, 0), policy, every_iterate=True)
    return _collect(ensemble, samples, threads, "samples or horizon")


def sample_mdp(posterior: Posterior, seed: Seed = 0, index: int = 0) -> tuple[sparse.csr_array, Floats]:
    """The MDP behind `sample_q(posterior, ..., seed)[index]`: P, sparse (N A, N), and R, dense (N, A).

    Row s A + a of P is the law of the next state after action a in state s. A terminal state loops and pays
    0, and an unavailable action pays -inf. If episodes ended in live states, the MDP has one more state, in
    which they end.
    """
    index = check_count("index", index, 0)
    drawn: list[tuple[sparse.csr_array, Floats]] = []
    run_in_order(Ensemble(posterior, seed).mdp, [index], 1, drawn.append)
    return drawn[0]


def q_moments(
    posterior: Posterior,
    samples: int,
    seed: Seed = 0,
    tol: float | None = None,
    threads: int | None = None,
    *,
    horizon: int | None = None,
    policy: ArrayLike | None = None,
    warn: bool = True,
) -> Moments:
    """The mean and variance of `sample_q` over its samples, and their standard errors, each (N, A).

    Memory does not grow with `samples`.
    """
    samples = check_count("samples", samples, 2)
    ensemble = Ensemble(posterior, seed, tol, horizon, policy)
    running = RunningMoments(ensemble.shape[1:])
    ensemble.run(samples, threads, take=running.add)
    moments = running.result()
    if warn:
        warn_if_prior_drives(posterior, moments.mean, moments.var, policy, horizon)
    return moments


def _collect(ensemble: Ensemble, samples: int, threads: int | None, size_arguments: str) -> Floats:
    shape = (check_count("samples", samples), *ensemble.shape)
    check_memory(size_arguments, 8 * math.prod(shape))
    out = np.empty(shape)
    ensemble.run(shape[0], threads, out)
    return out
