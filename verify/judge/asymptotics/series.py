"""Truncated expansions as u tends to infinity, each with a bound on what was left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cmp_to_key
from typing import NamedTuple

import sympy as sp

from derivata.verify.judge.asymptotics.monomials import ONE, VARIABLE, Dominance, Monomial
from derivata.verify.judge.asymptotics.signs import DependsOnParameters, Signs, TooShort, unknown
from derivata.verify.judge.enclose import Unsupported
from derivata.verify.judge.work import spend


class Term(NamedTuple):
    """coefficient * size * phase**I, so that a phase is a factor of modulus 1 that keeps turning."""

    coefficient: sp.Expr
    size: Monomial = ONE
    phase: Monomial = ONE

    def at(self, u: sp.Expr) -> sp.Expr:
        return self.coefficient * self.size.at(u) * sp.exp(sp.I * self.phase.logarithm_at(u))


@dataclass(frozen=True)
class Series:
    """The sum of the terms, and O of each error. `real` says that the function is known to be real."""

    terms: tuple[Term, ...] = ()
    errors: tuple[Monomial, ...] = ()
    real: bool = field(default=True, compare=False)

    @property
    def sizes(self) -> tuple[Monomial, ...]:
        return (*(term.size for term in self.terms), *self.errors)


class Oscillates(Unsupported):
    """The leading terms turn, and may cancel."""


def times(one: sp.Expr, other: sp.Expr) -> sp.Expr:
    """The product of two coefficients, multiplied out so that like terms cancel."""
    if one.is_Rational and other.is_Rational:
        return one * other
    products = [(x, y) for x in sp.Add.make_args(one) for y in sp.Add.make_args(other)]
    spend(80 * len(products))
    return sp.Add(*(x * y for x, y in products))


class Ring:
    """Arithmetic on series, and the questions that their leading terms answer."""

    def __init__(self, signs: Signs, length: int, integer: bool) -> None:
        """A Taylor series is cut after `length` terms. `integer` says that u takes only whole values."""
        self.signs, self.length, self.integer = signs, length, integer
        self.order = Dominance(signs.sign)
        self._sure = Dominance(signs.known_sign)
        self._most_terms = 6 + length * (length + 3)

    def constant(self, value: sp.Expr) -> Series:
        return self.series([Term(value)], real=self.signs.is_real(value))

    def series(self, terms: Iterable[Term], errors: Iterable[Monomial] = (), real: bool = True) -> Series:
        """Like terms are joined, and those that an error swallows for all parameters are dropped."""
        joined: dict[tuple[Monomial, Monomial], list[sp.Expr]] = {}
        for coefficient, size, phase in terms:
            joined.setdefault((size, self._reduced(phase)), []).append(coefficient)
        bounds = self.largest(errors)
        summed = (
            Term(sp.Add(*parts), *key) for key, parts in joined.items() if not self.is_under(key[0], bounds)
        )
        kept = [term for term in summed if term.coefficient is not sp.S.Zero]
        spend(30 * len(joined))
        if len(kept) <= self._most_terms:
            return Series(tuple(kept), bounds, real)
        growth = cmp_to_key(self.order.compare)
        kept.sort(key=lambda term: growth(term.size), reverse=True)
        return self.series(kept[: self._most_terms], (*bounds, kept[self._most_terms].size), real)

    def largest(self, sizes: Iterable[Monomial]) -> tuple[Monomial, ...]:
        kept: list[Monomial] = []
        for size in sizes:
            if not self.is_under(size, kept):
                kept = [other for other in kept if not self.is_under(other, [size])] + [size]
        return tuple(kept)

    def is_under(self, size: Monomial, bounds: Iterable[Monomial]) -> bool:
        """Whether the size is O of one of the bounds, whatever the parameters."""
        for bound in bounds:
            try:
                if self._sure.compare(size, bound) <= 0:
                    return True
            except DependsOnParameters:
                continue
        return False

    def _reduced(self, phase: Monomial) -> Monomial:
        if not (self.integer and phase.powers):
            return phase
        return Monomial(
            (
                generator,
                rate / sp.pi % 2 * sp.pi if generator == VARIABLE and (rate / sp.pi).is_Rational else rate,
            )
            for generator, rate in phase.powers
        )

    def add(self, *parts: Series) -> Series:
        terms = (term for part in parts for term in part.terms)
        return self.series(
            terms, (e for part in parts for e in part.errors), all(part.real for part in parts)
        )

    def multiply(self, one: Series, other: Series, beyond: Iterable[Monomial] = ()) -> Series:
        """Terms under `beyond` are not worked out."""
        crossed = [
            e * s for x, y in ((one, other), (other, one)) for e in x.errors for s in self.largest(y.sizes)
        ]
        errors = self.largest([*beyond, *crossed])
        spend(15 * len(one.terms) * len(other.terms))
        terms = [
            Term(times(x.coefficient, y.coefficient), size, x.phase * y.phase)
            for x in one.terms
            for y in other.terms
            if not self.is_under(size := x.size * y.size, errors)
        ]
        return self.series(terms, errors, one.real and other.real)

    def scale(self, series: Series, factor: sp.Expr | int) -> Series:
        return self.multiply(self.constant(sp.S(factor)), series)

    def bound(self, series: Series) -> Series:
        """O of the series."""
        return self.series((), series.sizes, series.real)

    def compose(self, coefficients: list[sp.Expr], small: Series) -> Series:
        """A convergent or asymptotic power series, from its first coefficients, of what tends to 0."""
        rest = [size ** len(coefficients) for size in self.largest(small.sizes)]
        power, parts = Series((Term(sp.S.One),)), [self.series((), rest)]
        for count, coefficient in enumerate(coefficients):
            power = self.multiply(power, small, rest) if count else power
            parts.append(self.scale(power, coefficient))
        return self.add(*parts)

    def split(self, series: Series) -> tuple[Series, sp.Expr, Series]:
        """What does not settle, the constant, and what tends to zero."""
        unsettled, constant, small = [], [], []
        for term in series.terms:
            growth = self.order.compare(term.size)
            if growth < 0:
                small.append(term)
            elif growth == 0 and self.is_still(term.phase):
                constant.append(term.coefficient)
            else:
                unsettled.append(term)
        fading = tuple(error for error in series.errors if self.order.compare(error) < 0)
        lasting = tuple(error for error in series.errors if error not in fading)
        real = series.real
        return Series(tuple(unsettled), lasting, real), sp.Add(*constant), Series(tuple(small), fading, real)

    def is_still(self, phase: Monomial) -> bool:
        """Whether a phase is 1. Along the integers that is so when it makes whole turns."""
        if not self.integer or not phase.powers:
            return self.order.dominant(phase) is None
        rate = dict(phase.powers).get(VARIABLE, sp.S.Zero)
        rest = phase / Monomial([(VARIABLE, rate)])
        top = self.order.dominant(rest)
        if top and isinstance(top[0], Monomial) and self.order.compare(top[0], VARIABLE) >= 0:
            raise Oscillates("a phase turns ever faster along the integers")
        return top is None and self.signs.is_zero(sp.sin(rate / 2))

    def leading(self, series: Series) -> tuple[list[Term], Series]:
        """The largest terms that are not zero, one for each phase, and the rest. Only zero has none."""
        terms = list(series.terms)
        while terms:
            size = max((term.size for term in terms), key=cmp_to_key(self.order.compare))
            if any(self.order.compare(error, size) >= 0 for error in series.errors):
                break
            group: dict[Monomial, sp.Expr] = {}
            for term in [term for term in terms if not self.order.compare(term.size, size)]:
                phase = next((own for own in group if self.is_still(own / term.phase)), term.phase)
                group[phase] = group.get(phase, sp.S.Zero) + term.coefficient
                terms.remove(term)
            if top := [Term(c, size, phase) for phase, c in group.items() if not self.signs.is_zero(c)]:
                return top, Series(tuple(terms), series.errors, series.real)
        if series.errors:
            raise TooShort("the expansion cancels as far as it was carried")
        return [], Series()

    def lead(self, series: Series) -> tuple[Term | None, Series]:
        """One term that the function is asymptotic to, and the rest."""
        top, rest = self.leading(series)
        if len(top) <= 1:
            return (top[0] if top else None), rest
        steady = [term for term in top if self.is_still(term.phase)]
        if steady and series.real:
            mean = self.signs.parts(steady[0].coefficient)[0]
            swing = sp.Add(*(self.modulus(term.coefficient) for term in top if term is not steady[0]))
            if self.signs.sign(self.modulus(mean) - swing) > 0:
                return Term(mean * unknown(), top[0].size), Series()
        raise Oscillates("the leading terms of the expansion oscillate")

    def modulus(self, value: sp.Expr) -> sp.Expr:
        re, im = self.signs.parts(value)
        return self.signs.sign(re) * re if im == 0 else sp.sqrt(re**2 + im**2)

    def direction(self, series: Series) -> int:
        """The sign of the leading coefficient, which must be real."""
        lead, _ = self.lead(series)
        if lead is None:
            return 0
        re, im = self.signs.parts(lead.coefficient)
        if not (self.is_still(lead.phase) and self.signs.is_zero(im)):
            raise Oscillates("the leading term of the expansion has no fixed sign")
        return self.signs.sign(re)

    def sign(self, series: Series) -> int:
        """The sign that a real function has in the end."""
        if not series.real:
            raise Unsupported("a function that may not be real is compared with another")
        return self.direction(series)

    def conjugate(self, series: Series) -> Series:
        parts = ((self.signs.parts(term.coefficient), term) for term in series.terms)
        terms = [Term(re - sp.I * im, term.size, term.phase**-1) for (re, im), term in parts]
        return series if series.real else self.series(terms, series.errors, real=False)

    def imaginary_part(self, series: Series) -> Series:
        difference = self.add(series, self.scale(self.conjugate(series), -1))
        return replace(self.scale(difference, -sp.I / 2), real=True)
