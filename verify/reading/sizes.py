"""Sizes and indices, as small polynomials that can be compared."""

import sympy as sp

from derivata.verify.language.sorts import Shape
from derivata.verify.language.tree import Node, number, operation

_MOST_PARTS = 25
_HIGHEST_POWER = 4
_MOST_DIGITS = 18


def polynomial(node: Node) -> sp.Expr | None:
    """A tree multiplied out, if it is a small polynomial in names with whole coefficients."""
    if node.size > _MOST_PARTS:
        return None
    if node.kind in ("name", "symbol"):
        return sp.Symbol(node.value)
    if node.kind == "number":
        return sp.Integer(node.value) if node.value.isdigit() and len(node.value) <= _MOST_DIGITS else None
    if node.kind == "pow":
        base, exponent = node.args[0], node.args[1].integer() or 0
        is_small = base.kind in ("name", "symbol") and 0 < exponent <= _HIGHEST_POWER
        return sp.Symbol(base.value) ** exponent if is_small else None
    if node.kind not in ("add", "mul", "neg") or None in (args := [polynomial(arg) for arg in node.args]):
        return None
    if node.kind == "add":
        return sp.Add(*args)
    return sp.expand(sp.Mul(-1 if node.kind == "neg" else 1, *args))


def polynomial_tree(expr: sp.Expr) -> Node:
    """The tree of such a polynomial, with the terms that are added first."""
    if expr.is_Add:
        terms = sorted(expr.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())
        return operation("add", *map(polynomial_tree, terms))
    if expr.could_extract_minus_sign():
        return operation("neg", polynomial_tree(-expr))
    if expr.is_Mul or expr.is_Pow:
        return operation("mul" if expr.is_Mul else "pow", *map(polynomial_tree, expr.args))
    return Node("symbol", expr.name) if expr.is_Symbol else number(str(expr))


def described_shape(shape: Shape) -> str:
    if shape is None:
        return "a number"
    rows, columns = (f"({size})" if size.is_Add else str(size) for size in shape)
    return f"a vector of length {rows}" if shape[1] == 1 else f"a matrix of size {rows} by {columns}"
