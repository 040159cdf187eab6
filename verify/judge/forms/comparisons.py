"""Sides that are equal up to something: a factor, a constant, rounding, or a ratio that tends to 1."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.forms.reduction import (
    Findings,
    all_of,
    asking,
    difference,
    holds,
    quotient,
    retold,
    unclear,
    unused_symbol,
    verdict_of,
)
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import names
from derivata.verify.language.sorts import parameters
from derivata.verify.language.statement import Statement


def judge_asymptotic(statement: Statement, context: Context, judge: Judge) -> Findings:
    if statement.limit is None:
        return unclear("a ~ b needs a limit")
    x, point, side = statement.limit.symbol, statement.limit.point, statement.limit.side
    domain = statement.domains[x]
    side = "+" if point in (domain.low, -sp.oo) else "-" if point in (domain.high, sp.oo) else side
    limit = sp.Basic.__new__(sp.Limit, quotient(statement.left, statement.right), x, point, sp.Symbol(side))
    found = judge(replace(asking(statement, limit, "==", sp.S.One), limit=None), context)
    return retold(
        found, "for the ratio of the sides, ", "the left value is the limit of the ratio of the sides"
    )


def judge_rounding(statement: Statement, context: Context, judge: Judge) -> Iterator[Evidence]:
    """Rounding allows half a unit either way, and truncation a whole one away from zero."""
    digits, unit = statement.right.doit(), statement.unit or sp.S.One
    below = (">=", digits - unit / 2) if digits > 0 else (">", digits - unit)
    above = ("<=", digits + unit / 2) if digits < 0 else ("<", digits + unit)
    written = f"{digits.evalf(max(len(str(abs(digits / unit))), 1))}".rstrip(".")
    diagnosis = "the left side neither rounds nor truncates to these digits"

    def bounded(relation: str, end: sp.Rational) -> Findings:
        found = judge(asking(statement, statement.left, relation, end), context.share(2))
        return retold(
            found, f"against the values that round or truncate to {written}, ", diagnosis, right=written
        )

    yield from all_of((name, bounded(*end)) for name, end in (("from below", below), ("from above", above)))


def judge_independence(statement: Statement, context: Context, judge: Judge) -> Findings:
    """The ratio or the difference of the sides is the same at any two values of the variables."""
    variables = statement.variables
    if any(parameters(sort) & set(variables) for sort in statement.sorts.values()):
        return unclear("a size cannot be varied while the matrices of that size stay as they are")
    both, renaming = _with_copies(statement)
    a, b = statement.left, statement.right
    other_a, other_b = replaced(a, renaming), replaced(b, renaming)
    first, second = (", ".join(map(str, each)) for each in (variables, map(renaming.get, variables)))
    if statement.relation == "proportional":
        # Multiplied out, it needs no care where both sides vanish.
        left, right = sp.Mul(a, other_b, evaluate=False), sp.Mul(other_a, b, evaluate=False)
        diagnosis = f"these are a({first})*b({second}) and a({second})*b({first}), so a/b depends on {first}"
    else:
        left, right = difference(a, b), difference(other_a, other_b)
        diagnosis = f"these are the differences of the sides at {first} and at {second}"
    found = list(judge(asking(both, left, "==", right), context))
    if statement.relation == "proportional" and holds(found) and _is_zero(b, statement, context, judge):
        return _multiple_of_zero(statement, context, judge)
    return retold(found, f"between any two values of {first}, ", diagnosis)


def _is_zero(side: sp.Expr, statement: Statement, context: Context, judge: Judge) -> bool:
    return holds(list(judge(asking(statement, side, "==", sp.S.Zero), replace(context, profile="quick"))))


def _multiple_of_zero(statement: Statement, context: Context, judge: Judge) -> Findings:
    found = list(judge(asking(statement, statement.left, "==", sp.S.Zero), context))
    if verdict_of(found) != "refuted":
        return unclear("the second side is 0 throughout, so the ratio has no value")
    return retold(found, diagnosis="the second side is 0 throughout, and the first is no multiple of that")


def _with_copies(statement: Statement) -> tuple[Statement, dict[sp.Basic, sp.Basic]]:
    """The statement with a second copy of its variables, and of the laws and hypotheses that hold them."""
    varied = set(statement.variables)
    laws = {sp.Symbol(key.name): law for key, law in statement.random.items()}
    if any(names(parameter) & varied for law in laws.values() for parameter in law.parameters):
        varied |= set(laws)
    copies = {x: unused_symbol(f"{x.name}_other", statement) for x in sorted(varied, key=str)}
    renaming = {**copies, **{sp.IndexedBase(x.name): sp.IndexedBase(y.name) for x, y in copies.items()}}
    random = dict(statement.random)
    for key, law in statement.random.items():
        if key in renaming:
            group = tuple(copies.get(sp.Symbol(name), sp.Symbol(name)).name for name in law.group)
            moved = tuple(replaced(parameter, renaming) for parameter in law.parameters)
            random[renaming[key]] = replace(law, parameters=moved, group=group)
    bound = [each for each in statement.hypotheses if names(each) & varied]
    hypotheses = [*statement.hypotheses, *[replaced(each, renaming) for each in bound]]
    if any(each.has(sp.Eq) for each in bound):
        # An equation may tie the variables to the other symbols, and one value alone would show nothing.
        pairs = [(x, copies[x]) for x in statement.variables if x in statement.domains]
        hypotheses += [sp.Or(*[sp.Ne(*pair) for pair in pairs])] * bool(pairs)
    domains = {**statement.domains, **{copies[x]: own for x, own in statement.domains.items() if x in copies}}
    sorts = {**statement.sorts, **{copies[x]: own for x, own in statement.sorts.items() if x in copies}}
    return replace(
        statement, domains=domains, sorts=sorts, random=random, hypotheses=tuple(hypotheses)
    ), renaming
