"""Calculus as papers write it: integrals with something left out, gradients, and derivatives by a formula."""

import re
from dataclasses import replace

from derivata.verify.document.notation.atoms import POINT
from derivata.verify.document.notation.cursor import PaperCursor
from derivata.verify.document.notation.terms import arguments_of, free_atoms, is_atom, name_of, symbol, term
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.latex import calculus, operators
from derivata.verify.reading.latex.items import Item, Items
from derivata.verify.reading.latex.letters import is_name


def read_integral(cursor: PaperCursor) -> Node:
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
    if not _mentions_d(items[start:]):
        cursor.items = tuple(items)
        return _without_differential(cursor)
    if items[start + 1].kind not in ("subscript", "superscript"):
        items[start:start] = [items[start]] * _signs_left_out(items[start:])
    cursor.items = tuple(items)
    return calculus.read_integral(cursor)


def _mentions_d(items: Items) -> bool:
    return any(item.text in ("d", r"\dd", r"\d") or any(map(_mentions_d, item.parts)) for item in items)


def _signs_left_out(items: Items) -> int:
    """One sign may serve a run of differentials, as in \\int f dx dy."""
    kept = [item for item in items if item.kind != "subscript" and not item.is_a("'")]
    marks = "".join(
        "S" if each.is_a(r"\int") else "d" if each.text == "d" else ".x"[is_name(each)] for each in kept
    )
    before, found, after = marks.partition("dx")
    run = (len(after) - len(re.sub("^(dx)+", "", after))) // 2 + bool(found)
    return max(0, run - before.count("S"))


def _without_differential(cursor: PaperCursor) -> Node:
    head = cursor.advance()
    ends = [cursor.read(script) for script in cursor.scripts() if script]
    body = cursor.term()
    if len(ends) == 1 or not (name := cursor.evaluated_variable(body)):
        raise ReadingError(r"this integral has no clear differential, such as \,\mathrm{d}x", head.at)
    return call(
        "Integral", body, operation("tuple", symbol(name), *ends) if ends else symbol(name), at=head.at
    )


def read_by_expression(cursor: PaperCursor) -> Node | None:
    """The derivative by such as \\sigma^2 or \\ln x, if one comes next: a quotient of two derivatives."""
    head = cursor.peek()
    top, bottom = head.parts
    if not (len(bottom) > 1 and top and _is_mark(top[0]) and _is_mark(bottom[0])):
        return None
    is_plain = is_name(bottom[1]) and bottom[-1].kind != "superscript"
    if is_plain or any(map(_is_mark, bottom[1:])) or [item.kind for item in top[1:2]] == ["superscript"]:
        return None
    below = cursor.over(bottom[1:], head.at).whole()
    variables = [atom for atom in free_atoms(below) if atom != symbol("i")]
    if is_atom(below) or not variables or not set(variables) <= set(free_atoms(variables[0])):
        return None
    cursor.advance()
    pair = operation("tuple", variables[0], number(1))
    body = cursor.over(top[1:], head.at).whole() if top[1:] else calculus.read_differentiated(cursor, [pair])
    return operation("div", *[call("Derivative", each, pair, at=head.at) for each in (body, below)])


def _is_mark(item: Item) -> bool:
    return item.is_a(r"\partial") or (item.kind == "word" and item.text == "d")


def read_gradient(cursor: PaperCursor) -> Node:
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
