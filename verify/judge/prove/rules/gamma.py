"""The gamma function, and the factorials, binomial coefficients and Pochhammer symbols that it defines."""

import math

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.distribution import Distribution
from derivata.verify.judge.prove.rules.tables import LONGEST_SHIFT, Changes, JointRule, Recurrence, Rule
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    ZERO,
    F,
    OutOfScope,
    Term,
    calls,
    power,
    quotient,
    sqrt,
)
from derivata.verify.judge.prove.terms.rational import whole_gap

PI = sp.pi
_LARGEST_FACTORIAL = 3000


def rising(x: Term, count: int) -> Term:
    if count < 0:
        return quotient(ONE, rising(x + count, -count))
    return sp.Mul(*(x + j for j in range(count)))


def is_short(count: Term) -> bool:
    return count.is_Integer and abs(count) <= LONGEST_SHIFT


def _gamma(at: Facts, x: Term) -> Term | None:
    if not x.is_Rational or abs(x) > _LARGEST_FACTORIAL:
        return None
    if x.is_Integer:
        if x <= 0:
            raise OutOfScope("a pole of the gamma function")
        return sp.Integer(math.factorial(int(x) - 1))
    return rising(x % 1, int(x // 1)) * (sqrt(PI) if x.q == 2 else F.gamma(x % 1))


def _reciprocal(at: Facts, x: Term) -> Term | None:
    if at.integer(x) and at.nonnegative(-x):
        return ZERO
    return 1 / F.gamma(x) if at.avoids_poles(x) else None


def _binomial(at: Facts, n: Term, k: Term) -> Term | None:
    if is_short(k) or (k.is_Integer and k < 0):
        return ZERO if k < 0 else rising(n - k + 1, int(k)) / math.factorial(int(k))
    if at.integer(k) and at.positive(-k):
        return ZERO
    if at.avoids_poles(n + 1):
        return F.gamma(n + 1) * F.rgamma(k + 1) * F.rgamma(n - k + 1)
    if at.integer(n) and at.positive(-n) and at.natural(k):
        return power(-1, k) * F.binomial(k - n - 1, k)
    return None


def _pochhammer(at: Facts, x: Term, k: Term) -> Term | None:
    if is_short(k):
        return rising(x, int(k))
    if at.avoids_poles(x + k):
        return F.gamma(x + k) * F.rgamma(x)
    if at.integer(x) and at.integer(k) and at.nonnegative(-x) and at.nonnegative(-x - k):
        return power(-1, k) * F.gamma(1 - x) / F.gamma(1 - x - k)
    return None


def _double_factorial(at: Facts, n: Term) -> Term | None:
    if at.integer(n / 2):
        return power(2, n / 2) * F.gamma(n / 2 + 1)
    if at.integer((n + 1) / 2):
        return power(2, (n + 1) / 2) * F.gamma(n / 2 + 1) / sqrt(PI)
    at.undecided += [F.residues(x, 2) for x in at.kinds if at.integer(x) and n.has(x)]
    return None


def _log_gamma(at: Facts, x: Term) -> Term | None:
    return F.log(F.gamma(x)) if at.positive(x) else None


def _multiplication(at: Facts, x: Term, m: int) -> tuple[Term, Term]:
    return ONE, (m * x - HALF) * F.log(m) + (1 - m) * HALF * (F.log(2) + F.log(PI))


def _reflection(at: Facts, x: Term) -> tuple[Term, Term] | None:
    return (-ONE, F.log(PI) - F.log(F.sin(PI * x))) if at.avoids_integers(x) else None


def _beside_gamma(term: Term, at: Facts) -> Changes:
    """Where gamma(y) has a value, so has gamma(y + 1), and 1/gamma(y - 1) is (y - 1) / gamma(y) even at 1."""
    changes = {}
    for reciprocal in calls(term, "rgamma"):
        (x,) = reciprocal.args
        for other in calls(term, "gamma"):
            gap = whole_gap(other.args[0], x)
            if gap is not None and abs(gap) <= LONGEST_SHIFT:
                changes[reciprocal] = rising(x, gap) / other
    return changes


RULES: dict[str, Rule] = {"gamma": _gamma}
EXPANSIONS: dict[str, Rule] = {
    "rgamma": _reciprocal,
    "binomial": _binomial,
    "RisingFactorial": _pochhammer,
    "beta": lambda at, a, b: (
        F.gamma(a) * F.gamma(b) * F.rgamma(a + b) if at.avoids_poles(a) and at.avoids_poles(b) else None
    ),
    "catalan": lambda at, n: F.binomial(2 * n, n) / (n + 1) if at.may_divide(n + 1) else None,
    "factorial2": _double_factorial,
    "loggamma": _log_gamma,
    "betainc_regularized": lambda at, a, b, low, high: F.betainc(a, b, low, high) / F.beta(a, b),
}
JOINT: tuple[JointRule, ...] = (
    Recurrence("rgamma", 0, 1, lambda at, x, after: x * after, way=-1),
    _beside_gamma,
    Distribution("gamma", _multiplication, _reflection, logarithmic=True),
    Recurrence("gamma", 0, 1, lambda at, x, before: (x - 1) * before),
    Recurrence("loggamma", 0, 1, lambda at, x, before: before + F.log(x - 1)),
)
