"""Solve an MDP with a certificate, in doubles.

For any V, let Q = R + gamma P V and d = max_a Q - V. Then (MacQueen's bounds)

    |Q* - Q - gamma / (1 - gamma) mid(d)| <= gamma / (1 - gamma) span(d) / 2,

where mid and span are the centre and the width of the range of d. An error of at most e in each entry of
Q, from rounding or from cut rows, adds e / (1 - gamma). The same holds with a fixed policy's average in
place of the maximum. How V was found does not matter, so only the last sweep needs to be exact. V is kept
centred on 0, which makes rounding scale with its span and not with 1 / (1 - gamma).

Rewards, Q and a policy's probabilities are flat arrays over pairs; an empty policy means the optimal one.
"""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.dense import eliminate
from derivata.numerics.posterior.policy import MOST_SWEEPS, evaluate, improve, pack_chain
from derivata.numerics.posterior.rows import Rows, longest_row, sweep
from derivata.numerics.posterior.spans import centre, limits, limits_of_change
from derivata.numerics.validation import Floats
from derivata.numerics.workers import Flag

ROUNDOFF = 2.0**-53
OPTIMAL = np.empty(0)
_FEW_STATES = 256  # Up to here, elimination costs no more than some hundreds of sweeps.


@kernel
def state_values(q: Floats, policy: Floats, values: Floats) -> float:
    """Fill in each state's greatest or average Q. Returns a bound on the effect of rounding in Q and here."""
    actions = len(q) // len(values)
    size = 0.0
    for state in range(len(values)):
        first = state * actions
        if len(policy):
            value = gross = 0.0
            for pair in range(first, first + actions):
                value += policy[pair] * q[pair]
                gross += policy[pair] * abs(q[pair])
            size = max(size, (2 * actions + 2) * gross)
        else:
            value = q[first]
            for pair in range(first, first + actions):
                value = max(value, q[pair])
            size = max(size, 2 * abs(value))
        values[state] = value
    return ROUNDOFF * size


@kernel
def _row_error(rows: Rows, cut: float) -> float:
    """The error in P V for |V| <= 1: from the cut, and from rounding in a row's sum and in the product."""
    return 2.0 * cut + (3 * longest_row(rows) + 8) * ROUNDOFF


@kernel
def _shift(q: Floats, amount: float, out: Floats) -> float:
    """Write q + amount, and return a bound on the rounding in that sum and in its two terms."""
    size = 0.0
    for pair in range(len(q)):
        out[pair] = q[pair] + amount
        size = max(size, abs(out[pair]))
    return ROUNDOFF * (2.0 * size + 6.0 * abs(amount))


@kernel
def solve(
    rows: Rows,
    cut: float,
    rewards: Floats,
    discount: float,
    policy: Floats,
    tol: float,
    q: Floats,
    stop: Flag,
) -> float:
    """Modified policy iteration with action elimination. Fills in `q`, of shape (N, A).

    Returns a bound on its error, which exceeds `tol` if rounding is too coarse or a large chain too slow.
    """
    states, actions = q.shape
    flat = q.reshape(-1)
    values, checked, best = np.zeros(states), np.zeros(states), np.empty(states)
    greedy = np.empty(states, np.int64)
    for state in range(states):
        top, choice = -np.inf, 0
        for pair in range(state * actions, (state + 1) * actions):
            flat[pair] = rewards[pair]
            top, choice = max(top, rewards[pair]), pair if rewards[pair] > top else choice
        greedy[state] = choice
    state_values(flat, policy, best)
    low, high = limits(best)
    reach = discount / (1.0 - discount)
    choosing = actions > 1 and not len(policy)
    # Give up once a sparse factorisation would have been cheaper.
    patience = min(20_000.0, 300.0 + (4e6 + states**3.0 / 30) * actions / rows.start[-1])
    goal, radius, switched = tol / reach, 0.0, True
    chain, payoff, slow = rows, rewards, False
    while high - low > goal and patience > 0:
        if switched and actions > 1:
            chain = rows  # Frees the last one first.
            chain, payoff = pack_chain(rows, rewards, policy, greedy)
        enough = max(goal, 0.1 * (high - low)) if choosing and switched else goal
        if slow:
            eliminate(chain, payoff, discount, best)
        sweeps = evaluate(chain, payoff, discount, enough, values, best, stop)
        slow = states <= _FEW_STATES and (slow or sweeps == MOST_SWEEPS)
        patience -= MOST_SWEEPS if slow else sweeps
        if stop[0]:
            return np.inf
        radius, rise = limits(values)[1], limits_of_change(values, checked)[1]
        switched = choosing and improve(rows, rewards, discount, values, rise, radius, flat, greedy, best)
        for state in range(states):
            checked[state] = values[state]
        low, high = limits_of_change(best, values)
        goal = max(tol / reach, 8 * ROUNDOFF * (radius + abs(high)))
    sweep(rows, rewards, discount, values, flat)
    noise = state_values(flat, policy, best) + discount * _row_error(rows, cut) * radius
    low, high = limits_of_change(best, values)
    noise += ROUNDOFF * discount * max(abs(low), abs(high))
    return (
        reach * 0.5 * (high - low) + noise / (1.0 - discount) + _shift(flat, reach * 0.5 * (low + high), flat)
    )


@kernel
def iterate(
    rows: Rows,
    cut: float,
    rewards: Floats,
    discount: float,
    policy: Floats,
    steps: int,
    out: Floats,
    stop: Flag,
) -> float:
    """Value iteration, Q_0 = 0 and Q_(n+1) = R + gamma P max_a Q_n, up to Q_steps.

    `out` has shape (K, N, A) and takes the last K iterates. Returns a bound on their error.
    """
    kept = out.reshape(len(out), -1)
    q, values, best = np.zeros(len(rewards)), np.zeros(out.shape[1]), np.empty(out.shape[1])
    row_error = _row_error(rows, cut)
    level = error = bound = 0.0  # Q_n is q + level.
    for step in range(steps + 1):
        if stop[0]:
            return np.inf
        if step:
            error += state_values(q, policy, best)
            level = discount * (level + centre(best, values))
            error = discount * (error + row_error * limits(values)[1]) + 2 * ROUNDOFF * abs(level)
            sweep(rows, rewards, discount, values, q)
        if steps - step < len(kept):
            bound = max(bound, error + _shift(q, level, kept[len(kept) - 1 - (steps - step)]))
    return bound
