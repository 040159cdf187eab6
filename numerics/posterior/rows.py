"""The listed entries of transition rows, as the kernels hold them."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy import sparse

from derivata.numerics.lanes import inlined
from derivata.numerics.validation import Floats

States = NDArray[np.uint32]
Pairs = NDArray[np.int64]

ONE = np.uint64(1)


class Rows(NamedTuple):
    """Pair i = s A + a moves to `columns[k]` with chance `weights[k]`, start[i] <= k < start[i + 1].

    A state may occur more than once in a row.
    """

    start: NDArray[np.int64]
    columns: States
    weights: Floats


def as_rows(matrix: sparse.csr_array) -> Rows:
    """The rows of a SciPy matrix."""
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data)


@inlined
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


@inlined
def prefetch_row(rows: Rows, pair: int) -> None:
    """Start loading a row's first 48 entries. Rows read out of order otherwise wait on memory."""
    first = rows.start[np.uint64(pair)]
    for k in range(0, 48, 16):
        _prefetch(rows.columns, first + k)
        _prefetch(rows.weights, first + k)
        _prefetch(rows.weights, first + k + 8)
