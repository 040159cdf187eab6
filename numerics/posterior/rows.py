"""Sparse transition rows, as the kernels hold them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.model import Floats

Flag = NDArray[np.bool_]  # One entry, which another thread sets to make a kernel give up at once.


class Rows(NamedTuple):
    """Pair i = s A + a moves to `columns[k]` with chance `weights[k]`, start[i] <= k < start[i + 1].

    A state may occur more than once in a row.
    """

    start: NDArray[np.int64]
    columns: NDArray[np.uint32]
    weights: Floats


def empty_rows(pairs: int, entries: int) -> Rows:
    """Room for `pairs` rows with `entries` entries in all."""
    return Rows(np.zeros(pairs + 1, np.int64), np.empty(entries, np.uint32), np.empty(entries))


def as_rows(matrix: sparse.csr_array) -> Rows:
    """The rows of a SciPy matrix."""
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data)


def as_matrix(rows: Rows, states: int) -> sparse.csr_array:
    """A copy as a SciPy matrix of shape (N A, N), with each state at most once in a row."""
    entries = rows.start[-1]
    index = np.int32 if entries < 2**31 else np.int64
    parts = rows.weights[:entries].copy(), rows.columns[:entries].astype(index), rows.start.astype(index)
    matrix = sparse.csr_array(parts, shape=(len(rows.start) - 1, states))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


@kernel(forceinline=True)
def expect(rows: Rows, pair: int, values: Floats) -> float:
    """The mean of `values` at the next state."""
    total = 0.0
    for k in range(np.uint64(rows.start[pair]), np.uint64(rows.start[pair + 1])):
        total += rows.weights[k] * values[rows.columns[k]]
    return total


@kernel
def longest_row(rows: Rows) -> int:
    """The most entries in any row."""
    longest = 0
    for pair in range(len(rows.start) - 1):
        longest = max(longest, rows.start[pair + 1] - rows.start[pair])
    return longest
