"""Hamming shells about the optimal policy of a finite landscape."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.compiled import kernel
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.streams import integer, open_stream
from derivata.numerics.validation import check_count, check_memory, check_seed
from derivata.numerics.workers import spread

_FLIPS_PER_BLOCK = 2**18


def sample_shell(
    landscape: Landscape, distance: int, samples: int, seed: int = 0, threads: int | None = None
) -> NDArray[np.float64]:
    """Returns of independent policies, uniform among those that differ from the best in `distance` states."""
    distance = check_count("distance", distance, 0, landscape.states)
    samples, key = check_count("samples", samples), check_seed(seed)
    check_memory("samples", 8 * samples)
    # An outer shell is an inner one about the complement, which takes fewer flips.
    outer = 2 * distance > landscape.states
    centre = landscape.optimal_policy ^ outer
    flips = landscape.states - distance if outer else distance
    block = max(_FLIPS_PER_BLOCK // max(flips, 1), 1)
    returns = np.empty(samples)

    def work(blocks: range) -> Iterator[None]:
        for index in blocks:
            out = returns[index * block : (index + 1) * block]
            yield _sample(out, landscape.rewards, landscape.scales, centre, flips, key, index)

    spread(work, -(-samples // block), threads)
    return returns


def shell_extremes(landscape: Landscape, distance: int) -> tuple[float, float]:
    """The worst and the best return among all policies at `distance` from the best, in O(N log N).

    Once it is fixed how many mined states are dropped, so is the denominator of equation 11, and the
    extremes drop and add the richest or the poorest states.
    """
    distance = check_count("distance", distance, 0, landscape.states)
    mined = np.sort(landscape.rewards[landscape.optimal_policy])
    spare = np.sort(landscape.rewards[~landscape.optimal_policy])
    dropped = np.arange(max(distance - len(spare), 0), min(distance, len(mined)) + 1)
    kept, added = len(mined) - dropped, distance - dropped
    scales = landscape.scales[kept + added]
    worst = (_running_totals(mined)[kept] + _running_totals(spare)[added]) * scales
    best = (_running_totals(mined[::-1])[kept] + _running_totals(spare[::-1])[added]) * scales
    return float(worst.min()), float(best.max())


def _running_totals(rewards: np.ndarray) -> np.ndarray:
    return np.concatenate([[0.0], np.cumsum(rewards)])


@kernel
def _sample(
    out: np.ndarray,
    rewards: np.ndarray,
    scales: np.ndarray,
    centre: np.ndarray,
    flips: int,
    seed: np.uint64,
    index: int,
) -> None:
    stream = open_stream(seed, index)
    states = len(rewards)
    order = np.arange(states).astype(np.uint64)
    centre_total, centre_mined = 0.0, 0
    for state in range(states):
        centre_total += rewards[state] * centre[state]
        centre_mined += centre[state]
    # Unsigned indices spare numba the test for negative ones.
    changes, others = 1 - 2 * centre.astype(np.int64), np.empty(flips, np.uint64)
    gains = changes * rewards
    for sample in range(len(out)):
        total, mined = centre_total, centre_mined
        for place in range(flips):
            others[place] = place + integer(stream, states - place)
        # A partial Fisher-Yates shuffle picks a uniform subset whatever order the last one left.
        for place in range(flips):
            other = others[place]
            state = order[other]
            order[other], order[place] = order[place], state
            total += gains[state]
            mined += changes[state]
        out[sample] = total * scales[mined] if mined else 0.0
