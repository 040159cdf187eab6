"""The law of a Q-value at infinite N, which is not Gaussian."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sympy as sp
from scipy import special

from derivata.derivations.dmfp.beyond import exact_maximum
from derivata.derivations.dmfp.beyond import limit_law as derivation
from derivata.numerics.evidence.dmfp import extremes
from derivata.numerics.evidence.dmfp.beyond import references
from derivata.numerics.evidence.dmfp.beyond.population import (
    LEVELS,
    Population,
    named_rewards,
    population,
    stick_moments,
)
from derivata.numerics.meanfield.fixed_point import TOLERANCE
from derivata.numerics.meanfield.limit import LimitLaw, limit_law
from derivata.verify import plot_style
from derivata.verify.checks import Case, Equals, Exact, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, Trial
from derivata.verify.papers.common.comparisons import within
from derivata.verify.papers.common.sampling import sample_scalars

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLE = "Past the paper: the true law at infinite N"

_CHUNKS = 40


class Setting(NamedTuple):
    """`burn_in` generations shrink the population's distance from its fixed point below the tolerance."""

    actions: int
    discount: float
    concentration: float
    rewards: str
    burn_in: int = 10

    def law(self) -> LimitLaw:
        return limit_law(self.actions, self.discount, self.concentration, named_rewards(self.rewards))

    def simulate(self, context: Context) -> tuple[np.ndarray, int]:
        size, generations = context.size((4000, 4), (12_000, 30), (100_000, 32))
        rows = context.simulate(population, _CHUNKS, size=size, generations=generations, **self._asdict())
        return rows, _CHUNKS * size * generations


_STANDARD = (Setting(20, 0.9, 1.0, "normal"), Setting(5, 0.8, 2.0, "exponential"))
_DEEP = (
    *_STANDARD,
    Setting(3, 0.8, 1.0, "Bernoulli"),
    Setting(30, 0.9, 0.3, "normal", 25),
    Setting(2, 0.99, 1.0, "normal", 25),
)


def _matches_population(context: Context) -> Iterator[Trial]:
    for setting in context.size(_STANDARD[:1], _STANDARD, _DEEP):
        law, (rows, samples) = setting.law(), setting.simulate(context)
        levels = law.mean + named_rewards(setting.rewards).std() * LEVELS
        names = ("mean", "variance", "third cumulant", *(f"P(Q <= {level:.4g})" for level in levels))
        predicted = (law.mean, law.var, law.skew * law.var**1.5, *law.cdf(levels))
        scales = (law.mean, law.var, law.var**1.5, *np.ones(levels.size))
        for name, value, scale, column in zip(names, predicted, scales, rows.T, strict=True):
            point = dict(zip(("A", "beta", "c", "rewards", "quantity"), (*setting[:4], name), strict=True))
            yield Trial(point, value, Estimate.from_chunks(column, samples, bias=TOLERANCE * scale))


def _cost_of_gaussianity(fixed_point: sp.Expr) -> Iterator[Case]:
    """The Gaussian theory's mean over the true one. With exact maxima, it assumes nothing else."""
    setting = _STANDARD[0]
    m_A, v_A = extremes.compare(setting.actions).exact
    point = {"beta": setting.discount, "c": setting.concentration, "mu_rho": 0, "nu_rho": 1}
    gaussian = evaluator(fixed_point[0])(N=10**12, m_A=m_A, v_A=v_A, **point)  # N is infinite to 12 digits.
    yield from within({"A": setting.actions, **point}, gaussian / setting.law().mean, 0.99, 1)


def _stick_moments(context: Context, c: float, **_: Any) -> list[Estimate]:
    rows, size = sample_scalars(context, stick_moments, values=references.BASE, concentration=c)
    # The end of the stick, a thousandth at most, goes to one value: the moments change in the sixth digit.
    return [Estimate.from_chunks(column, size, bias=1e-4) for column in rows.T]


def _draw(figure: "Figure", context: Context) -> None:
    for axis, setting in zip(figure.subplots(1, 2), _STANDARD, strict=True):
        law, (rows, _) = setting.law(), setting.simulate(context)
        sd = np.sqrt(law.var)
        scores, levels = np.linspace(-3.5, 4, 300), named_rewards(setting.rewards).std() * LEVELS / sd
        excess = law.cdf(law.mean + sd * scores) - special.ndtr(scores)
        cdfs = np.array([Population.of(row).cdf for row in rows]) - special.ndtr(levels)
        axis.axhline(0, color=plot_style.CORRECTED, linewidth=0.8, label="Gaussian")
        axis.plot(scores, excess, color=plot_style.EXTENSION, label="limit law")
        errors = 2 * cdfs.std(axis=0, ddof=1) / np.sqrt(len(rows))
        axis.errorbar(
            levels, cdfs.mean(axis=0), errors, fmt="o", color=plot_style.SIMULATED, label="population"
        )
        title = f"{setting.rewards}, $A = {setting.actions}$, $\\beta = {setting.discount}$"
        axis.set(
            xlabel="standard score $z$",
            ylabel=r"$F_Q - \Phi(z)$",
            title=f"{title}, $c = {setting.concentration:g}$",
        )
    figure.legend(*axis.get_legend_handles_labels(), loc="outside lower center", ncols=3)


_POINTS = [{"c": c, **references.BASE_MOMENTS} for c in ("1", "1/7", "12")]

CLAIMS = (
    Claim(
        "dmfp.limit-law.moments",
        "Moments of the transition term at infinite N",
        "dmfp",
        (),
        "extension",
        (
            Equals(derivation.moments_from_sticks),
            Exact("every sequence of draws from Polya's urn", references.urn_moments, _POINTS),
            Simulation("broken sticks", _stick_moments, _POINTS[:1]),
        ),
        derivation.MOMENTS,
    ),
    Claim(
        "dmfp.limit-law.fixed-point",
        "The law of a Q-value at infinite N",
        "dmfp",
        (),
        "extension",
        (
            Simulation("population dynamics with broken sticks", _matches_population),
            Reference(
                "the Gaussian fixed point's mean over that law's",
                _cost_of_gaussianity,
                part="the cost of Gaussianity",
                given=exact_maximum.FIXED_POINT,
            ),
        ),
        prose="limit_law solves the distributional fixed point, for Gaussian and other rewards: its mean, "
        "variance, third cumulant and distribution function are those of population dynamics. With 20 "
        "actions, a discount of 0.9 and standard normal rewards, Gaussian Q-values with exact maxima have a "
        "mean that is lower by under 1%.",
        steps=derivation.FIXED_POINT,
        note="With Gaussian rewards the skew is slight, but the maximum reads the upper tail and the horizon "
        "magnifies what it finds there.",
    ),
)

PLOTS = (
    Plot(
        "dmfp-limit-law",
        "dmfp.limit-law.fixed-point",
        "The limit law's distribution function, less that of a Gaussian with the same mean and variance, "
        "for two laws of reward. Dots are population dynamics, with two standard errors.",
        _draw,
    ),
)
