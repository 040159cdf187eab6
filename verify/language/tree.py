"""The syntax tree that both notations are read into. Unlike a SymPy expression, it never evaluates."""

from dataclasses import dataclass, field
from typing import Literal

MAX_CHARACTERS = 20_000
MAX_DEPTH = 100
MAX_DIGITS = 2_000
MAX_PARTS = 100_000  # Shorthands repeat their arguments, so a short text can stand for a huge tree.

Kind = Literal[
    "number",  # The value is the literal, such as "0.5" or "1e-12".
    "name",  # Becomes a symbol or a constant once it is looked up.
    "symbol",
    "constant",
    "string",
    "tuple",
    "index",
    "call",  # The value is the function, in SymPy's spelling.
    "apply",  # What a call of a declared or defined function becomes once it is looked up.
    "add",  # A subtracted term is a `neg`.
    "neg",
    "mul",
    "div",
    "pow",
    "chain",  # The value is the relations between the arguments, separated by spaces.
    "dots",  # An ellipsis among terms, factors or arguments.
]


class ReadingError(Exception):
    """Why a text cannot be read, and the offset of the character at fault."""

    def __init__(self, cause: str, at: int) -> None:
        super().__init__(cause)
        self.cause = cause
        self.at = at


def too_deep(at: int) -> ReadingError:
    return ReadingError(f"the formula nests deeper than the limit of {MAX_DEPTH} levels", at)


@dataclass(frozen=True)
class Node:
    """One operation. A message about it points `at` an offset in the text, such as that of its sign.

    All of it was written as `text[start:end]`, without the brackets around it. An `end` of 0 means that
    it has no text of its own.
    """

    kind: Kind
    value: str = ""
    args: tuple["Node", ...] = ()
    at: int = field(default=0, compare=False)
    spelt_out: bool = field(default=False, compare=False)  # A call that no symbol can shadow, such as n!.
    start: int = field(default=0, compare=False, repr=False)
    end: int = field(default=0, compare=False, repr=False)
    depth: int = field(default=0, init=False, compare=False, repr=False)
    size: int = field(default=0, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        depth = size = 0
        for arg in self.args:  # One plain loop, since a search for repairs makes millions of nodes.
            size += arg.size
            if arg.depth > depth:
                depth = arg.depth
        self.__dict__.update(depth=depth + 1, size=size + 1)
        if self.depth > MAX_DEPTH:
            raise too_deep(self.at)
        if self.size > MAX_PARTS:
            raise ReadingError(f"written out, the formula passes the limit of {MAX_PARTS:,} parts", self.at)

    def is_call(self, *functions: str) -> bool:
        return self.kind == "call" and self.value in functions

    def with_args(self, *args: "Node") -> "Node":
        return Node(self.kind, self.value, args, self.at, self.spelt_out, self.start, self.end)

    def approaches_infinity(self) -> bool:
        """Of a limit: whether it is taken at an infinity, where it has no side to choose."""
        point = self.args[2]
        return (point.args[0] if point.kind == "neg" else point) == Node("constant", "oo")

    def walk(self) -> list["Node"]:
        """This node and all below it."""
        found = [self]
        for node in found:
            found.extend(node.args)
        return found

    def integer(self) -> int | None:
        """The value of a whole number that is written out, with or without a minus sign."""
        if self.kind == "neg" and (size := self.args[0].integer()) is not None:
            return -size
        return int(self.value) if self.kind == "number" and self.value.isdigit() else None


def number(literal: str | int, at: int = 0) -> Node:
    text = str(literal)
    if len(text) > MAX_DIGITS:
        raise ReadingError(f"a number is longer than the limit of {MAX_DIGITS:,} digits", at)
    return Node("number", text, at=at)


def call(function: str, *args: Node, at: int) -> Node:
    return Node("call", function, args, at, spelt_out=True)


def operation(kind: Kind, *args: Node, at: int | None = None) -> Node:
    """An operation on `args`. A sum or product of one thing is that thing."""
    if kind in ("add", "mul") and len(args) == 1:
        return args[0]
    return Node(kind, "", args, args[0].at if at is None else at)


def chain(sides: list[Node], relations: list[str], at: int) -> Node:
    return Node("chain", " ".join(relations), tuple(sides), at)
