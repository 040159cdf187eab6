"""The two ways to put a number to an expression, and the table of operators that both are given.

`enclose` bounds every error, however wide that leaves the ball. `evaluate` wants many digits: it gives a
bound where that is tight, and otherwise an estimate.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

import sympy as sp

from derivata.verify.judge.enclose import Enclosure, Unsupported
from derivata.verify.judge.enclose import enclose as _value_by
from derivata.verify.judge.enclose.evaluator import Operator
from derivata.verify.judge.enclose.integration.multiple import is_nested
from derivata.verify.judge.enclose.separation import separated
from derivata.verify.judge.enclose.tree import CERTIFIED
from derivata.verify.judge.estimate.operators import estimating
from derivata.verify.judge.forms.optimum import Optimum, compile_optimum
from derivata.verify.judge.probability.placeholders import Placeholder, compile_placeholder

# To add an operator, add `its class: compiler`, where `compiler(expr, evaluator)` returns a `Node`.
OPERATORS: dict[type, Operator] = {Optimum: compile_optimum, Placeholder: compile_placeholder}

_CERTIFIED = CERTIFIED.extended(OPERATORS)
_ESTIMATING = estimating(_CERTIFIED).extended(OPERATORS)


def enclose(expr: sp.Expr, point: Mapping[sp.Symbol, sp.Expr], bits: int = 256) -> Enclosure:
    """A rigorous enclosure. It raises `Unsupported` where none is known."""
    return _value_by(expr, point, bits, _CERTIFIED)


def evaluate(expr: sp.Expr, point: Mapping[sp.Symbol, sp.Expr], bits: int = 256) -> Enclosure:
    """A rigorous enclosure, unless an estimate lies within it and is much narrower."""
    bound = None
    if not _has_nested_integral(expr):
        with suppress(Unsupported):
            bound = enclose(expr, point, bits)
            if bound.ball.rel_accuracy_bits() > bits // 2 or not expr.has(
                sp.Integral, sp.oo, -sp.oo, *OPERATORS
            ):
                return bound
    try:
        estimate = _value_by(expr, point, bits, _ESTIMATING)
    except Unsupported:
        if bound is None:
            raise
        return bound
    if bound is None or not bound.ball.is_finite():
        return estimate
    is_better = estimate.ball.overlaps(bound.ball) and 16 * estimate.ball.rad() < bound.ball.rad()
    return estimate if is_better else bound


@lru_cache(maxsize=2000)
def _has_nested_integral(expr: sp.Basic) -> bool:
    """A bound on one is dear and has few digits, so it is sought only by `enclose`."""
    if isinstance(expr, sp.Integral) and is_nested(expr):
        return separated(expr) is None
    return any(map(_has_nested_integral, expr.args))
