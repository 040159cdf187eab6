"""Odds of mining under which policies with a given return are typical, and policies drawn at those odds."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from derivata.numerics.compiled import kernel
from derivata.numerics.landscape import Landscape
from derivata.numerics.lane_math import random_words, units
from derivata.numerics.lanes import WIDTH, broadcast, count_from, load_some, store_some, where
from derivata.numerics.streams import GOLDEN, bits, open_stream


class Proposal(NamedTuple):
    """A policy whose first sum is off by a gap has the chance exp(phi gap - scale), if the second is met."""

    features: np.ndarray  # What each mined state adds to each sum.
    targets: np.ndarray
    chances: np.ndarray
    phi: float
    scale: float

    def gaps(self, seed: int, sweeps: int, low: float, high: float) -> np.ndarray:
        """Those between `low` and `high` that a walk of so many sweeps meets."""
        return _visited_gaps(seed, self.chances, self.features, self.targets, sweeps, low, high)


def proposal(landscape: Landscape, v: float, distance: int | None) -> Proposal:
    """Sums over the mined states, their values at a wanted policy, and the tilt that centres them there.

    The first sum fixes the return and the second, given a `distance`, the shell. A state's log odds are
    tilt @ features. A count is unbiased whatever the odds; they only set its variance.
    """
    gamma = landscape.discount
    rows, goals = [landscape.rewards - gamma * v], [len(landscape.rewards) * (1 - gamma) * v]
    if distance is not None:
        rows.append(np.where(landscape.optimal_policy, -1.0, 1.0))
        goals.append(distance - landscape.optimal_policy.sum())
    features, targets = np.array(rows), np.array(goals)

    def spread(tilt: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = tilt @ features
        value = np.logaddexp(0, log_odds).sum() - tilt @ targets
        return value, features @ special.expit(log_odds) - targets

    tilt = optimize.minimize(spread, 0 * targets, jac=True).x
    return Proposal(features, targets, special.expit(tilt @ features), tilt[0], spread(tilt)[0])


@kernel
def _visited_gaps(
    seed: int,
    chances: np.ndarray,
    features: np.ndarray,
    targets: np.ndarray,
    sweeps: int,
    low: float,
    high: float,
) -> np.ndarray:
    """Redraw one action at a time. After a first sweep every policy on the way has the proposal's law.

    Returns the first sum's excess over its target, at each policy where that lies between `low` and `high`
    and the second sum, if there is one, meets its own.
    """
    stream, states = open_stream(seed, 0), len(chances)
    actions, changes, gaps = np.zeros(states), np.empty(states), np.empty(max(sweeps, 1) * states)
    on_shell = len(targets) - 1
    gap, off_shell, count = -targets[0], -on_shell * targets[-1], 0
    for sweep in range(sweeps + 1):
        key = bits(stream)
        for at in range(0, states, WIDTH):
            mines = units(random_words(key + count_from(at) * GOLDEN)) < load_some(chances, at)
            drawn = where(mines, broadcast(1.0), 0.0)
            store_some(changes, at, drawn - load_some(actions, at))
            store_some(actions, at, drawn)
        for state in range(states):
            gap += changes[state] * features[0, state]
            off_shell += on_shell * changes[state] * features[-1, state]
            gaps[np.uint64(count)] = gap  # Listing without a branch beats mispredicting one.
            count += (sweep > 0) & (off_shell == 0) & (low < gap) & (gap < high)
    return gaps[:count]
