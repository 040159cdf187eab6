"""A term as a quotient of polynomials in generators: symbols, exponentials, radicals, and other calls whole.

The numerator is reduced by the relations that define the radicals and the roots of unity. If nothing is
left, the term is zero wherever it has a value.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache, reduce

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz_poly

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.terms import rational
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    F,
    OutOfScope,
    Term,
    head,
    power,
    replaced,
    size,
)
from derivata.verify.judge.prove.terms.rational import Quotient, plus, product, raised, times, whole_power
from derivata.verify.judge.prove.zero.algebraic import is_algebraic, is_algebraic_zero
from derivata.verify.judge.prove.zero.logarithms import AS_LOGARITHMS, HALF_TURN, logarithm
from derivata.verify.judge.work import spend

Recipe = Callable[[], Quotient]  # Run once all the generators are known.

AS_EXPONENTIALS: dict[str, Callable[[Term], Term]] = {
    "sin": lambda z: (F.exp(sp.I * z) - F.exp(-sp.I * z)) / (2 * sp.I),
    "cos": lambda z: (F.exp(sp.I * z) + F.exp(-sp.I * z)) / 2,
    "sinh": lambda z: (F.exp(z) - F.exp(-z)) / 2,
    "cosh": lambda z: (F.exp(z) + F.exp(-z)) / 2,
    "tanh": lambda z: (F.exp(2 * z) - 1) / (F.exp(2 * z) + 1),
}
_UNITY = F.exp(HALF_TURN)


class Field:
    def __init__(
        self, at: Facts, equal: Mapping[Term, Term], opens: Callable[[Term], bool] | None = None
    ) -> None:
        """`equal` gives other forms of logarithms, exponents and calls, which are used in their place.

        With `opens`, the calls that fail that test are taken whole.
        """
        self._at, self._equal, self._opens = at, equal, opens or (lambda call: True)
        self.roots: dict[Term, int] = {}  # Each generator is this root of the term that names it.
        self._radicands: dict[Term, Recipe] = {}
        self._recipes: dict[Term, Recipe] = {}
        self._logarithms: dict[tuple[Term, bool], Term] = {}
        self.logarithms: dict[Term, None] = {}
        self.whole_logarithms: dict[Term, None] = {}  # Those whose branch does not matter where they stand.
        self.exponents: dict[Term, None] = {}
        self.calls: dict[Term, None] = {}

    def vanishes(self, term: Term) -> bool:
        top, bottom = self._unreduced(term)
        return self._is_zero(self._reduced(top)[0]) and not self._reduced(bottom)[0].is_zero()

    def quotient(self, term: Term) -> Quotient:
        top, bottom = map(self._reduced, self._unreduced(term))
        return times(top, whole_power(bottom, -1))

    def _unreduced(self, term: Term) -> Quotient:
        recipe = self._recipe(term)
        self._ring = fmpq_mpoly_ctx.get(("g", max(len(self.roots), 1)), "lex")
        self._one = self._ring.constant(1)
        self._generators = dict(zip(self.roots, self._ring.gens(), strict=False))
        return recipe()

    def _reduced(self, polynomial: fmpq_mpoly) -> Quotient:
        """Outer radicals go first, since their radicands hold inner ones."""
        divisor = self._one
        for key, radicand in reversed(self._radicands.items()):
            place, root = list(self.roots).index(key), self.roots[key]
            if polynomial.is_zero() or polynomial.degrees()[place] < root:
                continue
            layers, (top, bottom) = rational.layers(polynomial, place), radicand()
            most, generator = (len(layers) - 1) // root, self._generators[key]
            divisor = product(divisor, raised(bottom, most))
            polynomial = sum(
                product(
                    layer * generator ** (k % root),
                    product(raised(top, k // root), raised(bottom, most - k // root)),
                )
                for k, layer in enumerate(layers)
                if not layer.is_zero()
            )
        if _UNITY in self.roots:
            cyclotomic = fmpz_poly.cyclotomic(2 * self.roots[_UNITY]).coeffs()
            polynomial %= sum(c * self._generators[_UNITY] ** k for k, c in enumerate(cyclotomic))
        return polynomial, divisor

    def _is_zero(self, polynomial: fmpq_mpoly) -> bool:
        """Reduction misses relations between algebraic numbers, so coefficients are tested whole."""
        numbers = {
            place: F.exp(HALF_TURN / root) if key == _UNITY else power(key.args[0].args[0], ONE / root)
            for place, (key, root) in enumerate(self.roots.items())
            if key == _UNITY
            or (head(key) == "exp" and head(key.args[0]) == "log" and is_algebraic(key.args[0].args[0]))
        }
        if polynomial.is_zero() or len(numbers) < 2 - (_UNITY not in self.roots) or len(polynomial) > 400:
            return polynomial.is_zero()
        groups: dict[tuple, list[tuple[fmpq, tuple]]] = {}
        for powers, count in polynomial.terms():
            others = tuple(k for place, k in enumerate(powers) if place not in numbers)
            groups.setdefault(others, []).append((count, powers))
        return all(len(group) > 1 for group in groups.values()) and all(
            is_algebraic_zero(
                sp.Add(
                    *(
                        rational.number(c) * sp.Mul(*(x ** int(ks[i]) for i, x in numbers.items()))
                        for c, ks in group
                    )
                )
            )
            for group in groups.values()
        )

    def _recipe(self, term: Term) -> Recipe:
        if term not in self._recipes:
            spend(30)
            self._recipes[term] = cache(self._translate(term))
        return self._recipes[term]

    def _translate(self, term: Term) -> Recipe:
        name = head(term)
        if term.is_Rational:
            return lambda: (self._one * fmpq(term.p, term.q), self._one)
        if term is sp.I:
            return self._generator(_UNITY, HALF)
        if term.is_Add or term.is_Mul:
            return _combined(plus if term.is_Add else times, [self._recipe(part) for part in term.args])
        if term.is_Pow and term.exp.is_Integer:
            inner = self._recipe(term.base)
            return lambda: whole_power(inner(), int(term.exp))
        if not name:
            return self._generator(next(rational.atoms(term)), ONE)
        if not self._opens(term):
            return self._generator(F.whole(term), ONE)
        if name in AS_EXPONENTIALS:
            return self._recipe(AS_EXPONENTIALS[name](*term.args))
        if name == "exp":
            return self._exponential(self._in_logarithms(term.args[0]))
        if name == "power" and term.args[0] != 0:
            return self._power(*term.args)
        if name == "Abs" and self._at.real(term.args[0]):
            return self._power(term.args[0] ** 2, HALF)
        if (other := self._in_logarithms(term)) != term or (other := self._equal.get(term, term)) != term:
            return self._recipe(other)
        self.calls[term] = None
        if name == "LambertW":
            return _combined(times, [self._recipe(term.args[0]), self._generator(F.exp(term), -ONE)])
        return self._generator(term, ONE)

    def _in_logarithms(self, term: Term) -> Term:
        """The term with its logarithms and inverse functions written in the simplest logarithms."""
        changes = {}
        for atom in dict.fromkeys(rational.atoms(term)):
            name = head(atom) if head(atom) and self._opens(atom) else ""
            if name == "log":
                changes[atom] = self._logarithm(atom.args[0], False)
            elif name in AS_LOGARITHMS:
                changes[atom] = self._in_logarithms(AS_LOGARITHMS[name](*atom.args))
            elif name == "arg":
                x, y = self._at.parts(atom.args[0])
                changes[atom] = self._in_logarithms(-sp.I * (F.log(*atom.args) - F.log(x**2 + y**2) / 2))
            elif atom in self._equal and atom != term:
                changes[atom] = self._equal[atom]
        return _with_atoms(term, changes)

    def _logarithm(self, base: Term, any_branch: bool) -> Term:
        if (base, any_branch) not in self._logarithms:
            found = logarithm(base, self._at, any_branch)
            found = _with_atoms(
                found, {atom: self._equal[atom] for atom in rational.atoms(found) if atom in self._equal}
            )
            self.logarithms |= dict.fromkeys(atom for atom in rational.atoms(found) if head(atom) == "log")
            self._logarithms[base, any_branch] = found
        return self._logarithms[base, any_branch]

    def _power(self, base: Term, exponent: Term) -> Recipe:
        whole, rest = exponent.as_coeff_Add()
        if (floor := whole.p // whole.q) and size(base) > 1 and rest == 0:
            return _combined(times, [self._recipe(base**floor), self._power(base, exponent - floor)])
        parts = rational.summands(self._in_logarithms(exponent))
        return self._exponential(
            sp.Add(*(part * self._logarithm(base, self._at.integer(part)) for part in parts))
        )

    def _exponential(self, exponent: Term) -> Recipe:
        factors = [self._recipe(ONE)]
        for count, rest in self._monomials(exponent):
            key = F.exp(rest)
            if head(rest) == "log":
                base = rest.args[0]
                if base.is_Symbol or base is sp.pi:
                    key = base
                else:
                    self._radicands.setdefault(key, self._recipe(base))
            elif rest != HALF_TURN and self._at.integer(rest / HALF_TURN):
                self._radicands.setdefault(key := F.exp(2 * rest), self._recipe(ONE))
                count = count / 2 % 1
            elif rest != HALF_TURN:
                self.exponents[rest] = None
            factors.append(self._generator(key, count % 2 if rest == HALF_TURN else count))
        return _combined(times, factors)

    def _monomials(self, exponent: Term) -> list[tuple[sp.Rational, Term]]:
        found = []
        for part in sp.Add.make_args(exponent):
            for each in rational.summands(part):
                count, rest = each.as_coeff_Mul(rational=True)
                if (turned := self._on_any_branch(count, rest)) is not None:
                    found += self._monomials(turned)
                    continue
                other = self._equal.get(F.exponent(rest))
                found += (
                    [(count, rest)]
                    if other is None
                    else [(count * k, x) for k, x in (y.args for y in other.args)]
                )
        return found

    def _on_any_branch(self, count: sp.Rational, rest: Term) -> Term | None:
        for each in (part for part in sp.Mul.make_args(rest) if head(part) == "log" and part != rest):
            if self._at.integer(count * rest / each):
                self.whole_logarithms[each] = None
                other = self._equal.get(F.any_branch(each))
                return None if other is None else count * rest / each * other.args[0]
        return None

    def _generator(self, key: Term, exponent: sp.Rational) -> Recipe:
        self.roots[key] = math.lcm(self.roots.get(key, 1), exponent.q)
        if self.roots[key] > rational.HIGHEST_POWER:
            raise OutOfScope("a root is of too high an order")
        return lambda: whole_power((self._generators[key], self._one), int(exponent * self.roots[key]))


def _with_atoms(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace atoms, and nothing inside the others."""
    if all(old == new for old, new in changes.items()):
        return term
    return replaced(term, {atom: changes.get(atom, atom) for atom in rational.atoms(term)})


def _combined(operation: Callable[[Quotient, Quotient], Quotient], recipes: list[Recipe]) -> Recipe:
    return lambda: reduce(operation, (recipe() for recipe in recipes))
