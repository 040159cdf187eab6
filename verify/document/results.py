"""What a run on a document found."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from derivata.verify.judge.evidence import Grade, Witness
from derivata.verify.judge.verdict import Verdict

Status = Literal["holds", "slip", "given", "unchecked"]
STATUSES: tuple[Status, ...] = ("holds", "slip", "given", "unchecked")


@dataclass(frozen=True, order=True)
class Place:
    """A character of a source. The file is relative to the main file's folder; counting starts at 1."""

    file: str
    line: int
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Notice:
    """Something in the sources that could not be read, such as a missing file."""

    place: Place
    message: str


@dataclass(frozen=True)
class Display:
    """A displayed formula, from its first character to just past its last.

    Where a macro of the author's makes the display, these are the ends of the macro's call.
    """

    start: Place
    end: Place


@dataclass(frozen=True)
class StepRepair:
    """A small change under which a slip holds."""

    statement: str  # The mended step, in the author's notation.
    change: str
    verdict: Verdict
    expanded: str = ""  # The same, without the author's macros.


@dataclass(frozen=True)
class Step:
    """Two adjacent sides of a formula, and what became of the relation between them."""

    place: Place  # Of the relation sign.
    status: Status
    latex: str  # As the author wrote it, without the layout.
    reason: str
    expanded: str = ""  # The same, without the author's macros.
    source_line: str = ""
    display: Display | None = None  # None for a formula in running text.
    label: str = ""
    verdict: Verdict | None = None
    grade: Grade | None = None
    witness: Witness | None = None
    assumes: tuple[str, ...] = ()  # The kinds of symbols and the conditions that were taken.
    uses: tuple[Place, ...] = ()  # The other equations that the verdict rests on.
    repairs: tuple[StepRepair, ...] = ()


@dataclass(frozen=True)
class CheckedDocument:
    """Every step of a document, in reading order. It is true if none is a slip."""

    path: Path
    steps: tuple[Step, ...]
    notices: tuple[Notice, ...] = ()
    files: tuple[str, ...] = ()  # Every source that was read, relative to the main file's folder.
    seed: int = 0

    @property
    def slips(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.status == "slip")

    @property
    def counts(self) -> dict[Status, int]:
        return {status: sum(step.status == status for step in self.steps) for status in STATUSES}

    @property
    def exit_status(self) -> int:
        return int(bool(self.slips))

    def __bool__(self) -> bool:
        return not self.slips
