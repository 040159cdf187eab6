"""Whether a tree is a number, a vector or a matrix, which decides what a bar, a dot or a prime means."""

from collections.abc import Callable, Iterable

from derivata.verify.language.tree import Node

Shape = tuple[bool, bool]  # Whether it has several rows, and whether several columns.
NUMBER: Shape = (False, False)
COLUMN: Shape = (True, False)
MATRIX: Shape = (True, True)

_LIKE_THE_FIRST: tuple[str, ...] = ("Sum", "Product", "Integral", "Limit", "Subs", "E", "hadamard_product")
_LIKE_THE_FIRST += ("conjugate", "exp", "re", "im", "Either", "cross")


def shape_of(node: Node, known: Callable[[Node], Shape | None]) -> Shape:
    """`known` answers for names. Where shapes do not fit, it is that of the first part that is no number."""
    if (shape := known(node)) is not None:
        return shape
    if node.kind == "mul":
        return product_shape(shape_of(arg, known) for arg in node.args)
    if node.kind == "add":
        return next((shape for arg in node.args if (shape := shape_of(arg, known)) != NUMBER), NUMBER)
    if node.kind == "pow":
        return MATRIX if shape_of(node.args[0], known) == MATRIX else NUMBER
    if node.kind in ("neg", "div") or node.is_call(*_LIKE_THE_FIRST):
        return shape_of(node.args[0], known)
    if node.is_call("transpose", "adjoint"):
        rows, columns = shape_of(node.args[0], known)
        return columns, rows
    if node.is_call("Matrix"):
        return len(node.args[0].args) > 1, len(node.args[0].args[0].args) > 1
    if node.is_call("Derivative"):
        body, by = shape_of(node.args[0], known), shape_of(node.args[1].args[0], known)
        return body if by == NUMBER else by if body == NUMBER else MATRIX
    if node.is_call("diag"):
        return COLUMN if len(node.args) == 1 and shape_of(node.args[0], known) == MATRIX else MATRIX
    if node.is_call("ones", "grad"):
        return COLUMN
    return MATRIX if node.is_call("eye", "kron", "hessian") else NUMBER


def product_shape(factors: Iterable[Shape]) -> Shape:
    total = NUMBER
    for shape in factors:
        if shape != NUMBER:
            total = shape if total == NUMBER else (total[0], shape[1])
    return total
