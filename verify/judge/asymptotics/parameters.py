"""Parameter values at which to follow a limit, and the cases into which a proof splits their domains.

A limit may settle arbitrarily late as a parameter nears an open end of its domain, so unlike the points
for an identity these are moderate. What they seek is the exceptional value at which a leading term drops out.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod

import sympy as sp

from derivata.derivations.domain import Domain, Domains, integers, interval
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.timer import attempt

Point = dict[sp.Symbol, sp.Expr]

_MOST_CASES = 27
_SHARES = tuple(sp.Rational(each, 97) for each in (41, 67, 23, 55, 31, 79))
_NEAR_ENDS = (sp.Rational(2, 97), sp.Rational(95, 97))


def sample_points(exprs: Sequence[sp.Expr], domains: Domains) -> list[Point]:
    """A typical point first; then closed ends, exceptional values and the stretches between them."""
    shares = {symbol: _SHARES[i % len(_SHARES)] for i, symbol in enumerate(domains)}
    typical = {symbol: _inside(domain, shares[symbol]) for symbol, domain in domains.items()}
    constants = {each for expr in exprs for each in expr.atoms(sp.Rational) if abs(each) <= 100}
    first, second = {}, {}
    for symbol, domain in domains.items():
        pieces = _pieces(domain, _exceptional(exprs, symbol, typical) | {sp.S.One, sp.S.NegativeOne})
        first[symbol] = [_inside(piece, shares[symbol]) for piece in sorted(pieces, key=_is_stretch)]
        second[symbol] = [_inside(domain, share) for share in _NEAR_ENDS]
        second[symbol] += [*typical.values(), *sorted(constants, key=lambda each: abs(each.p) + each.q)[:6]]
    points = [typical]
    for values in (first, second):
        for rank in range(max(map(len, values.values()), default=0)):
            moved = {s: own[rank] for s, own in values.items() if rank < len(own) and own[rank] in domains[s]}
            points += [*({**typical, symbol: value} for symbol, value in moved.items()), {**typical, **moved}]
    return [point for i, point in enumerate(points) if point not in points[:i]]


@dataclass(frozen=True)
class Case:
    """A part of the domain in which each symbol is either fixed or within one stretch."""

    fixed: Point
    domains: Domains

    def __contains__(self, point: Point) -> bool:
        inside = all(point[symbol] in domain for symbol, domain in self.domains.items())
        return inside and all(point[symbol] == value for symbol, value in self.fixed.items())

    def solve(self, method: Callable[[sp.Expr], sp.Expr | None], expr: sp.Expr) -> sp.Expr | None:
        """Apply a method with what SymPy can know of each symbol: its sign, or failing that its stretch."""
        for change in (_signed, _stretched):
            changes = {symbol: change(symbol, domain) for symbol, domain in self.domains.items()}
            forth = {symbol: there for symbol, (there, _) in changes.items()}
            result = method(rebuild(expr, {**self.fixed, **forth}))
            if result is not None:
                return result.xreplace(
                    {new: old for _, back in changes.values() for new, old in back.items()}
                )
            if not changes:
                break
        return None


def cases(exprs: Sequence[sp.Expr], domains: Domains) -> Iterator[Case]:
    """Split at zero, at closed ends and where a coefficient vanishes, since SymPy's answers are generic."""
    pieces = [_pieces(domain, _exceptional(exprs, symbol, {})) for symbol, domain in domains.items()]
    if prod(map(len, pieces)) > _MOST_CASES:
        return
    for choice in product(*pieces):
        chosen = dict(zip(domains, choice, strict=True))
        stretches = {symbol: piece for symbol, piece in chosen.items() if _is_stretch(piece)}
        yield Case({symbol: chosen[symbol].low for symbol in chosen.keys() - stretches.keys()}, stretches)


def _exceptional(exprs: Sequence[sp.Expr], symbol: sp.Symbol, others: Point) -> set[sp.Expr]:
    """Where a coefficient vanishes or a base passes 1 in size, the other parameters being at `others`."""
    found = {sp.S.Zero}
    fixed = {other: value for other, value in others.items() if other != symbol}
    for node in {node for expr in exprs for node in expr.atoms(sp.Add, sp.Pow) if node.has(symbol)}:
        if node.is_Pow:
            vanishing = [node.base - 1, node.base + 1] if node.exp.free_symbols else []
        else:
            coefficients: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
            for term in node.args:
                factors = sp.Mul.make_args(term)
                own = [each for each in factors if each.free_symbols <= {symbol, *fixed}]
                coefficients[sp.Mul(*(each for each in factors if each not in own))] += sp.Mul(*own)
            vanishing = list(coefficients.values())
        for each in vanishing:
            if each.has(symbol) and each.free_symbols <= {symbol, *fixed}:
                found |= _real_roots(each.xreplace(fixed), symbol)
    if any(wave.has(symbol) for expr in exprs for wave in expr.atoms(sp.sin, sp.cos, sp.tan)) and others:
        found |= {sp.pi / 2, sp.pi, 2 * sp.pi}
    return found


def _real_roots(expr: sp.Expr, symbol: sp.Symbol) -> set[sp.Expr]:
    def roots() -> dict[sp.Expr, int]:
        return sp.roots(sp.numer(sp.together(rebuild(expr, {}))), symbol, cubics=False, quartics=False)

    found = attempt(0.2, roots)
    return {root for root in found or () if root.is_real}


def _pieces(domain: Domain, cuts: set[sp.Expr]) -> list[Domain]:
    """Single points, and the open stretches between them."""
    if domain.kind == "complex":
        return [interval(0, 0, "[]"), domain]
    marks = sorted(each for each in {*cuts, domain.low, domain.high} if each.is_finite and each in domain)
    pieces = [interval(mark, mark, "[]") for mark in marks]
    for low, high in pairwise(sorted({domain.low, *marks, domain.high})):
        if domain.kind == "real":
            pieces.append(interval(low, high))
        elif sp.floor(low) + 1 < high:
            pieces.append(integers(sp.floor(low) + 1, sp.ceiling(high) - 1))
    return pieces


def _is_stretch(piece: Domain) -> bool:
    return piece.low != piece.high


def _inside(domain: Domain, share: sp.Rational) -> sp.Expr:
    low, high, odds = domain.low, domain.high, 2 * share / (1 - share)
    if domain.kind == "complex":
        return 1 - odds / 2 + sp.I * share
    if domain.kind == "integer":
        odds = 2 * odds
    if low.is_finite and high.is_finite:
        value = low + (high - low) * share
    else:
        value = low + odds if low.is_finite else high - odds if high.is_finite else odds - 1 / odds
    return sp.floor(value + sp.S.Half) if domain.kind == "integer" else value


def _signed(symbol: sp.Symbol, domain: Domain) -> tuple[sp.Expr, Point]:
    new = sp.Dummy(symbol.name, **domain.assumptions())
    return new, {new: symbol}


def _stretched(symbol: sp.Symbol, domain: Domain) -> tuple[sp.Expr, Point]:
    """The symbol as a function of a positive one, and the way back."""
    low, high = domain.low, domain.high
    if domain.kind == "complex":
        return _signed(symbol, domain)
    if domain.kind == "integer":
        t = sp.Dummy("t", positive=True, integer=True)
        return (
            (low - 1 + t, {t: symbol - low + 1}) if low.is_finite else (high + 1 - t, {t: high + 1 - symbol})
        )
    t = sp.Dummy("t", positive=True)
    if low.is_finite and high.is_finite:
        return low + (high - low) / (1 + t), {t: (high - symbol) / (symbol - low)}
    return (low + t, {t: symbol - low}) if low.is_finite else (high - t, {t: high - symbol})
