"""Averages over the box by a plain Gauss rule, which reaches rounding for the moderate phi used here."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import optimize, special

_MOST_PHI = 20.0


@cache
def _box_rule() -> tuple[np.ndarray, np.ndarray]:
    rewards, weights = special.roots_legendre(200)
    return rewards, weights / 2


def least_average(term: Callable[[float, np.ndarray], np.ndarray]) -> float:
    """The minimum over phi > 0 of the mean of `term(phi, rewards)`."""
    rewards, weights = _box_rule()
    return optimize.minimize_scalar(lambda phi: weights @ term(phi, rewards), bounds=(0, _MOST_PHI)).fun


def count_ingredients(gamma: float, v: float) -> tuple[float, dict[str, float]]:
    """The entropy at a positive return, and what its finite-size correction needs of the saddle point."""
    rewards, weights = _box_rule()
    x = rewards - gamma * v
    phi = optimize.brentq(lambda phi: weights @ (x * special.expit(phi * x)) - (1 - gamma) * v, 0, _MOST_PHI)
    mean = weights @ np.logaddexp(0, phi * x)
    variance = weights @ (x**2 * special.expit(phi * x) * special.expit(-phi * x))
    bottom, top = np.logaddexp(0, phi * (np.array([-1, 1]) - gamma * v))
    ingredients = {"phi": phi, "sigma": variance**0.5, "gbar": mean, "g_0": bottom, "g_1": top}
    return mean - phi * (1 - gamma) * v, ingredients
