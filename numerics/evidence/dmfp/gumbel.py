"""The Gumbel constants by root finding and by sampling, and the Gumbel law's moments by quadrature."""

from collections.abc import Callable
from functools import cache

import mpmath as mp
import numpy as np
from flint import arb

from derivata.numerics.evidence.dmfp.draws import Floats, gumbel_draws, normal_draws, raw_moments
from derivata.numerics.evidence.dmfp.quadrature import whole_line

LEVEL_STEP = 2.0**-9
LEVELS = np.arange(0, 4, LEVEL_STEP)


def _log_tail(level: mp.mpf) -> mp.mpf:
    """The logarithm of phi(x) / x, the leading term of the normal tail."""
    return mp.log(mp.npdf(level) / level)


def location(A: mp.mpf) -> mp.mpf:
    """The root b of A phi(b) / b = 1."""
    return mp.findroot(lambda level: mp.log(A) + _log_tail(level), (0.1, 2 + mp.log(A)), solver="anderson")


def scale(A: mp.mpf) -> mp.mpf:
    """The length over which phi(x) / x falls by a factor e at b, by numerical differentiation."""
    return -1 / mp.diff(_log_tail, location(A))


def turning_point() -> mp.mpf:
    """The number of actions at which the scale stops rising: where the tail's logarithm has no curvature."""
    level = mp.findroot(lambda x: mp.diff(_log_tail, x, 2), (0.5, 2), solver="anderson")
    return mp.exp(-_log_tail(level))


def transformed_moments(transform: Callable[[arb], arb]) -> tuple[mp.mpf, mp.mpf]:
    """The mean and variance of transform(G), for G with the distribution function exp(-exp(-x))."""

    def integrand(x: arb) -> tuple[arb, ...]:
        rate, value = (-x).exp(), transform(x)
        density = rate * (-rate).exp()
        return density, density * value, density * value * value

    _, first, second = whole_line(integrand)
    return first, second - first**2


@cache
def _standard_moments(precision: int) -> tuple[mp.mpf, mp.mpf]:
    return transformed_moments(lambda x: x)


def moments(b: mp.mpf, a: mp.mpf) -> tuple[mp.mpf, mp.mpf]:
    """The mean and variance of the Gumbel law with location b and scale a."""
    mean, variance = _standard_moments(mp.mp.prec)
    return b + a * mean, a**2 * variance


def sample_moments(seed: int, draws: int, b: float, a: float) -> Floats:
    """The first two raw moments of a sample from that law."""
    return raw_moments(b + a * gumbel_draws(seed, 0, 1, draws)[0], 2)


def tail_sums(seed: int, draws: int) -> Floats:
    """Sample means of X and of X^2 - 1 on the event X >= u, for standard normal X and each u in LEVELS."""
    values = np.abs(normal_draws(seed, 0, 1, draws)[0])  # By symmetry each draw counts as half of one.
    bins = np.minimum(values / LEVEL_STEP, LEVELS.size - 1).astype(np.int64)
    sums = np.array([np.bincount(bins, weight, LEVELS.size) for weight in (values, values**2 - 1)])
    return sums[:, ::-1].cumsum(axis=1)[:, ::-1] / (2 * draws)


def constants_from_tail(sums: Floats, actions: int) -> tuple[float, float]:
    """b and a from `tail_sums`, whose two rows estimate the normal density and minus its slope.

    b is the level at which those of `actions` draws that exceed it add up, on average, to the level.
    Interpolating between levels moves either constant by less than actions * LEVEL_STEP^2.
    """
    level = float(np.interp(0, LEVELS - actions * sums[0], LEVELS))
    density, fall = (float(np.interp(level, LEVELS, row)) for row in sums)
    return level, 1 / (fall / density + 1 / level)
