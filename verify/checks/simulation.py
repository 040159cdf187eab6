"""Checks against the thing itself, sampled."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from derivata.derivations.formula import Formula
from derivata.verify.checks.points import Implied, Point, arguments, entries, labels, predicted
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.statistics import POWER, Estimate, Trial, student_quantile, weigh

_DIGITS = 30


@dataclass(frozen=True)
class Between:
    """The claim that a simulated quantity lies in an interval, as an error does within a tolerance.

    To be compatible with the interval is not enough, since a noisy estimate is compatible with any.
    """

    point: Point
    estimate: Estimate
    low: float = -math.inf
    high: float = math.inf

    def trial(self) -> Trial:
        """It is refuted if even the interval's nearest point is."""
        return Trial(self.point, min(max(self.estimate.value, self.low), self.high), self.estimate)

    def is_confirmed(self) -> bool:
        """Whether the estimate lies so far inside that a quantity outside would pass once in a hundred."""
        found = self.estimate
        reach = student_quantile(found.freedom, POWER) * found.error + found.bias
        return self.low <= found.value - reach and found.value + reach <= self.high


@dataclass(frozen=True)
class Simulation:
    """Test the formula, or what it `implied`, against `estimate(context, **point)` at each of `points`.

    `estimate` simulates the quantity itself. It gets integers as ints, the rest as floats, and gives one
    Estimate for each entry.

    Without `points`, `estimate(context)` yields the comparisons themselves, each a `Trial` or a `Between`.
    """

    what: str
    estimate: Callable[..., Any]
    points: Sequence[Point] | None = None
    part: str = ""
    given: Formula | None = None
    implied: Implied | None = None

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        found = list(self._comparisons(self.given or formula, context))
        quoted = f" ({found[0].estimate})" if len(found) == 1 and self.points is None else ""
        trials = [each.trial() if isinstance(each, Between) else each for each in found]
        evidence = replace(weigh(trials, context.level, self.what + quoted), part=self.part)
        intervals = [each for each in found if isinstance(each, Between)]
        yield _confirmed(evidence, intervals, context) if intervals else evidence

    def _comparisons(self, formula: Formula, context: Context) -> Iterator[Trial | Between]:
        if self.points is None:
            yield from self.estimate(context)
            return
        for point in self.points:
            estimates = entries(self.estimate(context, **arguments(point, float)))
            claimed = predicted(formula, self.implied, point, _DIGITS)
            for estimate, number in zip(estimates, claimed, strict=True):
                yield Trial(labels(point), float(number), estimate)


def _confirmed(evidence: Evidence, intervals: Sequence[Between], context: Context) -> Evidence:
    """The quick profile only looks for a contradiction, and says so."""
    if evidence.outcome != "agrees":
        return evidence
    loose = next((each for each in intervals if not each.is_confirmed()), None)
    if loose is None:
        return replace(evidence, detail=f"{evidence.detail}, and confirm the range at {POWER:.0%} confidence")
    detail = (
        f"{evidence.detail}; they are too few to confirm the range from {loose.low:g} to {loose.high:g}, "
        f"since they give {loose.estimate} at {labels(loose.point)}"
    )
    return replace(evidence, outcome="agrees" if context.profile == "quick" else "failed", detail=detail)
