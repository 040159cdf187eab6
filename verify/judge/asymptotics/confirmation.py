"""Check an expansion against the function itself, evaluated far along its path."""

import sympy as sp
from flint import acb, ctx

from derivata.verify.judge.asymptotics.answers import Trace
from derivata.verify.judge.asymptotics.signs import Unknown
from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.search.points import Point
from derivata.verify.judge.work import SECOND, Budget, spend

_PLACES = (37, 1009, 10**6 + 3, 10**30 + 57, 10**1000 + 453)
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
        for place in _PLACES[: 2 if costly else None]:
            bits = 80 if costly else 300 + 8 * place.bit_length() if place > 10**7 else 2000
            spend(bits * 10)
            try:
                function, near, error = (
                    evaluate(each, point | {u: sp.Integer(place)}, bits).ball
                    for each in (trace.function, terms, errors)
                )
            except NoValue:
                continue
            with ctx.workprec(bits):
                if _fits(function, near, error, exact=not series.errors):
                    return True
    return False


def _fits(function: acb, near: acb, error: acb, exact: bool) -> bool:
    if not (function.is_finite() and near.is_finite()):
        return False
    if not near.contains(0):
        return bool(abs(function - near) < abs(near) / 100)
    return function.contains(0) if exact else bool(abs(function) < _ERROR_CONSTANT * abs(error))
