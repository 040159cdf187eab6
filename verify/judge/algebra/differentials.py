"""Remove derivatives from a goal by the rules of the calculus.

A gradient is read off the differential: if d f = trace(G^T dX), it is G. The variable has no structure
while that is done, since its entries vary independently.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import sympy as sp

from derivata.verify.judge.algebra.building import minus, plus, times
from derivata.verify.judge.algebra.components import entry_of
from derivata.verify.judge.algebra.goal import Goal, Substitution
from derivata.verify.judge.algebra.matrix_rules import InverseIfAny
from derivata.verify.judge.algebra.normal_form import RULES
from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.scalars import Stuck, ask
from derivata.verify.judge.algebra.smoothness import Jet, is_smooth
from derivata.verify.judge.algebra.words import Polynomial, source_of_word
from derivata.verify.judge.trees import (
    dimensions,
    make,
    names,
    one_at_a_time,
    shape,
    substitute,
    with_arguments,
)
from derivata.verify.judge.work import spend
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import MatrixSort

Change = Callable[[sp.Basic], sp.Expr | None]  # The differential of a tree; None where it is zero.

_MULTILINEAR = (sp.Mul, op.MatrixProduct, op.Kronecker, op.Hadamard)
_LINEAR = (op.Transpose, op.Trace, op.DiagonalMatrix, op.DiagonalOf, op.Entry)
_SMOOTH = (sp.exp, sp.log, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.erf, sp.erfc)
_SPECIAL = (sp.gamma, sp.loggamma, sp.asinh)
_HIGHEST_ORDER = 6


class Calculus:
    """Differentiates the trees of a goal. With `by_entries`, a gradient becomes a table of its entries."""

    def __init__(self, goal: Goal, by_entries: bool = False) -> None:
        self.goal, self._by_entries = replace(goal, sorts=dict(goal.sorts)), by_entries
        self.cleared = cache(self._cleared)

    def cleared_goal(self) -> Goal:
        """Hypotheses with derivatives that no rule takes are dropped."""
        goal, hypotheses = self.goal, []
        left, right = self.cleared(goal.left), self.cleared(goal.right)
        for hypothesis in goal.hypotheses:
            try:
                hypotheses.append(self.cleared(hypothesis))
            except Stuck:
                continue
        return replace(
            goal, left=left, right=right, hypotheses=tuple(hypotheses), given=tuple(map(_values, goal.given))
        )

    def _cleared(self, expr: sp.Basic) -> sp.Basic:
        if not expr.has(sp.Derivative, op.Gradient, Substitution):
            return expr
        if isinstance(expr, op.Gradient):
            return self._gradient(*expr.args)
        if isinstance(expr, Substitution):
            for variable, point in zip(*expr.args[1:], strict=True):
                self._declare(variable, point)
            return substitute(
                self.cleared(expr.args[0]),
                dict(zip(expr.args[1], map(self.cleared, expr.args[2]), strict=True)),
            )
        if not isinstance(expr, sp.Derivative):
            return with_arguments(expr, map(self.cleared, expr.args))
        body, (variable, order) = one_at_a_time(expr)
        if not (order.is_Integer and 0 <= order <= _HIGHEST_ORDER):
            raise Stuck("the order of a derivative is not a small number")
        body = self.cleared(body)
        for _ in range(order):
            body = self.derivative(body, variable)
        return body

    def _declare(self, variable: sp.Symbol, like: sp.Basic) -> tuple[sp.Expr, sp.Expr] | None:
        if size := shape(self.cleared(like), self.goal):
            if self.goal.is_complex:
                raise Stuck("no rule differentiates by a complex matrix")
            self.goal.sorts[variable] = MatrixSort(*size)  # type: ignore[index]
        return size

    def _zero(self, like: sp.Basic) -> sp.Expr:
        return op.Zeros(*size) if (size := shape(like, self.goal)) else sp.S.Zero

    def derivative(self, body: sp.Expr, variable: sp.Basic) -> sp.Expr:
        """By a symbol, a term of a sequence or an entry."""
        if isinstance(variable, op.Entry):
            matrix, *place = variable.args
            if not matrix.is_Symbol:
                raise Stuck("no rule differentiates by an entry of a term")
            i, j = sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)
            rows, columns = dimensions(matrix, self.goal)
            spans = sp.Tuple(i, 1, rows), sp.Tuple(j, 1, columns)
            unit = op.Tabulated(
                times(*(make(sp.KroneckerDelta, *pair) for pair in zip((i, j), place, strict=True))), *spans
            )
            return self._differential(body, matrix, lambda _: unit)
        if isinstance(variable, sp.Indexed):

            def of_term(term: sp.Basic) -> sp.Expr:
                return times(
                    *(
                        make(sp.KroneckerDelta, *pair)
                        for pair in zip(term.args[1:], variable.args[1:], strict=True)
                    )
                )

            return self._differential(body, sp.Symbol(variable.base.name), of_term)
        if variable.is_integer:
            raise Stuck("a derivative is by an integer")
        return self._differential(body, variable, lambda _: sp.S.One)

    def _gradient(self, body: sp.Expr, variable: sp.Symbol, point: sp.Expr) -> sp.Expr:
        size = self._declare(variable, point)
        if not variable.is_Dummy or size is None:
            raise Stuck("no rule differentiates by a term of a sequence of matrices")
        body, step = self.cleared(body), sp.Dummy("step")
        rows = shape(body, self.goal)
        if self._by_entries:
            i, j = sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)
            scalar, by = (
                (body, op.Entry(variable, i, j))
                if rows is None
                else (entry_of(body, i, sp.S.One, self.goal), op.Entry(variable, j, 1))
            )
            height, width = size if rows is None else (rows[0], size[0])
            found = op.Tabulated(self.derivative(scalar, by), sp.Tuple(i, 1, height), sp.Tuple(j, 1, width))
        else:
            self.goal.sorts[step] = self.goal.sorts[variable]  # type: ignore[index]
            change = self._differential(body, variable, lambda _: step)
            found = self._coefficient(change, step) or op.Zeros(
                *(size if rows is None else (rows[0], size[0]))
            )
        return substitute(found, {variable: self.cleared(point)})

    def _coefficient(self, change: sp.Expr, step: sp.Symbol) -> sp.Expr | None:
        """G such that the change is trace(G^T step), or J such that it is J step."""
        ring = Ring(self.goal, RULES | {InverseIfAny: _as_it_stands})
        form, letter, found = ring.form(change), ring.matrix(step).leading[0], []
        for word, factor in form.terms.items() if isinstance(form, Polynomial) else [((), form)]:
            if any(step in names(each.source) for each in word):
                if word[-1] is not letter:
                    raise Stuck("a Jacobian cannot be read off")
                found.append(
                    times(
                        ring.source(factor),
                        source_of_word(word[:-1]) if word[:-1] else op.Identity(letter.rows),
                    )
                )
                continue
            for atom in sorted(ring.depends(factor, step), key=str):
                slope = self._of_atom(ring, atom, step)
                slope = op.MatrixProduct(source_of_word(word), op.Transpose(slope)) if word else slope
                found.append(times(ring.source(ask(sp.diff, factor, atom)), slope))
        return plus(*found)

    def _of_atom(self, ring: Ring, atom: sp.Symbol, step: sp.Symbol) -> sp.Expr:
        source = ring.sources[atom]
        if isinstance(source, sp.Sum) and (inner := self._coefficient(source.args[0], step)):
            fresh = {span[0]: sp.Dummy("i", integer=True) for span in source.args[1:]}
            return substitute(with_arguments(source, [inner, *source.args[1:]]), fresh)
        word = (isinstance(source, op.Trace) and ring.details[atom]) or ()
        for place, letter in enumerate(word):
            if letter.source in (step, op.Transpose(step)):
                rest = word[place + 1 :] + word[:place]
                product = source_of_word(rest) if rest else op.Identity(letter.rows)
                return op.Transpose(product) if letter.source == step else product
        raise Stuck("a gradient cannot be read off")

    def _differential(self, expr: sp.Expr, name: sp.Symbol, leaf: Callable[[sp.Basic], sp.Expr]) -> sp.Expr:
        @cache
        def change(part: sp.Basic) -> sp.Expr | None:
            spend(20)
            if name not in names(part):
                return None
            if part == name or (isinstance(part, sp.Indexed) and part.base.name == name.name):
                return leaf(part)
            return self._rule(part, change, name)

        return self._zero(expr) if (found := change(expr)) is None else found

    def _rule(self, expr: sp.Expr, change: Change, name: sp.Symbol) -> sp.Expr | None:
        args, kind = expr.args, type(expr)
        if expr.is_Add:
            return plus(*map(change, args))
        if isinstance(expr, _MULTILINEAR):
            return plus(
                *(
                    make(kind, *args[:k], d, *args[k + 1 :])
                    for k, x in enumerate(args)
                    if (d := change(x)) is not None
                )
            )
        if isinstance(expr, op.Apply | Jet):
            return self._chain_rule(expr, change)
        if isinstance(expr, sp.Integral):
            return self._leibniz(expr, change, name)
        if isinstance(expr, sp.Pow):
            return self._power(expr, change)
        if kind is sp.log and isinstance(args[0], sp.Abs) and not self.goal.is_complex:
            return change(make(sp.log, args[0].args[0]))
        if kind is sp.log and isinstance(args[0], sp.Product) and not expr.has(sp.oo, -sp.oo):
            return change(make(sp.Sum, make(sp.log, args[0].args[0]), *args[0].args[1:]))
        if kind is op.Trace and isinstance(args[0], op.MatrixExp | op.MatrixPower):
            return self._trace_of_function(args[0], change)
        if any(name in names(part) for part in args[1:]) or (inner := change(args[0])) is None:
            raise Stuck(f"no rule differentiates {kind.__name__}")
        operand = args[0]
        if isinstance(expr, (*_LINEAR, op.Tabulated)) or (kind is sp.Sum and not expr.has(sp.oo, -sp.oo)):
            return make(kind, inner, *args[1:])
        if kind is op.Inverse:
            return minus(op.MatrixProduct(expr, inner, expr))
        if kind is op.Determinant:
            return times(expr, op.Trace(op.MatrixProduct(InverseIfAny(operand), inner)))
        if kind is op.MatrixPower and args[1].is_Integer and 0 < abs(args[1]) <= 2 * _HIGHEST_ORDER:
            return change(
                op.MatrixProduct(*[operand if args[1] > 0 else op.Inverse(operand)] * abs(int(args[1])))
            )
        if kind is op.MatrixExp and self._commute(operand, inner):
            return op.MatrixProduct(inner, expr)
        if kind is op.Norm and args[1] == 2 and not self.goal.is_complex:
            return times(
                op.Trace(op.MatrixProduct(op.Transpose(operand), inner)), make(sp.Pow, expr, sp.S.NegativeOne)
            )
        if isinstance(expr, _SMOOTH + _SPECIAL):
            u = sp.Dummy()
            return times(substitute(kind(u).diff(u), {u: operand}), inner)
        raise Stuck(f"no rule differentiates {kind.__name__}")

    def _trace_of_function(self, function: sp.Expr, change: Change) -> sp.Expr | None:
        """d trace(g(A)) = trace(g'(A) dA), though A and dA do not commute."""
        operand, *exponent = function.args
        if exponent and not (exponent[0].is_integer and exponent[0].is_zero is False):
            raise Stuck("the power of a matrix is not known to be a nonzero integer")
        slope = times(exponent[0], op.MatrixPower(operand, exponent[0] - 1)) if exponent else function
        return op.Trace(op.MatrixProduct(slope, change(operand)))

    def _commute(self, one: sp.Expr, other: sp.Expr) -> bool:
        ring = Ring(self.goal, RULES)
        a, b = ring.matrix(one), ring.matrix(other)
        return not (ring.product(a, b) - ring.product(b, a)).terms

    def _power(self, expr: sp.Pow, change: Change) -> sp.Expr | None:
        base, exponent = expr.args
        if isinstance(base, op.Norm) and base.args[1] == 2 and exponent == 2 and not self.goal.is_complex:
            return change(op.Trace(op.MatrixProduct(op.Transpose(base.args[0]), base.args[0])))
        lower = make(sp.Pow, base, exponent - 1 if exponent.is_Number else plus(exponent, sp.S.NegativeOne))
        found = [times(exponent, lower, inner)] if (inner := change(base)) is not None else []
        if (inner := change(exponent)) is not None:
            found.append(times(expr, make(sp.log, base), inner))
        return plus(*found)

    def _chain_rule(self, expr: op.Apply | Jet, change: Change) -> sp.Expr | None:
        function, sort = expr.args[0], self.goal.sorts[expr.args[0]]
        places, arguments = (
            (list(expr.args[1]), expr.args[3:]) if isinstance(expr, Jet) else ([], expr.args[1:])
        )
        size, found = shape(expr, self.goal), []
        for place, argument in enumerate(arguments):
            if (inner := change(argument)) is None:
                continue
            further, along = sp.Tuple(*sorted([*places, sp.Integer(place)])), shape(argument, self.goal)
            if along is None:
                found.append(times(Jet(function, further, sp.Tuple(*(size or ())), *arguments), inner))
            elif size is None:
                slope = Jet(function, further, sp.Tuple(*along), *arguments)
                found.append(op.Trace(op.MatrixProduct(op.Transpose(slope), inner)))
            elif size[1] == along[1] == 1:
                # The rows belong to the value if that is a vector, and otherwise to the earlier argument.
                turned = any(k > place and isinstance(sort.arguments[k], MatrixSort) for k in places)
                slope = Jet(
                    function, further, sp.Tuple(*(size[0], along[0])[:: -1 if turned else 1]), *arguments
                )
                found.append(op.MatrixProduct(op.Transpose(slope) if turned else slope, inner))
            else:
                raise Stuck("a derivative has more than two axes")
        return plus(*found)

    def _leibniz(self, expr: sp.Integral, change: Change, name: sp.Symbol) -> sp.Expr | None:
        body, (variable, low, high) = one_at_a_time(expr)
        if (
            low.is_infinite
            or high.is_infinite
            or not all(is_smooth(body, x, self.goal) for x in (variable, name))
        ):
            raise Stuck("an integrand is not known to be smooth")
        found = (
            [make(sp.Integral, inner, sp.Tuple(variable, low, high))]
            if (inner := change(body)) is not None
            else []
        )
        for end, way in ((high, sp.S.One), (low, sp.S.NegativeOne)):
            if (speed := change(end)) is not None:
                found.append(times(way, speed, substitute(body, {variable: end})))
        return plus(*found)


def _as_it_stands(ring: Ring, expr: InverseIfAny) -> Polynomial:
    matrix = ring.matrix(expr.args[0])
    return ring.letter(InverseIfAny(ring.source(matrix)), matrix.rows, matrix.rows, is_real=matrix.is_real)


def _values(tree: sp.Basic) -> sp.Basic:
    """A tree that holds all that must have a value for this one to: what is differentiated, at the point."""
    if not tree.has(sp.Derivative, op.Gradient, Substitution):
        return tree
    if isinstance(tree, op.Gradient):
        return sp.Tuple(substitute(_values(tree.args[0]), {tree.args[1]: tree.args[2]}))
    if isinstance(tree, Substitution):
        return sp.Tuple(substitute(_values(tree.args[0]), dict(zip(*tree.args[1:], strict=True))))
    if isinstance(tree, sp.Piecewise | sp.Sum | sp.Product | sp.Integral | op.Binder):
        return sp.Tuple()
    return sp.Tuple(*map(_values, tree.args))
