"""Read definitions, and write them out where a formula uses them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from derivata.verify.language.binding import free_names, fresh_name, names_in, replaced
from derivata.verify.language.show_text import show_text
from derivata.verify.language.tree import MAX_PARTS, Node, ReadingError, call, number, operation
from derivata.verify.language.vocabulary import RANGED
from derivata.verify.reading import resolve
from derivata.verify.reading.scope import Definition, Scope
from derivata.verify.reading.sources import reading_tree

_FORMS = "a definition is written Z = ..., f(x, y) = ... or S[n] = ..."
_RECURRENCE = 'a recurrence or a first term goes under assume, as in "x[t+1] == 2*x[t]"'
_ORDERS = {"grad": 1, "hessian": 2}


def read_definition(tree: Node, text: str = "") -> tuple[str, Definition]:
    """The name that an unresolved equation defines, and its definition."""
    if tree.kind != "chain" or tree.value != "==":
        raise ReadingError(f"{_FORMS}; any other condition goes under assume", tree.at)
    head, body = tree.args
    if head.kind in ("name", "symbol"):
        return head.value, Definition("symbol", (), body, text)
    if head.kind not in ("call", "apply", "index") or head.spelt_out or not head.args:
        raise ReadingError(f"{_FORMS}; any other equation goes under assume", head.at)
    for place, parameter in enumerate(head.args):
        if parameter.kind not in ("name", "symbol") or parameter in head.args[:place]:
            raise ReadingError(
                f"the parameters of a definition are distinct names; {_RECURRENCE}", parameter.at
            )
    parameters = tuple(parameter.value for parameter in head.args)
    return head.value, Definition("index" if head.kind == "index" else "apply", parameters, body, text)


def head_of(name: str, definition: Definition) -> Node:
    return Node(definition.kind, name, tuple(Node("symbol", each) for each in definition.parameters))


def resolved_body(name: str, scope: Scope) -> Node:
    definition = scope.definitions[name]
    with reading_tree(f"the definition of {name}", definition.text):
        return resolve.value(definition.body, scope.with_parameters(*definition.parameters))


@dataclass(frozen=True)
class _Frame:
    """What the names stand for at one place of the formula that is being written out."""

    local: Mapping[str, Node] = field(default_factory=dict)  # Parameters and bound variables.
    # Declared names that an operator binds or varies around this place. Definitions see these too.
    rebound: Mapping[str, Node] = field(default_factory=dict)
    parameters: frozenset[str] = frozenset()
    within: tuple[str, ...] = ()  # The definitions that are being written out, outermost first.
    at: int | None = None  # Where the outermost is used, for any message about what is inside.


class Expansion:
    """Writes out the definitions of one formula, renaming bound variables so that no argument is captured.

    With p defined in terms of a declared x, `Integral(p, (x, 0, 1))` integrates p as a function of x,
    unless `holds_fixed`. `rebound` collects the declared names for which that made a difference.
    """

    def __init__(self, scope: Scope, holds_fixed: bool = False) -> None:
        self.scope = replace(scope, bound=frozenset(), parameters=frozenset())
        self.holds_fixed = holds_fixed
        self.bodies: dict[str, Node] = {}  # Of the definitions that were used.
        self.rebound: set[str] = set()
        self.taken: set[str] = set()
        self.written_out: dict[tuple[str, int], Node] = {}  # By name, and by the place of the use.
        self.steps = 0

    def of(self, tree: Node) -> Node:
        self.taken |= names_in(tree)
        return self._expand(tree, _Frame())

    def _expand(self, node: Node, frame: _Frame) -> Node:
        at = node.at if frame.at is None else frame.at
        self.steps += 1
        if self.steps > 2 * MAX_PARTS:
            raise ReadingError(f"written out, the formula passes the limit of {MAX_PARTS:,} parts", at)
        if node.is_call(*RANGED, "Limit", "Subs"):
            return self._binder(node, frame, at)
        if node.is_call("Derivative"):
            return self._derivative(node, frame, at)
        if node.is_call("grad", "hessian", "Primed"):
            return self._at_point(node, frame, at)
        args = tuple([self._expand(arg, frame) for arg in node.args])
        if node.kind in ("symbol", "index", "apply"):
            return self._named(Node(node.kind, node.value, args, at), frame)
        return Node(node.kind, node.value, args, at)

    def _named(self, node: Node, frame: _Frame) -> Node:
        name, definition = node.value, self.scope.definitions.get(node.value)
        if name in frame.local:
            found = frame.local[name]
        elif name in frame.rebound:
            found = frame.rebound[name]
            self.rebound.update({name} - set(self.scope.definitions))
        elif definition is None:
            return node
        elif definition.kind == "symbol":
            found = self._defined(Node("symbol", name, at=node.at), frame)
        elif definition.kind == node.kind and len(node.args) == len(definition.parameters):
            return self._defined(node, frame)
        elif node.kind == "symbol":
            return node  # A whole sequence, which a definition may yet take terms of.
        else:
            raise ReadingError(f"{name} is defined as {show_text(head_of(name, definition))}", node.at)
        if node.kind == "symbol":
            return found
        if found.kind != "symbol":
            return call("Entry", found, *node.args, at=node.at)
        term = replace(node, value=found.value)
        is_defined = found.value != name or name in frame.parameters
        return (
            self._named(term, replace(frame, local={}, rebound={}, parameters=frozenset()))
            if is_defined
            else term
        )

    def _defined(self, use: Node, frame: _Frame) -> Node:
        name, definition = use.value, self.scope.definitions[use.value]
        if name in frame.within:
            circle = " uses ".join([*frame.within[frame.within.index(name) :], name])
            hint = f"; {_RECURRENCE}" if definition.parameters else ""
            raise ReadingError(f"circular definition: {circle}{hint}", use.at)
        if name not in self.bodies:
            self.bodies[name] = resolved_body(name, self.scope)
            self.taken |= names_in(self.bodies[name])
        arguments = dict(zip(definition.parameters, use.args, strict=True))
        inner = _Frame(arguments, frame.rebound, frozenset(arguments), (*frame.within, name), use.at)
        if arguments or frame.rebound:
            return self._expand(self.bodies[name], inner)
        if (name, use.at) not in self.written_out:
            self.written_out[name, use.at] = self._expand(self.bodies[name], inner)
        return self.written_out[name, use.at]

    def _fresh(self, stem: str, at: int) -> Node:
        name = fresh_name(stem, self.taken, self.scope)
        self.taken.add(name)
        return Node("symbol", name, at=at)

    def _bind(self, name: str, frame: _Frame, at: int) -> tuple[Node, _Frame]:
        """A bound variable, under a name that captures nothing, and the frame of its body."""
        scope, is_declared = self.scope, name in self.scope.symbols
        others = [value for key, value in (*frame.local.items(), *frame.rebound.items()) if key != name]
        clashes = name in scope.sorts or name in scope.definitions or (is_declared and self.holds_fixed)
        clashes = clashes or any(name in names_in(value) for value in others)
        variable = self._fresh(name, at) if clashes else Node("symbol", name, at=at)
        rebound = {**frame.rebound, name: variable} if is_declared and not self.holds_fixed else frame.rebound
        local = {**frame.local, name: variable}
        return variable, replace(frame, local=local, rebound=rebound, parameters=frame.parameters - {name})

    def _binder(self, node: Node, frame: _Frame, at: int) -> Node:
        body, *rest = node.args
        if node.is_call("Limit", "Subs"):
            variable, inner = self._bind(rest[0].value, frame, at)
            point = self._expand(rest[1], frame)
            return call(node.value, self._expand(body, inner), variable, point, *rest[2:], at=at)
        spans: list[Node] = []
        for span in reversed(rest):
            ends = [self._expand(end, frame) for end in span.args[1:]]
            variable, frame = self._bind(span.args[0].value, frame, at)
            spans.insert(0, operation("tuple", variable, *ends))
        return call(node.value, self._expand(body, frame), *spans, at=at)

    def _at_point(self, node: Node, frame: _Frame, at: int) -> Node:
        function, *order, point = node.args
        variable = self._fresh("u", at)
        value = self._named(Node("apply", function.value, (variable,), at), frame)
        pair = operation("tuple", variable, order[0] if order else number(_ORDERS[node.value]))
        return _evaluated(call("Derivative", value, pair, at=at), variable, self._expand(point, frame))

    def _derivative(self, node: Node, frame: _Frame, at: int) -> Node:
        """A derivative by what stands for a formula is taken by a new variable, and then evaluated there."""
        inner, points, pairs = frame, {}, []
        expressions: dict[Node, Node] = {}
        for written, order in (pair.args for pair in node.args[1:]):
            name = written.value
            if written.kind in ("apply", "call"):
                point = self._expand(written, frame)
                variable = expressions.setdefault(point, self._fresh("u", at))
                points[variable] = point
            else:
                if (
                    self._stands_for_formula(name, node.args[0], inner)
                    and inner.local.get(name) not in points
                ):
                    new = self._fresh(name, at)
                    points[new] = self._named(Node("symbol", name, at=at), frame)
                    rebound = inner.rebound if name in frame.parameters else {**inner.rebound, name: new}
                    inner = replace(inner, local={**inner.local, name: new}, rebound=rebound)
                variable = self._expand(written, inner)
            pairs.append(operation("tuple", variable, self._expand(order, frame)))
        body = self._expand(node.args[0], inner)
        for point, variable in expressions.items():
            body = _with_variable(body, point, variable)
        for written, pair in zip(node.args[1:], pairs, strict=True):
            self._check_varied(written.args[0], pair.args[0], body, frame, at)
        found = call("Derivative", body, *pairs, at=at)
        for variable, point in points.items():
            found = _evaluated(found, variable, point)
        return found

    def _stands_for_formula(self, name: str, body: Node, frame: _Frame) -> bool:
        if name in frame.local or name in frame.rebound:
            return name in frame.parameters
        if definition := self.scope.definitions.get(name):
            return not definition.parameters
        # In f(y) = Derivative(x*y, x), the argument of f(x) may or may not vary with x.
        in_argument = any(name in free_names(frame.local[each]) for each in frame.parameters & names_in(body))
        self.rebound.update([name] * in_argument)
        return in_argument and self.holds_fixed

    def _check_varied(self, written: Node, variable: Node, body: Node, frame: _Frame, at: int) -> None:
        definition = None if written.value in frame.local else self.scope.definitions.get(written.value)
        if definition and definition.kind == "index":
            raise ReadingError(
                f"no derivative is taken by a term of the defined sequence {written.value}", at
            )
        if (definition or written.kind in ("apply", "call")) and variable.value not in names_in(body):
            cause = (
                f"this is not written in terms of {show_text(written)}, so its derivative by that is unclear"
            )
            raise ReadingError(cause, at)


def _with_variable(body: Node, old: Node, new: Node) -> Node:
    """As in a Lagrangian, a function's value and its derivatives vary independently."""
    if body == old:
        return new
    if body.is_call("Derivative") and body.args[0].kind == "apply" and old not in body.args[0].walk()[1:]:
        return body
    if body.is_call("Derivative", "Antiderivative", "Limit", "Subs", *RANGED) and old in body.walk():
        raise ReadingError(f"{show_text(old)} cannot be varied inside {body.value}", body.at)
    return body.with_args(*[_with_variable(arg, old, new) for arg in body.args])


def _evaluated(body: Node, variable: Node, point: Node) -> Node:
    """The body at a point. Its variable is bound nowhere in it."""
    is_indexed = any(node.kind == "index" and node.value == variable.value for node in body.walk())
    if point.kind == "symbol" and not is_indexed and point.value not in names_in(body):
        return replaced(body, variable, point)
    return call("Subs", body, variable, point, at=body.at)
