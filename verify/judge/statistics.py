"""Monte Carlo estimates from independent chunks, and the test that compares one with a prediction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from derivata.verify.judge.evidence import Evidence, Witness

POWER = 0.99
_MOST_DECIMALS = 8


def student_quantile(freedom: float, mass: float) -> float:
    from scipy import special  # Slow to import, and most runs simulate nothing.

    return float(special.stdtrit(freedom, mass))


@dataclass(frozen=True)
class Estimate:
    """A simulated value, its standard error, and a bound on any bias that is left in it."""

    value: float
    error: float
    samples: int
    freedom: float  # Degrees of freedom of the standard error.
    bias: float = 0.0

    @classmethod
    def from_chunks(
        cls,
        rows: np.ndarray,
        samples: int,
        statistic: Callable[[np.ndarray], float] = float,
        bias: float = 0.0,
    ) -> "Estimate":
        """Estimate `statistic` of the mean row, by the jackknife over equally large independent chunks.

        Chunks are independent even where the draws within one are not, as in a Markov chain.
        `samples` counts the draws of all chunks together.
        """
        count, mean = len(rows), rows.mean(axis=0)
        whole = statistic(mean)
        shifts = np.array([statistic(mean + (mean - row) / (count - 1)) for row in rows]) - whole
        error = np.sqrt((count - 1) * shifts.var())
        return cls(float(whole - (count - 1) * shifts.mean()), float(error), samples, count - 1, bias)

    def margin(self, level: float) -> float:
        """The half-width of the interval that misses the truth with probability `level`."""
        return float(-student_quantile(self.freedom, level / 2) * self.error + self.bias)

    def detectable_error(self, level: float) -> float:
        """The smallest error that a test at `level` catches with probability `POWER`."""
        return self.margin(level) + student_quantile(self.freedom, POWER) * self.error + self.bias

    def __str__(self) -> str:
        if not 0 < self.error < abs(self.value) < np.inf:
            return f"{self.value:.{2 if self.error else 10}g} ± {self.error:.2g}"
        last_place = int(np.floor(np.log10(self.error))) - 1
        if -_MOST_DECIMALS <= last_place <= 0:
            return f"{self.value:.{-last_place}f} ± {self.error:.{-last_place}f}"
        digits = 1 + int(np.floor(np.log10(abs(self.value)))) - last_place
        return f"{self.value:#.{min(digits, 16)}g} ± {self.error:.2g}"


def extrapolate(sizes: Sequence[float], estimates: Sequence[Estimate]) -> Estimate:
    """The value at infinite size of the polynomial in 1/size through independent estimates."""
    inverse = 1 / np.asarray(sizes, dtype=float)
    weights = np.linalg.inv(np.vander(inverse, increasing=True))[0]
    return Estimate(
        value=float(weights @ [each.value for each in estimates]),
        error=float(np.linalg.norm(weights * [each.error for each in estimates])),
        samples=sum(each.samples for each in estimates),
        freedom=min(each.freedom for each in estimates),
        bias=float(np.abs(weights) @ [each.bias for each in estimates]),
    )


@dataclass(frozen=True)
class Trial:
    """A prediction beside its simulation at one point."""

    point: Mapping[str, object]
    predicted: float
    estimate: Estimate


def weigh(trials: Sequence[Trial], level: float, what: str) -> Evidence:
    """Test every prediction, sharing `level` among them. `what` names the thing simulated."""
    each = level / len(trials)
    if not all(np.isfinite([t.predicted, t.estimate.value, t.estimate.error]).all() for t in trials):
        return Evidence("monte-carlo", "failed", f"{what}: a value is not finite")
    detectable = max(trial.estimate.detectable_error(each) for trial in trials)
    samples = min(trial.estimate.samples for trial in trials)
    strength = {"points": len(trials), "samples": samples, "level": level, "detectable_error": detectable}
    points = "1 point" if len(trials) == 1 else f"each of {len(trials)} points"
    more = " or more" * any(trial.estimate.samples > samples for trial in trials)
    detail = f"{what}: {samples:,} samples{more} at {points} would catch an error of {detectable:.2g}"
    worst = max(trials, key=lambda trial: _excess(trial, each))
    if _excess(worst, each) <= 1:
        return Evidence("monte-carlo", "agrees", detail, strength=strength)
    point = {name: str(value) for name, value in worst.point.items()}
    witness = Witness(point, str(worst.estimate), f"{worst.predicted:.10g}", level=each)
    return Evidence("monte-carlo", "disagrees", detail, witness=witness, strength=strength)


def _excess(trial: Trial, level: float) -> float:
    """The gap between prediction and estimate, in margins."""
    estimate = trial.estimate
    # Summing n doubles leaves a rounding error that grows like sqrt(n); it matters when nothing varies.
    rounding = np.sqrt(estimate.samples) * np.spacing(max(abs(estimate.value), abs(trial.predicted)))
    return float(abs(trial.predicted - estimate.value) / (estimate.margin(level) + rounding))
