"""One formula as it was read: written, resolved, with its definitions written out, and built."""

from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from derivata.verify.language.show_latex import show_latex
from derivata.verify.language.show_text import show_text
from derivata.verify.language.sorts import Shape
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading.scope import Notes
from derivata.verify.results import Shown

HELD_FIXED = "defined names as fixed under an operator on their own variables"
SEEN_THROUGH = "defined names as varying with their own variables"


@dataclass(frozen=True)
class Side:
    """An expression of a chain, or a condition."""

    written: Node
    resolved: Node
    expanded: Node
    expr: sp.Expr
    shape: Shape
    used: frozenset[str]  # The declared names that are free in it.
    defined: frozenset[str]  # The definitions that it rests on.
    approached: frozenset[str]  # Declared variables of limits, whose domains say how they approach.
    rebound: frozenset[str]  # Declared names that an operator binds within a definition.
    order_term: Node | None  # An O(...) or o(...).
    random: tuple[Node, ...]  # What is random in it, outside every average.
    notes: Notes

    @cached_property
    def shown(self) -> Shown:
        return Shown(show_text(self.resolved), show_latex(self.resolved))

    @property
    def limited(self) -> bool:
        return self.order_term is not None

    @property
    def is_conditional(self) -> bool:
        """Whether it holds a conditional average, so that a claim about it holds almost surely."""
        return any(node.kind == "call" for node in self.random)

    def check_averaged(self) -> None:
        for node in self.random:
            what = "conditional average" if node.kind == "call" else "random variable"
            raise ReadingError(f"the {what} {node.value} stands outside E, Var, Cov and P", node.at)
