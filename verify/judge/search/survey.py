"""The running record of a search: which points held, which had no value, and the first that failed."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import sympy as sp

from derivata.verify.judge.enclose import Enclosure
from derivata.verify.judge.enclose.values import log2
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.search.comparison import FEWEST_DIGITS, Finding, compare, height, side_at
from derivata.verify.judge.search.points import Point, contains, describe
from derivata.verify.judge.search.ties import TieBreaker
from derivata.verify.judge.timer import TimeLimit, check
from derivata.verify.language.statement import Statement


class Survey:
    """Tries points one after another, and sums up what they show."""

    def __init__(self, statement: Statement, bits: int, digits: float, seconds: float) -> None:
        """Each point starts at `bits`, aims at `digits` digits of agreement, and may take `seconds`."""
        self.statement = statement
        self.bits, self.digits, self.seconds = bits, digits, seconds
        self.failure: Finding | None = None
        self.held: list[Finding] = []
        self.unknown: list[Finding] = []
        self.excused: list[Finding] = []  # A side is undefined here, but not nearby.
        self.gaps: list[Finding] = []  # A side is undefined here and may be so nearby.
        self.doubts: list[Finding] = []  # The claim may well fail here, but that could not be shown.
        self.grazes: list[Point] = []  # The slack of a strict inequality seems to touch zero near here.
        self._slowest = 0.0
        self.most_digits = 0.0
        self._seen: set[frozenset] = set()

    @cached_property
    def ties(self) -> TieBreaker:
        return TieBreaker(self.statement)

    def sweep(self, points: Iterable[Point], seconds: float) -> bool:
        """Try points until one fails or the time is up. Returns whether all were tried."""
        with TimeLimit(seconds):
            for point in points:
                if self.failure:
                    break
                self.visit(point)
                check()
            return self.failure is None
        return False

    def glance(self, points: Iterable[Point], seconds: float) -> None:
        """Try dear points at a low precision, and record only a failure."""
        with TimeLimit(5 * seconds):
            stop = time.thread_time() + seconds
            for point in points:
                if self.failure or time.thread_time() > stop:
                    break
                if (found := compare(self.statement, point, 64, FEWEST_DIGITS, seconds)).status == "fails":
                    self.failure = found

    def look(self, point: Point) -> Finding:
        """Compare the sides at a point without recording it."""
        # Once the usual cost is known, no single awkward point may use up the time of the others.
        seconds = min(self.seconds, 0.05 + 8 * self._slowest) if len(self.held) >= 4 else self.seconds
        started = time.thread_time()
        found = compare(self.statement, point, self.bits, self.digits, seconds)
        if len(self.held) < 4 and found.status != "unknown":
            self._slowest = max(self._slowest, time.thread_time() - started)
        return found

    def graze(self, point: Point) -> None:
        """Note a minimum of the slack that cannot be told from zero."""
        if self.statement.relation in ("<", ">"):
            self.grazes.append(point)

    def visit(self, point: Point) -> None:
        key = frozenset(point.items())
        if key not in self._seen:
            self._record(self.look(point))
            self._seen.add(key)

    def deepen(self, found: Finding, digits: float, seconds: float) -> None:
        """Press a point that held for more digits, and then for any difference too small for those."""
        if self.failure or found.digits == math.inf:
            return
        deeper = compare(self.statement, found.point, 2 * found.bits, digits, seconds)
        deeper = self.ties.residual(deeper if deeper.status != "unknown" else found)
        if deeper.status == "fails":
            self.failure = deeper
        elif deeper.status == "disputed":
            self.doubts.append(deeper)
        elif deeper.digits < math.inf:
            self.most_digits = max(self.most_digits, deeper.digits)

    def _record(self, found: Finding) -> None:
        if found.status == "tied" or (found.status == "unknown" and found.gap is not None):
            found = self.ties.settle(found)
        if found.status == "undefined":
            found = self._examine(found)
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
            nearby = self.look(self._nudged(found.point, continuous))
            if nearby.status == "fails":
                return nearby
            if nearby.status != "undefined":
                (self.gaps if nearby.status == "unknown" and is_tame(found.point) else self.excused).append(
                    found
                )
                return found
        valued = [side for side in (found.left, found.right) if isinstance(side, Enclosure)]
        if not valued:
            self.gaps.append(found)
            return found
        if len(continuous) < len(found.point):
            expr = self.statement.right if valued[0] is found.left else self.statement.left
            limit = side_at(expr, self._nudged(found.point, list(found.point)), self.bits)
            if not isinstance(limit, Enclosure) or not limit.ball.is_finite():
                self.gaps.append(found)
                return found
            bounded = log2(limit.ball) < max(log2(valued[0].ball), 0) + 20
            close = log2(limit.ball - valued[0].ball) < max(log2(valued[0].ball), 0) - 20
            if close or (bounded and self.statement.relation != "=="):
                self.excused.append(found)
                return found
        return replace(found, status="fails")

    def _nudged(self, point: Point, symbols: list[sp.Symbol]) -> Point:
        """A point close by, off any line or diagonal through this one."""
        moved = dict(point)
        for place, symbol in enumerate(symbols):
            domain, step = self.statement.domains[symbol], sp.Rational(7 + 4 * place**2, 10**13)
            if domain.kind == "complex":
                step *= 1 + sp.I / (2 + place)
            options = [point[symbol] + step, point[symbol] - step]
            moved[symbol] = next(
                (x for x in options if domain.kind == "integer" or contains(domain, x)), point[symbol]
            )
        return moved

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
            return "no point could be evaluated in the time allowed"
        return f"the sides could not be compared{_place(troubles[0].point)}: {troubles[0].note}"

    def summary(self) -> Evidence:
        """The evidence of a search that found no failure."""
        if reason := self.obstacle():
            return Evidence("precision", "failed" if self.doubts else "inconclusive", reason)
        count = len(self.held)
        places = f" at {count} point{'s' * (count > 1)}" if self.held[0].point else ""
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
