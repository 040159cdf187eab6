"""Functions that are defined by integrals: error, exponential, incomplete gamma and elliptic."""

from collections.abc import Callable

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.elementary import symmetric
from derivata.verify.judge.prove.rules.tables import LONGEST_SHIFT, JointRule, Recurrence, Rule
from derivata.verify.judge.prove.terms.calls import HALF, ONE, ZERO, F, OutOfScope, Term, head, power, sqrt
from derivata.verify.judge.prove.terms.rational import looks_negative

I, PI = sp.I, sp.pi  # noqa: E741


def _fresnel(sign: int) -> Rule:
    def rule(at: Facts, z: Term) -> Term:
        up, down = (F.erf((1 + way * I) * sqrt(PI) * z / 2) for way in (1, -1))
        return (1 + I) * (up - I * down) / 4 if sign < 0 else (1 - I) * (up + I * down) / 4

    return rule


def _upper_step(at: Facts, s: Term, z: Term, before: Term) -> Term | None:
    allowed = at.right_half(s - 1) or at.may_divide(z)
    return (s - 1) * before + power(z, s - 1) * F.exp(-z) if allowed else None


def _upper_gamma(at: Facts, s: Term, z: Term) -> Term | None:
    if z == 0:
        return F.gamma(s) if at.right_half(s) else None
    if s == 0 and (at.positive(z) or at.positive(-z)):
        return -F.Ei(-z) - I * PI * int(at.positive(-z))
    if s == 0 or not (s.is_Rational and s.q <= 2 and abs(s) <= LONGEST_SHIFT):
        return None
    if s in (1, HALF):
        return F.exp(-z) if s == 1 else sqrt(PI) * F.erfc(sqrt(z))
    if s > 1:
        return _upper_step(at, s, z, F.uppergamma(s - 1, z))
    return (F.uppergamma(s + 1, z) - power(z, s) * F.exp(-z)) / s


def _exponential_integral(at: Facts, n: Term, z: Term) -> Term | None:
    if z == 0:
        return 1 / (n - 1) if at.right_half(n - 1) else None
    return power(z, n - 1) * F.uppergamma(1 - n, z) if at.may_divide(z) else None


def _incomplete_beta(at: Facts, a: Term, b: Term, low: Term, high: Term) -> Term | None:
    if not at.right_half(a):
        return None
    if low != 0:
        return F.betainc(a, b, 0, high) - F.betainc(a, b, 0, low)
    if high == 1:
        return F.beta(a, b) if at.right_half(b) else None
    return power(high, a) * F.hyper(F.List(a, 1 - b), F.List(a + 1), high) / a


def _lemniscate() -> Term:
    return F.gamma(ONE / 4) ** 2 / sqrt(PI)


def _complete_first(at: Facts, m: Term) -> Term | None:
    if m == 1:
        raise OutOfScope("the singularity of an elliptic integral")
    if m.is_Rational and m < 0:  # The imaginary-modulus transformation.
        return F.elliptic_k(m / (m - 1)) / sqrt(1 - m)
    if m.is_Rational and m > 1:  # The reciprocal-modulus transformation, from below the cut.
        return (F.elliptic_k(1 / m) - I * F.elliptic_k(1 - 1 / m)) / sqrt(m)
    return {ZERO: PI / 2, HALF: _lemniscate() / 4}.get(m)


def _complete_second(at: Facts, m: Term) -> Term | None:
    if m.is_Rational and m < 0:
        return F.elliptic_e(m / (m - 1)) * sqrt(1 - m)
    return {ZERO: PI / 2, ONE: ONE, HALF: _lemniscate() / 8 + PI / _lemniscate()}.get(m)


def _complete_third(at: Facts, n: Term, m: Term) -> Term | None:
    if n == 0:
        return F.elliptic_k(m)
    if not at.positive(1 - n):
        return None
    return PI / (2 * sqrt(1 - n)) if m == 0 else F.elliptic_e(m) / (1 - m) if n == m else None


def _incomplete(
    at: Facts, angle: Term, of: Callable[[Term], Term], complete: Term, finite: bool
) -> Term | None:
    """Odd in the angle. In a half turn it gains twice the complete integral, if that is finite."""
    if angle == 0 or angle == PI / 2:
        return ZERO if angle == 0 else complete
    turns = sp.Add(*(part / PI for part in sp.Add.make_args(angle) if at.integer(part / PI)))
    if finite and at.integer(2 * angle / PI):
        return 2 * angle / PI * complete
    if finite and turns != 0:
        return of(angle - turns * PI) + 2 * turns * complete
    return -of(-angle) if looks_negative(angle) else None


def _first_kind(at: Facts, angle: Term, m: Term) -> Term | None:
    if m == 0 or (m == 1 and at.real(angle) and at.positive(PI**2 - 4 * angle**2)):
        return angle if m == 0 else F.atanh(F.sin(angle))
    return _incomplete(at, angle, lambda x: F.elliptic_f(x, m), F.elliptic_k(m), at.nonzero(m - 1))


def _second_kind(at: Facts, angle: Term, m: Term) -> Term | None:
    if m == 0 or (m == 1 and at.nonnegative(PI**2 - 4 * angle**2) and at.real(angle)):
        return angle if m == 0 else F.sin(angle)
    return _incomplete(at, angle, lambda x: F.incomplete_e(x, m), F.elliptic_e(m), True)


def _third_kind(at: Facts, n: Term, angle: Term, m: Term) -> Term | None:
    if n == 0:
        return F.elliptic_f(angle, m)
    finite = at.nonzero(m - 1) and at.nonzero(n - 1)
    return _incomplete(at, angle, lambda x: F.incomplete_pi(n, x, m), F.elliptic_pi(n, m), finite)


def _inverted(name: str) -> Rule:
    return lambda at, z: z.args[0] if head(z) == name and at.real(z.args[0]) else None


RULES: dict[str, Rule] = {
    "erf": symmetric("erf", -1, 0, _inverted("erfinv")),
    "erfc": lambda at, z: ONE if z == 0 else None,
    "erfinv": symmetric("erfinv", -1, 0, _inverted("erf")),
    "Si": symmetric("Si", -1, 0),
}
EXPANSIONS: dict[str, Rule] = {
    "erfc": lambda at, z: 1 - F.erf(z),
    "erfcinv": lambda at, z: F.erfinv(1 - z),
    "erfi": lambda at, z: -I * F.erf(I * z),
    "fresnels": _fresnel(-1),
    "fresnelc": _fresnel(1),
    "Shi": lambda at, z: -I * F.Si(I * z),
    "li": lambda at, z: ZERO if z == 0 else F.Ei(F.log(z)) if at.nonzero(z) else None,
    "expint": _exponential_integral,
    "lowergamma": lambda at, s, z: F.gamma(s) - F.uppergamma(s, z),
    "uppergamma": _upper_gamma,
    "betainc": _incomplete_beta,
    "elliptic_k": _complete_first,
    "elliptic_e": _complete_second,
    "elliptic_pi": _complete_third,
    "elliptic_f": _first_kind,
    "incomplete_e": _second_kind,
    "incomplete_pi": _third_kind,
}
JOINT: tuple[JointRule, ...] = (Recurrence("uppergamma", 0, 1, _upper_step),)
