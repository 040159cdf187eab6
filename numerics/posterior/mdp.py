"""One given MDP, solved by the same kernels as the sampled ones."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.posterior import bellman
from derivata.numerics.posterior.model import LARGEST, check_policy
from derivata.numerics.posterior.refinement import refine
from derivata.numerics.posterior.rows import as_rows
from derivata.numerics.validation import Floats, check_array, check_discount, check_positive
from derivata.numerics.workers import Flag, run_in_order


class SparseMDP:
    """Transitions (N A, N), sparse or dense, and rewards (N, A), as `sample_mdp` returns them."""

    def __init__(self, transitions: sparse.sparray | ArrayLike, rewards: ArrayLike, discount: float):
        self._discount = check_discount(discount)
        self._rewards = check_array("rewards", rewards).copy()
        if self._rewards.ndim != 2 or not self._rewards.size:
            raise ValueError(f"rewards must have shape (states, actions), none 0, not {self._rewards.shape}")
        if np.abs(self._rewards).max() > LARGEST:
            raise ValueError(f"rewards must be at most {LARGEST:g} in size")
        given = transitions if sparse.issparse(transitions) else check_array("transitions", transitions)
        shape = (self._rewards.size, len(self._rewards))
        if np.shape(given) != shape:
            raise ValueError(f"transitions must have shape {shape}, not {np.shape(given)}")
        self._matrix = sparse.csr_array(given, copy=True)
        self._matrix.check_format()
        self._matrix.data = check_array("transitions", self._matrix.data, at_least=0)
        self._slack = float(np.abs(self._matrix.sum(axis=1) - 1).max())
        if self._slack > 1e-9:
            raise ValueError(f"transitions must have rows that sum to 1; one is off by {self._slack:.2g}")
        self._rows = as_rows(self._matrix)

    def solve(self, tol: float = 1e-8, *, policy: ArrayLike | None = None) -> Floats:
        """The solution of Q = R + gamma P max_a Q, shape (N, A), with `tol` and `policy` as in `sample_q`."""
        tol = check_positive("tol", tol)
        rewards, discount = self._rewards, self._discount
        shares = bellman.OPTIMAL if policy is None else check_policy(policy, *rewards.shape).ravel()
        q = np.empty(rewards.shape)

        def work(_: int, stop: Flag) -> None:
            bound = bellman.solve(self._rows, self._slack, rewards.ravel(), discount, shares, tol, q, stop)
            if not bound <= tol and not stop[0]:
                q[:] = refine(self._matrix, rewards, discount, shares, tol, stop)

        run_in_order(work, [0], 1, id)
        return q
