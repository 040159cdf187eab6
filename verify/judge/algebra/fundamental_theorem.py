"""Identities between integrals of unspecified functions, by the fundamental theorem of calculus."""

from dataclasses import replace

import sympy as sp

from derivata.verify.judge.algebra.building import difference, times
from derivata.verify.judge.algebra.differentials import Calculus
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.normal_form import ring_of
from derivata.verify.judge.algebra.reduction import holds
from derivata.verify.judge.algebra.scalars import tidy
from derivata.verify.judge.algebra.smoothness import Jet, is_smooth
from derivata.verify.judge.trees import names, parts, shape, substitute
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import parameters

_MOST_DERIVATIVES = 4


def by_fundamental_theorem(goal: Goal) -> bool:
    integrals = [part for part in parts(goal.left, goal.right) if isinstance(part, sp.Integral)]
    if not integrals or goal.is_complex:
        return False
    found = {each: value for each in integrals if (value := _evaluated(each, goal)) is not None}
    if found:
        goal = replace(goal, left=substitute(goal.left, found), right=substitute(goal.right, found))
    return (bool(found) and holds(goal)) or (
        goal.relation == "==" and _by_derivatives(goal, _MOST_DERIVATIVES)
    )


def _evaluated(integral: sp.Integral, goal: Goal) -> sp.Expr | None:
    """If the integrand is a multiple of the derivative of a value that is in it, one order lower."""
    if len(integral.args) != 2 or shape(integral, goal) or integral.args[1].has(sp.oo, -sp.oo):
        return None
    body, (t, low, high) = integral.args
    ring, calculus = ring_of(goal), Calculus(goal)
    for jet in (part for part in parts(body) if isinstance(part, Jet) and is_smooth(body, t, goal)):
        function, places, _, *arguments = jet.args
        if len(places) > 1 and jet.own_shape:
            continue
        lower = (
            Jet(function, places[:-1], sp.Tuple(), *arguments)
            if len(places) > 1
            else op.Apply(function, *arguments)
        )
        if shape(lower, goal) is None and (slope := ring.scalar(calculus.derivative(lower, t))) != 0:
            factor = tidy(ring.scalar(body) / slope)
            if not ring.depends(factor, t) and ring.is_nonzero(sp.denom(factor)):
                ends = (substitute(lower, {t: end}) for end in (high, low))
                return times(ring.source(factor), difference(*ends))
    return None


def _by_derivatives(goal: Goal, depth: int) -> bool:
    """The sides are smooth in an end of an integral, equal where it meets the other end, and change alike."""
    constants = set().union(*map(parameters, goal.sorts.values()))
    spans = [span for x in parts(goal.left, goal.right) if isinstance(x, sp.Integral) for span in x.args[1:]]
    for end, other in dict.fromkeys(pair for _, *ends in spans for pair in (tuple(ends[::-1]), tuple(ends))):
        movable = end in goal.domains and not end.is_integer and end not in constants | names(other)
        if not (depth and movable and names(other) <= set(goal.domains) and not other.is_infinite):
            continue
        if not all(is_smooth(side, end, goal) for side in (goal.left, goal.right)):
            continue
        # The end now runs over the whole line, so nothing that was known of it may be used.
        x = sp.Dummy(end.name, real=True)
        free = replace(
            goal,
            hypotheses=tuple(each for each in goal.hypotheses if end not in names(each)),
            given=(goal.left, goal.right),
            domains={
                **goal.domains,
                x: replace(goal.domains[end], low=-sp.oo, high=sp.oo, low_open=True, high_open=True),
            },
        ).where({end: x})
        calculus = Calculus(free)
        slopes = replace(
            free, left=calculus.derivative(free.left, x), right=calculus.derivative(free.right, x)
        )
        return holds(free.where({x: other})) and (holds(slopes) or _by_derivatives(slopes, depth - 1))
    return False
