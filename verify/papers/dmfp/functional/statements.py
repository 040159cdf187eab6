"""The generating functional's steps for any numbers of states N and of iterations K, left to the judge."""

from derivata.derivations.dmfp.functional import saddle
from derivata.verify.checks import Holds, Stated

_SIZE = "integer [1, oo)"

FACTORISES = Stated(
    "E(exp(-x*S_1 - y*S_2)) == E(exp(-x*S_1))*E(exp(-y*S_2))",
    {"x, y": "real"},
    random={"S_1": "any [0, 1]", "S_2": "any [0, 1]"},
)

# From the Dirichlet moments E[P_i] and E[P_i P_j].
COUPLING_MOMENTS = Stated(
    "Matrix([first, second - first**2]) == Matrix([{0}, {1}])",
    {"N": _SIZE, "alpha": "positive vector(N)", "u": "vector(N)"},
    define=(
        "alpha_0 = Sum(alpha[i], (i, 1, N))",
        "p = alpha/alpha_0",
        "ubar_1 = dot(p, u)",
        "ubar_2 = Sum(p[i]*u[i]**2, (i, 1, N))",
        "first = Sum(alpha[i]*u[i], (i, 1, N))/alpha_0",
        "second = Sum(Sum(alpha[i]*(alpha[j] + KroneckerDelta(i, j))*u[i]*u[j], (j, 1, N)), (i, 1, N))"
        "/(alpha_0*(alpha_0 + 1))",
    ),
)


def regrouped(excess: str) -> Holds:
    """The first line of B.13, which is the exact variance, against the last."""
    return Stated(
        f"Sum(u[s]**2, (s, 1, N))/(2*N) - Sum(u[s], (s, 1, N))**2/(2*N**2) + {excess} == {{0}}",
        {"N, K": _SIZE, "V": "matrix(N, K)", "x": "vector(K)"},
        define=(
            "u = V*x",
            "same(n, m) = Sum(V[s, n]*V[s, m], (s, 1, N))",
            "apart(n, m) = Sum(V[s, n], (s, 1, N))*Sum(V[s, m], (s, 1, N)) - same(n, m)",
            "T_same = Sum(Sum(x[n]*x[m]*same(n, m), (m, 1, K)), (n, 1, K))",
            "T_apart = Sum(Sum(x[n]*x[m]*apart(n, m), (m, 1, K)), (n, 1, K))",
        ),
    )


_REWARD = {"K": _SIZE, "x": "vector(K)", "mu_rho": "real", "nu_rho": "positive"}
_QUENCHED = {"rho": "Normal(mu_rho, sqrt(nu_rho))"}
_RESPONSES = ("X_1 = Sum(x[n], (n, 1, K))", "X_2 = Sum(x[n]**2, (n, 1, K))")

AVERAGED = Stated(
    "log(E(exp(-rho*X_1 - S))) == {0}",
    {**_REWARD, "Sbar": "real", "nu_S": "positive"},
    random={**_QUENCHED, "S": "Normal(Sbar, sqrt(nu_S))"},
    define=_RESPONSES,
)

SITE = Stated(
    "log(E(exp(-rho*X_1 - beta*dot(x, h)))) == {0}",
    {**_REWARD, "m": "vector(K)", "C": "positive definite matrix(K, K)", "beta": "[0, 1)"},
    random={**_QUENCHED, "h": "MultivariateNormal(m, C)"},
    define=(
        *_RESPONSES,
        "H_1 = dot(x, m)",
        "H_2 = x.T*C*x",
    ),
)


def _stationary(text: str) -> Holds:
    """A derivative of the action, where Z adds up K histories of weight w and values x at n and y at m."""
    return Stated(
        text,
        {
            "K": _SIZE,
            "w": "positive vector(K)",
            "x, y": "vector(K)",
            **{str(each): "real" for each in saddle.FIELDS},
        },
        define=(
            "weight(k) = w[k]*exp(Theta_2*x[k]*y[k] + Theta_4*x[k] + Theta_6*y[k])",
            "Z = Sum(weight(k), (k, 1, K))",
            "phi_n = Sum(x[k]*weight(k), (k, 1, K))/Z",
            "phi_m = Sum(y[k]*weight(k), (k, 1, K))/Z",
            "phi_nm = Sum(x[k]*y[k]*weight(k), (k, 1, K))/Z",
            f"action = {saddle.ACTION.expr} + log(Z)",
        ),
    )


MEAN_FIELD = _stationary("Derivative(action, Theta_4) == {0} - Theta_3")
# Where B.23 holds, the last term is 0.
COVARIANCE_FIELD = _stationary(
    "Derivative(action, Theta_2) == 2*({0} - Theta_1) + (phi_n*phi_m - Theta_3*Theta_5)"
)
