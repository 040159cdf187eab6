"""The logarithms of an expression's factors at places far beyond any at which its value can be computed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from flint import acb, arb

from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import NoValue, Scope, Value, ball

OPERATORS = (sp.Integral, sp.Sum, sp.Product)


@dataclass(frozen=True)
class Approach:
    """`variable` is `place(u)`, and u runs to infinity."""

    variable: sp.Symbol
    scope: Scope
    place: Callable[[acb], Value] = ball

    def value(self, expr: sp.Expr, exponent: int | arb) -> acb:
        """The value at u = 2**exponent, which is not finite if there is none to be had."""
        if expr.has(*OPERATORS):
            return acb(arb.nan())
        try:
            x = self.place(acb(arb((1, exponent)) if isinstance(exponent, int) else (2**exponent).mid()))
            return ball(compile_tree(expr)({**self.scope, self.variable: x}))
        except (NoValue, OverflowError, ZeroDivisionError):
            return acb(arb.nan())

    def height(self, expr: sp.Expr, exponent: int | arb) -> arb:
        """log |expr| there."""
        return sum((self.value(term, exponent).real for term in logarithms(expr)), arb(0))


@lru_cache(maxsize=4000)
def logarithms(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    """Terms whose real parts add up to log |expr|."""
    if expr.is_Mul:
        return tuple(term for factor in expr.args for term in logarithms(factor))
    if isinstance(expr, sp.Abs):
        return logarithms(expr.args[0])
    if isinstance(expr, sp.exp) or (expr.is_Pow and expr.base is sp.E):
        return sp.Add.make_args(expr.exp)
    if expr.is_Pow:
        if expr.exp.has(sp.I):
            return (sp.Mul(expr.exp, sp.log(expr.base, evaluate=False), evaluate=False),)
        return tuple(sp.Mul(expr.exp, term, evaluate=False) for term in logarithms(expr.base))
    if isinstance(expr, sp.gamma | sp.factorial):
        shift = int(isinstance(expr, sp.factorial))
        return (sp.loggamma(sp.Add(expr.args[0], shift, evaluate=False), evaluate=False),)
    if isinstance(expr, sp.log) and (t := _beyond_one(expr.args[0])) is not None:
        # The same as asinh(t (1 + 1/(1 + t))/2), which does not round a small t away.
        share = sp.Add(1, sp.Pow(expr.args[0], -1, evaluate=False), evaluate=False)
        expr = sp.asinh(sp.Mul(sp.S.Half, t, share, evaluate=False), evaluate=False)
    return (sp.log(sp.Abs(expr, evaluate=False), evaluate=False),)


def _beyond_one(expr: sp.Expr) -> sp.Expr | None:
    """t, if the expression is written 1 + t."""
    rest = [term for term in expr.args if term != 1]
    return sp.Add(*rest, evaluate=False) if expr.is_Add and len(rest) + 1 == len(expr.args) else None
