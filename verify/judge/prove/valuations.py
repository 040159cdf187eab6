"""Identities between products of gcd, lcm and totient, prime by prime.

At one prime, let v(a) be its exponent in a. Then v(gcd) is the least and v(lcm) the greatest, and
totient(a) is a times a factor for each prime with v(a) > 0.
"""

import sympy as sp

from derivata.verify.judge.prove.goal import Goal, Prove, all_proved
from derivata.verify.judge.prove.regions.facts import Kind
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import (
    F,
    OutOfScope,
    Term,
    calls,
    head,
    heads,
    whole_powers,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Zero
from derivata.verify.judge.prove.terms.rational import factors

_MULTIPLICATIVE = ("gcd", "lcm", "totient")


def by_valuations(goal: Goal, prove: Prove) -> str | None:
    if not goal.is_identity or heads(goal.term).isdisjoint(_MULTIPLICATIVE):
        return None
    sides = sp.Add.make_args(simplified(goal.term, goal.region))
    if len(sides) != 2:
        return None
    primes = _AtOnePrime(goal.region)
    ratio = -sides[0] / sides[1]
    exponent = primes.exponent(ratio)
    supports = sp.Add(
        *(
            k * F.sign(primes.exponent(*base.args))
            for base, k in whole_powers(ratio)
            if head(base) == "totient"
        )
    )
    coprime = [each.args[0] for each in goal.region.hypotheses if head(each) == "Zero"]
    given = [
        Zero(primes.exponent(call))
        for each in coprime
        for call in calls(each, "gcd")
        if each in (call - 1, 1 - call)
    ]
    region = primes.region(given)
    sign = sp.Mul(*(base**k for base, k in whole_powers(ratio) if head(base) not in _MULTIPLICATIVE))
    goals = [
        goal.about(sign, "Nonnegative"),
        goal.about(exponent, region=region),
        goal.about(supports, region=region),
    ]
    return (
        "the sides have the same sign, and each prime enters them alike" if all_proved(goals, prove) else None
    )


class _AtOnePrime:
    def __init__(self, at: Region) -> None:
        self._at = at
        self._unknowns: dict[Term, sp.Symbol] = {}

    def exponent(self, term: Term, inner: bool = False) -> Term:
        """That of the prime in the term, where a totient counts as its argument. No factor may be zero."""
        count, parts = factors(term)
        if count == 0:
            raise OutOfScope("zero has no valuation")
        numbers = [(sp.Integer(p), k) for p, k in sp.factorrat(abs(count), limit=1000).items() if p != 1]
        return sp.Add(*(k * self._of_factor(base, inner) for base, k in (*numbers, *parts)))

    def _of_factor(self, base: Term, inner: bool) -> Term:
        name, at = head(base), self._at
        if not at.integer(base) or (name == "totient" and (inner or not at.decide(F.Positive(*base.args)))):
            raise OutOfScope("a factor is no positive integer")
        if name in ("gcd", "lcm") and all(map(at.integer, base.args)):
            way = 1 if name == "lcm" else -1
            return way * F.Max(*(way * self.exponent(arg, True) for arg in base.args))
        if name in ("Abs", "totient"):
            return self.exponent(base.args[0], True)
        if name == "power":
            return base.args[1] * self.exponent(base.args[0], True)
        if at.decide(Zero(base)) is not False:
            raise OutOfScope("a factor may be zero")
        return self._unknowns.setdefault(base, sp.Symbol(f"exponent {len(self._unknowns)}"))

    def region(self, given: list[Term]) -> Region:
        unknowns, at = self._unknowns.values(), self._at
        kinds: dict[sp.Symbol, Kind] = {**at.kinds, **dict.fromkeys(unknowns, "integer")}
        return Region(kinds, at.box, [*map(Nonnegative, unknowns), *given])
