"""Which cases of a hypothesis for every index a proof needs, and which hypotheses serve as definitions."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from derivata.derivations.domain import REAL, interval
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.scalars import Stuck, tidy
from derivata.verify.judge.algebra.smoothness import is_met, requirement
from derivata.verify.judge.trees import name_of, names, parts, substitute
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import MatrixSort, SequenceSort

_ROUNDS, _MOST_CASES = 4, 24


def _label(term: sp.Basic) -> sp.Basic:
    return term.args[0]


def _terms(*trees: sp.Basic) -> list[sp.Basic]:
    return [part for part in parts(*trees) if isinstance(part, sp.Indexed | op.Entry)]


def narrowed(goal: Goal) -> Goal:
    """With a sign that is assumed of every term or entry made part of its sort."""
    sorts = dict(goal.sorts)
    for hypothesis in goal.hypotheses:
        if isinstance(hypothesis, op.ForAll) and isinstance(relation := hypothesis.args[1], sp.Rel):
            if isinstance(relation, sp.Eq | sp.Ne) or relation.lts != 0:
                continue
            term, domain = relation.gts, interval(0, sp.oo, "[)" if "=" in relation.rel_op else "()")
            if isinstance(term, sp.Indexed) and set(term.args[1:]) == set(hypothesis.args[0]):
                if sorts.get(name_of(term)) == SequenceSort(REAL, len(hypothesis.args[0])):
                    sorts[name_of(term)] = SequenceSort(domain, len(hypothesis.args[0]))
            elif isinstance(term, op.Entry) and isinstance(sort := sorts.get(term.args[0]), MatrixSort):
                whole = term.args[1:] == (*hypothesis.args[0], 1)[:2] and (
                    term.args[2] != 1 or sort.columns == 1
                )
                if whole and sort.entries == REAL:
                    sorts[term.args[0]] = replace(sort, entries=domain)
    return replace(goal, sorts=sorts)


def explicit(goal: Goal) -> dict[sp.Basic, sp.Basic]:
    """The sequences that a hypothesis gives in terms of others, each with its indices and its formula."""
    found: dict[sp.Basic, sp.Basic] = {}
    for hypothesis in goal.hypotheses:
        if isinstance(hypothesis, op.ForAll) and isinstance(hypothesis.args[1], sp.Eq):
            indices, (term, formula) = hypothesis.args[0], hypothesis.args[1].args
            general = isinstance(term, sp.Indexed) and sorted(term.args[1:], key=str) == sorted(
                indices, key=str
            )
            partial = any(
                requirement(x) is not None and names(x) <= set(indices) for x in parts(formula) if names(x)
            )
            if general and not partial and name_of(term) not in names(formula) and not formula.has(op.Entry):
                found.setdefault(term.base, sp.Tuple(sp.Tuple(*term.args[1:]), formula))
    return found


def cases(ring: Ring) -> list[sp.Basic]:
    """The hypotheses at the indices of the terms that the ring has met, and of those that these bring in.

    A recurrence is run backwards only as far as an index that is there already.
    """
    general = [each for each in ring.goal.hypotheses if isinstance(each, op.ForAll)]
    found: dict[sp.Basic, None] = {}
    for _ in range(_ROUNDS if general else 0):
        entries = [source for source in ring.sources.values() if isinstance(source, op.Entry)]
        met = [term for term in dict.fromkeys([*ring.terms, *entries]) if names(term).isdisjoint(ring.bound)]
        fresh = [case for each in general for case in _matching(ring, each, met) if case not in found]
        for case in dict.fromkeys(fresh):
            try:
                if len(found) < _MOST_CASES and _has_value(ring, case):
                    found[case] = None
                    for side in _terms(case):
                        ring.form(side)
            except Stuck:
                continue
        if not fresh:
            break
    return list(found)


def _matching(ring: Ring, hypothesis: op.ForAll, met: list[sp.Basic]) -> Iterator[sp.Basic]:
    letters, condition = hypothesis.args
    patterns = [term for term in _terms(condition) if names(term) >= set(letters)]
    for pattern in patterns:
        for term in (each for each in met if _label(each) == _label(pattern)):
            if (values := _solved(ring, pattern, term, letters)) is None:
                continue
            case = substitute(condition, values)
            own = [ring.size(substitute(p.args[1], values)) for p in patterns if _label(p) == _label(pattern)]
            places = [ring.size(each.args[1]) for each in met]
            reached = all(
                any((gap := tidy(way * (index - place))).is_Integer and gap >= 0 for place in places)
                for index in own
                for way in (1, -1)
            )
            if reached:
                yield case


def _solved(
    ring: Ring, pattern: sp.Basic, term: sp.Basic, letters: sp.Tuple
) -> dict[sp.Basic, sp.Basic] | None:
    values: dict[sp.Basic, sp.Basic] = {}
    for one, other in zip(pattern.args[1:], term.args[1:], strict=True):
        gap = tidy(ring.size(substitute(one, values)) - ring.size(other))
        unknown = [x for x in letters if gap.has(x)]
        if len(unknown) == 1 and gap.diff(unknown[0]) == 1:
            values[unknown[0]] = ring.source(unknown[0] - gap)
        elif gap != 0:
            return None
    return values if len(values) == len(letters) else None


def _has_value(ring: Ring, case: sp.Basic) -> bool:
    """A hypothesis says nothing at an index that puts an entry out of range, or that divides by zero."""
    for part in parts(case):
        if isinstance(part, op.Entry):
            for index, size in zip(map(ring.size, part.args[1:]), ring.dimensions(part.args[0]), strict=True):
                if not (ring.least(index - 1).is_nonnegative and ring.least(size - index).is_nonnegative):
                    return False
        need = requirement(part)
        if need is not None and all(x.is_integer for x in names(part)) and not is_met(ring, need):
            return False
    return True


def definitions(ring: Ring, equations: list[sp.Eq]) -> dict[sp.Eq, tuple[sp.Basic, sp.Basic]]:
    """The equations that give a term, a plain matrix or a value of a function in terms of other things."""
    found: dict[sp.Eq, tuple[sp.Basic, sp.Basic]] = {}
    uses: dict[sp.Basic, set[sp.Basic]] = {}
    for equation in equations:
        for one, other in (equation.args, equation.args[::-1]):
            try:
                name, value = (ring.source(ring.form(side)) for side in (one, other))
                alike = ring.shape(one) == ring.shape(other)
            except Stuck:
                break
            plain = name.is_Symbol and not getattr(ring.goal.sorts.get(name), "structure", True)
            used = set(parts(value))
            for _ in uses:
                used = used.union(*(uses[each] for each in used & set(uses)))
            if (
                (plain or isinstance(name, sp.Indexed | op.Apply))
                and alike
                and name not in uses
                and name not in used
            ):
                found[equation], uses[name] = (name, value), used
                break
    return found
