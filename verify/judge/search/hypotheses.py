"""Whether a point satisfies a statement's hypotheses. Only what is certain counts."""

import operator
from collections.abc import Iterable

import sympy as sp

from derivata.verify.judge.enclose import Divergent, Enclosure, Undefined
from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.exact_zero import vanishes
from derivata.verify.judge.search.points import Point
from derivata.verify.judge.search.sides import side_at

_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS |= {"==": operator.eq, "!=": operator.ne}


def satisfies(hypotheses: Iterable[sp.Basic], point: Point) -> bool | None:
    """True or False where that is certain, and otherwise None."""
    return _combined(hypotheses, point, decisive=False, negated=False)


def _combined(conditions: Iterable[sp.Basic], point: Point, decisive: bool, negated: bool) -> bool | None:
    result: bool | None = not decisive
    for condition in conditions:
        found = _holds(condition, point, negated)
        if found is decisive:
            return decisive
        if found is None:
            result = None
    return result


def _holds(condition: sp.Basic, point: Point, negated: bool) -> bool | None:
    """Negation is carried down to the comparisons, since one without a value is false either way."""
    if isinstance(condition, sp.And | sp.Or):
        return _combined(condition.args, point, isinstance(condition, sp.Or) != negated, negated)
    if isinstance(condition, sp.Not):
        return _holds(condition.args[0], point, not negated)
    if isinstance(condition, sp.Implies | sp.Equivalent | sp.Xor | sp.ITE):
        return _holds(condition.to_nnf(simplify=False), point, negated)
    if not isinstance(condition, sp.Rel):
        return bool(condition) != negated if condition in (sp.true, sp.false) else None
    try:
        sign = _sign(gap_of(condition), point, ordered=condition.rel_op not in ("==", "!="))
    except Undefined:
        return False
    return None if sign is None else _TESTS[condition.rel_op](sign, 0) != negated


def gap_of(relation: sp.Rel) -> sp.Expr:
    return relation.lhs if relation.rhs is sp.S.Zero else minus(relation.lhs, relation.rhs)


def _sign(gap: sp.Expr, point: Point, ordered: bool) -> int | None:
    """-1, 0 or 1, if it is certain. Unless `ordered`, 1 stands for any number but zero."""
    finite = False
    for bits in (64, 512):
        value = side_at(gap, point, bits, certified=True)
        if isinstance(value, Divergent) and value.sign:
            return value.sign if value.certified else None
        if isinstance(value, Undefined):
            raise value
        if not isinstance(value, Enclosure):
            return None
        if value.ball.is_zero():
            return 0
        finite = value.ball.is_finite()
        if not finite or value.ball.contains(0):
            continue
        if not ordered:
            return 1
        if not value.ball.imag.contains(0):
            raise Undefined("a number that is not real is compared with another")
        return (1 if value.ball.real > 0 else -1) if value.ball.imag.is_zero() else None
    return 0 if finite and vanishes(gap, point) else None
