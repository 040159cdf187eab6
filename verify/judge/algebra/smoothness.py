"""Where a tree surely has a value, and in which variables it is surely smooth."""

import sympy as sp

from derivata.derivations.domain import REAL
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.scalars import tidy
from derivata.verify.judge.algebra.words import Polynomial
from derivata.verify.judge.trees import make, names, parts
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import MatrixSort

_ENTIRE = (sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.Tuple, op.MatrixExp)
_MULTILINEAR = (op.MatrixProduct, op.Transpose, op.Trace, op.Determinant, op.Kronecker, op.Hadamard, op.Entry)
_TOTAL = (
    sp.Abs,
    sp.Max,
    sp.Min,
    sp.sign,
    sp.floor,
    sp.ceiling,
    sp.conjugate,
    sp.re,
    sp.im,
    sp.KroneckerDelta,
)


class Jet(op.Operator):
    """`(f, places, shape, x, ...)`: a derivative of f by its arguments at these places."""

    @property
    def own_shape(self) -> tuple[sp.Expr, sp.Expr] | None:
        return tuple(self.args[2]) or None


class Nonnegative(op.Operator):
    """A requirement: `(exponent, base)`, met if the exponent is not negative or the base is not zero."""


def requirement(part: sp.Basic) -> sp.Basic | None:
    """What must be nonzero, or invertible, for this one operation to have a value; NaN if unknown."""
    if isinstance(part, sp.log | op.Inverse):
        return part.args[0]
    if isinstance(part, sp.Pow | op.MatrixPower):
        return None if part.args[1].is_Number and part.args[1] >= 0 else Nonnegative(*part.args[::-1])
    if isinstance(part, op.IndexedMax | op.IndexedMin):
        _, low, high = part.args[1]
        return Nonnegative(make(sp.Add, high, make(sp.Mul, sp.S.NegativeOne, low)), sp.S.Zero)
    if isinstance(part, op.SmallestEigenvalue | op.LargestEigenvalue):
        return sp.nan
    if isinstance(part, sp.Function) and not isinstance(part, _ENTIRE + _TOTAL):
        return (
            Nonnegative(part.args[0], sp.S.Zero) if isinstance(part, sp.factorial | sp.binomial) else sp.nan
        )
    return None


def is_met(ring: Ring, need: sp.Basic) -> bool:
    """Whether a `requirement` holds by the signs of its symbols alone."""
    if need is sp.nan:
        return False
    if isinstance(need, Nonnegative):
        return bool(ring.least(tidy(ring.scalar(need.args[0]))).is_nonnegative) or is_met(ring, need.args[1])
    found = ring.form(need)
    if isinstance(found, Polynomial):
        return ring.definiteness(found) == 2
    return found.is_zero is False or tidy(found).is_zero is False


def is_smooth(expr: sp.Basic, variable: sp.Symbol, goal: Goal) -> bool:
    """Whether it is infinitely differentiable at every real value of the variable."""
    for part in parts(expr):
        if variable not in names(part) or part == variable or isinstance(part, _ENTIRE + _MULTILINEAR):
            continue
        if isinstance(part, op.Apply | Jet):
            sorts = goal.sorts[part.args[0]].arguments
            smooth = all(
                x == (MatrixSort(x.rows, x.columns) if isinstance(x, MatrixSort) else REAL) for x in sorts
            )
        elif isinstance(part, sp.Pow | op.MatrixPower):
            base, exponent = part.args
            smooth = (exponent.is_Integer and exponent >= 0) or (
                base.is_Atom and base.is_positive and base != variable
            )
        elif isinstance(part, sp.Integral):
            smooth = all(
                not span.has(sp.oo, -sp.oo) and is_smooth(part.args[0], span[0], goal)
                for span in part.args[1:]
            )
        else:
            smooth = isinstance(part, sp.Sum) and not any(
                span.has(sp.oo, -sp.oo, variable) for span in part.args[1:]
            )
        if not smooth:
            return False
    return True
