"""The list of scalar provers, and the two ways to call them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import sympy as sp

from derivata.derivations.domain import Domains
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.prove.identity import Identity
from derivata.verify.judge.prove.inequality import Inequality
from derivata.verify.judge.timer import attempt
from derivata.verify.language.statement import Statement

Stage = Literal["cheap", "costly", "all"]
Point = dict[sp.Symbol, sp.Expr]


@dataclass
class Hints:
    """What the search and the provers tell each other."""

    touching: Sequence[Point] = ()  # From the search: where the sides of an inequality are equal.
    suspects: list[Point] = field(default_factory=list)  # To the search: where it may fail. May be partial.


def prove(
    statement: Statement, context: Context, stage: Stage = "all", hints: Hints | None = None
) -> Evidence | None:
    """A proof that the relation holds wherever the hypotheses do and both sides have values, or None."""
    hints = hints or Hints()
    if statement.relation == "==":
        identity = attempt(1.0, Identity, statement)
        proof = attempt(1.0, identity.by_algebra) if identity and stage != "costly" else None
        return proof or (attempt(1.0, identity.by_sympy) if identity and stage != "cheap" else None)
    if statement.relation not in ("<", "<=", ">", ">="):
        return None
    inequality = attempt(1.0, Inequality, statement)
    proof = attempt(1.0, inequality.by_algebra) if inequality and stage != "costly" else None
    if inequality and not proof and stage != "cheap":
        proof = attempt(1.0, inequality.by_subdivision, hints.touching, context.size(240, 600, 3000))
        hints.suspects += [inequality.suspect] if inequality.suspect else []
    return proof


def holds(condition: sp.Basic, domains: Domains, hypotheses: Iterable[sp.Basic] = ()) -> bool:
    """Whether a side condition is shown to hold throughout the domains. False means only "not shown"."""
    if isinstance(condition, sp.And | sp.Or):
        combine = all if isinstance(condition, sp.And) else any
        return combine(holds(part, domains, hypotheses) for part in condition.args)
    if isinstance(condition, sp.Ne):
        return holds(sp.Or(sp.Lt(*condition.args), sp.Gt(*condition.args)), domains, hypotheses)
    if not isinstance(condition, sp.Rel):
        return condition in (sp.true, True)
    statement = Statement(condition.lhs, condition.rel_op, condition.rhs, domains, hypotheses=(*hypotheses,))
    return prove(statement, Context("quick")) is not None
