"""Factor a real term in its exponentials, radicals and logarithms, each in its simplest form."""

import sympy as sp
from flint import fmpq_mpoly

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.terms.calls import ONE, F, Term, head, heads, power
from derivata.verify.judge.prove.terms.rational import factorised, factors, number
from derivata.verify.judge.prove.zero.field import Field
from derivata.verify.judge.work import spend

Factors = tuple[sp.Rational, tuple[tuple[Term, int], ...]]
_SPLIT = ("exp", "log", "power")


def real_factors(term: Term, at: Facts) -> Factors:
    """A number and powers whose product is the term. Over positive bases no point is lost."""
    if heads(term).isdisjoint(_SPLIT):
        return factors(term)
    field = Field(at, {}, opens=lambda call: head(call) in _SPLIT and _is_plain(call, at))
    top, bottom = field.quotient(term)
    common = top.gcd(bottom)

    def written(polynomial: fmpq_mpoly) -> Term:
        spend(150 * len(polynomial))
        return sp.Add(
            *(number(count) * _monomial(field.roots, powers) for powers, count in polynomial.terms())
        )

    (up, tops), (down, bottoms) = factorised(top / common), factorised(bottom / common)
    parts = [(written(part), k) for part, k in tops] + [(written(part), -k) for part, k in bottoms]
    return (number(up / down), tuple(parts)) if all(at.real(base) for base, _ in parts) else factors(term)


def tidied(term: Term, at: Facts) -> Term:
    count, parts = real_factors(term, at)
    return sp.Mul(count, *(base**k for base, k in parts))


def _is_plain(call: Term, at: Facts) -> bool:
    return at.real(call.args[-1]) and (head(call) == "exp" or at.positive(call.args[0]))


def _monomial(roots: dict[Term, int], powers: tuple[int, ...]) -> Term:
    exponents: dict[Term, Term] = {}  # By base, where exp(1) stands for e.
    for (key, root), k in zip(roots.items(), powers, strict=False):
        base, count = key.args[0] if head(key) == "whole" else key, ONE
        if head(key) == "exp":
            logarithm = next((part for part in sp.Mul.make_args(key.args[0]) if head(part) == "log"), None)
            base, count = (
                (logarithm.args[0], key.args[0] / logarithm) if logarithm else (F.exp(1), key.args[0])
            )
        exponents[base] = exponents.get(base, 0) + count * sp.Rational(int(k), root)
    return sp.Mul(
        *(F.exp(e) if base == F.exp(1) else power(base, e) for base, e in exponents.items() if e != 0)
    )
