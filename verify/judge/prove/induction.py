"""Induction on an integer symbol."""

from collections.abc import Iterator
from contextlib import suppress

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
    steps = list(_steps(goal, n, region))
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
        lines = [linear(each, atom) for each in (now, after)] if head(atom) and depends(atom, n) else [None]
        if all(lines) and region.nonzero(lines[0][0]):
            multiples.append(cancelled(lines[1][0] / lines[0][0]))
    for multiple in dict.fromkeys([*multiples, ONE]):
        if goal.is_identity or region.nonnegative(multiple):
            weak = goal.relation == "Positive" and region.positive(multiple)
            yield cancelled(after - multiple * now), "Nonnegative" if weak else goal.relation, []
    if goal.is_order and "induction" not in goal.steps:
        yield both.args[1], goal.relation, [goal.about(both.args[0]).condition]


def _aligned(both: Term, n: sp.Symbol, region: Region) -> Term:
    """Write sums, products and powers that reach a little further in terms of the shorter ones."""
    changes = {}
    found = calls(both, "Sum", "Product", "power")
    for call in found:
        for other in (
            each
            for each in found
            if each != call and head(each) == head(call) and each.args[0] == call.args[0]
        ):
            gaps = [
                whole_gap(*pair) if not pair[0].is_infinite else None
                for pair in zip(call.args[1:], other.args[1:], strict=True)
            ]
            if None in gaps or not 0 < gaps[-1] <= _FURTHEST or not depends(call, n):
                continue
            if head(call) == "power":
                if region.nonzero(call.args[0]) or region.nonnegative(other.args[1]):
                    changes[call] = other * power(call.args[0], gaps[-1])
            elif gaps[1] == 0 or (head(call) == "Sum" and 0 < gaps[1] <= _FURTHEST):
                gained = [body_at(call, other.args[3] + 1 + j) for j in range(gaps[2])]
                lost = [body_at(call, other.args[2] + j) for j in range(gaps[1])]
                if is_defined(F.List(*gained, *lost), region):
                    changes[call] = (
                        other + sp.Add(*gained) - sp.Add(*lost)
                        if head(call) == "Sum"
                        else other * sp.Mul(*gained)
                    )
    return _aligned(replaced(both, changes), n, region) if changes else both
