"""Powers, elementary functions and step functions, on SymPy's branches."""

from collections.abc import Callable
from functools import reduce

from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.values import (
    EXACT_BITS,
    HALF,
    ONE,
    UNKNOWN,
    ZERO,
    Undefined,
    Value,
    ball,
    integer,
    is_real,
    is_zero,
    log2,
    mode,
    rational,
    real,
)

Cut = Callable[[acb], bool]  # Whether a ball may touch a function's branch cut.

I = acb(0, 1)  # noqa: E741


def cut_below(end: int) -> Cut:
    return lambda z: z.imag.contains(0) and not z.real > end


def cut_above(end: int) -> Cut:
    return lambda z: z.imag.contains(0) and not z.real < end


def real_cuts(z: acb) -> bool:
    return z.imag.contains(0) and not abs(z.real) < 1


def imaginary_cuts(z: acb) -> bool:
    return z.real.contains(0) and not abs(z.imag) < 1


negative_cut = cut_below(0)


def unary(method: Callable[[acb], acb], cut: Cut | None = None, poles: tuple[Value, ...] = ()) -> Callable:
    """An Arb function of one argument, which is meromorphic away from `cut` and undefined at `poles`."""

    def function(value: Value) -> Value:
        z = value if type(value) is acb else acb(value)
        if cut and mode.holomorphic and cut(z):
            return UNKNOWN
        result = method(z)
        if poles and not result.is_finite() and any(z == pole for pole in poles):
            raise Undefined(f"{method.__name__} is taken at a singularity")
        return result

    return function


def reciprocal(value: Value) -> Value:
    if is_zero(value):
        raise Undefined("there is a division by zero")
    return 1 / value


def power(base: Value, exponent: Value) -> Value:
    """exp(exponent log base) on the principal branch, with 0**0 = 1."""
    exact = rational(exponent)
    if exact is not None and exact.q == 1:
        return integer_power(base, int(exact.p))
    if is_zero(base):
        if ball(exponent).real > 0:
            return ZERO
        if ball(exponent).real <= 0:
            raise Undefined("zero is raised to a power that is not positive")
        return UNKNOWN
    if exact is not None and type(base) is fmpq and base > 0 and exact.q <= 64:
        root = fmpq(base.p.root(int(exact.q)), base.q.root(int(exact.q)))
        if root ** int(exact.q) == base:
            return integer_power(root, int(exact.p))
    z = ball(base)
    if mode.holomorphic and negative_cut(z):
        return UNKNOWN
    if exact is not None and exact.q == 2:
        return integer_power(z.sqrt(), int(exact.p))
    if z.contains(0) and is_real(exponent) and ball(exponent).real > 0:
        spread = arb(0, (z.abs_upper() ** ball(exponent).real).abs_upper())
        return acb(spread, spread)
    if z.imag.is_zero() and z.real < 0:
        return (-z) ** ball(exponent) * ball(exponent).exp_pi_i()
    return z ** ball(exponent)


def integer_power(base: Value, exponent: int) -> Value:
    if exponent < 0:
        return reciprocal(integer_power(base, -exponent))
    if type(base) is fmpq:
        if base.q == 1 and abs(base) <= 1:
            return base ** (2 - exponent % 2) if exponent else ONE
        if base.height_bits() * exponent <= EXACT_BITS:
            return base**exponent
    if exponent < 2**20:
        return ball(base) ** exponent
    if exponent.bit_length() > 4 * ctx.prec + 4096:
        return UNKNOWN
    with ctx.extraprec(exponent.bit_length()):
        return ball(base) ** exponent


log = unary(acb.log, negative_cut, (ZERO,))
acos = unary(acb.acos, real_cuts)
asin = unary(acb.asin, real_cuts)
atan = unary(acb.atan, imaginary_cuts, (I, -I))
acosh = unary(acb.acosh, cut_below(1))
asinh = unary(acb.asinh, imaginary_cuts)
atanh = unary(acb.atanh, real_cuts, (ONE, -ONE))


def sign(value: Value) -> Value:
    if type(value) is fmpq:
        return fmpq((value > 0) - (value < 0))
    return value.sgn()


def absolute(value: Value) -> Value:
    if type(value) is fmpq:
        return abs(value)
    return acb(abs(value))


def floor(value: Value) -> Value:
    """The floor, taken of the real and the imaginary part apart."""
    if type(value) is fmpq:
        return fmpq(value.floor())
    result = acb(value.real.floor(), value.imag.floor())
    exact = rational(result)
    return result if exact is None else exact


def modulo(value: Value, modulus: Value) -> Value:
    return value - modulus * floor(value * reciprocal(modulus))


def larger(one: Value, other: Value) -> Value:
    first, second = real(one), real(other)
    return one if first >= second else other if second >= first else acb(arb(first).max(arb(second)))


def heaviside(value: Value, at_zero: Value = HALF) -> Value:
    if is_zero(value):
        return at_zero
    x = real(value)
    return ONE if x > 0 else ZERO if x < 0 else acb(arb(0.5, 0.5)).union(ball(at_zero))


def kronecker_delta(one: Value, other: Value, *bounds: Value) -> Value:
    gap = one - other
    return ONE if is_zero(gap) else UNKNOWN if ball(gap).contains(0) else ZERO


def argument(value: Value) -> Value:
    if is_zero(value):
        raise Undefined("the argument of zero is taken")
    return acb(ball(value).arg())


def atan2(y: Value, x: Value) -> Value:
    if is_real(x) and is_real(y):
        return argument(x + I * y)
    return -I * log((x + I * y) * reciprocal(power(x * x + y * y, HALF)))


def sin_pi(value: Value) -> Value:
    """sin(pi x), exactly where that is rational."""
    if type(value) is not fmpq:
        return value.sin_pi()
    turn = value - 2 * (value / 2).floor()
    if turn.q == 6:
        return HALF if turn < 1 else -HALF
    return acb(arb.sin_pi_fmpq(turn))


def cos_pi(value: Value) -> Value:
    return sin_pi(value + HALF) if type(value) is fmpq else value.cos_pi()


def exp_pi_i(value: Value) -> Value:
    return cos_pi(value) + I * sin_pi(value) if type(value) is fmpq else value.exp_pi_i()


def exp(value: Value) -> Value:
    z = ball(value)
    result = z.exp()
    if not result.is_finite() and z.is_finite() and z.real < -(2**60):
        spread = arb(0, arb(-(2**60)).exp().abs_upper())
        return acb(spread, spread)
    return result


def lambert_w(value: Value, branch: Value = ZERO) -> Value:
    z, k = ball(value), integer(branch)
    if k is None or (k and z.is_zero()):
        raise Undefined("Lambert W is taken at a singularity or on a branch that is no integer")
    if mode.holomorphic and z.imag.contains(0) and not z.real > (0 if k else -arb(-1).exp()):
        return UNKNOWN
    return UNKNOWN if abs(k) > 2**60 or log2(z) == float("inf") else z.lambertw(k)


# Functions of pi times their argument, which keep zeros, poles and points on the axes exact.
OF_PI_TIMES: dict[str, Callable[[Value], Value]] = {
    "sin": sin_pi,
    "cos": cos_pi,
    "tan": lambda x: sin_pi(x) * reciprocal(cos_pi(x)),
    "cot": lambda x: cos_pi(x) * reciprocal(sin_pi(x)),
    "sec": lambda x: reciprocal(cos_pi(x)),
    "csc": lambda x: reciprocal(sin_pi(x)),
}

ELEMENTARY: dict[str, Callable[..., Value]] = {
    "exp": exp,
    "log": lambda z, base=None: log(z) if base is None else log(z) * reciprocal(log(base)),
    **{name: unary(getattr(acb, name)) for name in ("sin", "cos", "tan", "sec", "sinc")},
    **{name: unary(getattr(acb, name)) for name in ("sinh", "cosh", "tanh", "sech")},
    **{name: unary(getattr(acb, name), poles=(ZERO,)) for name in ("cot", "csc", "coth", "csch")},
    "asin": asin,
    "acos": acos,
    "atan": atan,
    "asinh": asinh,
    "acosh": acosh,
    "atanh": atanh,
    "acot": lambda z: acb.pi() / 2 if is_zero(z) else atan(1 / z),
    "acoth": lambda z: I * acb.pi() / 2 if is_zero(z) else atanh(1 / z),
    "asec": lambda z: acos(reciprocal(z)),
    "acsc": lambda z: asin(reciprocal(z)),
    "asech": lambda z: acosh(reciprocal(z)),
    "acsch": lambda z: asinh(reciprocal(z)),
    "LambertW": lambert_w,
}

NOT_HOLOMORPHIC: dict[str, Callable[..., Value]] = {
    "Abs": absolute,
    "sign": sign,
    "floor": floor,
    "ceiling": lambda x: -floor(-x),
    "frac": lambda x: x - floor(x),
    "Mod": modulo,
    "Max": lambda *values: reduce(larger, values),
    "Min": lambda *values: -reduce(larger, [-value for value in values]),
    "Heaviside": heaviside,
    "re": lambda z: z if type(z) is fmpq else acb(z.real),
    "im": lambda z: ZERO if type(z) is fmpq else acb(z.imag),
    "conjugate": lambda z: z if type(z) is fmpq else z.conjugate(),
    "arg": argument,
    "atan2": atan2,
    "KroneckerDelta": kronecker_delta,
}
