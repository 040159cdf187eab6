"""The running record of a search: which points held, which had no value, and the first that failed."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import sympy as sp

from derivata.verify.judge.asymptotics.statements import with_operators
from derivata.verify.judge.ball_constant import BallConstant
from derivata.verify.judge.enclose import Enclosure, Unsupported
from derivata.verify.judge.enclose.values import UNKNOWN
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.search.comparison import FEWEST_DIGITS, Finding, certify, compare
from derivata.verify.judge.search.feasible.region import Region
from derivata.verify.judge.search.hypotheses import satisfies
from derivata.verify.judge.search.points import Point, describe, height
from derivata.verify.judge.search.singularities import is_removable, nudged
from derivata.verify.judge.search.ties import TieBreaker
from derivata.verify.judge.work import SECOND, Budget, spend, spent
from derivata.verify.language.statement import Statement

_MOST_CRUDE = 3  # Points at which crude bounds are sought when no precise value is found.
_PROPOSAL = 300  # The work of making up a point.


class Survey:
    """Tries points one after another, and sums up what they show."""

    def __init__(self, statement: Statement, bits: int, digits: float, units: float, seed: int = 0) -> None:
        """Each point starts at `bits`, aims at `digits` digits of agreement, and may cost `units`."""
        try:
            statement = with_operators(statement)
        except Unsupported:
            statement = replace(statement, left=BallConstant(UNKNOWN), right=sp.S.Zero)
        self.statement = statement
        self.bits, self.digits, self.units = bits, digits, units
        self.region = Region(statement.domains, statement.hypotheses, seed)
        self.failure: Finding | None = None
        self.held: list[Finding] = []
        self.unknown: list[Finding] = []
        self.excused: list[Finding] = []  # A side is undefined here, but not nearby.
        self.gaps: list[Finding] = []  # A side is undefined here and may be so nearby.
        self.doubts: list[Finding] = []  # The claim may well fail here, but that could not be shown.
        self.grazes: list[Point] = []  # The slack of a strict inequality seems to touch zero near here.
        self._dearest = 0.0
        self._has_operators = sp.Tuple(statement.left, statement.right).has(sp.Integral, sp.Sum, sp.Product)
        self.most_digits = 0.0
        self._seen: set[frozenset] = set()

    @cached_property
    def ties(self) -> TieBreaker:
        return TieBreaker(self.statement)

    def sweep(self, points: Iterable[Point], units: float) -> bool:
        """Try points until one fails or the work is spent. Returns whether all were tried."""
        with Budget(units):
            for point in points:
                if self.failure:
                    break
                self.visit(point)
            return self.failure is None
        return False

    def glance(self, points: Iterable[Point], units: float) -> None:
        """Try dear points at a low precision, and record only a failure."""
        stop = spent() + units
        with Budget(5 * units):
            for point in points:
                if self.failure or spent() > stop:
                    break
                if satisfies(self.statement.hypotheses, point):
                    found = compare(self.statement, point, 64, FEWEST_DIGITS, units)
                    self.failure = found if found.status == "fails" else None

    def look(self, point: Point) -> Finding:
        """Compare the sides at a point without recording it."""
        if satisfies(self.statement.hypotheses, point):
            return self._compare(point)
        outside = Unsupported("the point is not known to satisfy the hypotheses")
        return Finding(point, "unknown", outside, outside, note=str(outside))

    def _compare(self, point: Point) -> Finding:
        # Once the usual cost is known, no single awkward point may use up the work of the others.
        units = min(self.units, SECOND // 20 + 8 * self._dearest) if len(self.held) >= 4 else self.units
        started = spent()
        found = compare(self.statement, point, self.bits, self.digits, units)
        if len(self.held) < 4 and found.status != "unknown":
            self._dearest = max(self._dearest, spent() - started)
        return found

    def revisit(self, units: float) -> None:
        """Give unresolved points, which may only have had the end of a sweep's work, their full share."""
        stop = spent() + units
        for found in [each for each in self.unknown if is_tame(each.point)] if self.held else ():
            if self.failure or self.doubts or spent() > stop or not self.obstacle():
                return
            again = compare(self.statement, found.point, self.bits, self.digits, self.units)
            if again.status == "unknown":
                return
            self.unknown = [each for each in self.unknown if each is not found]
            self._record(again)

    def graze(self, point: Point) -> None:
        """Note a minimum of the slack that cannot be told from zero."""
        if self.statement.relation in ("<", ">"):
            self.grazes.append(point)

    def forget_slight_doubts(self) -> None:
        """A proof outweighs a slack too small to see, and an unconfirmed gap at an extreme point."""
        self.grazes.clear()
        self.doubts = [found for found in self.doubts if found.status != "tied" and is_tame(found.point)]

    def visit(self, proposed: Point) -> None:
        """Record the comparison at a point or, if it breaks the hypotheses, at some near it that do not."""
        spend(_PROPOSAL)
        if frozenset(proposed.items()) in self._seen:
            return
        for point in self.region.points_near(proposed):
            key = frozenset(point.items())
            if key not in self._seen and not self.failure:
                self._record(self._compare(point))
                self._seen.add(key)

    def deepen(self, found: Finding, digits: float, units: float) -> None:
        """Press a point that held for more digits, and then for any difference too small for those."""
        if self.failure or found.digits == math.inf:
            return
        deeper = compare(self.statement, found.point, 2 * found.bits, digits, units)
        deeper = self.ties.residual(deeper if deeper.status != "unknown" else found)
        if deeper.status == "fails":
            self.failure = deeper
        elif deeper.status == "disputed":
            self.doubts.append(deeper)
        elif deeper.digits < math.inf:
            self.most_digits = max(self.most_digits, deeper.digits)

    def _record(self, found: Finding) -> None:
        if found.status == "unknown" and len(self.unknown) < _MOST_CRUDE and self._has_operators:
            found = certify(self.statement, found, self.units / 3)
        if found.status == "tied" or (found.status == "unknown" and found.gap is not None):
            found = self.ties.settle(found)
        if found.status == "undefined":
            found = self._examine(found)
        if found.status == "fails" and not found.rigorous:
            found = certify(self.statement, found, self.units)
        if found.status == "fails":
            self.failure = found
        elif found.status == "tied" and self.statement.relation in ("<", ">"):
            tie = replace(found, note="the sides of a strict inequality cannot be told apart")
            (self.doubts if is_tame(found.point) else self.unknown).append(tie)
        elif found.status == "disputed":
            self.doubts.append(found)
        elif found.status in ("holds", "tied"):
            self.held.append(found)
        elif found.status == "unknown":
            self.unknown.append(found)

    def _examine(self, found: Finding) -> Finding:
        """Excuse a singularity that is isolated or removable. Elsewhere a value against none is a failure."""
        domains = self.statement.domains
        continuous = [symbol for symbol in found.point if domains[symbol].kind != "integer"]
        if continuous:
            nearby = self._beside(found.point, continuous)
            if nearby is not None and nearby.status == "fails":
                return nearby
            if nearby is None or nearby.status != "undefined":
                unknown = nearby is not None and nearby.status == "unknown" and is_tame(found.point)
                (self.gaps if unknown else self.excused).append(found)
                return found
        removable = None
        if any(isinstance(side, Enclosure) for side in (found.left, found.right)):
            removable = len(continuous) < len(found.point) and is_removable(self.statement, found)
        if removable is False:
            return replace(found, status="fails")
        (self.excused if removable else self.gaps).append(found)
        return found

    def _beside(self, point: Point, symbols: list[sp.Symbol]) -> Finding | None:
        """The comparison at a point close by, unless the hypotheses allow none."""
        for way in (1, -1):
            moved = self.region.restored(nudged(point, symbols, self.statement.domains, way))
            if moved is not None and not (self.region.has_equations and moved == point):
                return self._compare(moved)
        return None

    def is_whole(self) -> bool:
        """Whether the sides seem to have values all over the domain, as a proof requires."""
        return not self.gaps and 4 * sum(is_tame(found.point) for found in self.unknown) <= len(self.held)

    def obstacle(self) -> str:
        """Why the points tried fall short of support, or "" if they do not."""
        if self.doubts:
            return f"{self.doubts[0].note}{_place(self.doubts[0].point)}"
        if self.grazes:
            return f"the slack of the strict inequality seems to reach zero{_place(self.grazes[0])}"
        tame = [found for found in self.unknown + self.gaps if is_tame(found.point)]
        if self.held and len(tame) <= 2 * len(self.held) and (len(self.held) >= 3 or not tame):
            return ""
        troubles = tame + self.unknown + self.gaps + self.excused
        if not troubles:
            if self.statement.hypotheses and not self._seen:
                return "no point that satisfies the hypotheses was found"
            return "no point could be evaluated with the work allowed"
        return f"the sides could not be compared{_place(troubles[0].point)}: {troubles[0].note}"

    def summary(self) -> Evidence:
        """The evidence of a search that found no failure."""
        if reason := self.obstacle():
            return Evidence("precision", "failed" if self.doubts else "inconclusive", reason)
        count = len(self.held)
        places = f" at {count} point{'s' * (count > 1)}" if self.held[0].point else ""
        places += f" that satisf{'y' if count > 1 else 'ies'} the hypotheses" * bool(
            places and self.statement.hypotheses
        )
        strength: dict[str, float] = {"points": count}
        inexact = sorted(found.digits for found in self.held if found.digits < math.inf)
        if self.statement.relation != "==":
            detail = f"the inequality holds{places}"
            detail += f", at {len(inexact)} with equality to {int(inexact[0])} digits" if inexact else ""
        elif inexact:
            strength["digits"] = int(inexact[0])
            detail = f"the sides agree to {int(inexact[0])} digits{' or more' * (count > 1)}{places}"
            if self.most_digits > inexact[-1]:
                best = int(self.most_digits)
                detail = (
                    f"{detail}, and to {best} at one" if count > 1 else f"the sides agree to {best} digits"
                )
                strength["digits"] = strength["digits"] if count > 1 else best
        else:
            detail = f"the sides are exactly equal{places}"
        if not all(found.rigorous for found in self.held):
            detail += ", with errors estimated and not bounded"
        if missing := self.excused + self.gaps:
            more = f" and {len(missing) - 1} more" * (len(missing) > 1)
            detail += f"; a side is undefined{_place(missing[0].point)}{more}, which is left out"
        if self.unknown:
            detail += f"; {len(self.unknown)} more could not be resolved"
        return Evidence("precision", "agrees", detail, strength=strength)


def is_tame(point: Point) -> bool:
    """Whether no coordinate is so large, small or long that it alone would explain a failure to compute."""
    return height(point) <= 20


def _place(point: Point) -> str:
    place = ", ".join(f"{name} = {value}" for name, value in describe(point).items())
    return f" at {place}" if place else ""
