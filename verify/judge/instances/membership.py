"""Whether a number or a matrix certainly belongs to a sort, and the directions in which it may move."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from flint import fmpq

from derivata.derivations.domain import Domain
from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.instances import linear_algebra as la
from derivata.verify.judge.instances.numbers import (
    IMAGINARY_UNIT,
    ONE,
    Array,
    Gaussian,
    Number,
    Quantity,
    as_ball,
    each_entry,
    from_sympy,
    is_exact,
    is_zero,
    primal,
    sign,
)
from derivata.verify.judge.work import spend
from derivata.verify.language.sorts import MatrixSort

DEFINITE = frozenset({"positive definite", "positive semidefinite"})
DISTRIBUTIONS = frozenset({"stochastic", "simplex"})


@lru_cache(maxsize=1000)
def _ends(domain: Domain) -> list[tuple[Number, int, bool]]:
    ends = ((domain.low, 1, domain.low_open), (domain.high, -1, domain.high_open))
    return [(from_sympy(end), way, is_open) for end, way, is_open in ends if end.is_finite]


def _lies_in(number: Number, domain: Domain) -> bool:
    if domain.kind == "complex":
        return True
    if domain.kind == "integer" and not (type(number) is fmpq and number.q == 1):
        return False
    if type(number) is Gaussian or not (type(number) is fmpq or as_ball(number).imag.is_zero()):
        return False
    return all(way * sign(number - end) >= is_open for end, way, is_open in _ends(domain))


def belongs(value: Quantity, sort: Domain | MatrixSort) -> bool:
    try:
        if isinstance(sort, Domain):
            return _lies_in(primal(value), sort)
        spend(3 * value.size)
        matrix = each_entry(primal, value)
        if not all(_lies_in(entry, sort.entries) for entry in matrix.flat):
            return False
        return not sort.structure or (all(map(is_exact, matrix.flat)) and _is_structured(matrix, sort))
    except NoValue:
        return False


def is_hermitian(sort: MatrixSort) -> bool:
    """Whether its matrices equal their conjugate transposes."""
    real = sort.entries.kind != "complex"
    return bool(sort.structure & (DEFINITE | {"hermitian"} | ({"symmetric", "diagonal"} if real else set())))


def _is_structured(matrix: Array, sort: MatrixSort) -> bool:
    structure = sort.structure
    if "symmetric" in structure and not (matrix == matrix.T).all():
        return False
    if is_hermitian(sort) and not (matrix == la.adjoint(matrix)).all():
        return False
    if "diagonal" in structure and not all(i == j or is_zero(x) for (i, j), x in np.ndenumerate(matrix)):
        return False
    if "orthogonal" in structure:
        tall = matrix if len(matrix) >= matrix.shape[1] else la.adjoint(matrix)
        if not (la.product(la.adjoint(tall), tall) == la.identity(tall.shape[1])).all():
            return False
    if structure & DISTRIBUTIONS:
        rows = matrix.T if "simplex" in structure else matrix
        if not all(type(x) is fmpq and (x > 0 or (x == 0 and "simplex" not in structure)) for x in rows.flat):
            return False
        if not all(sum(row) == 1 for row in rows):
            return False
    if structure & DEFINITE:
        # The roots are real, so they are not negative just if the coefficients alternate in sign.
        signs = [sign(c) * (-1) ** k for k, c in enumerate(reversed(la.characteristic(matrix)))]
        return min(signs) >= ("positive definite" in structure)
    return True


def directions(sort: Domain | MatrixSort, value: Quantity) -> Iterator[Quantity]:
    """A basis, over the reals, of the changes that keep the linear part of a sort's structure."""
    domain = sort if isinstance(sort, Domain) else sort.entries
    units = [ONE, IMAGINARY_UNIT] if domain.kind == "complex" else [ONE]
    if isinstance(sort, Domain):
        yield from units
        return
    structure = sort.structure
    mirrored = is_hermitian(sort) or "symmetric" in structure
    for (i, j), unit in ((place, unit) for place in np.ndindex(value.shape) for unit in units):
        if "orthogonal" in structure or (mirrored and j < i) or ("diagonal" in structure and i != j):
            continue
        change = la.filled(*value.shape)
        change[i, j] = unit
        if mirrored:
            change[j, i] = -unit if unit is not ONE and is_hermitian(sort) else unit
        if structure & DISTRIBUTIONS:
            last = (len(value) - 1, j) if "simplex" in structure else (i, value.shape[1] - 1)
            if last == (i, j):
                continue
            change[last] = -unit
        if not (i == j and unit is not ONE and is_hermitian(sort)):
            yield change
