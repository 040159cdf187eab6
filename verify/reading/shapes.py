"""Build a tree whose definitions are written out, and check that its shapes fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.language import operators as op
from derivata.verify.language.binding import fresh_name, names_in
from derivata.verify.language.show_text import show_text
from derivata.verify.language.sorts import (
    MAX_SIZE,
    FunctionSort,
    MatrixSort,
    SequenceSort,
    Shape,
    value_shape,
)
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.language.vocabulary import RANGED
from derivata.verify.reading import matrices
from derivata.verify.reading.build import assemble, inert, relation, root_of_complex
from derivata.verify.reading.indices import Span, check_index
from derivata.verify.reading.matrices import ONE, RULES, UNKNOWN_SIZE, UNSIZED, Misfit, Shaped, alike, matrix
from derivata.verify.reading.realness import is_real
from derivata.verify.reading.scope import Scope
from derivata.verify.reading.sizes import described_shape, polynomial

_LINEAR = ("Sum", "Integral", "Antiderivative", "Limit", "Subs", "E", "conjugate", "re", "im")
_NEVER_ENTRYWISE = (*RANGED, "O", "o", "P", "hyper", "meijerg")
_HIGHEST_ORDER = 2  # Of a derivative by a vector: a third would have three indices.


@dataclass(frozen=True)
class Shaper:
    """Builds the trees at one place of a formula."""

    scope: Scope
    domains: Mapping[str, Domain]
    bound: Mapping[str, Shape] = field(default_factory=dict)
    spans: tuple[Span, ...] | None = ()  # None within Piecewise, whose conditions may keep an index in range.
    identity: sp.Expr = UNSIZED  # The size of eye().

    def shaped(self, node: Node) -> Shaped:
        try:
            return self._operation(node)
        except Misfit as misfit:
            raise ReadingError(str(misfit), node.at) from None

    def relation(self, left: Node, sign: str, right: Node) -> tuple[Shaped, str, Shaped]:
        one, other = self._together([left, right])
        try:
            return matrices.compared(one, sign, other)
        except Misfit as misfit:
            raise ReadingError(str(misfit), right.at) from None

    def size(self, node: Node) -> sp.Expr:
        size = polynomial(node)
        if size is None or (size.is_Integer and size < 1):
            raise ReadingError(
                "a size is a positive whole number, an integer symbol, or a sum or product of them", node.at
            )
        for name in sorted(names_in(node)):
            if name in self.bound or name not in self.domains or self.domains[name].kind != "integer":
                raise ReadingError(f'{name} is a size, so declare it as "integer [1, oo)"', node.at)
        least = size.xreplace(
            {symbol: max(self.domains[symbol.name].low, ONE) for symbol in size.free_symbols}
        )
        if least > MAX_SIZE:
            raise ReadingError(f"a size of {least} passes the limit of {MAX_SIZE}", node.at)
        return size

    def _operation(self, node: Node) -> Shaped:
        match node.kind:
            case "symbol" | "index" | "apply":
                return self._named(node)
            case "chain":
                links = zip(node.value.split(), pairwise(node.args), strict=True)
                found = [self.relation(left, sign, right) for sign, (left, right) in links]
                return Shaped(inert(sp.And, *[relation(sign, a.expr, b.expr) for a, sign, b in found]))
            case "call":
                return self._call(node)
        parts = self._together(node.args) if node.kind == "add" else list(map(self.shaped, node.args))
        if not any(part.shape for part in parts):
            return _assembled(node, parts)
        if node.kind == "mul":
            return matrices.product(self._sized_factors(node.args, parts))
        if node.kind == "pow":
            return matrices.power(*parts)
        if node.kind == "div" and parts[1].shape:
            raise Misfit(f"cannot divide by {parts[1]}; multiply by inv(A), on the side that is meant")
        if node.kind == "tuple":
            raise Misfit(f"expected a number, not {next(part for part in parts if part.shape)}")
        parts = alike(parts, "add") if node.kind == "add" else parts
        return _assembled(node, parts, parts[0].shape)

    def _together(self, nodes: Sequence[Node]) -> list[Shaped]:
        """Operands that are to have one shape, which gives eye() its size."""
        parts = list(map(self.shaped, nodes))
        size = next((part.shape[0] for part in parts if part.shape and not part.is_unsized), UNSIZED)
        return [self._resized(node, part, size) for node, part in zip(nodes, parts, strict=True)]

    def _resized(self, node: Node, part: Shaped, size: sp.Expr) -> Shaped:
        return replace(self, identity=size).shaped(node) if part.is_unsized and size != UNSIZED else part

    def _sized_factors(self, nodes: Sequence[Node], parts: list[Shaped]) -> list[Shaped]:
        for place, node in enumerate(nodes):
            sizes = [each.shape[0] for each in parts[place + 1 :] if each.shape and not each.is_unsized]
            before = [each.shape[1] for each in parts[:place] if each.shape and not each.is_unsized]
            sizes = [size for size in (*before[-1:], *sizes[:1]) if size != 1]
            parts[place] = self._resized(node, parts[place], sizes[0] if sizes else UNSIZED)
        return parts

    def _named(self, node: Node) -> Shaped:
        name = node.value
        sort = None if name in self.bound else self.scope.sorts.get(name)
        shape = self.bound.get(name) or (value_shape(sort) if sort else None)
        is_sequence = isinstance(sort, SequenceSort) or (
            name in self.scope.definitions and name not in self.bound
        )
        if isinstance(sort, FunctionSort):
            pairs = zip(node.args, sort.arguments, strict=True)
            found = op.Apply(sp.Symbol(name), *[self._argument(name, *pair) for pair in pairs])
        elif node.kind == "symbol" and is_sequence:
            raise Misfit(f"{name} is a sequence; pick a term, as in {name}[i]")
        elif node.kind == "index" and not is_sequence and not self.scope.random.get(name):
            return self._entry(name, Shaped(sp.Symbol(name), shape), node.args)
        else:
            found = assemble(node, list(map(self._number, node.args)))
        return Shaped(op.Entry(found, 1, 1)) if shape == (1, 1) else Shaped(found, shape)

    def _argument(self, function: str, node: Node, sort: Domain | MatrixSort) -> sp.Expr:
        found, wanted = self.shaped(node), value_shape(sort)
        if wanted and matrices.is_zero(found):
            return op.Zeros(*wanted)
        if found.size != (wanted or (1, 1)):
            raise ReadingError(f"{function} takes {described_shape(wanted)} here, not {found}", node.at)
        return matrices.as_matrix(found) if wanted else found.expr

    def _number(self, node: Node) -> sp.Expr:
        if (found := self.shaped(node)).shape:
            raise ReadingError(f"expected a number, not {found}", node.at)
        return found.expr

    def _entry(self, name: str, whole: Shaped, indices: Sequence[Node]) -> Shaped:
        if not whole.shape:
            raise Misfit(f"{name} is a number, and takes no index")
        if len(indices) > 2 or (len(indices) == 1 and 1 not in whole.shape):
            raise Misfit(f"{name} is {whole}; it takes {'one index' if 1 in whole.shape else 'two indices'}")
        if len(indices) == 1:
            first = Node("number", "1", at=indices[0].at)
            indices = (indices[0], first) if whole.shape[1] == 1 else (first, indices[0])
        for index, size in zip(indices, whole.shape, strict=True):
            if self.spans is not None or index.integer() is not None:
                check_index(name, index, size, self.spans or ())
        return Shaped(op.Entry(whole.expr, *map(self._number, indices)))

    def _call(self, node: Node) -> Shaped:
        name, args = node.value, node.args
        if name in ("eye", "zeros", "ones"):
            sizes = [*map(self.size, args)] or [self.identity]
            if name == "eye":
                return matrix(op.Identity(sizes[0]), sizes[0], sizes[0])
            sizes += [] if args else [ONE]
            return matrix(
                (op.Zeros if name == "zeros" else op.Ones)(sizes[0], sizes[-1]), sizes[0], sizes[-1]
            )
        if name == "Entry":
            whole = self.shaped(args[0])
            if not whole.shape and args[0].kind == "index" and isinstance(whole.expr, sp.Indexed):
                return self.shaped(args[0].with_args(*args[0].args, *args[1:]))
            return self._entry(show_text(args[0]) if args[0].size < 9 else "this", whole, args[1:])
        if name == "Matrix":
            return self._blocks([row.args for row in args[0].args])
        if name == "Derivative":
            return self._derivative(node)
        if name == "Piecewise":
            inner = replace(self, spans=None)
            values = alike(inner._together([piece.args[0] for piece in args]), "choose between")
            tests = [inner.shaped(piece.args[1]).expr for piece in args]
            pieces = [inert(sp.Tuple, value.expr, test) for value, test in zip(values, tests, strict=True)]
            return Shaped(assemble(node, pieces), values[0].shape)
        if name in (*RANGED, "Limit", "Subs"):
            return self._binder(node)
        parts = list(map(self.shaped, args))
        if any(part.is_unsized for part in parts) and name not in (
            "inv",
            "transpose",
            "adjoint",
            "exp",
            "expm",
        ):
            raise Misfit(UNKNOWN_SIZE)
        if name == "norm":
            return matrices.norm(parts[0], self._order_of_norm(node, parts))
        if name == "inner":
            readings = [
                f"an inner product as conjugating its {which} argument" for which in ("second", "first")
            ]
            place = int(self.scope.notes.takes(*readings))
            parts[place] = Shaped(inert(sp.conjugate, parts[place].expr), parts[place].shape)
            return RULES["dot"](*parts)
        if name in RULES:
            return RULES[name](*parts)
        if (
            name == "real_root"
            and not any(part.shape for part in parts)
            and not is_real(args[0], self.domains)
        ):
            return Shaped(root_of_complex(parts[0].expr, parts[1].expr))
        return (
            self._of_matrices(node, parts) if any(part.shape for part in parts) else _assembled(node, parts)
        )

    def _blocks(self, rows: list[tuple[Node, ...]]) -> Shaped:
        parts = [list(map(self.shaped, row)) for row in rows]
        heights, _ = matrices.block_sizes(parts)
        for row, shaped, size in zip(rows, parts, heights, strict=True):
            shaped[:] = [self._resized(node, part, size) for node, part in zip(row, shaped, strict=True)]
        return matrices.blocks(parts)

    def _order_of_norm(self, node: Node, parts: list[Shaped]) -> sp.Expr:
        if len(parts) == 2:
            return self._number(node.args[1])
        readings = [f"the norm of a matrix as its {kind} norm" for kind in ("Frobenius", "spectral")]
        is_frobenius = 1 not in parts[0].size and self.scope.notes.takes(*readings)
        return sp.Symbol("fro") if is_frobenius else sp.Integer(2)

    def _of_matrices(self, node: Node, parts: list[Shaped]) -> Shaped:
        """A function of numbers, given a vector or a matrix."""
        name, first = node.value, next(part for part in parts if part.shape)
        rows, columns = first.size
        if name in _LINEAR:
            return _assembled(node, parts, parts[0].shape)
        if name in ("Var", "Cov"):
            x, y = parts[0], parts[name == "Cov"]
            if x.size[1] != 1 or y.size[1] != 1:
                raise Misfit(f"{name} takes numbers or vectors, not {x if x.size[1] != 1 else y}")
            return _assembled(node, parts, (x.size[0], y.size[0]) if x.shape or y.shape else None)
        if rows == columns and name in ("exp", "sqrt"):
            return RULES["expm"](first) if name == "exp" else matrices.power(first, Shaped(sp.S.Half))
        if 1 not in first.size or name in _NEVER_ENTRYWISE:
            hint = "; write det(A) or norm(A, p)" if name == "Abs" else ""
            raise Misfit(f"{name} does not take {first}{hint}")
        alike([part for part in parts if part.shape], f"apply {name} to")
        i, j = (sp.Symbol(fresh_name(stem, names_in(node), self.scope)) for stem in "ij")
        if name in ("Max", "Min") and len(parts) == 1:
            entry = op.Entry(first.expr, *((i, 1) if columns == 1 else (1, i)))
            return Shaped(getattr(op, f"Indexed{name}")(entry, sp.Tuple(i, 1, rows * columns)))
        body = assemble(node, [op.Entry(part.expr, i, j) if part.shape else part.expr for part in parts])
        return Shaped(op.Tabulated(body, sp.Tuple(i, 1, rows), sp.Tuple(j, 1, columns)), first.shape)

    def _binder(self, node: Node) -> Shaped:
        name, (body, *rest), inner = node.value, node.args, self
        if name in ("Limit", "Subs"):
            variable, point = sp.Symbol(rest[0].value), self.shaped(rest[1])
            if name == "Limit" and point.shape:
                raise Misfit(f"the point of a limit is a number, not {point}")
            found = self._binding(variable.name, point.shape).shaped(body)
            if isinstance(found.expr, op.Gradient) and found.expr.args[1:] == (variable, variable):
                return Shaped(op.Gradient(found.expr.args[0], variable, point.expr), found.shape)
            others = [variable, point.expr, *[sp.Symbol(side.value) for side in rest[2:]]]
            return Shaped(assemble(node, [found.expr, *others]), found.shape)
        ranges: list[sp.Basic] = []
        for bound, *ends in (span.args for span in reversed(rest)):
            ranges.insert(0, inert(sp.Tuple, sp.Symbol(bound.value), *map(inner._number, ends)))
            inner = inner._binding(bound.value, None, *(ends if self.scope.sorts else ()))
        found = inner.shaped(body)
        if found.shape and name not in _LINEAR:
            raise Misfit(f"{name.removeprefix('Indexed')} takes numbers, not {found}")
        return Shaped(assemble(node, [found.expr, *ranges]), found.shape)

    def _binding(self, name: str, shape: Shape, *ends: Node) -> "Shaper":
        low, high = map(polynomial, ends) if ends else (None, None)
        spans = None if self.spans is None else (*self.spans, Span(sp.Symbol(name), low, high))
        return replace(self, bound={**self.bound, name: shape}, spans=spans)

    def _derivative(self, node: Node) -> Shaped:
        found = self.shaped(node.args[0])
        pairs = [(self.shaped(pair.args[0]), pair.args[1]) for pair in node.args[1:]]
        if not any(variable.shape for variable, _ in pairs):
            built = [inert(sp.Tuple, variable.expr, self._number(order)) for variable, order in pairs]
            return Shaped(inert(sp.Derivative, found.expr, *built), found.shape)
        for variable, order in pairs:
            if not variable.shape:
                pair = inert(sp.Tuple, variable.expr, self._number(order))
                found = Shaped(inert(sp.Derivative, found.expr, pair), found.shape)
                continue
            if not variable.expr.is_Symbol or not 0 < (count := order.integer() or 0) <= _HIGHEST_ORDER:
                raise Misfit("a derivative by a vector or a matrix is by its name, and of order 1 or 2")
            for _ in range(count):
                if found.shape and (found.shape[1], variable.shape[1]) != (1, 1):
                    raise Misfit(f"the derivative of {found} by {variable} is no matrix; take one entry")
                shape = (found.shape[0], variable.shape[0]) if found.shape else variable.shape
                found = Shaped(op.Gradient(found.expr, variable.expr, variable.expr), shape)
        return found


def _assembled(node: Node, parts: Sequence[Shaped], shape: Shape = None) -> Shaped:
    return Shaped(assemble(node, [part.expr for part in parts]), shape)
