"""A posterior over MDPs: Dirichlet transition rows, and normal or Beta mean rewards, all independent."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.posterior.arguments import (
    MOST_STATES,
    Booleans,
    Transitions,
    check_booleans,
    check_concentration,
    check_dense_transitions,
    check_per_pair,
    check_policy,
)
from derivata.numerics.posterior.experience import Experience
from derivata.numerics.posterior.priors import (
    Alphas,
    BetaPrior,
    NormalPrior,
    TransitionPrior,
    reward_prior,
    transition_prior,
)
from derivata.numerics.posterior.tables import Tables, tabulate
from derivata.numerics.validation import Floats, check_count, check_discount, check_memory


class Posterior:
    """P(. | s, a) ~ Dirichlet(alpha[s, a]) and R(s, a) ~ Normal(reward_mean[s, a], reward_var[s, a]).

    `alpha` has shape (N, A, N), with 0 for an impossible move; the rewards have shape (N, A) or are single
    numbers. A state marked in `terminal`, (N,), has value 0. An action not marked in `available`, (N, A), is
    never chosen, and its Q-value is NaN. Arrays are copied, and read back read-only at their full shapes.
    """

    _dense: Floats | None = None  # As it was given, since splitting it rounds.
    _concentration: float | None = None

    def __init__(
        self,
        alpha: ArrayLike,
        reward_mean: ArrayLike,
        reward_var: ArrayLike,
        discount: float,
        *,
        terminal: ArrayLike | None = None,
        available: ArrayLike | None = None,
    ):
        self._dense = check_dense_transitions("alpha", alpha).copy()
        shape = self._dense.shape[0], self._dense.shape[1]
        priors = TransitionPrior(Alphas.of_dense(self._dense)), _given_rewards(shape, reward_mean, reward_var)
        self._hold(shape, discount, *priors, None, terminal, available)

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
        self, shape = cls.__new__(cls), _check_shape(states, actions)
        priors = transition_prior(concentration, None, shape), _given_rewards(shape, reward_mean, reward_var)
        self._concentration = check_concentration(concentration, shape[0])
        return self._hold(shape, discount, *priors, None, None, None)

    @classmethod
    def from_counts(
        cls,
        counts: Transitions,
        reward_sums: ArrayLike,
        discount: float,
        concentration: float = 1.0,
        prior_mean: ArrayLike | None = None,
        prior_var: ArrayLike | None = None,
        noise_var: ArrayLike | None = None,
        *,
        terminal: ArrayLike | None = None,
        available: ArrayLike | None = None,
        support: Transitions | str | None = None,
        beta_prior: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """The conjugate update: alpha = concentration / N + counts, and, after n visits to a pair,

            reward_mean = prior_mean + k (reward_sums - n prior_mean),   reward_var = k noise_var,

        where k = prior_var / (noise_var + n prior_var), and those three are 0, 1 and 1 unless given.
        `counts[s, a, t]` is the number of moves seen from s to t under a, or `counts[s A + a, t]` if it is
        sparse, and `reward_sums[s, a]` the total reward that they paid. With `noise_var=0` one visit reveals
        a reward; with `prior_var=0` it is known beforehand to be `prior_mean`.

        `support`, shaped as `counts` may be, marks the possible moves, which share the prior's weight; with
        "seen", they are those that a pair has made, if any. `beta_prior=(a, b)` is for rewards of 0 or 1.
        """
        experience = Experience.of_counts(counts, reward_sums)
        shape = experience.visits.shape
        rewards = reward_prior(shape, (prior_mean, prior_var, noise_var), beta_prior, defaults=(0, 1, 1))
        moves = transition_prior(concentration, support, shape)
        return cls.__new__(cls)._hold(shape, discount, moves, rewards, experience, terminal, available)

    @classmethod
    def from_transitions(
        cls,
        state: ArrayLike,
        action: ArrayLike,
        reward: ArrayLike,
        next_state: ArrayLike,
        terminated: ArrayLike,
        states: int,
        actions: int,
        discount: float,
        *,
        concentration: float = 1.0,
        prior_mean: ArrayLike | None = None,
        prior_var: ArrayLike | None = None,
        noise_var: ArrayLike | None = None,
        terminal: ArrayLike | None = None,
        available: ArrayLike | None = None,
        support: Transitions | str | None = None,
        beta_prior: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """The posterior after a log with one entry for each step. Options are as in `from_counts`.

        No return accrues after a step that is `terminated`, which a time limit's `truncated` is not. A state
        that the log shows only as the end of episodes is terminal.

        The reward prior takes its scale from the data. `prior_mean` is the median over visited pairs of their
        mean reward, and `prior_var` the average over them of a reward's squared distance from it. Without
        `noise_var`, each pair's noise is learnt and the prior weighs as one visit: after n rewards r,

            reward_mean = (prior_mean + sum r) / (n + 1),   reward_var = (prior_var + S) / (n + 1)^2,

        where S is the sum of the squared distances of prior_mean and each r from reward_mean.
        """
        shape = _check_shape(states, actions)
        rewards = reward_prior(shape, (prior_mean, prior_var, noise_var), beta_prior)
        log = state, action, reward, next_state, terminated
        experience = Experience.of_log(log, shape, beta_prior is not None)
        moves = transition_prior(concentration, support, shape)
        return cls.__new__(cls)._hold(shape, discount, moves, rewards, experience, terminal, available)

    def updated(
        self,
        state: ArrayLike,
        action: ArrayLike,
        reward: ArrayLike,
        next_state: ArrayLike,
        terminated: ArrayLike,
        *,
        noise_var: ArrayLike | None = None,
    ) -> Self:
        """A new posterior, as if these steps, or this one step, had been in the data from the start.

        `noise_var` replaces the variance of one reward, which is 1 for a posterior that was given outright.
        """
        rewards = self._reward_prior
        if noise_var is not None:
            if isinstance(rewards, BetaPrior):
                raise ValueError("noise_var has no meaning under beta_prior")
            rewards = replace(
                rewards, noise_var=check_per_pair("noise_var", noise_var, self._shape, at_least=0)
            )
        log = state, action, reward, next_state, terminated
        experience = Experience.of_log(log, self._shape, isinstance(rewards, BetaPrior))
        experience = experience if self.experience is None else self.experience + experience
        parts = self._transition_prior, rewards, experience, self._declared_terminal, self._available
        return type(self).__new__(type(self))._hold(self._shape, self._discount, *parts)

    def _hold(
        self,
        shape: tuple[int, int],
        discount: float,
        moves: TransitionPrior,
        rewards: NormalPrior | BetaPrior,
        experience: Experience | None,
        terminal: ArrayLike | None,
        available: ArrayLike | None,
    ) -> Self:
        self._shape, self._discount, self.experience = shape, check_discount(discount), experience
        self._transition_prior, self._reward_prior = moves, rewards
        self._declared_terminal = (
            None if terminal is None else check_booleans("terminal", terminal, shape[:1])
        )
        self._available = None if available is None else check_booleans("available", available, shape)
        self._terminal = np.array(False) if self._declared_terminal is None else self._declared_terminal
        if experience is not None:
            self._terminal = self._terminal | experience.final_states()
        live = self.available if self._concentration else self.available & ~self.terminal[:, None]
        self._prior, self._rewards = moves.given(experience, self.terminal), rewards.given(experience, live)
        if self._concentration is None:
            for state in np.flatnonzero(~live.any(axis=1) & ~self.terminal)[:1]:
                raise ValueError(f"available has no action for state {state}, which is not terminal")
            for state, action in np.argwhere(self.alpha_total == 0)[:1]:
                name = "support" if self._dense is None else "alpha"
                raise ValueError(f"{name} allows no move from state {state} under action {action}")
        return self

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
    def terminal(self) -> Booleans:
        """Which states have value 0, shape (N,)."""
        return np.broadcast_to(self._terminal, self._shape[:1])

    @property
    def available(self) -> Booleans:
        """Which actions may be taken, shape (N, A)."""
        return np.broadcast_to(True if self._available is None else self._available, self._shape)

    @property
    def visits(self) -> Floats:
        """The steps seen from each pair, shape (N, A)."""
        return np.broadcast_to(0.0 if self.experience is None else self.experience.visits, self._shape)

    @property
    def alpha(self) -> Floats:
        """The Dirichlet parameters, shape (N, A, N). After data, this dense array is made on request.

        It leaves out the weight of ending in a live state, which `alpha_total` counts.
        """
        alpha = self._prior.floor if self._concentration else self._dense
        if alpha is None:
            check_memory("alpha", 16 * self.states**2 * self.actions)
            tables, states = self.tables, self.states
            alpha = tables.excess.toarray().reshape(*tables.floor.shape, -1) + tables.floor[:, :, None]
            alpha = self._dense = alpha[:states, :, :states]
        return np.broadcast_to(alpha, (*self._shape, self.states))

    @property
    def alpha_total(self) -> Floats:
        """The sum of each row of alpha, shape (N, A)."""
        return np.broadcast_to(self._concentration or self.tables.total[: self.states], self._shape)

    @property
    def reward_mean(self) -> Floats:
        """The mean of each pair's expected reward, shape (N, A)."""
        mean = self._rewards.mean if self._concentration else self.tables.reward_mean[: self.states]
        return np.broadcast_to(mean, self._shape)

    @property
    def reward_var(self) -> Floats:
        """The variance of each pair's expected reward, shape (N, A)."""
        var = self._rewards.var if self._concentration else self.tables.reward_var[: self.states]
        return np.broadcast_to(var, self._shape)

    @cached_property
    def tables(self) -> Tables:
        """For the solvers."""
        check_memory("posterior (states and actions)", 64 * self.states * self.actions)
        return tabulate(self._prior, self.experience, self._rewards, self.terminal, self.available)

    def __repr__(self) -> str:
        kind = "" if self.concentration is None else f", concentration={self.concentration}"
        return f"<Posterior states={self.states}, actions={self.actions}, discount={self.discount}{kind}>"


def check_posterior(value: object) -> Posterior:
    """`value`, if it is a Posterior."""
    if not isinstance(value, Posterior):
        raise ValueError(f"posterior must be a Posterior, not {type(value).__name__}")
    return value


def policy_table(posterior: Posterior, policy: ArrayLike) -> Floats:
    """Checked probabilities of actions, over the states of `posterior.tables`."""
    shares = check_policy(policy, posterior.available, posterior.terminal)
    return posterior.tables.widen(shares, 1 / posterior.actions)


def reported(posterior: Posterior, table: Floats) -> Floats:
    """Q-values, or a moment of them, (..., N, A), from a solver's table, which this overwrites."""
    result = table[..., : posterior.states, :]
    if posterior.concentration is None:
        result[..., posterior.terminal, :] = 0
        result[..., ~posterior.available] = np.nan
    return result


def _check_shape(states: int, actions: int) -> tuple[int, int]:
    return check_count("states", states, 1, MOST_STATES), check_count("actions", actions, 1, MOST_STATES)


def _given_rewards(shape: tuple[int, int], mean: ArrayLike, var: ArrayLike) -> NormalPrior:
    checked = check_per_pair("reward_mean", mean, shape), check_per_pair("reward_var", var, shape, at_least=0)
    return NormalPrior(*checked, noise_var=np.array(1.0))
