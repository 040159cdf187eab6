"""The rule that turns evidence into a verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from derivata.verify.judge.evidence import Evidence, Grade, Witness

Verdict = Literal["proved", "supported", "refuted", "undecided"]

_WORST_FIRST: tuple[Verdict, ...] = ("refuted", "undecided", "supported", "proved")
_CLAUSE = re.compile(".*?[,:] ")


@dataclass(frozen=True)
class Decision:
    """A verdict, the reason for it, and the part of the claim that settled it."""

    verdict: Verdict
    reason: str
    witness: Witness | None = None
    part: str = ""
    grade: Grade | None = None  # Of a refutation.


def decide(evidence: Sequence[Evidence]) -> Decision:
    """A claim is the conjunction of its parts, so it takes the verdict of the first of its weakest."""
    parts = dict.fromkeys(item.part for item in evidence)
    decisions = [_decide_part([item for item in evidence if item.part == part], part) for part in parts]
    nothing = Decision("undecided", "no method applies")
    return min(decisions, key=lambda decision: _WORST_FIRST.index(decision.verdict), default=nothing)


def without_estimates(evidence: Evidence) -> Evidence:
    """Under `Context.strict`, a refutation that rests on an estimate leaves the claim undecided."""
    if evidence.outcome != "disagrees" or evidence.grade != "estimated":
        return evidence
    reason = f"only an estimate contradicts the claim, which strict checking rejects: {evidence.witness}"
    return replace(evidence, outcome="failed", detail=reason, witness=None, grade=None)


def _decide_part(evidence: Sequence[Evidence], part: str) -> Decision:
    proofs = [item for item in evidence if item.proof]
    against = [item for item in evidence if item.outcome == "disagrees"]
    against.sort(key=lambda item: item.grade == "estimated")
    failures = [item for item in evidence if item.outcome == "failed"]
    numerical = [
        item for item in evidence if item.outcome == "agrees" and not item.proof and item.method != "symbolic"
    ]
    if against and proofs:
        reason = f"methods disagree: {proofs[0].detail}, yet {against[0].witness}"
        return Decision("undecided", reason, part=part)
    if against:
        return Decision("refuted", str(against[0].witness), against[0].witness, part, against[0].grade)
    if failures:
        return Decision("undecided", failures[0].detail, part=part)
    if proofs and numerical:
        return Decision("proved", _joined(proofs[0].detail, numerical[0].detail), part=part)
    if numerical:
        return Decision("supported", numerical[0].detail, part=part)
    reason = "; ".join(item.detail for item in evidence)
    if proofs:
        reason = f"no independent numerical check confirms the argument: {reason}"
    return Decision("undecided", reason, part=part)


def _joined(first: str, second: str) -> str:
    """The clauses that open both, such as the reading that was taken, are said once."""
    pairs = zip(_CLAUSE.findall(first), _CLAUSE.findall(second), strict=False)
    shared = "".join(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    return f"{first}; {second.removeprefix(shared)}"
