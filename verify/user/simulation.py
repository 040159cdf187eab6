"""Test a formula against a user's own simulator."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from derivata.derivations.domain import Domain
from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.statistics import Estimate, Trial, weigh
from derivata.verify.language.names import parameter_name
from derivata.verify.reading.from_sympy import name_of

CHUNKS = 64
_POINTS = 3
# At this skewness of the mean, the first Edgeworth term is 0.3 of the normal tail at 4.5 sigma.
_MAX_SKEWNESS = 0.02

Point = dict[str, int | float]


@dataclass(frozen=True)
class Simulator:
    """A user's model of a quantity: `draw(rng, size, **point)` gives `size` independent draws of it.

    Their mean is tested against the formula at each point of `at`, or else at three points of the domain.
    """

    draw: Callable[..., ArrayLike]
    at: Sequence[Mapping[Any, float]] | None = None
    samples: int = 1_000_000

    def __post_init__(self) -> None:
        if not callable(self.draw):
            raise InputError("a simulator is a function draw(rng, size, **point)")
        if not CHUNKS <= self.samples < math.inf:
            raise InputError(f"samples must be at least {CHUNKS}, not {self.samples}")

    def points(self, domains: Mapping[str, Domain], seed: int) -> list[Point]:
        if any(domain.kind == "complex" for domain in domains.values()):
            raise InputError("a simulator needs real or integer domains")
        if self.at is None:
            rng = np.random.default_rng(seed)
            count = _POINTS if domains else 1
            return [
                {name: _moderate_value(domain, rng) for name, domain in domains.items()} for _ in range(count)
            ]
        if isinstance(self.at, Mapping) or not self.at:
            raise InputError('at is a list of points, as in [{"x": 0.5}]')
        return [
            _within_domains({name_of(key): value for key, value in point.items()}, domains)
            for point in self.at
        ]

    def evidence(self, formula: sp.Expr, points: Sequence[Point], context: Context) -> tuple[Evidence, ...]:
        trials = []
        for place, point in enumerate(points):
            exact = {sp.Symbol(name): sp.Rational(repr(value)) for name, value in point.items()}
            predicted = float(formula.subs(exact).doit().evalf(30))
            try:
                estimate, skewness = self._estimate(point, np.random.SeedSequence([context.seed, place]))
            except Exception as error:
                return (Evidence("monte-carlo", "failed", f"the simulator failed at {point}: {error!r}"),)
            constant_and_right = estimate.error == 0 and math.isclose(
                estimate.value, predicted, rel_tol=1e-14
            )
            if not (skewness <= _MAX_SKEWNESS or constant_and_right):
                reason = f"at {point} the simulator's mean rests on too few draws to have an error bar"
                return (Evidence("monte-carlo", "failed", f"{reason}; raise samples"),)
            trials.append(Trial(point, predicted, estimate))
        return (weigh(trials, context.level, "the simulator"),)

    def _estimate(self, point: Point, seeds: np.random.SeedSequence) -> tuple[Estimate, float]:
        """The mean, and the skewness of its law, which is large for rare events and heavy tails."""
        size = math.ceil(self.samples / CHUNKS)
        arguments = {parameter_name(name): value for name, value in point.items()}
        rows, centre = [], None
        for seed in seeds.spawn(CHUNKS):
            draws = np.asarray(self.draw(np.random.default_rng(seed), size, **arguments))
            if draws.shape != (size,) or draws.dtype.kind not in "biuf" or not np.isfinite(draws).all():
                raise ValueError(
                    f"expected {size} finite real draws, got {draws.dtype} of shape {draws.shape}"
                )
            centre = float(draws[0]) if centre is None else centre
            offsets = draws.astype(float) - centre
            rows.append([np.mean(offsets**power) for power in (1, 2, 3)])
        moments = np.array(rows)
        first, second, third = moments.mean(axis=0)
        variance, cubed = second - first**2, third - 3 * first * second + 2 * first**3
        skewness = abs(cubed) / variance**1.5 / math.sqrt(size * CHUNKS) if variance > 0 else math.inf
        estimate = Estimate.from_chunks(moments[:, 0], size * CHUNKS)
        return replace(estimate, value=estimate.value + (centre or 0.0)), skewness


def _moderate_value(domain: Domain, rng: np.random.Generator) -> int | float:
    """One of moderate size, away from the ends."""
    low, high = float(domain.low), float(domain.high)
    reach = 10 if domain.kind == "integer" else 3
    if math.isinf(low):
        low = -reach if math.isinf(high) else high - reach
    if math.isinf(high):
        high = max(low + reach, reach) if domain.low == -sp.oo else low + reach
    value = low + (high - low) * rng.uniform(0.1, 0.9)
    return (
        round(value)
        if domain.kind == "integer"
        else round(value, 3 - math.floor(math.log10(high - low or 1)))
    )


def _within_domains(point: Mapping[str, Any], domains: Mapping[str, Domain]) -> Point:
    if set(point) != set(domains):
        raise InputError(
            f"each point of at gives {', '.join(domains) or 'no symbol'}, not {', '.join(point)}"
        )
    for name, domain in domains.items():
        if not math.isfinite(point[name]) or sp.Rational(str(point[name])) not in domain:
            raise InputError(f"at: {name} = {point[name]} is outside its domain, {domain}")
    return {
        name: (int if domain.kind == "integer" else float)(point[name]) for name, domain in domains.items()
    }
