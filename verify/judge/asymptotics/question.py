"""A limit as one node of an expression, which knows the paths along which its variable may move."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import sympy as sp

from derivata.derivations.domain import Domain


class Path(NamedTuple):
    """The variable is direction*u if the target is infinite, and otherwise target + direction/u."""

    target: sp.Expr
    direction: sp.Expr

    def at(self, u: sp.Expr) -> sp.Expr:
        return self.direction * u if self.target.is_infinite else self.target + self.direction / u


@dataclass(frozen=True)
class Question:
    """What is asked of `body` as `variable` follows the paths.

    `limit` asks for the limit along all of them, and `value` for the one finite limit along any.
    `bounded` asks whether the body stays bounded, and is answered by 0 for yes and oo for no.
    """

    kind: Literal["limit", "value", "bounded"]
    body: sp.Expr
    variable: sp.Symbol
    paths: tuple[Path, ...]
    domains: tuple[tuple[sp.Symbol, Domain], ...]  # Of the parameters.
    integer: bool = False
    may_be_integer: bool = False  # The variable is undeclared, and named like an index.
    exhaustive: bool = True  # False where the paths are only some rays of the complex plane.

    @property
    def is_costly(self) -> bool:
        return self.body.has(sp.Sum, sp.Product, sp.Integral)


class Tends(sp.AtomicExpr):
    """The answer to a question, as a function of its parameters."""

    __slots__ = ("question",)
    is_commutative = True

    def __new__(cls, question: Question) -> "Tends":
        made = super().__new__(cls)
        made.question = question
        return made

    def __getnewargs__(self) -> tuple[Question]:
        return (self.question,)

    def _hashable_content(self) -> tuple[object, ...]:
        own = self.question
        paths = sp.Tuple(*(sp.Tuple(*path) for path in own.paths))
        return own.kind, own.body, own.variable, paths, own.integer, str(own.domains)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return {symbol for symbol, _ in self.question.domains}

    def _sympystr(self, printer: object) -> str:
        own = self.question
        return f"Limit({own.body}, {own.variable}, {own.paths[0].target})"


def limits_in(expr: sp.Basic) -> list[Tends]:
    return list(dict.fromkeys(part for part in sp.preorder_traversal(expr) if isinstance(part, Tends)))
