"""The maximum of independent variables of which three moments are known.

Each is taken to be lognormal, shifted and perhaps mirrored: X = mean + sd (exp(l Z - l^2 / 2) - 1) / w, with
w^2 = exp(l^2) - 1 and l of the sign of w. Its skewness is 3 w + w^3, and it is Gaussian as w tends to 0.
"""

import math
from typing import NamedTuple

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import exp2, larger, log2, total
from derivata.numerics.lanes import WIDTH, broadcast, inlined, load, multiply_add, store
from derivata.numerics.meanfield.quadrature import NODES, PANEL, WEIGHTS, lower_tail
from derivata.numerics.validation import Floats

MOST_SKEW = 8.0
_REACH, _WIDTH = 5.5, 4.0  # In units of Z: how far each law is followed, and the widest panel.
_LEAST_SHAPE, _LEAST_SD = 1e-4, 1e-9  # Stand-ins for 0; the second is a share of the row's greatest sd.


class Maxima(NamedTuple):
    """Three cumulants of each row's maximum, and how each entry bears on it."""

    mean: Floats
    var: Floats
    third: Floats
    chances: Floats  # Of being the greatest.
    slopes: Floats  # The regression on the entry of its being the greatest.


def skewed_maxima(mean: Floats, var: Floats, third: Floats) -> Maxima:
    """From the cumulants of each entry, to about five digits. A mean of -inf is left out."""
    best, sd = mean.max(axis=1), np.sqrt(var)
    unit = np.maximum(sd.max(axis=1), 1e-50)
    sd = np.maximum(sd / unit[:, None], _LEAST_SD)
    skew = np.clip(third / (sd * unit[:, None]) ** 3, -MOST_SKEW, MOST_SKEW)
    shape = 2 * np.sinh(np.arcsinh(skew / 2) / 3)
    shape = np.copysign(np.maximum(np.abs(shape), _LEAST_SHAPE), shape)
    rate = np.copysign(np.sqrt(np.log1p(shape**2)), shape)
    sums, (chances, slopes) = np.zeros((3, len(mean))), np.zeros((2, *mean.shape))
    _integrate((mean - best[:, None]) / unit[:, None], sd, shape, rate, sums, chances, slopes)
    whole = chances.sum(axis=1)
    first, second, cube = sums / whole
    return Maxima(
        best + unit * first,
        unit**2 * np.maximum(second - first**2, 0),
        unit**3 * (cube - 3 * first * second + 2 * first**3),
        chances / whole[:, None],
        slopes / (sd * unit[:, None]),
    )


@inlined
def _quantile(z: float, lag: float, sd: float, shape: float, rate: float) -> float:
    return lag + sd * math.expm1(rate * (z - rate / 2)) / shape


@kernel
def _integrate(
    lag: Floats, sd: Floats, shape: Floats, rate: Floats, sums: Floats, chances: Floats, slopes: Floats
) -> None:
    """Integrate each entry's density times the others' P(X <= x), downwards, panel by panel."""
    actions = lag.shape[1]
    highest, lowest, marks, passed = np.empty((4, actions))
    hazards, below = np.empty((actions, PANEL)), np.empty(PANEL)
    for row in range(len(lag)):
        top = floor = -np.inf
        for a in range(actions):
            law = lag[row, a], sd[row, a], shape[row, a], rate[row, a]
            highest[a], lowest[a] = _quantile(_REACH, *law), _quantile(-_REACH, *law)
            marks[a], passed[a] = highest[a], _REACH
            top, floor = max(top, highest[a]), max(floor, lowest[a])
        while top > floor:
            # A panel stays within _WIDTH of each entry's Z, whose marks lie half of that apart.
            low = floor
            for a in range(actions):
                law = lag[row, a], sd[row, a], shape[row, a], rate[row, a]
                while highest[a] > floor and marks[a] >= top and passed[a] > -_REACH:
                    passed[a] -= _WIDTH / 2
                    marks[a] = _quantile(passed[a], *law)
                if highest[a] > floor:
                    low = max(low, _quantile(passed[a] - _WIDTH / 2, *law))
            below[:] = 1.0
            for a in range(actions):
                for half in range(0, PANEL if highest[a] > low else 0, WIDTH):
                    stretch = shape[row, a] / sd[row, a]
                    offset = multiply_add(load(NODES, half), top - low, low - lag[row, a])
                    ratio = larger(1.0 + stretch * offset, 1e-30)
                    z = log2(ratio) * (math.log(2) / rate[row, a]) + rate[row, a] / 2
                    tail, peak = lower_tail(z), stretch / rate[row, a] / math.sqrt(2 * math.pi)
                    store(hazards[a], half, peak * exp2(z * z * (-0.5 / math.log(2))) / (ratio * tail))
                    store(below, half, load(below, half) * tail)
            first = second = cube = broadcast(0.0)
            for a in range(actions):
                for half in range(0, PANEL if highest[a] > low else 0, WIDTH):
                    x = multiply_add(load(NODES, half), top - low, low)
                    mass = (top - low) * load(WEIGHTS, half) * load(below, half) * load(hazards[a], half)
                    chances[row, a] += total(mass)
                    slopes[row, a] += total(mass * (x - lag[row, a])) / sd[row, a]
                    first, second, cube = first + mass * x, second + mass * x * x, cube + mass * x * x * x
            sums[0, row] += total(first)
            sums[1, row] += total(second)
            sums[2, row] += total(cube)
            top = low if below[0] > 1e-7 else floor
