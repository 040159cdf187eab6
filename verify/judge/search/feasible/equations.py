"""Solve equations exactly for some of a point's coordinates, and keep the others."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache

import sympy as sp

from derivata.derivations.domain import Domains
from derivata.verify.judge.prove.rebuilding import is_modest, rebuild
from derivata.verify.judge.search.feasible.zeros import formulas_for, zeros
from derivata.verify.judge.search.points import Point
from derivata.verify.judge.work import SECOND, guarded, remembered, spend

Gaps = tuple[sp.Expr, ...]  # Expressions that must be zero.


def choose_unknowns(gaps: Gaps, domains: Domains, generator: random.Random, easy: bool) -> list[sp.Symbol]:
    """A symbol for each equation, in the order of solving.

    An `easy` choice prefers symbols that enter one equation alone, and linearly. Any other choice
    may reach another component of the solutions, as a = 0 is one of a*x == a*y.
    """
    left, chosen = [(gap, _symbols(gap)) for gap in gaps], []
    spend(10 * len(gaps) * sum(len(symbols) for _, symbols in left))
    while options := [(gap, x) for gap, symbols in left for x in symbols if x not in chosen]:
        generator.shuffle(options)
        uses = [x for _, x in options]
        ranks = [
            (uses.count(x) > 1, _degree(gap, x), domains[x].kind == "integer") if easy else ()
            for gap, x in options
        ]
        gap, x = options[ranks.index(min(ranks))]
        chosen.append(x)
        left = [entry for entry in left if entry[0] is not gap]
    return chosen[::-1]


@lru_cache(maxsize=5000)
def _symbols(gap: sp.Expr) -> tuple[sp.Symbol, ...]:
    return tuple(sorted(gap.free_symbols, key=sp.default_sort_key))


@lru_cache(maxsize=20_000)
def _degree(expr: sp.Basic, x: sp.Symbol) -> int:
    """About how hard it is to solve for x: its degree, or 10 if it is not a rational function."""
    if expr == x or not expr.has(x):
        return int(expr == x)
    if expr.is_Add or expr.is_Mul:
        degrees = [_degree(part, x) for part in expr.args]
        return max(degrees) if expr.is_Add else sum(degrees)
    return abs(int(expr.exp)) * _degree(expr.base, x) if expr.is_Pow and expr.exp.is_Integer else 10


def solutions(gaps: Gaps, unknowns: Sequence[sp.Symbol], point: Point, domains: Domains) -> Iterator[Point]:
    """Candidates, which the caller must test: elimination can bring in false ones."""
    open_gaps = [(gap, [x for x in unknowns if x in _symbols(gap)]) for gap in gaps]
    open_gaps = [(gap, own) for gap, own in open_gaps if own]
    if not open_gaps:
        yield point
        return
    gap, own = min(open_gaps, key=lambda entry: len(entry[1]))
    if len(own) > 1:
        if triangular := _eliminated(tuple(gap for gap, _ in open_gaps), tuple(unknowns)):
            yield from solutions(triangular, unknowns, point, domains)
        elif len(open_gaps) < len(unknowns):
            yield from solutions(gaps, [x for x in unknowns if x != own[0]], point, domains)
        return
    (x,) = own
    rest = tuple(other for other, _ in open_gaps if other is not gap)
    found = zeros(gap, x, point, domains[x])
    if found is None:
        yield from solutions(rest, unknowns, point, domains)
    for value in found or ():
        yield from solutions(rest, [y for y in unknowns if y != x], point | {x: value}, domains)


@remembered
def _eliminated(gaps: Gaps, unknowns: tuple[sp.Symbol, ...]) -> Gaps:
    """Equations of which one holds a single unknown, if resultants or substitution lead to such."""
    done: list[sp.Expr] = []
    left = list(gaps)
    for x in unknowns[::-1]:
        holders = sorted((gap for gap in left if gap.has(x)), key=lambda gap: _degree(gap, x))
        if not holders:
            continue
        free = [guarded(SECOND // 2, _without, other, holders[0], x) for other in holders[1:]]
        if None in free:
            return ()
        done.append(holders[0])
        left = [gap for gap in left if gap not in holders] + [gap for gap in free if gap != 0]
    return tuple(done) if any(len(gap.free_symbols & {*unknowns}) == 1 for gap in done) else ()


def _without(gap: sp.Expr, pivot: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    one, other = (rebuild(each, {}).as_numer_denom()[0] for each in (gap, pivot))
    if one.is_polynomial(x) and other.is_polynomial(x) and is_modest(one + other):
        return sp.resultant(one, other, x)
    return one.subs(x, formulas[0]) if (formulas := formulas_for(pivot, x)) else None


def explicit(gaps: Gaps, domains: Domains) -> list[tuple[sp.Symbol, sp.Expr]] | None:
    """Formulas for some symbols, each in the free ones and those before it, along one branch of solutions."""
    found: list[tuple[sp.Symbol, sp.Expr]] = []
    left = list(gaps)
    while left:
        gap = left.pop(0)
        unknowns = choose_unknowns((gap,), domains, random.Random(0), easy=True)
        if not unknowns or not (formulas := formulas_for(gap, unknowns[0])):
            return None
        found.insert(0, (unknowns[0], formulas[-1]))
        left = [other.xreplace(dict(found[:1])) for other in left]
    return found
