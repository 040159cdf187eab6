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
    alpha_i = dirichlet_weights(alpha)
    alpha_0 = alpha_i.sum(axis=-1, keepdims=True)
    return ({entry}).astype(float)
'''
_COVARIANCE_PYTHON = '''\
def {name}(alpha):
    """{doc}"""
    alpha = dirichlet_weights(alpha)
    diagonal = numpy.eye(alpha.shape[-1], dtype=bool)
    alpha_i, alpha_j = alpha[..., :, None], alpha[..., None, :]
    alpha_0 = alpha_j.sum(axis=-1, keepdims=True)
    alpha_r = (alpha_j * ~diagonal).sum(axis=-1, keepdims=True)
    variance = {variance}
    covariance = {covariance}
    return numpy.where(diagonal, variance, covariance).astype(float)
'''
_MEAN_C = """\
/* {doc} Fills out[n]. */
void {name}(const double *alpha, int n, double *out)
{{
    const long double alpha_0 = total_weight(alpha, n, -1);
    for (int i = 0; i < n; i++) {{
        const long double alpha_i = alpha[i];
        out[i] = {entry};
    }}
}}
"""
_COVARIANCE_C = """\
/* {doc} Fills out[n * n]. */
void {name}(const double *alpha, int n, double *out)
{{
    const long double alpha_0 = total_weight(alpha, n, -1);
    for (int i = 0; i < n; i++) {{
        const long double alpha_i = alpha[i], alpha_r = total_weight(alpha, n, i);
        for (int j = 0; j < n; j++) {{
            const long double alpha_j = alpha[j];
            out[(long)i * n + j] = i == j
                ? {variance}
                : {covariance};
        }}
    }}
}}
"""


class _OfWeights(ExportedFormula):
    """A moment of the Dirichlet law with weights `alpha`."""

    def __init__(self, name: str, summary: str, source: str, formula: Formula) -> None:
        super().__init__(name, summary, source, formula, {})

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
        return _MEAN_PYTHON.format(name=self.name, doc=self.doc, entry=python_code.expression(self.expr))

    def c_source(self) -> str:
        return _MEAN_C.format(name=self.name, doc=self.doc, entry=c_code.long_expression(self.expr))

    def _exact(self, weights: list[sp.Rational]) -> sp.Matrix:
        return sp.Matrix([self.expr.xreplace({alpha_i: own, alpha_0: sum(weights)}) for own in weights])


class DirichletCovariance(_OfWeights):
    """The covariance matrix. The diagonal has a formula of its own, in which nothing cancels."""

    def __init__(self, source: str, variance: Formula, covariance: Formula) -> None:
        self._variance, self._covariance = variance.expr, covariance.expr
        same = sp.Eq(*sp.symbols("i j"))
        entry = Formula("C_{ij}", sp.Piecewise((variance.expr, same), (covariance.expr, True)))
        super().__init__("dirichlet_covariance", "Covariance matrix of a Dirichlet vector.", source, entry)

    def python_source(self) -> str:
        variance, covariance = map(python_code.expression, (self._variance, self._covariance))
        return _COVARIANCE_PYTHON.format(
            name=self.name, doc=self.doc, variance=variance, covariance=covariance
        )

    def c_source(self) -> str:
        variance, covariance = map(c_code.long_expression, (self._variance, self._covariance))
        return _COVARIANCE_C.format(name=self.name, doc=self.doc, variance=variance, covariance=covariance)

    def _exact(self, weights: list[sp.Rational]) -> sp.Matrix:
        total = sum(weights)

        def entry(i: int, j: int) -> sp.Expr:
            point = {alpha_i: weights[i], alpha_j: weights[j], alpha_0: total, alpha_r: total - weights[i]}
            return (self._variance if i == j else self._covariance).xreplace(point)

        return sp.Matrix(len(weights), len(weights), entry)
