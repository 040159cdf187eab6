"""Replace parts of an expression and leave the rest as it was written."""

from collections.abc import Mapping

import sympy as sp

from derivata.verify.judge.trees import with_arguments


def replaced(expr: sp.Basic, parts: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """`xreplace` without SymPy's automatic evaluation, which would cancel x/x and drop 0*oo."""
    if expr in parts:
        return parts[expr]
    args = tuple(replaced(part, parts) for part in expr.args)
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    return with_arguments(expr, args)
