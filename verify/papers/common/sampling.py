"""Simulations of a standard size, and the check that weighs predictions against them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from derivata.derivations.formula import Formula
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.statistics import Estimate, Trial, weigh


class Sample(NamedTuple):
    """The rows of a simulation, one for each chunk, and the number of draws behind them."""

    rows: np.ndarray
    size: int

    def estimate(self, statistic: Callable[[np.ndarray], Any] = float, bias: float = 0.0) -> Estimate:
        return Estimate.from_chunks(self.rows, self.size, lambda row: float(statistic(row)), bias)

    def mean_and_variance(self) -> tuple[Estimate, Estimate]:
        return self.estimate(mean), self.estimate(variance)


def mean(row: np.ndarray) -> Any:
    """Of a row that starts with raw moments."""
    return row[0]


def variance(row: np.ndarray) -> Any:
    """Of a row that starts with raw moments."""
    return row[1] - row[0] ** 2


def sample_scalars(context: Context, chunk: Callable[..., Any], **parameters: Any) -> Sample:
    """Run a chunk function that takes a number of `draws`: over ten million in the standard profile."""
    chunks, draws = context.size((32, 8_000), (128, 80_000), (2_048, 80_000))
    return Sample(context.simulate(chunk, chunks, draws=draws, **parameters), chunks * draws)


def scaled(estimate: Estimate, factor: float, offset: float = 0.0) -> Estimate:
    """The estimate of offset + factor * quantity."""
    value, size = offset + factor * estimate.value, abs(factor)
    return replace(estimate, value=value, error=size * estimate.error, bias=size * estimate.bias)


def exponent(estimates: Mapping[int, Estimate]) -> Estimate:
    """The power of the size that leads from the first to the last of independent positive estimates."""
    (few, first), *_, (many, last) = estimates.items()
    span = math.log(many / few)
    error = math.hypot(first.error / first.value, last.error / last.value) / span
    samples, freedom = first.samples + last.samples, min(first.freedom, last.freedom)
    return Estimate(math.log(last.value / first.value) / span, error, samples, freedom)


def between(
    point: Mapping[str, object], estimate: Estimate, low: float = -math.inf, high: float = math.inf
) -> Trial:
    """The trial of a claim that the quantity lies in an interval: it predicts the nearest point of that."""
    return Trial(point, min(max(estimate.value, low), high), estimate)


@dataclass(frozen=True)
class Trials:
    """Weigh every prediction that `trials(context)` sets beside a simulation. A lone estimate is quoted."""

    what: str
    trials: Callable[[Context], Iterable[Trial]]
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        trials = list(self.trials(context))
        what = f"{self.what} ({trials[0].estimate})" if len(trials) == 1 else self.what
        yield replace(weigh(trials, context.level, what), part=self.part)
