"""Functions at infinity and at their singularities, with the error bounds of the DLMF."""

import math
from collections.abc import Callable, Sequence

from flint import acb, arb, fmpq

from derivata.verify.judge.enclose.definitions import cos, exp, gamma, log, power, rgamma, sin, sqrt, whole
from derivata.verify.judge.enclose.elementary import I
from derivata.verify.judge.enclose.expansions.expansion import Expansion
from derivata.verify.judge.enclose.expansions.monomials import UNITY, T
from derivata.verify.judge.enclose.extended import is_plain, sign_of
from derivata.verify.judge.enclose.functions import call, pfq
from derivata.verify.judge.enclose.values import (
    HALF,
    ONE,
    ZERO,
    Indeterminate,
    Number,
    Unsupported,
    Value,
    ball,
    between,
    disc,
    is_real,
    midpoint,
)

Rule = Callable[..., Number]


def _side(u: Number) -> int:
    """The sign that the real part keeps."""
    if is_plain(u):
        raise Unsupported("no expansion in a special function's order is known")
    if not (sign := u.real_part().sign()):
        raise Indeterminate("an argument may change its sign")
    return sign


def _real_side(u: Number) -> int:
    if is_plain(u) or not u.real:
        raise Unsupported("no expansion of a special function is known in this direction")
    return _side(u)


def _order(nu: Number) -> int:
    """An integer above the size of a real, constant order."""
    if not (is_plain(nu) and is_real(nu) and abs(ball(nu)) < 60):
        raise Unsupported("no expansion of a special function is known for this order")
    return int(midpoint(ball(nu).abs_upper()).floor()) + 1


def _series(step: Expansion, coefficients: Sequence[Value], share: acb) -> Expansion:
    """The sum of the coefficients times powers of `step`, of whose last term only a `share` is there."""
    total = step.somewhere_in(share * coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = total * step + coefficient
    return total


def _bernoulli_series(u: Expansion, weight: Callable[[int], Value]) -> Expansion:
    """The sum of B_2k weight(k) / u^(2k - 2). Right of the imaginary axis, DLMF 5.11(ii) bounds the rest."""
    count = u.ray.length // 2 + 2
    coefficients = [fmpq.bernoulli(2 * k) * weight(k) for k in range(1, count + 1)]
    return _series(u**-2, coefficients, between(0, 1) if u.real else disc(fmpq(2 ** (count + 1))))


def _binet(u: Expansion) -> Expansion:
    return _bernoulli_series(u, lambda k: fmpq(1, 2 * k * (2 * k - 1))) / u


def _gamma(u: Expansion) -> Number:
    if _side(u) < 0:
        return acb.pi() * rgamma(1 - u) / call("sin_pi", u)
    return power(u, u - HALF) * exp(_binet(u) - u) * (2 * acb.pi()).sqrt()


def _rgamma(u: Expansion) -> Number:
    if _side(u) < 0:
        return call("sin_pi", u) * gamma(1 - u) / acb.pi()
    return power(u, HALF - u) * exp(u - _binet(u)) * (2 * acb.pi()).rsqrt()


def _loggamma(u: Expansion) -> Number:
    if _side(u) < 0:
        raise Unsupported("no expansion of loggamma is known in this direction")
    return (u - HALF) * log(u) - u + _binet(u) + (2 * acb.pi()).log() / 2


def _polygamma(order: Number, u: Expansion) -> Number:
    n = whole(order)
    if n is None or n < 0 or _side(u) < 0:
        raise Unsupported("no expansion of polygamma is known in this direction")
    if n:
        return _zeta(order + 1, u) * ((-1) ** (n + 1) * math.factorial(n))
    return log(u) - HALF / u - _bernoulli_series(u, lambda k: fmpq(1, 2 * k)) / u**2


def _zeta(s: Number, u: Number = None) -> Number:
    if u is None:
        if _real_side(s - 2) < 0:
            raise Unsupported("no expansion of zeta is known in this direction")
        return 1 + power(fmpq(2), -s) + power(fmpq(3), -s) * s.somewhere_in(between(1, 4))
    if not (_order(s) and ball(s).real > 0 and _real_side(u) > 0):
        raise Unsupported("no expansion of zeta is known in this direction")
    # The summand is completely monotone, so the Euler-Maclaurin remainder is a share of the next term.
    rest = _bernoulli_series(u, lambda k: call("RisingFactorial", s, fmpq(2 * k - 1)) / math.factorial(2 * k))
    return power(u, -s) * (u / (s - 1) + HALF + rest / u)


def _upper_gamma(s: Number, u: Expansion) -> Number:
    """DLMF 8.11.2, whose remainder is a share of the next term once the terms alternate."""
    count = _order(s) + u.ray.length if not is_plain(u) else 0
    if _real_side(u) < 0:
        raise Unsupported("no expansion of the incomplete gamma function is known in this direction")
    coefficients = [call("FallingFactorial", s - 1, fmpq(k)) for k in range(count + 1)]
    return power(u, s - 1) * exp(-u) * _series(1 / u, coefficients, between(0, 1))


def _erfc(u: Expansion) -> Number:
    beyond = _upper_gamma(HALF, u * u) * acb.pi().rsqrt()
    return beyond if _real_side(u) > 0 else 2 - beyond


def _erf(u: Expansion) -> Number:
    return 1 - _erfc(u)


def _hankel_coefficients(nu: Value, u: Expansion) -> list[Value]:
    if _real_side(u) < 0:
        raise Unsupported("no expansion of a Bessel function is known in this direction")
    coefficients: list[Value] = [ONE]
    for k in range(1, _order(nu) + u.ray.length + 3):
        coefficients.append(coefficients[-1] * (4 * nu * nu - (2 * k - 1) ** 2) / (8 * k))
    return coefficients


def _bessel_k(nu: Value, u: Expansion) -> Number:
    """DLMF 10.40.2 and 10.40(ii)."""
    coefficients = _hankel_coefficients(nu, u)
    return exp(-u) * sqrt(acb.pi() / 2 / u) * _series(1 / u, coefficients, between(0, 1))


def _bessel_wave(nu: Value, u: Expansion, delay: fmpq) -> Number:
    """DLMF 10.17.3, 10.17.4 and 10.17(iii)."""
    signed = [a * (-1) ** (k // 2) for k, a in enumerate(_hankel_coefficients(nu, u))]
    even, odd = (_series(u**-2, signed[first::2], between(0, 1)) for first in (0, 1))
    wave = exp(I * u) * call("exp_pi_i", -nu / 2 - fmpq(1, 4) - delay)
    return (wave * (even + I * odd / u)).real_part() * sqrt(2 / acb.pi() / u)


def _exponential_integral_of_i(u: Expansion) -> Number:
    """E_1(iu) for positive u, from the auxiliary functions of DLMF 6.12.3 and 6.12.4."""
    if _real_side(u) < 0:
        raise Unsupported("no expansion of Si or Ci is known in this direction")
    f, g = (
        _series(
            u**-2, [fmpq((-1) ** k * math.factorial(2 * k + odd)) for k in range(u.ray.length)], between(0, 1)
        )
        for odd in (0, 1)
    )
    return exp(-I * u) * (g / u - I * f) / u


def _tanh(u: Expansion) -> Number:
    small = exp(u * (-2 * (side := _side(u))))
    return side * (1 - small) / (1 + small)


def _hyperbolic(sign: int) -> Rule:
    def rule(u: Expansion) -> Number:
        growth = exp(u)
        return (growth + sign / growth) * HALF

    return rule


def _asinh(u: Expansion) -> Number:
    size = u * (side := _real_side(u))
    return side * log(size + sqrt(size * size + 1))


def _counted(u: Number, bound: Callable[[Expansion], Number]) -> Number:
    if is_plain(u) or not u.is_whole or _side(u) < 0:
        raise Unsupported("no bound on a function of number theory is known here")
    return bound(u)


def _divisor_sigma(n: Number, k: Number = ONE) -> Number:
    """A number has at most 2 sqrt(n) divisors."""
    if (count := whole(k)) is None or count < 0:
        raise Unsupported("no bound on a function of number theory is known here")
    return _counted(n, lambda u: u**count * sqrt(u) * u.somewhere_in(between(0, 2)))


def _gcd(*arguments: Number) -> Number:
    fixed = [abs(n) for x in arguments if (n := whole(x))]
    varying = [x for x in arguments if not is_plain(x)]
    if not fixed or not all(x.is_whole for x in varying):
        raise Unsupported("no bound on a function of number theory is known here")
    if all(x.terms[T].p % min(fixed) == 0 for x in varying):
        return fmpq(math.gcd(*fixed, *(int(x.terms.get(UNITY, ZERO).p) for x in varying)))
    return varying[0].somewhere_in(between(1, min(fixed)))


def _double_factorial(u: Expansion) -> Number:
    if u.terms[T].p % 2:
        raise Unsupported("no expansion of a double factorial of changing parity is known")
    even = power(fmpq(2), u * HALF) * gamma(u * HALF + 1)
    return even * (2 / acb.pi()).sqrt() if u.terms.get(UNITY, ZERO).p % 2 else even


def _bernoulli(u: Expansion) -> Number:
    return -2 * call("cos_pi", u * HALF) * gamma(u + 1) * _zeta(u) * power(2 * acb.pi(), -u)


def _airy(u: Expansion) -> Number:
    """DLMF 9.6.1."""
    return sqrt(u / 3) * _bessel_k(fmpq(1, 3), power(u, fmpq(3, 2)) * fmpq(2, 3)) / acb.pi()


AT_INFINITY: dict[str, Rule] = {
    "sinh": _hyperbolic(-1),
    "cosh": _hyperbolic(1),
    "tanh": _tanh,
    "atan": lambda u: _side(u) * acb.pi() / 2 - call("atan", 1 / u),
    "asinh": _asinh,
    "acosh": lambda u: log(u + sqrt(u + 1) * sqrt(u - 1)),
    "gamma": _gamma,
    "rgamma": _rgamma,
    "loggamma": _loggamma,
    "polygamma": _polygamma,
    "zeta": _zeta,
    "uppergamma": _upper_gamma,
    "lowergamma": lambda s, u: -_upper_gamma(s, u) + gamma(s),
    "expint": lambda n, u: _upper_gamma(1 - n, u) * power(u, n - 1),
    "Ei": lambda u: -_upper_gamma(ZERO, -u),
    "erfc": _erfc,
    "erf": _erf,
    "Si": lambda u: (
        (side := _real_side(u)) * (acb.pi() / 2 + call("im", _exponential_integral_of_i(side * u)))
    ),
    "Ci": lambda u: -call("re", _exponential_integral_of_i(u)),
    "besselk": _bessel_k,
    "besselj": lambda nu, u: _bessel_wave(nu, u, ZERO),
    "bessely": lambda nu, u: _bessel_wave(nu, u, HALF),
    "airyai": _airy,
    "factorial2": lambda n: _counted(n, _double_factorial),
    "bernoulli": lambda n, x=None: _counted(n if x is None else ZERO, _bernoulli),
    "totient": lambda n: _counted(n, lambda u: u * u.somewhere_in(between(0, 1))),
    "mobius": lambda n: _counted(n, lambda u: u.somewhere_in(between(-1, 1))),
    "divisor_sigma": _divisor_sigma,
    "gcd": _gcd,
}


def _gamma_at_pole(u: Expansion) -> Number:
    n = whole(u.terms.get(UNITY, ZERO))
    if n is None or not -100 < n <= 0:
        raise Indeterminate("a pole may lie in an argument's range")
    return gamma(u + (1 - n)) / call("RisingFactorial", u, fmpq(1 - n))


def _acos_at_end(u: Expansion) -> Number:
    end = whole(u.terms.get(UNITY, ZERO))
    if end not in (1, -1) or not u.real or sign_of(1 - end * u) != 1:
        raise Indeterminate("a branch point may lie in an argument's range")
    angle = 2 * call("asin", sqrt((1 - end * u) * HALF))
    return angle if end == 1 else acb.pi() - angle


def _bessel_at_zero(sign: int) -> Rule:
    return lambda nu, u: power(u * HALF, nu) * rgamma(nu + 1) * pfq(0, 1)(nu + 1, u * u * fmpq(sign, 4))


def _ei_at_zero(u: Expansion) -> Number:
    entire = u * pfq(2, 2)(ONE, ONE, fmpq(2), fmpq(2), u)
    return log(u * _real_side(u)) + acb(arb.const_euler()) + entire


AT_SINGULARITY: dict[str, Rule] = {
    "tan": lambda u: sin(u) / cos(u),
    "atanh": lambda u: (log(1 + u) - log(1 - u)) * HALF,
    "acos": _acos_at_end,
    "asin": lambda u: acb.pi() / 2 - _acos_at_end(u),
    "acosh": lambda u: log(u + sqrt(u + 1) * sqrt(u - 1)),
    "gamma": _gamma_at_pole,
    "loggamma": lambda u: call("loggamma", u + 1) - log(u) if _real_side(u) > 0 else _loggamma(u),
    "besselj": _bessel_at_zero(-1),
    "besseli": _bessel_at_zero(1),
    "lowergamma": lambda s, u: power(u, s) * pfq(1, 1)(s, s + 1, -u) * power(s, -ONE),
    "Ei": _ei_at_zero,
}
