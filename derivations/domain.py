"""The set of values over which a symbol ranges."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import sympy as sp


@dataclass(frozen=True)
class Domain:
    """An interval of reals or of integers with constant ends, or the complex plane."""

    kind: Literal["real", "integer", "complex"] = "real"
    low: sp.Expr = -sp.oo
    high: sp.Expr = sp.oo
    low_open: bool = True
    high_open: bool = True

    def as_set(self) -> sp.Set:
        if self.kind == "complex":
            return sp.S.Complexes
        span = sp.Interval(self.low, self.high, self.low_open, self.high_open)
        return span if self.kind == "real" else span.intersect(sp.S.Integers)

    def __contains__(self, value: sp.Expr) -> bool:
        return self.as_set().contains(value) is sp.true

    def assumptions(self) -> dict[str, bool]:
        """What SymPy may assume of a symbol that ranges over this domain."""
        facts: dict[str, bool] = {self.kind: True}
        if self.kind == "complex":
            return facts
        if self.low >= 0:
            facts["positive" if self.low > 0 or self.low_open else "nonnegative"] = True
        if self.high <= 0:
            facts["negative" if self.high < 0 or self.high_open else "nonpositive"] = True
        return facts

    def __str__(self) -> str:
        if self.low == -sp.oo and self.high == sp.oo:
            return self.kind
        span = self._brackets(f"{self.low}, {self.high}")
        return f"integer {span}" if self.kind == "integer" else span

    def latex(self) -> str:
        field = {"real": r"\mathbb{R}", "integer": r"\mathbb{Z}", "complex": r"\mathbb{C}"}[self.kind]
        if self.low == -sp.oo and self.high == sp.oo:
            return field
        span = self._brackets(f"{sp.latex(self.low)}, {sp.latex(self.high)}")
        return rf"{field} \cap {span}" if self.kind == "integer" else span

    def _brackets(self, ends: str) -> str:
        return ("(" if self.low_open else "[") + ends + (")" if self.high_open else "]")


Domains = Mapping[sp.Symbol, Domain]


def interval(low: sp.Expr | int, high: sp.Expr | int, ends: str = "()") -> Domain:
    """Reals from `low` to `high`; `ends` is one of "()", "[)", "(]" and "[]"."""
    return Domain("real", sp.S(low), sp.S(high), ends[0] == "(", ends[1] == ")")


def integers(low: sp.Expr | int = -sp.oo, high: sp.Expr | int = sp.oo) -> Domain:
    """Integers from `low` to `high`, both included."""
    return Domain("integer", sp.S(low), sp.S(high), low == -sp.oo, high == sp.oo)


REAL = Domain()
COMPLEX = Domain("complex")
POSITIVE = interval(0, sp.oo)
NONNEGATIVE = interval(0, sp.oo, "[)")
