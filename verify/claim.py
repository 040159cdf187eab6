"""A claim: what is asserted, where it comes from, and the checks that can bear on it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from derivata.derivations.formula import Formula, Paper, Step
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Form = Literal["printed", "corrected", "extension"]
Expected = Literal["holds", "refuted"]

# slip: notation that a reader would mend unaided. contained: an error that reaches no result.
# result: an error that makes false a conclusion that the paper prints, in words or as a final formula.
Severity = Literal["slip", "contained", "result"]

# A check is handed the formula, and sees it no other way, so that a mutant can take its place.
Check = Callable[[Formula, Context], Iterable[Evidence]]


@dataclass(frozen=True)
class Erratum:
    r"""What is wrong in print and what is right. Its texts are prose, in which `$...$` marks mathematics.

    `printed` and `should_read` are each one formula in the paper's notation, with `\boxed` around every
    difference; or, where the paper makes the claim in words, a sentence of ours.
    """

    severity: Severity
    text: str  # Why the printed form is wrong.
    corrected_by: str = ""  # The id of the claim that establishes the right form.
    # Later equations at which the error stops: they take up the right form, or do not use the wrong part.
    stops_at: tuple[str, ...] = ()
    title: str = ""
    background: str = ""  # What the equation is for, and what its symbols mean.
    printed: str = ""
    should_read: str = ""
    witness: str = ""  # A sentence in which a run fills in <point>, <left>, <right> and <part>.
    # The paper's LaTeX for the witness's names; "" for one that <point> is to leave out.
    symbols: Mapping[str, str] = field(default_factory=dict)
    changes: str = ""  # What the error does to the paper's results.
    follows: str = ""  # The id of the claim whose error this repeats or follows from.


@dataclass(frozen=True)
class Remark:
    """A place where a paper is right once it is read as it was plainly meant. It is no error."""

    paper: Paper
    where: str
    text: str
    claims: tuple[str, ...]  # The ids of the claims that check it in that reading.


@dataclass(frozen=True)
class Claim:
    """A claim of a paper. It asserts either a `formula` or, where there is none, its `prose`."""

    id: str
    title: str
    paper: Paper
    equations: tuple[str, ...]
    form: Form
    checks: tuple[Check, ...]
    formula: Formula | None = None
    prose: str = ""
    section: str = ""  # Where the paper says it, for a claim outside the numbered equations.
    steps: tuple[Step, ...] = ()  # Shown after the formula's own.
    note: str = ""
    erratum: Erratum | None = None  # With one it is expected to be refuted. The catalog attaches it.

    @property
    def expected(self) -> Expected:
        return "refuted" if self.erratum else "holds"


@dataclass(frozen=True)
class Plot:
    """A figure of the report, shown after the claim whose id is `claim`."""

    name: str  # The file's stem.
    claim: str
    caption: str
    draw: Callable[["Figure", Context], None]
    size: tuple[float, float] = (6.3, 2.8)  # Inches; the text is 6.3 wide.
