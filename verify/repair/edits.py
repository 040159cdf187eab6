"""The single small edits of a formula: the ways in which a slip differs from what was meant.

It works on unresolved trees, so it serves both notations. An edited tree shares with the original every
subtree that the edit leaves alone.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from derivata.verify.language.tree import Node
from derivata.verify.repair.numeric_changes import (
    exponent_changes,
    factor_changes,
    index_changes,
    renumbered,
    sign_changes,
)
from derivata.verify.repair.places import Change, Path, Place, is_name, places_in
from derivata.verify.repair.splicing import Splice
from derivata.verify.repair.structural_changes import (
    bracket_changes,
    function_changes,
    order_changes,
    symbol_changes,
    transpose_changes,
)

Kind = Literal["sign", "factor", "exponent", "index", "bracket", "function", "transpose", "order", "symbol"]


@dataclass(frozen=True)
class Edit:
    """`old`, at `path`, became `new`. `texts` writes that into the user's text."""

    original: Node
    kind: Kind
    change: str
    path: Path
    old: Node
    new: Node
    splice: Splice

    @cached_property
    def tree(self) -> Node:
        return with_node(self.original, self.path, self.new)

    def texts(self, text: str, is_latex: bool) -> Iterator[str]:
        return self.splice.texts(text, is_latex)


def edits(tree: Node, extra: Sequence[Node] = (), kinds: Sequence[Kind] = ()) -> Iterator[Edit]:
    """The likeliest kinds come first. `extra` are names from outside the tree that may be put in."""
    own = [node for node in tree.walk() if is_name(node) and node.end]
    places = list(places_in(tree, None, (), False, list(dict.fromkeys([*own, *extra]))))
    for kind, changes in _CHANGES.items():
        for place in places if not kinds or kind in kinds else ():
            for new, change, splice in changes(place):
                yield Edit(tree, kind, change, place.path, place.node, new, splice)


def with_number(tree: Node, path: Path, value: Fraction) -> Edit:
    """The edit that makes the number at a path another one, as when that has been fitted."""
    old = node_at(tree, path)
    new, change, splice = renumbered(old, value)
    return Edit(tree, "factor", change, path, old, new, splice)


def node_at(tree: Node, path: Path) -> Node:
    return node_at(tree.args[path[0]], path[1:]) if path else tree


def with_node(tree: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    args, place = tree.args, path[0]
    return tree.with_args(*args[:place], with_node(args[place], path[1:], new), *args[place + 1 :])


def number_paths(tree: Node) -> Iterator[Path]:
    return (
        place.path
        for place in places_in(tree, None, (), False, ())
        if place.node.kind == "number" and not place.counts
    )


_CHANGES: dict[Kind, Callable[[Place], Iterator[Change]]] = {
    "sign": sign_changes,
    "exponent": exponent_changes,
    "factor": factor_changes,
    "index": index_changes,
    "function": function_changes,
    "transpose": transpose_changes,
    "order": order_changes,
    "bracket": bracket_changes,
    "symbol": symbol_changes,
}
