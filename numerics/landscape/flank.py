"""One side of an entropy curve, from its peak up to an extreme policy."""

import math
from typing import NamedTuple

import numpy as np

from derivata.numerics.errors import ConvergenceError
from derivata.numerics.landscape.cells import Cells
from derivata.numerics.landscape.extremes import Extreme
from derivata.numerics.landscape.saddle import minimise


class Saddle(NamedTuple):
    """The entropy at a return, the multiplier phi, and D = 1 - gamma + gamma mu; the slope is -phi D."""

    entropy: float
    phi: float
    denominator: float


class Flank:
    """The entropy for returns above `peak`. The other side is the flank of the mirrored law."""

    def __init__(self, end: Extreme, peak: float) -> None:
        self.end, self.span = end, max(end.value - peak, 0.0)
        self._on_shell = len(end.mined) == 2
        self._table = label_states(end.mined, end.skipped)
        self._offset = self._threshold_offset() if self._on_shell else 0.0

    def solve(self, v: float) -> Saddle:
        end = self.end
        gap = (end.value - v) + end.remainder
        if gap < 0:
            return Saddle(-math.inf, math.inf, end.denominator)
        # Near the end omega grows with phi; taking that part out keeps the search well conditioned.
        offset = self._offset if gap < 1e-3 * self.span else 0.0
        guess = 1 / (math.sqrt(gap) * math.sqrt(self.span) or self.span or 1.0)
        problem = (end.discount * v, offset, gap * end.denominator, guess, self._on_shell)
        entropy, phi, unmined = solve_saddle(self._table, end.mined[0].series, *problem)
        return Saddle(entropy, phi, end.denominator - end.discount * unmined)

    def _threshold_offset(self) -> float:
        """The w for which the extreme policy's two thresholds are gamma v - w and gamma v + w."""
        centre, mined, skipped = self.end.discount * self.end.value, self.end.mined, self.end.skipped
        least = max(centre - mined[0].lowest, skipped[1].highest - centre)
        most = min(centre - skipped[0].highest, mined[1].lowest - centre)
        return min(max(0.0, least), most)


def label_states(mined: tuple[Cells, ...], skipped: tuple[Cells, ...]) -> np.ndarray:
    """All cells in one table, each followed by its sign and its family."""
    families = (1.0, -1.0) if len(mined) == 2 else (0.0,)
    return np.vstack(
        [
            np.hstack([part.table, np.tile([sign, family], (len(part.table), 1))])
            for sign, parts in ((1.0, mined), (-1.0, skipped))
            for family, part in zip(families, parts, strict=True)
        ]
    )


def solve_saddle(*problem: object) -> tuple[float, float, float]:
    """`saddle.minimise`, raising where that gives NaN."""
    entropy, phi, unmined = minimise(*problem)
    if not math.isfinite(entropy):
        raise ConvergenceError("the saddle point of the entropy was not found")
    return entropy, phi, unmined
