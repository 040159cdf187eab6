"""Functions of random variables as nested tuples, which travel to any worker and run on arrays."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from scipy import special

# A float, ("variable", index), or (operation, *arguments).
Program = float | tuple[Any, ...]


def _folded(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: reduce(operation, arguments)


def _compared(relation: Callable[..., Any]) -> Callable[..., Any]:
    """Truth is 1 or 0, and stays NaN where a side is NaN, so that a failure is never read as false."""
    return lambda left, right: np.where(np.isnan(left) | np.isnan(right), np.nan, relation(left, right))


def _piecewise(*arguments: Any) -> Any:
    result: Any = np.nan
    for value, condition in zip(arguments[-2::-2], arguments[::-2], strict=True):
        result = np.where(condition == 1, value, np.where(condition == 0, result, np.nan))
    return result


def _power(base: Any, exponent: Any) -> Any:
    if np.ndim(exponent) == 0 and exponent in range(2, 9):  # Products are many times faster than pow.
        return reduce(np.multiply, [base] * int(exponent))
    return np.power(base, exponent)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "Add": _folded(np.add),
    "Mul": _folded(np.multiply),
    "Pow": _power,
    "Max": _folded(np.maximum),
    "Min": _folded(np.minimum),
    "And": _folded(np.minimum),
    "Or": _folded(np.maximum),
    "Not": lambda truth: 1 - truth,
    "StrictLessThan": _compared(np.less),
    "LessThan": _compared(np.less_equal),
    "StrictGreaterThan": _compared(np.greater),
    "GreaterThan": _compared(np.greater_equal),
    "Equality": _compared(np.equal),
    "Unequality": _compared(np.not_equal),
    "Piecewise": _piecewise,
    "Heaviside": np.heaviside,
    "Abs": np.abs,
    "ceiling": np.ceil,
    "frac": lambda x: np.mod(x, 1),
    "Mod": np.mod,
    "sinc": lambda x: np.sinc(x / np.pi),
    "sech": lambda x: 1 / np.cosh(x),
    "loggamma": special.loggamma,
    **{name: getattr(special, name) for name in ("erf", "erfc", "erfinv", "gamma")},
    **{name: getattr(np, name) for name in ("exp", "log", "sign", "floor", "sin", "cos", "tan", "atan2")},
    **{
        name: getattr(np, name) for name in ("sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "atanh")
    },
}


def run(program: Program, variables: Sequence[np.ndarray]) -> np.ndarray:
    """The program's values. Overflow and invalid operations show as infinities and NaN."""

    def value(node: Program) -> Any:
        if not isinstance(node, tuple):
            return np.float64(node)
        if node[0] == "variable":
            return variables[node[1]]
        return OPERATIONS[node[0]](*map(value, node[1:]))

    with np.errstate(all="ignore"):
        return np.asarray(value(program))
