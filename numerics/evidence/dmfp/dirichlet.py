"""Moments of a Dirichlet vector by quadrature and by sampling, with no gamma function."""

from functools import cache

import mpmath as mp
import numpy as np
from flint import arb

from derivata.numerics.evidence.dmfp.draws import Floats, dirichlet_draws
from derivata.numerics.evidence.dmfp.quadrature import whole_line


def beta_moments(first: mp.mpf, second: mp.mpf) -> list[mp.mpf]:
    """E[p^k] for k = 0, ..., 4, where p has a density proportional to p^(first - 1) (1 - p)^(second - 1)."""
    return _beta_moments(mp.mpf(first), mp.mpf(second), mp.mp.prec)


@cache
def _beta_moments(first: mp.mpf, second: mp.mpf, precision: int) -> list[mp.mpf]:
    # In the log odds the density is smooth, whatever its singularities at 0 and 1.
    def integrand(shift: arb) -> list[arb]:
        log_odds = mode + shift
        odds = log_odds.exp()
        terms = [(a * log_odds - (a + b) * odds.log1p()).exp()]
        share = odds / (1 + odds)
        for _ in range(4):
            terms.append(terms[-1] * share)
        return terms

    a, b, mode = arb(first), arb(second), arb(mp.log(first / second))
    integrals = whole_line(integrand)
    return [integral / integrals[0] for integral in integrals]


def mean(alpha_i: mp.mpf, alpha_0: mp.mpf) -> mp.mpf:
    """E[p_i], from its Beta marginal."""
    return beta_moments(alpha_i, alpha_0 - alpha_i)[1]


def variance(alpha_i: mp.mpf, alpha_r: mp.mpf) -> mp.mpf:
    """Var[p_i], where alpha_r is the sum of the other weights."""
    moments = beta_moments(alpha_i, alpha_r)
    return moments[2] - moments[1] ** 2


def covariance(alpha_i: mp.mpf, alpha_j: mp.mpf, alpha_0: mp.mpf, delta: int = 0) -> mp.mpf:
    """Cov[p_i, p_j], or Var[p_i] if delta = 1. Component j takes an independent share of what i leaves."""
    spread = variance(alpha_i, alpha_0 - alpha_i)
    return spread if delta else -spread * mean(alpha_j, alpha_0 - alpha_i)


def pair_moments(seed: int, draws: int, weights: tuple[float, ...]) -> Floats:
    """Sample means of p, q, p^2 and p q, for the first two components of Dirichlet(weights)."""
    p, q = dirichlet_draws(seed, 0, draws, np.array(weights))[:2]
    return np.array([p.mean(), q.mean(), (p * p).mean(), (p * q).mean()])
