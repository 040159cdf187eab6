"""Limits, from the leading behaviour of each part of a term. A sign that matters is shown on the region."""

from dataclasses import dataclass, replace
from functools import reduce

import sympy as sp

from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_continuous, is_defined, is_holomorphic
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    ZERO,
    F,
    OutOfScope,
    Term,
    calls,
    depends,
    head,
    power,
    replaced,
    sqrt,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive
from derivata.verify.judge.prove.terms.rational import atoms, cancelled, fraction, summands

PI = sp.pi
# The limits at -oo and +oo.
_ENDS = {
    "atan": (-PI / 2, PI / 2),
    "tanh": (-ONE, ONE),
    "erf": (-ONE, ONE),
    "Si": (-PI / 2, PI / 2),
    "sinc": (ZERO, ZERO),
    "erfc": (2 * ONE, None),
    "Ei": (ZERO, None),
    "Ci": (None, ZERO),
    "fresnels": (-HALF, HALF),
    "fresnelc": (-HALF, HALF),
}
_LIKE_THE_ARGUMENT = ("sin", "sinh", "tanh", "atan", "asin", "atanh", "asinh")
_AS_EXPONENTIALS = {
    "sinh": lambda u: (F.exp(u) - F.exp(-u)) / 2,
    "cosh": lambda u: (F.exp(u) + F.exp(-u)) / 2,
}


@dataclass(frozen=True)
class Leading:
    """(factor + o(1)) * x**power * log(x)**logs * exp(rate). A factor of None is only bounded."""

    factor: Term | None
    power: Term = ZERO
    logs: Term = ZERO
    rate: Term = ZERO

    def times(self, other: "Leading") -> "Leading":
        pair = (self.factor, other.factor)
        factor = ZERO if 0 in pair else None if None in pair else sp.Mul(*pair)
        return Leading(factor, self.power + other.power, self.logs + other.logs, self.rate + other.rate)


def limit(term: Term, x: sp.Symbol, end: Term, way: int, at: Region) -> Term:
    """The limit as a real x comes to `end` from above (way 1) or below (-1). It may be oo or -oo."""
    far, line = at.with_variable("real") if x not in at.kinds else at.without(x).with_variable("real")
    position = sp.sign(end) * far if end.is_infinite else end + way / far
    beyond = line.assuming(Positive(far - 1))
    return _Expansion(far, beyond).limit(simplified(replaced(term, {x: position}), beyond))


def value_at_end(term: Term, x: sp.Symbol, end: Term, way: int, inside: Region, at: Region) -> Term:
    """The limit at an end of the open range `inside`. `at` is the region of the other symbols."""
    if not end.is_infinite:
        lows, highs = inside.limits(x)
        others = (
            [Positive(high - x) for high, _ in highs] if way > 0 else [Positive(x - low) for low, _ in lows]
        )
        closed = Region(
            {**at.kinds, x: "real"}, at.box, [*at.hypotheses, Nonnegative(way * (x - end)), *others]
        )
        if is_continuous(term, {x}, closed):
            return replaced(term, {x: end})
    spare, line = at.with_variable("real")
    return limit(replaced(term, {x: spare}), spare, end, way, line)


class _Expansion:
    def __init__(self, x: sp.Symbol, at: Region) -> None:
        self._x, self._at = x, at

    def limit(self, term: Term) -> Term:
        logarithms = {call: self._logarithm(call) for call in calls(term, "log") if depends(call, self._x)}
        outer = {atom: logarithms.get(atom, atom) for atom in atoms(term)}
        found = self._limit_of(self._leading(cancelled(replaced(term, outer)) if logarithms else term))
        if found is None or not (found.is_infinite or is_defined(found, self._at)):
            raise OutOfScope("a limit is not known")
        return found

    def _logarithm(self, call: Term) -> Term:
        inner = self._leading(call.args[0])
        if (
            inner.factor is None
            or inner.logs != 0
            or not self._at.off_cut(inner.factor)
            or call.args[0] == self._x
        ):
            return call
        steady = F.log(inner.factor) + inner.power * F.log(self._x) + inner.rate
        return call if steady == F.log(1) else steady + F.vanishing(call)

    def _limit_of(self, found: Leading) -> Term | None:
        growth = self._compare(found, Leading(ONE))
        if growth < 0:
            return ZERO
        if growth == 0 or found.factor is None:
            return found.factor
        return (
            sp.oo if self._at.positive(found.factor) else -sp.oo if self._at.positive(-found.factor) else None
        )

    def _sign(self, term: Term) -> int:
        term = cancelled(term)
        if term == 0 or self._at.positive(term) or self._at.positive(-term):
            return 0 if term == 0 else 1 if self._at.positive(term) else -1
        raise OutOfScope("two scales are not ordered")

    def _compare(self, one: Leading, other: Leading) -> int:
        if (gap := cancelled(one.rate - other.rate)) != 0:
            lead = self._leading(gap)
            if lead.factor is None or lead.factor == 0 or self._compare(lead, Leading(ONE, logs=ONE)) <= 0:
                raise OutOfScope("two scales are not ordered")
            return self._sign(lead.factor)
        return self._sign(one.power - other.power) or self._sign(one.logs - other.logs)

    def _leading(self, term: Term) -> Leading:
        if not depends(term, self._x):
            return Leading(term)
        if term == self._x:
            return Leading(ONE, ONE)
        if term.is_Mul:
            return reduce(Leading.times, map(self._leading, term.args))
        if term.is_Pow or (head(term) == "power" and not depends(term.args[1], self._x)):
            return self._raised(self._leading(term.args[0]), term.args[1])
        if not term.is_Add:
            return self._of_call(term)
        found = reduce(self._plus, map(self._leading, term.args))
        top, bottom = fraction(term)
        if found.factor == 0 and top != term and bottom != 1:
            return self._leading(top).times(self._raised(self._leading(bottom), -ONE))
        return found

    def _plus(self, one: Leading, other: Leading) -> Leading:
        if order := self._compare(one, other):
            return one if order > 0 else other
        if one.factor is None or other.factor is None:
            return replace(one, factor=None)
        return replace(one, factor=simplified(cancelled(one.factor + other.factor), self._at))

    def _raised(self, base: Leading, exponent: Term) -> Leading:
        real, imaginary = self._at.parts(exponent)
        scale = Leading(None, base.power * real, base.logs * real, base.rate * real)
        if base.factor is not None and (self._at.nonzero if exponent.is_Integer else self._at.off_cut)(
            base.factor
        ):
            steady = imaginary == 0 or (base.power, base.logs, base.rate) == (0, 0, 0)
            return replace(scale, factor=power(base.factor, exponent) if steady else None)
        if not self._at.positive(exponent):
            raise OutOfScope("a divisor may vanish")
        return replace(scale, factor=ZERO if base.factor == 0 else None)

    def _exponential(self, exponent: Term) -> Leading:
        found = Leading(ONE)
        for part in summands(exponent):
            if not depends(count := part / F.log(self._x), self._x):
                found = found.times(self._raised(Leading(ONE, ONE), count))
            elif self._compare(lead := self._leading(part), Leading(ONE)) <= 0:
                value = self._limit_of(lead)
                found = found.times(Leading(None if value is None else F.exp(value)))
            else:
                real, imaginary = self._at.parts(part)
                found = found.times(Leading(ONE if imaginary == 0 else None, rate=real))
        return found

    def _is_level(self, name: str, u: Term) -> bool:
        """Whether the argument of Si or sinc runs along a horizontal line, where a sine stays bounded."""
        return name in ("Si", "sinc") and not depends(self._at.parts(u)[1], self._x)

    def _of_call(self, call: Term) -> Leading:
        name, at, u = head(call), self._at, call.args[-1]
        if name == "vanishing" or call == F.log(self._x):
            return Leading(ZERO) if name == "vanishing" else Leading(ONE, logs=ONE)
        if name == "exp":
            return self._exponential(u)
        if name == "power" and at.positive(call.args[0]):
            return self._exponential(u * F.log(call.args[0]))
        if any(depends(arg, self._x) for arg in call.args[:-1]):
            raise OutOfScope("a parameter varies")
        inner = self._leading(u)
        end = self._limit_of(inner)
        if name == "log" and end == 1:
            return self._leading(u - 1)
        if name == "log" and (other := self._logarithm(call)) != call:
            return self._leading(other)
        if end == 0 and name in _LIKE_THE_ARGUMENT:
            return inner
        if end is not None and not end.is_infinite:
            value = call.func(*call.args[:-1], end)
            if is_holomorphic(value, at) or name == "Abs":
                return Leading(simplified(value, at))
        elif name in _AS_EXPONENTIALS:
            return self._leading(_AS_EXPONENTIALS[name](u))
        elif name in ("sin", "cos") and at.real(u):
            return Leading(None)
        elif end is not None and (at.real(u) or name in ("erf", "erfc") or self._is_level(name, u)):
            if (value := _ENDS.get(name, (None, None))[int(end is sp.oo)]) is not None:
                return Leading(value)
            if end is sp.oo and name == "erfc":
                return self._leading(simplified(F.exp(-(u**2)), at) / (sqrt(PI) * u))
            if end is sp.oo and name == "uppergamma":
                return self._leading(F.exp(-u) * power(u, call.args[0] - 1))
        raise OutOfScope(f"the limit of {name} is not known")
