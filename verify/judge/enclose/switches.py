"""The parts of an expression at whose zeros it may have a kink, a jump, a pole or a peak."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import sympy as sp

from derivata.verify.judge.enclose.rational_functions import MOST_DEGREE
from derivata.verify.judge.enclose.symbols import symbols_of

_KINKS = ("Abs", "sign", "Heaviside", "DiracDelta", "arg", "log")
_UNIT_BRANCHES = ("asin", "acos", "atanh", "acosh", "acoth", "asec", "acsc", "asech", "polylog", "zeta", "li")
_UNIT_BRANCHES += ("elliptic_k", "elliptic_e", "hyper", "erfinv")  # type: ignore[assignment]


@lru_cache(maxsize=2000)
def switches(expr: sp.Basic, variable: sp.Symbol) -> dict[sp.Expr, bool]:
    """Expressions whose zeros are landmarks, each marked True if smoothness may be lost there."""
    found: dict[sp.Expr, bool] = {}
    for part in sp.preorder_traversal(expr):
        for switch, breaks in _switches_of(part):
            if isinstance(switch, sp.Expr) and switch.has(variable) and not switch.has(sp.Integral, sp.Sum):
                found[switch] = breaks or found.get(switch, False)
    return found


def minus(one: sp.Expr, other: sp.Expr | int) -> sp.Expr:
    """one - other, left unevaluated."""
    return sp.Add(one, sp.Mul(-1, other, evaluate=False), evaluate=False)


def _switches_of(part: sp.Basic) -> Iterator[tuple[sp.Expr, bool]]:
    name = type(part).__name__
    if part.is_Pow:
        yield part.base, not (part.exp.is_Integer and part.exp > 0)
        yield part.exp, False
        if not part.exp.is_Rational or abs(part.exp) > MOST_DEGREE:
            # A high power passes from tiny to huge in a thin layer, where its base has size 1.
            constant = part.exp.is_number or not symbols_of(part.exp) & symbols_of(part.base)
            yield from ((minus(part.base, end), False) for end in (1, -1) if constant)
    elif isinstance(part, sp.Max | sp.Min | sp.Rel | sp.KroneckerDelta):
        yield from ((minus(one, other), True) for one, other in combinations(part.args, 2))
    elif isinstance(part, sp.Function) and not isinstance(part, sp.Piecewise):
        yield from ((argument, name in _KINKS or name == "atan2") for argument in part.args)
        if name in _UNIT_BRANCHES:
            yield from ((minus(part.args[-1], end), True) for end in (1, -1))
        if name == "LambertW":
            yield sp.Add(part.args[0], sp.exp(-1), evaluate=False), True
        if name in ("floor", "ceiling", "frac", "Mod", "tan", "cot", "sec", "csc"):
            yield _periodic_switch(name, part.args), True


def _periodic_switch(name: str, arguments: tuple[sp.Expr, ...]) -> sp.Expr:
    if name in ("tan", "sec", "cot", "csc"):
        return (sp.cos if name in ("tan", "sec") else sp.sin)(arguments[0], evaluate=False)
    scale = [sp.Pow(arguments[1], -1, evaluate=False)] if name == "Mod" else []
    return sp.sin(sp.Mul(sp.pi, arguments[0], *scale, evaluate=False), evaluate=False)
