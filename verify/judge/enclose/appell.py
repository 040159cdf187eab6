"""Appell's F1, which Arb lacks, by Picard's integral."""

from contextlib import suppress

import sympy as sp

from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.extended import bounds_of
from derivata.verify.judge.enclose.values import Node, NoValue, Number, Scope

_ARGUMENTS = _A, _B1, _B2, _C, _X, _Y = sp.symbols("a b1 b2 c x y", cls=sp.Dummy)
_T = sp.Dummy("t")


def _picard() -> sp.Expr:
    """DLMF 16.15.1, for Re c > Re a > 0."""
    weight = _T ** (_A - 1) * (1 - _T) ** (_C - _A - 1)
    integrand = weight * (1 - _X * _T) ** -_B1 * (1 - _Y * _T) ** -_B2
    return sp.Integral(integrand, (_T, 0, 1)) / sp.beta(_A, _C - _A, evaluate=False)


def compile_appell(expr: sp.appellf1, evaluator: Evaluator) -> Node:
    operands, integral = [evaluator.operand(part) for part in expr.args], evaluator.compile(_picard())
    otherwise = evaluator.function(expr)

    def node(scope: Scope) -> Number:
        values = [operand(scope) for operand in operands]
        a, _, _, c, x, y = map(bounds_of, values)
        if c.real > a.real > 0 and all(z.real < 1 or not z.imag.contains(0) for z in (x, y)):
            with suppress(NoValue):
                return integral(dict(zip(_ARGUMENTS, values, strict=True)))
        return otherwise(scope)

    return node
