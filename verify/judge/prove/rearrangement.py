"""Rearrange an inequality into an equivalent one: factor it, take logarithms, or isolate a function."""

from collections.abc import Iterator

import sympy as sp

from derivata.verify.judge.prove.goal import Goal, Prove, all_proved
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import F, Term, head, size, symbols_of, whole_powers
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive
from derivata.verify.judge.prove.terms.rational import atoms, factored, factors, linear

_WITH_SIMPLER_DERIVATIVES = ("log", "atan", "asin", "acos", "atanh", "asinh", "erf", "erfc", "tanh", "exp")


def by_factors(goal: Goal, prove: Prove) -> str | None:
    """Prove the sign that each factor has at a sample point."""
    if goal.is_identity:
        return None
    if goal.relation == "Nonzero":
        return prove(goal.about(goal.term, "Positive")) or prove(goal.about(-goal.term, "Positive"))
    region = goal.region
    count, parts = factors(simplified(goal.term, region))
    if len(parts) < 2 and all(k == 1 for _, k in parts):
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
    if len(mixed) == len(parts):
        region.decide(Nonnegative(min((base for base, _ in parts), key=size)))
        return None
    rest = goal.about(sp.sign(count) * sp.Mul(*mixed))
    return "each factor of the slack keeps its sign" if all_proved([*goals, rest], prove) else None


def by_rearrangement(goal: Goal, prove: Prove) -> str | None:
    if not goal.is_order or "rearrangement" in goal.steps[-2:] or goal.steps.count("rearrangement") > 1:
        return None
    term = simplified(goal.term, goal.region)
    for words, other in _equivalents(term, goal.region):
        if reason := prove(goal.about(other)):
            return f"{words}, {reason}"
    return None


def _equivalents(term: Term, at: Region) -> Iterator[tuple[str, Term]]:
    parts = sp.Add.make_args(term)
    larger = sp.Add(*(part for part in parts if not at.fails_at_a_sample(Positive(part))))
    sides = [factored(side) for side in (larger, larger - term)]
    if any(_has_power(side) for side in sides) and all(map(at.positive, sides)):
        yield "after logarithms are taken", _logarithm(sides[0], at) - _logarithm(sides[1], at)
    weights = {
        atom: line[0] for atom in dict.fromkeys(atoms(term)) if head(atom) and (line := linear(term, atom))
    }
    for atom, weight in weights.items():
        if (
            head(atom) in _WITH_SIMPLER_DERIVATIVES
            and symbols_of(weight) & symbols_of(atom)
            and not weight.has(atom)
        ):
            for way in (way for way in (1, -1) if at.positive(way * weight)):
                yield f"after {head(atom)} is isolated", way * (atom + linear(term, atom)[1] / weight)
            at.decide(Positive(weight))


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
