"""Named laws of rewards, and finite MDPs that stand in for them."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

MINED = 0.25  # The fraction that the optimal policy mines at `matched_discount`.

# E[r; r > x] for each continuous law, from x and the density there.
_MOMENT_ABOVE: dict[str, Callable[[Any, Any], Any]] = {
    "normal": lambda x, density: density,
    "exponential": lambda x, density: (1 + x) * density,
    "Student t4": lambda x, density: (4 + x**2) / 3 * density,
}


@cache
def named_law(name: str) -> Any:
    """A frozen scipy.stats law."""
    from scipy import stats  # Slow to import, and every command loads this module.

    return {
        "normal": stats.norm(),
        "exponential": stats.expon(),
        "Student t4": stats.t(4),
        "Pareto 2": stats.pareto(2),
        "binomial": stats.binom(4, 0.5, loc=-2),
    }[name]


@lru_cache(maxsize=64)
def stratified_rewards(name: str, states: int) -> np.ndarray:
    """The law's mean on each of `states` cells of equal mass, so that sums over whole cells are exact."""
    law = named_law(name)
    if name not in _MOMENT_ABOVE:
        return law.ppf((np.arange(states) + 0.5) / states)
    edges = law.ppf(np.arange(1, states) / states)
    return -states * np.diff([law.mean(), *_MOMENT_ABOVE[name](edges, law.pdf(edges)), 0.0])


@cache
def matched_discount(name: str) -> float:
    """The discount at which a continuous law's richest quarter is mined.

    The threshold then falls between two cells, so finite-size errors are a smooth series in 1 / N.
    """
    law = named_law(name)
    threshold = law.isf(MINED)
    return float(threshold / (_MOMENT_ABOVE[name](threshold, law.pdf(threshold)) + (1 - MINED) * threshold))
