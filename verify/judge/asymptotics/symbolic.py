"""SymPy's limits. They are sometimes wrong, so callers set each beside the numerical trend."""

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.judge.asymptotics.ladder import OPERATORS, Path
from derivata.verify.judge.timer import attempt


def paths_to(symbol: sp.Symbol, point: sp.Expr, side: str, domain: Domain) -> list[Path]:
    """The ways to approach a point from the given sides without leaving the domain."""
    if point in (sp.oo, -sp.oo):
        reachable = domain.kind == "complex" or point in (domain.low, domain.high)
        return [Path(symbol, point, -sp.sign(point), domain.kind == "integer")] if reachable else []
    if domain.kind == "integer" or point.has(sp.oo, -sp.oo, sp.zoo):
        return []
    directions = [sp.S.One if sign == "+" else sp.S.NegativeOne for sign in side]
    if domain.kind == "complex" and side == "+-":
        directions += [sp.I, -sp.I, (3 + 4 * sp.I) / 5]
    elif domain.kind == "real" and point.is_number and point.is_real:
        room = {1: domain.low <= point < domain.high, -1: domain.low < point <= domain.high}
        directions = [direction for direction in directions if room[direction]]
    return [Path(symbol, point, direction) for direction in directions]


def outward(expr: sp.Expr, path: Path) -> tuple[sp.Expr, sp.Symbol]:
    """The function along a path, in terms of a positive symbol that runs to infinity."""
    u = sp.Dummy("u", positive=True, integer=path.integer or None)
    place = sp.sign(path.point) * u if path.point.is_infinite else path.point + path.direction / u
    expr = expr.replace(lambda node: isinstance(node, sp.Derivative), lambda node: node.doit())
    return expr.subs(path.symbol, place), u


def limit_at_infinity(expr: sp.Expr, u: sp.Symbol, cpu: float) -> sp.Expr | None:
    """A value, an infinity or the bounds of an oscillation; None if SymPy finds none in time."""
    found = attempt(cpu, _limit, expr, u)
    if found is None or found.has(u, sp.Limit, sp.nan, sp.Order, sp.Subs, *OPERATORS):
        return None
    settled = found in (sp.oo, -sp.oo) or isinstance(found, sp.AccumBounds)
    return found if settled or not found.has(sp.oo, -sp.oo, sp.zoo, sp.AccumBounds) else None


def _limit(expr: sp.Expr, u: sp.Symbol) -> sp.Expr | None:
    if expr.has(*OPERATORS):
        expr = expr.doit()
    if any(each.has(u) for each in expr.atoms(*OPERATORS)):
        return None
    alternates = any(power.base.is_negative and power.exp.has(u) for power in expr.atoms(sp.Pow))
    if u.is_integer and (alternates or expr.has(sp.fibonacci)):
        return sp.limit_seq(expr, u)
    return sp.limit(expr, u, sp.oo)
