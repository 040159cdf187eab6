"""Random numbers and matrices of a sort, all exact."""

import random
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from flint import fmpq

from derivata.derivations.domain import POSITIVE, REAL, Domain
from derivata.verify.judge.enclose import Undefined, Unsupported
from derivata.verify.judge.instances import linear_algebra as la
from derivata.verify.judge.instances.membership import DEFINITE, DISTRIBUTIONS, belongs, is_hermitian
from derivata.verify.judge.instances.numbers import ONE, ZERO, Array, Number, array, from_sympy, gaussian
from derivata.verify.judge.search.points.axis import extreme_values, random_value, simple_values
from derivata.verify.judge.work import spend
from derivata.verify.language.sorts import MatrixSort

# `small`: short numbers, often equal or zero. `generic`: few coincidences. `wild`: any magnitude.
Spread = Literal["small", "generic", "wild"]

_SMALL = [fmpq(k) for k in (1, 2, -1, 0, 3, -2, 1, 2)] + [fmpq(1, 2)]
_TRIES, _EXTREMES = 12, 16


@lru_cache(maxsize=1000)
def small_values(domain: Domain) -> list[Number]:
    """A few short members of a domain, the plainest first."""
    found = [value for value in _SMALL if belongs(value, domain)]
    if len(set(found)) < 4:
        others = (from_sympy(value) for value in simple_values(domain)[:8] if value.is_Rational)
        found += [value for value in others if value not in found]
    if not found:
        raise Unsupported(f"no rational lies in {domain}")
    return found


class Sampler:
    """Draws values of one `spread`."""

    def __init__(self, generator: random.Random, spread: Spread) -> None:
        self.generator, self.spread = generator, spread

    def number(self, domain: Domain) -> Number:
        spend(8)
        generator = self.generator
        if domain.kind == "complex":
            return gaussian(self.number(REAL), self.number(REAL))
        if self.spread == "wild" and generator.random() < 0.6:
            spend(150)
            near_an_end = extreme_values(domain)[:_EXTREMES] if generator.random() < 0.35 else ()
            value = generator.choice(near_an_end) if near_an_end else random_value(domain, generator)
            if value.is_Rational:
                return from_sympy(value)
        for _ in range(_TRIES if self.spread != "small" else 0):
            size = generator.choice((1, 4))
            step = fmpq(generator.randint(1, 20 * size - 1), 20 if domain.kind == "real" else 1)
            value = generator.choice((ZERO, small_values(domain)[0])) + generator.choice((step, -step))
            if value and belongs(value, domain):
                return value
        return generator.choice(small_values(domain))

    def matrix(self, sort: MatrixSort, rows: int, columns: int, style: str = "") -> Array:
        """A member of the sort: of one of the `STYLES` if that is among them, and otherwise a typical one."""
        if style and (found := STYLES[style](self, sort, rows, columns)) is not None and belongs(found, sort):
            return found
        for _ in range(_TRIES):
            if belongs(found := self._typical(sort, rows, columns), sort):
                return found
        for build in STYLES.values():
            if (found := build(self, sort, rows, columns)) is not None and belongs(found, sort):
                return found
        raise Undefined("no matrix of the sort was found")

    def plain(self, domain: Domain, rows: int, columns: int) -> Array:
        return array([[self.number(domain) for _ in range(columns)] for _ in range(rows)])

    def _typical(self, sort: MatrixSort, rows: int, columns: int) -> Array:
        structure, domain = sort.structure, sort.entries
        if "diagonal" in structure:
            matrix = la.filled(rows, columns)
            for k in range(min(rows, columns)):
                matrix[k, k] = self.number(POSITIVE if structure & DEFINITE else domain)
            return matrix
        if structure & DISTRIBUTIONS:
            if "simplex" in structure:
                return self._distributions(1, rows, zeros=False).T
            return self._distributions(rows, columns, zeros=True)
        if "orthogonal" in structure:
            return self.orthogonal(domain, max(rows, columns))[:rows, :columns]
        if structure & DEFINITE:
            strict = "positive definite" in structure
            factor = self.plain(domain, rows, rows if strict else self.generator.randint(1, rows))
            gram = la.product(factor, la.adjoint(factor))
            return gram + la.identity(rows) * self.number(POSITIVE) if strict and self._coin() else gram
        matrix = self.plain(domain, rows, columns)
        if structure:
            mirror = la.adjoint(matrix) if is_hermitian(sort) else matrix.T
            matrix = np.where(np.tri(rows, k=-1, dtype=bool), mirror, matrix)
            np.fill_diagonal(matrix, ((matrix + mirror) / 2).diagonal())
        return matrix

    def _coin(self) -> bool:
        return self.generator.random() < 0.5

    def _distributions(self, rows: int, columns: int, zeros: bool) -> Array:
        weights = self.plain(POSITIVE, rows, columns)
        for row in weights if zeros and self._coin() else ():
            for column in self.generator.sample(range(columns), self.generator.randrange(columns)):
                row[column] = ZERO
        return weights / weights.sum(axis=1, keepdims=True)

    def orthogonal(self, domain: Domain, size: int) -> Array:
        """A product of reflections and a signed permutation, so either determinant occurs."""
        matrix = la.identity(size)[self.generator.sample(range(size), size)]
        for row in matrix:
            unit = Sampler(self.generator, "small").number(domain if domain.kind == "complex" else REAL)
            phase = unit * unit / _length(array([[unit]])) if unit != 0 else ONE
            row *= phase * self.generator.choice((1, -1))
        for _ in range(self.generator.randint(self.spread != "small", 2)):
            matrix = la.product(matrix, self.reflection(domain, size))
        return matrix

    def reflection(self, domain: Domain, size: int) -> Array:
        normal = Sampler(self.generator, "small").plain(domain if domain.kind == "complex" else REAL, size, 1)
        length = _length(normal)
        return la.identity(size) - (la.product(normal, la.adjoint(normal)) * 2 / length if length else ZERO)


def _length(column: Array) -> Number:
    return la.product(la.adjoint(column), column)[0, 0]


Style = Callable[[Sampler, MatrixSort, int, int], Array | None]


def _constant(sampler: Sampler, sort: MatrixSort, rows: int, columns: int) -> Array:
    shares = rows if "simplex" in sort.structure else columns
    value = fmpq(1, shares) if sort.structure & DISTRIBUTIONS else sampler.number(sort.entries)
    return la.filled(rows, columns, value)


def _one_entry(sampler: Sampler, sort: MatrixSort, rows: int, columns: int) -> Array:
    matrix = la.filled(rows, columns)
    matrix[sampler.generator.randrange(rows), sampler.generator.randrange(columns)] = sampler.number(
        sort.entries
    )
    return matrix


def _orthonormal(sampler: Sampler, sort: MatrixSort, rows: int, columns: int) -> Array:
    return sampler.orthogonal(sort.entries, max(rows, columns))[:rows, :columns]


def _low_rank(sampler: Sampler, sort: MatrixSort, rows: int, columns: int) -> Array:
    rank = sampler.generator.randint(1, max(1, min(rows, columns) - 1))
    left = sampler.plain(sort.entries, rows, rank)
    return la.product(
        left, la.adjoint(left) if is_hermitian(sort) else sampler.plain(sort.entries, rank, columns)
    )


def _square(build: Callable[[Sampler, MatrixSort, int], Array]) -> Style:
    return lambda sampler, sort, rows, columns: build(sampler, sort, rows) if rows == columns else None


def _similar(diagonal: Callable[[Sampler], Number], above: bool = False) -> Style:
    """Matrices similar to a diagonal one, or to a triangular one if there are entries `above`."""

    def build(sampler: Sampler, sort: MatrixSort, size: int) -> Array:
        core = np.where(np.tri(size, dtype=bool) | (not above), ZERO, sampler.plain(REAL, size, size))
        np.fill_diagonal(core, [diagonal(sampler) for _ in range(size)])
        basis = sampler.orthogonal(sort.entries, size)
        if not sort.structure and sampler.generator.random() < 0.5:
            shear = Sampler(sampler.generator, "small").plain(REAL, size, size)
            basis = la.product(basis, np.where(np.tri(size, dtype=bool), la.identity(size), shear))
        return la.product(la.product(basis, core), la.inverse(basis))

    return _square(build)


def _doubly_stochastic(sampler: Sampler, sort: MatrixSort, size: int) -> Array:
    weights = [sampler.number(POSITIVE) for _ in range(size)]
    mixed: Any = sum(la.identity(size)[sampler.generator.sample(range(size), size)] * w for w in weights)
    return (mixed + mixed.T) / 2 / sum(weights) if is_hermitian(sort) else mixed / sum(weights)


def _skew(sampler: Sampler, sort: MatrixSort, size: int) -> Array:
    matrix = sampler.plain(sort.entries, size, size)
    return matrix - la.adjoint(matrix)


# Where inequalities are tight, and where the usual equations that are not linear have their solutions.
STYLES: dict[str, Style] = {
    "orthonormal": _orthonormal,
    "constant": _constant,
    "one entry": _one_entry,
    "low rank": _low_rank,
    "multiple of the identity": _square(lambda sampler, _, size: la.identity(size) * sampler.number(REAL)),
    "projection": _similar(lambda sampler: ONE if sampler.generator.random() < 0.6 else ZERO),
    "involution": _similar(lambda sampler: sampler.generator.choice((ONE, -ONE))),
    "rational eigenvalues": _similar(lambda sampler: sampler.number(REAL)),
    "positive eigenvalues": _similar(lambda sampler: sampler.number(POSITIVE)),
    "nilpotent": _similar(lambda _: ZERO, above=True),
    "skew": _square(_skew),
    "doubly stochastic": _square(_doubly_stochastic),
}
