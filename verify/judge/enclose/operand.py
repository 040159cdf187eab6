"""The operators that follow from adding, multiplying and inverting."""

from abc import ABC, abstractmethod

from derivata.verify.judge.enclose.values import ONE, Number


class Operand(ABC):
    """A kind of number whose sums and products commute, and which mixes with rationals."""

    __slots__ = ()

    @abstractmethod
    def __add__(self, other: Number) -> Number: ...

    @abstractmethod
    def __mul__(self, other: Number) -> Number: ...

    @staticmethod
    @abstractmethod
    def _inverse(number: Number) -> Number:
        """The reciprocal of any number that it mixes with."""

    def __radd__(self, other: Number) -> Number:
        return self.__add__(other)

    def __rmul__(self, other: Number) -> Number:
        return self.__mul__(other)

    def __neg__(self) -> Number:
        return self * -ONE

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __truediv__(self, other: Number) -> Number:
        return self * self._inverse(other)

    def __rtruediv__(self, other: Number) -> Number:
        return self._inverse(self) * other
