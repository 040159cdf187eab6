"""Returns of small explicit MDPs: by iterating 3.1, by trying every policy, and by playing episodes."""

from fractions import Fraction
from itertools import product
from random import Random
from typing import NamedTuple

import mpmath as mp

from derivata.numerics import streams
from derivata.numerics.compiled import kernel

Table = list[list[Fraction]]


def iterated_value(beta: mp.mpf, p: mp.mpf, q: mp.mpf, r_1: mp.mpf, r_2: mp.mpf) -> mp.mpf:
    """The limit of 3.1 in the first state of the chain that leaves its states with chances p and q."""
    value, carried = mp.matrix([r_1, r_2]), beta * mp.matrix([[1 - p, p], [q, 1 - q]])
    while mp.mnorm(carried, "inf") > mp.eps:  # Each pass doubles the number of iterations done.
        value, carried = value + carried * value, carried * carried
    return value[0]


@kernel
def _mean_episode(seed: int, draws: int, beta: float, p: float, q: float, r_1: float, r_2: float) -> float:
    stream = streams.open_stream(seed, 0)
    total = 0.0
    for _ in range(draws):
        first = True
        total += r_1
        while streams.uniform(stream) < beta:
            first = first != (streams.uniform(stream) < (p if first else q))
            total += r_1 if first else r_2
    return total / draws


def episode_return(seed: int, draws: int, beta: float, p: float, q: float, r_1: float, r_2: float) -> float:
    """The mean total reward in that chain, over episodes that go on after each reward with chance beta."""
    return _mean_episode(seed, draws, float(beta), float(p), float(q), float(r_1), float(r_2))


class RationalMDP(NamedTuple):
    """Transitions [s][a][s'], rewards [s][a] and a discount, all exact."""

    transitions: list[Table]
    rewards: Table
    discount: Fraction


def random_mdp(seed: int, states: int, actions: int) -> RationalMDP:
    """An MDP with small random numerators."""
    random = Random(seed)

    def row() -> list[Fraction]:
        counts = [random.randint(1, 5) ** 3 for _ in range(states)]
        return [Fraction(count, sum(counts)) for count in counts]

    transitions = [[row() for _ in range(actions)] for _ in range(states)]
    rewards = [[Fraction(random.randint(-9, 9), 4) for _ in range(actions)] for _ in range(states)]
    return RationalMDP(transitions, rewards, Fraction(random.randint(5, 9), 10))


def iterate(mdp: RationalMDP, horizon: int) -> Table:
    """The iterate of 3.1 after `horizon` updates of zero."""
    table = [[Fraction(0)] * len(row) for row in mdp.rewards]
    for _ in range(horizon):
        best = [max(row) for row in table]
        table = [
            [
                reward + mdp.discount * sum(chance * value for chance, value in zip(row, best, strict=True))
                for row, reward in zip(rows, rewards, strict=True)
            ]
            for rows, rewards in zip(mdp.transitions, mdp.rewards, strict=True)
        ]
    return table


def best_return(mdp: RationalMDP, horizon: int, state: int, action: int) -> Fraction:
    """The largest discounted sum of `horizon` expected rewards, over all time-dependent policies."""
    states = range(len(mdp.rewards))
    rules = list(product(range(len(mdp.rewards[0])), repeat=len(states)))

    def discounted_sum(policy: tuple[tuple[int, ...], ...]) -> Fraction:
        total, law = mdp.rewards[state][action], mdp.transitions[state][action]
        for time, rule in enumerate(policy, start=1):
            total += mdp.discount**time * sum(law[s] * mdp.rewards[s][rule[s]] for s in states)
            law = [
                sum((law[s] * mdp.transitions[s][rule[s]][to] for s in states), Fraction(0)) for to in states
            ]
        return total

    return max(map(discounted_sum, product(rules, repeat=horizon - 1)))
