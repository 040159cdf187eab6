"""The higher cumulants that a Dirichlet average keeps, and that a Gaussian limit would have to lose."""

import sympy as sp

from derivata.derivations.dmfp import dirichlet, propagation
from derivata.derivations.dmfp.dirichlet import alpha_0, alpha_i, alpha_j
from derivata.derivations.dmfp.symbols import DISCOUNT, N, alpha, beta, nu_rho
from derivata.derivations.domain import POSITIVE, integers
from derivata.derivations.formula import Formula, Step

kappa_4, nu = sp.symbols("kappa_4 nu")


def _power_sum(order: int) -> sp.Expr:
    """E[sum(P^order)] over N equal weights, in terms of alpha and the total weight."""
    return sp.cancel(alpha_0 / alpha_i * dirichlet.product_moment((alpha_i, order))).subs(alpha_i, alpha)


# For centred values, only the part of E[P_i P_j P_k] that is linear in one weight survives the sum.
_second, _third = (sp.factor(_power_sum(order).subs(alpha, 0)) for order in (2, 3))

SKEWNESS_SHARE = Formula(
    r"\frac{\operatorname{skew}[\sum_i P_i V_i]}{\operatorname{skew}[V]}",
    (_third * (1 / _second) ** sp.Rational(3, 2)).subs(alpha_0, N * alpha),
    {N: integers(3), alpha: POSITIVE},
    (
        Step(
            "Take any N known values, centred. In the product moments of the weights, every term that "
            "holds their plain sum drops out. The variance is multiplied by",
            _second,
        ),
        Step("The third central moment is multiplied by", _third),
    ),
)


def skewness_share_from_cumulants() -> sp.Expr:
    """The same share through independent gamma weights, whose total is independent of their shares."""
    total = N * alpha
    second, third = (sp.gamma(order) * total / sp.expand_func(sp.rf(total, order)) for order in (2, 3))
    return third / sp.cancel(second) ** sp.Rational(3, 2)


_LIMIT = {alpha: 0, alpha_0: 1}
_squares = propagation.BACKUP_VARIANCE_LIMIT.subs({propagation.c: 1, propagation.v: 1})
_fourths = _power_sum(4).subs(_LIMIT)
_pairs = sp.cancel(dirichlet.product_moment((alpha_i, 2), (alpha_j, 2)) / (alpha_i * alpha_j))
_spread_of_squares = _fourths + _pairs.subs({alpha_i: 0, alpha_j: 0, alpha_0: 1}) - _squares**2

_next_variance = nu_rho + beta**2 * _squares * nu
_next_cumulant = beta**4 * (_fourths * kappa_4 + 3 * _spread_of_squares * nu**2)
_variance = _next_variance.subs(nu, 0) / (1 - _next_variance.diff(nu))
_kurtosis = _next_cumulant.subs({kappa_4: 0, nu: 1}) / (1 - _next_cumulant.diff(kappa_4))

_VARIANCE_STEP = Step(
    "Under a fixed policy a state's value is one of its Q-values, so the variance's recursion closes with "
    "no extreme value theory. At infinite N and weights of 1/N it is",
    sp.Eq(nu, _next_variance, evaluate=False),
)
POLICY_LAW = Formula(
    r"\begin{pmatrix} \text{variance} \\ \text{excess kurtosis} \end{pmatrix}",
    sp.ImmutableMatrix([_variance, _kurtosis]),
    {beta: DISCOUNT, nu_rho: POSITIVE},
    (
        _VARIANCE_STEP,
        Step(
            "The sum of the squared transition probabilities stays random. By the product moments its "
            "variance is",
            _spread_of_squares,
        ),
        Step(
            "That feeds the fourth cumulant, even when rewards are Gaussian.",
            sp.Eq(kappa_4, _next_cumulant, evaluate=False),
        ),
    ),
)
POLICY_LAW_PRINTED = Formula(
    POLICY_LAW.name, sp.ImmutableMatrix([_variance, 0]), POLICY_LAW.domains, (_VARIANCE_STEP,)
)
