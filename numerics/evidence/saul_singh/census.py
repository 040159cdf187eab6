"""Count the policies near a given return by importance sampling, at sizes far past enumeration.

Actions are drawn independently with odds that make the wanted return typical, and each hit is weighted
by the inverse of its probability.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from derivata.numerics.evidence.saul_singh.proposal import proposal, visited_gaps
from derivata.numerics.evidence.saul_singh.simulations import midpoints
from derivata.numerics.landscape.model import Landscape


def census(seed: int, states: int, gamma: float, v: float, distance: int | None, sweeps: int) -> np.ndarray:
    """A weight w and a scale c such that w exp(c) estimates the number of policies with return near v.

    Near means inside a triangular window of width O(1 / N). Unless `distance` is None, only policies
    that far from the best one count.
    """
    features, targets, tilt = _proposal(states, gamma, v, distance)
    log_odds = tilt @ features
    width = 2 / max(abs(tilt[0]), 1)  # Over a wider window the weights would vary too much.
    gaps = visited_gaps(seed, special.expit(log_odds), features, targets, sweeps, -width, width)
    weight = (np.exp(-tilt[0] * gaps) * (1 - np.abs(gaps) / width)).sum() / (sweeps * states)
    return np.array([weight, np.logaddexp(0, log_odds).sum() - tilt @ targets])


@lru_cache(maxsize=64)
def _proposal(states: int, gamma: float, v: float, distance: int | None) -> tuple[np.ndarray, ...]:
    return proposal(Landscape(midpoints(states), gamma), v, distance)
