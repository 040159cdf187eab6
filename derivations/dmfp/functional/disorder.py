"""The average over rewards and transition probabilities (5.6 to 5.9, B.4 to B.13, B.24, B.25).

A pair's coupling term is S = sum_s P_s u_s, where u_s sums, over iterations, the response field times the
discounted value of state s.
"""

import sympy as sp

from derivata.derivations.dmfp import dirichlet
from derivata.derivations.dmfp.dirichlet import alpha_0, alpha_i, delta
from derivata.derivations.dmfp.functional.gaussian import log_average
from derivata.derivations.dmfp.symbols import N, alpha, mu_rho, nu_rho
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, integers
from derivata.derivations.formula import Formula, Step

t, c, S, S_mean, nu_S, rho = sp.symbols("t c S Sbar nu_S rho")

_AVERAGE = r"\mathbb{E}\, e^{-S}"
GAUSSIAN_INTEGRAL_PRINTED = Formula(_AVERAGE, sp.exp(S_mean + nu_S), {S_mean: REAL, nu_S: POSITIVE})
GAUSSIAN_INTEGRAL = Formula(
    _AVERAGE,
    sp.exp(log_average(-S, S, S_mean, nu_S)),
    GAUSSIAN_INTEGRAL_PRINTED.domains,
    (
        Step(
            r"Complete the square in the exponent; $\nu_S$ is the variance of S.",
            r"-S - \frac{(S - \bar S)^2}{2\nu_S}"
            r" = -\frac{(S - \bar S + \nu_S)^2}{2\nu_S} - \bar S + \frac{\nu_S}{2}",
        ),
    ),
)
AVERAGED_COUPLING_PRINTED = Formula(rf"\ln {_AVERAGE}", -(S_mean + nu_S), GAUSSIAN_INTEGRAL.domains)


def gaussian_series() -> sp.Expr:
    """The same average from the normal law's even moments, summed."""
    k = sp.Dummy(integer=True, nonnegative=True)
    return sp.exp(-S_mean) * sp.Sum((nu_S / 2) ** k / sp.factorial(k), (k, 0, sp.oo)).doit()


def _share_moment(order: int) -> sp.Expr:
    """A moment of the probability of half of the states, under equal weights of total weight c."""
    return dirichlet.product_moment((alpha_i, order)).subs({alpha_i: c / 2, alpha_0: c})


_share_variance = sp.factor(_share_moment(2) - _share_moment(1) ** 2)
_SHARE_STEP = Step(
    "Let half of the states have u = t and the rest u = 0. For every even N, S is t times a beta variable.",
    r"S = t B, \qquad B \sim \mathrm{Beta}(c/2, c/2), \qquad c = N\alpha",
)
HALVES_PRINTED = Formula(
    _AVERAGE,
    GAUSSIAN_INTEGRAL.expr.subs({S_mean: t * _share_moment(1), nu_S: t**2 * _share_variance.subs(c, 1)}),
    {t: POSITIVE},
    (
        _SHARE_STEP,
        Step("B.6 gives it the normal law of equal mean and variance. The paper takes", sp.Eq(c, 1)),
    ),
)
HALVES = Formula(
    _AVERAGE,
    sp.exp(-t / 2) * sp.besseli(0, t / 2),
    {t: POSITIVE},
    (
        _SHARE_STEP,
        Step(
            "At c = 1 that is the arcsine law, whose transform is Bessel's integral.",
            r"B = \frac{1 - \cos\theta}{2}, \qquad \theta \sim \mathrm{Uniform}(0, \pi)",
        ),
    ),
)

_fourth_central = (
    sum(sp.binomial(4, k) * _share_moment(k) * (-_share_moment(1)) ** (4 - k) for k in range(1, 5))
    + _share_moment(1) ** 4
)
_fourth_cumulant = sp.factor(_fourth_central - 3 * _share_variance**2)
GAUSSIAN_ERROR = Formula(
    r"\lim_{t \to 0} \frac{\ln \mathbb{E}\, e^{-S} + \bar S - \nu_S / 2}{t^4}",
    _fourth_cumulant / sp.factorial(4),
    {c: POSITIVE},
    (
        _SHARE_STEP,
        Step("B.6 keeps two cumulants. The third is 0 by symmetry, and the fourth of B is", _fourth_cumulant),
    ),
)

# Any posterior on any number of states, in the averages of u and of its square under the mean probabilities.
u_1, u_2 = sp.symbols("ubar_1 ubar_2")
COUPLING_MOMENTS = Formula(
    r"\begin{pmatrix} \bar S \\ \sigma_S^2 \end{pmatrix}",
    sp.ImmutableMatrix([u_1, (u_2 - u_1**2) / (alpha_0 + 1)]),
    {u_1: REAL, u_2: NONNEGATIVE, alpha_0: POSITIVE},
    (
        Step(
            "S is linear in the probabilities.",
            r"S = \sum_s P_s u_s, \qquad u_s = \beta \sum_n \tilde Q(n)\, \phi(Q_s(n))",
        ),
        Step(
            "So its moments are forms in their mean and their covariance, taken from the corrected B.26.",
            r"\bar S = \sum_s \bar P_s u_s, \qquad \sigma_S^2 = \sum_{s, s'} C_{ss'} u_s u_{s'}",
        ),
        Step("Only two averages over states enter.", r"\bar u_k = \sum_s \bar P_s u_s^k"),
    ),
)

# Any number of states under the 1/N prior, in the sums U_1 of u and U_2 of its squares.
U_1, U_2 = sp.symbols("U_1 U_2")
_FLAT = {N: integers(2), U_1: REAL, U_2: NONNEGATIVE}
_, _flat_variance, _flat_covariance = dirichlet.SYMMETRIC_MOMENTS.expr.subs(alpha, 1 / N)
_SUMS_STEP = Step("Write the sums over states as", r"U_1 = \sum_s u_s, \qquad U_2 = \sum_s u_s^2")

FLAT_MEAN = Formula(r"\bar S", U_1 / N, {N: integers(2), U_1: REAL}, (_SUMS_STEP,))
DIAGONAL = U_2 / (2 * N**2)
FLAT_VARIANCE_PRINTED = Formula(
    r"\sigma_S^2 + \frac{U_2}{2 N^2}",
    U_2 / (2 * N) - (U_1**2 - U_2) / (2 * N**2),
    _FLAT,
    (
        _SUMS_STEP,
        Step("The printed second sum leaves out its diagonal, which is of relative order 1/N.", DIAGONAL),
    ),
)


def flat_mean() -> sp.Expr:
    """B.8, with each mean probability as a ratio of normalising constants."""
    return dirichlet.ratio_of_constants((alpha_i, 1)).subs({alpha_i: 1 / N, alpha_0: 1}) * U_1


def flat_variance() -> sp.Expr:
    """B.9 with the variance and covariance of A.2."""
    return _flat_variance * U_2 + _flat_covariance * (U_1**2 - U_2)


_flat_entry = dirichlet.SYMMETRIC_MATRIX.expr.subs(alpha, 1 / N)
FLAT_VARIANCE = Formula(
    r"\sigma_S^2",
    _flat_entry.diff(delta) * U_2 + _flat_entry.subs(delta, 0) * U_1**2,
    _FLAT,
    (
        _SUMS_STEP,
        Step(r"At $N\alpha = 1$ the covariance B.28 is", _flat_entry),
        Step(
            "Its constant part is there on the diagonal too, so the second sum runs over all pairs of "
            "states.",
            r"\sum_{s, s'} u_s u_{s'} = U_1^2",
        ),
    ),
)

# One pair over any number of iterations, in the sums X_1 of the response fields and X_2 of their squares.
X_1, X_2 = sp.symbols("X_1 X_2")
RESPONSES_STEP = Step(
    "Write the sums over iterations as", r"X_1 = \sum_n \tilde Q(n), \qquad X_2 = \sum_n \tilde Q(n)^2"
)
_AVERAGED = r"\ln \mathbb{E}\, e^{-\rho X_1 - S}"
_AVERAGED_DOMAINS = {X_1: REAL, mu_rho: REAL, nu_rho: POSITIVE, S_mean: REAL, nu_S: POSITIVE}
REWARD_TERM = log_average(-rho * X_1, rho, mu_rho, nu_rho)

AVERAGED_PRINTED = Formula(
    _AVERAGED,
    -mu_rho * X_1 + nu_rho * X_2 / 2 + GAUSSIAN_INTEGRAL.expr.exp,
    {**_AVERAGED_DOMAINS, X_2: NONNEGATIVE},
    (RESPONSES_STEP,),
)
AVERAGED = Formula(
    _AVERAGED,
    REWARD_TERM + GAUSSIAN_INTEGRAL.expr.exp,
    _AVERAGED_DOMAINS,
    (
        RESPONSES_STEP,
        Step("A reward is drawn once and acts at every iteration, so its average gives", REWARD_TERM),
        Step("The corrected B.7 adds", GAUSSIAN_INTEGRAL.expr.exp),
    ),
)

# One pair's last line of B.13, in its sums over iterations and over equal or different states.
T_same, T_apart = sp.symbols("T_same T_apart")
_REGROUPED_DOMAINS = {N: integers(2), T_same: NONNEGATIVE, T_apart: REAL}
_REGROUPING_STEP = Step(
    "Take the response fields outside the sums over states, and write",
    r"\begin{Bmatrix} T_{same} \\ T_{apart} \end{Bmatrix} = \sum_{n, m} \tilde Q(n)\, \tilde Q(m)"
    r" \begin{Bmatrix} \sum_{s = s'} \\ \sum_{s \ne s'} \end{Bmatrix} \phi(Q_s(n))\, \phi(Q_{s'}(m))",
)
REGROUPED_PRINTED = Formula(
    r"\sigma_S^2 + \frac{T_{same}}{2 N^2}",
    T_same / (2 * N) - T_apart / (2 * N**2),
    _REGROUPED_DOMAINS,
    (_REGROUPING_STEP,),
)
REGROUPED = Formula(
    r"\sigma_S^2",
    T_same / (2 * N) - (T_same + T_apart) / (2 * N**2),
    _REGROUPED_DOMAINS,
    (
        _REGROUPING_STEP,
        Step(
            "What the response fields multiply is the field B.14.",
            r"\sigma_S^2 = \sum_{n, m} \tilde Q(n)\, \tilde Q(m)\, \Theta_1(n, m)",
        ),
    ),
)
