"""The generating functional's results for any numbers of states N and of iterations K."""

import sympy as sp

from derivata.derivations.dmfp.functional import disorder, saddle
from derivata.verify.papers.dmfp.general import InGeneral

_SIZES = {"N, K": "integer [1, oo)"}


def _themselves(names: str) -> dict[str, sp.Basic]:
    return {name: sp.Symbol(name) for name in names.split()}


# From the Dirichlet moments E[P_i] and E[P_i P_j], to forms in the mean and the covariance B.26.
COUPLING_MOMENTS = InGeneral(
    "Matrix([[first], [second - first**2]])",
    "Matrix([[dot(p, u)], [u.T*(diag(p) - p*p.T)*u/(total + 1)]])",
    {**_SIZES, "alpha": "positive vector(N)", "u": "vector(N)"},
    {"N": 3, "alpha": sp.Matrix(disorder.WEIGHTS), "u": sp.Matrix(disorder.COUPLINGS)},
    (
        "total = Sum(alpha[i], (i, 1, N))",
        "p = alpha/total",
        "first = Sum(alpha[i]*u[i], (i, 1, N))/total",
        "second = Sum(Sum(alpha[i]*(alpha[j] + KroneckerDelta(i, j))*u[i]*u[j], (j, 1, N)), (i, 1, N))"
        "/(total*(total + 1))",
    ),
)


def _regrouped(claimed: str) -> InGeneral:
    """The first line of B.13, which is the corrected B.11, against the last."""
    return InGeneral(
        "Sum(u[s]**2, (s, 1, N))/(2*N) - Sum(u[s], (s, 1, N))**2/(2*N**2)",
        f"Sum(Sum({claimed}, (m, 1, K)), (n, 1, K))",
        {**_SIZES, "V": "matrix(N, K)", "x": "vector(K)"},
        {"N": 2, "K": 2, "V": disorder.VALUES, "x": disorder.RESPONSES},
        (
            "u = V*x",
            "same(n, m) = Sum(V[s, n]*V[s, m], (s, 1, N))",
            "pairs(n, m) = Sum(V[s, n], (s, 1, N))*Sum(V[s, m], (s, 1, N))",
        ),
    )


REGROUPED_PRINTED = _regrouped("x[n]*x[m]*same(n, m)/(2*N) - (pairs(n, m) - same(n, m))/(2*N**2)")
REGROUPED = _regrouped("x[n]*x[m]*(same(n, m)/(2*N) - pairs(n, m)/(2*N**2))")

# The exponent is one normal variable, whose mean and variance add up; the corrected B.7 averages it.
_REWARD = {**_SIZES, "x": "vector(K)", "mu_rho": "real", "nu_rho": "positive"}
_EXPONENT = ("total = Sum(x[n], (n, 1, K))", "average(mean, variance) = -mean + variance/2")
_PRINTED_REWARD = "Sum(-mu_rho*x[n] + nu_rho*x[n]**2/2, (n, 1, K))"
_QUENCHED_REWARD = "Sum(-mu_rho*x[n] + nu_rho*Sum(x[n]*x[m], (m, 1, K))/2, (n, 1, K))"


def _averaged(claimed: str) -> InGeneral:
    return InGeneral(
        "average(mu_rho*total + Sbar, nu_rho*total**2 + nu_S)",
        claimed,
        {**_REWARD, "Sbar": "real", "nu_S": "positive"},
        {"K": 2, "x": disorder.RESPONSES, **_themselves("mu_rho nu_rho Sbar nu_S")},
        _EXPONENT,
    )


AVERAGED_PRINTED = _averaged(f"{_PRINTED_REWARD} - (Sbar + nu_S)")
AVERAGED = _averaged(f"{_QUENCHED_REWARD} - Sbar + nu_S/2")


def _site(reward: str, share: str) -> InGeneral:
    fields = {"means": saddle.MEANS, "C": saddle.COVARIANCES}
    quadratic = "Sum(Sum(x[n]*C[n, m]*x[m], (m, 1, K)), (n, 1, K))"
    return InGeneral(
        "average(mu_rho*total + beta*dot(x, means), nu_rho*total**2 + beta**2*x.T*C*x)",
        f"{reward} - beta*Sum(x[n]*means[n], (n, 1, K)) + {share}*beta**2*{quadratic}",
        {**_REWARD, "means": "vector(K)", "C": "positive semidefinite matrix(K, K)", "beta": "[0, 1)"},
        {"K": 2, "x": disorder.RESPONSES, **fields, **_themselves("mu_rho nu_rho beta")},
        _EXPONENT,
    )


SITE_PRINTED = _site(_PRINTED_REWARD, "1")
SITE = _site(_QUENCHED_REWARD, "1/2")
