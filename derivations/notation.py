"""LaTeX for the papers' formulas."""

import sympy as sp
from sympy.printing.latex import LatexPrinter

_SHORT_EXPONENT = 24  # Characters of LaTeX that stay legible as a superscript.


class _PaperPrinter(LatexPrinter):
    def _print_EulerGamma(self, constant: sp.Expr) -> str:
        return r"\gamma_{\mathrm{EM}}"  # A bare gamma is the second paper's discount.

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
