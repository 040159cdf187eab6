"""The distributional fixed point Q = r + discount * (a Dirichlet mean of maxima of Q), on a grid."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from derivata.numerics.errors import ConvergenceError
from derivata.numerics.meanfield.dirichlet_mean import DirichletMean
from derivata.numerics.meanfield.rewards import RewardLaw
from derivata.numerics.validation import Floats

MAX_ACTIONS = 10_000  # The maximum multiplies the rounding error in a tail by the number of actions.
TOLERANCE = 2e-4

_MAX_CELLS = 50_000
_MAX_WORK = 1_000_000  # Cells times iterations, on one grid.

# Each iteration multiplies the upper tail by the number of actions, rounding error included, so a tail
# this thin is removed. Successive grids remove different amounts, so the effect shows in their distance.
_THIN_TAILS = (1e-12, 1e-13)


@dataclass(frozen=True)
class FixedPoint:
    """Histograms about `points` of X = Q - E Q, of its maximum V and of the Dirichlet mean M of V.

    The unit is the rewards' standard deviation.
    """

    points: Floats
    q_masses: Floats
    value_masses: Floats
    mean_masses: Floats
    var: float  # Of X.
    value_mean: float
    spill: float  # The second moment that V loses off the ends of the grid.


def solve_fixed_point(
    actions: int, discount: float, concentration: float, law: RewardLaw, tol: float
) -> FixedPoint:
    """Widen the grid until nothing spills, and halve it until two spacings agree to `tol`."""
    low, high = law.span(actions, tol / 20)
    spacing, margin, thin = 1 / 16, 1.0, _THIN_TAILS
    start: FixedPoint | None = None
    coarse: FixedPoint | None = None
    while (high - low + 2 * margin) / spacing < _MAX_CELLS:
        # An atom at the top sits midway between points at every spacing, so its error shows in full.
        steps = np.arange(math.floor((low - high - margin) / spacing), math.ceil(margin / spacing))
        points = high + (steps + 0.5) * spacing
        fine = start = settle(actions, discount, concentration, law, points, start, tol, thin[0])
        if fine.spill > tol / 10:
            margin *= 2
        elif coarse is not None and _distance(coarse, fine) < tol:
            return fine
        else:
            coarse, spacing, thin = fine, spacing / 2, thin[::-1]
    if start is not None and start.spill > tol / 10:
        raise ConvergenceError(f"the limit law's tails are too long for {_MAX_CELLS:,} cells; raise tol")
    raise ConvergenceError(f"the limit law needs over {_MAX_CELLS:,} cells for tol = {tol:g}; raise tol")


def _distance(one: FixedPoint, other: FixedPoint) -> float:
    scale = max(abs(one.value_mean), math.sqrt(one.var))
    return max(abs(one.value_mean - other.value_mean) / scale, abs(one.var - other.var) / one.var)


def settle(
    actions: int,
    discount: float,
    concentration: float,
    law: RewardLaw,
    points: Floats,
    start: FixedPoint | None,
    tol: float,
    thin: float = _THIN_TAILS[0],
    pinned: tuple[float, float] = (0.0, 0.0),
) -> FixedPoint:
    """Iterate on one grid. Each law is centred, which removes the one mode as slow as the discount.

    `pinned` is a value of V, and the share of the states that are held at it.
    """
    cells, spacing = points.size, points[1] - points[0]
    grouping = spacing**2 / 12  # Sheppard's correction: what grouping into cells adds to a variance.
    dirichlet_mean = DirichletMean(cells, concentration)
    reward_masses = law.masses(points)
    length = fft.next_fast_len(3 * cells, real=True)
    reward_transform = fft.rfft(reward_masses, length)

    settled = tol / 50 * (1 - discount / (1 + concentration))
    q_masses, var, spill, last = reward_masses, 1.0, 0.0, None
    if start is not None:
        q_masses, var = share(start.points, start.q_masses, points[0], spacing, cells), start.var
    for _ in range(_MAX_WORK // cells):
        # The grid is stretched by the little that gives X the variance it is known to have.
        centred = points - q_masses @ points
        stretched = centred * math.sqrt(var / (q_masses @ centred**2 - grouping))
        value_masses = np.diff(np.cumsum(q_masses)[:-1] ** actions, prepend=0, append=1)
        value_masses *= 1 - pinned[1]
        value_masses += share(*np.atleast_1d(*pinned), stretched[0], stretched[1] - stretched[0], cells)
        value_mean = float(value_masses @ stretched)
        mean_masses = dirichlet_mean(value_masses)
        now = FixedPoint(stretched, q_masses, value_masses, mean_masses, var, value_mean, spill)
        if last is not None and (spill > tol or _distance(last, now) < settled):
            return now
        last = now
        value_var = max(float(value_masses @ (stretched - value_mean) ** 2 - grouping), 0.0)
        var = 1 + discount**2 * value_var / (concentration + 1)
        future = discount * (stretched - mean_masses @ stretched)
        future_masses = share(future, mean_masses, -cells * spacing, spacing, 2 * cells + 1)
        total = fft.irfft(reward_transform * fft.rfft(future_masses, length), length)
        above = np.maximum(np.cumsum(total[::-1])[::-1] - thin, 0)
        spill = float(total[:cells].sum() * points[0] ** 2 + actions * above[2 * cells] * points[-1] ** 2)
        q_masses = -np.diff(above[cells + 1 : 2 * cells], prepend=1, append=0)
    raise ConvergenceError(f"the limit law did not settle to tol = {tol:g} on {cells:,} cells; raise tol")


def share(places: Floats, masses: Floats, origin: float, spacing: float, count: int) -> Floats:
    """Share each mass between the two nearest of `count` evenly spaced points, keeping its mean."""
    position = np.clip((places - origin) / spacing, 0, count - 1)
    left = np.minimum(position.astype(np.int64), count - 2)
    right_masses = masses * (position - left)
    shared = np.bincount(left, masses - right_masses, count) + np.bincount(left + 1, right_masses, count)
    return np.asarray(shared, np.float64)
