"""Statistics of Q-values over whole sampled MDPs with standard normal rewards.

Deviations are measured from the mean over one MDP's pairs. That leaves out the shift which all pairs
share; it is of order 1/N in variance, and `mean_square` reports it apart.
"""

from typing import NamedTuple

import numpy as np

from derivata.numerics.evidence.dmfp.draws import Floats
from derivata.numerics.posterior.ensemble import sample_iterates, sample_q
from derivata.numerics.posterior.model import Posterior

_TOLERANCE = 1e-7  # Far below any standard error here.


class PairStatistics(NamedTuple):
    """Averages over MDPs and their pairs. The transition term is the Q-value less its reward."""

    mean: float
    mean_square: float  # Of each MDP's own mean.
    second: float
    third: float
    term_second: float
    term_third: float
    term_fourth: float
    with_reward: float  # The covariance with the pair's own reward.
    sibling: float  # The covariance between a state's first two actions.
    sibling_squares: float  # The same for their squared deviations.
    value_second: float  # The variance of a state's best Q-value.
    with_sibling_reward: float  # The covariance of a state's first Q-value with its second reward.
    reward_mean: float
    reward_mean_square: float  # Of each MDP's own mean reward.
    mean_product: float  # Of each MDP's mean Q-value and mean reward.

    @property
    def between(self) -> float:
        """The variance across MDPs of their mean Q-value."""
        return self.mean_square - self.mean**2

    @property
    def variance(self) -> float:
        """The posterior variance of one Q-value."""
        return self.second + self.between

    @property
    def reward_second(self) -> float:
        """The variance of one MDP's sampled rewards, which are its Q-values less their transition terms."""
        return 2 * self.with_reward + self.term_second - self.second

    @property
    def term_variance(self) -> float:
        """The posterior variance of one transition term."""
        shared = self.mean_square - 2 * self.mean_product + self.reward_mean_square
        return self.term_second + shared - (self.mean - self.reward_mean) ** 2

    def with_all_rewards(self, pairs: int) -> float:
        """The posterior covariance of a Q-value with the sum of the rewards of all `pairs`."""
        return pairs * (self.mean_product - self.mean * self.reward_mean)

    def covariance(self, pairs: int) -> float:
        """The mean posterior covariance of two different Q-values, out of `pairs`."""
        return self.between - self.second / (pairs - 1)


def _posterior(states: int, actions: int, discount: float, concentration: float, visits: int) -> Posterior:
    if not visits:
        return Posterior.symmetric(states, actions, discount, concentration)
    onward = np.roll(np.eye(states), 1, axis=1)[:, None].repeat(actions, axis=1)
    return Posterior(concentration / states + visits * onward, 0.0, 1.0, discount)


def _centred(values: Floats) -> Floats:
    """Each MDP's values less their mean. MDPs lie along the first axis."""
    return values - values.mean(axis=tuple(range(1, values.ndim)), keepdims=True)


def pair_statistics(
    seed: int,
    mdps: int,
    states: int,
    actions: int,
    discount: float,
    concentration: float = 1.0,
    visits: int = 0,
    horizon: int | None = None,
    first_action_policy: bool = False,
) -> Floats:
    """The fields of `PairStatistics`. Every pair has been seen `visits` times to move on round a ring."""
    posterior = _posterior(states, actions, discount, concentration, visits)
    policy = np.zeros(states) if first_action_policy else None
    q = sample_q(posterior, mdps, seed, _TOLERANCE, 1, horizon=horizon, policy=policy)
    paid = sample_q(posterior, mdps, seed, _TOLERANCE, 1, horizon=1)
    reward_means, rewards = paid.mean(axis=(1, 2)), _centred(paid)
    means, spread = q.mean(axis=(1, 2)), _centred(q)
    term = spread - rewards
    squares, term_squares = spread * spread, term * term
    excess = _centred(squares)
    averaged = PairStatistics(
        mean=means.mean(),
        mean_square=(means**2).mean(),
        second=squares.mean(),
        third=(squares * spread).mean(),
        term_second=term_squares.mean(),
        term_third=(term_squares * term).mean(),
        term_fourth=(term_squares * term_squares).mean(),
        with_reward=(spread * rewards).mean(),
        sibling=(spread[..., 0] * spread[..., 1]).mean(),
        sibling_squares=(excess[..., 0] * excess[..., 1]).mean(),
        value_second=q.max(axis=2).var(axis=1).mean(),
        with_sibling_reward=(spread[..., 0] * rewards[..., 1]).mean(),
        reward_mean=reward_means.mean(),
        reward_mean_square=(reward_means**2).mean(),
        mean_product=(means * reward_means).mean(),
    )
    return np.array(averaged)


def iterate_covariances(
    seed: int, mdps: int, states: int, actions: int, discount: float, horizon: int
) -> Floats:
    """Covariances [kind, n, m] of iterates n and m: of one Q-value, one state's value, and two siblings."""
    q = sample_iterates(Posterior.symmetric(states, actions, discount), mdps, horizon, seed, _TOLERANCE, 1)
    spread = q - q.mean(axis=(2, 3), keepdims=True)
    values = spread.max(axis=3)
    values -= values.mean(axis=2, keepdims=True)
    flat = spread.reshape(mdps, horizon + 1, -1)
    pairs = ((flat, flat), (values, values), (spread[..., 0], spread[..., 1]))
    return np.array([np.einsum("kni,kmi->nm", one, other) / one[:, 0].size for one, other in pairs])


def iterate_moments(seed: int, mdps: int, states: int, actions: int, discount: float, horizon: int) -> Floats:
    """The mean and the mean square of a Q-value at each iterate, shape (2, horizon + 1)."""
    q = sample_iterates(Posterior.symmetric(states, actions, discount), mdps, horizon, seed, _TOLERANCE, 1)
    return np.array([q.mean(axis=(0, 2, 3)), np.einsum("knsa,knsa->n", q, q) / q[:, 0].size])


def first_q_values(seed: int, mdps: int, states: int, actions: int, discount: float) -> Floats:
    """One optimal Q-value from each of `mdps` MDPs."""
    return sample_q(Posterior.symmetric(states, actions, discount), mdps, seed, _TOLERANCE, 1)[:, 0, 0]


def settling_rate(seed: int, mdps: int, states: int, actions: int, discount: float, horizon: int) -> Floats:
    """The log of the factor by which value iteration's mean increment last shrank, and a bound on its bias.

    The bound is the log of the largest increment over the smallest: the update is monotone, so every later
    factor lies within that of the limit.
    """
    q = sample_iterates(Posterior.symmetric(states, actions, discount), mdps, horizon, seed, _TOLERANCE, 1)
    before, last = np.diff(q[:, -3:].reshape(mdps, 3, -1), axis=1).swapaxes(0, 1)
    rate = np.log(last.mean(axis=1) / before.mean(axis=1))
    return np.array([rate.mean(), np.log(before.max(axis=1) / before.min(axis=1)).mean()])
