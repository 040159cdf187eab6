"""Prove a goal in each of the cases that the rules could not tell apart, or in more cases than it asks."""

from collections.abc import Iterator

import sympy as sp

from derivata.verify.judge.prove.goal import Goal, Prove
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_defined
from derivata.verify.judge.prove.terms.calls import head, heads, ordered_symbols, replaced, size, symbols_of
from derivata.verify.judge.prove.terms.conditions import (
    ORDERS,
    Condition,
    Nonnegative,
    Positive,
    Zero,
    negation,
    relations,
)

_MOST_SPLITS = 6
_FEW = 8


def by_cases(goal: Goal, prove: Prove) -> str | None:
    if goal.steps.count("cases") >= _MOST_SPLITS or not (cases := next(_splits(goal), None)):
        return None
    reasons = []
    for case in cases:
        if not (reason := prove(case)):
            return None
        reasons.append(reason)
    reason = max(reasons, key=len)
    return reason if reason.startswith("case by case") else f"case by case, {reason}"


def by_wider_region(goal: Goal, prove: Prove) -> str | None:
    """Drop the hypotheses that keep a symbol off poles or a cut, since they hinder appeals to continuity."""
    region = goal.region
    kept = [each for each in region.hypotheses if not _is_exclusion(each)]
    if not goal.is_identity or kept == region.hypotheses or "cases" in goal.steps:
        return None
    return prove(goal.about(goal.term, region=Region(region.kinds, region.box, kept)))


def _is_exclusion(hypothesis: Condition) -> bool:
    return head(hypothesis) == "Any" and any(head(part) == "Nonzero" for part in hypothesis.args)


def _splits(goal: Goal) -> Iterator[list[Goal]]:
    """Sets of goals whose regions cover the goal's."""
    region = goal.region

    def assuming(*conditions: Condition) -> list[Goal]:
        return [goal.about(goal.term, region=region.assuming(each)) for each in conditions]

    asked = [
        each for each in region.undecided if symbols_of(each) and symbols_of(each) <= region.kinds.keys()
    ]
    for condition in sorted(
        asked, key=lambda each: (not _is_discrete(each, region), bool(heads(each.args[0])))
    ):
        if head(condition) == "residues":
            yield _residues(goal, *condition.args)
        elif size(condition) < 40 and all(_has_truth_value(each, region) for each in relations(condition)):
            yield assuming(condition, negation(condition))
    for hypothesis in region.hypotheses:
        if head(hypothesis) == "Any" and len(hypothesis.args) <= _FEW:
            others = [each for each in region.hypotheses if each != hypothesis]
            regions = (Region(region.kinds, region.box, [*others, part]) for part in hypothesis.args)
            yield [goal.about(goal.term, region=each) for each in regions]
    for x in ordered_symbols(goal.term):
        if region.integer(x) and region.box[x].high - region.box[x].low < _FEW:
            values = range(int(region.box[x].low), int(region.box[x].high) + 1)
            yield assuming(*(Zero(x - value) for value in values))


def _is_discrete(condition: Condition, region: Region) -> bool:
    return all(map(region.integer, symbols_of(condition)))


def _has_truth_value(relation: Condition, region: Region) -> bool:
    (term,) = relation.args
    return is_defined(term, region) and (head(relation) not in ORDERS or region.real(term))


def _residues(goal: Goal, x: sp.Symbol, modulus: sp.Integer) -> list[Goal]:
    quotient, wider = goal.region.with_variable("integer")
    values = [modulus * quotient + rest for rest in range(modulus)]
    if not goal.region.integer(x):
        rest, wider = wider.with_variable("real")
        values, wider = (
            [modulus * quotient + rest],
            wider.assuming(Nonnegative(rest), Positive(modulus - rest)),
        )
    return [goal.about(replaced(goal.term, {x: value}), region=wider.without(x, value)) for value in values]
