"""High-temperature learning as N -> infinity: the return that maximises s(v) + alpha v."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from derivata.numerics.errors import ConvergenceError
from derivata.numerics.landscape.extremes import optimum, typical
from derivata.numerics.landscape.flank import Flank
from derivata.numerics.landscape.grids import Values, tabulate
from derivata.numerics.landscape.laws import RewardLaw, Rewards, read_law
from derivata.numerics.validation import check_discount


@dataclass(frozen=True)
class Jump:
    """At `alpha` the learning curve leaps from the return `before` to the return `after`."""

    alpha: float
    before: float
    after: float


def learning_curve(alpha: ArrayLike, discount: ArrayLike, rewards: Rewards = None) -> Values:
    """The global maximiser of s(v) + alpha v (equation 33), for alpha from 0 to infinity.

    It solves s'(v) = -alpha (equation 34), which has other roots too where s is not concave.
    """
    law = read_law(rewards)
    return tabulate(lambda discount: _curve(law, discount).at, "alpha", alpha=alpha, discount=discount)


def learning_jumps(discount: float, rewards: Rewards = None) -> tuple[Jump, ...]:
    """The discontinuities of the learning curve, in order: one for each common tangent of s(v)."""
    return _curve(read_law(rewards), check_discount(discount)).jumps


def entropy_prefactor(discount: ArrayLike, rewards: Rewards = None) -> Values:
    """The c of s(v) ~ c sqrt(v* - v), equation 19: pi sqrt(2 rho D / 3).

    rho is the density at gamma v*, which must be positive, and D = 1 - gamma + gamma mu*.
    """
    return 2 * learning_prefactor(discount, rewards) ** 0.5


def learning_prefactor(discount: ArrayLike, rewards: Rewards = None) -> Values:
    """The c of v* - v ~ c / alpha^2, equation 35: pi^2 rho D / 6."""
    law = read_law(rewards)

    def prefactor(discount: float) -> float:
        best = optimum(law, discount)
        threshold = discount * best.value
        density = law.cells.density_at(threshold)
        # At the edge of the support a density may vanish or diverge; then it differs a few ulps further in.
        nearby = max(
            law.cells.density_at(threshold + step) for step in np.array([-1e-13, 1e-13]) * best.value
        )
        if not density > 0 or not 0.25 < nearby / density < 4:
            raise ValueError(
                f"rewards must have a positive, finite density at discount * best_return = {threshold:.6g}, "
                "or the power laws do not apply"
            )
        return math.pi**2 * density * best.denominator / 6

    return tabulate(prefactor, discount=discount)


@dataclass(frozen=True, eq=False)
class _Branch:
    """A stretch of returns over which s is concave, with alpha = -s' rising along it."""

    returns: np.ndarray
    alphas: np.ndarray


class _Curve:
    """The branches that hold the global maximiser, and the jumps between them."""

    def __init__(self, law: RewardLaw, discount: float) -> None:
        self._peak = typical(law, discount, 0.5)
        self._flank = Flank(optimum(law, discount), self._peak)
        later = self._concave_branches()
        self._branches, jumps = later[:1], list[Jump]()
        while later := later[later.index(self._branches[-1]) + 1 :]:
            current, start = self._branches[-1], jumps[-1].alpha if jumps else 0.0
            rivals = [
                each for each in later if each.alphas[0] <= current.alphas[-1] and each.alphas[-1] >= start
            ]
            crossings = [(self._crossing(current, each, start), each) for each in rivals]
            alpha, winner = min(crossings, key=lambda pair: (pair[0], -self._height(pair[1], pair[0])))
            jumps.append(Jump(alpha, self._root(current, alpha), self._root(winner, alpha)))
            self._branches.append(winner)
        self.jumps = tuple(jumps)

    def at(self, alpha: float) -> float:
        return self._root(self._branches[sum(alpha > jump.alpha for jump in self.jumps)], alpha)

    def _concave_branches(self) -> list[_Branch]:
        """Scan -s' = phi D. It can fall only while D does, so the grid is refined wherever D moves."""
        best, span = self._flank.end.value, self._flank.span
        gaps = span * np.append(np.linspace(1, 0, 33)[1:-1], 2.0 ** -np.arange(6, 44))
        points = {self._peak: (0.0, self._flank.solve(self._peak).denominator)}
        fresh = best - gaps[gaps > 1e-13 * best]
        while len(fresh):
            for v in fresh:
                saddle = self._flank.solve(v)
                points[v] = (saddle.phi * saddle.denominator, saddle.denominator)
            returns = np.array(sorted(points))
            alphas, denominators = np.array([points[v] for v in returns]).T
            moves = np.abs(np.diff(np.log(denominators)))
            level = np.abs(np.diff(alphas)) < 0.1 * moves * alphas[1:]
            coarse = (moves > np.where(level, 2e-3, 0.05)) & (np.diff(returns) > 1e-13 * np.abs(returns[1:]))
            fresh = ((returns[:-1] + returns[1:]) / 2)[coarse]
        returns = np.array([*sorted(points), best])
        alphas = np.array([*(points[v][0] for v in returns[:-1]), np.inf])
        # Where s is all but straight, as near discount 1, rounding alone makes its slope waver.
        alphas = np.array(
            list(accumulate(alphas, lambda last, new: last if 0 < last - new < 1e-7 * last else new))
        )
        folds = np.flatnonzero(np.diff(alphas) < 0) + 1
        runs = zip(np.split(returns, folds), np.split(alphas, folds), strict=True)
        return [_Branch(places, slopes) for places, slopes in runs if slopes[-1] > slopes[0]]

    def _root(self, branch: _Branch, alpha: float) -> float:
        """The return on a branch at which -s' = alpha."""
        if alpha == math.inf:
            return self._flank.end.value
        place = min(max(int(np.searchsorted(branch.alphas, alpha)), 1), len(branch.alphas) - 1)
        low, high = branch.returns[place - 1 : place + 1]

        def excess(v: float) -> float:
            if v in (self._peak, self._flank.end.value):
                return -alpha if v == self._peak else alpha
            saddle = self._flank.solve(v)
            return saddle.phi * saddle.denominator - alpha

        root, best = _rising_root(excess, low, high), self._flank.end.value
        return best if best - root <= 2e-15 * best else root  # The search resolves no more.

    def _height(self, branch: _Branch, alpha: float) -> float:
        v = self._root(branch, alpha)
        return self._flank.solve(v).entropy - alpha * (self._flank.end.value - v)

    def _crossing(self, current: _Branch, rival: _Branch, start: float) -> float:
        """Where a later branch overtakes the current one; the end of the current one, if it never does."""

        def lead(alpha: float) -> float:
            return self._height(rival, alpha) - self._height(current, alpha)

        low, high = max(start, rival.alphas[0]), min(current.alphas[-1], rival.alphas[-1])
        return _rising_root(lead, low, high) if lead(high) > 0 else float(current.alphas[-1])


@lru_cache(maxsize=16)
def _curve(law: RewardLaw, discount: float) -> _Curve:
    return _Curve(law, discount)


def _rising_root(function: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function crosses zero, or the end of the interval that is nearest to that."""
    if low >= high or function(low) >= 0:
        return float(low)
    if function(high) <= 0:
        return float(high)
    root, report = brentq(
        function, low, high, xtol=1e-16 * (high - low), maxiter=500, full_output=True, disp=False
    )
    if not report.converged:
        raise ConvergenceError(f"the learning curve was not found between {low!r} and {high!r}")
    return root
