"""The kinds of check from which the papers' claims are built."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import mpmath as mp
import sympy as sp

from derivata.derivations.domain import Domains
from derivata.derivations.formula import Formula
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.judge.hearing import hear
from derivata.verify.judge.statistics import Estimate, Trial, weigh
from derivata.verify.language.statement import Statement

# Symbol names to exact values: ints, Fractions, SymPy numbers, or strings such as "0.9" and "1/3".
# A name that the formula lacks is still passed to the reference, and shown in a witness.
Point = Mapping[str, Any]

DIGITS = 50
_GUARD_DIGITS = 10


@dataclass(frozen=True)
class Holds:
    """Hand the judge a statement built from the formula's expression.

    Give a `part` to each statement of a claim that makes several; it holds only if all do.
    """

    statement: Callable[[sp.Expr], Statement]
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        for evidence in hear(self.statement(formula.expr), context):
            yield replace(evidence, part=self.part)


@dataclass(frozen=True)
class Equals:
    """The formula equals what `derive` reaches from earlier results, over the formula's domain.

    Matrices are compared entry by entry, and are proved only if every entry is. Where symbols constrain each
    other, a wrong form takes narrower `domains` that keep them consistent, so that its witness is real.
    """

    derive: Callable[[], sp.Expr]
    part: str = ""
    domains: Domains | None = None

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        pairs = list(zip(_entries(self.derive()), _entries(formula.expr), strict=True))
        for number, (derived, claimed) in enumerate(pairs, start=1):
            # The first entry keeps the claim's own part, where its other checks report.
            part = self.part if number == 1 else f"{self.part} entry {number}".strip()
            for evidence in hear(Statement(derived, "==", claimed, self.domains or formula.domains), context):
                yield replace(evidence, part=part)


@dataclass(frozen=True)
class Reference:
    """Compare the formula with `compute(**point)`, which reaches the value another way in mpmath.

    `compute` works at mpmath's current precision and gets integers as ints, the rest as mpf. It runs at
    two precisions, and counts only where the two agree. The quick profile takes the first two points.
    """

    what: str
    compute: Callable[..., Any]
    points: Sequence[Point]
    digits: int = DIGITS
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        points = context.size(self.points[:2], self.points, self.points)
        detail = f"{self.what}: {self.digits} digits at {_count(points)}, at two precisions"
        strength: dict[str, float] = {"points": len(points), "digits": self.digits}
        for point in points:
            coarse = _computed(self.compute, point, self.digits + _GUARD_DIGITS)
            fine = _computed(self.compute, point, self.digits + 2 * _GUARD_DIGITS)
            claimed = _entries(formula_at(formula, point))
            for rough, value, exact in zip(coarse, fine, claimed, strict=True):
                if not self._close(rough, value):
                    reason = f"{self.what} differs between two precisions at {_labels(point)}"
                    yield Evidence("precision", "failed", reason, part=self.part)
                    return
                number = exact.evalf(self.digits + 2 * _GUARD_DIGITS, maxn=10 * self.digits)
                if not (number.is_finite and self._close(value, number)):
                    witness = Witness(_labels(point), mp.nstr(value, 20), str(sp.N(number, 20)))
                    yield Evidence("precision", "disagrees", detail, False, witness, strength, self.part)
                    return
        yield Evidence("precision", "agrees", detail, strength=strength, part=self.part)

    def _close(self, one: Any, other: Any) -> bool:
        with mp.workdps(self.digits + 2 * _GUARD_DIGITS):
            one, other = mp.mpmathify(one), mp.mpmathify(other)
            return bool(abs(one - other) <= mp.mpf(10) ** -self.digits * max(abs(one), abs(other)))


@dataclass(frozen=True)
class Exact:
    """Compare the formula with `compute(**point)` in rational arithmetic, as from a full enumeration.

    `compute` gets integers as ints, the rest as Fractions.
    """

    what: str
    compute: Callable[..., Any]
    points: Sequence[Point]
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        detail = f"{self.what}: exact at {_count(self.points)}"
        strength: dict[str, float] = {"points": len(self.points)}
        for point in self.points:
            computed = _entries(self.compute(**_arguments(point, lambda value: Fraction(value.p, value.q))))
            for value, claimed in zip(computed, _entries(formula_at(formula, point)), strict=True):
                if sp.Rational(value) != claimed:
                    witness = Witness(_labels(point), str(value), str(claimed))
                    yield Evidence("exhaustive", "disagrees", detail, False, witness, strength, self.part)
                    return
        yield Evidence("exhaustive", "agrees", detail, strength=strength, part=self.part)


@dataclass(frozen=True)
class Simulation:
    """Test the formula against `estimate(context, **point)`, which simulates the quantity itself.

    `estimate` gets integers as ints, the rest as floats, and gives one Estimate for each entry.
    """

    what: str
    estimate: Callable[..., Estimate | Sequence[Estimate]]
    points: Sequence[Point]
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        trials = []
        for point in self.points:
            estimates = _entries(self.estimate(context, **_arguments(point, float)))
            for estimate, claimed in zip(estimates, _entries(formula_at(formula, point)), strict=True):
                trials.append(Trial(_labels(point), float(claimed.evalf(30)), estimate))
        yield replace(weigh(trials, context.level, self.what), part=self.part)


def formula_at(formula: Formula, point: Point) -> sp.Expr:
    """The exact value of a formula at a point of its domain."""
    values = {symbol: sp.Rational(point[symbol.name]) for symbol in formula.domains}
    for symbol, value in values.items():
        if value not in formula.domains[symbol]:
            raise ValueError(f"{symbol} = {value} is outside {formula.domains[symbol]}")
    return formula.expr.subs(values).doit()


_references: dict[tuple[Callable[..., Any], str, int], list[Any]] = {}


def _computed(compute: Callable[..., Any], point: Point, digits: int) -> list[Any]:
    """Reference values are kept, since the printed form, the corrected one and mutants all need them."""
    key = (compute, repr(point), digits)
    if key not in _references:
        with mp.workdps(digits):
            _references[key] = _entries(compute(**_arguments(point, lambda value: mp.mpf(value.p) / value.q)))
    return _references[key]


def _arguments(point: Point, convert: Callable[[sp.Rational], Any]) -> dict[str, Any]:
    return {
        name: value if isinstance(value, int) else convert(sp.Rational(value))
        for name, value in point.items()
    }


def _entries(value: Any) -> list[Any]:
    """The entries of a scalar, a sequence or a matrix, row by row."""
    if isinstance(value, list | tuple | sp.MatrixBase | mp.matrix):
        return [entry for item in value for entry in _entries(item)]
    return [value]


def _labels(point: Point) -> dict[str, str]:
    return {name: str(value) for name, value in point.items()}


def _count(points: Sequence[Point]) -> str:
    if not points:
        raise ValueError("points is empty, so the check could not fail")
    return "1 point" if len(points) == 1 else f"{len(points)} points"
