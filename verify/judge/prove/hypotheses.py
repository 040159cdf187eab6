"""Simplify a goal's hypotheses, and use each equation among them to remove a symbol."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import sympy as sp

from derivata.verify.judge.prove.goal import Goal
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import (
    F,
    OutOfScope,
    Term,
    calls,
    depends,
    head,
    heads,
    ordered_symbols,
    power,
    replaced,
    subterms,
)
from derivata.verify.judge.prove.terms.conditions import FALSE, ORDERS, Condition, Zero, every, some
from derivata.verify.judge.prove.terms.rational import atoms, cancelled, coefficients, factors, linear


def settled(goal: Goal) -> Goal:
    """A goal that implies this one, with simpler hypotheses and fewer symbols."""
    while True:
        goal = replace(goal, region=_tidied(goal.region))
        found = None if goal.region.is_plainly_empty else next(_values(goal.region), None)
        if found is None:
            return goal
        x, value = found
        if goal.region.integer(x) and value.is_Rational and not value.is_Integer:
            return replace(goal, region=goal.region.assuming(FALSE))
        region = goal.region.without(x, value)
        goal = replace(
            goal, region=region, term=goal.term if region.is_empty else replaced(goal.term, {x: value})
        )


def in_complex_symbols(goal: Goal) -> Goal:
    """Where two real symbols occur only as x + i y, one complex symbol takes their place."""
    region = goal.region
    reals = (
        [x for x in ordered_symbols(goal.term) if region.kinds[x] == "real"] if goal.term.has(sp.I) else []
    )
    for x, y in permutations(reals, 2):
        if not any(part.is_Add and {x, sp.I * y} <= set(part.args) for part in subterms(goal.term)):
            continue
        z, wider = region.with_variable("complex")
        if not depends(term := replaced(goal.term, {x: z - sp.I * y}), y):
            return in_complex_symbols(
                replace(goal, term=term, region=wider.without(x, F.re(z)).without(y, F.im(z)))
            )
    return goal


def _tidied(region: Region) -> Region:
    if region.memory.get("tidy") or not region.hypotheses:
        return region
    box, found = Region(region.kinds, region.box), []
    for hypothesis in region.hypotheses:
        with suppress(OutOfScope):
            hypothesis = _opened(simplified(hypothesis, box), box)
        found.append(hypothesis)
    if found != region.hypotheses:
        region = Region(region.kinds, region.box, found)
    region.undecided += [each for each in box.undecided if head(each) == "residues"]
    region.memory["tidy"] = True
    return region


def _opened(hypothesis: Condition, box: Region) -> Condition:
    """|u| < c says two simpler things as well, and a product is zero where a factor is."""
    name = head(hypothesis)
    if name == "Zero":
        count, parts = factors(hypothesis.args[0])
        return (
            hypothesis
            if count == 0
            else some(*(Zero(base) for base, k in parts if k > 0 and not box.nonzero(base)))
        )
    if name in ORDERS:
        for size in calls(hypothesis, "Abs"):
            line = linear(hypothesis.args[0], size)
            if line and box.real(*size.args) and box.nonnegative(-line[0]) and "Abs" not in heads(line[1]):
                return every(*(hypothesis.func(way * line[0] * size.args[0] + line[1]) for way in (1, -1)))
    return hypothesis


def _values(region: Region) -> Iterator[tuple[sp.Symbol, Term]]:
    """Symbols, each with a term in the others that it equals throughout the region."""
    for x, side in region.box.items():
        if x.is_Symbol and side.low == side.high:
            yield x, sp.Rational(side.low)
    for equation in filter(None, (_equation(each, region) for each in region.hypotheses)):
        # A symbol of a wider kind goes first, since less that is known of it is lost.
        for kind in ("complex", "real", "integer"):
            for x in (x for x in reversed(ordered_symbols(equation)) if region.kinds[x] == kind):
                value = solution(equation, x, region)
                if value is None or not (kind == "complex" or region.real(value)):
                    continue
                if kind != "integer" or region.integer(value) or value.is_Rational:
                    yield x, value


def _equation(hypothesis: Condition, region: Region) -> Term | None:
    name = head(hypothesis)
    if name == "Any" and all(head(part) == "Zero" for part in hypothesis.args):
        possible = [part.args[0] for part in hypothesis.args if not region.nonzero(part.args[0])]
        return possible[0] if len(possible) == 1 else None
    if name in ORDERS and not heads(hypothesis.args[0]):
        gap = hypothesis.args[0] - int(name == "Positive")
        if (name == "Nonnegative" or region.integer(gap)) and region.shows(F.Nonnegative(-gap), 0):
            return gap
    return hypothesis.args[0] if name == "Zero" else None


def solution(equation: Term, x: sp.Symbol, at: Region) -> Term | None:
    """The value that x must have where the term is zero."""
    holders = [atom for atom in dict.fromkeys(atoms(equation)) if depends(atom, x)]
    if len(holders) != 1:
        return None
    (atom,) = holders
    found = coefficients(equation, atom)
    if found is None or len(found) < 2 or any(c != 0 for c in found[1:-1]) or not at.nonzero(found[-1]):
        return None
    value = cancelled(-found[0] / found[-1])
    if len(found) > 2:
        if not at.nonnegative(atom):
            return None
        value = power(value, sp.Rational(1, len(found) - 1))
    name, args = head(atom), atom.args
    if atom == x:
        return value
    if name == "log" or (name == "exp" and at.real(args[0])):
        return solution(args[0] - (F.exp if name == "log" else F.log)(value), x, at)
    if name == "power" and not depends(args[1], x) and at.nonnegative(args[0]) and at.real(args[1]):
        return solution(args[0] - power(value, 1 / args[1]), x, at) if at.nonzero(args[1]) else None
    return None
