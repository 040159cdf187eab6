"""A few fixed points or instances, at which hundreds of variants of one claim are compared cheaply.

Nothing here decides anything: it only chooses the variants that the judge is asked about.
"""

import math
import random
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import cycle, islice
from operator import add, mul
from typing import Any

import numpy as np
import sympy as sp
from flint import acb

from derivata.derivations.domain import Domain
from derivata.verify.judge.asymptotics.statements import with_operators
from derivata.verify.judge.enclose import Enclosure, NoValue
from derivata.verify.judge.forms.optimum import Optimum
from derivata.verify.judge.instances import numbers
from derivata.verify.judge.instances.instance import Instance
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.search import Search
from derivata.verify.judge.probability.finite import finite_instances, is_unspecified
from derivata.verify.judge.probability.reduction import OPERATORS, Reduction
from derivata.verify.judge.probability.vectors import without_vectors
from derivata.verify.judge.search.feasible.region import Region
from derivata.verify.judge.search.hypotheses import satisfies
from derivata.verify.judge.search.screening import feasible_points
from derivata.verify.judge.search.sides import side_at
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import is_structured, parts, with_arguments
from derivata.verify.judge.work import SECOND, Budget, guarded, spend
from derivata.verify.language.operators import Extremum
from derivata.verify.language.statement import BigO, LittleO, Statement

BITS = 96
COUNT = 7
_NEARNESS = (6, 12)  # Powers of two: how closely the two probes of an order term approach its limit.
_EXTREME = 16  # Further probes of an inequality, many of whose variants hold at points of modest size.
_DENOMINATOR = 97  # At simpler points, unrelated formulas often agree.
_PER_VALUE = SECOND // 4

Point = dict[sp.Symbol, sp.Expr]
Quantity = Any  # A ball, or an array of them.


class Probe:
    """The values of trees at one place. Variants share most of their parts, so each is worked out once."""

    def __init__(self, point: Point, instance: Instance | None = None) -> None:
        self.point, self._instance = point, instance
        self._known: dict[sp.Basic, Quantity | None] = {}

    def value(self, expr: sp.Expr) -> Quantity | None:
        if expr not in self._known:
            spend(15)
            self._known[expr] = self._value(expr)
        return self._known[expr]

    def approaching(self, statement: Statement) -> "tuple[Probe, Probe] | None":
        """The same place, but for the variable of the limit, which is near its point and then nearer."""
        assert statement.limit is not None
        x, target = statement.limit.symbol, replaced(statement.limit.point, self.point)
        way = -1 if statement.limit.side == "-" or target == statement.domains[x].high else 1
        far, near = (
            sp.sign(target) * 2**k if target.is_infinite else target + sp.Rational(way, 2**k)
            for k in _NEARNESS
        )
        if (old := self._instance) is None:
            return Probe(self.point | {x: far}), Probe(self.point | {x: near})
        # An integer would be a size, or the length of a sum.
        if statement.domains[x].kind == "integer" or not far.is_Rational or (x, ()) in old.rules:
            return None
        gaps(
            self, old.problem.statement.left, old.problem.statement.right
        )  # Values are drawn when first read.
        choices = (old.choice.changed({(x, ()): numbers.from_sympy(each)}) for each in (far, near))
        one, other = (Probe({}, Instance(old.problem, choice, old.rules)) for choice in choices)
        return one, other

    def _value(self, expr: sp.Expr) -> Quantity | None:
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
            values: list[Quantity] = [self.value(arg) for arg in expr.args]
            if any(each is None for each in values):
                return None
            if expr.is_Pow:
                return values[0] ** int(expr.exp)
            return reduce(add if expr.is_Add else mul, sorted(values, key=lambda x: isinstance(x, acb)))
        with Budget(_PER_VALUE):
            if self._instance is None:
                return _ball(side_at(expr, self.point, BITS))
            try:
                found = numbers.each_entry(_entry, self._instance.scope.value(expr))
            except NoValue:
                return None
            return None if any(each is None for each in numbers.entries(found)) else found
        return None


def _ball(side: object) -> acb | None:
    return side.ball if isinstance(side, Enclosure) and side.ball.is_finite() else None


def _entry(number: Any) -> acb | None:
    if numbers.is_open(number):
        return _ball(side_at(numbers.to_sympy(number), {}, BITS))
    return numbers.as_ball(number)


class Probes:
    """The probes of a statement. Those of an order term come in `pairs`, the second nearer its limit."""

    def __init__(self, statement: Statement, witness: Point, seed: int) -> None:
        if is_unspecified(statement):
            statement = list(islice(finite_instances(statement), 2))[-1].statement
        self._statement = statement
        self._means: dict[sp.Basic, sp.Basic] = {}
        lowered = replace(
            statement,
            left=self.lowered(statement.left),
            right=self.lowered(statement.right),
            hypotheses=tuple(map(self.lowered, statement.hypotheses)),
            random={},
        )
        self.generic: list[Probe] = []
        self.special: list[Probe] = []  # Where the claim is known to fail, or simple points.
        self.pairs: list[tuple[Probe, Probe]] = []
        if is_structured(lowered):
            with Budget(SECOND // 2):
                self._draw_instances(lowered, seed)
        else:
            self._draw_points(lowered, witness, seed)
        self.generic = self.generic or self.special

    def keep_affordable(self, left: sp.Expr, right: sp.Expr) -> None:
        """Work out the claim's own sides, on which variants build, and drop the probes not reached."""
        reached = []
        with Budget(SECOND):
            for probe in (
                *sum(self.pairs, ()),
                *self.generic[:3],
                *self.special[:1],
                *self.generic,
                *self.special,
            ):
                reached += [probe] if gaps(probe, left, right) is not None or probe in self.special else []
        self.generic, self.special = (
            [x for x in each if x in reached] for each in (self.generic, self.special)
        )

    def lowered(self, expr: sp.Basic) -> sp.Basic:
        """With means in closed form, and limits and extrema as operators that have values."""
        if not (self._statement.random or expr.has(Extremum, sp.Limit)):
            return expr
        if isinstance(expr, tuple(OPERATORS)):
            if expr not in self._means:
                self._means[expr] = guarded(SECOND, self._mean, expr) or expr
            return self._means[expr]
        args = [self.lowered(arg) for arg in expr.args]
        found = expr if all(map(lambda new, old: new is old, args, expr.args)) else with_arguments(expr, args)
        if isinstance(found, sp.Limit) and not is_structured(self._statement):
            with suppress(NoValue):
                return with_operators(Statement(found, "==", sp.S.Zero, self._statement.domains)).left
        return Optimum.of(found) if isinstance(found, Extremum) else found

    def _mean(self, expr: sp.Expr) -> sp.Expr:
        reduction = Reduction(
            without_vectors(replace(self._statement, left=expr, right=sp.S.Zero, hypotheses=()))
        )
        return reduction.plain(reduction.statement.left)

    def _draw_instances(self, statement: Statement, seed: int) -> None:
        orders = {
            x: x.args[0] for x in parts(statement.left, statement.right) if isinstance(x, BigO | LittleO)
        }
        left, right = (replaced(side, orders) for side in (statement.left, statement.right))
        problem = Problem(replace(statement, left=left, right=right, limit=None))
        if problem.needs_judge:
            return
        search = Search(problem, seed)
        # Many slips do not show in one dimension.
        sizes = [each for each in search.sizes if min(each, default=2) > 1][:3] or search.sizes
        for each in islice(cycle(sizes), 2 * COUNT):
            if len(self.generic) < COUNT and (instance := search.generator.draw(each, "generic")):
                self.generic.append(Probe({}, instance))
        if orders:
            self.pairs = [pair for probe in self.generic[:2] if (pair := probe.approaching(statement))]
            self.generic = self.generic if self.pairs else []
            return
        search.glance(SECOND // 20)
        self.special += [Probe({}, search.failure.instance)] if search.failure else []
        for place, each in enumerate(islice(cycle(search.sizes), _EXTREME * (statement.relation != "=="))):
            instance = search.generator.draw(each, "wild" if place % 2 else "small", place % 4 > 1)
            self.special += [Probe({}, instance)] if instance else []

    def _draw_points(self, statement: Statement, witness: Point, seed: int) -> None:
        generator = random.Random(seed)
        region = Region(statement.domains, statement.hypotheses, seed)
        with Budget(SECOND // 2):
            for _ in range(3 * COUNT if statement.domains else 1):
                point = {x: _typical(domain, generator) for x, domain in statement.domains.items()}
                if len(self.generic) < COUNT:
                    self.generic += [Probe(each) for each in region.points_near(point)[:1]]
        if statement.limit and any(
            isinstance(x, BigO | LittleO) for x in parts(statement.left, statement.right)
        ):
            self.pairs = [pair for probe in self.generic[:2] if (pair := probe.approaching(statement))]
            return
        known = [
            {**each, **witness} for each in [probe.point for probe in self.generic[:1]] or [{}] if witness
        ]
        self.special = [Probe(each) for each in known if satisfies(statement.hypotheses, each)]
        self.special += map(Probe, feasible_points(statement, COUNT, seed, SECOND // 10))
        with Budget(SECOND // 10):
            for _ in range(2 * _EXTREME * (statement.relation != "==") * bool(statement.domains)):
                scale = sp.Integer(4) ** generator.randint(-4, 4)
                point = {x: _extreme(domain, scale, generator) for x, domain in statement.domains.items()}
                self.special += map(Probe, region.points_near(point)[:1])


def _typical(domain: Domain, generator: random.Random) -> sp.Expr:
    """A point of modest size, well inside a domain."""
    share = sp.Rational(generator.randrange(9, _DENOMINATOR - 8), _DENOMINATOR)
    if domain.kind == "complex":
        return 4 * share - 2 + sp.I * (4 * sp.Rational(generator.randrange(_DENOMINATOR), _DENOMINATOR) - 2)
    reach = 7 if domain.kind == "integer" else 3
    low = domain.low if domain.low.is_finite else sp.Min(domain.high - reach, -reach + 1)
    high = domain.high if domain.high.is_finite else sp.Max(low + reach, reach)
    if domain.kind == "integer":
        return sp.Integer(low + sp.ceiling(share * min(high - low, reach)))
    return low + share * (high - low)


def _extreme(domain: Domain, scale: sp.Expr, generator: random.Random) -> sp.Expr:
    """A point of about that size, or as near to an end of the domain."""
    typical = _typical(domain, generator)
    ends = [end for end in (domain.low, domain.high) if end.is_finite] or [sp.S.Zero]
    end = generator.choice(ends)
    if domain.kind == "integer":
        return sp.Min(typical + scale, domain.high) if scale > 1 and scale < 100 else typical
    return end + (typical - end) * (min(scale, 1 / scale) if len(ends) == 2 else scale)


def gaps(probe: Probe, left: sp.Expr, right: sp.Expr) -> list[tuple[acb, float]] | None:
    """Of each entry, left - right and the size against which that is measured."""
    one, other = probe.value(left), probe.value(right)
    if one is None or other is None or np.shape(one) != np.shape(other):
        return None
    pairs = zip(numbers.entries(one), numbers.entries(other), strict=True)
    found = [(a - b, float(a.abs_upper() + b.abs_upper())) for a, b in pairs]
    return found if all(gap.is_finite() for gap, _ in found) else None


def is_negligible(gap: acb, size: float) -> bool:
    return gap.contains(0) or (math.isfinite(size) and float(gap.abs_upper()) < 1e-9 * size)
