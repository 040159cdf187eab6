"""Functions of one variable whose values, slopes and curvatures have known bounds."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import sympy as sp

Range: TypeAlias = tuple[Fraction | float, Fraction | float]

VARIABLE = sp.Dummy("u")
_ANY, _UP, _DOWN, _UNIT, _BOTH = (-math.inf, math.inf), (0, math.inf), (-math.inf, 0), (0, 1), (-1, 1)


@dataclass(frozen=True)
class Profile:
    """A function of one variable, with bounds on it and on its first two derivatives."""

    formula: sp.Expr
    value: Range
    slope: Range
    curvature: Range


def _bend(u: sp.Expr) -> sp.Expr:
    """Its curvature rises from 0 to 1. Sharpened, it joins a line to a parabola."""
    return (u**2 + u * sp.sqrt(u**2 + 1) + sp.asinh(u)) / 4


@lru_cache
def profiles() -> tuple[list[Profile], list[Profile], list[Profile]]:
    """Entire functions; others that are smooth on the real line; and those of a positive variable."""
    u = VARIABLE
    entire = [
        Profile(u, _ANY, (1, 1), (0, 0)),
        Profile(u**2, _UP, _ANY, (2, 2)),
        Profile(u**2, _UP, _ANY, (2, 2)),
        Profile(u**3, _ANY, _UP, _ANY),
        Profile(u**4, _UP, _ANY, _UP),
        Profile(sp.exp(u), _UP, _UP, _UP),
        Profile(sp.sin(u), _BOTH, _BOTH, _BOTH),
        Profile(sp.cos(u), _BOTH, _BOTH, _BOTH),
    ]
    smooth = [
        Profile(sp.sqrt(u**2 + 1), _UP, _BOTH, _UNIT),
        Profile(sp.log(1 + sp.exp(u)), _UP, _UNIT, (0, Fraction(1, 4))),
        Profile(sp.atan(u), (-2, 2), _UNIT, (Fraction(-2, 3), Fraction(2, 3))),
        Profile(u + sp.sin(u), _ANY, (0, 2), _BOTH),
        Profile(u**2 - 2 * sp.cos(u), (-2, math.inf), _ANY, (0, 4)),
        Profile(_bend(u), _ANY, _UP, _UNIT),
        # Nearly Huber's function, which is the worst case of gradient descent.
        *[Profile((_bend(32 * u + 32) - _bend(32 * u - 32)) / 1024 - u, _ANY, _BOTH, _UNIT)] * 3,
        # The curvature jumps from -1 to 1.
        Profile(_bend(16 * u) / 128 - u**2 / 2, _ANY, _ANY, _BOTH),
    ]
    positive = [
        Profile(u, _UP, (1, 1), (0, 0)),
        Profile(u**2, _UP, _UP, (2, 2)),
        Profile(u**3, _UP, _UP, _UP),
        Profile(sp.sqrt(u), _UP, _UP, _DOWN),
        Profile(sp.log(u), _ANY, _UP, _DOWN),
        Profile(1 / u, _UP, _DOWN, _UP),
        Profile(u * sp.log(u), (-1, math.inf), _ANY, _UP),
        Profile(sp.exp(-u), _UNIT, (-1, 0), _UNIT),
        Profile(u / (1 + u), _UNIT, _UNIT, (-2, 0)),
    ]
    return entire, smooth, positive
