"""Posteriors that an agent would hold after some experience of a random MDP, RiverSwim or FrozenLake."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from derivata.numerics.evidence.dmfp.draws import dirichlet_draws, normal_draws, raw_moments
from derivata.numerics.evidence.dmfp.truncation import iterated, solved
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.validation import Floats

Environment = tuple[Floats, Floats]  # Transition probabilities (N, A, N) and mean rewards (N, A).
GaussianQ = tuple[tuple[float, ...], tuple[float, ...]]  # The mean and the variance at each pair.


def random_environment(states: int, actions: int, seed: int = 0) -> Environment:
    """A draw from the prior itself: rows are Dirichlet(1/N) and mean rewards are N(0, 1)."""
    generator = np.random.default_rng([seed, 0])
    transitions = generator.dirichlet(np.full(states, 1 / states), (states, actions))
    return transitions, generator.standard_normal((states, actions))


def river_swim(states: int = 6) -> Environment:
    """A chain. Action 0 drifts left, to a reward of 0.005; action 1 swims against the current, towards 1."""
    transitions, rewards = np.zeros((states, 2, states)), np.zeros((states, 2))
    for state in range(states):
        left, right = max(state - 1, 0), min(state + 1, states - 1)
        transitions[state, 0, left] = 1
        chances = (0, 0.4, 0.6) if state == 0 else (0.4, 0.6, 0) if state == right else (0.05, 0.6, 0.35)
        np.add.at(transitions[state, 1], [left, state, right], chances)
    rewards[0, 0], rewards[-1, 1] = 0.005, 1
    return transitions, rewards


# The 8 x 8 map of Gymnasium's FrozenLake: start, frozen, hole and goal.
_LAKE = "SFFFFFFF FFFFFFFF FFFHFFFF FFFFFHFF FFFHFFFF FHHFFFHF FHFFHFHF FFFHFFFG".replace(" ", "")


def frozen_lake() -> Floats:
    """Transitions (64, 4, 64) of the live cells: a move goes the way meant, or to either side, alike."""
    transitions = np.zeros((64, 4, 64))
    for state, action, slip in np.ndindex(64, 4, 3):
        step = ((0, -1), (1, 0), (0, 1), (-1, 0))[(action + slip - 1) % 4]
        row, column = np.clip(np.add(divmod(state, 8), step), 0, 7)
        transitions[state, action, 8 * row + column] += (_LAKE[state] in "SF") / 3
    return transitions


def lake_posterior(visits: int, discount: float, seed: int = 0) -> Posterior:
    """The default posterior from a log of `visits` steps from every live pair of FrozenLake."""
    transitions, generator = frozen_lake(), np.random.default_rng([seed, 2])
    pairs = np.argwhere(transitions.any(axis=2))
    after = np.concatenate([generator.choice(64, visits, p=transitions[s, a]) for s, a in pairs])
    state, action = np.repeat(pairs, visits, axis=0).T
    ended = np.array([cell in "HG" for cell in _LAKE])[after]
    return Posterior.from_transitions(state, action, after == 63, after, ended, 64, 4, discount)


LAKE = "FrozenLake, discount 0.95"

# Environments and discounts: states * (1 - discount)^2 is 25, 1 and 0.06.
SETTINGS: dict[str, tuple[Callable[[], Environment], float]] = {
    "random, discount 0.5": (partial(random_environment, 100, 4), 0.5),
    "random, discount 0.9": (partial(random_environment, 100, 4), 0.9),
    "RiverSwim, discount 0.9": (river_swim, 0.9),
}


def posterior_after(environment: Environment, visits: int, discount: float, seed: int = 0) -> Posterior:
    """The posterior after `visits` tries of every pair, with noise of variance 1 on each reward."""
    transitions, rewards = environment
    generator = np.random.default_rng([seed, 1])
    counts = generator.multinomial(visits, transitions)
    return Posterior.from_counts(counts, generator.normal(visits * rewards, visits**0.5), discount)


@cache
def setting_posterior(setting: str, visits: int) -> Posterior:
    """`posterior_after` in one of `SETTINGS`, or `lake_posterior` for `LAKE`."""
    if setting == LAKE:
        return lake_posterior(visits, 0.95)
    environment, discount = SETTINGS[setting]
    return posterior_after(environment(), visits, discount)


def solved_moments(seed: int, mdps: int, setting: str, visits: int) -> Floats:
    """The mean and the mean square of every optimal Q-value, shape (2, N A).

    Before any visit the pairs are exchangeable, so each gets the average over all.
    """
    q = solved(setting_posterior(setting, visits), mdps, seed, 1e-5).reshape(mdps, -1)
    moments = np.array([q.mean(axis=0), (q * q).mean(axis=0)])
    return moments if visits else moments.mean(axis=1, keepdims=True).repeat(q.shape[1], axis=1)


def iterate_moments(seed: int, mdps: int, setting: str, visits: int, horizon: int) -> Floats:
    """The same for the first state's Q-values at each iterate, shape (2, horizon + 1, A)."""
    q = iterated(setting_posterior(setting, visits), mdps, horizon, seed, 1e-5)[:, :, 0]
    return np.array([q.mean(axis=0), (q * q).mean(axis=0)])


def update_moments(
    seed: int, draws: int, setting: str, visits: int, optimal: GaussianQ, uniform: GaussianQ
) -> Floats:
    """The same after one Bellman update of independent Gaussian Q-values, shape (2, 2, N A).

    First comes that of `optimal`, where a state's value is its greatest Q-value, and then that of `uniform`,
    where it is their average. The two share their random numbers.
    """
    posterior, pairs = setting_posterior(setting, visits), len(optimal[0])
    noise, shape = normal_draws(seed, pairs, pairs, draws), (posterior.states, posterior.actions, draws)
    one, other = (
        (np.array(mean)[:, None] + np.sqrt(var)[:, None] * noise).reshape(shape)
        for mean, var in (optimal, uniform)
    )
    values = posterior.discount * np.array([one.max(axis=1), other.mean(axis=1)])
    rewards = posterior.reward_var.reshape(-1, 1) ** 0.5 * normal_draws(seed, pairs + 1, pairs, draws)
    rewards += posterior.reward_mean.reshape(-1, 1)
    moments = np.empty((2, 2, pairs))
    for pair, alpha in enumerate(posterior.alpha.reshape(pairs, -1)):
        updated = rewards[pair] + np.einsum("sd,ksd->kd", dirichlet_draws(seed, pair, draws, alpha), values)
        moments[:, :, pair] = [raw_moments(each, 2) for each in updated]
    return moments


def stay_or_end(actions: int, stay: float, weight: float, discount: float) -> Posterior:
    """One live state and one terminal. Each action pays 1, and stays with mean chance `stay`."""
    return Posterior(
        np.tile([stay * weight, (1 - stay) * weight], (2, actions, 1)), 1, 0, discount, terminal=[0, 1]
    )
