"""Turn an expression tree, just as it was written, into a function on numbers."""

from collections.abc import Callable, Mapping, Sequence

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.conditions import compile_test, piecewise
from derivata.verify.judge.enclose.elementary import I
from derivata.verify.judge.enclose.extended import (
    bounds_of,
    integer_power,
    is_plain,
    reciprocal,
    sign_of,
    stays_real,
)
from derivata.verify.judge.enclose.functions import FUNCTIONS, Function, pfq
from derivata.verify.judge.enclose.symbols import symbols_of
from derivata.verify.judge.enclose.values import (
    EXACT_BITS,
    Divergent,
    Node,
    Number,
    Scope,
    Undefined,
    Unsupported,
    Value,
    raising,
)
from derivata.verify.judge.work import remembered

Operator = Callable[[sp.Expr, "Evaluator"], Node]
# The value of a function that Arb lacks, from its name, its SymPy constructor and its arguments.
Fallback = Callable[["Evaluator", str, Callable[..., sp.Expr], Sequence[Value]], Value]

_CONSTANTS: dict[sp.Expr, Callable[[], acb]] = {
    sp.pi: acb.pi,
    sp.E: lambda: acb(arb.const_e()),
    sp.I: lambda: I,
    sp.EulerGamma: lambda: acb(arb.const_euler()),
    sp.Catalan: lambda: acb(arb.const_catalan()),
    sp.GoldenRatio: lambda: (1 + acb(5).sqrt()) / 2,
    sp.TribonacciConstant: lambda: (1 + sum((19 + s * 3 * acb(33).sqrt()).root(3) for s in (1, -1))) / 3,
}
_SIN_PI, _COS_PI = FUNCTIONS["sin_pi"], FUNCTIONS["cos_pi"]
_OF_PI_TIMES: dict[str, Callable[[Number], Number]] = {
    "sin": _SIN_PI,
    "cos": _COS_PI,
    "tan": lambda x: _SIN_PI(x) * reciprocal(_COS_PI(x)),
    "cot": lambda x: _COS_PI(x) * reciprocal(_SIN_PI(x)),
    "sec": lambda x: reciprocal(_COS_PI(x)),
    "csc": lambda x: reciprocal(_SIN_PI(x)),
    "exp": FUNCTIONS["exp_pi_i"],
}


class Evaluator:
    """Arithmetic and functions are the same in every evaluator. Its `operators` and `fallback` are its own.

    An operator is found by its class in the table, or else compiles itself by a method `as_node(evaluator)`.
    If the evaluator is `certified`, each of them bounds its errors or raises `Unsupported`.
    """

    def __init__(self, operators: Mapping[type, Operator], fallback: Fallback, certified: bool) -> None:
        self.operators, self.fallback, self.certified = operators, fallback, certified
        self.compile: Callable[[sp.Basic], Node] = remembered(self._compile)

    def extended(self, operators: Mapping[type, Operator]) -> "Evaluator":
        return Evaluator({**self.operators, **operators}, self.fallback, self.certified)

    def _compile(self, expr: sp.Basic) -> Node:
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
            return raising(Divergent, "it is infinite", 1 if expr is sp.oo else -1, True)
        if expr in (sp.zoo, sp.nan):
            return raising(Undefined, f"it holds {expr}")
        node = self._compound(expr)
        return node if symbols_of(expr) else _constant(node)

    def _compound(self, expr: sp.Basic) -> Node:
        if expr.is_Add:
            return _add([self.compile(term) for term in expr.args])
        if expr.is_Mul:
            return _multiply([self.compile(factor) for factor in expr.args])
        for kind in type(expr).__mro__:
            if kind in self.operators:
                return self.operators[kind](expr, self)
        if hasattr(expr, "as_node"):
            return expr.as_node(self)
        if isinstance(expr, sp.Piecewise):
            return piecewise([(self.compile(f), compile_test(test, self.operand)) for f, test in expr.args])
        if isinstance(expr, sp.UnevaluatedExpr):
            return self.compile(expr.args[0])
        if isinstance(expr, sp.hyper | sp.meijerg):
            return self._hypergeometric(expr)
        if isinstance(expr, sp.CRootOf):
            return self._applied(None, "a root", lambda: expr, [])
        if not isinstance(expr, sp.Pow | sp.Function | sp.Max | sp.Min):
            return raising(Unsupported, f"{type(expr).__name__} cannot be evaluated")
        if any(part in (sp.oo, -sp.oo) for part in expr.args):
            return self._at_infinity(expr)
        return self._power(*expr.args) if expr.is_Pow else self.function(expr)

    def operand(self, expr: sp.Basic) -> Node:
        """An argument of a function. What the function makes of an infinite one is not worked out."""
        compute = self.compile(expr)
        if not expr.has(sp.oo, -sp.oo, *self.operators):
            return compute

        def node(scope: Scope) -> Number:
            try:
                return compute(scope)
            except Divergent as error:
                if error.sign:
                    raise Unsupported(f"a function is applied where {error}") from None
                raise

        return node

    def _at_infinity(self, expr: sp.Expr) -> Node:
        """A function with `oo` for an argument means its limit, which SymPy looks up."""
        value = expr.func(*expr.args)
        if any(part in (sp.oo, -sp.oo) for part in value.args) and value.func == expr.func:
            return raising(Unsupported, f"{expr} cannot be evaluated")
        return self.compile(value)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Node:
        if base is sp.E:
            return self.function(sp.exp(exponent, evaluate=False))
        if exponent.is_Integer and exponent < 0 and base.has(sp.gamma, sp.factorial):
            # 1/gamma is entire, and sums rely on its zeros.
            if base.is_Mul:
                return _multiply([self._power(factor, exponent) for factor in base.args])
            if base.is_Pow and base.exp.is_Integer and base.exp > 0:
                return self._power(base.base, base.exp * exponent)
            if isinstance(base, sp.gamma | sp.factorial):
                inner, shift = self.operand(base.args[0]), int(isinstance(base, sp.factorial))
                times, rgamma = -int(exponent), FUNCTIONS["rgamma"]
                return lambda scope: integer_power(rgamma(inner(scope) + shift), times)
        low = self.operand(base)
        if exponent.is_Integer:
            count = int(exponent)
            return lambda scope: integer_power(low(scope), count)
        high, power = self.operand(exponent), FUNCTIONS["Pow"]
        return lambda scope: power(low(scope), high(scope))

    def function(self, expr: sp.Expr) -> Node:
        name = type(expr).__name__
        if isinstance(expr, sp.core.function.AppliedUndef):
            return raising(Unsupported, f"the function {name} has no definition")
        turns = _cofactor(expr.args[0], sp.pi) if name in _OF_PI_TIMES else None
        if turns is not None and name == "exp":
            turns = _cofactor(turns, sp.I)
        if turns is not None:
            of_turns, inner = _OF_PI_TIMES[name], self.operand(turns)
            return lambda scope: of_turns(inner(scope))
        if name == "log" and len(expr.args) == 2:
            top, bottom = (self.compile(sp.log(part, evaluate=False)) for part in expr.args)
            return lambda scope: top(scope) * reciprocal(bottom(scope))
        return self._applied(FUNCTIONS.get(name), name, expr.func, expr.args)

    def _hypergeometric(self, expr: sp.hyper | sp.meijerg) -> Node:
        is_pfq = isinstance(expr, sp.hyper)
        groups = [expr.args[0], expr.args[1]] if is_pfq else [*expr.args[0], *expr.args[1]]

        def rebuild(*flat: sp.Expr) -> sp.Expr:
            rest = iter(flat)
            return expr.func(*([next(rest) for _ in group] for group in groups), flat[-1])

        arguments = [*(part for group in groups for part in group), expr.args[2]]
        return self._applied(
            pfq(*map(len, groups)) if is_pfq else None, type(expr).__name__, rebuild, arguments
        )

    def _applied(
        self,
        function: Function | None,
        name: str,
        build: Callable[..., sp.Expr],
        arguments: Sequence[sp.Expr],
    ) -> Node:
        operands = [self.operand(part) for part in arguments]

        def node(scope: Scope) -> Number:
            values = [operand(scope) for operand in operands]
            if function is not None:
                try:
                    return function(*values)
                except Unsupported as error:
                    if not isinstance(error.__cause__, NotImplementedError) or not all(map(is_plain, values)):
                        raise
            if not all(map(is_plain, values)):
                raise Unsupported(f"no bound on {name} is known")
            return self.fallback(self, name, build, values)

        return node


def _symbol(symbol: sp.Basic) -> Node:
    def node(scope: Scope) -> Number:
        try:
            return scope[symbol]
        except KeyError:
            raise Unsupported(f"{symbol} has no domain") from None

    return node


def _constant(compute: Node) -> Node:
    """Keep a constant's last value, since an integrand or a summand asks for it again and again."""
    last: list[tuple[int, Value]] = []

    def node(scope: Scope) -> Value:
        if not last or last[0][0] != ctx.prec:
            last[:] = [(ctx.prec, compute({}))]
        return last[0][1]

    return node


def _add(terms: Sequence[Node]) -> Node:
    first, rest = terms[0], terms[1:]

    def node(scope: Scope) -> Number:
        try:
            total = first(scope)
            for term in rest:
                total = total + term(scope)
        except Divergent as error:
            _, divergences = _apart(terms, scope)
            raise joined(divergences or [error]) from None
        return total

    return node


def joined(divergences: Sequence[Divergent]) -> Divergent:
    """The sum of divergent terms. It has no sign unless they agree on one."""
    certified = all(error.certified for error in divergences)
    if len({error.sign for error in divergences}) > 1:
        return Divergent("divergent terms are subtracted", 0, certified)
    return Divergent(str(divergences[0]), divergences[0].sign, certified)


def _multiply(factors: Sequence[Node]) -> Node:
    first, rest = factors[0], factors[1:]

    def node(scope: Scope) -> Number:
        try:
            total = first(scope)
            for factor in rest:
                total = total * factor(scope)
        except Divergent as error:
            finite, divergences = _apart(factors, scope)
            sign = 1
            for value in finite:
                if bounds_of(value).contains(0):
                    raise Undefined("zero multiplies something divergent") from None
                sign *= sign_of(value) or 0 if stays_real(value) else 0
            for divergence in divergences or [error]:
                sign *= divergence.sign
            raise Divergent(str(error), sign, joined([error, *divergences]).certified) from None
        return acb(total) if type(total) is fmpq and total.height_bits() > EXACT_BITS else total

    return node


def _apart(nodes: Sequence[Node], scope: Scope) -> tuple[list[Number], list[Divergent]]:
    finite, divergences = [], []
    for node in nodes:
        try:
            finite.append(node(scope))
        except Divergent as error:
            divergences.append(error)
    return finite, divergences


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
