"""Reasons not to take a near miss for a slip."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, islice

from derivata.verify.document.context.conditions import BINARY, NEGATIVE, SIGNS, Condition, Values
from derivata.verify.document.notation.printing import atom_latex
from derivata.verify.document.notation.shapes import Shapes, shape_of
from derivata.verify.document.notation.terms import SET, families, is_name_like, is_zero
from derivata.verify.document.screen.attempts import SAMPLES, Attempt, Sides
from derivata.verify.document.screen.calculus import NoValue, magnitude
from derivata.verify.document.screen.nearness import NearMiss
from derivata.verify.document.screen.rules import ZERO, Rule
from derivata.verify.document.screen.sampling import Sampling
from derivata.verify.document.task import Premise
from derivata.verify.language.tree import Node, call, operation
from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER
from derivata.verify.repair.edits import node_at

_SPECIAL = (Sampling(), Sampling("large"), Sampling("small", "positive definite"))
_ORTHOGONAL = frozenset("OQU")  # The usual letters for one.
_UNIT_VECTORS = frozenset("enu")
_PROJECTIONS = ("P", "Pi", "P_bold")
_CLASSES = {
    "skew-symmetric": "skew-symmetric",
    "involution": "self-inverse",
    "nilpotent": "nilpotent",
    "projection": "idempotent",
    "orthogonal": "orthogonal",
    "diagonal": "diagonal",
    "stochastic": "stochastic",
}
# Any missing square is right of 0 and 1, so those count only where the prose speaks of such values.
_VALUES = (("negative", "negative", NEGATIVE), ("binary", "0 or 1", BINARY), ("signs", "1 or -1", SIGNS))
_ARBITRARY_CONSTANT = re.compile(r"(C|c|const|constant|cst)(_prime)*(/1/)?")
_LONG_FORMULA = 10  # Nodes.
_ROUNDING = 0.02  # A relative gap that rounded inputs may leave in a sum with decimals.


def holds_another_way(attempt: Attempt, readings: Sequence[Attempt]) -> bool:
    """Whether some reading of the notation, or some natural hypothesis, makes the step true as written."""
    kinds = attempt.task.usage.kinds
    orthogonal = "orthogonal" in kinds or any(atom.value[0] in _ORTHOGONAL for atom in attempt.free_atoms())
    samplings: tuple[Sampling, ...] = (*_SPECIAL, *[Sampling("small", "orthogonal")] * orthogonal)
    if "projection" in kinds or any(atom.value in _PROJECTIONS for atom in attempt.free_atoms()):
        samplings += (Sampling("small", "projection"),)
    for reading in readings:
        other = attempt.of(reading.written)
        for each in (*other.readings(), other.under(replace(other.options, local_shapes=True, square=True))):
            if any(each.agrees(sampling) for sampling in samplings):
                return True
    return _absorbed(attempt) or _holds_for_unit_vectors(attempt) or _within_rounding(attempt)


def special_case(attempt: Attempt) -> str:
    """What some letter may be, for all that the text plainly says, so that the step is true as written."""
    shapes, kinds = attempt.meaning.shapes, attempt.task.usage.kinds
    settled = [each for each in attempt.task.conditions if each.firm]
    atoms = [
        atom
        for atom in {atom.value: atom for atom in attempt.free_atoms()}.values()
        if not (attempt.task.declared.sort_of(atom) or any(each.covers(atom) for each in settled))
    ]
    matrices = [atom for atom in atoms if shape_of(atom, shapes) == MATRIX]
    if matrices and "anticommuting" in kinds:
        return "its operators obey the relations that the text speaks of"
    excepted = attempt.meaning.indices | attempt.meaning.complex
    numbers = [atom for atom in atoms if atom not in matrices and atom.value not in excepted]
    cases: list[tuple[str, list[Node], Values | None, str]]
    cases = [(each, matrices, None, each) for each in _CLASSES if each in kinds]
    cases += [(words, numbers, values, "") for kind, words, values in _VALUES if kind in (*kinds, "negative")]
    for words, candidates, values, structure in cases:
        groups = [[atom] for atom in candidates]
        if len(candidates) > 1 and (values != NEGATIVE or "negative" in kinds):
            groups += map(list, {*combinations(candidates, 2), tuple(candidates)})
        for group in sorted(groups, key=lambda group: (len(group), [atom.value for atom in group])):
            if _holds_of_reals(attempt.imposing(Condition(atom, values, structure) for atom in group)):
                names = " and ".join(map(atom_latex, group))
                return f"{names} {'are' if group[1:] else 'is'} {_CLASSES.get(words, words)}"
    return ""


def _holds_of_reals(attempt: Attempt) -> bool:
    """The root of a negative number turns a sign round by its branch, which no author means."""
    if not any(each.agrees(Sampling()) for each in attempt.readings()):
        return False
    with suppress(NoValue, StopIteration):
        left = next(attempt.values(Sampling()))[0]
        has_unit = attempt.meaning.unit in attempt.occurrences or attempt.meaning.complex
        return bool(has_unit) or magnitude(left.imag) <= 1e-9 * magnitude(left)
    return True


def _holds_for_unit_vectors(attempt: Attempt) -> bool:
    vectors = [atom for atom in attempt.free_atoms() if shape_of(atom, attempt.meaning.shapes) == COLUMN]
    units = [atom for atom in vectors if "_hat" in atom.value or atom.value[0] in _UNIT_VECTORS]
    for atom in units:
        attempt = attempt.with_rule(Rule(0, atom, operation("div", atom, call("norm", atom, at=0))))
    return bool(units and attempt.agrees(Sampling()))


def _absorbed(attempt: Attempt) -> bool:
    """An arbitrary constant may change from one side to the other."""
    constants = [atom for atom in attempt.free_atoms() if _is_arbitrary(atom, attempt)]
    if not constants or (
        len(constants) > 1 and all(atom.value[0] == "c" and atom.args for atom in constants)
    ):
        return False
    for atom in constants:
        attempt = attempt.with_rule(Rule(0, atom, ZERO))
    return bool(attempt.agrees(Sampling()))


def _is_arbitrary(atom: Node, attempt: Attempt) -> bool:
    """The c of a, b and c is a coefficient, and so are c_n and a matrix C."""
    is_matrix = shape_of(atom, attempt.meaning.shapes) == MATRIX
    is_third = atom.value == "c" and {"a", "b"} <= attempt.occurrences.keys()
    return bool(_ARBITRARY_CONSTANT.fullmatch(atom.value)) and not (
        is_third or is_matrix or families(*atom.args)
    )


def _within_rounding(attempt: Attempt) -> bool:
    """Decimals may be rounded, and so may a whole number that stands for a fraction."""
    has_decimals = any(
        "." in node.value for side in attempt.sides for node in side.walk() if node.kind == "number"
    )
    with suppress(NoValue, StopIteration):
        left, right = next(attempt.values(Sampling()))
        gap = magnitude(left - right)
        is_whole = attempt.written[1].integer() is not None and not any(attempt.atoms) and gap < 1
        return (has_decimals or is_whole) and gap < _ROUNDING * magnitude(left)
    return False


def is_constrained(attempt: Attempt) -> bool:
    """Whether the step may rest on what the set of an extremum is, which is not read."""
    sets = {name for names in attempt.atoms for name in names if name.startswith(SET)}
    return any(name in attempt.unmatched or "equal" in name for name in sets)


def is_coincidence(miss: NearMiss) -> bool:
    """Whether an edit that makes a step hold is no sign that the author meant it."""
    return _is_repetition(miss) or _is_another_case(miss) or _only_cancels(miss) or _rests_on_zero(miss)


def _is_repetition(miss: NearMiss) -> bool:
    """A condition is one edit from having two sides alike, and a second case from repeating the first."""
    attempt = miss.attempt
    outline = partial(_outline, attempt.meaning.shapes if miss.edit.kind == "order" else None)
    mended = set(map(outline, miss.mended))
    premises = [
        each
        for place, each in enumerate(attempt.task.premises)
        if place in attempt.uses or (each.near and each.reworded and not attempt.task.continues)
    ]
    repeated = [each for each in premises if {outline(each.left), outline(each.right)} == mended]
    return len(mended) == 1 or not all(_is_restated(each, miss) for each in repeated)


def _is_another_case(miss: NearMiss) -> bool:
    """An earlier formula for a name may come back for something else.

    It then has another letter in another topic, another sign after new words, one more term or, if it is
    short, another coefficient.
    """
    task, (name, formula) = miss.attempt.task, miss.attempt.written
    earlier = [task.premises[place] for place in miss.attempt.uses]
    formulas = [each.right for each in earlier if each.left == name and not each.is_at_hand]
    if miss.edit.kind == "symbol" and any(each.left == name and not each.near for each in earlier):
        return True
    if miss.edit.kind == "sign" and len(earlier) == 1 and _is_written_anew(earlier[0], miss.attempt):
        return True
    if formula.kind == "add" and any(each in formula.args for each in formulas):
        return True
    return (
        not task.continues
        and formula.size < _LONG_FORMULA
        and any(_without_numbers(each) == _without_numbers(formula) != [] for each in formulas)
    )


def _is_written_anew(premise: Premise, attempt: Attempt) -> bool:
    """Whether a name gets a formula in the same letters and functions as before, with none worked out."""
    name, formula = attempt.written
    old, new = (
        families(each) | {node.value for node in each.walk() if node.kind == "call"}
        for each in (premise.right, formula)
    )
    is_announced = premise.reworded and not (premise.is_at_hand or attempt.task.continues)
    return is_announced and is_name_like(name) and premise.left == name and old == new


def _without_numbers(term: Node) -> list[Node]:
    """The factors of a term that hold letters."""
    if term.kind == "div" and not families(term.args[1]):
        return _without_numbers(term.args[0])
    return [factor for factor in (term.args if term.kind == "mul" else [term]) if families(factor)]


def _is_restated(premise: Premise, miss: NearMiss) -> bool:
    """Whether a long formula for one name is said to follow a second time, so that both should be alike.

    New words, as in "for fermions we get", may well announce a variant.
    """
    task, (name, formula) = miss.attempt.task, miss.mended
    if premise.standard or premise.declared:
        return True
    again = (
        miss.side == 1
        and is_name_like(name)
        and name == premise.left
        and premise.near
        and not (premise.same_display or premise.reworded)
    )
    return again and task.stance == "derived" and miss.edit.kind != "symbol" and formula.size >= _LONG_FORMULA


def _only_cancels(miss: NearMiss) -> bool:
    """Dividing an unknown out, striking it out or multiplying a term by 0 makes almost anything hold."""
    attempt, edit = miss.attempt, miss.edit
    if edit.kind not in ("factor", "exponent"):
        return False
    own = attempt.unmatched & attempt.atoms[miss.side]
    if own and edit.kind == "factor" and not families(attempt.written[1 - miss.side]):
        own |= families(attempt.written[miss.side])  # Against a number, any letter may be the unknown.
    if edit.kind == "factor" and edit.old in edit.new.args:
        factor = edit.new.args[edit.new.kind == "div"]
        return bool(families(factor) & own) or 0 in _largest(miss, (factor, factor))
    return is_zero(edit.new) or bool(families(edit.old) & own)


def _rests_on_zero(miss: NearMiss) -> bool:
    """Many edits make a side vanish. Against a written 0, only that of a term's sign says anything."""
    attempt = miss.attempt
    if any(map(is_zero, attempt.written)):
        within = node_at(miss.edit.original, miss.edit.path[:-1])
        return miss.edit.kind != "sign" or within.kind != "add"
    return 0 in _largest(miss, miss.mended) or (bool(attempt.rules) and 0 in _largest(miss, attempt.written))


def _largest(miss: NearMiss, sides: Sides) -> list[float]:
    """The size of each side over the samples, if they have values."""
    with suppress(NoValue):
        pairs = islice(miss.attempt.values(miss.sampling, sides), SAMPLES)
        return [max(map(magnitude, values)) for values in zip(*pairs, strict=True)]
    return []


def _outline(shapes: Shapes | None, node: Node) -> object:
    """The same for trees that differ only in the order and grouping of terms and factors.

    With `shapes`, the order of matrices counts.
    """
    if node.kind == "pow" and node.args[1].integer() == 2:
        return _outline(shapes, operation("mul", node.args[0], node.args[0]))
    parts = [_outline(shapes, arg) for arg in node.args]
    if (
        shapes is not None
        and node.kind == "mul"
        and sum(shape_of(arg, shapes) != NUMBER for arg in node.args) > 1
    ):
        return "ordered", tuple(parts)
    if node.kind in ("add", "mul"):
        flat = [each for part in parts for each in (part[1] if part[0] == node.kind else [part])]  # type: ignore[index]
        return node.kind, tuple(sorted(flat, key=repr))
    return node.kind + node.value, tuple(parts)
