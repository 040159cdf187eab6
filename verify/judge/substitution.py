"""Replace parts of an expression and leave the rest as it was written."""

from collections.abc import Mapping

import sympy as sp


def replaced(expr: sp.Basic, parts: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """`xreplace` without SymPy's automatic evaluation, which would cancel x/x and drop 0*oo."""
    if expr in parts:
        return parts[expr]
    args = tuple(replaced(part, parts) for part in expr.args)
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    if isinstance(expr, sp.Function) and not isinstance(expr, sp.Piecewise | sp.hyper | sp.meijerg):
        return sp.Function.__new__(type(expr), *args, evaluate=False)
    if isinstance(expr, sp.And | sp.Or | sp.Max | sp.Min):
        made = sp.Basic.__new__(type(expr), *args)
        made._argset = frozenset(args)
        return made
    if isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Integral | sp.Sum | sp.Product):
        made = sp.Basic.__new__(type(expr), *args)
        made.is_commutative = True
        return made
    if isinstance(expr, sp.hyper | sp.meijerg) or type(expr) is sp.Subs:
        return expr.func(*args)
    return sp.Basic.__new__(type(expr), *args)
