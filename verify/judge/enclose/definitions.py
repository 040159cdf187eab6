"""Functions written in terms of others, for the numbers that say more than a value."""

import math
from collections.abc import Callable
from functools import partial, reduce

from flint import acb, arb, fmpq

from derivata.verify.judge.enclose.elementary import I
from derivata.verify.judge.enclose.extended import (
    bounds_of,
    is_plain,
    reciprocal,
    sign_of,
    stays_real,
)
from derivata.verify.judge.enclose.functions import call, pfq
from derivata.verify.judge.enclose.values import (
    HALF,
    ONE,
    ZERO,
    Indeterminate,
    Number,
    Unsupported,
    between,
    integer,
    log2,
    midpoint,
)

power, exp, log, sin, cos, sinh, cosh, gamma, rgamma = (
    partial(call, name) for name in ("Pow", "exp", "log", "sin", "cos", "sinh", "cosh", "gamma", "rgamma")
)


def sqrt(x: Number) -> Number:
    return power(x, HALF)


def whole(x: Number) -> int | None:
    """The integer that a plain value is known to be."""
    return integer(x) if is_plain(x) else None


def _real(x: Number) -> Number:
    if not stays_real(x):
        raise Indeterminate("a step function's argument may not be real")
    return x


def _absolute(x: Number) -> Number:
    if not x.is_real():
        return sqrt(call("re", x * x.conjugate()))
    return x.absolute() if (sign := x.sign()) is None else x * fmpq(sign)


def _sign(x: Number) -> Number:
    if not x.is_real():
        return x / _absolute(x)
    return x.somewhere_in(between(-1, 1)) if (sign := x.sign()) is None else fmpq(sign)


def _heaviside(x: Number, at_zero: Number = HALF) -> Number:
    if (sign := sign_of(_real(x))) is not None:
        return (at_zero, ONE, ZERO)[sign]
    if is_plain(x) or not is_plain(at_zero):
        raise Indeterminate("a jump may lie here")
    return x.somewhere_in(between(0, 1).union(acb(at_zero)))


def _floor(x: Number) -> Number:
    if (part := x.whole_part()) is not None:
        return part + call("floor", x - part)
    values = bounds_of(_real(x))
    if log2(values) < 1000:
        n = fmpq(midpoint(values.real).floor())
        if sign_of(x - n) in (0, 1) and sign_of(x - n - 1) == -1:
            return n
    return x - x.somewhere_in(between(0, 1))


def _larger(one: Number, other: Number) -> Number:
    gap = _real(one) - _real(other)
    if (sign := sign_of(gap)) is not None:
        return one if sign >= 0 else other
    return other + (gap + call("Abs", gap)) * HALF


def _delta(one: Number, other: Number, *limits: Number) -> Number:
    gap = one - other
    return 1 - call("Abs", call("sign", gap))


# Functions with kinks or jumps. Each is resolved to the smooth branch that holds throughout.
BRANCHES: dict[str, Callable[..., Number]] = {
    "Abs": _absolute,
    "sign": _sign,
    "Heaviside": _heaviside,
    "floor": _floor,
    "ceiling": lambda x: -_floor(-x),
    "frac": lambda x: x - _floor(x),
    "Mod": lambda x, modulus: modulus * call("frac", x * reciprocal(modulus)),
    "Max": lambda *values: reduce(_larger, values),
    "Min": lambda *values: -reduce(_larger, [-value for value in values]),
    "KroneckerDelta": _delta,
    "re": lambda z: z.real_part(),
    "im": lambda z: ZERO if z.is_real() else call("re", z * -I),
    "conjugate": lambda z: z.conjugate(),
    "arg": lambda z: call("im", log(z)),
    "atan2": lambda y, x: call("im", log(_real(x) + I * _real(y))),
}


def _rising(x: Number, count: Number) -> Number:
    n = whole(count)
    if n is not None and 0 <= n <= 300:
        return math.prod((x + k for k in range(n)), start=ONE)
    return gamma(x + count) * rgamma(x)


def _binomial(n: Number, k: Number) -> Number:
    if (low := whole(k)) is not None:
        return ZERO if low < 0 else _rising(n - low + 1, k) * rgamma(k + 1)
    if (top := whole(n)) is not None and top < 0:
        if not getattr(k, "is_whole", False):
            raise Unsupported("a binomial coefficient is taken at a pole")
        return call("cos_pi", k) * _binomial(k - n - 1, -n - 1)
    return gamma(n + 1) * rgamma(k + 1) * rgamma(n - k + 1)


def _harmonic(n: Number, order: Number = ONE) -> Number:
    if whole(order) == 1:
        return call("digamma", n + 1) + acb(arb.const_euler())
    return call("zeta", order) - call("zeta", order, n + 1)


def _binet(n: Number, sign: int) -> Number:
    growth = power(acb((1 + arb(5).sqrt()) / 2), n)
    return growth + sign * call("cos_pi", n) / growth


def _fibonacci(n: Number, x: Number = None) -> Number:
    if x is not None:
        raise Unsupported("no bound on a Fibonacci polynomial is known here")
    return _binet(n, -1) * acb(5).rsqrt()


def _sinc(z: Number) -> Number:
    return pfq(0, 1)(fmpq(3, 2), z * z / -4) if abs(bounds_of(z)) < 1 else sin(z) / z


def _spherical(name: str) -> Callable[[Number, Number], Number]:
    return lambda n, z: (acb.pi() / 2).sqrt() * power(z, -HALF) * call(name, n + HALF, z)


def _of_reciprocal(name: str) -> Callable[[Number], Number]:
    return lambda z: call(name, reciprocal(z))


def _gammaln(x: Number) -> Number:
    return call("re", call("loggamma", x)) if stays_real(x) else call("loggamma", x)


DEFINITIONS: dict[str, Callable[..., Number]] = BRANCHES | {
    "cot": lambda z: cos(z) / sin(z),
    "sec": lambda z: 1 / cos(z),
    "csc": lambda z: 1 / sin(z),
    "coth": lambda z: 1 / call("tanh", z),
    "sech": lambda z: 1 / cosh(z),
    "csch": lambda z: 1 / sinh(z),
    "sinc": _sinc,
    "acot": _of_reciprocal("atan"),
    "acoth": _of_reciprocal("atanh"),
    "asec": _of_reciprocal("acos"),
    "acsc": _of_reciprocal("asin"),
    "asech": _of_reciprocal("acosh"),
    "acsch": _of_reciprocal("asinh"),
    "factorial": lambda n: gamma(n + 1),
    "gammaln": _gammaln,
    "digamma": lambda z: call("polygamma", ZERO, z),
    "trigamma": lambda z: call("polygamma", ONE, z),
    "beta": lambda a, b: gamma(a) * gamma(b) * rgamma(a + b),
    "binomial": _binomial,
    "RisingFactorial": _rising,
    "FallingFactorial": lambda x, k: _rising(x - k + 1, k) if is_plain(k) else _binomial(x, k) * gamma(k + 1),
    "catalan": lambda n: _binomial(2 * n, n) / (n + 1),
    "harmonic": _harmonic,
    "fibonacci": _fibonacci,
    "lucas": lambda n: _binet(n, 1),
    "erf2": lambda x, y: call("erf", y) - call("erf", x),
    "Li": lambda z: call("li", z) - acb(2).li(),
    "hankel1": lambda n, z: call("besselj", n, z) + I * call("bessely", n, z),
    "hankel2": lambda n, z: call("besselj", n, z) - I * call("bessely", n, z),
    "jn": _spherical("besselj"),
    "yn": _spherical("bessely"),
    "hn1": lambda n, z: call("jn", n, z) + I * call("yn", n, z),
    "hn2": lambda n, z: call("jn", n, z) - I * call("yn", n, z),
    "betainc_regularized": lambda a, b, *ends: call("betainc", a, b, *ends) * reciprocal(call("beta", a, b)),
}
