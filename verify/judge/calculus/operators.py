"""Compile integrals, sums, products and derivatives."""

import sympy as sp

from derivata.verify.judge.evaluate.values import Node, Scope, Unsupported, Value


def compile_operator(expr: sp.Expr) -> Node:
    def node(scope: Scope) -> Value:
        raise Unsupported(f"{type(expr).__name__} cannot be evaluated")

    return node
