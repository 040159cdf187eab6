"""Means and variances with their standard errors, from samples that are seen once and not kept."""

from dataclasses import dataclass

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.validation import Floats


@dataclass(frozen=True)
class Moments:
    """Each entry's sample mean and unbiased sample variance, and the standard errors of both."""

    mean: Floats
    var: Floats
    mean_se: Floats
    var_se: Floats
    samples: int


@kernel
def _absorb(batch: Floats, seen: int, mean: Floats, second: Floats, third: Floats, fourth: Floats) -> None:
    """Welford's update of sums of powers about the mean, to fourth order."""
    for i in range(len(batch)):
        n = float(seen + i + 1)
        for j in range(len(mean)):
            step = (batch[i, j] - mean[j]) / n
            added = step * step * n * (n - 1)
            mean[j] += step
            fourth[j] += step * (step * (added * (n * n - 3 * n + 3) + 6 * second[j]) - 4 * third[j])
            third[j] += step * (added * (n - 2) - 3 * second[j])
            second[j] += added


class RunningMoments:
    """Takes samples one by one, so the result does not depend on how they were batched."""

    def __init__(self, shape: tuple[int, ...]):
        self._sums = np.zeros((4, *shape))
        self._seen = 0

    def add(self, batch: Floats) -> None:
        """Take in the samples along the first axis."""
        _absorb(batch.reshape(len(batch), -1), self._seen, *self._sums.reshape(4, -1))
        self._seen += len(batch)

    def result(self) -> Moments:
        """Var(mean) = s^2 / n and Var(s^2) = (m_4 - s^4 (n - 3) / (n - 1)) / n, for n >= 2."""
        n = self._seen
        mean, second, _, fourth = self._sums
        var = second / (n - 1)
        var_of_var = np.maximum(fourth / n - var**2 * ((n - 3) / (n - 1)), 0) / n
        return Moments(mean.copy(), var, np.sqrt(var / n), np.sqrt(var_of_var), n)
