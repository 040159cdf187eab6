"""Small two-action MDPs in rational arithmetic, solved by matrix inversion and by walking every path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np
from flint import fmpq, fmpq_mat

Policy = tuple[int, ...]

# Unequal, of both signs, and with no simple relation among them.
REWARDS = tuple(Fraction(n, 101) for n in (71, -37, 19, 97, -89, 43, -11, 59))


@dataclass(frozen=True, eq=False)
class Chain:
    """The transitions and rewards that one policy leaves, as arrays of Fractions."""

    transitions: np.ndarray
    rewards: np.ndarray
    discount: Fraction

    @cached_property
    def resolvent(self) -> np.ndarray:
        """The inverse of I - discount * transitions."""
        matrix = np.identity(len(self.rewards), int) - self.discount * self.transitions
        inverse = fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in matrix]).inv()
        return np.array([[Fraction(int(x.p), int(x.q)) for x in row] for row in inverse.tolist()])

    @property
    def values(self) -> np.ndarray:
        return self.resolvent @ self.rewards

    @property
    def visits(self) -> np.ndarray:
        return self.resolvent.sum(axis=0)

    @property
    def normalised_return(self) -> Fraction:
        return (1 - self.discount) * self.values.sum() / len(self.rewards)

    def paths(self, start: int, steps: int) -> Iterator[tuple[Fraction, Fraction]]:
        """The probability and the discounted reward of each path that collects `steps` rewards."""
        if steps == 1:
            yield Fraction(1), self.rewards[start]
            return
        for state in np.flatnonzero(self.transitions[start]).tolist():
            for chance, rest in self.paths(state, steps - 1):
                yield self.transitions[start, state] * chance, self.rewards[start] + self.discount * rest


def policies(states: int) -> Iterator[Policy]:
    return product((0, 1), repeat=states)


def jump_or_mine(rewards: Sequence[Fraction], policy: Policy, discount: Fraction) -> Chain:
    """Action 0 jumps to a uniformly random state for nothing; action 1 stays and collects the reward."""
    states = len(policy)
    transitions, paid = np.full((states, states), Fraction(1, states)), np.full(states, Fraction(0))
    for state in np.flatnonzero(policy).tolist():
        transitions[state] = [Fraction(int(other == state)) for other in range(states)]
        paid[state] = rewards[state]
    return Chain(transitions, paid, discount)


def arbitrary(policy: Policy, discount: Fraction) -> Chain:
    """A policy of an MDP with no structure: each action has its own reward and a full row of transitions."""
    states = range(len(policy))
    odds = np.array([[Fraction(1 + (3 * i + j * j + 5 * policy[i] * j) % 7) for j in states] for i in states])
    rewards = np.array([REWARDS[2 * i + policy[i]] for i in states])
    return Chain(odds / odds.sum(axis=1, keepdims=True), rewards, discount)


def mined_mean(weights: Sequence[Fraction | int], policy: Policy) -> Fraction:
    """The average over all states of the weight times the action."""
    return Fraction(
        sum(weight * action for weight, action in zip(weights, policy, strict=False)), len(policy)
    )


def hamming_distance(one: Policy, other: Policy) -> int:
    return sum(a != b for a, b in zip(one, other, strict=True))


def best_policy(rewards: Sequence[Fraction], discount: Fraction) -> tuple[Policy, Fraction]:
    """The optimal policy and its return, by trying all."""
    returns = {p: jump_or_mine(rewards, p, discount).normalised_return for p in policies(len(rewards))}
    return max(returns.items(), key=lambda item: item[1])
