"""Comparisons for what is not one closed form: bounds, peaks and limits."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import sympy as sp

from derivata.verify.checks import Case, Point
from derivata.verify.judge.statistics import Estimate, extrapolate

_FEWEST_SIZES = 3
# The orders in these papers are multiples of 1/2, so an observed order must round to the claimed one.
_SLACK = 0.25


def within(point: Point, value: float, low: float | None = None, high: float | None = None) -> Iterator[Case]:
    """Comparisons that hold if `value` lies in a closed interval."""
    if low is not None:
        yield Case(point, value, ">=", low)
    if high is not None:
        yield Case(point, value, "<=", high)


def one_peak(point: Point, name: str, places: Sequence, values: Sequence) -> Iterator[Case]:
    """Comparisons that hold if `values` rise strictly to an inner maximum and then fall strictly."""
    top = min(max(max(range(len(values)), key=values.__getitem__), 1), len(values) - 2)
    for index, (before, after) in enumerate(pairwise(values)):
        yield Case({**point, name: f"{places[index]:.4g}"}, before, "<" if index < top else ">", after)


def tends_to(point: Point, limit: float, sizes: Sequence[float], values: Sequence[float]) -> Case:
    """Computed values, extrapolated in 1 / size, must reach `limit` to within the last order's share."""
    exact = [Estimate(value, 0, 1, 1) for value in values]
    full, shorter = extrapolate(sizes, exact).value, extrapolate(sizes[1:], exact[1:]).value
    return Case(point, full, "==", limit, abs(full - shorter))


def of_order(
    error: Callable[[sp.Expr, Any], Any],
    variable: str,
    ladder: Sequence[Any],
    order: float,
    or_faster: bool = False,
) -> Callable[[sp.Expr], Iterator[Case]]:
    """Comparisons that hold if `error(expr, x)` shrinks along `ladder` and ends up falling like x**order."""
    if len(ladder) < _FEWEST_SIZES:
        raise ValueError(f"{len(ladder)} sizes are too few to show how an error falls")

    def cases(expr: sp.Expr) -> Iterator[Case]:
        errors = [abs(float(error(expr, x))) for x in ladder]
        for x, (before, after) in zip(ladder[1:], pairwise(errors), strict=True):
            yield Case({variable: f"{x:g}", "quantity": "the error, and the one before"}, after, "<", before)
        speed = math.log(errors[-2] / errors[-1]) / abs(math.log(ladder[-1] / ladder[-2]))
        point = {variable: f"{ladder[-1]:g}", "quantity": "the size of the error's order"}
        yield from within(point, speed, abs(order) - _SLACK, None if or_faster else abs(order) + _SLACK)

    return cases
