"""Arithmetic and the common functions, on complex numbers and arrays."""

import cmath
import math
from collections.abc import Callable, Sequence
from functools import reduce

import mpmath
import numpy as np

from derivata.verify.document.screen.calculus import NoValue, Value, magnitude

_CANCELLED = 1e-7  # A sum this small beside its terms is what rounding and differences leave of zero.


class ShapeError(NoValue):
    """The shapes do not fit, so the kinds of some symbols have been misread."""


def is_array(value: Value) -> bool:
    return isinstance(value, np.ndarray)


def whole(value: Value) -> int:
    if is_array(value) or not abs(value) < 1e6 or abs(value - round(value.real)) > 1e-9:
        raise NoValue("an integer is needed")
    return round(value.real)


def total(terms: Sequence[Value]) -> Value:
    if np.ndarray not in map(type, terms):
        result = sum(terms)
        return 0.0 if abs(result) < _CANCELLED * max(map(abs, terms), default=0) else result
    shapes = {each.shape if is_array(each) else () for each in terms if is_array(each) or each != 0}
    if len(shapes) > 1:
        raise ShapeError("unlike shapes are added")
    result = sum(terms)
    return 0 * result if magnitude(result) < _CANCELLED * max(map(magnitude, terms)) else result


def product(left: Value, right: Value) -> Value:
    if not (is_array(left) and is_array(right)):
        return left * right
    if left.shape[1] != right.shape[0]:
        raise ShapeError("the factors do not fit")
    result = left @ right
    return result.item() if result.size == 1 else result


def quotient(top: Value, bottom: Value) -> Value:
    if is_array(bottom):
        raise ShapeError("a matrix divides")
    return top / bottom


def power(base: Value, exponent: Value) -> Value:
    if is_array(exponent):
        raise ShapeError("the exponent is a matrix")
    if is_array(base):
        if exponent == round(exponent.real):
            return np.linalg.matrix_power(_square(base), whole(exponent))
        return _of_matrix(lambda values: values**exponent, base)
    return _on_axis(base) ** (round(exponent.real) if exponent == round(exponent.real) else exponent)


def _on_axis(value: Value) -> complex:
    """A real number with no negative zero to put it on the other side of a cut."""
    if is_array(value):
        raise ShapeError("a function of numbers is applied to a matrix")
    return complex(value.real, value.imag + 0.0)


def _square(value: Value) -> np.ndarray:
    if not is_array(value) or value.shape[0] != value.shape[1]:
        raise ShapeError("a square matrix is needed")
    return value


def _array(value: Value) -> np.ndarray:
    if not is_array(value):
        raise ShapeError("a vector or a matrix is needed")
    return value


def _of_matrix(function: Callable[[np.ndarray], np.ndarray], matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eig(_square(matrix).astype(complex))
    if np.linalg.cond(vectors) > 1e6:
        raise NoValue("the matrix has too few eigenvectors")
    return vectors * function(values) @ np.linalg.inv(vectors)


def _dot(left: Value, right: Value) -> Value:
    if _array(left).shape != _array(right).shape:
        raise ShapeError("the vectors do not fit")
    return (left * right).sum().item()


def _norm(value: Value, order: Value = 2) -> float:
    if not is_array(value):
        return abs(value)
    if order == "fro" or 1 in value.shape:
        return float(np.linalg.norm(value.ravel(), 2 if order == "fro" else order.real))
    return float(np.linalg.norm(value, order.real))


def _entry(matrix: Value, row: Value, column: Value = 1) -> Value:
    if min(whole(row), whole(column)) < 1:
        raise NoValue("the index is out of range")
    return _array(matrix)[whole(row) - 1, whole(column) - 1].item()


def _diagonal(*values: Value) -> np.ndarray:
    if len(values) > 1:
        return np.diag(values)
    return np.diag(values[0].ravel()) if 1 in _array(values[0]).shape else np.diag(values[0])[:, None]


def _scalar(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: function(*map(_on_axis, values))


def _real(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: function(*[_on_axis(value).real for value in values])


def _wave(function: Callable[[complex], complex]) -> Callable[..., Value]:
    return lambda value: 0.0 if abs(result := function(_on_axis(value))) < 1e-13 else result


FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{
        name: _scalar(getattr(cmath, name))
        for name in [
            "sqrt",
            "log",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "asin",
            "acos",
            "atan",
            "asinh",
            "acosh",
            "atanh",
        ]
    },
    **{
        name: _scalar(getattr(mpmath.fp, name))
        for name in ["sec", "csc", "cot", "sech", "coth", "gamma", "binomial", "beta", "digamma"]
    },
    **{name: _real(getattr(math, name)) for name in ("erf", "erfc", "floor")},
    "sin": _wave(cmath.sin),
    "cos": _wave(cmath.cos),
    "exp": lambda value: _of_matrix(np.exp, value) if is_array(value) else cmath.exp(value),
    "factorial": _real(lambda value: math.gamma(value + 1)),
    "ceiling": _real(math.ceil),
    "sign": _real(lambda value: (value > 0) - (value < 0)),
    "Max": _real(lambda *values: max(values)),
    "Min": _real(lambda *values: min(values)),
    "Abs": _scalar(abs),
    "arg": _scalar(cmath.phase),
    "re": lambda value: value.real,
    "im": lambda value: value.imag,
    "conjugate": lambda value: value.conjugate(),
    "root": lambda value, order: power(value, 1 / order),
    "real_root": lambda value, order: power(value, 1 / order),
    "KroneckerDelta": lambda one, other: float(one == other),
    "transpose": lambda value: value.T if is_array(value) else value,
    "adjoint": lambda value: value.conjugate().T if is_array(value) else value.conjugate(),
    "det": lambda value: np.linalg.det(_square(value)).item(),
    "trace": lambda value: np.trace(_square(value)).item() if is_array(value) else value,
    "eye": lambda size: np.eye(whole(size)),
    "ones": lambda rows, columns: np.ones((whole(rows), whole(columns))),
    "kron": lambda left, right: np.kron(_array(left), _array(right)),
    "hadamard_product": lambda left, right: _array(left) * _array(right),
    "cross": lambda left, right: np.cross(_array(left), _array(right), axis=0),
    "dot": _dot,
    "norm": _norm,
    "Entry": _entry,
    "diag": _diagonal,
}


def multiplied(factors: Sequence[Value]) -> Value:
    return reduce(product, factors, 1) if np.ndarray in map(type, factors) else math.prod(factors)
