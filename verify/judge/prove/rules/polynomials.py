"""The classical orthogonal polynomials, each by its three-term recurrence."""

from collections.abc import Callable

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.gamma import is_short
from derivata.verify.judge.prove.rules.tables import JointRule, Recurrence, Rule
from derivata.verify.judge.prove.rules.zeta import any_root
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    ZERO,
    F,
    Term,
    calls,
    function,
    head,
    power,
    sqrt,
)
from derivata.verify.judge.prove.terms.rational import cancelled, looks_negative, whole_gap


def _jacobi_step(n: Term, a: Term, b: Term, x: Term, last: Term, before: Term) -> Term:
    c = 2 * n + a + b
    top = (c - 1) * (c * (c - 2) * x + a**2 - b**2) * last - 2 * (n + a - 1) * (n + b - 1) * c * before
    return top / (2 * n * (n + a + b) * (c - 2))


# The polynomial of degree n from the two before it.
_RECURRENCES: dict[str, Callable[..., Term]] = {
    "legendre": lambda n, x, last, before: ((2 * n - 1) * x * last - (n - 1) * before) / n,
    "chebyshevt": lambda n, x, last, before: (1 if n == 1 else 2) * x * last - before,
    "chebyshevu": lambda n, x, last, before: 2 * x * last - before,
    "hermite": lambda n, x, last, before: 2 * x * last - 2 * (n - 1) * before,
    "gegenbauer": lambda n, a, x, last, before: (2 * (n + a - 1) * x * last - (n + 2 * a - 2) * before) / n,
    "assoc_laguerre": lambda n, a, x, last, before: ((2 * n - 1 + a - x) * last - (n - 1 + a) * before) / n,
}


def _written_out(name: str, degree: int, *rest: Term) -> Term:
    last, before = ONE, ZERO
    for n in range(1, degree + 1):
        last, before = cancelled(_RECURRENCES[name](sp.Integer(n), *rest, last, before)), last
    return last


def _family(name: str, symmetric: bool, more: Rule) -> Rule:
    def rule(at: Facts, n: Term, *rest: Term) -> Term | None:
        *parameters, x = rest
        if is_short(n) and n >= 0:
            return _written_out(name, int(n), *rest)
        if not (at.integer(n) if name.startswith("chebyshev") else at.natural(n)):
            negative = name == "legendre" and at.integer(n) and at.positive(-n)
            return F.legendre(-n - 1, x) if negative else None
        if symmetric and looks_negative(x):
            return power(-1, n) * function(name)(n, *parameters, -x)
        return more(at, n, *rest)

    return rule


def _at_zero(at: Facts, n: Term, even: Callable[[Term], Term]) -> Term | None:
    if at.integer(n / 2) or at.integer((n + 1) / 2):
        return power(-1, n / 2) * even(n / 2) if at.integer(n / 2) else ZERO
    at.undecided += [F.residues(k, 2) for k in at.kinds if at.integer(k) and n.has(k)]
    return None


def _gegenbauer(at: Facts, n: Term, a: Term, x: Term) -> Term | None:
    if a in (HALF, 1):
        return (F.legendre if a == HALF else F.chebyshevu)(n, x)
    if x == 1:
        return F.RisingFactorial(2 * a, n) / F.gamma(n + 1)
    return _at_zero(at, n, lambda m: F.RisingFactorial(a, m) / F.gamma(m + 1)) if x == 0 else None


def _legendre(at: Facts, n: Term, x: Term) -> Term | None:
    if x == 0:
        return _at_zero(at, n, lambda m: F.binomial(2 * m, m) / power(4, m))
    return ONE if x == 1 else None


def _growth(x: Term) -> Term:
    """A w with (w + 1/w) / 2 = x."""
    if head(x) in ("cos", "cosh"):
        return F.exp(x.args[0] * (sp.I if head(x) == "cos" else 1))
    return F.exp(sp.I * sp.pi / 2) if x == 0 else x + any_root(x**2 - 1, 2)


def _first_kind(at: Facts, n: Term, x: Term) -> Term:
    return (power(_growth(x), n) + 1 / power(_growth(x), n)) / 2


def _of_multiple_angle(inverse: str) -> Rule:
    """cos(n acos(x)) and cosh(n acosh(x)) are Chebyshev polynomials."""

    def rule(at: Facts, z: Term) -> Term | None:
        angle = next((call for call in calls(z, inverse) if at.integer(z / call)), None)
        return None if angle is None or (z / angle).is_Integer else F.chebyshevt(z / angle, *angle.args)

    return rule


def _second_kind(at: Facts, n: Term, x: Term) -> Term | None:
    if x == 1:
        return n + 1
    if not (at.may_divide(x**2 - 1) or (head(x) in ("cos", "cosh") and at.varies(x.args[0]))):
        return None
    w = _growth(x)
    return (power(w, n + 1) - power(w, -n - 1)) / (w - 1 / w)


def _laguerre(at: Facts, n: Term, a: Term, x: Term) -> Term | None:
    return F.RisingFactorial(a + 1, n) / F.gamma(n + 1) if x == 0 else None


def _jacobi(at: Facts, n: Term, a: Term, b: Term, x: Term) -> Term | None:
    if is_short(n) and 0 <= n <= 12:
        weights = (F.binomial(n + a, n - k) * F.binomial(n + b, k) for k in range(n + 1))
        return sp.Add(*(c * ((x - 1) / 2) ** k * ((x + 1) / 2) ** (n - k) for k, c in enumerate(weights)))
    if not at.natural(n):
        return None
    if x == 1 or looks_negative(x):
        return (
            F.RisingFactorial(a + 1, n) / F.gamma(n + 1) if x == 1 else power(-1, n) * F.jacobi(n, b, a, -x)
        )
    if a == b and at.right_half(2 * a + 1):
        return F.RisingFactorial(a + 1, n) / F.RisingFactorial(2 * a + 1, n) * F.gegenbauer(n, a + HALF, x)
    return None


def _in_degree(name: str) -> Recurrence:
    return Recurrence(
        name, 0, 2, lambda at, n, *rest: _RECURRENCES[name](n, *rest) if at.natural(n - 2) else None
    )


def _jacobi_in_degree(at: Facts, n: Term, a: Term, b: Term, *rest: Term) -> Term | None:
    allowed = at.natural(n - 2) and at.may_divide(n + a + b) and at.may_divide(2 * n + a + b - 2)
    return _jacobi_step(n, a, b, *rest) if allowed else None


def _lower_parameter(term: Term, at: Facts) -> dict[Term, Term]:
    """Write a polynomial in those whose parameter is less by one, if the term has any with a lower one."""
    changes = {}
    found = [(call, call.args[1] if len(call.args) > 2 else HALF) for call in calls(term, *_WITH_PARAMETER)]
    for call, a in found:
        n, x = call.args[0], call.args[-1]
        lower = any(other.args[-1] == x and (whole_gap(a, b) or 0) > 0 for other, b in found)
        if not (lower and at.natural(n)):
            continue
        if head(call) == "assoc_laguerre" and at.may_divide(x):
            changes[call] = (
                (n + a) * F.assoc_laguerre(n, a - 1, x) - (n + 1) * F.assoc_laguerre(n + 1, a - 1, x)
            ) / x
        elif head(call) == "gegenbauer" and at.may_divide(1 - x**2) and at.may_divide(a - 1):
            top = (n + 2 * a - 2) * F.gegenbauer(n, a - 1, x) - (n + 1) * x * F.gegenbauer(n + 1, a - 1, x)
            changes[call] = top / (2 * (a - 1) * (1 - x**2))
    return changes


_WITH_PARAMETER = ("assoc_laguerre", "gegenbauer", "legendre")

EXPANSIONS: dict[str, Rule] = {
    "legendre": _family("legendre", True, _legendre),
    "chebyshevt": _family("chebyshevt", True, _first_kind),
    "chebyshevu": _family("chebyshevu", True, _second_kind),
    "hermite": _family(
        "hermite",
        True,
        lambda at, n, x: _at_zero(at, n, lambda m: F.gamma(n + 1) / F.gamma(m + 1)) if x == 0 else None,
    ),
    "hermite_prob": lambda at, n, x: power(2, -n / 2) * F.hermite(n, x / sqrt(2)) if at.natural(n) else None,
    "gegenbauer": _family("gegenbauer", True, _gegenbauer),
    "assoc_laguerre": _family("assoc_laguerre", False, _laguerre),
    "jacobi": _jacobi,
    "cos": _of_multiple_angle("acos"),
    "cosh": _of_multiple_angle("acosh"),
}
JOINT: tuple[JointRule, ...] = (
    _lower_parameter,
    *map(_in_degree, ("legendre", "hermite", "gegenbauer", "assoc_laguerre")),
    Recurrence("jacobi", 0, 2, _jacobi_in_degree),
)
