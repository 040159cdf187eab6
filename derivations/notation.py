"""LaTeX for the papers' formulas."""

from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

_SHORT_EXPONENT = 24  # Characters of LaTeX that stay legible as a superscript.


class _PaperPrinter(LatexPrinter):
    def _print(self, expr: sp.Basic, **options: Any) -> str:
        if expr is sp.EulerGamma:
            return r"\gamma_{\mathrm{EM}}"  # A bare gamma is the second paper's discount.
        return super()._print(expr, **options)

    def _as_ordered_terms(self, expr: sp.Add, order: str | None = None) -> list[sp.Expr]:
        """Open a sum with a positive term where there is one, as in 1 - x."""
        terms = super()._as_ordered_terms(expr, order)
        first = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
        return sorted(terms, key=lambda term: term is not first)

    def _print_MatrixBase(self, matrix: sp.MatrixBase) -> str:
        rows = (
            " & ".join(rf"\displaystyle {self._print(entry)}" for entry in row) for row in matrix.tolist()
        )
        return r"\begin{pmatrix}" + r" \\[2.2ex] ".join(rows) + r"\end{pmatrix}"

    def _print_ExpBase(self, power: sp.exp, exp: str | None = None) -> str:
        exponent = self._print(power.exp)
        if len(exponent) <= _SHORT_EXPONENT:
            return super()._print_ExpBase(power, exp)
        return self._do_exponent(rf"\exp\left({exponent}\right)", exp)


def latex(expr: sp.Basic) -> str:
    """An expression in the papers' notation."""
    return _PaperPrinter({"ln_notation": True}).doprint(expr)
