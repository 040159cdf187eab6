"""Tables give a function's value at a singularity as an infinity: log(0) = -oo, gamma(-n) = zoo."""

import sympy as sp
from flint import acb, ctx

from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import Enclosure
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.forms.reduction import Findings
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.search.hypotheses import satisfies
from derivata.verify.judge.search.points import Point, sample_points
from derivata.verify.judge.search.sides import side_at
from derivata.verify.judge.search.survey import is_tame
from derivata.verify.judge.trees import flat_factors, is_structured, make, with_arguments
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language.statement import Statement

_DIRECTIONS = {sp.oo: 1, -sp.oo: -1, sp.I * sp.oo: 1j, -sp.I * sp.oo: -1j, sp.zoo: None}
_POINTS = 16
# Over these distances, a logarithm's second step is three times its first.
_DISTANCES = [sp.Rational(1, 2**bits) for bits in (16, 48, 144)]
_BITS = 320
_ANGLE = 1 / 64  # In radians. It allows for a lesser term such as the log(log(t)) of Lambert's W.


def judge_singular_value(statement: Statement, context: Context, judge: Judge) -> Findings:
    """The evidence that f(a) has no value, and runs off to the infinity given as one argument comes to a."""
    call, value = statement.left, statement.right
    if (
        statement.relation != "=="
        or not isinstance(call, sp.Function)
        or not value.has(sp.oo, -sp.oo, sp.zoo)
    ):
        return []
    if statement.random or is_structured(statement) or not all(part.is_Atom for part in flat_factors(value)):
        return []
    if (infinity := sp.Mul(*flat_factors(value))) not in _DIRECTIONS:
        return []
    with Budget(2 * SECOND):
        samples = filter(is_tame, sample_points(statement.domains, _POINTS, context.seed))
        points = [point for point in samples if satisfies(statement.hypotheses, point)]
        if points and all(_is_infinite(call, point, _DIRECTIONS[infinity]) for point in points):
            places = f" at {len(points)} points" * (len(points) > 1)
            detail = "reading the value at a singularity as a limit, it grows at least like a logarithm"
            return [Evidence("precision", "agrees", detail + places, strength={"points": len(points)})]
    return []


def _is_infinite(call: sp.Expr, point: Point, direction: complex | None) -> bool:
    places = [place for place, argument in enumerate(call.args) if isinstance(argument, sp.Expr)]
    return _value(call, point) is None and any(
        all(_runs_off(call, place, way, point, direction) for way in (1, -1)) for place in reversed(places)
    )


def _runs_off(call: sp.Expr, place: int, way: int, point: Point, direction: complex | None) -> bool:
    values = []
    for distance in _DISTANCES:
        arguments = list(call.args)
        arguments[place] = make(sp.Add, arguments[place], way * distance)
        if (value := _value(with_arguments(call, arguments), point)) is None:
            return False
        values.append(value)
    with ctx.workprec(_BITS):
        first, second = values[1] - values[0], values[2] - values[1]
        is_aimed = direction is None or abs((second / direction).arg()) < _ANGLE
        return bool(abs(second) > 2 * abs(first) and is_aimed)


def _value(call: sp.Expr, point: Point) -> acb | None:
    found = side_at(call, point, _BITS)
    return found.ball if isinstance(found, Enclosure) and found.ball.is_finite() else None
