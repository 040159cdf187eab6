"""Turn an expression tree, just as it was written, into a function on balls."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose import elementary
from derivata.verify.judge.enclose.arithmetic import ARITHMETIC
from derivata.verify.judge.enclose.conditions import compile_test, piecewise
from derivata.verify.judge.enclose.fallback import borrowed
from derivata.verify.judge.enclose.gamma import reciprocal_gamma
from derivata.verify.judge.enclose.special import POINTWISE, SPECIAL, hypergeometric
from derivata.verify.judge.enclose.values import (
    EXACT_BITS,
    Divergent,
    Node,
    Scope,
    Undefined,
    Unsupported,
    Value,
    ball,
    is_real,
    mode,
    raising,
    real,
)

_HOLOMORPHIC = elementary.ELEMENTARY | SPECIAL
_POINTWISE = elementary.NOT_HOLOMORPHIC | POINTWISE | ARITHMETIC
_CONSTANTS: dict[sp.Expr, Callable[[], acb]] = {
    sp.pi: acb.pi,
    sp.E: lambda: acb(arb.const_e()),
    sp.I: lambda: elementary.I,
    sp.EulerGamma: lambda: acb(arb.const_euler()),
    sp.Catalan: lambda: acb(arb.const_catalan()),
    sp.GoldenRatio: lambda: (1 + acb(5).sqrt()) / 2,
    sp.TribonacciConstant: lambda: (1 + sum((19 + s * 3 * acb(33).sqrt()).root(3) for s in (1, -1))) / 3,
}


OPERATORS: dict[type, Callable[[sp.Expr, "Evaluator"], Node]] = {}


class Evaluator:
    """What an operator is given, to compile its operands with."""

    certified = False

    def compile(self, expr: sp.Basic) -> Node:
        return compile_tree(expr)


@lru_cache(maxsize=20_000)
def compile_tree(expr: sp.Basic) -> Node:
    """A function from the symbols' values to the expression's, at flint's current precision."""
    if expr.is_Rational or expr.is_Float:
        exact = sp.Rational(expr)
        number = fmpq(exact.p, exact.q)
        return lambda scope: number
    if expr.is_Symbol or isinstance(expr, sp.Indexed):
        return _symbol(expr)
    if expr in _CONSTANTS:
        constant = _CONSTANTS[expr]
        return lambda scope: constant()
    if expr in (sp.oo, -sp.oo):
        return raising(Divergent, "it is infinite", 1 if expr is sp.oo else -1)
    if expr in (sp.zoo, sp.nan):
        return raising(Undefined, f"it holds {expr}")
    node = _compound(expr)
    return node if expr.free_symbols else _constant(node)


@lru_cache(maxsize=5000)
def is_holomorphic(expr: sp.Basic, variable: sp.Symbol) -> bool:
    """Whether the compiled tree reports every cut that the variable meets, under `mode.holomorphic`."""
    if not expr.has(variable) or expr == variable:
        return True
    plain = (sp.Add, sp.Mul, sp.Pow, sp.Tuple, sp.hyper)
    known = isinstance(expr, plain) or type(expr).__name__ in _HOLOMORPHIC
    return known and all(is_holomorphic(part, variable) for part in expr.args)


def _compound(expr: sp.Basic) -> Node:
    for kind in type(expr).__mro__:
        if kind in OPERATORS:
            return OPERATORS[kind](expr, Evaluator())
    if expr.is_Add:
        return _add([compile_tree(term) for term in expr.args])
    if expr.is_Mul:
        return _multiply([compile_tree(factor) for factor in expr.args])
    if isinstance(expr, sp.Integral | sp.Sum | sp.Product | sp.Derivative | sp.Subs):
        # The operators compile their own operands, so the two modules need each other.
        from derivata.verify.judge.estimate.operators import compile_operator

        return compile_operator(expr)
    if isinstance(expr, sp.Piecewise):
        return piecewise([(compile_tree(value), compile_test(test, _operand)) for value, test in expr.args])
    if isinstance(expr, sp.UnevaluatedExpr):
        return compile_tree(expr.args[0])
    if isinstance(expr, sp.hyper | sp.meijerg):
        return _hypergeometric(expr)
    if isinstance(expr, sp.CRootOf):
        return lambda scope: borrowed("a root", lambda: expr, [])
    if not isinstance(expr, sp.Pow | sp.Function | sp.Max | sp.Min):
        return raising(Unsupported, f"{type(expr).__name__} cannot be evaluated")
    if any(part in (sp.oo, -sp.oo) for part in expr.args):
        return _at_infinity(expr)
    return _power(*expr.args) if expr.is_Pow else _function(expr)


def _symbol(symbol: sp.Basic) -> Node:
    def node(scope: Scope) -> Value:
        try:
            return scope[symbol]
        except KeyError:
            raise Unsupported(f"{symbol} has no domain") from None

    return node


def _constant(compute: Node) -> Node:
    """Keep a constant's last value, since an integrand or a summand asks for it again and again."""
    last: list[tuple[int, Value, bool]] = []

    def node(scope: Scope) -> Value:
        if not last or last[0][0] != ctx.prec:
            before = (mode.estimated, mode.holomorphic)
            mode.estimated = mode.holomorphic = False
            try:
                last[:] = [(ctx.prec, compute({}), mode.estimated)]
            finally:
                mode.estimated, mode.holomorphic = before
        _, value, estimated = last[0]
        mode.estimated |= estimated
        return value

    return node


def _add(terms: Sequence[Node]) -> Node:
    first, rest = terms[0], terms[1:]

    def node(scope: Scope) -> Value:
        try:
            total = first(scope)
            for term in rest:
                total = total + term(scope)
        except Divergent:
            _, divergences = _apart(terms, scope)
            if len({error.sign for error in divergences}) > 1:
                raise Divergent("divergent terms are subtracted") from None
            raise
        return total

    return node


def _multiply(factors: Sequence[Node]) -> Node:
    first, rest = factors[0], factors[1:]

    def node(scope: Scope) -> Value:
        try:
            total = first(scope)
            for factor in rest:
                total = total * factor(scope)
        except Divergent as error:
            finite, divergences = _apart(factors, scope)
            sign = 1
            for value in finite:
                if ball(value).contains(0):
                    raise Undefined("zero multiplies something divergent") from None
                sign *= 0 if not is_real(value) else 1 if real(value) > 0 else -1
            for divergence in divergences:
                sign *= divergence.sign
            raise Divergent(str(error), sign) from None
        return acb(total) if type(total) is fmpq and total.height_bits() > EXACT_BITS else total

    return node


def _apart(nodes: Sequence[Node], scope: Scope) -> tuple[list[Value], list[Divergent]]:
    finite, divergences = [], []
    for node in nodes:
        try:
            finite.append(node(scope))
        except Divergent as error:
            divergences.append(error)
    return finite, divergences


def _operand(expr: sp.Basic) -> Node:
    """An argument of a function. What the function makes of an infinite one is not worked out."""
    compute = compile_tree(expr)
    if not expr.has(sp.Integral, sp.Sum, sp.Product, sp.oo, -sp.oo):
        return compute

    def node(scope: Scope) -> Value:
        try:
            return compute(scope)
        except Divergent as error:
            if error.sign:
                raise Unsupported(f"a function is applied where {error}") from None
            raise

    return node


def _at_infinity(expr: sp.Expr) -> Node:
    """A function with `oo` for an argument means its limit, which SymPy looks up."""
    value = expr.func(*expr.args)
    if any(part in (sp.oo, -sp.oo) for part in value.args) and value.func == expr.func:
        return raising(Unsupported, f"{expr} cannot be evaluated")
    return compile_tree(value)


def _power(base: sp.Expr, exponent: sp.Expr) -> Node:
    if base is sp.E:
        return _function(sp.exp(exponent, evaluate=False))
    if exponent.is_Integer and exponent < 0 and base.has(sp.gamma, sp.factorial):
        # 1/gamma is entire, and sums rely on its zeros.
        if base.is_Mul:
            return _multiply([_power(factor, exponent) for factor in base.args])
        if base.is_Pow and base.exp.is_Integer and base.exp > 0:
            return _power(base.base, base.exp * exponent)
        if isinstance(base, sp.gamma | sp.factorial):
            inner, shift, times = _operand(base.args[0]), int(isinstance(base, sp.factorial)), -int(exponent)
            return lambda scope: elementary.integer_power(reciprocal_gamma(inner(scope) + shift), times)
    low = _operand(base)
    if exponent.is_Integer:
        count = int(exponent)
        return lambda scope: elementary.integer_power(low(scope), count)
    high = _operand(exponent)
    return lambda scope: elementary.power(low(scope), high(scope))


def _cofactor(expr: sp.Expr, constant: sp.Expr) -> sp.Expr | None:
    """expr / constant, if the constant is written as a factor of every term."""
    if expr == constant:
        return sp.S.One
    parts = [_cofactor(part, constant) for part in expr.args] if expr.is_Add or expr.is_Mul else []
    if expr.is_Add and None not in parts:
        return sp.Add(*parts, evaluate=False)
    for place, part in enumerate(parts if expr.is_Mul else []):
        if part is not None:
            return sp.Mul(*expr.args[:place], part, *expr.args[place + 1 :], evaluate=False)
    return None


def _function(expr: sp.Expr) -> Node:
    name = type(expr).__name__
    if isinstance(expr, sp.core.function.AppliedUndef):
        return raising(Unsupported, f"the function {name} has no definition")
    turns = _cofactor(expr.args[0], sp.pi) if name in elementary.OF_PI_TIMES or name == "exp" else None
    if turns is not None and name == "exp":
        turns = _cofactor(turns, sp.I)
    if turns is not None:
        of_turns, inner = elementary.OF_PI_TIMES.get(name, elementary.exp_pi_i), _operand(turns)
        return lambda scope: of_turns(inner(scope))
    function = _HOLOMORPHIC.get(name) or _POINTWISE.get(name)
    operands = [_operand(part) for part in expr.args]
    if name in elementary.ELEMENTARY and len(operands) == 1:
        direct, only = elementary.ELEMENTARY[name], operands[0]
        return lambda scope: direct(only(scope))

    def node(scope: Scope) -> Value:
        values = [operand(scope) for operand in operands]
        if function is not None:
            try:
                return function(*values)
            except NotImplementedError:
                pass
        return borrowed(name, expr.func, values)

    return node


def _hypergeometric(expr: sp.hyper | sp.meijerg) -> Node:
    is_pfq = isinstance(expr, sp.hyper)
    groups = [expr.args[0], expr.args[1]] if is_pfq else [*expr.args[0], *expr.args[1]]
    operands = [[_operand(part) for part in group] for group in groups]
    argument = _operand(expr.args[2])

    def rebuild(z: sp.Expr, *flat: sp.Expr) -> sp.Expr:
        rest = iter(flat)
        return expr.func(*([next(rest) for _ in group] for group in groups), z)

    def node(scope: Scope) -> Value:
        values, z = [[operand(scope) for operand in group] for group in operands], argument(scope)
        if is_pfq:
            try:
                return hypergeometric(values[0], values[1], z)
            except NotImplementedError:
                pass
        return borrowed(type(expr).__name__, rebuild, [z, *(value for group in values for value in group)])

    return node
