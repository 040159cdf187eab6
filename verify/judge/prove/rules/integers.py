"""Fibonacci numbers, greatest common divisors, and the values of arithmetic functions at small integers."""

import math
from functools import cmp_to_key

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.tables import Rule
from derivata.verify.judge.prove.terms.calls import ONE, ZERO, F, Term, head, power, size, sqrt
from derivata.verify.judge.prove.terms.conditions import Positive
from derivata.verify.judge.prove.terms.rational import cancelled, looks_negative, summands
from derivata.verify.judge.prove.terms.translation import original

_GOLDEN = (1 + sqrt(5)) / 2
_LARGEST_INDEX = 2000
_LARGEST_MODULUS = 8


def _binet(sign: int, scale: Term) -> Rule:
    def rule(at: Facts, n: Term) -> Term:
        return (power(_GOLDEN, n) + sign * F.cos(sp.pi * n) * power(_GOLDEN, -n)) / scale

    return rule


def _at_integers(name: str) -> Rule:
    """SymPy computes these from their definitions, in integers."""

    def rule(at: Facts, *args: Term) -> Term | None:
        least = (
            0
            if name in ("fibonacci", "lucas", "bell", "partition", "subfactorial", "primepi", "euler")
            else 1
        )
        if not all(arg.is_Integer and abs(arg) <= _LARGEST_INDEX for arg in args) or args[0] < least:
            return None
        value = original(name)(*args)
        return value if value.is_Rational else None

    return rule


def _ask_for_residues(at: Facts, term: Term, modulus: Term | int) -> None:
    """Offer the residues of the term's integers as cases, if there are few."""
    if modulus < _LARGEST_MODULUS:
        at.undecided += [F.residues(k, modulus) for k in at.kinds if at.integer(k) and term.has(k)]


def _gcd(at: Facts, a: Term, b: Term) -> Term | None:
    if not (at.integer(a) and at.integer(b)):
        return None
    if a.is_Integer and b.is_Integer:
        return sp.Integer(math.gcd(a.p, b.p))
    if 0 in (a, b) or 1 in (a, b):
        return F.Abs(a + b) if 0 in (a, b) else ONE
    if looks_negative(a) or looks_negative(b) or a.compare(b) > 0:
        return F.gcd(*sorted((-x if looks_negative(x) else x for x in (a, b)), key=_IN_ORDER))
    for x, y in ((a, b), (b, a)):  # A step of Euclid's algorithm.
        for part in summands(x):
            count, rest = (part / summands(y)[0]).as_coeff_Mul()
            multiple = int(count) * rest
            if multiple != 0 and at.integer(multiple) and _height(x - multiple * y) < _height(x):
                return F.gcd(x - multiple * y, y)
        if y.is_Integer:
            _ask_for_residues(at, x, y)
    return None


def _height(term: Term) -> tuple[int, ...]:
    pairs = [part.as_coeff_Mul() for part in summands(term)]
    return sum(abs(count) * size(rest) for count, rest in pairs if rest != 1), sum(
        abs(count) for count, _ in pairs
    )


def _lcm(at: Facts, a: Term, b: Term) -> Term | None:
    if not (at.integer(a) and at.integer(b)):
        return None
    if 0 in (a, b) or (a.is_Integer and b.is_Integer):
        return ZERO if 0 in (a, b) else sp.Integer(math.lcm(a.p, b.p))
    if 1 in (a, b) or cancelled(a - b) in (1, -1):
        return F.Abs(a * b)
    if a.is_Integer or b.is_Integer:
        return F.Abs(a * b) / F.gcd(a, b)
    return F.lcm(*sorted((-x if looks_negative(x) else x for x in (a, b)), key=_IN_ORDER))


def _totient(at: Facts, n: Term) -> Term | None:
    """phi(p m) is p phi(m) if the prime p divides m, and (p - 1) phi(m) if not."""
    if n.is_Integer:
        return ZERO if n == 0 else _at_integers("totient")(at, n)
    if head(n) == "power" and n.args[0].is_Integer and at.integer(n) and at.decide(Positive(n.args[1])):
        return n * F.totient(n.args[0]) / n.args[0] if n.args[0] > 0 else None
    count = n.as_content_primitive()[0]
    if not (at.integer(n) and count.is_Integer and 1 < count < 10**6 and at.positive(n)):
        return None
    p = sp.primefactors(count)[0]
    m = cancelled(n / p)
    residue, rest = m.as_coeff_Add()
    if at.integer(cancelled(rest / p)):
        return (p - 1 if residue % p else p) * F.totient(m)
    _ask_for_residues(at, n, p)
    return None


_IN_ORDER = cmp_to_key(sp.Basic.compare)
_TABULATED = (
    "fibonacci",
    "lucas",
    "bell",
    "partition",
    "subfactorial",
    "primepi",
    "prime",
    "euler",
    "mobius",
)

RULES: dict[str, Rule] = {
    **{name: _at_integers(name) for name in (*_TABULATED, "divisor_sigma")},
    "gcd": _gcd,
    "lcm": _lcm,
    "totient": _totient,
}
EXPANSIONS: dict[str, Rule] = {
    "fibonacci": _binet(-1, sqrt(5)),
    "lucas": _binet(1, ONE),
}
