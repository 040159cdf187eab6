"""The two halves of policy iteration: evaluate a policy, and find a better one.

Neither needs to be exact, since `bellman.solve` certifies whatever values they arrive at. Rewards, Q and a
fixed policy's probabilities are flat arrays over pairs; `greedy` holds the chosen pair of each state.
"""

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.dense import dense_sweep, discounted_columns
from derivata.numerics.posterior.rows import Rows, expect, prefetch_row, sweep
from derivata.numerics.posterior.spans import centre, limits_of_change
from derivata.numerics.validation import Floats
from derivata.numerics.workers import Flag

Pairs = NDArray[np.int64]

MOST_SWEEPS = 50  # Of one evaluation.
_LOOK_AHEAD = 8  # Rows.


@kernel
def pack_chain(rows: Rows, rewards: Floats, policy: Floats, greedy: Pairs) -> tuple[Rows, Floats]:
    """The rows and rewards of the fixed policy, or else the greedy one, packed to be swept from the cache."""
    start, columns, weights = rows
    states = len(greedy)
    actions = len(rewards) // states
    entries = 0
    for pair in range(len(policy)):
        entries += (start[pair + 1] - start[pair]) * (policy[pair] > 0.0)
    for state in range(0 if len(policy) else states):
        entries += start[greedy[state] + 1] - start[greedy[state]]
    chain = Rows(np.empty(states + 1, np.int64), np.empty(entries, np.uint32), np.empty(entries))
    payoff = np.empty(states)
    chain.start[0] = end = 0
    for state in range(states):
        prefetch_row(rows, greedy[min(state + _LOOK_AHEAD, states - 1)])
        payoff[state] = 0.0
        first, count = (state * actions, actions) if len(policy) else (greedy[state], 1)
        for pair in range(first, first + count):
            share = policy[pair] if len(policy) else 1.0
            if share > 0.0:
                payoff[state] += share * rewards[pair]
                for k in range(np.uint64(start[pair]), np.uint64(start[pair + 1])):
                    chain.columns[np.uint64(end)] = columns[k]
                    chain.weights[np.uint64(end)] = share * weights[k]
                    end += 1
        chain.start[state + 1] = end
    return chain, payoff


@kernel
def evaluate(
    chain: Rows, payoff: Floats, discount: float, enough: float, values: Floats, best: Floats, stop: Flag
) -> int:
    """Iterate from `best` until the change spans `enough`, or for MOST_SWEEPS. Returns the number of sweeps.

    Leaves V in `values`, centred, and payoff + gamma P V in `best`.
    """
    full = len(values) ** 2 <= 4 * chain.start[-1]
    matrix = discounted_columns(chain, discount) if full else np.zeros((0, 0))
    work = np.empty(len(matrix))
    sweeps, low, high = 0, -np.inf, np.inf
    while high - low > enough and sweeps < MOST_SWEEPS and not stop[0]:
        centre(best, values)
        if full:
            dense_sweep(matrix, payoff, values, best, work)
        else:
            sweep(chain, payoff, discount, values, best)
        low, high = limits_of_change(best, values)
        sweeps += 1
    return sweeps


@kernel
def improve(
    rows: Rows,
    rewards: Floats,
    discount: float,
    values: Floats,
    rise: float,
    top: float,
    ceiling: Floats,
    greedy: Pairs,
    best: Floats,
) -> bool:
    """Switch to better actions, given the Q of the greedy ones in `best`. Returns whether any state did.

    `ceiling` bounded Q at the last call. Since then no value has risen by more than `rise`, and none
    exceeds `top`; an action whose new ceiling is below the greedy one's Q needs no look.
    """
    actions = len(rewards) // len(values)
    for pair in range(len(rewards)):
        ceiling[pair] = min(ceiling[pair] + discount * rise, rewards[pair] + discount * top)
    rivals, owners = np.empty(len(rewards), np.int64), np.empty(len(rewards), np.uint32)
    count = 0
    for state in range(len(values)):
        ceiling[greedy[state]] = held = best[state]
        for pair in range(np.uint64(state * actions), np.uint64((state + 1) * actions)):
            # Listing without a branch is quicker than mispredicting one.
            rivals[np.uint64(count)], owners[np.uint64(count)] = pair, state
            count += ceiling[pair] > held
    switched = False
    for i in range(count):
        prefetch_row(rows, rivals[min(i + _LOOK_AHEAD, count - 1)])
        pair, state = rivals[i], owners[i]
        ceiling[pair] = q = rewards[pair] + discount * expect(rows, pair, values)
        if q > best[state]:
            best[state], greedy[state], switched = q, pair, True
    return switched
