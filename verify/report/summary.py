"""Phrases that the terminal, the report and the errata page have in common."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import get_args

from derivata.verify.claim import Claim
from derivata.verify.judge.verdict import Verdict
from derivata.verify.results import ClaimResult

SEVERITIES = {
    "result": "Errors that change a result",
    "contained": "Errors that do not reach the results",
    "slip": "Slips of notation",
}

FORMS = {
    "printed": "a check of the paper's statement",
    "corrected": "our correction",
    "extension": "our extension",
}

VERDICTS = {
    "proved": "An argument covers the whole domain, and an independent numerical check agrees.",
    "supported": "There is no proof, but numerical evidence of a stated strength agrees.",
    "refuted": "A witness contradicts it: a point where the sides differ, or a statistical test.",
    "undecided": "None of these.",
}

GRADES = {
    "certified": "certified: every error is bounded",
    "statistical": "statistical: a test rejects it at the stated level",
    "estimated": "estimated: an error is estimated, not bounded",
}


def tally(claims: Sequence[ClaimResult]) -> str:
    """Such as "5 claims: 3 proved, 2 refuted. All ended as expected."."""
    counts = Counter(claim.decision.verdict for claim in claims)
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in get_args(Verdict) if counts[verdict])
    surprises = sum(not claim.as_expected for claim in claims)
    ending = f"{surprises} did not end as expected." if surprises else "All ended as expected."
    return f"{len(claims)} claim{'s' * (len(claims) != 1)}: {verdicts}. {ending}"


def place(claim: Claim | ClaimResult) -> str:
    """Where in its paper a claim is made."""
    if claim.equations:
        return ", ".join(claim.equations)
    return f"section {claim.section}" if re.match(r"(\d|[A-C]\b)", claim.section) else claim.section


def citation(claim: Claim | ClaimResult) -> str:
    """The same, to open a heading: "Equations 4.4 and A.12"."""
    where = " and ".join(place(claim).rsplit(", ", 1))
    if claim.equations:
        return f"Equation{'s' * (len(claim.equations) > 1)} {where}"
    where = where.replace("section", "sections") if "," in claim.section else where
    return where[:1].upper() + where[1:]


def step_verdict(claim: ClaimResult) -> str:
    """The verdict, with the broken step of a chain."""
    verdict = claim.decision.verdict
    return f"{verdict} at step {claim.failed_step}" if claim.failed_step else verdict


def spans(labels: Sequence[str]) -> str:
    """Equation labels with runs shortened, as in "5.2 to 5.7, B.12"."""

    def run_of(position_and_label: tuple[int, str]) -> tuple[str, int]:
        position, label = position_and_label
        section, _, number = label.rpartition(".")
        return section, int(number) - position

    runs = [[label for _, label in run] for _, run in groupby(enumerate(labels), run_of)]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs)


def findings(claim: ClaimResult) -> list[tuple[str, str]]:
    """A heading and a sentence for each piece of evidence, said once where several parts share it."""
    parts: dict[tuple[str, str], list[str]] = {}
    for item in claim.evidence:
        method = "Monte Carlo" if item.method == "monte-carlo" else item.method.capitalize()
        proof = "proves it" if claim.decision.verdict == "proved" else "proves a part"
        heading = f"{method}, {proof if item.proof else item.outcome}"
        parts.setdefault((heading, item.detail.rstrip(".")), []).append(item.part)
    every_part = {item.part for item in claim.evidence}
    return [
        (
            heading if set(own) == every_part or "" in own else f"{heading} ({', '.join(own)})",
            detail,
        )
        for (heading, detail), own in parts.items()
    ]
