"""Changes to a bracket, a function, a transpose, the order of factors or a symbol."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derivata.verify.language.tree import Node, call, operation
from derivata.verify.repair.places import Change, Place, is_name, product_splice
from derivata.verify.repair.splicing import Splice

_PAIRS: tuple[str, ...] = (
    "sin cos",
    "sinh cosh",
    "sin sinh",
    "cos cosh",
    "tan cot",
    "tan tanh",
    "Max Min",
    "floor ceiling",
)
_PAIRS += ("erf erfc", "re im", "det trace", "Sum Product")
_LATEX_NAMES = {"Max": "max", "Min": "min", "re": "Re", "im": "Im", "Sum": "sum", "Product": "prod"}


def bracket_changes(place: Place) -> Iterator[Change]:
    node = place.node
    inside = node.args[-1] if node.kind in ("neg", "mul") else None
    if inside is not None and inside.kind == "add" and len(inside.args) == 2:
        first, second = inside.args
        sign, rest = ("-", second.args[0]) if second.kind == "neg" else ("+", second)
        new = operation("add", node.with_args(*node.args[:-1], first), second)
        lead = "-" if node.kind == "neg" else "#2*"
        parts = [
            first,
            rest,
            *(
                []
                if node.kind == "neg"
                else [replace(operation("mul", *node.args[:-1]), start=node.start, end=node.args[-2].end)]
            ),
        ]
        yield (
            new,
            "a bracket too many",
            Splice(node, f"{lead}#0 {sign} #1", f"{lead.replace('*', ' ')}#0 {sign} #1", parts),
        )
    if node.kind == "add" and len(node.args) == 2 and node.args[0].kind == "mul" and node.args[1].end:
        (product, second), last = node.args, node.args[0].args[-1]
        sign, rest = ("-", second.args[0]) if second.kind == "neg" else ("+", second)
        new = product.with_args(*product.args[:-1], operation("add", last, second))
        splice = product_splice(node, [*product.args[:-1], Node("string", "@")])
        slot, count = f"#{len(product.args) - 1}", len(product.args)
        plain, latex = (
            text.replace(slot, f"({slot} {sign} #{count})") for text in (splice.plain, splice.latex)
        )
        yield new, "a missing bracket", Splice(node, plain, latex, [*product.args, rest])


def function_changes(place: Place) -> Iterator[Change]:
    node = place.node
    if node.kind != "call":
        return
    for one, other in (order for pair in _PAIRS for order in (pair.split(), pair.split()[::-1])):
        if node.value == one:
            head = replace(node, start=node.at, end=node.at + len(one))
            yield (
                replace(node, value=other),
                f"{other} for {one}",
                _Renaming(head, other, "\\" + _LATEX_NAMES.get(other, other), one=one),
            )


@dataclass(frozen=True)
class _Renaming(Splice):
    """The name of a function, which LaTeX spells in its own way."""

    one: str = ""

    def texts(self, text: str, is_latex: bool) -> Iterator[str]:
        old = "\\" + _LATEX_NAMES.get(self.one, self.one) if is_latex else self.one
        if text.startswith(old, self.node.start):
            yield (
                text[: self.node.start]
                + (self.latex if is_latex else self.plain)
                + text[self.node.start + len(old) :]
            )


def transpose_changes(place: Place) -> Iterator[Change]:
    node = place.node
    if node.is_call("transpose"):
        yield node.args[0], "a transpose too many", Splice(node, "#0", "#0", node.args)
    elif (
        not place.counts
        and node.kind not in ("number", "neg")
        and not (place.parent and place.parent.is_call("transpose"))
    ):
        yield (
            call("transpose", node, at=node.at),
            "a missing transpose",
            Splice(node, "#0.T", r"#0^\top", [node]),
        )


def order_changes(place: Place) -> Iterator[Change]:
    node = place.node
    for first in range(len(node.args) - 1) if node.kind == "mul" else ():
        args = [*node.args[:first], node.args[first + 1], node.args[first], *node.args[first + 2 :]]
        if "number" not in (args[first].kind, args[first + 1].kind):
            yield node.with_args(*args), "the order of two factors", product_splice(node, args)


def symbol_changes(place: Place) -> Iterator[Change]:
    node = place.node
    if not (is_name(node) or (node.kind == "number" and (place.counts or place.is_exponent))):
        return
    for other in place.names:
        alike = other.kind != "index" or (node.kind != "number" and not place.counts)
        if alike and other != node:
            yield other, "another symbol", Splice(node, "#0", "#0", [other])
