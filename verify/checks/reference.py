"""Checks against values that are computed another way."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any

import mpmath as mp
import sympy as sp

from derivata.derivations.formula import Formula
from derivata.verify.checks.points import (
    Implied,
    Point,
    arguments,
    as_mpf,
    entries,
    formula_at,
    labels,
    predicted,
)
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Method, Witness
from derivata.verify.language.statement import Relation

DIGITS = 50
_GUARD_DIGITS = 10
_CASE_DIGITS = 30  # The precision at which a list of cases is computed.
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Case:
    """One comparison. Sides are equal if they differ by at most `error`, which is the method's."""

    point: Point
    left: Any
    relation: Relation
    right: Any
    error: Any = 0

    def holds(self) -> bool:
        if self.relation == "==":
            return bool(abs(self.left - self.right) <= self.error)
        return bool(_ORDERINGS[self.relation](self.left, self.right))

    @property
    def is_finite(self) -> bool:
        return all(mp.isfinite(complex(side)) for side in (self.left, self.right))

    @property
    def is_exact(self) -> bool:
        return not self.error and isinstance(self.left, Rational) and isinstance(self.right, Rational)


@dataclass(frozen=True)
class Reference:
    """Compare the formula, or what it `implied`, with `compute(**point)` at each of `points`.

    `compute` reaches the value another way at mpmath's current precision, and gets integers as ints, the
    rest as mpf. It runs at two precisions, and counts only where the two agree. The quick profile takes the
    first two points. With `digits=None` it is exact, and gets Fractions.

    Without `points`, `compute(expr)` yields the comparisons themselves, each a `Case`.
    """

    what: str
    compute: Callable[..., Any]
    points: Sequence[Point] | None = None
    digits: int | None = DIGITS
    part: str = ""
    given: Formula | None = None
    implied: Implied | None = None

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        formula, digits = self.given or formula, None if self.points is None else self.digits
        with mp.workdps(digits + 2 * _GUARD_DIGITS if digits else _CASE_DIGITS):
            if self.points is None:
                cases = list(self.compute(formula.expr))
                count, extent = len(cases), _extent(cases)
            elif digits:
                points = context.size(self.points[:2], self.points, self.points)
                cases = [case for point in points for case in self._rounded(formula, point, digits)]
                count = len(points)
                extent = f"{digits} digits at {_counted(count, 'point')}, at two precisions"
            else:
                cases = [case for point in self.points for case in self._exact(formula, point)]
                count, extent = len(self.points), f"exact at {_counted(len(self.points), 'point')}"
            if not cases:
                raise ValueError("there is nothing to compare, so the check could not fail")
            # A value that is not finite shows nothing, and must not hide a case that does.
            failures = (case for case in cases if not case.holds())
            broken = min(failures, key=lambda case: not case.is_finite, default=None)
        method: Method = "exhaustive" if all(case.is_exact for case in cases) else "precision"
        detail = f"{self.what}: {extent}"
        strength: dict[str, float] = {"points": count, **({"digits": digits} if digits else {})}
        if broken is None:
            yield Evidence(method, "agrees", detail, strength=strength, part=self.part)
        elif not broken.is_finite:
            yield Evidence(method, "failed", f"{self.what}: a value is not finite", part=self.part)
        else:
            witness = Witness(labels(broken.point), _shown(broken.left), _shown(broken.right))
            yield Evidence(method, "disagrees", detail, False, witness, strength, self.part)

    def _rounded(self, formula: Formula, point: Point, digits: int) -> Iterator[Case]:
        def equal(one: Any, other: Any) -> Case:
            one, other = mp.mpmathify(one), mp.mpmathify(other)
            return Case(point, one, "==", other, mp.mpf(10) ** -digits * max(abs(one), abs(other)))

        coarse, fine = (_computed(self.compute, point, digits + n * _GUARD_DIGITS) for n in (1, 2))
        claimed = predicted(formula, self.implied, point, digits + 2 * _GUARD_DIGITS)
        for rough, value, number in zip(coarse, fine, claimed, strict=True):
            if not equal(rough, value).holds():
                raise ArithmeticError(f"{self.what} differs between two precisions at {labels(point)}")
            yield equal(value, number)

    def _exact(self, formula: Formula, point: Point) -> Iterator[Case]:
        computed = entries(self.compute(**arguments(point, lambda value: Fraction(value.p, value.q))))
        for value, claimed in zip(computed, entries(formula_at(formula, point)), strict=True):
            yield Case(point, sp.Rational(value), "==", claimed)


def Exact(what: str, compute: Callable[..., Any], points: Sequence[Point], part: str = "") -> Reference:
    """Compare the formula with `compute(**point)` in rational arithmetic, as from a full enumeration."""
    return Reference(what, compute, points, None, part)


_references: dict[tuple[Callable[..., Any], str, int], list[Any]] = {}


def _computed(compute: Callable[..., Any], point: Point, digits: int) -> list[Any]:
    """Reference values are kept, since the printed form, the corrected one and mutants all need them."""
    key = (compute, repr(point), digits)
    if key not in _references:
        with mp.workdps(digits):
            _references[key] = entries(compute(**arguments(point, as_mpf)))
    return _references[key]


def _extent(cases: Sequence[Case]) -> str:
    error = float(max((case.error for case in cases), default=0))
    return _counted(len(cases), "comparison") + (f" to within {error:.0e}" if error else "")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _shown(value: Any) -> str:
    if isinstance(value, Rational):
        return str(value)
    return mp.nstr(value, 20) if isinstance(value, mp.mpf | mp.mpc) else f"{float(value):.15g}"
