"""Check an expansion against the function itself, evaluated far along its path."""

import sympy as sp
from flint import acb, ctx

from derivata.verify.judge.asymptotics.answers import Trace
from derivata.verify.judge.asymptotics.signs import Unknown
from derivata.verify.judge.enclose import Enclosure
from derivata.verify.judge.search.points import Point
from derivata.verify.judge.search.sides import side_at
from derivata.verify.judge.work import SECOND, Budget

# Each with the bits that leave room for cancellation.
_PLACES = [(13, 400), (1009, 300), (10**6 + 3, 500), (10**30 + 57, 1200), (10**1000 + 453, 8000)]
_ERROR_CONSTANT = 1000


def confirms(trace: Trace, point: Point) -> bool:
    """Whether somewhere the terms give the function to 1%, or, if there are none, the error bounds it."""
    u, series = trace.u, trace.series
    terms = sp.Add(*(term.at(u) for term in series.terms))
    errors = sp.Add(*(size.at(u) for size in series.errors))
    if terms.has(Unknown) or errors.has(Unknown):
        return False
    costly = trace.function.has(sp.Sum, sp.Product, sp.Integral)
    with Budget(2 * SECOND):
        for place, bits in [(37, 80), (1009, 80)] if costly else _PLACES:
            at = point | {u: sp.Integer(place)}
            sides = [side_at(each, at, bits) for each in (trace.function, terms, errors)]
            balls = [side.ball for side in sides if isinstance(side, Enclosure)]
            with ctx.workprec(bits):
                if len(balls) == len(sides) and _fits(balls[0], balls[1], balls[2], exact=not series.errors):
                    return True
    return False


def _fits(function: acb, near: acb, error: acb, exact: bool) -> bool:
    if not (function.is_finite() and near.is_finite()):
        return False
    if not near.contains(0):
        return bool(abs(function - near) < abs(near) / 100)
    return function.contains(0) if exact else bool(abs(function) < _ERROR_CONSTANT * abs(error))
