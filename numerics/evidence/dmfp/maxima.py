"""The maximum of independent normals that differ, and the Poisson approximation to its law."""

import mpmath as mp
import numpy as np
from scipy import integrate, optimize, special

from derivata.numerics.evidence.dmfp.draws import Floats, maximum_draws, raw_moments

Numbers = tuple[float, ...]

_REACH = 12  # Standard deviations, past which a normal tail is below 1e-32.


def assorted_normals(count: int) -> tuple[Numbers, Numbers]:
    """Means spread evenly over (0, 1), and standard deviations over (1/2, 3/2) in an unrelated order."""
    index = np.arange(count) + 0.5
    return tuple((index / count).tolist()), tuple((0.5 + index * (5**0.5 - 1) / 2 % 1).tolist())


def exceedance_chances(levels: Floats, means: Numbers, deviations: Numbers) -> Floats:
    """1 - Phi((u - mean) / deviation), with the variables along the last axis."""
    return special.ndtr((np.array(means) - np.asarray(levels)[..., None]) / np.array(deviations))


def exact_cdf(levels: Floats, means: Numbers, deviations: Numbers) -> Floats:
    """The product of the variables' own distribution functions."""
    return (1 - exceedance_chances(levels, means, deviations)).prod(axis=-1)


def poisson_cdf(levels: Floats, means: Numbers, deviations: Numbers) -> Floats:
    """exp(-tau), where tau is the expected number of variables above the level."""
    return np.exp(-exceedance_chances(levels, means, deviations).sum(axis=-1))


def moments_from_cdf(means: Numbers, deviations: Numbers) -> tuple[float, float]:
    """By Tonelli's theorem, E[(M - c)^k] is the integral above c of k (u - c)^(k - 1) P(M > u)."""
    low, high = max(means) - _REACH * max(deviations), max(means) + _REACH * max(deviations)

    def integrand(level: Floats) -> Floats:
        return np.array([1, 2 * (level - low)]) * (1 - exact_cdf(level, means, deviations))

    first, second = integrate.quad_vec(integrand, low, high, epsrel=1e-12)[0]
    return low + first, second - first**2


def sample_law(seed: int, draws: int, means: Numbers, deviations: Numbers, levels: Numbers) -> Floats:
    """The first two raw moments of a sample of maxima, then the share of it at or below each level."""
    maxima = maximum_draws(seed, 0, draws, np.array(means), np.array(deviations))
    return np.array([*raw_moments(maxima, 2), *((maxima <= level).mean() for level in levels)])


def scaled_poisson_error(tau: mp.mpf) -> mp.mpf:
    """n (exp(-tau) - Phi(u)^n), where n (1 - Phi(u)) = tau, at an n so large that its limit is reached."""
    count = mp.mpf(10) ** mp.mp.dps
    with mp.workdps(2 * mp.mp.dps + 10):
        start = mp.sqrt(2 * mp.log(count))
        level = mp.findroot(lambda u: mp.log(count * mp.ncdf(-u) / tau), start)
        return count * (mp.exp(-tau) - mp.exp(count * mp.log1p(-mp.ncdf(-level))))


def at_exceedances(tau: float, means: Numbers, deviations: Numbers) -> Floats:
    """The variables' chances of exceeding the level that tau of them exceed on average."""
    reach = _REACH * max(deviations)
    level = optimize.brentq(
        lambda u: exceedance_chances(u, means, deviations).sum() - tau, min(means) - reach, max(means) + reach
    )
    return exceedance_chances(level, means, deviations)
