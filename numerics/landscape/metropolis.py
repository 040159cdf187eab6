"""Metropolis chains over policies (equation 28), in the limit of high-temperature learning."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derivata.numerics.compiled import kernel
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.landscape.workers import spread
from derivata.numerics.streams import exponential, integer, open_stream
from derivata.numerics.validation import check_array, check_count, check_memory, check_real, check_seed

_STEPS_PER_CALL = 2**20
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
    and from the best, so that two phases show as disagreement, and a `MixingWarning`.
    """
    states = landscape.states
    strength = states * float(check_array("alpha", check_real("alpha", alpha), at_least=0))
    steps = states * check_count("sweeps", sweeps)
    discarded = steps if burn_in is None else states * check_count("burn_in", burn_in, 0)
    chains, key = check_count("chains", chains, 2), check_seed(seed)
    check_memory("chains", chains * (3 * states + 64))
    policies = np.empty((chains, states), np.bool_)
    policies[:] = landscape.optimal_policy if start is None else _checked_start(landscape, start, chains)
    sums = np.zeros((chains, 3))
    terrain = (landscape.rewards, landscape.scales, strength, landscape.best_return)

    def work(share: range) -> Iterator[None]:
        for chain in share:
            stream, policy = open_stream(key, chain), policies[chain]
            if start is None and chain % 2 == 0:
                _randomise(policy, stream)
            for length, tally in ((discarded, np.zeros(3)), (steps, sums[chain])):
                for done in range(0, length, _STEPS_PER_CALL):
                    yield _advance(policy, stream, tally, min(length - done, _STEPS_PER_CALL), *terrain)

    spread(work, chains, threads)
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
    gaps, squares, acceptances = averages.T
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


@kernel
def _randomise(policy: np.ndarray, stream: np.ndarray) -> None:
    for state in range(len(policy)):
        policy[state] = integer(stream, 2) == 1


@kernel
def _advance(
    policy: np.ndarray,
    stream: np.ndarray,
    tally: np.ndarray,
    steps: int,
    rewards: np.ndarray,
    scales: np.ndarray,
    strength: float,
    origin: float,
) -> None:
    """Add to `tally` the sums of v - origin and of its square, and the number of flips accepted."""
    total, mined = 0.0, 0  # Summed afresh at each call, so that rounding cannot build up.
    for state in range(len(policy)):
        total += rewards[state] * policy[state]
        mined += policy[state]
    value = total * scales[mined]
    gaps, squares, accepted = 0.0, 0.0, 0
    for _ in range(steps):
        state = integer(stream, len(policy))
        change = 1 - 2 * policy[state]
        proposal = (total + change * rewards[state]) * scales[mined + change]
        # An exponential variable exceeds x with probability min(1, exp(-x)).
        if exponential(stream) > strength * (value - proposal):
            policy[state] = change > 0
            total += change * rewards[state]
            mined += change
            value = proposal
            accepted += 1
        gaps += value - origin
        squares += (value - origin) ** 2
    tally[0] += gaps
    tally[1] += squares
    tally[2] += accepted
