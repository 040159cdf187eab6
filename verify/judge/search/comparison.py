"""Compare the two sides of a statement at one point, at whatever precision that takes."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import sympy as sp
from flint import acb, ctx

from derivata.verify.judge.asymptotics.question import Tends
from derivata.verify.judge.asymptotics.values import NoLimit
from derivata.verify.judge.enclose import (
    Divergent,
    Enclosure,
    Undefined,
    Unsupported,
    show,
)
from derivata.verify.judge.enclose.values import error_log2, log2
from derivata.verify.judge.evidence import Grade, Witness
from derivata.verify.judge.search.points import Point, describe, height
from derivata.verify.judge.search.sides import Side, side_at
from derivata.verify.judge.work import SECOND, Budget, remaining, spent
from derivata.verify.language.statement import Statement

# `tied`: the sides of an inequality cannot be told apart. `undefined`: a side certainly has no value.
# `disputed`: it failed at one precision only.
Status = Literal["holds", "fails", "tied", "undefined", "disputed", "unknown"]

FEWEST_DIGITS = 8  # Agreement in fewer says nothing.
_DIGITS_PER_BIT = math.log10(2)
_ESTIMATE_HEIGHT, _DIVERGENCE_HEIGHT = 10**18, 10**5  # Of points at which such findings may refute.
_CRUDE_BITS = 53
_ESTIMATE_MARGIN = 8  # A gap counts only if it is 2**this times an estimated error.


@dataclass(frozen=True)
class Finding:
    """How a statement fared at one point."""

    point: Point
    status: Status
    left: Side
    right: Side
    bits: int = 0
    digits: float = 0.0  # Of agreement; infinite where the sides are exactly equal or strictly ordered.
    note: str = ""
    bounded: bool = False  # Cruder, certified enclosures show the same as these estimates.

    @property
    def rigorous(self) -> bool:
        return self.bounded or all(map(_is_certain, (self.left, self.right)))

    @property
    def grade(self) -> Grade:
        return "certified" if self.rigorous else "estimated"

    @property
    def gap(self) -> acb | None:
        """left - right, where both have values."""
        if not (isinstance(self.left, Enclosure) and isinstance(self.right, Enclosure)):
            return None
        with ctx.workprec(self.bits):
            return acb(self.left.value - self.right.value)

    def witness(self) -> Witness:
        """The sides are shown to enough digits to differ, or else their difference is."""
        gap, digits, note = self.gap, 15, self.note
        if gap is not None and gap.is_finite() and not gap.contains(0):
            shared = (max(log2(self.left.ball), log2(self.right.ball)) - log2(gap)) * _DIGITS_PER_BIT  # type: ignore[union-attr]
            digits = max(digits, int(min(shared, 45)) + 5)
            if shared > 45 and not note:
                note = f"left - right = {show(gap, 6)}"
        left, right = (_text(side, digits) for side in (self.left, self.right))
        return Witness(describe(self.point), left, right, diagnosis=note, values=self.point)


def _is_certain(side: Side) -> bool:
    if isinstance(side, Enclosure):
        return side.rigorous
    return side.certified if isinstance(side, Divergent | NoLimit) else True


def _text(side: Side, digits: int) -> str:
    if isinstance(side, Enclosure):
        return show(side.value, digits)
    if isinstance(side, Divergent):
        return {1: "oo", -1: "-oo", 0: "divergent"}[side.sign]
    return "no limit" if isinstance(side, NoLimit) else "undefined"


def compare(statement: Statement, point: Point, bits: int, digits: float, units: float) -> Finding:
    """Start at `bits` and raise them until the point is settled or the sides agree to `digits` digits.

    Past `units` of work, the best finding so far stands. An estimated failure must recur at a second
    precision.
    """
    too_slow = Unsupported("the evaluation needs too much work")
    best = Finding(point, "unknown", too_slow, too_slow, note=str(too_slow))
    most = max(4096, int(digits / _DIGITS_PER_BIT) + 64)
    # Doubling the precision makes a quadrature several times dearer, but hardly a closed form.
    costly = any(side.has(sp.Integral, sp.Sum, sp.Product) for side in (statement.left, statement.right))
    with Budget(units):
        earlier = None
        while True:
            started = spent()
            found = _weigh(statement, point, bits, earlier)
            if earlier is None or found.status in ("fails", "undefined") or found.digits >= best.digits:
                best = found
            stalled = earlier is not None and 0 < found.digits < earlier.digits + 3
            second_try = costly and earlier is None and found.status == "unknown"
            if found.status == "fails" or found.digits >= digits or bits >= most or stalled:
                break
            if (found.gap is None and not second_try) or 4 * (spent() - started) > remaining():
                break
            earlier, bits = found, min(most, int(bits * (1.85 if costly else 2 if bits >= 4096 else 4)))
    if best.status != "fails" or best.rigorous:
        return best
    if height(point) > _ESTIMATE_HEIGHT:
        return replace(best, status="unknown", note="estimated errors are not trusted at so extreme a point")
    return _confirmed(statement, best, max(4 * units, 2 * SECOND))


def certify(statement: Statement, found: Finding, units: float) -> Finding:
    """Put bounds, however crude, behind a finding of estimates. Bounds that settle the point win."""
    with Budget(units):
        bounded = _weigh(statement, found.point, _CRUDE_BITS, None, certified=True)
        if bounded.status == "fails" and bounded.rigorous:
            sharper = found.status == "fails" and _overlap(found, bounded)
            return replace(found, bounded=True) if sharper else bounded
        if bounded.status == "holds" and bounded.rigorous and bounded.digits == math.inf:
            return bounded
        if bounded.gap is not None and found.status == "fails" and not _overlap(found, bounded):
            return replace(found, status="unknown", note="an estimate lies outside the bounds on its value")
    return found


def _overlap(one: Finding, other: Finding) -> bool:
    return all(
        old.ball.overlaps(new.ball)
        if isinstance(old, Enclosure) and isinstance(new, Enclosure)
        else type(old) is type(new)
        for old, new in ((one.left, other.left), (one.right, other.right))
    )


def _confirmed(statement: Statement, found: Finding, units: float) -> Finding:
    with Budget(units):
        again = _weigh(statement, found.point, found.bits + 16, None)
        if again.status == "fails" and _overlap(found, again):
            return again
        if again.status in ("holds", "tied") and _closes_the_gap(found, again):
            return again
    return replace(
        found, status="disputed", note="a gap between the sides was not confirmed at a second precision"
    )


def _closes_the_gap(coarse: Finding, fine: Finding) -> bool:
    """A true gap does not shrink as the precision grows, so this one was the error of an estimate."""
    before, after = coarse.gap, fine.gap
    return before is not None and after is not None and after.abs_upper() < before.abs_lower()


def _weigh(
    statement: Statement, point: Point, bits: int, earlier: Finding | None, certified: bool = False
) -> Finding:
    left, right = (side_at(side, point, bits, certified) for side in (statement.left, statement.right))
    found = Finding(point, "unknown", left, right, bits)
    gap = found.gap
    if gap is None or not isinstance(left, Enclosure) or not isinstance(right, Enclosure):
        return _without_value(statement, found)
    if not gap.is_finite():
        return replace(found, note="the enclosures stay too wide")
    if statement.relation != "==":
        for name, side in (("left", left), ("right", right)):
            if _clear_of_zero(acb(side.ball.imag), side.rigorous):
                return replace(found, status="fails", note=f"the {name} side is not real")
        gap = acb(gap.real)
    if gap.is_zero():
        if statement.relation in ("<", ">"):
            return replace(found, status="fails", note="the sides are equal, and the inequality is strict")
        return replace(found, status="holds", digits=math.inf)
    if _clear_of_zero(gap, found.rigorous):
        holds = statement.relation != "==" and (gap.real < 0) == (statement.relation[0] == "<")
        return replace(found, status="holds" if holds else "fails", digits=math.inf)
    digits = _agreement(left, right, gap, earlier)
    if digits < FEWEST_DIGITS:
        return replace(found, note="the enclosures stay too wide")
    return replace(found, status="holds" if statement.relation == "==" else "tied", digits=digits)


def _clear_of_zero(gap: acb, rigorous: bool) -> bool:
    return not gap.contains(0) and (rigorous or log2(gap) > error_log2(gap) + _ESTIMATE_MARGIN)


def _agreement(left: Enclosure, right: Enclosure, gap: acb, earlier: Finding | None) -> float:
    """Relative digits. Where both sides may be zero, they are the digits gained since the last precision."""
    sizes = [log2(side.ball.abs_lower()) for side in (left, right) if not side.ball.contains(0)]
    if sizes:
        return (max(sizes) - log2(gap)) * _DIGITS_PER_BIT
    if earlier is None or (before := earlier.gap) is None or not before.is_finite():
        return 0.0
    return earlier.digits + min(log2(before) - log2(gap), 3 * earlier.bits) * _DIGITS_PER_BIT


def _without_value(statement: Statement, found: Finding) -> Finding:
    sides = (found.left, found.right)
    for side in sides:
        if isinstance(side, Unsupported) or (isinstance(side, Enclosure) and not side.ball.is_finite()):
            return replace(
                found, note=str(side) if isinstance(side, Unsupported) else "the enclosures stay too wide"
            )
    name, error = ("left", found.left) if isinstance(found.left, Undefined) else ("right", found.right)
    note = f"on the {name}, {error}"
    undefined = replace(found, status="undefined", note=note)
    if any(isinstance(side, NoLimit) for side in sides):
        absent = next(side for side in sides if isinstance(side, NoLimit))
        valued = any(isinstance(side, Enclosure) or getattr(side, "sign", 0) for side in sides)
        return replace(found, status="fails", note=str(absent)) if valued else undefined
    if not all(isinstance(side, Enclosure | Divergent) for side in sides):
        return undefined
    # What is left are finite values, signed infinities and sums or integrals with no limit at all.
    ranks = [side.sign or None if isinstance(side, Divergent) else 0 for side in sides]
    named = any(side.is_infinite or side.has(Tends) for side in (statement.left, statement.right))
    if 0 not in ranks and not named:
        return undefined
    # An estimate of divergence rests on far samples, which a parameter close to its limit can fool.
    if not found.rigorous and height(found.point) > _DIVERGENCE_HEIGHT:
        return replace(found, note=note)
    if ranks[0] is None or ranks[1] is None:
        return replace(
            found, status="fails" if statement.relation == "==" and 0 in ranks else "unknown", note=note
        )
    if sp.Rel(ranks[0], ranks[1], statement.relation):
        return replace(found, status="holds", digits=math.inf)
    return replace(found, status="fails", note=note)
