"""The distributional fixed point Q = r + discount * (a Dirichlet mean of maxima of Q), on a grid."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from derivata.numerics.errors import ConvergenceError
from derivata.numerics.meanfield.dirichlet_mean import DirichletMean, tail_sums
from derivata.numerics.meanfield.rewards import RewardLaw
from derivata.numerics.validation import Floats

MAX_ACTIONS = 10_000  # The maximum multiplies the rounding error in a tail by the number of actions.
TOLERANCE = 2e-4

_MAX_CELLS = 50_000
_MAX_WORK = 4_000_000  # Cells times iterations, on one grid.

# Each iteration multiplies the upper tail by the number of actions, rounding error included, so a tail
# this thin is removed. Successive grids remove different amounts, so the effect shows in their distance.
_THIN_TAILS = (1e-12, 1e-13)
_FAR_TAIL_BELOW = 1.0  # The concentration below which the whole tail is kept instead.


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
    # Rows that are nearly certain pass a far tail on undiluted, and the best path draws on it.
    far_tail = concentration < _FAR_TAIL_BELOW and actions > 1
    spacing, margin, headroom = 1 / 16, 1.0, 0.0
    thin = (0.0, 0.0) if far_tail else _THIN_TAILS
    start: FixedPoint | None = None
    grids: list[FixedPoint] = []
    while (high - low + 2 * margin + headroom) / spacing < _MAX_CELLS:
        # An atom at the top sits midway between points at every spacing, so its error shows in full.
        steps = np.arange(
            math.floor((low - high - margin) / spacing), math.ceil((margin + headroom) / spacing)
        )
        points = high + (steps + 0.5) * spacing
        # More tail is slow to reach the bulk, so a run from the last law could stop before it did.
        narrow, widening = start, far_tail and not grids
        fine = start = settle(
            actions, discount, concentration, law, points, None if widening else start, tol, thin[0]
        )
        if fine.spill > tol / 10:
            margin *= 2
            continue
        if widening and (narrow is None or _distance(narrow, fine) > tol / 10):
            headroom += max(2.0, headroom / 2)
            continue
        grids.append(fine)
        if len(grids) > 1 and _distance(grids[-2], fine) < tol:
            return fine
        if len(grids) > 2 and (limit := _first_order_limit(grids[-3], grids[-2], fine, tol)):
            return limit
        spacing, thin = spacing / 2, thin[::-1]
    if start is not None and start.spill > tol / 10:
        raise ConvergenceError(f"the limit law's tails are too long for {_MAX_CELLS:,} cells; raise tol")
    raise ConvergenceError(f"the limit law needs over {_MAX_CELLS:,} cells for tol = {tol:g}; raise tol")


def _first_order_limit(
    coarse: FixedPoint, middle: FixedPoint, fine: FixedPoint, tol: float
) -> FixedPoint | None:
    """The limit of grids whose error is plainly in proportion to the spacing h, and otherwise None.

    It is so when V is nearly certain, as under an atom at the top of the rewards. Detail of width w < h
    bends that line by about w^2 / h, so the root of bend times step measures what may still be hidden.
    """

    def extended(one: FixedPoint, other: FixedPoint) -> FixedPoint:
        return replace(other, value_mean=2 * other.value_mean - one.value_mean)

    limit = extended(middle, fine)
    bend = _distance(extended(coarse, middle), limit)
    return limit if bend * max(bend, _distance(middle, fine)) < tol**2 else None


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

    With `thin` 0 no tail is removed, and sums are taken directly so that rounding stays relative.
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
    pace, rise = 1.0, 0.0
    if start is not None:
        q_masses, var = share(start.points, start.q_masses, points[0], spacing, cells), start.var
    for step in range(_MAX_WORK // cells):
        # The grid is stretched by the little that gives X the variance it is known to have.
        centred = points - q_masses @ points
        stretched = centred * math.sqrt(var / (q_masses @ centred**2 - grouping))
        with np.errstate(divide="ignore"):
            log_below = actions * np.log1p(-np.minimum(tail_sums(q_masses)[1:], 1))
        value_masses = np.diff(np.expm1(log_below), prepend=-1, append=0)
        value_masses *= 1 - pinned[1]
        value_masses += share(*np.atleast_1d(*pinned), stretched[0], stretched[1] - stretched[0], cells)
        value_mean = float(value_masses @ stretched)
        mean_masses = dirichlet_mean(value_masses) if thin else dirichlet_mean.with_far_tail(value_masses)
        now = FixedPoint(stretched, q_masses, value_masses, mean_masses, var, value_mean, spill)
        if last is not None:
            if spill > tol or _distance(last, now) < pace * settled:
                return now
            # A peak narrower than a cell can hop between two cells for ever. Shorter steps calm it.
            rise, before = value_mean - last.value_mean, rise
            if step > 8 and rise * before < -0.5 * before**2:
                pace = max(pace / 2, 1 / 64)
        last = now
        value_var = max(float(value_masses @ (stretched - value_mean) ** 2 - grouping), 0.0)
        var += pace * (1 + discount**2 * value_var / (concentration + 1) - var)
        future = discount * (stretched - mean_masses @ stretched)
        future_masses = share(future, mean_masses, -cells * spacing, spacing, 2 * cells + 1)
        if thin:
            total = fft.irfft(reward_transform * fft.rfft(future_masses, length), length)
        else:
            total = np.convolve(reward_masses, future_masses)
        above = np.maximum(tail_sums(total) - thin, 0)
        spill = float(total[:cells].sum() * points[0] ** 2 + actions * above[2 * cells] * points[-1] ** 2)
        q_masses = (1 - pace) * q_masses - pace * np.diff(above[cells + 1 : 2 * cells], prepend=1, append=0)
    raise ConvergenceError(f"the limit law did not settle to tol = {tol:g} on {cells:,} cells; raise tol")


def share(places: Floats, masses: Floats, origin: float, spacing: float, count: int) -> Floats:
    """Share each mass between the two nearest of `count` evenly spaced points, keeping its mean."""
    position = np.clip((places - origin) / spacing, 0, count - 1)
    left = np.minimum(position.astype(np.int64), count - 2)
    right_masses = masses * (position - left)
    shared = np.bincount(left, masses - right_masses, count) + np.bincount(left + 1, right_masses, count)
    return np.asarray(shared, np.float64)
