"""What a prover is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import sympy as sp

from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.terms.calls import Term, function
from derivata.verify.judge.prove.terms.conditions import Condition

Point = dict[sp.Symbol, sp.Expr]


@dataclass
class Hints:
    """What the search and the provers tell each other."""

    touching: Sequence[Point] = ()  # From the search: where the sides of an inequality are equal.
    suspects: list[Point] = field(default_factory=list)  # To the search: where it may fail. May be partial.


@dataclass(frozen=True)
class Goal:
    """The term is `Zero`, `Nonzero`, `Positive` or `Nonnegative` wherever it has a value in the region."""

    term: Term
    relation: str
    region: Region
    steps: tuple[str, ...] = ()  # The provers that led here from the statement.
    hints: Hints = field(default_factory=Hints)

    @property
    def condition(self) -> Condition:
        return function(self.relation)(self.term)

    @property
    def is_identity(self) -> bool:
        return self.relation == "Zero"

    @property
    def is_order(self) -> bool:
        return self.relation in ("Positive", "Nonnegative")

    def about(self, term: Term, relation: str | None = None, region: Region | None = None) -> "Goal":
        """A goal that is a step towards this one."""
        return replace(
            self, term=term, relation=relation or self.relation, region=region or self.region, hints=Hints()
        )

    def looks_false(self) -> bool:
        return self.region.fails_at_a_sample(self.condition)


# A prover returns its argument, in a few words, or None. It proves further goals by calling `Prove`.
Prove = Callable[[Goal], str | None]
Prover = Callable[[Goal, Prove], str | None]


def all_proved(goals: Sequence[Goal], prove: Prove) -> bool:
    return not any(goal.looks_false() for goal in goals) and all(map(prove, goals))
