"""The digamma and Hurwitz zeta functions, Bernoulli polynomials, and what is defined by them."""

import math
from itertools import permutations

import sympy as sp
from flint import fmpq, fmpq_poly

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.distribution import Distribution
from derivata.verify.judge.prove.rules.elementary import angle_of
from derivata.verify.judge.prove.rules.gamma import is_short
from derivata.verify.judge.prove.rules.tables import LONGEST_SHIFT, Changes, JointRule, Recurrence, Rule
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    ZERO,
    F,
    OutOfScope,
    Term,
    calls,
    head,
    power,
    replaced,
)
from derivata.verify.judge.prove.terms.conditions import Positive
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import cancelled, factors, looks_negative, number

I, PI, GAMMA = sp.I, sp.pi, sp.EulerGamma  # noqa: E741
_LARGEST_DENOMINATOR = 24
_HIGHEST_REFLECTION = 12


def _cot(x: Term) -> Term:
    return F.cos(PI * x) / F.sin(PI * x)


def _whole_part(x: Term) -> int:
    """How far a rational lies above (0, 1], if that is near; otherwise 0."""
    return -int(-x // 1) - 1 if x.is_Rational and abs(x) <= LONGEST_SHIFT else 0


def _digamma(at: Facts, x: Term) -> Term | None:
    if x.is_Integer and x <= 0:
        raise OutOfScope("a pole of the digamma function")
    if shift := _whole_part(x):
        return F.digamma(x - 1) + 1 / (x - 1) if shift > 0 else F.digamma(x + 1) - 1 / x
    if x == 1:
        return -GAMMA
    if x.is_Rational and 0 < x < 1 and x.q <= _LARGEST_DENOMINATOR:  # Gauss's digamma theorem.
        waves = (F.cos(2 * PI * k * x) * F.log(F.sin(PI * k / x.q)) for k in range(1, (x.q + 1) // 2))
        return -GAMMA - F.log(2 * x.q) - PI * _cot(x) / 2 + 2 * sp.Add(*waves)
    return None


def _polygamma(at: Facts, m: Term, z: Term) -> Term | None:
    if m == 0:
        return F.digamma(z)
    if at.integer(m) and at.decide(Positive(m)):
        return power(-1, m + 1) * F.gamma(m + 1) * F.zeta(m + 1, z)
    return None


def _zeta(at: Facts, s: Term, a: Term) -> Term | None:
    if s == 1:
        raise OutOfScope("the pole of the zeta function")
    if at.integer(s) and at.nonnegative(-s):
        return -F.bernoulli(1 - s, a) / (1 - s)
    if (shift := _whole_part(a)) and (shift > 0 or not a.is_Integer):
        return F.zeta(s, a - 1) - power(a - 1, -s) if shift > 0 else F.zeta(s, a + 1) + power(a, -s)
    if a == 1 and is_short(s) and s % 2 == 0:
        return abs(number(fmpq.bernoulli(int(s)))) * (2 * PI) ** s / (2 * math.factorial(int(s)))
    return None


def _bernoulli(at: Facts, n: Term, x: Term) -> Term | None:
    if n.is_Integer and 0 <= n <= (1000 if x.is_Rational else LONGEST_SHIFT):
        polynomial = fmpq_poly.bernoulli_poly(int(n))
        if x.is_Rational:
            return number(polynomial(fmpq(x.p, x.q)))
        return sp.Add(*(number(c) * x**k for k, c in enumerate(polynomial.coeffs())))
    if not at.natural(n):
        return None
    if x == 0:
        return power(-1, n) * F.bernoulli(n, 1)
    if x == 1 and at.integer(n / 2):
        if at.decide(Positive(n)):
            return -2 * power(-1, n / 2) * F.gamma(n + 1) * F.zeta(n, 1) / power(2 * PI, n)
    elif x == 1 and at.integer((n + 1) / 2):
        return ZERO if at.decide(Positive(n - 1)) else None
    elif x == 1:
        at.undecided += [F.residues(k, 2) for k in at.kinds if at.integer(k) and n.has(k)]
    return None


def _harmonic(at: Facts, n: Term, order: Term) -> Term | None:
    if order == 1:
        return F.digamma(n + 1) + GAMMA
    if is_short(n) and n >= 0:
        return sp.Add(*(power(k, -order) for k in range(1, int(n) + 1)))
    return F.zeta(order, 1) - F.zeta(order, n + 1) if at.may_divide(order - 1) else None


def _eta(at: Facts, s: Term) -> Term | None:
    return F.log(2) if s == 1 else (1 - power(2, 1 - s)) * F.zeta(s, 1) if at.may_divide(s - 1) else None


def turns_of(z: Term) -> sp.Rational | None:
    """r, if the term is written as the root of unity exp(2 pi i r)."""
    ratio = (
        z.args[0] / (2 * PI * I)
        if head(z) == "exp"
        else {ONE: ZERO, -ONE: HALF, I: ONE / 4, -I: -ONE / 4}.get(z)
    )
    return ratio if ratio is not None and ratio.is_Rational and ratio.q <= _LARGEST_DENOMINATOR else None


def _polylog(at: Facts, s: Term, z: Term) -> Term | None:
    if z == 0 or s == 1:
        return -F.log(1 - z)
    if is_short(s) and -_HIGHEST_REFLECTION <= s <= 0:
        x = sp.Symbol("rule")
        value = x / (1 - x)
        for _ in range(-int(s)):
            value = cancelled(x * derivative(value, x))
        return replaced(value, {x: z})
    if z in (1, -1):
        return F.zeta(s, 1) if z == 1 else -F.dirichlet_eta(s)
    if z == HALF and s in (2, 3):
        log = F.log(2)
        return PI**2 / 12 - log**2 / 2 if s == 2 else 7 * F.zeta(3, 1) / 8 - PI**2 * log / 12 + log**3 / 6
    return z * F.lerchphi(z, s, 1) if turns_of(z) is not None else None


def _lerch(at: Facts, z: Term, s: Term, a: Term) -> Term | None:
    if (turns := turns_of(z)) is not None and at.right_half(a):
        q = turns.q
        if s == 1 and q > 1:
            return -sp.Add(*(z**j * F.digamma((a + j) / q) for j in range(q))) / q
        if at.may_divide(s - 1):
            return power(q, -s) * sp.Add(*(z**j * F.zeta(s, (a + j) / q) for j in range(q)))
        return None
    if z == 0 or not (a.is_Rational and 0 < a <= LONGEST_SHIFT):
        return power(a, -s) if z == 0 else None
    if not at.may_divide(z):
        return None
    if a > 1:
        return (F.lerchphi(z, s, a - 1) - power(a - 1, -s)) / z
    if a == 1:
        return F.polylog(s, z) / z
    if a.q > 8 or not at.nonnegative(1 - F.Abs(z)):
        return None
    root = any_root(z, a.q)
    units = [F.exp(2 * PI * I * j / a.q) for j in range(a.q)]
    return power(a.q, s - 1) * sp.Add(*(F.polylog(s, unit * root) / (unit * root) ** a.p for unit in units))


def any_root(z: Term, order: int) -> Term:
    """Some root of the term, for a formula that is the same for all of them."""
    count, parts = factors(z)
    unit = F.exp(I * PI / order) if count < 0 else ONE
    inside = sp.Mul(*(base**k for base, k in parts if k % order))
    outside = sp.Mul(
        power(abs(count), ONE / order), *(base ** (k // order) for base, k in parts if k % order == 0)
    )
    return outside * (unit if inside == 1 else power(sp.sign(count) * inside, ONE / order))


def _zeta_reflection(at: Facts, s: Term, x: Term) -> tuple[Term, Term] | None:
    if not (s.is_Integer and 1 < s <= _HIGHEST_REFLECTION and at.avoids_integers(x)):
        return None
    cot = sp.Symbol("rule")
    slope = cot
    for _ in range(int(s) - 1):
        slope = cancelled((1 + cot**2) * derivative(slope, cot))
    return -((-ONE) ** s), PI**s * replaced(slope, {cot: _cot(x)}) / math.factorial(int(s) - 1)


def _duplication(term: Term, at: Facts) -> Changes:
    found = calls(term, "polylog")
    for call in found:
        s, z = call.args
        if looks_negative(z) and F.polylog(s, -z) in found and at.positive(1 - F.Abs(z)):
            return {call: power(2, 1 - s) * F.polylog(s, z**2) - F.polylog(s, -z)}
    return {}


def _inversion(term: Term, at: Facts) -> Changes:
    """Polylogarithms at opposite angles add up to a Fourier series of a Bernoulli polynomial."""
    angles = {call: angle_of(call.args[1], at) for call in calls(term, "polylog") if is_short(call.args[0])}
    found = [(call, angle) for call, angle in angles.items() if angle is not None]
    for (call, angle), (other, opposite) in permutations(found, 2):
        s = call.args[0]
        if (
            other.args[0] == s
            and cancelled(angle + opposite) in (0, 2 * PI)
            and at.nonnegative(angle)
            and at.nonnegative(2 * PI - angle)
        ):
            return {
                call: -((2 * PI * I) ** s) * F.bernoulli(s, angle / (2 * PI)) / math.factorial(s)
                - (-1) ** s * other
            }
    return {}


def _functional_equation(term: Term, at: Facts) -> Changes:
    found = [call.args[0] for call in calls(term, "zeta") if call.args[1] == 1]
    return {
        F.zeta(s, 1): 2 * power(2 * PI, s - 1) * F.sin(PI * s / 2) * F.gamma(1 - s) * F.zeta(1 - s, 1)
        for s in found
        if looks_negative(s - HALF) and cancelled(1 - s) in found and at.avoids_poles(1 - s)
    }


EXPANSIONS: dict[str, Rule] = {
    "digamma": _digamma,
    "polygamma": _polygamma,
    "zeta": _zeta,
    "bernoulli": _bernoulli,
    "harmonic": _harmonic,
    "dirichlet_eta": _eta,
    "polylog": _polylog,
    "lerchphi": _lerch,
    "stieltjes": lambda at, n, a: -F.digamma(a) if n == 0 else None,
}
CONSTANTS = {sp.Catalan: (F.zeta(2, ONE / 4) - PI**2) / 8}
JOINT: tuple[JointRule, ...] = (
    Distribution(
        "digamma",
        lambda at, x, m: (ONE / m, F.log(m)),
        lambda at, x: (ONE, -PI * _cot(x)) if at.avoids_integers(x) else None,
    ),
    Recurrence("digamma", 0, 1, lambda at, x, before: before + 1 / (x - 1)),
    Distribution(
        "zeta", lambda at, s, x, m: (power(m, -s), ZERO) if at.avoids_poles(m * x) else None, _zeta_reflection
    ),
    Recurrence(
        "zeta", 1, 1, lambda at, s, a, before: before - power(a - 1, -s) if at.avoids_poles(a - 1) else None
    ),
    Distribution(
        "bernoulli",
        lambda at, n, x, m: (power(m, n - 1), ZERO) if at.natural(n) else None,
        lambda at, n, x: (power(-1, n), ZERO) if at.natural(n) else None,
    ),
    Recurrence(
        "bernoulli",
        1,
        1,
        lambda at, n, x, before: before + n * power(x - 1, n - 1) if at.natural(n - 1) else None,
    ),
    Recurrence(
        "lerchphi",
        2,
        1,
        lambda at, z, s, a, before: (
            (before - power(a - 1, -s)) / z if at.right_half(a - 1) and at.may_divide(z) else None
        ),
    ),
    _inversion,
    _duplication,
    _functional_equation,
)
