"""Asymptotic expansions with a proved remainder, which hold for every t from a given start.

    t = large_variable(64, length=4)
    found = node(scope | {x: t})    # an Expansion, or a plain value if x plays no part

The evaluator raises `Indeterminate` where a later start or more terms may help.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key

from flint import acb, fmpq

from derivata.verify.judge.enclose.costs import spend_on_arithmetic
from derivata.verify.judge.enclose.expansions.monomials import (
    UNITY,
    Monomial,
    T,
    compare,
    on_integers,
    trend,
    values_of,
)
from derivata.verify.judge.enclose.extended import Extended, is_plain
from derivata.verify.judge.enclose.functions import Function, call
from derivata.verify.judge.enclose.taylor import Jet
from derivata.verify.judge.enclose.values import (
    ONE,
    UNKNOWN,
    ZERO,
    Indeterminate,
    Number,
    Undefined,
    Unsettled,
    Unsupported,
    Value,
    ball,
    between,
    is_real,
    is_zero,
)

Term = tuple[Monomial, Value]
_MOST_TERMS = 80
_BY_SIZE = cmp_to_key(compare)


@dataclass(frozen=True, eq=False)
class Ray:
    """The values of t from `start`, at least 16, on; the whole ones alone if `is_integer`.

    Expansions on it keep `length` orders of size. `rules` applies functions to them.
    """

    start: fmpq
    length: int
    is_integer: bool
    rules: Callable[["Expansion", Function, Sequence[Number]], Number]

    def variable(self) -> "Expansion":
        return Expansion(self, {T: ONE}, None, True)

    def lifted(self, x: Number) -> "Expansion":
        if not is_plain(x):
            return x
        return self.sum([(UNITY, x)], [], is_real(x))

    def sum(self, terms: Iterable[Term], rests: Iterable[Term], real: bool) -> "Expansion":
        """The sum of constants times monomials, and of `rests`, whose coefficients vary in their balls."""
        merged: dict[Monomial, Value] = {}
        for m, c in terms:
            m = on_integers(m) if self.is_integer and m.phase else m
            merged[m] = merged[m] + c if m in merged else c
        if real:
            merged |= {m: acb(c.real) for m, c in merged.items() if type(c) is acb and not m.phase}
        merged = {m: c for m, c in merged.items() if not is_zero(c)}
        rests = [(m, c) for m, c in rests if not is_zero(c)]
        spend_on_arithmetic(20 + 7 * len(merged) + 7 * len(rests))
        sizes = sorted(dict.fromkeys(m.size for m in merged), key=_BY_SIZE, reverse=True)
        count = self.length
        while count and sum(m.size in sizes[:count] for m in merged) > _MOST_TERMS:
            count -= 1
        order = max([m.size for m, _ in rests] + sizes[count:][:1], key=_BY_SIZE, default=None)
        kept = [size for size in sizes[:count] if order is None or compare(size, order) >= 0]
        if not all(ball(c).is_finite() for c in merged.values()):
            raise Indeterminate("a coefficient of an expansion has no bound")
        found = {m: c for size in kept for m, c in merged.items() if m.size is size}
        if order is None:
            return Expansion(self, found, None, real)
        rests += [term for term in merged.items() if term[0] not in found]
        spread = sum((c * values_of(m / order, self.start) for m, c in rests), acb(0))
        if not spread.is_finite():
            kind = Unsettled if all(ball(c).is_finite() for _, c in rests) else Indeterminate
            raise kind("the remainder of an expansion has no bound")
        return Expansion(self, found, (order, acb(spread.real) if real else spread), real)


class Expansion(Extended):
    """Constant multiples of monomials, the largest first, plus `rest`: a size times what varies in a ball.

    If it is `real`, so is the rest, and its waves come in conjugate pairs.
    """

    __slots__ = ("ray", "real", "rest", "terms")

    def __init__(
        self, ray: Ray, terms: dict[Monomial, Value], rest: tuple[Monomial, acb] | None, real: bool
    ) -> None:
        self.ray, self.terms, self.rest, self.real = ray, terms, rest, real

    @property
    def rests(self) -> list[Term]:
        return [] if self.rest is None else [self.rest]

    @property
    def leading(self) -> Monomial:
        """The size of its largest part; 1 if it is zero."""
        return next(iter(self.terms)).size if self.terms else self.rest[0] if self.rest else UNITY

    @property
    def is_whole(self) -> bool:
        """Whether it is an integer plus an integer times t, at whole t."""
        exact = all(m in (T, UNITY) and type(c) is fmpq and c.q == 1 for m, c in self.terms.items())
        return self.ray.is_integer and exact and self.rest is None

    def whole_part(self) -> Number | None:
        parts = [(m, c) for m, c in self.terms.items() if m in (T, T * T) and type(c) is fmpq and c.q == 1]
        return self.ray.sum(parts, [], True) if parts and self.ray.is_integer else None

    def constant(self) -> Value | None:
        """Its value, if that does not depend on t."""
        return self.terms.get(UNITY, ZERO) if self.rest is None and self.terms.keys() <= {UNITY} else None

    def _like(self, other: Number) -> "Expansion":
        other = self.ray.lifted(fmpq(other) if type(other) is int else other)
        if other.ray is not self.ray:
            raise Unsupported("two variables tend to their limits at once")
        return other

    def plus(self, other: Number) -> Number:
        other = self._like(other)
        terms = [*self.terms.items(), *other.terms.items()]
        return self.ray.sum(terms, self.rests + other.rests, self.real and other.real)

    def times(self, other: Number) -> Number:
        other = self._like(other)
        spend_on_arithmetic(2 * (len(self.terms) + 1) * (len(other.terms) + 1))
        terms = [(m * n, c * d) for m, c in self.terms.items() for n, d in other.terms.items()]
        rests = [(m * n, c * d) for m, c in self.rests for n, d in [*other.terms.items(), *other.rests]]
        rests += [(m * n, c * d) for m, c in self.terms.items() for n, d in other.rests]
        return self.ray.sum(terms, rests, self.real and other.real)

    def scaled(self, factor: Monomial) -> "Expansion":
        terms, rests = ([(m * factor, c) for m, c in part] for part in (self.terms.items(), self.rests))
        return self.ray.sum(terms, rests, self.real and not factor.phase)

    def declared(self, real: bool) -> "Expansion":
        """The same, for a caller that knows whether it is real."""
        return self.real_part() if real else self

    def reciprocal(self) -> Number:
        if not self.terms and self.rest is None:
            raise Undefined("there is a division by zero")
        return call("Pow", self, -ONE)

    def __pow__(self, count: int) -> Number:
        return (
            super().__pow__(count)
            if count == 0 or (0 < count <= 8 and self.terms)
            else call("Pow", self, fmpq(count))
        )

    def multiplied_out(self, count: int) -> Number:
        return super().__pow__(count)

    def apply(self, function: Function, arguments: Sequence[Number]) -> Number:
        constants = [x if is_plain(x) else self._like(x).constant() for x in arguments]
        if all(c is not None for c in constants):
            return self.ray.lifted(function(*constants))
        arguments = [x if c is None else c for x, c in zip(arguments, constants, strict=True)]
        return self.ray.lifted(
            self.ray.rules(next(x for x in arguments if not is_plain(x)), function, arguments)
        )

    def bounds(self) -> acb:
        start, parts = self.ray.start, [*self.terms.items(), *self.rests]
        spend_on_arithmetic(4 * len(parts))
        total = sum((c * values_of(m, start) for m, c in parts), acb(0))
        return UNKNOWN if not total.is_finite() else acb(total.real) if self.real else total

    def eventual_bounds(self) -> acb:
        """A ball that holds every limit point of its quotient by its leading size."""
        size, parts = self.leading, [*self.terms.items(), *self.rests]
        lasting = [(m / size, c) for m, c in parts if trend(m / size) != -1]
        total = sum((c * values_of(m, self.ray.start) for m, c in lasting), acb(0))
        return acb(total.real) if self.real and total.is_finite() else total

    def sign(self) -> int | None:
        if not self.terms and self.rest is None:
            return 0
        if not self.real:
            return None
        share = self.scaled(self.leading**-1).bounds().real
        return 1 if share > 0 else -1 if share < 0 else None

    def is_real(self) -> bool:
        return self.real

    def conjugate(self) -> Number:
        if self.real:
            return self
        terms, rests = (
            [(m.conjugate(), call("conjugate", c)) for m, c in part]
            for part in (self.terms.items(), self.rests)
        )
        return self.ray.sum(terms, rests, False)

    def real_part(self) -> Number:
        if self.real:
            return self
        waves = [(m, c / 2) for m, c in self.terms.items() if m.phase]
        waves += [(m.conjugate(), call("conjugate", c)) for m, c in waves]
        steady = [(m, call("re", c)) for m, c in self.terms.items() if not m.phase]
        return self.ray.sum(steady + waves, [(m, acb(ball(c).real)) for m, c in self.rests], True)

    def somewhere_in(self, values: acb) -> Number:
        return self.ray.sum([], [(UNITY, values)], is_real(values))

    def absolute(self) -> Number:
        share = self.scaled(self.leading**-1).bounds()
        return self.somewhere_in(between(0, share.abs_upper())).scaled(self.leading)

    def composed(self, function: Callable[[Number], Number]) -> "Expansion":
        """f of an expansion that tends to a constant, by Taylor's formula with its remainder."""
        centre = self.terms.get(UNITY, ZERO)
        step = self.ray.sum(
            [term for term in self.terms.items() if term[0] is not UNITY], self.rests, self.real
        )
        if step.constant() is not None:
            return self.ray.lifted(function(centre))
        if not all(trend(m) == -1 for m, _ in [*step.terms.items(), *step.rests]):
            raise Indeterminate("an argument does not tend to a limit")
        values = between(0, step.bounds()) + centre
        count = self.ray.length + 1 if step.terms else 1
        wide, exact = Jet.variable(values, count, 2), Jet.variable(centre, count, 2)
        over_range = wide.terms_of(function(wide))
        if not all(ball(c).is_finite() for c in over_range):
            raise Indeterminate("a singularity may lie in an argument's range")
        total = self.somewhere_in(ball(over_range[count]))
        for coefficient in reversed(exact.terms_of(function(exact))[:count]):
            total = total * step + coefficient
        return total.declared(self.real and is_real(over_range[0]))
