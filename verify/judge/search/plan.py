"""The one search for a counterexample: which points are tried, in what order, and at what cost."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import sympy as sp

from derivata.verify.judge.asymptotics.question import Tends
from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.search.comparison import certify
from derivata.verify.judge.search.diagnosis import refutation
from derivata.verify.judge.search.hypotheses import satisfies
from derivata.verify.judge.search.points import Point, contains, lattice_points, sample_points
from derivata.verify.judge.search.points.alignment import aligned_points
from derivata.verify.judge.search.points.sampling import corner_points, in_turn, lattice_size, remote_points
from derivata.verify.judge.search.points.special import jump_points, lengths_past_landmarks, special_points
from derivata.verify.judge.search.singularities import counters
from derivata.verify.judge.search.slack import SlackSearch
from derivata.verify.judge.search.survey import Survey
from derivata.verify.judge.search.windows import window_points
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language.statement import Statement

_MOST_INTEGERS = 6000
_LONGEST_SUM = 300  # The largest sampled value of a symbol that sets how many terms a sum has.


@dataclass(frozen=True)
class _Effort:
    """How hard to work in the standard profile. Budgets bound what the counts of points do not."""

    bits: int
    digits: int
    first_points: int
    more_points: int
    point_units: float
    sweep_units: float
    deep_units: float


# By how deeply integrals and infinite series are nested.
_EFFORTS = (
    _Effort(256, 50, 30, 240, 3 * SECOND, 0.6 * SECOND, 0.3 * SECOND),
    _Effort(80, 12, 8, 60, 4 * SECOND, 0.7 * SECOND, 0.7 * SECOND),
    _Effort(50, 8, 4, 16, 10 * SECOND, 2.5 * SECOND, 2.0 * SECOND),
)


def _nesting(expr: sp.Basic) -> int:
    own = int(isinstance(expr, Tends) and expr.question.is_costly)
    if isinstance(expr, sp.Integral | sp.Sum | sp.Product):
        own = sum(isinstance(expr, sp.Integral) or limit.has(sp.oo, -sp.oo) for limit in expr.limits)
    return own + max(map(_nesting, expr.args), default=0)


class Search:
    """Each step adds to `survey`, and does nothing once a counterexample is known."""

    def __init__(self, statement: Statement, context: Context) -> None:
        self._seed, self._scale = context.seed, context.size(0.4, 1.0, 5.0)
        self._sides = sp.Tuple(statement.left, statement.right)
        self._is_equation = statement.relation == "=="
        self.depth = _nesting(self._sides)
        self._effort = effort = _EFFORTS[min(self.depth, len(_EFFORTS) - 1)]
        units = effort.point_units * max(self._scale, 1)
        self.survey = Survey(statement, effort.bits, effort.digits, units, context.seed)
        self._domains = self.survey.statement.domains  # Without the symbols that it does not hold.
        self._counters = counters(self._sides)

    def begin(self) -> None:
        """A few simple points, which expose most slips."""
        survey, units = self.survey, self._effort.sweep_units
        survey.sweep(self._samples(4), 2 * survey.units)
        survey.sweep(self._samples(self._effort.first_points), units * self._scale)
        if not survey.held and survey.statement.hypotheses:
            survey.sweep(self._samples(self._effort.more_points), 2 * units)

    def widen(self) -> None:
        """Corners, faces and the statement's own landmarks."""
        survey, domains, seed = self.survey, self._domains, self._seed
        count = int(self._effort.more_points * self._scale)
        units = self._effort.sweep_units * self._scale
        if self.depth:
            jumps = self._affordable(jump_points(self._sides, domains, seed))
            survey.sweep(islice(jumps, 12), max(units, self._effort.sweep_units))
        corners = self._affordable(corner_points(domains, seed))
        if not survey.region.has_equations:
            # A corner that is cut off has the region's own faces in its place.
            corners = (point for point in corners if satisfies(survey.statement.hypotheses, point))
        survey.sweep(islice(corners, max(count // 3, 20)), units)
        survey.sweep(islice(survey.region.boundary_points(), max(count // 4, 8)), units * 2 / 3)
        marked = [*self._sides, *survey.statement.hypotheses]
        if not self._is_equation:
            marked.append(sp.Abs(minus(*self._sides), evaluate=False))
        special = self._affordable(islice(special_points(marked, domains, seed), 2 * count))
        survey.sweep(in_turn(special, self._samples(count)), units)
        survey.sweep(islice(lengths_past_landmarks(self._sides, domains, seed), count // 4), units / 2)
        survey.sweep(islice(lattice_points(domains), count // 2), units / 3)

    def hunt(self) -> None:
        """Far places, narrow windows and the minima of an inequality's slack."""
        survey, units = self.survey, self._effort.sweep_units * self._scale
        if not (self._is_equation or self.depth or self._counters or survey.region.has_equations):
            survey.sweep(remote_points(self._domains), units / 4)
            survey.sweep(aligned_points(self._sides, self._domains), units / 2)
        if not (self.depth or survey.failure):
            survey.sweep(self._affordable(window_points(survey)), units)
        if self._is_equation:
            return
        survey.glance(self._long_sums(), units)
        with Budget(2 * max(units, self._effort.sweep_units)), suppress(NoValue):
            if not survey.failure:
                SlackSearch(survey, int((12 if self.depth else 160) * max(self._scale, 0.6))).run()

    def inspect(self, suspects: Iterable[Point]) -> None:
        """Visit places that a prover could not settle. They may be partial, or outside the domain."""
        inside = [
            self.survey.held[0].point | suspect
            for suspect in suspects
            if all(x in self._domains and contains(self._domains[x], value) for x, value in suspect.items())
        ]
        self.survey.sweep(inside, self._effort.sweep_units)

    def deepen(self) -> None:
        """A few points go to a thousand digits, or as far as the work allows."""
        inexact = [found for found in self.survey.held if found.digits < math.inf]
        chosen = inexact[:1] if self.depth else inexact[:2] + inexact[6:7]
        # A claim without symbols has no other points to pay for. A nested quadrature gains little from work.
        spare = 2 if self.depth == 1 else 5 if self.depth == 2 and self._sides.has(sp.Product) else 1
        digits, share = (1000, 1) if self._domains else (20_000, spare)
        for found in chosen:
            self.survey.deepen(found, digits, share * self._effort.deep_units * self._scale / len(chosen))

    def exhaust(self) -> Evidence | None:
        """Go on through the integers. To reach the end of a finite domain is a proof."""
        survey, size = self.survey, lattice_size(self._domains)
        if survey.failure or any(domain.kind != "integer" for domain in self._domains.values()):
            return None
        most, hypotheses = int(self._scale * _MOST_INTEGERS), survey.statement.hypotheses
        points = islice(lattice_points(self._domains), most) if self._domains else [{}]
        possible: list[Point] = []

        def admitted() -> Iterator[Point]:
            for point in points:
                if satisfies(hypotheses, point) is not False:
                    possible.append(point)
                    yield point

        whole = survey.sweep(admitted(), self._effort.sweep_units * self._scale)
        certain = all(found.digits == math.inf and found.rigorous for found in survey.held)
        if not (whole and size <= most and 0 < len(survey.held) == len(possible) and certain):
            return None
        if not self._domains:
            return Evidence("ball", "agrees", "rigorous enclosures settle it exactly", proof=True)
        detail = f"all {len(possible)} points of the domain are settled exactly"
        return Evidence("exhaustive", "agrees", detail, proof=True)

    def refutation(self) -> Evidence:
        """The counterexample, moved to a point where it is certified if there is one, and simplified."""
        survey, found = self.survey, self.survey.failure
        assert found is not None
        if not found.rigorous:
            with Budget(2 * self._effort.sweep_units * self._scale):
                others = (survey.look(point) for point in self._samples(8) if point != found.point)
                tried = (
                    certify(survey.statement, each, survey.units) for each in others if each.status == "fails"
                )
                found = next((each for each in tried if each.status == "fails" and each.rigorous), found)
        return refutation(survey, found, (0.5 if self.depth else 0.1) * SECOND * self._scale)

    def _samples(self, count: int) -> Iterator[Point]:
        return self._affordable(sample_points(self._domains, count, self._seed))

    def _affordable(self, points: Iterable[Point]) -> Iterator[Point]:
        """Past the first few, points that would make a sum very long are passed over."""
        for number, point in enumerate(points):
            if number < 4 or all(abs(point[symbol]) <= _LONGEST_SUM for symbol in self._counters):
                yield point

    def _long_sums(self) -> Iterator[Point]:
        """A bound on the partial sums of a slow series may fail only after very many terms."""
        summands = sp.Tuple(*(call.function for call in self._sides.atoms(sp.Sum, sp.Product)))
        for base in self._samples(1):
            for symbol in sorted(self._counters - summands.free_symbols, key=str):
                lengths = (sp.Integer(10**power) for power in (17, 9, 6, 3, 4))
                yield from (base | {symbol: n} for n in lengths if contains(self._domains[symbol], n))
