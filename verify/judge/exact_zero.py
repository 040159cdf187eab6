"""Whether a constant is exactly zero, which no number of digits can show."""

import sympy as sp

from derivata.verify.judge.implicit_root import UNKNOWN, Root
from derivata.verify.judge.prove.rebuilding import is_modest, rebuild
from derivata.verify.judge.search.points import Point, height
from derivata.verify.judge.work import SECOND, guarded

_TALLEST = 10**120  # SymPy would factor a longer number under a root.


def vanishes(expr: sp.Expr, point: Point) -> bool:
    """Whether exact algebra shows that an expression with a finite value at a point is zero there."""
    return height(point) < _TALLEST and bool(guarded(SECOND // 5, _vanishes, expr, point))


def _vanishes(expr: sp.Expr, point: Point) -> bool:
    value = rebuild(expr, point)
    if value == 0 or not is_modest(value):
        return value == 0
    top = sp.expand(value.as_numer_denom()[0])
    if top == 0 or any(_is_defining(value, top, root) for root in value.atoms(Root)):
        return True
    if top.has(sp.log) and sp.expand(sp.expand_log(top, factor=True)) == 0:
        return True
    return not top.atoms(sp.Function, sp.NumberSymbol, Root) and sp.minimal_polynomial(top).is_Symbol


def _is_defining(value: sp.Expr, top: sp.Expr, root: Root) -> bool:
    """Whether the value is a multiple of the function of which `root` is a zero."""
    if value.xreplace({root: UNKNOWN}) == root.function:
        return True
    top = top.xreplace({root: UNKNOWN})
    polynomial = top.is_polynomial(UNKNOWN) and root.function.is_polynomial(UNKNOWN)
    return bool(polynomial) and sp.rem(top, root.function, UNKNOWN) == 0
