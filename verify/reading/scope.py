"""What names mean at one place in a formula."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from derivata.verify.language.sorts import FunctionSort, MatrixSort, SequenceSort, Sort
from derivata.verify.language.tree import Node


@dataclass(frozen=True)
class Definition:
    """`name = body`, `name(parameters) = body` or `name[parameters] = body`. The body is not yet resolved."""

    kind: Literal["symbol", "apply", "index"]
    parameters: tuple[str, ...]
    body: Node
    text: str = ""  # What the body's offsets point into.


@dataclass
class Notes:
    """What reading a formula met: warnings, and notation that has two readings."""

    unusual: frozenset[str] = frozenset()  # The less usual readings that are to be taken.
    ambiguities: dict[str, str] = field(default_factory=dict)  # The usual reading, by the other.
    warnings: list[str] = field(default_factory=list)

    def takes(self, other: str, usual: str) -> bool:
        """Whether to take the `other` reading. Each is described as in "norm(A) as the spectral norm"."""
        self.ambiguities[other] = usual
        return other in self.unusual


@dataclass(frozen=True)
class Scope:
    """`symbols` holds every name that is declared or defined, but for those of random variables."""

    symbols: frozenset[str] = frozenset()
    random: Mapping[str, int | None] = field(default_factory=dict)  # The length, for a Dirichlet vector.
    limit: tuple[Node, Node] | None = None  # The variable and the point.
    bound: frozenset[str] = frozenset()
    sorts: Mapping[str, Sort] = field(default_factory=dict)  # Those of random variables too.
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    parameters: frozenset[str] = frozenset()  # Bound names that may stand for a matrix or a sequence.
    notes: Notes = field(default_factory=Notes)
    integers: frozenset[str] = frozenset()  # The names that are declared or bound as such.

    def __contains__(self, name: object) -> bool:
        return name in self.bound or name in self.symbols or name in self.random

    def binding(self, *names: str, as_integers: bool = False) -> "Scope":
        integers = self.integers | set(names) if as_integers else self.integers - set(names)
        parameters = self.parameters - set(names)
        return replace(self, bound=self.bound | set(names), parameters=parameters, integers=integers)

    def with_parameters(self, *names: str) -> "Scope":
        return replace(self.binding(*names), parameters=self.parameters | set(names))

    def arity(self, name: str) -> int | None:
        """How many arguments a declared or defined function takes; None for any other name."""
        if name in self.bound:
            return None
        if definition := self.definitions.get(name):
            return len(definition.parameters) if definition.kind == "apply" else None
        sort = self.sorts.get(name)
        return len(sort.arguments) if isinstance(sort, FunctionSort) else None

    def takes_index(self, name: str) -> bool:
        """Whether a name is declared as a sequence, a vector or a matrix, or defined as a sequence."""
        if name in self.bound:
            return False
        if definition := self.definitions.get(name):
            return definition.kind == "index"
        return bool(self.random.get(name)) or isinstance(self.sorts.get(name), MatrixSort | SequenceSort)
