"""Points that balls alone do not settle: exact ties, values on a jump or a cut, and minute differences."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import sympy as sp

from derivata.verify.judge.asymptotics.question import Tends
from derivata.verify.judge.asymptotics.values import resolved
from derivata.verify.judge.enclose import Enclosure, show
from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.prove.rebuilding import informed, is_modest, rebuild
from derivata.verify.judge.search.comparison import Finding, compare
from derivata.verify.judge.search.points import Point, height
from derivata.verify.judge.search.sides import side_at
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.statement import Statement

_UNITS = SECOND // 2
_MOST_CONSULTATIONS = 12
_JUMPS_AND_CUTS = (sp.floor, sp.ceiling, sp.frac, sp.sign, sp.Heaviside, sp.Mod, sp.arg, sp.log, sp.Rel)

# Functions that approach a constant, written as that constant and what is left over.
_SATURATING: dict[type, Callable[..., sp.Expr]] = {
    sp.erf: lambda x: 1 - sp.erfc(x),
    sp.tanh: lambda x: 1 - 2 / (sp.exp(2 * x) + 1),
    sp.coth: lambda x: 1 + 2 / (sp.exp(2 * x) - 1),
    sp.sinh: lambda x: (sp.exp(x) - sp.exp(-x)) / 2,
    sp.cosh: lambda x: (sp.exp(x) + sp.exp(-x)) / 2,
    sp.atan: lambda x: sp.pi / 2 - sp.acot(x) if x.is_positive else sp.atan(x),
    sp.zeta: lambda s, a=None: 1 + sp.zeta(s, 2, evaluate=False) if a is None else sp.zeta(s, a),
}


def _terms(expr: sp.Expr) -> list[sp.Expr]:
    return [term for part in expr.args for term in _terms(part)] if expr.is_Add else [expr]


class TieBreaker:
    """Consults SymPy, but accepts only what fits inside the balls already computed."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._symbols = informed(statement.domains)
        self._has_limits = sp.Tuple(statement.left, statement.right).has(Tends)
        self._consultations = 0

    def settle(self, found: Finding) -> Finding:
        """The finding, made definite if it can be."""
        if self._has_limits:
            return self._closed(found, TieBreaker.settle)
        strict = self._statement.relation in ("<", ">")
        if found.status == "tied":
            found = self.residual(found)
        if found.status not in ("tied", "unknown") or (found.status == "tied" and not strict):
            return found
        if height(found.point) > 10**4 or self._consultations >= _MOST_CONSULTATIONS:
            return found
        self._consultations += 1
        if found.status == "unknown":
            return self._exactly(found)
        deeper = compare(self._statement, found.point, found.bits, 1000, SECOND)
        if deeper.status in ("holds", "fails"):
            return deeper
        if guarded(2 * _UNITS, self._vanishes, found.point):
            return replace(found, status="fails", note="the sides are equal, and the inequality is strict")
        return found

    def residual(self, found: Finding) -> Finding:
        """Evaluate what remains of left - right once SymPy has cancelled like terms."""
        if self._has_limits:
            return self._closed(found, TieBreaker.residual)
        gap = found.gap
        if gap is None or found.status not in ("holds", "tied") or self._remainder is None:
            return found
        point = {self._symbols[symbol]: value for symbol, value in found.point.items()}
        rest = side_at(self._remainder, point, min(found.bits, 512))
        if not isinstance(rest, Enclosure) or not rest.rigorous or not rest.ball.is_finite():
            return found
        if rest.ball.contains(0) or not rest.ball.overlaps(gap):
            return found
        relation = self._statement.relation
        if relation != "==" and rest.ball.real.contains(0):
            return found
        if relation != "==" and (rest.ball.real < 0) == (relation[0] == "<"):
            return replace(found, status="holds", digits=math.inf)
        return replace(found, status="fails", note=f"left - right = {show(rest.value, 6)}")

    def _closed(self, found: Finding, step: Callable[["TieBreaker", Finding], Finding]) -> Finding:
        """Take a step with the formulas that the limits have at this point."""
        if found.gap is None or not found.rigorous or self._consultations >= _MOST_CONSULTATIONS:
            return found
        self._consultations += 1
        left, right = (
            resolved(side, found.point).expr for side in (self._statement.left, self._statement.right)
        )
        return step(TieBreaker(replace(self._statement, left=left, right=right)), found)

    @cached_property
    def _remainder(self) -> sp.Expr | None:
        cancelled = guarded(_UNITS, self._cancel)
        return self._unshared_terms() if cancelled is None else cancelled

    def _unshared_terms(self) -> sp.Expr | None:
        """Where SymPy cannot cope, as with 9**9**9, terms written alike can still be struck out."""
        left, right = (Counter(_terms(side)) for side in (self._statement.left, self._statement.right))
        if not left & right or self._statement.domains:
            return None
        return minus(*(sp.Add(*terms.elements(), evaluate=False) for terms in (left - right, right - left)))

    def _cancel(self) -> sp.Expr | None:
        gap = rebuild(minus(self._statement.left, self._statement.right), self._symbols)
        for function, split in _SATURATING.items():
            gap = gap.replace(function, split)
        if gap.has(sp.Integral, sp.Sum, sp.Product):
            return None
        return sp.expand_mul(sp.together(gap), deep=False) if sp.count_ops(gap) < 40 else gap

    def _vanishes(self, point: Point) -> bool:
        gap = rebuild(minus(self._statement.left, self._statement.right), point)
        return gap == 0 or (is_modest(gap) and sp.simplify(gap.doit()) == 0)

    def _exactly(self, found: Finding) -> Finding:
        """Substitute the point, so that a value on a jump or a cut becomes exact, and compare again."""
        sides = guarded(_UNITS, self._substituted, found.point)
        if sides is None or sides == (self._statement.left, self._statement.right):
            return found
        again = compare(Statement(sides[0], self._statement.relation, sides[1]), {}, 256, 50, _UNITS)
        if again.status == "undefined":
            return replace(again, point=found.point)
        fits = all(
            isinstance(old, Enclosure) and isinstance(new, Enclosure) and old.ball.overlaps(new.ball)
            for old, new in ((found.left, again.left), (found.right, again.right))
        )
        return replace(again, point=found.point) if fits and again.status != "unknown" else found

    def _substituted(self, point: Point) -> tuple[sp.Expr, ...] | None:
        sides = (self._statement.left, self._statement.right)
        if any(side.has(sp.Integral, sp.Sum, sp.Product, sp.Derivative) for side in sides):
            return None
        return tuple(
            rebuild(side, point).replace(
                lambda part: isinstance(part, _JUMPS_AND_CUTS),
                lambda part: part.func(*map(sp.simplify, part.args)),
            )
            for side in sides
        )
