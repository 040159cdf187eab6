"""Statistics of Q-values over whole sampled MDPs with standard normal rewards.

Deviations are measured from the mean over one MDP's pairs. That leaves out the shift which all pairs
share; it is of order 1/N in variance, and `mean_square` reports it apart.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.evidence.dmfp.draws import Floats
from derivata.numerics.evidence.dmfp.truncation import iterated, solved
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.variates import draw_normals
from derivata.numerics.streams import open_stream

_TOLERANCE = 1e-6  # Far below any standard error here.
_FIGURE_TOLERANCE = 1e-3  # Far below the width of a line.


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


@lru_cache(maxsize=2)
def _posterior(
    states: int, actions: int, discount: float, concentration: float = 1.0, visits: int = 0
) -> Posterior:
    if not visits:
        return Posterior.symmetric(states, actions, discount, concentration)
    onward = np.roll(np.eye(states), 1, axis=1)[:, None].repeat(actions, axis=1)
    return Posterior(concentration / states + visits * onward, 0.0, 1.0, discount)


def sampled_rewards(seed: int, shape: tuple[int, ...]) -> Floats:
    """The rewards of the MDPs that `sample_q` solves under this seed, without their transitions."""
    rewards = np.empty(shape)
    for index in range(len(rewards)):
        draw_normals(open_stream(seed, index), rewards[index].reshape(-1))
    return rewards


@kernel(fastmath={"reassoc"})
def _statistics_by_mdp(q: Floats, rewards: Floats) -> Floats:
    """The fields of `PairStatistics`, in their order, in a row for each MDP."""
    mdps, states, actions = q.shape
    rows, best = np.empty((mdps, 15)), np.empty(states)
    for index in range(mdps):
        own, paid = q[index].reshape(-1), rewards[index].reshape(-1)
        mean, reward_mean = own.mean(), paid.mean()
        second = third = term_second = term_third = term_fourth = with_reward = 0.0
        for pair in range(own.size):
            spread, reward = own[pair] - mean, paid[pair] - reward_mean
            term = spread - reward
            second, third, with_reward = second + spread**2, third + spread**3, with_reward + spread * reward
            term_second, term_third = term_second + term**2, term_third + term**3
            term_fourth += term**4
        sibling = sibling_squares = with_sibling_reward = 0.0
        for state in range(states):
            first = state * actions
            one, other = own[first] - mean, own[first + 1] - mean
            sibling += one * other
            sibling_squares += (one**2 - second / own.size) * (other**2 - second / own.size)
            with_sibling_reward += one * (paid[first + 1] - reward_mean)
            best[state] = own[first]
            for pair in range(first + 1, first + actions):
                best[state] = max(best[state], own[pair])
        row = rows[index]
        row[:2] = mean, mean**2
        row[2:8] = second, third, term_second, term_third, term_fourth, with_reward
        row[2:8] /= own.size
        row[8:12] = sibling / states, sibling_squares / states, best.var(), with_sibling_reward / states
        row[12:] = reward_mean, reward_mean**2, mean * reward_mean
    return rows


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
    q = solved(posterior, mdps, seed, _TOLERANCE, horizon, policy)
    return _statistics_by_mdp(q, sampled_rewards(seed, q.shape)).mean(axis=0)


def iterate_covariances(
    seed: int, mdps: int, states: int, actions: int, discount: float, horizon: int
) -> Floats:
    """Covariances [kind, n, m] of iterates n and m: of one Q-value, one state's value, and two siblings."""
    q = iterated(_posterior(states, actions, discount), mdps, horizon, seed, _TOLERANCE)
    q -= q.mean(axis=(2, 3), keepdims=True)
    by_action = np.moveaxis(q, 3, 0).copy()
    values, flat = by_action.max(axis=0), q.reshape(mdps, horizon + 1, -1)
    values -= values.mean(axis=2, keepdims=True)
    pairs = ((flat, flat), (values, values), (by_action[0], by_action[1]))
    return np.array([np.einsum("kni,kmi->nm", one, other) / one[:, 0].size for one, other in pairs])


def iterate_moments(seed: int, mdps: int, states: int, actions: int, discount: float, horizon: int) -> Floats:
    """The mean and the mean square of a Q-value at each iterate, shape (2, horizon + 1)."""
    q = iterated(_posterior(states, actions, discount), mdps, horizon, seed, _FIGURE_TOLERANCE)
    return np.array([q.mean(axis=(0, 2, 3)), np.einsum("knsa,knsa->n", q, q) / q[:, 0].size])


def first_q_values(seed: int, mdps: int, states: int, actions: int, discount: float) -> Floats:
    """One optimal Q-value from each of `mdps` MDPs."""
    return solved(_posterior(states, actions, discount), mdps, seed, _FIGURE_TOLERANCE)[:, 0, 0]


def settling_rate(seed: int, mdps: int, states: int, actions: int, discount: float, horizon: int) -> Floats:
    """The log of the factor by which value iteration's mean increment last shrank, and a bound on its bias.

    The bound is the log of the largest increment over the smallest: the update is monotone, so every later
    factor lies within that of the limit.
    """
    q = iterated(_posterior(states, actions, discount), mdps, horizon, seed, _TOLERANCE)
    before, last = np.diff(q[:, -3:].reshape(mdps, 3, -1), axis=1).swapaxes(0, 1)
    rate = np.log(last.mean(axis=1) / before.mean(axis=1))
    return np.array([rate.mean(), np.log(before.max(axis=1) / before.min(axis=1)).mean()])
