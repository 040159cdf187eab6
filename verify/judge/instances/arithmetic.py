"""Powers and scalar functions of the numbers in `numbers`. The values come from the one evaluator."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import add, mul

import sympy as sp
from flint import acb, fmpq

from derivata.verify.judge.enclose import Undefined, Unsupported, compile_tree
from derivata.verify.judge.enclose.values import rational
from derivata.verify.judge.instances.numbers import (
    ONE,
    ZERO,
    Dual,
    Gaussian,
    NeedsSymbols,
    NotLinear,
    Number,
    Term,
    as_ball,
    from_sympy,
    is_exact,
    is_open,
    is_zero,
    outermost,
    primal,
    reciprocal,
    sign,
    split,
    to_sympy,
)
from derivata.verify.judge.trees import with_arguments
from derivata.verify.judge.work import spend

HALF = fmpq(1, 2)
_EXACT_BITS = 4000  # A longer rational becomes a ball.
_PIECEWISE_CONSTANT = (sp.sign, sp.Heaviside, sp.floor, sp.ceiling, sp.KroneckerDelta)


@lru_cache
def placeholder(place: int) -> sp.Symbol:
    return sp.Dummy(f"argument{place}")


@lru_cache(maxsize=5000)
def template(call: sp.Basic) -> tuple[sp.Expr, tuple[sp.Expr, ...]]:
    """A call of a function with placeholders for its arguments, and those arguments."""
    arguments: list[sp.Expr] = []

    def emptied(part: sp.Basic) -> sp.Basic:
        if isinstance(part, sp.Tuple):
            return with_arguments(part, [emptied(each) for each in part.args])
        if part in (sp.oo, -sp.oo):
            return part
        arguments.append(part)
        return placeholder(len(arguments) - 1)

    return with_arguments(call, [emptied(part) for part in call.args]), tuple(arguments)


@lru_cache(maxsize=1000)
def _partial_derivative(call: sp.Expr, place: int) -> sp.Expr | None:
    slope = call.diff(placeholder(place))
    return (
        None
        if slope.has(sp.Derivative, sp.Subs, sp.DiracDelta, sp.Piecewise, *_PIECEWISE_CONSTANT)
        else slope
    )


def _call_of(function: type, count: int) -> sp.Expr:
    return function(*map(placeholder, range(count)), evaluate=False)


_POWER, _LOG, _EXP, _ABS = _call_of(sp.Pow, 2), _call_of(sp.log, 1), _call_of(sp.exp, 1), _call_of(sp.Abs, 1)


class Arithmetic:
    """If `symbolic`, an irrational constant is kept as an expression, and otherwise as a ball."""

    def __init__(self, symbolic: bool) -> None:
        self.symbolic = symbolic

    def constant(self, expr: sp.Expr) -> Number:
        number = from_sympy(sp.Rational(expr) if expr.is_Float else expr)
        if type(number) is not Term or self.symbolic or expr.is_infinite:
            return number
        return compile_tree(expr)({})

    def power(self, base: Number, exponent: Number) -> Number:
        if type(exponent) is fmpq and exponent.q == 1 and abs(exponent) <= 64:
            return self._integer_power(base, int(exponent.p))
        if is_zero(base) and type(exponent) is Term and exponent.expr.is_positive:
            return ZERO
        if type(base) is Dual and type(exponent) is not Dual:
            slope = exponent * self.power(base.value, exponent - 1)
            return base.chained(self.power(base.value, exponent), slope)
        if type(exponent) is Dual:
            return self.exp(exponent * self.call(_LOG, [base]))
        return self.call(_POWER, [base, exponent])

    def _integer_power(self, base: Number, count: int) -> Number:
        if count < 0:
            return self._integer_power(reciprocal(base), -count)
        if type(base) is Term:
            return from_sympy(base.expr**count)
        if type(base) is fmpq:
            return (base if base.height_bits() * count < _EXACT_BITS else acb(base)) ** count
        return reduce(mul, [base] * count) if count else ONE

    def sqrt(self, number: Number) -> Number:
        return self.power(number, HALF)

    def exp(self, number: Number) -> Number:
        return self.call(_EXP, [number])

    def conjugate(self, number: Number) -> Number:
        if type(number) is Dual:
            if number.variation.is_complex:
                raise Unsupported("a function that is not holomorphic has no complex derivative")
            slopes = {key: self.conjugate(slope) for key, slope in number.slopes.items()}
            return Dual(self.conjugate(number.value), slopes, number.variation)
        if type(number) is Term:
            return from_sympy(sp.conjugate(number.expr))
        if type(number) is Gaussian:
            return Gaussian(number.real, -number.imag)
        return number if type(number) is fmpq else number.conjugate()

    def real(self, number: Number) -> Number:
        if isinstance(number, acb):
            return acb(number.real)
        if type(number) is Term:
            return from_sympy(sp.re(number.expr, evaluate=False))
        return (number + self.conjugate(number)) * HALF

    def imag(self, number: Number) -> Number:
        return self.real(number * Gaussian(ZERO, -ONE))

    def squared_modulus(self, number: Number) -> Number:
        if type(number) is Term:
            return from_sympy(sp.Abs(number.expr) ** 2)
        square = number * self.conjugate(number)
        return acb(square.real.nonnegative_part()) if isinstance(square, acb) else square

    def modulus(self, number: Number) -> Number:
        if type(number) is fmpq:
            return abs(number)
        if type(number) is Dual and is_open(number):
            raise NeedsSymbols("the modulus of a variable is differentiated")
        if isinstance(number, Dual | Gaussian):
            return self.sqrt(self.squared_modulus(number))
        return self.call(_ABS, [number])

    def extreme(self, numbers: Sequence[Number], way: int) -> Number:
        """The largest of the numbers if `way` is 1, and the smallest if it is -1."""
        if not numbers:
            raise Undefined("there is no largest or smallest of no numbers")
        variation = outermost(numbers)
        if variation is None and any(type(number) is not fmpq for number in numbers):
            return self.call(_call_of(sp.Max if way > 0 else sp.Min, len(numbers)), numbers)
        if variation is not None and variation.linear:
            raise NotLinear
        if any(map(is_open, numbers)):
            raise NeedsSymbols("a maximum of variables is differentiated")
        best = reduce(lambda one, other: other if way * sign(other - one) > 0 else one, numbers)
        if variation is not None and any(each is not best and not sign(each - best) for each in numbers):
            raise Undefined("a maximum is differentiated where two of its arguments meet")
        return best

    def call(self, call: sp.Expr, arguments: Sequence[Number]) -> Number:
        """A `template` at these arguments."""
        spend(12)
        if (variation := outermost(arguments)) is not None:
            if variation.linear:
                raise NotLinear
            if isinstance(call, _PIECEWISE_CONSTANT):
                return self._step(call, arguments)
            values, slopes = zip(*(split(argument, variation) for argument in arguments), strict=True)
            total = self.call(call, values)
            for place, argument in enumerate(arguments):
                if slopes[place]:
                    if (slope := _partial_derivative(call, place)) is None:
                        raise NeedsSymbols(f"no rule differentiates {type(call).__name__}")
                    total = total + argument.chained(ZERO, self._formula(slope, values))
            return total
        if all(type(argument) is not Term for argument in arguments):
            scope = {placeholder(k): x if type(x) is fmpq else as_ball(x) for k, x in enumerate(arguments)}
            value = compile_tree(call)(scope)
            if (exact := rational(value)) is not None:
                return exact
            if not (self.symbolic and all(map(is_exact, arguments))):
                return value
        spend(40)
        return Term(_filled(call, {placeholder(k): to_sympy(x) for k, x in enumerate(arguments)}))

    def _step(self, call: sp.Expr, arguments: Sequence[Number]) -> Number:
        """A function that is constant between its jumps."""
        values = [primal(argument) for argument in arguments]
        if any(map(is_open, values)):
            raise NeedsSymbols("a step of a variable is differentiated")
        jump = values[0]
        if isinstance(call, sp.floor | sp.ceiling):
            jump = jump - self.call(call, values)
        elif isinstance(call, sp.KroneckerDelta):
            jump = jump - values[1]
        if not sign(jump):
            raise Undefined("a step is differentiated at its jump")
        return self.call(call, values)

    def _formula(self, expr: sp.Expr, values: Sequence[Number]) -> Number:
        """The value of a formula in placeholders."""
        if expr.is_Symbol:
            return next(value for place, value in enumerate(values) if placeholder(place) == expr)
        if not expr.args:
            return self.constant(expr)
        if expr.is_Add or expr.is_Mul or expr.is_Pow:
            parts = [self._formula(part, values) for part in expr.args]
            return self.power(*parts) if expr.is_Pow else reduce(add if expr.is_Add else mul, parts)
        call, arguments = template(expr)
        return self.call(call, [self._formula(argument, values) for argument in arguments])


def _filled(call: sp.Basic, values: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    if call in values:
        return values[call]
    return with_arguments(call, [_filled(part, values) for part in call.args]) if call.args else call


def shortened(number: Number) -> Number:
    """A ball in place of a rational that has grown long, as under a nonlinear recurrence."""
    return acb(number) if type(number) is fmpq and number.height_bits() > _EXACT_BITS else number
