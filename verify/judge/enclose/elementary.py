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
    between,
    disc,
    integer,
    is_real,
    is_zero,
    log2,
    rational,
    real,
)

I = acb(0, 1)  # noqa: E741


def unary(method: Callable[[acb], acb], poles: tuple[Value, ...] = ()) -> Callable[[Value], Value]:
    """An Arb function of one argument, which is undefined at `poles`."""

    def function(value: Value) -> Value:
        z = value if type(value) is acb else acb(value)
        result = method(z)
        if poles and not result.is_finite() and any(z == pole for pole in poles):
            raise Undefined(f"{method.__name__} is taken at a singularity")
        return result

    return function


def _is_wide(z: acb) -> bool:
    """Whether it is a real range, on which a monotone function is better bounded by its ends."""
    return z.rel_accuracy_bits() < 6 and z.imag.is_zero() and z.is_finite()


def _by_ends(function: Callable[[acb], acb], z: acb) -> acb:
    return function(acb(z.real.lower())).union(function(acb(z.real.upper())))


def reciprocal(value: Value) -> Value:
    if is_zero(value):
        raise Undefined("there is a division by zero")
    if type(value) is acb and _is_wide(value) and not value.contains(0):
        return _by_ends(lambda end: 1 / end, value)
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
    if _is_wide(z) and z.real > 0 and is_real(exponent):
        return _by_ends(lambda end: end ** ball(exponent), z)
    if z.contains(0) and is_real(exponent) and ball(exponent).real > 0:
        size = z.abs_upper() ** ball(exponent).real
        return between(0, size) if z.imag.is_zero() and z.real >= 0 else disc(size)
    if exact is not None and exact.q == 2:
        return integer_power(z.sqrt(), int(exact.p))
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
    elif exponent < 2**20 and _is_wide(base):
        ends = _by_ends(lambda end: end**exponent, base)
        return ends.union(acb(0)) if exponent and base.contains(0) else ends
    if exponent < 2**20:
        return ball(base) ** exponent
    if exponent.bit_length() > 4 * ctx.prec + 4096:
        return UNKNOWN
    with ctx.extraprec(exponent.bit_length()):
        return ball(base) ** exponent


def log(value: Value) -> Value:
    z = ball(value)
    if z.is_zero():
        raise Undefined("log is taken at a singularity")
    return _by_ends(acb.log, z) if _is_wide(z) and z.real > 0 else z.log()


acos, asin, acosh, asinh = map(unary, (acb.acos, acb.asin, acb.acosh, acb.asinh))
atan = unary(acb.atan, (I, -I))
atanh = unary(acb.atanh, (ONE, -ONE))


def sign(value: Value) -> Value:
    if type(value) is fmpq:
        return fmpq((value > 0) - (value < 0))
    return value.sgn()


def absolute(value: Value) -> Value:
    if type(value) is fmpq:
        return abs(value)
    return between(value.abs_lower(), value.abs_upper()) if _is_wide(value) else acb(abs(value))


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
    return ONE if is_zero(gap) else between(0, 1) if ball(gap).contains(0) else ZERO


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
    result = _by_ends(acb.exp, z) if _is_wide(z) else z.exp()
    if not result.is_finite() and z.is_finite() and z.real < -(2**60):
        return disc(arb(-(2**60)).exp(), not z.imag.is_zero())
    return result


def lambert_w(value: Value, branch: Value = ZERO) -> Value:
    z, k = ball(value), integer(branch)
    if k is None or (k and z.is_zero()):
        raise Undefined("Lambert W is taken at a singularity or on a branch that is no integer")
    return UNKNOWN if abs(k) > 2**60 or log2(z) == float("inf") else z.lambertw(k)


ELEMENTARY: dict[str, Callable[..., Value]] = {
    "Pow": power,
    "exp": exp,
    # Functions of pi times their argument keep zeros, poles and points on the axes exact.
    "sin_pi": sin_pi,
    "cos_pi": cos_pi,
    "exp_pi_i": exp_pi_i,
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
