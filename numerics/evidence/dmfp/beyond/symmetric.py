"""Moments of Q-values over whole MDPs sampled from a symmetric posterior with N(0, 1) rewards."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from derivata.numerics.posterior.ensemble import sample_mdp, sample_q
from derivata.numerics.posterior.mdp import SparseMDP
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.validation import Floats

_TOLERANCE = 1e-4  # Far below any standard error here.
_PLANTED = 3  # Copies of each sampled MDP that are given a self-loop.


class Sums(NamedTuple):
    """Weighted averages over MDPs, with every pair of an MDP pooled."""

    weight: float
    first: float
    second: float
    product: float  # Of two Q-values of different states.

    @property
    def mean(self) -> float:
        return self.first / self.weight

    @property
    def variance(self) -> float:
        return self.second / self.weight - self.mean**2

    @property
    def covariance(self) -> float:
        return self.product / self.weight - self.mean**2


def _sums(q: Floats) -> Floats:
    """The fields of `Sums` for each MDP along the first axis."""
    by_state, states = np.einsum("ksa->ks", q) / q.shape[2], q.shape[1]
    mean, square = by_state.mean(axis=1), np.einsum("ksa,ksa->k", q, q) / q[0].size
    return np.column_stack([np.ones(len(q)), mean, square, mean**2 - by_state.var(axis=1) / (states - 1)])


def plain_sums(
    seed: int, mdps: int, states: int, actions: int, discount: float, concentration: float
) -> Floats:
    """`Sums` over `mdps` independent MDPs."""
    posterior = Posterior.symmetric(states, actions, discount, concentration)
    return _sums(sample_q(posterior, mdps, seed, _TOLERANCE, 1)).mean(axis=0)


def planted_sums(
    seed: int, mdps: int, states: int, actions: int, discount: float, concentration: float
) -> Floats:
    """`Sums` over `mdps` MDPs, a multiple of four, by importance sampling.

    Near a discount of 1, much of the variance comes from the rare MDP in which a well-paid action almost
    surely returns to its state. Each sampled MDP is therefore solved as it is, and three more times with
    such an action planted in it. Weights by the exact likelihood ratio leave the expectations unchanged.
    """
    posterior = Posterior.symmetric(states, actions, discount, concentration)
    generator = np.random.default_rng(seed)
    loops = _LoopProposal(concentration / states, concentration * (1 - 1 / states), actions, discount)
    pairs, total = np.arange(states * actions), np.zeros(4)
    for index in range(mdps // (_PLANTED + 1)):
        transitions, rewards = sample_mdp(posterior, seed, index)
        others, stay = transitions[1:], transitions[pairs, pairs // actions]
        for copy in range(_PLANTED + 1):
            if copy:
                stay[0], rewards[0, 0] = loops.draw(generator)
                leave = (1 - stay[0]) * generator.dirichlet(np.full(states - 1, loops.own))
                transitions = sparse.vstack([sparse.csr_array([np.append(stay[0], leave)]), others], "csr")
            # Pairs are exchangeable, so planting at the first is planting at one chosen at random.
            ratio = loops.likelihood_ratio(stay, rewards.ravel()).mean()
            q = SparseMDP(transitions, rewards, discount).solve(_TOLERANCE)
            total += _sums(q[None])[0] * (_PLANTED + 1) / (1 + _PLANTED * ratio)
    return total / mdps


class _LoopProposal:
    """A high reward, and a chance of leaving that is log-uniform down to half of 1 - discount."""

    def __init__(self, own: float, rest: float, actions: int, discount: float) -> None:
        self.own, self._rest = own, rest  # The chance of staying is Beta(own, rest) under the posterior.
        self._reward = math.sqrt(2 * math.log(actions)) + 0.6
        self._knee = (1 - discount) / 2
        self._total = 1 / rest - math.log(self._knee)

    def draw(self, generator: np.random.Generator) -> tuple[float, float]:
        """A chance of staying and a reward. Below the knee, the density has the posterior's own shape."""
        place = self._total * generator.random() - 1 / self._rest
        leave = math.exp(place) if place > 0 else (1 + self._rest * place) ** (1 / self._rest)
        return 1 - self._knee * leave, generator.normal(self._reward)

    def likelihood_ratio(self, stay: Floats, rewards: Floats) -> Floats:
        """The density of `draw` over the posterior's."""
        density = np.maximum(1 - stay, self._knee) ** -self._rest / self._total
        tilt = np.exp(self._reward * (rewards - self._reward / 2))
        return tilt * density * stay ** (1 - self.own) * special.beta(self.own, self._rest)
