"""A posterior over MDPs: Dirichlet transition rows and Gaussian mean rewards, all independent."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.validation import (
    Floats,
    check_array,
    check_count,
    check_discount,
    check_memory,
    check_positive,
)

MOST_STATES = 2**31 - 1  # States are stored in 32 bits.
LARGEST = 1e150  # Sums and squares of numbers up to this size do not overflow.


class Posterior:
    """P(. | s, a) ~ Dirichlet(alpha[s, a]) and R(s, a) ~ Normal(reward_mean[s, a], reward_var[s, a]).

    `alpha` has shape (N, A, N); the rewards have shape (N, A) or are single numbers. The arrays are
    copied, and read back as read-only arrays of the full shapes. Those of a symmetric posterior are
    broadcast views that take no memory: test `concentration` before computing with all of `alpha`.
    """

    def __init__(self, alpha: ArrayLike, reward_mean: ArrayLike, reward_var: ArrayLike, discount: float):
        alpha = _check_transitions("alpha", alpha, above=0)
        self._hold(alpha.shape[0], alpha.shape[1], reward_mean, reward_var, discount)
        self._alpha = alpha.copy()
        self._concentration: float | None = None

    @classmethod
    def symmetric(
        cls,
        states: int,
        actions: int,
        discount: float,
        concentration: float = 1.0,
        reward_mean: ArrayLike = 0.0,
        reward_var: ArrayLike = 1.0,
    ) -> Self:
        """Every alpha is concentration / states. Takes O(1) memory unless the rewards are arrays."""
        states = check_count("states", states, maximum=MOST_STATES)
        actions = check_count("actions", actions, maximum=MOST_STATES)
        self = cls.__new__(cls)
        self._hold(states, actions, reward_mean, reward_var, discount)
        self._concentration = _check_concentration(concentration, states)
        self._alpha = np.array(self._concentration / states)
        return self

    @classmethod
    def from_counts(
        cls,
        counts: ArrayLike,
        reward_sums: ArrayLike,
        discount: float,
        concentration: float = 1.0,
        prior_mean: ArrayLike = 0.0,
        prior_var: ArrayLike = 1.0,
        noise_var: ArrayLike = 1.0,
    ) -> Self:
        """The conjugate update: alpha = concentration / N + counts, and, after n visits to a pair,

            reward_mean = prior_mean + k (reward_sums - n prior_mean),   reward_var = k noise_var,

        where k = prior_var / (noise_var + n prior_var). `counts[s, a, t]` is the number of moves seen from
        s to t under a, and `reward_sums[s, a]` the total reward that they paid. With `noise_var=0` one
        visit reveals a reward; with `prior_var=0` it is known beforehand to be `prior_mean`.
        """
        counts = _check_transitions("counts", counts, at_least=0)
        visits = counts.sum(axis=2)
        sums = check_array("reward_sums", reward_sums, visits.shape)
        if sums[visits == 0].any():
            raise ValueError("reward_sums must be 0 wherever counts has no visit")
        prior = _check_concentration(concentration, len(counts)) / len(counts)
        mean = check_array("prior_mean", prior_mean, visits.shape)
        var = check_array("prior_var", prior_var, visits.shape, at_least=0)
        noise = check_array("noise_var", noise_var, visits.shape, at_least=0)
        informed = visits * var > 0
        gain = np.divide(var, noise + visits * var, out=np.zeros(visits.shape), where=informed)
        mean = mean + gain * (sums - visits * mean)
        return cls(counts + prior, mean, np.where(informed, gain * noise, var), discount)

    def _hold(self, states: int, actions: int, mean: ArrayLike, var: ArrayLike, discount: float) -> None:
        self._shape = (states, actions)
        self._discount = check_discount(discount)
        self._reward_mean = _compact("reward_mean", check_array("reward_mean", mean, self._shape))
        self._reward_var = _compact("reward_var", check_array("reward_var", var, self._shape, at_least=0))

    @property
    def states(self) -> int:
        """N."""
        return self._shape[0]

    @property
    def actions(self) -> int:
        """A."""
        return self._shape[1]

    @property
    def discount(self) -> float:
        """The discount, in [0, 1)."""
        return self._discount

    @property
    def concentration(self) -> float | None:
        """The sum of each row of alpha if this posterior was made by `symmetric`, and otherwise None."""
        return self._concentration

    @property
    def alpha(self) -> Floats:
        """The Dirichlet parameters, shape (N, A, N)."""
        return np.broadcast_to(self._alpha, (*self._shape, self.states))

    @property
    def alpha_total(self) -> Floats:
        """The sum of each row of alpha, shape (N, A)."""
        total = self._alpha.sum(axis=2) if self._concentration is None else self._concentration
        return np.broadcast_to(total, self._shape)

    @property
    def reward_mean(self) -> Floats:
        """The mean of each pair's expected reward, shape (N, A)."""
        return np.broadcast_to(self._reward_mean, self._shape)

    @property
    def reward_var(self) -> Floats:
        """The variance of each pair's expected reward, shape (N, A)."""
        return np.broadcast_to(self._reward_var, self._shape)

    def __repr__(self) -> str:
        kind = "" if self.concentration is None else f", concentration={self.concentration}"
        return f"<Posterior states={self.states}, actions={self.actions}, discount={self.discount}{kind}>"


def check_posterior(value: object) -> Posterior:
    """`value`, if it is a Posterior."""
    if not isinstance(value, Posterior):
        raise ValueError(f"posterior must be a Posterior, not {type(value).__name__}")
    return value


def check_policy(policy: ArrayLike, states: int, actions: int) -> Floats:
    """Probabilities of actions, shape (N, A), from those or from one action for each state, shape (N,)."""
    given = check_array("policy", policy, at_least=0)
    if given.shape == (states,):
        if (given >= actions).any() or (given % 1).any():
            raise ValueError(f"policy must hold whole numbers from 0 to {actions - 1}")
        return (given[:, None] == np.arange(actions)).astype(np.float64)
    if given.shape != (states, actions):
        raise ValueError(f"policy must have shape {(states,)} or {(states, actions)}, not {given.shape}")
    totals = given.sum(axis=1, keepdims=True)
    if np.abs(totals - 1).max() > 1e-6:
        raise ValueError("policy must have rows that sum to 1")
    return np.ascontiguousarray(given / totals)


def _check_transitions(name: str, value: ArrayLike, **bounds: Any) -> Floats:
    if isinstance(value, np.ndarray):  # A broadcast view can stand for more than memory holds.
        check_memory(name, 8 * value.size)
    array = check_array(name, value, None, **bounds)
    if array.ndim != 3 or array.shape[0] != array.shape[2] or not array.size:
        raise ValueError(f"{name} must have shape (states, actions, states), none 0, not {array.shape}")
    if array.max() > LARGEST:
        raise ValueError(f"{name} must be at most {LARGEST:g}")
    return array


def _check_concentration(value: float, states: int) -> float:
    concentration = check_positive("concentration", value)
    if not 0 < concentration / states <= LARGEST:
        raise ValueError(f"concentration / states must lie in (0, {LARGEST:g}]")
    return concentration


def _compact(name: str, array: Floats) -> Floats:
    """A private copy, of one entry if `array` is one number broadcast."""
    own = array.copy() if any(array.strides) else np.array(array[0, 0])
    if np.abs(own).max() > LARGEST:
        raise ValueError(f"{name} must be at most {LARGEST:g} in size")
    return own
