"""Real ranges kept by their ends, which may be infinite. On a wide range they lose far less than a ball."""

from collections.abc import Callable, Sequence

from flint import acb, arb

from derivata.verify.judge.enclose.definitions import BRANCHES, DEFINITIONS, exp, log, whole
from derivata.verify.judge.enclose.extended import Extended, bounds_of, is_plain
from derivata.verify.judge.enclose.functions import Function
from derivata.verify.judge.enclose.values import UNKNOWN, Indeterminate, Number, Unsupported, ball
from derivata.verify.judge.work import spend

INFINITY, _ZERO = arb.pos_inf(), arb(0)
_FAR = arb(2**50)  # Beyond this, Arb's exponential is no longer sharp.

# Increasing functions, with their limits at minus and plus infinity.
_INCREASING: dict[str, tuple[float, float]] = {
    "exp": (0, float("inf")),
    "sinh": (float("-inf"), float("inf")),
    "asinh": (float("-inf"), float("inf")),
    "tanh": (-1, 1),
    "erf": (-1, 1),
    "atan": (-1.5708, 1.5708),
}


class Interval(Extended):
    __slots__ = ("high", "low")

    def __init__(self, low: arb, high: arb) -> None:
        """The ends are rounded outwards."""
        spend(6)
        self.low = low.lower() if low.is_finite() else -INFINITY
        self.high = high.upper() if high.is_finite() else INFINITY

    @staticmethod
    def of(x: Number) -> "Interval":
        if type(x) is Interval:
            return x
        if not (is_plain(x) or type(x) is int):
            raise Unsupported("operators are nested in a way that no bound is known for")
        z = acb(x)
        if not (z.imag.is_zero() and z.is_finite()):
            raise Indeterminate("a range is not known to be real")
        return Interval(z.real, z.real)

    def plus(self, other: Number) -> Number:
        other = Interval.of(other)
        return Interval(self.low + other.low, self.high + other.high)

    def times(self, other: Number) -> Number:
        other = Interval.of(other)
        spend(8)
        if self.low >= 0 and other.low >= 0 and self.high > 0 and other.high > 0:
            return Interval(self.low * other.low, self.high * other.high)
        lows, highs = [], []
        for a in (self.low, self.high):
            for b in (other.low, other.high):
                product = _ZERO if a.is_zero() or b.is_zero() else a * b
                finite = product.is_finite()
                lows.append(product.lower() if finite else product)
                highs.append(product.upper() if finite else product)
        return Interval(min(lows), max(highs))

    def reciprocal(self) -> Number:
        if self.high <= 0 and self.low < 0:
            return -(-self).reciprocal()
        if self.low < 0:
            return Interval(-INFINITY, INFINITY)
        return Interval(1 / self.high if self.high.is_finite() else _ZERO, 1 / self.low)

    def __pow__(self, count: int) -> Number:
        if count < 0:
            return (self**-count).reciprocal()
        x = self if count % 2 else self.absolute()
        return Interval(x.low**count, x.high**count) if count else Interval.of(1)

    def apply(self, function: Function, arguments: Sequence[Number]) -> Number:
        name = function.name
        if name in ("Max", "Min"):
            pick, ranges = max if name == "Max" else min, list(map(Interval.of, arguments))
            return Interval(pick(x.low for x in ranges), pick(x.high for x in ranges))
        if name == "frac" and not self.high - self.low < 1:
            return Interval(_ZERO, arb(1))
        if name in BRANCHES or name in ("sec", "csc", "cot", "sech", "csch", "coth"):
            return DEFINITIONS[name](*arguments)
        if name == "Pow":
            return _power(*arguments)
        if name == "log":
            return self._log()
        if name in _INCREASING:
            return self._increasing(function, *_INCREASING[name])
        if name == "cosh":
            return self.absolute()._increasing(function, 1, float("inf"))
        if name == "erfc":
            return (-self)._increasing(lambda x: function(-x), 0, 2)
        if name in ("sin", "cos", "sin_pi", "cos_pi") and not self.high - self.low < 7:
            return Interval(arb(-1), arb(1))
        return Interval.of(function(*map(bounds_of, arguments)))

    def _increasing(self, function: Callable[[acb], Number], least: float, most: float) -> "Interval":
        def at(end: arb) -> arb:
            return ball(function(acb(end))).real

        low = arb(least) if self.low < -_FAR else at(min(self.low, _FAR))
        return Interval(low, arb(most) if self.high > _FAR else at(max(self.high, -_FAR)))

    def _log(self) -> "Interval":
        if self.low < 0:
            raise Indeterminate("a range is not known to be real")
        return Interval(self.low.log(), self.high.log())

    def bounds(self) -> acb:
        return acb(self.low.union(self.high)) if self.low.is_finite() and self.high.is_finite() else UNKNOWN

    def sign(self) -> int | None:
        return 1 if self.low > 0 else -1 if self.high < 0 else None

    def is_real(self) -> bool:
        return True

    def real_part(self) -> Number:
        return self

    conjugate = real_part

    def somewhere_in(self, values: acb) -> Number:
        return Interval.of(values)

    def absolute(self) -> "Interval":
        return Interval(max(self.low, -self.high, _ZERO), max(self.high, -self.low))

    def either(self, options: Sequence[Number]) -> Number:
        ranges = list(map(Interval.of, options))
        return Interval(min(x.low for x in ranges), max(x.high for x in ranges))


def _power(base: Number, exponent: Number) -> Number:
    if (count := whole(exponent)) is not None:
        return base**count
    return exp(Interval.of(log(base)) * exponent)
