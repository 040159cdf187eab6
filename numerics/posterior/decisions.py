"""Choose actions under a posterior. Q-values rise and fall together, so they are compared within one MDP."""

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.posterior.batches import Ensemble
from derivata.numerics.posterior.influence import warn_if_prior_drives
from derivata.numerics.posterior.model import Posterior, check_posterior
from derivata.numerics.posterior.moments import RunningMoments
from derivata.numerics.validation import Floats, Seed, check_count

_RESOLUTION = 1e-6  # Of a typical reward's distance from the others.
_FINEST, _COARSEST = 1e-14, 1e-9  # Of the greatest return that rewards of the posterior's size could give.


def optimal_probability(
    posterior: Posterior,
    samples: int,
    seed: Seed = 0,
    threads: int | None = None,
    *,
    horizon: int | None = None,
    warn: bool = True,
) -> Floats:
    """The share of sampled MDPs in which each action is its state's best, shape (N, A).

    Tied actions share equally, as do all in a terminal state, and an unavailable one has 0. The standard
    error of a share p is sqrt(p (1 - p) / samples). The MDPs are those of `sample_q` with the same seed.
    """
    samples, ensemble = check_count("samples", samples), _ensemble(posterior, seed, horizon)
    wins, running = np.zeros(ensemble.shape[1:]), RunningMoments(ensemble.shape[1:])

    def take(batch: Floats) -> None:
        running.add(batch)
        # One by one, so that batching does not change the sum.
        for best in shares_of_best(batch[:, 0], ensemble.tol):
            np.add(wins, best, out=wins)

    ensemble.run(samples, threads, take=take)
    if warn and samples > 1:
        moments = running.result()
        warn_if_prior_drives(posterior, moments.mean, moments.var, None, horizon)
    return wins / samples


def thompson_policy(posterior: Posterior, seed: Seed, *, horizon: int | None = None) -> NDArray[np.int64]:
    """The best action of each state, shape (N,), in one MDP drawn from the posterior.

    Pass a NumPy Generator as `seed` to draw a new MDP at every call.
    """
    ensemble = _ensemble(posterior, seed, horizon)
    q = np.empty((1, *ensemble.shape))
    ensemble.run(1, 1, q)
    tie_breakers = np.random.default_rng(int(ensemble.seed)).uniform(1, 2, q.shape[2:])
    return (shares_of_best(q[0, 0], ensemble.tol) * tie_breakers).argmax(axis=1)


def _ensemble(posterior: Posterior, seed: Seed, horizon: int | None) -> Ensemble:
    return Ensemble(posterior, seed, tie_tolerance(check_posterior(posterior), horizon), horizon)


def tie_tolerance(posterior: Posterior, horizon: int | None = None) -> float:
    """How closely to solve. The rewards' unit, their level or one huge penalty must not make ties."""
    tables, steps = posterior.tables, 1 / (1 - posterior.discount)
    live = tables.available & ~tables.terminal[:, None]
    mean, sd = tables.reward_mean[live], np.sqrt(tables.reward_var[live])
    distances = np.abs(mean - np.median(mean)) + sd if live.any() else mean
    typical = float(np.median(distances[distances > 0])) if distances.any() else np.inf
    finest = _FINEST if horizon is None else _FINEST * steps  # A horizon is solved in doubles alone.
    greatest = tables.reward_size * steps
    return min(max(_RESOLUTION * typical, finest * greatest), _COARSEST * greatest)


def shares_of_best(q: Floats, tol: float) -> Floats:
    """One unit for each state, shared among the actions that may be best."""
    tied = q >= np.fmax.reduce(q, axis=-1, keepdims=True) - 2 * tol
    return tied / np.maximum(tied.sum(axis=-1, keepdims=True), 1)
