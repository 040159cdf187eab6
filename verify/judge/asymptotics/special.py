"""Special functions at their singular points and at infinity. Equations are numbered as in the NIST DLMF.

A rule gives a formula in simpler functions, or None at a regular point. An argument has been
replaced by a symbol, so that SymPy's automatic evaluation sees nothing in it.
"""

from collections.abc import Callable
from typing import TypeAlias

import sympy as sp
from sympy import EulerGamma, S, bernoulli, cos, exp, factorial, gamma, log, pi, rf, sin, sqrt

from derivata.verify.judge.asymptotics.arguments import Argument
from derivata.verify.judge.asymptotics.signs import unknown
from derivata.verify.judge.enclose import Unsupported
from derivata.verify.language.statement import BigO

Formula: TypeAlias = sp.Expr | None
_FURTHEST_POLE = 20


def _is_left_of_zero(x: Argument) -> bool:
    """Whether the recurrence must first carry the argument past the poles of gamma."""
    if x.centre is None or not x.signs.is_real(x.centre) or x.signs.sign(x.centre) > 0:
        return False
    if x.signs.sign(x.centre + _FURTHEST_POLE) < 0:
        raise Unsupported("the gamma function is not expanded far out on the negative axis")
    return True


def _loggamma(x: Argument) -> Formula:
    z = x.expr
    if x.infinity > 0:  # 5.11.1
        rest = x.series(lambda k: bernoulli(2 * k + 2) / ((2 * k + 2) * (2 * k + 1)), z**-2) / z
        return (z - S.Half) * log(z) - z + (log(2) + log(pi)) / 2 + rest
    return sp.loggamma(z + 1) - log(z) if x.tends_to(0) else None


def _gamma(x: Argument) -> Formula:
    if x.infinity > 0:
        return exp(x.expander.named(x.expander.expand(_loggamma(x))))
    if x.tends_to(0):
        return gamma(x.expr + 1) / x.expr
    left = x.centre is not None and x.signs.is_real(x.centre) and x.signs.sign(x.centre) < 0
    return pi / (sin(pi * x.expr) * gamma(1 - x.expr)) if left or x.infinity < 0 else None  # 5.5.3


def _polygamma(order: Argument, x: Argument) -> Formula:
    m, z = order.constant(), x.expr
    if not (m.is_Integer and m >= 0):
        raise Unsupported("polygamma has an expansion only at a fixed whole order")
    if x.infinity > 0 and m > 0:  # 25.11.12
        return -((-1) ** m) * factorial(m) * _hurwitz(m + 1, x)
    if x.infinity > 0:  # 5.11.2
        return log(z) - 1 / (2 * z) - x.series(lambda k: bernoulli(2 * k + 2) / (2 * k + 2), z**-2) / z**2
    return sp.polygamma(m, z + 1) - (-1) ** m * factorial(m) / z ** (m + 1) if _is_left_of_zero(x) else None


def _hurwitz(s: sp.Expr, a: Argument) -> sp.Expr:  # 25.11.43
    z = a.expr
    rest = a.series(lambda k: bernoulli(2 * k + 2) / factorial(2 * k + 2) * rf(s, 2 * k + 1), z**-2)
    return z**-s * (z / (s - 1) + S.Half + rest / z)


def _zeta(s: Argument, a: Argument | None = None) -> Formula:
    if a is not None:
        return _hurwitz(s.constant(), a) if a.infinity > 0 and not s.tends_to(1) else None
    z = s.expr
    if s.infinity > 0:
        return sp.Add(*(S(k) ** -z for k in range(1, s.length + 1))) + BigO(S(s.length + 1) ** -z)
    if s.tends_to(1):  # 25.2.4
        return 1 / (z - 1) + s.series(lambda k: sp.stieltjes(k) / factorial(k), 1 - z)
    return None


def _harmonic(n: Argument, order: Argument | None = None) -> Formula:
    if order is None or order.signs.is_zero(order.constant() - 1):
        return sp.polygamma(0, n.expr + 1) + EulerGamma
    after = Argument(n.expander, n.expr + 1)
    return sp.zeta(order.expr) - _hurwitz(order.expr, after) if n.infinity > 0 else None


def _erfc(x: Argument) -> Formula:
    if not x.infinity:
        return None
    z = x.expr  # 7.12.1
    return 1 - x.infinity + exp(-(z**2)) / (sqrt(pi) * z) * x.hyper([1, S.Half], [], -(z**-2))


def _erfi(x: Argument) -> Formula:
    z = x.expr
    return exp(z**2) / (sqrt(pi) * z) * x.hyper([1, S.Half], [], z**-2) if x.infinity else None


def _ei(x: Argument) -> Formula:
    z = x.expr
    if x.infinity:  # 6.12.2
        return exp(z) / z * x.hyper([1, 1], [], 1 / z)
    return EulerGamma + log(x.sign() * z) + z * x.hyper([1, 1], [2, 2], z) if x.tends_to(0) else None  # 6.6.1


def _expint(order: Argument, x: Argument) -> Formula:
    p, z = order.constant(), x.expr
    if x.infinity > 0:  # 8.20.2
        return exp(-z) / z * x.hyper([1, p], [], -1 / z)
    return -sp.Ei(-z) if p == 1 and x.sign() > 0 else None


def _uppergamma(order: Argument, x: Argument) -> Formula:
    s, z = order.constant(), x.expr
    if x.infinity > 0:  # 8.11.2
        return z ** (s - 1) * exp(-z) * x.hyper([1, 1 - s], [], -1 / z)
    return gamma(order.positive()) - z**s / s * x.hyper([s], [s + 1], -z) if x.tends_to(0) else None  # 8.5.1


def _auxiliary(x: Argument) -> tuple[sp.Expr, sp.Expr]:  # 6.12.3 and 6.12.4
    z = x.expr
    f, g = x.series(lambda k: factorial(2 * k), -(z**-2)), x.series(lambda k: factorial(2 * k + 1), -(z**-2))
    return f / z, g / z**2


def _si(x: Argument) -> Formula:
    z = x.expr
    if x.infinity:
        f, g = _auxiliary(x)
        return x.infinity * pi / 2 - f * cos(z) - g * sin(z)
    return z * x.hyper([S.Half], [3 * S.Half] * 2, -(z**2) / 4) if x.tends_to(0) else None


def _ci(x: Argument) -> Formula:
    z = x.expr
    if x.infinity > 0:
        f, g = _auxiliary(x)
        return f * sin(z) - g * cos(z)
    if x.tends_to(0):
        return EulerGamma + log(z) - z**2 / 4 * x.hyper([1, 1], [2, 2, 3 * S.Half], -(z**2) / 4)
    return None


def _hankel_term(v: sp.Expr, k: int) -> sp.Expr:  # 10.17.1
    return sp.expand(rf(S.Half - v, k) * rf(S.Half + v, k)) / ((-2) ** k * factorial(k))


def _bessel(kind: str) -> Callable[[Argument, Argument], Formula]:
    way = -1 if kind in "JY" else 1

    def regular(v: sp.Expr, x: Argument) -> sp.Expr:  # 10.2.2 and 10.25.2
        shifted = Argument(x.expander, v).positive(1)
        return (x.expr / 2) ** v / gamma(shifted) * x.hyper([], [shifted], way * x.expr**2 / 4)

    def rule(order: Argument, x: Argument) -> Formula:
        v, z = order.constant(), x.expr
        if x.infinity > 0 and kind in "IK":  # 10.40.1 and 10.40.2
            turn, front = (1, 1 / sqrt(2 * pi)) if kind == "I" else (-1, sqrt(pi / 2))
            return front / sqrt(z) * exp(turn * z) * x.series(lambda k: _hankel_term(v, k), -turn / z)
        if x.infinity > 0:  # 10.17.3 and 10.17.4
            even = x.series(lambda k: _hankel_term(v, 2 * k), -(z**-2))
            odd = x.series(lambda k: _hankel_term(v, 2 * k + 1), -(z**-2))
            angle = z - (v / 2 + S.One / 4 + S.Half * int(kind == "Y")) * pi
            return sqrt(2 / pi) / sqrt(z) * (even * cos(angle) - odd / z * sin(angle))
        if not x.tends_to(0):
            return None
        if kind in "JI":
            return regular(v, x)
        if v.is_integer is False:  # 10.2.3 and 10.27.4
            mixed = regular(v, x) * (cos(pi * v) if kind == "Y" else 1) - regular(-v, x)
            return mixed / sin(pi * v) * (1 if kind == "Y" else -pi / 2)
        if not (v.is_Integer and 0 <= v <= _FURTHEST_POLE):
            raise Unsupported("a Bessel function of the second kind needs a fixed order near zero")
        # 10.8.1 and 10.31.1
        square, front = way * z**2 / 4, (-1) ** v if kind == "K" else 1
        poles = sp.Add(*(factorial(v - k - 1) / factorial(k) * (-square) ** k for k in range(v)))
        weights = x.series(
            lambda k: (sp.digamma(k + 1) + sp.digamma(v + k + 1)) / (factorial(k) * factorial(v + k)), square
        )
        whole = poles * (z / 2) ** -v + front * (weights * (z / 2) ** v - 2 * log(z / 2) * regular(v, x))
        return whole / 2 if kind == "K" else -whole / pi

    return rule


def _airy(kind: str) -> Callable[[Argument], Formula]:
    def rule(x: Argument) -> Formula:  # 9.6.2 to 9.6.9
        if not x.infinity:
            return None
        z, third = x.infinity * x.expr, S.One / 3
        w = x.expander.named(x.expander.expand(2 * z ** (3 * S.Half) / 3))
        if x.infinity > 0 and kind == "A":
            return sqrt(z / 3) / pi * sp.besselk(third, w)
        if x.infinity > 0:
            return sqrt(z / 3) * (sp.besseli(third, w) + sp.besseli(-third, w))
        one, other = sp.besselj(third, w), sp.besselj(-third, w)
        return sqrt(z) / 3 * (one + other) if kind == "A" else sqrt(z / 3) * (other - one)

    return rule


def _lambert(x: Argument, branch: Argument | None = None) -> Formula:
    lower = branch is not None and branch.constant() == -1
    if branch is not None and not lower:
        raise Unsupported("only the real branches of LambertW have expansions")
    if not lower and x.tends_to(0):  # 4.13.5
        return x.expr * x.series(lambda k: S(k + 1) ** (k - 1) / factorial(k), -x.expr)
    if not ((x.tends_to(0) and x.sign() < 0) if lower else x.infinity > 0):
        return None
    # |W| = L - way*log|W| is a contraction, which gains a factor of 1/L at each turn.
    way = -1 if lower else 1
    expander = x.expander
    size = expander.named(expander.expand(way * log(way * x.expr)))
    found = size + BigO(log(size))
    for _ in range(x.length):
        found = size - way * log(expander.named(expander.expand(found)))
    return way * found


def _hyper(above: Argument, below: Argument, x: Argument) -> Formula:
    tops, bottoms = above.constant().args, [Argument(x.expander, b).positive() for b in below.constant().args]
    return x.hyper(tops, bottoms, x.expr) if len(tops) <= len(bottoms) + 1 and x.tends_to(0) else None


def _polylog(order: Argument, x: Argument) -> Formula:
    return x.expr * x.series(lambda k: S(k + 1) ** -order.constant(), x.expr) if x.tends_to(0) else None


def _elliptic_k(x: Argument) -> Formula:
    if x.tends_to(1) and x.sign(-1) < 0:  # 19.12.1
        gap = 1 - x.expr
        return log(4) - log(gap) / 2 + gap * (log(4) - log(gap) / 2 - 1) / 4 + BigO(gap**2 * log(gap))
    return pi / 2 * x.hyper([S.Half] * 2, [1], x.expr) if x.tends_to(0) else None


def _far_out(formula: Callable[[sp.Expr], sp.Expr]) -> Callable[[Argument], Formula]:
    return lambda n: formula(n.expr) if n.infinity > 0 else None


def _divisor_sigma(n: Argument, order: Argument | None = None) -> Formula:
    """Only bounds are known: those of Wigert for the number of divisors, and of Gronwall for their sum."""
    k, z = S.One if order is None else order.constant(), n.expr
    if n.infinity <= 0 or not (k.is_Rational and (k == 0 or k >= 1)):
        return None
    return z**k * (
        unknown() if k > 1 else exp((unknown() - 1) * (log(log(log(z))) if k else log(z) / log(log(z))))
    )


RULES: dict[str, Callable[..., Formula]] = {
    "gamma": _gamma,
    "loggamma": _loggamma,
    "polygamma": _polygamma,
    "zeta": _zeta,
    "harmonic": _harmonic,
    "erfc": _erfc,
    "erf": lambda x: 1 - sp.erfc(x.expr) if x.infinity else None,
    "erfi": _erfi,
    "Ei": _ei,
    "expint": _expint,
    "uppergamma": _uppergamma,
    "Si": _si,
    "Ci": _ci,
    **{f"bessel{kind.lower()}": _bessel(kind) for kind in "JYIK"},
    "airyai": _airy("A"),
    "airybi": _airy("B"),
    "LambertW": _lambert,
    "hyper": _hyper,
    "polylog": _polylog,
    "elliptic_k": _elliptic_k,
    "divisor_sigma": _divisor_sigma,
    "totient": _far_out(lambda n: n * exp((1 - unknown()) * log(log(log(n))))),
    "primepi": _far_out(lambda n: sp.li(n) + BigO(n * exp(-(log(n) ** (S.One / 3))))),  # 27.12.5
    "prime": _far_out(lambda n: n * (log(n) + log(log(n)) - 1 + BigO(log(log(n)) / log(n)))),  # 27.12.2
}
