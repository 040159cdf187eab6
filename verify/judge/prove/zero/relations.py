"""The test for zero. Relations between the generators are guessed from their values, and then proved."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import combinations

import sympy as sp
from flint import fmpq_mat, fmpz_mat

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.regions.spans import Span
from derivata.verify.judge.prove.terms.calls import (
    BINDERS,
    F,
    OutOfScope,
    Term,
    head,
    heads,
    size,
    symbols_of,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Zero, some
from derivata.verify.judge.prove.terms.numbers import Sample, nearest
from derivata.verify.judge.prove.terms.rational import cancelled, fraction, number
from derivata.verify.judge.prove.zero.field import Field
from derivata.verify.judge.prove.zero.logarithms import HALF_TURN, argument_span, scaled
from derivata.verify.judge.work import spend

_ROUNDS = 4
_MOST_TERMS = 24
_BITS = 320
_LARGEST_COEFFICIENT = 2000
_UNDER_A_TURN = Span(Fraction(-2), Fraction(2), True, True)


def is_zero(term: Term, at: Facts) -> bool:
    """Whether the term is shown to be zero wherever it has a value in the region."""
    if term.is_Rational or _looks_nonzero(term, at):
        return term == 0
    equal: dict[Term, Term] = {}
    for _ in range(_ROUNDS):
        field = Field(at, equal)
        try:
            if field.vanishes(term):
                return True
            found = _equal_calls(list(field.calls), at) | _related_logarithms(list(field.logarithms), at)
            found = found or _related_bases(list(field.whole_logarithms), at)
            found = found or _related_exponents(list(field.exponents), at)
        except OutOfScope:
            return False
        if not found:
            return False
        equal = {old: _updated(new, found) for old, new in equal.items()} | found
    return False


def _looks_nonzero(term: Term, at: Facts) -> bool:
    return any(sample.truth(Zero(term)) is False for sample in at.samples()[:2])


def _updated(term: Term, found: dict[Term, Term]) -> Term:
    if head(term) == "List":
        return term
    return sp.Add(*(count * found.get(atom, atom) for atom, count in term.as_coefficients_dict().items()))


def _equal_calls(calls: list[Term], at: Facts) -> dict[Term, Term]:
    def same(one: Term, other: Term) -> bool:
        if one == other or head(one) != "List":
            return is_zero(one - other, at)
        return len(one.args) == len(other.args) and all(map(same, one.args, other.args))

    found: dict[Term, Term] = {}
    plain = sorted((call for call in calls if head(call) not in (*BINDERS, "If", "log")), key=size)
    for one, other in combinations(plain, 2):
        alike = head(one) == head(other) and one not in found and other not in found
        if alike and same(F.List(*one.args), F.List(*other.args)):
            found[other] = one
    return found


def _guesses(terms: list[Term], at: Facts, points: int) -> Iterator[list[int]]:
    """Small integers that combine the terms to zero at a few points."""
    if not 1 < len(terms) <= _MOST_TERMS:
        return
    samples = [Sample(sample.point, _BITS + 40) for sample in at.samples()[:points]]
    rows = [row for sample in samples if None not in (row := [sample.value(term) for term in terms])]
    columns = [[nearest(getattr(x, part), _BITS) for x in row] for row in rows for part in ("real", "imag")]
    if not columns:
        return
    spend(40 * len(terms) ** 3)
    count = len(terms)
    lattice = [
        [int(i == j) << 40 for j in range(count)] + [column[i] for column in columns] for i in range(count)
    ]
    for row in fmpz_mat(lattice).lll().tolist():
        vector = [int(entry) >> 40 for entry in row[:count]]
        if max(map(abs, vector)) <= _LARGEST_COEFFICIENT and all(abs(entry) < 2**30 for entry in row[count:]):
            yield vector


def _solved(
    terms: list[Term], holds: Callable[[list[int]], bool], at: Facts, points: int = 3
) -> dict[Term, list[tuple[Term, Term]]]:
    """Earlier terms as rational combinations of later ones, by the relations that can be proved."""
    proved = [vector for vector in _guesses(terms, at, points) if holds(vector)]
    found = {}
    for row in fmpq_mat(proved).rref()[0].tolist() if proved else []:
        (_, first), *rest = [(-number(count), term) for count, term in zip(row, terms, strict=True) if count]
        found[first] = rest
    return found


def _related_logarithms(logarithms: list[Term], at: Facts, any_branch: bool = False) -> dict[Term, Term]:
    def holds(vector: list[int]) -> bool:
        common = math.gcd(*vector[:-1])
        pairs = [(each.args[0], k // common) for each, k in zip(logarithms, vector, strict=False) if k]
        turns = sp.Rational(vector[-1], common)
        product = sp.Mul(*(base**k for base, k in pairs), F.exp(HALF_TURN * turns))
        return (any_branch or _stays_on_one_branch(pairs, turns, at)) and is_zero(product - 1, at)

    logarithms = sorted(logarithms, key=lambda each: (-len(symbols_of(each)), -_length(each)))
    found = _solved([*logarithms, HALF_TURN], holds, at, 1 if any_branch else 3)
    return {first: sp.Add(*(count * term for count, term in rest)) for first, rest in found.items()}


def _related_bases(logarithms: list[Term], at: Facts) -> dict[Term, Term]:
    """Bases of whole powers that are products of whole powers of others."""
    found = {}
    for first, rest in _related_logarithms(logarithms, at, any_branch=True).items():
        counts = rest.as_coefficients_dict()
        if all(k.is_Integer for each, k in counts.items() if head(each) == "log") and is_zero(
            F.exp(rest) - first.args[0], at
        ):
            found[F.any_branch(first)] = F.List(rest)
    return found


def _length(term: Term) -> int:
    """Of two constants, the one with the larger numbers in it is written in terms of the other."""
    return 100 * size(term) + min(sum(abs(each.p).bit_length() for each in term.atoms(sp.Rational)), 99)


def _stays_on_one_branch(pairs: list[tuple[Term, int]], turns: sp.Rational, at: Facts) -> bool:
    """Whether sum(k * arg(base)) + pi * turns, which is a multiple of 2 pi, is less than that in size."""
    start = scaled(Span(Fraction(1), Fraction(1)), turns)
    total = reduce(Span.plus, (scaled(argument_span(base, at), k) for base, k in pairs), start)
    if total.meet(_UNDER_A_TURN) == total:
        return True
    if turns or sorted(k for _, k in pairs) not in ([-1, 1, 1], [-1, -1, 1]):
        return False
    # log(a * b) = log(a) + log(b) if a + b is positive, or if one of a and b is.
    a, b = (base for base, k in pairs if k == sum(k for _, k in pairs))
    return at.positive(cancelled(a + b)) or (
        at.real(a) and at.real(b) and at.holds(some(*map(Nonnegative, (a, b))))
    )


def _related_exponents(exponents: list[Term], at: Facts) -> dict[Term, Term]:
    """Distinct monomials are independent, so only quotients and calls can be related."""
    if not any(heads(each) - {"log"} or fraction(each)[1].is_Add for each in exponents):
        return {}
    terms = sorted(exponents, key=size, reverse=True)
    found = _solved(
        terms, lambda ks: is_zero(sp.Add(*(k * x for k, x in zip(ks, terms, strict=True))), at), at
    )
    return {F.exponent(first): F.List(*(F.List(*pair) for pair in rest)) for first, rest in found.items()}
