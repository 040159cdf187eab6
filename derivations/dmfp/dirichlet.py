"""Moments of a Dirichlet vector (A.1, A.2, B.26 to B.28), all from its normalising constant."""

import sympy as sp

from derivata.derivations.dmfp.symbols import N, alpha
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, integers
from derivata.derivations.formula import Formula, Step

alpha_i, alpha_j, alpha_0, alpha_r = sp.symbols("alpha_i alpha_j alpha_0 alpha_r")
delta = sp.Symbol("delta")


def ratio_of_constants(*factors: tuple[sp.Expr, int]) -> sp.Expr:
    """E[p_i^k p_j^l ...] for factors (alpha_i, k), (alpha_j, l), ...: a ratio of normalising constants."""
    order = sum(power for _, power in factors)
    raised = sp.Mul(*(sp.gamma(weight + power) / sp.gamma(weight) for weight, power in factors))
    return raised * sp.gamma(alpha_0) / sp.gamma(alpha_0 + order)


def product_moment(*factors: tuple[sp.Expr, int]) -> sp.Expr:
    """The same, with its gamma functions cancelled."""
    return sp.expand_func(ratio_of_constants(*factors))


_RATIO_OF_CONSTANTS = Step(
    "Multiplying the density by powers of its components gives another Dirichlet density, unnormalised, "
    "so a product moment is a ratio of normalising constants.",
    r"\mathbb{E}[p_i^k p_j^l] = \frac{\Gamma(\alpha_i + k)}{\Gamma(\alpha_i)}"
    r" \frac{\Gamma(\alpha_j + l)}{\Gamma(\alpha_j)} \frac{\Gamma(\alpha_0)}{\Gamma(\alpha_0 + k + l)},"
    r" \quad \alpha_0 = \sum_t \alpha_t",
)
_mean = product_moment((alpha_i, 1))
_mean_j = _mean.subs(alpha_i, alpha_j)
_square = product_moment((alpha_i, 2))
_cross = product_moment((alpha_i, 1), (alpha_j, 1))
_variance = sp.factor(_square - _mean**2)
_covariance = sp.factor(_cross - _mean * _mean_j)

MEAN = Formula(
    r"\mathbb{E}[p_i]",
    alpha_i / alpha_0,
    {alpha_i: POSITIVE, alpha_0: POSITIVE},
    (_RATIO_OF_CONSTANTS, Step("Take k = 1 and l = 0, and use the recurrence of the gamma function.", _mean)),
)
VARIANCE = Formula(
    r"\operatorname{Var}[p_i]",
    _variance.subs(alpha_0, alpha_i + alpha_r),
    {alpha_i: POSITIVE, alpha_r: NONNEGATIVE},
    (
        Step("The product moment with k = 2 and l = 0 is the mean square.", _square),
        Step("Subtract the square of the mean.", _variance),
        Step(
            "Write the total in terms of the sum of the other weights, so that nothing cancels.",
            sp.Eq(alpha_0, alpha_i + alpha_r, evaluate=False),
        ),
    ),
)
COVARIANCE = Formula(
    r"\operatorname{Cov}[p_i, p_j]",
    _covariance,
    {alpha_i: POSITIVE, alpha_j: POSITIVE, alpha_0: POSITIVE},
    (
        Step("For distinct components, take the product moment with k = l = 1.", _cross),
        Step("Subtract the product of the means.", _covariance),
    ),
)
VARIANCE_PRINTED = Formula(
    VARIANCE.name, alpha_i / (alpha_i + alpha_r) * (1 - alpha_i / (alpha_i + alpha_r)), VARIANCE.domains
)
COVARIANCE_PRINTED = Formula(COVARIANCE.name, -(alpha_i / alpha_0) * (alpha_j / alpha_0), COVARIANCE.domains)

_ENTRY = r"C_{ij}"
_ENTRY_DOMAINS = {**COVARIANCE.domains, delta: integers(0, 1)}
_diagonal_excess = sp.factor(_variance - _covariance.subs(alpha_j, alpha_i))

COVARIANCE_MATRIX = Formula(
    _ENTRY,
    _covariance + delta * _diagonal_excess,
    _ENTRY_DOMAINS,
    (
        Step("On the diagonal, the variance exceeds the covariance formula at j = i by", _diagonal_excess),
        Step(
            "Add that with a Kronecker delta. In terms of the mean probabilities this reads",
            r"C_{ij} = \frac{\delta_{ij} \bar p_i - \bar p_i \bar p_j}{\alpha_0 + 1}",
        ),
    ),
)
COVARIANCE_MATRIX_PRINTED = Formula(
    _ENTRY, (delta - alpha_i * alpha_j / alpha_0) / (1 + alpha_0), _ENTRY_DOMAINS
)

EQUAL_WEIGHTS = {alpha_i: alpha, alpha_j: alpha, alpha_0: N * alpha, alpha_r: (N - 1) * alpha}
_SYMMETRIC_DOMAINS = {N: integers(2), alpha: POSITIVE}


def _with_equal_weights(expression: sp.Expr) -> sp.Expr:
    """A general moment, for N components that all have the weight alpha."""
    return sp.factor(expression.subs(EQUAL_WEIGHTS))


SYMMETRIC_MOMENTS = Formula(
    r"\begin{pmatrix} \mathbb{E}[p_i] \\ \operatorname{Var}[p_i] \\ \operatorname{Cov}[p_i, p_j] "
    r"\end{pmatrix}",
    sp.ImmutableMatrix([1 / N, (N - 1) / (N**2 * (N * alpha + 1)), -1 / (N**2 * (N * alpha + 1))]),
    _SYMMETRIC_DOMAINS,
    (
        Step("Give each of N components the same weight in the mean.", _with_equal_weights(_mean)),
        Step("Do the same in the corrected variance.", _with_equal_weights(_variance)),
        Step("And in the corrected covariance.", _with_equal_weights(_covariance)),
    ),
)
SYMMETRIC_MATRIX = Formula(
    _ENTRY,
    (N * delta - 1) / (N**2 * (N * alpha + 1)),
    {**_SYMMETRIC_DOMAINS, delta: integers(0, 1)},
    (
        Step(
            "Give each of N components the same weight in the corrected covariance matrix.",
            _with_equal_weights(COVARIANCE_MATRIX.expr),
        ),
    ),
)


def symmetric_moments() -> sp.ImmutableMatrix:
    """The mean, variance and covariance for equal weights, from the general ones."""
    return sp.ImmutableMatrix([each.expr.subs(EQUAL_WEIGHTS) for each in (MEAN, VARIANCE, COVARIANCE)])


def _moment_from_gammas(*factors: tuple[sp.Expr, int]) -> sp.Expr:
    """A product moment by another road: p = g / sum(g) for gamma variables g, independent of sum(g)."""
    t = sp.Dummy()

    def gamma_moment(shape: sp.Expr, power: int) -> sp.Expr:
        return ((1 - t) ** -shape).diff(t, power).subs(t, 0)

    order = sum(power for _, power in factors)
    return sp.Mul(*(gamma_moment(*factor) for factor in factors)) / gamma_moment(alpha_0, order)


def _mean_from_gammas() -> sp.Expr:
    return _moment_from_gammas((alpha_i, 1))


def variance_from_gammas() -> sp.Expr:
    return (_moment_from_gammas((alpha_i, 2)) - _mean_from_gammas() ** 2).subs(alpha_0, alpha_i + alpha_r)


def covariance_from_gammas() -> sp.Expr:
    means = _mean_from_gammas() * _moment_from_gammas((alpha_j, 1))
    return _moment_from_gammas((alpha_i, 1), (alpha_j, 1)) - means


def covariance_matrix_from_gammas() -> sp.Expr:
    """Any entry at once: a factor p_i tilts the law to the one with weight i raised by one."""
    tilted = _moment_from_gammas((alpha_j + delta, 1)).subs(alpha_0, alpha_0 + 1)
    return _mean_from_gammas() * (tilted - _moment_from_gammas((alpha_j, 1)))
