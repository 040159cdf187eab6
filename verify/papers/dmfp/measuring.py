"""What this paper's topics share: sizes of simulations, and checks for claims that have no formula."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from derivata.derivations.domain import Domains
from derivata.derivations.formula import Formula
from derivata.numerics.dmfp_evidence import ensembles
from derivata.numerics.dmfp_evidence.ensembles import PairStatistics
from derivata.verify.checks import Holds
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.judge.statement import Statement
from derivata.verify.judge.statistics import Estimate, Trial, extrapolate, weigh


class Sample(NamedTuple):
    """The rows of a simulation, one for each chunk, and the number of draws behind them."""

    rows: np.ndarray
    size: int

    def estimate(self, statistic: Callable[[np.ndarray], Any] = float, bias: float = 0.0) -> Estimate:
        return Estimate.from_chunks(self.rows, self.size, lambda row: float(statistic(row)), bias)

    def mean_and_variance(self) -> tuple[Estimate, Estimate]:
        """For rows that start with the first two raw moments."""
        return self.estimate(lambda row: row[0]), self.estimate(lambda row: row[1] - row[0] ** 2)


def sample_scalars(context: Context, chunk: Callable[..., Any], **parameters: Any) -> Sample:
    """Run a chunk function that takes a number of `draws`: over ten million in the standard profile."""
    chunks, draws = context.size((32, 8_000), (128, 80_000), (2_048, 80_000))
    return Sample(context.simulate(chunk, chunks, draws=draws, **parameters), chunks * draws)


def sample_mdps(context: Context, chunk: Callable[..., Any], mdps: int, **parameters: Any) -> Sample:
    """Run a chunk function that solves `mdps` MDPs. The size counts their Q-values."""
    chunks = context.size(32, 64, 256)
    rows = context.simulate(chunk, chunks, mdps=mdps, **parameters)
    return Sample(rows, chunks * mdps * parameters["states"] * parameters["actions"])


# Numbers of states, each with the number of MDPs to a chunk.
Ladder = Mapping[int, int]


def at_infinite_size(
    context: Context, ladder: Ladder, statistic: Callable[[PairStatistics], float], **parameters: Any
) -> Estimate:
    """A statistic of solved MDPs, extrapolated along a polynomial in 1/N.

    Sizes that lie far apart add little noise to that of the largest.
    """
    samples = (
        sample_mdps(context, ensembles.pair_statistics, mdps, states=n, **parameters)
        for n, mdps in ladder.items()
    )
    return extrapolate(list(ladder), [estimate_pairs(sample, statistic) for sample in samples])


def estimate_pairs(sample: Sample, statistic: Callable[[PairStatistics], float]) -> Estimate:
    return sample.estimate(lambda row: statistic(PairStatistics(*row)))


def between(point: Mapping[str, object], estimate: Estimate, low: float = -inf, high: float = inf) -> Trial:
    """The trial of a claim that the quantity lies in an interval: it predicts the nearest point of that."""
    return Trial(point, min(max(estimate.value, low), high), estimate)


def equal_within(derive: Callable[[], sp.Expr], box: Domains) -> Holds:
    """Like `Equals`, on a box where the symbols are consistent with each other, so that a witness is real."""
    return Holds(lambda expression: Statement(derive(), "==", expression, box))


@dataclass(frozen=True)
class Tested:
    """Weigh simulated trials. A lone trial's estimate is quoted in the evidence."""

    what: str
    trials: Callable[[Context], Iterable[Trial]]
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        trials = list(self.trials(context))
        what = f"{self.what} ({trials[0].estimate})" if len(trials) == 1 else self.what
        yield replace(weigh(trials, context.level, what), part=self.part)


class Bound(NamedTuple):
    """A computed value, and the interval in which a claim puts it."""

    point: Mapping[str, object]
    value: float
    low: float = -inf
    high: float = inf


@dataclass(frozen=True)
class Bounded:
    """Check deterministic values against their intervals."""

    what: str
    bounds: Callable[[], Iterable[Bound]]
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        bounds: Sequence[Bound] = list(self.bounds())
        detail = f"{self.what}: {len(bounds)} cases"
        strength: dict[str, float] = {"points": len(bounds)}
        broken = next((bound for bound in bounds if not bound.low <= bound.value <= bound.high), None)
        if broken is None:
            yield Evidence("precision", "agrees", detail, strength=strength, part=self.part)
            return
        point = {name: str(value) for name, value in broken.point.items()}
        witness = Witness(point, f"{broken.value:.10g}", f"[{broken.low:.10g}, {broken.high:.10g}]")
        yield Evidence("precision", "disagrees", detail, False, witness, strength, self.part)
