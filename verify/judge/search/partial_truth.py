"""Find a part of the domain on which a refuted identity is true."""

import random
from collections.abc import Callable
from functools import partial

import sympy as sp

from derivata.verify.judge.search.comparison import Finding
from derivata.verify.judge.search.points import Point, contains, describe
from derivata.verify.judge.search.points.axis import random_value
from derivata.verify.judge.search.survey import Survey

_TRIALS = 8
_PREFACE = "it is true on part of the domain"


def part_of_domain(survey: Survey, findings: list[Finding]) -> str:
    """A region that the findings suggest and fresh generic points confirm, or "" if there is none.

    Simple points often agree by chance, on a diagonal or where a factor is zero, so they only suggest.
    """
    held = [found.point for found in findings if found.status == "holds"]
    failed = [found.point for found in findings if found.status == "fails"]
    held = [dict(items) for items in dict.fromkeys(tuple(point.items()) for point in held)]
    if len(held) < 3:
        return ""
    trials = _Trials(survey)
    for symbol in held[0]:
        good, bad = ([point[symbol] for point in points] for points in (held, failed))
        if not all(value.is_Rational for value in good + bad):
            continue
        whole = all(value.is_Integer for value in good) and not any(value.is_Integer for value in bad)
        if whole and trials.confirm(partial(trials.at_integer, symbol)):
            return f"{_PREFACE}: it held at the integer values of {symbol} that were tried"
        low, high = min(good), max(good)
        unbroken = low < high and not any(low <= value <= high for value in bad)
        if unbroken and trials.confirm(partial(trials.between, symbol, low, high)):
            start, end = (describe({symbol: value})[str(symbol)] for value in (low, high))
            return f"{_PREFACE}: it held wherever tried with {start} <= {symbol} <= {end}"
    for point in held[:4]:
        if trials.confirm(partial(trials.around, point)):
            place = ", ".join(f"{name} = {value}" for name, value in describe(point).items())
            return f"{_PREFACE}, as around {place}"
    return ""


class _Trials:
    """Draws generic points from a region, and tries the statement there."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._domains = survey, survey.statement.domains
        self._generator = random.Random(1)

    def confirm(self, draw: Callable[[], Point]) -> bool:
        """Whether the statement holds at several distinct points of the region, and fails at none."""
        held: list[Point] = []
        for _ in range(8 * _TRIALS):
            point = draw()
            if point in held or not all(contains(self._domains[x], value) for x, value in point.items()):
                continue
            status = self._survey.look(point).status
            if status == "fails":
                return False
            held += [point] * (status == "holds")
            if len(held) == _TRIALS:
                break
        return len(held) >= 3

    def at_integer(self, symbol: sp.Symbol) -> Point:
        return self._anywhere() | {symbol: sp.Integer(self._generator.randint(-20, 20))}

    def between(self, symbol: sp.Symbol, low: sp.Expr, high: sp.Expr) -> Point:
        value = low + (high - low) * sp.Rational(self._generator.randint(1, 996), 997)
        return self._anywhere() | {symbol: round(value) if self._domains[symbol].kind == "integer" else value}

    def around(self, point: Point) -> Point:
        return {symbol: value + self._step(self._domains[symbol].kind) for symbol, value in point.items()}

    def _step(self, kind: str) -> sp.Expr:
        if kind == "integer":
            return sp.Integer(self._generator.randint(-1, 1))
        re, im = (sp.Rational(2 * self._generator.randint(-50, 49) + 1, 2**12) for _ in range(2))
        return re + sp.I * im if kind == "complex" else re

    def _anywhere(self) -> Point:
        return {symbol: random_value(domain, self._generator) for symbol, domain in self._domains.items()}
