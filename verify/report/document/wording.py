"""Phrases and paths that all the outputs on a document have in common."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from derivata.verify.document.results import CheckedDocument, Place, Step
from derivata.verify.report.summary import GRADES


def path_of(document: CheckedDocument, place: Place, root: Path | None = None) -> Path:
    """The file of `place`, as seen from `root` or else from the current folder."""
    path = document.path.parent / place.file
    try:
        return Path(os.path.relpath(path.resolve(), (root or Path.cwd()).resolve()))
    except ValueError:  # It is on another drive.
        return path.resolve()


def explanation(step: Step) -> Iterator[tuple[str, str]]:
    """A heading and a sentence for each thing that is known of a step."""
    witness = str(step.witness or "")
    if reason := step.reason.replace(witness, "").strip(" :;") if witness else step.reason:
        yield "reason", reason
    if witness:
        yield "witness", witness
    if step.grade and step.grade != "certified":
        yield "grade", GRADES[step.grade]
    if step.assumes:
        yield "assuming", "; ".join(step.assumes)
    if step.uses:
        yield "using", ", ".join(f"{place.file}:{place.line}" for place in step.uses)


def details(step: Step) -> list[str]:
    """The explanation and the repairs, as lines."""
    lines = [f"{heading}: {sentence}" for heading, sentence in explanation(step)]
    return lines + [f"repair: {one_line(repair.statement)}  ({repair.change})" for repair in step.repairs]


def message(step: Step) -> str:
    """All about a slip, for a tool that shows it beside the source."""
    return "\n".join([f"This step does not hold: {one_line(step.latex)}", *details(step)])


def one_line(text: str) -> str:
    return " ".join(text.split())


def tally(documents: Sequence[CheckedDocument]) -> str:
    """Such as "12 steps: 1 slip, 7 hold, 3 given, 1 unchecked."."""
    counts = Counter(step.status for document in documents for step in document.steps)
    total, slips, holding = counts.total(), counts["slip"], counts["holds"]
    return (
        f"{total} step{'s' * (total != 1)}: {slips} slip{'s' * (slips != 1)}, "
        f"{holding} hold{'s' * (holding == 1)}, {counts['given']} given, {counts['unchecked']} unchecked."
    )
