"""Bessel and Airy functions, in the entire function 0F1(b; w) / gamma(b)."""

from collections.abc import Callable

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.tables import LONGEST_SHIFT, JointRule, Recurrence, Rule
from derivata.verify.judge.prove.rules.zeta import any_root
from derivata.verify.judge.prove.terms.calls import HALF, ONE, F, Term, function, power, sqrt
from derivata.verify.judge.prove.terms.rational import looks_negative

PI, THIRD = sp.pi, ONE / 3
_series = F.regularised_0f1


def _first_kind(name: str, sign: int) -> Rule:
    def rule(at: Facts, order: Term, z: Term) -> Term | None:
        if at.integer(order) and looks_negative(order):
            return power(sign, order) * function(name)(-order, z)
        if at.nonnegative(order) or at.right_half(order) or at.may_divide(z):
            return power(z / 2, order) * _series(order + 1, sign * z**2 / 4)
        return None

    return rule


def _bessel_y(at: Facts, order: Term, z: Term) -> Term | None:
    if at.avoids_integers(order):
        return (F.cos(PI * order) * F.besselj(order, z) - F.besselj(-order, z)) / F.sin(PI * order)
    return power(-1, order) * F.bessely(-order, z) if at.integer(order) and looks_negative(order) else None


def _bessel_k(at: Facts, order: Term, z: Term) -> Term | None:
    if at.avoids_integers(order):
        return PI * (F.besseli(-order, z) - F.besseli(order, z)) / (2 * F.sin(PI * order))
    return F.besselk(-order, z) if looks_negative(order) else None


def _spherical(cylindrical: Callable[..., Term]) -> Rule:
    return lambda at, n, z: sqrt(PI / 2) * cylindrical(n + HALF, z) / sqrt(z) if at.may_divide(z) else None


def _zero_f_one(at: Facts, b: Term, w: Term) -> Term | None:
    if w == 0:
        return F.rgamma(b)
    if not (b.is_Rational and b.q == 2 and abs(b) < LONGEST_SHIFT / 4):
        return None
    root = 2 * any_root(w, 2)
    if b <= HALF:
        return F.cosh(root) / sqrt(PI) if b == HALF else b * _series(b + 1, w) + w * _series(b + 2, w)
    if not at.may_divide(w):
        return None
    if b == 3 * HALF:
        return 2 * F.sinh(root) / (sqrt(PI) * root)
    return (_series(b - 2, w) - (b - 2) * _series(b - 1, w)) / w


def _airy(sign: int, scale: Term) -> Rule:
    return lambda at, z: (
        scale
        * (
            power(3, -2 * THIRD) * _series(2 * THIRD, z**3 / 9)
            + sign * z * power(3, -4 * THIRD) * _series(4 * THIRD, z**3 / 9)
        )
    )


def _airy_slope(sign: int, scale: Term) -> Rule:
    return lambda at, z: (
        scale
        * (
            z**2 * power(3, -5 * THIRD) * _series(5 * THIRD, z**3 / 9)
            + sign * power(3, -THIRD) * _series(THIRD, z**3 / 9)
        )
    )


EXPANSIONS: dict[str, Rule] = {
    "besselj": _first_kind("besselj", -1),
    "besseli": _first_kind("besseli", 1),
    "bessely": _bessel_y,
    "besselk": _bessel_k,
    "jn": _spherical(F.besselj),
    "yn": _spherical(F.bessely),
    "regularised_0f1": _zero_f_one,
    "airyai": _airy(-1, ONE),
    "airybi": _airy(1, sqrt(3)),
    "airyaiprime": _airy_slope(-1, ONE),
    "airybiprime": _airy_slope(1, sqrt(3)),
}
JOINT: tuple[JointRule, ...] = (
    Recurrence("regularised_0f1", 0, 2, lambda at, b, w, after, last: b * after + w * last, way=-1),
    Recurrence("bessely", 0, 2, lambda at, n, z, last, before: 2 * (n - 1) * last / z - before),
    Recurrence("besselk", 0, 2, lambda at, n, z, last, before: 2 * (n - 1) * last / z + before),
)
