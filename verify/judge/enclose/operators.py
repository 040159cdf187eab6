"""Compile integrals, sums, products and derivatives, one variable at a time from the outside in."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial

import sympy as sp
from flint import ctx, fmpq

from derivata.verify.judge.enclose.appell import compile_appell
from derivata.verify.judge.enclose.curve import Bound, Curve, allowance, term_by_term
from derivata.verify.judge.enclose.definitions import whole
from derivata.verify.judge.enclose.evaluator import Evaluator, Operator, joined
from derivata.verify.judge.enclose.extended import is_plain, reciprocal
from derivata.verify.judge.enclose.functions import call
from derivata.verify.judge.enclose.integration.multiple import (
    continued_integral,
    is_multiple,
    multiple_integral,
)
from derivata.verify.judge.enclose.integration.single import Limit, integral, limit_at
from derivata.verify.judge.enclose.separation import bare, separated
from derivata.verify.judge.enclose.series import finite_product, finite_sum, infinite_product, infinite_sum
from derivata.verify.judge.enclose.symbols import symbols_of
from derivata.verify.judge.enclose.taylor import Jet, centre_of, derivative
from derivata.verify.judge.enclose.values import (
    ONE,
    ZERO,
    Divergent,
    Node,
    NoValue,
    Number,
    Scope,
    Unsupported,
    raising,
)
from derivata.verify.judge.work import remembered

Infinite = Callable[[Curve, int], Bound]  # A sum or a product from an index on.


def outermost(expr: sp.Expr) -> tuple[sp.Expr, sp.Symbol, tuple[sp.Expr, ...]]:
    """The operand of the last variable, that variable, and its limits or its order."""
    operand = bare(type(expr), *expr.args[:-1]) if len(expr.args) > 2 else expr.args[0]
    variable, *rest = expr.args[-1]
    return operand, variable, tuple(rest)


def compile_subs(expr: sp.Subs, evaluator: Evaluator) -> Node:
    body, places = evaluator.compile(expr.expr), [evaluator.operand(place) for place in expr.point]
    return lambda scope: body(
        scope | {x: place(scope) for x, place in zip(expr.variables, places, strict=True)}
    )


def compile_derivative(expr: sp.Derivative, evaluator: Evaluator) -> Node:
    operand, variable, (count,) = outermost(expr)
    body, order = evaluator.compile(operand), evaluator.compile(count)
    varies, is_rational = variable in symbols_of(operand), _is_rational(operand, variable)

    def node(scope: Scope) -> Number:
        n = whole(order(scope))
        if n is None or (varies and variable not in scope):
            raise Unsupported(f"the derivative in {variable} cannot be evaluated")
        return derivative(body, scope, variable, scope.get(variable, ZERO), n, is_rational)

    return node


@lru_cache(maxsize=5000)
def _is_rational(expr: sp.Basic, variable: sp.Basic) -> bool:
    if expr == variable or not expr.has(variable):
        return True
    if isinstance(expr, sp.Sum | sp.Product | sp.Derivative):
        return not expr.has(sp.oo, -sp.oo) and _is_rational(expr.args[0], variable)
    plain = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    return plain and all(_is_rational(part, variable) for part in expr.args)


def compiled_with(method: Callable[[sp.Expr, Evaluator, Scope], Bound]) -> Operator:
    """The compiler of a sum, a product or an integral, which separates the variables where it can."""

    def compiler(expr: sp.Expr, evaluator: Evaluator) -> Node:
        if any(len(limit) != 3 for limit in expr.args[1:]):
            return raising(Unsupported, "an integral without limits has no value")
        singles = None if isinstance(expr, sp.Product) else separated(expr)
        bound = kept(method, expr, evaluator)

        def node(scope: Scope) -> Number:
            if singles is not None:
                with suppress(NoValue):  # Terms that diverge apart may converge together.
                    return evaluator.compile(singles)(scope)
            return bound(scope).value

        return node

    return compiler


@remembered
def kept(
    method: Callable[[sp.Expr, Evaluator, Scope], Bound], expr: sp.Expr, evaluator: Evaluator
) -> Callable[[Scope], Bound]:
    """Keep results at rational points: steps of a chain, mutants and other symbols' sweeps repeat them."""
    symbols = list(symbols_of(expr))
    known: dict[tuple, tuple[Bound | NoValue, float]] = {}

    def compute(scope: Scope) -> Bound:
        values: list[Number] = [scope.get(symbol) for symbol in symbols]
        if not all(type(value) is fmpq for value in values):
            return method(expr, evaluator, scope)
        key = (ctx.prec, *((int(value.p), int(value.q)) for value in values))
        found, work = known.get(key, (None, 0.0))
        if found is None or (2 * work < allowance() and not (isinstance(found, Bound) and found.sharp)):
            work = allowance()
            try:
                found = method(expr, evaluator, scope)
            except NoValue as error:
                found = error.with_traceback(None)
            if len(known) >= 2000:
                known.clear()
            known[key] = found, work
        if isinstance(found, NoValue):
            raise found.with_traceback(None)
        return found

    return compute


def curve_of(expr: sp.Expr, evaluator: Evaluator, scope: Scope) -> tuple[Curve, Limit, Limit]:
    operand, variable, ends = _outermost(expr)
    curve = Curve.of(operand, variable, scope, evaluator)
    return curve, limit_at(curve, ends[0]), limit_at(curve, ends[1])


_outermost = lru_cache(maxsize=2000)(outermost)


def bounded_integral(expr: sp.Integral, evaluator: Evaluator, scope: Scope) -> Bound:
    curve, low, high = curve_of(expr, evaluator, scope)
    ends = [end.value for end in (low, high) if not end.sign]
    parameters = curve.parameters + ends
    if all(map(is_plain, parameters)):
        return multiple_integral(expr, curve, low, high) if is_multiple(expr) else integral(curve, low, high)
    if not all(map(is_plain, ends)):
        curve, low, high = _between_fixed_limits(curve, low, high)
    if all(is_plain(centre_of(x)) for x in parameters):
        return term_by_term(curve, parameters, lambda part: integral(part, low, high))
    return continued_integral(curve, low, high, parameters)


def _between_fixed_limits(curve: Curve, low: Limit, high: Limit) -> tuple[Curve, Limit, Limit]:
    """The same integral after a change of variable that takes the moving limits into the integrand."""
    if not low.sign and not high.sign:
        span = high.value - low.value
        return curve.derived(lambda s: curve(low.value + span * s) * span), Limit(ZERO), Limit(ONE)
    origin = high.value if low.sign else low.value
    low, high = (end if end.sign else Limit(ZERO) for end in (low, high))
    return curve.derived(lambda s: curve(origin + s)), low, high


def _index_range(low: Limit, high: Limit) -> tuple[int | None, int | None]:
    first, last = (None if end.sign else whole(end.value) for end in (low, high))
    if (
        low.sign > 0
        or high.sign < 0
        or (first is None) != bool(low.sign)
        or (last is None) != bool(high.sign)
    ):
        raise Unsupported("the limits of a sum or product are not integers")
    return first, last


def _halves(curve: Curve, first: int | None, last: int | None) -> list[tuple[Curve, int]]:
    """An infinite range of indices as one or two that run upwards."""
    upwards = [(curve, first or 0)] if last is None else []
    return upwards + ([(curve.mirrored(), 1 if last is None else -last)] if first is None else [])


def summed(infinite: Infinite, expr: sp.Sum, evaluator: Evaluator, scope: Scope) -> Bound:
    """As in SymPy, a sum from a down to b is minus the sum from b + 1 to a - 1."""
    curve, *limits = curve_of(expr, evaluator, scope)
    first, last = _index_range(*limits)
    if first is not None and last is not None:
        forwards = last >= first - 1
        return Bound(finite_sum(curve, first, last) if forwards else -finite_sum(curve, last + 1, first - 1))
    return total_of([partial(infinite, *half) for half in _halves(curve, first, last)])


def total_of(parts: Iterable[Callable[[], Bound]]) -> Bound:
    """The sum of the parts, which diverges if any does, and has a sign only if they agree on it."""
    found, divergences = [], []
    for part in parts:
        try:
            found.append(part())
        except Divergent as error:
            divergences.append(error)
    if divergences:
        raise joined(divergences)
    return Bound(sum((part.value for part in found), ZERO), all(part.sharp for part in found))


def multiplied(infinite: Infinite, expr: sp.Product, evaluator: Evaluator, scope: Scope) -> Bound:
    curve, *limits = curve_of(expr, evaluator, scope)
    first, last = _index_range(*limits)
    if first is not None and last is not None:
        if last >= first - 1:
            return Bound(finite_product(curve, first, last))
        return Bound(reciprocal(finite_product(curve, last + 1, first - 1)))
    halves = _halves(curve, first, last)
    try:
        (value, sharp), *others = (infinite(*half) for half in halves)
    except Divergent:
        if len(halves) > 1:
            raise Unsupported("one half of a product diverges") from None
        raise
    return Bound(value * others[0].value, sharp and others[0].sharp) if others else Bound(value, sharp)


def _require_jets(curve: Curve) -> None:
    if not all(is_plain(centre_of(x)) for x in curve.parameters):
        raise Unsupported("no bound is known on a series inside another infinite process")


def _series(curve: Curve, first: int) -> Bound:
    _require_jets(curve)
    return term_by_term(curve, curve.parameters, lambda part: infinite_sum(part, first))


def _endless_product(curve: Curve, first: int) -> Bound:
    _require_jets(curve)
    if not any(type(x) is Jet for x in curve.parameters):
        return infinite_product(curve, first)
    value, sharp = _series(curve.derived(lambda n: call("log", curve(n))), first)
    return Bound(call("exp", value), sharp)


bounded_sum, bounded_product = partial(summed, _series), partial(multiplied, _endless_product)

OPERATORS: dict[type, Operator] = {
    sp.appellf1: compile_appell,
    sp.Subs: compile_subs,
    sp.Derivative: compile_derivative,
    sp.Integral: compiled_with(bounded_integral),
    sp.Sum: compiled_with(bounded_sum),
    sp.Product: compiled_with(bounded_product),
}
