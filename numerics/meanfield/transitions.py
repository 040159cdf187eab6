"""A posterior's mean transition probabilities, stored so that a sum over next states is cheap."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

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


def mean_transitions(posterior: Posterior, alike: bool = False) -> MeanTransitions:
    """Over the states of the posterior's tables, or of one pair that stands for all if they are `alike`."""
    if alike:
        nothing, flat = sparse.csr_array((1, 1)), np.full((1, 1), 1 / posterior.states)
        return MeanTransitions(
            flat, np.array(posterior.alpha_total[:1, :1]), nothing, nothing, posterior.states
        )
    tables = posterior.tables
    floor, alphas, lengths = tables.floor / tables.total, tables.excess, np.diff(tables.excess.indptr)
    excess = alphas.data / np.repeat(tables.total, lengths)
    squares = excess * (excess + 2 * np.repeat(floor, lengths))
    matrices = (
        sparse.csr_array((each, alphas.indices, alphas.indptr), alphas.shape) for each in (excess, squares)
    )
    return MeanTransitions(floor, tables.total, next(matrices), next(matrices))
