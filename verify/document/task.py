"""One step with all that bears on it, and what is found of it. Neither knows where in the document it is."""

from dataclasses import dataclass, field

from derivata.verify.document.context.conditions import Condition
from derivata.verify.document.context.declarations import Declarations
from derivata.verify.document.context.prose import Stance
from derivata.verify.document.notation.usage import Usage
from derivata.verify.document.results import Status
from derivata.verify.judge.verdict import Decision
from derivata.verify.language.tree import Node


@dataclass(frozen=True)
class Premise:
    """Another equation that a step may rest on."""

    left: Node
    right: Node
    near: bool = True  # It is of the same topic or is cited, so its letters mean what they do in the step.
    declared: bool = False  # It comes from a comment.
    same_display: bool = False
    same_chain: bool = False
    reworded: bool = False  # The words that lead to the step say something that those around this did not.
    standard: str = ""  # Its LaTeX, if it is a usual definition that the document does not give.

    @property
    def is_at_hand(self) -> bool:
        return self.declared or self.same_display or bool(self.standard)


@dataclass(frozen=True)
class Task:
    """The texts of two sides, with their relation and its context. The nearest premise is first."""

    left: str
    relation: str
    right: str
    usage: Usage = field(default_factory=Usage)
    stance: Stance = "unstated"
    continues: bool = False  # It is not the first step of its chain.
    subject: tuple[Node, ...] = ()  # If it holds up to a constant: what that does not depend on.
    inline: bool = False
    caveat: str = ""  # Words around it which say that it is not meant to be true in general.
    is_variant: bool = False  # It is said to be another case than the last.
    premises: tuple[Premise, ...] = ()
    declared: Declarations = field(default_factory=Declarations)
    conditions: tuple[Condition, ...] = ()  # What the text says of its letters, the nearest first.
    imposed: tuple[Condition, ...] = ()  # Those of them to which its values are held.


@dataclass(frozen=True)
class Mending:
    """The new text of side 0 or 1, or else of the relation sign, under which the step holds."""

    side: int | None
    text: str
    change: str
    decision: Decision


@dataclass(frozen=True)
class Finding:
    """`uses` counts in the task's premises."""

    status: Status
    reason: str
    decision: Decision | None = None
    assumes: tuple[str, ...] = ()
    uses: tuple[int, ...] = ()
    mendings: tuple[Mending, ...] = ()

    @property
    def is_repeatable(self) -> bool:
        """Whether another run would find the same, as it would unless the clock stopped the judge."""
        return "time limit" not in self.reason
