"""A posterior's mean transition probabilities, stored so that a sum over next states is cheap."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.validation import Floats


@dataclass(frozen=True)
class MeanTransitions:
    """Each row of probabilities p is a floor, the same for every next state, plus a sparse excess.

    Counts over a flat prior then cost one term for each move seen. Where all states are alike, one of them
    stands for `state_copies`.
    """

    floor: Floats  # Shape (states, actions), as is `total`.
    total: Floats  # The sum of each row of alpha.
    excess: sparse.csr_array  # One row for each pair.
    squared_excess: sparse.csr_array  # p^2 less the floor's square.
    state_copies: int = 1

    def average(self, values: Floats) -> Floats:
        """sum_t p_t values_t, for every pair."""
        flat = self.floor * (self.state_copies * values.sum())
        return flat + (self.excess @ values).reshape(self.floor.shape)

    def squared_average(self, values: Floats) -> Floats:
        """sum_t p_t^2 values_t, for every pair."""
        flat = self.floor**2 * (self.state_copies * values.sum())
        return flat + (self.squared_excess @ values).reshape(self.floor.shape)


def mean_transitions(posterior: Posterior, shape: tuple[int, int]) -> MeanTransitions:
    """The transitions of `shape` pairs: all of them, or fewer if the posterior is symmetric."""
    pairs = shape[0] * shape[1]
    if posterior.concentration is not None:
        nothing = sparse.csr_array((pairs, shape[0]))
        flat, weight = np.full(shape, 1 / posterior.states), np.full(shape, posterior.concentration)
        return MeanTransitions(flat, weight, nothing, nothing, posterior.states // shape[0])
    alpha = np.ascontiguousarray(posterior.alpha).reshape(pairs, -1)
    floor, total, starts = np.empty(pairs), np.empty(pairs), np.zeros(pairs + 1, np.int64)
    columns, excess = _split(alpha, floor, total, starts)
    squares = excess * (excess + 2 * np.repeat(floor, np.diff(starts)))
    matrices = (sparse.csr_array((entries, columns, starts), alpha.shape) for entries in (excess, squares))
    return MeanTransitions(floor.reshape(shape), total.reshape(shape), next(matrices), next(matrices))


@kernel(fastmath={"reassoc", "nnan", "nsz"})
def _split(
    alpha: Floats, floor: Floats, total: Floats, starts: NDArray[np.int64]
) -> tuple[NDArray[np.int64], Floats]:
    """Fill in each row's floor, total and start, and return the columns and sizes of the excesses."""
    pairs, states = alpha.shape
    columns, excess = np.empty(4 * pairs + states, np.int64), np.empty(4 * pairs + states)
    count = 0
    for pair in range(pairs):
        if count + states > columns.size:
            columns, excess = np.concatenate((columns, columns)), np.concatenate((excess, excess))
        row = alpha[pair]
        # Positive doubles are ordered as their bits are, and the least of integers is found in vectors.
        bits = row.view(np.int64)
        least, weight = bits[0], 0.0
        for state in range(states):
            least = min(least, bits[state])
            weight += row[state]
        lowest = np.int64(least).view(np.float64)
        for state in range(states):
            if bits[state] != least:
                columns[count], excess[count] = state, (row[state] - lowest) / weight
                count += 1
        floor[pair], total[pair], starts[pair + 1] = lowest / weight, weight, count
    return columns[:count], excess[:count]
