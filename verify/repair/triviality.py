"""Whether a variant holds only because it no longer says anything."""

from collections import Counter
from collections.abc import Hashable

from derivata.verify.language.tree import Node


def is_trivial(variant: Node, original: Node, commutes: bool) -> bool:
    """Its sides are written alike, up to order, or a part of it now cancels itself."""
    left, right = (_normal(side, commutes) for side in variant.args[:2])
    return left == right or _cancellations(variant, commutes) > _cancellations(original, commutes)


def _normal(node: Node, commutes: bool) -> Hashable:
    if node.kind == "neg" and node.args[0].kind == "neg":
        return _normal(node.args[0].args[0], commutes)
    if node.kind not in ("add", "mul"):
        kind = "name" if node.kind == "symbol" else node.kind
        return kind, node.value, tuple(_normal(arg, commutes) for arg in node.args)
    items = [_normal(each, commutes) for each in _flattened(node)]
    return node.kind, frozenset(Counter(items).items()) if commutes or node.kind == "add" else tuple(items)


def _flattened(node: Node) -> list[Node]:
    return [each for arg in node.args for each in (_flattened(arg) if arg.kind == node.kind else [arg])]


def _cancellations(tree: Node, commutes: bool) -> int:
    count = 0
    for node in tree.walk():
        if node.kind == "add":
            terms = _flattened(node)
            taken = {_normal(term.args[0], commutes) for term in terms if term.kind == "neg"}
            count += sum(_normal(term, commutes) in taken for term in terms)
        elif node.kind in ("mul", "div", "pow") or node.is_call("Sum", "Product"):
            count += sum(arg.integer() == 0 for arg in node.args)
            count += node.kind == "div" and _normal(node.args[0], commutes) == _normal(node.args[1], commutes)
    return count
