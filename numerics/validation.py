"""Checks of arguments. Each returns the value in a plain type, or raises ValueError naming the argument."""

import math
import numbers
import os
from typing import Any

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Seed = int | np.random.Generator


def check_real(name: str, value: Any) -> float:
    """One finite real number."""
    array = check_array(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be one number, not an array of shape {array.shape}")
    return float(array)


def check_positive(name: str, value: Any) -> float:
    """One finite number above zero."""
    return float(check_array(name, check_real(name, value), above=0))


def check_discount(value: Any, name: str = "discount") -> float:
    """One number in [0, 1)."""
    discount = check_real(name, value)
    if not 0 <= discount < 1:
        raise ValueError(f"{name} must lie in [0, 1), not {discount!r}")
    return discount


def check_count(name: str, value: Any, minimum: int = 1, maximum: int = 2**63 - 1) -> int:
    """A whole number from `minimum` to `maximum`. 1e6 is one; 2.5 and True are not."""
    if isinstance(value, np.ndarray) and not value.ndim:  # As np.load gives back a saved number.
        value = value.item()
    whole = isinstance(value, numbers.Integral) or (
        isinstance(value, numbers.Real) and math.isfinite(value) and value == math.floor(value)
    )
    if isinstance(value, bool) or not whole:
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    if value < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {value}")
    if value > maximum:
        raise ValueError(f"{name} must be at most {maximum}, not {value}")
    return int(value)


def check_seed(value: Any, name: str = "seed") -> np.uint64:
    """A key in [0, 2^64), always of one type, so that a kernel is compiled once for all seeds.

    A NumPy Generator gives the next key in its own stream.
    """
    if isinstance(value, np.random.Generator):
        return np.uint64(value.integers(2**64, dtype=np.uint64))
    return np.uint64(check_count(name, value, 0, 2**64 - 1))


def check_threads(value: Any) -> int:
    """A number of threads; None is one for each core that this process may use."""
    if value is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return check_count("threads", value, 1, 4096)


def check_array(
    name: str,
    value: ArrayLike,
    shape: tuple[int, ...] | None = None,
    *,
    above: float | None = None,
    at_least: float | None = None,
    infinite: bool = False,
) -> Floats:
    """Finite real numbers as float64, copied only if they must be converted.

    With `shape`, the array must have it, or be one number, which is broadcast as a read-only view.
    With `infinite`, only NaN is refused.
    """
    if np.ma.is_masked(value):  # Converting it would bring back the hidden entries.
        raise ValueError(f"{name} must have no masked entries")
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufO" or value is None:
            raise TypeError(f"got {value!r:.40}")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None
    if shape is not None and array.ndim and array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    if array.size:
        least, greatest = float(array.min()), float(array.max())  # Either is NaN if any entry is.
        if infinite and math.isnan(least):
            raise ValueError(f"{name} must not be NaN")
        if not infinite and not (math.isfinite(least) and math.isfinite(greatest)):
            raise ValueError(f"{name} must be finite, not {greatest if math.isfinite(least) else least}")
        if above is not None and least <= above:
            raise ValueError(f"{name} must be greater than {above:g}, not {least!r}")
        if at_least is not None and least < at_least:
            raise ValueError(f"{name} must be at least {at_least:g}, not {least!r}")
    return array if shape is None or array.shape == shape else np.broadcast_to(array, shape)


def check_memory(name: str, size: float) -> None:
    """Refuse a request for more bytes than are free. `name` is the argument, or arguments, to reduce."""
    if size > 2**24 and size > (free := psutil.virtual_memory().available):  # Asking costs a system call.
        raise ValueError(
            f"{name} too large: needs {size / 2**30:.3g} GiB of memory, and {free / 2**30:.3g} GiB is free"
        )
