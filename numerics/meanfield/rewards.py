"""A law of rewards, given as a frozen scipy.stats law or as an array, in one form."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from derivata.numerics.rewards import frozen_law, is_law
from derivata.numerics.validation import Floats, check_array


@dataclass(frozen=True)
class RewardLaw:
    """The first four moments of a reward, its distribution function and its two tails' quantiles."""

    mean: float
    sd: float
    skew: float
    excess_kurtosis: float
    cdf: Callable[[Floats], Floats]
    sf: Callable[[Floats], Floats]
    tails: Callable[[Floats], tuple[Floats, Floats]]  # The points with probability p below and above.
    has_atoms: bool

    def span(self, copies: int, loss: float) -> tuple[float, float]:
        """Standard scores outside which the maximum of `copies` rewards has a second moment near `loss`."""
        chances = np.logspace(-2, -16, 57)
        lows, highs = ((np.asarray(end) - self.mean) / self.sd for end in self.tails(chances))
        ends = []
        for scores, weight in ((lows, 1), (highs, copies)):
            enough = np.flatnonzero(weight * chances * (1 + scores**2) < loss)
            if not enough.size:
                raise ValueError("rewards has tails too heavy for a grid to hold their variance")
            ends.append(float(scores[enough[0]]))
        return min(ends[0], 0.0), max(ends[1], 0.0)

    def tail_power(self) -> float | None:
        """The p of an upper tail that falls like x^-p, or None if it falls faster than any power."""
        far = np.asarray(self.tails(np.array([1e-11, 1e-13, 1e-15]))[1]) - self.mean
        growth = np.diff(np.log(far))
        steady = growth[0] > 0.1 and abs(growth[1] / growth[0] - 1) < 0.05
        return math.log(100) / float(growth[1]) if steady else None

    def masses(self, points: Floats) -> Floats:
        """The probability at each of evenly spaced standard scores; the two ends take the tails."""
        # Averaging the tail function between two points shares an atom between them in
        # proportion, which keeps its mean.
        parts = 32 if self.has_atoms else 1
        between = points[:-1, None] + (np.arange(parts) + 0.5) / parts * (points[1] - points[0])
        return -np.diff(self.sf(self.mean + self.sd * between).mean(axis=1), prepend=1, append=0)


def reward_law(rewards: Any) -> RewardLaw:
    """None is N(0, 1); an array is the uniform law on its entries."""
    if rewards is not None and not is_law(rewards):
        return _law_of_array(check_array("rewards", rewards))
    rewards = frozen_law(stats.norm if rewards is None else rewards)
    with np.errstate(divide="ignore", invalid="ignore"):  # A constant has no skew.
        mean, var, skew, kurtosis = rewards.stats("mvsk")
    if not (math.isfinite(mean) and math.isfinite(var)):
        raise ValueError(f"rewards must have a finite mean and variance, not {mean} and {var}")
    return RewardLaw(
        float(mean),
        math.sqrt(var),
        float(skew),
        float(kurtosis),
        rewards.cdf,
        rewards.sf,
        lambda chance: (rewards.ppf(chance), rewards.isf(chance)),
        isinstance(rewards.dist, stats.rv_discrete),
    )


def _law_of_array(rewards: Floats) -> RewardLaw:
    if not rewards.size:
        raise ValueError("rewards must not be empty")
    values = np.sort(rewards, axis=None)
    mean, sd = (values[0], 0.0) if values[0] == values[-1] else (values.mean(), values.std())
    scores = (values - mean) / (sd or math.nan)
    return RewardLaw(
        float(mean),
        float(sd),
        float(np.mean(scores**3)),
        float(np.mean(scores**4) - 3),
        lambda x: np.searchsorted(values, x, side="right") / values.size,
        lambda x: 1 - np.searchsorted(values, x, side="right") / values.size,
        lambda chance: (np.full_like(chance, values[0]), np.full_like(chance, values[-1])),
        has_atoms=True,
    )
