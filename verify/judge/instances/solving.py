"""Change a choice of values until it satisfies the hypotheses.

An equation is solved exactly for some unknown in which it is linear. An inequality that fails is moved to
its boundary in the same way, or its values are scaled or drawn again.
"""

import random
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp
from flint import fmpq, fmpq_mat

from derivata.derivations.domain import REAL
from derivata.verify.judge.enclose import NoValue, Undefined
from derivata.verify.judge.instances import linear_algebra as la
from derivata.verify.judge.instances.arithmetic import Arithmetic
from derivata.verify.judge.instances.hypotheses import Case, Plan
from derivata.verify.judge.instances.instance import Choice, Instance
from derivata.verify.judge.instances.interpreter import Slot
from derivata.verify.judge.instances.matrices import STYLES
from derivata.verify.judge.instances.membership import belongs, directions
from derivata.verify.judge.instances.numbers import (
    ZERO,
    Dual,
    Gaussian,
    NotLinear,
    Number,
    Variation,
    array,
    as_ball,
    entries,
    is_zero,
    split,
)
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.trees import entry_domain
from derivata.verify.judge.work import spend

_UNKNOWNS_TRIED = 8
_PARTS = Arithmetic(symbolic=False)


class Solver:
    """Makes instances at one set of sizes."""

    def __init__(self, problem: Problem, plan: Plan, generator: random.Random) -> None:
        self.problem, self.plan, self._generator = problem, plan, generator

    def instance(self, choice: Choice) -> Instance:
        return Instance(self.problem, choice, self.plan.rules)

    def settle(self, choice: Choice, repairs: int = 0) -> Instance | None:
        """An instance near the choice that certainly satisfies the hypotheses.

        `repairs` is the number of changes in a row that may fail to bring it closer.
        """
        instance, broken = self._solved(choice)
        failures = 0
        while broken and failures < repairs:
            failures += 1
            try:
                other, still = self._solved(self._repaired(instance, broken[0]))
            except NoValue:
                continue
            if len(still) <= len(broken):
                failures *= len(still) == len(broken)
                instance, broken = other, still
        return None if broken else instance

    def _solved(self, choice: Choice) -> tuple[Instance, list[Case]]:
        instance = self.instance(choice)
        solved: set[Case] = set()
        for place, equation in enumerate(self.plan.equations):
            if self._holds(instance, equation, solved):
                continue
            for unknowns in islice(self._unknowns(instance, equation), _UNKNOWNS_TRIED):
                touched = [e for e in self.plan.equations if self._touches(e, unknowns)]
                earlier = [e for e in touched if e in self.plan.equations[: place + 1]]
                groups = [touched] if touched == earlier else [touched, earlier]
                found = next(((c, g) for g in groups if (c := self._solve(instance, g, unknowns))), None)
                if found:
                    instance = self.instance(found[0])
                    solved = (solved - set(touched)) | set(found[1])
                    break
        return instance, [case for case in self.plan.cases if not self._holds(instance, case, solved)]

    def _touches(self, case: Case, unknowns: list[tuple[Slot, Any]]) -> bool:
        sources = set(self.plan.sources(case.reads))
        return any(
            slot in sources or (slot[0] in self.problem.functions and (slot[0], ()) in sources)
            for slot, _ in unknowns
        )

    def _holds(self, instance: Instance, case: Case, solved: set[Case]) -> bool:
        """With irrational values, an equation that was solved for holds although no enclosure can show it."""
        try:
            if case in self.plan.defining:
                instance.read(self.plan.defining[case])
                return True
            if case in solved:
                return all(as_ball(gap).contains(0) for gap in _gaps(instance, case))
            return case.scope(instance).holds(case.condition)
        except NoValue:
            return False

    def _coordinates(self, instance: Instance, slot: Slot) -> list[tuple[Slot, Any]]:
        name = slot[0]
        if name in self.problem.functions:
            places = np.ndindex(len(instance.drawn(slot)), len(instance.free_terms(name)))
            return [((name, place), fmpq(1)) for place in places]
        sort = self.problem.sort_of(name)
        if entry_domain(sort).kind == "integer":
            return []
        return [(slot, change) for change in directions(sort, instance.drawn(slot))]

    def _unknowns(self, instance: Instance, case: Case) -> Iterator[list[tuple[Slot, Any]]]:
        """Sets of coordinates: those of a whole symbol, then of one term, then of all, then single ones."""
        sources = self.plan.sources(case.reads)
        try:
            of = {slot: self._coordinates(instance, slot) for slot in sources}
            related = self.plan.sources(frozenset().union(*(e.reads for e in self.plan.equations)))
            symbols = list(dict.fromkeys(name for name, _ in sources))
            self._generator.shuffle(symbols)
            symbols.sort(key=lambda name: name not in self.problem.functions)
            sets = [
                [each for slot in related if slot[0] == name for each in self._coordinates(instance, slot)]
                for name in symbols
            ]
        except NoValue:
            return
        everything = [each for slot in sources for each in of[slot]]
        sets += [*[of[slot] for slot in reversed(sources) if slot[1]][:2], everything]
        sets += [[each] for each in self._generator.sample(everything, min(3, len(everything)))]
        yield from filter(None, sets)

    def _solve(
        self, instance: Instance, cases: list[Case], unknowns: list[tuple[Slot, Any]]
    ) -> Choice | None:
        key = (tuple(cases), tuple(slot for slot, _ in unknowns))
        if key in self.plan.not_linear:
            return None
        variation = Variation(linear=True)

        def moved(steps: list[Number]) -> dict[Slot, Any]:
            values = {slot: instance.drawn(slot) for slot, _ in unknowns}
            for (slot, change), step in zip(unknowns, steps, strict=True):
                spend(4 * getattr(change, "size", 1))
                values[slot] = values[slot] + change * step
            return values

        try:
            steps = [Dual(ZERO, {k: fmpq(1)}, variation) for k in range(len(unknowns))]
            varied = self.instance(instance.choice.changed(moved(steps)))
            rows = [split(gap, variation) for case in cases for gap in _real_gaps(varied, case)]
        except NotLinear:
            self.plan.not_linear.add(key)
            return None
        except NoValue:
            return None
        drawn = {
            slot: value for slot, value in varied.choice.values.items() if slot not in instance.choice.values
        }
        slopes = array([[row.get(k, ZERO) for k in range(len(unknowns))] for _, row in rows])
        if not all(type(slope) is fmpq for slope in slopes.flat):
            return None
        order = list(range(len(unknowns)))
        if unknowns[0][0][0] not in self.problem.functions:
            self._generator.shuffle(order)
        for solution in _solutions(slopes, [-value for value, _ in rows], order):
            values = moved(solution)
            if all(map(self._is_allowed, values.items())):
                return instance.choice.changed(drawn | values)
        return None

    def _is_allowed(self, item: tuple[Slot, Any]) -> bool:
        """Zero solves every homogeneous equation and shows nothing, so it must be drawn, not solved for."""
        (name, _), value = item
        if name in self.problem.functions:
            return belongs(value, REAL)
        trivial = isinstance(value, np.ndarray) and all(map(is_zero, value.flat))
        return belongs(value, self.problem.sort_of(name)) and not (trivial and self._generator.random() < 0.9)

    def _repaired(self, instance: Instance, case: Case) -> Choice:
        generator, choice = self._generator, instance.choice
        sources = self.plan.sources(case.reads)
        if not sources:
            raise Undefined("a hypothesis fails whatever is chosen")
        slot = generator.choice(sources)
        is_order = isinstance(case.condition, sp.Rel) and not isinstance(case.condition, sp.Eq | sp.Ne)
        if is_order and slot[0] not in self.problem.functions:
            coordinates = self._coordinates(instance, slot)
            to_boundary = coordinates and case.condition.rel_op in ("<=", ">=") and generator.random() < 0.5
            if to_boundary and (solved := self._solve(instance, [case], [generator.choice(coordinates)])):
                return solved
            factor = fmpq(2) ** generator.choice((-1, -1, -2, -2, -3, -4, -6, 1, 2, 3, 5))
            value = instance.drawn(slot) * (factor if generator.random() < 0.85 else -1)
            if belongs(value, self.problem.sort_of(slot[0])) and generator.random() < 0.7:
                return choice.changed({slot: value})
        style = generator.choice(["", "orthonormal", *STYLES])
        return choice.changed({slot: instance.draw(slot, choice.sampler, style)})


def _gaps(instance: Instance, case: Case) -> list[Number]:
    left, right = map(case.scope(instance).value, case.condition.args)
    return entries(left - right)


def _real_gaps(instance: Instance, case: Case) -> Iterator[Number]:
    for gap in _gaps(instance, case):
        numbers = [gap.value, *gap.slopes.values()] if type(gap) is Dual else [gap]
        yield from (_PARTS.real(gap), _PARTS.imag(gap)) if Gaussian in map(type, numbers) else (gap,)


def _solutions(slopes: np.ndarray, targets: list[Number], order: list[int]) -> Iterator[list[Number]]:
    """Of slopes*x = targets: one that moves few unknowns, the first in `order`, and then the shortest."""
    spend(20 + 6 * slopes.size)
    if (few := _eliminate(slopes[:, order], targets)) is None:
        return
    yield [few[order.index(k)] for k in range(len(order))]
    if (weights := _eliminate(la.product(slopes, slopes.T), targets)) is not None:
        yield entries(la.product(array([weights]), slopes))


def _eliminate(matrix: np.ndarray, targets: list[Number]) -> list[Number] | None:
    """The targets may be irrational, so the row operations are found apart from them."""
    rows, columns = matrix.shape
    spend(3 * rows * (rows + columns))
    reduced = fmpq_mat(np.hstack([matrix, la.identity(rows)]).tolist()).rref()[0].tolist()
    solution = [ZERO] * columns
    for row in reduced:
        value = sum(
            (weight * target for weight, target in zip(row[columns:], targets, strict=True) if weight), ZERO
        )
        pivot = next((column for column in range(columns) if row[column]), None)
        if pivot is not None:
            solution[pivot] = value
        elif not is_zero(value):
            return None
    return solution
