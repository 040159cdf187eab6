"""Check and broadcast the arguments of the vectorised functions of the thermodynamic limit."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.validation import check_array, check_discount

Values = Any  # A float for scalar arguments, else an array of their broadcast shape.


def tabulate(prepare: Callable[..., Any], last: str | None = None, **arguments: ArrayLike) -> Values:
    """`prepare(**point)` at each point of the broadcast arguments.

    If `last` names one of them, `prepare` gets the others and returns a function of that one. It runs
    once for each distinct setting of the others, so that costly set-up is shared.
    """
    checked = {name: _checked(name, value) for name, value in arguments.items()}
    try:
        columns = dict(zip(checked, np.broadcast_arrays(*checked.values()), strict=True))
    except ValueError:
        shapes = " and ".join(f"{name} {array.shape}" for name, array in checked.items())
        raise ValueError(f"the shapes of {shapes} do not broadcast") from None
    out = np.empty(next(iter(columns.values())).shape)
    inner = columns.pop(last).ravel().tolist() if last else []
    settings = [tuple(column.flat[place].item() for column in columns.values()) for place in range(out.size)]
    for setting, places in groupby(sorted(range(out.size), key=settings.__getitem__), settings.__getitem__):
        prepared = prepare(**dict(zip(columns, setting, strict=True)))
        for place in places:
            out.flat[place] = prepared(inner[place]) if last else prepared
    return out if out.ndim else float(out)


def _checked(name: str, value: ArrayLike) -> np.ndarray:
    # An infinite return is merely out of range, and an infinite alpha is the end of learning.
    array = check_array(name, value, at_least=None if name == "v" else 0, infinite=name in ("v", "alpha"))
    if name == "discount":
        check_discount(array.max(initial=0))
    if name == "radius" and array.max(initial=0) > 1:
        raise ValueError(f"radius must lie in [0, 1], not {array.max()}")
    return array
