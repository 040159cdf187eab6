"""Sums and products over what is not a plain range: the pairs i < j, or a listed set."""

from derivata.verify.language.tree import Node, call, chain, number, operation
from derivata.verify.reading.latex.cursor import Cursor, free_names
from derivata.verify.reading.latex.functions import read_list
from derivata.verify.reading.latex.items import Item, Items
from derivata.verify.reading.latex.operators import binding, lone_variable, read_range, read_ranged


def read_series(cursor: Cursor) -> Node:
    """\\sum or \\prod."""
    head = cursor.advance()
    if cursor.peek().kind == "subscript" and cursor.peek(1).kind != "superscript":
        below = cursor.peek().parts[0]
        if found := _over_pairs(cursor, head, below) or _over_a_set(cursor, head, below):
            return found
    return read_ranged(cursor, head, *read_range(cursor, head))


def _over_pairs(cursor: Cursor, head: Item, below: Items) -> Node | None:
    """i < j or i != j, among the entries of vectors. It binds j too, unless j has a meaning outside."""
    kinds = [item.kind for item in below]
    if kinds != ["letter", "relation", "letter"] or below[1].text not in ("<", "<=", "!="):
        return None
    cursor.advance()
    i, j = (lone_variable(cursor, [item], head.at) for item in below[::2])
    if i.value in cursor.scope.bound and j.value not in cursor.scope.bound:
        first, other = j, i
    else:
        first, other = i, j
    with binding(cursor, i.value), binding(cursor, j.value):
        body = cursor.term()
    name, neutral = ("Sum", number(0)) if head.text == r"\sum" else ("Product", number(1))
    cases = (body, chain([i, j], [below[1].text], below[1].at)), (neutral, Node("constant", "True"))
    term = call("Piecewise", *[operation("tuple", *case) for case in cases], at=head.at)
    single = call(name, term, first, at=head.at)
    if other.value in cursor.scope.bound or other.value not in free_names(body):
        return single
    double = call(name, single, other, at=head.at)
    return call("Either", single, double, at=head.at) if other.value in cursor.scope else double


def _over_a_set(cursor: Cursor, head: Item, below: Items) -> Node | None:
    """s = \\pm 1, s \\in \\{a, b\\}, k \\in \\{1, \\dots, n\\} or k \\in [n]."""
    texts = [item.text for item in below[1:]]
    if texts[:2] == ["==", r"\pm"]:
        size = cursor.over(below[3:], head.at).whole()
        members = [size, operation("neg", size)]
    elif texts in ([r"\in", r"\{"], [r"\in", "["]):
        members = read_list(cursor, below[2].parts[0], head.at)
    else:
        return None
    variable = lone_variable(cursor, below[:1], head.at)
    if texts[-1] == "[":
        members = [number(1), Node("dots"), *members]
    if any(member.kind == "dots" for member in members):
        start = [member.integer() for member in members[:-2]]
        counts_up = len(start) == 1 or start in ([0, 1], [0, 1, 2], [1, 2], [1, 2, 3])
        if not counts_up or members[-2].kind != "dots":
            return None
        cursor.advance()
        return read_ranged(cursor, head, variable, members[0], members[-1])
    cursor.advance()
    with binding(cursor, variable.value):
        body = cursor.term()
    terms = [call("Subs", body, variable, member, at=head.at) for member in members]
    return operation("add" if head.text == r"\sum" else "mul", *terms)
