"""The value of one side of a statement at a point, with the work that it costs."""

from functools import lru_cache
from typing import TypeAlias

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction, InverseHyperbolicFunction
from sympy.functions.elementary.trigonometric import InverseTrigonometricFunction, TrigonometricFunction

from derivata.verify.judge.enclose import Enclosure, NoValue
from derivata.verify.judge.evaluation import enclose, evaluate
from derivata.verify.judge.search.points.axis import Point
from derivata.verify.judge.work import spend

Side: TypeAlias = Enclosure | NoValue

_ELEMENTARY = (sp.exp, sp.log, sp.Abs, sp.re, sp.im, sp.arg, sp.sign, sp.floor, sp.ceiling, sp.conjugate)
_ELEMENTARY += (TrigonometricFunction, InverseTrigonometricFunction, sp.Piecewise)
_ELEMENTARY += (HyperbolicFunction, InverseHyperbolicFunction)


def side_at(expr: sp.Expr, point: Point, bits: int, certified: bool = False) -> Side:
    """A side's enclosure, or the reason that it has none. A `certified` one may be wide."""
    spend(price(expr, bits) + 5 * len(point))
    try:
        return (enclose if certified else evaluate)(expr, point, bits)
    except NoValue as error:
        return error.with_traceback(None)


def price(expr: sp.Basic, bits: int) -> float:
    """The work of one pass over the tree. It is paid first, since a call into Arb cannot be interrupted."""
    elementary, special = _weights(expr)
    size = bits / 512
    return 60 + elementary * (1 + size**1.5) + special * (1 + size**2.2)


@lru_cache(maxsize=5000)
def _weights(expr: sp.Basic) -> tuple[int, int]:
    parts = list(sp.preorder_traversal(expr))
    calls = [part for part in parts if isinstance(part, sp.Function)]
    special = sum(not isinstance(call, _ELEMENTARY) for call in calls)
    return 3 * len(parts) + 12 * len(calls), 150 * special
