"""Inverses, determinants, eigenvalues, ranks and norms of arrays of numbers."""

from collections.abc import Callable, Hashable
from functools import cache, reduce
from operator import add, mul

import numpy as np
from flint import acb, acb_mat, arb, fmpq, fmpq_mat, fmpq_poly

from derivata.verify.judge.enclose import Undefined, Unsupported
from derivata.verify.judge.enclose.values import midpoint
from derivata.verify.judge.instances.arithmetic import HALF, Arithmetic
from derivata.verify.judge.instances.numbers import (
    ONE,
    ZERO,
    Array,
    Dual,
    Gaussian,
    NotLinear,
    Number,
    Term,
    Variation,
    array,
    as_ball,
    each_entry,
    gaussian,
    is_exact,
    is_zero,
    outermost,
    primal,
    reciprocal,
    split,
)
from derivata.verify.judge.work import spend

_LARGEST_EXPANSION = 8  # The size up to which a determinant is expanded by minors.
_NOT_SYMMETRIC = "a matrix is not symmetric, as its roots, extreme eigenvalues and order need"
_NUMERIC = Arithmetic(symbolic=False)


def filled(rows: int, columns: int, value: Number = ZERO) -> Array:
    return array([[value] * columns for _ in range(rows)]).reshape(rows, columns)


def identity(size: int) -> Array:
    matrix = filled(size, size)
    np.fill_diagonal(matrix, ONE)
    return matrix


def adjoint(matrix: Array) -> Array:
    return each_entry(_NUMERIC.conjugate, matrix.T)


def product(one: Array, other: Array) -> Array:
    kinds = {type(entry) for entry in (*one.flat, *other.flat)}
    count = one.size * other.shape[1]
    if kinds == {fmpq} and count > 30:
        spend(30 + 2 * (one.size + other.size) + count // 10)
        return array((fmpq_mat(one.tolist()) * fmpq_mat(other.tolist())).tolist())
    spend(15 + count * (60 if Term in kinds else 20 if Dual in kinds else 2))
    # NumPy's own product carries on after an entry has raised.
    columns = other.T.tolist()
    return array([[reduce(add, map(mul, row, column)) for column in columns] for row in one.tolist()])


def is_rational(matrix: Array) -> bool:
    return all(type(entry) is fmpq for entry in matrix.flat)


def is_numeric(matrix: Array) -> bool:
    """Whether it is made of constants, some of them balls."""
    kinds = {type(entry) for entry in matrix.flat}
    return acb in kinds and not kinds & {Term, Dual}


def as_balls(matrix: Array) -> acb_mat:
    return acb_mat(each_entry(as_ball, matrix).tolist())


def varied(matrix: Array, variation: Variation, value: Callable, slope: Callable) -> Array:
    """A function of a matrix of duals, from `value(A)` and its differential `slope(A, f(A), dA)`."""
    if variation.linear:
        raise NotLinear
    base = each_entry(lambda entry: split(entry, variation)[0], matrix)
    keys = dict.fromkeys(key for entry in matrix.flat for key in split(entry, variation)[1])
    result = value(base)

    def direction(key: Hashable) -> Array:
        return each_entry(lambda entry: split(entry, variation)[1].get(key, ZERO), matrix)

    slopes = {key: slope(base, result, direction(key)) for key in keys}
    duals = result.copy()
    for place in np.ndindex(result.shape):
        duals[place] = Dual(result[place], {key: each[place] for key, each in slopes.items()}, variation)
    return duals


def determinant(matrix: Array) -> Number:
    size = len(matrix)
    spend(5 + size**3)
    if is_rational(matrix):
        return fmpq_mat(matrix.tolist()).det()
    if is_numeric(matrix):
        return as_balls(matrix).det()
    if size > _LARGEST_EXPANSION:
        raise Unsupported("a determinant of variables is too large to expand")

    @cache
    def minor(columns: tuple[int, ...]) -> Number:
        total, row = ZERO, matrix[size - len(columns)]
        for place, column in enumerate(columns):
            spend(25)
            if not is_zero(row[column]):
                rest = minor(columns[:place] + columns[place + 1 :]) if len(columns) > 1 else ONE
                total = total + row[column] * rest * (-1) ** place
        return total

    return minor(tuple(range(size)))


def inverse(matrix: Array) -> Array:
    size = len(matrix)
    spend(10 + 2 * size**3)
    if (variation := outermost(matrix.flat)) is not None:
        return varied(matrix, variation, inverse, lambda _, v, change: -product(product(v, change), v))
    if is_rational(matrix) or is_numeric(matrix):
        try:
            return array(
                (fmpq_mat(matrix.tolist()) if is_rational(matrix) else as_balls(matrix)).inv().tolist()
            )
        except ZeroDivisionError:
            raise (Undefined if is_rational(matrix) else Unsupported)("a matrix is singular") from None

    def cofactor(row: int, column: int) -> Number:
        rest = np.delete(np.delete(matrix, row, 0), column, 1)
        return determinant(rest) * (-1) ** (row + column) if size > 1 else ONE

    scale = reciprocal(determinant(matrix))
    return array([[cofactor(column, row) * scale for column in range(size)] for row in range(size)])


def rank(matrix: Array) -> Number:
    if is_rational(matrix):
        return fmpq(fmpq_mat(matrix.tolist()).rank())
    if all(map(is_exact, matrix.flat)):
        real, imag = each_entry(_NUMERIC.real, matrix), each_entry(_NUMERIC.imag, matrix)
        return rank(np.block([[real, -imag], [imag, real]])) / 2
    tall = each_entry(as_ball, matrix if len(matrix) >= matrix.shape[1] else matrix.T)
    if determinant(product(adjoint(tall), tall)).contains(0):
        raise Unsupported("the rank of a matrix with irrational entries cannot be found")
    return fmpq(tall.shape[1])


def characteristic(matrix: Array) -> list[Number]:
    """The coefficients of the characteristic polynomial, lowest first, by Faddeev and LeVerrier."""
    if is_rational(matrix):
        return fmpq_mat(matrix.tolist()).charpoly().coeffs()
    coefficients, step = [ONE], identity(len(matrix))
    for count in range(1, len(matrix) + 1):
        step = product(matrix, step)
        coefficients.append(-step.trace() / count)
        step = step + identity(len(matrix)) * coefficients[-1]
    return coefficients[::-1]


def eigenvalues(matrix: Array) -> list[Number]:
    """The distinct eigenvalues of an exact Hermitian matrix in rising order, exact where rational."""
    spend(150 + 30 * matrix.size)
    if not (matrix == adjoint(matrix)).all():
        raise Undefined(_NOT_SYMMETRIC)
    found = [x if type(x) is fmpq else acb(x.real) for x in roots(fmpq_poly(characteristic(matrix)))]
    return sorted(found, key=lambda root: root if type(root) is fmpq else midpoint(root.real))


def roots(polynomial: fmpq_poly) -> list[Number]:
    """The distinct ones, exact where they are rational."""
    found: list[Number] = []
    for factor, _ in polynomial.factor()[1]:
        found += [-factor[0] / factor[1]] if factor.degree() == 1 else [x for x, _ in factor.complex_roots()]
    return found


def extreme_eigenvalue(matrix: Array, way: int) -> Number:
    """The largest eigenvalue if `way` is 1, and the smallest if it is -1."""
    if matrix.size == 1 and type(primal(matrix[0, 0])) is not Gaussian:
        return matrix[0, 0]
    if all(map(is_exact, matrix.flat)):
        return eigenvalues(matrix)[-1 if way > 0 else 0]
    if (variation := outermost(matrix.flat)) is not None:
        # One step of Newton's method from a simple root gets the first derivatives right.
        root = extreme_eigenvalue(each_entry(lambda entry: split(entry, variation)[0], matrix), way)
        value = slope = ZERO
        for coefficient in reversed(characteristic(matrix)):
            value, slope = value * root + coefficient, slope * root + value
        scale = -reciprocal(split(slope, variation)[0])
        return Dual(ZERO, split(value, variation)[1], variation).chained(root, scale)
    centre, distance = nearest_exact(matrix)
    # By Weyl's inequality, no eigenvalue moves further than the norm of the difference.
    return as_ball(extreme_eigenvalue(centre, way)) + arb(0, distance)


def nearest_exact(matrix: Array) -> tuple[Array, arb]:
    """An exact Hermitian matrix beside one of balls, and a bound on the Frobenius norm of the difference."""
    balls = each_entry(as_ball, matrix)
    if not all(entry.is_finite() for entry in balls.flat):
        raise Unsupported("the entries of a matrix are not known well enough")
    if not all(entry.contains(0) for entry in (balls - adjoint(balls)).flat):
        raise Undefined(_NOT_SYMMETRIC)
    centre = each_entry(lambda entry: gaussian(midpoint(entry.real), midpoint(entry.imag)), balls)
    centre = (centre + adjoint(centre)) * HALF
    return centre, sum((entry.abs_upper() for entry in (balls - centre).flat), arb(0)).abs_upper()


def norm(matrix: Array, order: Number | None, arithmetic: Arithmetic) -> Number:
    """The norm of all the entries. An `order` of None is infinite."""
    spend(6 * matrix.size)
    if type(order) is fmpq and order == 2:
        return arithmetic.sqrt(sum(map(arithmetic.squared_modulus, matrix.flat), ZERO))
    sizes = [arithmetic.modulus(entry) for entry in matrix.flat]
    if order is None:
        return arithmetic.extreme(sizes, 1)
    return arithmetic.power(sum((arithmetic.power(size, order) for size in sizes), ZERO), reciprocal(order))


def operator_norm(matrix: Array, order: Number | None, arithmetic: Arithmetic) -> Number:
    if order is not None and order == 2:
        if 1 in matrix.shape:
            return norm(matrix, order, arithmetic)
        return arithmetic.sqrt(extreme_eigenvalue(product(adjoint(matrix), matrix), 1))
    lines = matrix if order is None else matrix.T
    return arithmetic.extreme([sum(map(arithmetic.modulus, line), ZERO) for line in lines], 1)
