"""Decide what one step is: one that holds, a slip, something given, or none of these."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derivata.verify.document.advice import advice, restricted
from derivata.verify.document.context.conditions import Condition
from derivata.verify.document.notation.choices import Choices, variations
from derivata.verify.document.notation.reader import POWER, read_side
from derivata.verify.document.notation.terms import families, is_atom, is_name_like, name_of
from derivata.verify.document.screen.attempts import Attempt, Sides
from derivata.verify.document.screen.evaluation import ORDERS, Allowance, OutOfWork
from derivata.verify.document.screen.premises import attempts, cost
from derivata.verify.document.screen.rounding import rounded_sides
from derivata.verify.document.screen.sampling import Sampling
from derivata.verify.document.slips import declared_verdict, find_slip
from derivata.verify.document.stating import Kinds, state
from derivata.verify.document.task import Finding, Task
from derivata.verify.document.verdicts import HOLDS, decided, widest
from derivata.verify.judge.context import Context
from derivata.verify.language.tree import ReadingError

_WORK = 50_000  # Nodes evaluated in the search for a reading that holds, and again in that for a repair.
_MOST_READINGS = 8
_MOST_CANCELLING = 3  # Atoms on one side only, beyond which premises are not worth evaluating.
_TIMES = re.compile(r"(?<![_^])([A-Za-z])\s*\\times\s*([A-Za-z])(?![A-Za-z_^(])")


def examine(task: Task, context: Context) -> Finding:
    try:
        return _within_conditions(task, context)
    except (ReadingError, RecursionError):
        return Finding("unchecked", "with its premises put in, it is too large")


def _within_conditions(task: Task, context: Context) -> Finding:
    """A step is first taken as it stands, and then held to what the text says of its letters.

    A condition that is only said nearby may be meant for something else. So it can clear a step, and it binds
    the witness, but it does not make a slip.
    """
    found = _examine(task, context)
    firm = tuple(each for each in task.conditions if each.firm and not each.is_opaque)
    if firm and found.status != "holds":
        under = _examine(replace(task, imposed=firm), context)
        found = under if found.status == "slip" or under.status in ("holds", "slip") else found
    loose = [each for each in task.conditions if each not in firm]
    if found.status == "slip" and loose:
        if opaque := [each.subject for each in loose if each.is_opaque]:
            return Finding("unchecked", restricted(opaque[0]))
        return _examine(replace(task, imposed=task.conditions), context)
    if found.status == "unchecked" and any(each.is_special for each in loose):
        under = _examine(replace(task, imposed=task.conditions), context)
        return under if under.status == "holds" else found
    return found


def _examine(task: Task, context: Context) -> Finding:
    allowance = Allowance(_WORK)
    usual, *others = _readings(task, allowance)
    if task.relation == "∝" and not usual[0].moves:
        return Finding("unchecked", "it is not clear what the factor of proportionality may depend on")
    if _introduces_name(usual[0]):
        return _unsettled(usual[0], advice(usual[0]))
    if pair := _turned_product(usual[0]):
        comment = f"% derivata: let {', '.join(pair)}: vector(3)"
        return Finding("unchecked", f"it may turn a cross product round; add `{comment}`, or write \\cdot")
    tried: list[Attempt] = []
    with suppress(OutOfWork):
        for attempt in _in_turn(usual[0], [attempt for attempt, trusted in others if trusted]):
            tried.append(attempt)
            if found := _confirmed(attempt, context):
                return found
    allowance.left = _WORK
    tried.sort(key=lambda attempt: (bool(attempt.rules) or len(attempt.unmatched) > 2, cost(attempt)))
    with suppress(OutOfWork):
        if found := find_slip(tried, [attempt for attempt, _ in (usual, *others)], context):
            return found if found.status == "slip" else _unsettled(usual[0], found.reason)
    allowance.left = _WORK
    with suppress(OutOfWork):
        if found := declared_verdict(tried, context) or _beyond_the_screen(tried[0], context):
            return found
    return _unsettled(usual[0], advice(tried[0]))


def _turned_product(attempt: Attempt) -> tuple[str, str] | None:
    """The letters of a \\times b on one side and b \\times a on the other, if they were read as numbers."""
    if any(node.is_call("cross") for side in attempt.written for node in side.walk()):
        return None
    others = _TIMES.findall(attempt.task.right)
    return next(
        (pair for pair in _TIMES.findall(attempt.task.left) if pair[::-1] in others and pair[0] != pair[1]),
        None,
    )


def _introduces_name(attempt: Attempt) -> bool:
    """Whether one side is a name that stands neither on the other side nor in any premise."""
    known = {
        name_of(node)
        for premise in attempt.task.premises
        for side in (premise.left, premise.right)
        for node in side.walk()
    }
    for side, others in zip(attempt.sides, attempt.atoms[::-1], strict=True):
        if is_atom(side) and name_of(side) not in known | {name.partition("/")[0] for name in others}:
            return not attempt.task.continues
    return False


def _readings(task: Task, allowance: Allowance) -> list[tuple[Attempt, bool]]:
    """The usual reading and its variations, each with whether the step may be said to hold under it."""

    def read(choices: Choices) -> Sides | None:
        with suppress(ReadingError):
            return read_side(task.left, task.usage, choices).tree, read_side(
                task.right, task.usage, choices
            ).tree
        return None

    found: dict[Sides, bool] = {}
    for sides, choices in variations(read, 2):
        if len(found) == _MOST_READINGS:
            break
        if sides:
            doubtful = any(_reads_function_as_number(key, task) for key in choices.unusual) or (
                POWER in choices.unusual and _reads_transpose_as_power(next(iter(found), sides), task)
            )
            found.setdefault(sides, not doubtful)
    return [(Attempt(task, sides, allowance), trusted) for sides, trusted in found.items()]


def _reads_function_as_number(key: object, task: Task) -> bool:
    return isinstance(key, tuple) and key[0] == "applied" and (key[2] or key[1] in task.usage.functions)


def _reads_transpose_as_power(usual: Sides, task: Task) -> bool:
    """Powers of one matrix commute, so A^T is trusted to be one only where T is a number in its own right."""
    trees = [*usual, *[side for each in task.premises if each.near for side in (each.left, each.right)]]
    transposes = any(node.is_call("transpose") for side in usual for node in side.walk())
    return transposes and "T" not in families(*trees)


def _in_turn(usual: Attempt, others: list[Attempt]) -> Iterator[Attempt]:
    yield usual
    yield from others
    yield from attempts(usual)


def _confirmed(attempt: Attempt, context: Context) -> Finding | None:
    """The judge's finding, if the screen sees the step hold under this attempt."""
    if (agreement := _agreement(attempt)) is None:
        return None
    firm = [each for each in attempt.task.conditions if each.firm and each not in attempt.task.imposed]
    if firm and attempt.task.relation != "≈" and _fails_under(firm, *agreement):
        return None
    decision, kinds = widest(*agreement, context)
    stated = state(agreement[0], kinds)
    if decision.verdict in HOLDS:
        return Finding("holds", decision.reason, decision, stated.assumes, attempt.uses)
    if decision.verdict == "refuted":
        remedy = "state what it needs with `% derivata: assume ...`"
        reason = f"it holds at typical values, but not {decision.reason}; {remedy}"
    else:
        reason = f"the sides agree in floating point, but the judge leaves it undecided: {decision.reason}"
    return Finding("unchecked", reason, None, stated.assumes, attempt.uses)


def _fails_under(conditions: list[Condition], attempt: Attempt, sampling: Sampling) -> bool:
    """Whether the step holds only for values that its conditions rule out, as |x| = x does after x < 0."""
    return bool(attempt.agrees(sampling)) and attempt.imposing(conditions).agrees(sampling) is False


def _agreement(attempt: Attempt) -> tuple[Attempt, Sampling] | None:
    if rounded_sides(attempt, attempt.written):
        return attempt, Sampling()
    hopeless = len(attempt.unmatched) > _MOST_CANCELLING and attempt.rules and all(attempt.atoms)
    return None if attempt.task.relation == "≈" or hopeless or _is_vacuous(attempt) else attempt.agreement()


def _is_vacuous(attempt: Attempt) -> bool:
    """An inequality that is merely true of positive numbers may well be a condition, such as x + y > 0."""
    task = attempt.task
    return task.relation in ORDERS and not (task.continues or task.declared.texts or all(attempt.atoms))


def _beyond_the_screen(attempt: Attempt, context: Context) -> Finding | None:
    """A slow series or a rare function has no value in the screen, and yet the judge may settle it."""
    concrete = all(atom.kind == "symbol" for atom in attempt.free_atoms())
    if (
        not concrete
        or len(attempt.unmatched) > 1
        or any(map(is_name_like, attempt.sides))
        or attempt.task.relation not in ("==", *ORDERS)
    ):
        return None
    if attempt.agrees(Sampling()) is not None or attempt.misshapen:
        return None
    stated = state(attempt, Kinds("(0, 1)"))
    decision = decided(stated, attempt.task.relation, context)
    return (
        Finding("holds", decision.reason, decision, stated.assumes, attempt.uses)
        if decision.verdict in HOLDS
        else None
    )


def _unsettled(attempt: Attempt, reason: str) -> Finding:
    task, (left, right) = attempt.task, attempt.written
    if task.continues or task.relation == "≈":
        return Finding("unchecked", reason)
    names = [side for side in (left, right) if is_name_like(side)]
    known = any(
        name in (premise.left, premise.right) for name in names for premise in task.premises if premise.near
    )
    if names and task.relation == "==" and not (known and task.stance == "derived"):
        return Finding("given", "it is read as a definition")
    if task.stance == "posed":
        return Finding("given", "it is read as an assumption, or as an equation to be solved")
    return Finding("unchecked", reason)
