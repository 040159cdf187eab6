"""Double-double arithmetic against exact fractions."""

import operator
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from derivata.numerics.double_double import DoubleDouble

fractions = np.vectorize(Fraction, otypes=[object])


def exact(numbers):
    return fractions(numbers.high) + fractions(numbers.low)


def drawn(seed, size):
    rng = np.random.default_rng(seed)
    return DoubleDouble.of(rng.normal(size=size) * 10.0 ** rng.integers(-3, 4, size)) / 3.0


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_an_operation_keeps_a_hundred_bits(operation):
    a = drawn(0, 200)
    for b in drawn(1, 200), a * (1 + 2.0**-50):
        assert abs(exact(operation(a, b)) / operation(exact(a), exact(b)) - 1).max() < 2.0**-100


def test_sums_of_products_keep_a_hundred_bits():
    matrix, vector = np.random.default_rng(2).random((5, 40)), drawn(3, 40)
    slack = 2.0**-100 * abs(exact(vector)).sum()
    assert (
        abs(exact(vector.mapped_by(sparse.csr_array(matrix))) - fractions(matrix) @ exact(vector)).max()
        < slack
    )
    assert (
        abs(exact(vector.reshape(4, 10).row_sums()) - exact(vector).reshape(4, 10).sum(axis=1)).max() < slack
    )
