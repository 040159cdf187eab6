"""A claim with a delta function outside any integral is between distributions, which points cannot judge."""

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.forms.reduction import Findings, unclear
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.trees import names, variables_of
from derivata.verify.language import operators as op
from derivata.verify.language.statement import Statement


def judge_distributions(statement: Statement, context: Context, judge: Judge) -> Findings:
    """Both sides are 0 beside the impulses whatever their weights, and a Fourier integral diverges."""
    if not _has_bare_impulse(sp.Tuple(statement.left, statement.right), frozenset(statement.random)):
        return []
    return unclear("a delta function has no values; integrate both sides against a test function")


def _has_bare_impulse(expr: sp.Basic, integrated: frozenset[sp.Basic]) -> bool:
    """Whether a delta function varies with a symbol, and no integral around it runs over one of its own."""
    if isinstance(expr, sp.DiracDelta):
        return bool(names(expr.args[0])) and integrated.isdisjoint(names(expr.args[0]))
    if isinstance(expr, sp.Integral | op.Antiderivative):
        integrated = integrated.union(variables_of(expr))
    return any(_has_bare_impulse(part, integrated) for part in expr.args)
