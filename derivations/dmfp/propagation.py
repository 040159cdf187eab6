"""How one Bellman update carries a mean and a variance forward (4.1, 4.2, A.7 to A.10).

State i has the mean transition probability p_i, and a value V_i of mean m_i and variance v_i that is
independent of everything else. The formulas name four sums over states, so N is arbitrary.
"""

import sympy as sp

from derivata.derivations.dmfp import dirichlet
from derivata.derivations.dmfp.dirichlet import alpha_0, alpha_i
from derivata.derivations.dmfp.symbols import DISCOUNT, N, alpha, beta, mu_rho, nu_rho
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, integers
from derivata.derivations.formula import Formula, Step

M_1, M_2, W_1, W_2, n = sp.symbols("M_1 M_2 W_1 W_2 n")

# The two parts of the sum of covariances A.9.
KEPT_TERM = (M_2 - M_1**2 + W_1 - W_2) / (alpha_0 + 1)
DROPPED_TERM = W_2

_NOTATION = Step(
    "Give state i the mean transition probability $p_i$ and a value of mean $m_i$ and variance $v_i$. "
    "For any number of states, only these sums enter:",
    r"M_1 = \sum_i p_i m_i, \quad M_2 = \sum_i p_i m_i^2, \quad W_1 = \sum_i p_i v_i,"
    r" \quad W_2 = \sum_i p_i^2 v_i",
)
_VARIANCE_DOMAINS = {
    nu_rho: NONNEGATIVE,
    beta: DISCOUNT,
    alpha_0: POSITIVE,
    M_1: REAL,
    **dict.fromkeys((M_2, W_1, W_2), NONNEGATIVE),
}

NEXT_MEAN = Formula(
    r"\mu^{n+1}",
    mu_rho + beta * M_1,
    {mu_rho: REAL, beta: DISCOUNT, M_1: REAL},
    (
        _NOTATION,
        Step(
            "Take the expectation of 3.1. By A.5 each product's expectation factorises.",
            r"\mathbb{E}[P_i V_i] = p_i m_i",
        ),
    ),
)
NEXT_VARIANCE = Formula(
    r"\nu^{n+1}",
    nu_rho + beta**2 * (KEPT_TERM + DROPPED_TERM),
    _VARIANCE_DOMAINS,
    (
        _NOTATION,
        Step(
            "For transitions independent of values, each covariance in A.9 has two parts.",
            r"\operatorname{Cov}[P_i V_i, P_j V_j]"
            r" = C_{ij}\, \mathbb{E}[V_i V_j] + p_i p_j \operatorname{Cov}[V_i, V_j]",
        ),
        Step("The first part, which A.10 keeps, sums to", KEPT_TERM),
        Step("The second vanishes off the diagonal by A.6, but not on it, and sums to", DROPPED_TERM),
    ),
)
NEXT_VARIANCE_PRINTED = Formula(
    NEXT_VARIANCE.name,
    nu_rho + beta**2 * KEPT_TERM,
    _VARIANCE_DOMAINS,
    (_NOTATION, Step("The double sum of A.10, with the right Dirichlet covariance, is", KEPT_TERM)),
)


# E[sum(P V)^2]: the Dirichlet product moments are p_i (alpha_0 p_j + delta_ij) / (alpha_0 + 1).
_mean_square = (alpha_0 * (M_1**2 + W_2) + M_2 + W_1) / (alpha_0 + 1)


def variance_from_mean_square() -> sp.Expr:
    """The update's mean square less its squared mean, which uses none of A.8 to A.10."""
    mean_square = mu_rho**2 + nu_rho + 2 * mu_rho * beta * M_1 + beta**2 * _mean_square
    return sp.factor(mean_square - NEXT_MEAN.expr**2)


COVARIANCE_SUM = Formula(
    NEXT_VARIANCE.name,
    nu_rho + beta**2 * (_mean_square - M_1**2),
    _VARIANCE_DOMAINS,
    (
        _NOTATION,
        Step(
            "By A.3 and A.4 the reward's variance adds (A.8). Then sum these covariances over i and j (A.9).",
            r"\operatorname{Cov}[P_i V_i, P_j V_j] = \mathbb{E}[P_i P_j]\, \mathbb{E}[V_i V_j] - p_i m_i "
            "p_j m_j",
        ),
    ),
)

_unseen, _seen = (dirichlet.MEAN.expr.xreplace({alpha_i: 1 / N + k, alpha_0: 1 + n}) for k in (0, n))
DROPPED_SHARE = Formula(
    r"\textstyle\sum_i p_i^2",
    sp.expand((n + 1) ** 2 * (_seen**2 + (N - 1) * _unseen**2).together().factor()) / (n + 1) ** 2,
    {N: integers(1), n: integers(0)},
    (
        Step("After n observed moves to one state, on a prior of 1/N each, that state has the mean", _seen),
        Step("Each of the other N - 1 states has the mean", _unseen),
    ),
)


def dropped_share_by_expansion() -> sp.Expr:
    """The same sum, with the posterior mean as a mixture of the 1/N prior and a point mass."""
    prior, data = 1 / (n + 1), n / (n + 1)
    return prior**2 / N + 2 * prior * data / N + data**2


c, m, v = sp.symbols("c m v")
_IDENTICAL = {alpha_0: N * alpha, M_1: m, M_2: m**2, W_1: v, W_2: v / N}

# The mean and variance of sum(P V) for equal weights and values of one law, and the limit at N alpha = c.
BACKUP_MEAN = M_1.xreplace(_IDENTICAL)
BACKUP_VARIANCE = sp.factor((KEPT_TERM + DROPPED_TERM).xreplace(_IDENTICAL))
BACKUP_VARIANCE_LIMIT = sp.cancel(BACKUP_VARIANCE.subs(N, c / alpha)).subs(alpha, 0)
