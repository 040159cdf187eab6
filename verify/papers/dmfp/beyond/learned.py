"""MDPs sampled from learned posteriors, which the claims on the mean field and their figures share."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from derivata.numerics.evidence.dmfp.beyond import learning
from derivata.numerics.validation import Floats
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.sampling import Sample

MILD, RANDOM, RIVER = learning.SETTINGS

_CHUNKS = 64
# It takes more MDPs to place an error inside its limits where it is near them, or has a long tail.
_EFFORT = {(RANDOM, 0): 2, (RANDOM, 1): 2, (learning.LAKE, 30): 3, (learning.LAKE, 300): 2}


def solved(context: Context, setting: str, visits: int) -> Sample:
    """The raw moments of every optimal Q-value: each row has the shape (2, N A)."""
    mdps = context.size(24, 80, 1000) * _EFFORT.get((setting, visits), 4 if setting == RIVER else 1)
    rows = context.simulate(learning.solved_moments, _CHUNKS, mdps=mdps, setting=setting, visits=visits)
    return Sample(rows, _CHUNKS * mdps)


def at_chosen_pair(
    sample: Sample, errors: Callable[[Floats], Floats], choose: Callable[[Floats], Any]
) -> Estimate:
    """The error at the pair that `choose` picks from the errors of all, or its mean if it picks several.

    The worst of noisy values is biased, so each half of the sample measures the pair that the other picks.
    """

    def measure(picking: Floats, measuring: Floats) -> Estimate:
        pair = choose(errors(picking.mean(axis=0)))
        return Sample(measuring, sample.size // 2).estimate(lambda moments: errors(moments)[pair].mean())

    first, second = np.split(sample.rows, 2)
    one, other = measure(first, second), measure(second, first)
    error = math.hypot(one.error, other.error) / 2
    return Estimate((one.value + other.value) / 2, error, sample.size, one.freedom + other.freedom)
