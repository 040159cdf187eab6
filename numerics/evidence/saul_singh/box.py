"""The limit of many states with box rewards, by quadrature and root finding at mpmath's precision.

Nothing here uses a closed form of the paper. The entropy is that of the most random policy with a given
return, which mines a state of reward r with probability 1 / (1 + exp(-phi (r - gamma v))).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import mpmath as mp

Real: TypeAlias = mp.mpf


def average(function: Callable[[Real], Real], low: Real = -1, high: Real = 1) -> Real:
    """The integral of a smooth function against the box's density."""
    return mp.quad(function, [low, high]) / 2


def _linear_average(function: Callable[[Real], Real], low: Real, high: Real) -> Real:
    return mp.quad(function, [low, high], method="gauss-legendre") / 2


def logistic(x: Real) -> Real:
    return 1 / (1 + mp.exp(-x))


def surplus(v: Real, gamma: Real) -> Real:
    """Positive exactly when some policy returns more than v: the best policy for v mines r > gamma v."""
    return _linear_average(lambda r: r - gamma * v, gamma * v, 1) - (1 - gamma) * v


def optimal_return(gamma: Real) -> Real:
    """The root of the surplus. Newton's method rises to it from 0, since the surplus is convex."""
    with mp.extradps(15):  # The root is nearly double as gamma nears 1.
        return mp.findroot(
            lambda v: surplus(v, gamma),
            0,
            solver="newton",
            df=lambda v: gamma - 1 - gamma * _linear_average(lambda r: 1, gamma * v, 1),
            maxsteps=100,
        )


def optimal_fraction(gamma: Real) -> Real:
    return _linear_average(lambda r: 1, gamma * optimal_return(gamma), 1)


def typical_return(f: Real, gamma: Real) -> Real:
    """Where the entropy of the shell peaks. There phi = 0; solve the other two conditions for omega and v."""
    threshold = gamma * optimal_return(gamma)

    def mined(weight: Callable[[Real], Real], omega: Real) -> Real:
        above, below = _linear_average(weight, threshold, 1), _linear_average(weight, -1, threshold)
        return above * logistic(omega) + below * logistic(-omega)

    def radius(omega: Real) -> Real:
        return mined(lambda r: -mp.sign(r - threshold), omega) + _linear_average(lambda r: 1, threshold, 1)

    omega = mp.findroot(lambda omega: radius(omega) - f, 0)
    return mp.findroot(lambda v: mined(lambda r: r - gamma * v, omega) - (1 - gamma) * v, 0)


@dataclass(frozen=True)
class Saddle:
    """The most random policy whose return is v."""

    phi: Real
    entropy: Real
    mined: Real


def _wrong_action(y: Real) -> Real:
    return logistic(-y)


def _lost_reward(y: Real) -> Real:
    return y * logistic(-y)


def _uncertainty(y: Real) -> Real:
    odds = mp.exp(-y)
    return mp.log(1 + odds) + y * odds / (1 + odds)


@lru_cache(maxsize=256)
def _out_to(function: Callable[[Real], Real], reach: Real, precision: int) -> Real:
    return mp.quad(function, [0, reach] if reach < 32 else [0, 8, 32, reach])


def _from_threshold(function: Callable[[Real], Real], reach: Real) -> Real:
    """The integral from 0 to `reach` of a function that decays like y exp(-y)."""
    negligible = mp.mpf(3 * mp.mp.dps + 10)
    return _out_to(function, min(reach, negligible), mp.mp.prec)


def saddle(v: Real, gamma: Real) -> Saddle:
    """For 0 < v < v*. In y = phi |r - gamma v| the integrands are the same for every phi, however large."""
    with mp.extradps(mp.mp.dps):  # Near v* the surplus is a small difference.
        gain = surplus(v, gamma)
    sides = (1 - gamma * v, 1 + gamma * v)

    def both_sides(function: Callable[[Real], Real], phi: Real) -> Real:
        return mp.fsum(_from_threshold(function, phi * side) for side in sides) / 2

    def balance(y: Real) -> Real:
        """What random actions lose must equal the surplus, at phi = y / sqrt(surplus)."""
        return y**2 - both_sides(_lost_reward, y / unit)

    def slope(y: Real) -> Real:
        return 2 * y - mp.fsum(side * _lost_reward(side * y / unit) for side in sides) / (2 * unit)

    unit = mp.sqrt(gain)
    with mp.workdps(18):  # A rough root is cheap, and saves most of the precise steps.
        root = mp.findroot(balance, 1, solver="newton", df=slope)
    for _ in range(int(mp.ceil(mp.log(mp.mp.dps / 18, 2)))):
        root -= balance(root) / slope(root)
    phi = root / unit
    dropped, added = (_from_threshold(_wrong_action, phi * side) / (2 * phi) for side in sides)
    return Saddle(phi, both_sides(_uncertainty, phi) / phi, sides[0] / 2 - dropped + added)


def below_optimum(loss: Real, gamma: Real) -> Saddle:
    """The saddle at v* - loss, for a loss that may be as small as the working precision."""
    return _below_optimum(loss, gamma, mp.mp.prec)


@lru_cache(maxsize=64)
def _below_optimum(loss: Real, gamma: Real, precision: int) -> Saddle:
    with mp.extradps(mp.mp.dps):
        v = optimal_return(gamma) - loss
    return saddle(v, gamma)


def learning_rate(loss: Real, gamma: Real) -> Real:
    """The inverse temperature at which the Gibbs law loses `loss`: minus the slope of the entropy there."""
    point = below_optimum(loss, gamma)
    return point.phi * (1 - gamma + gamma * point.mined)
