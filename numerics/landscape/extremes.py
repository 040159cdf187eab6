"""The best policy of an infinitely large MDP, overall or on a Hamming shell."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.errors import ConvergenceError
from derivata.numerics.landscape.cells import Cells, richest
from derivata.numerics.landscape.laws import RewardLaw

_MOST_IMPROVEMENTS = 2000


@dataclass(frozen=True, eq=False)
class Extreme:
    """A policy, as the parts of the law that it mines and skips: one of each, or on a shell two of each.

    On a shell the first of each pair lies in what the optimal policy mines, the second in what it skips.
    """

    discount: float
    exact: Fraction  # Its return; for a uniform law, far beyond double precision.
    mined: tuple[Cells, ...]
    skipped: tuple[Cells, ...]

    @cached_property
    def value(self) -> float:
        """The return, rounded down so that it lies in the range of returns."""
        nearest = float(self.exact)
        return nearest if nearest <= self.exact else math.nextafter(nearest, -math.inf)

    @cached_property
    def remainder(self) -> float:
        return float(self.exact - Fraction(self.value))

    @cached_property
    def denominator(self) -> float:
        return 1 - self.discount + self.discount * sum(part.mass for part in self.mined)


@lru_cache(maxsize=16)
def optimum(law: RewardLaw, discount: float) -> Extreme:
    """Policy iteration: mine where r > gamma v. Newton's method on E (r - gamma v)^+ = (1 - gamma) v."""
    value, parts = 0.0, law.cells.split_at(np.inf)
    for _ in range(_MOST_IMPROVEMENTS):
        mined, skipped = law.cells.split_at(discount * value)
        improved = mined.moment / (1 - discount + discount * mined.mass)
        if improved >= value * (1 - 1e-14):  # Unless rounding lifted the threshold past the richest atom.
            parts = mined, skipped
        if improved <= value:
            exact = _UniformLaw(law, discount).best_return if law.uniform else Fraction(value)
            return Extreme(discount, exact, parts[:1], parts[1:])
        value = improved
    raise ConvergenceError(f"policy iteration did not settle at discount {discount!r}")


def shell_optimum(law: RewardLaw, discount: float, radius: float, side: int) -> Extreme:
    """The best policy at Hamming radius f (side 1), or the worst, as the best for rewards -r (side -1).

    It drops the poorest j of what the optimal policy mines, and adds the richest f - j of the rest.
    """
    best = optimum(law, discount)
    inner, outer = (part if side > 0 else part.mirrored for part in (*best.mined, *best.skipped))
    dropped, value = _best_drop(
        inner.table, inner.running, inner.mass, outer.table, outer.running, inner.series, radius, discount
    )
    exact = _UniformLaw(law, discount).shell_return(radius, dropped, side) if law.uniform else Fraction(value)
    mined, skipped = zip(
        inner.split_off(inner.mass - dropped), outer.split_off(radius - dropped), strict=True
    )
    return Extreme(discount, exact, mined, skipped)


def typical(law: RewardLaw, discount: float, radius: float) -> float:
    """The return when every state is flipped from the optimal policy with probability f."""
    (inner,), (outer,) = optimum(law, discount).mined, optimum(law, discount).skipped
    mined = (1 - radius) * inner.mass + radius * outer.mass
    return ((1 - radius) * inner.moment + radius * outer.moment) / (1 - discount + discount * mined)


@kernel
def _best_drop(
    inner: np.ndarray,
    inner_running: np.ndarray,
    inner_mass: float,
    outer: np.ndarray,
    outer_running: np.ndarray,
    series: np.ndarray,
    radius: float,
    discount: float,
) -> tuple[float, float]:
    """The best j and its return. That is concave over linear in j, so its slope changes sign once."""

    def evaluate(dropped: float) -> tuple[float, bool]:
        kept, added = inner_mass - dropped, radius - dropped
        _, last_kept, kept_moment = richest(inner, series, inner_running, kept)
        _, last_added, added_moment = richest(outer, series, outer_running, added)
        value = (kept_moment + added_moment) / (1 - discount + discount * (kept + added))
        return value, last_kept + last_added < 2 * discount * value

    high = min(radius, inner_mass)
    low = min(max(inner_mass - (1 - radius), 0.0), high) if len(outer) else high
    for _ in range(64):
        middle = (low + high) / 2
        low, high = (middle, high) if evaluate(middle)[1] else (low, middle)
    at_low, at_high = evaluate(low)[0], evaluate(high)[0]
    return (low, at_low) if at_low >= at_high else (high, at_high)


class _UniformLaw:
    """Returns in rational arithmetic. The entropy rises like the square root of the distance from an end,
    so an end that is known only to rounding would cost half the digits beside it."""

    def __init__(self, law: RewardLaw, discount: float) -> None:
        self.top, self.width = Fraction(law.high), Fraction(law.high) - Fraction(law.low)
        self.gamma = gamma = Fraction(discount)
        # The fraction m that is mined solves gamma m^2 / 2 + (1 - gamma) m = (1 - gamma) top / width.
        share, precision = max(self.top, Fraction(0)) / self.width, 2**200
        root = Fraction(math.isqrt(int((1 + 2 * gamma * share / (1 - gamma)) * precision**2)), precision)
        self.mined = min(2 * share / (1 + root), Fraction(1))
        self.best_return = self._moment(self.mined) / (1 - gamma + gamma * self.mined)

    def shell_return(self, radius: float, dropped: float, side: int) -> Fraction:
        """`dropped` may be rounded: the return is stationary in it, unless it sits at one of its bounds."""
        mu, f, moment = self.mined, Fraction(radius), self._moment
        least, most = max(mu + f - 1, Fraction(0)), min(f, mu)
        returns = []
        for j in (least, min(max(Fraction(dropped), least), most), most):
            if side > 0:
                total = moment(mu - j) + moment(mu + f - j) - moment(mu)
            else:
                total = moment(j) - moment(mu) + moment(1 - f + j) - moment(Fraction(1))
            returns.append(total / (1 - self.gamma + self.gamma * (mu + f - 2 * j)))
        return max(returns)

    def _moment(self, richest_mass: Fraction) -> Fraction:
        return richest_mass * (self.top - self.width * richest_mass / 2)
