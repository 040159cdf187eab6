"""Operators as papers write them: sums and maxima without limits, and expectations under unnamed laws."""

from dataclasses import replace

from derivata.verify.document.notation.atoms import read_arguments
from derivata.verify.document.notation.calculus import read_by_expression, read_gradient, read_integral
from derivata.verify.document.notation.cursor import PaperCursor
from derivata.verify.document.notation.terms import (
    SET,
    families,
    free_atoms,
    indices_of,
    is_atom,
    symbol,
    term,
    variable_of,
)
from derivata.verify.language.shorthands import indicator
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.latex import operators
from derivata.verify.reading.latex.functions import argument_bracket, read_list
from derivata.verify.reading.latex.items import Item, Items, split

_COUNTERS = "ijkrnmlt"
_SPELT = {"-": "minus", "'": "prime", "=": "equal"}
_MOMENTS = {"Var": "Var", "var": "Var", "V": "Var", "Cov": "Cov", "cov": "Cov", "E": "E"}


def read_operator(cursor: PaperCursor) -> Node | None:
    """One of them with its operand, if it comes next."""
    head = cursor.peek()
    if head.is_a(r"\sum", r"\prod"):
        return _series(cursor)
    if head.is_a(r"\int"):
        return read_integral(cursor)
    if head.kind == "fraction" and (quotient := read_by_expression(cursor)):
        return quotient
    if head.is_a(r"\nabla"):
        return read_gradient(cursor)
    if head.kind in ("word", "letter") and head.text in _MOMENTS and _is_moment(cursor):
        return _moment(cursor)
    return None


def _series(cursor: PaperCursor) -> Node:
    start, items = cursor.place, cursor.items
    head = cursor.advance()
    if stacked := _stacked(cursor, head):
        return stacked
    try:
        variable, *ends = operators.read_range(cursor, head)
    except ReadingError:
        cursor.place, cursor.items = start + 1, items
    else:
        return operators.read_ranged(cursor, head, variable, *ends)
    below, above = cursor.scripts()
    if below is None or (above and below.parts[0][:1] and below.parts[0][0].kind in ("digit", "sign")):
        ends = [cursor.read(below) if below else number(1), cursor.read(above)] if above else []
        body = cursor.term()
        index = _implied_index(cursor, head, body, ends)
        span = operation("tuple", index, *ends) if ends else index
        return call("Sum" if head.text == r"\sum" else "Product", body, span, at=head.at)
    variables, weight = _indices(cursor, below)
    body = cursor.term()
    if weight and head.text == r"\sum":
        body = operation("mul", weight, body)
    elif weight:
        body = operation("pow", body, weight)
    for variable in reversed(variables):
        span = operation("tuple", variable, number(1), cursor.read(above)) if above else variable
        body = call("Sum" if head.text == r"\sum" else "Product", body, span, at=head.at)
    return body


def _implied_index(cursor: PaperCursor, head: Item, body: Node, ends: list[Node]) -> Node:
    """A letter that counts and stands in no limit. Those in subscripts are likeliest."""
    atoms = list(free_atoms(body))
    subscripts = families(*[index for atom in atoms for index in indices_of(atom)])
    letters = [name for name in _COUNTERS if name in families(body) - families(*ends)]
    letters = [name for name in letters if name in subscripts] or letters * bool(ends)
    if not letters:
        raise ReadingError(f"{head.text} has no index", head.at)
    return symbol(letters[len(letters) > 1 and cursor.choices.is_unusual("implied index")])


def _stacked(cursor: PaperCursor, head: Item) -> Node | None:
    """Under \\substack the first row is the range. Any other becomes an opaque weight."""
    script = cursor.peek()
    inside = script.parts[0] if script.kind == "subscript" else ()
    if len(inside) != 2 or not inside[0].is_a(r"\substack") or not inside[1].parts or head.text != r"\sum":
        return None
    first, _, rest = cursor.text[inside[1].at : inside[1].end].partition("\\\\")
    row = tuple(item for item in inside[1].parts[0] if item.end <= inside[1].at + len(first))
    cursor.place -= 1
    cursor.items = (
        *cursor.items[: cursor.place + 1],
        replace(script, parts=(row,)),
        *cursor.items[cursor.place + 2 :],
    )
    series = _series(cursor)
    weight = term("in" + "".join(filter(str.isalnum, rest)), [variable_of(series)], at=head.at)
    return series.with_args(operation("mul", weight, series.args[0]), *series.args[1:])


def _indices(cursor: PaperCursor, below: Item) -> tuple[list[Node], Node | None]:
    """The variables of a sum. A condition on them becomes a weight: an indicator, or else an opaque term."""
    runs, signs = split(below.parts[0], lambda item: item.kind == "relation" or item.is_a(r"\in", ":"))
    names = cursor.over([item for item in runs[0] if not item.is_a(",")], below.at)
    variables = []
    while names.peek().kind != "end":
        variables.append(names.variable())
    if not variables or (signs and signs[0].text == "==" and len(signs) > 1):
        raise ReadingError("this range is not read", below.at)
    if not signs or (len(signs) == 1 and signs[0].text == "==" and [item.text for item in runs[1]] == ["1"]):
        return variables, None
    if len(signs) == 1 and signs[0].text in ("!=", "<", "<=", ">", ">="):
        return variables, indicator(cursor.over(below.parts[0], below.at).condition(), number(1))
    rest = [item for run in runs[1:] for item in run]
    return variables, term(f"in{_label(cursor, rest)}", (), variables, at=below.at)


def read_extremum(cursor: PaperCursor, name: str, head: Item, below: Item | None) -> Node:
    """A maximum over a set that is only named, for which any finite one will do."""
    if name not in ("Maximum", "Minimum") or below is None:
        raise ReadingError("the point at which an extremum is reached is not checked", head.at)
    items = below.parts[0]
    runs, signs = split(items, lambda item: item.kind == "relation" or item.is_a(r"\in", ":"))
    first = next((run for run in runs if run and run[0].kind != "digit"), runs[0])
    while first and first[0].kind == "bracket":  # As in (x, y) and in |w| < 1.
        first = list(first[0].parts[0])
    variables, _ = _indices(cursor, replace(below, parts=(tuple(first),)))
    members = symbol(SET + (_label(cursor, items) if signs else ""))
    body = cursor.term()
    for variable in reversed(variables):
        body = call(name[:3] + "Over", body, variable, members, at=head.at)
    return body


def _label(cursor: PaperCursor, items: Items) -> str:
    """Letters and digits that tell this text from others."""
    text = cursor.text[items[0].at : items[-1].end] if items else ""
    return "".join(_SPELT.get(each, each * each.isalnum()) for each in text)


def _is_moment(cursor: PaperCursor) -> bool:
    head, ahead = cursor.peek(), 1
    while cursor.peek(ahead).kind in ("subscript", "superscript"):
        ahead += 1
    bracket = argument_bracket(cursor.peek(ahead))
    if head.font in ("mathbb", "operatorname") or len(head.text) > 1:
        return True
    return head.text == "E" and bracket is not None and (bracket.text == "[" or head.kind == "word")


def law(cursor: PaperCursor, label: Items, conditions: Items, at: int) -> Node:
    """The term that weighs the outcomes: one law for each subscript and each form of condition."""
    name = _label(cursor, label)
    arguments, form = read_arguments(cursor, conditions, at) if conditions else ([], "")
    return term(f"law_{name}" if name else "law", (), arguments, form, at)


def _moment(cursor: PaperCursor) -> Node:
    head = cursor.advance()
    below, above = cursor.scripts()
    label, name = below.parts[0] if below else (), _MOMENTS[head.text]
    conditions: Items = ()
    if bracket := argument_bracket(cursor.peek()):
        cursor.advance()
        (items, *given), _ = split(bracket.parts[0], lambda item: item.is_a(r"\mid"))
        operands, conditions = read_list(cursor, items, head.at), given[0] if given else ()
    else:
        operands = [cursor.term() if below else cursor.factor()]
    if (len(operands) != 1 + (name == "Cov") and name != "Cov") or len(operands) > 2:
        raise ReadingError(f"{head.text} has too many arguments", head.at)
    measure = [law(cursor, label, conditions, head.at), *_averaged(cursor, label)]

    def mean(body: Node) -> Node:
        return call("mean", body, *measure, at=head.at)

    if name == "E":
        node = mean(operands[0])
    else:
        first, second = (operation("add", each, operation("neg", mean(each))) for each in (operands * 2)[:2])
        node = mean(operation("mul", first, call("transposed_if_vector", second, at=head.at)))
    return operation("pow", node, cursor.read(above)) if above else node


def _averaged(cursor: PaperCursor, label: Items) -> list[Node]:
    """The variables that a subscript such as x \\sim p or q(x|y) averages over."""
    runs, signs = split(label, lambda item: item.text == "~")
    if not signs and label and label[-1].kind == "bracket":
        runs = split(label[-1].parts[0], lambda item: item.is_a(r"\mid", ";"))[0]
    elif not signs:
        return []
    try:
        return [node for node in read_list(cursor, runs[0], label[0].at) if is_atom(node)]
    except ReadingError:
        return []
