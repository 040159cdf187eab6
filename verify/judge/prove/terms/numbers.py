"""The values of terms at points. They steer the provers away from false goals, and prove nothing."""

import math
from collections.abc import Mapping
from functools import cache

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose import NoValue, Value, compile_tree
from derivata.verify.judge.prove.terms.calls import BINDERS, OutOfScope, Term, head
from derivata.verify.judge.prove.terms.conditions import Condition
from derivata.verify.judge.prove.terms.translation import original
from derivata.verify.judge.work import Budget, spend

_LONGEST_SUM = 40
_ARGUMENTS = sp.symbols("argument:12")
_DIRECT = {"exp", "log", "sin", "cos", "sinh", "cosh", "tanh", "atan", "erf", "erfc", "rgamma"}
_TOO_SLOW = {"appellf1", "incomplete_pi", "elliptic_pi", "lerchphi", "stieltjes"}


class Sample:
    """A point, with the values found at it so far."""

    def __init__(self, point: Mapping[sp.Symbol, Value], bits: int = 64) -> None:
        self.point, self._bits = point, bits
        self._values: dict[Term, Value] = dict(point)

    def value(self, term: Term) -> acb | None:
        """None where there is no value, or none that is cheap to find."""
        with ctx.workprec(self._bits), Budget(30_000):
            try:
                found = acb(self._value(term))
            except (NoValue, OutOfScope, ZeroDivisionError):
                return None
            return found if found.is_finite() else None
        return None

    def truth(self, condition: Condition) -> bool | None:
        name = head(condition)
        if name in ("All", "Any"):
            found = [self.truth(part) for part in condition.args]
            decisive = name == "Any"
            return decisive if decisive in found else None if None in found else not decisive
        value = self.value(condition.args[0])
        if value is None:
            return None
        if name in ("Zero", "Nonzero"):
            return name == "Zero" if value.is_zero() else None if value.contains(0) else name == "Nonzero"
        if not value.imag.contains(0) or value.real < 0 or (name == "Positive" and value.is_zero()):
            return False
        return True if value.real >= 0 else None

    def _value(self, term: Term) -> Value:
        if term not in self._values:
            spend(12)
            self._values[term] = self._computed(term)
        return self._values[term]

    def _computed(self, term: Term) -> Value:
        name = head(term)
        if term.is_Rational:
            return fmpq(term.p, term.q)
        if term.is_Atom:
            return compile_tree(term)({})
        if term.is_Add or term.is_Mul:
            return (sum if term.is_Add else math.prod)(map(self._value, term.args))
        if term.is_Pow and abs(term.exp) < 100:
            return self._value(term.base) ** int(term.exp)
        if name == "If":
            if (test := self.truth(term.args[0])) is None:
                raise OutOfScope("a test is not decided")
            return self._value(term.args[1 if test else 2])
        if name in BINDERS:
            return self._finite(term)
        if name == "hyper":
            upper, lower = ([acb(self._value(part)) for part in group.args] for group in term.args[:2])
            return self._hypergeometric(upper, lower, acb(self._value(term.args[2])))
        values = [self._value(arg) for arg in term.args]
        spend(10 if name in _DIRECT or name in ("", "power") else 150)
        if name in _DIRECT:
            return getattr(acb(values[0]), name)()
        if name == "regularised_0f1":
            return acb(values[1]).hypgeom_0f1(values[0], regularized=True)
        if name in _TOO_SLOW or len(values) > len(_ARGUMENTS):
            raise OutOfScope("too slow")
        return compile_tree(_template(name, len(values)))(dict(zip(_ARGUMENTS, values, strict=False)))

    def _hypergeometric(self, upper: list[acb], lower: list[acb], z: acb) -> acb:
        spend(400)
        if not all(abs(each) < 200 for each in (*upper, *lower, z)):
            raise OutOfScope("too slow")
        return (
            z.hypgeom_2f1(*upper, *lower) if (len(upper), len(lower)) == (2, 1) else z.hypgeom(upper, lower)
        )

    def _finite(self, term: Term) -> Value:
        body, variable, *ends = term.args
        if head(term) not in ("Sum", "Product") or any(end.is_infinite for end in ends):
            raise OutOfScope("only finite sums and products are worked out")
        low, high = (acb(self._value(end)).unique_fmpz() for end in ends)
        if low is None or high is None or not -1 <= high - low <= _LONGEST_SUM:
            raise OutOfScope("a sum is too long")
        points = ({**self.point, variable: fmpq(k)} for k in range(int(low), int(high) + 1))
        values = [Sample(point, self._bits)._value(body) for point in points]
        return sum(values, fmpq(0)) if head(term) == "Sum" else math.prod(values, start=fmpq(1))


@cache
def _template(name: str, count: int) -> sp.Expr:
    arguments = _ARGUMENTS[:count]
    if name in ("", "power"):
        return sp.Pow(*arguments)
    if name == "Max":
        return sp.Max(*arguments)
    return sp.Function.__new__(original(name), *arguments, evaluate=False)


def nearest(value: arb, scale: int) -> int:
    """About value * 2**scale."""
    mantissa, exponent = map(int, value.mid().man_exp())
    shift = exponent + scale
    if shift > 10_000:
        raise OutOfScope("a number is too large")
    return mantissa << shift if shift >= 0 else mantissa >> min(-shift, 10_000)
