"""An equation as a rule that removes one of its parts from a step."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from derivata.verify.document.notation.reader import USUAL_VARIABLES
from derivata.verify.document.notation.terms import (
    BINDERS,
    arguments_of,
    families,
    free_atoms,
    indices_of,
    is_atom,
    is_bold,
    is_name_like,
    name_of,
    rebuilt,
    replaced,
    symbol,
    term,
    variable_of,
)
from derivata.verify.language.tree import Node, call, number, operation

_ARITHMETIC = ("add", "neg", "mul", "div", "pow")
_INVERSES = {"exp": "log", "log": "exp", "transpose": "transpose"}
_ELEMENTARY = (*_INVERSES, "sqrt")
ZERO, ONE = number(0), number(1)


@dataclass(eq=False)
class Rule:
    """Wherever `pattern` stands, with anything in place of its `parameters`, `body` may."""

    premise: int
    pattern: Node
    body: Node
    parameters: frozenset[str] = frozenset()
    defines: bool = (
        False  # The pattern was a whole side of the equation, and one side was a name or a number.
    )
    whole_side: bool = False  # It leaves alone what stands within a side.
    _done: dict[int, tuple[Node, Node]] = field(default_factory=dict)

    @cached_property
    def brings(self) -> frozenset[str]:
        return families(self.body) - self.parameters

    @cached_property
    def needs(self) -> frozenset[str]:
        """What a tree must hold for the pattern to stand in it."""
        return frozenset(
            node.value for node in self.pattern.walk() if not self.parameters or node.kind == "index"
        )

    def __call__(self, node: Node) -> Node:
        """The rewritten tree, which is the same object if nothing matches."""
        if node.size < self.pattern.size - 2 * len(self.parameters) or node.kind == "number":
            return node
        if id(node) not in self._done:
            self._done[id(node)] = node, self._rewritten(node)
        return self._done[id(node)][1]

    def of_whole_sides(self) -> "Rule":
        return replace(self, whole_side=True, _done={})

    @property
    def is_value(self) -> bool:
        """Whether it is such as n = 1, which holds in one example only."""
        return self.defines and self.pattern.kind == "symbol" and self.body.size <= 2

    def _rewritten(self, node: Node) -> Node:
        values: dict[str, Node] = {}
        if self._matches(self.pattern, node, values):
            return substituted(self.body, {name: self(value) for name, value in values.items()})
        if self.whole_side:
            return node
        if self.pattern.kind == "symbol":
            if node.is_call(*BINDERS) and variable_of(node) == self.pattern:
                return replaced(node, self.pattern, self.body)
            if node.is_call("Derivative") and any(pair.args[0] == self.pattern for pair in node.args[1:]):
                return call("Subs", node, self.pattern, self.body, at=node.at)
        if node.is_call("Derivative"):
            body = self(node.args[0])
            return node if body is node.args[0] else node.with_args(body, *node.args[1:])
        return rebuilt(node, self)

    def _matches(self, pattern: Node, node: Node, values: dict[str, Node]) -> bool:
        if pattern.kind == "symbol" and pattern.value in self.parameters:
            alike = node.kind != "symbol" or is_bold(node) == is_bold(pattern)
            return alike and values.setdefault(pattern.value, node) == node
        if _is_shifted(pattern) and pattern.args[0].value in self.parameters and node != pattern:
            unshifted = operation("add", node, operation("neg", pattern.args[1]))
            return values.setdefault(pattern.args[0].value, unshifted) == unshifted
        if (pattern.kind, pattern.value, len(pattern.args)) != (node.kind, node.value, len(node.args)):
            return False
        return all(
            self._matches(part, arg, values) for part, arg in zip(pattern.args, node.args, strict=True)
        )


def _is_shifted(node: Node) -> bool:
    return (
        node.kind == "add"
        and len(node.args) == 2
        and node.args[0].kind == "symbol"
        and node.args[1].integer() is not None
    )


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    """The tree with values for its free symbols. A bound variable that a value holds is renamed."""
    if node.kind == "symbol":
        return values.get(node.value, node)
    if node.is_call(*BINDERS):
        variable = variable_of(node)
        clashes = variable.value in families(
            *[value for name, value in values.items() if name != variable.value]
        )
        new = symbol(variable.value + "_") if clashes else variable
        span = node.args[1]
        span = (
            span.with_args(new, *[substituted(end, values) for end in span.args[1:]])
            if span.kind == "tuple"
            else new
        )
        rest = [substituted(arg, values) for arg in node.args[2:]]
        return node.with_args(substituted(node.args[0], {**values, variable.value: new}), span, *rest)
    if node.is_call("Derivative"):
        varied = [
            pair.args[0]
            for pair in node.args[1:]
            if values.get(pair.args[0].value, pair.args[0]) != pair.args[0]
        ]
        if varied and varied[0].kind == "symbol":
            inner = substituted(
                node, {name: value for name, value in values.items() if name != varied[0].value}
            )
            return call("Subs", inner, varied[0], values[varied[0].value], at=node.at)
    return rebuilt(node, lambda arg: substituted(arg, values))


def rules_of(premise: int, left: Node, right: Node, solves: bool) -> Iterator[Rule]:
    """A rule for each part that the equation determines: whole sides first, then what can be solved for."""
    for head, body in ((left, right), (right, left)):
        if families(head) and head not in body.walk():
            yield from _variants(
                premise, head, body, defines=is_name_like(head) or is_name_like(body) or not families(body)
            )
    parts = [part for side in (left, right) for part in _parts(side)] if solves else []
    for part in dict.fromkeys(parts):
        if part not in (left, right) and (value := _solved(left, right, part)):
            yield from _variants(premise, part, value, defines=False)


def _variants(premise: int, head: Node, body: Node, defines: bool) -> Iterator[Rule]:
    """An equation in x_t or f(x) holds as written, and perhaps for every t or x. y and y(x) are one."""
    inside = families(body)
    varying = {*inside, *USUAL_VARIABLES[:2]}
    atom = head.args[0] if head.is_call("prime", "dotted") else head
    places = atom.args if atom.kind == "index" else head.args[2:] if head.is_call("Subs") else ()
    letters = {(place.args[0] if _is_shifted(place) else place) for place in places}
    indices = {node for index in indices_of(atom) for node in index.walk()}
    parameters = frozenset(
        each.value for each in letters if each.kind == "symbol" and (each.value in varying or each in indices)
    )
    if not defines and not indices_of(atom):
        parameters = frozenset()
    if not parameters or atom.value in inside or not parameters & (inside | families(*indices)):
        yield Rule(premise, head, body, defines=defines)
    if parameters:
        yield Rule(premise, head, body, parameters, defines)
    if defines and body.kind == "index" and not is_atom(head):
        yield Rule(premise, head, body, _generic_letters(head, body), defines)
    if not defines or not is_atom(head) or head.value in inside:
        return
    if arguments_of(head) and all(each.kind == "symbol" for each in arguments_of(head)):
        yield Rule(premise, term(name_of(head), indices_of(head)), body, defines=True)
    elif not arguments_of(head) and (
        variable := next((name for name in USUAL_VARIABLES if name in inside), None)
    ):
        applied = term(name_of(head), indices_of(head), [symbol(variable)])
        yield Rule(premise, applied, body, frozenset([variable]), defines=True)


def _generic_letters(formula: Node, name: Node) -> frozenset[str]:
    """Those for all of which a name stands for a formula: its arguments, and indices that it leaves out."""
    indices = [index for atom in free_atoms(formula) for index in indices_of(atom)]
    return families(*[each for each in (*name.args, *indices) if each.kind == "symbol"]) & families(formula)


def _parts(node: Node) -> Iterator[Node]:
    """The largest parts that are not plain arithmetic."""
    if node.kind in _ARITHMETIC or node.is_call(*_ELEMENTARY):
        for arg in node.args:
            yield from _parts(arg)
    elif any(free_atoms(node)) and not node.is_call("Matrix"):
        yield node


def _holds(node: Node, part: Node) -> bool:
    return node.size >= part.size and (node == part or any(_holds(arg, part) for arg in node.args))


def _solved(left: Node, right: Node, part: Node) -> Node | None:
    """The part in terms of the rest, if it stands once or the equation is linear in it."""
    for side, other in ((left, right), (right, left)):
        if (
            not _holds(other, part)
            and not (other == ZERO and _is_factor(side, part))
            and (found := _inverted(side, other, part))
        ):
            return found
    gap = operation("add", left, operation("neg", right))
    if _degree(gap, part) != 1 or _is_factor(gap, part):
        return None
    at_zero, at_one = (replaced(gap, part, value) for value in (ZERO, ONE))
    return operation("div", at_zero, operation("add", at_zero, operation("neg", at_one)))


def _is_factor(node: Node, part: Node) -> bool:
    """Whether every term holds the part, so that solving for it would only find that it may be zero."""
    if node.kind == "add":
        return all(arg == ZERO or _is_factor(arg, part) for arg in node.args)
    if node.kind in ("neg", "div"):
        return node.args[0] == ZERO or _is_factor(node.args[0], part)
    return node == part or (node.kind == "mul" and any(_is_factor(arg, part) for arg in node.args))


def _degree(node: Node, part: Node) -> int:
    """Of a polynomial in the part; more than 1 for anything else."""
    if node == part or not _holds(node, part):
        return int(node == part)
    degrees = [_degree(arg, part) for arg in node.args]
    if node.kind in ("add", "neg") or (node.kind == "div" and not degrees[1]):
        return max(degrees)
    return sum(degrees) if node.kind == "mul" else 2


def _inverted(side: Node, value: Node, part: Node) -> Node | None:
    while side != part:
        places = [place for place, arg in enumerate(side.args) if _holds(arg, part)]
        if len(places) != 1 or (undone := _undone(side, places[0], value)) is None:
            return None
        side, value = side.args[places[0]], undone
    return value


def _undone(node: Node, place: int, value: Node) -> Node | None:
    """What one argument is, if the node has this value. The order of factors is kept."""
    before, after = node.args[:place], node.args[place + 1 :]
    match node.kind, place:
        case "add", _:
            return operation("add", value, *[operation("neg", arg) for arg in (*before, *after)])
        case "neg", _:
            return operation("neg", value)
        case "mul", _:
            return operation("mul", *_inverse(before), value, *_inverse(after))
        case "div", 0:
            return operation("mul", value, *after)
        case "div", 1:
            return operation("div", *before, value)
        case "pow", 0 if not families(*after):  # A letter up there may be a label.
            return operation(
                "pow", value, after[0] if after[0].integer() == -1 else operation("div", ONE, *after)
            )
        case "pow", 1 if before[0].kind != "index":
            return operation("div", call("log", value, at=0), call("log", *before, at=0))
    if node.is_call("sqrt"):
        return operation("pow", value, number(2))
    return (
        call(_INVERSES[node.value], value, at=0) if node.is_call(*_INVERSES) and len(node.args) == 1 else None
    )


def _inverse(factors: Sequence[Node]) -> list[Node]:
    return [operation("pow", operation("mul", *factors), operation("neg", ONE))] if factors else []
