"""How much of a Q-value's variance the assumption of independence leaves out."""

from typing import NamedTuple

import numpy as np
from scipy import special

from derivata.numerics.compiled import kernel
from derivata.numerics.meanfield.transitions import MeanTransitions
from derivata.numerics.posterior.rows import Pairs, Rows, as_rows
from derivata.numerics.validation import Floats

_SPREAD_PROBES, _LOOPING_PROBES = 12, 4
_ACCURACY = 0.02


class Choice(NamedTuple):
    """How each state's value depends on its Q-values, each of which stands for `copies` actions."""

    policy: Floats
    variance_weights: Floats
    copies: int = 1


def chances_of_best(mean: Floats, var: Floats, value_mean: Floats, value_var: Floats) -> Floats:
    """Roughly the chance that each action is its state's best, from its chance to beat a copy of V."""
    spread = np.sqrt(var + value_var[:, None]) + np.finfo(float).tiny
    with np.errstate(over="ignore"):
        log_chance = special.log_ndtr((mean - np.minimum(value_mean, mean.max(axis=1))[:, None]) / spread)
    chances = np.exp(log_chance - log_chance.max(axis=1, keepdims=True))
    chances[chances < min(0.05, 1 / chances.shape[1])] = 0  # They would cost time and change little.
    return chances / chances.sum(axis=1, keepdims=True)


def missing_variance(
    transitions: MeanTransitions, discount: float, steps: int, choice: Choice, var: Floats, value_var: Floats
) -> float:
    """The greatest share of its variance that a probed Q-value loses to the assumption of independence.

    To first order, a change e_t in state t's own update moves a Q-value by discount * g_t e_t, where
    g = p (I - discount P)^-1 counts discounted visits over `steps` steps. The recursion adds the variances
    of those visits one by one; in truth they move together, so the visits add before they are squared.
    Probes are the likeliest actions of states spread over the MDP, and the pairs likeliest to loop.
    """
    policy = choice.policy
    states, actions = policy.shape
    carried = discount**2 * transitions.squared_average(value_var)
    own = np.maximum(var - carried, 0)
    noise = (choice.variance_weights * own).sum(axis=1)

    excess, copies = as_rows(transitions.excess), transitions.state_copies
    likely, spread = np.flatnonzero(policy), np.linspace(0, states - 1, _SPREAD_PROBES).astype(int)
    looping = likely[np.argsort(_self_loop_chances(excess, policy, likely))[-_LOOPING_PROBES:]]
    probes = np.append(spread * actions + policy[spread].argmax(axis=1), looping)
    pair = probed, _ = np.divmod(probes, actions)

    place = np.ascontiguousarray(transitions.excess[probes].toarray().T + transitions.floor[pair])
    visits, floor = np.zeros_like(place), copies * (policy * transitions.floor).sum(axis=1)
    for step in range(steps):
        visits += discount**step * place
        place, change = _move(excess, floor, policy, likely, place)
        remaining = (discount ** (step + 1) - discount**steps) / (1 - discount)
        if min(remaining, 1) * copies * change < _ACCURACY / (step + 1):
            visits += remaining * place
            break

    returns = visits[probed, np.arange(probed.size)] * policy[pair] / choice.copies * own[pair]
    linear = own[pair] + discount**2 * copies * noise @ visits**2 + 2 * discount * returns
    kept = np.divide(var[pair], linear, out=np.ones_like(linear), where=linear > 0)
    return max(1 - float(kept.min()), 0.0)


@kernel
def _self_loop_chances(excess: Rows, policy: Floats, pairs: Pairs) -> Floats:
    """The chance that each of these pairs is chosen and leads back to its own state, but for the floor."""
    result = np.zeros(len(pairs))
    for i in range(len(pairs)):
        state, action = divmod(pairs[i], policy.shape[1])
        for k in range(excess.start[pairs[i]], excess.start[pairs[i] + 1]):
            result[i] += policy[state, action] * excess.weights[k] * (excess.columns[k] == state)
    return result


@kernel
def _move(excess: Rows, floor: Floats, policy: Floats, pairs: Pairs, place: Floats) -> tuple[Floats, float]:
    """Each column's law one step on, and the most that any has changed. The policy takes only `pairs`."""
    states, probes = place.shape
    after, (flat, change) = np.zeros_like(place), np.zeros((2, probes))
    for pair in pairs:
        state, action = divmod(pair, policy.shape[1])
        for k in range(excess.start[pair], excess.start[pair + 1]):
            target, chance = excess.columns[k], policy[state, action] * excess.weights[k]
            for probe in range(probes):
                after[target, probe] += chance * place[np.uint64(state), probe]
    for state in range(states):
        for probe in range(probes):
            flat[probe] += floor[state] * place[state, probe]
    for state in range(states):
        for probe in range(probes):
            after[state, probe] += flat[probe]
            change[probe] += abs(after[state, probe] - place[state, probe])
    return after, change.max()
