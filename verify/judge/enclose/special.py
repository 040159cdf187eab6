"""Special functions from Arb, with SymPy's order of arguments, normalisations and values at integers."""

import math
from collections.abc import Callable, Sequence

from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.costs import spend_on_quadrature
from derivata.verify.judge.enclose.elementary import (
    I,
    power,
    unary,
)
from derivata.verify.judge.enclose.gamma import (
    ORDER_BITS,
    bernoulli,
    beta,
    binet,
    binomial,
    double_factorial,
    fibonacci,
    gamma,
    harmonic,
    incomplete_beta,
    is_pole,
    log_gamma,
    modest,
    polygamma,
    reciprocal_gamma,
    rising,
    zeta,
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
    is_real,
    is_zero,
    log2,
)


def _family(method: Callable[..., acb], bits: int = ORDER_BITS) -> Callable[..., Value]:
    """f(orders..., z) from Arb's z.f(orders...)."""

    def function(*values: Value) -> Value:
        *orders, z = map(ball, values)
        modest(*orders, bits=bits)
        if not all(value.is_finite() for value in (*orders, z)):
            return UNKNOWN
        result = method(z, *orders)
        if not result.is_finite() and z.is_zero() and all(order.rel_accuracy_bits() > 30 for order in orders):
            raise Undefined("a special function is taken at its singularity at zero")
        return result

    return function


def polylog(s: Value, z: Value) -> Value:
    if ball(z) == 1:
        if ball(s).real <= 1:
            raise Undefined("the polylogarithm is taken at its singularity")
        return zeta(s)
    modest(s, bits=8)
    if abs(log2(z)) > 1e5 and not ball(z).abs_upper() < 1:
        return UNKNOWN
    return ball(z).polylog(ball(s))


def lerch(z: Value, s: Value, a: Value) -> Value:
    modest(z, s, a, bits=7)
    if ctx.prec > 600:
        raise Unsupported("the Lerch function is too slow at this precision")
    return ball(z).lerch_phi(ball(s), ball(a))


def hypergeometric(upper: Sequence[Value], lower: Sequence[Value], z: Value) -> Value:
    """pFq. Raises NotImplementedError where Arb has no analytic continuation."""
    modest(*upper, *lower, bits=11)
    stop = min((-integer(a) for a in upper if is_pole(a)), default=None)  # type: ignore[operator]
    if any(is_pole(b) and (stop is None or -integer(b) < stop) for b in lower):  # type: ignore[operator]
        raise Undefined("a lower parameter of a hypergeometric function is a pole")
    if stop is not None:
        total = term = ONE
        for k in range(stop):
            term = term * math.prod(a + k for a in upper) * z / (math.prod(b + k for b in lower) * (k + 1))
            total = total + term
        return total
    x, tops, bottoms = ball(z), [ball(a) for a in upper], [ball(b) for b in lower]
    if len(upper) == len(lower) + 1 and x.contains(1) and ball(sum(lower, ZERO) - sum(upper, ZERO)).real <= 0:
        if x == 1:
            raise Undefined("a hypergeometric function is taken at its singularity")
        return UNKNOWN  # Arb would take seconds to find no bound.
    if (len(upper), len(lower)) == (2, 1):
        (a, b), (c,) = upper, lower
        gaps = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}
        # Arb falls back on a slow quadrature unless it keeps half of the precision, as it cannot close to 1.
        known = (1 - x).rel_accuracy_bits() if log2(1 - x) < -32 else ctx.prec
        with ctx.workprec(max(min(ctx.prec, known + 8), 8)):
            return x.hypgeom_2f1(
                *tops, *bottoms, **{name: integer(gap) is not None for name, gap in gaps.items()}
            )
    if len(upper) > len(lower) + 1 or (len(upper) > max(len(lower), 1) and not abs(x) < 0.95):
        raise NotImplementedError
    if len(lower) > 1:
        modest(z, bits=16)
    return x.hypgeom(tops, bottoms)


def _real_inverse(method: Callable[[arb], arb], ends: tuple[int, int]) -> Callable[[Value], Value]:
    def function(value: Value) -> Value:
        if integer(value) in ends:
            raise Undefined("an inverse error function is taken at an end of its range")
        x = ball(value).real
        if not is_real(value) or x < ends[0] or x > ends[1]:
            raise Unsupported("an inverse error function is taken outside its real range")
        return acb(method(x))

    return function


def _polynomial(method: Callable[..., acb]) -> Callable[..., Value]:
    """An orthogonal polynomial. SymPy has conventions of its own for a negative degree."""
    general = _family(method, bits=11)

    def function(degree: Value, *rest: Value) -> Value:
        n = integer(degree)
        if n is not None and n < 0:
            raise NotImplementedError
        result = general(degree, *rest)
        if n is not None and not result.is_finite() and all(type(value) is fmpq for value in rest):
            raise NotImplementedError
        return result

    return function


def _spherical(function: Callable[..., Value]) -> Callable[[Value, Value], Value]:
    def spherical(order: Value, z: Value) -> Value:
        if is_zero(z):
            raise NotImplementedError
        return (acb.pi() / 2).sqrt() * power(z, -HALF) * function(order + HALF, z)

    return spherical


def _elliptic_pi(n: Value, *rest: Value) -> Value:
    modest(n, *rest)
    # Within a quarter turn, the path meets a singularity only if n or m times the squared sine reaches 1.
    is_short = len(rest) == 2 and abs(ball(rest[0]).real) < arb.pi() / 2
    reach = ball(rest[0]).sin() ** 2 if len(rest) == 2 else acb(1)
    ends = [ball(x) * reach for x in (n, rest[-1])] + ([reach] if is_short else [ball(n), ball(rest[-1])])
    if not all(z.real < 1 for z in ends):
        if any(ball(x).imag.contains(0) and not ball(x).real < 1 for x in (n, rest[-1])):
            raise NotImplementedError  # On the cuts, mpmath's conventions hold.
        spend_on_quadrature()
    return acb.elliptic_pi(ball(n), ball(rest[0])) if len(rest) == 1 else acb.elliptic_pi_inc(n, *rest)


def _stieltjes(index: Value, a: Value = ONE) -> Value:
    n = integer(index)
    if n is None or n < 0:
        raise NotImplementedError
    if is_pole(a):
        raise Undefined("a Stieltjes constant is taken at a pole")
    modest(index, ZERO if ball(a).real > 0 else a, bits=8)
    return acb.stieltjes(n, ball(a))


def _lower_gamma(s: Value, z: Value) -> Value:
    if is_pole(s):
        raise Undefined("the lower incomplete gamma function is taken at a pole")
    return _family(acb.gamma_lower)(s, z)


_bessel_j = _family(acb.bessel_j)
_bessel_y = _family(acb.bessel_y)
_spherical_j, _spherical_y = _spherical(_bessel_j), _spherical(_bessel_y)
_elliptic_k = unary(acb.elliptic_k, (ONE,))
_elliptic_e = unary(acb.elliptic_e)
_logarithmic_integral = unary(acb.li, (ONE,))

# Each of these is meromorphic away from the cut that `cuts.py` gives it.
SPECIAL: dict[str, Callable[..., Value]] = {
    "gamma": gamma,
    "rgamma": reciprocal_gamma,
    "factorial": lambda n: gamma(n + 1),
    "loggamma": log_gamma,
    "polygamma": polygamma,
    "digamma": lambda z: polygamma(ZERO, z),
    "trigamma": lambda z: polygamma(ONE, z),
    "beta": beta,
    "binomial": binomial,
    "RisingFactorial": rising,
    "FallingFactorial": lambda x, k: rising(x - k + 1, k),
    "catalan": lambda n: binomial(2 * n, n) / (n + 1) if integer(n) != -1 else -HALF,
    "harmonic": harmonic,
    "bernoulli": bernoulli,
    "fibonacci": fibonacci,
    "lucas": lambda n: fibonacci(n - 1) + fibonacci(n + 1) if integer(n) is not None else binet(n, 1),
    "uppergamma": _family(acb.gamma_upper),
    "lowergamma": _lower_gamma,
    "zeta": zeta,
    "polylog": polylog,
    **{name: unary(getattr(acb, name)) for name in ("erf", "erfc", "erfi")},
    "erf2": lambda x, y: ball(y).erf() - ball(x).erf(),
    "fresnels": unary(acb.fresnel_s),
    "fresnelc": unary(acb.fresnel_c),
    "Ei": unary(acb.ei, (ZERO,)),
    "expint": _family(acb.expint),
    "li": _logarithmic_integral,
    "Li": lambda z: _logarithmic_integral(z) - acb(2).li(),
    "Si": unary(acb.si),
    "Shi": unary(acb.shi),
    "Ci": unary(acb.ci, (ZERO,)),
    "Chi": unary(acb.chi, (ZERO,)),
    "besselj": _bessel_j,
    "bessely": _bessel_y,
    "besseli": _family(acb.bessel_i),
    "besselk": _family(acb.bessel_k),
    "hankel1": lambda n, z: _bessel_j(n, z) + I * _bessel_y(n, z),
    "hankel2": lambda n, z: _bessel_j(n, z) - I * _bessel_y(n, z),
    "jn": _spherical_j,
    "yn": _spherical_y,
    "hn1": lambda n, z: _spherical_j(n, z) + I * _spherical_y(n, z),
    "hn2": lambda n, z: _spherical_j(n, z) - I * _spherical_y(n, z),
    "airyai": unary(acb.airy_ai),
    "airybi": unary(acb.airy_bi),
    "airyaiprime": lambda z: ball(z).airy_ai(derivative=1),
    "airybiprime": lambda z: ball(z).airy_bi(derivative=1),
    "elliptic_k": _elliptic_k,
    "legendre": _polynomial(acb.legendre_p),
    "chebyshevt": _polynomial(acb.chebyshev_t),
    "chebyshevu": _polynomial(acb.chebyshev_u),
    "hermite": _polynomial(acb.hermite_h),
    "laguerre": _polynomial(acb.laguerre_l),
    "assoc_laguerre": _polynomial(acb.laguerre_l),
    "gegenbauer": _polynomial(acb.gegenbauer_c),
    "jacobi": _polynomial(acb.jacobi_p),
    "dirichlet_eta": lambda s, a=None: _eta(s, a),
    "betainc": incomplete_beta,
    "betainc_regularized": lambda a, b, low, high: incomplete_beta(a, b, low, high) / beta(a, b),
    "elliptic_e": lambda z, m=None: _elliptic_e(z) if m is None else acb.elliptic_e_inc(ball(z), ball(m)),
    "elliptic_f": lambda z, m: acb.elliptic_f(ball(z), ball(m)),
}

# Bounded on any ball, but with cuts that are not tracked.
POINTWISE: dict[str, Callable[..., Value]] = {
    "factorial2": double_factorial,
    "erfinv": _real_inverse(arb.erfinv, (-1, 1)),
    "erfcinv": _real_inverse(arb.erfcinv, (0, 2)),
    "lerchphi": lerch,
    "elliptic_pi": _elliptic_pi,
    "stieltjes": _stieltjes,
}


def _eta(s: Value, shift: Value | None) -> Value:
    if shift is not None:
        raise NotImplementedError
    modest(s)
    return ball(s).dirichlet_eta()
