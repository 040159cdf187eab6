"""Every root of the slope condition (34), found by following the most random policies as they sharpen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import optimize, special

Rule = tuple[np.ndarray, np.ndarray]  # Rewards and their probabilities.
Quadrature = Callable[[], Rule]


@cache
def box() -> Rule:
    rewards, weights = special.roots_legendre(400)
    return rewards, weights / 2


@cache
def normal() -> Rule:
    """The trapezoid rule, whose error for a logistic step of slope phi is about exp(-2,000 / phi)."""
    rewards = np.linspace(-9, 9, 1801)
    return rewards, special.softmax(-(rewards**2) / 2)


@dataclass(frozen=True)
class Tilt:
    """A random policy's return and entropy, and the inverse temperature at which it is stationary."""

    v: float
    entropy: float
    alpha: float


def tilt(rule: Rule, gamma: float, phi: float) -> Tilt:
    """The policy that mines with log-odds phi (r - gamma v), where v is its own return."""
    rewards, weights = rule

    def chances(v: float) -> np.ndarray:
        return special.expit(phi * (rewards - gamma * v))

    def surplus(v: float) -> float:
        return (weights * chances(v)) @ (rewards - gamma * v) - (1 - gamma) * v

    v = optimize.brentq(surplus, rewards[0], rewards[-1], xtol=1e-14)
    mined = chances(v)
    entropy = weights @ (special.entr(mined) + special.entr(1 - mined))
    return Tilt(v, float(entropy), float(phi * (1 - gamma + gamma * (weights @ mined))))


def roots(rule: Rule, gamma: float, alpha: float) -> list[Tilt]:
    """The stationary policies at one inverse temperature. Their phi lies in [alpha, alpha / (1 - gamma)]."""

    def excess(phi: float) -> float:
        return tilt(rule, gamma, phi).alpha - alpha

    scan = [(phi, excess(phi)) for phi in np.geomspace(alpha, alpha / (1 - gamma), 40)]
    brackets = [(low, high) for (low, before), (high, after) in pairwise(scan) if before * after < 0]
    return [tilt(rule, gamma, optimize.brentq(excess, *bracket)) for bracket in brackets]


def most_probable(rule: Rule, gamma: float, alpha: float) -> Tilt:
    """The policy with the greatest entropy + alpha * return, by a scan and then a search with no slopes."""

    def shortfall(phi: float) -> float:
        policy = tilt(rule, gamma, phi)
        return -policy.entropy - alpha * policy.v

    scan = np.geomspace(alpha / 2, 2 * alpha / (1 - gamma), 40)
    best = int(np.argmin([shortfall(phi) for phi in scan]))
    return tilt(rule, gamma, optimize.minimize_scalar(shortfall, tuple(scan[best - 1 : best + 2])).x)
