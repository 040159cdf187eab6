"""Induction on an integer symbol."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

import sympy as sp

from derivata.verify.judge.prove.goal import Goal, Prove, all_proved
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_defined
from derivata.verify.judge.prove.rules.rewriting import expanded, simplified
from derivata.verify.judge.prove.terms.calls import (
    ONE,
    F,
    OutOfScope,
    Term,
    body_at,
    calls,
    depends,
    head,
    heads,
    ordered_symbols,
    power,
    replaced,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative
from derivata.verify.judge.prove.terms.rational import atoms, cancelled, linear, whole_gap

_MOST_BASE_CASES = 5
_FURTHEST = 6


def by_induction(goal: Goal, prove: Prove) -> str | None:
    if (
        goal.relation == "Nonzero"
        or goal.steps.count("induction") > int(goal.is_identity)
        or not heads(goal.term)
    ):
        return None
    for n in filter(goal.region.integer, ordered_symbols(goal.term)):
        with suppress(OutOfScope):
            if _upwards(goal, n, prove):
                return f"it holds at the start, and by induction on {n.name} from there on"
    return None


def onwards(region: Region, n: sp.Symbol) -> tuple[Term, Region, Region] | None:
    """The least value of the integer, the region of the other symbols, and that with n from there on."""
    lows = [low + int(strict) for low, strict in region.limits(n)[0] if region.integer(low)]
    if not lows:
        return None
    others = region.without(n)
    return (
        lows[0],
        others,
        Region({**others.kinds, n: "integer"}, others.box, [*others.hypotheses, Nonnegative(n - lows[0])]),
    )


def _upwards(goal: Goal, n: sp.Symbol, prove: Prove) -> bool:
    if (found := onwards(goal.region, n)) is None:
        return False
    start, others, region = found
    if goal.about(goal.term, region=region).looks_false() or not is_defined(goal.term, region):
        return False
    steps = list(_steps(goal.about(_with_steady_terms(goal.term, n)), n, region))
    for count in range(1, _MOST_BASE_CASES + 1):
        bases = [goal.about(replaced(goal.term, {n: start + j}), region=others) for j in range(count)]
        later = region.assuming(Nonnegative(n - start - count + 1))
        for step, relation, given in steps:
            inductive = goal.about(step, relation, later.assuming(*given))
            if not inductive.looks_false() and not _fails_early(inductive, n, start + count - 1):
                if all_proved([*bases, inductive], prove):
                    return True
                steps = [each for each in steps if each[0] != step]
    return False


def _with_steady_terms(term: Term, n: sp.Symbol) -> Term:
    """Shift the index of each sum whose terms are then free of n."""
    changes = {}
    for call in (each for each in calls(term, "Sum") if depends(each.args[0], n)):
        body, index, low, high = call.args
        for shift in (n, -n):
            if not depends(shifted := replaced(body, {index: index - shift}), n):
                changes[call] = F.Sum(shifted, index, low + shift, high + shift)
    return replaced(term, changes)


def _fails_early(step: Goal, n: sp.Symbol, first: Term) -> bool:
    return any(
        step.about(
            replaced(step.term, {n: first + j}), region=step.region.without(n, first + j)
        ).looks_false()
        for j in range(2)
    )


def _steps(goal: Goal, n: sp.Symbol, region: Region) -> Iterator[tuple[Term, str, list[Term]]]:
    """Goals, with further hypotheses, that carry the statement from n to n + 1."""
    both = _aligned(simplified(F.List(goal.term, replaced(goal.term, {n: n + 1})), region), n, region)
    now, after = (
        expanded(both, region).args if goal.is_identity or "fibonacci" not in heads(both) else both.args
    )
    multiples = []
    for atom in sorted(dict.fromkeys(atoms(now)), key=lambda atom: head(atom) not in ("Sum", "Product")):
        old, new = (linear(each, atom) if head(atom) and depends(atom, n) else None for each in (now, after))
        if old and new and region.nonzero(old[0]):
            multiples.append(cancelled(new[0] / old[0]))
    for multiple in dict.fromkeys([*multiples, ONE]):
        if goal.is_identity or region.nonnegative(multiple):
            weak = goal.relation == "Positive" and region.positive(multiple)
            yield cancelled(after - multiple * now), "Nonnegative" if weak else goal.relation, []
    if goal.is_order and "induction" not in goal.steps:
        yield both.args[1], goal.relation, [goal.about(both.args[0]).condition]


def _aligned(both: Term, n: sp.Symbol, region: Region) -> Term:
    """Write sums, products and powers that reach a little further in terms of the shorter ones."""
    changes = {}
    for call, other in permutations(calls(both, "Sum", "Product", "power"), 2):
        alike = head(call) == head(other) and call.args[0] == other.args[0] and depends(call, n)
        if alike and (longer := _from_shorter(call, other, region)) is not None:
            changes[call] = longer
    return _aligned(replaced(both, changes), n, region) if changes else both


def _from_shorter(call: Term, other: Term, region: Region) -> Term | None:
    if any(end.is_infinite for end in (*call.args[1:], *other.args[1:])):
        return None
    further, later = whole_gap(call.args[-1], other.args[-1]), whole_gap(call.args[-2], other.args[-2])
    if further is None or later is None or not 0 < further <= _FURTHEST or not 0 <= later <= _FURTHEST:
        return None
    if head(call) == "power":
        base, exponent = other.args
        return other * power(base, further) if region.nonzero(base) or region.nonnegative(exponent) else None
    gained = [body_at(call, other.args[3] + 1 + j) for j in range(further)]
    lost = [body_at(call, other.args[2] + j) for j in range(later)]
    if not is_defined(F.List(*gained, *lost), region):
        return None
    if head(call) == "Sum":
        return other + sp.Add(*gained) - sp.Add(*lost)
    return None if lost else other * sp.Mul(*gained)
