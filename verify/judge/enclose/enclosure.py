"""The value of an expression at an exact point."""

from collections.abc import Mapping
from dataclasses import dataclass

import sympy as sp
from flint import acb, ctx, fmpq

from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import Scope, Value, ball, mode, rational


@dataclass(frozen=True)
class Enclosure:
    """A ball around a value. Unless `rigorous`, part of its radius is an estimate and not a bound."""

    ball: acb
    exact: fmpq | None
    rigorous: bool

    @property
    def value(self) -> Value:
        return self.ball if self.exact is None else self.exact


def scope_of(point: Mapping[sp.Symbol, sp.Expr]) -> Scope:
    """A point's coordinates at the current precision."""
    return {
        symbol: fmpq(value.p, value.q) if value.is_Rational else compile_tree(value)({})
        for symbol, value in point.items()
    }


def enclose(
    expr: sp.Expr, point: Mapping[sp.Symbol, sp.Expr], bits: int = 256, recut: bool = False
) -> Enclosure:
    """Evaluate with `bits` of working precision at a point whose coordinates are SymPy constants.

    With `recut`, integrals are split at other places, so that a second value checks the first.
    """
    mode.estimated, mode.holomorphic, mode.recut = False, False, recut
    with ctx.workprec(bits):
        value = compile_tree(expr)(scope_of(point))
        return Enclosure(ball(value), rational(value), not mode.estimated)


def enclose_to(
    expr: sp.Expr, point: Mapping[sp.Symbol, sp.Expr], digits: int, most_bits: int = 4096
) -> Enclosure:
    """Double the precision until `digits` relative digits are known, or return the try at `most_bits`."""
    wanted = int(digits * 3.33) + 1
    bits = wanted + 32
    while True:
        found = enclose(expr, point, bits)
        if bits >= most_bits or (found.ball.is_finite() and found.ball.rel_accuracy_bits() >= wanted):
            return found
        bits = min(2 * bits, most_bits)
