"""An integrand or a summand: an expression as a function of one of its variables."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import UNKNOWN, NoValue, Scope, Value, ball, error_log2, log2, mode

OPERATORS = (sp.Integral, sp.Sum, sp.Product)
SLACK_BITS = 24  # What a value may lose to rounding before it is computed again at a higher precision.


@dataclass(frozen=True)
class Curve:
    """`expr` along `variable`, with the other symbols held at their values in `scope`."""

    expr: sp.Expr
    variable: sp.Symbol
    scope: Scope

    @cached_property
    def _bound(self) -> tuple[Callable[[Scope], Value], Scope]:
        return compile_tree(self.expr), dict(self.scope)

    def __call__(self, x: Value) -> Value:
        node, scope = self._bound
        scope[self.variable] = x
        return node(scope)

    @property
    def is_nested(self) -> bool:
        return _is_nested(self.expr)

    @cached_property
    def scale_bits(self) -> float:
        """The length in bits of its longest, largest or smallest number, which may set a scale of its own."""
        values = [self.constant(part) for part in _numbers(self.expr, self.variable) if not part.is_Symbol]
        values += [self.scope[part] for part in _numbers(self.expr, self.variable) if part in self.scope]
        sizes = [value.height_bits() if type(value) is fmpq else abs(log2(value)) for value in values]
        return max((size for size in sizes if size < math.inf), default=0)

    @cached_property
    def has_far_scale(self) -> bool:
        """Whether it might change its behaviour far beyond its first hundred terms."""
        if self.scale_bits > 7:
            return True
        # The nodes of an outer integral make every constant extreme, and set no scale.
        rational = all(type(value) is fmpq for value in self.scope.values())
        return rational and any(map(self._is_extreme, _steep_constants(self.expr, self.variable)))

    def _is_extreme(self, constant: sp.Expr) -> bool:
        try:
            return (
                constant.free_symbols <= self.scope.keys()
                and 64 < abs(log2(self.constant(constant))) < math.inf
            )
        except NoValue:
            return False

    def sharp(self, place: Callable[[], Value], floor: float = -math.inf, most_bits: int = 9000) -> Value:
        """The value at `place()`, with the precision raised until cancellation no longer shows.

        An error below 2**floor is always accepted. Past `most_bits` the result may be wide or not finite.
        """
        wanted = bits = ctx.prec
        value = self(place())
        most_bits = min(most_bits, 4 * bits) if self.is_nested else most_bits
        slack = wanted // 2 if self.is_nested else SLACK_BITS
        while type(value) is acb and value.rel_accuracy_bits() < wanted - slack and bits < most_bits:
            if error_log2(value) <= floor:
                break
            bits = min(2 * bits + 32, most_bits)
            with ctx.workprec(bits):
                value = self(place())
        return value

    def size(self, x: Value, floor: float = -math.inf) -> float:
        """An upper bound on log2 of the absolute value, which rounding alone does not lift above `floor`."""
        return log2(ball(self.sharp(lambda: x, floor - 3, 3000)))

    def around(self, centre: fmpq, radius: fmpq | arb) -> acb:
        """Its values on a square of the complex plane; not finite if a pole or a cut may lie there."""
        before, mode.holomorphic = mode.holomorphic, True
        try:
            return ball(self(acb(arb(centre, radius), arb(0, radius))))
        except NoValue:
            return UNKNOWN
        finally:
            mode.holomorphic = before

    def knows(self, expr: sp.Expr) -> bool:
        """Whether each of the expression's symbols is the variable or has a value."""
        return expr.free_symbols <= {self.variable, *self.scope}

    def parts(self) -> list["Curve"]:
        """The terms of a sum, each with the factors that multiply the sum."""
        return [self.like(part) for part in _parts(self.expr, self.variable)]

    def like(self, expr: sp.Expr) -> "Curve":
        return Curve(expr, self.variable, self.scope)

    def mirrored(self) -> "Curve":
        return self.like(_mirrored(self.expr, self.variable))

    def constant(self, expr: sp.Expr) -> Value:
        return compile_tree(expr)(self.scope)


@lru_cache(maxsize=2000)
def _is_nested(expr: sp.Expr) -> bool:
    return any(part.free_symbols for part in expr.atoms(*OPERATORS))


@lru_cache(maxsize=2000)
def _numbers(expr: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, ...]:
    """Its parameters, its rationals and their powers."""
    powers = [
        part for part in expr.atoms(sp.Pow) if part.base.is_Rational and part.base and part.exp.is_Rational
    ]
    return (*expr.atoms(sp.Rational), *powers, *(expr.free_symbols - {variable}))


@lru_cache(maxsize=2000)
def _steep_constants(expr: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, ...]:
    """What may be huge or tiny although its numbers are short, as is the exp(-exp(7)) of a Poisson weight."""
    found = [*expr.atoms(sp.Pow, sp.gamma, sp.factorial)]
    for call in expr.atoms(sp.exp):
        found += [sp.exp(term, evaluate=False) for term in sp.Add.make_args(call.exp)]
    return tuple(part for part in found if not part.has(variable, *OPERATORS))


@lru_cache(maxsize=2000)
def _parts(expr: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, ...]:
    if not expr.has(variable) or expr.is_rational_function(variable):
        return (expr,)
    if expr.is_Add:
        return tuple(part for term in expr.args for part in _parts(term, variable))
    choices = [_parts(factor, variable) for factor in expr.args] if expr.is_Mul else []
    if not 1 < math.prod(map(len, choices)) <= 8:
        return (expr,)
    return tuple(sp.Mul(*factors, evaluate=False) for factors in product(*choices))


@lru_cache(maxsize=500)
def _mirrored(expr: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    return expr.xreplace({variable: -variable})
