"""Simulations of a standard size, and the arithmetic of their estimates."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate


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
    chunks, draws = context.size((32, 8_000), (320, 44_000), (2_048, 80_000))
    return Sample(context.simulate(chunk, chunks, draws=draws, **parameters), chunks * draws)


def allot(samples: int, sizes: Sequence[int]) -> dict[int, int]:
    """Share out samples by each size's weight in `extrapolate`, which is best where all are equally noisy."""
    weights = np.abs(np.linalg.inv(np.vander(1 / np.array(sizes), increasing=True))[0])
    return {size: round(samples * share) for size, share in zip(sizes, weights / weights.sum(), strict=True)}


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
