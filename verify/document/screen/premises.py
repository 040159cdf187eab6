"""Search the other equations for a few under which a step holds."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import suppress

from derivata.verify.document.notation.shapes import shape_of
from derivata.verify.document.screen.attempts import Attempt
from derivata.verify.document.screen.kinds import inferred_shapes
from derivata.verify.document.screen.rules import Rule, rules_of
from derivata.verify.document.task import Premise, Task
from derivata.verify.language.tree import ReadingError
from derivata.verify.reading.latex.shapes import NUMBER

_WHILE_SEARCHING = 0.3  # An unexplained atom counts for less then, since the next premise may explain it.
_MOST_RULES = 6
_MOST_ATTEMPTS = 30
_MOST_EXPANDED = 10
_LARGEST_STEP = 600  # Nodes, once its premises are put in.


def attempts(start: Attempt) -> Iterator[Attempt]:
    """The step under more and more premises, those first that leave fewest atoms on one side only."""
    rules = _rules(start.task)
    seen, queue = {start.sides}, [(0.0, 0, start)]
    expanded = 0
    for _ in range(_MOST_ATTEMPTS):
        if not queue:
            return
        attempt = heapq.heappop(queue)[2]
        if attempt is not start:
            yield attempt
        if expanded < _MOST_EXPANDED and len(attempt.rules) < _MOST_RULES:
            expanded += 1
            for following in _successors(attempt, rules):
                if following.sides not in seen:
                    seen.add(following.sides)
                    heapq.heappush(queue, (cost(following, _WHILE_SEARCHING), len(seen), following))


def _rules(task: Task) -> list[Rule]:
    rules: list[Rule] = []
    for place, premise in enumerate(task.premises):
        with suppress(ReadingError):
            found = rules_of(
                place,
                premise.left,
                premise.right,
                solves=premise.near and not (premise.same_chain or premise.standard),
            )
            rules += [rule for rule in _well_shaped(found, premise, task) if _is_usable(rule, premise)]
    return rules


def _well_shaped(rules: Iterable[Rule], premise: Premise, task: Task) -> Iterator[Rule]:
    """An equation between vectors or matrices is not solved for a number."""
    shapes = inferred_shapes((premise.left, premise.right), task.usage.shapes)
    of_numbers = all(shape_of(side, shapes) == NUMBER for side in (premise.left, premise.right))
    return (rule for rule in rules if of_numbers or rule.defines or shape_of(rule.pattern, shapes) != NUMBER)


def _is_usable(rule: Rule, premise: Premise) -> bool:
    """A value from another example proves nothing here, and a chain lends only the name that opened it."""
    if premise.same_chain or premise.standard:
        return bool(rule.parameters) or rule.pattern.kind == "index" or rule.pattern == premise.left
    return premise.near or not rule.is_value


def cost(attempt: Attempt, per_atom: float = 1) -> float:
    """Low for a likely reading: few atoms are unexplained, and its equations are few, near and direct."""
    premises = attempt.task.premises
    rules = sum(
        0.2
        + 0.3 * (not (rule.defines or premises[rule.premise].same_display))
        + 0.04 * rule.premise * (not (premises[rule.premise].declared or premises[rule.premise].standard))
        + 0.5 * (not premises[rule.premise].near)
        for rule in attempt.rules
    )
    return per_atom * len(attempt.unmatched) + rules


def _successors(attempt: Attempt, rules: list[Rule]) -> Iterator[Attempt]:
    present = attempt.occurrences
    removed = {rule.pattern.value for rule in attempt.rules if rule.pattern.kind == "symbol"}
    solved = sum(not rule.defines for rule in attempt.rules)
    for rule in rules:
        again = any(
            other.premise == rule.premise and other.pattern.value != rule.pattern.value
            for other in attempt.rules
        )
        if not rule.needs <= present.keys() or again or rule in attempt.rules or rule.brings & removed:
            continue
        if not rule.defines and solved > 1:
            continue
        with suppress(ReadingError):
            sides = [rule(side) for side in attempt.sides]
            changed = any(new is not old for new, old in zip(sides, attempt.sides, strict=True))
            if changed and sum(side.size for side in sides) <= _LARGEST_STEP:
                yield attempt.with_rule(rule)
                # In a recursion such as v(s) = r + g v(s'), only the left side is to be replaced.
                if (
                    rule.parameters
                    and attempt.sides[0].value == rule.pattern.value
                    and sides[1] is not attempt.sides[1]
                ):
                    yield attempt.with_rule(rule.of_whole_sides())
