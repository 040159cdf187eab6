"""Instances as scalar statements, for claims with limits, extrema or random variables."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import sympy as sp
from flint import ctx

from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.instances.conditions import condition
from derivata.verify.judge.instances.generation import Generator
from derivata.verify.judge.instances.hypotheses import Plan
from derivata.verify.judge.instances.instance import Instance
from derivata.verify.judge.instances.matrices import Spread
from derivata.verify.judge.instances.numbers import BITS, entries, to_sympy
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.trial import sides
from derivata.verify.judge.instances.witness import described, with_entry
from derivata.verify.judge.trees import conjuncts, names
from derivata.verify.language.statement import Statement

_FIRST: tuple[tuple[Spread, bool], ...] = (("small", False), ("generic", False))
_ROUNDS: tuple[tuple[Spread, bool], ...] = (("small", True), ("generic", False), ("wild", False))
_MOST_ROUNDS = 12


@dataclass(frozen=True)
class Expansion:
    """Sizes, entries and functions are fixed. Numbers that no hypothesis ties to them are still symbols.

    A random vector has become scalar variables, whose laws the statements carry.
    """

    instance: Instance
    entries: dict[tuple[int, ...], Statement]  # For each entry of the relation, by its place.

    def statements(self) -> list[Statement]:
        return list(self.entries.values())

    def witness(self, found: Witness, failed: Statement | None = None) -> Witness:
        """The witness of the claim, from that of one of the statements."""
        place = next((place for place, each in self.entries.items() if each is failed), ())
        with ctx.workprec(BITS):
            return described(self.instance, with_entry(found, *sides(self.instance), place))


def expansions(statement: Statement, seed: int = 0) -> Iterator[Expansion]:
    """Distinct expansions, smallest sizes first. Those at which a side has no value are left out."""
    generator = Generator(Problem(statement, keeps_numbers=True), seed)
    sizes = generator.sizes(most=2)
    first = ((each, *kind) for each in sizes for kind in _FIRST)
    later = ((each, *kind) for kind in _ROUNDS * _MOST_ROUNDS for each in sizes)
    seen: list[list[Statement]] = []
    for size, spread, special in chain(first, later):
        try:
            with ctx.workprec(BITS):
                instance, solver = generator.draw(size, spread, special), generator.solver(size)
                found = instance and solver and Expansion(instance, _statements(instance, solver.plan))
        except NoValue:
            continue
        if found and found.statements() not in seen:
            seen.append(found.statements())
            yield found


def _statements(instance: Instance, plan: Plan) -> dict[tuple[int, ...], Statement]:
    problem, statement = instance.problem, instance.problem.statement
    left, right = sides(instance)
    cases = plan.cases_of(problem.passed_on)
    hypotheses = tuple(conjuncts([condition(case.scope(instance), case.condition) for case in cases]))
    limit = statement.limit and replace(statement.limit, point=instance.expand(statement.limit.point))
    parameters = [tree for law in instance.laws.values() for tree in law.parameters]
    places = list(np.ndindex(left.shape)) if isinstance(left, np.ndarray) else [()]
    found = {}
    for place, *pair in zip(places, entries(left), entries(right), strict=True):
        one, other = map(to_sympy, pair)
        used = names(sp.Tuple(one, other, *hypotheses, *parameters)) | ({limit.symbol} if limit else set())
        domains = {x: domain for x, domain in problem.domains.items() if x in used}
        found[place] = Statement(one, statement.relation, other, domains, instance.laws, limit, hypotheses)
    return found
