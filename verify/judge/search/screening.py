"""The search at a small effort and without provers, for methods that try many statements."""

from collections.abc import Iterator
from itertools import islice

from derivata.verify.judge.search.comparison import Finding
from derivata.verify.judge.search.hypotheses import satisfies
from derivata.verify.judge.search.points import Point, sample_points
from derivata.verify.judge.search.survey import Survey
from derivata.verify.judge.work import SECOND
from derivata.verify.language.statement import Statement


def compare_at(statement: Statement, point: Point, units: float = SECOND) -> Finding:
    """How the sides compare at a point. The hypotheses are not consulted."""
    return Survey(statement, 80, 12, units / SECOND).look(point)


def feasible_points(statement: Statement, count: int, seed: int = 0) -> Iterator[Point]:
    """Up to `count` exact points of the domains that certainly satisfy the hypotheses, simplest first."""
    points = sample_points(statement.domains, 20 * count, seed)
    return islice((point for point in points if satisfies(statement.hypotheses, point)), count)


def screen(statement: Statement, points: int = 12, units: float = SECOND // 4, seed: int = 0) -> Survey:
    """Try so many points, or as many as `units` pay for, and stop at the first counterexample."""
    survey = Survey(statement, 80, 12, units / SECOND)
    survey.sweep(feasible_points(statement, points, seed), units / SECOND)
    return survey
