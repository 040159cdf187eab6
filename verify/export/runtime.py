"""What generated formulas call. It needs NumPy alone, since exported modules carry a copy."""

from typing import Any

import numpy


def checked(
    name: str, value: Any, low: float, high: float, low_open: bool, high_open: bool, whole: bool
) -> Any:
    """`value` as an array of floats, or a ValueError that names it if it leaves its interval."""
    try:
        if numpy.iscomplexobj(value) or numpy.asarray(value).dtype.kind in "SU":
            raise TypeError
        array = numpy.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be a real number or an array of them") from None
    inside = within(array, low, high, low_open, high_open, whole)
    if not numpy.all(inside):
        span = f"{'(' if low_open else '['}{low:g}, {high:g}{')' if high_open else ']'}"
        raise ValueError(f"{name} must be {'an integer ' * whole}in {span}, not {array[~inside].flat[0]}")
    return array


def within(value: Any, low: float, high: float, low_open: bool, high_open: bool, whole: bool) -> Any:
    """Whether each value lies in the interval. NaN never does."""
    above = value > low if low_open else value >= low
    below = value < high if high_open else value <= high
    return above & below & ((value == numpy.floor(value)) | (not whole))


def lambert_w(x: Any) -> Any:
    """The w > 0 with w exp(w) = x > 0. From log(1 + x), Newton's method on w + log w needs five steps."""
    w = numpy.log1p(x)
    for _ in range(6):
        w = w / (1 + w) * (1 + numpy.log(x / w))
    return w


def as_tuple(*entries: Any) -> Any:
    """Several results, each with the shape of all the arguments."""
    return tuple(entry.copy()[()] for entry in numpy.broadcast_arrays(*entries))


def as_matrix(*entries: Any) -> Any:
    """Four entries, row by row, as a 2 x 2 matrix in the last two axes."""
    stacked = numpy.stack(numpy.broadcast_arrays(*entries), axis=-1)
    return stacked.reshape(*stacked.shape[:-1], 2, 2)


def dirichlet_shares(alpha: Any) -> Any:
    """Positive weights along the last axis, as shares of their total, and that total."""
    weights = checked("alpha", alpha, 0, numpy.inf, True, True, False)
    if weights.ndim == 0 or weights.shape[-1] == 0:
        raise ValueError("alpha must be a vector of weights, or an array of such vectors")
    largest = weights.max(axis=-1, keepdims=True)
    total = (weights / largest).sum(axis=-1, keepdims=True)
    with numpy.errstate(over="ignore"):  # An infinite total leaves a covariance of 0, as it should.
        return weights / largest / total, total * largest
