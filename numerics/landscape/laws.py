"""Read a reward law: None for the box, a scipy.stats law, or an array of equally likely rewards."""

import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from derivata.numerics.errors import ConvergenceError
from derivata.numerics.landscape.cells import Cells
from derivata.numerics.landscape.model import check_rewards
from derivata.numerics.landscape.panels import NEGLIGIBLE, Panels, atoms, fit, follow_tail, join
from derivata.numerics.rewards import frozen_law, is_law

Rewards = Any

_QUANTILES = np.array([1e-3, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1 - 1e-3])
_ATOMS_EACH_SIDE = 2**17


@dataclass(frozen=True, eq=False)
class RewardLaw:
    """A law with a finite mean. `low` and `high` bound its true support; its cells omit negligible tails."""

    cells: Cells
    low: float
    high: float
    uniform: bool = False

    @cached_property
    def mirrored(self) -> "RewardLaw":
        """The law of -r, whose best policies are this one's worst."""
        return RewardLaw(self.cells.mirrored, -self.high, -self.low, self.uniform)


def read_law(rewards: Rewards) -> RewardLaw:
    if rewards is None:
        return _uniform(-1.0, 1.0)
    if isinstance(rewards, RewardLaw):
        return rewards
    if is_law(rewards):
        return _scipy_law(rewards)
    places, counts = np.unique(check_rewards(rewards), return_counts=True)
    return RewardLaw(Cells.build(*atoms(places, counts / counts.sum(), 1)), places[0], places[-1])


@lru_cache(maxsize=16)
def _uniform(low: float, high: float) -> RewardLaw:
    cells = Cells.build(np.array([low]), np.array([high]), np.array([[1 / (high - low)]]))
    return RewardLaw(cells, low, high, uniform=True)


@lru_cache(maxsize=16)
def _scipy_law(law: Any) -> RewardLaw:
    law = frozen_law(law)
    # Densities are probed at their singularities and far out in their tails, where they may overflow.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high = law.support()
        if law.dist.name == "uniform":
            return _uniform(float(low), float(high))
        panels = _discrete(law) if hasattr(law.dist, "pmf") else _continuous(law)
    total = Cells.build(*panels).mass
    if not abs(total - 1) <= 1e-10:
        raise ConvergenceError(f"the law of rewards integrates to {total!r}, which is not within 1e-10 of 1")
    return RewardLaw(Cells.build(panels[0], panels[1], panels[2] / total), float(low), float(high))


def _continuous(law: Any) -> Panels:
    quantiles = law.ppf(_QUANTILES)
    median, spread = quantiles[4], quantiles[6] - quantiles[2]
    if not 0 < spread < np.inf:
        raise ConvergenceError("the quantiles of rewards cannot be told apart in double precision")

    def density(places: np.ndarray) -> np.ndarray:
        try:
            return law.pdf(places)
        except OverflowError:  # How the Boost-backed laws answer at a singularity.
            return np.array([density(each) for each in places]) if places.ndim else np.array(np.inf)

    def mass_between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.where(low < median, law.cdf(high) - law.cdf(low), law.sf(low) - law.sf(high))

    low, high = law.support()
    below, first = follow_tail(density, median, min(quantiles[0] - median, -spread), low)
    above, last = follow_tail(density, median, max(quantiles[-1] - median, spread), high)
    edges = np.unique(np.clip([*below, *quantiles, *above], low, high))
    return join(first, fit(density, edges, spread, mass_between), last)


def _discrete(law: Any) -> Panels:
    """Atoms about the median. Further out, a density through the probabilities stands in for them."""
    count = law.dist.numargs
    shift = law.kwds.get("loc", sum(law.args[count:]))
    if hasattr(law.dist, "xk"):
        return atoms(law.dist.xk[law.dist.pk > 0] + float(shift), law.dist.pk[law.dist.pk > 0], 1)
    # Off the integers, rounding would make the shifted law miss its own atoms.
    whole = law.dist(*law.args[:count], **{name: each for name, each in law.kwds.items() if name != "loc"})
    low, high = map(float, whole.support())
    median = float(whole.median())

    def density(places: np.ndarray) -> np.ndarray:
        first = np.clip(np.floor(places) - 1, low, high - 3)
        x, (a, b, c, d) = places - first, (whole.pmf(first + k) for k in range(4))
        return a + x * (b - a + (x - 1) / 2 * (c - 2 * b + a + (x - 2) / 3 * (d - 3 * c + 3 * b - a)))

    for reach in (256, _ATOMS_EACH_SIDE):  # Most laws are narrow, and some are slow to evaluate.
        places = np.arange(max(low, median - reach), min(high, median + reach) + 1)
        masses = whole.pmf(places)
        if whole.pmf([median - reach, median + reach]).max() <= NEGLIGIBLE and masses.sum() > 1 - 1e-14:
            break
    tails = []
    for side, end in ((-1, low), (1, high)):
        last = 0 if side < 0 else -1
        if masses[last] > NEGLIGIBLE and places[last] != end:
            edges, closing = follow_tail(density, median, side * (_ATOMS_EACH_SIDE + 0.5), end + side / 2)
            tails += [fit(density, np.sort(edges), _ATOMS_EACH_SIDE), closing]
    kept = masses > NEGLIGIBLE
    lows, highs, series = join(atoms(places[kept], masses[kept]), *tails)
    return lows + shift, highs + shift, series
