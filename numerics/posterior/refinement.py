"""The careful solver, for the MDPs on which the fast one cannot certify its tolerance.

It is policy iteration as Newton's method, V += (I - gamma P_pi)^-1 d, with the residual d and the
certificate of `bellman` computed in long doubles. Only the correction is found in doubles: by iteration
while that converges, and by sparse LU when the chain mixes too slowly.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from derivata.numerics.posterior import bellman
from derivata.numerics.posterior.model import Floats
from derivata.numerics.posterior.rows import Flag, as_rows

_WIDE = np.longdouble
_WIDE_ROUNDOFF = float(np.finfo(_WIDE).eps) / 2
_ALWAYS_FACTORISE = 500  # States.
_MOST_POLICIES = 1000  # Beyond one for each state, which a chain of states can need.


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
    wide = transitions.astype(_WIDE)
    scale = discount / (wide @ np.ones(states, _WIDE))
    terms = 2 * int(np.diff(wide.indptr).max()) + 8
    shares = policy.reshape(-1, actions).astype(_WIDE)
    shares /= shares.sum(axis=1, keepdims=True)
    reach = discount / (1 - _WIDE(discount))
    values = np.zeros(states, _WIDE)
    factorise, least, stalls, last_span = states <= _ALWAYS_FACTORISE, np.inf, 0, np.inf
    for _ in range(states + _MOST_POLICIES):
        q = rewards + (scale * (wide @ values)).reshape(states, actions)
        chosen = shares if len(policy) else np.arange(actions) == q.argmax(axis=1)[:, None]
        change = (chosen * q).sum(axis=1) - values
        middle, span = (change.max() + change.min()) / 2, np.ptp(change)
        gross = (2 * actions * bool(len(policy)) + 8) * (chosen * np.abs(q)).sum(axis=1).max()
        noise = _WIDE_ROUNDOFF * (terms * np.abs(values).max() + gross)
        answer = (q + reach * middle).astype(np.float64)
        rounding = (bellman.ROUNDOFF + 2 * _WIDE_ROUNDOFF) * np.abs(answer).max()
        bound = float(reach * span / 2 + noise / (1 - discount) + rounding)
        if bound <= tol or stop[0]:
            return answer
        least = min(least, bound)
        stalls += bool(last_span / 2 <= span <= 100 * noise)
        if stalls == 3:
            break
        last_span = span
        pairs = np.flatnonzero(chosen)
        mix = (chosen.ravel()[pairs].astype(np.float64), (pairs // actions, pairs))
        chain = sparse.csr_array(mix, shape=(states, states * actions)) @ transitions
        residual = (change - middle).astype(np.float64)
        if not factorise:
            step, goal = np.empty((states, 1)), 1e-4 * float(span * reach)
            factorise = (
                bellman.solve(as_rows(chain), 0.0, residual, discount, bellman.OPTIMAL, goal, step, stop)
                > goal
            )
        if factorise and not stop[0]:
            try:
                step = splu(sparse.csc_array(sparse.eye_array(states) - discount * chain)).solve(residual)
            except RuntimeError:  # Singular in doubles: the discount is within rounding of 1.
                break
        values += step.ravel()
        values -= (values.max() + values.min()) / 2
    raise ToleranceError(tol, least)
