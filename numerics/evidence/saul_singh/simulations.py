"""Chunks of the simulations: each takes a seed and plain parameters, and returns its own means."""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.landscape.chains import LANES
from derivata.numerics.landscape.metropolis import metropolis
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.landscape.shells import sample_shell
from derivata.numerics.streams import integer, open_stream, uniform

_BURN_IN = 100  # Sweeps; the slowest chain run here has an autocorrelation time of about six.
_BATCH = 2**18


def midpoints(states: int) -> np.ndarray:
    """Rewards at the centres of equal cells of the box, whose averages are off by only O(1 / N^2)."""
    return (2 * np.arange(states) + 1) / states - 1


def _landscape(states: int, gamma: float, with_ends: bool) -> Landscape:
    return Landscape.evenly_spaced(states, gamma) if with_ends else Landscape(midpoints(states), gamma)


def trials(
    seed: int,
    transitions: tuple[float, ...],
    rewards: tuple[float, ...],
    gamma: float,
    steps: int,
    count: int,
) -> np.ndarray:
    """The mean and mean square of the discounted reward of walks from a uniform start, cut at `steps`."""
    rows = np.reshape(transitions, (len(rewards), -1))
    return _walk(seed, rows.cumsum(axis=1), np.diag(rows) == 1, np.array(rewards), gamma, steps, count)


@kernel
def _walk(
    seed: int,
    ladders: np.ndarray,
    absorbing: np.ndarray,
    rewards: np.ndarray,
    gamma: float,
    steps: int,
    count: int,
) -> np.ndarray:
    stream = open_stream(seed, 0)
    first, second = 0.0, 0.0
    for _ in range(count):
        state, weight, total = integer(stream, len(rewards)), 1.0, 0.0
        for _ in range(steps):
            if absorbing[state]:
                total += weight * rewards[state] / (1 - gamma)
                break
            total += weight * rewards[state]
            weight *= gamma
            draw, following = uniform(stream), 0
            for other in range(len(rewards) - 1):
                following += draw > ladders[state, other]
            state = following
        first += total
        second += total * total
    return np.array([first, second]) / count


def solved_mdps(seed: int, states: int, gamma: float, count: int) -> np.ndarray:
    """The mean optimal return and mined fraction of MDPs with random box rewards, by policy iteration."""
    return _solve(seed, states, gamma, count)


@kernel
def _solve(seed: int, states: int, gamma: float, count: int) -> np.ndarray:
    stream = open_stream(seed, 0)
    staying, sums = np.empty(states), np.zeros(2)
    for _ in range(count):
        for state in range(states):
            staying[state] = (2 * uniform(stream) - 1) / (1 - gamma)
        mean_value, mined = 0.0, states + 1
        while True:
            total, staying_states = 0.0, 0
            for value in staying:
                stays = int(value > gamma * mean_value)
                total += value * stays
                staying_states += stays
            if staying_states >= mined:  # Values only rise, so the mined set only shrinks.
                break
            mined = staying_states
            # Bellman's equation, added over states: N V = total + (N - mined) gamma V.
            mean_value = total / (states - gamma * (states - mined))
        sums[0] += (1 - gamma) * mean_value
        sums[1] += mined / states
    return sums / count


def soft_threshold(seed: int, reach: float, phi: float, power: int, count: int) -> np.ndarray:
    """The mean of x^power (action - step(x)), for a logistic action and x uniform within `reach` of 0."""
    return np.array(_soft_threshold(seed, reach, phi, power, count))


@kernel
def _soft_threshold(seed: int, reach: float, phi: float, power: int, count: int) -> float:
    stream = open_stream(seed, 0)
    total = 0.0
    for _ in range(count):
        x = reach * (2 * uniform(stream) - 1)
        mines = uniform(stream) * (1 + np.exp(-phi * x)) < 1
        total += x**power * (int(mines) - int(x > 0))
    return total / count


def shell_returns(
    seed: int, states: int, gamma: float, distance: int, count: int, with_ends: bool = False
) -> np.ndarray:
    """The mean and mean square of the returns of random policies at one distance from the best."""
    landscape, sums = _landscape(states, gamma, with_ends), np.zeros(2)
    for done in range(0, count, _BATCH):
        returns = sample_shell(landscape, distance, min(_BATCH, count - done), seed + done, threads=1)
        sums += returns.sum(), np.square(returns).sum()
    return sums / count


def gibbs_return(
    seed: int, states: int, gamma: float, alpha: float, sweeps: int, with_ends: bool = False
) -> np.ndarray:
    """For each of a group of Metropolis chains, its mean return and that one's distance below the best."""
    landscape = _landscape(states, gamma, with_ends)
    run = metropolis(landscape, alpha, sweeps, chains=LANES, burn_in=_BURN_IN, seed=seed, threads=1)
    return np.column_stack([run.chain_means, landscape.best_return - run.chain_means])
