"""Identities by differentiating both sides."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from derivata.verify.judge.prove.closed_forms.limits import value_at_end
from derivata.verify.judge.prove.goal import Goal, Prove, all_proved
from derivata.verify.judge.prove.induction import onwards
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_continuous, is_smooth
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    ZERO,
    OutOfScope,
    Term,
    body_at,
    calls,
    depends,
    ordered_symbols,
    replaced,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import cancelled, linear, whole_gap

# Calls that differentiation makes simpler.
_WORTHWHILE = {"log", "atan", "atan2", "asin", "acos", "atanh", "asinh", "acosh", "acot", "polylog"}
_WORTHWHILE |= {"erf", "erfc", "Si", "Ci", "Ei", "uppergamma", "lowergamma", "betainc", "airyai", "hyper"}
_WORTHWHILE |= {"elliptic_k", "elliptic_f", "incomplete_e", "Integral"}
_HIGHEST_ORDER = 8


def by_differentiation(goal: Goal, prove: Prove) -> str | None:
    """The difference has derivative 0 on an interval or on the whole plane, and is 0 at one point."""
    if not goal.is_identity or goal.steps.count("differentiation") > 2:
        return None
    inner = calls(goal.term, *_WORTHWHILE)
    for x in (
        x
        for x in ordered_symbols(goal.term)
        if not goal.region.integer(x) and any(depends(c, x) for c in inner)
    ):
        with suppress(OutOfScope):
            if _is_constant(goal, x, prove):
                return f"the sides have the same derivative in {x.name}, and agree at one point"
    return None


def _is_constant(goal: Goal, x: sp.Symbol, prove: Prove) -> bool:
    region, others = goal.region, goal.region.without(x)
    lows, highs = region.limits(x) if region.kinds[x] == "real" else ([], [])
    gaps = [(x - end, strict) for end, strict in lows] + [(end - x, strict) for end, strict in highs]

    def on(*conditions: Term) -> Region:
        return Region({**others.kinds, x: region.kinds[x]}, others.box, [*others.hypotheses, *conditions])

    inside = on(*(Positive(gap) for gap, _ in gaps))
    whole = on(*((Positive if strict else Nonnegative)(gap) for gap, strict in gaps))
    if not is_smooth(goal.term, {x}, inside) or not is_continuous(goal.term, {x}, whole):
        return False
    if not prove(goal.about(derivative(goal.term, x), region=inside)):
        return False
    return any(
        prove(goal.about(value, region=others))
        for value in _values(goal.term, x, inside, others, lows, highs)
    )


def _values(
    term: Term, x: sp.Symbol, inside: Region, others: Region, lows: list, highs: list
) -> Iterator[Term]:
    """The constant, as a value or a limit at simple points."""
    ends = [limit for each in calls(term, "Integral") for limit in each.args[2:] if not depends(limit, x)]
    for point in dict.fromkeys([*(end for end in ends if not end.is_infinite), ZERO, ONE, HALF, -ONE]):
        gaps = [point - end for end, _ in lows] + [end - point for end, _ in highs]
        if all(map(others.positive, gaps)) and (inside.kinds[x] == "complex" or others.real(point)):
            yield replaced(term, {x: point})
    if inside.kinds[x] == "real" and len(lows) < 2 and len(highs) < 2:
        low, high = (found[0][0] if found else far for found, far in ((lows, -sp.oo), (highs, sp.oo)))
        for end, way in ((low, 1), (high, -1)) if not (lows and highs) or others.positive(high - low) else ():
            with suppress(OutOfScope):
                if not (value := value_at_end(term, x, end, way, inside, others)).is_infinite:
                    yield value


def by_repeated_derivatives(goal: Goal, prove: Prove) -> str | None:
    """A formula for the nth derivative: it is right at the start, and differentiating it gives the next."""
    found = calls(goal.term, "Derivative")
    if (
        not goal.is_identity
        or not found
        or not (x := found[0].args[2]).is_Symbol
        or not goal.region.is_open_in(x)
    ):
        return None
    gaps = [gap for each in found if (gap := whole_gap(each.args[3], found[0].args[3])) is not None]
    lines = [linear(goal.term, each) for each in found]
    if len(gaps) < len(found) or any(each.args[2] != x or depends(each.args[0], x) for each in found):
        return None
    order, body = cancelled(found[0].args[3] + min(gaps)), ZERO
    (n, *_), formula = [*ordered_symbols(order), x], -replaced(goal.term, dict.fromkeys(found, 0))
    for each, gap, line in zip(found, gaps, lines, strict=True):
        if (
            line is None
            or depends(line[0], x)
            or calls(line[0], "Derivative")
            or gap - min(gaps) > _HIGHEST_ORDER
        ):
            return None
        if not is_smooth(body_at(each, x), {x}, goal.region):
            return None
        body += line[0] * _repeated(body_at(each, x), x, gap - min(gaps))
    start = onwards(goal.region, n) if goal.region.integer(n) and whole_gap(order, n) is not None else None
    if start is None or depends(body, n) or not (first := replaced(order, {n: start[0]})).is_Integer:
        return None
    _, others, region = start
    if not 0 <= first <= _HIGHEST_ORDER or not region.is_open_in(x) or not is_smooth(formula, {x}, region):
        return None
    base = goal.about(_repeated(body, x, int(first)) - replaced(formula, {n: start[0]}), region=others)
    step = goal.about(derivative(formula, x) - replaced(formula, {n: n + 1}), region=region)
    return (
        "differentiating the formula for one order gives that for the next"
        if all_proved([base, step], prove)
        else None
    )


def _repeated(term: Term, x: sp.Symbol, count: int) -> Term:
    return _repeated(derivative(term, x), x, count - 1) if count else term
