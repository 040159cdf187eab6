"""Sums and products of trees, which evaluate nothing."""

import sympy as sp

from derivata.verify.judge.trees import make


def plus(*terms: sp.Expr | None) -> sp.Expr | None:
    """None stands for zero, whose shape is unknown."""
    found = [term for term in terms if term is not None]
    return make(sp.Add, *found) if len(found) > 1 else found[0] if found else None


def times(*factors: sp.Expr) -> sp.Expr:
    return make(sp.Mul, *factors) if len(factors) > 1 else factors[0]


def minus(term: sp.Expr) -> sp.Expr:
    return times(sp.S.NegativeOne, term)


def difference(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    return make(sp.Add, left, minus(right))
