"""The returns of all 2^N policies. Each is two look-ups, one for each half of the states."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derivata.numerics.compiled import kernel
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.validation import check_array, check_memory, check_threads
from derivata.numerics.workers import spread

MOST_STATES = 30
_LOW_BITS = 15


def all_returns(landscape: Landscape, threads: int | None = None) -> NDArray[np.float64]:
    """The return of every policy. Entry p belongs to the policy that mines state i if bit i of p is set."""
    (low_totals, low_mined), (high_totals, high_mined) = _halves(landscape)
    check_memory("landscape", 8 * 2**landscape.states)
    returns = np.empty((len(high_totals), len(low_totals)))

    def work(rows: range) -> Iterator[None]:
        for row in rows:
            scales = landscape.scales[high_mined[row] :]
            yield _fill(returns[row], low_totals, low_mined, high_totals[row], scales)

    spread(work, len(returns), threads)
    return returns.ravel()


def return_histogram(landscape: Landscape, edges: ArrayLike, threads: int | None = None) -> NDArray[np.int64]:
    """The counts of `numpy.histogram(all_returns(landscape), edges)`, without storing the returns."""
    bounds = check_array("edges", edges).copy()
    if bounds.ndim != 1 or len(bounds) < 2 or (np.diff(bounds) <= 0).any():
        raise ValueError("edges must be an increasing vector of two numbers or more")
    bounds[-1] = np.nextafter(bounds[-1], np.inf)  # The last bin includes its right edge.
    (low_totals, low_mined), (high_totals, high_mined) = _halves(landscape)
    groups = [np.sort(low_totals[low_mined == mined]) for mined in range(low_mined.max() + 1)]
    totals, ends = np.concatenate(groups), np.cumsum([len(group) for group in groups])
    tallies = np.zeros((check_threads(threads), len(bounds) + 1), np.int64)

    def work(rows: range) -> Iterator[None]:
        for row in rows:
            scales = landscape.scales[high_mined[row] :]
            yield _tally(tallies[rows.start], bounds, totals, ends, high_totals[row], scales)

    spread(work, len(high_totals), len(tallies))
    return tallies.sum(axis=0)[1:-1]


def _halves(landscape: Landscape) -> list[tuple[np.ndarray, np.ndarray]]:
    """The total reward and the size of every subset of the first states, and of the rest."""
    if landscape.states > MOST_STATES:
        raise ValueError(f"landscape must have at most {MOST_STATES} states, not {landscape.states}")
    halves = []
    for rewards in np.split(landscape.rewards, [_LOW_BITS]):
        totals, mined = np.zeros(1), np.zeros(1, np.uint8)
        for reward in rewards:
            totals, mined = np.append(totals, totals + reward), np.append(mined, mined + 1)
        halves.append((totals, mined))
    return halves


@kernel
def _fill(out: np.ndarray, totals: np.ndarray, mined: np.ndarray, rest: float, scales: np.ndarray) -> None:
    for policy in range(len(out)):
        out[policy] = (totals[policy] + rest) * scales[mined[policy]]


@kernel
def _tally(
    tally: np.ndarray,
    bounds: np.ndarray,
    totals: np.ndarray,
    ends: np.ndarray,
    rest: float,
    scales: np.ndarray,
) -> None:
    """Returns rise within a group of sorted totals, so each bin takes one run, found by bisection."""
    first = 0
    for mined, end in enumerate(ends):
        while first < end:
            slot = np.searchsorted(bounds, (totals[first] + rest) * scales[mined], side="right")
            inside, outside = first, end
            while slot < len(bounds) and outside - inside > 1:
                middle = (inside + outside) // 2
                if (totals[middle] + rest) * scales[mined] < bounds[slot]:
                    inside = middle
                else:
                    outside = middle
            tally[slot] += outside - first
            first = outside
