"""What the atoms of a step vary with, where the notation does not say."""

from collections.abc import Iterable, Sequence

from derivata.verify.document.notation.terms import arguments_of, families, free_atoms, is_atom, name_of
from derivata.verify.language.tree import Node


def dependence(derivatives: Iterable[tuple[Node, Node]]) -> dict[str, tuple[Node, ...]]:
    """The variables of each family that is differentiated but is not written with them.

    Nobody differentiates a constant, so something in each body varies. The smallest bodies say best what.
    """
    found: dict[str, dict[Node, None]] = {}
    for body, variable in sorted(derivatives, key=lambda pair: pair[0].size):
        atoms, letter = list(free_atoms(body)), name_of(variable).split("_")[0]
        varying = [
            atom for atom in atoms if letter in name_of(atom).split("_")[1:] and variable.kind == "symbol"
        ]
        shown = any(
            name_of(atom).split("_")[0] == letter or variable in found.get(atom.value, ()) for atom in atoms
        )
        if not (varying or shown):
            inner = {atom for each in atoms for arg in each.args for atom in free_atoms(arg)}
            outer = [atom for atom in atoms if atom not in inner]
            varying = [atom for atom in outer if arguments_of(atom)] or outer
        for atom in varying:
            found.setdefault(atom.value, {})[variable] = None
    return {family: tuple(sorted(variables, key=repr)) for family, variables in found.items()}


def random_families(sides: Sequence[Node], indices: frozenset[str]) -> frozenset[str]:
    """What stands only inside expectations is taken to be random, and the rest to be constant."""
    constant = {name for side in sides for name in _outside(side)} | indices
    insides = [families(node.args[0]) for side in sides for node in side.walk() if node.is_call("mean")]
    return frozenset(name for inside in insides for name in inside - constant or inside - indices)


def _outside(node: Node) -> list[str]:
    parts = node.args[1:2] if node.is_call("mean") else node.args
    return [node.value] * is_atom(node) + [name for part in parts for name in _outside(part)]
