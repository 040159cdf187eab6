"""What the search needs to know of a statement before any instance of it is made."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.judge.instances.functions import requirements
from derivata.verify.judge.trees import conjuncts, make, name_of, names, parts, trees_of
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import FunctionSort, MatrixSort, SequenceSort, parameters
from derivata.verify.language.statement import BigO, LittleO, Statement


class Problem:
    """A statement's symbols and hypotheses, sorted by how an instance deals with them."""

    def __init__(self, statement: Statement, keeps_numbers: bool = False) -> None:
        self.statement = statement
        trees = trees_of(statement)
        self._parts = list(parts(*trees))
        used = frozenset().union(*map(names, trees))
        self.random = {sp.Symbol(key.name): key for key in statement.random}
        self.sorts = {x: sort for x, sort in statement.sorts.items() if x in used and x not in self.random}
        self.constants = set().union(*map(parameters, self.sorts.values()))
        self.domains = {x: domain for x, domain in statement.domains.items() if x in used | self.constants}
        self.functions = {f: sort for f, sort in self.sorts.items() if isinstance(sort, FunctionSort)}
        approached = {statement.limit.symbol} if statement.limit else set()
        self.integers = [x for x, d in self.domains.items() if d.kind == "integer" and x not in approached]

        # Limits, extrema and expectations need the whole judge, which searches the scalars better too.
        beyond = (sp.Limit, BigO, LittleO, op.Extremum)
        self.needs_judge = (
            keeps_numbers or bool(self.random) or any(isinstance(part, beyond) for part in self._parts)
        )
        hypotheses = list(conjuncts(statement.hypotheses))
        hypotheses += [each for sort in self.functions.values() for each in requirements(sort)]
        tied = self.constants.union(
            self.integers,
            *(names(h) for h in hypotheses if names(h) & set(self.sorts) and not names(h) & set(self.random)),
        )
        self.kept = (set(self.domains) - tied) | approached if self.needs_judge else set()
        self.passed_on = [h for h in hypotheses if names(h) & self.kept.union(self.random)]
        self.hypotheses = [h for h in hypotheses if h not in self.passed_on]
        self.hypotheses += self._differentiated()

    def sort_of(self, name: sp.Symbol) -> Domain | MatrixSort:
        """Of a symbol, of a term of a sequence, or of a value of a function."""
        sort = self.sorts.get(name) or self.domains[name]
        return (
            sort.terms
            if isinstance(sort, SequenceSort)
            else sort.values
            if isinstance(sort, FunctionSort)
            else sort
        )

    @cached_property
    def is_symbolic(self) -> bool:
        """Whether an instance leaves operators, whose enclosures are better for exact constants."""
        return (
            self.needs_judge
            or any(self._unbounded(sp.Sum | sp.Product))
            or any(isinstance(part, sp.Integral) for part in self._parts)
        )

    @cached_property
    def has_tails(self) -> bool:
        """Whether infinitely many terms of a sequence matter."""
        return any(series.has(sp.Indexed) for series in self._unbounded(sp.Sum | sp.Product))

    @cached_property
    def needs_decay(self) -> bool:
        return any(integral.has(op.Apply) for integral in self._unbounded(sp.Integral))

    def _unbounded(self, kind: Any) -> Iterator[sp.Basic]:
        for part in self._parts:
            if isinstance(part, kind) and any(span.has(sp.oo, -sp.oo) for span in part.args[1:]):
                yield part

    @cached_property
    def dimensions(self) -> set[sp.Symbol]:
        """The integers that are sizes of matrices."""
        sizes = [part for part in self._parts if isinstance(part, op.Identity | op.Zeros | op.Ones)]
        return self.constants.union(*map(names, sizes)) & set(self.integers)

    @cached_property
    def has_matrices(self) -> bool:
        """Whether something grows in its rows and in its columns with the sizes."""
        shapes = [(x.rows, x.columns) for x in map(self.sort_of, self.sorts) if isinstance(x, MatrixSort)]
        is_square = any(isinstance(part, op.Identity) and names(part) for part in self._parts)
        return is_square or any(all(map(names, shape)) for shape in shapes)

    @cached_property
    def differential_equations(self) -> list[tuple[sp.Eq, sp.Symbol]]:
        """The hypotheses that read like laws of motion, each with its variable."""
        found = []
        for equation in self.hypotheses:
            if isinstance(equation, sp.Eq) and equation.has(op.Apply):
                slopes = [part for part in parts(equation) if isinstance(part, sp.Derivative)]
                variables = dict.fromkeys(span[0] for slope in slopes for span in slope.args[1:])
                is_stationary_point = len(slopes) == 1 and slopes[0] in equation.args and 0 in equation.args
                found += [(equation, t) for t in variables if t in self.domains and not is_stationary_point]
        return found

    def _differentiated(self) -> list[sp.Basic]:
        """A differential equation is meant near the point too, so a witness satisfies its derivatives."""
        sides = (self.statement.left, self.statement.right) if self.differential_equations else (sp.S.One,)
        depth = min(max(map(_order, sides)), 4)
        found = []
        for equation, t in self.differential_equations:
            for order in range(1, depth - _order(equation) + 1):
                slopes = [make(sp.Derivative, side, sp.Tuple(t, order)) for side in equation.args]
                found.append(make(sp.Eq, *slopes))
        return found

    @cached_property
    def leaves_the_point(self) -> bool:
        """Whether a hypothesis on a function holds at one point, and was probably meant of every point."""
        sides = (self.statement.left, self.statement.right)
        integrated = {span[0] for x in parts(*sides) if isinstance(x, sp.Integral) for span in x.args[1:]}
        if any(
            isinstance(x, op.Apply) and x.free_symbols & integrated
            for x in _outside_integrals(self.hypotheses)
        ):
            return True
        if self._assumes_elsewhere() or self._extends_a_functional_equation():
            return True
        varied = {span[0] for x in parts(*sides) if isinstance(x, sp.Derivative) for span in x.args[1:]}
        if any(_relates_functions(each, t) for each in self.hypotheses for t in varied):
            return True
        equations = [equation for equation, _ in self.differential_equations]
        equations += filter(_is_differential_inequality, self.hypotheses)
        governed = {part for part in parts(*equations) if isinstance(part, op.Apply)}
        functions = {call.args[0] for call in governed}
        return any(
            (isinstance(part, op.Apply) and part.args[0] in functions and part not in governed)
            or (isinstance(part, sp.Integral) and not functions.isdisjoint(names(part)))
            for part in parts(*sides)
            if not _is_composite(part)
        )

    def _assumes_elsewhere(self) -> bool:
        """Whether a function is constrained at a number that neither the claim nor an equation places."""
        placing = [each for each in self.hypotheses if isinstance(each, sp.Eq) and each.lhs.is_Symbol]
        placed = sp.Tuple(self.statement.left, self.statement.right, *placing).free_symbols
        calls = [x for x in _outside_integrals(self.hypotheses) if isinstance(x, op.Apply)]
        return any(x in self.domains and x not in placed for call in calls for x in call.free_symbols)

    def _extends_a_functional_equation(self) -> bool:
        """Whether an equation such as f(x + 1) == x*f(x) is assumed, and the claim calls f somewhere else."""
        assumed = {x for x in parts(*self.hypotheses) if isinstance(x, op.Apply)}
        others = {x for x in parts(self.statement.left, self.statement.right) if isinstance(x, op.Apply)}
        return any(
            one.args[0] == other.args[0]
            and not self.domains.keys().isdisjoint(one.free_symbols & other.free_symbols)
            and any(call.args[0] == one.args[0] for call in others - assumed)
            for equation in self.hypotheses
            if isinstance(equation, sp.Eq)
            for one, other in combinations(equation.atoms(op.Apply), 2)
        )

    def is_sequence(self, term: sp.Basic) -> bool:
        return isinstance(term, sp.Indexed) and name_of(term) in self.sorts


def _outside_integrals(trees: Sequence[sp.Basic]) -> Iterator[sp.Basic]:
    for tree in trees:
        if not isinstance(tree, sp.Integral | sp.Subs):
            yield tree
            yield from _outside_integrals(tree.args)


def _relates_functions(hypothesis: sp.Basic, t: sp.Symbol) -> bool:
    """Whether it is an equation in values at t that does more than give one of them, as f(t) == 0 does."""
    if not isinstance(hypothesis, sp.Eq) or hypothesis.has(sp.Derivative):
        return False
    moving = [side for side in hypothesis.args if t in side.free_symbols]
    gives_a_value = len(moving) == 1 and isinstance(moving[0], op.Apply)
    return not gives_a_value and any(isinstance(x, op.Apply) and t in names(x) for x in parts(*moving))


def _is_differential_inequality(hypothesis: sp.Basic) -> bool:
    is_bound = isinstance(hypothesis, sp.Lt | sp.Le | sp.Gt | sp.Ge)
    return is_bound and any(isinstance(x, sp.Derivative) for x in _outside_integrals([hypothesis]))


def _is_composite(part: sp.Basic) -> bool:
    """Whether it is a function of the governed ones, as a potential is of a position."""
    return isinstance(part, op.Apply) and any(argument.has(op.Apply) for argument in part.args[1:])


def _order(expr: sp.Basic) -> int:
    """How many times over a part of it is differentiated."""
    inner = max(map(_order, expr.args), default=0) if expr.has(sp.Derivative) else 0
    spans = expr.args[1:] if isinstance(expr, sp.Derivative) else ()
    return inner + sum(int(order) for _, order in spans if order.is_Integer)
