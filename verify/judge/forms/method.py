"""Pick the reduction that a statement's form calls for."""

from collections.abc import Iterable
from dataclasses import replace

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.forms.antiderivatives import judge_antiderivatives
from derivata.verify.judge.forms.comparisons import judge_asymptotic, judge_independence, judge_rounding
from derivata.verify.judge.forms.extrema import judge_extrema
from derivata.verify.judge.forms.logic import judge_difference, judge_implication
from derivata.verify.judge.forms.reduction import Findings, holds, retold, verdict_of
from derivata.verify.judge.forms.singular_values import judge_singular_value
from derivata.verify.judge.protocol import Judge, JudgingMethod
from derivata.verify.language.statement import Statement

_BY_RELATION: dict[str, JudgingMethod] = {
    "!=": judge_difference,
    "implies": judge_implication,
    "iff": judge_implication,
    "~": judge_asymptotic,
    "proportional": judge_independence,
    "up to a constant": judge_independence,
    "approx": judge_rounding,
}


def judge_form(statement: Statement, context: Context, judge: Judge) -> Iterable[Evidence]:
    if statement.read_as:
        return _in_any_reading(statement, context, judge)
    if statement.relation in _BY_RELATION:
        return _BY_RELATION[statement.relation](statement, context, judge)
    reductions = (judge_antiderivatives, judge_extrema, judge_singular_value)
    return next(filter(None, (reduction(statement, context, judge) for reduction in reductions)), [])


def _in_any_reading(statement: Statement, context: Context, judge: Judge) -> Findings:
    """Ambiguous notation holds if any of its readings does, and is refuted only if all are."""
    tried = []
    for reading in (replace(statement, alternatives=()), *statement.alternatives):
        tried.append(retold(judge(replace(reading, read_as=""), context), f"reading {reading.read_as}, "))
        if holds(tried[-1]):
            return tried[-1]
    open_readings = [evidence for evidence in tried if verdict_of(evidence) != "refuted"]
    if open_readings:
        return open_readings[0]
    others = ", and the other readings fail too" * bool(statement.alternatives)
    return retold(tried[0], diagnosis=f"this reads {statement.read_as}{others}")
