"""The average over rewards and transition probabilities (5.6 to 5.9, B.4 to B.13, B.24, B.25).

A pair's coupling term is S = sum_s P_s u_s, where u_s sums, over iterations, the response field times the
discounted value of state s. Response fields are written x.
"""

from itertools import combinations

import sympy as sp

from derivata.derivations.dmfp import dirichlet
from derivata.derivations.dmfp.dirichlet import alpha_0, alpha_i, alpha_j, delta
from derivata.derivations.dmfp.functional.gaussian import log_average
from derivata.derivations.dmfp.symbols import N, alpha, mu_rho, nu_rho
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, integers
from derivata.derivations.formula import Formula, Step

x_1, x_2, t, c, S, S_mean, nu_S, rho = sp.symbols("x_1 x_2 t c S Sbar nu_S rho")

# Two pairs with uniform transition probabilities over two states, whose values are 1 and 0.
_P = sp.symbols("P_1 P_2")
_joint = sp.exp(-x_1 * _P[0] - x_2 * _P[1])
_one_pair = (1 - sp.exp(-t)) / t

TWO_PAIRS = Formula(
    r"\mathbb{E}\, e^{-S_1 - S_2}",
    _one_pair.subs(t, x_1) * _one_pair.subs(t, x_2),
    {x_1: POSITIVE, x_2: POSITIVE},
    (
        Step("The factor of B.3 that holds the two transition probabilities is", _joint),
        Step("They are independent, so its average is a product. Each factor, at t = x, is", _one_pair),
    ),
)


def joint_average() -> sp.Expr:
    """B.4 as one integral over both pairs' probabilities."""
    return sp.integrate(_joint, (_P[0], 0, 1), (_P[1], 0, 1), conds="none")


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


def gaussian_series() -> sp.Expr:
    """The same average from the normal law's even moments, summed."""
    k = sp.Dummy(integer=True, nonnegative=True)
    return sp.exp(-S_mean) * sp.Sum((nu_S / 2) ** k / sp.factorial(k), (k, 0, sp.oo)).doit()


def _share_moment(order: int) -> sp.Expr:
    """A moment of the probability of half of the states, under a flat prior of total weight c."""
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

# Three states with any weights.
WEIGHTS, COUPLINGS = sp.symbols("alpha_1:4"), sp.symbols("u_1:4")
_total = sum(WEIGHTS)
_THREE_STATES = {**dict.fromkeys(WEIGHTS, POSITIVE), **dict.fromkeys(COUPLINGS, REAL)}
_means = [dirichlet.MEAN.expr.subs({alpha_i: weight, alpha_0: _total}) for weight in WEIGHTS]


def _covariance(first: int, second: int) -> sp.Expr:
    entry = {
        alpha_i: WEIGHTS[first],
        alpha_j: WEIGHTS[second],
        alpha_0: _total,
        delta: int(first == second),
    }
    return dirichlet.COVARIANCE_MATRIX.expr.xreplace(entry)


# Each row of the covariance sums to 0, so its quadratic form is a sum over differences.
_coupling_variance = sp.factor_terms(
    sum(
        -_covariance(one, other) * (COUPLINGS[one] - COUPLINGS[other]) ** 2
        for one, other in combinations(range(3), 2)
    )
)
COUPLING_MOMENTS = Formula(
    r"\begin{pmatrix} \bar S \\ \sigma_S^2 \end{pmatrix}",
    sp.ImmutableMatrix(
        [
            sp.factor(sp.Matrix(_means).dot(COUPLINGS)),
            _coupling_variance,
        ]
    ),
    _THREE_STATES,
    (
        Step(
            "S is linear in the probabilities.",
            r"S = \sum_s P_s u_s, \qquad u_s = \beta \sum_n \tilde Q(n)\, \phi(Q_s(n))",
        ),
        Step(
            "So its moments are forms in their mean and their covariance, taken from the corrected B.26.",
            r"\bar S = \sum_s \bar P_s u_s, \qquad \sigma_S^2 = \sum_{s, s'} C_{ss'} u_s u_{s'}",
        ),
    ),
)


# Any number of states under the flat prior, in the sums U_1 of u and U_2 of its squares.
U_1, U_2 = sp.symbols("U_1 U_2")
_FLAT = {N: integers(2), U_1: REAL, U_2: NONNEGATIVE}
_flat_mean, _flat_variance, _flat_covariance = dirichlet.SYMMETRIC_MOMENTS.expr.subs(alpha, 1 / N)
_SUMS_STEP = Step("Write the sums over states as", r"U_1 = \sum_s u_s, \qquad U_2 = \sum_s u_s^2")

FLAT_MEAN = Formula(r"\bar S", U_1 / N, {N: integers(2), U_1: REAL}, (_SUMS_STEP,))
FLAT_VARIANCE_PRINTED = Formula(
    r"\sigma_S^2", U_2 / (2 * N) - (U_1**2 - U_2) / (2 * N**2), _FLAT, (_SUMS_STEP,)
)


def flat_mean() -> sp.Expr:
    """B.8 with the mean of A.2."""
    return _flat_mean * U_1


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

# One pair over two iterations.
_AVERAGED = r"\ln \mathbb{E}\, e^{-\rho (x_1 + x_2) - S}"
_AVERAGED_DOMAINS = {x_1: REAL, x_2: REAL, mu_rho: REAL, nu_rho: POSITIVE, S_mean: REAL, nu_S: POSITIVE}
_reward_term = log_average(-rho * (x_1 + x_2), rho, mu_rho, nu_rho)

AVERAGED_PRINTED = Formula(
    _AVERAGED, sum(-mu_rho * x + nu_rho * x**2 / 2 for x in (x_1, x_2)) - (S_mean + nu_S), _AVERAGED_DOMAINS
)
AVERAGED = Formula(
    _AVERAGED,
    _reward_term + GAUSSIAN_INTEGRAL.expr.exp,
    _AVERAGED_DOMAINS,
    (
        Step("A reward is drawn once and acts at every iteration, so its average gives", _reward_term),
        Step("The corrected B.7 adds", GAUSSIAN_INTEGRAL.expr.exp),
    ),
)


# One pair, two states and two iterations; V_sn is the discounted value of state s at iteration n.
RESPONSES = sp.Matrix([x_1, x_2])
VALUES = sp.Matrix(2, 2, sp.symbols("V_11 V_12 V_21 V_22"))
_REGROUPED_DOMAINS = dict.fromkeys([*RESPONSES, *VALUES], REAL)
_same_state = VALUES.T * VALUES
_any_states = VALUES.T * sp.ones(2) * VALUES

REGROUPED_PRINTED = Formula(
    r"\sigma_S^2",
    (VALUES * RESPONSES).dot(VALUES * RESPONSES) / 4 - sp.factor(sum(_any_states - _same_state)) / 8,
    _REGROUPED_DOMAINS,
)
_field = (_same_state / 4 - _any_states / 8).applyfunc(sp.factor)
REGROUPED = Formula(
    r"\sigma_S^2",
    sum(RESPONSES[n] * RESPONSES[m] * _field[n, m] for n in range(2) for m in range(2)),
    _REGROUPED_DOMAINS,
    (
        Step(
            "Take the response fields outside both sums over states. What they multiply is the field B.14.",
            r"\sigma_S^2 = \sum_{n, m} \tilde Q(n)\, \tilde Q(m)\, \Theta_1(n, m)",
        ),
        Step("On two states that field is", sp.ImmutableMatrix(_field)),
    ),
)
