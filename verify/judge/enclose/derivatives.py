"""Partial derivatives of functions: by formula where one is listed, and otherwise by Cauchy's integral."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.definitions import (
    cos,
    cosh,
    exp,
    gamma,
    log,
    power,
    sin,
    sinh,
    sqrt,
    whole,
)
from derivata.verify.judge.enclose.elementary import I
from derivata.verify.judge.enclose.extended import bounds_of, integer_power, reciprocal, stays_real
from derivata.verify.judge.enclose.functions import FUNCTIONS, Function, call, pfq
from derivata.verify.judge.enclose.values import (
    HALF,
    ONE,
    UNKNOWN,
    ZERO,
    Indeterminate,
    Number,
    Unsupported,
    Value,
    ball,
    disc,
    is_real,
    log2,
    tighter,
)

Formula = Callable[..., Number]


def _root_pi() -> acb:
    return acb.pi().sqrt()


def _bessel(name: str, lower: int, higher: int) -> Formula:
    return lambda n, z: (lower * call(name, n - 1, z) + higher * call(name, n + 1, z)) * HALF


def _rgamma(z: Number) -> Number:
    if bounds_of(z).real > 0:
        return -call("rgamma", z) * call("polygamma", ZERO, z)
    return by_cauchy(FUNCTIONS["rgamma"], 0)(z)


def _lambert(z: Number, *branch: Number) -> Number:
    w = call("LambertW", z, *branch)
    return exp(-w) * reciprocal(1 + w)


def _elliptic_e(z: Number, m: Number = None) -> Number:
    if m is not None:
        return (call("elliptic_e", z, m) - call("elliptic_f", z, m)) * reciprocal(2 * m)
    return -acb.pi() / 8 * pfq(2, 1)(HALF, fmpq(3, 2), fmpq(2), z)


def _in_amplitude(exponent: Value, angle: Number, m: Number) -> Number:
    if not (stays_real(angle) and stays_real(m)):
        raise Indeterminate("the derivative may cross a branch cut of an elliptic integral")
    return power(1 - m * integer_power(sin(angle), 2), exponent)


def _hypergeometric(p: int, q: int, *values: Number) -> Number:
    factor = math.prod(values[:p], start=ONE) * reciprocal(math.prod(values[p:-1], start=ONE))
    return ZERO if whole(factor) == 0 else factor * pfq(p, q)(*(a + 1 for a in values[:-1]), values[-1])


def _beta_density(a: Number, b: Number, x: Number) -> Number:
    return power(x, a - 1) * power(1 - x, b - 1)


# In the last argument. On a branch cut, each is the derivative along the cut.
_IN_LAST: dict[str, Formula] = {
    "log": reciprocal,
    "sin": cos,
    "cos": lambda z: -sin(z),
    "tan": lambda z: integer_power(cos(z), -2),
    "sinh": cosh,
    "cosh": sinh,
    "tanh": lambda z: integer_power(cosh(z), -2),
    "sin_pi": lambda z: acb.pi() * call("cos_pi", z),
    "cos_pi": lambda z: -acb.pi() * call("sin_pi", z),
    "exp_pi_i": lambda z: I * acb.pi() * call("exp_pi_i", z),
    "asin": lambda z: power(1 - integer_power(z, 2), -HALF),
    "acos": lambda z: -power(1 - integer_power(z, 2), -HALF),
    "atan": lambda z: reciprocal(1 + integer_power(z, 2)),
    "asinh": lambda z: power(1 + integer_power(z, 2), -HALF),
    "acosh": lambda z: reciprocal(sqrt(z - 1) * sqrt(z + 1)),
    "atanh": lambda z: reciprocal(1 - integer_power(z, 2)),
    "gamma": lambda z: gamma(z) * call("polygamma", ZERO, z),
    "rgamma": _rgamma,
    "loggamma": lambda z: call("polygamma", ZERO, z),
    "polygamma": lambda n, z: call("polygamma", n + 1, z),
    "uppergamma": lambda s, z: -power(z, s - 1) * exp(-z),
    "lowergamma": lambda s, z: power(z, s - 1) * exp(-z),
    "erf": lambda z: 2 / _root_pi() * exp(-integer_power(z, 2)),
    "erfc": lambda z: -2 / _root_pi() * exp(-integer_power(z, 2)),
    "erfi": lambda z: 2 / _root_pi() * exp(integer_power(z, 2)),
    "erfinv": lambda z: _root_pi() / 2 * exp(integer_power(call("erfinv", z), 2)),
    "erfcinv": lambda z: -_root_pi() / 2 * exp(integer_power(call("erfcinv", z), 2)),
    "fresnels": lambda z: call("sin_pi", z * z * HALF),
    "fresnelc": lambda z: call("cos_pi", z * z * HALF),
    "Ei": lambda z: exp(z) * reciprocal(z),
    "expint": lambda n, z: -call("expint", n - 1, z),
    "li": lambda z: reciprocal(log(z)),
    "Si": partial(call, "sinc"),
    "Shi": lambda z: pfq(0, 1)(fmpq(3, 2), z * z / 4),
    "Ci": lambda z: cos(z) * reciprocal(z),
    "Chi": lambda z: cosh(z) * reciprocal(z),
    "besselj": _bessel("besselj", 1, -1),
    "bessely": _bessel("bessely", 1, -1),
    "besseli": _bessel("besseli", 1, 1),
    "besselk": _bessel("besselk", -1, -1),
    "airyai": partial(call, "airyaiprime"),
    "airybi": partial(call, "airybiprime"),
    "airyaiprime": lambda z: z * call("airyai", z),
    "airybiprime": lambda z: z * call("airybi", z),
    "elliptic_k": lambda m: acb.pi() / 8 * pfq(2, 1)(fmpq(3, 2), fmpq(3, 2), fmpq(2), m),
    "elliptic_e": _elliptic_e,
    "betainc": lambda a, b, low, high: _beta_density(a, b, high),
}
# By name and place, where that is not the last one or the last one is optional.
_IN_PLACE: dict[tuple[str, int], Formula] = {
    ("LambertW", 0): _lambert,
    ("zeta", 1): lambda s, a: -s * call("zeta", s + 1, a),
    ("betainc", 2): lambda a, b, low, high: -_beta_density(a, b, low),
}
# These lose digits, or are 0/0, where Cauchy's integral has no trouble, so they serve only on the cut.
_ON_THE_CUT: dict[str, Formula] = {"polylog": lambda s, z: call("polylog", s - 1, z) * reciprocal(z)}
_AMPLITUDE_POWERS = {"elliptic_e": HALF, "elliptic_f": -HALF}
# Each of these calls itself twice, which doubles the work with every order.
_DOUBLING = ("besselj", "bessely", "besseli", "besselk")
_MOST_DOUBLINGS = 7


def formula(function: Function, place: int, count: int, order: int, on_cut: bool) -> Formula | None:
    """The listed derivative in argument `place` of `count`, if it suits a series of this order."""
    name = function.name
    if on_cut and name in _AMPLITUDE_POWERS and (place, count) == (0, 2):
        return partial(_in_amplitude, _AMPLITUDE_POWERS[name])
    if place < count - 1 or (name, place) in _IN_PLACE:
        return _IN_PLACE.get((name, place))
    if name.startswith("hyper "):
        return partial(_hypergeometric, *map(int, name.split()[1:]))
    if on_cut:
        return _IN_LAST.get(name) or _ON_THE_CUT.get(name)
    return None if name in _DOUBLING and order > _MOST_DOUBLINGS else _IN_LAST.get(name)


_ORIGINS: dict[Function, tuple[Function, int, int]] = {}


@cache
def by_cauchy(function: Function, place: int) -> Function:
    """The derivative in one argument, as a function in its own right."""
    if function.cut is None:
        raise Unsupported(f"no bound on the derivative of {function.name} is known")
    origin, earlier_place, order = _ORIGINS.get(function, (function, place, 0))
    if earlier_place != place:
        origin, order = function, 0
    value = partial(_cauchy, origin, place, order + 1)
    derived = Function(f"a derivative of {origin.name}", value, function.cut)
    _ORIGINS[derived] = origin, place, order + 1
    return derived


def _cauchy(function: Function, place: int, order: int, *values: Value) -> Value:
    """The trapezoid rule with N nodes on a circle of radius r, inside a disc of radius R where |f| <= M.

    It gives the Taylor coefficient of this order to within M R^-order q/(1 - q), with q = (r/R)^N.
    """

    def moved(step: acb) -> list[Value]:
        return [*values[:place], values[place] + step, *values[place + 1 :]]

    found = _disc_of_holomorphy(function, moved, values[place])
    if found is None:
        return UNKNOWN
    radius, size = found
    crude = disc(size / radius**order)
    nodes = 4 * order + 2
    shrink = max(2, math.ceil((ctx.prec + 8) / nodes))
    with ctx.extraprec(order * shrink + 20):
        small = radius * arb(2) ** -shrink
        turns = [acb(fmpq(2 * j, nodes)).exp_pi_i() for j in range(nodes)]
        total = sum(function(*moved(small * turn)) * turn**-order for turn in turns) / (nodes * small**order)
    coefficient = tighter(total + crude * 2 * arb(2) ** (-shrink * nodes), crude)
    if all(map(is_real, values)) and is_real(function(*moved(disc(small, False)))):
        coefficient = acb(coefficient.real)
    return coefficient * math.factorial(order)


def _disc_of_holomorphy(
    function: Function, moved: Callable[[acb], Sequence[Value]], centre: Value
) -> tuple[arb, arb] | None:
    """A radius within which the function is holomorphic, and a bound on it there."""
    assert function.cut is not None
    nearness = int(min(max(log2(centre), -1000), 0))
    for exponent in (-2, -5, -9, *(nearness - bits for bits in (12, 20, 40, 80))):
        radius = arb(2) ** exponent
        box = moved(disc(radius))
        if not function.cut(*box) and (bound := ball(function(*box))).is_finite():
            return radius, bound.abs_upper()
    return None
