"""One given MDP, solved by the same kernels as the sampled ones."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.posterior import bellman
from derivata.numerics.posterior.arguments import check_policy, check_size, check_tolerance
from derivata.numerics.posterior.refinement import refine, solve_quickly
from derivata.numerics.posterior.rows import as_rows
from derivata.numerics.validation import Floats, check_array, check_discount
from derivata.numerics.workers import Flag, run_in_order

_DOUBLE_SLACK = 1e-9


class SparseMDP:
    """Transitions (N A, N), sparse or dense, and rewards (N, A), as `sample_mdp` returns them.

    A reward of -inf marks an unavailable action. Rows must sum to 1 as closely as their precision, single
    or double, allows, and are read as summing to exactly 1.
    """

    def __init__(self, transitions: sparse.sparray | ArrayLike, rewards: ArrayLike, discount: float):
        self._discount = check_discount(discount)
        self._rewards = check_array("rewards", rewards, infinite=True).copy()
        if self._rewards.ndim != 2 or not self._rewards.size:
            raise ValueError(f"rewards must have shape (states, actions), none 0, not {self._rewards.shape}")
        self._available = self._rewards > -np.inf
        if not self._available.any(axis=1).all():
            raise ValueError("rewards must be finite for at least one action in every state")
        self._reward_size = float(np.abs(check_size("rewards", self._rewards[self._available])).max()) or 1.0
        given = transitions if sparse.issparse(transitions) else check_array("transitions", transitions)
        shape = (self._rewards.size, len(self._rewards))
        if np.shape(given) != shape:
            raise ValueError(f"transitions must have shape {shape}, not {np.shape(given)}")
        self._matrix = sparse.csr_array(given, copy=True)
        self._matrix.check_format()
        self._matrix.data = check_array("transitions", self._matrix.data, at_least=0)
        self._rows, sums = as_rows(self._matrix), self._matrix.sum(axis=1)
        self._slack = float(np.abs(sums - 1).max())
        if self._slack > _DOUBLE_SLACK:
            entries, lengths = self._matrix.data, np.diff(self._rows.start)
            single = (np.abs(sums - 1) <= np.minimum((lengths + 2) * 2.0**-24, 1e-3)).all()
            if not (single and (entries.astype(np.float32) == entries).all()):
                raise ValueError(f"transitions must have rows that sum to 1; one is off by {self._slack:.2g}")
            self._rows = self._rows._replace(weights=entries / np.repeat(sums, lengths))
            self._slack = (int(lengths.max()) + 1) * bellman.ROUNDOFF

    def solve(self, tol: float | None = None, *, policy: ArrayLike | None = None) -> Floats:
        """The solution of Q = R + gamma P max_a Q, shape (N, A), with `tol` and `policy` as in `sample_q`."""
        tol = check_tolerance(tol, self._reward_size, self._discount)
        shares = bellman.OPTIMAL if policy is None else check_policy(policy, self._available).ravel()
        problem = self._rewards, self._discount, shares, tol

        def work(_: int, stop: Flag) -> Floats:
            q, bound = solve_quickly(self._rows, self._slack, *problem, stop)
            return q if bound <= tol or stop[0] else refine(self._matrix, *problem, stop)

        solved: list[Floats] = []
        run_in_order(work, [0], 1, solved.append)
        solved[0][~self._available] = np.nan
        return solved[0]
