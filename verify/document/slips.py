"""Tell a slip from a step that merely fails, and have the judge confirm both the failure and the repair."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derivata.verify.document.advice import special
from derivata.verify.document.notation.choices import Choices
from derivata.verify.document.notation.printing import atom_latex
from derivata.verify.document.notation.reader import read_side
from derivata.verify.document.notation.terms import (
    arguments_of,
    families,
    free_atoms,
    is_atom,
    is_name_like,
    is_zero,
)
from derivata.verify.document.screen.attempts import Attempt
from derivata.verify.document.screen.densities import is_density
from derivata.verify.document.screen.evaluation import ORDERS
from derivata.verify.document.screen.excuses import (
    holds_another_way,
    is_coincidence,
    is_constrained,
    special_case,
)
from derivata.verify.document.screen.nearness import NearMiss, missing_transposes, near_misses, with_side
from derivata.verify.document.screen.premises import cost
from derivata.verify.document.screen.rounding import rounded_order, rounded_sides
from derivata.verify.document.screen.rules import Rule
from derivata.verify.document.screen.sampling import Sampling
from derivata.verify.document.stating import Kinds, state
from derivata.verify.document.task import Finding, Mending, Task
from derivata.verify.document.verdicts import HOLDS, decided, is_ill_formed, widest
from derivata.verify.judge.context import Context
from derivata.verify.language.tree import Node, ReadingError

_MOST_ATTEMPTS = 5
_MOST_UNMATCHED = 2  # One edit takes away one atom and brings one.
_FARTHEST = 1.3  # The cost of premises that are still likely to be the ones meant.
_SMALLEST = 9  # Nodes. Any smaller equation in letters is one edit from some identity.
_LONG_SIDE = 12
_MOST_REPAIRS = 3
_MISSHAPEN = "as written, the shapes of its factors do not fit"


def find_slip(tried: Sequence[Attempt], readings: Sequence[Attempt], context: Context) -> Finding | None:
    """`tried` has every attempt under which the step failed, the likeliest first.

    A step that would be a slip, but holds in a special case, is unchecked.
    """
    task = tried[0].task
    if task.caveat or task.relation not in ("==", "∝"):
        return None
    if any(attempt.agrees(Sampling()) for attempt in tried if attempt.has_been_evaluated):
        return None
    alone = readings[0]
    if not alone.unmatched and alone.agrees(Sampling()) is None and not alone.misshapen:
        return None  # It may be an identity that floating point cannot evaluate.
    for base in islice(filter(_is_eligible, tried), _MOST_ATTEMPTS):
        for attempt in base.readings():
            failing = [each for each in attempt.samplings if attempt.agrees(each) is False]
            samplings = failing[-1:] if attempt.is_symmetric else failing[:1]
            misses = [miss for sampling in samplings for miss in near_misses(attempt, sampling)]
            misses = [miss for miss in misses or missing_transposes(attempt) if not is_coincidence(miss)]
            if misses:
                if holds_another_way(attempt, readings):
                    return None
                case = special_case(attempt)
                return Finding("unchecked", special(case)) if case else _confirmed(misses, context)
    return None


def _is_eligible(attempt: Attempt) -> bool:
    if is_constrained(attempt) or attempt.confuses_letters or _tries_an_old_solution(attempt):
        return False
    if _rests_on_another_case(attempt):
        return False
    if any(is_zero(rule.body) and rule.pattern in attempt.written[1].walk() for rule in attempt.rules):
        return False  # An author who still writes it on the right does not take it to be zero.
    return _is_elaborate(attempt) or (_is_presented_as_derived(attempt) and _is_likely(attempt))


def _tries_an_old_solution(attempt: Attempt) -> bool:
    """An equation with an unknown on both sides is not to be tested on another example's solution."""
    left, right = (set(free_atoms(side)) for side in attempt.written)
    solved = (set(free_atoms(rule.pattern)) for rule in attempt.far_rules)
    return not attempt.task.continues and any(left & right & atoms for atoms in solved)


def _rests_on_another_case(attempt: Attempt) -> bool:
    """What is said to be a variant, such as the other root, owes nothing to the last formula for its name."""
    task, left = attempt.task, families(attempt.written[0])
    earlier = [task.premises[place] for place in attempt.uses if not task.premises[place].declared]
    return task.is_variant and not task.continues and any(families(each.left) & left for each in earlier)


def _is_elaborate(attempt: Attempt) -> bool:
    """Whether the step is too long to be one edit from an identity by chance, whatever the words around it.

    An analogous formula is, though, so a name that is not derived or at hand may just be defined anew.
    """
    task, rules = attempt.task, attempt.rules
    if task.inline or min(side.size for side in attempt.sides) < _LONG_SIDE:
        return False
    if len(attempt.unmatched) > (len(rules) <= 2) or any(_is_stale_value(rule, task) for rule in rules):
        return False
    if len(rules) > 2 and sum(side.size for side in attempt.written) < _SMALLEST:
        return False
    near = all(task.premises[place].near for place in attempt.uses)
    if not (task.continues or task.stance == "derived"):
        return near and not (task.stance == "posed" and rules) and len(rules) <= 2
    return sum(not rule.defines for rule in rules) <= near


def _is_presented_as_derived(attempt: Attempt) -> bool:
    task = attempt.task
    if task.continues:
        return True
    if any(attempt.atoms) and (task.inline or not all(attempt.atoms)):
        return False  # It may well determine an unknown.
    if not attempt.rules and any(is_name_like(side) and not is_density(side) for side in attempt.sides):
        return False  # It may well be a definition.
    premises = [task.premises[place] for place in attempt.uses]
    at_hand = all(each.is_at_hand for each in premises)
    return task.stance == "derived" or (
        task.stance == "unstated" and (at_hand or _applies_definition(attempt))
    )


def _applies_definition(attempt: Attempt) -> bool:
    """Whether the step works with a function that its topic has defined, as in "its gradient is"."""
    rules, premises = attempt.rules, attempt.task.premises
    defined = all(
        rule.defines and premises[rule.premise].near and is_atom(rule.pattern) and arguments_of(rule.pattern)
        for rule in rules
    )
    return defined and not attempt.unmatched and not any(map(is_atom, attempt.written))


def _is_likely(attempt: Attempt) -> bool:
    """Whether a near miss under these premises would be more than chance."""
    if not all(_is_meant(rule, attempt.task) for rule in attempt.rules):
        return False
    if len(attempt.rules) > 2 and not all(rule.defines for rule in attempt.rules):
        return False
    if not any(attempt.atoms):
        # Any two numbers are one edit apart, so there must be a calculation, from premises beyond doubt.
        return cost(attempt) <= _FARTHEST / 2 and max(side.size for side in attempt.sides) > 2
    matched = len(attempt.unmatched) <= _MOST_UNMATCHED or not all(attempt.atoms) or _is_rearranged(attempt)
    return (
        matched
        and cost(attempt, per_atom=0) <= _FARTHEST
        and sum(side.size for side in attempt.sides) >= _SMALLEST
    )


def _is_rearranged(attempt: Attempt) -> bool:
    """Whether the step has just the letters of the one equation that it rests on, as a solution of it has."""
    premises = [attempt.task.premises[rule.premise] for rule in attempt.rules]
    return len(premises) == 1 and families(premises[0].left, premises[0].right) == families(*attempt.written)


def _is_meant(rule: Rule, task: Task) -> bool:
    """Definitions last. An equation is solved, or a value such as n = 1 put in, only just after it."""
    premise = task.premises[rule.premise]
    if premise.is_at_hand:
        return True
    if not rule.defines:
        return premise.near and rule.premise <= 1 and not task.continues
    return not _is_stale_value(rule, task) and (premise.near or task.continues or task.stance == "derived")


def _is_stale_value(rule: Rule, task: Task) -> bool:
    premise = task.premises[rule.premise]
    return rule.is_value and not (premise.is_at_hand or (premise.near and rule.premise <= 2))


def _confirmed(misses: Sequence[NearMiss], context: Context) -> Finding | None:
    """The judge must refute the step where it finds the first repair to hold, and at positive numbers."""
    attempt = misses[0].attempt
    mendings: list[Mending] = []
    finding = None
    for miss in _best_first(misses)[: _MOST_REPAIRS + 1]:
        if len(mendings) == _MOST_REPAIRS or (text := next(_texts(miss), None)) is None:
            continue
        decision, kinds = widest(attempt, miss.sampling, context, miss.mended)
        if decision.verdict not in HOLDS:
            continue
        if finding is None:
            rounded = rounded_order(attempt, attempt.written)
            relation = "≈" if rounded else attempt.relation
            stated = state(
                attempt, replace(kinds, numbers=kinds.numbers.replace("real", "positive")), rounded
            )
            refutation = decided(stated, relation, context)
            if refutation.verdict == "refuted":
                finding = Finding("slip", refutation.reason, refutation, stated.assumes, attempt.uses)
            elif attempt.misshapen and is_ill_formed(stated, relation):
                finding = Finding("slip", _MISSHAPEN, None, stated.assumes, attempt.uses)
            else:
                return None
        mendings.append(Mending(miss.side, text, miss.edit.change, decision))
    return finding and replace(finding, mendings=tuple(mendings))


def _best_first(misses: Sequence[NearMiss]) -> list[NearMiss]:
    """The likeliest of each side, and then the others. Of two edits of one place, one is enough."""
    distinct: dict[tuple[int, tuple[int, ...]], NearMiss] = {}
    for miss in misses:
        if not any(side == miss.side and _overlap(path, miss.edit.path) for side, path in distinct):
            distinct[miss.side, miss.edit.path] = miss
    firsts = list({miss.side: miss for miss in reversed(distinct.values())}.values())[::-1]
    return [*firsts, *[miss for miss in distinct.values() if all(miss is not each for each in firsts)]]


def _overlap(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return one[: len(other)] == other[: len(one)]


def _texts(miss: NearMiss) -> Iterator[str]:
    """The mended side in the author's LaTeX, if that reads back as something that holds."""
    attempt, splice = miss.attempt, miss.edit.splice
    task = attempt.task
    parts = [
        part if part.end or part.kind == "string" else Node("string", atom_latex(part))
        for part in splice.parts
    ]
    for text in replace(splice, parts=parts).texts((task.left, task.right)[miss.side], is_latex=True):
        with suppress(ReadingError):
            tree = read_side(text, task.usage, Choices()).tree
            mended = with_side(attempt.written, miss.side, tree)
            if attempt.agrees(miss.sampling, mended) or rounded_sides(attempt, mended):
                yield text


def declared_verdict(tried: Sequence[Attempt], context: Context) -> Finding | None:
    """Where the author has declared every name of a step, the judge decides it with no need of a repair."""
    task = tried[0].task
    if not task.declared.texts or task.relation not in ("==", *ORDERS):
        return None
    for attempt in tried:
        stated_only = all(task.premises[place].declared for place in attempt.uses)
        named = [task.declared.sort_of(atom) or task.declared.is_entry(atom) for atom in attempt.free_atoms()]
        if not (stated_only and any(named)) or len(attempt.unmatched) > 2 * _MOST_UNMATCHED:
            continue
        stated = state(attempt, Kinds())
        decision = decided(stated, attempt.relation, context)
        if decision.verdict in HOLDS:
            return Finding("holds", decision.reason, decision, stated.assumes, attempt.uses)
        derived = task.continues or (task.stance == "derived" and not any(map(is_name_like, attempt.sides)))
        unused = any(
            each.declared
            and not families(each.left, each.right).isdisjoint(attempt.atoms[0] | attempt.atoms[1])
            for place, each in enumerate(task.premises)
            if place not in attempt.uses
        )
        if (
            decision.verdict == "refuted"
            and derived
            and all(named)
            and not (task.caveat or unused or attempt.unmatched)
        ):
            return Finding("slip", decision.reason, decision, stated.assumes, attempt.uses)
        if not unused:
            break
    return None
