"""Count the policies near a given return by importance sampling, at sizes far past enumeration.

Actions are drawn independently with odds that make the wanted return typical, and each hit is weighted
by the inverse of its probability.
"""

from functools import lru_cache

import numpy as np

from derivata.numerics.evidence.saul_singh.proposal import Proposal, proposal
from derivata.numerics.evidence.saul_singh.simulations import midpoints
from derivata.numerics.landscape.model import Landscape


def census(seed: int, states: int, gamma: float, v: float, distance: int | None, sweeps: int) -> np.ndarray:
    """A weight w and a scale c such that w exp(c) estimates the number of policies with return near v.

    Near means inside a triangular window of width O(1 / N). Unless `distance` is None, only policies
    that far from the best one count.
    """
    odds = _proposal(states, gamma, v, distance)
    width = 2 / max(abs(odds.phi), 1)  # Over a wider window the weights would vary too much.
    gaps = odds.gaps(seed, sweeps, -width, width)
    weight = (np.exp(-odds.phi * gaps) * (1 - np.abs(gaps) / width)).sum()
    return np.array([weight / (sweeps * states), odds.scale])


@lru_cache(maxsize=64)
def _proposal(states: int, gamma: float, v: float, distance: int | None) -> Proposal:
    return proposal(Landscape(midpoints(states), gamma), v, distance)
