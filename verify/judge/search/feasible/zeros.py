"""The exact zeros of an expression along one symbol."""

from functools import lru_cache

import sympy as sp
from flint import ctx, fmpq, fmpq_poly

from derivata.derivations.domain import Domain
from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.landmarks import as_fraction, crossings
from derivata.verify.judge.enclose.values import ball
from derivata.verify.judge.implicit_root import UNKNOWN, isolated_root
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.search.points import Point, contains, height
from derivata.verify.judge.search.points.axis import rational_ends
from derivata.verify.judge.search.points.recognition import recognise
from derivata.verify.judge.search.sides import price
from derivata.verify.judge.work import SECOND, guarded, remembered, spend

_BITS = 200
_MOST_ZEROS = 12
_TALLEST = 10**101
_RADICAL_BITS = 64  # SymPy factors the number under a root, so a longer one is left as a `Root`.


def zeros(gap: sp.Expr, x: sp.Symbol, point: Point, domain: Domain) -> tuple[sp.Expr, ...] | None:
    """Candidates in the domain, with the other symbols as in `point`; None if the gap is zero throughout."""
    others = frozenset((symbol, point[symbol]) for symbol in gap.free_symbols - {x})
    return _zeros(gap, x, others, domain)


@remembered
def _zeros(gap: sp.Expr, x: sp.Symbol, others: frozenset, domain: Domain) -> tuple[sp.Expr, ...] | None:
    known = dict(others)
    if height(known) > _TALLEST:
        return ()
    spend(100 + 5 * price(gap, _BITS))
    with ctx.workprec(_BITS):
        try:
            fraction = as_fraction(gap, x, scope_of(known))
        except NoValue:
            return ()
        if fraction is not None and type(fraction[0]) is fmpq_poly:
            if fraction[0] == 0:
                return None
            found = [
                zero for factor, _ in fraction[0].factor()[1] for zero in _of_irreducible(factor, domain)
            ]
        else:
            found = _of_any(gap, x, known, domain, is_rational=fraction is not None)
    return tuple(value for value in dict.fromkeys(found) if contains(domain, value))


def _of_irreducible(factor: fmpq_poly, domain: Domain) -> list[sp.Expr]:
    coefficients = [sp.Rational(int(c.p), int(c.q)) for c in reversed(factor.coeffs())]
    if len(coefficients) == 2:
        return [-coefficients[1] / coefficients[0]]
    if domain.kind == "integer":
        return []
    short = factor.numer().height_bits() <= _RADICAL_BITS
    if len(coefficients) == 3 and short:
        spend(1000)
        return _of_quadratic(*coefficients)
    function = sp.Poly(coefficients, UNKNOWN).as_expr()
    spend(2000 * len(coefficients))
    real = (isolated_root(function, zero.real) for zero, _ in factor.complex_roots() if zero.imag.is_zero())
    radicals = (short and guarded(SECOND // 4, sp.roots, function, cubics=False, quartics=False)) or {}
    return [*radicals] if len(radicals) == factor.degree() else [root for root in real if root is not None]


def _of_quadratic(a: sp.Expr, b: sp.Expr, c: sp.Expr) -> list[sp.Expr]:
    root = sp.sqrt(sp.expand(b * b - 4 * a * c))
    return [(-b + root) / (2 * a), (-b - root) / (2 * a)]


def _of_any(gap: sp.Expr, x: sp.Symbol, known: Point, domain: Domain, is_rational: bool) -> list[sp.Expr]:
    function = guarded(SECOND // 10, rebuild, gap, known | {x: UNKNOWN})
    if function is None or not function.has(UNKNOWN):
        return []
    if is_rational and (found := guarded(SECOND // 5, _of_low_degree, function)):
        return found
    found = []
    if domain.kind != "complex":
        grid = scan(domain)
        spend((len(grid) + 100) * price(function, _BITS))
        for near in crossings(function, UNKNOWN, {}, grid, _MOST_ZEROS):
            spend(2000)
            found.append(recognise(near, 150))
            found[-1] = isolated_root(function, ball(near).real) if found[-1] is None else found[-1]
    # A zero that is touched and not crossed, or one off the real line, needs a formula.
    if not found:
        found = [guarded(SECOND // 20, rebuild, formula, known) for formula in formulas_for(gap, x)]
    return [value for value in found if value is not None and not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo)]


def _of_low_degree(function: sp.Expr) -> list[sp.Expr]:
    coefficients = sp.Poly(function.as_numer_denom()[0], UNKNOWN, domain=sp.EX).all_coeffs()
    if len(coefficients) == 2:
        found = [-coefficients[1] / coefficients[0]]
    else:
        found = _of_quadratic(*coefficients) if len(coefficients) == 3 else []
    return [sp.expand(value) for value in found]


@remembered
def formulas_for(gap: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, ...]:
    """SymPy's generic solutions. They only say where to look."""

    def solve() -> list[sp.Expr]:
        evaluated = rebuild(gap, {})
        top = evaluated.as_numer_denom()[0]
        if not (slope := top.diff(x)).has(x) and slope != 0 and top.is_polynomial(x):
            return [-top.subs(x, 0) / slope]
        return sp.solve(evaluated, x, check=False, simplify=False)

    return tuple(found for found in guarded(SECOND // 3, solve) or () if isinstance(found, sp.Expr))


@lru_cache(maxsize=1000)
def scan(domain: Domain) -> list[fmpq]:
    """Even steps over the moderate part of a domain, and geometric ones towards its ends and zero."""
    low, high = (None if end is None else fmpq(end.p, end.q) for end in rational_ends(domain))
    start = low if low is not None else fmpq(-8) if high is None else high - 16
    end = high if high is not None else start + 16
    values = {start + (end - start) * fmpq(step, 37) for step in range(38)}
    for anchor in {fmpq(0), *(end for end in (low, high) if end is not None)}:
        values |= {anchor + way * fmpq(10) ** k for k in (-12, -6, -3, -1, 2, 3, 6, 12) for way in (1, -1)}
    return sorted(x for x in values if (low is None or x >= low) and (high is None or x <= high))
