"""The shapes of a paper's atoms, from what was found of them and from their fonts."""

from collections.abc import Mapping
from functools import partial

from derivata.verify.document.notation.terms import indices_of, is_atom, name_of, stem_of
from derivata.verify.language.tree import Node
from derivata.verify.reading.latex import shapes as declared_shapes
from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER, Shape

Shapes = Mapping[str, Shape]  # By the value of an atom, which for a term tells its indices and arguments.


def known_shape(atom: Node, shapes: Shapes) -> Shape | None:
    """What was found of an atom, or else what its font or its bare letter says."""
    if atom.value in shapes:
        return shapes[atom.value]
    stem = stem_of(name_of(atom))
    letter, _, font = stem.partition("_")
    if font == "vec" or (font == "bold" and letter[0].islower()):
        return COLUMN
    if font == "bold":
        return NUMBER if len(indices_of(atom)) == 2 else MATRIX
    return shapes.get(stem) if atom.kind == "symbol" else None


def shape_of(tree: Node, shapes: Shapes) -> Shape:
    return declared_shapes.shape_of(tree, partial(_shape, shapes))


def _shape(shapes: Shapes, node: Node) -> Shape | None:
    if is_atom(node):
        return known_shape(node, shapes) or NUMBER
    if node.is_call("mean", "prime", "dotted"):
        return shape_of(node.args[0], shapes)
    if node.is_call("transposed_if_vector"):
        return shape_of(node.args[0], shapes)[::-1]
    return None
