"""What the judge is asked: one relation, and the domain over which it is claimed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import sympy as sp
from sympy.printing.latex import LatexPrinter

from derivata.derivations.domain import Domains
from derivata.verify.language.laws import Law
from derivata.verify.language.sorts import Sorts

Relation = Literal["==", "<", "<=", ">", ">="]
# The other forms of statement, which `judge.forms` reduces to relations before any other method sees them.
#   !=                  the sides differ at every point
#   ~                   their ratio tends to 1 in the statement's limit
#   implies, iff        the sides are conditions
#   proportional        their ratio does not depend on the statement's `variables`
#   up to a constant    nor does their difference
#   approx              the left side rounds or truncates to the right, whose last digit is worth `unit`
Form = Literal["!=", "~", "implies", "iff", "proportional", "up to a constant", "approx"]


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


class ConditionalExpectation(sp.Function):
    """E(x, Y, ...), given random variables, and itself random. Given an event, it is read as a quotient."""


class ConditionalVar(sp.Function):
    """Var(x, Y, ...), likewise."""


class ConditionalCov(sp.Function):
    """Cov(x, y, Z, ...), likewise."""


class BigO(sp.Function):
    """O(g) as a last term. Unlike `sympy.Order` it is inert, so it swallows none of the other terms."""

    nargs = 1

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        return _operator_latex("O", self, printer, exp, "()")


class LittleO(sp.Function):
    """o(g) as a last term: the remainder over g tends to 0."""

    nargs = 1

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        return _operator_latex("o", self, printer, exp, "()")


def _operator_latex(
    name: str, call: sp.Function, printer: LatexPrinter, exp: str | None, brackets: str = "[]"
) -> str:
    text = rf"{name}\left{brackets[0]}{printer._print(call.args[0])}\right{brackets[1]}"
    return text if exp is None else f"{text}^{{{exp}}}"


@dataclass(frozen=True)
class Approach:
    """The limit that gives `BigO`, `LittleO` and ~ their meaning. The symbol approaches within its domain."""

    symbol: sp.Symbol
    point: sp.Expr
    side: Literal["+", "-", "+-"] = "+-"


@dataclass(frozen=True)
class Statement:
    """`left relation right` at every point of `domains` that satisfies `hypotheses`.

    The sides may be unevaluated, as a user wrote them. Only `domains` and `sorts` say what a symbol is;
    the sizes in a sort are among the `domains`. `language.operators` describes the trees.
    A random variable that takes an index is keyed by its `IndexedBase`, any other by its `Symbol`.
    """

    left: sp.Expr
    relation: Relation | Form
    right: sp.Expr
    domains: Domains = field(default_factory=dict)
    random: Mapping[sp.Basic, Law] = field(default_factory=dict)
    limit: Approach | None = None
    hypotheses: tuple[sp.Basic, ...] = ()  # Relations; And, Or and Not of them; and ForAll around one.
    sorts: Sorts = field(default_factory=dict)  # Of the symbols that are not numbers.
    variables: tuple[sp.Symbol, ...] = ()
    unit: sp.Rational | None = None
    # Where notation has several readings, the claim is refuted only if it fails in all of them.
    alternatives: tuple["Statement", ...] = ()
    read_as: str = ""  # Which of them this is, or how else it differs from what was written.
