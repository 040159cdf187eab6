"""Printed notation whose meaning differs between fields, and which is therefore read both ways."""

from derivata.verify.language.tree import Node, call, number, operation
from derivata.verify.language.vocabulary import EXTREMA
from derivata.verify.reading.latex.cursor import Cursor, free_names
from derivata.verify.reading.latex.shapes import COLUMN, NUMBER

_PI = Node("constant", "pi")
_RANGED = (*EXTREMA, "Max", "Min", "Sum", "Product")


def with_second_readings(cursor: Cursor, node: Node) -> Node:
    if node.args:
        node = node.with_args(*[with_second_readings(cursor, arg) for arg in node.args])
    if node.kind == "add" and (wider := _with_later_terms(cursor, node)):
        return wider
    other = _second_reading(cursor, node)
    return call("Either", node, other, at=node.at) if other else node


def _with_later_terms(cursor: Cursor, total: Node) -> Node | None:
    """An extremum or a sum with the later terms that hold its variable, as in \\min_t t^2 - t."""
    for place, term in enumerate(total.args):
        is_bare = term.end and cursor.text[term.end :].lstrip()[:1] in ("+", "-")
        if not (is_bare and term.is_call(*_RANGED) and len(term.args) == 2 and term.args[1].kind == "tuple"):
            continue
        body, span = term.args
        name, rest = span.args[0].value, total.args[place + 1 :]
        if count := max((k + 1 for k, later in enumerate(rest) if name in free_names(later)), default=0):
            inside = call(term.value, operation("add", body, *rest[:count]), span, at=term.at)
            wider = operation("add", *total.args[:place], inside, *rest[count:])
            return call("Either", total, wider, at=total.at) if name in cursor.scope else wider
    return None


def _second_reading(cursor: Cursor, node: Node) -> Node | None:
    at, count = node.at, len(node.args)
    if node.kind == "pow":
        return _real_power(cursor, *node.args)
    if node.kind == "chain" and node.value == "==":
        return _as_laplacian(cursor, node)
    if node.is_call("sinc") and count == 1:
        return node.with_args(operation("mul", _PI, *node.args))
    if node.is_call("acot") and count == 1 and _may_be_negative(cursor, node.args[0]):
        right_angle = operation("div", _PI, number(2))
        return operation("add", right_angle, operation("neg", call("atan", *node.args, at=at)))
    if node.is_call("RisingFactorial"):
        return call("FallingFactorial", *node.args, at=at)
    if node.is_call("Derivative") and count == 2:
        body, (variable, order) = node.args[0], node.args[1].args
        if cursor.shape(body) == cursor.shape(variable) == COLUMN and order.integer() == 1:
            return call("transpose", node, at=at)  # The denominator layout.
    return None


def _as_laplacian(cursor: Cursor, equation: Node) -> Node | None:
    """\\nabla^2 f = 0. Against anything but 0, the shapes tell a Hessian from a Laplacian."""
    sides = [call("trace", x, at=x.at) if _is_hessian(cursor, x) else x for x in equation.args]
    is_zero = [side.integer() == 0 for side in sides]
    return equation.with_args(*sides) if any(is_zero) and sides != [*equation.args] else None


def _is_hessian(cursor: Cursor, node: Node) -> bool:
    """Or a combination of Hessians."""
    if node.kind == "add":
        return all(_is_hessian(cursor, term) for term in node.args)
    if node.kind in ("neg", "mul", "div"):
        others = [arg for arg in node.args if not _is_hessian(cursor, arg)]
        return len(others) == len(node.args) - 1 and all(cursor.shape(arg) == NUMBER for arg in others)
    if node.is_call("Derivative") and len(node.args) == 2:
        variable, order = node.args[1].args
        return order.integer() == 2 and cursor.shape(variable) == COLUMN
    return node.is_call("hessian") and cursor.shape(node.args[-1]) == COLUMN


def _real_power(cursor: Cursor, base: Node, exponent: Node) -> Node | None:
    """x^{p/q} with q odd, as a power of the real root."""
    fraction = exponent.args[0] if exponent.kind == "neg" else exponent
    top, bottom = [arg.integer() for arg in fraction.args] if fraction.kind == "div" else (None, None)
    if not (top and bottom and bottom % 2 and top % bottom):
        return None
    if cursor.shape(base) != NUMBER or not _may_be_negative(cursor, base):
        return None
    power = fraction.args[0] if exponent is fraction else operation("neg", fraction.args[0])
    return operation("pow", call("real_root", base, fraction.args[1], at=base.at), power)


def _may_be_negative(cursor: Cursor, node: Node) -> bool:
    """False of what is complex, and of sums and products of what is declared to be nonnegative."""
    domains = [cursor.domains.get(name) for name in free_names(node)]
    if any(domain and domain.kind == "complex" for domain in domains) or node.is_call("Abs", "norm", "exp"):
        return False
    if node.kind == "symbol":
        return domains[0] is None or bool(domains[0].low < 0)
    return node.kind in ("neg", "call", "index") or any(_may_be_negative(cursor, arg) for arg in node.args)
