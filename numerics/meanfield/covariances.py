"""The joint normal law of each state's Q-values, given the mean and covariance of the states' values."""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.meanfield.transitions import MeanTransitions
from derivata.numerics.posterior.rows import Rows, as_rows
from derivata.numerics.validation import Floats

_FITTING_SWEEPS = 12
_LEAST_WEIGHT = 1e-4


def next_state_covariances(transitions: MeanTransitions, covariance: Floats) -> Floats:
    """p_a' S p_b for each two actions of a state, shape (N, A, A)."""
    floor, sums = transitions.floor, covariance.sum(axis=1)
    blocks = np.empty((*floor.shape, floor.shape[1]))
    mixed = (transitions.excess @ sums).reshape(floor.shape) + floor * (sums.sum() / 2)
    _fill_blocks(as_rows(transitions.excess), floor, mixed, covariance, blocks)
    return blocks


@kernel(fastmath={"contract"})
def _fill_blocks(excess: Rows, floor: Floats, mixed: Floats, covariance: Floats, blocks: Floats) -> None:
    start, columns, weights = excess
    states, actions = floor.shape
    product = np.empty(states)  # Of one row's excess with S, wherever it is needed.
    for state in range(states):
        first = state * actions
        for a in range(actions):
            own = range(np.uint64(start[first + a]), np.uint64(start[first + a + 1]))
            needed = range(np.uint64(start[first]), np.uint64(start[first + a + 1]))
            if 4 * len(needed) > states:
                product[:] = 0.0
                for k in own:
                    row, weight = covariance[columns[k]], weights[k]
                    for t in range(states):
                        product[t] += weight * row[t]
            else:
                for j in needed:
                    entry = 0.0
                    for k in own:
                        entry += weights[k] * covariance[columns[k], columns[j]]
                    product[columns[j]] = entry
            for b in range(a + 1):
                entry = floor[state, a] * mixed[state, b] + floor[state, b] * mixed[state, a]
                for j in range(np.uint64(start[first + b]), np.uint64(start[first + b + 1])):
                    entry += weights[j] * product[columns[j]]
                blocks[state, a, b] = blocks[state, b, a] = entry


def mixed_rows(transitions: MeanTransitions, weights: Floats, squared: bool = False) -> Floats:
    """sum_a weights[s, a] p(t | s, a), or the same of p^2, as a matrix (N, N)."""
    excess = transitions.squared_excess if squared else transitions.excess
    matrix = np.empty((len(weights), len(weights)))
    matrix[:] = (weights * transitions.floor ** (1 + squared)).sum(axis=1, keepdims=True)
    _add_rows(as_rows(excess), weights, matrix)
    return matrix


@kernel
def _add_rows(excess: Rows, weights: Floats, matrix: Floats) -> None:
    start, columns, entries = excess
    states, actions = weights.shape
    for state in range(states):
        for a in range(actions):
            for k in range(start[state * actions + a], start[state * actions + a + 1]):
                matrix[state, columns[k]] += weights[state, a] * entries[k]


def average_to_own_state(
    transitions: MeanTransitions, matrix: Floats, values: Floats | None = None
) -> Floats:
    """sum_t p_t matrix[t, s] for each pair (s, a), with each term times values_t if they are given."""
    values = np.ones(len(matrix)) if values is None else values
    result = transitions.floor * (values @ matrix)[:, None]
    _add_own_columns(as_rows(transitions.excess), matrix, values, result)
    return result


@kernel
def _add_own_columns(excess: Rows, matrix: Floats, values: Floats, result: Floats) -> None:
    start, columns, weights = excess
    states, actions = result.shape
    for state in range(states):
        for a in range(actions):
            for k in range(start[state * actions + a], start[state * actions + a + 1]):
                result[state, a] += weights[k] * values[columns[k]] * matrix[columns[k], state]


def spread_over_actions(
    transitions: MeanTransitions, shares: Floats, chances: Floats, matrix: Floats
) -> Floats:
    """How (p_a' matrix)[t] differs between each state's actions, as (3, N, N).

    These are its variance under `shares`, and how far it goes above and below its mean under `chances`.
    """
    result, rows = np.zeros((3, *matrix.shape)), as_rows(transitions.excess)
    _fill_spreads(rows, transitions.floor, shares, chances, matrix, matrix.sum(axis=0), result)
    return result


@kernel(fastmath={"contract"})
def _fill_spreads(
    excess: Rows, floor: Floats, shares: Floats, chances: Floats, matrix: Floats, sums: Floats, result: Floats
) -> None:
    start, columns, weights = excess
    states, actions = shares.shape
    row, mean, usual = np.empty(states), np.empty(states), np.empty(states)
    for state in range(states):
        square, high, low = result[0, state], result[1, state], result[2, state]
        mean[:], usual[:], high[:], low[:] = 0.0, 0.0, -np.inf, np.inf
        for a in range(actions):
            share, chance, flat = shares[state, a], chances[state, a], floor[state, a]
            if share + chance > _LEAST_WEIGHT**2:
                for t in range(states):
                    row[t] = flat * sums[t]
                for k in range(start[state * actions + a], start[state * actions + a + 1]):
                    source, weight = matrix[columns[k]], weights[k]
                    for t in range(states):
                        row[t] += weight * source[t]
                for t in range(states):
                    mean[t] += share * row[t]
                    square[t] += share * row[t] * row[t]
                    usual[t] += chance * row[t]
                for t in range(states):
                    high[t] = row[t] if row[t] > high[t] else high[t]
                    low[t] = row[t] if row[t] < low[t] else low[t]
        for t in range(states):
            square[t] = max(square[t] - mean[t] * mean[t], 0.0)
            high[t], low[t] = max(high[t] - usual[t], 0.0), max(usual[t] - low[t], 0.0)


@kernel(fastmath={"contract", "reassoc"})
def independent_variances(blocks: Floats, shared: Floats, chances: Floats, available: np.ndarray) -> Floats:
    """Variances d of independent Gaussians whose differences vary as those of each block's variables do.

    But for a shift that all share, a maximum depends only on the differences. This fits d_a + d_b to
    Var(Q_a - Q_b) by least squares with d >= 0, and weighs two actions by their chances to be best.
    The outer product of `shared` is first taken from each block.
    """
    states, actions = chances.shape
    result, weight, wanted = np.zeros((states, actions)), np.empty(actions), np.empty(actions)
    for state in range(states):
        block, fitted = blocks[state], result[state]
        whole = spread = 0.0
        for a in range(actions):
            weight[a] = np.sqrt(chances[state, a] + _LEAST_WEIGHT) * available[state, a]
            whole += weight[a]
        for a in range(actions):
            mean = 0.0
            for b in range(actions):
                mean += weight[b] * (
                    block[a, a] + block[b, b] - 2.0 * block[a, b] - (shared[state, a] - shared[state, b]) ** 2
                )
            wanted[a] = mean / (whole - weight[a]) if whole > weight[a] else 0.0
            fitted[a] = max(wanted[a], 0.0) / 2
            spread += weight[a] * fitted[a]
        for _ in range(_FITTING_SWEEPS):
            for a in range(actions):
                if whole > weight[a]:
                    others = spread - weight[a] * fitted[a]
                    fitted[a] = max(wanted[a] - others / (whole - weight[a]), 0.0)
                    spread = others + weight[a] * fitted[a]
    return result


def keep_closest_apart(var: Floats, blocks: Floats, available: np.ndarray) -> Floats:
    """Raise fitted variances until no action and its closest rival have too certain a difference.

    A fit gives two actions with like rows no variance at all, so the least gap would decide between them.
    """
    own = np.einsum("saa->sa", blocks)
    rival = available[:, None, :] & ~np.eye(var.shape[1], dtype=bool)
    differences = np.where(rival, own[:, :, None] + own[:, None, :] - 2 * blocks, np.inf)
    lacking = differences.min(axis=2) - var - np.take_along_axis(var, differences.argmin(axis=2), axis=1)
    return var + np.where(rival.any(axis=2), np.maximum(lacking, 0), 0) / 2
