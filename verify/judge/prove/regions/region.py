"""A region: a box of values for the symbols, cut down by hypotheses."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts, Kind
from derivata.verify.judge.prove.regions.parts import is_plainly_real, parts_of
from derivata.verify.judge.prove.regions.sampling import sample_region
from derivata.verify.judge.prove.regions.solver import contradictory
from derivata.verify.judge.prove.regions.spans import LINE, Box, Span, span
from derivata.verify.judge.prove.regions.traits import discontinuities
from derivata.verify.judge.prove.terms.calls import F, OutOfScope, Term, depends, head, replaced, symbols_of
from derivata.verify.judge.prove.terms.conditions import (
    FALSE,
    ORDERS,
    RELATIONS,
    TRUE,
    Condition,
    Nonnegative,
    Nonzero,
    Positive,
    Zero,
    every,
    negation,
    of_number,
    relations,
    some,
)
from derivata.verify.judge.prove.terms.numbers import Sample
from derivata.verify.judge.prove.terms.rational import (
    cancelled,
    coefficients,
    factors,
    fraction,
    linear,
)
from derivata.verify.judge.work import spend

_SIDE_CONDITION = 30_000


class Region(Facts):
    def __init__(
        self,
        kinds: Mapping[sp.Symbol, Kind],
        box: Box,
        hypotheses: Iterable[Condition] = (),
        effort: float = _SIDE_CONDITION,
    ) -> None:
        """`effort` is the work that z3 may spend on one side condition."""
        self.kinds, self._effort = kinds, effort
        self._continuous_term: Term | None = None
        self.box: dict[Term, Span] = dict(box)
        for symbol, kind in kinds.items():
            for coordinate in (F.re(symbol), F.im(symbol)) if kind == "complex" else (symbol,):
                self.box.setdefault(coordinate, LINE)
        self.hypotheses: list[Condition] = []
        self.undecided: list[Condition] = []
        self.memory: dict[Any, Any] = {}  # Answers about this region, by question.
        self._known: list[Condition] = []  # The hypotheses in real atoms.
        self._samples: list[Sample] | None = []  # There are none until all hypotheses are in.
        for hypothesis in hypotheses:
            self._add(hypothesis)
            self.memory.clear()
        self._samples = None

    def _add(self, hypothesis: Condition) -> None:
        name = head(hypothesis)
        spend(50)
        if name == "All":
            for part in hypothesis.args:
                self._add(part)
        elif name in RELATIONS and hypothesis.args[0].is_Rational:
            if not of_number(name, hypothesis.args[0]):
                self._add(FALSE)
        elif not (name in RELATIONS and self._narrow(name, hypothesis.args[0])):
            self.hypotheses += [hypothesis] * (hypothesis not in self.hypotheses)
            self._known.append(self.in_real_atoms(hypothesis, otherwise=TRUE))

    def _narrow(self, name: str, term: Term) -> bool:
        """Put a bound on one coordinate into the box, if that says all that the relation does."""
        offset, rest = term.as_coeff_Add()
        slope, x = rest.as_coeff_Mul()
        if x not in self.box or name == "Zero":
            return False
        end, side = Fraction(-offset.p * slope.q, offset.q * slope.p), self.box[x]
        if name == "Nonzero" and side.low < end < side.high:
            return False
        if name == "Nonzero":
            side = Span(
                side.low, side.high, side.low_open or end == side.low, side.high_open or end == side.high
            )
        else:
            above = Span(end, math.inf, name == "Positive", True)
            side = side.meet(above if slope > 0 else Span(-math.inf, end, True, name == "Positive"))
        self.box[x] = side.whole() if self.kinds.get(x) == "integer" else side
        return True

    def assuming(self, *conditions: Condition) -> "Region":
        return Region(self.kinds, self.box, [*self.hypotheses, *conditions])

    def with_variable(self, kind: Kind) -> tuple[sp.Symbol, "Region"]:
        number = 1 + max((int(x.name[4:]) for x in self.kinds if x.name.startswith("new ")), default=0)
        symbol = sp.Symbol(f"new {number}")
        return symbol, Region({**self.kinds, symbol: kind}, self.box, self.hypotheses)

    def for_identity(self, term: Term) -> "Region":
        """The region in which to show that the term is zero. Where it is continuous, a dense set will do."""
        region = Region(self.kinds, self.box, self.hypotheses, self._effort)
        region._samples, region.undecided, region._continuous_term = self.samples(), self.undecided, term
        return region

    @cached_property
    def continuous(self) -> set[sp.Symbol]:
        if (term := self._continuous_term) is None:
            return set()
        return set(filter(self.is_open_in, symbols_of(term) - discontinuities(term, self)))

    def is_open_in(self, x: sp.Symbol) -> bool:
        """Whether each point is a limit of others that differ from it in this symbol alone."""
        sides = [side for key, side in self.box.items() if depends(key, x)]
        if self.kinds[x] == "integer" or any(side.low >= side.high for side in sides):
            return False
        about = [each for condition in self.hypotheses for each in relations(condition) if depends(each, x)]
        return all(
            head(each) in ("Positive", "Nonzero") and x not in discontinuities(each.args[0], self)
            for each in about
        )

    def bounds_on(self, x: Term) -> list[Condition]:
        """The box's bounds on a coordinate, as conditions."""
        return [
            (Positive if is_open else Nonnegative)(way * (x - sp.Rational(end)))
            for way, (end, is_open) in zip((1, -1), self.box[x].ends(), strict=True)
            if not isinstance(end, float)
        ]

    def without(self, x: sp.Symbol, value: Term | None = None) -> "Region":
        """The other symbols at the points with x = value, or with no value a region that holds them all."""
        own = [key for key in self.box if depends(key, x)]
        conditions = [*self.hypotheses, *(bound for key in own for bound in self.bounds_on(key))]
        if value is not None:
            conditions = [replaced(each, {x: value}) for each in conditions]
        kept = [each for each in conditions if not depends(each, x)]
        if value is None and self.kinds[x] != "complex":
            lows, highs = self.limits(x)
            kept += [
                (Positive if a or b else Nonnegative)(high - low) for low, a in lows for high, b in highs
            ]
        kinds = {symbol: kind for symbol, kind in self.kinds.items() if symbol != x}
        return Region(kinds, {key: side for key, side in self.box.items() if key not in own}, kept)

    def limits(self, x: sp.Symbol) -> tuple[list[tuple[Term, bool]], list[tuple[Term, bool]]]:
        """Lower and upper bounds on a real symbol in the others, each with whether it is strict."""
        lows: list[tuple[Term, bool]] = []
        highs: list[tuple[Term, bool]] = []
        for each in (*self.hypotheses, *self.bounds_on(x)):
            if head(each) in ORDERS and (line := linear(each.args[0], x)) and self.real(line[1]):
                for way, found in ((1, lows), (-1, highs)):
                    if self.positive(way * line[0]):
                        found.append((cancelled(-line[1] / line[0]), head(each) == "Positive"))
        return lows, highs

    def samples(self) -> list[Sample]:
        if self._samples is None:
            self._samples = (
                [] if self.is_plainly_empty else sample_region(self.kinds, self.box, self.hypotheses)
            )
        return self._samples

    @property
    def is_plainly_empty(self) -> bool:
        return FALSE in self._known or any(side.is_empty() for side in self.box.values())

    @cached_property
    def is_empty(self) -> bool:
        if self.is_plainly_empty:
            return True
        return (
            bool(self._known) and not self.samples() and contradictory(self._known, [], self, _SIDE_CONDITION)
        )

    def fails_at_a_sample(self, condition: Condition) -> bool:
        return any(sample.truth(condition) is False for sample in self.samples())

    def _answer(self, question: Any, meanwhile: Any, find: Any) -> Any:
        """`meanwhile` is the answer to a question that is asked again while it is being answered."""
        if question not in self.memory:
            self.memory[question] = meanwhile
            with suppress(OutOfScope):
                self.memory[question] = find()
        return self.memory[question]

    def parts(self, term: Term) -> tuple[Term, Term]:
        return self._answer(("parts", term), (F.re(term), F.im(term)), lambda: parts_of(term, self))

    def real(self, term: Term) -> bool:
        return self.parts(term)[1] == 0

    def varies(self, term: Term) -> bool:
        if not symbols_of(term) or self.continuous.isdisjoint(symbols_of(term)):
            return False
        top, bottom = fraction(term)
        for x in sorted(self.continuous & symbols_of(top) - symbols_of(bottom), key=str):
            powers = coefficients(top, x) or ()
            if any(self.nonzero(each) or self.varies(each) for each in powers[1:] if each != 0):
                return True
        return False

    def in_real_atoms(self, condition: Condition, otherwise: Condition) -> Condition:
        """The same condition, with `otherwise` for any order between terms that are not shown to be real."""
        name = head(condition)
        if name not in RELATIONS:
            return (every if name == "All" else some)(
                *(self.in_real_atoms(c, otherwise) for c in condition.args)
            )
        x, y = self.parts(condition.args[0])
        if not is_plainly_real(x, self) or not is_plainly_real(y, self):
            return otherwise
        if y == 0:
            return condition.func(x)
        return {"Zero": every(Zero(x), Zero(y)), "Nonzero": some(Nonzero(x), Nonzero(y))}.get(name, otherwise)

    def holds(self, condition: Condition) -> bool:
        return self._answer(condition, False, lambda: self.shows(condition, self._effort))

    def shows(self, condition: Condition, units: float) -> bool:
        """By intervals, by the signs of factors, and then by z3 within `units` of work."""
        name = head(condition)
        if name in RELATIONS and condition.args[0].is_Rational:
            return of_number(name, condition.args[0])
        if name == "All":
            return all(self.shows(part, units) for part in condition.args)
        if name in RELATIONS and self._is_evident(name, condition.args[0]):
            return True
        if self.fails_at_a_sample(condition):
            return False
        if name in RELATIONS and self._by_factors(name, condition.args[0]):
            return True
        if name == "Any" and any(self.shows(part, 0) for part in condition.args):
            return True
        plain = self.in_real_atoms(condition, otherwise=FALSE)
        if plain != condition and plain != FALSE:
            return self.shows(plain, units)
        if not units or plain == FALSE or not symbols_of(condition):
            return False
        return contradictory([negation(plain)], self._known, self, units)

    def _is_evident(self, name: str, term: Term) -> bool:
        if name == "Zero":
            return cancelled(term) == 0
        if name == "Nonzero":
            if Nonzero(term) in self.hypotheses or Nonzero(-term) in self.hypotheses:
                return True
            if head(term) in ("exp", "gamma") or (
                head(term) in ("power", "Abs") and self.nonzero(term.args[0])
            ):
                return True
            return self._is_evident("Positive", term) or self._is_evident("Positive", -term)
        strict = name == "Positive"
        if (found := span(term, self.box)) and found.is_positive(strict):
            return True
        if head(term) in ("exp", "cosh", "power") and self.real(term.args[-1]):
            return head(term) != "power" or self.shows(getattr(F, name)(term.args[0]), 0)
        for known in self._known:
            if head(known) in ORDERS and symbols_of(known) & symbols_of(term):
                found = span(term - known.args[0], self.box)
                if found and found.is_positive(strict and head(known) != "Positive"):
                    return True
        return False

    def _by_factors(self, name: str, term: Term) -> bool:
        count, parts = factors(term)
        if name == "Zero" or count == 0:
            return count == 0 and of_number(name, count)
        if [k for _, k in parts] == [1]:
            whole = count * parts[0][0]
            return whole != term and self._is_evident(name, whole)
        for base, k in parts:
            needs_nonzero = k > 0 and name != "Nonnegative"
            if needs_nonzero and not self.shows(Nonzero(base), 0):
                return False
            if name == "Nonzero" or (k % 2 == 0 and self.real(base)):
                continue
            if not self.shows(Nonnegative(base), 0):
                if not self.shows(Nonnegative(-base), 0):
                    return False
                count = -count
        return name == "Nonzero" or count > 0
