"""Where to cut the range of an integral: at kinks, singularities and peaks."""

from collections.abc import Callable
from functools import partial
from itertools import count

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.landmarks import algebraic_landmarks, crossings, real_part, switches
from derivata.verify.judge.enclose.tree import is_holomorphic
from derivata.verify.judge.enclose.values import (
    ZERO,
    NoValue,
    Value,
    ball,
    is_real,
    midpoint,
)
from derivata.verify.judge.estimate.curve import Curve
from derivata.verify.judge.estimate.waves import (
    phases,
    slope,
)

END_PRECISION = 6  # Ends are computed to this multiple of the precision, so that nodes can crowd them.
_MOST_KINKS = 20_000
_STEEP = 60  # The fall, in powers of e over two steps of the grid, that makes a peak narrow.


def cuts_of(curve: Curve, low: Value | None, high: Value | None) -> list[Value]:
    """Kinks, singularities and peaks strictly inside the range, in order."""
    found: list[Value] = []
    endless = low is None or high is None
    for switch, breaks in switches(curve.expr, curve.variable).items():
        if not curve.knows(switch):
            continue
        with ctx.workprec(END_PRECISION * ctx.prec):
            marks = (
                [ZERO]
                if switch == curve.variable
                else algebraic_landmarks(switch, curve.variable, curve.scope, True)
            )
            if marks is None and not endless:
                marks = _regular_zeros(curve.like(switch), low, high) if breaks else None
            if marks is None and not (endless and phases(switch, curve.variable)):
                marks = _zeros(curve.like(switch), _grid(low, high, breaks), breaks)
            found += map(real_part, marks or [])
    if curve.has_far_scale and not curve.is_nested:
        found += [peak for part in curve.parts() for peak in _narrow_peaks(part, low, high)]
    inside = [x for x in found if (low is None or _before(low, x)) and (high is None or _before(x, high))]
    inside.sort(key=lambda x: (ball(x).real.mid(), type(x) is not fmpq))
    return [x for place, x in enumerate(inside) if not place or _before(inside[place - 1], x)]


def _zeros(switch: Curve, grid: list[fmpq], breaks: bool) -> list[Value]:
    """Sign changes on the grid. A kink's switch may also dip to zero, or past it, between two nodes."""
    found = dips(switch, grid) if breaks and not switch.is_nested else []
    touches: list[Value] = [x for x, depth in found if abs(depth) < 2.0**-20]
    grid = sorted([*grid, *(x for x, _ in found)])
    return touches + crossings(switch.expr, switch.variable, switch.scope, grid, 400 if breaks else 8)


def dips(switch: Curve, grid: list[fmpq]) -> list[tuple[fmpq, arb]]:
    """Each place where the switch turns back near zero, and its height there as a share of that beside it."""
    heights = [_height(switch, x) for x in grid]
    found = []
    for place, before, here, after in zip(count(1), heights, heights[1:], heights[2:]):
        way = 1 if here > 0 else -1
        if way * before > way * here > 0 and not way * after < way * here:
            lowest = _descend(partial(_height, switch, way=way), grid[place - 1 : place + 2], _is_level)
            found.append((lowest, _height(switch, lowest, way) / abs(before)))
    return found


def _is_level(before: arb, here: arb, after: arb) -> bool:
    """Whether the dip has reached zero, or is so flat that it will not."""
    return not here > 0 or (before < 1.01 * here and after < 1.01 * here)


def _narrow_peaks(part: Curve, low: Value | None, high: Value | None) -> list[Value]:
    """Exponents are unbounded, so the flanks of a peak point to it from however far away."""
    if phases(part.expr, part.variable) and (low is None or high is None):
        return []
    if not part.expr.has(part.variable) or not is_holomorphic(part.expr, part.variable):
        return []

    def depth(x: fmpq) -> arb:
        try:
            return -abs(ball(part(x))).log()
        except NoValue:
            return arb.nan()

    def on_top(before: arb, here: arb, after: arb) -> bool:
        return bool(before < here + 0.01 and after < here + 0.01)

    grid = _grid(low, high, False)
    depths = [depth(x) for x in grid]
    return [
        _descend(depth, grid[place - 1 : place + 2], on_top)
        for place, before, here, after in zip(count(1), depths, depths[1:], depths[2:])
        if before > here and not after < here and before + after > 2 * here + _STEEP
    ]


def _height(switch: Curve, x: fmpq, way: int = 1) -> arb:
    try:
        value = ball(switch(x))
    except NoValue:
        return arb.nan()
    return way * value.real if value.imag.contains(0) else arb.nan()


def _descend(
    height: Callable[[fmpq], arb], bracket: list[fmpq], done: Callable[[arb, arb, arb], bool]
) -> fmpq:
    """Close in on the minimum that the three points bracket, by halving the longer side."""
    low, x, high = bracket
    before, here, after = height(low), height(x), height(high)
    for _ in range(ctx.prec):
        if done(before, here, after):
            break
        rightwards = high - x > x - low
        probe = (x + (high if rightwards else low)) / 2
        there = height(probe)
        if there < here:
            low, before, high, after = (x, here, high, after) if rightwards else (low, before, x, here)
            x, here = probe, there
        elif rightwards:
            high, after = probe, there
        else:
            low, before = probe, there
    return x


def _regular_zeros(switch: Curve, low: Value, high: Value) -> list[Value] | None:
    """The zeros of sin(a x + b) or cos(a x + b), which may be too many for a grid to find."""
    if not isinstance(switch.expr, sp.sin | sp.cos) or slope(switch.expr.args[0], switch.variable) is None:
        return None
    angle = switch.like(switch.expr.args[0])
    start, end = (ball(angle(x)) / acb.pi() + 0.5 * isinstance(switch.expr, sp.cos) for x in (low, high))
    if not (is_real(start) and is_real(end) and 0 < abs(end - start) < _MOST_KINKS):
        return None
    first, last = sorted(int(midpoint(turns.real).floor()) for turns in (start, end))
    return [low + (high - low) * (turns - start) / (end - start) for turns in range(first, last + 1)]


def _before(one: Value, other: Value) -> bool:
    return bool(ball(one).real < ball(other).real)


def _grid(low: Value | None, high: Value | None, fine: bool) -> list[fmpq]:
    if low is not None and high is not None:
        start, end = (midpoint(ball(value).real + 0) for value in (low, high))
        steps = 97 if fine else 13
        shares = [fmpq(1, 10**9), *(fmpq(step, steps) for step in range(1, steps)), 1 - fmpq(1, 10**9)]
        return [start + (end - start) * share for share in shares]
    anchor = next((midpoint(ball(end).real) for end in (low, high) if end is not None), ZERO)
    reaches = [fmpq(3, 2) ** power for power in range(-30, 60, 1 if fine else 3)]
    return sorted(
        anchor + way * reach for way, end in ((-1, low), (1, high)) if end is None for reach in reaches
    )
