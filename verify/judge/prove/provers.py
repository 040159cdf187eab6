"""The list of scalar provers, and the ways to call them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import sympy as sp

from derivata.derivations.domain import Domains
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.prove.algebra import (
    by_algebra,
    by_closed_forms,
    by_equality,
    by_expansion,
    by_ideal,
)
from derivata.verify.judge.prove.arithmetic import by_signs, by_solver
from derivata.verify.judge.prove.cases import by_cases, by_wider_region
from derivata.verify.judge.prove.closed_forms.operators import with_closed_forms
from derivata.verify.judge.prove.differentiation import by_differentiation, by_repeated_derivatives
from derivata.verify.judge.prove.goal import Goal, Hints, Prover
from derivata.verify.judge.prove.hypotheses import in_complex_symbols, settled
from derivata.verify.judge.prove.induction import by_induction
from derivata.verify.judge.prove.monotonicity import by_monotonicity
from derivata.verify.judge.prove.polynomials import by_polynomials
from derivata.verify.judge.prove.preparation import Setting
from derivata.verify.judge.prove.rearrangement import by_factors, by_rearrangement
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.representations import by_representation
from derivata.verify.judge.prove.rules.rewriting import expanded
from derivata.verify.judge.prove.subdivision import by_subdivision
from derivata.verify.judge.prove.terms.calls import OutOfScope, Term, head, heads
from derivata.verify.judge.prove.terms.conditions import Condition, compared
from derivata.verify.judge.prove.terms.translation import condition_of
from derivata.verify.judge.prove.termwise import by_terms, by_whole_range
from derivata.verify.judge.prove.valuations import by_valuations
from derivata.verify.judge.prove.zeilberger import by_zeilberger
from derivata.verify.judge.work import SECOND, Budget, remaining, spend
from derivata.verify.language.statement import Statement

__all__ = ["PROVERS", "Entry", "Hints", "holds", "prove", "prove_goal"]

Stage = Literal["cheap", "costly", "all"]

_WORK = 2.5 * SECOND  # For one statement, in the standard profile.
_SIDE_CONDITION = SECOND // 4
_DEEPEST = 14


@dataclass(frozen=True)
class Entry:
    name: str
    prover: Prover
    share: float  # Of the work that is left when its turn comes.
    cheap: bool = False


PROVERS: tuple[Entry, ...] = (
    Entry("signs", by_signs, 0.2, cheap=True),
    Entry("algebra", by_algebra, 0.7, cheap=True),
    Entry("polynomials", by_polynomials, 0.1, cheap=True),
    Entry("ideal", by_ideal, 0.2, cheap=True),
    Entry("equality", by_equality, 0.5),
    Entry("representation", by_representation, 0.4),
    Entry("wider region", by_wider_region, 0.4),
    Entry("closed forms", by_closed_forms, 0.7),
    Entry("repeated derivatives", by_repeated_derivatives, 0.6),
    Entry("valuations", by_valuations, 0.6),
    Entry("solver", by_solver, 0.1),
    Entry("factors", by_factors, 0.6),
    Entry("terms", by_terms, 0.3),
    Entry("whole range", by_whole_range, 0.3),
    Entry("recurrence", by_zeilberger, 0.5),
    Entry("rearrangement", by_rearrangement, 0.5),
    Entry("monotonicity", by_monotonicity, 0.6),
    Entry("differentiation", by_differentiation, 0.4),
    Entry("induction", by_induction, 0.6),
    Entry("expansion", by_expansion, 0.5),
    Entry("cases", by_cases, 0.8),
    Entry("subdivision", by_subdivision, 0.5),
)


def prove(
    statement: Statement, context: Context, stage: Stage = "all", hints: Hints | None = None
) -> Evidence | None:
    """A proof that the relation holds wherever the hypotheses do and both sides have values, or None."""
    if statement.random or statement.limit or statement.sorts:
        return None
    entries = [entry for entry in PROVERS if stage == "all" or entry.cheap == (stage == "cheap")]
    with Budget(_WORK * context.size(0.6, 1, 5)), suppress(OutOfScope, RecursionError):
        setting = Setting(statement.domains, statement.hypotheses)
        sides = setting.sides(statement.left, statement.right)
        condition = compared(sides[0], statement.relation, sides[1])
        own, hints = Hints(), hints or Hints()
        own.touching = [
            {setting.names.get(x, x): value for x, value in point.items()} for point in hints.touching
        ]
        goal = Goal(condition.args[0], head(condition), setting.region, hints=own)
        if goal.is_order and not all(_is_real(side, goal) for side in sides):
            return None
        goal = in_complex_symbols(settled(goal))
        reason = None if goal.region.is_empty else _by_any(goal, entries)
        keys = {new: old for old, new in setting.names.items()}
        hints.suspects += [{keys[x]: value for x, value in point.items()} for point in own.suspects]
        if reason:
            return Evidence("symbolic", "agrees", reason + _apart_from(setting.left_out), proof=True)
    return None


def holds(condition: sp.Basic, domains: Domains, hypotheses: Iterable[sp.Basic] = ()) -> bool:
    """Whether a side condition is shown wherever its terms have values. False means only "not shown"."""
    with Budget(_SIDE_CONDITION), suppress(OutOfScope, RecursionError):
        setting = Setting(domains, hypotheses)
        return _holds(condition_of(condition, setting.names), setting.region)
    return False


def _holds(condition: Condition, region: Region) -> bool:
    if head(condition) == "All":
        return all(_holds(part, region) for part in condition.args)
    if head(condition) == "Any":
        return region.holds(condition) or any(_holds(part, region) for part in condition.args)
    return "Derivative" not in heads(condition) and bool(
        prove_goal(Goal(condition.args[0], head(condition), region))
    )


def _is_real(side: Term, goal: Goal) -> bool:
    region = goal.region
    return region.real(side) or region.real(expanded(with_closed_forms(side, region), region))


def _apart_from(left_out: list[str]) -> str:
    if not left_out:
        return ""
    shown = [*left_out[:3], *["another function under the derivative is not smooth"] * (len(left_out) > 3)]
    return f" (the proof leaves out any point where {' or '.join(shown)})"


def prove_goal(goal: Goal) -> str | None:
    """The argument of the first prover that finds one."""
    spend(200)
    if len(goal.steps) > _DEEPEST or goal.looks_false():
        return None
    try:
        goal = settled(goal)
    except OutOfScope:
        return None
    return "no point is left" if goal.region.is_empty else _by_any(goal, PROVERS)


def _by_any(goal: Goal, entries: Iterable[Entry]) -> str | None:
    if goal.looks_false():
        return None
    for entry in entries:

        def further(step: Goal, name: str = entry.name) -> str | None:
            return prove_goal(replace(step, steps=(*step.steps, name)))

        with Budget(entry.share * remaining()), suppress(OutOfScope):
            if reason := entry.prover(goal, further):
                return reason
    return None
