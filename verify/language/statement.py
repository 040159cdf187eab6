"""What the judge is asked: one relation, and the domain over which it is claimed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import sympy as sp
from sympy.printing.latex import LatexPrinter

from derivata.derivations.domain import Domains

Relation = Literal["==", "<", "<=", ">", ">="]
LawName = Literal["Normal", "Uniform", "Beta", "Gamma", "Exponential", "Gumbel", "Dirichlet"]


class Expectation(sp.Function):
    """E(x), over the statement's random variables."""

    nargs = 1

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        return _operator_latex(r"\mathbb{E}", self, printer, exp)


class Probability(sp.Function):
    """P(condition), where the condition is a SymPy relation or a Boolean combination of them."""

    nargs = 1
    is_commutative = True

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        return _operator_latex(r"\mathbb{P}", self, printer, exp)


class Var(sp.Function):
    """The variance."""

    nargs = 1


class Cov(sp.Function):
    """The covariance."""

    nargs = 2


class BigO(sp.Function):
    """O(g) as a last term. Unlike `sympy.Order` it is inert, so it swallows none of the other terms."""

    nargs = 1

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        return rf"O\left({printer._print(self.args[0])}\right)"


def _operator_latex(name: str, call: sp.Function, printer: LatexPrinter, exp: str | None) -> str:
    text = rf"{name}\left[{printer._print(call.args[0])}\right]"
    return text if exp is None else f"{text}^{{{exp}}}"


@dataclass(frozen=True)
class Law:
    """Normal(mean, sd), Uniform(low, high), Beta(a, b), Gamma(shape, scale), Exponential(rate),
    Gumbel(location, scale) or Dirichlet(a1, a2, ...). Parameters may hold the statement's symbols."""

    name: LawName
    parameters: tuple[sp.Expr, ...]


@dataclass(frozen=True)
class Approach:
    """The limit that gives `BigO` its meaning. The symbol approaches from within its domain."""

    symbol: sp.Symbol
    point: sp.Expr
    side: Literal["+", "-", "+-"] = "+-"


@dataclass(frozen=True)
class Statement:
    """`left relation right` at every point of `domains` that satisfies `hypotheses`.

    The sides may be unevaluated, as a user wrote them. Only `domains` says what a symbol is.
    A Dirichlet vector is keyed by its `IndexedBase`, any other random variable by its `Symbol`.
    """

    left: sp.Expr
    relation: Relation
    right: sp.Expr
    domains: Domains = field(default_factory=dict)
    random: Mapping[sp.Basic, Law] = field(default_factory=dict)
    limit: Approach | None = None
    hypotheses: tuple[sp.Basic, ...] = ()  # Relations, and And, Or and Not of them.
