"""The value of an expression at an exact point."""

from collections.abc import Mapping
from dataclasses import dataclass

import sympy as sp
from flint import acb, ctx, fmpq

from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.tree import CERTIFIED
from derivata.verify.judge.enclose.values import Scope, Value, ball, rational


@dataclass(frozen=True)
class Enclosure:
    """A ball around a value. Unless `rigorous`, part of its radius is an estimate and not a bound."""

    ball: acb
    exact: fmpq | None
    rigorous: bool

    @property
    def value(self) -> Value:
        return self.ball if self.exact is None else self.exact


def scope_of(point: Mapping[sp.Symbol, sp.Expr], evaluator: Evaluator = CERTIFIED) -> Scope:
    """A point's coordinates at the current precision."""
    return {
        symbol: fmpq(value.p, value.q) if value.is_Rational else evaluator.compile(value)({})
        for symbol, value in point.items()
    }


def enclose(
    expr: sp.Expr, point: Mapping[sp.Symbol, sp.Expr], bits: int = 256, evaluator: Evaluator = CERTIFIED
) -> Enclosure:
    """Evaluate with `bits` of working precision at a point whose coordinates are SymPy constants."""
    with ctx.workprec(bits):
        value = evaluator.compile(expr)(scope_of(point, evaluator))
        return Enclosure(ball(value), rational(value), evaluator.certified)
