"""Implications, equivalences, and the claim that two sides always differ."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import Enclosure, show
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.forms.reduction import (
    Findings,
    all_of,
    asking,
    difference,
    holds,
    retold,
    unclear,
    verdict_of,
)
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.prove.provers import prove
from derivata.verify.judge.search.sides import side_at
from derivata.verify.judge.trees import conjuncts, is_structured, shape
from derivata.verify.judge.verdict import decide
from derivata.verify.language.operators import Norm, Operator
from derivata.verify.language.statement import Statement

_MOST_CLAUSES = 16
_OPPOSITES = {sp.Eq: sp.Ne, sp.Ne: sp.Eq, sp.Lt: sp.Ge, sp.Le: sp.Gt, sp.Gt: sp.Le, sp.Ge: sp.Lt}

Clause = tuple[sp.Rel, ...]  # It is true if any of its relations is.


def judge_implication(statement: Statement, context: Context, judge: Judge) -> Iterator[Evidence]:
    """The premise joins the hypotheses, and each clause of the conclusion is a claim under them."""
    directions = [("left", statement.left, statement.right), ("right", statement.right, statement.left)]
    cases = []
    for side, premise, conclusion in directions[: 1 + (statement.relation == "iff")]:
        clauses = _clauses(conclusion, statement)
        if clauses is None:
            yield from unclear(
                f"a conclusion has more than {_MOST_CLAUSES} clauses, or negates a matrix order"
            )
            return
        for place, clause in enumerate(clauses or [(sp.Eq(0, 0, evaluate=False),)], start=1):
            name = f"from the {side}" + f", clause {place}" * (len(clauses) > 1)
            cases.append(
                (name, side, asking(statement, sp.S.Zero, "==", sp.S.One, *conjuncts([premise])), clause)
            )
    context = context.share(len(cases))
    yield from all_of(
        (name * (len(cases) > 1), _from_premise(side, given, clause, context, judge))
        for name, side, given, clause in cases
    )


def _from_premise(side: str, given: Statement, clause: Clause, context: Context, judge: Judge) -> Findings:
    """Where the other relations of a clause fail, the remaining one must hold. `given` claims that 0 == 1."""
    attempts = [asking(given, goal.lhs, goal.rel_op, goal.rhs) for goal in clause]
    cases = [
        replace(
            attempt, hypotheses=(*given.hypotheses, *[_opposite(each) for each in clause if each is not goal])
        )
        for attempt, goal in zip(attempts, clause, strict=True)
    ]
    found: Findings = []
    for case in cases or [given]:
        found = list(judge(case, context))
        if verdict_of(found) != "undecided":
            break
    else:
        # No point is left to try if two of the relations hold wherever the premise does.
        alone = (list(judge(attempt, context)) for attempt in attempts if len(clause) > 1)
        found = next(filter(holds, alone), found)
    diagnosis = f"the condition on the {side} holds here and the other fails, with these values of its sides"
    return retold(found, f"where the condition on the {side} holds, ", diagnosis)


def _opposite(relation: sp.Rel) -> sp.Rel:
    return sp.Basic.__new__(_OPPOSITES[type(relation)], *relation.args)


def _clauses(condition: sp.Basic, statement: Statement, negated: bool = False) -> list[Clause] | None:
    """The conjunctive normal form, unless it is too long."""
    if isinstance(condition, sp.Not):
        return _clauses(condition.args[0], statement, not negated)
    if isinstance(condition, sp.Rel):
        is_entrywise = condition.rel_op not in ("==", "!=") and shape(condition.lhs, statement)
        return None if is_entrywise and negated else [(_opposite(condition) if negated else condition,)]
    if not isinstance(condition, sp.And | sp.Or):
        return [] if bool(condition) != negated else [()]
    found = [_clauses(part, statement, negated) for part in condition.args]
    parts = [part for part in found if part is not None]
    is_conjunction = isinstance(condition, sp.And) != negated
    if len(parts) < len(found) or (sum if is_conjunction else prod)(map(len, parts)) > _MOST_CLAUSES:
        return None
    if is_conjunction:
        return [clause for part in parts for clause in part]
    return [sum(choice, ()) for choice in product(*parts)]


def judge_difference(statement: Statement, context: Context, judge: Judge) -> Findings:
    """Points at which the sides are equal are solved for, since sampling would miss them."""
    left, right = statement.left, statement.right
    equation = sp.Basic.__new__(sp.Eq, left, right)
    quick = replace(context, profile="quick").share(4)
    meeting = list(judge(asking(statement, sp.S.Zero, "==", sp.S.One, equation), quick))
    if verdict_of(meeting) == "refuted":
        return _equal_sides(statement, meeting)
    gap, is_matrix = difference(left, right), bool(shape(left, statement))
    size = Norm(gap, 2) if is_matrix else sp.Abs(gap, evaluate=False)
    apart = list(judge(asking(statement, size, ">", sp.S.Zero), context.share(4)))
    if verdict_of(apart) == "refuted":
        return _equal_sides(statement, apart)
    if (
        verdict_of(apart) == "supported"
        and not is_structured(statement)
        and (proof := prove(statement, context))
    ):
        return [proof, *retold(apart, "for the distance between the sides, ")]
    is_complex = any(domain.kind == "complex" for domain in statement.domains.values())
    if verdict_of(apart) == "supported" and not (is_matrix or is_complex):
        orders = [list(judge(asking(statement, left, sign, right), quick)) for sign in "><"]
        if ordered := [each for each in orders if verdict_of(each) == "proved"]:
            return retold(ordered[0], "one side is always the larger: ")
        moves_freely = not statement.hypotheses and (
            is_structured(statement) or all(domain.kind == "real" for domain in statement.domains.values())
        )
        if moves_freely and all(verdict_of(each) == "refuted" for each in orders):
            return unclear(
                "each side is the larger somewhere, but no point was found at which they are equal"
            )
    return retold(apart, "for the distance between the sides, ")


def _equal_sides(statement: Statement, evidence: Findings) -> Findings:
    point = dict(getattr(decide(evidence).witness, "values", {}))
    sides = [side for side in (statement.left, statement.right) if not side.has(Operator, *statement.sorts)]
    values = [side_at(side, point, 80) for side in sides if not statement.random]
    text = next((show(each.value) for each in values if isinstance(each, Enclosure)), "the other side")
    return retold(evidence, diagnosis="the sides are equal here", left=text, right=text)
