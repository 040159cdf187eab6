"""Which trees cannot be complex."""

from collections.abc import Mapping

from derivata.derivations.domain import Domain
from derivata.verify.language.tree import Node

_KEEP_REAL = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "floor", "ceiling", "real_root")


def is_real(node: Node, domains: Mapping[str, Domain]) -> bool:
    """Whether a tree is real by its form alone."""
    if node.kind == "symbol":
        return node.value not in domains or domains[node.value].kind != "complex"
    if node.kind == "constant":
        return node.value not in ("I", "zoo")
    if node.is_call("Abs", "re", "im") or (node.is_call("sqrt") and node.args[0].kind == "number"):
        return True
    if node.kind == "pow":
        return is_real(node.args[0], domains) and node.args[1].integer() is not None
    if node.is_call("real_root") and not (node.args[1].integer() or 0) % 2:
        return False
    is_arithmetic = node.kind in ("number", "add", "neg", "mul", "div") or node.is_call(*_KEEP_REAL)
    return is_arithmetic and all(is_real(arg, domains) for arg in node.args)
