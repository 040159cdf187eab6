"""The questions that a rule may ask of the region in which it is applied."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal, Self

import sympy as sp

from derivata.verify.judge.prove.regions.spans import Span
from derivata.verify.judge.prove.terms.calls import F, Term, head
from derivata.verify.judge.prove.terms.conditions import (
    Condition,
    Nonnegative,
    Nonzero,
    Positive,
    Zero,
    negation,
    some,
)
from derivata.verify.judge.prove.terms.numbers import Sample
from derivata.verify.judge.prove.terms.rational import cancelled

Kind = Literal["real", "integer", "complex"]

_ALWAYS_WHOLE = ("gcd", "lcm", "totient")
_WHOLE_AT_INTEGERS = ("fibonacci", "lucas", "binomial", "gamma", "Abs", "sign", "Max")


class Facts(ABC):
    """True holds at every point of the region where the term has a value. False means only "not shown"."""

    kinds: Mapping[sp.Symbol, Kind]
    box: Mapping[Term, Span]
    undecided: list[Condition]  # What rules asked in vain, and so the cases worth telling apart.

    @abstractmethod
    def holds(self, condition: Condition) -> bool: ...

    @abstractmethod
    def real(self, term: Term) -> bool: ...

    @abstractmethod
    def parts(self, term: Term) -> tuple[Term, Term]:
        """The real and imaginary parts."""

    @abstractmethod
    def varies(self, term: Term) -> bool:
        """Whether the points at which the term takes given values may be left to continuity."""

    @abstractmethod
    def assuming(self, *conditions: Condition) -> Self: ...

    @abstractmethod
    def with_variable(self, kind: Kind) -> tuple[sp.Symbol, Self]:
        """A new symbol, and the region in which it takes every value of its kind."""

    @abstractmethod
    def samples(self) -> list[Sample]: ...

    def positive(self, term: Term) -> bool:
        return self.holds(Positive(term))

    def nonnegative(self, term: Term) -> bool:
        return self.holds(Nonnegative(term))

    def nonzero(self, term: Term) -> bool:
        return self.holds(Nonzero(term))

    def right_half(self, term: Term) -> bool:
        return self.positive(self.parts(term)[0])

    def off_cut(self, term: Term) -> bool:
        """Whether the term avoids the real numbers up to and including zero."""
        re, im = self.parts(term)
        return self.holds(Positive(re) if im == 0 else some(Positive(re), Nonzero(im)))

    def integer(self, term: Term) -> bool:
        name = head(term)
        if term.is_Atom:
            return term.is_Integer or self.kinds.get(term) == "integer"
        if term.is_Add or term.is_Mul:
            return all(map(self.integer, term.args))
        if term.is_Pow:
            return term.exp > 0 and self.integer(term.base)
        if name == "power":
            base, exponent = term.args
            return (
                self.integer(base) and self.integer(exponent) and (base == -1 or self.nonnegative(exponent))
            )
        if name == "floor":
            return self.real(term.args[0])
        return name in _ALWAYS_WHOLE or (name in _WHOLE_AT_INTEGERS and all(map(self.integer, term.args)))

    def natural(self, term: Term) -> bool:
        """Whether the term is one of 0, 1, 2, ..."""
        return self.integer(term) and self.decide(Nonnegative(term)) is True

    def fractional(self, term: Term) -> bool:
        """Whether the term is never an integer."""
        constant, rest = cancelled(term).as_coeff_Add()
        if self.integer(rest):
            return not constant.is_Integer
        re, im = self.parts(term)
        if im != 0 and self.nonzero(im):
            return True
        value = next((found for sample in self.samples() if (found := sample.value(re)) is not None), None)
        whole = None if value is None else value.real.mid().floor().unique_fmpz()
        return whole is not None and self.positive(re - int(whole)) and self.positive(int(whole) + 1 - re)

    def regular(self, term: Term) -> bool:
        """Whether the term is never a pole of the gamma function."""
        if self.right_half(term) or self.fractional(term):
            return True
        re, im = self.parts(term)
        return im != 0 and self.holds(some(Positive(re), Nonzero(im), Nonzero(re - F.floor(re))))

    def decide(self, condition: Condition) -> bool | None:
        """Whether the condition holds throughout or fails throughout. If neither, it is noted."""
        if self.holds(condition):
            return True
        if self.holds(negation(condition)):
            return False
        if condition not in self.undecided:
            self.undecided.append(condition)
        return None

    def may_divide(self, term: Term) -> bool:
        """Whether the term is nonzero, but for points that continuity covers."""
        return self.varies(term) or self.decide(Zero(term)) is False

    def avoids_poles(self, term: Term) -> bool:
        """Whether the term is no pole of the gamma function, but for points that continuity covers."""
        if self.integer(term):
            return self.decide(Positive(term)) is True
        return self.varies(term) or self.regular(term)

    def avoids_integers(self, term: Term) -> bool:
        return not self.integer(term) and (self.varies(term) or self.fractional(term))
