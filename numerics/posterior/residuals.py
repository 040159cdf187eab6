"""Bellman residuals to twice the precision of a double, on any platform.

A wide number is an unevaluated sum of two doubles (Dekker). Each operation here errs by at most
WIDE_ROUNDOFF times the sizes of its operands, for a sum, or of its result.
"""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.lanes import inlined
from derivata.numerics.posterior.rows import Rows
from derivata.numerics.validation import Floats

Wide = tuple[float, float]

WIDE_ROUNDOFF = 2.0**-101


@inlined
def _exact_sum(a: float, b: float) -> Wide:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@inlined
def _halves(a: float) -> Wide:
    scaled = (2.0**27 + 1.0) * a
    high = scaled - (scaled - a)
    return high, a - high


@inlined
def _add(a: Wide, b: Wide) -> Wide:
    high, low = _exact_sum(a[0], b[0])
    return _exact_sum(high, low + (a[1] + b[1]))


@inlined
def _scale(a: Wide, factor: float) -> Wide:
    product = a[0] * factor
    (p, q), (r, s) = _halves(a[0]), _halves(factor)
    return _exact_sum(product, (((p * r - product) + p * s + q * r) + q * s) + a[1] * factor)


@inlined
def _divide(a: Wide, b: Wide) -> Wide:
    first = a[0] / b[0]
    return _exact_sum(first, _add(a, _scale(b, -first))[0] / b[0])


@kernel
def add_to(values: Floats, step: Floats) -> None:
    """Add doubles to wide numbers, shape (N, 2)."""
    for state in range(len(values)):
        values[state, 0], values[state, 1] = _add((values[state, 0], values[state, 1]), (step[state], 0.0))


@kernel
def advantages(
    rows: Rows, rewards: Floats, discount: float, policy: Floats, values: Floats
) -> tuple[Floats, Floats]:
    """R + gamma P V - V for each pair, and its average under a fixed policy, rounded only at the end.

    `values` are wide, and rows are scaled to sum to exactly 1.
    """
    states, actions = rewards.shape
    gaps, averages = np.empty((states, actions)), np.empty(states)
    for state in range(states):
        average = (0.0, 0.0)
        for action in range(actions):
            pair = state * actions + action
            gaps[state, action] = -np.inf
            if rewards[state, action] > -np.inf:
                future = weight = (0.0, 0.0)
                for k in range(rows.start[pair], rows.start[pair + 1]):
                    value = values[rows.columns[k], 0], values[rows.columns[k], 1]
                    future = _add(future, _scale(value, rows.weights[k]))
                    weight = _add(weight, (rows.weights[k], 0.0))
                q = _add((rewards[state, action], 0.0), _scale(_divide(future, weight), discount))
                gap = _add(q, (-values[state, 0], -values[state, 1]))
                gaps[state, action] = gap[0]
                if len(policy):
                    average = _add(average, _scale(gap, policy[pair]))
        averages[state] = average[0]
    return gaps, averages
