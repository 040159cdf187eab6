"""Metropolis chains over policies (equation 28), in the limit of high-temperature learning."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derivata.numerics.landscape.chains import LANES, advance, open_streams
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.validation import check_array, check_count, check_memory, check_real, check_seed
from derivata.numerics.workers import spread

_STEPS_PER_CALL = 2**16
_FEWEST_CORRELATION_TIMES = 10


class MixingWarning(RuntimeWarning):
    """Chains disagree by so much that their average need not be the equilibrium's."""


@dataclass(frozen=True, eq=False)
class MetropolisRun:
    """Averages over every step after the burn-in, rejected proposals included."""

    mean: float
    error: float  # From the spread of independent chains, so it includes autocorrelation at every lag.
    variance: float  # Of the return at one step.
    autocorrelation_time: float  # Steps per independent sample: 1 + 2 * (sum of autocorrelations).
    acceptance: float
    mixed: bool  # Whether a chain is ten autocorrelation times long.
    chain_means: NDArray[np.float64]
    policies: NDArray[np.bool_]  # Where each chain ended.


def metropolis(
    landscape: Landscape,
    alpha: float,
    sweeps: int,
    chains: int = 64,
    *,
    burn_in: int | None = None,
    start: ArrayLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> MetropolisRun:
    """Average the return under P(policy) ~ exp(N alpha v), by flipping one random state at a time.

    A sweep is N proposals. Each chain first discards `burn_in` sweeps (by default as many as it keeps).
    `start` is one policy or one for each chain. Without it chains start by turns from a random policy
    and from the best, so that two phases show as disagreement, and a `MixingWarning`. Chains run
    fastest in multiples of 32.
    """
    states = landscape.states
    strength = states * float(check_array("alpha", check_real("alpha", alpha), at_least=0))
    if math.isinf(strength):
        raise ValueError(f"alpha times the number of states must be finite, not {alpha} * {states}")
    steps = states * check_count("sweeps", sweeps)
    discarded = steps if burn_in is None else states * check_count("burn_in", burn_in, 0)
    chains, key = check_count("chains", chains, 2), check_seed(seed)
    check_memory("chains", chains * (2 * states + 64))
    policies = np.empty((chains, states), np.bool_)
    policies[:] = landscape.optimal_policy if start is None else _checked_start(landscape, start, chains)
    sums = np.zeros((3, chains))
    terrain = (landscape.rewards, landscape.discount, strength, landscape.best_return)
    stride = max(_STEPS_PER_CALL, states)

    def work(groups: range) -> Iterator[None]:
        for group in groups:
            own = slice(group * LANES, (group + 1) * LANES)
            actions = policies[own].view(np.uint8)
            streams = open_streams(key, own.start, actions, start is None)
            for length, tally in ((discarded, np.zeros_like(sums[:, own])), (steps, sums[:, own])):
                for done in range(0, length, stride):
                    tally += advance(actions, streams, min(length - done, stride), *terrain)
                    yield

    spread(work, -(-chains // LANES), threads)
    run = _summarise(landscape, sums / steps, steps, policies)
    if not run.mixed:
        message = (
            f"the chains have not mixed: their autocorrelation time is at least "
            f"{run.autocorrelation_time / states:.3g} of their {sweeps} sweeps"
        )
        warnings.warn(message, MixingWarning, stacklevel=2)
    return run


def _checked_start(landscape: Landscape, start: ArrayLike, chains: int) -> NDArray[np.bool_]:
    policies = landscape.check_policies("start", start)
    if policies.shape[:-1] not in ((), (chains,)):
        raise ValueError(f"start must be one policy or {chains} of them, not of shape {policies.shape}")
    return policies


def _summarise(landscape: Landscape, averages: np.ndarray, steps: int, policies: np.ndarray) -> MetropolisRun:
    gaps, squares, acceptances = averages
    between = float(gaps.var(ddof=1))
    variance = max(float(np.mean(squares - gaps**2)), 0.0) + between
    # Chains frozen at one policy differ by rounding alone, which says nothing of their mixing.
    frozen = np.sqrt(variance) <= 1e-13 * np.abs(landscape.rewards).max()
    time = 1.0 if frozen else steps * between / variance
    return MetropolisRun(
        mean=landscape.best_return + float(gaps.mean()),
        error=float(np.sqrt(between / len(gaps))),
        variance=variance,
        autocorrelation_time=time,
        acceptance=float(acceptances.mean()),
        mixed=bool(frozen or steps >= _FEWEST_CORRELATION_TIMES * time),
        chain_means=landscape.best_return + gaps,
        policies=policies,
    )
