"""Look just beside a point at which a side has no value."""

from collections.abc import Iterable

import sympy as sp

from derivata.derivations.domain import Domains
from derivata.verify.judge.enclose import Enclosure
from derivata.verify.judge.enclose.values import log2
from derivata.verify.judge.search.comparison import Finding
from derivata.verify.judge.search.points import Point, contains
from derivata.verify.judge.search.sides import side_at
from derivata.verify.judge.substitution import replaced
from derivata.verify.language.statement import Statement

_STEP = sp.Rational(1, 10**13)


def nudged(point: Point, symbols: Iterable[sp.Symbol], domains: Domains, way: int = 1) -> Point:
    """A point close by, off any line or diagonal through this one."""
    moved = dict(point)
    for place, symbol in enumerate(symbols):
        domain, step = domains[symbol], way * (7 + 4 * place**2) * _STEP
        if domain.kind == "complex":
            step *= 1 + sp.I / (2 + place)
        options = (sp.expand_mul(point[symbol] + step), sp.expand_mul(point[symbol] - step))
        inside = (x for x in options if domain.kind == "integer" or contains(domain, x))
        moved[symbol] = next(inside, point[symbol])
    return moved


def is_removable(statement: Statement, found: Finding) -> bool | None:
    """Whether a side that is undefined at some integers tends to a fitting value there; None if unknown."""
    valued, expr = (
        (found.left, statement.right) if isinstance(found.left, Enclosure) else (found.right, statement.left)
    )
    assert isinstance(valued, Enclosure)
    moving = [symbol for symbol in found.point if symbol not in counters(expr)]
    limit = side_at(_indices_nudged(expr), nudged(found.point, moving, statement.domains), found.bits)
    if not isinstance(limit, Enclosure) or not limit.ball.is_finite():
        return None
    size = max(log2(valued.ball), 0)
    if statement.relation != "==" and log2(limit.ball) < size + 20:
        return True
    return log2(limit.ball - valued.ball) < size - 20


def counters(expr: sp.Basic) -> set[sp.Symbol]:
    """The symbols that set how many terms a sum or a product has."""
    ends = [end for call in expr.atoms(sp.Sum, sp.Product) for limit in call.limits for end in limit[1:]]
    return sp.Tuple(*ends).free_symbols & expr.free_symbols


def _indices_nudged(expr: sp.Basic) -> sp.Basic:
    """Each term of a finite sum is taken just beside its index, where 0/0 has a value and a pole is huge."""
    parts = {part: _indices_nudged(part) for part in expr.args if part.has(sp.Sum, sp.Product)}
    if isinstance(expr, sp.Sum | sp.Product) and not sp.Tuple(*expr.limits).has(sp.oo, -sp.oo):
        body = parts.get(expr.function, expr.function)
        indices = [index for index in expr.variables if index not in counters(body)]
        # The step varies from term to term, so that the poles of two terms do not cancel.
        steps = {k: k + (3 + 2 * place + sp.cos(k)) * _STEP for place, k in enumerate(indices)}
        parts[expr.function] = replaced(body, steps)
    return replaced(expr, parts)
