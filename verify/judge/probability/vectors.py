"""Means of polynomials in random vectors of any length, as matrix expressions.

A vector is its mean plus noise. By Isserlis's theorem the mean of a product of normal noise is the sum
over the ways to pair it, each pair giving way to its covariance. For two factors that holds for any law.
A sum of n terms of a sequence is n times one term drawn at random, which is any given one with chance 1/n.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy as sp

from derivata.verify.judge.probability.model import OutOfReach, Sign
from derivata.verify.judge.probability.normal_vectors import is_covariance, with_written_entries
from derivata.verify.judge.probability.words import (
    Factor,
    Monomial,
    contracted,
    noise_in,
    pairings,
    times,
    transposed,
)
from derivata.verify.judge.prove.rebuilding import informed, rebuild
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import shape, with_arguments
from derivata.verify.language import operators as op
from derivata.verify.language.laws import UNSPECIFIED
from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.statement import Cov, Expectation, Statement, Var

_HIGHEST_DEGREE = 4


def without_vectors(statement: Statement) -> Statement:
    """The statement with no random vectors. Those of unspecified laws leave symbols for two moments."""
    statement = with_written_entries(statement)
    vectors = _Vectors(statement)
    if not vectors.laws:
        return statement
    left, right, *hypotheses = map(vectors.reduced, (statement.left, statement.right, *statement.hypotheses))
    random = {key: law for key, law in statement.random.items() if key not in vectors.laws}
    rest = sp.Tuple(left, right, *hypotheses, *(each for law in random.values() for each in law.parameters))
    if rest.has(*vectors.laws):
        raise OutOfReach("the mean over a random vector has no exact form")
    for law in vectors.laws.values():
        if law.name == "MultivariateNormal" and not is_covariance(law.parameters[1], statement):
            hypotheses.append(Sign(op.SmallestEigenvalue(law.parameters[1]), ">=").condition())
    sorts = {key: sort for key, sort in vectors.sorts.items() if key.name not in map(str, vectors.laws)}
    return replace(
        statement, left=left, right=right, hypotheses=tuple(hypotheses), random=random, sorts=sorts
    )


class _Vectors:
    def __init__(self, statement: Statement) -> None:
        self.sorts = dict(statement.sorts)
        self.statement = replace(statement, sorts=self.sorts)
        self.laws = {
            key: law
            for key, law in statement.random.items()
            if law.name != "Dirichlet" and shape(key[1] if law.iid else key, statement)
        }
        self.ranges: dict[sp.Symbol, tuple[sp.Expr, sp.Expr]] = {}  # Of each index that is drawn at random.

    def reduced(self, expr: sp.Basic) -> sp.Basic:
        if not expr.has(*self.laws) or not expr.args or isinstance(expr, sp.Indexed):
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
            seconds = [each._replace(word=transposed(each.word)) for each in self._monomials(b)]
            parts = [
                part for one in self._monomials(a) for other in seconds for part in self._paired(one, other)
            ]
        total = sp.Add(*parts)
        return op.Zeros(*size) if size and total == 0 else total

    def _generating(self, exponent: sp.Expr) -> sp.Expr:
        """E exp(u) for a normal u."""
        noise = [noise_in(each) for each in self._monomials(exponent)]
        if any(len(each) > 1 or not self._is_normal(each) for each in noise):
            raise OutOfReach("the mean over a random vector has no exact form")
        mean, variance = (self.reduced(kind(exponent, evaluate=False)) for kind in (Expectation, Var))
        return sp.exp(mean + variance / 2)

    def _is_normal(self, noise: Sequence[Factor]) -> bool:
        return all(
            isinstance(each.matrix, sp.Symbol) and self.laws[each.matrix].name == "MultivariateNormal"
            for each in noise
        )

    def _symbol(self, name: str, sort: MatrixSort) -> sp.Symbol:
        self.sorts[sp.Symbol(name)] = sort
        return sp.Symbol(name)

    def _monomials(self, expr: sp.Expr) -> list[Monomial]:
        if not expr.has(*self.statement.random):
            return [
                Monomial(sp.S.One, word=(Factor(expr),)) if shape(expr, self.statement) else Monomial(expr)
            ]
        if (law := self.laws.get(_name(expr))) and law.name in (*UNSPECIFIED, "MultivariateNormal"):
            mean = (
                law.parameters[0]
                if law.parameters
                else self._symbol(f"mean#{_name(expr)}", MatrixSort(law.size))
            )
            known = [] if isinstance(mean, op.Zeros) or mean == 0 else self._monomials(mean)
            return [*known, Monomial(sp.S.One, word=(Factor(expr, noise=True),))]
        if expr.is_Add:
            return [each for part in expr.args for each in self._monomials(part)]
        if isinstance(expr, sp.Mul | op.MatrixProduct):
            return self._multiplied(expr.args)
        if isinstance(expr, sp.Sum) and len(expr.args) == 2:
            return self._summed(expr.args[0], *expr.args[1])
        if isinstance(expr, op.Transpose):
            return [each._replace(word=transposed(each.word)) for each in self._monomials(expr.args[0])]
        if isinstance(expr, op.Trace):
            return [Monomial(c, (*traces, word)) for c, traces, word in self._monomials(expr.args[0])]
        if isinstance(expr, sp.Pow | op.MatrixPower) and expr.args[1] in range(1, _HIGHEST_DEGREE + 1):
            base, power = expr.args
            if isinstance(base, op.Norm) and base.args[1] == 2 and power.is_even and self._is_real():
                base, power = op.Trace(op.MatrixProduct(op.Transpose(base.args[0]), base.args[0])), power / 2
            return self._multiplied([base] * int(power))
        raise OutOfReach("the mean over a random vector has no exact form")

    def _summed(self, body: sp.Expr, index: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[Monomial]:
        drawn = sp.Symbol(f"index#{len(self.ranges)}")
        self.ranges[drawn] = low, high
        terms = [
            each for each in body.atoms(sp.Indexed) if each.base in self.laws and each.indices[0] == index
        ]
        body = replaced(body, {each: each.base[drawn] for each in terms})
        count = rebuild(high - low + 1, informed(self.statement.domains))
        if index in body.free_symbols or not (count.is_positive and count.is_finite):
            raise OutOfReach("the mean over a sequence of vectors has no exact form")
        return [
            each._replace(coefficient=(high - low + 1) * each.coefficient) for each in self._monomials(body)
        ]

    def _overlap(self, one: sp.Expr, other: sp.Expr) -> sp.Expr:
        """The chance that two terms of a sequence are the same one."""
        if isinstance(one, sp.Symbol) or isinstance(other, sp.Symbol) or one.indices == other.indices:
            return sp.S.One
        (i,), (j,) = sorted((one.indices, other.indices), key=lambda each: each[0] not in self.ranges)
        if i.is_Integer and j.is_Integer:
            return sp.S.Zero
        if i not in self.ranges or not (self.ranges.get(j) == self.ranges[i] or j in self.ranges[i]):
            raise OutOfReach("the mean over a sequence of vectors has no exact form")
        return 1 / (self.ranges[i][1] - self.ranges[i][0] + 1)

    def _is_real(self) -> bool:
        entries = [sort.entries for sort in self.sorts.values() if isinstance(sort, MatrixSort)]
        kinds = [domain.kind for domain in (*entries, *self.statement.domains.values())]
        return "complex" not in kinds and not sp.Tuple(self.statement.left, self.statement.right).has(sp.I)

    def _multiplied(self, factors: Sequence[sp.Expr]) -> list[Monomial]:
        found = [Monomial(sp.S.One)]
        for factor in factors:
            found = [times(a, b) for b in self._monomials(factor) for a in found]
        return found

    def _covariance(self, one: sp.Symbol, other: sp.Symbol) -> Factor | None:
        first, second = self.laws[one], self.laws[other]
        if one == other and first.parameters:
            if first.parameters[1].has(*self.statement.random):
                raise OutOfReach("the covariance of a random vector is random")
            return Factor(first.parameters[1])
        if one == other:
            sort = MatrixSort(first.size, first.size, structure=frozenset(["positive semidefinite"]))
            return Factor(self._symbol(f"covariance#{one}", sort))
        if not first.group or first.group != second.group:
            return None
        a, b = sorted((one, other), key=str)
        return Factor(self._symbol(f"covariance#{a}#{b}", MatrixSort(first.size, second.size)), one != a)

    def _paired(self, one: Monomial, other: Monomial | None) -> Iterator[sp.Expr]:
        """The terms of a mean, or of a covariance, in which some pair joins the two monomials."""
        whole = one if other is None else times(one, other)
        words = [*whole.traces, whole.word]
        places = [(w, i) for w, word in enumerate(words) for i, factor in enumerate(word) if factor.noise]
        if len(places) > 2 * _HIGHEST_DEGREE or (len(places) > 2 and not self._is_normal(noise_in(whole))):
            raise OutOfReach("a moment of a random vector is of too high an order")

        def is_first(w: int, i: int) -> bool:
            return w < len(one.traces) or (w == len(words) - 1 and i < len(one.word))

        for pairs in pairings(places):
            ends = [(words[a][i].matrix, words[b][j].matrix) for (a, i), (b, j) in pairs]
            links = [self._covariance(*map(_name, pair)) for pair in ends]
            if None in links or (other and all(is_first(*a) == is_first(*b) for a, b in pairs)):
                continue
            chance = sp.Mul(*(self._overlap(*pair) for pair in ends))
            yield (
                chance
                * whole.coefficient
                * contracted(words, dict(zip(pairs, filter(None, links), strict=True)))
            )


def _name(vector: sp.Expr) -> sp.Basic:
    return vector.base if isinstance(vector, sp.Indexed) else vector
