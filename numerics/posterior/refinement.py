"""The careful solver, for the MDPs on which the fast one cannot certify its tolerance.

It is policy iteration as Newton's method, V += (I - gamma P_pi)^-1 d, with the residual d and the
certificate of `bellman` computed in long doubles. Only the correction is found in doubles: by iteration
while that converges, and by sparse LU when the chain mixes too slowly.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from derivata.numerics.posterior import bellman
from derivata.numerics.posterior.rows import as_rows
from derivata.numerics.validation import Floats, check_memory
from derivata.numerics.workers import Flag

_WIDE = np.longdouble
_WIDE_ROUNDOFF = float(np.finfo(_WIDE).eps) / 2
_ALWAYS_FACTORISE = 500  # States.
_SPARE_STEPS = 1000  # Beyond a few for each state, which a corridor of states needs.


class ToleranceError(ValueError):
    """`tol` is below what floating point can guarantee for this MDP; `bound` is what it could."""

    def __init__(self, tol: float, bound: float):
        super().__init__(tol, bound)
        self.tol, self.bound = tol, bound

    def __str__(self) -> str:
        return (
            f"tol={self.tol:g} cannot be guaranteed at this discount and scale of rewards: "
            f"rounding leaves an error of up to {self.bound:.2g} in Q, so pass a larger tol"
        )


def refine(
    transitions: sparse.csr_array, rewards: Floats, discount: float, policy: Floats, tol: float, stop: Flag
) -> Floats:
    """Q within `tol`, shape (N, A), for the rows of `transitions` scaled to sum to exactly 1."""
    states, actions = rewards.shape
    check_memory("tol too small or MDP", 24 * transitions.nnz)
    wide = transitions.astype(_WIDE)
    scale = discount / (wide @ np.ones(states, _WIDE))
    terms = 2 * int(np.diff(wide.indptr).max()) + 8
    shares = policy.reshape(-1, actions).astype(_WIDE)
    shares /= shares.sum(axis=1, keepdims=True)
    reach = discount / (1 - _WIDE(discount))
    values = np.zeros(states, _WIDE)
    chosen = shares if len(policy) else _greedy(rewards)
    factorise, stalls = states <= _ALWAYS_FACTORISE, 0
    least = last_span = last_residual = np.inf
    for _ in range(3 * states + _SPARE_STEPS):
        q = rewards + (scale * (wide @ values)).reshape(states, actions)
        best = shares if len(policy) else _greedy(q)
        change = (best * q).sum(axis=1) - values
        span = np.ptp(change)
        gross = (2 * actions * bool(len(policy)) + 8) * (best * np.abs(q)).sum(axis=1).max()
        noise = _WIDE_ROUNDOFF * (terms * np.abs(values).max() + gross)
        answer = (q + reach * _middle(change)).astype(np.float64)
        rounding = (bellman.ROUNDOFF + 2 * _WIDE_ROUNDOFF) * np.abs(answer).max()
        bound = float(reach * span / 2 + noise / (1 - discount) + rounding)
        if bound <= tol or stop[0]:
            return answer
        stalls += bool(last_span / 2 <= span <= 100 * noise)
        if stalls == 3:
            break
        least, last_span = min(least, bound), span
        # Switching actions on the strength of inaccurate values can go round in circles.
        residual = np.ptp((chosen * q).sum(axis=1) - values)
        if residual <= (1 - discount) * span or residual >= last_residual / 2:
            chosen, residual = best, span
        last_residual = residual
        change = (chosen * q).sum(axis=1) - values
        chain, right = _chain(transitions, chosen), (change - _middle(change)).astype(np.float64)
        if not factorise:
            step, goal = np.empty((states, 1)), 1e-4 * float(residual * reach)
            factorise = (
                bellman.solve(as_rows(chain), 0.0, right, discount, bellman.OPTIMAL, goal, step, stop) > goal
            )
        if factorise and not stop[0]:
            try:
                step = splu(sparse.csc_array(sparse.eye_array(states) - discount * chain)).solve(right)
            except RuntimeError:  # Singular in doubles: the discount is within rounding of 1.
                break
        values += step.ravel() - _middle(step)
        values -= _middle(values)
    raise ToleranceError(tol, least)


def _greedy(q: np.ndarray) -> np.ndarray:
    return np.arange(q.shape[1]) == q.argmax(axis=1)[:, None]


def _middle(x: np.ndarray) -> np.floating:
    return (x.max() + x.min()) / 2


def _chain(transitions: sparse.csr_array, shares: np.ndarray) -> sparse.csr_array:
    """The transitions between states under a policy with these probabilities of actions."""
    pairs = np.flatnonzero(shares)
    entries = shares.ravel()[pairs].astype(np.float64), (pairs // shares.shape[1], pairs)
    return sparse.csr_array(entries, shape=(len(shares), shares.size)) @ transitions
