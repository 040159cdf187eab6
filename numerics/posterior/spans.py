"""Ranges of vectors: adding a constant to V only shifts Q, so the solvers measure V by its span."""

from derivata.numerics.compiled import kernel
from derivata.numerics.validation import Floats


@kernel
def limits(x: Floats) -> tuple[float, float]:
    """The least and the greatest entry."""
    low = high = x[0]
    for i in range(len(x)):
        low, high = min(low, x[i]), max(high, x[i])
    return low, high


@kernel
def limits_of_change(new: Floats, old: Floats) -> tuple[float, float]:
    """The least and the greatest entry of new - old."""
    low = high = new[0] - old[0]
    for i in range(len(new)):
        low, high = min(low, new[i] - old[i]), max(high, new[i] - old[i])
    return low, high


@kernel
def centre(source: Floats, out: Floats) -> float:
    """Write `source` less the middle of its range, and return that middle."""
    low, high = limits(source)
    middle = 0.5 * (low + high)
    for i in range(len(out)):
        out[i] = source[i] - middle
    return middle
