"""Integrals and derivatives, which are found by their differentials."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.latex.cursor import Cursor, free_names
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.letters import is_name
from derivata.verify.reading.latex.operators import INFINITY, binding, lone_variable

_USUAL_VARIABLES = {"x", "t", "z"}


class _Differential(NamedTuple):
    place: int  # Of its d, or of the fraction whose numerator holds it.
    within: int | None  # Of its d in that numerator.
    items: Items  # The variable.


def _is_d(item: Item) -> bool:
    return (item.kind in ("letter", "word") and item.text == "d") or item.is_a(r"\dd", r"\d")


def _variable_after(items: Items, place: int) -> Items:
    if not (_is_d(items[place]) and place + 1 < len(items) and is_name(items[place + 1])):
        return ()
    end = place + 2
    while end < len(items) and (items[end].kind == "subscript" or items[end].is_a("'")):
        end += 1
    return items[place + 1 : end]


def _differentials(items: Items, place: int) -> Iterator[_Differential]:
    if variable := _variable_after(items, place):
        yield _Differential(place, None, variable)
    elif items[place].kind == "fraction" and not is_derivative(items[place]):
        top = items[place].parts[0]
        if not any(item.is_a(r"\int") for item in top):
            found = [_Differential(place, each, _variable_after(top, each)) for each in range(len(top))]
            yield from (each for each in found if each.items)


def _own_differential(cursor: Cursor, head: Item) -> _Differential:
    """Integral signs and differentials pair like brackets."""
    places = range(cursor.place, len(cursor.items))
    upright_only = False
    if "d" in cursor.scope:
        # Then d x may be a product, and counts as a differential only if the integrals need them all.
        signs = 1 + sum(cursor.items[place].is_a(r"\int") for place in places)
        upright_only = sum(1 for place in places for _ in _differentials(cursor.items, place)) > signs
    waiting = 1
    for place in places:
        waiting += cursor.items[place].is_a(r"\int")
        for differential in _differentials(cursor.items, place):
            waiting -= not upright_only or _is_upright(cursor, differential)
            if not waiting:
                return differential
    raise ReadingError(r"this integral has no clear differential, such as \,\mathrm{d}x", head.at)


def _is_upright(cursor: Cursor, differential: _Differential) -> bool:
    item = cursor.items[differential.place]
    return (item if differential.within is None else item.parts[0][differential.within]).kind != "letter"


def read_integral(cursor: Cursor) -> Node:
    head = cursor.advance()
    below, above = cursor.scripts()
    _open_braces(cursor)
    named = None
    ends: tuple[Node, ...] = ()
    if below and above:
        runs = split(below.parts[0], lambda item: item.is_a("=="))[0]
        named = lone_variable(cursor, runs.pop(0), head.at) if len(runs) == 2 else None
        ends = cursor.over(runs[0] if named else below.parts[0], below.at).whole(), cursor.read(above)
    elif below and [item.text for item in below.parts[0]] == ["["] and len(span := _ends(below)) == 2:
        ends = cursor.over(span[0], head.at).whole(), cursor.over(span[1], head.at).whole()
    elif below and [(item.font, item.text) for item in below.parts[0]] == [("mathbb", "R")]:
        ends = operation("neg", INFINITY), INFINITY
    elif below or above:
        raise ReadingError("an integral needs both limits, or neither", head.at)
    place, within, name = differential = _own_differential(cursor, head)
    variable = lone_variable(cursor, name, head.at)
    if named and named != variable:
        raise ReadingError(f"this names {named.value}, but the differential is d{variable.value}", named.at)
    with binding(cursor, variable.value):
        if within is None and place > cursor.place:
            integrand = list(cursor.items[cursor.place : place])
            if len(integrand) > 1 and integrand[-1].is_a(r"\cdot"):
                integrand.pop()
            body = cursor.over(integrand, head.at).whole()
            cursor.place = place + 1 + len(name)
        else:
            body = _rest_of_term(cursor, differential)
    return call("Integral", body, operation("tuple", variable, *ends) if ends else variable, at=head.at)


def _ends(interval: Item) -> list[list[Item]]:
    return split(interval.parts[0][0].parts[0], lambda item: item.is_a(","))[0]


def _open_braces(cursor: Cursor) -> None:
    """Take the braces off {dx} and {f(x) dx}, so that the differential can be found."""
    items = list(cursor.items[: cursor.place])
    for item in cursor.items[cursor.place :]:
        inside = item.parts[0] if item.kind == "group" else ()
        closed = any(each.is_a(r"\int", r"\over") for each in inside)
        ends = len(inside) > 1 and _variable_after(inside, len(inside) - 2)
        first = len(items) == cursor.place
        items += inside if ends and not closed and (first or len(inside) == 2) else [item]
    cursor.items = tuple(items)


def _rest_of_term(cursor: Cursor, differential: _Differential) -> Node:
    """The integrand of \\int dx f(x) or \\int \\frac{dx}{x} f(x), which runs to the end of the term."""
    place, within, name = differential
    items, one = cursor.items, Item("digit", "1", name[0].at - 1, name[-1].end)
    if within is None:
        cursor.place = place + 1 + len(name)
        if cursor.at_factor():
            return cursor.term()
        if not cursor.take("/"):
            return number(1)
        divisor = cursor.factor()
        if cursor.at_factor():
            raise ReadingError("ambiguous: a/bc could be a/(bc) or (a/b)c", cursor.peek().at)
        return operation("div", number(1), divisor)
    top, bottom = items[place].parts
    if any(item.kind == "sign" for item in top[1:]):
        raise ReadingError("ambiguous: bracket the sum that the differential multiplies", one.at)
    top = (*top[:within], *top[within + 1 + len(name) :])
    top = (*top, one) if all(item.kind == "sign" for item in top) else top
    cursor.items = (*items[:place], replace(items[place], parts=(top, bottom)), *items[place + 1 :])
    body = cursor.term()
    if cursor.place <= place:
        raise ReadingError("the differential belongs to another term than the integral sign", one.at)
    return body


def check_after_integral(factors: list[Node], cursor: Cursor) -> None:
    """Refuse f(x) dx g(x), in which the last factor may be meant as part of the integrand."""
    names: set[str] = set()
    for factor in factors:
        if names and names & free_names(factor):
            cause = "ambiguous: this may or may not be in the integrand; put the differential last"
            cursor.doubt(cause, factor.at)
        if factor.is_call("Integral") and factor is not factors[-1] and factor.at in _places(cursor):
            spans = [node.args[1] for node in factor.walk() if node.is_call("Integral")]
            names |= {span.args[0].value for span in spans if span.kind == "tuple"}


def _places(cursor: Cursor) -> set[int]:
    """Where the items of the sequence begin. An operator found here has no brackets around it."""
    return {item.at for item in cursor.items}


def is_derivative(fraction: Item) -> bool:
    """Whether a fraction is Leibniz's notation: it has a d above, and below a d and a variable."""
    top, bottom = fraction.parts
    marked = [bool(part) and (_is_d(part[0]) or part[0].is_a(r"\partial")) for part in (top, bottom)]
    plain = all(item.kind != "sign" for item in (*top[1:2], *bottom))
    return all(marked) and plain and len(bottom) > 1 and is_name(bottom[1])


def read_derivative(cursor: Cursor) -> Node:
    head = cursor.advance()
    if head.kind != "fraction":
        below, above = cursor.scripts()
        if not below:
            raise ReadingError(r"write \partial_x or \frac{\partial}{\partial x}", head.at)
        variable = lone_variable(cursor, below.parts[0], head.at)
        pair = operation("tuple", variable, cursor.read(above) if above else number(1))
        is_applied = cursor.scope.arity(cursor.peek().text)
        body = read_differentiated(cursor, [pair])
        whole = call("Derivative", body, pair, at=head.at)
        if not (is_applied and body.kind == "mul"):
            return whole
        first = operation("mul", whole.with_args(body.args[0], pair), *body.args[1:])
        return call("Either", whole, first, at=head.at)
    top, bottom = [cursor.over(part, head.at) for part in head.parts]
    pairs = []
    while bottom.peek().kind != "end":
        if not ((mark := bottom.advance()).is_a(r"\partial") or _is_d(mark)):
            raise ReadingError("expected a differential, such as dx", mark.at)
        pairs.append(operation("tuple", bottom.variable(), _order(bottom)))
    letter, total = top.advance(), _order(top)
    orders = [pair.args[1].integer() for pair in pairs]
    counted = None not in orders and total.integer() == sum(filter(None, orders))
    if not counted and [total] != [pair.args[1] for pair in pairs]:
        raise ReadingError("the orders above and below the line do not agree", head.at)
    if top.peek().kind == "end":
        return call("Derivative", read_differentiated(cursor, pairs), *pairs, at=head.at)
    if letter.kind == "letter" and "d" in cursor.scope:
        raise ReadingError(r"ambiguous: d is a declared symbol; write \mathrm{d} for a derivative", head.at)
    body = top.term()
    if top.peek().kind != "end":
        raise ReadingError("ambiguous: put what is differentiated in brackets", top.peek().at)
    variables = [pair.args[0] for pair in pairs]
    slope = call("Derivative", cursor.differentiated(body, variables), *pairs, at=head.at)
    if body.kind == "symbol" and cursor.scope.arity(body.value) == 1 and cursor.peek().text == "(":
        return _at_a_point(cursor, slope, variables[0])
    return slope


def _at_a_point(cursor: Cursor, slope: Node, variable: Node) -> Node:
    """df/dx (a), which is a value of the derivative, though the bracket of a sum may be a factor."""
    point = cursor.read(cursor.peek())
    if point.kind == "add" and cursor.peek(1).kind == "superscript":
        return slope
    cursor.advance()
    value = call("Subs", slope, variable, point, at=slope.at)
    return (
        call("Either", value, operation("mul", slope, point), at=slope.at) if point.kind == "add" else value
    )


def by_its_variable(cursor: Cursor, body: Node, order: Node, at: int) -> Node | None:
    """The derivative that (f)' is: by its one real symbol, or by the one that is named like a variable."""
    scope = cursor.scope
    names = {name for name in free_names(body) - scope.integers if name in scope and name not in scope.sorts}
    names = names & _USUAL_VARIABLES or names
    if len(names) != 1:
        return None
    return call("Derivative", body, operation("tuple", Node("symbol", names.pop(), at=at), order), at=at)


def unclear_variable(at: int) -> ReadingError:
    return ReadingError(r"ambiguous: name the variable of this derivative, as in \frac{d}{dx}", at)


def _order(cursor: Cursor) -> Node:
    return cursor.read(cursor.advance()) if cursor.peek().kind == "superscript" else number(1)


def read_differentiated(cursor: Cursor, pairs: list[Node]) -> Node:
    """The rest of the term, unless a bracket, a dot or another derivative suggests that it ends sooner."""
    start = cursor.place
    body = cursor.term()
    items = cursor.items[start : cursor.place]
    if body.is_call("Derivative", "Integral", "Sum", "Product", "Limit") or len(items) == 1:
        return body
    breaks = [item.at for item in items[1:] if item.is_a(r"\cdot", "*", r"\partial")]
    breaks += [item.at for item in items[1:] if item.kind == "fraction" and is_derivative(item)]
    if items[0].kind == "bracket" and items[1].kind != "superscript":
        breaks.append(items[1].at)
    names = {pair.args[0].value for pair in pairs}
    places = [node.at for node in body.walk() if node.kind == "symbol" and node.value in names]
    for at in sorted(breaks):
        cause = "ambiguous: this may or may not be differentiated; add brackets"
        if places and min(places) < at <= max(places) and not cursor.doubt(cause, at):
            taken = [item for item in items if item.at < at]
            cursor.place = start + len(taken)
            return cursor.over(taken, at).whole()
    return body
