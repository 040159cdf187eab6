"""Conditions and piecewise definitions, on ranges that may be too wide to decide them."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import sympy as sp
from flint import acb

from derivata.verify.judge.enclose.extended import bounds_of, is_plain, leader, sign_of, stays_real, vanishes
from derivata.verify.judge.enclose.values import (
    UNKNOWN,
    Indeterminate,
    Node,
    Number,
    Scope,
    Undefined,
    Unsupported,
    ball,
    raising,
)


@dataclass(frozen=True)
class Undecided:
    """The answer of a condition that turns on the signs of these numbers."""

    gaps: tuple[Number, ...]


Test = Callable[[Scope], bool | Undecided]
Compiler = Callable[[sp.Basic], Node]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def piecewise(pieces: Sequence[tuple[Node, Test]]) -> Node:
    def node(scope: Scope) -> Number:
        options: list[Number] = []
        gaps: list[Number] = []
        for value, test in pieces:
            holds = test(scope)
            if holds is False:
                continue
            if holds is True and not options:
                return value(scope)
            try:
                options.append(value(scope))
            except Undefined:
                break
            if isinstance(holds, Undecided):
                gaps += holds.gaps
            elif (first := leader([*gaps, *options])) is not None:
                return first.either(options)
            else:
                return reduce(acb.union, map(ball, options))
        else:
            if not options:
                raise Undefined("no case of a Piecewise applies")
        if not all(map(is_plain, scope.values())):
            raise Indeterminate("a Piecewise may be undefined here")
        return UNKNOWN

    return node


def compile_test(condition: sp.Basic, operand: Compiler) -> Test:
    """A condition in three-valued logic. `operand` compiles the sides of its comparisons."""
    if condition in (sp.true, sp.false):
        return lambda scope: bool(condition)
    if isinstance(condition, sp.Rel):
        return _comparison(condition, operand)
    if isinstance(condition, sp.Not):
        inner = compile_test(condition.args[0], operand)
        return lambda scope: holds if isinstance(holds := inner(scope), Undecided) else not holds
    if isinstance(condition, sp.And | sp.Or):
        tests = [compile_test(part, operand) for part in condition.args]
        decisive = isinstance(condition, sp.Or)

        def combined(scope: Scope) -> bool | Undecided:
            gaps: list[Number] = []
            for test in tests:
                if (holds := test(scope)) is decisive:
                    return decisive
                gaps += holds.gaps if isinstance(holds, Undecided) else ()
            return Undecided(tuple(gaps)) if gaps else not decisive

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

    def test(scope: Scope) -> bool | Undecided:
        gap = left(scope) - right(scope)
        if symbol in _ORDERINGS:
            sign = sign_of(gap)
            return Undecided((gap,)) if sign is None else bool(_ORDERINGS[symbol](sign, 0))
        if stays_real(gap) and (sign := sign_of(gap)) is not None:
            return (sign == 0) == (symbol == "==")
        if vanishes(gap) or not bounds_of(gap).contains(0):
            return vanishes(gap) == (symbol == "==")
        return Undecided((gap,))

    return test
