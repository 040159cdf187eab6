"""Monomials in a variable t that tends to infinity: powers, logarithms, exponentials and waves.

A monomial is exp(growth + i phase). Both parts are sums of multiples of scales, and a scale is itself a
positive monomial that tends to infinity: t^a is exp(a log t), and 2^t is exp(t log 2). The multiples are
kept as rationals times units, so that 4^t / 2^(2t) is exactly 1. Every bound here needs t >= 16.
"""

from collections.abc import Iterable, Mapping
from functools import cmp_to_key
from typing import TypeAlias
from weakref import WeakValueDictionary

from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.costs import spend_on_elementary
from derivata.verify.judge.enclose.values import ONE, ZERO, Indeterminate, Value, between, disc
from derivata.verify.judge.work import remembered, spend

EARLIEST = 16  # From here on log log log t is positive.


class Constant:
    """A real number known by a ball. It equals no other, however alike their balls."""

    __slots__ = ("value",)

    def __init__(self, value: arb) -> None:
        self.value = value


Unit: TypeAlias = int | str | Constant  # 1 stands for itself, a larger integer for its logarithm.
Exponent: TypeAlias = Mapping[tuple["Monomial", Unit], fmpq]
PI = "pi"


def unit_value(unit: Unit) -> Value:
    if isinstance(unit, Constant):
        return acb(unit.value)
    return acb.pi() if unit == PI else ONE if unit == 1 else acb(unit).log()


class Monomial:
    """Made by `monomial` alone, so that equal ones are one object."""

    __slots__ = ("__weakref__", "growth", "phase", "size")

    def __init__(self, growth: Exponent, phase: Exponent) -> None:
        self.growth, self.phase = growth, phase
        self.size = monomial(growth) if phase else self  # Its absolute value.

    def __mul__(self, other: "Monomial") -> "Monomial":
        return _product(self, other)

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return _product(self, _inverse(other))

    def __pow__(self, power: fmpq | int) -> "Monomial":
        return monomial(_scaled(self.growth, power), _scaled(self.phase, power))

    def conjugate(self) -> "Monomial":
        return monomial(self.growth, _scaled(self.phase, -1)) if self.phase else self

    def multiples(self) -> dict["Monomial", Value]:
        """The complex multiple of each scale in its logarithm."""
        found: dict[Monomial, Value] = {}
        for exponent, way in ((self.growth, ONE), (self.phase, acb(0, 1))):
            for (scale, unit), share in exponent.items():
                found[scale] = found.get(scale, ZERO) + share * unit_value(unit) * way
        return found

    def at(self, t: fmpq) -> acb:
        if self is _INNERMOST:
            return acb(t).log().log().log()
        if self is T:
            return acb(t)
        spend_on_elementary(5 + 4 * len(self.growth))
        with ctx.extraprec(20):
            return sum((c * scale.at(t) for scale, c in self.multiples().items()), acb(0)).exp()


_made: WeakValueDictionary[tuple, Monomial] = WeakValueDictionary()


def monomial(growth: Exponent, phase: Exponent | None = None) -> Monomial:
    parts = [{key: share for key, share in part.items() if share != 0} for part in (growth, phase or {})]
    label = tuple(frozenset((key, int(q.p), int(q.q)) for key, q in part.items()) for part in parts)
    if (found := _made.get(label)) is None:
        found = _made[label] = Monomial(*parts)
    return found


def _scaled(exponent: Exponent, factor: fmpq | int) -> Exponent:
    return {key: share * factor for key, share in exponent.items()}


def added(parts: Iterable[tuple[tuple[Monomial, Unit], fmpq]]) -> Exponent:
    total: dict[tuple[Monomial, Unit], fmpq] = {}
    for key, share in parts:
        total[key] = total.get(key, ZERO) + share
    return total


@remembered
def _product(one: Monomial, other: Monomial) -> Monomial:
    spend(50)
    growth = added([*one.growth.items(), *other.growth.items()])
    return monomial(growth, added([*one.phase.items(), *other.phase.items()]))


@remembered
def _inverse(m: Monomial) -> Monomial:
    return m**-1


UNITY = monomial({})
_INNERMOST = Monomial({}, {})  # log log log t, which is a scale but no monomial.
LOG_LOG = monomial({(_INNERMOST, 1): ONE})
LOG = monomial({(LOG_LOG, 1): ONE})
T = monomial({(LOG, 1): ONE})


def logarithm(m: Monomial) -> dict[Monomial, Value]:
    """The terms of log m, for a positive monomial."""
    terms = m.multiples()
    if _INNERMOST in terms:
        raise Indeterminate("logarithms are nested too deeply")
    return terms


@remembered
def on_integers(m: Monomial) -> Monomial:
    """The same at whole t, with its frequency brought into (-pi, pi]."""
    turns = m.phase.get((T, PI), ZERO)
    return monomial(m.growth, {**m.phase, (T, PI): turns - 2 * ((turns - 1) / 2).ceil()})


def _compare_scales(one: Monomial, other: Monomial) -> int:
    if _INNERMOST in (one, other):
        return (other is _INNERMOST) - (one is _INNERMOST)
    if (found := trend(one / other)) is None:
        raise Indeterminate("two rates of growth cannot be told apart")
    return found


@remembered
def _ranked(m: Monomial, bits: int) -> list[tuple[Monomial, arb]]:
    """The scales of its size, fastest first, with their multiples."""
    spend(20)
    multiples = m.size.multiples()
    return [(s, acb(multiples[s]).real) for s in sorted(multiples, key=cmp_to_key(_compare_scales))[::-1]]


def trend(m: Monomial) -> int | None:
    """1 if its size tends to infinity, -1 if to zero, 0 if it is 1, and None if balls cannot tell."""
    if m.size is UNITY:
        return 0
    multiple = _ranked(m.size, ctx.prec)[0][1]
    return 1 if multiple > 0 else -1 if multiple < 0 else None


@remembered
def compare(one: Monomial, other: Monomial) -> int:
    """The order of two sizes, for sorting. No bound rests on it."""
    return 0 if one is other else trend(one / other) or 0


def supremum(m: Monomial, start: fmpq) -> arb:
    """An upper bound on the size from `start` on, which is not finite if none is found."""
    return arb(1) if m.size is UNITY else _supremum(m.size, int(start.p), int(start.q), ctx.prec)


@remembered
def _supremum(m: Monomial, top: int, bottom: int, bits: int) -> arb:
    spend_on_elementary(60)
    start = fmpq(top, bottom)
    (fastest, rate), *slower = _ranked(m, bits)
    if not rate < 0:
        return arb.pos_inf()
    least, constant = _infimum(fastest, start), arb(0)
    rising = [(scale, multiple) for scale, multiple in slower if not multiple <= 0]
    for scale, multiple in slower:
        constant += multiple * _infimum(scale, start) if multiple <= 0 else 0
    if len(rising) == 1 and list(fastest.growth) == [(rising[0][0], 1)]:
        # s^c exp(rate s) has its one peak at s = -c/rate.
        c = rising[0][1].upper() / fastest.growth[rising[0][0], 1]
        peak = least.max(-c / rate.upper())
        return _exp_above(constant + c * peak.log() + rate.upper() * peak)
    for scale, multiple in rising:
        # log(s)/s is at most 1/e.
        ratio = (
            supremum(LOG_LOG / fastest, start) * 0.37
            if scale is _INNERMOST
            else supremum(scale / fastest, start)
        )
        rate = rate + multiple.upper() * ratio
    return _exp_above(constant + rate * least) if rate < 0 else arb.pos_inf()


def _infimum(scale: Monomial, start: fmpq) -> arb:
    if scale in (T, LOG, LOG_LOG, _INNERMOST):
        return scale.at(start).real.lower()
    largest = supremum(_inverse(scale), start)
    return (1 / largest).lower() if largest.is_finite() else arb(0)


def _exp_above(x: arb) -> arb:
    return x.upper().max(arb(-(2**60))).exp().upper() if x.is_finite() else arb.pos_inf()


def values_of(m: Monomial, start: fmpq) -> acb:
    """A ball that holds its values from `start` on."""
    if m is UNITY:
        return acb(1)
    size = supremum(m, start)
    return disc(size) if m.phase else between(0, size)
