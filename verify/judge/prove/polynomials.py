"""The sign of a polynomial: by counting roots, by its coefficients, and by discriminants."""

import math
from fractions import Fraction
from itertools import pairwise, permutations

from flint import fmpq, fmpq_mpoly, fmpq_poly

from derivata.verify.judge.prove.goal import Goal, Prove
from derivata.verify.judge.prove.regions.spans import LINE, Span
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import F
from derivata.verify.judge.prove.terms.rational import Ring, factorised, layers, product, raised
from derivata.verify.judge.work import spend

_HIGHEST_DEGREE = 24
_HIGHEST_STURM = 200
_MOST_ORDERED = 4


def by_polynomials(goal: Goal, prove: Prove) -> str | None:
    """Each call counts as one more variable, of which only the sign is known."""
    if not goal.is_order:
        return None
    term, region = simplified(goal.term, goal.region), goal.region
    ring = Ring([term])
    if not ring.atoms or not all(map(region.real, ring.atoms)):
        return None
    top, bottom = ring.fraction(term)
    strict = goal.relation == "Positive"
    if len(ring.atoms) == 1 and ring.atoms[0] in region.box:
        if _by_roots(_in_one(top), _in_one(bottom), region.box[ring.atoms[0]], strict):
            return "an exact count of its roots shows that the slack, a rational function, keeps its sign"
        return None
    sides = [
        region.box.get(atom) or (_HALF_LINE if region.shows(F.Nonnegative(atom), 0) else LINE)
        for atom in ring.atoms
    ]
    polynomial = product(top, bottom)
    if polynomial.total_degree() > _HIGHEST_DEGREE or (strict and not region.shows(F.Nonzero(term), 0)):
        return None
    for place, side in enumerate(sides):
        polynomial = _on_half_line(polynomial, place, side)
    if _is_nonnegative(polynomial, [side != LINE for side in sides], 3):
        return "the slack is a quotient of polynomials whose coefficients or discriminants show its sign"
    return None


_HALF_LINE = Span(Fraction(0), math.inf, False, True)


def _exact(end: Fraction | float) -> fmpq:
    return fmpq(*end.as_integer_ratio())


def _on_half_line(polynomial: fmpq_mpoly, place: int, side: Span) -> fmpq_mpoly:
    """A polynomial of the same sign, in a variable that maps [0, oo) onto the side, bar one end."""
    x, parts = polynomial.context().gen(place), layers(polynomial, place)
    if side == LINE:
        return polynomial
    if side.high - side.low == math.inf:
        top, bottom = (_exact(side.low) + x if side.high == math.inf else _exact(side.high) - x), x**0
    else:
        top, bottom = _exact(side.low) + _exact(side.high) * x, 1 + x
    return sum(
        product(part, product(raised(top, k), raised(bottom, len(parts) - 1 - k)))
        for k, part in enumerate(parts)
    )


def _has_plain_sign(polynomial: fmpq_mpoly, signed: list[bool]) -> bool:
    spend(2 * len(polynomial))
    return all(
        count > 0 and all(known or k % 2 == 0 for known, k in zip(signed, powers, strict=False))
        for powers, count in polynomial.terms()
    )


def _is_nonnegative(polynomial: fmpq_mpoly, signed: list[bool], depth: int) -> bool:
    """Wherever the variables that `signed` marks are not negative."""
    if _has_plain_sign(polynomial, signed):
        return True
    count, parts = factorised(polynomial)
    core = polynomial.context().constant(count)
    for part in (part for part, k in parts if k % 2):
        core = (
            core
            if _has_plain_sign(part, signed)
            else -core
            if _has_plain_sign(-part, signed)
            else product(core, part)
        )
    if _has_plain_sign(core, signed) or _by_ordering(core, signed):
        return True
    for place in (place for place, degree in enumerate(core.degrees()) if degree == 2 and depth):
        c, b, a = layers(core, place)
        if all(
            _is_nonnegative(each, signed, depth - 1) for each in (a, c, 4 * product(a, c) - product(b, b))
        ):
            return True
        break
    return False


def _by_ordering(polynomial: fmpq_mpoly, signed: list[bool]) -> bool:
    """In each order of the variables, write them in their differences, which are not negative."""
    used = [place for place, degree in enumerate(polynomial.degrees()) if degree > 0]
    if not 1 < len(used) <= _MOST_ORDERED or len(polynomial) > 300:
        return False
    variables = polynomial.context().gens()
    for order in permutations(used):
        spend(30 * len(polynomial) * int(polynomial.total_degree()))
        values, known = list(variables), [True] * len(signed)
        for before, place in pairwise(order):
            values[place] = values[before] + variables[place]
        known[order[0]] = signed[order[0]]
        if not _has_plain_sign(polynomial.compose(*values), known):
            return False
    return True


def _in_one(polynomial: fmpq_mpoly) -> fmpq_poly:
    return fmpq_poly([part.leading_coefficient() if len(part) else 0 for part in layers(polynomial, 0)])


def _by_roots(top: fmpq_poly, bottom: fmpq_poly, side: Span, strict: bool) -> bool:
    if top == 0 or (top * bottom).degree() > _HIGHEST_STURM:
        return top == 0 and not strict
    # Strictness rules out every zero; otherwise only those at which the sign changes matter.
    for factor, count in (top * bottom).factor()[1]:
        is_zero = strict and top % factor == 0
        if (is_zero or count % 2) and _has_root(factor, side, is_zero):
            return False
    low = side.low if side.low > -math.inf else min(side.high, 0) - 1
    high = side.high if side.high < math.inf else low + 1
    points = (_exact(Fraction(low) + Fraction(high - low) / parts) for parts in range(2, _HIGHEST_STURM + 3))
    return next((value > 0 for x in points if (value := (top * bottom)(x)) != 0), False)


def _has_root(factor: fmpq_poly, side: Span, count_ends: bool) -> bool:
    """Whether an irreducible polynomial has a root inside the span, by Sturm's theorem."""
    if factor.degree() == 1:
        root = -factor[0] / factor[1]
        point = Fraction(int(root.p), int(root.q))
        return side.low < point < side.high or (count_ends and (point, False) in side.ends())
    chain = [factor, factor.derivative()]
    while chain[-1].degree() > 0:
        spend(10 * factor.degree() ** 2)
        rest = -(chain[-2] % chain[-1])
        chain.append(rest / abs(rest[rest.degree()]))

    def changes(end: Fraction | float) -> int:
        values = [
            p[p.degree()] * (1 if end > 0 else -1) ** p.degree() if isinstance(end, float) else p(_exact(end))
            for p in chain
        ]
        return sum(a * b < 0 for a, b in pairwise(value for value in values if value != 0))

    return changes(side.low) != changes(side.high)
