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
_EFFORT = {MILD: 1, RANDOM: 2, RIVER: 8, learning.LAKE: 4}
_EFFORT_AT = {(RANDOM, 0): 4, (RANDOM, 1): 4, (learning.LAKE, 30): 7}


def solved(context: Context, setting: str, visits: int) -> Sample:
    """The raw moments of every optimal Q-value: each row has the shape (2, N A)."""
    mdps = context.size(12, 32, 500) * _EFFORT_AT.get((setting, visits), _EFFORT[setting])
    rows = context.simulate(learning.solved_moments, _CHUNKS, mdps=mdps, setting=setting, visits=visits)
    return Sample(rows, _CHUNKS * mdps)


def at_chosen_pairs(
    sample: Sample, errors: Callable[[Floats], Floats], choose: Callable[[Floats], Any], size: bool = False
) -> Estimate:
    """The mean error at the pairs that `choose` picks from the errors of all, or with `size` its mean size.

    The worst of noisy values is biased, and so is the size of one. So each half of the sample measures the
    pairs that the other picks, with the signs that it found.
    """

    def measure(picking: Floats, measuring: Floats) -> Estimate:
        found = errors(picking.mean(axis=0))
        pairs = choose(found)
        signs = np.sign(found[pairs]) if size else 1
        return Sample(measuring, sample.size // 2).estimate(lambda row: np.mean(signs * errors(row)[pairs]))

    first, second = np.split(sample.rows, 2)
    one, other = measure(first, second), measure(second, first)
    error = math.hypot(one.error, other.error) / 2
    return Estimate((one.value + other.value) / 2, error, sample.size, one.freedom + other.freedom)
