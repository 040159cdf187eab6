"""Solve x[t+1] == a*x[t] + b outright, where a limit or a series needs terms that cannot be unrolled."""

from dataclasses import replace

import sympy as sp

from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.trees import conjuncts, name_of, names, parts, substitute
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import SequenceSort
from derivata.verify.language.statement import Statement


def with_recurrences_solved(statement: Statement) -> Statement:
    """An equivalent statement, in which only the term at 0 is left of each such sequence."""
    if not (statement.limit or sp.Tuple(statement.left, statement.right).has(sp.oo)):
        return statement
    hypotheses = list(conjuncts(statement.hypotheses))
    for recurrence in [each for each in hypotheses if isinstance(each, op.ForAll)]:
        others = [each for each in hypotheses if each is not recurrence]
        if (found := guarded(SECOND // 10, _coefficients, recurrence, statement)) is None:
            continue
        base, a, b = found
        if any(isinstance(each, op.ForAll) and each.has(base) for each in others):
            continue
        trees = (statement.left, statement.right, *others)
        terms = [x for x in parts(*trees) if isinstance(x, sp.Indexed) and x.base == base and x.args[1] != 0]
        solution = {x: _solution(base[0], a, b, x.args[1]) for x in terms}
        left, right, *hypotheses = (substitute(tree, solution) for tree in trees)
        return with_recurrences_solved(
            replace(statement, left=left, right=right, hypotheses=tuple(hypotheses))
        )
    return statement


def _coefficients(
    recurrence: op.ForAll, statement: Statement
) -> tuple[sp.IndexedBase, sp.Expr, sp.Expr] | None:
    (t, *more), equation = recurrence.args
    terms = [part for part in parts(equation) if isinstance(part, sp.Indexed)]
    if more or not isinstance(equation, sp.Eq) or len(terms) != 2 or terms[0].base != terms[1].base:
        return None
    old, new = sorted(terms, key=lambda term: rebuild(term.args[1], {t: sp.S.Zero}))
    steps = [rebuild(term.args[1], {}) - t for term in (old, new)]
    if statement.sorts.get(name_of(old)) != SequenceSort() or equation.lhs != new or steps[1] - steps[0] != 1:
        return None
    x = sp.Dummy()
    step = rebuild(substitute(equation.rhs, {old: x}), {})
    if not steps[0].is_Integer or not names(step) <= {x, *statement.domains} or step.diff(x).has(x):
        return None
    return old.base, step.diff(x), step.subs(x, 0)


def _solution(first: sp.Expr, a: sp.Expr, b: sp.Expr, index: sp.Expr) -> sp.Expr:
    if b == 0 or a == 1:
        return a**index * first + b * index
    geometric = a**index * (first - b / (1 - a)) + b / (1 - a)
    return sp.Piecewise((first + b * index, sp.Eq(a, 1)), (geometric, True))
