"""High-precision values for the formulas that go past the paper, each reached by iteration or enumeration."""

from fractions import Fraction

import mpmath as mp
from flint import arb

from derivata.numerics.evidence.dmfp.backup import urn_moment
from derivata.numerics.evidence.dmfp.quadrature import normal_cdf, normal_density, whole_line

# A lopsided law of mean 0 on equally likely values, and its second, third and fourth moments.
BASE = (-1, -1, 2)
BASE_MOMENTS = {f"v_{order}": Fraction(sum(value**order for value in BASE), len(BASE)) for order in (2, 3, 4)}


def _steps(discount: mp.mpf) -> range:
    """Enough steps of a contraction for the working precision."""
    return range(int(1.2 * mp.mp.prec / -mp.log(discount, 2)))


def iterated_fixed_point(
    beta: mp.mpf, N: int, c: mp.mpf, m_A: mp.mpf, v_A: mp.mpf, mu_rho: mp.mpf, nu_rho: mp.mpf
) -> list[mp.mpf]:
    """Iterate the moments of reward + beta sum(P V), given the mean square of one Dirichlet weight."""
    square = (c / N) * (c / N + 1) / (c * (c + 1))
    mean = variance = mp.mpf(0)
    for _ in _steps(beta):
        mean = mu_rho + beta * (mean + m_A * mp.sqrt(variance))
        variance = nu_rho + beta**2 * N * square * v_A * variance
    return [mean, variance]


def urn_moments(c: Fraction, **_: Fraction) -> list[Fraction]:
    """The second to fourth moments of the Dirichlet mean of `BASE`, from every sequence of draws."""
    weights = [Fraction(c) / len(BASE)] * len(BASE)
    return [urn_moment(weights, [Fraction(value) for value in BASE], order) for order in (2, 3, 4)]


def summed_covariance(beta: mp.mpf, N: int, S: mp.mpf, C: mp.mpf) -> mp.mpf:
    """Add up, by total depth n, the ways in which two Q-values can meet at one state."""
    return mp.fsum(beta**n * (2 * C + (n - 1) * S) for n in _steps(beta)[1:]) / N


def iterated_loop(rho: mp.mpf, M: mp.mpf, G: mp.mpf, B: mp.mpf, beta: mp.mpf) -> mp.mpf:
    """Value iteration at a state that returns to itself with probability B."""
    value = mp.mpf(0)
    for _ in _steps(beta):
        value = rho - beta * G + beta * (B * value + (1 - B) * M)
    return value


def two_state_response(
    beta: mp.mpf, p: mp.mpf, q: mp.mpf, r_1: mp.mpf, r_2: mp.mpf, alpha_0: mp.mpf, nu_rho: mp.mpf
) -> list[mp.mpf]:
    """The first value's shift and variance to first order, by differences of numerical solutions."""

    def value(p: mp.mpf, q: mp.mpf, r_1: mp.mpf, r_2: mp.mpf) -> mp.mpf:
        return mp.lu_solve(mp.eye(2) - beta * mp.matrix([[p, 1 - p], [q, 1 - q]]), [r_1, r_2])[0]

    variances = [p * (1 - p) / (alpha_0 + 1), q * (1 - q) / (alpha_0 + 1), nu_rho, nu_rho]
    slopes, bends = (
        [mp.diff(value, (p, q, r_1, r_2), [order * (i == j) for j in range(4)]) for i in range(4)]
        for order in (1, 2)
    )
    return [mp.fdot(bends, variances) / 2, mp.fdot([slope**2 for slope in slopes], variances)]


def chosen_row(
    beta: mp.mpf, p: mp.mpf, u: mp.mpf, r_1: mp.mpf, r_2: mp.mpf, alpha_0: mp.mpf, nu_rho: mp.mpf
) -> mp.mpf:
    """The mean of P times the chance that its action wins, for a normal P with the Dirichlet's moments."""
    mean, sd = arb(p), arb(mp.sqrt(p * (1 - p) / (alpha_0 + 1)))
    lead, slope = (arb(each / mp.sqrt(nu_rho)) for each in (r_1 - r_2, beta * u))

    def weighted(z: arb) -> tuple[arb, arb]:
        density, row = normal_density(z), mean + sd * z
        return density, density * row * normal_cdf(lead + slope * row)

    return whole_line(weighted)[1]
