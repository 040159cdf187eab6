"""Tables give a function's value at a singularity as an infinity: log(0) = -oo, gamma(0) = zoo."""

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import Undefined
from derivata.verify.judge.forms.reduction import Findings, asking, holds, quotient, retold, unused_symbol
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.search.sides import side_at
from derivata.verify.judge.trees import make, with_arguments
from derivata.verify.language.statement import Statement

_DIRECTIONS = {unit * sp.oo: unit for unit in (sp.S.One, -sp.S.One, sp.I, -sp.I)}
_BITS = 64


def judge_singular_value(statement: Statement, context: Context, judge: Judge) -> Findings:
    """The evidence that f(a) is infinite as a limit from both sides in its last argument, if it is."""
    call, value = statement.left, statement.right
    if statement.relation != "==" or not isinstance(call, sp.Function) or call.free_symbols:
        return []
    if not value.has(sp.oo, -sp.oo, sp.zoo) or not all(part.is_Atom for part in _factors(value)):
        return []
    infinity = sp.Mul(*_factors(value))
    if infinity not in (sp.zoo, *_DIRECTIONS) or not isinstance(side_at(call, {}, _BITS), Undefined):
        return []
    t = unused_symbol("t", statement)
    near = with_arguments(call, [*call.args[:-1], make(sp.Add, call.args[-1], t)])
    size = make(sp.Abs, near)
    limits = [(size, sp.oo)]
    if infinity is not sp.zoo:
        limits.append((quotient(near, size), _DIRECTIONS[infinity]))
    found: Findings = []
    for body, end in limits:
        limit = sp.Basic.__new__(sp.Limit, body, t, sp.S.Zero, sp.Symbol("+-"))
        evidence = list(judge(asking(statement, limit, "==", end), context))
        if not holds(evidence):
            return []
        found += [item for item in evidence if not item.proof]
    return retold(found, "reading the value at a singularity as a limit, ")


def _factors(expr: sp.Expr) -> list[sp.Expr]:
    return [each for part in expr.args for each in _factors(part)] if expr.is_Mul else [expr]
