"""Sums and integrals over one range, compared term by term."""

from itertools import product

import sympy as sp

from derivata.verify.judge.prove.goal import Goal, Prove
from derivata.verify.judge.prove.regions.traits import is_defined
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import body_at, calls, head, replaced
from derivata.verify.judge.prove.terms.conditions import Nonnegative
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
