"""The numbers that entries are made of.

A rational is an `fmpq`, a complex rational a `Gaussian`, and any other constant a ball. What cannot be
worked out, such as an integrand, is a `Term`. A `Dual` carries derivatives. All mix under + - * and /.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from flint import acb, fmpq

from derivata.verify.judge.enclose import Undefined, Unsupported, compile_tree, show
from derivata.verify.judge.enclose.operand import Operand

Number: TypeAlias = Any  # fmpq | Gaussian | acb | Term | Dual
Array: TypeAlias = np.ndarray  # Of numbers, always with two axes.
Quantity: TypeAlias = Any  # Number | Array

ZERO, ONE = fmpq(0), fmpq(1)
BITS = 192


class NotLinear(Unsupported):
    """An equation is not linear in the unknowns that were chosen."""


class NeedsSymbols(Unsupported):
    """The rules of differentiation do not reach here, so the derivative is left to the evaluator."""


class _Operand(Operand):
    __slots__ = ()

    @staticmethod
    def _inverse(number: Number) -> Number:
        return reciprocal(number)


@dataclass(frozen=True, slots=True)
class Gaussian(_Operand):
    """A complex number with rational parts that is not real."""

    real: fmpq
    imag: fmpq

    def __add__(self, other: Number) -> Number:
        if type(other) is Gaussian:
            return gaussian(self.real + other.real, self.imag + other.imag)
        if isinstance(other, fmpq | int):
            return Gaussian(self.real + other, self.imag)
        return other + (as_ball(self) if isinstance(other, acb) else self)

    def __mul__(self, other: Number) -> Number:
        if type(other) is Gaussian:
            a, b, c, d = self.real, self.imag, other.real, other.imag
            return gaussian(a * c - b * d, a * d + b * c)
        if isinstance(other, fmpq | int):
            return gaussian(self.real * other, self.imag * other)
        return other * (as_ball(self) if isinstance(other, acb) else self)


IMAGINARY_UNIT = Gaussian(ZERO, ONE)


def gaussian(real: fmpq, imag: fmpq) -> Number:
    return Gaussian(real, imag) if imag else real


class Ball(sp.AtomicExpr):
    """A constant that is known by an enclosure alone, such as an eigenvalue."""

    is_commutative = True
    value: acb

    def __new__(cls, value: acb) -> "Ball":
        made = sp.AtomicExpr.__new__(cls)
        made.value = value
        return made

    def _hashable_content(self) -> tuple[int]:
        return (id(self.value),)  # Two constants may share an enclosure and still differ.

    def as_node(self, evaluator: Any) -> Callable[[Any], acb]:
        return lambda scope: self.value

    def _sympystr(self, printer: Any) -> str:
        return show(self.value)


@dataclass(frozen=True, slots=True)
class Term(_Operand):
    """A scalar expression that is left to the evaluator."""

    expr: sp.Expr

    def __add__(self, other: Number) -> Number:
        if isinstance(other, Dual | np.ndarray):
            return other + self if type(other) is Dual else NotImplemented
        return self if is_zero(other) else from_sympy(self.expr + to_sympy(other))

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, Dual | np.ndarray):
            return other * self if type(other) is Dual else NotImplemented
        return from_sympy(self.expr * to_sympy(other))


@dataclass(frozen=True)
class Variation:
    """One act of differentiation. A later one nests around an earlier one."""

    linear: bool = False  # Whether the dependence must be affine, so that the slopes describe all of it.
    is_complex: bool = False  # Whether the variable is complex, so that the body must be holomorphic.
    order: int = field(default_factory=count().__next__)


@dataclass(slots=True)
class Dual(_Operand):
    """A value with its derivatives in the directions of one variation."""

    value: Number
    slopes: dict[Hashable, Number]
    variation: Variation

    def chained(self, value: Number, slope: Number) -> "Dual":
        """A function of this number, from the function's value and its derivative."""
        if self.variation.linear:
            raise NotLinear
        return Dual(value, {key: slope * each for key, each in self.slopes.items()}, self.variation)

    def __add__(self, other: Number) -> Number:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if type(other) is not Dual or other.variation.order < self.variation.order:
            return Dual(self.value + other, self.slopes, self.variation)
        if other.variation is not self.variation:
            return other + self
        slopes = dict(self.slopes)
        for key, slope in other.slopes.items():
            slopes[key] = slopes[key] + slope if key in slopes else slope
        return Dual(self.value + other.value, slopes, self.variation)

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if type(other) is not Dual or other.variation.order < self.variation.order:
            if is_zero(other):
                return ZERO
            return Dual(self.value * other, {k: s * other for k, s in self.slopes.items()}, self.variation)
        if other.variation is not self.variation:
            return other * self
        return self.chained(self.value * other.value, other.value) + other.chained(ZERO, self.value)


def split(number: Number, variation: Variation) -> tuple[Number, dict[Hashable, Number]]:
    """The value and the slopes, for a variation that no later one encloses."""
    if type(number) is Dual and number.variation is variation:
        return number.value, number.slopes
    return number, {}


def outermost(numbers: Any) -> Variation | None:
    variations = [number.variation for number in numbers if type(number) is Dual]
    return max(variations, key=lambda variation: variation.order, default=None)


def primal(number: Number) -> Number:
    while type(number) is Dual:
        number = number.value
    return number


def is_exact(number: Number) -> bool:
    return type(number) in (fmpq, Gaussian)


def is_zero(number: Number) -> bool:
    """Whether it is the exact number zero."""
    return not number if isinstance(number, fmpq | int) else False


def is_open(number: Number) -> bool:
    """Whether it holds a symbol or an operator, so that arithmetic alone gives it no value."""
    number = primal(number)
    return type(number) is Term and bool(
        number.expr.free_symbols or number.expr.has(sp.Integral, sp.Sum, sp.Product, sp.Limit, sp.Subs)
    )


def reciprocal(number: Number) -> Number:
    if is_zero(number):
        raise Undefined("a division by zero")
    if type(number) is Gaussian:
        size = number.real**2 + number.imag**2
        return Gaussian(number.real / size, -number.imag / size)
    if type(number) is Term:
        return from_sympy(1 / number.expr)
    if type(number) is Dual:
        inverse = reciprocal(number.value)
        return number.chained(inverse, -inverse * inverse)
    return ONE / number


def to_sympy(number: Number) -> sp.Expr:
    if isinstance(number, fmpq | int):
        return sp.Rational(int(number.numerator), int(number.denominator))
    if type(number) is Gaussian:
        return to_sympy(number.real) + sp.I * to_sympy(number.imag)
    if type(number) is Dual:
        raise NeedsSymbols("a derivative passes into an operator")
    return number.expr if type(number) is Term else Ball(number)


def from_sympy(expr: sp.Expr) -> Number:
    if expr.is_Rational:
        return fmpq(expr.p, expr.q)
    if expr.is_Add or expr.is_Mul or expr is sp.I:
        real, rest = expr.as_coeff_Add()
        imag, unit = rest.as_coeff_Mul()
        if unit is sp.I and real.is_Rational and imag.is_Rational:
            return Gaussian(from_sympy(real), from_sympy(imag))
    return expr.value if isinstance(expr, Ball) else Term(expr)


def as_ball(number: Number) -> acb:
    """An enclosure of a constant."""
    if type(number) is Gaussian:
        return acb(number.real, number.imag)
    if type(number) is Dual or is_open(number):
        raise Unsupported("a number is needed where there is a variable")
    return acb(compile_tree(number.expr)({}) if type(number) is Term else number)


def sign(number: Number) -> int:
    """The sign of a real constant, where that is certain."""
    number = primal(number)
    if type(number) is not fmpq:
        ball = as_ball(number)
        if ball.is_finite() and not ball.imag.contains(0):
            raise Undefined("a number that is not real is compared with another")
        number = ball.real
        if not (ball.imag.is_zero() and (number.is_zero() or number > 0 or number < 0)):
            raise Unsupported("two numbers are too close to be compared")
    return int(number > 0) - int(number < 0)


def whole(number: Number) -> int:
    """An index, a size or a count."""
    if type(number) is not fmpq:
        raise Unsupported("an index or a size is not a plain number")
    if number.q != 1:
        raise Undefined("an index or a size is not an integer")
    return int(number.p)


def array(rows: Any) -> Array:
    return np.array(rows, dtype=object)


def entries(quantity: Quantity) -> list[Number]:
    return list(quantity.flat) if isinstance(quantity, np.ndarray) else [quantity]


def each_entry(function: Callable[[Number], Number], quantity: Quantity) -> Quantity:
    if isinstance(quantity, np.ndarray):
        return array([[function(entry) for entry in row] for row in quantity])
    return function(quantity)
