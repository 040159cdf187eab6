"""Move a point along the axes until it satisfies some inequalities."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise

import sympy as sp
from flint import ctx

from derivata.derivations.domain import Domain, Domains
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.landmarks import algebraic_landmarks, crossings
from derivata.verify.judge.enclose.values import ball, log2, midpoint
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.search.feasible.zeros import scan
from derivata.verify.judge.search.hypotheses import gap_of, satisfies
from derivata.verify.judge.search.points import Point, contains
from derivata.verify.judge.search.points.axis import rational_ends, rounded
from derivata.verify.judge.search.sides import price
from derivata.verify.judge.work import SECOND, guarded, remembered, spend

_SHARES = [sp.Rational(share) for share in ("1/2", "1/2", "1/3", "3/4", "1/10", "9/10", "1/100", "99/100")]
_BITS = 200


def gaps_in(conditions: Sequence[sp.Basic]) -> list[sp.Expr]:
    """The differences whose zeros bound the region that some conditions describe."""
    found: list[sp.Expr] = []
    for condition in conditions:
        found += [gap_of(condition)] if isinstance(condition, sp.Rel) else gaps_in(condition.args)
    return list(dict.fromkeys(found))


def slide(point: Point, conditions: Sequence[sp.Basic], domains: Domains, generator: random.Random) -> Point:
    """Mend one broken condition at a time, by the move that leaves the fewest broken."""

    def broken(place: Point) -> list[sp.Basic]:
        return [condition for condition in conditions if not satisfies([condition], place)]

    faults = broken(point)
    for _ in range(2 * len(conditions) + 2):
        if not faults:
            break
        fault = generator.choice(faults)
        symbols = [x for x in domains if x in fault.free_symbols and domains[x].kind != "complex"]
        generator.shuffle(symbols)
        best: tuple[Point, list[sp.Basic]] | None = None
        turned = point
        for x in symbols[:4]:
            cuts = _cuts(gaps_in(conditions), x, point, domains[x])
            for value in _places(cuts, domains[x], generator):
                if satisfies([fault], moved := point | {x: value}):
                    left = broken(moved)
                    best = (moved, left) if best is None or len(left) < len(best[1]) else best
                    if len(left) < len(faults):
                        break
            if best is not None and len(best[1]) < len(faults):
                break
            # Where no line through the point meets the region, its turning points are the closest approach.
            if turns := [t for t in _cuts(gaps_in([fault]), x, point, domains[x]) if contains(domains[x], t)]:
                turned = turned | {x: generator.choice(turns)}
        if best is None and turned == point:
            break
        point, faults = best or (turned, broken(turned))
    return point


def _cuts(gaps: Sequence[sp.Expr], x: sp.Symbol, point: Point, domain: Domain) -> list[sp.Rational]:
    """The real zeros and turning points of the gaps along a symbol, irrational ones to 40 digits."""
    found = set()
    with ctx.workprec(_BITS):
        scope = scope_of(point)
        for gap in (_without_roots(gap) for gap in gaps if gap.has(x)):
            spend(100 + 5 * price(gap, _BITS))
            marks = algebraic_landmarks(gap, x, scope, turning=True)
            if marks is None:
                spend((len(scan(domain)) + 50) * price(gap, _BITS))
                marks = crossings(gap, x, scope, scan(domain), 6)
            for mark in marks:
                if ball(mark).imag.contains(0) and (mark == 0 or abs(log2(mark)) < 2000):
                    exact = mark if ball(mark) is not mark else midpoint(mark.real)
                    value = sp.Rational(int(exact.p), int(exact.q))
                    found.add(value if value.q < 10**40 else rounded(value, 40))
    return sorted(found)


@remembered
def _without_roots(gap: sp.Expr) -> sp.Expr:
    """A rational function with the same zeros and some more, if squaring gives one, as for Abs(z) - 1."""

    def squared() -> sp.Expr | None:
        terms = sp.Add.make_args(rebuild(gap, {}))
        first = next(term for term in terms if not term.is_rational_function())
        both = first**2 - (sp.Add(*terms) - first) ** 2
        found = both.replace(
            lambda part: part.is_Pow and isinstance(part.base, sp.Abs) and part.exp == 2, _square
        )
        return found if found.is_rational_function() else None

    has_root = gap.has(sp.Abs) or any(
        power.exp.is_Rational and power.exp.q == 2 for power in gap.atoms(sp.Pow)
    )
    found = guarded(SECOND // 20, squared) if has_root else None
    return gap if found is None else found


def _square(power: sp.Pow) -> sp.Expr:
    return power.base.args[0] ** 2


def _places(cuts: list[sp.Rational], domain: Domain, generator: random.Random) -> Iterator[sp.Expr]:
    """A short number in each stretch between the cuts, and then the cuts themselves."""
    low, high = rational_ends(domain)
    cuts = [cut for cut in cuts if (low is None or cut > low) and (high is None or cut < high)]
    stretches = list(pairwise([low, *cuts, high]))
    generator.shuffle(stretches)
    values = [_inside(start, end, generator.choice(_SHARES)) for start, end in stretches]
    values += [*cuts, *(end for end in (low, high) if end is not None)]
    if domain.kind == "integer":
        values = [whole for value in values for whole in (sp.floor(value), sp.ceiling(value))]
    return (value for value in dict.fromkeys(values) if contains(domain, value))


def _inside(start: sp.Rational | None, end: sp.Rational | None, share: sp.Rational) -> sp.Rational:
    if start is None or end is None:
        reach = share / (1 - share)
        if start is None and end is None:
            return reach - 2
        start, end = (start, start + 2 * reach) if end is None else (end - 2 * reach, end)
        share = sp.S.Half
    target, slack = start + (end - start) * share, (end - start) * min(share, 1 - share) / 2
    return next((near for n in range(1, 60) if abs((near := rounded(target, n)) - target) <= slack), target)
