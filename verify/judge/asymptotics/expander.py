"""Expand an expression in a symbol that tends to infinity."""

from dataclasses import replace
from functools import reduce

import sympy as sp

from derivata.verify.judge.asymptotics import powers
from derivata.verify.judge.asymptotics.accumulation import accumulated
from derivata.verify.judge.asymptotics.arguments import Argument
from derivata.verify.judge.asymptotics.functions import formula_for
from derivata.verify.judge.asymptotics.monomials import ONE, VARIABLE
from derivata.verify.judge.asymptotics.series import Oscillates, Ring, Series, Term
from derivata.verify.judge.asymptotics.signs import TooShort, Unknown, symbolic
from derivata.verify.judge.enclose import Undefined, Unsupported
from derivata.verify.judge.work import spend
from derivata.verify.language.statement import BigO

_TESTS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


class Expander:
    """The expression must be in SymPy's evaluated form, with symbols that know their domains."""

    def __init__(self, ring: Ring, variable: sp.Symbol) -> None:
        self.ring, self.variable = ring, variable
        self._found: dict[sp.Expr, Series] = {variable: Series((Term(sp.S.One, VARIABLE),))}
        self._moving = {variable}

    def along(self, variable: sp.Symbol) -> "Expander":
        """An expander in another variable, whose conditions go on the same record."""
        return Expander(Ring(self.ring.signs, self.ring.length, bool(variable.is_integer)), variable)

    def moves(self, expr: sp.Basic) -> bool:
        return not self._moving.isdisjoint(expr.free_symbols)

    def named(self, series: Series, integer: bool = False) -> sp.Symbol:
        """A symbol that stands for a series in formulas."""
        name = sp.Dummy("f", integer=integer or None, real=series.real or None)
        self._found[name] = series
        self._moving.add(name)
        return name

    def expand(self, expr: sp.Expr) -> Series:
        if expr not in self._found:
            spend(100)
            self._found[expr] = self._expand(expr)
        return self._found[expr]

    def _expand(self, expr: sp.Expr) -> Series:
        ring = self.ring
        if isinstance(expr, BigO):
            return ring.bound(self.expand(expr.args[0]))
        if not self.moves(expr) and not expr.has(BigO):
            if not expr.has(Unknown):
                ring.signs.require_value(expr)
            return ring.constant(expr)
        if expr.is_Add:
            return ring.add(*map(self.expand, expr.args))
        if expr.is_Mul:
            return reduce(ring.multiply, map(self.expand, expr.args))
        if expr.is_Pow:
            base = self.expand(expr.base)
            if self.moves(expr.exp) or expr.exp.has(Unknown):
                return powers.moving_power(ring, base, self.expand(expr.exp), bool(expr.exp.is_integer))
            return powers.power(ring, base, expr.exp)
        if isinstance(expr, sp.exp | sp.log) and len(expr.args) == 1:
            return (powers.exp if isinstance(expr, sp.exp) else powers.log)(ring, self.expand(expr.args[0]))
        if isinstance(expr, sp.Piecewise):
            for value, condition in expr.args:
                if self._holds(condition):
                    return self.expand(value)
            raise Undefined("no case of a Piecewise applies")
        if isinstance(expr, sp.Max | sp.Min):
            way = 1 if isinstance(expr, sp.Max) else -1
            return reduce(lambda one, other: self._extreme(one, other, way), map(self.expand, expr.args))
        if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
            return self._formula(accumulated(self, expr))
        if isinstance(expr, sp.Abs | sp.sign | sp.Heaviside | sp.floor | sp.re | sp.im | sp.conjugate):
            return self._not_analytic(expr, self.expand(expr.args[0]))
        if isinstance(expr, sp.Function):
            return self._function(expr)
        raise Unsupported(f"{type(expr).__name__} has no expansion")

    def _formula(self, formula: sp.Expr) -> Series:
        """A pole of a formula that stands in for a function says nothing of the function."""
        try:
            return self.expand(formula)
        except Undefined as error:
            raise Unsupported(f"an expansion met a point where {error}") from None

    def _function(self, call: sp.Function) -> Series:
        args = [
            self.named(self.expand(part), bool(part.is_integer))
            if isinstance(part, sp.Expr) and self.moves(part)
            else part
            for part in call.args
        ]
        formula, real = formula_for(type(call), [Argument(self, part) for part in args])
        found = self._formula(formula)
        return replace(found, real=True) if real else found

    def _holds(self, condition: sp.Basic) -> bool:
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self._holds, condition.args))
        if isinstance(condition, sp.Not):
            return not self._holds(condition.args[0])
        if isinstance(condition, sp.Rel):
            if condition.has(sp.oo, -sp.oo):
                raise Unsupported("a condition holds an infinity")
            return self.ring.sign(self.expand(condition.lhs - condition.rhs)) in _TESTS[condition.rel_op]
        if condition in (sp.true, sp.false):
            return bool(condition)
        raise Unsupported(f"the condition {condition} has no expansion")

    def _extreme(self, one: Series, other: Series, way: int) -> Series:
        gap = self.ring.add(one, self.ring.scale(other, -1))
        try:
            return one if way * self.ring.sign(gap) > 0 else other
        except (TooShort, Oscillates):
            return self.ring.add(other, self.ring.bound(gap))

    def _not_analytic(self, call: sp.Function, series: Series) -> Series:
        ring = self.ring
        if isinstance(call, sp.conjugate):
            return ring.conjugate(series)
        if isinstance(call, sp.re | sp.im):
            return ring.imaginary_part(ring.scale(series, sp.I) if isinstance(call, sp.re) else series)
        if isinstance(call, sp.Abs) and not series.real:
            square = replace(ring.multiply(series, ring.conjugate(series)), real=True)
            return replace(powers.power(ring, square, sp.S.Half), real=True)
        bounded = Series((), (ONE,), series.real)
        try:
            if isinstance(call, sp.floor):
                return self._floor(series) or ring.add(series, bounded)
            sign = ring.sign(series)
        except (TooShort, Oscillates):
            if isinstance(call, sp.floor):
                return ring.add(series, bounded)
            return ring.bound(series) if isinstance(call, sp.Abs) else bounded
        if isinstance(call, sp.Abs):
            return ring.scale(series, sign)
        return ring.constant(call.func(sign, *call.args[1:]))

    def _floor(self, series: Series) -> Series | None:
        """It is known if its argument, less some whole numbers, has a limit."""
        large, centre, small = self.ring.split(series)
        whole = self.ring.integer and all(map(_is_whole, large.terms))
        if large.errors or (large.terms and not whole) or not series.real or centre.has(Unknown):
            return None
        below = symbolic(sp.floor, centre)
        crosses = self.ring.signs.is_zero(sp.sin(sp.pi * centre)) and self.ring.sign(small) < 0
        return self.ring.add(large, self.ring.constant(below - int(crosses)))


def _is_whole(term: Term) -> bool:
    powers = all(generator == 0 and power.is_Integer for generator, power in term.size.powers)
    return bool(term.coefficient.is_integer) and powers and term.phase == ONE
