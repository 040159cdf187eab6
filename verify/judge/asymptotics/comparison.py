"""Compare the sides of a statement once its limits or expectations are known as balls."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import sympy as sp
from flint import acb, arb, ctx

from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import Divergent, NoValue, Undefined, compile_tree, show
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.values import ball, mode
from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.language.statement import Statement

Hear = Callable[[Statement, Context], Iterator[Evidence]]
Point = Mapping[sp.Symbol, sp.Expr]


@dataclass(frozen=True)
class Comparison:
    """`close` means that the balls overlap, and `undefined` that a side has no value at this point."""

    result: Literal["holds", "close", "fails", "undefined", "unknown"]
    left: acb | None = None
    right: acb | None = None

    @property
    def error(self) -> float:
        """The radius of the difference of the sides."""
        return float((self.left - self.right).rad()) if self.left is not None else 0.0

    def witness(self, point: Point, level: float | None = None) -> Witness:
        return Witness(labels(point), _shown(self.left), _shown(self.right), level)


def labels(point: Point) -> dict[str, str]:
    return {symbol.name: str(value) for symbol, value in point.items()}


def point_of(witness: Witness, statement: Statement) -> dict[sp.Symbol, sp.Expr] | None:
    """The point that a witness names, if its coordinates are rational."""
    try:
        return {symbol: sp.Rational(witness.point[symbol.name]) for symbol in statement.domains}
    except (KeyError, TypeError, ValueError):
        return None


def compare(statement: Statement, point: Point, known: Mapping[sp.Expr, acb | sp.Expr]) -> Comparison:
    """Judge the relation at a point. `known` gives each operator a ball, or an infinity."""
    names = {node: sp.Dummy() if isinstance(value, acb) else value for node, value in known.items()}
    balls = {names[node]: value for node, value in known.items() if isinstance(value, acb)}
    sides = [side.xreplace(names) for side in (statement.left, statement.right)]
    bits = 128 if any(side.has(sp.Integral, sp.Sum, sp.Product) for side in sides) else 1024
    with ctx.workprec(bits):
        try:
            left, right = (_extended(side, {**scope_of(point), **balls}) for side in sides)
        except Undefined:
            return Comparison("undefined")
        except NoValue:
            return Comparison("unknown")
        signs = _infinite(left), _infinite(right)
        gap = acb(signs[0] - signs[1]) if any(signs) else left - right
        if not all(sign or side.is_finite() for sign, side in zip(signs, (left, right), strict=True)):
            return Comparison("unknown")
        if statement.relation != "==" and not gap.imag.contains(0):
            return Comparison("unknown")
        if gap.is_zero():
            return Comparison("holds" if "=" in statement.relation else "fails", left, right)
        if gap.contains(0):
            return Comparison("close", left, right)
        holds = statement.relation != "==" and (gap.real > 0) == (">" in statement.relation)
        return Comparison("holds" if holds else "fails", left, right)


def _extended(side: sp.Expr, scope: dict) -> acb:
    mode.estimated = mode.holomorphic = False
    try:
        value = ball(compile_tree(side)(scope))
    except Divergent as error:
        if not error.sign:
            raise
        return acb(arb.pos_inf() if error.sign > 0 else arb.neg_inf())
    return value if value.is_finite() else acb(arb.nan())


def _infinite(value: acb) -> int:
    return (value.real == arb.pos_inf()) - (value.real == arb.neg_inf())


def _shown(value: acb) -> str:
    if sign := _infinite(value):
        return "oo" if sign > 0 else "-oo"
    if value.rel_accuracy_bits() > 50 or not value.imag.is_zero():
        return show(value, 20)
    return f"{value.real.mid().str(12, radius=False)} ± {value.rad().str(2, radius=False)}"
