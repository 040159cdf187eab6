"""The single small edits of a formula: the ways in which a slip differs from what was meant.

It works on unresolved trees, so it serves both notations. An edited tree shares with the original every
subtree that the edit leaves alone.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from derivata.verify.language.tree import Node, call, number, operation
from derivata.verify.repair.splicing import Splice

Kind = Literal["sign", "factor", "exponent", "index", "bracket", "function", "transpose", "order", "symbol"]
Path = tuple[int, ...]
Change = tuple[Node, str, Splice]  # What takes a node's place, the change in words, and how to write it.

ONE, TWO = number(1), number(2)
_MINUS_ONE = operation("neg", ONE)
_RANGED = ("Sum", "Product", "Integral")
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


@dataclass(frozen=True)
class _Place:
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


def edits(tree: Node, extra: Sequence[Node] = (), kinds: Sequence[Kind] = ()) -> Iterator[Edit]:
    """The likeliest kinds come first. `extra` are names from outside the tree that may be put in."""
    own = [node for node in tree.walk() if _is_name(node) and node.end]
    places = list(_places(tree, None, (), False, list(dict.fromkeys([*own, *extra]))))
    for kind, changes in _CHANGES.items():
        for place in places if not kinds or kind in kinds else ():
            for new, change, splice in changes(place):
                yield Edit(tree, kind, change, place.path, place.node, new, splice)


def with_number(tree: Node, path: Path, value: Fraction) -> Edit:
    """The edit that makes the number at a path another one, as when that has been fitted."""
    old = node_at(tree, path)
    new, change, splice = _renumbered(old, value)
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
        for place in _places(tree, None, (), False, ())
        if place.node.kind == "number" and not place.counts
    )


def _is_name(node: Node) -> bool:
    return node.kind in ("name", "symbol", "index") or node == Node("constant", "pi")


def _places(
    node: Node, parent: Node | None, path: Path, counts: bool, names: Sequence[Node]
) -> Iterator[_Place]:
    if node.kind not in ("tuple", "chain", "string") and node.end:
        yield _Place(node, parent, path, counts, names)
    for place, arg in enumerate(node.args):
        is_span = node.kind == "tuple" and parent is not None and parent.is_call(*_RANGED, "Derivative")
        binds = node.is_call(*_RANGED, "Limit", "Subs") and place == 1 and arg.kind != "tuple"
        if not binds and not (is_span and place == 0 and not parent.is_call("Derivative")):  # type: ignore[union-attr]
            inner = counts or node.kind == "index" or (is_span and not parent.is_call("Integral"))  # type: ignore[union-attr]
            yield from _places(arg, node, (*path, place), inner, names)


def _signs(place: _Place) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if place.is_exponent and node == _MINUS_ONE:
        return  # That is a power too many.
    if node.kind == "neg":
        yield node.args[0], "the sign", Splice(node, "+ #0", "+ #0", node.args)
    elif (
        place.is_term
        and not (parent and parent.kind in ("neg", "div"))
        and node.kind != "add"
        and not (place.counts and parent and parent.kind != "add")
    ):
        yield operation("neg", node), "the sign", Splice(node, "- #0", "- #0", [node])
    elif node.kind == "add":
        yield operation("neg", node), "the sign", Splice(node, "-(#0)", "-(#0)", [node])


def _renumbered(node: Node, value: Fraction) -> Change:
    decimal = "." in node.value and 10**12 % value.denominator == 0
    if value.denominator == 1 or decimal:
        text = str(value) if value.denominator == 1 else f"{float(value):.12f}".rstrip("0")
        return number(text), f"{text} for {node.value}", Splice(node, text, text)
    new = operation("div", number(value.numerator), number(value.denominator))
    return (
        new,
        f"{value} for {node.value}",
        Splice(node, str(value), rf"\frac{{{value.numerator}}}{{{value.denominator}}}"),
    )


def _nearby_numbers(node: Node) -> Iterator[Change]:
    value = Fraction(node.value) if node.value.isdigit() else None
    for other in dict.fromkeys(
        [value + 1, value - 1, 2 * value, value / 2, value**2] if value is not None else []
    ):
        if other != value and other >= 0 and other.denominator == 1:
            yield _renumbered(node, other)


def _factors(place: _Place) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if place.counts or place.is_exponent:
        return
    if node.kind == "number":
        yield from _nearby_numbers(node)
    if node.kind == "mul":
        for gone, factor in enumerate(node.args):
            if factor.size <= 3:
                rest = [*node.args[:gone], *node.args[gone + 1 :]]
                yield operation("mul", *rest), "a factor too many", _product(node, rest)
    elif node.kind == "div" and node.args[1].size <= 3:
        yield node.args[0], "a divisor too many", Splice(node, "#0", "#0", node.args[:1])
    if place.is_term and node.kind != "neg" and not (parent and parent.kind == "pow"):
        for factor in (TWO, *[name for name in place.names if name.kind != "index"]):
            change = "a missing factor" + " of 2" * (factor is TWO)
            yield (
                operation("mul", factor, node),
                change,
                Splice(node, "#0*#1", r"#0 \cdot #1" if node.kind == "number" else "#0 #1", [factor, node]),
            )
            if not (parent and parent.kind == "div"):
                change = "a missing divisor" + " of 2" * (factor is TWO)
                yield (
                    operation("div", node, factor),
                    change,
                    Splice(node, "#0/#1", r"\frac{#0}{#1}", [node, factor]),
                )


def _product(node: Node, factors: Sequence[Node]) -> Splice:
    slots = [
        f"(#{place})" if each.kind in ("add", "neg") else f"#{place}" for place, each in enumerate(factors)
    ]
    return (
        Splice(node, "*".join(slots), " ".join(slots), factors)
        if len(factors) < 7
        else Splice(node, "#0", "#0", [operation("mul", *factors)])
    )


def _shifted(node: Node, what: str) -> Iterator[Change]:
    """One more and one less."""
    if node.kind == "number":
        yield from (
            _renumbered(node, Fraction(int(node.value) + step))
            for step in (1, -1)
            if node.value.isdigit() and int(node.value) + step >= 0
        )
        return
    last = node.args[-1].integer() if node.kind == "add" else None
    if last is None:
        yield operation("add", node, ONE), f"{what} one higher", Splice(node, "#0 + 1", "#0+1", [node])
        yield operation("add", node, _MINUS_ONE), f"{what} one lower", Splice(node, "#0 - 1", "#0-1", [node])
        return
    stem = (
        replace(operation("add", *node.args[:-1]), start=node.start, end=node.args[-2].end)
        if len(node.args) > 2
        else node.args[0]
    )
    for new in (last + 1, last - 1):
        tail = f" {'+' if new > 0 else '-'} {abs(new)}" * bool(new)
        offset = number(new) if new > 0 else operation("neg", number(-new))
        change = f"{what} one {'higher' if new > last else 'lower'}"
        yield (
            operation("add", stem, offset) if new else stem,
            change,
            Splice(node, "#0" + tail, "#0" + tail.replace(" ", ""), [stem]),
        )


def _exponents(place: _Place) -> Iterator[Change]:
    node = place.node
    if place.is_exponent:
        yield from _shifted(node, "the exponent")
        if node.kind == "div" and node.args[1] == TWO:
            yield node.args[0], "twice the exponent", Splice(node, "#0", "#0", node.args[:1])
        else:
            yield operation("mul", TWO, node), "twice the exponent", Splice(node, "2*#0", "2 #0", [node])
            yield operation("div", node, TWO), "half the exponent", Splice(node, "#0/2", "#0/2", [node])
    elif node.kind == "pow" or node.is_call("sqrt", "inv"):
        change = {"sqrt": "a square root too many", "inv": "an inverse too many"}.get(
            node.value, "a power too many"
        )
        yield node.args[0], change, Splice(node, "#0", "#0", node.args[:1])
    elif (
        not place.counts
        and node.kind != "neg"
        and node != ONE
        and not (place.parent and place.parent.kind == "pow")
    ):
        yield operation("pow", node, TWO), "a missing square", Splice(node, "#0**2", "#0^2", [node])
        yield (
            operation("pow", node, _MINUS_ONE),
            "a missing inverse",
            Splice(node, "#0**-1", "#0^{-1}", [node]),
        )
        yield (
            call("sqrt", node, at=node.at),
            "a missing square root",
            Splice(node, "sqrt(#0)", r"\sqrt{#0}", [node]),
        )


def _indices(place: _Place) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if parent and (parent.kind in ("index", "tuple") or parent.is_call("factorial", "gamma", "binomial")):
        yield from _shifted(node, "the limit" if parent.kind == "tuple" else "the index")
    if node.kind == "index" and len(node.args) == 2 and node.args[0] != node.args[1]:
        first, second = node.args
        if first.end and second.end and first.end <= second.start:
            between = (
                Node("string", start=first.end, end=second.start)
                if first.end < second.start
                else Node("string", " ")
            )
            span = replace(node, start=first.start, end=second.end)
            yield (
                node.with_args(second, first),
                "the order of the indices",
                Splice(span, "#0#1#2", "#0#1#2", [second, between, first]),
            )


def _brackets(place: _Place) -> Iterator[Change]:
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
        splice = _product(node, [*product.args[:-1], Node("string", "@")])
        slot, count = f"#{len(product.args) - 1}", len(product.args)
        plain, latex = (
            text.replace(slot, f"({slot} {sign} #{count})") for text in (splice.plain, splice.latex)
        )
        yield new, "a missing bracket", Splice(node, plain, latex, [*product.args, rest])


def _functions(place: _Place) -> Iterator[Change]:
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


def _transposes(place: _Place) -> Iterator[Change]:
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


def _orders(place: _Place) -> Iterator[Change]:
    node = place.node
    for first in range(len(node.args) - 1) if node.kind == "mul" else ():
        args = [*node.args[:first], node.args[first + 1], node.args[first], *node.args[first + 2 :]]
        if "number" not in (args[first].kind, args[first + 1].kind):
            yield node.with_args(*args), "the order of two factors", _product(node, args)


def _symbols(place: _Place) -> Iterator[Change]:
    node = place.node
    if not (_is_name(node) or (node.kind == "number" and (place.counts or place.is_exponent))):
        return
    for other in place.names:
        alike = other.kind != "index" or (node.kind != "number" and not place.counts)
        if alike and other != node:
            yield other, "another symbol", Splice(node, "#0", "#0", [other])


_CHANGES: dict[Kind, Callable[[_Place], Iterator[Change]]] = {
    "sign": _signs,
    "exponent": _exponents,
    "factor": _factors,
    "index": _indices,
    "function": _functions,
    "transpose": _transposes,
    "order": _orders,
    "bracket": _brackets,
    "symbol": _symbols,
}
