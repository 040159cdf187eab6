"""Changes to a sign, a factor, an exponent or an index."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derivata.verify.language.tree import Node, call, number, operation
from derivata.verify.repair.places import Change, Place, product_splice
from derivata.verify.repair.splicing import Splice

ONE, TWO = number(1), number(2)
_MINUS_ONE = operation("neg", ONE)


def sign_changes(place: Place) -> Iterator[Change]:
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


def renumbered(node: Node, value: Fraction) -> Change:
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
            yield renumbered(node, other)


def factor_changes(place: Place) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if place.counts or place.is_exponent:
        return
    if node.kind == "number":
        yield from _nearby_numbers(node)
    if node.kind == "mul":
        for gone, factor in enumerate(node.args):
            if factor.size <= 3:
                rest = [*node.args[:gone], *node.args[gone + 1 :]]
                yield operation("mul", *rest), "a factor too many", product_splice(node, rest)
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


def _shifted(node: Node, what: str) -> Iterator[Change]:
    """One more and one less."""
    if node.kind == "number":
        yield from (
            renumbered(node, Fraction(int(node.value) + step))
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


def exponent_changes(place: Place) -> Iterator[Change]:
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
        and not node.is_call("exp")  # Its power is a change to its exponent.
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


def index_changes(place: Place) -> Iterator[Change]:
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
