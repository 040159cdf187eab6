"""What a symbol ranges over when it is not a number: matrices, sequences and functions.

A size is a positive integer, or a polynomial in the statement's integer symbols.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import sympy as sp

from derivata.derivations.domain import REAL, Domain

# The definite ones are symmetric, or Hermitian if their entries are complex; complex orthogonal is unitary.
# The rows of a stochastic matrix are distributions, zeros allowed. A simplex is a column of positive
# entries that sum to 1.
Structure = Literal[
    "symmetric",
    "hermitian",
    "positive definite",
    "positive semidefinite",
    "orthogonal",
    "diagonal",
    "stochastic",
    "simplex",
]
Property = Literal["positive", "increasing", "decreasing", "convex", "concave"]
STRUCTURES: tuple[Structure, ...] = get_args(Structure)
PROPERTIES: tuple[Property, ...] = get_args(Property)

Shape = tuple[sp.Expr, sp.Expr] | None  # Rows and columns, or None for a number.

MAX_SIZE = 64  # Of a size that is written as a number.


@dataclass(frozen=True)
class MatrixSort:
    """The matrices of a shape that have every one of `structure`. A vector is a matrix of one column."""

    rows: sp.Expr
    columns: sp.Expr = sp.S.One
    entries: Domain = REAL
    structure: frozenset[Structure] = frozenset()


@dataclass(frozen=True)
class SequenceSort:
    """A term for every integer, or for every tuple of `indices` integers."""

    terms: Domain | MatrixSort = REAL
    indices: int = 1


@dataclass(frozen=True)
class FunctionSort:
    """The infinitely differentiable functions of `arguments` that meet every condition.

    Monotonicity and convexity are not strict. The constants may hold the statement's symbols.
    """

    arguments: tuple[Domain | MatrixSort, ...] = (REAL,)
    properties: frozenset[Property] = frozenset()
    lipschitz: sp.Expr | None = None
    smooth: sp.Expr | None = None  # The Lipschitz constant of the gradient.
    strongly_convex: sp.Expr | None = None  # f(x) - m*norm(x)**2/2 is convex.
    values: Domain | MatrixSort = REAL  # Only a function with real values has any of the conditions.


Sort = MatrixSort | SequenceSort | FunctionSort
Sorts = Mapping[sp.Symbol, Sort]


def value_shape(sort: Domain | Sort) -> Shape:
    """The shape of a symbol, of a term of a sequence, or of a value of a function."""
    if isinstance(sort, SequenceSort | FunctionSort):
        sort = sort.terms if isinstance(sort, SequenceSort) else sort.values
    return (sort.rows, sort.columns) if isinstance(sort, MatrixSort) else None


def parameters(sort: Domain | Sort) -> set[sp.Symbol]:
    """The symbols in a sort's sizes and constants."""
    if isinstance(sort, Domain):
        return set()
    if isinstance(sort, MatrixSort):
        return sort.rows.free_symbols | sort.columns.free_symbols
    if isinstance(sort, SequenceSort):
        return parameters(sort.terms)
    constants = [each for each in (sort.lipschitz, sort.smooth, sort.strongly_convex) if each is not None]
    inner = map(parameters, (*sort.arguments, sort.values))
    return set().union(*inner, *[each.free_symbols for each in constants])
