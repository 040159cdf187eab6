"""The evaluator that may estimate. Each operator takes a sharp bound where there is one."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import sympy as sp
from flint import ctx, fmpq

from derivata.verify.judge.enclose.curve import Bound, Curve
from derivata.verify.judge.enclose.definitions import whole
from derivata.verify.judge.enclose.evaluator import Evaluator, Operator
from derivata.verify.judge.enclose.extended import is_plain
from derivata.verify.judge.enclose.integration.multiple import is_multiple, is_nested
from derivata.verify.judge.enclose.operators import (
    OPERATORS,
    bounded_integral,
    bounded_product,
    bounded_sum,
    compiled_with,
    curve_of,
    kept,
    multiplied,
    outermost,
    summed,
)
from derivata.verify.judge.enclose.separation import factors_of, product_of
from derivata.verify.judge.enclose.symbols import symbols_of
from derivata.verify.judge.enclose.values import (
    ZERO,
    Divergent,
    Node,
    NoValue,
    OutOfReach,
    Scope,
    Undefined,
    Unsupported,
    Value,
    ball,
    to_sympy,
)
from derivata.verify.judge.estimate.breakpoints import END_PRECISION
from derivata.verify.judge.estimate.derivative import differentiate
from derivata.verify.judge.estimate.fallback import borrowed
from derivata.verify.judge.estimate.integrals import estimated_integral
from derivata.verify.judge.estimate.series import estimated_product, estimated_sum
from derivata.verify.judge.work import SECOND, guarded

Method = Callable[[sp.Expr, Evaluator, Scope], Bound]

_MULTIPLE_BITS = 44  # The work of a multiple integral grows as a power of the precision.
_IMPULSES = (sp.DiracDelta, sp.SingularityFunction)
_UNDER_QUADRATURE = sp.Dummy("under quadrature")  # A key of the scope. Bounds are too dear for every node.


def _behind(certified: Evaluator, bounded: Method, estimated: Method) -> Method:
    """An estimate stands only if it lies in whatever crude bound there is, and is narrower."""

    def method(expr: sp.Expr, evaluator: Evaluator, scope: Scope) -> Bound:
        if not _is_at_a_point(expr, scope):
            return bounded(expr, certified, scope)
        crude = None
        is_integral = isinstance(expr, sp.Integral)
        if not (is_integral and (is_nested(expr) or (_UNDER_QUADRATURE in scope and _varies(expr, scope)))):
            try:
                crude = kept(bounded, expr, certified)(scope)
            except OutOfReach:
                raise
            except Unsupported:
                pass
            # A series with a crude bound has irregular terms, or has not settled. Neither can be accelerated.
            if crude is not None and (crude.sharp or not is_integral):
                return crude
        try:
            found = estimated(expr, evaluator, scope)
        except NoValue as error:
            if crude is None:
                raise (Divergent(str(error), error.sign) if isinstance(error, Divergent) else error) from None
            return crude
        if crude is None:
            return found
        estimate, bound = ball(found.value), ball(crude.value)
        return found if estimate.overlaps(bound) and estimate.rad() < bound.rad() else crude

    return method


def _is_at_a_point(expr: sp.Expr, scope: Scope) -> bool:
    """Estimates are of plain values. Under a derivative or in an expansion there are only bounds."""
    return all(is_plain(scope[symbol]) for symbol in symbols_of(expr) if symbol in scope)


def _varies(expr: sp.Expr, scope: Scope) -> bool:
    return not all(type(scope.get(symbol)) is fmpq for symbol in symbols_of(expr))


def _integral(expr: sp.Integral, evaluator: Evaluator, scope: Scope) -> Bound:
    if expr.has(*_IMPULSES):
        return Bound(_sifted(expr, evaluator, scope))
    with ctx.workprec(
        END_PRECISION * ctx.prec if not sp.Tuple(*expr.args[1:]).has(sp.Integral) else ctx.prec
    ):
        curve, low, high = curve_of(expr, evaluator, scope | {_UNDER_QUADRATURE: ZERO})
    with ctx.workprec(min(ctx.prec, _MULTIPLE_BITS + ctx.prec // 16) if is_multiple(expr) else ctx.prec):
        steady, varying = _steady_factors(curve.expr, curve.variable)
        with suppress(Undefined):  # The factor may be zero, or the range empty.
            if steady != 1 and not ball(factor := curve.constant(steady)).contains(0):
                return Bound(factor * estimated_integral(curve.like(varying), low, high).value)
        return estimated_integral(curve, low, high)


@lru_cache(maxsize=2000)
def _steady_factors(expr: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """The factors that do not hold the variable, and so need no work at the nodes, and the others."""
    varying, steady = sp.sift(factors_of(expr), lambda part: variable in symbols_of(part), binary=True)
    return product_of(steady), product_of(varying)


def _sifted(expr: sp.Integral, evaluator: Evaluator, scope: Scope) -> Value:
    """An impulse is invisible to quadrature, so SymPy sifts it."""
    point = {symbol: to_sympy(x) for symbol, x in scope.items() if type(x) is fmpq}
    if guarded(SECOND, _has_impulse_at_an_end, expr, point) is not False:
        raise Unsupported("an impulse at an end of an integral counts 0, 1/2 or 1, by convention")
    sifted = guarded(2 * SECOND, lambda: expr.subs(point).doit())
    if sifted is None or sifted.has(*_IMPULSES):
        raise Unsupported("an impulse cannot be integrated numerically")
    return evaluator.compile(sifted)(scope)


def _has_impulse_at_an_end(expr: sp.Integral, point: dict[sp.Symbol, sp.Expr]) -> bool:
    places = [delta.args[0] for delta in expr.atoms(sp.DiracDelta)]
    return any(
        place.subs(x, end).subs(point).doit().is_zero
        for integral in expr.atoms(sp.Integral)
        for x, *ends in integral.limits
        for end in ends
        for place in places
        if place.has(x)
    )


def _derivative(certified: Evaluator, expr: sp.Derivative, evaluator: Evaluator) -> Node:
    operand, variable, (count,) = outermost(expr)
    bounded, order = certified.compile(expr), evaluator.compile(count)

    def node(scope: Scope) -> Value:
        if not _is_at_a_point(expr, scope):
            return bounded(scope)
        with suppress(Unsupported):
            value = bounded(scope)
            if not operand.has(sp.Integral, sp.oo) or ball(value).rel_accuracy_bits() > ctx.prec // 2:
                return value
        n = whole(order(scope))
        if n is None or (variable not in scope and operand.has(variable)):
            raise Unsupported(f"the derivative in {variable} cannot be evaluated")
        return differentiate(Curve.of(operand, variable, scope, evaluator), scope.get(variable, ZERO), n)

    return node


def estimating(certified: Evaluator) -> Evaluator:
    """The evaluator that estimates what this one cannot bound sharply."""
    behind = partial(_behind, certified)
    operators: dict[type, Operator] = {
        sp.Derivative: partial(_derivative, certified),
        sp.Integral: compiled_with(behind(bounded_integral, _integral)),
        sp.Sum: compiled_with(behind(bounded_sum, partial(summed, estimated_sum))),
        sp.Product: compiled_with(behind(bounded_product, partial(multiplied, estimated_product))),
    }
    return Evaluator({**OPERATORS, **operators}, borrowed, certified=False)
