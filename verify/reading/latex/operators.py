"""Sums, products, limits and evaluation bars, each of which reaches to the end of its term."""

from collections.abc import Iterator
from contextlib import contextmanager

from derivata.verify.reading.declarations import sides_within, small_constant
from derivata.verify.reading.latex.cursor import Cursor, free_names
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.letters import read_variable
from derivata.verify.reading.tree import Node, ReadingError, call, number, operation

INFINITY = Node("constant", "oo")
_ARROWS = {r"\to": "+-", r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}


@contextmanager
def binding(cursor: Cursor, name: str) -> Iterator[None]:
    outer, cursor.scope = cursor.scope, cursor.scope.binding(name)
    try:
        yield
    finally:
        cursor.scope = outer


def lone_variable(cursor: Cursor, items: Items, near: int) -> Node:
    inner = cursor.over(items, near)
    name = read_variable(inner)
    if inner.peek().kind != "end":
        raise ReadingError("expected one variable", inner.peek().at)
    return Node("symbol", name, at=items[0].at)


def read_series(cursor: Cursor) -> Node:
    """\\sum or \\prod."""
    head = cursor.advance()
    variable, low, high = _range(cursor, head, *cursor.scripts())
    operators = {item.at for item in cursor.items[cursor.place :] if item.is_a(r"\sum", r"\prod", r"\int")}
    with binding(cursor, variable.value):
        body = cursor.term()
    span = operation("tuple", variable, low, high)
    if head.text == r"\sum":
        return call("Sum", body, span, at=head.at)
    # A factor that is free of the index changes a product, though not a sum, by being inside it.
    last = body.args[-1] if body.kind in ("mul", "div") else None
    if last and last.at in operators and variable.value not in free_names(last):
        inside = call("Product", operation("mul", *body.args[:-1]), span, at=head.at)
        return operation(body.kind, inside, last)
    return call("Product", body, span, at=head.at)


def _range(cursor: Cursor, head: Item, below: Item | None, above: Item | None) -> tuple[Node, Node, Node]:
    runs, signs = split(below.parts[0] if below else (), lambda item: item.kind == "relation")
    relations = [sign.text for sign in signs]

    def end(run: Items, relation: str, step: int) -> Node:
        node = cursor.over(run, head.at).whole()
        if relation not in ("<", ">"):
            return node
        if node in (INFINITY, operation("neg", INFINITY)):
            return node
        # The first integer past the bound, whether or not the bound is one.
        rounded = (
            node if node.integer() is not None else call("floor" if step > 0 else "ceiling", node, at=node.at)
        )
        return operation("add", rounded, number(1) if step > 0 else operation("neg", number(1)))

    if relations == ["=="] and above:
        return lone_variable(cursor, runs[0], head.at), end(runs[1], "==", 1), cursor.read(above)
    if relations in ([">="], [">"]) and not above:
        return lone_variable(cursor, runs[0], head.at), end(runs[1], relations[0], 1), INFINITY
    if len(relations) == 2 and set(relations) <= {"<", "<="} and not above:
        ends = end(runs[0], relations[0], 1), end(runs[2], relations[1], -1)
        return lone_variable(cursor, runs[1], head.at), *ends
    if below and not above and [item.text for item in below.parts[0][-2:]] == [r"\in", "Z"]:
        return lone_variable(cursor, below.parts[0][:-2], head.at), operation("neg", INFINITY), INFINITY
    raise ReadingError(f"{head.text} needs one index and its range, as in {head.text}_{{k=1}}^{{n}}", head.at)


def read_limit(cursor: Cursor) -> Node:
    head = cursor.advance()
    below, above = cursor.scripts()
    runs, arrows = split(below.parts[0] if below else (), lambda item: item.is_a(*_ARROWS))
    if len(arrows) != 1 or above:
        raise ReadingError(r"a limit is written \lim_{x \to a}", head.at)
    variable, side, target = lone_variable(cursor, runs[0], head.at), _ARROWS[arrows[0].text], runs[1]
    if len(target) > 1:
        marks = target[-1].parts[0] if target[-1].kind in ("superscript", "subscript") else target[-1:]
        if len(marks) == 1 and marks[0].kind == "sign":
            side, target = marks[0].text, target[:-1]
        elif target[-2].kind == "sign" and target[-1].text == "0":
            raise ReadingError(r"write a one-sided limit as x \to a^+ or x \to a^-", target[-2].at)
    point = cursor.over(target, arrows[0].end).whole()
    if side == "+-" and variable.value in cursor.domains and (place := small_constant(point)) is not None:
        side = sides_within(cursor.domains[variable.value], place) or side
    with binding(cursor, variable.value):
        return call("Limit", cursor.term(), variable, point, Node("string", side), at=head.at)


def extend_limits(terms: list[Node], cursor: Cursor) -> list[Node]:
    """Let a limit take in later terms that hold its variable, since outside it they would mean nothing."""
    bare = {item.at for item in cursor.items if item.is_a(r"\lim")}
    for place, term in enumerate(terms if bare else ()):
        for limit in [node for node in term.walk() if node.is_call("Limit") and node.at in bare]:
            name = limit.args[1].value
            later = [index for index in range(place + 1, len(terms)) if name in free_names(terms[index])]
            if later and (name in cursor.scope or limit is not term):
                cause = "ambiguous: this may or may not be inside the limit; add brackets"
                raise ReadingError(cause, terms[later[0]].at)
            if later:
                body = operation("add", limit.args[0], *terms[place + 1 : later[-1] + 1])
                rest = extend_limits(terms[later[-1] + 1 :], cursor)
                return [*terms[:place], call("Limit", body, *limit.args[1:], at=limit.at), *rest]
    return terms


def read_evaluated(cursor: Cursor, body: Items, at: int) -> Node:
    """f|_{x=a}, or the difference f|_{x=a}^{b}. The cursor stands at the scripts."""
    below, above = cursor.scripts()
    runs, signs = split(below.parts[0] if below else (), lambda item: item.kind == "relation")
    if [sign.text for sign in signs] != ["=="]:
        raise ReadingError("name the variable of an evaluation, as in _{x=0}^{1}", below.at if below else at)
    variable = lone_variable(cursor, runs[0], at)
    with binding(cursor, variable.value):
        function = cursor.over(body, at).whole()
    low = call("Subs", function, variable, cursor.over(runs[1], at).whole(), at=at)
    if not above:
        return low
    top = above.parts[0]
    if [item.text for item in top[: len(runs[0]) + 1]] == [*[item.text for item in runs[0]], "=="]:
        top = top[len(runs[0]) + 1 :]
    high = call("Subs", function, variable, cursor.over(top, at).whole(), at=at)
    return operation("add", high, operation("neg", low))
