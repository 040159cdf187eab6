"""The value of one side of a statement at a point, with the work that it costs."""

from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction, InverseHyperbolicFunction
from sympy.functions.elementary.trigonometric import InverseTrigonometricFunction, TrigonometricFunction

from derivata.verify.judge.asymptotics.question import Tends
from derivata.verify.judge.asymptotics.values import Resolved, resolved
from derivata.verify.judge.enclose import Divergent, Enclosure, NoValue, Undefined, Unsupported
from derivata.verify.judge.evaluation import enclose, evaluate
from derivata.verify.judge.search.points.axis import Point, height
from derivata.verify.judge.work import spend

Side: TypeAlias = Enclosure | NoValue

_ELEMENTARY: tuple[type, ...] = (sp.exp, sp.log, sp.Abs, sp.re, sp.im, sp.arg, sp.sign, sp.conjugate)
_ELEMENTARY += (TrigonometricFunction, InverseTrigonometricFunction, sp.Piecewise)
_ELEMENTARY += (HyperbolicFunction, InverseHyperbolicFunction, sp.floor, sp.ceiling)


def side_at(expr: sp.Expr, point: Point, bits: int, certified: bool = False) -> Side:
    """A side's enclosure, or the reason that it has none. A `certified` one may be wide."""
    spend(price(expr, bits, point) + 5 * len(point))
    try:
        if _has_limits(expr):
            return _with_limits(resolved(expr, point), point, bits, certified)
        return (enclose if certified else evaluate)(expr, point, bits)
    except NoValue as error:
        return error.with_traceback(None)


@lru_cache(maxsize=5000)
def _has_limits(expr: sp.Basic) -> bool:
    return expr.has(Tends)


def _with_limits(side: Resolved, point: Point, bits: int, certified: bool) -> Side:
    if certified and not side.certain:
        return Unsupported("a limit is only estimated")
    found = side_at(side.expr, point, bits, certified)
    if isinstance(found, Divergent) and not side.expr.has(sp.Sum, sp.Product, sp.Integral):
        return Divergent(side.note or "the limit is infinite", found.sign, side.certain)
    if isinstance(found, Undefined) and not isinstance(found, Divergent):
        return found if side.certain else Unsupported(str(found))
    return replace(found, rigorous=False) if isinstance(found, Enclosure) and not side.certain else found


def price(expr: sp.Basic, bits: int, point: Point | None = None) -> float:
    """The work of one pass over the tree. It is paid first, since a call into Arb cannot be interrupted."""
    elementary, special = _weights(expr)
    size = bits / 512
    # Arb raises its own precision by the length of a special function's argument.
    length = height(point).bit_length() / 512 if special and point else 0
    return 60 + elementary * (1 + size**1.5) + special * (1 + (size + length) ** 2.2)


@lru_cache(maxsize=5000)
def _weights(expr: sp.Basic) -> tuple[int, int]:
    parts = list(sp.preorder_traversal(expr))
    calls = [part for part in parts if isinstance(part, sp.Function)]
    special = sum(not isinstance(call, _ELEMENTARY) for call in calls)
    return 3 * len(parts) + 12 * len(calls), 150 * special
