"""One method's finding about a claim. It holds plain data, so it crosses processes and becomes JSON."""

from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from types import MappingProxyType
from typing import Any, Literal

Method = Literal["symbolic", "ball", "precision", "exhaustive", "monte-carlo"]

# `inconclusive`: the method had nothing to say, as when an expression does not simplify.
# `failed`: a check that the verdict rests on hung, raised, or contradicted itself.
Outcome = Literal["agrees", "disagrees", "inconclusive", "failed"]

# What a refutation rests on. `certified`: exact values, or enclosures with every error bounded.
# `statistical`: a test, at the witness's level. `estimated`: an error that is estimated and not bounded.
Grade = Literal["certified", "statistical", "estimated"]
_GRADES: dict[Method, Grade] = {"ball": "certified", "exhaustive": "certified", "monte-carlo": "statistical"}


@dataclass(frozen=True)
class Witness:
    """A point at which a claim fails, with both sides' values there, all as plain text.

    `values` holds the same point as exact SymPy objects. It is no field, so JSON and `==` ignore it.
    """

    point: dict[str, str]
    left: str
    right: str
    level: float | None = None  # The false-alarm level of a statistical rejection.
    diagnosis: str = ""  # How the sides differ, such as "the right side is off by a factor of 2".
    values: InitVar[Mapping[Any, Any]] = MappingProxyType({})

    def __post_init__(self, values: Mapping[Any, Any]) -> None:
        object.__setattr__(self, "values", dict(values))

    def __str__(self) -> str:
        place = ", ".join(f"{name} = {value}" for name, value in self.point.items())
        text = f"left = {self.left}, right = {self.right}"
        if place:
            text = f"at {place}: {text}"
        if self.level is not None:
            text += f" (rejected at level {self.level:.1e})"
        return f"{text}; {self.diagnosis}" if self.diagnosis else text


@dataclass(frozen=True)
class Evidence:
    """What a method found. `detail` is one plain sentence on what was done and how strong it is."""

    method: Method
    outcome: Outcome
    detail: str
    proof: bool = False  # An argument or enclosure that covers the whole domain.
    witness: Witness | None = None
    strength: dict[str, float] = field(default_factory=dict)  # points, digits, samples, detectable_error
    part: str = ""  # Which of several statements of one claim this is about.
    grade: Grade | None = None  # Of evidence that disagrees. Unless it is given, it follows from the method.

    def __post_init__(self) -> None:
        if self.outcome == "disagrees" and self.witness is None:
            raise ValueError("evidence that disagrees needs a witness")
        if self.proof and self.outcome != "agrees":
            raise ValueError("only evidence that agrees can be a proof")
        if self.outcome == "disagrees" and self.grade is None:
            object.__setattr__(self, "grade", _GRADES.get(self.method, "estimated"))
