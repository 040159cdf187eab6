"""What the figures of several topics draw alike."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from derivata.verify.judge.statistics import Estimate
from derivata.verify.plot_style import SIMULATED

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def error_bars(
    axes: "Axes",
    x: Any,
    found: Iterable[Estimate],
    color: str = SIMULATED,
    *,
    less: Any = 0,
    unit: Any = 1,
    **style: Any,
) -> None:
    """Dots at (estimate - less) / unit, with bars of two standard errors either way."""
    values, errors = np.array([(each.value, 2 * each.error) for each in found]).T
    axes.errorbar(x, (values - less) / unit, errors / unit, fmt="o", color=color, elinewidth=0.8, **style)


def crowded(low: float, high: float, points: int = 61) -> np.ndarray:
    """Points just inside an interval that crowd towards both ends, where an entropy is steep."""
    return low + (high - low) * np.sin(np.linspace(1e-4, np.pi / 2 - 1e-4, points)) ** 2
