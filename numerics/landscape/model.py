"""One finite stay-or-jump MDP, and the returns of its policies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derivata.numerics.validation import check_array, check_count, check_discount, check_memory


def check_rewards(rewards: ArrayLike) -> NDArray[np.float64]:
    """One finite reward for each of at least one state."""
    array = check_array("rewards", rewards)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"rewards must be a non-empty vector, not of shape {array.shape}")
    return array


@dataclass(frozen=True, eq=False, init=False)
class Landscape:
    """v = sum(r_i a_i) / (N (1 - gamma) + gamma sum(a_i)), equation 11, over policies a in {0, 1}^N.

    A policy mines state i (a_i = 1) for the reward r_i, or jumps from it to a random state (a_i = 0).
    """

    rewards: NDArray[np.float64]
    discount: float

    def __init__(self, rewards: ArrayLike, discount: float) -> None:
        own = check_rewards(rewards).copy()
        own.flags.writeable = False
        object.__setattr__(self, "rewards", own)
        object.__setattr__(self, "discount", check_discount(discount))

    @classmethod
    def evenly_spaced(cls, states: int, discount: float) -> "Landscape":
        """The paper's stand-in for the box law: rewards from -1 to 1 in equal steps."""
        states = check_count("states", states, 2)
        check_memory("states", 32 * states)
        return cls((2 * np.arange(states) - (states - 1)) / (states - 1), discount)

    @property
    def states(self) -> int:
        return len(self.rewards)

    @cached_property
    def scales(self) -> NDArray[np.float64]:
        """A policy that mines k states returns `scales[k]` times its total reward, so a flip costs O(1)."""
        return 1 / (self.states * (1 - self.discount) + self.discount * np.arange(self.states + 1))

    @cached_property
    def optimal_policy(self) -> NDArray[np.bool_]:
        """The best policy; of several, the one that mines least. It mines the k best states for some k."""
        order = np.argsort(-self.rewards, kind="stable")
        totals = np.concatenate([[0.0], np.cumsum(self.rewards[order])])
        policy = np.zeros(self.states, np.bool_)
        policy[order[: np.argmax(totals * self.scales)]] = True
        policy.flags.writeable = False
        return policy

    @cached_property
    def best_return(self) -> float:
        return float(self.returns(self.optimal_policy))

    def returns(self, policies: ArrayLike) -> NDArray[np.float64]:
        """The return of one policy, or of each along the last axis of an array."""
        mined = self.check_policies("policies", policies)
        return np.where(mined, self.rewards, 0.0).sum(axis=-1) * self.scales[mined.sum(axis=-1)]

    def check_policies(self, name: str, policies: ArrayLike) -> NDArray[np.bool_]:
        array = check_array(name, policies)
        if array.shape[-1:] != (self.states,) or not ((array == 0) | (array == 1)).all():
            raise ValueError(f"{name} must hold a 0 or a 1 for each of the {self.states} states")
        return array == 1
