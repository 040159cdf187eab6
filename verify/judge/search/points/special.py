"""Points that the expressions themselves single out."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

import sympy as sp
from flint import arb, ctx, fmpq

from derivata.derivations.domain import Domain, Domains
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.landmarks import algebraic_landmarks, crossings, minus, switches
from derivata.verify.judge.enclose.values import Value, ball, log2, midpoint
from derivata.verify.judge.search.points.axis import Point, contains, rational_ends, rounded
from derivata.verify.judge.search.points.divisors import common_roots
from derivata.verify.judge.search.points.recognition import recognise
from derivata.verify.judge.search.points.resonance import CIRCULAR, resonances
from derivata.verify.judge.search.points.sampling import corner_points, distinct, in_turn, sample_points
from derivata.verify.judge.search.sides import price
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.work import remembered, spend

_BITS = 160
_MOST_SWITCHES = 24
_JUMPS_AND_KINKS = (
    sp.Rel,
    sp.Heaviside,
    sp.sign,
    sp.Abs,
    sp.Max,
    sp.Min,
    sp.floor,
    sp.ceiling,
    sp.KroneckerDelta,
)
_ON_CUTS = [sp.Integer(-2), sp.Integer(2), 2 * sp.I, -2 * sp.I, -sp.S.Half / 2, sp.S.Half, sp.I / 2]
_ANGLES = [
    sp.pi * sp.Rational(turn)
    for turn in ["1/2", "1", "-1/2", "-1", "2", "1/4", "3/2", "1/3", "-2", "3/4", "1/6", "3"]
]


def special_points(exprs: Sequence[sp.Expr], domains: Domains, seed: int = 0) -> Iterator[Point]:
    """Points on, beside and between kinks, jumps, poles and peaks, and at the expressions' constants."""
    whole = sp.Tuple(*exprs)
    bases = list(sample_points(domains, 1 if len(domains) == 1 else 3, seed))
    # Two rates or terms may cross only when the other symbols are near their ends.
    bases += islice(corner_points(domains, seed), 8 if len(domains) > 1 else 0)
    return distinct(in_turn(*(_along(whole, symbol, domains, base) for base in bases for symbol in domains)))


def jump_points(whole: sp.Basic, domains: Domains, seed: int = 0) -> Iterator[Point]:
    """The special points of the jumps and kinks alone, for statements that can afford few points."""
    calls = sorted(whole.atoms(*_JUMPS_AND_KINKS), key=sp.default_sort_key)
    outside = [call for call in calls if call.free_symbols and call.free_symbols <= domains.keys()]
    bases = sample_points(domains, 1, seed)
    marks = sp.Tuple(*outside)
    return in_turn(*(_along(marks, x, domains, base) for base in bases for x in domains if marks.has(x)))


def lengths_past_landmarks(whole: sp.Basic, domains: Domains, seed: int = 0) -> Iterator[Point]:
    """Points at which an end of a sum, a product or an integral just passes a kink or pole of its body."""
    operators = sorted(whole.atoms(sp.Sum, sp.Product, sp.Integral), key=sp.default_sort_key)
    at_ends = [
        sp.Abs(replaced(switch, {index: end}), evaluate=False)
        for operator in operators
        for index, *ends in operator.limits
        for switch, breaks in switches(operator.function, index).items()
        for end in ends
        if breaks and not end.has(sp.oo, -sp.oo)
    ]
    marks = sp.Tuple(*(mark for mark in at_ends if mark.free_symbols <= domains.keys()))
    bases = list(sample_points(domains, 1 if len(domains) == 1 else 2, seed))
    symbols = [symbol for symbol in domains if marks.has(symbol)]
    return distinct(in_turn(*(_along(marks, symbol, domains, base) for base in bases for symbol in symbols)))


def _along(whole: sp.Tuple, symbol: sp.Symbol, domains: Domains, base: Point) -> Iterator[Point]:
    domain = domains[symbol]
    found = [
        landmark
        for switch, breaks, others in _switches_along(whole, symbol)
        if others <= base.keys()
        for landmark in _landmarks(switch, breaks, symbol, domain, frozenset((x, base[x]) for x in others))
    ]
    values, centres = [exact for exact, _ in found], sorted({centre for _, centre in found})
    ends = {end for end in rational_ends(domain) if end is not None and centres}
    values += [(one + other) / 2 for one, other in pairwise(sorted({*centres, *ends}))]
    values += _on_cuts(whole, symbol, base) if domain.kind == "complex" else []
    if domain.kind == "integer":
        values += [sp.floor(centre) + step for centre in centres for step in (0, 1, -1, 2)]
        values += _constants(whole, symbol, domain)
        values += common_roots(whole, symbol, base) + resonances(whole, symbol, base)
    else:
        values += _beside(centres, 3) + _constants(whole, symbol, domain)
        values += [value for power in (9, 1, 6, 15) for value in _beside(centres, power)]
    return (base | {symbol: value} for value in dict.fromkeys(values) if contains(domain, value))


def _beside(centres: list[sp.Rational], power: int) -> list[sp.Expr]:
    return [rounded(centre, power + 6) + sp.Rational(way, 10**power) for centre in centres for way in (1, -1)]


@remembered
def _switches_along(whole: sp.Tuple, symbol: sp.Symbol) -> list[tuple[sp.Expr, bool, set[sp.Symbol]]]:
    """Each switch, whether the statement breaks where it is zero, and its other symbols."""
    found = islice(switches(whole, symbol).items(), _MOST_SWITCHES)
    return [(switch, breaks, switch.free_symbols - {symbol}) for switch, breaks in found]


@remembered
def _landmarks(
    switch: sp.Expr, breaks: bool, symbol: sp.Symbol, domain: Domain, others: frozenset
) -> list[tuple[sp.Expr, sp.Rational]]:
    """Each as a closed form, and its real part as a fraction. Points that share the `others` share these."""
    spend(100 + 5 * price(switch, _BITS))
    with ctx.workprec(_BITS):
        scope = scope_of(dict(others))
        found = algebraic_landmarks(switch, symbol, scope, turning=True)
        if found is None:
            found = crossings(switch, symbol, scope, _scan(domain), 6 if breaks else 2)
            spend((40 + 100 * len(found)) * price(switch, _BITS))
        usable = (value for value in found if -2000 < log2(value) < 2000 or value == 0)
        return [(_exact(value), _exact_part(ball(value).real)) for value in usable]


def _on_cuts(whole: sp.Tuple, symbol: sp.Symbol, base: Point) -> list[sp.Expr]:
    """Values that put a function's argument on the rays where cuts lie, wherever that argument moves them."""
    powers = [power.base for power in whole.atoms(sp.Pow) if not power.exp.is_Integer]
    calls = [call for call in whole.atoms(sp.Function) if not isinstance(call, (sp.exp, *CIRCULAR))]
    arguments = {*powers, *(part for call in calls for part in call.args if isinstance(part, sp.Expr))}
    moved = [
        each for each in arguments if each.has(symbol) and symbol != each and each.free_symbols <= {*base}
    ]
    values: list[sp.Expr] = []
    with ctx.workprec(_BITS):
        for place, argument in product(_ON_CUTS, sorted(moved, key=sp.default_sort_key)[:6]):
            spend(5 * price(argument, _BITS))
            found = algebraic_landmarks(minus(argument, place), symbol, scope_of(base), turning=False)
            values += [_exact(value) for value in (found or [])[:4]]
    return values


def _scan(domain: Domain) -> list[fmpq]:
    low, high = rational_ends(domain)
    if low is None or high is None:
        low = low if low is not None else -8 if high is None else high - 16
        high = low + 16
    start, end = (fmpq(sp.S(value).p, sp.S(value).q) for value in (low, high))
    return [start + (end - start) * fmpq(step, 37) for step in range(38)]


def _exact(value: Value) -> sp.Expr:
    spend(30 if type(value) is fmpq else 1500)
    known = recognise(value, 100)
    return _exact_part(value.real) + sp.I * _exact_part(value.imag) if known is None else known


def _exact_part(part: arb) -> sp.Rational:
    if part.contains(0):
        return sp.S.Zero
    centre = midpoint(part)
    return rounded(sp.Rational(int(centre.p), int(centre.q)), 30)


@remembered
def _constants(whole: sp.Tuple, symbol: sp.Symbol, domain: Domain) -> list[sp.Expr]:
    numbers = sorted(whole.atoms(sp.Rational), key=lambda number: (-max(abs(number.p), number.q), number))
    values = [value for number in numbers[:6] if number for value in (number, -number, 1 / number)]
    if domain.kind != "integer" and any(call.has(symbol) for call in whole.atoms(*CIRCULAR)):
        values = _ANGLES + values
    if whole.has(sp.log, sp.exp, sp.LambertW):
        values += [sp.E, 1 / sp.E, -1 / sp.E]
    if domain.kind == "complex":
        values += [sp.I * angle for angle in _ANGLES[:5]]
    return values
