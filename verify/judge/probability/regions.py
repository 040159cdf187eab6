"""Cut a region into intervals of one variable, whose ends are expressions in the others."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import sympy as sp

from derivata.verify.judge.probability.model import Guards, Model, Sign, Variable
from derivata.verify.judge.probability.terms import Term, beating, coefficients, collected, indicator
from derivata.verify.judge.prove.rebuilding import is_modest

Alternatives = list[list[Sign]]  # Disjoint.
_INVERSES = {sp.log: sp.exp, sp.sinh: sp.asinh, sp.asinh: sp.sinh}


class Piece(NamedTuple):
    """`value` for the variable from `low` to `high`, where guards on the other variables hold."""

    guards: Guards
    low: sp.Expr
    high: sp.Expr
    value: sp.Expr


def pieces(term: Term, variable: Variable, model: Model) -> Iterator[Piece]:
    """The pieces of a smooth term. A guard that cannot be solved stays in the value, as an indicator."""
    x, whole = variable.symbol, variable.kind == "integer"
    regions: list[Guards] = [()]
    for sign in term.guards:
        if not sign.expr.has(x):
            regions = [(*region, sign) for region in regions]
            continue
        options = [each for each in _solved(sign, x, model) if whole or not _is_null(each, x)]
        joined = (model.restricted(region, signs) for region in regions for signs in options)
        regions = [region for region in joined if region is not None]
    for region in regions:
        low, high = variable.support
        lows, highs, value, point = [low], [high], term.value, None
        for sign in (sign for sign in region if sign.expr.has(x)):
            if (end := _end(sign, x)) is None:
                value *= indicator(sign.condition())
            elif sign.relation == "==":
                point = end
            elif (sign.expr - x).has(x):
                highs.append(_last_integer(end, sign) if whole else end)
            else:
                lows.append(-_last_integer(-end, sign) if whole else end)
        others = tuple(sign for sign in region if not sign.expr.has(x))
        if point is None:
            # A tie goes to the support for a density, which may be singular there; otherwise to the guard.
            order = -1 if whole else 1
            yield from _between(others, lows[::order], highs[::order], value, whole, model)
            continue
        inside = [Sign(gap, ">=") for gap in (point - low, high - point) if not gap.has(sp.oo, -sp.oo)]
        inside += [] if point.is_integer else [Sign(point - sp.floor(point), "==")]
        inside += [sign.replaced({x: point}) for sign in region if sign.expr.has(x)]
        if (guards := model.restricted(others, inside)) is not None:
            yield Piece(guards, point, point, term.value)


def _between(
    guards: Guards, lows: list[sp.Expr], highs: list[sp.Expr], value: sp.Expr, whole: bool, model: Model
) -> Iterator[Piece]:
    """A piece for each choice of the highest lower end and the lowest upper end."""
    lows = [end for end in dict.fromkeys(lows) if end is not -sp.oo] or [-sp.oo]
    highs = [end for end in dict.fromkeys(highs) if end is not sp.oo] or [sp.oo]
    for (i, low), (j, high) in product(enumerate(lows), enumerate(highs)):
        signs = [*beating(i, lows, 1), *beating(j, highs, -1)]
        if low is not -sp.oo and high is not sp.oo:
            signs.append(Sign(high - low, ">=" if whole else ">"))
        if (found := model.restricted(guards, signs)) is not None:
            yield Piece(found, low, high, value)


def _end(sign: Sign, x: sp.Symbol) -> sp.Expr | None:
    """The c of a guard on x - c or on c - x."""
    return next((end for end in (x - sign.expr, x + sign.expr) if not end.has(x)), None)


def _last_integer(end: sp.Expr, sign: Sign) -> sp.Expr:
    return sp.floor(end) if sign.relation == ">=" else sp.ceiling(end) - 1


def _is_null(signs: list[Sign], x: sp.Symbol) -> bool:
    return any(sign.relation == "==" and _end(sign, x) is not None for sign in signs)


def _solved(sign: Sign, x: sp.Symbol, model: Model) -> Alternatives:
    """The same condition, with x alone on one side wherever operations can be undone one at a time."""
    f, relation = sign
    if not f.has(x):
        return [[sign]]
    if relation == "!=":
        return _solved(Sign(f), x, model) + _solved(Sign(-f), x, model)
    parts = collected(f, [x], model)
    constant = parts.pop(sp.S.One, sp.S.Zero)
    if not parts:
        return [[Sign(constant, relation)]]
    if len(parts) == 1:
        ((g, slope),) = parts.items()
        flat = [Sign(constant, relation)]
    elif (quadratic := coefficients(f, x, model, 2)) is not None:
        constant, linear, slope = quadratic
        g, flat = (x + linear / (2 * slope)) ** 2, [Sign(linear * x + constant, relation)]
        constant = sp.expand(constant - linear**2 / (4 * slope))
    else:
        return _by_factors(sign, x, model)
    found = [[Sign(slope, "=="), *signs] for signs in _solved(flat[0], x, model)]
    for direction in (1, -1):
        if (undone := _undone(g, direction, -constant / slope, sign, x, model)) is None:
            return _by_factors(sign, x, model)
        found += [[Sign(direction * slope), *signs] for signs in undone]
    return found


def _undone(
    g: sp.Expr, direction: int, target: sp.Expr, sign: Sign, x: sp.Symbol, model: Model
) -> Alternatives | None:
    """When direction*(g - target) has the sign."""

    def compared(u: sp.Expr, value: sp.Expr, *guards: Sign, turn: int = 1) -> Alternatives:
        found = _solved(Sign(turn * direction * (u - value), sign.relation), x, model)
        return [[*guards, *signs] for signs in found]

    def above(guard: Sign) -> Alternatives:
        return [[guard]] if direction > 0 and sign.relation != "==" else []

    if g == x:
        return [[Sign(direction * (x - target), sign.relation)]]
    if type(g) in _INVERSES:
        return compared(g.args[0], _INVERSES[type(g)](target))
    base, power = g.as_base_exp()
    if not isinstance(g, sp.Pow | sp.exp) or (base.has(x) and power.has(x)):
        return None
    unreached, reached = Sign(-target, ">="), Sign(target)
    never = model.shows(unreached)
    if not base.has(x):
        if not model.shows(Sign(base)):
            return None
        return above(unreached) + ([] if never else compared(power * sp.log(base), sp.log(target), reached))
    root = target ** (1 / power)
    if model.shows(Sign(-power)) and model.shows(Sign(base)):
        return above(unreached) + ([] if never else compared(base, root, reached, turn=-1))
    if not model.shows(Sign(power)):
        return None
    unreached, reached = Sign(-target), Sign(target, ">=")
    if power.is_odd and not model.shows(Sign(base, ">=")):
        return compared(base, root, reached) + compared(base, -((-target) ** (1 / power)), unreached)
    if model.shows(unreached):
        return above(unreached)
    if not power.is_even:  # A fractional power that is compared is real, so its base is not negative.
        return above(unreached) + compared(base, root, reached)
    halves = ((Sign(base, ">="), base), (Sign(-base), -base))
    return above(unreached) + [
        signs
        for half, u in halves
        for side in _solved(half, x, model)
        for signs in compared(u, root, reached, *side)
    ]


def _by_factors(sign: Sign, x: sp.Symbol, model: Model) -> Alternatives:
    """The sign of a product or a quotient follows from those of its factors."""
    f = sp.factor(sign.expr) if is_modest(sign.expr) else sign.expr
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(f)]
    powers = [(base, power) if power.is_Integer else (base**power, sp.S.One) for base, power in powers]
    if sum(base.has(x) for base, _ in powers) < 2 and all(
        power == 1 for base, power in powers if base.has(x)
    ):
        return [[sign]]
    states: list[tuple[int, list[Sign]]] = [(1, [])]
    found: Alternatives = []
    for base, power in powers:
        if power > 0 and sign.relation != ">":
            found += [before + signs for _, before in states for signs in _solved(Sign(base, "=="), x, model)]
        options = [(turn, signs) for turn in (1, -1) for signs in _solved(Sign(turn * base), x, model)]
        states = [
            (state * (turn if power.is_odd else 1), before + signs)
            for state, before in states
            for turn, signs in options
            if model.restricted((), before + signs) is not None
        ]
    return found + [signs for state, signs in states if state > 0 and sign.relation != "=="]
