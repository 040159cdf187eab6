"""The careful solver, for the MDPs on which the fast one cannot certify its tolerance.

It is policy iteration as Newton's method, V += (I - gamma P_pi)^-1 d, with the residual d and the
certificate of `bellman` computed in pairs of doubles. Only the correction is found in doubles: by iteration
while that converges, and by sparse LU when the chain mixes too slowly.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from derivata.numerics.posterior import bellman
from derivata.numerics.posterior.chains import empty_chain
from derivata.numerics.posterior.policy import MDP
from derivata.numerics.posterior.residuals import WIDE_ROUNDOFF, add_to, advantages
from derivata.numerics.posterior.rows import Rows, as_rows
from derivata.numerics.posterior.sticks import NO_STICKS
from derivata.numerics.validation import Floats, check_memory
from derivata.numerics.workers import Flag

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


def solve_quickly(
    rows: Rows, slack: float, rewards: Floats, discount: float, policy: Floats, tol: float, stop: Flag
) -> tuple[Floats, float]:
    """The fast solver's Q and its bound, for listed rows whose sums are within `slack` of 1."""
    plan = bellman.make_plan(np.diff(rows.start).reshape(rewards.shape), np.zeros(rewards.shape), policy)
    mdp, q = MDP(rows, NO_STICKS._replace(cut=slack), rewards.ravel(), discount), np.empty(rewards.shape)
    return q, bellman.solve(mdp, plan, empty_chain(len(q), plan.entries), tol, q, stop)


def refine(
    transitions: sparse.csr_array, rewards: Floats, discount: float, policy: Floats, tol: float, stop: Flag
) -> Floats:
    """Q within `tol`, shape (N, A), for the rows of `transitions` scaled to sum to exactly 1."""
    states, actions = rewards.shape
    check_memory("tol too small or MDP", 24 * transitions.nnz)
    rows, available = as_rows(transitions), rewards > -np.inf
    terms = 3 * int(np.diff(rows.start).max()) + 2 * actions + 8
    shares, reach = policy.reshape(-1, actions), discount / (1 - discount)
    values = np.zeros((states, 2))
    chosen = shares if len(policy) else _greedy(rewards)
    factorise, stalls = states <= _ALWAYS_FACTORISE, 0
    least = last_span = last_residual = np.inf
    for _ in range(3 * states + _SPARE_STEPS):
        gaps, averages = advantages(rows, rewards, discount, policy, values)
        change = averages if len(policy) else gaps.max(axis=1)
        span, beyond = np.ptp(change), gaps + (values[:, 1:] + reach * _middle(change))
        answer = values[:, :1] + beyond
        sizes = [np.abs(each[available]).max() for each in (answer, beyond, gaps, rewards)]
        noise = WIDE_ROUNDOFF * terms * (2 * np.abs(values).max() + sizes[3])
        noise += (actions + 8) * bellman.ROUNDOFF * np.abs(change).max()
        bound = float(reach * span / 2 + noise / (1 - discount) + 1.01 * bellman.ROUNDOFF * sum(sizes[:3]))
        if bound <= tol or stop[0]:
            return answer
        stalls += bool(last_span / 2 <= span <= 100 * noise)
        least, last_span = min(least, bound), span
        if stalls == 4:
            break
        if not len(policy):
            # Switching actions on the strength of inaccurate values can go round in circles.
            residual = np.ptp(gaps[chosen])
            if residual <= (1 - discount) * span or residual >= last_residual / 2:
                chosen, residual = _greedy(gaps), span
            change, last_residual = gaps[chosen], residual
        chain, right = _chain(transitions, chosen), change - _middle(change)
        if not factorise:
            goal = 1e-4 * float(np.ptp(right) * reach)
            step, error = solve_quickly(
                as_rows(chain), 0.0, right[:, None], discount, bellman.OPTIMAL, goal, stop
            )
            factorise = error > goal
        if factorise and not stop[0]:
            try:
                step = splu(sparse.csc_array(sparse.eye_array(states) - discount * chain)).solve(right)
            except RuntimeError:  # Singular in doubles: the discount is within rounding of 1.
                break
        add_to(values, step.ravel())
        add_to(values, np.full(states, _middle(change) / (1 - discount)))
    raise ToleranceError(tol, least)


def _greedy(q: np.ndarray) -> np.ndarray:
    return np.arange(q.shape[1]) == q.argmax(axis=1)[:, None]


def _middle(x: np.ndarray) -> np.floating:
    return (x.max() + x.min()) / 2


def _chain(transitions: sparse.csr_array, shares: np.ndarray) -> sparse.csr_array:
    """The transitions between states under a policy with these probabilities of actions."""
    pairs = np.flatnonzero(shares)
    entries = shares.ravel()[pairs].astype(np.float64), (pairs // shares.shape[1], pairs)
    chain = sparse.csr_array(entries, shape=(len(shares), shares.size)) @ transitions
    return sparse.csr_array(sparse.diags_array(1 / chain.sum(axis=1)) @ chain)
