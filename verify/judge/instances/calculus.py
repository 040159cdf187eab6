"""Sums, integrals, derivatives and limits of an instance, entry by entry.

Derivatives are carried forward through the arithmetic, so they owe nothing to the provers' rules.
"""

from collections.abc import Callable
from functools import reduce
from operator import add, mul

import numpy as np
import sympy as sp
from flint import acb, fmpq

from derivata.verify.judge.enclose import Unsupported
from derivata.verify.judge.instances.conditions import CONDITIONAL
from derivata.verify.judge.instances.interpreter import ALGEBRA, Rule, Scope, Slot
from derivata.verify.judge.instances.numbers import (
    ONE,
    ZERO,
    Dual,
    Gaussian,
    NeedsSymbols,
    Number,
    Quantity,
    Term,
    Variation,
    array,
    each_entry,
    from_sympy,
    is_open,
    is_zero,
    outermost,
    primal,
    reciprocal,
    split,
    to_sympy,
    whole,
)
from derivata.verify.judge.trees import make, one_at_a_time, with_arguments
from derivata.verify.judge.work import spend
from derivata.verify.language import operators as op

Place = tuple[int, ...]  # Of an entry.

_MOST_TERMS = 2000
_TERMS_BEFORE_THE_TAIL = 9  # Of an infinite sum; past them, every sequence follows its rule for far terms.


def _series(scope: Scope, expr: sp.Sum | sp.Product) -> Quantity:
    body, (index, *ends) = one_at_a_time(expr)
    is_sum = isinstance(expr, sp.Sum)
    combine = add if is_sum else mul
    low, high = (primal(scope.value(end)) for end in ends)

    def written_out(first: int, last: int) -> Quantity:
        if last - first > _MOST_TERMS:
            raise Unsupported("a sum has too many terms")
        if last < first - 1:
            reverse = written_out(last + 1, first - 1)
            return -reverse if is_sum else reciprocal(reverse)
        terms = [scope.where(index, fmpq(k)).value(body) for k in range(first, last + 1)]
        return reduce(combine, terms) if terms else _zeros_like(scope, body, index, first) if is_sum else ONE

    def left_over(first: sp.Expr, last: sp.Expr) -> Quantity:
        k = sp.Dummy(
            index.name, integer=True, **({"positive": True} if first.is_positive and last is sp.oo else {})
        )
        scope.starts[k] = first if last is sp.oo else last if first is -sp.oo else sp.nan

        def whole_series(term: Number) -> Number:
            if is_sum and is_zero(term):
                return ZERO
            return Term(with_arguments(expr, [to_sympy(term), sp.Tuple(k, first, last)]))

        return each_entry(whole_series, scope.where(index, Term(k)).value(body))

    if type(low) is fmpq and type(high) is fmpq:
        return written_out(whole(low), whole(high))
    if is_open(low) or is_open(high) or not body.has(sp.Indexed, op.MatrixPower):
        return left_over(to_sympy(low), to_sympy(high))
    first = (
        whole(low)
        if type(low) is fmpq
        else min(0, high if type(high) is fmpq else 0) - _TERMS_BEFORE_THE_TAIL
    )
    last = whole(high) if type(high) is fmpq else max(0, first) + _TERMS_BEFORE_THE_TAIL
    pieces = [written_out(int(first), last)]
    pieces += [left_over(to_sympy(low), sp.Integer(int(first) - 1))] if type(low) is not fmpq else []
    pieces += [left_over(sp.Integer(last + 1), to_sympy(high))] if type(high) is not fmpq else []
    return reduce(combine, pieces)


def _zeros_like(scope: Scope, body: sp.Expr, index: sp.Symbol, near: int) -> Quantity:
    """An empty sum has no term to take its shape from."""
    shape = scope.values.shape(body, scope.where(index, fmpq(near)))
    return ZERO if shape is None else array([[ZERO] * shape[1]] * shape[0])


def _extreme(way: int) -> Rule:
    def rule(scope: Scope, expr: sp.Expr) -> Number:
        body, (index, low, high) = one_at_a_time(expr)
        span = range(scope.integer(low), scope.integer(high) + 1)
        if len(span) > _MOST_TERMS:
            raise Unsupported("a maximum has too many terms")
        return scope.arithmetic.extreme([scope.where(index, fmpq(k)).value(body) for k in span], way)

    return rule


def _integral(scope: Scope, expr: sp.Integral) -> Quantity:
    body, (variable, *ends) = one_at_a_time(expr)
    if len(ends) != 2:
        raise Unsupported("an integral without limits has no value")
    low, high = map(scope.value, ends)
    on_line = not any(isinstance(primal(end), Gaussian | acb) for end in (low, high))
    x = sp.Dummy(variable.name, **({"real": True} if on_line else {}))
    if outermost([low, high]) is None:
        return each_entry(lambda y: _integrated(y, x, low, high), scope.where(variable, Term(x)).value(body))
    if any(type(end) is Term and end.expr.is_infinite for end in (low, high)):
        raise NeedsSymbols("an improper integral is differentiated")
    # Over a fixed interval, the moving ends become part of the integrand.
    integrand = scope.where(variable, low + (high - low) * Term(x)).value(body)
    return each_entry(lambda y: _integrated(y * (high - low), x, ZERO, ONE), integrand)


def _integrated(integrand: Number, x: sp.Symbol, low: Number, high: Number) -> Number:
    limits = sp.Tuple(x, to_sympy(low), to_sympy(high))
    proper = not (limits[1].is_infinite or limits[2].is_infinite)
    if type(integrand) is Dual:
        # Differentiating under the integral is safe only if neither the range nor the integrand is infinite.
        if not integrand.variation.linear and not (proper and _is_regular(to_sympy(primal(integrand)), x)):
            raise NeedsSymbols("an improper integral is differentiated")
        slopes = {key: _integrated(slope, x, low, high) for key, slope in integrand.slopes.items()}
        return Dual(_integrated(integrand.value, x, low, high), slopes, integrand.variation)
    body = to_sympy(integrand)
    if body == 0:
        return ZERO
    spend(300)
    if proper and _is_short_polynomial(body):
        spend(2500)
        primitive = sp.Poly(body, x).integrate().as_expr()
        return from_sympy(primitive.xreplace({x: limits[2]}) - primitive.xreplace({x: limits[1]}))
    return Term(make(sp.Integral, body, limits))


def _is_short_polynomial(expr: sp.Expr) -> bool:
    if expr.is_Pow:
        return expr.exp.is_Integer and 0 <= expr.exp <= 12 and _is_short_polynomial(expr.base)
    return (
        expr.is_Rational
        or expr.is_Symbol
        or ((expr.is_Add or expr.is_Mul) and all(map(_is_short_polynomial, expr.args)))
    )


def _is_regular(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether it is plainly smooth at every real x."""
    if not expr.has(x) or expr == x:
        return True
    if expr.is_Pow and expr.exp.is_Integer and expr.exp >= 0:
        return _is_regular(expr.base, x)
    if expr.is_Pow or isinstance(expr, sp.log):
        return bool(expr.args[0].is_positive) and all(_is_regular(part, x) for part in expr.args)
    smooth = (sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.asinh, sp.erf)
    return isinstance(expr, smooth) and all(_is_regular(part, x) for part in expr.args)


def _slopes(
    evaluate: Callable[[Quantity], Quantity], point: Quantity, places: list[Place], is_complex: bool
) -> list[Quantity]:
    """The derivatives of `evaluate` by each of these entries of the point. The place of a number is ()."""

    def moved(changes: dict[Place, Number]) -> Quantity:
        if not isinstance(point, np.ndarray):
            return changes[()]
        other = point.copy()
        for place, number in changes.items():
            other[place] = number
        return other

    at = {place: point[place] if isinstance(point, np.ndarray) else point for place in places}
    variation = Variation(is_complex=is_complex)
    try:
        result = evaluate(moved({place: Dual(x, {place: ONE}, variation) for place, x in at.items()}))
    except NeedsSymbols:
        u = sp.Dummy("u", **({} if is_complex else {"real": True}))

        def symbolic(place: Place) -> Quantity:
            def derivative(y: Number) -> Number:
                slope = sp.Derivative(to_sympy(y), u, evaluate=False)
                return Term(sp.Subs(slope, u, to_sympy(at[place]))) if slope.expr.has(u) else ZERO

            return each_entry(derivative, evaluate(moved({place: Term(u)})))

        return [symbolic(place) for place in places]
    return [each_entry(lambda y, key=key: split(y, variation)[1].get(key, ZERO), result) for key in places]  # type: ignore[misc]


def _derivative(scope: Scope, expr: sp.Derivative) -> Quantity:
    body, (variable, order) = one_at_a_time(expr)
    is_entry = isinstance(variable, op.Entry)
    slot: Slot = scope.slot(variable.args[0] if is_entry else variable)
    place: Place = ()
    if is_entry:
        scope.value(variable)  # It is undefined out of range.
        place = tuple(scope.integer(index) - 1 for index in variable.args[1:])
    count, is_complex = scope.integer(order), scope.values.is_complex(slot[0])
    if not 0 <= count <= 8:
        raise Unsupported("the order of a derivative is too high")

    def repeated(point: Quantity, times: int) -> Quantity:
        if not times:
            return scope.binding({slot: point}).value(body)
        return _slopes(lambda moved: repeated(moved, times - 1), point, [place], is_complex)[0]

    return repeated(scope.read(slot), count)


def _gradient(scope: Scope, expr: op.Gradient) -> Quantity:
    body, variable, at = expr.args
    point, slot = scope.matrix(at), scope.slot(variable)
    is_complex = scope.values.is_complex(slot[0]) or any(type(primal(x)) is Gaussian for x in point.flat)
    places: list[Place] = list(np.ndindex(point.shape))
    slopes = _slopes(lambda moved: scope.binding({slot: moved}).value(body), point, places, is_complex)
    return np.hstack(slopes) if isinstance(slopes[0], np.ndarray) else array(slopes).reshape(point.shape)


def _substitution(scope: Scope, expr: sp.Subs) -> Quantity:
    body, variables, points = expr.args
    if any(point.is_infinite for point in points if point.is_Atom):
        return _binder(scope, expr, list(variables), lambda: [variables, points])
    bound = {scope.slot(x): scope.value(point) for x, point in zip(variables, points, strict=True)}
    return scope.binding(bound).value(body)


def _binder(scope: Scope, expr: sp.Basic, bound: list[sp.Symbol], rest: Callable[[], list]) -> Quantity:
    """An operator that the scalar judge knows, with its variables left as they are."""
    body = scope.binding({(x, ()): Term(x) for x in bound}).value(expr.args[0])
    return each_entry(lambda y: Term(with_arguments(expr, [to_sympy(y), *rest()])), body)


def _limit(scope: Scope, expr: sp.Limit) -> Quantity:
    _, variable, point, side = expr.args
    return _binder(scope, expr, [variable], lambda: [variable, to_sympy(scope.value(point)), side])


def _extremum(scope: Scope, expr: op.Extremum) -> Quantity:
    def spans() -> list[sp.Tuple]:
        return [sp.Tuple(x, *(to_sympy(scope.value(end)) for end in ends)) for x, *ends in expr.args[1:]]

    return _binder(scope, expr, expr.bound_symbols, spans)


RULES: dict[type, Rule] = {
    **ALGEBRA,
    **CONDITIONAL,
    sp.Sum: _series,
    sp.Product: _series,
    op.IndexedMax: _extreme(1),
    op.IndexedMin: _extreme(-1),
    sp.Integral: _integral,
    sp.Derivative: _derivative,
    op.Gradient: _gradient,
    sp.Subs: _substitution,
    sp.Limit: _limit,
    op.Extremum: _extremum,
}
