"""A sum whose terms depend on its length: both sides satisfy one recurrence, and start alike."""

from contextlib import suppress

import sympy as sp

from derivata.verify.judge.prove.closed_forms.hypergeometric_terms import HypergeometricTerm
from derivata.verify.judge.prove.closed_forms.telescoping import telescoper
from derivata.verify.judge.prove.goal import Goal, Prove, all_proved
from derivata.verify.judge.prove.induction import onwards
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_defined
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import (
    ONE,
    F,
    OutOfScope,
    Term,
    body_at,
    calls,
    depends,
    ordered_symbols,
    replaced,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative
from derivata.verify.judge.prove.terms.rational import factored, linear

_HIGHEST_ORDER = 3
_WIDEST_MARGIN = 2


def by_zeilberger(goal: Goal, prove: Prove) -> str | None:
    if not goal.is_identity or "recurrence" in goal.steps or len(calls(goal.term, "Sum")) != 1:
        return None
    term = simplified(goal.term, goal.region)
    for total in calls(term, "Sum"):
        line = linear(term, total)
        if line is None or any(end.is_infinite for end in total.args[2:]) or not goal.region.nonzero(line[0]):
            return None
        for n in filter(goal.region.integer, ordered_symbols(total.args[3])):
            with suppress(OutOfScope):
                if _by_recurrence(goal, total, -line[1] / line[0], n, prove):
                    return f"the sides start alike, and Zeilberger's method gives them one recurrence in {n}"
    return None


def _by_recurrence(goal: Goal, total: Term, value: Term, n: sp.Symbol, prove: Prove) -> bool:
    found, (low, high) = onwards(goal.region, n), total.args[2:]
    length = linear(high, n)
    if found is None or depends(low, n) or length is None or not (length[0].is_Integer and length[0] > 0):
        return False
    start, others, region = found
    k, plane = region.with_variable("integer")
    body = body_at(total, k)
    weights, ratio = _certificate(body, n, k)
    order = len(weights) - 1

    def combined(term: Term) -> Term:
        return sp.Add(*(weight * replaced(term, {n: n + i}) for i, weight in enumerate(weights)))

    if not is_defined(F.List(total, value), region):
        return False
    primitive = factored(ratio * body)
    # The certificate may have poles at the ends of the range, so it is used inside and the ends are added.
    for margin in range(_WIDEST_MARGIN + 1):
        first, last = low + margin, high - margin - 1
        skipped = next(
            (j for j in range(8) if others.nonnegative(replaced(last - first + 1, {n: start + j}))), None
        )
        if skipped is None:
            return False
        later = region.assuming(Nonnegative(n - start - skipped))
        inside = plane.assuming(
            Nonnegative(n - start - skipped), Nonnegative(k - first), Nonnegative(last - k)
        )
        edges = (
            replaced(primitive, {k: last + 1}) - replaced(primitive, {k: first})
            if _is_usable(primitive, k, inside)
            else None
        )
        if edges is None or not is_defined(edges, later):
            continue
        for i, weight in enumerate(weights):
            places = [low + j for j in range(margin)] + [
                last + 1 + j for j in range(margin + 1 + i * length[0])
            ]
            edges += weight * sp.Add(*(replaced(replaced(body, {n: n + i}), {k: place}) for place in places))
        return all_proved(
            [
                goal.about(weights[-1], "Nonzero", later),
                *(
                    goal.about(replaced(total - value, {n: start + j}), region=others)
                    for j in range(skipped + order)
                ),
                goal.about(replaced(primitive, {k: k + 1}) - primitive - combined(body), region=inside),
                goal.about(edges - combined(value), region=later),
            ],
            prove,
        )
    return False


def _is_usable(primitive: Term, k: sp.Symbol, inside: Region) -> bool:
    return is_defined(F.List(primitive, replaced(primitive, {k: k + 1})), inside)


def _certificate(body: Term, n: sp.Symbol, k: sp.Symbol) -> tuple[list[Term], Term]:
    along, across = (HypergeometricTerm(x, None).include(body).ratio() for x in (k, n))
    multiples = [ONE]
    for order in range(_HIGHEST_ORDER):
        multiples.append(factored(multiples[-1] * replaced(across, {n: n + order})))
        if (found := telescoper(along, multiples, k)) is not None and found[0][-1] != 0:
            return found
    raise OutOfScope("no recurrence was found")
