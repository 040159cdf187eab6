"""The phases of an oscillating integrand, and the points between which it turns by half a period."""

import itertools
from fractions import Fraction
from functools import lru_cache

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.curve import Curve
from derivata.verify.judge.enclose.landmarks import crossings, minus
from derivata.verify.judge.enclose.rational_functions import fraction_of
from derivata.verify.judge.enclose.values import NoValue, Value, ball, is_real, midpoint

_WAVES = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.sinc, sp.Si, sp.Ci)
_WAVES += (sp.besselj, sp.bessely, sp.hankel1, sp.hankel2, sp.jn, sp.yn)  # type: ignore[assignment]
_LEVEL = sp.Dummy("level")
_MOST_KINKS = 20_000


@lru_cache(maxsize=500)
def phases(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, ...]:
    """The angles through which the parts of the expression turn as x grows."""
    found = []
    for part in sp.preorder_traversal(expr):
        if isinstance(part, _WAVES):
            found.append(part.args[-1])
        elif isinstance(part, sp.airyai | sp.airybi):
            found.append(2 * (-part.args[0]) ** sp.Rational(3, 2) / 3)
        elif isinstance(part, sp.fresnels | sp.fresnelc):
            found.append(sp.pi * part.args[0] ** 2 / 2)
        elif isinstance(part, sp.floor | sp.ceiling | sp.frac):
            found.append(2 * sp.pi * part.args[0])
        elif isinstance(part, sp.Mod):
            found.append(2 * sp.pi * part.args[0] / part.args[1])
        elif (isinstance(part, sp.exp) or (part.is_Pow and part.base is sp.E)) and part.args[-1].has(sp.I):
            found.append(sp.im(part.args[-1], evaluate=False))
    return tuple(dict.fromkeys(phase for phase in found if phase.has(x)))


def regular_zeros(switch: Curve, low: Value, high: Value) -> list[Value] | None:
    """The zeros of sin(a x + b) or cos(a x + b), which may be too many for a grid to find."""
    if not isinstance(switch.expr, sp.sin | sp.cos):
        return None
    angle = switch.like(switch.expr.args[0])
    try:
        fraction = fraction_of(angle.expr, angle.variable, angle.constant)
    except NoValue:
        return None
    if fraction is None or [part.degree() for part in fraction] != [1, 0]:
        return None
    start, end = (ball(angle(x)) / acb.pi() + 0.5 * isinstance(switch.expr, sp.cos) for x in (low, high))
    if not (is_real(start) and is_real(end) and 0 < abs(end - start) < _MOST_KINKS):
        return None
    first, last = sorted(int(midpoint(turns.real).floor()) for turns in (start, end))
    return [low + (high - low) * (turns - start) / (end - start) for turns in range(first, last + 1)]


def half_turns(curve: Curve, start: fmpq, count: int) -> list[Value] | None:
    """Points from `start` on, between which every phase that keeps turning moves by a multiple of pi.

    An empty list if no phase keeps turning, and None if the phases have no rhythm in common.
    """
    turning: list[tuple[Curve, arb, bool]] = []
    for phase in map(curve.like, phases(curve.expr, curve.variable)):
        if not curve.knows(phase.expr):
            return None
        a, b, c = (ball(phase(start + reach)).real for reach in (10**3, 2 * 10**3, 10**12))
        speed = abs(b - a) / 10**3
        if not c.is_finite() or abs(c - a) > 1:
            turning.append((phase, speed, abs(abs(c - a) / (10**12 - 10**3) / speed - 1) < 1e-9))
    if not turning:
        return []
    if not all(is_linear for *_, is_linear in turning):
        return _where_phase_crosses(turning[0][0], start, count) if len(turning) == 1 else None
    slowest = min((speed for _, speed, _ in turning), key=arb.mid)
    for _, speed, _ in turning:
        centre = midpoint(speed / slowest)
        ratio = Fraction(int(centre.p), int(centre.q)).limit_denominator(12)
        if not (speed / slowest).overlaps(arb(fmpq(ratio.numerator, ratio.denominator))) or ratio > 60:
            return None
        slowest /= ratio.denominator
    half = acb(arb.pi() / slowest)
    first = midpoint((start / half).real).floor() + 1
    return [half * (first + k) for k in range(count + 1)]


def _where_phase_crosses(phase: Curve, start: fmpq, count: int) -> list[Value] | None:
    """None unless the phase is monotone where sampled, since a stationary point adds to the integral."""
    grid = [start + fmpq(3, 2) ** power - 1 for power in range(36)]
    values = [ball(phase(x)).real for x in grid]
    way = 1 if values[1] > values[0] else -1
    if any(way * (later - earlier) <= 0 for earlier, later in itertools.pairwise(values)):
        return None
    ends: list[Value] = []
    x, first = start, way * ((way * values[0] / arb.pi()).mid().floor() + 1)
    with ctx.workprec(2 * ctx.prec):
        for turn in range(count + 1):
            scope = phase.scope | {_LEVEL: ball((first + way * turn) * arb.pi())}
            bracket = [x, *(x + fmpq(4) ** power for power in range(-8, 12))]
            if not (found := crossings(minus(phase.expr, _LEVEL), phase.variable, scope, bracket, 1)):
                return None
            ends.append(found[0])
            x = midpoint(ball(found[0]).real)
    return ends
