"""The two halves of policy iteration: evaluate a policy, and find a better one.

Neither needs to be exact, since `bellman.solve` certifies whatever values they arrive at. Rewards and Q are
flat arrays over pairs, with -inf for an unavailable action; `greedy` holds the chosen pair of each state.
"""

from typing import NamedTuple

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import smaller
from derivata.numerics.lanes import WIDTH, count_from, count_true, gather, load_some, store_chosen, store_some
from derivata.numerics.posterior.chains import Chain, sweep
from derivata.numerics.posterior.rows import Pairs, Rows, States, expect, prefetch_row
from derivata.numerics.posterior.spans import centre, limits_of_change
from derivata.numerics.posterior.sticks import Sticks, expect_sticks
from derivata.numerics.validation import Floats
from derivata.numerics.workers import Flag

MOST_SWEEPS = 50  # Of one evaluation.
_LOOK_AHEAD = 8  # Rows.
_SWEEPS_PER_TAIL, _MOST_SLOW_SWEEPS = 6, 3
_ROUGH_CUT = 2.0**-6  # For a first look at an action, in a sixth of the pieces.


class MDP(NamedTuple):
    """Each row is its listed entries and its stick."""

    rows: Rows
    sticks: Sticks
    rewards: Floats
    discount: float


@kernel(_nrt=False)
def back_up(mdp: MDP, pairs: Pairs, values: Floats, cut: float, q: Floats) -> int:
    """q[i] = (R + gamma P V)[pairs[i]], with sticks cut at `cut`. Returns a bound on the entries in a row."""
    rows, sticks, rewards, discount = mdp
    listed = pieces = 0
    if len(rows.weights):
        scattered = len(pairs) < len(rewards) and len(rows.weights) > 8 * len(rewards)
        for i in range(len(pairs)):
            if scattered:
                prefetch_row(rows, pairs[min(i + _LOOK_AHEAD, len(pairs) - 1)])
            q[i] = expect(rows, pairs[i], values)
            listed = max(listed, rows.start[pairs[i] + 1] - rows.start[pairs[i]])
    for at in range(0, len(pairs), WIDTH):
        group = load_some(pairs, at)
        future = load_some(q if len(rows.weights) else q[:0], at)
        if len(sticks.length):
            spread, count = expect_sticks(sticks, group, values, cut)
            future, pieces = future + spread, max(pieces, count)
        store_some(q, at, gather(rewards, group) + discount * future)
    return listed + pieces


@kernel(fastmath={"reassoc"}, _nrt=False)
def _extrapolate(values: Floats, previous: Floats, step: Floats, ready: bool, out: Floats) -> bool:
    """Record V and its step. If two steps in a row are nearly parallel, as a slow loop makes them, write the
    sum of their geometric series to `out` (Aitken).
    """
    shift = old = both = new = 0.0
    for s in range(len(values)):
        shift += (values[s] - previous[s]) / len(values)
    for s in range(len(values)):
        change = values[s] - previous[s] - shift
        old, both, new = old + step[s] * step[s], both + step[s] * change, new + change * change
        step[s], previous[s] = change, values[s]
    if not (ready and 0.2 * old < both < 0.95 * old and both * both > 0.98 * old * new):
        return False
    for s in range(len(values)):
        out[s] = values[s] + both / (old - both) * step[s]
    return True


@kernel
def evaluate(
    chain: Chain, payoff: Floats, discount: float, enough: float, values: Floats, best: Floats, stop: Flag
) -> int:
    """Iterate from `best` until the change spans `enough`, or for MOST_SWEEPS. Returns the number of sweeps.

    Leaves V in `values`, centred, and payoff + gamma P V in `best`. The tails weigh so little that their
    part is kept for several sweeps, as long as convergence is quick.
    """
    with_tails, ends = np.empty(len(values)), chain.start[1:]
    sweeps, last_span, slow_sweeps = 0, np.inf, 0 if chain.tail[0] < ends[0] else _MOST_SLOW_SWEEPS
    previous, step, kept = np.zeros(len(values)), np.zeros(len(values)), 0
    while True:
        centre(best, values)
        sweep(chain, chain.tail, ends, payoff, discount, values, with_tails)
        sweep(chain, chain.start, chain.tail, with_tails, discount, values, best)
        low, high = limits_of_change(best, values)
        sweeps += 1
        if high - low <= enough or sweeps >= MOST_SWEEPS or stop[0]:
            return sweeps
        slow_sweeps, last_span = slow_sweeps + (high - low > 0.8 * last_span), high - low
        if slow_sweeps >= _MOST_SLOW_SWEEPS:
            continue
        kept += 1
        if _extrapolate(values, previous, step, kept > 2, best):
            kept = 0
            continue
        for _ in range(_SWEEPS_PER_TAIL - 1):
            centre(best, values)
            sweep(chain, chain.start, chain.tail, with_tails, discount, values, best)


@kernel
def _shortlist(
    candidates: Pairs, q: Floats, error: float, owners: States, best: Floats, ceiling: Floats
) -> int:
    """Move to the front the candidates that may be best, given their Q to within `error`, and count them."""
    floor, count = best.copy(), 0
    for i in range(len(candidates)):
        state = owners[np.uint64(candidates[i])]
        floor[state] = max(floor[state], q[i] - error)
    for i in range(len(candidates)):
        pair = np.uint64(candidates[i])
        ceiling[pair], candidates[np.uint64(count)] = q[i] + error, pair
        count += q[i] + error >= floor[owners[pair]]  # Listing without a branch beats mispredicting one.
    return count


@kernel
def improve(
    mdp: MDP,
    owners: States,
    values: Floats,
    rise: float,
    top: float,
    cut: float,
    ceiling: Floats,
    greedy: Pairs,
    best: Floats,
) -> bool:
    """Switch to better actions, given the Q of the greedy ones in `best`. Returns whether any state did.

    `ceiling` bounded Q at the last call. Since then no value has risen by more than `rise`, and none
    exceeds `top`; an action whose new ceiling is below the greedy one's Q needs no look. `owners` holds
    the state of each pair. Q is found, as `best` was, with sticks cut at `cut`.
    """
    rewards, discount = mdp.rewards, mdp.discount
    error = 2 * discount * top * (cut - mdp.sticks.cut)
    for state in range(len(values)):
        ceiling[greedy[state]] = -np.inf
    candidates, count = np.empty(len(rewards), np.int64), 0
    for at in range(0, len(rewards), WIDTH):
        bound = smaller(load_some(ceiling, at) + discount * rise, load_some(rewards, at) + discount * top)
        store_some(ceiling, at, bound)
        chosen = (bound > gather(best, load_some(owners, at))) & (count_from(at) < len(rewards))
        store_chosen(candidates, count, count_from(at), chosen)
        count += count_true(chosen)
    for state in range(len(values)):
        ceiling[greedy[state]] = best[state] + error
    q, switched = np.empty(count), False
    if len(mdp.sticks.length) and cut < _ROUGH_CUT:
        back_up(mdp, candidates[:count], values, _ROUGH_CUT, q)
        count = _shortlist(candidates[:count], q, 2 * discount * top * _ROUGH_CUT, owners, best, ceiling)
    back_up(mdp, candidates[:count], values, cut, q)
    for i in range(count):
        pair = candidates[i]
        ceiling[pair], state = q[i] + error, owners[pair]
        if q[i] > best[state]:
            best[state], greedy[state], switched = q[i], pair, True
    return switched
