"""Oscillation that grows ever faster, as in cos(x**3 + x) or sin(exp(x))."""

from itertools import pairwise

import sympy as sp
from flint import arb, ctx, fmpq

from derivata.verify.judge.enclose.landmarks import crossings, minus
from derivata.verify.judge.enclose.values import NoValue, Value, ball, is_real, midpoint
from derivata.verify.judge.estimate.curve import Curve
from derivata.verify.judge.estimate.waves import phases

_LEVEL = sp.Dummy("level")


def half_turns(curve: Curve, start: fmpq, panels: int) -> list[Value] | None:
    """Points from `start` on, between which the curve's only phase moves by pi.

    None unless that phase speeds up all the way, since a stationary point would add to the integral.
    """
    angles = phases(curve.expr, curve.variable)
    if len(angles) != 1 or not curve.knows(angles[0]):
        return None
    grid = [start + fmpq(3, 2) ** power - 1 for power in range(30)]
    try:
        values = [ball(curve.like(angles[0])(x)) for x in grid]
    except NoValue:
        return None
    way = 1 if values[1].real > values[0].real else -1
    speeds = [
        way * (b - a).real / (y - x) for (a, b), (x, y) in zip(pairwise(values), pairwise(grid), strict=True)
    ]
    steady = all(0 < earlier < later for earlier, later in pairwise(speeds))
    if not (all(map(is_real, values)) and steady and speeds[-1] > 2 * speeds[len(speeds) // 2]):
        return None
    ends: list[Value] = []
    x, step = start, midpoint(8 / speeds[0])
    with ctx.workprec(2 * ctx.prec):
        first = way * ((way * values[0].real / arb.pi()).mid().floor() + 1)
        for turn in range(panels + 1):
            scope = curve.scope | {_LEVEL: ball((first + way * turn) * arb.pi())}
            bracket = [x + step * fmpq(2) ** power for power in range(-6, 8)]
            found = crossings(minus(angles[0], _LEVEL), curve.variable, scope, [x, *bracket], 1)
            if not found:
                return None
            ends.append(midpoint(ball(found[0]).real))
            x, step = ends[-1], ends[-1] - x if turn else step
    return ends
