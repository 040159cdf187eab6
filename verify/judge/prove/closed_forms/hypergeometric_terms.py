"""Terms whose ratio from one index to the next is a rational function."""

from dataclasses import dataclass, field

import sympy as sp

from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.gamma import rising
from derivata.verify.judge.prove.terms.calls import (
    ONE,
    F,
    OutOfScope,
    Term,
    depends,
    head,
    power,
    replaced,
    whole_powers,
)
from derivata.verify.judge.prove.terms.conditions import Zero
from derivata.verify.judge.prove.terms.rational import factored, is_rational_in, linear, summands, whole_gap

_STEEPEST = 8


@dataclass
class HypergeometricTerm:
    """rational(k) * base**k * prod((a)_k for a in upper) / prod((b)_k for b in lower), for k = 0, 1, ..."""

    k: sp.Symbol
    at: Region | None  # None if only the ratio is wanted, as a guess, so that no condition matters.
    rational: Term = ONE
    base: Term = ONE
    upper: list[Term] = field(default_factory=list)
    lower: list[Term] = field(default_factory=list)

    def include(self, term: Term, count: int = 1) -> "HypergeometricTerm":
        for factor, times in whole_powers(term):
            if is_rational_in(factor, self.k):
                self.rational *= factor ** (count * times)
            elif factor.is_Add and (split := factored(factor)) != factor and not split.is_Add:
                self.include(split, count * times)
            else:
                self._include_call(factor, count * times)
        return self

    def ratio(self) -> Term:
        k = self.k
        steps = sp.Mul(*(k + a for a in self.upper)) / sp.Mul(*(k + b for b in self.lower))
        return self.base * steps * replaced(self.rational, {k: k + 1}) / self.rational

    def cancel_pairs(self) -> None:
        """Move each upper and lower parameter that differ by an integer into the rational function."""
        for a in list(self.upper):
            for b in self.lower:
                gap = whole_gap(a, b)
                if gap is not None and abs(gap) <= _STEEPEST and (gap == 0 or self._is("regular", a)):
                    self.rational *= rising(b + self.k, gap) / rising(b, gap)
                    self.upper.remove(a)
                    self.lower.remove(b)
                    break

    def _is(self, quality: str, term: Term) -> bool:
        if self.at is None or getattr(self.at, quality)(term):
            return True
        return quality == "regular" and self.at.integer(term) and self.at.natural(term - 1)

    def _line(self, term: Term, whole: bool = True) -> tuple[Term, Term]:
        found = linear(term, self.k)
        if found is None or (whole and not (found[0].is_Integer and abs(found[0]) <= _STEEPEST)):
            raise OutOfScope("an argument is not linear in the index")
        return found

    def _pochhammer(self, start: Term, slope: int, count: int) -> None:
        """Include (start)_(slope * k), to the power `count`."""
        self.base *= sp.Integer(slope) ** (slope * count)
        (self.upper if count > 0 else self.lower).extend(
            [(start + j) / slope for j in range(slope)] * abs(count)
        )

    def _include_call(self, call: Term, count: int) -> None:
        name, args, k = head(call), call.args, self.k
        if name == "exp" or (name == "power" and not depends(args[0], k)):
            slope, start = self._line(args[-1], whole=False)
            safe = name == "exp" or (
                self._is("positive", slope) and self._is("nonnegative", start) and count > 0
            )
            if not (safe or self.at is None or self.at.decide(Zero(args[0])) is False):
                raise OutOfScope("a base may be zero")
            step, first = (F.exp(x) if name == "exp" else power(args[0], x) for x in (slope, start))
            self.base, self.rational = self.base * step**count, self.rational * first**count
        elif name in ("gamma", "rgamma"):
            slope, start = self._line(args[0])
            way = count if name == "gamma" else -count
            if slope > 0 and self._is("regular", start):
                self._pochhammer(start, int(slope), way)
            elif slope < 0 and ((name == "rgamma" and count > 0) or self._is("fractional", start)):
                self._pochhammer(1 - start, -int(slope), -way)
                self.base *= (-ONE) ** (slope * way)
            else:
                raise OutOfScope("a gamma function may meet a pole")
            self.rational *= call.func(start) ** count
        elif name == "RisingFactorial" and not depends(args[0], k):
            slope, start = self._line(args[1])
            if slope <= 0 or not self._is("natural", start):
                raise OutOfScope("a Pochhammer symbol runs backwards")
            self._pochhammer(args[0] + start, int(slope), count)
            self.rational *= F.RisingFactorial(args[0], start) ** count
        elif (
            name == "RisingFactorial"
            and self._is("regular", self._line(args[0])[1])
            and self._line(args[0])[0] > 0
        ):
            self.include(F.gamma(args[0] + args[1]) / F.gamma(args[0]), count)
        elif name == "RisingFactorial" and self._line(args[0] + args[1])[0] == 0:
            self.include(
                power(-1, args[1]) * F.RisingFactorial(1 - self._line(args[0] + args[1])[1], args[1]), count
            )
        elif name == "binomial":
            self.include(self._binomial(*args), count)
        else:
            raise OutOfScope(f"{name} is no hypergeometric term")

    def _binomial(self, top: Term, low: Term) -> Term:
        (top_slope, top_start), (low_slope, low_start) = self._line(top), self._line(low)
        if low_slope > 0 and top_slope in (0, low_slope) and self._is("natural", low_start):
            start, sign = (-top, power(-1, low)) if top_slope == 0 else (top_start - low_start + 1, ONE)
            return sign * F.RisingFactorial(start, low) * F.rgamma(low + 1)
        if self.at is None or (top_slope >= 0 and self._is("regular", top_start + 1)):
            return F.gamma(top + 1) * F.rgamma(low + 1) * F.rgamma(top - low + 1)
        raise OutOfScope("a binomial coefficient may meet a pole")


def similar_parts(term: Term, k: sp.Symbol) -> list[Term]:
    """Parts that add up to the term, each a rational function of the index times a product of calls."""
    if not any(factor.is_Add and not is_rational_in(factor, k) and n > 0 for factor, n in whole_powers(term)):
        return [term]
    groups: dict[Term, Term] = {}
    for part in summands(term):
        for_all = [(factor, n) for factor, n in whole_powers(factored(part)) if not is_rational_in(factor, k)]
        kernel = sp.Mul(*(factor**n for factor, n in for_all))
        groups[kernel] = groups.get(kernel, 0) + factored(part) / kernel
    return [kernel * weight for kernel, weight in groups.items()]
