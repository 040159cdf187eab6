"""The ring in which normal forms live.

A matrix is a `Polynomial` in letters. A number is a SymPy expression in the declared symbols and in atoms,
which stand for traces, sums, values of functions and the like. Equal normal forms mean equal values.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import sympy as sp

from derivata.derivations.domain import COMPLEX, NONNEGATIVE, POSITIVE, REAL, Domain
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.scalars import Stuck, domain_of, factors, key, tidy
from derivata.verify.judge.algebra.words import (
    Definiteness,
    Letter,
    Polynomial,
    Word,
    cancel,
    fit_as_kronecker,
    order,
    source_of_word,
)
from derivata.verify.judge.trees import make, names, shape, with_arguments
from derivata.verify.judge.work import spend
from derivata.verify.language import operators as op

Form: TypeAlias = Any  # sp.Expr | Polynomial
Rule: TypeAlias = Callable[["Ring", Any], Form]

_MOST_TERMS, _DEEPEST = 600, 70


@lru_cache(maxsize=1000)
def _variable(depth: int, low: sp.Expr, high: sp.Expr, whole: bool) -> sp.Symbol:
    if not whole:
        return sp.Dummy(f"k{depth}", real=True)
    # Reversed limits run from high + 1 to low - 1.
    positive = low.is_positive and high.is_extended_nonnegative
    nonnegative = low.is_nonnegative and (high + 1).is_extended_nonnegative
    facts = {"positive": True} if positive else {"nonnegative": True} if nonnegative else {}
    return sp.Dummy(f"k{depth}", integer=True, **facts)


class Ring:
    """`definitions` replace symbols and terms of sequences as they are met."""

    def __init__(
        self, goal: Goal, rules: Mapping[type, Rule], definitions: Mapping[sp.Basic, sp.Basic] | None = None
    ) -> None:
        self.goal, self.rules, self.definitions = goal, rules, definitions or {}
        self.letters: dict[sp.Basic, Letter] = {}
        self.sources: dict[sp.Symbol, sp.Basic] = {}  # Of the atoms.
        self.details: dict[sp.Symbol, Any] = {}  # What an atom was made from, as its rule sees fit.
        self.domains: dict[sp.Symbol, Domain] = dict(goal.domains)
        self.ranges: dict[sp.Symbol, tuple[sp.Expr, sp.Expr]] = {}  # Of indices.
        self.nonzero: set[sp.Expr] = set()  # Irreducible factors.
        self.invertible: set[sp.Basic] = set()  # Sources of polynomials.
        self.wanted: list[sp.Expr] = []  # What a rule could have used, had it been nonzero.
        self.terms: list[sp.Indexed] = []  # Of sequences.
        self.bound: set[sp.Symbol] = set()  # The variables of sums and integrals.
        self.depth = self._nesting = 0
        self._atoms: dict[sp.Basic, sp.Symbol] = {}
        self._forms: dict[sp.Basic, Form] = {}

    def form(self, expr: sp.Basic) -> Form:
        if (known := self._forms.get(expr)) is None:
            spend(60)
            rule = next(self.rules[kind] for kind in type(expr).__mro__ if kind in self.rules)
            if self._nesting > _DEEPEST:
                raise Stuck("definitions run in a circle, or too deep")
            self._nesting += 1
            try:
                known = self._forms[expr] = rule(self, expr)
            finally:
                self._nesting -= 1
        return known

    def forget(self) -> None:
        """More is known, so the same tree may now have a simpler form."""
        self._forms.clear()

    def scalar(self, expr: sp.Basic) -> sp.Expr:
        found = self.form(expr)
        if isinstance(found, Polynomial) and (found.rows, found.columns) != (1, 1):
            raise Stuck("a matrix stands where a number is needed")
        return found.number if isinstance(found, Polynomial) else found

    def matrix(self, expr: sp.Basic) -> Polynomial:
        found = self.form(expr)
        return found if isinstance(found, Polynomial) else Polynomial.identity(sp.S.One).times(found)

    def size(self, expr: sp.Expr) -> sp.Expr:
        return tidy(self.scalar(expr))

    def shape(self, expr: sp.Basic) -> tuple[sp.Expr, sp.Expr] | None:
        found = shape(expr, self.goal)
        return found and (self.size(found[0]), self.size(found[1]))

    def dimensions(self, expr: sp.Basic) -> tuple[sp.Expr, sp.Expr]:
        return self.shape(expr) or (sp.S.One, sp.S.One)

    @contextmanager
    def binding(self, low: sp.Expr, high: sp.Expr, whole: bool = True) -> Iterator[sp.Symbol]:
        """A variable that runs between these ends. Its name tells only how deeply it is nested."""
        variable = _variable(self.depth, low, high, whole)
        self.bound.add(variable)
        if whole:
            self.ranges[variable] = (low, high)
        self.depth += 1
        try:
            yield variable
        finally:
            self.depth -= 1

    def atom(self, source: sp.Basic, domain: Domain, detail: Any = None) -> sp.Symbol:
        if source not in self._atoms:
            spend(150)
            symbol = self._atoms[source] = sp.Dummy(f"a{len(self._atoms)}", **domain.assumptions())
            self.sources[symbol], self.domains[symbol], self.details[symbol] = source, domain, detail
        return self._atoms[source]

    def letter(self, source: sp.Expr, rows: sp.Expr, columns: sp.Expr, **facts: Any) -> Polynomial:
        if (rows, columns) == (1, 1):
            domain = REAL if facts.get("is_real", True) else COMPLEX
            return Polynomial.identity(rows).times(self.atom(op.Trace(source), domain))
        if source not in self.letters:
            self.letters[source] = Letter(source, rows, columns, **facts)
        return Polynomial.word(self.letters[source])

    def source(self, form: Form) -> sp.Expr:
        """The one tree that stands for a form."""
        if not isinstance(form, Polynomial):
            return self._scalar_source(tidy(form))
        found = []
        for word in sorted(form.terms, key=order):
            product = source_of_word(word) if word else op.Identity(form.rows)
            factor = form.terms[word]
            found.append(product if factor == 1 else make(sp.Mul, self._scalar_source(factor), product))
        return (
            make(sp.Add, *found)
            if len(found) > 1
            else found[0]
            if found
            else op.Zeros(form.rows, form.columns)
        )

    def _scalar_source(self, expr: sp.Basic) -> sp.Expr:
        if not expr.args:
            return self.sources.get(expr, expr)
        spend(10)
        args = [self._scalar_source(part) for part in expr.args]
        return with_arguments(expr, sorted(args, key=key) if expr.is_Add or expr.is_Mul else args)

    def product_source(self, product: sp.Expr) -> sp.Expr:
        """The tree of a scalar as it stands, not multiplied out."""
        return self._scalar_source(product)

    def depends(self, expr: sp.Expr, variable: sp.Symbol) -> list[sp.Symbol]:
        """The symbols of a scalar form that vary with the variable."""
        return [x for x in expr.free_symbols if x == variable or variable in names(self.sources.get(x, x))]

    def domain(self, symbol: sp.Symbol) -> Domain:
        return self.domains.get(symbol) or domain_of(symbol)

    def is_nonzero(self, expr: sp.Expr) -> bool:
        if expr.is_zero is False or expr in self.nonzero:
            return True
        unknown = [factor for factor in factors(expr) if not self._is_nonzero_factor(factor)]
        self.wanted += unknown
        return not unknown

    def _is_nonzero_factor(self, factor: sp.Expr) -> bool:
        if factor.is_zero is False or factor in self.nonzero or -factor in self.nonzero:
            return True
        if (
            len(factor.free_symbols) == 1
            and (slope := factor.diff(x := next(iter(factor.free_symbols)))).is_Rational
        ):
            root = sp.expand(x - factor / slope) if slope else sp.nan
            return bool(root.is_Rational and self.domain(x).as_set().contains(root) is sp.false)
        return False

    def least(self, expr: sp.Expr) -> sp.Expr:
        """A lower bound on an expression that is affine in indices, each in its range."""
        for index, (low, high) in reversed(self.ranges.items()):
            if expr.has(index):
                slope = expr.diff(index)
                if not (slope.is_Integer and (index not in self.bound or (high - low + 1).is_nonnegative)):
                    return expr
                end = low if slope > 0 else high
                expr = expr if end.is_infinite else expr.xreplace({index: end})
        return expr

    def product(self, *factors: Polynomial) -> Polynomial:
        return reduce(self._product, factors)

    def _product(self, one: Polynomial, other: Polynomial) -> Polynomial:
        if len(one.terms) * len(other.terms) > _MOST_TERMS:
            raise Stuck("a product has too many terms")
        found = [
            (word, a * b * c)
            for left, a in one.terms.items()
            for right, b in other.terms.items()
            for word, c in self._joined(left, right, one.rows, other.columns)
        ]
        return Polynomial.of(found, one.rows, other.columns)

    def _joined(
        self, left: Word, right: Word, rows: sp.Expr, columns: sp.Expr
    ) -> Iterator[tuple[Word, sp.Expr]]:
        while left and right and cancel(left[-1], right[0]):
            left, right = left[:-1], right[1:]
        if left and right and fit_as_kronecker(left[-1], right[0]):
            pairs = zip(left[-1].operands, right[0].operands, strict=True)
            merged = self.matrix(op.Kronecker(*(self.source(self.product(*pair)) for pair in pairs)))
            parts = [Polynomial.word(*left[:-1])] if left[:-1] else []
            parts += [merged, Polynomial.word(*right[1:])] if right[1:] else [merged]
            yield from self.product(*parts).terms.items()
            return
        word = left + right
        # Whatever leads from a row to a column is a number.
        start = next((k for k, letter in enumerate(word) if letter.rows == 1), len(word))
        end = next((k + 1 for k in range(start, len(word)) if word[k].columns == 1), None)
        if end is None:
            yield word, sp.S.One
        else:
            number = self.trace_of(word[start:end])
            yield from (
                (rest, number * c) for rest, c in self._joined(word[:start], word[end:], rows, columns)
            )

    def transposed(self, matrix: Polynomial) -> Polynomial:
        return self._letterwise(matrix, op.Transpose, matrix.columns, matrix.rows)

    def conjugated(self, matrix: Polynomial) -> Polynomial:
        return (
            matrix if matrix.is_real else self._letterwise(matrix, sp.conjugate, matrix.rows, matrix.columns)
        )

    def adjoint(self, matrix: Polynomial) -> Polynomial:
        return self.conjugated(self.transposed(matrix))

    def _letterwise(self, matrix: Polynomial, kind: type, rows: sp.Expr, columns: sp.Expr) -> Polynomial:
        found: list[tuple[Word, sp.Expr]] = []
        for word, factor in matrix.terms.items():
            images = [self.matrix(OfLetter(make(kind, letter.source))) for letter in word]
            image = self.product(
                Polynomial.identity(rows), *(images[::-1] if kind is op.Transpose else images)
            )
            factor = factor if kind is op.Transpose else self.scalar(make(kind, self.source(factor)))
            found += [(each, c * factor) for each, c in image.terms.items()]
        return Polynomial.of(found, rows, columns)

    def mirrored(self, word: Word, kind: type = op.Transpose) -> list[Word]:
        """The transpose or the conjugate of a word, if that is a word too. It is not multiplied out."""
        images = [self.matrix(OfLetter(make(kind, letter.source))).single for letter in word]
        if not all(image and len(image[0]) == 1 and image[1] == 1 for image in images):
            return []
        return [tuple(image[0][0] for image in images if image)[:: -1 if kind is op.Transpose else 1]]

    def trace(self, matrix: Polynomial) -> sp.Expr:
        return sp.Add(
            *(c * (self.trace_of(word) if word else matrix.rows) for word, c in matrix.terms.items())
        )

    def trace_of(self, word: Word) -> sp.Expr:
        return self.scalar(OfLetter(op.Trace(source_of_word(word))))

    def word_of(self, source: sp.Basic) -> Word:
        return tuple(
            self.letters[each] for each in (source.args if isinstance(source, op.MatrixProduct) else [source])
        )

    def definiteness(self, matrix: Polynomial) -> Definiteness:
        """By the form of its terms: sums of positive multiples of B* A B, for semidefinite A."""
        grades = [
            min(2 if c.is_positive else 1, self.word_definiteness(word)) if c.is_nonnegative else 0
            for word, c in matrix.terms.items()
        ]
        return max(grades, default=1) if all(grades) else 0

    def word_definiteness(self, word: Word) -> Definiteness:
        if len(word) <= 1:
            return word[0].definite if word else 2
        if self.adjoint(Polynomial.word(word[-1])).terms != {word[:1]: 1}:
            return 0
        return min(self.word_definiteness(word[1:-1]), 2 if self.is_invertible_word(word[:1]) else 1)

    def is_invertible_word(self, word: Word) -> bool:
        return (bool(word) and source_of_word(word) in self.invertible) or all(
            letter.rows == letter.columns
            and (
                letter.source in self.invertible
                or letter.definite == 2
                or "orthogonal" in letter.structure
                or isinstance(letter.source, op.Inverse | op.MatrixExp)
            )
            for letter in word
        )

    def is_invertible(self, matrix: Polynomial) -> bool:
        if single := matrix.single:
            return self.is_invertible_word(single[0]) and self.is_nonzero(single[1])
        return self.source(matrix) in self.invertible or self.definiteness(matrix) == 2


class OfLetter(op.Operator):
    """A transpose, a conjugate or a trace whose operand is made of letters already."""


def sign_domain(definite: Definiteness, is_real: bool) -> Domain:
    return (REAL if is_real else COMPLEX, NONNEGATIVE, POSITIVE)[definite]
