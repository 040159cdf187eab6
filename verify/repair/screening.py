"""Whether a variant of a refuted claim is worth the judge's time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.forms.method import judge_form
from derivata.verify.judge.forms.reduction import unclear
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import parts
from derivata.verify.language.operators import Antiderivative
from derivata.verify.language.statement import BigO, LittleO, Statement
from derivata.verify.repair.probes import Point, Probe, Probes, gaps, is_negligible

_RELATIONS = ("==", "<", "<=", ">", ">=")
_MARGIN = 1.5  # By which a remainder must shrink against o(g), or may grow against O(g).


@dataclass(frozen=True)
class Passed:
    """How a variant held at the probes."""

    slack: float  # Of an inequality: the mean of its relative gaps. A loose bound is no likely repair.
    fingerprint: tuple[str, ...]  # Variants that share it say the same.


def plain_relations(statement: Statement) -> list[Statement]:
    """The relations that a statement of any form comes to."""
    statement = replace(statement, alternatives=(), read_as="")
    if statement.relation == "~":
        right = sp.Add(statement.right, LittleO(statement.right, evaluate=False), evaluate=False)
        return [replace(statement, relation="==", right=right)]
    is_indefinite = statement.left.has(Antiderivative) or statement.right.has(Antiderivative)
    if statement.relation == "!=" or (statement.relation in _RELATIONS and not is_indefinite):
        return [statement] if statement.relation in _RELATIONS else []
    asked: list[Statement] = []

    def note(reduced: Statement, context: Context) -> Iterator[Evidence]:
        asked.append(reduced)
        return iter(unclear(""))

    list(judge_form(statement, Context(), note))
    return [each for each in asked if each.relation in _RELATIONS]


class Screen:
    """Compares variants at the probes of the claim, which serve those that have the same hypotheses."""

    def __init__(self, claim: Statement, witness: Point, seed: int) -> None:
        self._probes = {each.hypotheses: Probes(each, witness, seed) for each in plain_relations(claim)}
        for relation, probes in self._lowered(claim):
            probes.keep_affordable(_without_orders(relation.left), _without_orders(relation.right))

    @property
    def is_blind(self) -> bool:
        return not any(probes.generic for probes in self._probes.values())

    def probes_of(self, statement: Statement) -> tuple[Statement, Probes] | None:
        """The first relation that a statement comes to, in the terms that its probes evaluate."""
        return next(self._lowered(statement), None)

    def _lowered(self, statement: Statement) -> Iterator[tuple[Statement, Probes]]:
        for each in plain_relations(statement):
            if (probes := self._probes.get(each.hypotheses)) is not None:
                yield replace(each, left=probes.lowered(each.left), right=probes.lowered(each.right)), probes

    def passed(self, variant: Statement) -> Passed | None:
        slacks: list[float] = []
        marks: list[str] = []
        for relation, probes in self._lowered(variant):
            if probes.pairs:
                if not all(_is_small(relation, *pair) for pair in probes.pairs):
                    return None
                slacks.append(0.0)
                marks.append(str(probes.generic[0].value(_without_orders(relation.right))))
                continue
            missing = 0
            for probe in (*probes.generic[:1], *probes.special[:1], *probes.generic[1:], *probes.special[1:]):
                slack = slack_at(relation, probe)
                missing += slack is None and probe in probes.generic
                if (slack or 0) < 0 or (missing > 1 and not slacks):
                    return None
                slacks += [slack] if slack is not None else []
            marks += [
                _rounded(probes.generic[0].value(side))
                for side in (relation.left, relation.right)
                if probes.generic
            ]
        return Passed(sum(slacks) / len(slacks), (variant.relation, *marks)) if slacks else None


def slack_at(relation: Statement, probe: Probe) -> float | None:
    """The least relative gap of an inequality, 0 where the sides agree, and negative where it fails."""
    found = gaps(probe, relation.left, relation.right)
    if found is None:
        return None
    slacks = []
    for gap, size in found:
        if is_negligible(gap, size):
            slacks.append(-1.0 if relation.relation in ("<", ">") and gap.is_zero() else 0.0)
        elif relation.relation == "==" or not gap.imag.contains(0):
            return -1.0
        else:
            share = float((gap.real / size).mid()) if 0 < size < 1e300 else float(gap.real.sgn().mid())
            slacks.append(share if relation.relation[0] == ">" else -share)
    return min(slacks)


def _rounded(value: object) -> str:
    entries = getattr(value, "flat", [value])
    return " ".join("" if each is None else each.mid().str(8, radius=False) for each in entries)


def _orders(expr: sp.Expr) -> list[sp.Expr]:
    return [part for part in parts(expr) if isinstance(part, BigO | LittleO)]


def _without_orders(expr: sp.Expr) -> sp.Expr:
    return replaced(expr, dict.fromkeys(_orders(expr), sp.S.Zero))


def _is_small(relation: Statement, far: Probe, near: Probe) -> bool:
    """Whether the remainder seems to be of the order that is claimed."""
    orders = _orders(relation.left) + _orders(relation.right)
    left, right = _without_orders(relation.left), _without_orders(relation.right)
    ratios = []
    for probe in (far, near) if orders else ():
        found, scale = gaps(probe, left, right), probe.value(orders[0].args[0])
        if found is None or scale is None or scale.contains(0):
            return False
        ratios.append((found[0][0] / scale).abs_lower())
    allowed = _MARGIN if orders and isinstance(orders[0], BigO) else 1 / _MARGIN
    return bool(ratios) and ratios[1] <= allowed * ratios[0]
