"""A posterior as the solvers read it: an ordinary MDP, in which every row is a law over the states."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from derivata.numerics.posterior.arguments import Booleans
from derivata.numerics.posterior.experience import Experience
from derivata.numerics.posterior.priors import Alphas, Rewards
from derivata.numerics.validation import Floats


@dataclass(frozen=True)
class Tables:
    """alpha[s, a, t] = floor[s, a] + excess[s A + a, t]. The other arrays have shape (states, A).

    A terminal state, or an unavailable action, loops to its own state and pays nothing. If episodes ended in
    states that are not terminal, one more state, the last, is where those steps lead.
    """

    floor: Floats
    excess: sparse.csr_array
    counts: sparse.csr_array  # The part of the excess that is data.
    reward_mean: Floats
    reward_var: Floats
    beta: Floats | None
    terminal: Booleans
    available: Booleans  # True throughout a terminal state.

    @property
    def states(self) -> int:
        return len(self.terminal)

    @cached_property
    def total(self) -> Floats:
        """The sum of each row of alpha."""
        return self.states * self.floor + self.excess.sum(axis=1).reshape(self.floor.shape)

    @cached_property
    def reward_size(self) -> float:
        """The greatest size of a mean reward plus its sd, or 1 if nothing is ever paid."""
        return float((np.abs(self.reward_mean) + np.sqrt(self.reward_var)).max()) or 1.0

    def widen(self, array: Floats, fill: float = 0.0) -> Floats:
        """An array over the posterior's states, with the added state if there is one."""
        return _widen(array, self.states, fill)


def tabulate(
    prior: Alphas, experience: Experience | None, rewards: Rewards, terminal: Booleans, available: Booleans
) -> Tables:
    """Join a prior to experience."""
    given, actions = available.shape
    counts = sparse.csr_array((available.size, given)) if experience is None else experience.moves
    real = (available & ~terminal[:, None]).ravel()
    if experience is not None and experience.endings.nnz:
        endings = _keep_rows(experience.endings, real).tocoo()
        ends = np.where(terminal[endings.col], endings.col, given)
        shape = (given + (ends == given).any()) * np.array([actions, 1])
        counts = _resized(counts, shape) + sparse.csr_array((endings.data, (endings.row, ends)), tuple(shape))
    states = counts.shape[1]
    excess = counts if prior.excess is None else counts + _resized(prior.excess, counts.shape)
    real = _widen(real, states * actions, False)
    if not real.all():
        idle = np.flatnonzero(~real)
        loops = sparse.csr_array((np.ones(len(idle)), (idle, idle // actions)), counts.shape)
        counts, excess = _keep_rows(counts, real), _keep_rows(excess, real) + loops

    def per_pair(array: Floats) -> Floats:
        return np.where(
            real.reshape(-1, actions), _widen(np.broadcast_to(array, available.shape), states, 0), 0
        )

    return Tables(
        per_pair(prior.floor),
        excess,
        counts,
        per_pair(rewards.mean),
        per_pair(rewards.var),
        None if rewards.beta is None else np.array([per_pair(each) for each in rewards.beta]),
        _widen(terminal, states, True),
        _widen(available | terminal[:, None], states, True),
    )


def _widen(array: np.ndarray, length: int, fill: float) -> np.ndarray:
    return np.concatenate([array, np.full((length - len(array), *array.shape[1:]), fill, array.dtype)])


def _resized(matrix: sparse.csr_array, shape: np.ndarray | tuple[int, int]) -> sparse.csr_array:
    resized = matrix.copy()
    resized.resize(tuple(shape))
    return resized


def _keep_rows(matrix: sparse.csr_array, kept: Booleans) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(kept.astype(np.float64)) @ matrix)
