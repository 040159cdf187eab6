"""Work out which atoms of a step are vectors or matrices, from those that are known to be."""

from collections.abc import Iterator, Sequence

from derivata.verify.document.notation.shapes import Shapes, known_shape, shape_of
from derivata.verify.document.notation.terms import free_atoms, is_atom, name_of, stem_of, variable_of
from derivata.verify.document.notation.usage import COUNTS, carriers, evident_shapes, usual_shape
from derivata.verify.language.tree import Node
from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER, Shape

_ROUNDS = 4


def inferred_shapes(sides: Sequence[Node], known: Shapes) -> dict[str, Shape]:
    """What is added to a vector or equated with one is a vector, and so on."""
    shapes = dict(known)
    for side in sides:
        for atom, shape in evident_shapes(side, shapes):
            shapes.setdefault(atom.value, shape)
    if all(
        known_shape(atom, shapes) in (None, NUMBER) for side in sides for atom in free_atoms(side)
    ) and not any(node.is_call("Matrix", "eye") for side in sides for node in side.walk()):
        return shapes
    nodes = [Node("add", "", tuple(sides)), *[node for side in sides for node in side.walk()]]
    for _ in range(_ROUNDS):
        before = len(shapes)
        for node in reversed(nodes):
            for atom, shape in _implied(node, shapes):
                shapes.setdefault(atom.value, shape)
        if len(shapes) == before:
            break
    return shapes


def _implied(node: Node, shapes: dict[str, Shape]) -> Iterator[tuple[Node, Shape]]:
    if node.kind == "add" and (shape := shape_of(node, shapes)) != NUMBER:
        for summand in node.args:
            if shape_of(summand, shapes) == NUMBER:
                yield from ((atom, shape) for atom in carriers(summand, shapes))
            elif shape == MATRIX or len({shape_of(each, shapes) for each in node.args} - {NUMBER}) > 1:
                yield from _completing(summand, shapes)
    elif node.kind == "mul":
        for factor, following in zip(node.args, node.args[1:], strict=False):
            base = factor.args[0] if factor.kind == "pow" else factor
            if _is_bare_unknown_capital(base, shapes) and shape_of(following, shapes) != NUMBER:
                yield base, MATRIX
            if factor.is_call("transpose"):
                yield from _completing(node, shapes)
    elif node.is_call("Subs") and (shape := shape_of(node.args[2], shapes)) != NUMBER:
        yield variable_of(node), shape


def _is_bare_unknown_capital(node: Node, shapes: dict[str, Shape]) -> bool:
    """A bare capital before a vector is a matrix, unless it is a usual name of a count."""
    if node.kind != "symbol" or known_shape(node, shapes) is not None or node.value != stem_of(node.value):
        return False
    return usual_shape(node) == MATRIX and name_of(node) not in COUNTS


def _completing(product: Node, shapes: dict[str, Shape]) -> Iterator[tuple[Node, Shape]]:
    """The small letter that ends x^T A y is a vector."""
    while product.kind == "neg":
        product = product.args[0]
    last = product.args[-1] if product.kind == "mul" else None
    if last is not None and shape_of(product, shapes)[1]:
        yield from (
            (atom, COLUMN) for atom in carriers(last, shapes) if is_atom(atom) and usual_shape(atom) == COLUMN
        )
