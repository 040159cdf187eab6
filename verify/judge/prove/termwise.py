"""Sums and integrals compared term by term, with each other or with those over a longer range."""

from itertools import product

import sympy as sp

from derivata.verify.judge.prove.closed_forms.operators import with_closed_forms
from derivata.verify.judge.prove.goal import Goal, Prove
from derivata.verify.judge.prove.regions.traits import is_defined
from derivata.verify.judge.prove.rules.rewriting import expanded, simplified
from derivata.verify.judge.prove.terms.calls import body_at, calls, head, replaced
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive
from derivata.verify.judge.prove.terms.rational import cancelled, linear

_MOST_OPERATORS = 4


def by_terms(goal: Goal, prove: Prove) -> str | None:
    """Each range may be shifted or reversed. What stands outside the operators is shared out evenly."""
    term, region = simplified(goal.term, goal.region), goal.region
    binders = calls(term, "Sum", "Integral")
    if (
        not 0 < len(binders) <= _MOST_OPERATORS
        or len({head(each) for each in binders}) > 1
        or goal.relation == "Nonzero"
    ):
        return None
    lines, discrete = [linear(term, each) for each in binders], head(binders[0]) == "Sum"
    if not all(
        line and not calls(line[0], "Sum", "Integral") and is_defined(each, region)
        for line, each in zip(lines, binders, strict=True)
    ):
        return None
    widths = {cancelled(each.args[3] - each.args[2]) for each in binders}
    width, rest = widths.pop(), replaced(term, dict.fromkeys(binders, 0))
    size = width + int(discrete)
    needs_terms = rest != 0 or goal.relation == "Positive"
    if widths or not (region.positive(size) if needs_terms else region.nonnegative(size)):
        return None
    k, line = region.with_variable("integer" if discrete else "real")
    inside = line.assuming(Nonnegative(k), Nonnegative(width - k))
    for turns in product((False, True), repeat=len(binders) - 1):
        places = [
            each.args[3] - k if turned else each.args[2] + k
            for each, turned in zip(binders, (False, *turns), strict=True)
        ]
        body = sp.Add(
            *(
                line[0] * body_at(each, place)
                for line, each, place in zip(lines, binders, places, strict=True)
                if line
            )
        )
        if reason := prove(goal.about(body + (rest / size if rest != 0 else 0), region=inside)):
            return f"term by term, {reason}" if discrete else f"under the integral, {reason}"
    return None


def by_whole_range(goal: Goal, prove: Prove) -> str | None:
    """A sum or integral of positive terms is less than the one that goes on to infinity."""
    term, region = simplified(goal.term, goal.region), goal.region
    for binder in calls(term, "Sum", "Integral") if goal.is_order else ():
        body, index, low, high = binder.args
        line, discrete = linear(term, binder), head(binder) == "Sum"
        if line is None or high.is_infinite or low.is_infinite or not region.positive(-line[0]):
            continue
        k, wider = region.with_variable("integer" if discrete else "real")
        onwards = wider.assuming((Nonnegative if discrete else Positive)(k - low))
        if not (region.nonnegative(high - low + int(discrete)) and onwards.positive(body_at(binder, k))):
            continue
        whole = with_closed_forms(binder.func(body, index, low, sp.oo), region)
        bound = goal.about(line[0] * expanded(whole, region) + line[1], "Nonnegative")
        if not calls(whole, "Sum", "Integral") and prove(bound):
            return "its terms are positive, and it holds even with the range extended to infinity"
    return None
