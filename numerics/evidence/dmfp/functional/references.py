"""The generating functional's quantities by quadrature, differentiation and enumeration."""

from collections.abc import Callable, Sequence
from typing import Any

import mpmath as mp
from flint import arb

from derivata.numerics.evidence.dmfp.backup import urn_moment
from derivata.numerics.evidence.dmfp.quadrature import normal_cdf, normal_density, whole_line

Real = Any  # An mpf, a Fraction or an int.


def update(rho: Real, beta: Real, p: Real, V_1: Real, V_2: Real, W: Real, **_: Real) -> Real:
    """The expected return of one step to either of two states, plus noise."""
    return sum(chance * (rho + beta * value + W) for chance, value in ((p, V_1), (1 - p, V_2)))


def density(q: Real, nu_W: Real, rho: Real, beta: Real, V: Real, **_: Real) -> Real:
    """The next iterate's density, as the slope of the chance that it is at most q."""
    return mp.diff(lambda level: mp.ncdf(level, rho + beta * V, mp.sqrt(nu_W)), q)


def contour_density(q: Real, nu_W: Real, rho: Real, beta: Real, V: Real) -> Real:
    """The same density from its Fourier integral along the imaginary axis."""
    gap = q - rho - beta * V

    def integrand(k: Real) -> Real:
        return mp.exp(1j * k * gap - nu_W * k**2 / 2).real

    return _over_reals(integrand, 1 / mp.sqrt(nu_W)) / (2 * mp.pi)


def weight(q: Real, j: Real, jtilde: Real, rho: Real, **rest: Real) -> Real:
    """The integrand of the moment generating function, with the reward lowered by `jtilde`."""
    return mp.exp(j * q) * density(q, rho=rho - jtilde, **rest)


def normal_transform(rate: Real, mean: Real, variance: Real) -> Real:
    """E exp(rate X) for a normal X, by quadrature."""
    scale = mp.sqrt(variance)
    return _over_reals(lambda z: mp.exp(rate * (mean + scale * z) - z**2 / 2), 1) / mp.sqrt(2 * mp.pi)


def three_iterates(rho: Real, beta: Real, p: Real, d: Real, j: Real, nu_W: Real) -> Real:
    """E exp(j Q) after two noisy iterations from 0, by quadrature over each state's value."""
    scale = mp.sqrt(nu_W)

    def value_transform(rate: Real, lead: Real) -> Real:
        tilt, gap = arb(rate * scale), arb(lead / scale)

        def integrand(z: arb) -> list[arb]:
            density = normal_density(z - gap) * normal_cdf(z) + normal_density(z) * normal_cdf(z - gap)
            return [(tilt * z).exp() * density]

        return whole_line(integrand)[0]

    values = value_transform(j * beta * p, d) * value_transform(j * beta * (1 - p), 0)
    return normal_transform(j, rho, nu_W) * values


def share_transform(t: Real, c: Real = 1) -> Real:
    """E exp(-t B) for B ~ Beta(c/2, c/2), by Kummer's series of its moments."""
    return mp.hyp1f1(mp.mpf(c) / 2, c, -t)


def share_fourth_coefficient(c: Real) -> Real:
    """The coefficient of t^4 in the logarithm of that transform, by numerical differentiation."""
    return mp.diff(lambda t: mp.log(share_transform(t, c)), 0, 4) / 24


def log_disorder_average(X_1: Real, mu_rho: Real, nu_rho: Real, Sbar: Real, nu_S: Real, **_: Real) -> Real:
    """ln E exp(-rho X_1 - S) for independent normal rho and S."""
    return mp.log(normal_transform(-X_1, mu_rho, nu_rho) * normal_transform(-1, Sbar, nu_S))


def conjugate_fields(j: Real, beta: Real, A: int, Theta_5: Real) -> tuple[Real, Real]:
    """The second and fourth fields at which the action is flat in the first and third.

    ln Z is a quadrature over one iterate, whose slopes are the same at any reward and any fields.
    """

    def log_z(first: Real, third: Real) -> Real:
        return A * mp.log(normal_transform(j, beta * third, 1 + beta**2 * first))

    second = mp.diff(lambda first: log_z(first, 1), 1) / 2
    return second, mp.diff(lambda third: log_z(1, third), 1) - second * Theta_5


def urn_moments(weights: Sequence[Real], one: Sequence[Real], other: Sequence[Real]) -> tuple[Real, Real]:
    """The mean of P.one and its covariance with P.other for Dirichlet P, from two draws of a Polya urn."""
    mean, other_mean = (urn_moment(weights, values, 1) for values in (one, other))
    total, gap = ([a + sign * b for a, b in zip(one, other, strict=True)] for sign in (1, -1))
    return mean, (urn_moment(weights, total, 2) - urn_moment(weights, gap, 2)) / 4 - mean * other_mean


def _over_reals(integrand: Callable[[Real], Real], scale: Real) -> Real:
    """The trapezoidal rule, which converges exponentially for entire integrands with normal tails.

    The step and the range follow the precision, and allow for a peak up to four scales from 0.
    """
    reach = mp.sqrt(2 * mp.mp.prec * mp.log(2)) + 4
    step = 4 / reach
    count = int(reach / step)
    return scale * step * mp.fsum(integrand(scale * step * k) for k in range(-count, count + 1))
