"""Conditions and piecewise definitions, on balls that may be too wide to decide them."""

import operator
from collections.abc import Callable, Sequence

import sympy as sp
from flint import acb

from derivata.verify.judge.enclose.values import (
    UNKNOWN,
    Node,
    Scope,
    Undefined,
    Unsupported,
    Value,
    ball,
    is_zero,
    raising,
    real,
)

Test = Callable[[Scope], bool | None]  # None where the balls are too wide to tell.
Compiler = Callable[[sp.Basic], Node]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def piecewise(pieces: Sequence[tuple[Node, Test]]) -> Node:
    def node(scope: Scope) -> Value:
        possible: list[acb] = []
        for value, test in pieces:
            holds = test(scope)
            if holds and not possible:
                return value(scope)
            if holds is not False:
                try:
                    possible.append(ball(value(scope)))
                except Undefined:
                    return UNKNOWN
            if holds:
                hull = possible[0]
                for other in possible[1:]:
                    hull = hull.union(other)
                return hull
        if possible:
            return UNKNOWN
        raise Undefined("no case of a Piecewise applies")

    return node


def compile_test(condition: sp.Basic, operand: Compiler) -> Test:
    """A condition in three-valued logic. `operand` compiles the sides of its comparisons."""
    if condition in (sp.true, sp.false):
        return lambda scope: bool(condition)
    if isinstance(condition, sp.Rel):
        return _comparison(condition, operand)
    if isinstance(condition, sp.Not):
        inner = compile_test(condition.args[0], operand)
        return lambda scope: None if (holds := inner(scope)) is None else not holds
    if isinstance(condition, sp.And | sp.Or):
        tests, decisive = (
            [compile_test(part, operand) for part in condition.args],
            isinstance(condition, sp.Or),
        )

        def combined(scope: Scope) -> bool | None:
            found = [test(scope) for test in tests]
            return decisive if decisive in found else None if None in found else not decisive

        return combined
    if isinstance(condition, sp.ITE | sp.Xor | sp.Implies):
        return compile_test(condition.to_nnf(), operand)
    return raising(Unsupported, f"the condition {condition} cannot be evaluated")


def _comparison(relation: sp.Rel, operand: Compiler) -> Test:
    symbol = relation.rel_op
    infinite = (sp.oo, -sp.oo)
    if relation.lhs in infinite or relation.rhs in infinite:
        return compile_test(
            relation.func(*(side if side in infinite else 0 for side in relation.args)), operand
        )
    left, right = operand(relation.lhs), operand(relation.rhs)

    def test(scope: Scope) -> bool | None:
        gap = left(scope) - right(scope)
        if symbol in ("==", "!="):
            return symbol == "==" if is_zero(gap) else None if ball(gap).contains(0) else symbol == "!="
        x = real(gap)
        if is_zero(gap) or x > 0 or x < 0:
            return bool(_ORDERINGS[symbol](x, 0))
        return None

    return test
