"""Arrays of about 31 digits, each number the unevaluated sum of two doubles.

NumPy's long double is a plain double on Apple silicon and on Windows; this is the same everywhere.
The operations are Dekker's and Knuth's, each good to a few parts in 2**104, for numbers below 1e299.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.compiled import kernel
from derivata.numerics.validation import Floats

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True)
class DoubleDouble:
    """`high + low`, where `high` is the nearest double. The right operand may be an array of doubles."""

    high: Floats
    low: Floats

    @staticmethod
    def of(value: "DoubleDouble | ArrayLike") -> "DoubleDouble":
        if isinstance(value, DoubleDouble):
            return value
        high = np.asarray(value, np.float64)
        return DoubleDouble(high, np.zeros_like(high))

    def __getitem__(self, index: Any) -> "DoubleDouble":
        return DoubleDouble(self.high[index], self.low[index])

    def reshape(self, *shape: int) -> "DoubleDouble":
        return DoubleDouble(self.high.reshape(shape), self.low.reshape(shape))

    def __add__(self, other: "DoubleDouble | ArrayLike") -> "DoubleDouble":
        other = self.of(other)
        high, error = _two_sum(self.high, other.high)
        low, least = _two_sum(self.low, other.low)
        high, error = _two_sum(high, error + low)
        return DoubleDouble(*_two_sum(high, error + least))

    def __sub__(self, other: "DoubleDouble | ArrayLike") -> "DoubleDouble":
        other = self.of(other)
        return self + DoubleDouble(-other.high, -other.low)

    def __mul__(self, other: "DoubleDouble | ArrayLike") -> "DoubleDouble":
        other = self.of(other)
        high, error = _two_product(self.high, other.high)
        return DoubleDouble(*_two_sum(high, error + (self.high * other.low + self.low * other.high)))

    def __truediv__(self, other: "DoubleDouble | ArrayLike") -> "DoubleDouble":
        other = self.of(other)
        first = self.high / other.high
        return DoubleDouble(*_two_sum(first, (self - other * first).high / other.high))

    def row_sums(self) -> "DoubleDouble":
        """Of a matrix."""
        rows, columns = self.high.shape
        entries = np.arange(rows * columns)
        adder = sparse.csr_array((np.ones(len(entries)), entries, columns * np.arange(rows + 1)))
        return self.reshape(-1).mapped_by(adder)

    def mapped_by(self, matrix: sparse.csr_array) -> "DoubleDouble":
        """`matrix @ self`, of a vector. The error is relative to the sizes of the terms."""
        out = self.of(np.zeros(matrix.shape[0]))
        _multiply(matrix.indptr, matrix.indices, matrix.data, self.high, self.low, out.high, out.low)
        return out


def _two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _two_product(a: Any, b: Any) -> tuple[Any, Any]:
    a_top, b_top = _SPLITTER * a - (_SPLITTER * a - a), _SPLITTER * b - (_SPLITTER * b - b)
    a_rest, b_rest = a - a_top, b - b_top
    product = a * b
    return product, ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest


_scalar_sum, _scalar_product = kernel(_two_sum), kernel(_two_product)


@kernel
def _multiply(
    start: Any, columns: Any, weights: Floats, high: Floats, low: Floats, out_high: Floats, out_low: Floats
) -> None:
    for row in range(len(out_high)):
        total = rest = 0.0
        for k in range(start[row], start[row + 1]):
            product, product_error = _scalar_product(weights[k], high[columns[k]])
            total, sum_error = _scalar_sum(total, product)
            rest += sum_error + (product_error + weights[k] * low[columns[k]])
            total, rest = _scalar_sum(total, rest)
        out_high[row], out_low[row] = total, rest
