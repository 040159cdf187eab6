"""A statement made ready for algebra: symbols know their domains, and bound variables are distinct."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.judge.prove.rebuilding import informed
from derivata.verify.judge.trees import conjuncts, make, names, parts, substitute, with_arguments
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import FunctionSort, MatrixSort, SequenceSort, Sort
from derivata.verify.language.statement import Statement

_BINDERS = (sp.Sum, sp.Product, sp.Integral, op.Binder)


@dataclass(frozen=True)
class Goal(Statement):
    """`given` holds the parts that have values, since a point where a side has none is left out."""

    sorts: Mapping[sp.Symbol, Any] = field(default_factory=dict)  # The reader has matched sorts to uses.
    given: tuple[sp.Basic, ...] = ()
    split: tuple[sp.Symbol, ...] = ()  # The symbols of which zero has been made a case apart.

    def fresh_vector(self, rows: sp.Expr, name: str = "u") -> tuple["Goal", sp.Symbol]:
        vector = sp.Dummy(name)
        entries = Domain("complex" if self.is_complex else "real")
        return replace(self, sorts={**self.sorts, vector: MatrixSort(rows, entries=entries)}), vector

    @property
    def is_complex(self) -> bool:
        domains = [*self.domains.values(), *(each for sort in self.sorts.values() for each in _domains(sort))]
        return any(domain.kind == "complex" for domain in domains) or sp.I in parts(self.left, self.right)

    def where(self, values: Mapping[sp.Basic, sp.Basic]) -> "Goal":
        """With symbols replaced everywhere."""
        return replace(
            self,
            left=substitute(self.left, values),
            right=substitute(self.right, values),
            hypotheses=tuple(substitute(each, values) for each in self.hypotheses),
            given=tuple(substitute(each, values) for each in self.given),
            sorts={name: _resized(sort, values) for name, sort in self.sorts.items()},
        )


def _domains(sort: Domain | Sort) -> Iterator[Domain]:
    if isinstance(sort, Domain):
        yield sort
    elif isinstance(sort, FunctionSort):
        yield from (domain for each in (*sort.arguments, sort.values) for domain in _domains(each))
    else:
        yield from _domains(sort.entries if isinstance(sort, MatrixSort) else sort.terms)


def _resized(sort: Domain | Sort, values: Mapping[sp.Basic, sp.Basic]) -> Any:
    if isinstance(sort, Domain):
        return sort
    if isinstance(sort, SequenceSort):
        return replace(sort, terms=_resized(sort.terms, values))
    if isinstance(sort, MatrixSort):
        return replace(sort, rows=substitute(sort.rows, values), columns=substitute(sort.columns, values))
    constants = {
        name: substitute(constant, values)
        for name in ("lipschitz", "smooth", "strongly_convex")
        if (constant := getattr(sort, name)) is not None
    }
    arguments = tuple(_resized(each, values) for each in sort.arguments)
    return replace(sort, arguments=arguments, values=_resized(sort.values, values), **constants)


def goal_of(statement: Statement) -> Goal:
    """The bound variables become distinct, so that no substitution can capture one."""
    numbers = count()
    left, right, *hypotheses = (
        _renamed(tree, numbers)
        for tree in (statement.left, statement.right, *conjuncts(statement.hypotheses))
    )
    known = informed(statement.domains)
    domains = {known[x]: domain for x, domain in statement.domains.items()}
    relations = [each for each in hypotheses if isinstance(each, sp.Rel)]
    given = (left, right, *(side for relation in relations for side in relation.args))
    goal = Goal(left, statement.relation, right, domains, hypotheses=tuple(hypotheses), given=given)
    return replace(goal, sorts=dict(statement.sorts)).where(known)


def _renamed(tree: sp.Basic, numbers: Iterator[int]) -> sp.Basic:
    done: dict[sp.Basic, sp.Basic] = {}

    def fresh(old: sp.Basic, **facts: bool) -> dict[sp.Basic, sp.Basic]:
        return {old: sp.Dummy(f"{old}_{next(numbers)}", **facts)}

    def visit(part: sp.Basic) -> sp.Basic:
        if part.args and part not in done and not isinstance(part, sp.IndexedBase):
            done[part] = rename(with_arguments(part, map(visit, part.args))) if names(part) else part
        return done.get(part, part)

    def rename(part: sp.Basic) -> sp.Basic:
        if isinstance(part, op.ForAll):
            for index in part.args[0]:
                part = substitute(part, fresh(index, integer=True))
        elif isinstance(part, op.Gradient) and part.args[1].is_Symbol:
            new = fresh(part.args[1])
            return op.Gradient(substitute(part.args[0], new), *new.values(), part.args[2])
        elif isinstance(part, sp.Subs):
            new = {old: each for x in part.args[1] for old, each in fresh(x).items()}
            return Substitution(substitute(part.args[0], new), sp.Tuple(*new.values()), part.args[2])
        elif isinstance(part, _BINDERS):
            body, *spans = part.args
            facts = {"real": True} if isinstance(part, sp.Integral | op.Extremum) else {"integer": True}
            for place, (variable, *ends) in enumerate(spans):
                new = fresh(variable, **facts)
                body, spans[:place] = substitute(body, new), [substitute(span, new) for span in spans[:place]]
                spans[place] = sp.Tuple(new[variable], *ends)
            return make(type(part), body, *spans)
        return part

    return visit(tree)


class Substitution(op.Operator):
    """`Subs`, which unlike SymPy's own can be rebuilt without being evaluated."""
