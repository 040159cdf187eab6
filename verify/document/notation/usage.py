"""How a stretch of a document uses its letters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from derivata.verify.document.notation.shapes import known_shape, shape_of
from derivata.verify.document.notation.terms import (
    SET,
    arguments_of,
    free_atoms,
    indices_of,
    is_atom,
    name_of,
    variable_of,
)
from derivata.verify.language.tree import Node
from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER, Shape

COUNTS = frozenset("NT")  # Capitals that are seldom matrices.
INDEX_LETTERS = frozenset("ijklmntNTKM")
_GREEK_INDICES = frozenset(("alpha", "beta", "gamma", "mu", "nu"))


@dataclass
class Usage:
    functions: set[str] = field(default_factory=set)  # Names that are plainly applied, as in f(x) or p(a, b).
    index_letters: set[str] = field(default_factory=lambda: set(INDEX_LETTERS))
    shapes: dict[str, Shape] = field(default_factory=dict)
    matrices: set[str] = field(default_factory=set)  # Those that this very section says are matrices.
    marked: set[str] = field(default_factory=set)  # Names whose prime makes another variable, as in p(s'|s).
    iterated: set[str] = field(default_factory=set)  # Names whose superscript counts, as in x^{k+1} = ...
    differentiates: bool = False
    primes_transpose: bool = False
    symmetric: bool = False  # The prose speaks of symmetric matrices.
    kinds: frozenset[str] = frozenset()  # The special numbers and matrices that it speaks of.
    quantum: bool = False  # Operators are about, so that [A, B] is a commutator.

    def learn(self, tree: Node) -> None:
        for node in tree.walk():
            if node.kind == "index":
                self._learn_term(node)
            elif node.is_call("Sum", "Product") or (
                node.is_call("MaxOver", "MinOver") and node.args[2].value == SET
            ):
                self._learn_indices(node)
            elif (node.is_call("prime") and not is_atom(node.args[0])) or node.is_call("Derivative"):
                self.differentiates = True
        for atom, shape in evident_shapes(tree, self.shapes):
            self.shapes.setdefault(atom.value, shape)

    def _learn_term(self, node: Node) -> None:
        arguments = arguments_of(node)
        if len(arguments) > 1 or (arguments and (is_atom(arguments[0]) or arguments[0].integer() == 0)):
            self.functions.add(name_of(node))
        if len(arguments) > 1 or indices_of(node):
            primed = [arg.args[0] for arg in node.args if arg.is_call("prime")]
            self.marked |= {name_of(atom) for atom in primed if is_atom(atom)}
        for index in indices_of(node):
            if index.kind == "add":
                self.index_letters |= {atom.value for atom in free_atoms(index)}

    def _learn_indices(self, binder: Node) -> None:
        name, span = variable_of(binder).value, binder.args[1]
        if name.endswith("_prime"):
            self.marked.add(name.removesuffix("_prime"))
        elif name not in "xyz":
            self.index_letters |= _GREEK_INDICES | {name} if name in _GREEK_INDICES else {name}
        if span.kind == "tuple" and span.args[-1].kind == "symbol":
            self.index_letters.add(span.args[-1].value)


def usual_shape(atom: Node) -> Shape:
    """Of something that is not a number: capitals are matrices, and small letters vectors."""
    return MATRIX if re.match("[A-Z]", atom.value) else COLUMN


def evident_shapes(tree: Node, known: dict[str, Shape]) -> Iterable[tuple[Node, Shape]]:
    """Atoms that the notation itself shows to be vectors or matrices."""
    for node in tree.walk():
        if node.is_call("transpose", "adjoint", "norm", "dot", "cross", "kron", "hadamard_product"):
            operands = node.args[:1] if node.value == "norm" else node.args
            atoms = [atom for arg in operands for atom in carriers(arg, known)]
            yield from (
                (atom, COLUMN if node.is_call("dot", "cross") else usual_shape(atom)) for atom in atoms
            )
        elif node.is_call("det", "trace", "rank"):
            yield from (
                (atom, MATRIX) for atom in carriers(node.args[0], known) if usual_shape(atom) == MATRIX
            )
        elif node.kind == "mul":
            yield from ((atom, MATRIX) for atom in (*_between(node.args, known), *_inverted(node, known)))
        elif node.kind == "add":
            yield from ((atom, MATRIX) for atom in _commuted(node, known))


def _may_be_matrix(node: Node, known: dict[str, Shape]) -> bool:
    """A capital, with any indices, that is not known to be anything else."""
    is_capital = is_atom(node) and usual_shape(node) == MATRIX and name_of(node) not in COUNTS
    return is_capital and not arguments_of(node) and known_shape(node, known) in (None, MATRIX)


def _inverted(product: Node, known: dict[str, Shape]) -> list[Node]:
    """Nobody writes U^-1 L^-1, or V D V^-1, of numbers."""
    inverses = [
        each.args[0]
        for each in product.args
        if each.kind == "pow" and each.end and each.args[1].integer() == -1
    ]
    inverses = [each for each in inverses if _may_be_matrix(each, known)]
    if len(inverses) < 2 and not (inverses and inverses[0] in product.args and len(product.args) > 2):
        return []
    bases = [each.args[0] if each.kind == "pow" else each for each in product.args]
    return [each for each in bases if _may_be_matrix(each, known)]


def _commuted(total: Node, known: dict[str, Shape]) -> list[Node]:
    """Nor A B - B A."""
    taken = {each.args[0].args for each in total.args if each.kind == "neg" and each.args[0].kind == "mul"}
    pairs = [each.args for each in total.args if each.kind == "mul" and len(each.args) == 2]
    return [
        atom
        for pair in pairs
        if pair[0] != pair[1] and pair[::-1] in taken and all(_may_be_matrix(each, known) for each in pair)
        for atom in pair
    ]


def carriers(node: Node, known: dict[str, Shape]) -> list[Node]:
    """The atoms of unknown shape that must be vectors or matrices if the tree is one."""
    if is_atom(node):
        return [node] if known_shape(node, known) is None else []
    if node.kind == "add":
        return [atom for arg in node.args for atom in carriers(arg, known)]
    if node.kind == "mul":
        if shape_of(node, known) != NUMBER or any(shape_of(arg, known) != NUMBER for arg in node.args):
            return []
        return next((found for arg in reversed(node.args) if (found := carriers(arg, known))), [])
    if node.kind in ("neg", "div") or node.is_call("Sum", "mean", "prime", "Integral", "Limit", "transpose"):
        return carriers(node.args[0], known)
    inverse = node.kind == "pow" and node.args[1].integer() == -1
    return [atom for atom in carriers(node.args[0], known) if usual_shape(atom) == MATRIX] if inverse else []


def _between(factors: tuple[Node, ...], known: dict[str, Shape]) -> Iterable[Node]:
    """Numbers are written before matrices, so a capital that follows a transpose is a matrix."""
    after = False
    for factor in factors:
        base = factor.args[0] if factor.kind == "pow" else factor
        if after and is_atom(base) and known_shape(base, known) is None and usual_shape(base) == MATRIX:
            yield base
        after = base.is_call("transpose") or (after and is_atom(base) and usual_shape(base) == MATRIX)
