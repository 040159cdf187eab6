"""A place in a sequence of items, with the declarations that decide what a letter means."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from derivata.derivations.domain import Domain
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.language.vocabulary import EXTREMA
from derivata.verify.reading.latex.items import Item, Items
from derivata.verify.reading.latex.shapes import Shape
from derivata.verify.reading.scope import Scope

_THIN_SPACE = re.compile(r"(\\[,;:> ]|~)\s*$")


@dataclass
class Cursor(ABC):
    """What the readers of letters, functions and operators need of the reader of expressions."""

    text: str
    scope: Scope
    domains: Mapping[str, Domain]
    items: Items = ()
    end: int = 0  # Where to point when the sequence ends too soon.
    place: int = 0

    def doubt(self, cause: str, at: int) -> bool:
        """Whether ambiguous notation takes its less usual reading. In a claim it is refused."""
        raise ReadingError(cause, at)

    def stamped(self, node: Node, first: int) -> Node:
        """A node that was read from the items since place `first`, with the ends of its text."""
        if node.end or first >= min(self.place, len(self.items)):
            return node
        return replace(
            node, start=self.items[first].at, end=self.items[min(self.place, len(self.items)) - 1].end
        )

    def peek(self, ahead: int = 0) -> Item:
        place = self.place + ahead
        return self.items[place] if 0 <= place < len(self.items) else Item("end", "", self.end, self.end)

    def advance(self) -> Item:
        self.place += 1
        return self.peek(-1)

    def take(self, *texts: str) -> Item | None:
        return self.advance() if self.peek().is_a(*texts) else None

    def scripts(self) -> tuple[Item | None, Item | None]:
        """The subscript and the superscript that come next, in either order."""
        found: dict[str, Item] = {}
        while (kind := self.peek().kind) in ("subscript", "superscript"):
            if kind in found:
                raise ReadingError(f"a double {kind} is ambiguous; add braces", self.peek().at)
            found[kind] = self.advance()
        return found.get("subscript"), found.get("superscript")

    def is_spaced(self) -> bool:
        """Whether a printed space, such as \\, comes before the next item."""
        return bool(_THIN_SPACE.search(self.text, self.peek(-1).end, self.peek().at))

    def is_touching(self) -> bool:
        return self.place > 0 and self.peek(-1).end == self.peek().at

    def over(self, items: Items, near: int) -> Self:
        """A cursor on another sequence. An error in an empty one points at `near`."""
        return replace(self, items=items, end=items[-1].end if items else near, place=0)

    def read(self, item: Item, part: int = 0) -> Node:
        """The expression that one of an item's sequences holds."""
        return self.over(item.parts[part], item.at).whole()

    def evaluated_variable(self, body: Node) -> str:
        """Of [f]_a^b: the one undeclared symbol, or else the only one. Empty if there is no such."""
        names = free_names(body)
        names = {name for name in names if name not in self.scope} or names
        return names.pop() if len(names) == 1 else ""

    def differentiated(self, body: Node, variables: list[Node]) -> Node:
        """What stands above the line in dy/dx."""
        if body.kind == "symbol" and body != variables[0]:
            raise ReadingError(
                f"{body.value} is a symbol, not a function; write out what it stands for", body.at
            )
        return body

    @abstractmethod
    def shape(self, node: Node) -> Shape:
        """What a tree stands for, as far as the declarations tell."""

    @abstractmethod
    def is_identity(self) -> bool:
        """Whether the letter I that comes next is the identity matrix."""

    @abstractmethod
    def extremum(self, name: str, head: Item, below: Item | None, above: Item | None) -> Node:
        """A minimum or a maximum with these scripts, of the term that comes next."""

    @abstractmethod
    def function_at(self, ahead: int = 0) -> str | None:
        """The standard function that an item names, in SymPy's spelling."""

    @abstractmethod
    def variable(self) -> Node:
        """What an operator binds or differentiates by. A power after it is left in place."""

    @abstractmethod
    def whole(self) -> Node:
        """The whole sequence as one expression."""

    @abstractmethod
    def condition(self) -> Node:
        """The whole sequence as a relation, or several joined by 'and' and 'or'."""

    @abstractmethod
    def term(self) -> Node:
        """Everything up to the next sign that is outside brackets."""

    @abstractmethod
    def signed(self) -> Node:
        """A factor, after any signs."""

    @abstractmethod
    def factor(self) -> Node:
        """One operand with its scripts."""

    @abstractmethod
    def at_factor(self) -> bool:
        """Whether an operand comes next."""


def free_names(node: Node) -> set[str]:
    """The symbols of a tree that no operator within it binds."""
    is_ranged = node.is_call(*EXTREMA, "Max", "Min") and [arg.kind for arg in node.args[1:]] == ["tuple"]
    if is_ranged or (node.is_call("Integral", "Sum", "Product", "Limit", "Subs") and len(node.args) > 1):
        variable, *outside = node.args[1].args if node.args[1].kind == "tuple" else node.args[1:]
        return (free_names(node.args[0]) - {variable.value}).union(*map(free_names, outside))
    return {node.value} if node.kind == "symbol" else set().union(*map(free_names, node.args))
