"""Set the closure's answer against MDPs sampled from the same posterior.

No bound on the closure's error is known, and it cannot tell its own failures, so it is tested. The test
starts small and doubles while the answer looks wrong but chance could explain that.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from derivata.numerics.posterior.batches import Ensemble
from derivata.numerics.posterior.decisions import shares_of_best, tie_tolerance
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.moments import Moments, RunningMoments
from derivata.numerics.validation import Floats

# The accuracy that is promised: the median error of a mean in sd, and the median and worst error of an sd.
MEAN_LIMIT, SD_LIMIT, WORST_SD_LIMIT = 0.15, 0.08, 0.25
CHANCE_LIMIT = 0.15  # On the error of any action's chance to be best.

_FIRST_VALUES = 500_000  # Q-values in the first round, which keeps it cheap beside sampling a large MDP.
_FEWEST, _MOST = 48, 4096  # MDPs.
_SHORT = 256  # On fewer, a median may pass its limit by one standard error, and no answer is rejected.
_KEPT_PAIRS, _RESAMPLES = 256, 24  # For the standard errors of the medians.
_SURE = 3.0  # Standard errors past a limit at which there is no need to sample further.
_SEED = 2**63  # Not one that a user's own comparison is likely to take.


@dataclass(frozen=True)
class Audit:
    """The closure's errors against `samples` MDPs. What sampling noise could explain is taken out of the
    errors of the mean and of the chances, and out of `worst_sd_ratio` if the MDPs are fewer than 256.
    """

    samples: int
    passed: bool
    mean_error: float  # The median over pairs of its size, in standard deviations.
    sd_ratio: float  # The median over pairs of closure over sampled.
    worst_sd_ratio: float
    worst_chance_error: float

    def __str__(self) -> str:
        return (
            f"against {self.samples:,} sampled MDPs, its means are off by {self.mean_error:.2f} sd and its "
            f"sd is {self.sd_ratio:.2f} of theirs, in the median, and {self.worst_sd_ratio:.2f} at worst; "
            f"a chance to be best is off by up to {self.worst_chance_error:.2f}"
        )


def audit(
    posterior: Posterior,
    mean: Floats,
    var: Floats,
    chances: Floats,
    policy: ArrayLike | None,
    unit: float,
    samples: int | None,
    threads: int | None = None,
) -> Audit:
    """Test these moments and chances, each (N, A), on at least `samples` MDPs. Rewards are of size `unit`."""
    real = posterior.available & ~posterior.terminal[:, None]
    if not real.any():
        return Audit(0, True, 0.0, 1.0, 1.0, 0.0)
    # Where nothing varies, the sampler's own tolerance must not look like an error.
    tol = max(1e-3 * math.sqrt(var[real].min()), tie_tolerance(posterior))
    ensemble = Ensemble(posterior, _SEED, tol, policy=policy)
    mean, var, least = mean[real] / unit, var[real] / unit**2, (30 * tol / unit) ** 2
    running, wins, kept = RunningMoments(mean.shape), np.zeros(mean.shape), []
    some = np.random.default_rng(0).permutation(len(mean))[:_KEPT_PAIRS]

    def take(batch: Floats) -> None:
        q = np.ascontiguousarray(batch[:, 0, real]) / unit
        running.add(q)
        np.add(wins, shares_of_best(batch[:, 0], tol).sum(axis=0)[real], out=wins)
        kept.append(q[:, some])

    done, wanted = 0, samples or min(max(_FIRST_VALUES // real.size, _FEWEST), _MOST)
    while True:
        ensemble.run(wanted - done, threads, take=take, start=done)
        chance_errors = np.abs(chances[real] - wins / wanted)
        found, doubt = _compare(mean, var + least, chance_errors, running.result(), least)
        if found.passed or wanted >= _MOST:
            return found
        medians = _standard_errors(mean[some], var[some] + least, np.concatenate(kept), least)
        errors = np.append(medians, [doubt / _SURE, 0])
        if wanted < _SHORT and (_excesses(found) <= errors).all():
            return replace(found, passed=True)
        if wanted >= _SHORT and (_excesses(found) > _SURE * errors).any():
            return found
        done, wanted = wanted, min(2 * wanted, _MOST)


def _compare(
    mean: Floats, var: Floats, chance_errors: Floats, sampled: Moments, least: float
) -> tuple[Audit, float]:
    """The errors, and how much of the worst sd's could still be sampling noise."""
    truth, count = sampled.var + least, sampled.samples
    scores = np.abs(mean - sampled.mean) / np.sqrt(truth)
    by_chance = special.ndtri(0.75) ** 2 * np.median(sampled.var / truth) / count
    logs = np.log(var / truth) / 2
    # A short sample of a skewed law understates both a variance and its standard error.
    relative = sampled.var_se / truth / 2
    sigmas = -special.ndtri(0.01 / len(mean))
    margin = sigmas * np.maximum(relative, np.median(relative))
    certain = np.sign(logs) * np.maximum(np.abs(logs) - margin * (1 + 16 / math.sqrt(count)), 0)
    # The worst of many pairs is mostly noise in a short sample. In a longer one it is taken as it stands.
    ratios = np.exp(certain if count < _SHORT else logs)
    doubt = np.abs(ratios - 1).max() - np.abs(np.exp(certain) - 1).max()
    found = Audit(
        count,
        False,
        math.sqrt(max(float(np.median(scores)) ** 2 - by_chance, 0)),
        math.exp(np.median(logs)),
        float(ratios[np.abs(ratios - 1).argmax()]),
        max(float(chance_errors.max() - sigmas / 2 / math.sqrt(count)), 0.0),
    )
    return replace(found, passed=bool((_excesses(found) <= 0).all())), float(doubt)


def _excesses(found: Audit) -> Floats:
    errors = (
        found.mean_error,
        abs(found.sd_ratio - 1),
        abs(found.worst_sd_ratio - 1),
        found.worst_chance_error,
    )
    return np.subtract(errors, (MEAN_LIMIT, SD_LIMIT, WORST_SD_LIMIT, CHANCE_LIMIT))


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
