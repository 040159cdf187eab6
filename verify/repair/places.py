"""The places of a formula at which it may be edited."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derivata.verify.language.tree import Node, operation
from derivata.verify.repair.splicing import Splice

Path = tuple[int, ...]
Change = tuple[Node, str, Splice]  # What takes a node's place, the change in words, and how to write it.
_RANGED = ("Sum", "Product", "Integral")


@dataclass(frozen=True)
class Place:
    """A node with what surrounds it."""

    node: Node
    parent: Node | None
    path: Path
    counts: bool  # It is, or is within, an index or a limit of a sum.
    names: Sequence[Node]  # What may be put in.

    @property
    def is_term(self) -> bool:
        """Whether a sign or a factor before it would be written without brackets."""
        return self.parent is None or self.parent.kind != "mul"

    @property
    def is_exponent(self) -> bool:
        return self.parent is not None and self.parent.kind == "pow" and self.path[-1] == 1


def is_name(node: Node) -> bool:
    return node.kind in ("name", "symbol", "index") or node == Node("constant", "pi")


def places_in(
    node: Node, parent: Node | None, path: Path, counts: bool, names: Sequence[Node]
) -> Iterator[Place]:
    if node.kind not in ("tuple", "chain", "string") and node.end:
        yield Place(node, parent, path, counts, names)
    for place, arg in enumerate(node.args):
        is_span = node.kind == "tuple" and parent is not None and parent.is_call(*_RANGED, "Derivative")
        binds = node.is_call(*_RANGED, "Limit", "Subs") and place == 1 and arg.kind != "tuple"
        binds = binds or (node.is_call("grad", "hessian", "Primed") and place == 0 and not arg.args)
        if not binds and not (is_span and place == 0 and not parent.is_call("Derivative")):  # type: ignore[union-attr]
            inner = counts or node.kind == "index" or (is_span and not parent.is_call("Integral"))  # type: ignore[union-attr]
            yield from places_in(arg, node, (*path, place), inner, names)


def product_splice(node: Node, factors: Sequence[Node]) -> Splice:
    slots = [
        f"(#{place})" if each.kind in ("add", "neg") else f"#{place}" for place, each in enumerate(factors)
    ]
    return (
        Splice(node, "*".join(slots), " ".join(slots), factors)
        if len(factors) < 7
        else Splice(node, "#0", "#0", [operation("mul", *factors)])
    )
