"""The gamma and zeta functions and their relatives, exact at integers where they can be."""

import math

from flint import acb, arb, fmpq, fmpq_poly, fmpz

from derivata.verify.judge.enclose.costs import spend_on_elementary
from derivata.verify.judge.enclose.elementary import (
    cos_pi,
    power,
    reciprocal,
)
from derivata.verify.judge.enclose.values import (
    HALF,
    ONE,
    UNKNOWN,
    ZERO,
    Undefined,
    Unsupported,
    Value,
    ball,
    integer,
    log2,
)
from derivata.verify.judge.work import spend

_EXACT_UP_TO = 3000  # The longest product that is formed in rationals.
ORDER_BITS = 13  # A call into Arb cannot be interrupted, and larger orders can keep it for minutes.


def is_pole(value: Value) -> bool:
    """Whether the value is exactly 0, -1, -2, ..."""
    n = integer(value)
    return n is not None and n <= 0


def modest(*orders: Value, bits: int = ORDER_BITS) -> None:
    if any(bits < log2(order) < math.inf for order in orders):
        raise Unsupported("a special function's order is too large")


def gamma(z: Value) -> Value:
    n = integer(z)
    if n is not None and n <= 0:
        raise Undefined("the gamma function is taken at a pole")
    return fmpq(fmpz.fac_ui(n - 1)) if n is not None and n <= _EXACT_UP_TO else ball(z).gamma()


def reciprocal_gamma(z: Value) -> Value:
    return ZERO if is_pole(z) else ball(z).rgamma() if integer(z) is None else 1 / gamma(z)


def rising(x: Value, count: Value) -> Value:
    """x (x + 1) ... (x + count - 1), continued as gamma(x + count) / gamma(x)."""
    n = integer(count)
    if n is not None and -_EXACT_UP_TO <= n < 0:
        return reciprocal(rising(x + n, fmpq(-n)))
    if n is not None and 0 <= n <= _EXACT_UP_TO:
        if type(x) is fmpq and x.q == 1 and x > 0:
            return fmpq(x.p.rising(n))
        if type(x) is fmpq and n * x.height_bits() < 20_000:
            return fmpq(math.prod(x.p + k * x.q for k in range(n)), x.q**n)
        return ball(x).rising(n)
    if n is not None and is_pole(x) and is_pole(x + n):
        return cos_pi(count) * rising(1 - x - n, count)
    return gamma(x + count) * ball(x).rgamma()


def binomial(n: Value, k: Value) -> Value:
    top, low = integer(n), integer(k)
    if low is not None:
        if low < 0 or (top is not None and 0 <= top < low):
            return ZERO
        if top is not None and top >= 0:
            low = min(low, top - low)
        return rising(n - low + 1, fmpq(low)) / gamma(fmpq(low + 1))
    return gamma(n + 1) * ball(k + 1).rgamma() * ball(n - k + 1).rgamma()


def double_factorial(value: Value) -> Value:
    n = integer(value)
    if n is None:
        raise Unsupported("the double factorial needs an integer")
    if n % 2:
        return power(fmpq(2), fmpq(n + 1, 2)) * rising(HALF, fmpq(n + 1, 2))
    return power(fmpq(2), fmpq(n, 2)) * gamma(fmpq(n, 2) + 1)


def log_gamma(z: Value) -> Value:
    if is_pole(z):
        raise Undefined("the gamma function is taken at a pole")
    return ball(z).lgamma()


def polygamma(order: Value, z: Value) -> Value:
    n = integer(order)
    if n is None or n < 0:
        raise NotImplementedError
    if is_pole(z):
        raise Undefined("the polygamma function is taken at a pole")
    return ball(z).digamma() if n == 0 else cos_pi(order + 1) * gamma(order + 1) * zeta(order + 1, z)


def zeta(s: Value, a: Value = ONE) -> Value:
    z, shift = ball(s), ball(a)
    if z == 1 or (is_pole(a) and z.real > 0):
        raise Undefined("the zeta function is taken at a pole")
    if not (z.is_finite() and shift.is_finite()):
        return UNKNOWN
    if shift == 1:
        modest(acb(z.imag), bits=17)
        return z.zeta()
    modest(s, shift if not shift.real > 0 else ZERO)
    # The terms are summed one by one until they are far to the right.
    behind = 0 if shift.real > 0 else -float(shift.real.lower())
    spend_on_elementary(float(abs(z.imag).upper()) + 3 * behind)
    return z.zeta(shift)


def harmonic(n: Value, order: Value = ONE) -> Value:
    count, m = integer(n), integer(order)
    if count is not None and m == 1 and 0 <= count <= _EXACT_UP_TO:
        return fmpq.harmonic(count)
    if count is not None and 0 <= count <= 60:
        return sum((power(fmpq(k), -order) for k in range(1, count + 1)), ZERO)
    return polygamma(ZERO, n + 1) + arb.const_euler() if m == 1 else zeta(order) - zeta(order, n + 1)


def bernoulli(index: Value, x: Value = ONE) -> Value:
    """B_n(x). With one argument B_1 = +1/2, as in SymPy."""
    n = integer(index)
    if n is None or n < 0:
        return -index * zeta(1 - index, x)
    if type(x) is fmpq and x in (0, 1) and n > 1:
        return fmpq.bernoulli(n) if n <= _EXACT_UP_TO else ZERO if n % 2 else -index * zeta(1 - index)
    modest(index, bits=11)
    spend(n + n**2 / 50)  # The polynomial has n coefficients of about n digits.
    return fmpq_poly.bernoulli_poly(n)(x) if type(x) is fmpq else x.bernoulli_poly(n)


def binet(n: Value, sign: int) -> Value:
    growth = power(acb((1 + arb(5).sqrt()) / 2), n)
    return growth + sign * cos_pi(n) / growth


def fibonacci(index: Value, x: Value | None = None) -> Value:
    if x is not None:
        raise NotImplementedError
    n = integer(index)
    if n is None or abs(n) > 50_000:
        return binet(index, -1) / arb(5).sqrt()
    return fmpq(fmpz.fib_ui(abs(n))) * (-1 if n < 0 and n % 2 == 0 else 1)


def incomplete_beta(a: Value, b: Value, low: Value, high: Value) -> Value:
    """From 0 it is continued in a and b past where the integral converges, as in SymPy and mpmath."""
    modest(a, b)
    if integer(low) == 0 and not is_pole(a):
        if integer(high) in (0, 1):
            return beta(a, b) if integer(high) else ZERO
        return ball(high).beta_lower(a, b)
    return ball(high).beta_lower(a, b) - ball(low).beta_lower(a, b)


def beta(a: Value, b: Value | None = None) -> Value:
    b = a if b is None else b
    if is_pole(a) or is_pole(b):
        raise NotImplementedError
    return gamma(a) * gamma(b) * reciprocal_gamma(a + b)
