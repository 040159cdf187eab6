"""Sums, products, limits and evaluation bars, each of which reaches to the end of its term."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.declarations import sides_within, small_constant
from derivata.verify.reading.latex.cursor import Cursor, free_names
from derivata.verify.reading.latex.items import Item, Items, split

INFINITY = Node("constant", "oo")
_LETTERS = {"i": Node("constant", "I"), "e": Node("constant", "E")}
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
    variable = inner.stamped(inner.variable(), 0)
    if inner.peek().kind != "end":
        raise ReadingError("expected one variable", inner.peek().at)
    return variable


def read_range(cursor: Cursor, head: Item) -> tuple[Node, ...]:
    """The index of a sum, a product or a maximum, with its first and last values if they are written."""
    return _range(cursor, head, *_first_index(cursor, head, *cursor.scripts()))


def read_ranged(cursor: Cursor, head: Item, variable: Node, *ends: Node) -> Node:
    operators = {item.at for item in cursor.items[cursor.place :] if item.is_a(r"\sum", r"\prod", r"\int")}
    with binding(cursor, variable.value):
        body = cursor.term()
    span = operation("tuple", variable, *ends) if ends else variable
    if head.text == r"\sum":
        return call("Sum", body, span, at=head.at)
    # A factor that is free of the index changes a product, though not a sum, by being inside it.
    last = body.args[-1] if body.kind in ("mul", "div") else None
    if last and last.at in operators and variable.value not in free_names(last):
        inside = call("Product", operation("mul", *body.args[:-1]), span, at=head.at)
        return operation(body.kind, inside, last)
    whole, factors = call("Product", body, span, at=head.at), body.args if body.kind == "mul" else ()
    holding = [place + 1 for place, each in enumerate(factors) if variable in each.walk()]
    # If no factor holds the index, a bracket that comes first may be all that is repeated.
    count = max(holding, default=1 if factors and factors[0].kind == "add" else len(factors))
    if count == len(factors):
        return whole
    inside = call("Product", operation("mul", *factors[:count]), span, at=head.at)
    return call("Either", whole, operation("mul", inside, *factors[count:]), at=head.at)


def _first_index(
    cursor: Cursor, head: Item, below: Item | None, above: Item | None
) -> tuple[Item | None, Item | None]:
    """Split _{i,j}, _{i,j=1}^n or _{1 \\le i < j \\le n} in two, and put the inner operator back."""
    items = below.parts[0] if below else ()
    marks = [place for place, item in enumerate(items) if item.kind == "relation" or item.is_a(",")]
    texts = [items[place].text for place in marks]
    if texts[:1] == [","] and texts[-1] == "==" and above:
        outer, inner = (*items[: marks[0]], *items[marks[-1] :]), items[marks[0] + 1 :]
    elif set(texts) == {","} and not above:
        outer, inner = items[: marks[0]], items[marks[0] + 1 :]
    elif len(texts) == 3 and set(texts) <= {"<", "<="} and not above:
        outer, inner = (*items[: marks[1]], *items[marks[2] :]), items[marks[0] + 1 :]
    else:
        return below, above
    assert below is not None
    again = [head, replace(below, parts=(inner,)), *filter(None, [above])]
    cursor.items = (*cursor.items[: cursor.place], *again, *cursor.items[cursor.place :])
    return replace(below, parts=(outer,)), above


def _range(cursor: Cursor, head: Item, below: Item | None, above: Item | None) -> tuple[Node, ...]:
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

    if below and not (above or relations) and len(below.parts[0]) == 1:
        return (lone_variable(cursor, below.parts[0], head.at),)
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


def extend_operators(terms: list[Node], cursor: Cursor) -> list[Node]:
    """Let a limit or a sum take in later terms that hold its variable, which outside would mean nothing."""
    bare = {item.at for item in cursor.items if item.is_a(r"\lim", r"\sum", r"\prod")}
    for place, term in enumerate(terms if bare else ()):
        for node in [each for each in term.walk() if each.is_call("Limit", "Sum", "Product")]:
            name = (node.args[1].args[0] if node.args[1].kind == "tuple" else node.args[1]).value
            if node.at not in bare or (node.value != "Limit" and name in cursor.scope):
                continue
            later = [index for index in range(place + 1, len(terms)) if _holds(terms[index], name)]
            if later and (name in _LETTERS or name in cursor.scope or node is not term):
                cause = f"ambiguous: this may or may not be inside the {node.value.lower()}; add brackets"
                if cursor.doubt(cause, terms[later[0]].at) or node is not term:
                    continue
            if later:
                body = operation("add", node.args[0], *terms[place + 1 : later[-1] + 1])
                rest = extend_operators(terms[later[-1] + 1 :], cursor)
                return [*terms[:place], call(node.value, body, *node.args[1:], at=node.at), *rest]
    return terms


def _holds(term: Node, name: str) -> bool:
    """Whether a term has this letter, which outside its operator may have been read as a constant."""
    return name in free_names(term) or (name in _LETTERS and _LETTERS[name] in term.walk())


def read_evaluated(cursor: Cursor, body: Items, at: int) -> Node:
    """f|_{x=a}, or the difference f|_{x=a}^{b}. The cursor stands at the scripts."""
    below, above = cursor.scripts()
    runs, signs = split(below.parts[0] if below else (), lambda item: item.kind == "relation")
    function = None
    if below and above and not signs:
        function = cursor.over(body, at).whole()
        if name := cursor.evaluated_variable(function):
            runs.insert(0, [Item("letter", name, below.at, below.at)])
    if len(runs) != 2 or any(sign.text != "==" for sign in signs):
        raise ReadingError("name the variable of an evaluation, as in _{x=0}^{1}", below.at if below else at)
    variable = lone_variable(cursor, runs[0], at)
    with binding(cursor, variable.value):
        function = function or cursor.over(body, at).whole()
    low = call("Subs", function, variable, cursor.over(runs[1], at).whole(), at=at)
    if not above:
        return low
    top = above.parts[0]
    if [item.text for item in top[: len(runs[0]) + 1]] == [*[item.text for item in runs[0]], "=="]:
        top = top[len(runs[0]) + 1 :]
    high = call("Subs", function, variable, cursor.over(top, at).whole(), at=at)
    return operation("add", high, operation("neg", low))
