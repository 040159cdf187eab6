"""Whether an algebraic number is zero, by a bound on how small it could otherwise be.

A term is a quotient U / L of algebraic integers whose conjugates are at most u and l in size. If it is not
zero and its degree is at most D, the norm of U is at least 1, so the term is at least 1 / (u**(D - 1) * l).
"""

import math
from functools import reduce

import sympy as sp
from flint import arb, fmpz

from derivata.verify.judge.prove.terms.calls import Term, head
from derivata.verify.judge.prove.terms.numbers import Sample
from derivata.verify.judge.work import spend

Sizes = tuple[int, int]  # Upper bounds on log2 u and log2 l.
_MOST_BITS = 60_000


def _turns(term: Term) -> sp.Rational | None:
    """r, if the term is exp(i pi r), sin(pi r) or cos(pi r)."""
    if head(term) not in ("exp", "sin", "cos"):
        return None
    ratio = term.args[0] / (sp.pi * (sp.I if head(term) == "exp" else 1))
    return ratio if ratio.is_Rational else None


def is_algebraic(term: Term) -> bool:
    if term.is_Rational or term is sp.I or _turns(term) is not None:
        return True
    compound = (
        term.is_Add or term.is_Mul or term.is_Pow or (head(term) == "power" and term.args[1].is_Rational)
    )
    return compound and all(map(is_algebraic, term.args))


def is_algebraic_zero(term: Term) -> bool:
    rough = Sample({}, 200).value(term)
    if rough is None or not rough.contains(0):
        return False
    roots: dict[Term | None, int] = {None: 4}  # None stands for the order of a root of unity.
    above, below = _sizes(term, roots)
    degree = int(fmpz(roots.pop(None)).euler_phi()) * math.prod(roots.values())
    needed = (degree - 1) * above + below + 1
    if needed > _MOST_BITS:
        return False
    spend(needed)
    value = Sample({}, needed + 4 * (above + below) + 100).value(term)
    return value is not None and bool(abs(value) < arb(2) ** -needed)


def _sizes(term: Term, roots: dict[Term | None, int]) -> Sizes:
    if term.is_Rational:
        return abs(term.p).bit_length(), (term.q - 1).bit_length()
    if term is sp.I:
        return 0, 0
    if (turns := _turns(term)) is not None:
        roots[None] = math.lcm(roots[None], 2 * turns.q)
        return (0, 0) if head(term) == "exp" else (1, 1)
    if term.is_Add or term.is_Mul:
        sizes = [_sizes(part, roots) for part in term.args]
        if term.is_Mul:
            return sum(u for u, _ in sizes), sum(low for _, low in sizes)
        return reduce(lambda a, b: (max(a[0] + b[1], a[1] + b[0]) + 1, a[1] + b[1]), sizes)
    base, exponent = term.args
    above, below = _sizes(base, roots)
    if exponent.q > 1:
        roots[base] = math.lcm(roots.get(base, 1), exponent.q)
        above = -(-(above + (exponent.q - 1) * below) // exponent.q)
    count = abs(exponent.p)
    return (count * above, count * below) if exponent > 0 else (count * below, count * above)
