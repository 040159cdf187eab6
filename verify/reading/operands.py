"""Resolve the calls whose arguments are not all values: ranges, variables, lists and functions."""

from collections.abc import Callable
from dataclasses import dataclass

from derivata.verify.language.binding import index_names
from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.language.vocabulary import EXTREMA
from derivata.verify.reading.scope import Scope
from derivata.verify.reading.sizes import polynomial_tree

Read = Callable[[Node, Scope], Node]


@dataclass(frozen=True)
class Operands:
    """Each method gives a call its resolved arguments, in one spelling."""

    value: Read
    condition: Read

    def ranged(self, node: Node, scope: Scope) -> Node:
        """As in SymPy, the first range is the innermost."""
        body, *spans = node.args
        last = spans[-1].args[0] if spans[-1].kind == "tuple" and len(spans[-1].args) == 1 else spans[-1]
        if node.value == "Integral" and last.kind in ("name", "symbol"):
            inner = self.value(node.with_args(body, *spans[:-1]) if spans[1:] else body, scope)
            return call("Antiderivative", inner, self.declared(last, scope), at=node.at)
        ranges: list[Node] = []
        for span in reversed(spans):
            bare = span.args[0] if span.kind == "tuple" and len(span.args) == 1 else span
            span = _range_of_entries(bare, body, scope) or span
            if span.kind != "tuple" or len(span.args) != 3:
                name = node.value.removeprefix("Indexed")
                raise ReadingError(f"{name} needs a range, as in {name}(f, (x, a, b))", span.at)
            variable = _variable(span.args[0])
            ranges.insert(0, span.with_args(variable, *[self.value(end, scope) for end in span.args[1:]]))
            scope = scope.binding(variable.value, as_integers=node.value in ("Sum", "Product"))
        return node.with_args(self.value(body, scope), *ranges)

    def extremum(self, node: Node, scope: Scope) -> Node:
        """Over an interval, unless the variable is an index or is declared an integer."""
        body, span = self.ranged(node, scope).args
        if span.args[0].value not in {*index_names(body), *scope.integers}:
            return node.with_args(body, span)
        if node.value.startswith("Arg"):
            raise ReadingError(f"{node.value} ranges over an interval, not over an index", span.at)
        return call("Indexed" + node.value[:3], body, span, at=node.at)

    def largest(self, node: Node, scope: Scope) -> Node:
        """Max and Min: of numbers, of a list, of the entries of a vector, or over an index."""
        args = node.args
        if len(args) == 2 and args[1].kind == "tuple":
            return self.ranged(call("Indexed" + node.value, *args, at=node.at), scope)
        if len(args) == 1 and args[0].kind == "tuple" and args[0].args:
            args = args[0].args
        elif (
            len(args) == 1
            and args[0].kind in ("name", "symbol")
            and (size := scope.random.get(args[0].value))
        ):
            args = tuple(Node("index", args[0].value, (number(k),), args[0].at) for k in range(size))
        return node.with_args(*[self.value(arg, scope) for arg in args])

    def limit(self, node: Node, scope: Scope) -> Node:
        body, variable, point, *rest = node.args
        side = rest[0] if rest else Node("string", "+")  # SymPy's default.
        if side.kind != "string" or side.value not in ("+", "-", "+-"):
            raise ReadingError("the direction of a limit is '+', '-' or '+-'", side.at)
        variable = _variable(variable)
        body = self.value(body, scope.binding(variable.value))
        return node.with_args(body, variable, self.value(point, scope), side)

    def subs(self, node: Node, scope: Scope) -> Node:
        """One substitution, or several, as two lists or as a list of pairs."""
        body, *rest = node.args
        if len(rest) == 2:
            lists = [each.args if each.kind == "tuple" else (each,) for each in rest]
            pairs = list(zip(*lists, strict=True)) if len(lists[0]) == len(lists[1]) else []
        else:
            listed = rest[0].args if all(each.kind == "tuple" for each in rest[0].args) else rest
            pairs = [each.args for each in listed if each.kind == "tuple"]
        if not pairs or any(len(pair) != 2 for pair in pairs):
            raise ReadingError("Subs needs a point for each variable, as in Subs(f, x, a)", node.at)
        names = [_variable(variable).value for variable, _ in pairs]
        body = self.value(body, scope.with_parameters(*names))
        for place, (variable, point) in enumerate(pairs):
            later = names[place + 1 :]
            if any(part.kind in ("name", "symbol") and part.value in later for part in point.walk()):
                raise ReadingError("this point holds a later variable; nest one Subs in another", point.at)
            body = call("Subs", body, _variable(variable), self.value(point, scope), at=node.at)
        return body

    def derivative(self, node: Node, scope: Scope) -> Node:
        """Every spelling of the variables, as pairs of a variable and an order."""
        pairs: list[tuple[Node, ...]] = []
        for before, arg in zip(node.args, node.args[1:], strict=False):
            if arg.kind == "tuple" and len(arg.args) == 2:
                pairs.append(arg.args)
            elif _is_order(arg, scope) and pairs and pairs[-1][0] is before:
                pairs[-1] = (before, arg)
            else:
                pairs.append((arg, number(1)))
        if not pairs:
            names = {
                part.value for part in node.args[0].walk() if part.kind == "name" and part.value in scope
            }
            if len(names) != 1:
                raise ReadingError("name the variable, as in Derivative(f, x)", node.at)
            pairs.append((Node("symbol", names.pop(), at=node.at), number(1)))
        found = []
        for variable, order in pairs:
            if (order.integer() or 0) < 0:
                raise ReadingError("the order of a derivative cannot be negative", order.at)
            found.append(operation("tuple", self.varied(variable, scope), self.value(order, scope)))
        return node.with_args(self.value(node.args[0], scope), *found)

    def varied(self, node: Node, scope: Scope) -> Node:
        """What a derivative is taken by: a name, an entry, a term, or a function's value or derivative."""
        if node.kind in ("index", "call", "apply"):
            found = self.value(node, scope)
            if found.kind in ("index", "apply") or found.is_call("Derivative", "Primed"):
                return found
        return self.declared(node, scope)

    def declared(self, node: Node, scope: Scope) -> Node:
        _variable(node)
        if (found := self.value(node, scope)).kind != "symbol":
            raise ReadingError(f"{node.value} is a constant, not a variable", node.at)
        return found

    def gradient(self, node: Node, scope: Scope) -> Node:
        """grad, hessian and primes: of a function at a point, or of an expression by a variable."""
        function, *order, point = node.args
        arity = scope.arity(function.value) if function.kind in ("name", "symbol") else None
        if arity == 1 and all(each.integer() for each in order):
            return node.with_args(_variable(function), *order, self.value(point, scope))
        if arity or order:
            cause = f"{function.value} is not a declared or defined function of one argument; use Derivative"
            raise ReadingError(cause, function.at)
        pair = operation("tuple", point, number(1 if node.value == "grad" else 2))
        return self.derivative(call("Derivative", function, pair, at=node.at), scope)

    def piecewise(self, node: Node, scope: Scope) -> Node:
        pieces = []
        for piece in node.args:
            if piece.kind != "tuple" or len(piece.args) != 2:
                raise ReadingError("each piece of Piecewise is a pair (value, condition)", piece.at)
            pieces.append(
                piece.with_args(self.value(piece.args[0], scope), self.condition(piece.args[1], scope))
            )
        return node.with_args(*pieces)

    def listed(self, node: Node, scope: Scope) -> Node:
        """A list of values. One alone, as in [a], was parsed as a bracket."""
        items = node.args if node.kind == "tuple" else (node,)
        return Node("tuple", "", tuple([self.value(item, scope) for item in items]), node.at)

    def hypergeometric(self, node: Node, scope: Scope) -> Node:
        """The lists of hyper and the four of meijerg, which may also come as two pairs."""
        *lists, argument = node.args
        if node.value == "meijerg" and len(lists) == 2:
            if any(pair.kind != "tuple" or len(pair.args) != 2 for pair in lists):
                raise ReadingError("meijerg takes two pairs of lists, and then its argument", node.at)
            lists = [each for pair in lists for each in pair.args]
        return node.with_args(*[self.listed(each, scope) for each in lists], self.value(argument, scope))

    def bell(self, node: Node, scope: Scope) -> Node:
        readers = (self.value, self.value, self.listed)
        return node.with_args(*[read(arg, scope) for read, arg in zip(readers, node.args, strict=False)])

    def order(self, node: Node, scope: Scope) -> Node:
        """SymPy's second argument, x or (x, a), may only repeat the claim's limit."""
        if len(node.args) == 2:
            place = node.args[1].args if node.args[1].kind == "tuple" else (node.args[1], number(0))
            if tuple([self.value(each, scope) for each in place]) != scope.limit:
                cause = 'this is not the claim\'s limit; state it as limit = "x -> 0"'
                raise ReadingError(cause, node.args[1].at)
        return node.with_args(self.value(node.args[0], scope))

    def matrix(self, node: Node, scope: Scope) -> Node:
        """A list of rows. A plain list is a column."""
        (rows,) = node.args
        if rows.kind != "tuple" or not rows.args or Node("tuple") in rows.args:
            raise ReadingError("a matrix is written by rows, as in Matrix([[a, b], [c, d]])", rows.at)
        return node.with_args(rows.with_args(*[self.listed(row, scope) for row in rows.args]))

    def norm(self, node: Node, scope: Scope) -> Node:
        body, *order = node.args
        order = [each if each == Node("string", "fro") else self.value(each, scope) for each in order]
        return node.with_args(self.value(body, scope), *order)


def _variable(node: Node) -> Node:
    if node.kind not in ("name", "symbol"):
        raise ReadingError("expected the name of a variable", node.at)
    return Node("symbol", node.value, at=node.at)


def _is_order(node: Node, scope: Scope) -> bool:
    """Whether what follows a derivative's variable counts, as n does in Derivative(f, x, n)."""
    if node.kind in ("add", "mul", "neg"):
        return all(_is_order(arg, scope) for arg in node.args)
    return node.integer() is not None or (node.kind in ("name", "symbol") and node.value in scope.integers)


def _range_of_entries(variable: Node, body: Node, scope: Scope) -> Node | None:
    """The range of a bare index, if it picks entries of declared vectors or matrices of one size."""
    if variable.kind not in ("name", "symbol"):
        return None
    sizes = {
        size
        for node in body.walk()
        if node.kind == "index" and isinstance(sort := scope.sorts.get(node.value), MatrixSort)
        for index, size in zip(node.args, (sort.rows, sort.columns), strict=False)
        if not index.args and index.value == variable.value
    }
    return operation("tuple", variable, number(1), polynomial_tree(sizes.pop())) if len(sizes) == 1 else None


OPERANDS: dict[str, Callable[[Operands, Node, Scope], Node]] = {
    **dict.fromkeys(("Integral", "Sum", "Product"), Operands.ranged),
    **dict.fromkeys(EXTREMA, Operands.extremum),
    **dict.fromkeys(("Max", "Min"), Operands.largest),
    **dict.fromkeys(("grad", "hessian", "Primed"), Operands.gradient),
    **dict.fromkeys(("hyper", "meijerg"), Operands.hypergeometric),
    "Limit": Operands.limit,
    "Subs": Operands.subs,
    "Derivative": Operands.derivative,
    "Piecewise": Operands.piecewise,
    "bell": Operands.bell,
    "O": Operands.order,
    "Matrix": Operands.matrix,
    "norm": Operands.norm,
}
