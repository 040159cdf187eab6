"""A number that is known only as a ball, as a node of an expression."""

import sympy as sp
from flint import acb

from derivata.verify.judge.enclose.values import Node


class BallConstant(sp.AtomicExpr):
    """The evaluator takes the ball as given. Whoever makes one knows whether its radius is a bound."""

    __slots__ = ("ball",)
    is_commutative = True

    def __new__(cls, ball: acb) -> "BallConstant":
        made = super().__new__(cls)
        made.ball = ball
        return made

    def _hashable_content(self) -> tuple[str, ...]:
        return (self.ball.repr(),)

    def as_node(self, evaluator: object) -> Node:
        return lambda scope: self.ball
