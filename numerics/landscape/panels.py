"""Turn a density into polynomial panels, refined about its kinks, jumps and singularities."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from derivata.numerics.errors import ConvergenceError

Density = Callable[[np.ndarray], np.ndarray]
Panels = tuple[np.ndarray, np.ndarray, np.ndarray]  # The arguments of `Cells.build`.

TERMS = 17
_NODES = chebyshev.chebpts2(TERMS)  # They include both ends, so no kink can hide beside one.
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, TERMS - 1)).T
_MEAN_OF_TERM = np.array([0 if degree % 2 else 1 / (1 - degree**2) for degree in range(TERMS)])
_EPSILON = np.finfo(float).eps
# Even at the largest discount below 1, the best policy mines far more than this.
NEGLIGIBLE = 1e-36
_MOST_OPEN_PANELS = 8192


def atoms(places: np.ndarray, masses: np.ndarray, terms: int = TERMS) -> Panels:
    return places, places, np.pad(masses[:, None], [(0, 0), (0, terms - 1)])


def join(*parts: Panels) -> Panels:
    low, high, series = (np.concatenate(column) for column in zip(*parts, strict=True))
    return low, high, series


def follow_tail(density: Density, centre: float, step: float, end: float) -> tuple[np.ndarray, Panels]:
    """Edges at centre + step 2^k out to `end`, or to where the tail no longer adds to the mean.

    A power law that outlasts the range of floats is closed by one far atom with the rest of its moment.
    """
    edges, moments = [], []
    closing = atoms(np.empty(0), np.empty(0))
    while abs(step) < abs(end - centre):
        edges.append(centre + step)
        height = float(density(np.array(edges[-1])))
        moments.append(height * step * step if np.isfinite(height) else 0.0)
        if np.isinf(end) and moments[-1] <= NEGLIGIBLE * max(moments):
            return np.array(edges), closing
        if np.isinf(end) and len(edges) > 64 and height < 1e-200:
            decay, earlier = np.log2(np.divide(moments[-33:-1:16], moments[-17::16])) / 16
            if not (decay > 1e-3 and moments[-1] * abs(decay - earlier) <= 1e-12 * sum(moments) * decay**2):
                raise ValueError(
                    "rewards must have a finite mean, and a tail that falls like r^-1.001 or faster"
                )
            return np.array(edges), atoms(
                np.array([2 * step]), np.array([moments[-1] / decay / abs(2 * step)])
            )
        step *= 2
    return np.array([*edges, end]), closing


def fit(
    density: Density, edges: np.ndarray, spread: float, mass_between: Callable[..., np.ndarray] | None = None
) -> Panels:
    """Halve panels until their series converge. `spread` is the width of the law's bulk.

    Where rounding in r hides the density's integral, as beside a singularity, `mass_between` supplies it.
    """
    low, high = edges[:-1], edges[1:]
    parents = np.full(len(low), np.inf)
    done = []
    while len(low):
        if len(low) > _MOST_OPEN_PANELS:
            raise ConvergenceError("the density of rewards is too rough or too noisy to integrate to 1e-10")
        width, reach = high - low, np.maximum(np.abs(low), np.abs(high))
        places = np.clip((low + high)[:, None] / 2 + width[:, None] / 2 * _NODES, low[:, None], high[:, None])
        heights = density(places)
        series = heights @ _TO_SERIES
        error, peak = np.abs(series[:, -3:]).max(axis=1), heights.max(axis=1)
        blur = 2 * _EPSILON * reach / width * np.ptp(heights, axis=1)
        effect = error * width * np.maximum(reach / spread, 1)  # On the mass and the mean.
        # An error that halving no longer cuts is the density's own noise.
        stalled = (error > parents / 8) & ((error <= 1e-10 * peak) | (effect <= 1e-24))
        slight = effect <= NEGLIGIBLE
        smooth = np.isfinite(peak) & ((error <= 4e-15 * peak + blur) | stalled | slight)
        narrow = ~smooth & (width <= np.maximum(64 * _EPSILON * reach, 1e-22 * spread))
        doubtful = narrow | (smooth & (blur * width > 1e-15))
        if mass_between and doubtful.any():
            series[narrow] = np.eye(TERMS)[0]
            masses = np.maximum(mass_between(low[doubtful], high[doubtful]), 0)
            series[doubtful] *= (masses / (series @ _MEAN_OF_TERM * width)[doubtful])[:, None]
        keep = (smooth | narrow) & (series @ _MEAN_OF_TERM > 0)
        done.append((low[keep], high[keep], series[keep]))
        low, high, error = (column[~(smooth | narrow)] for column in (low, high, error))
        middle = (low + high) / 2
        low, high, parents = np.append(low, middle), np.append(middle, high), np.tile(error, 2)
    return join(*done)
