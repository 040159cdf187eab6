"""The value of a tree once its sizes, entries, terms and functions are given.

What arithmetic cannot finish, such as an integral, comes out as a `Term` for the one evaluator.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import add, mul
from typing import Any, Protocol, TypeAlias

import numpy as np
import sympy as sp
from flint import fmpq

from derivata.verify.judge.enclose import Undefined, Unsupported
from derivata.verify.judge.instances import linear_algebra as la
from derivata.verify.judge.instances.arithmetic import Arithmetic, template
from derivata.verify.judge.instances.matrix_functions import exponential, power
from derivata.verify.judge.instances.numbers import (
    ONE,
    ZERO,
    Array,
    Number,
    Quantity,
    Term,
    array,
    as_ball,
    each_entry,
    entries,
    is_exact,
    is_open,
    is_zero,
    primal,
    sign,
    whole,
)
from derivata.verify.judge.trees import name_of, names
from derivata.verify.judge.work import spend
from derivata.verify.language import operators as op

Slot: TypeAlias = tuple[sp.Symbol, tuple[int, ...]]  # A symbol, or a sequence and the indices of a term.
Rule: TypeAlias = Callable[["Scope", Any], Quantity]
MOST_ENTRIES = 20_000


class Values(Protocol):
    """What the free symbols stand for."""

    def read(self, slot: Slot) -> Quantity: ...

    def read_far(self, name: sp.Symbol, index: sp.Expr, starts: Mapping[sp.Symbol, sp.Expr]) -> Quantity: ...

    def apply(self, name: sp.Symbol, arguments: list[Quantity]) -> Quantity: ...

    def is_complex(self, name: sp.Symbol) -> bool: ...

    def shape(self, expr: sp.Expr, scope: "Scope") -> list[int] | None: ...


class Scope:
    """Evaluates trees. Each is worked out once, in the outermost scope that binds none of its symbols."""

    def __init__(self, values: Values, arithmetic: Arithmetic, rules: Mapping[type, Rule]) -> None:
        self.values, self.arithmetic, self.rules = values, arithmetic, rules
        self.starts: dict[sp.Symbol, sp.Expr] = {}  # Where the index of each infinite sum begins.
        self._parent: Scope | None = None
        self._bound: Mapping[Slot, Quantity] = {}
        self._names: frozenset[sp.Symbol] = frozenset()
        self._known: dict[sp.Basic, Quantity] = {}

    def binding(self, bound: Mapping[Slot, Quantity]) -> "Scope":
        inner = Scope(self.values, self.arithmetic, self.rules)
        inner._parent, inner._bound, inner.starts = self, bound, self.starts
        inner._names = frozenset(name for name, _ in bound)
        return inner

    def where(self, name: sp.Symbol, value: Quantity) -> "Scope":
        return self.binding({(name, ()): value})

    def value(self, expr: sp.Basic) -> Quantity:
        scope, held = self, names(expr)
        while scope._parent is not None and scope._names.isdisjoint(held):
            scope = scope._parent
        if (known := scope._known.get(expr)) is None:
            spend(20)
            rule = next(self.rules[kind] for kind in type(expr).__mro__ if kind in self.rules)
            known = scope._known[expr] = rule(scope, expr)
        return known

    def matrix(self, expr: sp.Basic) -> Array:
        value = self.value(expr)
        return value if isinstance(value, np.ndarray) else array([[value]])

    def integer(self, expr: sp.Basic) -> int:
        return whole(self.value(expr))

    def read(self, slot: Slot) -> Quantity:
        if slot in self._bound:
            return self._bound[slot]
        return self.values.read(slot) if self._parent is None else self._parent.read(slot)

    def slot(self, expr: sp.Basic) -> Slot:
        """Of a symbol, or of a term of a sequence."""
        if isinstance(expr, sp.Indexed):
            return name_of(expr), tuple(map(self.integer, expr.args[1:]))
        return expr, ()

    def holds(self, condition: sp.Basic) -> bool:
        """Whether a condition on constants is true. It raises `Unsupported` unless that is certain."""
        if condition in (sp.true, sp.false):
            return bool(condition)
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self.holds, condition.args))
        if isinstance(condition, sp.Not):
            return not self.holds(condition.args[0])
        if isinstance(condition, sp.Implies | sp.Equivalent):
            return bool(condition.func(*map(self.holds, condition.args)))
        if not isinstance(condition, sp.Rel):
            raise Unsupported(f"the condition {type(condition).__name__} cannot be decided")
        if any(side in (sp.oo, -sp.oo) for side in condition.args):
            return bool(condition.func(*(side if side.is_infinite else 0 for side in condition.args)))
        gaps = [primal(gap) for gap in entries(self.value(condition.lhs) - self.value(condition.rhs))]
        if isinstance(condition, sp.Eq | sp.Ne):
            return _all_zero(gaps) == isinstance(condition, sp.Eq)
        return all(sign(gap) in SIGNS[condition.rel_op] for gap in gaps)


SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), ">=": (0, 1), ">": (1,)}


def _all_zero(gaps: list[Number]) -> bool:
    if any(not is_zero(gap) and (is_exact(gap) or not as_ball(gap).contains(0)) for gap in gaps):
        return False
    if all(is_zero(gap) or as_ball(gap).is_zero() for gap in gaps):
        return True
    raise Unsupported("two numbers are too close to be compared")


def _term(scope: Scope, expr: sp.Indexed) -> Quantity:
    if len(expr.args) == 2 and is_open(index := scope.value(expr.args[1])) and type(index) is Term:
        return scope.values.read_far(name_of(expr), index.expr, scope.starts)
    return scope.read(scope.slot(expr))


def _sum(scope: Scope, expr: sp.Add) -> Quantity:
    return reduce(add, map(scope.value, expr.args))


def _product(scope: Scope, expr: sp.Mul) -> Quantity:
    total = reduce(mul, map(scope.value, expr.args))
    spend(getattr(total, "size", 0))
    return total


def _power(scope: Scope, expr: sp.Pow) -> Number:
    base, exponent = expr.args[0], scope.value(expr.args[1])
    if isinstance(base, op.Norm) and base.args[1] == 2 and type(exponent) is fmpq:
        squares = map(scope.arithmetic.squared_modulus, scope.matrix(base.args[0]).flat)
        return scope.arithmetic.power(sum(squares, ZERO), exponent / 2)
    return (
        scope.arithmetic.exp(exponent)
        if base is sp.E
        else scope.arithmetic.power(scope.value(base), exponent)
    )


def _function(scope: Scope, expr: sp.Expr) -> Number:
    if not isinstance(expr, sp.Function):
        if expr.args:
            raise Unsupported(f"{type(expr).__name__} cannot be evaluated at an instance")
        return scope.arithmetic.constant(expr)
    call, arguments = template(expr)
    return scope.arithmetic.call(call, [scope.value(argument) for argument in arguments])


def _entry(scope: Scope, expr: op.Entry) -> Number:
    matrix, place = scope.matrix(expr.args[0]), [scope.integer(index) - 1 for index in expr.args[1:]]
    if not all(0 <= index < size for index, size in zip(place, matrix.shape, strict=True)):
        raise Undefined("an index is out of range")
    return matrix[tuple(place)]


def sizes(scope: Scope, *exprs: sp.Expr) -> list[int]:
    found = [scope.integer(expr) for expr in exprs]
    if min(found) < 1:
        raise Undefined("a size is not positive")
    if found[0] * found[-1] > MOST_ENTRIES:
        raise Unsupported("a matrix is too large")
    spend(found[0] * found[-1])
    return found


def _tabulated(scope: Scope, expr: op.Tabulated) -> Array:
    body, (i, _, rows), (j, _, columns) = expr.args
    height, width = sizes(scope, rows, columns)
    lines = [scope.where(i, fmpq(row + 1)) for row in range(height)]
    return array([[line.where(j, fmpq(column + 1)).value(body) for column in range(width)] for line in lines])


def _diagonal(column: Array) -> Array:
    matrix = la.filled(column.size, column.size)
    np.fill_diagonal(matrix, column.flatten())
    return matrix


def _kronecker(one: Array, other: Array) -> Array:
    if one.size * other.size > MOST_ENTRIES:
        raise Unsupported("a matrix is too large")
    spend(30 + 2 * one.size * other.size)
    return np.kron(one, other)


def _on_matrices(function: Callable[..., Quantity]) -> Rule:
    return lambda scope, expr: function(*map(scope.matrix, expr.args))


def _entrywise(method: Callable[[Arithmetic, Number], Number]) -> Rule:
    return lambda scope, expr: each_entry(lambda x: method(scope.arithmetic, x), scope.value(expr.args[0]))


def _norm(function: Callable[[Array, Number | None, Arithmetic], Number]) -> Rule:
    def rule(scope: Scope, expr: sp.Expr) -> Number:
        order = None if expr.args[1] is sp.oo else scope.value(expr.args[1])
        return function(scope.matrix(expr.args[0]), order, scope.arithmetic)

    return rule


ALGEBRA: dict[type, Rule] = {
    sp.Basic: _function,
    sp.Symbol: lambda scope, expr: scope.read((expr, ())),
    sp.Indexed: _term,
    sp.UnevaluatedExpr: lambda scope, expr: scope.value(expr.args[0]),
    sp.Add: _sum,
    sp.Mul: _product,
    sp.Pow: _power,
    sp.Max: lambda scope, expr: scope.arithmetic.extreme([*map(scope.value, expr.args)], 1),
    sp.Min: lambda scope, expr: scope.arithmetic.extreme([*map(scope.value, expr.args)], -1),
    sp.Abs: _entrywise(Arithmetic.modulus),
    sp.conjugate: _entrywise(Arithmetic.conjugate),
    sp.re: _entrywise(Arithmetic.real),
    sp.im: _entrywise(Arithmetic.imag),
    op.Apply: lambda scope, expr: scope.values.apply(expr.args[0], [*map(scope.value, expr.args[1:])]),
    op.MatrixProduct: _on_matrices(lambda *factors: reduce(la.product, factors)),
    op.MatrixPower: lambda s, expr: power(s.matrix(expr.args[0]), s.value(expr.args[1]), s.arithmetic),
    op.Inverse: _on_matrices(la.inverse),
    op.Transpose: _on_matrices(np.transpose),
    op.MatrixExp: lambda scope, expr: exponential(scope.matrix(expr.args[0]), scope.arithmetic),
    op.Identity: lambda scope, expr: la.identity(*sizes(scope, *expr.args)),
    op.Zeros: lambda scope, expr: la.filled(*sizes(scope, *expr.args)),
    op.Ones: lambda scope, expr: la.filled(*sizes(scope, *expr.args)) + ONE,
    op.DiagonalMatrix: _on_matrices(_diagonal),
    op.DiagonalOf: _on_matrices(lambda matrix: matrix.diagonal().reshape(-1, 1)),
    op.Kronecker: _on_matrices(_kronecker),
    op.Hadamard: _on_matrices(mul),
    op.Blocks: lambda scope, expr: np.block([[*map(scope.matrix, row)] for row in expr.args]),
    op.Tabulated: _tabulated,
    op.Entry: _entry,
    op.Trace: _on_matrices(lambda matrix: sum(matrix.diagonal(), ZERO)),
    op.Determinant: _on_matrices(la.determinant),
    op.Rank: _on_matrices(la.rank),
    op.Norm: _norm(la.norm),
    op.OperatorNorm: _norm(la.operator_norm),
    op.SmallestEigenvalue: _on_matrices(lambda matrix: la.extreme_eigenvalue(matrix, -1)),
    op.LargestEigenvalue: _on_matrices(lambda matrix: la.extreme_eigenvalue(matrix, 1)),
}
