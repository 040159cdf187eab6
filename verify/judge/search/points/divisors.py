"""Integers at which two polynomials under a gcd or an lcm share a prime factor."""

from itertools import combinations

import sympy as sp
from flint import fmpq_poly, fmpz_mod_poly_ctx, fmpz_poly

from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.landmarks import as_fraction
from derivata.verify.judge.enclose.values import NoValue, Scope
from derivata.verify.judge.search.points.axis import Point

# FLINT cannot be interrupted, so it is given only work that takes a moment.
_MOST_DEGREE, _MOST_BITS, _SMOOTH_BITS = 64, 1000, 24


def common_roots(whole: sp.Basic, n: sp.Symbol, base: Point) -> list[sp.Expr]:
    """Such a prime divides the resultant, and n is then a root of both polynomials modulo it."""
    scope = scope_of(base)
    calls = [call for call in whole.atoms(sp.Function) if type(call).__name__ in ("gcd", "lcm")]
    roots = []
    for call in sorted(calls, key=sp.default_sort_key):
        polynomials = [_polynomial(argument, n, scope) for argument in call.args]
        for one, other in combinations(filter(None, polynomials), 2):
            roots += _shared(one, other)
    return [sp.Integer(root) for root in roots]


def _polynomial(expr: sp.Expr, n: sp.Symbol, scope: Scope) -> fmpz_poly | None:
    """The expression, if it is a polynomial of modest size with integer coefficients."""
    try:
        fraction = as_fraction(expr, n, scope, _MOST_DEGREE)
    except NoValue:
        return None
    if fraction is None:
        return None
    top, bottom = fraction
    if type(top) is not fmpq_poly or bottom != 1 or top.denom() != 1:
        return None
    return top.numer() if top.numer().height_bits() <= _MOST_BITS else None


def _shared(one: fmpz_poly, other: fmpz_poly) -> list[int]:
    """Each root comes with its neighbours a prime away, so that one lies on either side of zero."""
    resultant = abs(one.resultant(other))
    if not 0 < resultant.bit_length() <= _MOST_BITS:
        return []
    roots = []
    for prime, _ in resultant.factor_smooth(_SMOOTH_BITS, 0):
        if prime.is_probable_prime():
            ring = fmpz_mod_poly_ctx(prime)
            common = ring(one).gcd(ring(other))
            found = [int(root) for root, _ in common.roots()] if common.degree() > 0 else []
            roots += [root + turn * int(prime) for root in found for turn in (0, -1, 1)]
    return roots
