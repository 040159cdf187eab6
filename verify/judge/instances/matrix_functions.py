"""Exponentials and powers of arrays of numbers."""

from collections.abc import Callable

import numpy as np
import sympy as sp
from flint import acb, arb, fmpq, fmpq_mat

from derivata.verify.judge.enclose import Undefined, Unsupported
from derivata.verify.judge.instances.arithmetic import Arithmetic
from derivata.verify.judge.instances.linear_algebra import (
    as_balls,
    eigenvalues,
    filled,
    identity,
    inverse,
    is_numeric,
    is_rational,
    nearest_exact,
    product,
    roots,
    varied,
)
from derivata.verify.judge.instances.numbers import (
    Array,
    NeedsSymbols,
    Number,
    array,
    as_ball,
    each_entry,
    from_sympy,
    is_exact,
    is_open,
    is_zero,
    outermost,
    primal,
    sign,
    to_sympy,
)
from derivata.verify.judge.work import SECOND, guarded, spend

_HIGHEST_POWER = 4096


def exponential(matrix: Array, arithmetic: Arithmetic) -> Array:
    size = len(matrix)
    spend(100 + 25 * size**3)
    if size == 1:
        return each_entry(arithmetic.exp, matrix)
    if (variation := outermost(matrix.flat)) is not None:
        if any(map(is_open, matrix.flat)):
            raise NeedsSymbols("the exponential of a variable is differentiated")

        def slope(base: Array, _: Array, change: Array) -> Array:
            return exponential(np.block([[base, change], [filled(size, size), base]]), arithmetic)[
                :size, size:
            ]

        return varied(matrix, variation, lambda base: exponential(base, arithmetic), slope)
    if all(map(is_zero, matrix.flat)):
        return identity(size)
    if any(map(is_open, matrix.flat)):
        return _exponential_of_variables(matrix, arithmetic)
    return array(as_balls(matrix).exp().tolist())


def _exponential_of_variables(matrix: Array, arithmetic: Arithmetic) -> Array:
    """In closed form and exactly, since a limit or an integral is to be taken of it."""
    scale = next(entry for entry in matrix.flat if is_open(entry))
    spend(400 * matrix.size)
    unit = each_entry(lambda entry: from_sympy(sp.cancel(to_sympy(entry / scale))), matrix)
    if is_rational(unit):
        factors = fmpq_mat(unit.tolist()).minpoly().factor()[1]
        if all(factor.degree() <= 2 and count == 1 for factor, count in factors):
            spectrum = [root for factor, _ in factors for root in _exact_roots(factor.coeffs())]
            return _spectral(unit, spectrum, lambda root: arithmetic.exp(root * scale))
    symbolic = sp.Matrix(each_entry(to_sympy, matrix).tolist())
    small = len(matrix) <= 2 and len(symbolic.free_symbols) <= 1
    found = guarded(SECOND // 2, symbolic.exp) if small else None
    if found is None:
        raise Unsupported("the exponential of a matrix has no closed form in the variable")
    return each_entry(from_sympy, array(found.tolist()))


def _exact_roots(coefficients: list[fmpq]) -> list[Number]:
    if len(coefficients) == 2:
        return [-coefficients[0] / coefficients[1]]
    c, b, a = map(to_sympy, coefficients)
    return [from_sympy((way * sp.sqrt(b**2 - 4 * a * c) - b) / (2 * a)) for way in (1, -1)]


def _spectral(matrix: Array, spectrum: list[Number], function: Callable[[Number], Number]) -> Array:
    """Sylvester's formula, for a matrix that can be diagonalised, and its distinct eigenvalues."""
    result, one = filled(*matrix.shape), identity(len(matrix))
    for root in spectrum:
        projection = one
        for other in spectrum:
            if other is not root:
                projection = product(projection, matrix - one * other) / (root - other)
        spend(80 * matrix.size)
        result = result + projection * function(root)
    return result


def power(matrix: Array, exponent: Number, arithmetic: Arithmetic) -> Array:
    if type(exponent) is fmpq and exponent.q == 1:
        if abs(exponent) > _HIGHEST_POWER:
            raise Unsupported("the power of a matrix is too high")
        base, result = matrix if exponent >= 0 else inverse(matrix), identity(len(matrix))
        for digit in bin(abs(int(exponent.p)))[2:]:
            result = product(result, result)
            result = product(result, base) if digit == "1" else result
        return result
    counted = is_open(exponent) and to_sympy(primal(exponent)).is_integer
    if len(matrix) == 1 and (counted or sign(matrix[0, 0]) >= 0):
        return each_entry(lambda entry: arithmetic.power(entry, exponent), matrix)
    if is_numeric(matrix) and type(exponent) is fmpq:
        return _power_of_balls(matrix, exponent, arithmetic)
    if not (is_rational(matrix) if counted else all(map(is_exact, matrix.flat))):
        raise Unsupported("such a power needs a matrix of rationals")
    if counted:
        minimal = fmpq_mat(matrix.tolist()).minpoly()
        if len(spectrum := roots(minimal)) < minimal.degree():
            raise Unsupported("the powers of a matrix that cannot be diagonalised are not worked out")
    elif sign((spectrum := eigenvalues(matrix))[0]) < 0:
        raise Undefined("a matrix that is not semidefinite has a power that is not an integer")
    return _spectral(matrix, spectrum, lambda root: arithmetic.power(root, exponent))


def _power_of_balls(matrix: Array, exponent: fmpq, arithmetic: Arithmetic) -> Array:
    """Between Hermitian matrices, a function keeps its Lipschitz constant in the Frobenius norm."""
    centre, distance = nearest_exact(matrix)
    spectrum = eigenvalues(centre)
    low, high = as_ball(spectrum[0]).real - distance, as_ball(spectrum[-1]).real + distance
    if not low > 0:
        raise Unsupported("a matrix with irrational entries is not known to be positive definite")
    slope = abs(exponent) * (low if exponent < 1 else high) ** arb(exponent - 1)
    error = arb(0, (slope * distance).abs_upper())
    is_real = all(as_ball(entry).imag.is_zero() for entry in matrix.flat)
    found = _spectral(centre, spectrum, lambda root: arithmetic.power(root, exponent))
    return each_entry(lambda entry: as_ball(entry) + acb(error, 0 if is_real else error), found)
