"""Integers at which two polynomials under a gcd or an lcm share a prime factor."""

from functools import reduce
from itertools import combinations
from operator import add, mul

import sympy as sp
from flint import fmpz_mod_poly_ctx, fmpz_poly

from derivata.verify.judge.points.axis import Point

# FLINT cannot be interrupted, so it is given only work that takes a moment.
_MOST_DEGREE, _MOST_BITS, _SMOOTH_BITS = 64, 1000, 24


def common_roots(whole: sp.Basic, n: sp.Symbol, base: Point) -> list[sp.Expr]:
    """Such a prime divides the resultant, and n is then a root of both polynomials modulo it."""
    others = {symbol: value for symbol, value in base.items() if symbol != n}
    calls = [call for call in whole.atoms(sp.Function) if type(call).__name__ in ("gcd", "lcm")]
    roots = []
    for call in sorted(calls, key=sp.default_sort_key):
        polynomials = [_polynomial(argument.xreplace(others), n) for argument in call.args]
        for one, other in combinations(filter(None, polynomials), 2):
            roots += _shared(one, other)
    return [sp.Integer(root) for root in roots]


def _polynomial(expr: sp.Expr, n: sp.Symbol) -> fmpz_poly | None:
    """Built part by part, since nested powers can hide a degree too large to multiply out."""
    if expr == n or expr.is_Integer:
        return fmpz_poly([0, 1] if expr == n else [int(expr)])
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= _MOST_DEGREE:
        parts = [_polynomial(expr.base, n)] * int(expr.exp)
    else:
        parts = [_polynomial(part, n) for part in expr.args] if expr.is_Add or expr.is_Mul else [None]
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return None
    found = reduce(add if expr.is_Add else mul, known)
    return found if found.degree() <= _MOST_DEGREE and found.height_bits() <= _MOST_BITS else None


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
