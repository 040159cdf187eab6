"""Where to cut the range of an integral: at the kinks, singularities and peaks that its form shows."""

from functools import lru_cache
from itertools import product

import sympy as sp
from flint import acb, ctx, fmpq

from derivata.verify.judge.enclose.curve import Curve
from derivata.verify.judge.enclose.landmarks import crossings
from derivata.verify.judge.enclose.rational_functions import zeros_and_turns
from derivata.verify.judge.enclose.switches import switches
from derivata.verify.judge.enclose.values import ZERO, Value, ball, is_real, midpoint
from derivata.verify.judge.estimate.oscillation import phases, regular_zeros
from derivata.verify.judge.substitution import replaced

END_PRECISION = 4  # Cuts are computed to this multiple of the precision, so that nodes can crowd them.


def breakpoints(curve: Curve, low: Value | None, high: Value | None) -> list[Value]:
    """Those strictly inside the range, in order. A limit that is None is infinite."""
    found: list[Value] = []
    x, endless = curve.variable, low is None or high is None
    for switch, breaks in _outer_switches(curve.expr, x).items():
        if not curve.knows(switch):
            continue
        with ctx.workprec(END_PRECISION * ctx.prec):
            marks = zeros_and_turns(switch, x, curve.constant, True)
            if marks is None and breaks and not endless:
                marks = regular_zeros(curve.like(switch), low, high)
            if marks is None and not (endless and phases(switch, x)):
                marks = crossings(switch, x, curve.scope, _grid(low, high, breaks), 400 if breaks else 8)
            found += [mark if is_real(mark) else acb(mark.real) for mark in marks or []]
    inside = [x for x in found if (low is None or _before(low, x)) and (high is None or _before(x, high))]
    inside.sort(key=lambda x: (ball(x).real.mid(), type(x) is not fmpq))
    return [x for place, x in enumerate(inside) if not place or _before(inside[place - 1], x)]


@lru_cache(maxsize=500)
def _outer_switches(expr: sp.Expr, x: sp.Symbol) -> dict[sp.Expr, bool]:
    """An inner integral has a kink where a kink of its integrand crosses one of its limits."""
    limits = [
        limit
        for part in sp.preorder_traversal(expr)
        if isinstance(part, sp.Integral)
        for limit in part.args[1:]
    ]
    found = dict(switches(expr, x))
    for switch, breaks in switches(expr, x).items():
        inner = [limit for limit in limits if breaks and switch.has(limit[0])]
        choices = [
            [(y, end) for end in (*ends, sp.S.Zero) if not end.has(sp.oo, -sp.oo)] for y, *ends in inner
        ]
        found |= dict.fromkeys((replaced(switch, dict(corner)) for corner in product(*choices)), breaks)
    return found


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
