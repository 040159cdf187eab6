"""The search at a small effort and without provers, for methods that try many statements."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from derivata.verify.judge.search.comparison import Finding
from derivata.verify.judge.search.feasible.region import Region
from derivata.verify.judge.search.points import Point, sample_points
from derivata.verify.judge.search.points.sampling import distinct
from derivata.verify.judge.search.survey import Survey
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language.statement import Statement

_BITS, _DIGITS = 80, 12
_SPARE_PROPOSALS = 20


def compare_at(statement: Statement, point: Point, units: float = SECOND) -> Finding:
    """How the sides compare at a point. The hypotheses are not consulted."""
    return Survey(replace(statement, hypotheses=()), _BITS, _DIGITS, units).look(point)


def feasible_points(
    statement: Statement, count: int, seed: int = 0, units: float = SECOND
) -> Iterator[Point]:
    """Up to `count` exact points of the domains that certainly satisfy the hypotheses, simplest first."""
    found: list[Point] = []
    with Budget(units):
        region = Region(statement.domains, statement.hypotheses, seed)
        found.extend(islice(_points(statement, region, count, seed), count))
    return iter(found)


def screen(statement: Statement, points: int = 12, units: float = SECOND // 4, seed: int = 0) -> Survey:
    """Try so many points, or as many as `units` pay for, and stop at the first counterexample."""
    survey = Survey(statement, _BITS, _DIGITS, units, seed)
    survey.sweep(islice(_points(survey.statement, survey.region, points, seed), points), units)
    return survey


def _points(statement: Statement, region: Region, count: int, seed: int) -> Iterator[Point]:
    proposed = sample_points(statement.domains, 2 * count + _SPARE_PROPOSALS, seed)
    return distinct(chain.from_iterable(map(region.points_near, proposed)))
