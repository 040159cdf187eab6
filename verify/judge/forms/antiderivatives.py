"""An indefinite integral is known up to a constant, so an equation with one is an equation of derivatives."""

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.forms.reduction import Findings, asking, retold, unclear
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import names, one_at_a_time, parts, with_arguments
from derivata.verify.language.operators import Antiderivative
from derivata.verify.language.statement import Statement
from derivata.verify.language.vocabulary import STEP_FUNCTIONS


class _NotLinear(Exception):
    """The constant of integration does not vanish from the derivative."""


def judge_antiderivatives(statement: Statement, context: Context, judge: Judge) -> Findings:
    sides = (statement.left, statement.right)
    integrals = [pair for part in parts(*sides) if (pair := _indefinite(part))]
    if not integrals:
        return []
    undone = {part: body for part in parts(*sides) if (body := _undone(part)) is not None}
    if undone:
        left, right = (replaced(side, undone) for side in sides)
        return list(judge(asking(statement, left, statement.relation, right), context))
    x = integrals[0][1]
    try:
        left, right = (_derivative(side, x) for side in sides)
    except _NotLinear:
        left = right = None
    if left is None or statement.relation != "==":
        return unclear(
            "the claim depends on the constant of an indefinite integral; give the integral a range"
        )
    found = list(judge(asking(statement, left, "==", right), context))
    preface = f"after both sides are differentiated in {x}, "
    if any(_may_jump(side, x) for side in sides):
        # Derivatives that agree beside a jump say nothing of its height.
        found = [item for item in found if not item.proof]
        preface += "and leaving aside any jump, "
    return retold(found, preface, f"these are the derivatives in {x}")


def _may_jump(expr: sp.Basic, x: sp.Symbol) -> bool:
    if _indefinite(expr) or x not in names(expr):
        return False
    return isinstance(expr, STEP_FUNCTIONS) or any(_may_jump(arg, x) for arg in expr.args)


def _indefinite(expr: sp.Basic) -> tuple[sp.Expr, sp.Symbol] | None:
    """The integrand and the variable, also of SymPy's own integral without limits."""
    if isinstance(expr, sp.Integral) and len(expr.args[-1]) == 1:
        body, (x,) = one_at_a_time(expr)
        return body, x
    return expr.args if isinstance(expr, Antiderivative) else None


def _undone(expr: sp.Basic) -> sp.Expr | None:
    """The integrand, of the derivative of an indefinite integral."""
    if not isinstance(expr, sp.Derivative) or not (pair := _indefinite(expr.args[0])):
        return None
    return pair[0] if expr.args[1:] == (sp.Tuple(pair[1], 1),) else None


def _derivative(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    if not any(map(_indefinite, parts(expr))):
        return sp.Basic.__new__(sp.Derivative, expr, sp.Tuple(x, 1))
    if (pair := _indefinite(expr)) and pair[1] == x:
        return pair[0]
    varying = [arg for arg in expr.args if x in names(arg) or any(map(_indefinite, parts(arg)))]
    if expr.is_Add:
        terms = [_derivative(arg, x) for arg in varying]
        return with_arguments(expr, terms) if terms[1:] else terms[0]
    if len(varying) == 1 and (expr.is_Mul or (isinstance(expr, sp.Sum) and varying[0] is expr.args[0])):
        return with_arguments(expr, [_derivative(arg, x) if arg is varying[0] else arg for arg in expr.args])
    raise _NotLinear
