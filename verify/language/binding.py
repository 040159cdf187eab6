"""Which names of a resolved tree are bound, and which are free."""

from collections.abc import Container, Iterator
from itertools import count

from derivata.verify.language.tree import Node
from derivata.verify.language.vocabulary import RANGED

NAMED = ("symbol", "index", "apply")  # The kinds of node whose value is a name of the user's.


def free_nodes(tree: Node, opaque: Container[str] = ()) -> Iterator[Node]:
    """Each use of a name that nothing in the tree binds, and each call in `opaque`, which is not entered."""
    pending: list[tuple[Node, frozenset[str]]] = [(tree, frozenset())]
    while pending:
        node, bound = pending.pop()
        if node.kind == "call" and node.value in opaque:
            yield node
            continue
        if node.kind in NAMED and node.value not in bound:
            yield node
        if node.is_call(*RANGED):
            for span in reversed(node.args[1:]):
                pending += [(end, bound) for end in span.args[1:]]
                bound |= {span.args[0].value}
            pending.append((node.args[0], bound))
        elif node.is_call("Limit", "Subs"):
            pending += [(node.args[2], bound), (node.args[0], bound | {node.args[1].value})]
        else:
            pending += [(arg, bound) for arg in reversed(node.args)]


def free_names(tree: Node) -> set[str]:
    return {node.value for node in free_nodes(tree)}


def names_in(tree: Node) -> set[str]:
    """Every name of a tree, resolved or not, bound or free."""
    return {node.value for node in tree.walk() if node.kind in NAMED or node.kind == "name"}


def index_names(tree: Node) -> set[str]:
    """The names that stand within an index."""
    indices = [node.args for node in tree.walk() if node.kind == "index"]
    indices += [node.args[1:] for node in tree.walk() if node.is_call("Entry")]
    return {name for each in indices for index in each for name in names_in(index)}


def fresh_name(stem: str, *taken: Container[str]) -> str:
    names = (f"{stem}_{place}" if place else stem for place in count())
    return next(name for name in names if not any(name in each for each in taken))


def replaced(tree: Node, old: Node, new: Node) -> Node:
    """The tree with `new` wherever `old` stood, whatever binds it."""
    if tree == old:
        return new
    return tree.with_args(*[replaced(arg, old, new) for arg in tree.args]) if tree.args else tree
