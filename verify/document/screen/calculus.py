"""Derivatives, integrals, series and limits to about six digits, by the cheapest rules that reach them."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

Value = Any  # A complex number or a two-dimensional array.
Curve = Callable[[Any], Value]

_STEPS = (0.005, 0.0002)  # The second is for what varies fast, as sin(100 x) does.
_CURVED = 3e-3  # A gap between the rules of second order, whose square is about the error of the result.
_MOST_TERMS = 260  # Enough for powers of 1 - p at the least p that is drawn.
_NEGLIGIBLE = 1e-10
_STRETCH = 8  # About the reciprocal of the least rate that is drawn.
_NODES = [place / 7 for place in range(-22, 23)]


class NoValue(ArithmeticError):
    """These rules do not reach a value here, which says nothing about the step."""


def magnitude(value: Value) -> float:
    return float(np.abs(value).max()) if isinstance(value, np.ndarray) else abs(value)


def derivative(shifted: Curve, order: int) -> Value:
    """At no shift, by central differences of fourth order."""
    if order == 0:
        return shifted(0.0)
    if order > 2:
        if order > 4:
            raise NoValue("the order is too high")
        return derivative(lambda outer: derivative(lambda inner: shifted(outer + inner), order - 2), 2)
    for step in _STEPS:
        far_left, left, right, far_right = (shifted(count * step) for count in (-2, -1, 1, 2))
        if order == 1:
            near, far = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
        else:
            centre = 2 * shifted(0.0)
            near, far = (right + left - centre) / step**2, (far_right + far_left - centre) / (2 * step) ** 2
        if magnitude(near - far) <= _CURVED * max(magnitude(near), 1):
            break
    return (4 * near - far) / 3


def integral(integrand: Curve, low: complex, high: complex, may_split: bool = True) -> Value:
    """By double-exponential rules, which bear singular ends. Every other node gives the estimate of error."""
    if math.isinf(low.real):
        mirrored = integral(lambda x: integrand(-x), 0.0 if math.isinf(high.real) else -high, -low.real)
        return mirrored + integral(integrand, 0.0, high) if math.isinf(high.real) else mirrored
    terms = []
    for node in _NODES:
        inner, slope = math.pi / 2 * math.sinh(node), math.pi / 2 * math.cosh(node) / 7
        if math.isinf(high.real):
            distance = math.copysign(math.exp(node - math.exp(-node) + inner / 4), high.real)
            terms.append(integrand(low + distance) * distance * ((1 + math.exp(-node)) / 7 + slope / 4))
        else:
            share = 1 / (1 + math.exp(2 * abs(inner)))
            point = low + (high - low) * share if node < 0 else high - (high - low) * share
            inside = point not in (low, high)
            terms.append(
                integrand(point) * (high - low) * slope / (2 * math.cosh(inner) ** 2) if inside else 0
            )
    total, scale = sum(terms), sum(map(magnitude, terms))
    if magnitude(total - 2 * sum(terms[::2])) > 3e-3 * scale or magnitude(terms[-1]) > 1e-6 * scale:
        if may_split and not math.isinf(high.real):  # A few waves need more nodes.
            ends = [low + (high - low) * third / 3 for third in range(4)]
            total = sum(integral(integrand, start, end, False) for start, end in pairwise(ends))
        elif may_split:  # A slow decay needs them further out.
            total = _STRETCH * integral(lambda x: integrand(low + _STRETCH * x), 0.0, high, False)
        else:
            raise NoValue("the quadrature does not settle")
    return 0 * total if magnitude(total) < 1e-7 * scale else total


def series(summand: Curve, first: int) -> Value:
    total, scale, quiet = 0, 0.0, 0
    for index in range(first, first + _MOST_TERMS):
        total = total + (value := summand(index))
        scale = max(scale, size := magnitude(value))
        quiet = quiet + 1 if size <= _NEGLIGIBLE * scale else 0
        if quiet > 4:
            return total
    raise NoValue("the series converges slowly or not at all")


def limit(function: Curve, point: complex, side: str) -> Value:
    """Richardson's extrapolation in the distance from the point, or in the reciprocal of the argument."""
    if math.isinf(point.real):
        values = [function(math.copysign(4 * 2**count, point.real)) for count in range(6)]
    else:
        values = [function(point + (-0.04 if side == "-" else 0.04) / 2**count) for count in range(6)]
    scale = max(map(magnitude, values[2:]))
    if magnitude(values[-1] - values[-2]) <= 1e-7 * max(scale, 1e-3):
        return 0 * values[-1] if magnitude(values[-1]) < 1e-9 else values[-1]
    for power in range(1, 5):
        values = [(2**power * near - far) / (2**power - 1) for far, near in pairwise(values)]
    if magnitude(values[-1] - values[-2]) > 2e-5 * scale:
        raise NoValue("the limit is approached too slowly")
    return 0 * values[-1] if magnitude(values[-1]) < 1e-5 * scale else values[-1]
