"""Where an expression may change along one variable: kinks, jumps, poles, branch points and peaks."""

from itertools import pairwise

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.costs import spend_on_arithmetic
from derivata.verify.judge.enclose.curve import Curve
from derivata.verify.judge.enclose.rational_functions import (
    MOST_DEGREE,
    Polynomial,
    fraction_of,
    zeros_and_turns,
)
from derivata.verify.judge.enclose.switches import minus, switches
from derivata.verify.judge.enclose.tree import CERTIFIED, compile_tree
from derivata.verify.judge.enclose.values import NoValue, Scope, Value, ball, log2, midpoint

__all__ = ["algebraic_landmarks", "as_fraction", "crossings", "minus", "switches"]


def as_fraction(
    expr: sp.Expr, variable: sp.Symbol, scope: Scope, most_degree: int = MOST_DEGREE
) -> tuple[Polynomial, Polynomial] | None:
    """The numerator and denominator of a rational function of the variable, and None for anything else."""
    return fraction_of(expr, variable, lambda part: compile_tree(part)(scope), most_degree)


def algebraic_landmarks(
    switch: sp.Expr, variable: sp.Symbol, scope: Scope, turning: bool
) -> list[Value] | None:
    """A rational switch's zeros and, if asked, its turning points. None if the switch is not rational."""
    return zeros_and_turns(switch, variable, lambda part: compile_tree(part)(scope), turning)


def crossings(switch: sp.Expr, variable: sp.Symbol, scope: Scope, grid: list[fmpq], most: int) -> list[Value]:
    """Zeros of a real switch at which it changes sign between neighbours of the grid; at most `most`."""
    curve = Curve.of(switch, variable, scope, CERTIFIED)
    heights = [_height(curve, x) for x in grid]
    found: list[Value] = [
        x for x, height in zip(grid, heights, strict=True) if height is not None and height.is_zero()
    ]
    for (low, high), (first, second) in zip(pairwise(grid), pairwise(heights), strict=True):
        if len(found) < most and first is not None and second is not None and first * second < 0:
            found.append(_narrow(curve, (arb(low), first), (arb(high), second)))
    return found[:most]


def _height(curve: Curve, x: Value) -> arb | None:
    spend_on_arithmetic(25)
    try:
        value = ball(curve(x))
    except NoValue:
        return None
    return value.real if value.is_finite() and value.imag.contains(0) else None


def _narrow(curve: Curve, old: tuple[arb, arb], new: tuple[arb, arb]) -> Value:
    """The Illinois method, with a bisection every fourth step. The result is not an enclosure."""
    (a, fa), (b, fb) = old, new
    for step in range(4 * ctx.prec):
        x = ((a + b) / 2 if step % 4 == 3 else b - fb.mid() * (b - a) / (fb.mid() - fa.mid())).mid()
        fx = _height(curve, acb(x))
        if fx is None or fx.contains(0) or log2(b - a) < log2(x) + 4 - ctx.prec:
            break
        a, fa = (b, fb) if fx * fb < 0 else (a, fa / 2)
        b, fb = x, fx
    if not x.is_finite():
        x = b
    near = fmpq(int((midpoint(x) * 720720 + fmpq(1, 2)).floor()), 720720)
    if log2(acb(x) - near) < 12 - ctx.prec:
        return near
    return acb(x + arb(0, abs(x) * arb(2) ** (8 - ctx.prec)))
