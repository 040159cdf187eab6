"""Shorten a formula that is too wide for a page."""

import sympy as sp

_WIDE = 260  # Characters of LaTeX past which a formula no longer fits a line.


def name_repeated_parts(expr: sp.Basic) -> tuple[sp.Basic, list[sp.Eq]]:
    """The formula with large repeated parts named until it fits, and the equations that define the names."""
    names = sp.numbered_symbols("kappa_", start=1, exclude=expr.atoms(sp.Symbol))
    definitions = []
    while len(sp.latex(expr)) > _WIDE and (part := _largest_repeated(expr)) is not None:
        name = next(names)
        expr = expr.xreplace({part: name})
        definitions.append(sp.Eq(name, part, evaluate=False))
    return expr, definitions


def _largest_repeated(expr: sp.Basic) -> sp.Expr | None:
    if expr.has(sp.Integral, sp.Sum, sp.Product):  # A part may hold a bound variable.
        return None
    parts = [part for part in sp.preorder_traversal(expr) if isinstance(part, sp.Expr) and part.args]
    repeated = [part for part in parts if parts.count(part) > 1 and sp.count_ops(part) > 3]
    return max(repeated, key=lambda part: sp.count_ops(part) * (parts.count(part) - 1), default=None)
