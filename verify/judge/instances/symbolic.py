"""A proof for fixed sizes: every entry becomes a symbol, and the scalar provers do the rest."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import sympy as sp
from flint import ctx

from derivata.derivations.domain import REAL, Domain
from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import NoValue, Unsupported
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.instances import linear_algebra as la
from derivata.verify.judge.instances.conditions import condition
from derivata.verify.judge.instances.instance import Choice, Instance
from derivata.verify.judge.instances.interpreter import Slot, sizes
from derivata.verify.judge.instances.membership import DEFINITE, DISTRIBUTIONS, is_hermitian
from derivata.verify.judge.instances.numbers import (
    BITS,
    ZERO,
    Array,
    Ball,
    Term,
    array,
    each_entry,
    entries,
    from_sympy,
    to_sympy,
)
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.trial import sides
from derivata.verify.judge.prove.provers import prove
from derivata.verify.judge.trees import conjuncts, make, names
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.statement import Statement

_MOST_SYMBOLS = 80


class _Generic(Instance):
    """Its values are symbols. What a sort asks beyond their domains is in `conditions`."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, Choice({}, None), {}, symbolic=True)  # type: ignore[arg-type]
        self.domains: dict[sp.Symbol, Domain] = {}
        self.conditions: list[sp.Basic] = []

    def _unknown(self, name: str, domain: Domain) -> Term:
        symbol = sp.Symbol(name, **{domain.kind: True})
        self.domains[symbol] = domain
        if len(self.domains) > _MOST_SYMBOLS:
            raise Unsupported("there are too many entries")
        return Term(symbol)

    def drawn(self, slot: Slot) -> Any:
        name, indices = slot
        if name in self.problem.functions:
            raise Unsupported("a function is no list of entries")
        sort, label = self.problem.sort_of(name), f"{name}{list(indices) or ''}"
        return self._unknown(label, sort) if isinstance(sort, Domain) else self._matrix(label, sort)

    def _matrix(self, label: str, sort: MatrixSort) -> Array:
        matrix = la.filled(*sizes(self.scope, sort.rows, sort.columns))
        hermitian = is_hermitian(sort)
        for i, j in np.ndindex(matrix.shape):
            if j < i and (hermitian or "symmetric" in sort.structure):
                matrix[i, j] = self.scope.arithmetic.conjugate(matrix[j, i]) if hermitian else matrix[j, i]
            elif i == j or "diagonal" not in sort.structure:
                real = i == j and hermitian and sort.entries.kind == "complex"
                matrix[i, j] = self._unknown(f"{label}[{i + 1}, {j + 1}]", REAL if real else sort.entries)
        for kind, number in _conditions(matrix, sort) if sort.entries.kind != "complex" else ():
            self.conditions.append(make(kind, to_sympy(number), sp.S.Zero))
        return matrix


def _conditions(matrix: Array, sort: MatrixSort) -> list[tuple[type, Any]]:
    """Numbers, each with how it compares with zero."""
    found: list[tuple[type, Any]] = []
    size, structure = len(matrix), sort.structure
    if structure & DEFINITE:
        subsets = [list(rows) for count in range(1, size + 1) for rows in combinations(range(size), count)]
        kind = sp.Gt if "positive definite" in structure else sp.Ge
        found += [(kind, la.determinant(matrix[np.ix_(rows, rows)])) for rows in subsets]
    if structure & DISTRIBUTIONS:
        found += [(sp.Gt if "simplex" in structure else sp.Ge, entry) for entry in matrix.flat]
        found += [(sp.Eq, sum(row, ZERO) - 1) for row in (matrix.T if "simplex" in structure else matrix)]
    if "orthogonal" in structure and size == matrix.shape[1]:
        for gram in (la.product(matrix.T, matrix), la.product(matrix, matrix.T)):
            found += [(sp.Eq, entry) for entry in (gram - la.identity(size))[np.triu_indices(size)]]
    return found


def written_out(statement: Statement, tree: sp.Expr, values: Mapping[sp.Symbol, sp.Basic]) -> list[sp.Expr]:
    """The entries of one of a statement's trees, given its sizes, and expressions for all else."""
    given = {
        (name, ()): each_entry(from_sympy, array(x.tolist()) if isinstance(x, sp.MatrixBase) else x)
        for name, x in values.items()
    }
    instance = Instance(Problem(statement), Choice(given, None), {}, symbolic=True)  # type: ignore[arg-type]
    return [to_sympy(entry) for entry in entries(instance.scope.value(tree))]


def prove_by_entries(problem: Problem, context: Context) -> Evidence | None:
    if problem.has_tails or problem.needs_judge or problem.dimensions or problem.functions:
        return None
    instance, relation = _Generic(problem), problem.statement.relation
    with Budget(context.size(1, 2, 15) * SECOND):
        try:
            with ctx.workprec(BITS):
                pairs = list(zip(*(map(to_sympy, entries(side)) for side in sides(instance)), strict=True))
                plain = [each for each in problem.hypotheses if not isinstance(each, op.ForAll)]
                hypotheses = (
                    *conjuncts([condition(instance.scope, each) for each in plain]),
                    *instance.conditions,
                )
        except NoValue:
            return None
        for left, right in dict.fromkeys(pairs):
            trees = sp.Tuple(left, right, *hypotheses)
            domains = {x: domain for x, domain in instance.domains.items() if x in names(trees)}
            plainly = relation == "==" and left == right
            statement = Statement(left, relation, right, domains, hypotheses=hypotheses)
            if trees.has(Ball) or not (plainly or prove(statement, context)):
                return None
        return Evidence("symbolic", "agrees", "it holds with a symbol for every entry", proof=True)
    return None
