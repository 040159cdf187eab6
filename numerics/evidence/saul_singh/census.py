"""Count the policies near a given return by importance sampling, at sizes far past enumeration.

Actions are drawn independently with odds that make the wanted return typical, and each hit is weighted
by the inverse of its probability.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from derivata.numerics.compiled import kernel
from derivata.numerics.evidence.saul_singh.beyond.proposal import proposal
from derivata.numerics.evidence.saul_singh.simulations import midpoints
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.streams import open_stream, uniform


def census(seed: int, states: int, gamma: float, v: float, distance: int | None, sweeps: int) -> np.ndarray:
    """A weight w and a scale c such that w exp(c) estimates the number of policies with return near v.

    Near means inside a triangular window of width O(1 / N). Unless `distance` is None, only policies
    that far from the best one count.
    """
    features, targets, tilt = _proposal(states, gamma, v, distance)
    log_odds = tilt @ features
    width = 2 / max(abs(tilt[0]), 1)  # Over a wider window the weights would vary too much.
    weight = _hits(seed, special.expit(log_odds), features, targets, tilt[0], width, sweeps)
    return np.array([weight, np.logaddexp(0, log_odds).sum() - tilt @ targets])


@lru_cache(maxsize=64)
def _proposal(states: int, gamma: float, v: float, distance: int | None) -> tuple[np.ndarray, ...]:
    return proposal(Landscape(midpoints(states), gamma), v, distance)


@kernel
def _hits(
    seed: int,
    chances: np.ndarray,
    features: np.ndarray,
    targets: np.ndarray,
    phi: float,
    width: float,
    sweeps: int,
) -> float:
    """Redraw one action at a time. After the first sweep every policy on the way has the proposal's law."""
    stream = open_stream(seed, 0)
    states = len(chances)
    actions = np.zeros(states)
    on_shell = len(targets) - 1  # 1 if a second sum fixes the shell, and otherwise 0.
    gap, off_shell, total = -targets[0], -on_shell * targets[-1], 0.0
    for sweep in range(sweeps + 1):
        for state in range(states):
            change = (uniform(stream) < chances[state]) - actions[state]
            actions[state] += change
            gap += change * features[0, state]
            off_shell += on_shell * change * features[-1, state]
            if sweep > 0 and off_shell == 0 and abs(gap) < width:
                total += np.exp(-phi * gap) * (1 - abs(gap) / width)
    return total / (sweeps * states)
