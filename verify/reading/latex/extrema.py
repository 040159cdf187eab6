"""Minima and maxima over an interval or an index, and the points at which they are reached."""

from derivata.derivations.domain import Domain
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading import plain
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.functions import read_list
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.operators import INFINITY, binding, lone_variable
from derivata.verify.reading.latex.shapes import NUMBER

_NAMES = {"min": "Minimum", "inf": "Minimum", "max": "Maximum", "sup": "Maximum"}
_NAMES |= {"argmin": "ArgMin", "argmax": "ArgMax"}
_OVER_AN_INDEX = {"Minimum": "Min", "Maximum": "Max"}
_INDEX_LETTERS = frozenset("ijkmnN")
_WHOLE_LINE = [operation("neg", INFINITY), INFINITY]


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
    domain = cursor.domains.get(variable.value)
    is_listed = relations == ["=="] or (relations == [r"\in"] and _is_set(runs[-1]))
    if indexes or is_listed or (domain and domain.kind == "integer"):
        if name not in _OVER_AN_INDEX:
            raise ReadingError("the index of a largest or smallest term is not read", head.at)
        if domain and not (ends or indexes):
            ends = _within(domain, _WHOLE_LINE, head.at)
        return call(_OVER_AN_INDEX[name], body, _index_range(variable, ends, relations), at=head.at)
    if cursor.shape(variable) != NUMBER:
        raise ReadingError("an extremum is over an interval or an index, not over vectors", head.at)
    if domain and domain.kind == "complex" and not relations:
        raise ReadingError("an extremum is over an interval or an index, not over complex numbers", head.at)
    ends = ends or _WHOLE_LINE
    if domain and r"\in" not in relations:
        ends = _within(domain, ends, head.at)
    over_reals = call(name, body, operation("tuple", variable, *ends), at=head.at)
    if domain or variable.value not in _INDEX_LETTERS or name not in _OVER_AN_INDEX:
        return over_reals
    over_integers = call(_OVER_AN_INDEX[name], body, _index_range(variable, ends, relations), at=head.at)
    return call("Either", over_reals, over_integers, at=head.at)


def _within(domain: Domain, ends: list[Node], at: int) -> list[Node]:
    """An end that is not written is that of the variable's declared domain."""
    return [
        plain.parsed_at(str(declared), at) if end in _WHOLE_LINE and declared.is_finite else end
        for end, declared in zip(ends, (domain.low, domain.high), strict=True)
    ]


def _is_set(items: Items) -> bool:
    """Whether it is [n], the integers from 1 to n."""
    return bool(items[0].parts) and not any(item.is_a(",") for item in items[0].parts[0])


def _index_range(variable: Node, ends: list[Node], relations: list[str]) -> Node:
    """A strict bound leaves its end out. With no ends, the range is that of the entries that are picked."""
    if ends and relations:
        is_open = [relations[0] in "<>" and ends[0] != operation("neg", INFINITY), relations[-1] == "<"]
        steps = (number(1), operation("neg", number(1)))
        ends = [
            operation("add", *pair) if x else pair[0] for *pair, x in zip(ends, steps, is_open, strict=True)
        ]
    return Node("tuple", "", (variable, *ends), variable.at)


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
