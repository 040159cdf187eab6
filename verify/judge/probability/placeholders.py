"""What stands in an expression for a mean that is no exact number, and how the evaluator takes each."""

import sympy as sp
from flint import acb, arb

from derivata.verify.judge.enclose.values import Divergent, Node, Unsupported, raising


class Placeholder(sp.Expr):
    is_commutative = True
    is_number = False


class NoMean(Placeholder):
    """A mean that is not a finite number, and may not be an infinite one either."""


class UnknownMean(Placeholder):
    """A mean that is not known to exist."""


class ConfidenceInterval(Placeholder):
    """`(centre, radius)`, both doubles. Only `simulation` makes one, and it grades what follows from it."""


def compile_placeholder(expr: sp.Expr, evaluator: object) -> Node:
    if isinstance(expr, NoMean):
        return raising(Divergent, "the moment does not exist", 0, True)
    if isinstance(expr, UnknownMean):
        return raising(Unsupported, "the expectation may not exist")
    centre, radius = map(float, expr.args)
    return lambda scope: acb(arb(centre, radius))
