"""Tell the short side of a matrix from its long one, since with a square X, X (X^T X)^-1 X^T is just I."""

from collections.abc import Hashable, Sequence

from derivata.verify.document.notation.shapes import Shapes, shape_of
from derivata.verify.document.notation.terms import is_atom
from derivata.verify.language.tree import Node
from derivata.verify.reading.latex.shapes import MATRIX, NUMBER

Axis = Hashable  # The rows or the columns of an atom, or of one identity matrix.
_Axes = tuple[Axis | None, Axis | None]
_SCALAR: _Axes = (None, None)


def axes_of(node: Node) -> tuple[Axis, Axis]:
    return (id(node), id(node)) if node.is_call("eye") else ((node.value, "rows"), (node.value, "columns"))


def short_axes(sides: Sequence[Node], shapes: Shapes) -> frozenset[Axis]:
    """Those that must be as long as a product that is inverted. None, if that would be all of them."""
    fitting = _Fitting(shapes)
    try:
        fitting.alike([fitting.axes(side) for side in sides])
    except _Unknown:
        return frozenset()
    inverted = {fitting.root(axis) for axis in fitting.inverted}
    short = frozenset(axis for axis in fitting.parents if fitting.root(axis) in inverted)
    return short if len(short) < len(fitting.parents) else frozenset()


class _Unknown(Exception):
    """An operation whose sizes are not followed."""


class _Fitting:
    """Joins the axes that sums and products force to be of one length."""

    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        self.parents: dict[Axis, Axis] = {}
        self.inverted: list[Axis] = []

    def root(self, axis: Axis) -> Axis:
        while self.parents.setdefault(axis, axis) != axis:
            axis = self.parents[axis]
        return axis

    def join(self, one: Axis | None, other: Axis | None) -> None:
        if one is not None and other is not None:
            self.parents[self.root(one)] = self.root(other)

    def alike(self, terms: Sequence[_Axes]) -> _Axes:
        first = next((each for each in terms if each != _SCALAR), _SCALAR)
        for rows, columns in terms:
            self.join(rows, first[0])
            self.join(columns, first[1])
        return first

    def axes(self, node: Node) -> _Axes:
        if is_atom(node) or node.is_call("eye"):
            if any(shape_of(arg, self.shapes) != NUMBER for arg in node.args):
                raise _Unknown
            pairs = zip(axes_of(node), shape_of(node, self.shapes), strict=True)
            rows, columns = (self.root(axis) if several else None for axis, several in pairs)
            return rows, columns
        parts = [self.axes(arg) for arg in node.args]
        if all(part == _SCALAR for part in parts) and shape_of(node, self.shapes) == NUMBER:
            return _SCALAR
        if node.kind in ("add", "neg", "div"):
            return self.alike(parts)
        if node.kind == "mul":
            return self._product(parts)
        if node.is_call("transpose", "adjoint"):
            return parts[0][::-1]
        if node.kind == "pow" or node.is_call("det", "trace"):
            self.join(*parts[0])
            base = node.args[0]
            if node.kind == "pow" and node.args[1].integer() == -1 and self._is_product(base):
                self.inverted.append(parts[0][0])
            return parts[0] if node.kind == "pow" else _SCALAR
        if node.is_call("norm", "dot"):
            self.alike(parts)
            return _SCALAR
        raise _Unknown

    def _is_product(self, node: Node) -> bool:
        return node.kind == "mul" and sum(shape_of(arg, self.shapes) == MATRIX for arg in node.args) > 1

    def _product(self, factors: Sequence[_Axes]) -> _Axes:
        total = _SCALAR
        for factor in factors:
            if total == _SCALAR:
                total = factor
            elif factor != _SCALAR:
                self.join(total[1], factor[0])
                total = total[0], factor[1]
        return total
