"""Solve an MDP with a certificate, in doubles.

For any V, let Q = R + gamma P V and d = max_a Q - V. Then (MacQueen's bounds)

    |Q* - Q - gamma / (1 - gamma) mid(d)| <= gamma / (1 - gamma) span(d) / 2,

where mid and span are the centre and the width of the range of d. An error of at most e in each entry of
Q, from rounding or from cut rows, adds e / (1 - gamma). The same holds with a fixed policy's average in
place of the maximum. How V was found does not matter, so only the last sweep needs to be exact. V is kept
centred on 0, which makes rounding scale with its span and not with 1 / (1 - gamma).

Rewards, Q and a policy's probabilities are flat arrays over pairs; an empty policy means the optimal one.
An unavailable action has a reward and a Q of -inf.
"""

from typing import NamedTuple

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import extremes, larger, magnitude
from derivata.numerics.lanes import WIDTH, broadcast, load_some, store_some, where
from derivata.numerics.posterior.chains import Chain, Mixture, capacity, eliminate, pack, single, sweep
from derivata.numerics.posterior.policy import MDP, MOST_SWEEPS, back_up, evaluate, improve
from derivata.numerics.posterior.rows import Pairs, States
from derivata.numerics.posterior.spans import centre, limits, limits_of_change
from derivata.numerics.posterior.sticks import Sticks
from derivata.numerics.validation import Floats
from derivata.numerics.workers import Flag

ROUNDOFF = 2.0**-53
OPTIMAL = np.empty(0)
_COARSEST_CUT = 2.0**-6
_FEW_STATES = 256  # Up to here, elimination costs no more than some hundreds of sweeps.


class Plan(NamedTuple):
    """What is the same for every MDP of one shape and policy."""

    policy: Floats
    pairs: Pairs  # All of them, in order.
    owners: States  # The state of each.
    mixture: Mixture  # The rows to pack, unless they are the greedy ones.
    entries: int  # The room that a chain needs.


def make_plan(listed: np.ndarray, mass: Floats, policy: Floats, every_row: bool = False) -> Plan:
    """For rows with `listed` entries and sticks of this `mass`, each (N, A). `iterate` packs every row."""
    states, actions = listed.shape
    pairs = np.arange(listed.size)
    if every_row:
        mixture = single(pairs)
    elif len(policy):
        shares = policy.reshape(states, actions)
        used = np.argsort(shares == 0, axis=1, kind="stable")[:, : np.count_nonzero(shares, axis=1).max()]
        terms = np.ascontiguousarray(used.T + pairs[::actions])
        mixture = Mixture(terms, policy[terms])
    else:
        mixture = single(pairs[::actions].copy())
        listed, mass = (np.repeat(each.max(axis=1), actions) for each in (listed, mass))
    entries = capacity(listed.ravel()[mixture.pairs], mass.ravel()[mixture.pairs])
    return Plan(policy, pairs, np.repeat(np.arange(states, dtype=np.uint32), actions), mixture, entries)


@kernel(_nrt=False)
def state_values(q: Floats, policy: Floats, values: Floats) -> float:
    """Fill in each state's greatest or average Q. Returns a bound on the effect of rounding in Q and here."""
    actions = len(q) // len(values)
    size = 0.0
    for state in range(len(values)):
        first, last = np.uint64(state * actions), np.uint64((state + 1) * actions)
        if len(policy):
            value = gross = 0.0
            for pair in range(first, last):
                term = policy[pair] * q[pair] if policy[pair] > 0.0 else 0.0
                value, gross = value + term, gross + abs(term)
            size = max(size, (2 * actions + 2) * gross)
        else:
            value = q[first]
            for pair in range(first, last):
                value = q[pair] if q[pair] > value else value
            size = max(size, 2 * abs(value))
        values[state] = value
    return ROUNDOFF * size


@kernel
def _row_error(sticks: Sticks, cut: float, longest: int) -> float:
    """The error in P V for |V| <= 1: from the cut, and from rounding in a row's sum and in the product."""
    return (2.0 * cut if cut > sticks.finest_cut else 0.0) + (3 * longest + 8) * ROUNDOFF


@kernel(_nrt=False)
def _shift(q: Floats, amount: float, out: Floats) -> float:
    """Write q + amount, and return a bound on the rounding in that sum and in its two terms."""
    size = broadcast(0.0)
    for at in range(0, len(q), WIDTH):
        store_some(out, at, load_some(q, at) + amount)
        shifted = load_some(out, at)
        size = larger(size, where(shifted > -np.inf, magnitude(shifted), 0.0))
    return ROUNDOFF * (2.0 * extremes(size, size)[1] + 6.0 * abs(amount))


@kernel
def solve(mdp: MDP, plan: Plan, chain: Chain, tol: float, q: Floats, stop: Flag) -> float:
    """Modified policy iteration with action elimination. Fills in `q`, of shape (N, A).

    Returns a bound on its error, which exceeds `tol` if rounding is too coarse or a large chain too slow.
    """
    states, actions = q.shape
    flat, rewards, discount, policy = q.reshape(-1), mdp.rewards, mdp.discount, plan.policy
    values, checked, best, payoff = np.zeros(states), np.zeros(states), np.empty(states), np.empty(states)
    choosing = actions > 1 and not len(policy)
    mixture = Mixture(plan.mixture.pairs.copy(), plan.mixture.shares)
    greedy = mixture.pairs[0]
    _shift(rewards, 0.0, flat)
    state_values(rewards, policy, best)
    for state in range(states):
        payoff[state] = best[state]
        while choosing and rewards[greedy[state]] < best[state]:
            greedy[state] += 1
    low, high = limits(best)
    reach = discount / (1.0 - discount)
    goal, radius, switched, slow, work = tol / reach, 0.0, True, False, 0.0
    # While the policy is changing, sticks are cut short, at a small fraction of the change.
    finest, cut = mdp.sticks.cut, 1.0 if choosing and len(mdp.sticks.length) else 0.0
    scale = high - low
    while high - low > goal or finest < cut < 1.0:
        if switched or cut > finest:
            if cut > finest and not switched:  # The span of V is now known, and is less than its bound.
                finest = max(finest, min(0.5 * cut, 0.1 * tol * (1.0 - discount) / radius))
            wanted = min(_COARSEST_CUT, 0.1 * (high - low) / scale) if switched else 0.0
            cut = max(finest, min(0.5 * cut, wanted))
            pack(mdp.rows, mdp.sticks, mixture, cut, chain, stop)
            for state in range(states if choosing else 0):
                payoff[state] = rewards[greedy[state]]
        enough = max(goal, 0.1 * (high - low)) if choosing and switched else goal
        if slow:
            eliminate(chain, payoff, discount, best)
        sweeps = evaluate(chain, payoff, discount, enough, values, best, stop)
        slow = states <= _FEW_STATES and (slow or sweeps == MOST_SWEEPS)
        if stop[0]:
            return np.inf
        radius, rise = limits(values)[1], limits_of_change(values, checked)[1]
        switched = choosing and improve(mdp, plan.owners, values, rise, radius, cut, flat, greedy, best)
        for state in range(states):
            checked[state] = values[state]
        low, high = limits_of_change(best, values)
        goal = max(tol / reach, 8 * ROUNDOFF * (radius + abs(high)))
        work += MOST_SWEEPS if slow else sweeps
        # Give up once a sparse factorisation would have been cheaper.
        if work > min(20_000.0, 300.0 + (2e7 + states**3.0 / 30) / chain.start[-1]):
            break
    longest = back_up(mdp, plan.pairs, values, finest, flat)
    noise = state_values(flat, policy, best) + discount * _row_error(mdp.sticks, finest, longest) * radius
    low, high = limits_of_change(best, values)
    noise += ROUNDOFF * discount * max(abs(low), abs(high))
    return (
        reach * 0.5 * (high - low) + noise / (1.0 - discount) + _shift(flat, reach * 0.5 * (low + high), flat)
    )


@kernel
def iterate(mdp: MDP, plan: Plan, chain: Chain, steps: int, out: Floats, stop: Flag) -> float:
    """Value iteration, Q_0 = 0 and Q_(n+1) = R + gamma P max_a Q_n, up to Q_steps.

    `out` has shape (K, N, A) and takes the last K iterates. Returns a bound on their error.
    """
    kept, discount = out.reshape(len(out), -1), mdp.discount
    q, values, best = np.zeros(len(mdp.rewards)), np.zeros(out.shape[1]), np.empty(out.shape[1])
    longest = pack(mdp.rows, mdp.sticks, plan.mixture, mdp.sticks.cut, chain, stop)
    row_error = _row_error(mdp.sticks, mdp.sticks.cut, longest)
    level = error = bound = 0.0  # Q_n is q + level.
    for step in range(steps + 1):
        if stop[0]:
            return np.inf
        if step:
            error += state_values(q, plan.policy, best)
            level = discount * (level + centre(best, values))
            error = discount * (error + row_error * limits(values)[1]) + 2 * ROUNDOFF * abs(level)
            sweep(chain, chain.start, chain.start[1:], mdp.rewards, discount, values, q)
        if steps - step < len(kept):
            bound = max(bound, error + _shift(q, level, kept[len(kept) - 1 - (steps - step)]))
    return bound
