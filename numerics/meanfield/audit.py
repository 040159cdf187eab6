"""Set the closure's answer against MDPs sampled from the same posterior.

No bound on the closure's error is known, and it cannot tell its own failures, so it is tested. The test
starts small and doubles while the answer looks wrong but chance could explain that.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from derivata.numerics.posterior.batches import Ensemble
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.moments import Moments, RunningMoments
from derivata.numerics.validation import Floats

# The accuracy that is promised: the median error of a mean in sd, and the median and worst error of an sd.
MEAN_LIMIT, SD_LIMIT, WORST_SD_LIMIT = 0.15, 0.08, 0.25

_FIRST_VALUES = 500_000  # Q-values in the first round, which keeps it cheap beside sampling a large MDP.
_FEWEST, _MOST = 48, 4096  # MDPs.
_KEPT_PAIRS, _RESAMPLES = 256, 24  # For the standard errors of the medians.
_SURE = 3.0  # Standard errors past a limit at which there is no need to sample further.
_SEED = 2**63  # Not one that a user's own comparison is likely to take.


@dataclass(frozen=True)
class Audit:
    """The closure's errors against `samples` MDPs. Chance is taken out of the first and the last."""

    samples: int
    mean_error: float  # The median over pairs of its size, in standard deviations.
    sd_ratio: float  # The median over pairs of closure over sampled.
    worst_sd_ratio: float

    @property
    def passed(self) -> bool:
        """Whether all three are within their limits."""
        errors = self.mean_error, abs(self.sd_ratio - 1), abs(self.worst_sd_ratio - 1)
        return bool(np.less_equal(errors, (MEAN_LIMIT, SD_LIMIT, WORST_SD_LIMIT)).all())

    def __str__(self) -> str:
        return (
            f"against {self.samples:,} sampled MDPs, its means are off by {self.mean_error:.2f} sd and its "
            f"sd is {self.sd_ratio:.2f} of theirs, in the median, and {self.worst_sd_ratio:.2f} at worst"
        )


def audit(
    posterior: Posterior,
    mean: Floats,
    var: Floats,
    policy: ArrayLike | None,
    unit: float,
    samples: int | None,
) -> Audit:
    """Test these moments, each (N, A), on at least `samples` MDPs. `unit` is the size of the rewards."""
    real = posterior.available & ~posterior.terminal[:, None]
    if not real.any():
        return Audit(0, 0.0, 1.0, 1.0)
    # Where nothing varies, the sampler's own tolerance must not look like an error.
    tol = max(1e-3 * math.sqrt(var[real].min()), 1e-9 * unit / (1 - posterior.discount))
    ensemble = Ensemble(posterior, _SEED, tol, policy=policy)
    mean, var, least = mean[real] / unit, var[real] / unit**2, (30 * tol / unit) ** 2
    running, kept = RunningMoments(mean.shape), []
    some = np.random.default_rng(0).permutation(len(mean))[:_KEPT_PAIRS]

    def take(batch: Floats) -> None:
        q = np.ascontiguousarray(batch[:, 0, real]) / unit
        running.add(q)
        kept.append(q[:, some])

    done, wanted = 0, samples or min(max(_FIRST_VALUES // real.size, _FEWEST), _MOST)
    while True:
        ensemble.run(wanted - done, None, take=take, start=done)
        found = _compare(mean, var + least, running.result(), least)
        if found.passed or wanted >= _MOST:
            return found
        errors = _standard_errors(mean[some], var[some] + least, np.concatenate(kept), least)
        excess = np.array([found.mean_error - MEAN_LIMIT, abs(found.sd_ratio - 1) - SD_LIMIT])
        if wanted >= _MOST // 16 and (excess > _SURE * errors).any():
            return found
        done, wanted = wanted, min(2 * wanted, _MOST)


def _compare(mean: Floats, var: Floats, sampled: Moments, least: float) -> Audit:
    truth, count = sampled.var + least, sampled.samples
    scores = np.abs(mean - sampled.mean) / np.sqrt(truth)
    by_chance = special.ndtri(0.75) ** 2 * np.median(sampled.var / truth) / count
    logs = np.log(var / truth) / 2
    # A short sample of a skewed law understates both a variance and its standard error.
    relative = sampled.var_se / truth / 2
    margin = -special.ndtri(0.01 / len(mean)) * np.maximum(relative, np.median(relative))
    certain = np.sign(logs) * np.maximum(np.abs(logs) - margin * (1 + 16 / math.sqrt(count)), 0)
    ratios = np.exp(certain)
    return Audit(
        count,
        math.sqrt(max(float(np.median(scores)) ** 2 - by_chance, 0)),
        math.exp(np.median(logs)),
        float(ratios[np.abs(ratios - 1).argmax()]),
    )


def _standard_errors(mean: Floats, var: Floats, q: Floats, least: float) -> Floats:
    """Of the two medians, by the bootstrap over MDPs, since the pairs of one MDP move together."""
    generator, medians = np.random.default_rng(0), []
    for _ in range(_RESAMPLES):
        again = q[generator.integers(len(q), size=len(q))]
        truth = again.var(axis=0) + least
        medians.append(
            np.median([np.abs(mean - again.mean(axis=0)) / np.sqrt(truth), np.sqrt(var / truth)], axis=1)
        )
    return np.asarray(np.std(medians, axis=0))
