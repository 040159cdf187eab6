"""Minima and maxima over an interval or an index, and the points at which they are reached."""

from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.functions import read_list
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.operators import INFINITY, binding, lone_variable

_NAMES = {"min": "Minimum", "inf": "Minimum", "max": "Maximum", "sup": "Maximum"}
_NAMES |= {"argmin": "ArgMin", "argmax": "ArgMax"}
_OVER_AN_INDEX = {"Minimum": "Min", "Maximum": "Max"}


def read_extremum(cursor: Cursor) -> Node | None:
    """An operator such as \\max_{x \\in [0, 1]} with the rest of its term, if one comes next."""
    head, length = cursor.peek(), 1 + (_word(cursor.peek()) == "arg")
    name = _NAMES.get("".join(_word(cursor.peek(ahead)) for ahead in range(length)))
    if name is None or cursor.peek(length).kind != "subscript":
        return None
    cursor.place += length
    return cursor.extremum(name, head, *cursor.scripts())


def _word(item: Item) -> str:
    return item.text.replace(" ", "").lstrip("\\") if item.kind in ("command", "word") else "?"


def read_ranged_extremum(cursor: Cursor, name: str, head: Item, below: Items, above: Item | None) -> Node:
    runs, signs = split(below, lambda item: item.kind == "relation" or item.is_a(r"\in"))
    relations = [sign.text for sign in signs]
    variable = lone_variable(cursor, runs[len(runs) == 3], head.at)
    with binding(cursor, variable.value):
        body = cursor.term()
    ends = _ends(cursor, head, runs, relations, above)
    indexes = any(variable in arg.walk() for node in body.walk() if node.kind == "index" for arg in node.args)
    if indexes or relations == ["=="]:
        if name not in _OVER_AN_INDEX:
            raise ReadingError("the index of a largest or smallest term is not read", head.at)
        return call(
            _OVER_AN_INDEX[name], body, operation("tuple", variable, *ends) if ends else variable, at=head.at
        )
    ends = ends or [operation("neg", INFINITY), INFINITY]
    return call(name, body, operation("tuple", variable, *ends), at=head.at)


def _ends(
    cursor: Cursor, head: Item, runs: list[list[Item]], relations: list[str], above: Item | None
) -> list[Node]:
    def read(run: Items) -> Node:
        return cursor.over(run, head.at).whole()

    last = runs[-1][0] if len(runs[-1]) == 1 else None
    match relations:
        case []:
            return []
        case ["=="] if above:
            return [read(runs[1]), cursor.read(above)]
        case ["=="] if len(listed := read_list(cursor, runs[1], head.at)) > 2 and listed[-2].kind == "dots":
            return [listed[0], listed[-1]]
        case ["<" | "<=", "<" | "<="]:
            return [read(runs[0]), read(runs[2])]
        case [">" | ">="]:
            return [read(runs[1]), INFINITY]
        case ["<" | "<="]:
            return [operation("neg", INFINITY), read(runs[1])]
        case [r"\in"] if last and (last.font, last.text) == ("mathbb", "R"):
            return []
        case [r"\in"] if last and last.kind == "bracket" and last.text in "([":
            listed = read_list(cursor, last.parts[0], head.at)
            return [number(1), *listed][-2:]
    raise ReadingError(r"give the range as in \max_{x \in [0, 1]} or \max_{1 \le i \le n}", head.at)
