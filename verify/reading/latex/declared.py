"""Declared functions, sequences and matrices: their arguments, indices, primes and gradients."""

from functools import partial

from derivata.verify.language.sorts import SequenceSort, value_shape
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.latex import calculus, letters
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.functions import argument_bracket, read_list
from derivata.verify.reading.latex.items import Item, split
from derivata.verify.reading.latex.matrices import transposed
from derivata.verify.reading.latex.operators import lone_variable
from derivata.verify.reading.latex.shapes import MATRIX, NUMBER, Shape, shape_of
from derivata.verify.reading.scope import Scope


def shape(scope: Scope, tree: Node) -> Shape:
    return shape_of(tree, partial(_declared_shape, scope, frozenset()))


def _declared_shape(scope: Scope, entered: frozenset[str], node: Node) -> Shape | None:
    name = node.value
    if node.kind not in ("symbol", "name", "index", "call") or node.spelt_out or name in scope.bound:
        return None
    if (definition := scope.definitions.get(name)) and name not in entered:
        entry = node.kind == "index" and definition.kind == "symbol"
        return (
            NUMBER if entry else shape_of(definition.body, partial(_declared_shape, scope, entered | {name}))
        )
    if (sort := scope.sorts.get(name)) is None:
        return None
    indices = sort.indices if isinstance(sort, SequenceSort) else 0
    sizes = value_shape(sort)
    if sizes is None or (node.kind == "index" and len(node.args) > indices):
        return NUMBER
    return sizes[0] != 1, sizes[1] != 1


def is_identity(cursor: Cursor) -> bool:
    """An undeclared I is the identity in a claim about matrices, unless it is a Bessel function."""
    matrices = any(value_shape(sort) for sort in cursor.scope.sorts.values()) or "matrix}" in cursor.text
    applied = cursor.peek(1).kind == "subscript" and cursor.peek(2).kind == "bracket" and not matrices
    return matrices and "I" not in cursor.scope and not applied


def read_declared(cursor: Cursor) -> Node | None:
    """The value of a function, a term of a sequence or an entry, if one comes next."""
    scope, (place, items) = cursor.scope, (cursor.place, cursor.items)
    at = cursor.peek().at
    for name in letters.declared_names(cursor):
        if scope.arity(name):
            return _read_applied(cursor, name, at)
        below, after = cursor.peek(), cursor.peek(1)
        raised_first = scope.takes_index(name) and (below.kind, after.kind) == ("superscript", "subscript")
        if raised_first:
            cursor.items = (*cursor.items[: cursor.place], after, below, *cursor.items[cursor.place + 2 :])
            below = after
        if scope.takes_index(name) and below.kind == "subscript":
            entry = Node("index", name, tuple(read_indices(cursor, cursor.advance(), name)), at)
            return _under_superscript(cursor, entry, raised_first) or entry
        if isinstance(scope.sorts.get(name), SequenceSort) and below.kind == "superscript":
            return Node("index", name, tuple(read_indices(cursor, cursor.advance(), name)), at)
        if shape(scope, Node("symbol", name)) != NUMBER:
            return Node("symbol", name, at=at)
    cursor.place, cursor.items = place, items
    return None


def _under_superscript(cursor: Cursor, entry: Node, raised_first: bool) -> Node | None:
    """A^T_{ij}, A^{-1}_{ij} or A^2_{ij}, whose superscript may belong to the matrix and not to its entry."""
    matrix, script = Node("symbol", entry.value, at=entry.at), cursor.peek()
    is_sequence = isinstance(cursor.scope.sorts.get(entry.value), SequenceSort)
    if script.kind != "superscript" or is_sequence or len(entry.args) != 2 or cursor.shape(matrix) != MATRIX:
        return None
    if turned := transposed(cursor, matrix, script.parts[0]):
        cursor.advance()
        of_matrix = call("Entry", turned, *entry.args, at=entry.at)
        is_star = script.parts[0][-1].is_a("*")
        conjugated = call("conjugate", entry, at=entry.at)
        return call("Either", conjugated, of_matrix, at=entry.at) if is_star else of_matrix
    power = cursor.read(script)
    if not raised_first and power.integer() != -1:
        return None
    cursor.advance()
    of_entry = operation("pow", entry, power)
    of_matrix = call("Entry", operation("pow", matrix, power), *entry.args, at=entry.at)
    sizes = value_shape(cursor.scope.sorts[entry.value]) if entry.value in cursor.scope.sorts else None
    is_inverse = power.integer() == -1 and sizes is not None and sizes[0] == sizes[1]
    return call("Either", *((of_matrix, of_entry) if is_inverse else (of_entry, of_matrix)), at=entry.at)


def read_indices(cursor: Cursor, script: Item, name: str = "") -> list[Node]:
    """Those of A_{i,j} or x_{t+1}. Where two are due, A_{ij} and A_{12} hold two."""
    items = script.parts[0]
    if len(items) == 1 and items[0].kind == "bracket":
        items = items[0].parts[0]
    sort = cursor.scope.sorts.get(name)
    definition = cursor.scope.definitions.get(name)
    several = not name or (
        cursor.shape(Node("symbol", name)) == MATRIX and not isinstance(sort, SequenceSort)
    )
    several = several or (isinstance(sort, SequenceSort) and sort.indices > 1)
    several = several or bool(definition and len(definition.parameters) > 1)
    if several and all(item.kind in ("letter", "digit") for item in items):
        return [cursor.over([item], item.at).whole() for item in items]
    return read_list(cursor, items, script.at)


def _read_applied(cursor: Cursor, name: str, at: int) -> Node:
    """f(x), f'(x), f^{(k)}(x) or f^2(x). With no argument it is left for dy/dx to supply."""
    primes = 0
    while cursor.take("'"):
        primes += 1
    order, power = number(primes) if primes else None, None
    if cursor.peek().kind == "superscript":
        script = cursor.advance()
        items = script.parts[0]
        if all(item.is_a("'") for item in items):
            order = number(len(items))
        elif len(items) == 1 and items[0].text == "(":
            order = cursor.read(items[0])
        elif (power := cursor.read(script)).integer() == -1:
            raise ReadingError("ambiguous: the power -1 could be an inverse or a reciprocal", script.at)
    if not (bracket := argument_bracket(cursor.peek())):
        if order or power:
            raise ReadingError(f"{name} is a function; give its argument, as in {name}(x)", at)
        return Node("symbol", name, at=at)
    cursor.advance()
    runs = split(bracket.parts[0], lambda item: item.is_a(",", ";", r"\mid"))[0]
    args = [cursor.over(run, bracket.at).whole() for run in runs]
    node = Node("call", name, tuple(args), at)
    if order and len(args) == 1:
        point = Node("symbol", "point_", at=at)
        slope = call("Derivative", node.with_args(point), operation("tuple", point, order), at=at)
        primed = call("Primed", Node("symbol", name, at=at), order, *args, at=at)
        node = primed if order.integer() else call("Subs", slope, point, *args, at=at)
    elif order:
        raise ReadingError(r"name the variable of this derivative, as in \partial_x", at)
    if power and power.integer() == 2 and len(args) == 1 and not order:
        return call("Either", operation("pow", node, power), node.with_args(node), at=at)
    return operation("pow", node, power) if power else node


def read_variable(cursor: Cursor) -> Node:
    """A name, or a term or an entry such as x_k."""
    at = cursor.peek().at
    place, items = cursor.place, cursor.items
    if letters.is_name(cursor.peek()) and (found := read_declared(cursor)) and found.kind == "index":
        return found
    cursor.place, cursor.items = place, items
    return Node("symbol", letters.read_variable(cursor), at=at)


def applied(cursor: Cursor, body: Node, variables: list[Node]) -> Node | None:
    """What stands above the line in dy/dx, if it is a function of one variable, a definition or a matrix."""
    if body.kind != "symbol":
        return None
    if cursor.scope.arity(body.value) == 1 and len(set(variables)) == 1:
        return Node("call", body.value, (variables[0],), body.at)
    return body if body.value in cursor.scope.definitions or cursor.scope.arity(body.value) else None


def read_gradient(cursor: Cursor) -> Node:
    """\\nabla f(x), \\nabla^2 f(x) or \\nabla_x of an expression."""
    head = cursor.advance()
    below, above = cursor.scripts()
    order = cursor.read(above).integer() if above else 1
    if order not in (1, 2):
        raise ReadingError(r"only \nabla and \nabla^2, the Hessian, are read", head.at)
    if below:
        pair = operation("tuple", lone_variable(cursor, below.parts[0], head.at), number(order))
        named = letters.is_name(cursor.peek()) and argument_bracket(cursor.peek(1))
        body = cursor.factor() if named else calculus.read_differentiated(cursor, [pair])
        return call("Derivative", body, pair, at=head.at)
    value = read_declared(cursor) if letters.is_name(cursor.peek()) else None
    if value is None or value.kind != "call" or value.spelt_out or len(value.args) != 1:
        raise ReadingError(r"write \nabla f(x) for a function of one argument, or else \nabla_x", head.at)
    function = Node("symbol", value.value, at=value.at)
    return call("grad" if order == 1 else "hessian", function, *value.args, at=head.at)
