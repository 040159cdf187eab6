"""Sparse transition rows, as the kernels hold them."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy import sparse

from derivata.numerics.compiled import kernel
from derivata.numerics.validation import Floats

States = NDArray[np.uint32]

ONE = np.uint64(1)


class Rows(NamedTuple):
    """Pair i = s A + a moves to `columns[k]` with chance `weights[k]`, start[i] <= k < start[i + 1].

    A state may occur more than once in a row.
    """

    start: NDArray[np.int64]
    columns: States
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


@kernel(forceinline=True, fastmath={"contract"})
def expect(rows: Rows, pair: int, values: Floats) -> float:
    """The mean of `values` at the next state."""
    start, columns, weights = rows
    even = odd = 0.0
    # Unsigned indices spare numba the test for negative ones.
    k, end = np.uint64(start[np.uint64(pair)]), np.uint64(start[np.uint64(pair + 1)])
    while k + np.uint64(8) <= end:
        for _ in range(4):
            even += weights[k] * values[columns[k]]
            odd += weights[k + ONE] * values[columns[k + ONE]]
            k += ONE + ONE
    while k < end:
        even += weights[k] * values[columns[k]]
        k += ONE
    return even + odd


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] into the cache. Only a hint: an index out of range is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + [cgutils.int32_t] * 3)
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep, is_data = (cgutils.int32_t(option) for option in (0, 3, 1))
        builder.call(hint, [address, read, keep, is_data])

    return types.void(array, index), emit


@kernel(forceinline=True)
def prefetch_row(rows: Rows, pair: int) -> None:
    """Start loading a row's first 48 entries. Rows read out of order otherwise wait on memory."""
    first = rows.start[np.uint64(pair)]
    for k in range(0, 48, 16):
        _prefetch(rows.columns, first + k)
        _prefetch(rows.weights, first + k)
        _prefetch(rows.weights, first + k + 8)


@kernel
def sweep(rows: Rows, rewards: Floats, discount: float, values: Floats, q: Floats) -> None:
    """Q = R + gamma P V."""
    for pair in range(len(q)):
        q[pair] = rewards[pair] + discount * expect(rows, pair, values)


@kernel
def longest_row(rows: Rows) -> int:
    """The most entries in any row."""
    longest = 0
    for pair in range(len(rows.start) - 1):
        longest = max(longest, rows.start[pair + 1] - rows.start[pair])
    return longest
