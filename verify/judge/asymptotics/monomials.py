"""The scale of an expansion: products of powers of u, of its iterated logarithms and of exponentials."""

from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key, lru_cache
from typing import TypeAlias

import sympy as sp

from derivata.verify.judge.work import spend

# The integer k stands for u under k logarithms, and a monomial m that tends to infinity for exp(m).
Generator: TypeAlias = "int | Monomial"


class Monomial:
    """A product of generators to real powers. Its factors are kept in a fixed order."""

    __slots__ = ("_hash", "powers", "rank")

    def __init__(self, powers: Iterable[tuple[Generator, sp.Expr]] = ()) -> None:
        merged: dict[Generator, sp.Expr] = {}
        for generator, power in powers:
            merged[generator] = merged[generator] + power if generator in merged else power
        kept = [(generator, power) for generator, power in merged.items() if power is not sp.S.Zero]
        self.powers = tuple(sorted(kept, key=lambda factor: _rank(factor[0])))
        self.rank: tuple = tuple((_rank(generator), _text(power)) for generator, power in self.powers)
        self._hash = hash(self.powers)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Monomial) and self.powers == other.powers

    def __mul__(self, other: "Monomial") -> "Monomial":
        return _product(self, other) if self.powers and other.powers else self if self.powers else other

    def __pow__(self, power: int) -> "Monomial":
        return Monomial((generator, own * power) for generator, own in self.powers)

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self * other**-1

    def at(self, u: sp.Expr) -> sp.Expr:
        return sp.Mul(*(_power_at(generator, power, u) for generator, power in self.powers))

    def logarithm_at(self, u: sp.Expr) -> sp.Expr:
        return sp.Add(*(power * logarithm(generator).at(u) for generator, power in self.powers))


def _rank(generator: Generator) -> tuple:
    return (0, generator) if isinstance(generator, int) else (1, generator.rank)


_text = lru_cache(maxsize=5000)(sp.srepr)


@lru_cache(maxsize=20_000)
def _product(one: Monomial, other: Monomial) -> Monomial:
    return Monomial(one.powers + other.powers)


def _power_at(generator: Generator, power: sp.Expr, u: sp.Expr) -> sp.Expr:
    if isinstance(generator, Monomial):
        return sp.exp(power * generator.at(u))
    for _ in range(generator):
        u = sp.log(u)
    return u**power


ONE = Monomial()
VARIABLE = Monomial([(0, sp.S.One)])


def logarithm(generator: Generator) -> Monomial:
    return Monomial([(generator + 1, sp.S.One)]) if isinstance(generator, int) else generator


def exponential(large: Monomial) -> Generator:
    """The generator whose logarithm this is."""
    (generator, power), *others = large.powers
    plain = isinstance(generator, int) and generator > 0 and power == 1 and not others
    return generator - 1 if plain else large  # type: ignore[operator]


class Dominance:
    """Orders monomials by their growth, given the signs of exponents."""

    def __init__(self, sign: Callable[[sp.Expr], int]) -> None:
        self._sign = sign
        self._found: dict[tuple[Monomial, Monomial], int] = {}

    def compare(self, one: Monomial, other: Monomial = ONE) -> int:
        """1 if `one` outgrows `other`, -1 if it is outgrown, and 0 if they are equal."""
        spend(2)
        if one == other:
            return 0
        if (one, other) not in self._found:
            spend(60)
            top = self.dominant(one / other)
            self._found[one, other] = 0 if top is None else top[1]
        return self._found[one, other]

    def dominant(self, monomial: Monomial) -> tuple[Generator, int] | None:
        """The fastest generator whose exponent is not zero, and the sign of that exponent."""
        for generator, power in self._levels(monomial):
            if sign := self._sign(power):
                return generator, sign
        return None

    def _levels(self, monomial: Monomial) -> Iterator[tuple[Generator, sp.Expr]]:
        """From the fastest down. Generators that look different are one where their parameters meet."""
        left = list(monomial.powers)
        while left:
            top = max((generator for generator, _ in left), key=cmp_to_key(self._compare_generators))
            level = [factor for factor in left if not self._compare_generators(factor[0], top)]
            yield top, sp.Add(*(power for _, power in level))
            left = [factor for factor in left if factor not in level]

    def _compare_generators(self, one: Generator, other: Generator) -> int:
        if isinstance(one, int) and isinstance(other, int):
            return (one < other) - (one > other)
        return self.compare(logarithm(one), logarithm(other))
