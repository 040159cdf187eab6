"""The two ways to put a number to an expression, and the table of operators that both are given.

enclose(expr, point, bits)    # every error bounded, however wide that leaves the ball
evaluate(expr, point, bits)   # many digits: bounded where that is tight, and otherwise estimated
"""

from collections.abc import Mapping

import sympy as sp

from derivata.verify.judge.enclose import Enclosure, Unsupported
from derivata.verify.judge.enclose import enclose as evaluate
from derivata.verify.judge.enclose.tree import OPERATORS
from derivata.verify.judge.forms.optimum import Optimum, compile_optimum
from derivata.verify.judge.implicit_root import Root, compile_root

# To add an operator, add `its class: compiler`, where `compiler(expr, evaluator)` returns a `Node`.
OPERATORS |= {Root: compile_root, Optimum: compile_optimum}

__all__ = ["enclose", "evaluate"]


def enclose(expr: sp.Expr, point: Mapping[sp.Symbol, sp.Expr], bits: int = 256) -> Enclosure:
    found = evaluate(expr, point, bits)
    if not found.rigorous:
        raise Unsupported("no bound on the error is known")
    return found
