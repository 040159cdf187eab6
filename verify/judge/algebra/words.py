"""Polynomials in matrices, which do not commute, with scalar coefficients."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import sympy as sp

from derivata.verify.judge.algebra.scalars import is_real, key, tidy
from derivata.verify.judge.work import spend
from derivata.verify.language import operators as op

Definiteness: TypeAlias = int  # 0 if unknown, 1 if positive semidefinite, 2 if positive definite.


@dataclass(eq=False)
class Letter:
    """A matrix that is not taken apart. `source` is the tree that it stands for, in a canonical form."""

    source: sp.Expr
    rows: sp.Expr
    columns: sp.Expr
    is_real: bool = True
    structure: frozenset[str] = frozenset()
    definite: Definiteness = 0
    operands: tuple["Polynomial", ...] = ()  # Of an inverse, a power, an exponential or a Kronecker product.
    weight: int = field(init=False)

    def __post_init__(self) -> None:
        # An inverse of a sum outweighs its terms, so that rewriting removes it where it can.
        inner = [
            weight(word) for operand in self.operands if len(operand.terms) > 1 for word in operand.terms
        ]
        self.weight = 1 + 2 * max(inner, default=0)


Word: TypeAlias = tuple[Letter, ...]


def weight(word: Word) -> int:
    return sum(letter.weight for letter in word)


def order(word: Word) -> tuple[int, int, list[str]]:
    return weight(word), len(word), [key(letter.source) for letter in word]


@dataclass(frozen=True, eq=False)
class Polynomial:
    """The empty word is the identity. A 1 by 1 polynomial has no other."""

    terms: dict[Word, sp.Expr]
    rows: sp.Expr
    columns: sp.Expr

    @classmethod
    def of(cls, terms: Iterable[tuple[Word, sp.Expr]], rows: sp.Expr, columns: sp.Expr) -> "Polynomial":
        total: dict[Word, sp.Expr] = {}
        for word, coefficient in terms:
            spend(30)
            total[word] = total[word] + coefficient if word in total else coefficient
        tidied = ((word, tidy(coefficient)) for word, coefficient in total.items())
        return cls({word: coefficient for word, coefficient in tidied if coefficient != 0}, rows, columns)

    @classmethod
    def word(cls, *letters: Letter) -> "Polynomial":
        return cls({letters: sp.S.One}, letters[0].rows, letters[-1].columns)

    @classmethod
    def identity(cls, size: sp.Expr) -> "Polynomial":
        return cls({(): sp.S.One}, size, size)

    def with_terms(self, terms: Iterable[tuple[Word, sp.Expr]]) -> "Polynomial":
        return Polynomial.of(terms, self.rows, self.columns)

    def monomial(self, word: Word) -> "Polynomial":
        return Polynomial({word: sp.S.One}, self.rows, self.columns)

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return self.with_terms([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + other.times(sp.S.NegativeOne)

    def times(self, factor: sp.Expr) -> "Polynomial":
        return self if factor == 1 else self.with_terms((word, c * factor) for word, c in self.terms.items())

    @property
    def leading(self) -> Word:
        return max(self.terms, key=order)

    @property
    def single(self) -> tuple[Word, sp.Expr] | None:
        """Its word and coefficient, if it has only one."""
        return next(iter(self.terms.items())) if len(self.terms) == 1 else None

    @property
    def number(self) -> sp.Expr:
        """The coefficient of the identity."""
        return self.terms.get((), sp.S.Zero)

    @property
    def is_real(self) -> bool:
        return all(is_real(c) and all(letter.is_real for letter in word) for word, c in self.terms.items())


def source_of_word(word: Word) -> sp.Expr:
    return word[0].source if len(word) == 1 else op.MatrixProduct(*(letter.source for letter in word))


def cancel(one: Letter, other: Letter) -> bool:
    if any(a.source == op.Inverse(b.source) for a, b in ((one, other), (other, one))):
        return True
    if "orthogonal" not in one.structure or one.rows != one.columns:
        return False
    (base, turns), (other_base, other_turns) = _unwrapped(one.source), _unwrapped(other.source)
    needed = {op.Transpose} if one.is_real else {op.Transpose, sp.conjugate}
    return base == other_base and turns ^ other_turns == needed


def fit_as_kronecker(one: Letter, other: Letter) -> bool:
    return all(isinstance(letter.source, op.Kronecker) for letter in (one, other)) and all(
        a.columns == b.rows for a, b in zip(one.operands, other.operands, strict=True)
    )


def _unwrapped(source: sp.Basic) -> tuple[sp.Basic, set[type]]:
    turns = set()
    while isinstance(source, op.Transpose | sp.conjugate):
        turns.add(type(source))
        source = source.args[0]
    return source, turns
