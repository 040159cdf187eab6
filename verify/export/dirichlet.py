"""The Dirichlet moments, whose entries are checked formulas, as functions of a whole vector of weights."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from derivata.derivations.dmfp import dirichlet
from derivata.derivations.dmfp.dirichlet import alpha_0, alpha_i, alpha_j, alpha_r
from derivata.derivations.formula import Formula
from derivata.verify.export import c_code, python_code
from derivata.verify.export.exported import ExportedFormula, exact, in_digits

_MEAN_PYTHON = '''\
def {name}(alpha):
    """{doc}"""
    p_i, alpha_0 = dirichlet_shares(alpha)
    return {entry}
'''
_COVARIANCE_PYTHON = '''\
def {name}(alpha):
    """{doc}"""
    shares, total = dirichlet_shares(alpha)
    diagonal = numpy.eye(shares.shape[-1], dtype=bool)
    p_i, p_j, alpha_0 = shares[..., :, None], shares[..., None, :], total[..., None]
    p_r = (p_j * ~diagonal).sum(axis=-1, keepdims=True)
    variance = {variance}
    covariance = {covariance}
    return numpy.where(diagonal, variance, covariance)
'''
_MEAN_C = """\
/* {doc} Fills out[n]. */
void {name}(const double *alpha, int n, double *out)
{{
    const double unit = largest_weight(alpha, n), total = total_weight(alpha, n, -1, unit);
    for (int i = 0; i < n; i++) {{
        const double p_i = alpha[i] / unit / total;
        out[i] = {entry};
    }}
}}
"""
_COVARIANCE_C = """\
/* {doc} Fills out[n * n]. */
void {name}(const double *alpha, int n, double *out)
{{
    const double unit = largest_weight(alpha, n), total = total_weight(alpha, n, -1, unit);
    const double alpha_0 = total * unit;
    for (int i = 0; i < n; i++) {{
        const double p_i = alpha[i] / unit / total, p_r = total_weight(alpha, n, i, unit) / total;
        for (int j = 0; j < n; j++) {{
            const double p_j = alpha[j] / unit / total;
            out[(long)i * n + j] = i == j
                ? {variance}
                : {covariance};
        }}
    }}
}}
"""


def _in_shares(expr: sp.Expr) -> sp.Expr:
    """A moment in terms of each weight's share of the total, so that no product of weights overflows."""
    shares = zip((alpha_i, alpha_j, alpha_r), sp.symbols("p_i p_j p_r"), strict=True)
    return expr.subs(alpha_i + alpha_r, alpha_0).xreplace({weight: p * alpha_0 for weight, p in shares})


class _OfWeights(ExportedFormula):
    """A moment of the Dirichlet law with weights `alpha`."""

    def __init__(self, name: str, summary: str, source: str, formula: Formula, caveat: str = "") -> None:
        super().__init__(name, summary, source, formula, {}, caveat=caveat)

    def _domain_lines(self) -> list[str]:
        return ["alpha: positive weights, along the last axis"]

    @property
    def jit(self) -> Any:
        raise AttributeError(f"{self.name} takes a vector, and only scalar formulas have .jit")

    def mp(self, alpha: Sequence[Any], digits: int = 50) -> Any:  # type: ignore[override]
        """The value for one vector of weights, to `digits` digits."""
        weights = [exact("alpha", weight) for weight in alpha]
        if not weights or min(weights) <= 0:
            raise ValueError("alpha must be a vector of positive weights")
        return in_digits(self._exact(weights), digits)

    def _exact(self, weights: list[sp.Rational]) -> sp.Matrix:
        raise NotImplementedError


class DirichletMean(_OfWeights):
    """The vector of means."""

    def __init__(self) -> None:
        super().__init__("dirichlet_mean", "Mean of a Dirichlet vector.", "Stamatescu, A.1", dirichlet.MEAN)

    def python_source(self) -> str:
        return _MEAN_PYTHON.format(
            name=self.name, doc=self.doc, entry=python_code.expression(_in_shares(self.expr))
        )

    def c_source(self) -> str:
        return _MEAN_C.format(name=self.name, doc=self.doc, entry=c_code.expression(_in_shares(self.expr)))

    def _exact(self, weights: list[sp.Rational]) -> sp.Matrix:
        return sp.Matrix([self.expr.xreplace({alpha_i: own, alpha_0: sum(weights)}) for own in weights])


class DirichletCovariance(_OfWeights):
    """The covariance matrix. The diagonal has a formula of its own, in which nothing cancels."""

    def __init__(self, source: str, variance: Formula, covariance: Formula, caveat: str = "") -> None:
        self._variance, self._covariance = variance.expr, covariance.expr
        same = sp.Eq(*sp.symbols("i j"))
        entry = Formula("C_{ij}", sp.Piecewise((variance.expr, same), (covariance.expr, True)))
        super().__init__(
            "dirichlet_covariance", "Covariance matrix of a Dirichlet vector.", source, entry, caveat
        )

    def python_source(self) -> str:
        variance, covariance = map(python_code.expression, self._entries_in_shares())
        return _COVARIANCE_PYTHON.format(
            name=self.name, doc=self.doc, variance=variance, covariance=covariance
        )

    def c_source(self) -> str:
        variance, covariance = map(c_code.expression, self._entries_in_shares())
        return _COVARIANCE_C.format(name=self.name, doc=self.doc, variance=variance, covariance=covariance)

    def _entries_in_shares(self) -> tuple[sp.Expr, sp.Expr]:
        return _in_shares(self._variance), _in_shares(self._covariance)

    def _exact(self, weights: list[sp.Rational]) -> sp.Matrix:
        total = sum(weights)

        def entry(i: int, j: int) -> sp.Expr:
            point = {alpha_i: weights[i], alpha_j: weights[j], alpha_0: total, alpha_r: total - weights[i]}
            return (self._variance if i == j else self._covariance).xreplace(point)

        return sp.Matrix(len(weights), len(weights), entry)
