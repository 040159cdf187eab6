"""The one results object that the terminal, the JSON file and the report are all made from."""

from dataclasses import dataclass
from typing import Literal

from derivata.verify.claim import Erratum, Expected
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.verdict import Decision, Verdict


@dataclass(frozen=True)
class Shown:
    """Mathematics as plain text and as LaTeX. A user's words in the LaTeX are already escaped."""

    text: str
    latex: str


@dataclass(frozen=True)
class Repair:
    """A small change under which a refuted claim holds."""

    statement: str  # The whole mended relation, in the notation of the input.
    change: str  # In words.
    verdict: Verdict


@dataclass(frozen=True)
class ClaimResult:
    """A claim as it was read, and how it ended."""

    id: str
    decision: Decision
    expected: Expected
    evidence: tuple[Evidence, ...]
    statement: tuple[Shown, ...] = ()  # One relation, or each link of a chain.
    domain: tuple[Shown, ...] = ()  # One entry for each symbol, random variable or limit.
    note: str = ""
    # A user's claim:
    file: str = ""
    failed_step: int | None = None
    # A paper's claim:
    title: str = ""
    topic: str = ""
    prose: str = ""
    paper: str = ""
    equations: tuple[str, ...] = ()
    section: str = ""
    form: str = ""
    steps: tuple[tuple[str, Shown], ...] = ()
    erratum: Erratum | None = None
    reaches: tuple[str, ...] = ()  # Later equations that the paper gets from the wrong one.
    repairs: tuple[Repair, ...] = ()  # Of a user's refuted claim, best first.
    warnings: tuple[str, ...] = ()  # How the reader took notation that has more than one meaning.
    counterexample: str = ""  # The erratum's sentence on the witness, filled in.

    @property
    def as_expected(self) -> bool:
        wanted = ("refuted",) if self.expected == "refuted" else ("proved", "supported")
        return self.decision.verdict in wanted


@dataclass(frozen=True)
class Coverage:
    """What became of one numbered equation."""

    paper: str
    equation: str
    summary: str
    status: Literal["checked", "definition", "assumption"]
    claims: tuple[str, ...]


@dataclass(frozen=True)
class Picture:
    """A figure that was drawn for the report."""

    name: str
    claim: str
    caption: str
    failure: str = ""  # Why it could not be drawn.


@dataclass(frozen=True)
class Results:
    """A whole run."""

    title: str
    claims: tuple[ClaimResult, ...]
    seed: int = 0
    profile: str = "standard"
    coverage: tuple[Coverage, ...] = ()
    pictures: tuple[Picture, ...] = ()

    @property
    def exit_status(self) -> int:
        return 0 if all(claim.as_expected for claim in self.claims) else 1
