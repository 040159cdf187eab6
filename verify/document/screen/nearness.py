"""Search the single edits of a failing step for one under which it holds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from derivata.verify.document.notation.shapes import shape_of
from derivata.verify.document.notation.terms import (
    families,
    free_atoms,
    is_atom,
    is_name_like,
    name_of,
    stem_of,
)
from derivata.verify.document.screen.attempts import Attempt, Sides
from derivata.verify.document.screen.calculus import NoValue, magnitude
from derivata.verify.document.screen.densities import is_probability
from derivata.verify.document.screen.evaluation import OutOfWork
from derivata.verify.document.screen.functions import is_array
from derivata.verify.document.screen.rounding import last_digit, rounded_sides
from derivata.verify.document.screen.sampling import Sampling
from derivata.verify.language.tree import Node, ReadingError, call, number
from derivata.verify.reading.latex.shapes import NUMBER
from derivata.verify.repair.edits import Edit, Kind, edits, node_at, number_paths, with_node, with_number
from derivata.verify.repair.splicing import Splice

_SCALAR_KINDS: tuple[Kind, ...] = ("sign", "exponent", "factor", "index", "function", "bracket", "symbol")
_WORK = 25_000  # Nodes evaluated over the edits of one side.
_MOST_MISSES = 4
_SECANT_STEPS = 6
_DEEPEST_FACTOR = 4


@dataclass(frozen=True)
class NearMiss:
    """An edit of side 0 or 1 under which an attempt holds."""

    attempt: Attempt
    sampling: Sampling
    side: int
    edit: Edit

    @property
    def mended(self) -> Sides:
        return with_side(self.attempt.written, self.side, self.edit.tree)


def with_side(sides: Sides, side: int, tree: Node) -> Sides:
    return (sides[0], tree) if side else (tree, sides[1])


def near_misses(attempt: Attempt, sampling: Sampling) -> Iterator[NearMiss]:
    """The right side is tried first, since a chain is written from left to right."""
    for side in (1, 0):
        if is_name_like(attempt.written[side]) and (side == 0 or not attempt.task.continues):
            continue
        attempt.allowance.left = _WORK
        found = (NearMiss(attempt, sampling, side, edit) for edit in _edits(attempt, sampling, side))
        with suppress(OutOfWork, ReadingError):
            yield from islice(filter(_holds, found), _MOST_MISSES)
    attempt.allowance.left = 4 * _WORK  # For whatever is asked of the misses.


def missing_transposes(attempt: Attempt) -> Iterator[NearMiss]:
    """For a step whose shapes do not fit. An author who writes no transposes may mean x y for x^T y."""
    if (
        not attempt.misshapen
        or len(attempt.rules) > 1
        or not any(node.is_call("transpose") for side in attempt.sides for node in side.walk())
    ):
        return
    attempt.allowance.left = _WORK
    with suppress(OutOfWork, ReadingError):
        for side in (1, 0):
            for edit in edits(attempt.written[side], kinds=("transpose",)):
                miss = NearMiss(attempt, attempt.samplings[-1], side, edit)
                shown = families(edit.old) <= attempt.atoms[1 - side] and not edit.old.is_call("diag")
                if edit.path and edit.new.size > edit.old.size and shown and _holds(miss):
                    yield miss


def _holds(miss: NearMiss) -> bool:
    attempt = miss.attempt
    if not _is_worth_trying(attempt, miss.edit):
        return False
    is_decimal = last_digit(attempt.written[miss.side]) is not None
    return bool(
        attempt.agrees(miss.sampling, miss.mended) or (is_decimal and rounded_sides(attempt, miss.mended))
    )


def _is_worth_trying(attempt: Attempt, edit: Edit) -> bool:
    """A factor goes missing from a term, not from deep within one."""
    if edit.kind == "factor" and edit.new.size > edit.old.size + 1:
        # Many premises are seldom all meant, and then some letter often makes up for them.
        is_number = any(arg.kind == "number" and arg is not edit.old for arg in edit.new.args)
        is_likely = is_number or (len(attempt.rules) <= 2 and _may_go_missing(edit, attempt))
        return len(edit.path) <= _DEEPEST_FACTOR and is_likely
    if edit.kind == "order":  # An inner product is not written for an outer one where both fit.
        return shape_of(edit.old, attempt.meaning.shapes) == shape_of(edit.new, attempt.meaning.shapes)
    if edit.kind == "symbol" and _swaps_random_variables(edit):
        return False
    if edit.kind == "index" and edit.new.args == edit.old.args[::-1] and edit.old.args:
        return not (attempt.task.usage.symmetric or is_probability(edit.old))
    if edit.kind == "symbol" and is_atom(edit.old) and is_atom(edit.new):
        shapes = attempt.meaning.shapes
        return shape_of(edit.old, shapes) == shape_of(edit.new, shapes) and _is_confusable(
            edit.old, edit.new, attempt
        )
    return edit.kind != "symbol" or edit.old.kind not in ("number", "constant")


def _may_go_missing(edit: Edit, attempt: Attempt) -> bool:
    """A matrix on one side only may well act as the identity there, and a whole side is no factor."""
    factor = edit.new.args[edit.new.kind == "div"]
    is_lone_matrix = factor.value in attempt.unmatched and shape_of(factor, attempt.meaning.shapes) != NUMBER
    return not is_lone_matrix and factor not in attempt.written


def _swaps_random_variables(edit: Edit) -> bool:
    """Within an expectation, X_1 and X may well have one law."""
    around = (node_at(edit.original, edit.path[:depth]) for depth in range(len(edit.path)))
    alike = is_atom(edit.old) and is_atom(edit.new) and name_of(edit.old) == name_of(edit.new)
    return alike and any(node.is_call("mean") for node in around)


def _is_confusable(old: Node, new: Node, attempt: Attempt) -> bool:
    """One letter is written for another that is in use, or with the wrong label or number.

    Anything else is how authors bring in an abbreviation or change a variable.
    """
    if old.value != new.value and sorted(old.value) == sorted(new.value):
        return False  # u_xy and u_yx are one.
    if old.value != new.value and old.args == new.args and _unstyled(old) == _unstyled(new):
        return False  # That is a slip of the pen, which no reader takes for another quantity.
    if (
        attempt.task.usage.quantum
        and name_of(old).removesuffix("_star") == name_of(new).removesuffix("_star")
        and old.args == new.args
    ):
        return False  # The star is a conjugate, which was read as a label.
    if stem_of(name_of(old)) == stem_of(name_of(new)):
        if any(arg.kind == "mul" and len(families(arg)) > 1 for arg in {*old.args} ^ {*new.args}):
            return False
        varying = [sum(arg.kind != "number" for arg in atom.args) for atom in (old, new)]
        return varying[0] == varying[1] or len(old.args) == len(new.args)
    if {old.value, new.value} <= attempt.meaning.indices and old.value in attempt.unmatched:
        return True
    written = sum(node == old for side in attempt.written for node in side.walk())
    return not old.args and not new.args and max(written, attempt.occurrences[old.value]) > 1


def _unstyled(atom: Node) -> list[str]:
    """Its name without its font, and without where its index stands."""
    return [part for part in name_of(atom).split("_") if part not in ("vec", "bold", "up")]


def _edits(attempt: Attempt, sampling: Sampling, side: int) -> Iterator[Edit]:
    tree, other = attempt.written[side], attempt.written[1 - side]
    atoms = [*free_atoms(other), *[atom for atom in attempt.free_atoms() if atom.value in attempt.unmatched]]
    has_matrices = any(shape_of(atom, attempt.meaning.shapes) != NUMBER for atom in attempt.free_atoms())
    yield from edits(
        tree, [_borrowed(atom) for atom in dict.fromkeys(atoms)], () if has_matrices else _SCALAR_KINDS
    )
    yield from _of_terms(tree, (), atoms)
    yield from _fitted(attempt, sampling, side)


def _borrowed(atom: Node) -> Node:
    """An atom of another text, which `slips` writes out anew."""
    return replace(atom, start=0, end=0)


def _of_terms(tree: Node, path: tuple[int, ...], atoms: list[Node]) -> Iterator[Edit]:
    """The edits that only a paper has: a prime more or less, and another name before the same arguments."""
    node = node_at(tree, path)
    changes = []
    if node.end and node.is_call("prime", "dotted"):
        changes.append((node.args[0], "a derivative too many"))
    elif node.end and is_atom(node) and any(each.is_call("prime") for each in tree.walk()):
        changes.append((call("prime", node, at=node.at), "a missing derivative"))
    if node.end and node.kind == "index":
        alike = {atom.value for atom in atoms if atom.value.partition("/")[2] == node.value.partition("/")[2]}
        changes += [
            (_borrowed(replace(node, value=name)), "another symbol") for name in sorted(alike - {node.value})
        ]
    for new, change in changes:
        yield Edit(
            tree,
            "symbol",
            change,
            path,
            node,
            new,
            Splice(node, "#0", "#0", [_borrowed(new)]),
        )
    for place in range(len(node.args)):
        yield from _of_terms(tree, (*path, place), atoms)


def _fitted(attempt: Attempt, sampling: Sampling, side: int) -> Iterator[Edit]:
    """Each number in turn, made whatever brings the sides together, if that is as simple as it was."""
    tree = attempt.written[side]
    for path in number_paths(tree):
        old = node_at(tree, path).value

        def gap(value: float, path: tuple[int, ...] = path) -> complex:
            sides = with_side(attempt.written, side, with_node(tree, path, number(repr(value))))
            left, right = next(attempt.values(sampling, sides))
            return complex((left - right).sum() if is_array(left - right) else left - right)

        with suppress(NoValue, ArithmeticError, StopIteration, ValueError):
            points = [float(old), float(old) * 0.9 + 0.01]
            gaps = [gap(point) for point in points]
            while len(points) < 2 + _SECANT_STEPS and magnitude(gaps[-1]) > 1e-9 * magnitude(gaps[0]):
                points.append(
                    (points[-1] - gaps[-1] * (points[-1] - points[-2]) / (gaps[-1] - gaps[-2])).real
                )
                gaps.append(gap(points[-1]))
            value = Fraction(f"{points[-1]:.{len(old.partition('.')[2])}f}")
            if value > 0 and value != Fraction(old):
                yield with_number(tree, path, value)
