"""Rearrange an inequality into an equivalent one: factor it, take logarithms, or isolate a function."""

from collections.abc import Iterator

import sympy as sp

from derivata.verify.judge.prove.goal import Goal, Prove, all_proved
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    F,
    Term,
    calls,
    head,
    heads,
    replaced,
    size,
    symbols_of,
    whole_powers,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive
from derivata.verify.judge.prove.terms.rational import atoms, cancelled, factored, linear
from derivata.verify.judge.prove.zero.real_factors import real_factors, tidied

_WITH_SIMPLER_DERIVATIVES = ("log", "atan", "asin", "acos", "atanh", "asinh", "erf", "erfc", "tanh")
_ELEMENTARY = {"exp", "log", "power", "sin", "cos", "sinh", "cosh"}
_LARGEST = 300


def by_factors(goal: Goal, prove: Prove) -> str | None:
    """Prove the sign that each factor has at a sample point."""
    if goal.is_identity or goal.steps[-1:] in (("factors",), ("rearrangement",)):
        return None
    if goal.relation == "Nonzero":
        return prove(goal.about(goal.term, "Positive")) or prove(goal.about(-goal.term, "Positive"))
    region = goal.region
    count, parts = real_factors(term := simplified(goal.term, region), region)
    if [k for _, k in parts] == [1] and size(parts[0][0]) >= size(term):
        return None
    goals, mixed = [], []
    for base, k in parts:
        relation = goal.relation if k > 0 else "Nonnegative"
        if k % 2 == 0 and region.real(base):
            goals += [goal.about(base, "Nonzero")] * (relation == "Positive")
        elif not region.fails_at_a_sample(Nonnegative(base)):
            goals.append(goal.about(base, relation))
        elif not region.fails_at_a_sample(Nonnegative(-base)):
            goals.append(goal.about(-base, relation))
            count *= (-1) ** (k % 2)
        else:
            mixed.append(base**k)
    if parts and len(mixed) == len(parts):
        region.decide(Nonnegative(min((base for base, _ in parts), key=size)))
        return None
    rest = goal.about(sp.sign(count) * sp.Mul(*mixed))
    return "each factor of the slack keeps its sign" if all_proved([*goals, rest], prove) else None


def by_rearrangement(goal: Goal, prove: Prove) -> str | None:
    if not goal.is_order or goal.steps.count("rearrangement") > 2:
        return None
    term = simplified(goal.term, goal.region)
    for words, other in _equivalents(term, goal.region, goal.steps[-1:] == ("rearrangement",)):
        if reason := prove(goal.about(other)):
            return f"{words}, {reason}"
    return None


def _equivalents(term: Term, at: Region, again: bool) -> Iterator[tuple[str, Term]]:
    """`again` is set if the term has just been rearranged, and then logarithms would only undo that."""
    parts = sp.Add.make_args(term)
    larger = sp.Add(*(part for part in parts if not at.fails_at_a_sample(Nonnegative(part))))
    sides = [larger, larger - term]
    roots = [call for call in calls(term, "power", "Abs") if head(call) == "Abs" or call.args[1] == HALF]
    if roots and heads(term) <= {"power", "Abs", "re", "im"} and at.nonnegative(larger) and at.real(sides[1]):
        # The larger side is not negative, so it is enough that its square is the larger.
        squares = _squared(sides[0], at) - _squared(sides[1], at)
        if size(squares) < _LARGEST:
            yield "after both sides are squared", squares
    for atom in dict.fromkeys(atoms(term)):
        line = linear(term, atom) if head(atom) in _WITH_SIMPLER_DERIVATIVES else None
        if line and symbols_of(line[0]) & symbols_of(atom) and size(line[1]) > 1:
            for way in (way for way in (1, -1) if at.positive(way * line[0])):
                yield f"after {head(atom)} is isolated", way * (atom + tidied(line[1] / line[0], at))
            at.decide(Positive(line[0]))
    sides = [factored(side) for side in sides]
    if (
        not again
        and any(map(_has_power, sides))
        and heads(term) <= _ELEMENTARY
        and all(map(at.positive, sides))
    ):
        logarithms = _logarithm(sides[0], at) - _logarithm(sides[1], at)
        yield "after logarithms are taken", logarithms


def _squared(side: Term, at: Region) -> Term:
    square = cancelled(side**2)
    moduli = {call**2: sp.Add(*(part**2 for part in at.parts(*call.args))) for call in calls(square, "Abs")}
    return cancelled(simplified(replaced(square, moduli), at))


def _has_power(side: Term) -> bool:
    return any(head(base) in ("exp", "power") and symbols_of(base.args[-1]) for base, _ in whole_powers(side))


def _logarithm(term: Term, at: Region) -> Term:
    pairs = whole_powers(term)
    if not all(at.positive(base) for base, _ in pairs):
        return F.log(term)
    total = sp.S.Zero
    for base, k in pairs:
        if head(base) == "exp" and at.real(base.args[0]):
            total += k * base.args[0]
        elif head(base) == "power" and at.positive(base.args[0]) and at.real(base.args[1]):
            total += k * base.args[1] * _logarithm(base.args[0], at)
        else:
            total += k * F.log(base)
    return total
