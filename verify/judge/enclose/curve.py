"""An integrand or a summand: an expression as a function of one of its variables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from flint import ctx

from derivata.verify.judge.enclose.costs import spend_on_arithmetic
from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.extended import leader
from derivata.verify.judge.enclose.symbols import symbols_of
from derivata.verify.judge.enclose.taylor import Jet
from derivata.verify.judge.enclose.values import Divergent, Number, Scope, Unsupported
from derivata.verify.judge.work import SECOND, remaining


class Bound(NamedTuple):
    """An enclosure. Unless it is `sharp`, the method stopped short of the accuracy that it aimed at."""

    value: Number
    sharp: bool = True


def goal_bits() -> int:
    """The relative accuracy at which an integral or a series aims."""
    return max(10, ctx.prec * 7 // 8 - 6)


def allowance(share: float = 1) -> float:
    """The work after which an integral or a series settles for what it has."""
    return min(0.3 * share * SECOND * max(1, ctx.prec / 80) ** 2, remaining() / 3)


@dataclass(frozen=True)
class Curve:
    """`expr` along `variable`, with the other symbols at their values in `scope`.

    Unless it `is_literal`, `function` is something derived from that, such as its mirror image.
    """

    function: Callable[[Number], Number]
    expr: sp.Expr
    variable: sp.Symbol
    scope: Scope
    evaluator: Evaluator
    is_literal: bool = True

    @staticmethod
    def of(expr: sp.Expr, variable: sp.Symbol, scope: Scope, evaluator: Evaluator) -> "Curve":
        node, own, cost = evaluator.compile(expr), dict(scope), _size(expr)

        def function(x: Number) -> Number:
            spend_on_arithmetic(cost)
            own[variable] = x
            return node(own)

        return Curve(function, expr, variable, scope, evaluator)

    def __call__(self, x: Number) -> Number:
        return self.function(x)

    def derived(self, function: Callable[[Number], Number]) -> "Curve":
        return replace(self, function=function, is_literal=False)

    def mirrored(self) -> "Curve":
        return self.derived(lambda x: self(-x))

    def like(self, expr: sp.Expr) -> "Curve":
        return Curve.of(expr, self.variable, self.scope, self.evaluator)

    def constant(self, expr: sp.Expr) -> Number:
        return self.evaluator.compile(expr)(self.scope)

    def knows(self, expr: sp.Expr) -> bool:
        """Whether each of the expression's symbols is the variable or has a value."""
        return symbols_of(expr) <= {self.variable, *self.scope}

    @property
    def parameters(self) -> list[Number]:
        return [
            self.scope[symbol] for symbol in symbols_of(self.expr) - {self.variable} if symbol in self.scope
        ]


@lru_cache(maxsize=5000)
def _size(expr: sp.Expr) -> int:
    return 4 + sum(1 for _ in sp.preorder_traversal(expr))


def term_by_term(curve: Curve, parameters: list[Number], total: Callable[[Curve], Bound]) -> Bound:
    """A sum or integral whose parameters may be jets, one Taylor coefficient at a time.

    The parameters' centres are intervals, so each coefficient's total converges uniformly around the point,
    which is what lets a derivative pass under the sign.
    """
    step = leader(x for x in parameters if type(x) is Jet)
    if not isinstance(step, Jet):
        return total(curve)
    others = [x if getattr(x, "rank", 0) < step.rank else x.terms[0] for x in parameters]
    others += [term for x in parameters if getattr(x, "rank", 0) == step.rank for term in x.terms[1:]]
    found = []
    for order in range(len(step.terms)):
        try:
            part = curve.derived(lambda x, order=order: step.terms_of(curve(x))[order])  # type: ignore[misc]
            found.append(term_by_term(part, others, total))
        except Divergent:
            raise Unsupported("a derivative may not be taken under this sum or integral") from None
    return Bound(Jet([part.value for part in found], step.rank), all(part.sharp for part in found))
