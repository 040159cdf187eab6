"""A formula as data: one object feeds the checks, the exported functions and the report."""

from dataclasses import dataclass, field
from typing import Literal

import sympy as sp

from derivata.derivations.domain import Domains
from derivata.derivations.notation import latex

Paper = Literal["dmfp", "saul-singh"]


@dataclass(frozen=True)
class Step:
    """One line of a derivation: why it follows, in plain text, and what it arrives at."""

    reason: str
    result: sp.Basic | str  # A string is LaTeX, for notation that SymPy cannot hold.


@dataclass(frozen=True)
class Formula:
    """The quantity `name` (in LaTeX) equals `expr` at every point of `domains`."""

    name: str
    expr: sp.Expr  # An ImmutableMatrix where the quantity is a vector or a matrix.
    domains: Domains = field(default_factory=dict)
    steps: tuple[Step, ...] = ()

    def latex(self) -> str:
        return f"{self.name} = {latex(self.expr)}"


@dataclass(frozen=True)
class Equation:
    """A numbered equation of a paper, and the earlier ones from which the paper gets it."""

    label: str
    summary: str
    role: Literal["derived", "definition", "assumption"] = "derived"
    uses: tuple[str, ...] = ()
    is_result: bool = False  # One of the paper's conclusions, as against a step on the way.
