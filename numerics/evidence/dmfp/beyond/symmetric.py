"""Moments of Q-values over whole MDPs sampled from a symmetric posterior with N(0, 1) rewards.

Two devices remove noise, and neither changes an expectation. Near a discount of 1, much of the variance comes
from the rare MDP in which a well-paid action almost surely returns to its state. So many MDPs are drawn, and
each is solved with a chance that grows with its best loop, and is weighted by the inverse of that chance
(Horvitz and Thompson). The mean of the states' best rewards has a known law, and is a control variate.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from derivata.numerics.evidence.dmfp.maxima import moments_from_cdf
from derivata.numerics.evidence.dmfp.truncation import truncated
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.screening import screen
from derivata.numerics.validation import Floats

_TOLERANCE = 1e-4  # Far below any standard error here.
_ALWAYS_SOLVED = 8.0  # A loop's gain. It sets where the work goes, and no expectation depends on it.

_posterior = lru_cache(maxsize=2)(Posterior.symmetric)


class Sums(NamedTuple):
    """Weighted averages over MDPs, with every pair of an MDP pooled."""

    weight: float
    first: float
    second: float
    product: float  # Of two Q-values of different states.
    control: float  # Its expectation is 0.
    control_square: float  # Less its expectation.

    @property
    def mean(self) -> float:
        return (self.first - self.control) / self.weight

    @property
    def variance(self) -> float:
        return self._centred(self.second)

    @property
    def covariance(self) -> float:
        return self._centred(self.product)

    def _centred(self, moment: float) -> float:
        squared_mean = (self.first**2 - self.control**2) / self.weight**2
        return (moment - self.control_square) / self.weight - squared_mean


def sampled_sums(
    seed: int, mdps: int, states: int, actions: int, discount: float, concentration: float
) -> Floats:
    """`Sums` over `mdps` independent MDPs, of which a share of about 2 (1 - discount) is solved."""
    ensemble = truncated(_posterior(states, actions, discount, concentration), seed, _TOLERANCE)
    pay, gain = screen(ensemble, mdps)
    chance = np.minimum(2 * (1 - discount) + (gain / _ALWAYS_SOLVED) ** 2, 1)
    solved = np.flatnonzero(np.random.default_rng(seed).random(mdps) < chance)
    pay_mean, pay_variance = _best_reward(actions)
    # How far the mean Q-value moves with the best rewards: through the values, and through its own reward.
    slope = discount / (1 - discount) + 1 / (actions * pay_variance)
    control = slope * (pay[solved] - pay_mean)
    moments = _moments(ensemble.solve(solved)[:, 0])
    rows = np.array([np.ones(len(solved)), *moments, control, control**2 - slope**2 * pay_variance / states])
    return (rows / chance[solved]).sum(axis=1) / mdps


@cache
def _best_reward(actions: int) -> tuple[float, float]:
    return moments_from_cdf((0.0,) * actions, (1.0,) * actions)


def _moments(q: Floats) -> tuple[Floats, Floats, Floats]:
    """For each MDP, the means of its Q-values, of their squares, and of products between two states."""
    _, states, actions = q.shape
    by_state = np.einsum("ksa->ks", q) / actions
    mean, square = by_state.mean(axis=1), np.einsum("ksa,ksa->k", q, q) / (states * actions)
    return mean, square, mean**2 - by_state.var(axis=1) / (states - 1)
