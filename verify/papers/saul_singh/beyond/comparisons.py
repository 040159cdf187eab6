"""Kinds of check for predictions that a solver makes, where no closed form exists."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy as sp

from derivata.derivations.formula import Formula
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.statistics import Estimate, Trial, extrapolate, weigh
from derivata.verify.papers.saul_singh.comparisons import Case


@dataclass(frozen=True)
class Trials:
    """Weigh every prediction that `trials(expr, context)` sets beside a simulation."""

    what: str
    trials: Callable[[sp.Expr, Context], Iterable[Trial]]
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        yield replace(
            weigh(list(self.trials(formula.expr, context)), context.level, self.what), part=self.part
        )


def tends_to(
    point: Mapping[str, object], limit: float, sizes: Sequence[float], values: Sequence[float]
) -> Case:
    """Exact values, extrapolated in 1 / size, must reach `limit` to within the last order's contribution."""
    exact = [Estimate(value, 0, 1, 1) for value in values]
    full, shorter = extrapolate(sizes, exact).value, extrapolate(sizes[1:], exact[1:]).value
    return Case(point, full, "==", limit, abs(full - shorter))
