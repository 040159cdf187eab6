"""Statistics of whole sampled MDPs, and their limits at infinite size."""

from collections.abc import Callable, Mapping
from typing import Any

from derivata.numerics.evidence.dmfp import ensembles
from derivata.numerics.evidence.dmfp.ensembles import PairStatistics
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, extrapolate
from derivata.verify.papers.common.sampling import Sample


def sample_mdps(context: Context, chunk: Callable[..., Any], mdps: int, **parameters: Any) -> Sample:
    """Run a chunk function that solves `mdps` MDPs. The size counts their Q-values."""
    chunks = context.size(32, 80, 256)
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
