"""The exact maximum of standard normals, beside its Gumbel and Weibull approximations."""

from functools import cache
from typing import NamedTuple

import mpmath as mp
from flint import arb

from derivata.numerics.evidence.dmfp import gumbel
from derivata.numerics.evidence.dmfp.quadrature import normal_cdf, normal_density, whole_line

Moments = tuple[mp.mpf, mp.mpf]


class Comparison(NamedTuple):
    """The mean and variance of the maximum under three laws."""

    exact: Moments
    gumbel: Moments
    weibull: Moments


def _standardised(actions: mp.mpf, b: mp.mpf, a: mp.mpf, shape: mp.mpf) -> Comparison:
    """The moments of (M - b) / a, where the exact M has the density A phi(x) Phi(x)^(A - 1)."""

    def integrand(shift: arb) -> tuple[arb, ...]:
        level = location + scale * shift
        log_below = (-normal_cdf(-level)).log1p() if level > 0 else normal_cdf(level).log()
        density = scale * count * normal_density(level) * ((count - 1) * log_below).exp()
        return density, shift * density, shift * shift * density

    count, location, scale, bend = map(arb, (actions, b, a, shape))
    _, first, second = whole_line(integrand, 2 * max(mp.mag(b), 0))  # The tail's exponent is about b^2.
    weibull = gumbel.transformed_moments(lambda x: (bend * x).expm1() / bend)
    return Comparison((first, second - first**2), gumbel.moments(0, 1), weibull)


def _shape(b: mp.mpf) -> mp.mpf:
    """The penultimate law's shape: the slope of the tail's decay length, by numerical differentiation."""
    return mp.diff(lambda level: 1 / (level + 1 / level), b)


@cache
def compare(actions: int) -> Comparison:
    """The three laws for this many normals, to 15 digits."""
    with mp.workdps(20):
        b, a = gumbel.location(actions), gumbel.scale(actions)
        laws = _standardised(mp.mpf(actions), b, a, _shape(b))
        return Comparison(*((b + a * mean, a**2 * variance) for mean, variance in laws))


@cache
def _scaled_errors(digits: int) -> tuple[Moments, Moments]:
    """b^3 times each approximation's excess mean, and b^4 times its excess variance, in the limit.

    The limit is approached like 1/b^2, so b is taken so large that `digits` digits have settled.
    """
    with mp.workdps(3 * digits):
        b = mp.mpf(10) ** (digits // 2)
        actions, a, shape = b / mp.npdf(b), 1 / (b + 1 / b), _shape(b)
    with mp.workdps(2 * digits):
        exact, *laws = _standardised(actions, b, a, shape)
        first, second = ((b**3 * a * (law[0] - exact[0]), b**4 * a**2 * (law[1] - exact[1])) for law in laws)
    return first, second


def _settled_digits() -> int:
    return mp.mp.dps - 6  # Leaves four of the ten guard digits with which references are compared.


def gumbel_error() -> Moments:
    """The limits of b^3 times the Gumbel law's excess mean, and of b^4 times its excess variance."""
    return _scaled_errors(_settled_digits())[0]


def weibull_gain() -> list[mp.mpf]:
    """The share of each of those errors that the Weibull law removes, in the limit."""
    return [1 - after / before for before, after in zip(*_scaled_errors(_settled_digits()), strict=True)]
