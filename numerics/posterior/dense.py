"""A policy's chain as a full matrix, for few states or full rows, where that beats looking entries up."""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.rows import Rows
from derivata.numerics.validation import Floats


@kernel
def discounted_columns(chain: Rows, discount: float) -> Floats:
    """The transpose of gamma P, padded with zeros to a multiple of 8 states, to fill whole vectors."""
    start, columns, weights = chain
    states = len(start) - 1
    size = (states + 7) // 8 * 8
    matrix = np.zeros((size, size))
    for state in range(states):
        for k in range(np.uint64(start[state]), np.uint64(start[state + 1])):
            matrix[columns[k], state] += discount * weights[k]
    return matrix


@kernel(fastmath={"contract"})
def dense_sweep(matrix: Floats, payoff: Floats, values: Floats, out: Floats, work: Floats) -> None:
    """out = payoff + gamma P V. `work` is as long as the side of the padded matrix."""
    last = len(values) - 1
    for s in range(len(work)):
        work[s] = 0.0
    for group in range(len(work) // 4):
        t = 4 * group
        a, b, c, d = (
            values[min(t, last)],
            values[min(t + 1, last)],
            values[min(t + 2, last)],
            values[min(t + 3, last)],
        )
        for s in range(len(work)):
            work[s] += (a * matrix[t, s] + b * matrix[t + 1, s]) + (
                c * matrix[t + 2, s] + d * matrix[t + 3, s]
            )
    for s in range(len(out)):
        out[s] = payoff[s] + work[s]


@kernel
def eliminate(chain: Rows, payoff: Floats, discount: float, out: Floats) -> None:
    """Solve V = payoff + gamma P V by removing one state after another.

    Each pivot is a sum of positive terms, the chance of moving on or of stopping (Grassmann, Taksar and
    Heyman), so none cancels however close gamma is to 1.
    """
    start, columns, weights = chain
    states = len(out)
    moves, stops = np.zeros((states, states)), np.empty(states)
    for s in range(states):
        out[s], stops[s] = payoff[s], 1.0 - discount
        for k in range(start[s], start[s + 1]):
            moves[s, columns[k]] += discount * weights[k]
    for gone in range(states - 1, -1, -1):
        pivot = stops[gone]
        for t in range(gone):
            pivot += moves[gone, t]
        moves[gone, gone] = pivot
        for s in range(gone):
            if moves[s, gone] > 1e-100:  # Less changes nothing, and would soon be slow and subnormal.
                share = moves[s, gone] / pivot
                out[s] += share * out[gone]
                stops[s] += share * stops[gone]
                for t in range(gone):
                    moves[s, t] += share * moves[gone, t]
    for s in range(states):
        for t in range(s):
            out[s] += moves[s, t] * out[t]
        out[s] /= moves[s, s]
