"""Terms as quotients of polynomials in their symbols and calls, by FLINT.

Cancelling can give a term a value where it had none, and never takes a value away.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key, reduce

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from derivata.verify.judge.prove.terms.calls import ZERO, OutOfScope, Term, depends, subterms
from derivata.verify.judge.work import remembered, spend

Quotient = tuple[fmpq_mpoly, fmpq_mpoly]

# A call into FLINT cannot be interrupted, so its size is limited beforehand.
_MOST_PRODUCTS = 2_000_000
HIGHEST_POWER = 2000
_HIGHEST_FACTORED = 120
_MOST_TERMS = 2000
_MOST_BITS = 400_000


def product(one: fmpq_mpoly, other: fmpq_mpoly) -> fmpq_mpoly:
    if len(one) * len(other) > _MOST_PRODUCTS:
        raise OutOfScope("the polynomials are too large")
    spend(2 + len(one) * len(other) // 16)
    return one * other


def raised(base: fmpq_mpoly, count: int) -> fmpq_mpoly:
    if count < 2:
        return base**count
    too_high = count * max(base.total_degree(), 1) > HIGHEST_POWER * (20 if len(base) == 1 else 1)
    if too_high or (len(base) and count * base.leading_coefficient().height_bits() > _MOST_BITS):
        raise OutOfScope("a power is too high")
    return product(raised(product(base, base), count // 2), base ** (count % 2))


def whole_power(base: Quotient, count: int) -> Quotient:
    top, bottom = base if count >= 0 else base[::-1]
    if bottom.is_zero():
        raise OutOfScope("a division by zero")
    return raised(top, abs(count)), raised(bottom, abs(count))


def plus(one: Quotient, other: Quotient) -> Quotient:
    if one[1] == other[1]:
        return one[0] + other[0], one[1]
    common = one[1].gcd(other[1])
    first, second = one[1] / common, other[1] / common
    return product(one[0], second) + product(other[0], first), product(first, other[1])


def times(one: Quotient, other: Quotient) -> Quotient:
    return product(one[0], other[0]), product(one[1], other[1])


def atoms(term: Term) -> Iterator[Term]:
    """The symbols, calls and irrational constants of which the term is a rational function."""
    if term.is_Add or term.is_Mul:
        for part in term.args:
            yield from atoms(part)
    elif term.is_Pow and term.exp.is_Integer:
        yield from atoms(term.base)
    elif term.is_Pow or (term.is_Atom and not term.is_Symbol and not term.is_finite):
        raise OutOfScope("this is no finite term")
    elif not term.is_Rational:
        yield term


class Ring:
    """The polynomials in the atoms of some terms."""

    def __init__(self, terms: Iterable[Term]) -> None:
        found = {atom for term in terms for atom in atoms(term)}
        self.atoms: list[Term] = sorted(found, key=cmp_to_key(sp.Basic.compare))
        self.context = fmpq_mpoly_ctx.get(("g", max(len(self.atoms), 1)), "lex")
        self.one = self.context.constant(1)
        self.generators = dict(zip(self.atoms, self.context.gens(), strict=False))
        self._done: dict[Term, Quotient] = {atom: (each, self.one) for atom, each in self.generators.items()}
        spend(80 + 30 * len(self.atoms))

    def fraction(self, term: Term) -> Quotient:
        """In lowest terms, with a denominator whose leading coefficient is 1."""
        top, bottom = self._quotient(term)
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return top / common, bottom / common

    def _quotient(self, term: Term) -> Quotient:
        if term not in self._done:
            if term.is_Rational:
                self._done[term] = self.one * fmpq(term.p, term.q), self.one
            elif term.is_Pow:
                self._done[term] = whole_power(self._quotient(term.base), int(term.exp))
            else:
                self._done[term] = reduce(plus if term.is_Add else times, map(self._quotient, term.args))
        return self._done[term]

    def monomials(self, polynomial: fmpq_mpoly) -> list[Term]:
        if len(polynomial) > _MOST_TERMS:
            raise OutOfScope("a polynomial is too long")
        spend(130 * len(polynomial))
        return [
            sp.Mul(number(count), *(atom ** int(k) for atom, k in zip(self.atoms, powers, strict=False) if k))
            for powers, count in polynomial.terms()
        ]

    def term(self, polynomial: fmpq_mpoly) -> Term:
        return sp.Add(*self.monomials(polynomial))

    def layers(self, polynomial: fmpq_mpoly, atom: Term) -> list[fmpq_mpoly]:
        """The coefficients of the powers of one atom, lowest first."""
        return layers(polynomial, self.atoms.index(atom)) if atom in self.generators else [polynomial]


def layers(polynomial: fmpq_mpoly, place: int) -> list[fmpq_mpoly]:
    spend(3 * len(polynomial))
    found: list[dict] = [{} for _ in range(max(polynomial.degrees()[place], 0) + 1)]
    for powers, count in polynomial.terms():
        found[powers[place]][(*powers[:place], 0, *powers[place + 1 :])] = count
    return [polynomial.context().from_dict(terms) for terms in found]


def number(value: fmpq) -> sp.Rational:
    return sp.Rational(int(value.p), int(value.q))


def factorised(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """Irreducible factors, or the polynomial whole if it is too large to factor."""
    if len(polynomial) > 1 and (polynomial.total_degree() > _HIGHEST_FACTORED or len(polynomial) > 600):
        return fmpq(1), [(polynomial, 1)]
    spend(40 + len(polynomial) * (10 + int(polynomial.total_degree())))
    count, parts = polynomial.factor()
    return count, [(part, int(k)) for part, k in parts]


@remembered
def fraction(term: Term) -> tuple[Term, Term]:
    """The numerator and the denominator, multiplied out and in lowest terms."""
    ring = Ring([term])
    top, bottom = ring.fraction(term)
    return ring.term(top), ring.term(bottom)


@remembered
def summands(term: Term) -> tuple[Term, ...]:
    """Each monomial of the numerator over the denominator. These add up to the term."""
    ring = Ring([term])
    top, bottom = ring.fraction(term)
    inverse = 1 / ring.term(bottom)
    return tuple(part * inverse for part in ring.monomials(top))


@remembered
def cancelled(term: Term) -> Term:
    """One form for all terms that are equal as rational functions of their atoms."""
    if not any(part.is_Add or part.args for part in term.args) or not (
        term.is_Add or term.is_Mul or term.is_Pow
    ):
        return term
    top, bottom = fraction(term)
    return top / bottom if bottom.is_Add else sp.Add(*(part / bottom for part in sp.Add.make_args(top)))


@remembered
def factors(term: Term) -> tuple[sp.Rational, tuple[tuple[Term, int], ...]]:
    """A rational number and irreducible polynomials with whole exponents, whose product is the term."""
    if term.is_Rational:
        return term, ()
    ring = Ring([term])
    (up, tops), (down, bottoms) = map(factorised, ring.fraction(term))
    parts = [(ring.term(part), k) for part, k in tops] + [(ring.term(part), -k) for part, k in bottoms]
    return number(up / down), tuple(parts)


def factored(term: Term) -> Term:
    count, parts = factors(term)
    return sp.Mul(count, *(base**k for base, k in parts))


@remembered
def coefficients(term: Term, atom: Term) -> tuple[Term, ...] | None:
    """Those of a polynomial in the atom, lowest first. No other atom may hold it."""
    ring = Ring([term])
    if any(other != atom and _holds(other, atom) for other in ring.atoms):
        return None
    top, bottom = ring.fraction(term)
    if len(ring.layers(bottom, atom)) > 1:
        return None
    inverse = 1 / ring.term(bottom)
    return tuple(cancelled(ring.term(layer) * inverse) for layer in ring.layers(top, atom))


def _holds(outer: Term, inner: Term) -> bool:
    return depends(outer, inner) if inner.is_Symbol else inner in subterms(outer)


def linear(term: Term, atom: Term) -> tuple[Term, Term] | None:
    """The slope and the intercept of a term of degree at most 1 in the atom."""
    found = coefficients(term, atom)
    return None if found is None or len(found) > 2 else (found[1] if len(found) > 1 else ZERO, found[0])


def is_rational_in(term: Term, symbol: sp.Symbol) -> bool:
    return all(atom == symbol or not depends(atom, symbol) for atom in atoms(term))


def whole_gap(one: Term, other: Term) -> int | None:
    """one - other, if that is a fixed integer."""
    gap = cancelled(one - other)
    return int(gap) if gap.is_Integer else None


def looks_negative(term: Term) -> bool:
    """True of exactly one of a term and its negative, unless they are zero."""
    ring = Ring([term])
    top = ring.fraction(term)[0]
    return not top.is_zero() and top.leading_coefficient() < 0


def null_vectors(rows: Sequence[Sequence[fmpq_mpoly]]) -> Iterator[list[fmpq_mpoly]]:
    """A basis of the solutions of homogeneous linear equations, with polynomial entries."""
    done: dict[int, list[fmpq_mpoly]] = {}
    for given in rows:
        row = list(given)
        for column, pivot in done.items():
            row = _eliminated(row, pivot, column)
        first = next((column for column, entry in enumerate(row) if not entry.is_zero()), None)
        if first is not None:
            done = {column: _eliminated(other, row, first) for column, other in done.items()} | {first: row}
    one = rows[0][0] ** 0 if rows[0][0] else rows[0][0] + 1
    scale = reduce(lambda so_far, c: product(so_far / so_far.gcd(done[c][c]), done[c][c]), done, one)
    for free in (column for column in range(len(rows[0])) if column not in done):
        vector = [0 * one] * len(rows[0])
        vector[free] = scale
        for column, row in done.items():
            vector[column] = -product(row[free], scale / row[column])
        yield _primitive(vector)


def _eliminated(row: list[fmpq_mpoly], pivot: list[fmpq_mpoly], column: int) -> list[fmpq_mpoly]:
    if row[column].is_zero():
        return row
    pairs = zip(row, pivot, strict=True)
    return _primitive([product(own, pivot[column]) - product(other, row[column]) for own, other in pairs])


def _primitive(row: list[fmpq_mpoly]) -> list[fmpq_mpoly]:
    spend(sum(8 * len(entry) for entry in row))
    common = reduce(fmpq_mpoly.gcd, row)
    return row if common.is_zero() else [entry / common for entry in row]
