"""Auxiliary fields, the action and its saddle point (5.10, 5.11, B.14 to B.23)."""

import sympy as sp

from derivata.derivations.dmfp import gumbel, recursion
from derivata.derivations.dmfp.functional import disorder
from derivata.derivations.dmfp.functional.disorder import X_1, S_mean, nu_S
from derivata.derivations.dmfp.functional.gaussian import over_reals, over_response
from derivata.derivations.dmfp.recursion import mu, nu
from derivata.derivations.dmfp.symbols import DISCOUNT, A, N, beta, mu_rho, nu_rho
from derivata.derivations.domain import POSITIVE, REAL, integers
from derivata.derivations.formula import Formula, Step

Theta_1, Theta_2, Theta_3, Theta_4, Theta_5, Theta_6 = FIELDS = sp.symbols("Theta_1:7")
# Averages over states of the value at iteration n, at iteration m, and of their product.
phi_n, phi_m, phi_nm = sp.symbols("phi_n phi_m phi_nm")
q, j = sp.symbols("q j")

_MOMENTS = dict.fromkeys((phi_n, phi_m, phi_nm), REAL)
_MOMENTS_STEP = Step(
    "Write averages over states as",
    r"\phi_n = \langle \phi(Q(n)) \rangle, \qquad \phi_{nm} = \langle \phi(Q(n))\, \phi(Q(m)) \rangle",
)


def _root(linear: sp.Expr, unknown: sp.Symbol) -> sp.Expr:
    return -linear.subs(unknown, 0) / linear.diff(unknown)


def covariance_field() -> sp.Expr:
    """The definition B.14."""
    return N * phi_nm / (2 * N) - (N * phi_n) * (N * phi_m) / (2 * N**2)


# With the diagonal of the double sum, which the paper drops as being of lower order.
_printed_constraint = -N * Theta_1 + N * phi_nm - N * phi_n * phi_m
PINNED_PRINTED = Formula(
    r"\Theta_1",
    sp.expand(_root(_printed_constraint, Theta_1)),
    _MOMENTS,
    (
        _MOMENTS_STEP,
        Step("The integral over the second field sets its factor to 0.", sp.Eq(_printed_constraint, 0)),
    ),
)

# Per state, the exponents of the three delta functions that tie the real fields to their definitions.
_constraints = (
    Theta_2 * 2 * (covariance_field().subs({phi_n: Theta_3, phi_m: Theta_5}) - Theta_1)
    + Theta_4 * (phi_n - Theta_3)
    + Theta_6 * (phi_m - Theta_5)
)
_sources = Theta_2 * phi_nm + Theta_4 * phi_n + Theta_6 * phi_m
_ACTION = r"\frac{S}{N} - \ln Z"

ACTION = Formula(
    _ACTION,
    -2 * Theta_1 * Theta_2 - Theta_2 * Theta_3 * Theta_5 - Theta_3 * Theta_4 - Theta_5 * Theta_6,
    dict.fromkeys(FIELDS, REAL),
    (
        _MOMENTS_STEP,
        Step("Insert B.14 and B.16 with delta functions. Per state, their exponents add up to", _constraints),
        Step("The terms that hold Q-values go into Z, as B.18 has them.", _sources),
    ),
)
# B.19 abbreviates the action. The terms that it leaves out are put back, so only its first is in question.
_left_out = -Theta_2 * Theta_3 * Theta_5 - Theta_5 * Theta_6
ACTION_VARIED_PRINTED = Formula(_ACTION, -Theta_1 * Theta_2 - Theta_3 * Theta_4 + _left_out, ACTION.domains)


CONSTRAINT_DOMAINS = {**ACTION.domains, **_MOMENTS}


def action_from_constraints() -> sp.Expr:
    return _constraints - _sources


# One pair's share of the exponent of B.18, in the forms that the two real fields make of the response fields.
H_1, H_2 = sp.symbols("H_1 H_2")
_SITE = r"\ln \mathbb{E}\, e^{-\rho X_1 - S}"
_SITE_DOMAINS = {X_1: REAL, H_1: REAL, H_2: POSITIVE, mu_rho: REAL, nu_rho: POSITIVE, beta: DISCOUNT}
_SITE_STEP = Step(
    "Write the sums over iterations as",
    r"X_1 = \sum_n \tilde Q(n), \quad H_1 = \sum_n \tilde Q(n)\, \Theta_3(n), \quad"
    r" H_2 = \sum_{n, m} \tilde Q(n)\, \Theta_1(n, m)\, \tilde Q(m)",
)
_coupling = {S_mean: beta * H_1, nu_S: beta**2 * H_2}

# B.18 gives the response field in its reward terms no iteration, so they are read in the way that is right.
SITE_PRINTED = Formula(_SITE, disorder.REWARD_TERM - beta * H_1 + beta**2 * H_2, _SITE_DOMAINS, (_SITE_STEP,))
SITE = Formula(
    _SITE,
    disorder.AVERAGED.expr.subs(_coupling),
    _SITE_DOMAINS,
    (
        _SITE_STEP,
        Step("Take the corrected B.12. By B.10 and B.16 the mean of S is", _coupling[S_mean]),
        Step("By the corrected B.13 and B.14 its variance is", _coupling[nu_S]),
    ),
)

# The law of one iterate at fixed fields: the response integral of the corrected B.18.
_one_iteration = SITE.expr.subs({H_1: X_1 * Theta_3, H_2: X_1**2 * Theta_1})
_density = over_response(X_1 * q + _one_iteration, X_1)
_log_generating = sp.expand(sp.cancel(over_reals(sp.exp(j * q) * _density, q).as_independent(j)[1].exp))

# The first derivatives of ln Z are averages, so for the saddle point it may be replaced by these terms.
_action = ACTION.expr + _sources + A * _log_generating
_mean_field = _root(_action.diff(Theta_4), Theta_3)
_pinned_means = {Theta_3: _mean_field, Theta_5: _root(_action.diff(Theta_6), Theta_5)}
_second_field = _root(_action.diff(Theta_1), Theta_2)

MEAN_FIELD = Formula(
    r"\Theta_3",
    phi_n,
    {phi_n: REAL},
    (
        _MOMENTS_STEP,
        Step("Differentiate the action with respect to the fourth field.", sp.Eq(_action.diff(Theta_4), 0)),
    ),
)
COVARIANCE_FIELD_PRINTED = Formula(r"\Theta_1", phi_nm - phi_n * phi_m, _MOMENTS, (_MOMENTS_STEP,))
COVARIANCE_FIELD = Formula(
    r"\Theta_1",
    _root(_action.diff(Theta_2), Theta_1).subs(_pinned_means),
    _MOMENTS,
    (
        _MOMENTS_STEP,
        Step(
            "Differentiate the action B.17 with respect to the second field.", sp.Eq(_action.diff(Theta_2), 0)
        ),
        Step("Put in the means from B.23.", sp.Tuple(*(sp.Eq(*pair) for pair in _pinned_means.items()))),
    ),
)
CONJUGATE_FIELDS = Formula(
    r"\begin{pmatrix} \Theta_2 \\ \Theta_4 \end{pmatrix}",
    sp.ImmutableMatrix([_second_field, _root(_action.diff(Theta_3), Theta_4).subs(Theta_2, _second_field)]),
    {j: REAL, beta: DISCOUNT, A: integers(1), Theta_5: REAL},
    (
        Step("With a source j on each of a state's A pairs, each adds to the action", _log_generating),
        Step("Differentiate with respect to the first field.", sp.Eq(_action.diff(Theta_1), 0)),
        Step("And with respect to the third.", sp.Eq(_action.diff(Theta_3), 0)),
    ),
)


_value_mean = mu + sp.sqrt(nu) * gumbel.MEAN
_gumbel_moments = {phi_n: _value_mean, phi_m: _value_mean, phi_nm: _value_mean**2 + nu * gumbel.VARIANCE}
_cumulants = sp.ImmutableMatrix([_log_generating.diff(j, order).subs(j, 0) for order in (1, 2)])
_at_saddle = _cumulants.subs({Theta_3: MEAN_FIELD.expr, Theta_1: COVARIANCE_FIELD.expr})

RECURSION = Formula(
    recursion.STEP.name,
    _at_saddle.subs(_gumbel_moments),
    {symbol: domain for symbol, domain in recursion.STEP.domains.items() if symbol != A}
    | {gumbel.a: POSITIVE, gumbel.b: POSITIVE},
    (
        Step(
            "At fixed fields, the path integral makes the next iterate normal, with the cumulants", _cumulants
        ),
        Step("The saddle point gives the fields.", _at_saddle),
        Step("Take the moments of the value from the Gumbel law.", sp.Eq(phi_n, _value_mean)),
    ),
)
