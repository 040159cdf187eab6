"""Ranges of vectors: adding a constant to V only shifts Q, so the solvers measure V by its span."""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import extremes, larger, smaller
from derivata.numerics.lanes import WIDTH, broadcast, count_from, load_some, where
from derivata.numerics.validation import Floats


@kernel(_nrt=False)
def limits_of_change(new: Floats, old: Floats) -> tuple[float, float]:
    """The least and the greatest entry of new - old. Entries that `old` lacks count as 0."""
    low, high = broadcast(np.inf), broadcast(-np.inf)
    for at in range(0, len(new), WIDTH):
        change, inside = load_some(new, at) - load_some(old, at), count_from(at) < len(new)
        low, high = smaller(low, where(inside, change, np.inf)), larger(high, where(inside, change, -np.inf))
    return extremes(low, high)


@kernel(_nrt=False)
def limits(x: Floats) -> tuple[float, float]:
    """The least and the greatest entry."""
    return limits_of_change(x, x[:0])


@kernel(_nrt=False)
def centre(source: Floats, out: Floats) -> float:
    """Write `source` less the middle of its range, and return that middle."""
    low, high = limits(source)
    middle = 0.5 * (low + high)
    for i in range(len(out)):
        out[i] = source[i] - middle
    return middle
