"""Generated formulas compiled by numba, with scalar versions of the helpers in `runtime`."""

from collections.abc import Callable
from typing import Any

import numba
import numpy

from derivata.verify.export import python_code, runtime

_within = numba.njit(runtime.within)


@numba.njit
def _checked(
    name: str, value: float, low: float, high: float, low_open: bool, high_open: bool, whole: bool
) -> float:
    if not _within(float(value), low, high, low_open, high_open, whole):
        raise ValueError(name + " is outside its domain")
    return float(value)


@numba.njit
def _as_tuple(first: float, second: float) -> tuple[float, float]:
    return first, second


@numba.njit
def _as_matrix(a: float, b: float, c: float, d: float) -> numpy.ndarray:
    return numpy.array(((float(a), float(b)), (float(c), float(d))))


_HELPERS = {
    "numpy": numpy,
    "checked": _checked,
    "lambert_w": numba.njit(runtime.lambert_w),
    "as_tuple": _as_tuple,
    "as_matrix": _as_matrix,
}


def jitted(source: str, name: str) -> Callable[..., Any]:
    """The function `name` that `source` defines, compiled when first called."""
    return numba.njit(python_code.define(source, name, _HELPERS))
