"""The values of a formula at points."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import mpmath as mp
import sympy as sp

from derivata.derivations.formula import Formula
from derivata.verify.judge.search.points import contains

# Symbol names to exact values: ints, Fractions, SymPy numbers, or strings such as "0.9" and "1/3".
# A name that the formula lacks is still passed to the reference, and shown in a witness.
Point = Mapping[str, Any]

# `implied(expr, **point)` is a number that follows from a formula, such as its average or its minimum.
Implied = Callable[..., Any]


def formula_at(formula: Formula, point: Point) -> sp.Expr:
    """The exact value of a formula at a point of its domain."""
    values = {symbol: sp.Rational(point[symbol.name]) for symbol in formula.domains}
    for symbol, value in values.items():
        if not contains(formula.domains[symbol], value):
            raise ValueError(f"{symbol} = {value} is outside {formula.domains[symbol]}")
    return formula.expr.xreplace(values).doit()


def predicted(formula: Formula, implied: Implied | None, point: Point, digits: int) -> list[Any]:
    """The formula's entries at a point, or what it implies there. What is not finite is NaN."""
    with mp.workdps(digits):
        if implied:
            return [
                mp.mpf(implied(formula.expr, **{name: as_mpf(sp.Rational(x)) for name, x in point.items()}))
            ]
        numbers = [entry.evalf(digits, maxn=10 * digits) for entry in entries(formula_at(formula, point))]
        return [mp.mpmathify(number) if number.is_finite else mp.nan for number in numbers]


@lru_cache(maxsize=128)
def evaluator(expr: sp.Expr, module: str = "mpmath") -> Callable[..., Any]:
    """`expr` as a function of keyword arguments, of which it takes those that it needs.

    With the module "math", a rational function with integer coefficients is exact on Fractions.
    """
    symbols = sorted(expr.free_symbols, key=str)
    function = sp.lambdify(symbols, expr, module, docstring_limit=0)
    return lambda **values: function(*(values[symbol.name] for symbol in symbols))


def as_mpf(value: sp.Rational) -> mp.mpf:
    return mp.mpf(value.p) / value.q


def arguments(point: Point, convert: Callable[[sp.Rational], Any]) -> dict[str, Any]:
    """A point with its ints as they are, and the rest converted."""
    return {
        name: value if isinstance(value, int) else convert(sp.Rational(value))
        for name, value in point.items()
    }


def entries(value: Any) -> list[Any]:
    """The entries of a scalar, a sequence or a matrix, row by row."""
    if isinstance(value, list | tuple | sp.MatrixBase | mp.matrix):
        return [entry for item in value for entry in entries(item)]
    return [value]


def labels(point: Point) -> dict[str, str]:
    return {name: str(value) for name, value in point.items()}
