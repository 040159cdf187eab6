"""Integrals of integrals: by one Gauss-Legendre rule inside another where all is smooth, or else by boxes."""

from contextlib import suppress
from functools import lru_cache

import sympy as sp

from derivata.verify.judge.enclose.continuation import Continuation
from derivata.verify.judge.enclose.curve import Bound, Curve, allowance
from derivata.verify.judge.enclose.extended import is_plain
from derivata.verify.judge.enclose.integration.cubature import cubature
from derivata.verify.judge.enclose.integration.single import Limit, integral
from derivata.verify.judge.enclose.symbols import symbols_of
from derivata.verify.judge.enclose.taylor import centre_of
from derivata.verify.judge.enclose.values import ZERO, NoValue, Number, Unsupported, between, disc
from derivata.verify.judge.work import Budget

_STRIPS = 6
_PROBES = 8


@lru_cache(maxsize=2000)
def is_multiple(expr: sp.Integral) -> bool:
    """Whether the integrand of the outermost variable holds an integral that depends on it."""
    inner = (part for part in expr.args[0].atoms(sp.Integral) if expr.args[-1][0] in symbols_of(part))
    return len(expr.args) > 2 or any(inner)


@lru_cache(maxsize=2000)
def is_nested(expr: sp.Integral) -> bool:
    """The same for an integral, a series or an infinite product."""
    inner = (part for part in expr.args[0].atoms(sp.Sum, sp.Product) if part.has(sp.oo, -sp.oo))
    return is_multiple(expr) or any(expr.args[-1][0] in symbols_of(part) for part in inner)


def continued_integral(curve: Curve, low: Limit, high: Limit, parameters: list[Number]) -> Bound:
    """An inner integral as a holomorphic function of an outer variable, bounded by a Riemann sum."""
    kinds = {type(centre_of(x)) for x in parameters if not is_plain(centre_of(x))}
    if low.sign or high.sign or kinds != {Continuation}:
        raise Unsupported("no bound is known on an integral inside another infinite process")
    step = (high.value - low.value) / _STRIPS
    strips = [between(low.value + k * step, low.value + (k + 1) * step) for k in range(_STRIPS)]
    return Bound(sum(map(curve, strips), ZERO) * step, False)


def multiple_integral(expr: sp.Integral, curve: Curve, low: Limit, high: Limit) -> Bound:
    work = allowance()
    if _is_smooth(curve, low, high):
        with Budget(2 * work), suppress(Unsupported):
            return integral(curve, low, high, work)
    return cubature(expr, curve.scope, curve.evaluator)


def _is_smooth(curve: Curve, low: Limit, high: Limit) -> bool:
    """Whether the inner integral is holomorphic all along the outer range."""
    if low.sign or high.sign:
        return False
    step = (high.value - low.value) / _PROBES
    try:
        for k in range(_PROBES):
            line = between(low.value + k * step, low.value + (k + 1) * step)
            curve(Continuation(line, line + disc(step / 8)))
    except NoValue:
        return False
    return True
