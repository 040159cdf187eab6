"""Ways to write a multiple integral as one over a box."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from flint import acb, arb

from derivata.verify.judge.enclose.curve import Curve
from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.integration.single import Limit, limit_at
from derivata.verify.judge.enclose.intervals import INFINITY, Interval
from derivata.verify.judge.enclose.separation import bare, factors_of, unnested
from derivata.verify.judge.enclose.switches import minus
from derivata.verify.judge.enclose.symbols import symbols_of
from derivata.verify.judge.enclose.values import ONE, ZERO, Scope, Unsupported, ball, simplest
from derivata.verify.judge.substitution import replaced


class Region(NamedTuple):
    """`orientation` times the integral of the product of the factors, each side running upwards."""

    sides: dict[sp.Symbol, tuple[Limit, Limit]]
    factors: list[sp.Expr]
    orientation: int


def boxed_regions(expr: sp.Integral, scope: Scope, evaluator: Evaluator) -> Iterator[Region]:
    """A variable limit becomes a step in the integrand, which keeps the weights, or else is mapped away."""
    axes, factors = unnested(expr, (sp.Integral,))
    limits = [limit for _, limit in axes]
    variables = {limit[0] for limit in limits}
    if len(variables) < len(limits) or any(len(limit) != 3 for limit in limits):
        return
    is_box = not any(symbols_of(end) & variables for limit in limits for end in limit[1:])
    for by_steps in (True,) if is_box else (True, False):
        with suppress(Unsupported):
            yield _region(limits, list(factors), scope, evaluator, by_steps)


def _region(
    limits: list[sp.Tuple], factors: list[sp.Expr], scope: Scope, evaluator: Evaluator, by_steps: bool
) -> Region:
    sides: dict[sp.Symbol, tuple[Limit, Limit]] = {}
    places: dict[sp.Basic, sp.Basic] = {}
    orientation, scope = 1, dict(scope)
    for x, *ends in limits:
        low, high = (replaced(end, places) for end in ends)
        if not (symbols_of(low) | symbols_of(high)) & sides.keys():
            curve = Curve.of(x, x, scope, evaluator)
            first, last = limit_at(curve, low), limit_at(curve, high)
            one, other = (_range(end) for end in (first, last))
            if not (one.high < other.low or other.high < one.low):
                raise Unsupported("the limits of an integral cannot be told apart")
            sides[x], way = ((first, last), 1) if one.high < other.low else ((last, first), -1)
            orientation *= way
        elif by_steps:
            sides[x] = _hull(low, high, scope, evaluator)
            factors.append(minus(_past(x, low), _past(x, high)))
        elif low.has(sp.oo, -sp.oo) or high.has(sp.oo, -sp.oo):
            raise Unsupported("an infinite range is not mapped to a finite one")
        else:
            sides[x], span = (Limit(ZERO), Limit(ONE)), minus(high, low)
            step = bare(sp.Mul, span, x)
            place = step if low == 0 else bare(sp.Add, low, step)
            factors = [replaced(factor, {x: place}) for factor in factors]
            factors, places[x] = [*factors, high if low == 0 else span], place
        scope[x] = Interval(_range(sides[x][0]).low, _range(sides[x][1]).high)
    return Region(sides, [part for factor in factors for part in factors_of(factor)], orientation)


class _Ends(NamedTuple):
    low: arb
    high: arb


def _range(end: Limit) -> _Ends:
    if end.sign:
        return _Ends(end.sign * INFINITY, end.sign * INFINITY)
    found = Interval.of(ball(end.value))
    return _Ends(found.low, found.high)


def _past(x: sp.Symbol, end: sp.Expr) -> sp.Expr:
    if end in (sp.oo, -sp.oo):
        return sp.Integer(int(end is not sp.oo))
    return sp.Function.__new__(sp.Heaviside, minus(x, end), sp.S.Half, evaluate=False)


def _hull(low: sp.Expr, high: sp.Expr, scope: Scope, evaluator: Evaluator) -> tuple[Limit, Limit]:
    """A fixed range that holds both limits, wherever the outer variables are."""
    ends: list[arb] = []
    for end in (low, high):
        if end in (sp.oo, -sp.oo):
            ends.append(INFINITY if end is sp.oo else -INFINITY)
        else:
            found = Interval.of(evaluator.operand(end)(scope))
            ends += [found.low, found.high]
    least, most = (
        Limit(simplest(acb(end))) if end.is_finite() else Limit(sign=sign)
        for end, sign in ((min(ends), -1), (max(ends), 1))
    )
    return least, most
