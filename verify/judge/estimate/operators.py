"""Compile integrals, sums, products and derivatives, one variable at a time from the outside in."""

from collections.abc import Callable
from functools import partial

import sympy as sp
from flint import ctx, fmpq

from derivata.verify.judge.enclose.elementary import reciprocal
from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import (
    ONE,
    UNKNOWN,
    ZERO,
    Divergent,
    Node,
    Scope,
    Undefined,
    Unsupported,
    Value,
    auxiliary,
    ball,
    integer,
    is_real,
    is_zero,
    mode,
    widened,
)
from derivata.verify.judge.estimate.curve import Curve
from derivata.verify.judge.estimate.cuts import END_PRECISION
from derivata.verify.judge.estimate.derivative import differentiate
from derivata.verify.judge.estimate.integral import integrate, total_of
from derivata.verify.judge.estimate.series import finite_product, finite_sum, infinite_product, infinite_sum

_MOST_REMEMBERED = 512
_SHARE, _START, _END = sp.symbols("share start end", cls=sp.Dummy)


def compile_operator(expr: sp.Expr) -> Node:
    if isinstance(expr, sp.Subs):
        body, places = compile_tree(expr.expr), [compile_tree(place) for place in expr.point]
        return lambda scope: body(
            scope | {x: place(scope) for x, place in zip(expr.variables, places, strict=True)}
        )
    # The constructors would evaluate or merge what is nested in them, so the inner operator is made bare.
    operand = sp.Expr.__new__(type(expr), *expr.args[:-1]) if len(expr.args) > 2 else expr.args[0]
    operand = _with_commutativity(operand) if len(expr.args) > 2 else operand
    variable, *ends = expr.args[-1]
    if isinstance(expr, sp.Derivative):
        return partial(_derivative, operand, variable, compile_tree(ends[0]))
    if len(ends) != 2 or operand.has(sp.DiracDelta, sp.SingularityFunction):
        return _by_sympy(expr)
    if variable != sp.Symbol(variable.name):  # Its assumptions need not hold on its range.
        plain = sp.Dummy(variable.name)
        operand, variable = operand.xreplace({variable: plain}), plain
    method = _integral if isinstance(expr, sp.Integral) else _sum if isinstance(expr, sp.Sum) else _product
    steady, varying = (sp.S.One, operand) if isinstance(expr, sp.Product) else _separated(operand, variable)
    symbols = (varying.free_symbols - {variable}) | sp.Tuple(*ends).free_symbols
    whole = _remembered(lambda scope: method(Curve(operand, variable, scope), *ends), expr.free_symbols)
    if steady == 1:
        return whole
    factor = compile_tree(steady)
    core = _remembered(lambda scope: method(Curve(varying, variable, scope), *ends), symbols)

    def node(scope: Scope) -> Value:
        try:
            return factor(scope) * core(scope)
        except Undefined:  # The factor may be zero, or the range empty.
            return whole(scope)

    return node


def _separated(operand: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """The factors that hold other symbols but not the variable, and the rest."""
    factors: list[sp.Expr] = []
    for factor in sp.Mul.make_args(operand):
        if factor.is_Mul:
            factors += _separated(factor, variable)
        elif factor.is_Pow and factor.exp.is_Integer and factor.base.is_Mul:
            factors += [sp.Pow(part, factor.exp, evaluate=False) for part in factor.base.args]
        elif isinstance(factor, sp.exp) and factor.exp.is_Add and len(factor.exp.free_symbols) > 1:
            groups = sp.sift(factor.exp.args, lambda term: term.has(variable), binary=True)
            factors += [sp.exp(sp.Add(*terms, evaluate=False), evaluate=False) for terms in groups if terms]
        else:
            factors.append(factor)
    steady, varying = sp.sift(
        factors, lambda part: bool(part.free_symbols) and not part.has(variable), binary=True
    )
    return sp.Mul(*steady, evaluate=False), sp.Mul(*varying, evaluate=False) if steady else operand


def _with_commutativity(operator: sp.Expr) -> sp.Expr:
    if not isinstance(operator, sp.Derivative):
        operator.is_commutative = True
    return operator


def _by_sympy(expr: sp.Expr) -> Node:
    """An impulse is invisible to quadrature, so SymPy sifts it."""

    def node(scope: Scope) -> Value:
        if len(expr.args[-1]) != 3:
            raise Unsupported("an integral without limits has no value")
        point = {symbol: sp.Rational(int(x.p), int(x.q)) for symbol, x in scope.items() if type(x) is fmpq}
        sifted = expr.subs(point).doit()
        if sifted.has(sp.DiracDelta, sp.SingularityFunction):
            raise Unsupported("an impulse cannot be integrated numerically")
        return widened(compile_tree(sifted)(scope), ZERO)

    return node


def _remembered(compute: Node, symbols: set[sp.Symbol]) -> Node:
    """Keep the values at rational points: steps of a chain, mutants and other symbols' sweeps repeat them."""
    known: dict[tuple, tuple[Value, bool]] = {}

    def node(scope: Scope) -> Value:
        values = [scope.get(symbol, UNKNOWN) for symbol in symbols]
        if not all(type(value) is fmpq for value in values):
            return compute(scope)
        key = (ctx.prec, *((int(value.p), int(value.q)) for value in values))
        if key not in known:
            if len(known) >= _MOST_REMEMBERED:
                known.clear()
            before, mode.estimated = mode.estimated, False
            try:
                known[key] = (compute(scope), mode.estimated)
            finally:
                mode.estimated |= before
        mode.estimated |= known[key][1]
        return known[key][0]

    return node


def _derivative(operand: sp.Expr, variable: sp.Basic, order: Node, scope: Scope) -> Value:
    count = integer(order(scope))
    if count is None or (variable not in scope and operand.has(variable)):
        raise Unsupported(f"the derivative in {variable} cannot be evaluated")
    return differentiate(Curve(operand, variable, scope), scope.get(variable, ZERO), count)


def _end(curve: Curve, end: sp.Expr) -> tuple[Value | None, int]:
    """A finite end and 0, or None and the sign of an infinite one."""
    try:
        return curve.constant(end), 0
    except Divergent as error:
        if not error.sign:
            raise Unsupported("a limit is infinite in a complex direction") from None
        return None, error.sign


class _Nesting:
    depth = 0


@auxiliary()
def _integral(curve: Curve, lower: sp.Expr, upper: sp.Expr) -> Value:
    curve = _with_counts(curve)
    with ctx.workprec(
        ctx.prec if lower.has(sp.Integral) or upper.has(sp.Integral) else END_PRECISION * ctx.prec
    ):
        (low, low_way), (high, high_way) = _end(curve, lower), _end(curve, upper)
    if not all(end is None or is_real(end) for end in (low, high)):
        if low is None or high is None:
            raise Unsupported("an infinite path does not lie on the real line")
        along = curve.expr.xreplace({curve.variable: _START + (_END - _START) * _SHARE}) * (_END - _START)
        return _integral(Curve(along, _SHARE, curve.scope | {_START: low, _END: high}), sp.S.Zero, sp.S.One)
    if low is None or high is None:
        if low_way == high_way:
            return ZERO
        forwards = low_way < high_way
    elif is_zero(high - low):
        return ZERO
    elif ball(high - low).contains(0):
        return ball(high - low) * curve(ball(low).union(ball(high)))
    else:
        forwards = bool(ball(high - low).real > 0)
    _Nesting.depth += 1
    try:
        inner = _Nesting.depth > 1
        return (
            integrate(curve, low, high, inner)
            if forwards
            else _negative(partial(integrate, curve, high, low, inner))
        )
    finally:
        _Nesting.depth -= 1


def _with_counts(curve: Curve) -> Curve:
    """Write in the lengths of sums and products, so that short ones can be multiplied out into waves."""
    limits = [limit for call in curve.expr.atoms(sp.Sum, sp.Product) for limit in call.limits]
    counts = {}
    for limit in limits:
        symbols = sp.Tuple(*limit[1:]).free_symbols
        bound = {curve.variable, *(other[0] for other in limits)}
        if len(limit) == 3 and symbols and symbols <= curve.scope.keys() - bound:
            ends = [end if end.is_infinite else integer(curve.constant(end)) for end in limit[1:]]
            if None not in ends:
                counts[limit] = sp.Tuple(limit[0], *ends)
    return curve.like(curve.expr.xreplace(counts)) if counts else curve


def _negative(compute: Callable[[], Value]) -> Value:
    try:
        return -compute()
    except Divergent as error:
        raise Divergent(str(error), -error.sign) from None


def _index_range(curve: Curve, lower: sp.Expr, upper: sp.Expr) -> tuple[int | None, int | None]:
    (low, low_way), (high, high_way) = _end(curve, lower), _end(curve, upper)
    first, last = (None if end is None else integer(end) for end in (low, high))
    if low_way > 0 or high_way < 0 or (first is None) != (low is None) or (last is None) != (high is None):
        raise Unsupported("the limits of a sum or product are not integers")
    return first, last


def _sum(curve: Curve, lower: sp.Expr, upper: sp.Expr) -> Value:
    """As in SymPy, a sum from a down to b is minus the sum from b + 1 to a - 1."""
    first, last = _index_range(curve, lower, upper)
    if first is not None and last is not None:
        return (
            finite_sum(curve, first, last) if last >= first - 1 else -finite_sum(curve, last + 1, first - 1)
        )
    if first is not None:
        return infinite_sum(curve, first)
    if last is not None:
        return infinite_sum(curve.mirrored(), -last)
    return total_of([partial(infinite_sum, curve, 0), partial(infinite_sum, curve.mirrored(), 1)])


def _product(curve: Curve, lower: sp.Expr, upper: sp.Expr) -> Value:
    first, last = _index_range(curve, lower, upper)
    if first is not None and last is not None:
        if last >= first - 1:
            return finite_product(curve, first, last)
        return reciprocal(finite_product(curve, last + 1, first - 1))
    upwards = infinite_product(curve, first or 0) if last is None else ONE
    return upwards * (
        infinite_product(curve.mirrored(), 1 if last is None else -last) if first is None else ONE
    )
