"""Sample MDPs from a posterior and solve each one.

Sample i depends only on the posterior, the seed and i. Its MDP is the same in every function here, and its
Q-values are the same to the last bit whatever the number of samples or threads.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.posterior.batches import Ensemble
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.moments import Moments, RunningMoments
from derivata.numerics.validation import Floats, check_count, check_memory
from derivata.numerics.workers import run_in_order


def sample_q(
    posterior: Posterior,
    samples: int,
    seed: int = 0,
    tol: float = 1e-8,
    threads: int | None = None,
    *,
    horizon: int | None = None,
    policy: ArrayLike | None = None,
) -> Floats:
    """Solutions of Q = R + gamma P max_a Q for sampled (P, R), shape (samples, N, A).

    Every entry is within `tol` of the exact value, rounding and the cutting of rows included; where
    floating point cannot guarantee that, ToleranceError (a ValueError) says what it can.

    With `horizon`, Q is the best return over that many steps. With `policy`, an action for each state (N,)
    or probabilities (N, A), it is the return of following that policy after the first action.
    """
    return _collect(Ensemble(posterior, seed, tol, horizon, policy), samples, threads, "samples")[:, 0]


def sample_iterates(
    posterior: Posterior,
    samples: int,
    horizon: int,
    seed: int = 0,
    tol: float = 1e-8,
    threads: int | None = None,
    *,
    policy: ArrayLike | None = None,
) -> Floats:
    """Value iteration, Q_0 = 0 and Q_(n+1) = R + gamma P max_a Q_n, shape (samples, horizon + 1, N, A).

    Each sample keeps one MDP through all its iterates. `tol` and `policy` are as in `sample_q`.
    """
    ensemble = Ensemble(posterior, seed, tol, check_count("horizon", horizon, 0), policy, every_iterate=True)
    return _collect(ensemble, samples, threads, "samples or horizon")


def sample_mdp(posterior: Posterior, seed: int = 0, index: int = 0) -> tuple[sparse.csr_array, Floats]:
    """The MDP behind `sample_q(posterior, ..., seed)[index]`: P, sparse (N A, N), and R, dense (N, A).

    Row s A + a of P is the law of the next state after action a in state s.
    """
    index = check_count("index", index, 0)
    drawn: list[tuple[sparse.csr_array, Floats]] = []
    run_in_order(Ensemble(posterior, seed).mdp, [index], 1, drawn.append)
    return drawn[0]


def q_moments(
    posterior: Posterior,
    samples: int,
    seed: int = 0,
    tol: float = 1e-8,
    threads: int | None = None,
    *,
    horizon: int | None = None,
    policy: ArrayLike | None = None,
) -> Moments:
    """The mean and variance of `sample_q` over its samples, and their standard errors, each (N, A).

    Memory does not grow with `samples`.
    """
    samples = check_count("samples", samples, 2)
    ensemble = Ensemble(posterior, seed, tol, horizon, policy)
    running = RunningMoments(ensemble.shape[1:])
    ensemble.run(samples, threads, take=running.add)
    return running.result()


def _collect(ensemble: Ensemble, samples: int, threads: int | None, culprit: str) -> Floats:
    shape = (check_count("samples", samples), *ensemble.shape)
    check_memory(culprit, 8 * math.prod(shape) + ensemble.bytes_per_thread)
    out = np.empty(shape)
    ensemble.run(shape[0], threads, out)
    return out
