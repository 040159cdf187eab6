"""Roots of polynomials in radicals and roots of unity, and partial fractions."""

import math
from dataclasses import dataclass

import sympy as sp
from flint import fmpz_poly

from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_defined
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.rules.zeta import any_root
from derivata.verify.judge.prove.terms.calls import (
    ZERO,
    F,
    OutOfScope,
    Term,
    depends,
    quotient,
    replaced,
    subterms,
)
from derivata.verify.judge.prove.terms.conditions import Zero
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import cancelled, coefficients, factors, fraction

_HIGHEST_DEGREE = 12


@dataclass(frozen=True)
class Pole:
    """weight / (x - root)**order."""

    weight: Term
    root: Term
    order: int


def roots(polynomial: Term, x: sp.Symbol, at: Region) -> list[Term]:
    """All roots, wherever the leading coefficient is not zero."""
    found = coefficients(polynomial, x)
    if found is None or not 0 < (degree := len(found) - 1) <= _HIGHEST_DEGREE:
        raise OutOfScope("the roots are not known")
    low, *middle, top = found
    if degree == 1:
        return [cancelled(-low / top)]
    if degree == 2:
        square = cancelled(middle[0] ** 2 - 4 * low * top)
        gap = sp.I * any_root(-square, 2) if at.nonnegative(-square) else any_root(square, 2)
        return [simplified(cancelled((-middle[0] + way * gap) / (2 * top)), at) for way in (1, -1)]
    if all(c.is_Integer for c in found) and (n := fmpz_poly([int(c) for c in found]).is_cyclotomic()):
        return [F.exp(2 * sp.pi * sp.I * j / n) for j in range(n) if math.gcd(j, n) == 1]
    if any(c != 0 for c in middle):
        raise OutOfScope("the roots are not known")
    odd = at.nonnegative(low / top)
    size = any_root(low / top if odd else -low / top, degree)
    return [size * F.exp(sp.pi * sp.I * (2 * j + odd) / degree) for j in range(degree)]


def partial_fractions(term: Term, x: sp.Symbol, at: Region) -> tuple[list[Term], list[Pole]]:
    """The coefficients of the polynomial part of a rational function, and its poles."""
    top, bottom = fraction(term)
    rest, divisor = (list(coefficients(each, x) or ()) for each in (top, bottom))
    if not rest or not divisor:
        raise OutOfScope("this is no rational function")
    whole = [ZERO] * max(len(rest) - len(divisor) + 1, 0)
    for k in reversed(range(len(whole))):
        whole[k] = cancelled(rest[k + len(divisor) - 1] / divisor[-1])
        for j, c in enumerate(divisor):
            rest[k + j] = cancelled(rest[k + j] - whole[k] * c)
    zeros = [(root, k) for base, k in factors(bottom)[1] if depends(base, x) for root in roots(base, x, at)]
    poles = []
    for place, (root, order) in enumerate(zeros):
        regular = (
            top / divisor[-1] / sp.Mul(*((x - other) ** k for other, k in zeros[:place] + zeros[place + 1 :]))
        )
        for j in range(order):
            poles.append(Pole(replaced(regular, {x: root}) / math.factorial(j), root, order - j))
            regular = derivative(regular, x)
    require_defined(F.List(quotient(sp.S.One, divisor[-1]), *(pole.weight for pole in poles)), at)
    return whole, poles


def require_defined(term: Term, at: Region) -> Term:
    """The term, if it has a value throughout. If not, its denominators are noted as cases to tell apart."""
    if is_defined(term, at):
        return term
    note_denominators(term, at)
    raise OutOfScope("a closed form may have no value")


def note_denominators(term: Term, at: Region) -> None:
    for part in subterms(term):
        if part.is_Pow and part.exp < 0:
            for base, _ in factors(part.base)[1]:
                if base.free_symbols <= at.kinds.keys():
                    at.decide(Zero(base))
