"""Induction on an integer: along a recurrence, on the length of a sum, or on an exponent."""

from dataclasses import replace

import sympy as sp

from derivata.derivations.domain import REAL, integers
from derivata.verify.judge.algebra.building import plus, times
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.normal_form import ring_of, unconditional
from derivata.verify.judge.algebra.quadratic_forms import by_quadratic_forms
from derivata.verify.judge.algebra.reduction import holds
from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.smoothness import is_met, requirement
from derivata.verify.judge.search.points.axis import rational_ends
from derivata.verify.judge.trees import make, names, one_at_a_time, parts, substitute, with_arguments
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import MatrixSort, SequenceSort, parameters


def by_induction(goal: Goal) -> bool:
    """Hypotheses that mention the integer are not used, since they need not hold at smaller values."""
    for n, domain in goal.domains.items():
        low = rational_ends(domain)[0] if domain.kind == "integer" else None
        if low is None or n not in names(goal.left) | names(goal.right) | _sizes(goal):
            continue
        general = _as_sequences(goal, n)
        if general is None or n not in names(general.left) | names(general.right):
            continue
        # With a variable that starts at 0 or 1, SymPy knows the signs of n - low and the like.
        start = min(low, 1) if low >= 0 else 0
        m = sp.Dummy(n.name, integer=True, **{"positive" if start else "nonnegative": True})
        general = replace(
            general,
            hypotheses=tuple(each for each in general.hypotheses if n not in names(each)),
            domains={x: each for x, each in goal.domains.items() if x != n} | {m: integers(start)},
            given=tuple(part for part in unconditional(*general.given) if n not in names(part)),
        ).where({n: m + low - start})
        ring = ring_of(general)
        if all(_is_total(ring, side, {m}) for side in (general.left, general.right)):
            recurrences = any(isinstance(each, op.ForAll) for each in general.hypotheses)
            if any(_inducts(general, m, sp.S(start), depth) for depth in (1, 2)[: 1 + recurrences]):
                return True
    return False


def _sizes(goal: Goal) -> set[sp.Symbol]:
    return set().union(*map(parameters, goal.sorts.values()))


def _as_sequences(goal: Goal, n: sp.Symbol) -> Goal | None:
    """Vectors of length n as the beginnings of sequences, if only their entries are used."""
    sized = {x: sort for x, sort in goal.sorts.items() if n in parameters(sort)}
    if not all(isinstance(sort, MatrixSort) and not sort.structure for sort in sized.values()):
        return None
    entries = [x for x in parts(goal.left, goal.right) if isinstance(x, op.Entry) and x.args[0] in sized]
    values = {x: sp.IndexedBase(f"{x.args[0]} ")[x.args[1:]] for x in entries}
    left, right = substitute(goal.left, values), substitute(goal.right, values)
    if (names(left) | names(right)) & set(sized) or any(names(x.args[1]) & set(sized) for x in entries):
        return None
    sorts = {x: sort for x, sort in goal.sorts.items() if x not in sized}
    sorts |= {sp.Symbol(f"{x} "): SequenceSort(sort.entries, 2) for x, sort in sized.items()}
    hypotheses = tuple(each for each in goal.hypotheses if names(each).isdisjoint(sized))
    given = tuple(each for each in goal.given if names(each).isdisjoint(sized))
    return replace(goal, left=left, right=right, sorts=sorts, hypotheses=hypotheses, given=given)


def _is_total(ring: Ring, tree: sp.Basic, moving: set[sp.Symbol]) -> bool:
    """Whether it has a value at every n if it has at one. Otherwise the step could lack its premise."""
    if names(tree).isdisjoint(moving):
        return True
    if (need := requirement(tree)) is not None and not is_met(ring, need):
        return False
    if isinstance(tree, sp.Sum | sp.Product | op.IndexedMax | op.IndexedMin):
        body, (index, *ends) = one_at_a_time(tree)
        if any(end.is_infinite for end in ends):
            return False
        with ring.binding(*map(ring.size, ends)) as k:
            return _is_total(ring, substitute(body, {index: k}), moving | {k})
    if isinstance(tree, op.Apply):
        sorts = ring.goal.sorts[tree.args[0]].arguments
        if any(getattr(x, "entries", x) != REAL or getattr(x, "structure", None) for x in sorts):
            return False
    if isinstance(tree, sp.Integral) or (
        isinstance(tree, op.Entry) and names(sp.Tuple(*tree.args[1:])) & moving
    ):
        return False
    return all(_is_total(ring, part, moving) for part in tree.args)


def _inducts(goal: Goal, n: sp.Symbol, start: sp.Integer, depth: int) -> bool:
    def claim(place: sp.Expr) -> Goal:
        found = goal.where({n: place})
        return replace(found, given=(*found.given, found.left, found.right))

    def follows(each: Goal) -> bool:
        return holds(each) or by_quadratic_forms(each)

    if not all(follows(claim(start + k)) for k in range(depth)):
        return False
    premises = [claim(n + k) for k in range(depth)]
    relations = tuple(
        make(sp.Rel.ValidRelationOperator[goal.relation], each.left, each.right) for each in premises
    )
    step = claim(n + depth)
    step = replace(step, left=_peeled(step.left, n), right=_peeled(step.right, n))
    given = (*step.given, *(side for each in premises for side in (each.left, each.right)))
    return follows(replace(step, hypotheses=(*relations, *goal.hypotheses), given=given))


def _peeled(tree: sp.Basic, n: sp.Symbol) -> sp.Basic:
    """With the last term taken off each sum that has grown, so that the rest runs as in the premise."""
    if n not in names(tree) or not tree.args:
        return tree
    if isinstance(tree, sp.Sum | sp.Product | op.IndexedMax | op.IndexedMin):
        body, (index, low, high) = one_at_a_time(tree)
        if n in names(high) and n not in names(low):
            rest = with_arguments(tree, [body, sp.Tuple(index, low, plus(high, sp.S.NegativeOne))])
            last = substitute(body, {index: high})
            if isinstance(tree, sp.Sum | sp.Product):
                return (plus if isinstance(tree, sp.Sum) else times)(rest, last)
            return make(sp.Max if isinstance(tree, op.IndexedMax) else sp.Min, rest, last)
        return tree
    return with_arguments(tree, [_peeled(part, n) for part in tree.args])
