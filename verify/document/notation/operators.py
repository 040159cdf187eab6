"""Operators as papers write them: sums without limits, expectations under unnamed laws, and gradients."""

from dataclasses import replace

from derivata.verify.document.notation.atoms import POINT, read_arguments
from derivata.verify.document.notation.cursor import PaperCursor
from derivata.verify.document.notation.terms import (
    arguments_of,
    free_atoms,
    is_atom,
    name_of,
    term,
    variable_of,
)
from derivata.verify.language.shorthands import indicator
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.latex import calculus, operators
from derivata.verify.reading.latex.functions import argument_bracket, read_list
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.letters import is_name

_MOMENTS = {"Var": "Var", "var": "Var", "V": "Var", "Cov": "Cov", "cov": "Cov", "E": "E"}


def read_operator(cursor: PaperCursor) -> Node | None:
    """One of them with its operand, if it comes next."""
    head = cursor.peek()
    if head.is_a(r"\sum", r"\prod"):
        return _series(cursor)
    if head.is_a(r"\int"):
        return _integral(cursor)
    if head.is_a(r"\nabla"):
        return _gradient(cursor)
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
    if below is None:
        body = cursor.term()
        letters = [
            arg for atom in free_atoms(body) for arg in atom.args if arg.value in ("i", "j", "k", "n", "t")
        ]
        if not letters:
            raise ReadingError(f"{head.text} has no index", head.at)
        return call("Sum" if head.text == r"\sum" else "Product", body, letters[0], at=head.at)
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
    label = "".join(filter(str.isalnum, cursor.text[rest[0].at : rest[-1].end])) if rest else ""
    return variables, term(f"in{label}", (), variables, at=below.at)


def read_extremum(cursor: PaperCursor, name: str, head: Item, below: Item | None) -> Node:
    """A maximum over a set that is not known, for which any finite one will do."""
    if name not in ("Maximum", "Minimum") or below is None:
        raise ReadingError("the point at which an extremum is reached is not checked", head.at)
    runs, signs = split(below.parts[0], lambda item: item.kind == "relation" or item.is_a(r"\in"))
    if any(not sign.is_a(r"\in") for sign in signs):
        raise ReadingError("an extremum under constraints is not checked", head.at)
    variables, _ = _indices(cursor, replace(below, parts=(tuple(runs[0]),)))
    body = cursor.term()
    for variable in reversed(variables):
        body = call(name[:3] + "Over", body, variable, at=head.at)
    return body


def _integral(cursor: PaperCursor) -> Node:
    """A region that is only named is left out, and so is the dimension in d^n x."""
    items, start = list(cursor.items), cursor.place
    scripts = [item.kind for item in items[start + 1 : start + 3]]
    if scripts[:1] == ["subscript"] and scripts[1:] != ["superscript"]:
        region = items[start + 1].parts[0]
        if [item.text for item in region] not in (["R"], ["["]):
            del items[start + 1]
    for place in range(len(items) - 3, start, -1):
        if items[place].text == "d" and items[place + 1].kind == "superscript" and is_name(items[place + 2]):
            del items[place + 1]
    cursor.items = tuple(items)
    return calculus.read_integral(cursor)


def _gradient(cursor: PaperCursor) -> Node:
    head = cursor.advance()
    below, above = cursor.scripts()
    order = cursor.read(above).integer() if above else 1
    if order not in (1, 2) or not cursor.at_factor():
        raise ReadingError("a divergence or a curl is not checked", head.at)
    if below:
        variable = operators.lone_variable(cursor, below.parts[0], head.at)
        pair = operation("tuple", variable, number(1))
        body = cursor.factor() if is_name(cursor.peek()) else calculus.read_differentiated(cursor, [pair])
    else:
        body, variable = cursor.operand(), POINT
    points = arguments_of(body) if is_atom(body) else ()
    # The gradient of a function at a point, which need not be the variable that names the argument.
    at_point = len(points) == 1 and all(atom != variable for atom in free_atoms(points[0]))
    if at_point:
        body, variable = replace(body, args=(*body.args[:-1], POINT)), POINT
    elif not below:
        applied = [arguments_of(atom) for atom in free_atoms(body) if arguments_of(atom)]
        if is_atom(body) and not applied:
            return term(f"grad{name_of(body)}_vec" if order == 1 else f"Hess{name_of(body)}_bold", body.args)
        if not applied or not is_atom(variable := applied[0][-1]):
            raise ReadingError(r"name the variable of this gradient, as in \nabla_x", head.at)
    for _ in range(order):
        body = call("Derivative", body, operation("tuple", variable, number(1)), at=head.at)
    return call("Subs", body, POINT, points[0], at=head.at) if at_point else body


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
    name = "".join(filter(str.isalnum, cursor.text[label[0].at : label[-1].end])) if label else ""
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
