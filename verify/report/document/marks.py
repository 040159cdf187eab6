"""Which marks a paper gets, and its sources with the marks put in."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from derivata.verify.document.results import CheckedDocument, Display, Place, Step

MARKED_PAPER = "marked-paper"  # The copy's name among the report's figures.

# A mark can follow these, since they take no argument.
_RELATION = re.compile(
    r"[=<>]|\\(?:[lg]eq?(?:q|slant)?|neq?|[lg]t|equiv|approx|sim(?:eq)?|propto|doteq|triangleq|coloneqq"
    r"|(?:prec|succ)(?:eq)?)(?![A-Za-z@])"
)


@dataclass(frozen=True)
class Mark:
    """Words for the margin, beside `step`."""

    step: Step
    colour: str
    words: str


def marks_of(document: CheckedDocument) -> list[Mark]:
    """A numbered mark for each slip, wherever it stands, and one mark for each display without a slip."""
    marks = [Mark(step, "refuted", f"slip {number}") for number, step in enumerate(document.slips, start=1)]
    displays: defaultdict[Display, list[Step]] = defaultdict(list)
    for step in document.steps:
        if step.display:
            displays[step.display].append(step)
    for steps in displays.values():
        statuses = {step.status for step in steps}
        if "slip" not in statuses:
            marks.append(Mark(steps[0], *_summary(steps)))
    return marks


def _summary(steps: Sequence[Step]) -> tuple[str, str]:
    holding = sum(step.status == "holds" for step in steps)
    unchecked = sum(step.status == "unchecked" for step in steps)
    if holding and unchecked:
        return "undecided", f"{holding} of {holding + unchecked} hold"
    if unchecked:
        return "undecided", "unchecked"
    return ("proved", "holds") if holding else ("supported", "given")


def with_marks(text: str, file: str, marks: Sequence[Mark]) -> str:
    """The text of the source `file`, with a command for each mark in it. Its lines keep their numbers."""
    pieces, done = [], 0
    for at, command in sorted(_insertions(text, file, marks)):
        pieces += [text[done:at], command]
        done = at
    return "".join([*pieces, text[done:]])


def _insertions(text: str, file: str, marks: Sequence[Mark]) -> Iterator[tuple[int, str]]:
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def offset(place: Place) -> int:
        return starts[min(place.line, len(starts)) - 1] + place.column - 1

    for number, mark in enumerate(marks):
        place, display = mark.step.place, mark.step.display
        in_its_display = display is None or display.start <= place < display.end
        if place.file == file and in_its_display and (sign := _RELATION.match(text, offset(place))):
            yield sign.end(), rf"\derivatamark{{{number}}}"
        elif display and display.start.file == file:  # A macro makes the display, or its relation.
            yield offset(display.start), rf"\derivatamarkbelow{{{number}}}"
