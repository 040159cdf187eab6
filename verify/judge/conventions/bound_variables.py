"""A hypothesis on a variable that the claim binds says nothing inside the operator, though it is meant to."""

from collections.abc import Iterator

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.forms.reduction import Findings, unclear
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.trees import conjuncts, names, parts, variables_of
from derivata.verify.language import operators as op
from derivata.verify.language.statement import Statement

_FIXED = "{tied} stays fixed while {x} varies, despite the equation assumed"


def judge_unheeded_hypothesis(statement: Statement, context: Context, judge: Judge) -> Findings:
    """No verdict, if the hypothesis can only be meant for the inside: its variable stands nowhere else."""
    for operator, x, hypothesis in _on_bound_variables(statement):
        if _is_free(x, statement):
            continue
        if tied := _tied(operator, x, hypothesis):
            return unclear(f"{_FIXED.format(tied=tied, x=x)}; make the equation a definition")
        if isinstance(operator, op.Extremum):
            return unclear(f"a hypothesis on {x} does not narrow an extremum over {x}; put it in the range")
    return []


def doubt_about_refutation(statement: Statement) -> str:
    """How a hypothesis may have been meant to reach inside an operator, or "" if none may."""
    for operator, x, hypothesis in _on_bound_variables(statement):
        if tied := _tied(operator, x, hypothesis):
            return f"if {_FIXED.format(tied=tied, x=x)}"
        if not _is_free(x, statement) and _has_unwritten_range(operator, x, statement):
            return f"if the hypothesis on {x} does not narrow its domain"
    return ""


def _on_bound_variables(statement: Statement) -> Iterator[tuple[sp.Basic, sp.Symbol, sp.Basic]]:
    """Each operator, its variable, and a hypothesis among numbers that holds that variable."""
    numeric = [
        each
        for each in conjuncts(statement.hypotheses)
        if not isinstance(each, op.ForAll) and each.free_symbols <= statement.domains.keys()
    ]
    for operator in parts(statement.left, statement.right) if numeric else ():
        for x in variables_of(operator):
            yield from ((operator, x, each) for each in numeric if x in each.free_symbols)


def _is_free(x: sp.Symbol, statement: Statement) -> bool:
    return x in sp.Tuple(statement.left, statement.right).free_symbols


def _tied(operator: sp.Basic, x: sp.Symbol, hypothesis: sp.Basic) -> sp.Symbol | None:
    """A symbol inside the operator that an equation ties to its variable."""
    others = (hypothesis.free_symbols - {x}) & names(operator.args[0])
    return min(others, key=str, default=None) if isinstance(hypothesis, sp.Eq) else None


def _has_unwritten_range(operator: sp.Basic, x: sp.Symbol, statement: Statement) -> bool:
    """Whether it is a limit from both sides, or an integral over the whole domain."""
    if isinstance(operator, sp.Limit):
        return str(operator.args[3]) == "+-"
    domain = statement.domains[x]
    return isinstance(operator, sp.Integral) and (x, domain.low, domain.high) in map(tuple, operator.args[1:])
