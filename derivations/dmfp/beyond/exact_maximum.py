"""The Gaussian recursion with the exact moments of the maximum in place of Gumbel's, at any N."""

import sympy as sp

from derivata.derivations.dmfp import propagation
from derivata.derivations.dmfp.propagation import c, m, v
from derivata.derivations.dmfp.symbols import DISCOUNT, N, alpha, beta, mu_rho, nu_rho
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, integers, interval
from derivata.derivations.formula import Formula, Step

# The mean and variance of a Q-value, and of the maximum of A standard normals.
mu, nu, m_A, v_A = sp.symbols("mu nu m_A v_A")

_value_mean, _value_variance = mu + m_A * sp.sqrt(nu), v_A * nu
_kept = sp.factor(propagation.BACKUP_VARIANCE.subs(alpha, c / N) / v)
_next_mean = mu_rho + beta * propagation.BACKUP_MEAN.subs(m, _value_mean)
_next_variance = nu_rho + beta**2 * _kept * _value_variance
_variance = _next_variance.subs(nu, 0) / (1 - _next_variance.diff(nu))
_mean = _next_mean.subs(mu, 0) / (1 - _next_mean.diff(mu))

FIXED_POINT = Formula(
    r"\begin{pmatrix} \mu^* \\ \nu^* \end{pmatrix}",
    sp.ImmutableMatrix([_mean.subs(nu, _variance), _variance]),
    {
        beta: DISCOUNT,
        N: integers(1),
        c: POSITIVE,
        m_A: NONNEGATIVE,
        v_A: interval(0, 1, "(]"),
        mu_rho: REAL,
        nu_rho: NONNEGATIVE,
    },
    (
        Step(
            "Let $m_A$ and $v_A$ be the exact mean and variance of the maximum of A standard normals. "
            "With identical pairs, 4.1 becomes",
            _next_mean,
        ),
        Step(r"With $\alpha = c/N$, the corrected 4.2 becomes", _next_variance),
        Step("That is affine in the variance and free of the mean, so its fixed point is", _variance),
        Step("At that variance the mean's recursion is affine too.", _mean),
    ),
)

ANY_POSTERIOR = (
    Step(
        "Independent Gaussian Q-values give a state's value the distribution function",
        r"F(x) = \prod_a \Phi\left(\frac{x - \mu_a}{\sqrt{\nu_a}}\right)",
    ),
    Step(
        "Its moments are integrals of the tail, from any point $x_0$ below the law.",
        r"\mathbb{E}(V - x_0)^k = \int_{x_0}^\infty k (x - x_0)^{k-1} \left(1 - F(x)\right) dx",
    ),
    propagation.NEXT_VARIANCE.steps[0],
    Step("Then 4.1 gives each pair's next mean,", propagation.NEXT_MEAN.expr),
    Step("and the corrected 4.2 its next variance.", propagation.NEXT_VARIANCE.expr),
)

DIAGNOSTIC = (
    Step(
        "Linearise about the mean transitions P of the likely policy. An error $e_t$ in the update of state "
        "t reaches a Q-value once for each discounted visit.",
        r"\delta Q = \beta \sum_t g_t e_t, \quad g = p\, (I - \beta P)^{-1}",
    ),
    Step(
        "The recursion adds the variances of the paths to t, as if each met its own error. They meet the "
        "same one, so the paths add first. The diagnostic sets this against the recursion's variance.",
        r"\operatorname{Var} \delta Q = \beta^2 \sum_t g_t^2 \operatorname{Var} e_t",
    ),
)


def fixed_point_from_mean_square() -> sp.ImmutableMatrix:
    """The same point by another road: solve the general update, written through its mean square."""
    sums = {
        propagation.alpha_0: c,
        propagation.M_1: m,
        propagation.M_2: m**2,
        propagation.W_1: _value_variance,
        propagation.W_2: _value_variance / N,
    }
    (variance,) = sp.solve(sp.expand(propagation.variance_from_mean_square().subs(sums)) - nu, nu)
    (mean,) = sp.solve(propagation.NEXT_MEAN.expr.subs(propagation.M_1, _value_mean) - mu, mu)
    return sp.ImmutableMatrix([mean.subs(nu, variance), variance])
