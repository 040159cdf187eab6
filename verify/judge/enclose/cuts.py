"""Branch cuts: for each function that has one, whether balls around its arguments may touch it."""

from collections.abc import Callable

from flint import acb, arb

from derivata.verify.judge.enclose.values import ONE, ZERO, Value, ball, integer, is_zero

Cut = Callable[..., bool]


def _below(end: int) -> Cut:
    return lambda *values: (z := ball(values[-1])).imag.contains(0) and not z.real > end


def _above(end: int) -> Cut:
    return lambda *values: (z := ball(values[-1])).imag.contains(0) and not z.real < end


negative_axis, beyond_one = _below(0), _above(1)


def nowhere(*values: Value) -> bool:
    return False


def _real_outside(z: Value) -> bool:
    return beyond_one(z) or beyond_one(-z)


def _imaginary_outside(z: Value) -> bool:
    return _real_outside(z * acb(0, 1))


def _of_reciprocal(cut: Cut) -> Cut:
    return lambda z: ball(z).contains(0) or cut(1 / z)


def _unless_whole(cut: Cut) -> Cut:
    """The cut closes where the first argument, an order or a degree, is an integer."""
    return lambda order, *rest: integer(order) is None and cut(*rest)


def _lambert(z: Value, branch: Value = ZERO) -> bool:
    return negative_axis(z if not is_zero(branch) else z + acb(arb(-1).exp()))


def _incomplete_beta(a: Value, b: Value, *ends: Value) -> bool:
    return any(negative_axis(x) or beyond_one(x) for x in ends if integer(x) not in (0, 1))


def _elliptic(z: Value, m: Value | None = None) -> bool:
    if m is None:
        return beyond_one(z)
    within = abs(ball(z).real) < arb.pi() / 2
    return beyond_one(m * ball(z).sin() ** 2) or (
        not within and (beyond_one(m) or not abs(ball(m)) * ball(z).imag.cosh() ** 2 < 1)
    )


def _each(cut: Cut, names: str) -> dict[str, Cut]:
    return dict.fromkeys(names.split(), cut)


def _hurwitz(s: Value, a: Value = ONE) -> bool:
    return negative_axis(a)


def _bernoulli(n: Value, x: Value = ONE) -> bool:
    return (integer(n) is None or ball(n).real < 0) and negative_axis(x)


def _harmonic(n: Value, order: Value = ONE) -> bool:
    return integer(order) != 1 and negative_axis(n + 1)


def _power(base: Value, exponent: Value) -> bool:
    return integer(exponent) is None and negative_axis(base)


CUTS: dict[str, Cut] = {
    "Pow": _power,
    "log": lambda *values: any(map(negative_axis, values)),
    **_each(_real_outside, "asin acos atanh"),
    **_each(_imaginary_outside, "atan asinh"),
    **_each(_of_reciprocal(_real_outside), "asec acsc acoth"),
    **_each(_of_reciprocal(_imaginary_outside), "acot acsch"),
    **_each(_below(1), "acosh li Li"),
    "asech": _of_reciprocal(_below(1)),
    "LambertW": _lambert,
    **_each(negative_axis, "loggamma uppergamma lowergamma Ei expint Ci Chi bessely besselk"),
    **_each(negative_axis, "hankel1 hankel2"),
    **_each(_unless_whole(negative_axis), "besselj besseli jn yn hn1 hn2"),
    "zeta": _hurwitz,
    "bernoulli": _bernoulli,
    "harmonic": _harmonic,
    **_each(beyond_one, "polylog elliptic_k"),
    **_each(_elliptic, "elliptic_e elliptic_f"),
    **_each(_incomplete_beta, "betainc betainc_regularized"),
    **_each(_unless_whole(_below(-1)), "legendre chebyshevt chebyshevu gegenbauer jacobi"),
}
