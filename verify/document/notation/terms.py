"""Opaque terms, and the operations on the trees of a paper.

A term is an `index` node: a name with indices and arguments, which stands for an unspecified function of
them. Beside the calls of the claim language, a tree may hold these, which `screen.interpretation` explains:

    prime(f), dotted(f)       a derivative by a variable that is not written
    mean(f, weight, x, ...)   an expectation; the weight is a term that names its law and conditions
    Sum(f, i), Product(f, i), Integral(f, x)     with no range
    MaxOver(f, x, set), MinOver(f, x, set)       the set is a symbol that is named after what is written
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from derivata.verify.language.tree import Node

BINDERS = ("Sum", "Product", "Integral", "Limit", "Subs", "MaxOver", "MinOver")
OPAQUE = "?"  # In the form of a term, it opens an argument that is no number, such as an event.
SET = "members_"  # Opens the name of a set.
_FONTS = ("vec", "bold", "cal", "bb")


def term(
    name: str, indices: Sequence[Node], arguments: Sequence[Node] = (), form: str = "", at: int = 0
) -> Node:
    """`form` tells p(x|y) from p(x, y). With nothing to depend on, a term is a symbol."""
    if not indices and not arguments:
        return Node("symbol", name, at=at)
    return Node("index", f"{name}/{len(indices)}/{form or ',' * len(arguments)}", (*indices, *arguments), at)


def is_atom(node: Node) -> bool:
    return node.kind in ("symbol", "index")


def is_name_like(node: Node) -> bool:
    """Whether a side only names a quantity, as y, f(x) and y' do, so that an equation may define it."""
    if node.is_call("prime", "dotted", "Derivative", "Subs", "log", "mean", "transpose"):
        return is_name_like(node.args[0])
    return is_atom(node)


def name_of(atom: Node) -> str:
    return atom.value.partition("/")[0]


def indices_of(atom: Node) -> tuple[Node, ...]:
    return atom.args[: int(atom.value.split("/")[1])] if atom.kind == "index" else ()


def arguments_of(atom: Node) -> tuple[Node, ...]:
    return atom.args[len(indices_of(atom)) :]


def stem_of(name: str) -> str:
    """The letter with its font, which its accents and labels leave of the same kind."""
    letter, *marks = name.split("_")
    return f"{letter}_{marks[0]}" if marks and marks[0] in _FONTS else letter


def is_zero(node: Node) -> bool:
    """Whether a side is written as 0, or as a matrix of zeros."""
    return node.integer() == 0 or (
        (node.kind == "tuple" or node.is_call("Matrix")) and all(map(is_zero, node.args))
    )


def is_bold(atom: Node) -> bool:
    return stem_of(name_of(atom)).endswith(("_vec", "_bold"))


def symbol(name: str) -> Node:
    return Node("symbol", name)


def variable_of(binder: Node) -> Node:
    span = binder.args[1]
    return span.args[0] if span.kind == "tuple" else span


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with each argument changed. It is the same object if none of them is."""
    args = tuple(map(change, node.args))
    return node if all(map(operator.is_, args, node.args)) else node.with_args(*args)


def replaced(node: Node, old: Node, new: Node) -> Node:
    """The tree with `new` wherever `old` is free."""
    if node.size == old.size and node == old:
        return new
    if node.size <= old.size:
        return node
    if node.is_call(*BINDERS) and variable_of(node) == old:
        span = node.args[1]
        ends = (
            replace(span, args=(old, *[replaced(end, old, new) for end in span.args[1:]]))
            if span.kind == "tuple"
            else span
        )
        return replace(node, args=(node.args[0], ends, *[replaced(arg, old, new) for arg in node.args[2:]]))
    return rebuilt(node, lambda arg: replaced(arg, old, new))


def free_atoms(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Node]:
    """Every term, and every symbol that no operator binds."""
    if is_atom(node) and node.value not in bound:
        yield node
    if node.is_call(*BINDERS):
        yield from free_atoms(node.args[0], bound | {variable_of(node).value})
        rest = (*node.args[1].args[1:], *node.args[2:]) if node.args[1].kind == "tuple" else node.args[2:]
    else:
        rest = node.args
    for arg in rest:
        yield from free_atoms(arg, bound)


def families(*trees: Node) -> frozenset[str]:
    """The symbols and the kinds of term that are free in some trees."""
    return frozenset(atom.value for tree in trees for atom in free_atoms(tree))
