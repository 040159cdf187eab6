"""Instances of a problem that satisfy its hypotheses, from the smallest sizes up."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product

import sympy as sp
from flint import fmpq

from derivata.verify.judge.enclose import NoValue, Unsupported
from derivata.verify.judge.instances.arithmetic import HALF
from derivata.verify.judge.instances.hypotheses import Plan
from derivata.verify.judge.instances.instance import Choice, Instance
from derivata.verify.judge.instances.interpreter import Slot
from derivata.verify.judge.instances.matrices import STYLES, Sampler, Spread
from derivata.verify.judge.instances.membership import belongs
from derivata.verify.judge.instances.numbers import ONE, ZERO, from_sympy, is_exact
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.solving import Solver
from derivata.verify.judge.search.points.axis import rational_ends
from derivata.verify.judge.search.points.special import special_points
from derivata.verify.judge.search.screening import feasible_points
from derivata.verify.judge.trees import names, parts
from derivata.verify.judge.work import spend
from derivata.verify.language.statement import Statement

Sizes = tuple[int, ...]  # A value for each of the problem's integers.

_LARGEST_DIMENSION, _LONGEST = 4, 6  # Above the least; larger sizes are tried apart.
_REPAIRS, _MOST_LANDMARKS = 14, 40
_KINKED = (
    sp.Piecewise,
    sp.Abs,
    sp.Max,
    sp.Min,
    sp.Heaviside,
    sp.sign,
    sp.floor,
    sp.ceiling,
    sp.KroneckerDelta,
)


class Generator:
    """Draws instances. It remembers why the last could not be made, in `trouble`."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.random = problem, random.Random(seed)
        self.trouble = ""
        self._solvers: dict[Sizes, Solver | None] = {}
        self._scalars = self._scalar_solutions(seed)
        self._on_integers = [h for h in problem.hypotheses if names(h) <= set(problem.integers)]

    def _scalar_solutions(self, seed: int) -> list[dict[Slot, object]]:
        """Equations among numbers alone are left to the search for scalars, which solves more of them."""
        problem = self.problem
        free = set(problem.domains) - set(problem.integers)
        scalar = [h for h in problem.hypotheses if names(h) and names(h) <= free]
        if not any(isinstance(h, sp.Eq) for h in scalar):
            return []
        domains = {x: domain for x, domain in problem.domains.items() if any(x in names(h) for h in scalar)}
        statement = Statement(sp.S.Zero, "==", sp.S.Zero, domains, hypotheses=tuple(scalar))
        points = feasible_points(statement, 24, seed)
        found: list[dict[Slot, object]] = [
            {(x, ()): from_sympy(value) for x, value in point.items()} for point in points
        ]
        return [point for point in found if all(map(is_exact, point.values()))]

    def _axis(self, symbol: sp.Symbol, length: int) -> list[int]:
        """The first values of an integer, from its least or else outwards from 1."""
        domain = self.problem.domains[symbol]
        low, high = rational_ends(domain)
        start = int(low) if low is not None and low >= 0 else min(1, int(high)) if high is not None else 1
        values = (start + way * step for step in range(length) for way in (1, -1)[: 1 + (step > 0)])
        return [value for value in values if belongs(fmpq(value), domain)][:length]

    def sizes(self, most: int) -> list[Sizes]:
        """The first few of each largest size, those with distinct values ahead of the rest."""
        problem = self.problem
        axes = [
            self._axis(x, _LARGEST_DIMENSION if x in problem.dimensions else _LONGEST)
            for x in problem.integers
        ]
        found: list[Sizes] = []
        for level in range(max(map(len, axes), default=1)):
            ranks = [range(min(level + 1, len(axis))) for axis in axes]
            if len(axes) <= 4:
                shell = [each for each in product(*ranks) if max(each, default=0) == level]
            else:
                shell = [tuple(map(self.random.choice, ranks)) for _ in range(400)]
            self.random.shuffle(shell)
            tuples = [tuple(axis[k] for axis, k in zip(axes, each, strict=True)) for each in shell]
            tuples.sort(key=lambda each: (sum(value <= 1 for value in each), -len(set(each))))
            kept = list(islice(filter(self._is_possible, dict.fromkeys(tuples)), most))
            found += sorted(kept, key=lambda each: sum(map(abs, each)))
        return list(dict.fromkeys(found)) or self.large_sizes(8) or self.large_sizes(24)

    def large_sizes(self, size: int) -> list[Sizes]:
        """One integer at a time is about this far above its least, and then all are."""
        axes = [self._axis(x, size) for x in self.problem.integers]
        found = [
            tuple(
                axis[-1] if large in (place, None) else axis[min(1, len(axis) - 1)]
                for place, axis in enumerate(axes)
            )
            for large in (*range(len(axes)), None)
        ]
        found += [tuple(map(self.random.choice, axes)) for _ in range(300 if self._on_integers else 0)]
        return list(islice(filter(self._is_possible, dict.fromkeys(found)), len(axes) + 1))

    def landmarks(self, sizes: Sizes) -> Iterator[tuple[Sizes, dict[Slot, object]]]:
        """Values at and beside the kinks and jumps of those parts of the sides that hold numbers alone."""
        problem = self.problem
        numbers = set(problem.domains) - problem.dimensions
        sides = parts(problem.statement.left, problem.statement.right)
        marked = [x for x in sides if isinstance(x, _KINKED) and names(x) and names(x) <= numbers]
        domains = {x: problem.domains[x] for x in problem.domains if any(x in names(part) for part in marked)}
        for point in islice(special_points(marked, domains), _MOST_LANDMARKS if marked else 0):
            values = {x: from_sympy(value) for x, value in point.items()}
            if all(map(is_exact, values.values())):
                moved = tuple(int(values.pop(x, k)) for x, k in zip(problem.integers, sizes, strict=True))
                yield moved, {(x, ()): value for x, value in values.items()}

    def _choice(self, sizes: Sizes, spread: Spread = "small") -> Choice:
        values: dict[Slot, object] = {
            (x, ()): fmpq(size) for x, size in zip(self.problem.integers, sizes, strict=True)
        }
        return Choice(values, Sampler(self.random, spread))

    def _is_possible(self, sizes: Sizes) -> bool:
        spend(20)
        scope = Instance(self.problem, self._choice(sizes), {}).scope
        try:
            return all(map(scope.holds, self._on_integers))
        except NoValue:
            return False

    def solver(self, sizes: Sizes) -> Solver | None:
        if sizes not in self._solvers:
            try:
                plan = Plan(Instance(self.problem, self._choice(sizes), {}))
                self._solvers[sizes] = Solver(self.problem, plan, self.random)
            except NoValue as error:
                self._solvers[sizes], self.trouble = None, str(error)
        return self._solvers[sizes]

    def draw(
        self,
        sizes: Sizes,
        spread: Spread,
        special: bool | str = False,
        given: Mapping[Slot, object] | None = None,
    ) -> Instance | None:
        """If `special`, some matrices and sequences are of the kinds that make inequalities tight.

        The name of a style gives all of them that style.
        """
        if (solver := self.solver(sizes)) is None:
            return None
        choice, generator = self._choice(sizes, spread), self.random
        if isinstance(special, str):
            choice = replace(choice, styles=dict.fromkeys(self.problem.sorts, special))
        elif special:
            common = generator.choice(["constant", "one entry", generator.choice([*STYLES])])
            styles = {
                x: generator.choice(["", common, common, generator.choice([*STYLES])])
                for x in self.problem.sorts
            }
            choice = replace(choice, styles=styles)
        if self.problem.has_tails:
            constrained = any(slot[1] for case in solver.plan.cases if case.indices for slot in case.reads)
            choice = replace(choice, ratio=ONE if constrained else generator.choice((ZERO, ZERO, HALF, ONE)))
        if self._scalars:
            choice = choice.changed(generator.choice(self._scalars))
        choice = choice.changed(given or {})
        try:
            for name in self.problem.functions:
                solver.instance(choice).drawn((name, ()))
            return solver.settle(choice, _REPAIRS)
        except Unsupported as error:
            self.trouble = str(error)
        except NoValue:
            pass
        return None
