"""Numbers that say more than a value, and pass through the evaluator as values do.

A `Jet` carries derivatives, a `Continuation` a bound off the real line, an `Expansion` the behaviour at
infinity, and an `Interval` a range that may be unbounded. To each of them a plain ball is a constant.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from flint import acb, fmpq

from derivata.verify.judge.enclose import elementary
from derivata.verify.judge.enclose.operand import Operand
from derivata.verify.judge.enclose.values import (
    ONE,
    Indeterminate,
    Number,
    Unsupported,
    ball,
    is_real,
    is_zero,
    real,
)


class Extended(Operand):
    """In an operation, the number of higher `rank` takes the other for a coefficient."""

    __slots__ = ()
    rank = 1

    @abstractmethod
    def plus(self, other: Number) -> Number: ...

    @abstractmethod
    def times(self, other: Number) -> Number: ...

    @abstractmethod
    def reciprocal(self) -> Number: ...

    @abstractmethod
    def apply(self, function: Any, arguments: Sequence[Number]) -> Number:
        """A `functions.Function` of arguments among which this one has the highest rank."""

    @abstractmethod
    def bounds(self) -> acb:
        """A ball that holds its values; not finite if they are unbounded."""

    @abstractmethod
    def is_real(self) -> bool: ...

    @abstractmethod
    def real_part(self) -> Number: ...

    @abstractmethod
    def conjugate(self) -> Number: ...

    def sign(self) -> int | None:
        """The sign that it keeps throughout, if it is real and shown to keep one."""
        return sign_of(self.bounds()) or None if self.is_real() else None

    def whole_part(self) -> Number | None:
        """A part of it that varies, yet is known to be an integer."""
        return None

    def somewhere_in(self, values: acb) -> Number:
        """A number of this kind of which nothing is known but that it varies within the ball."""
        raise Indeterminate("a kink or a jump may lie here")

    def absolute(self) -> Number:
        """The size of a real number whose sign is not known."""
        raise Indeterminate("a kink may lie here")

    def either(self, options: Sequence[Number]) -> Number:
        """What is one option here and another there, as this number's sign changes."""
        total = options[0]
        for option in options[1:]:
            total = total + (option - total) * self.somewhere_in(acb(0).union(acb(1)))
        return total

    def _leads(self, other: Number) -> bool:
        if type(other) is type(self) or not isinstance(other, Extended):
            return self.rank >= getattr(other, "rank", 0)
        if other.rank == self.rank:
            raise Unsupported("operators are nested in a way that no bound is known for")
        return self.rank > other.rank

    def __add__(self, other: Number) -> Number:
        return self.plus(other) if self._leads(other) else other.plus(self)

    def __mul__(self, other: Number) -> Number:
        return self.times(other) if self._leads(other) else other.times(self)

    @staticmethod
    def _inverse(number: Number) -> Number:
        return reciprocal(number)

    def __pow__(self, count: int) -> Number:
        if count < 0:
            return self.reciprocal() ** -count
        if count < 2:
            return self if count else ONE
        half = self ** (count // 2)
        return half * half * self if count % 2 else half * half


def is_plain(x: Number) -> bool:
    return type(x) is acb or type(x) is fmpq


def leader(numbers: Iterable[Number]) -> Extended | None:
    """The one of highest rank, or None if all are plain values."""
    found = None
    for x in numbers:
        if not is_plain(x) and (found is None or not found._leads(x)):
            found = x
    return found


def reciprocal(x: Number) -> Number:
    if type(x) is int:
        x = fmpq(x)
    return elementary.reciprocal(x) if is_plain(x) else x.reciprocal()


def integer_power(x: Number, count: int) -> Number:
    if is_plain(x):
        return elementary.integer_power(x, count)
    if abs(count) > 2**64:
        raise Unsupported("an exponent is too large")
    return x**count


def bounds_of(x: Number) -> acb:
    return ball(x) if is_plain(x) else x.bounds()


def stays_real(x: Number) -> bool:
    return is_real(x) if is_plain(x) else x.is_real()


def vanishes(x: Number) -> bool:
    return is_plain(x) and is_zero(x)


def sign_of(x: Number) -> int | None:
    if not is_plain(x):
        return x.sign()
    part = real(x)
    return 1 if part > 0 else -1 if part < 0 else 0 if is_zero(x) else None
