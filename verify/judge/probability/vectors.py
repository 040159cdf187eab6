"""Means of polynomials in random vectors of any length, as matrix expressions.

A vector is its mean plus noise. By Isserlis's theorem the mean of a product of normal noise is the sum
over the ways to pair it, each pair giving way to its covariance. For two factors that holds for any law.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from derivata.verify.judge.probability.model import OutOfReach, Sign
from derivata.verify.judge.prove.rebuilding import informed, rebuild
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import shape, with_arguments
from derivata.verify.language import operators as op
from derivata.verify.language.laws import UNSPECIFIED, components
from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.statement import Cov, Expectation, Statement, Var

_HIGHEST_DEGREE = 4


class _Factor(NamedTuple):
    matrix: sp.Expr
    transposed: bool = False
    noise: bool = False


Word = tuple[_Factor, ...]


class _Monomial(NamedTuple):
    """A number times the traces of some words, times one more word if it is a matrix."""

    coefficient: sp.Expr
    traces: tuple[Word, ...] = ()
    word: Word = ()


def without_vectors(statement: Statement) -> Statement:
    """The statement with no random vectors. Those of unspecified laws leave symbols for two moments."""
    statement = _with_written_entries(statement)
    vectors = _Vectors(statement)
    if not vectors.laws:
        return statement
    left, right, *hypotheses = map(vectors.reduced, (statement.left, statement.right, *statement.hypotheses))
    random = {key: law for key, law in statement.random.items() if key not in vectors.laws}
    rest = sp.Tuple(left, right, *hypotheses, *(each for law in random.values() for each in law.parameters))
    if rest.has(*vectors.laws):
        raise OutOfReach("the mean over a random vector has no exact form")
    for law in vectors.laws.values():
        if law.name == "MultivariateNormal" and not _is_covariance(law.parameters[1], statement):
            hypotheses.append(Sign(op.SmallestEigenvalue(law.parameters[1]), ">=").condition())
    sorts = {key: sort for key, sort in vectors.sorts.items() if key not in vectors.laws}
    return replace(
        statement, left=left, right=right, hypotheses=tuple(hypotheses), random=random, sorts=sorts
    )


def _is_covariance(matrix: sp.Expr, statement: Statement) -> bool:
    """Whether its form makes a matrix positive semidefinite."""
    if isinstance(matrix, sp.Add | op.Inverse):
        return all(_is_covariance(part, statement) for part in matrix.args)
    if matrix.is_Mul:
        numbers = [part for part in matrix.args if not shape(part, statement)]
        scale = rebuild(sp.Mul(*numbers), informed(statement.domains))
        return bool(scale.is_nonnegative) and all(
            _is_covariance(part, statement) for part in matrix.args if part not in numbers
        )
    sort = statement.sorts.get(matrix)
    definite = isinstance(sort, MatrixSort) and any(each.startswith("positive") for each in sort.structure)
    return definite or isinstance(matrix, op.Identity)


def _with_written_entries(statement: Statement) -> Statement:
    """Scalar variables for each normal vector that is written out and is used only entry by entry."""
    for key, law in list(statement.random.items()):
        if law.name != "MultivariateNormal" or law.iid:
            continue
        mean, covariance = (_written_out(each, statement) for each in law.parameters)
        if mean is None or covariance is None:
            continue
        entries, laws = components(key, law, mean.rows, [mean, covariance])
        parts = {op.Entry(key, row, 1): entry for row, entry in enumerate(entries, start=1)}
        left, right, *hypotheses = (
            replaced(each, parts) for each in (statement.left, statement.right, *statement.hypotheses)
        )
        others = {name: each for name, each in statement.random.items() if name != key}
        rest = sp.Tuple(
            left, right, *hypotheses, *(part for each in others.values() for part in each.parameters)
        )
        if rest.has(key) or sp.Tuple(*entries).has(sp.nan):
            continue
        minors = (covariance[:size, :size].det() for size in range(1, mean.rows + 1))
        hypotheses += [Sign(minor, ">=").condition() for minor in minors if minor.free_symbols]
        sorts = {name: sort for name, sort in statement.sorts.items() if name != key}
        statement = replace(
            statement, left=left, right=right, hypotheses=tuple(hypotheses), random=others | laws, sorts=sorts
        )
    return statement


def _written_out(matrix: sp.Expr, statement: Statement) -> sp.Matrix | None:
    if isinstance(matrix, op.Zeros | op.Identity) and matrix.args[0].is_Integer:
        return (sp.zeros if isinstance(matrix, op.Zeros) else sp.eye)(*matrix.args)
    if not isinstance(matrix, op.Blocks) or matrix.has(*statement.random, *statement.sorts):
        return None
    if any(shape(entry, statement) for row in matrix.args for entry in row):
        return None
    return sp.Matrix([[rebuild(entry, {}) for entry in row] for row in matrix.args])


class _Vectors:
    def __init__(self, statement: Statement) -> None:
        self.sorts = dict(statement.sorts)
        self.statement = replace(statement, sorts=self.sorts)
        self.laws = {
            key: law for key, law in statement.random.items() if key.is_Symbol and shape(key, statement)
        }

    def reduced(self, expr: sp.Basic) -> sp.Basic:
        if not expr.has(*self.laws) or not expr.args:
            return expr
        expr = with_arguments(expr, map(self.reduced, expr.args))
        if not isinstance(expr, Expectation | Var | Cov):
            return expr
        size, a, b = shape(expr, self.statement), expr.args[0], expr.args[-1]
        if isinstance(expr, Expectation) and isinstance(a, sp.exp):
            return self._generating(a.args[0])
        if isinstance(expr, Expectation):
            parts = [part for each in self._monomials(a) for part in self._paired(each, None)]
        else:
            seconds = [each._replace(word=_transposed(each.word)) for each in self._monomials(b)]
            parts = [
                part for one in self._monomials(a) for other in seconds for part in self._paired(one, other)
            ]
        if not parts:
            return op.Zeros(*size) if size else sp.S.Zero
        return sp.Add(*parts)

    def _generating(self, exponent: sp.Expr) -> sp.Expr:
        """E exp(u) for a normal u."""
        noise = [_noise(each) for each in self._monomials(exponent)]
        if any(len(each) > 1 or not self._is_normal(each) for each in noise):
            raise OutOfReach("the mean over a random vector has no exact form")
        mean, variance = (self.reduced(kind(exponent, evaluate=False)) for kind in (Expectation, Var))
        return sp.exp(mean + variance / 2)

    def _is_normal(self, noise: Sequence[_Factor]) -> bool:
        return all(self.laws[each.matrix].name == "MultivariateNormal" for each in noise)

    def _symbol(self, name: str, sort: MatrixSort) -> sp.Symbol:
        self.sorts[sp.Symbol(name)] = sort
        return sp.Symbol(name)

    def _monomials(self, expr: sp.Expr) -> list[_Monomial]:
        if not expr.has(*self.statement.random):
            return [
                _Monomial(sp.S.One, word=(_Factor(expr),)) if shape(expr, self.statement) else _Monomial(expr)
            ]
        if (law := self.laws.get(expr)) and law.name in (*UNSPECIFIED, "MultivariateNormal"):
            mean = law.parameters[0] if law.parameters else self._symbol(f"mean#{expr}", MatrixSort(law.size))
            known = [] if isinstance(mean, op.Zeros) or mean == 0 else self._monomials(mean)
            return [*known, _Monomial(sp.S.One, word=(_Factor(expr, noise=True),))]
        if expr.is_Add:
            return [each for part in expr.args for each in self._monomials(part)]
        if isinstance(expr, sp.Mul | op.MatrixProduct):
            return self._multiplied(expr.args)
        if isinstance(expr, op.Transpose):
            return [each._replace(word=_transposed(each.word)) for each in self._monomials(expr.args[0])]
        if isinstance(expr, op.Trace):
            return [_Monomial(c, (*traces, word)) for c, traces, word in self._monomials(expr.args[0])]
        if isinstance(expr, sp.Pow | op.MatrixPower) and expr.args[1] in range(1, _HIGHEST_DEGREE + 1):
            base, power = expr.args
            if isinstance(base, op.Norm) and base.args[1] == 2 and power.is_even and self._is_real():
                base, power = op.Trace(op.MatrixProduct(op.Transpose(base.args[0]), base.args[0])), power / 2
            return self._multiplied([base] * int(power))
        raise OutOfReach("the mean over a random vector has no exact form")

    def _is_real(self) -> bool:
        entries = [sort.entries for sort in self.sorts.values() if isinstance(sort, MatrixSort)]
        kinds = [domain.kind for domain in (*entries, *self.statement.domains.values())]
        return "complex" not in kinds and not sp.Tuple(self.statement.left, self.statement.right).has(sp.I)

    def _multiplied(self, factors: Sequence[sp.Expr]) -> list[_Monomial]:
        found = [_Monomial(sp.S.One)]
        for factor in factors:
            found = [_times(a, b) for b in self._monomials(factor) for a in found]
        return found

    def _covariance(self, one: sp.Symbol, other: sp.Symbol) -> _Factor | None:
        first, second = self.laws[one], self.laws[other]
        if one == other and first.parameters:
            if first.parameters[1].has(*self.statement.random):
                raise OutOfReach("the covariance of a random vector is random")
            return _Factor(first.parameters[1])
        if one == other:
            sort = MatrixSort(first.size, first.size, structure=frozenset(["positive semidefinite"]))
            return _Factor(self._symbol(f"covariance#{one}", sort))
        if not first.group or first.group != second.group:
            return None
        a, b = sorted((one, other), key=str)
        return _Factor(self._symbol(f"covariance#{a}#{b}", MatrixSort(first.size, second.size)), one != a)

    def _paired(self, one: _Monomial, other: _Monomial | None) -> Iterator[sp.Expr]:
        """The terms of a mean, or of a covariance, in which some pair joins the two monomials."""
        whole = one if other is None else _times(one, other)
        words = [*whole.traces, whole.word]
        places = [(w, i) for w, word in enumerate(words) for i, factor in enumerate(word) if factor.noise]
        if len(places) > 2 * _HIGHEST_DEGREE or (len(places) > 2 and not self._is_normal(_noise(whole))):
            raise OutOfReach("a moment of a random vector is of too high an order")

        def is_first(w: int, i: int) -> bool:
            return w < len(one.traces) or (w == len(words) - 1 and i < len(one.word))

        for pairs in _pairings(places):
            links = [self._covariance(words[a][i].matrix, words[b][j].matrix) for (a, i), (b, j) in pairs]
            if None in links or (other and all(is_first(*a) == is_first(*b) for a, b in pairs)):
                continue
            yield whole.coefficient * _contracted(words, dict(zip(pairs, filter(None, links), strict=True)))


Place = tuple[int, int]  # Of a factor: its word, and its position there.


def _pairings(places: list[Place]) -> Iterator[list[tuple[Place, Place]]]:
    if not places:
        yield []
    for partner in places[1:]:
        for rest in _pairings([each for each in places[1:] if each != partner]):
            yield [(places[0], partner), *rest]


def _contracted(words: list[Word], pairs: dict[tuple[Place, Place], _Factor]) -> sp.Expr:
    """Follow the products around: into a noise vector and, through the covariance, out of its partner."""
    partners = {a: (b, link) for (a, b), link in pairs.items()}
    partners |= {b: (a, link._replace(transposed=not link.transposed)) for (a, b), link in pairs.items()}
    # A gap (w, i) lies before factor i of word w. The last word is open; the others close on themselves.
    unvisited = [(w, i) for w, word in enumerate(words) for i in range(len(word) + (w == len(words) - 1))]

    def follow(w: int, gap: int) -> Word:
        found, forward = [], True
        while True:
            gap = gap if w == len(words) - 1 else gap % len(words[w])
            if (w, gap) not in unvisited:
                return tuple(found)
            unvisited.remove((w, gap))
            if w == len(words) - 1 and gap == len(words[w]) and forward:
                return tuple(found)
            i = gap if forward else (gap - 1) % len(words[w])
            factor = words[w][i]
            if not factor.noise:
                found.append(factor._replace(transposed=factor.transposed == forward))
                gap += 1 if forward else -1
                continue
            (w, i), link = partners[w, i]
            by_index = factor.transposed != forward  # A column has its index on the left.
            found += [link] if by_index else []
            forward = words[w][i].transposed == by_index
            gap = i + forward

    word = follow(len(words) - 1, 0)
    traces = []
    while unvisited:
        traces.append(follow(*unvisited[0]))
    return sp.Mul(*(op.Trace(_matrix(each)) for each in traces if each), _matrix(word) if word else sp.S.One)


def _matrix(word: Word) -> sp.Expr:
    factors = [op.Transpose(each.matrix) if each.transposed else each.matrix for each in word]
    return op.MatrixProduct(*factors) if factors[1:] else factors[0]


def _times(a: _Monomial, b: _Monomial) -> _Monomial:
    return _Monomial(a.coefficient * b.coefficient, a.traces + b.traces, a.word + b.word)


def _transposed(word: Word) -> Word:
    return tuple(factor._replace(transposed=not factor.transposed) for factor in reversed(word))


def _noise(monomial: _Monomial) -> list[_Factor]:
    return [factor for word in (*monomial.traces, monomial.word) for factor in word if factor.noise]
