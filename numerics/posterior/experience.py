"""What an agent has seen, reduced to the sums on which a posterior depends."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.posterior.arguments import (
    Booleans,
    Transitions,
    check_booleans,
    check_indices,
    check_size,
    check_transitions,
)
from derivata.numerics.validation import Floats, check_array, check_memory

_LOG = ("state", "action", "reward", "next_state", "terminated")


@dataclass(frozen=True)
class Experience:
    """Steps from pair s A + a to each state, (N A, N), and sums of rewards, (N, A)."""

    moves: sparse.csr_array  # Steps after which the episode went on.
    endings: sparse.csr_array  # Terminated steps.
    reward_sums: Floats
    reward_scatter: Floats  # Squared distances from the pair's own mean.

    @classmethod
    def of_counts(cls, counts: Transitions, reward_sums: ArrayLike) -> Self:
        """Check the arguments of `Posterior.from_counts`."""
        moves = check_transitions("counts", counts)
        visits = moves.sum(axis=1).reshape(moves.shape[1], -1)
        sums = check_array("reward_sums", reward_sums, visits.shape).copy()
        if sums[visits == 0].any():
            raise ValueError("reward_sums must be 0 wherever counts has no visit")
        return cls(moves, sparse.csr_array(moves.shape), sums, np.zeros(visits.shape))

    @classmethod
    def of_log(cls, log: tuple[ArrayLike, ...], shape: tuple[int, int], bernoulli: bool) -> Self:
        """Check and count a log: the first five arguments of `Posterior.from_transitions`."""
        (states, actions), pairs = shape, shape[0] * shape[1]
        check_memory("states and actions", 100 * pairs)
        columns = {
            name: np.atleast_1d(check_array(name, value)) for name, value in zip(_LOG, log, strict=True)
        }
        for name, column in columns.items():
            if column.ndim != 1:
                hint = "; number tuples with numpy.ravel_multi_index" * (
                    "state" in name and column.shape[1] > 1
                )
                raise ValueError(f"{name} must have one number for each step, not shape {column.shape}{hint}")
        lengths = [len(column) for column in columns.values()]
        steps = max(lengths, key=lengths.count)
        for name, length in zip(columns, lengths, strict=True):
            if length != steps:
                other = list(columns)[lengths.index(steps)]
                raise ValueError(f"{name} must be as long as {other}, {steps} steps, not {length}")
        pair = check_indices("state", columns["state"], states) * actions
        pair += check_indices("action", columns["action"], actions)
        after = check_indices("next_state", columns["next_state"], states)
        ended = check_booleans("terminated", columns["terminated"], (steps,))
        reward = check_size("reward", columns["reward"])
        if bernoulli and ((reward != 0) & (reward != 1)).any():
            raise ValueError("reward must be 0 or 1 under beta_prior")
        moves, endings = (
            sparse.csr_array((np.ones(chosen.sum()), (pair[chosen], after[chosen])), (pairs, states))
            for chosen in (~ended, ended)
        )
        sums = np.bincount(pair, reward, pairs).astype(np.float64)
        means = sums / np.maximum(np.bincount(pair, minlength=pairs), 1)
        scatter = np.bincount(pair, (reward - means[pair]) ** 2, pairs).astype(np.float64)
        return cls(moves, endings, sums.reshape(shape), scatter.reshape(shape))

    @cached_property
    def visits(self) -> Floats:
        """Steps from each pair."""
        return (self.moves.sum(axis=1) + self.endings.sum(axis=1)).reshape(self.reward_sums.shape)

    @cached_property
    def mean_rewards(self) -> Floats:
        """Each pair's mean reward so far, and 0 where it has none."""
        return self.reward_sums / np.where(self.visits > 0, self.visits, 1)

    def final_states(self) -> Booleans:
        """States in which episodes ended, and which were neither left nor entered in any other way."""
        return (self.endings.sum(axis=0) > 0) & (self.moves.sum(axis=0) == 0) & ~self.visits.any(axis=1)

    def __add__(self, other: "Experience") -> "Experience":
        both = self.visits + other.visits
        weight = self.visits * other.visits / np.where(both > 0, both, 1)
        return Experience(
            self.moves + other.moves,
            self.endings + other.endings,
            self.reward_sums + other.reward_sums,
            self.reward_scatter
            + other.reward_scatter
            + weight * (self.mean_rewards - other.mean_rewards) ** 2,
        )
