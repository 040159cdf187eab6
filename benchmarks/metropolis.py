"""Metropolis chains over policies, against NumPy working across all chains at once."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Entrant, Row, race, speedup
from derivata.numerics.landscape import Landscape, metropolis, policy_table

STATES, DISCOUNT, CHAINS = 128, 0.95, 4096
SWEEPS, BURN_IN = 80, 20


def numpy_metropolis(landscape: Landscape, alpha: float, starts: np.ndarray) -> np.ndarray:
    """Each chain's mean return, by the same O(1) update, with no exp, no division and no masked writes."""
    generator = np.random.Generator(np.random.SFC64(0))
    changes = np.where(starts, -1, 1).astype(np.int8).ravel()
    offsets = STATES * np.arange(CHAINS)
    total, mined = starts @ landscape.rewards, starts.sum(axis=1)
    value = total * landscape.scales[mined]
    sums = np.zeros(CHAINS)
    for step in range(-BURN_IN * STATES, SWEEPS * STATES):
        states = generator.integers(STATES, size=CHAINS)
        places = offsets + states
        change = changes.take(places)
        gain = change * landscape.rewards.take(states)
        loss = value - (total + gain) * landscape.scales.take(mined + change)
        accepted = generator.standard_exponential(CHAINS) > STATES * alpha * loss
        moved = change * accepted
        changes[places] = change - 2 * moved
        total += gain * accepted
        mined += moved
        value -= loss * accepted
        if step >= 0:
            sums += value
    return sums / (SWEEPS * STATES)


def _compare(alpha: float) -> Row:
    landscape = Landscape.evenly_spaced(STATES, DISCOUNT)
    starts = np.tile(landscape.optimal_policy, (CHAINS, 1))
    means = {}

    def ours() -> None:
        run = metropolis(landscape, alpha, SWEEPS, CHAINS, burn_in=BURN_IN, start=starts, threads=1)
        means["derivata"] = run.chain_means

    def peer() -> None:
        means["NumPy"] = numpy_metropolis(landscape, alpha, starts)

    flips = CHAINS * STATES * (SWEEPS + BURN_IN)
    timings = race(Entrant("derivata", ours, flips), Entrant("NumPy", peer, flips), rounds=3)
    exact, _ = policy_table(STATES).gibbs(DISCOUNT, alpha)
    for name, chains in means.items():
        if abs(chains.mean() - exact) > 6 * chains.std() / np.sqrt(CHAINS):
            raise RuntimeError(
                f"{name} finds a mean return of {chains.mean()}, and exact counts give {exact}"
            )
    return speedup(f"Metropolis, N = {STATES}, alpha = {alpha:g}, one proposal", *timings, at_least=4)


def rows() -> Iterator[Row]:
    """About seven proposals in ten are accepted at the first alpha, and one in sixteen at the second."""
    yield from map(_compare, (0.5, 5.0))
