"""How sampled MDPs approach the limit law as N grows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from derivata.derivations.dmfp import recursion
from derivata.derivations.dmfp.beyond import finite_size as derivation
from derivata.numerics.evidence.dmfp.beyond import references
from derivata.numerics.evidence.dmfp.beyond.symmetric import Sums, sampled_sums
from derivata.numerics.meanfield.dmfp import solve_dmfp
from derivata.numerics.meanfield.finite_size import finite_size_terms
from derivata.numerics.meanfield.limit import limit_law
from derivata.numerics.meanfield.linear_response import influence_moments
from derivata.numerics.posterior.model import Posterior
from derivata.verify import plot_style
from derivata.verify.checks import Between, Equals, Reference, Simulation, formula_at
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, Trial, extrapolate
from derivata.verify.papers.common.drawing import error_bars
from derivata.verify.papers.common.sampling import Sample, scaled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TITLE = "Past the paper: the approach to the limit"

_CHUNKS = 64
_MEAN_ERROR, _VARIANCE_ERROR = 0.005, 0.1
HOW_SAMPLED = (
    "A sample is an MDP that is drawn. Those with a strong self-loop are all solved, and the others at "
    "random, with weights that make up for it."
)


class Ensemble(NamedTuple):
    """A symmetric posterior, and how many of its MDPs the standard profile draws."""

    states: int
    actions: int
    discount: float
    concentration: float
    mdps: int

    def simulate(self, context: Context, moment: str) -> Estimate:
        """The "mean", "variance" or "covariance" of Q-values."""
        return self.sample(context).estimate(lambda row: getattr(Sums(*row), moment))

    def sample(self, context: Context) -> Sample:
        """Each row holds the fields of `Sums`."""
        mdps = context.size(min(self.mdps, 2048), self.mdps, 10 * self.mdps) // _CHUNKS
        rows = context.simulate(sampled_sums, _CHUNKS, **self._replace(mdps=mdps)._asdict())
        return Sample(rows, _CHUNKS * mdps)

    def point(self) -> dict[str, Any]:
        return dict(zip(("N", "A", "beta", "c"), self[:4], strict=True))


_FIGURE = [
    Ensemble(n, 20, 0.9, 1.0, mdps)
    for n, mdps in ((25, 8192), (50, 36864), (100, 16384), (200, 10240), (400, 3072), (800, 1024))
]
_HORIZONS = [
    Ensemble(n, 4, 0.95, 1.0, mdps) for n, mdps in ((100, 8192), (200, 102400), (400, 4096), (800, 2048))
]
PAPERS_ENSEMBLE = _FIGURE[1]
_QUICK = [PAPERS_ENSEMBLE, Ensemble(50, 2, 0.9, 1.0, 32768)]
_STANDARD = [
    *_QUICK,
    _FIGURE[3],
    _HORIZONS[1],
    Ensemble(50, 30, 0.8, 1.0, 2048),
    Ensemble(50, 8, 0.9, 3.0, 8192),
    Ensemble(50, 4, 0.8, 0.5, 12288),
]
_DEEP = [
    *(
        Ensemble(states, actions, discount, concentration, 8192)
        for states, discount in ((50, 0.5), (50, 0.8), (50, 0.9), (200, 0.9), (200, 0.95))
        for actions in (2, 8, 30)
        for concentration in (0.5, 1.0, 3.0)
    ),
    *(
        Ensemble(states, actions, discount, 1.0, mdps)
        for states, discount, mdps in ((800, 0.95, 4096), (1250, 0.98, 8192))
        for actions in (2, 30)
    ),
]


def _first_order(context: Context) -> Iterator[Trial]:
    """At a short horizon the loops are weak, so two sizes are enough to reach the limit."""
    actions, discount, concentration, sizes = 3, 0.6, 1.0, (20, 80)
    covariances = []
    for states, mdps in zip(sizes, (16384, 32768), strict=True):
        found = Ensemble(states, actions, discount, concentration, mdps).simulate(context, "covariance")
        covariances.append(scaled(found, states))
    point = {"N": 1, "beta": discount} | dict(
        zip("SC", influence_moments(actions, discount, concentration)[1:], strict=True)
    )
    predicted = float(formula_at(derivation.COVARIANCE, point))
    yield Trial(
        {"A": actions, "beta": discount, "c": concentration}, predicted, extrapolate(sizes, covariances)
    )


def _relative_error(ensemble: Ensemble, found: Estimate, predicted: float, allowed: float) -> Between:
    return Between(ensemble.point(), scaled(found, 1 / predicted, -1), -allowed, allowed)


def _variance_is_close(context: Context) -> Iterator[Between]:
    for each in context.size(_QUICK, _STANDARD, _DEEP):
        predicted = finite_size_terms(*each[:4]).variance
        yield _relative_error(each, each.simulate(context, "variance"), predicted, _VARIANCE_ERROR)


def _mean_is_close(context: Context) -> Iterator[Between]:
    predicted = limit_law(20, 0.9).mean
    for each in context.size(_FIGURE[1:2], _FIGURE[1:4], _FIGURE[1:]):
        yield _relative_error(each, each.simulate(context, "mean"), predicted, _MEAN_ERROR)


def _dots(axis: "Axes", context: Context, ensembles: list[Ensemble], moment: str) -> None:
    states = [each.states for each in ensembles]
    found = [each.simulate(context, moment) for each in ensembles]
    error_bars(axis, states, found, label="sampled MDPs", zorder=5)
    axis.set(xscale="log", xlabel="states $N$", ylabel=f"{moment} of a Q-value")
    axis.set_xticks(states, [str(each) for each in states])


def _curve(axis: "Axes", states: list[int], values: Any, *style: str, **options: Any) -> None:
    """A smooth line through the values at the sampled sizes, since the theory costs much at each."""
    places = np.geomspace(states[0], states[-1], 40)
    axis.plot(places, PchipInterpolator(np.log(states), values)(np.log(places)), *style, **options)


def _draw_terms(figure: "Figure", context: Context) -> None:
    axis, states = figure.subplots(), [each.states for each in _HORIZONS]
    terms = [finite_size_terms(each, *_HORIZONS[0][1:4]) for each in states]
    _curve(axis, states, [each.variance for each in terms], color=plot_style.EXTENSION, label="with loops")
    first = [each.limit + each.first_order for each in terms]
    _curve(axis, states, first, "--", color=plot_style.EXTENSION, label="to first order in $1/N$")
    _curve(axis, states, [each.limit for each in terms], ":", color=plot_style.EXTENSION, label="limit law")
    _dots(axis, context, _HORIZONS, "variance")
    axis.legend()


def _draw_story(figure: "Figure", context: Context) -> None:
    axes, states = figure.subplots(1, 2), [each.states for each in _FIGURE]
    point = {"beta": "0.9", "A": 20, "mu_rho": 0, "nu_rho": 1}
    printed, corrected = (
        [[float(entry) for entry in formula_at(formula, point)]] * len(states)
        for formula in (recursion.FIXED_POINT_PRINTED, recursion.FIXED_POINT)
    )
    solutions = [solve_dmfp(Posterior.symmetric(each, 20, 0.9), warn=False) for each in states]
    mean = limit_law(20, 0.9).mean
    theories = (
        ("as printed", printed, plot_style.PRINTED, "-"),
        ("misprints corrected", corrected, plot_style.CORRECTED, "-"),
        (
            "exact maximum",
            [(each.mean[0, 0], each.var[0, 0]) for each in solutions],
            plot_style.SERIES[1],
            "--",
        ),
        (
            "true law + shared fluctuation",
            [(mean, finite_size_terms(each, 20, 0.9).variance) for each in states],
            plot_style.EXTENSION,
            "-",
        ),
    )
    for column, (axis, moment) in enumerate(zip(axes, ("mean", "variance"), strict=True)):
        for label, moments, colour, style in theories:
            _curve(axis, states, np.array(moments)[:, column], style, color=colour, label=label)
        _dots(axis, context, _FIGURE, moment)
    figure.legend(
        *axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
    )


CLAIMS = (
    Claim(
        "dmfp.finite-size.shared-fluctuation",
        "The first-order covariance, granting that states act on the mean value one by one",
        "dmfp",
        (),
        "extension",
        (
            Equals(derivation.covariance_from_depths),
            Reference(
                "a sum over the depths at which two Q-values meet",
                references.summed_covariance,
                (
                    {"beta": "0.9", "N": 50, "S": "0.53", "C": "0.058"},
                    {"beta": "0.2", "N": 3, "S": "2", "C": "-5"},
                ),
            ),
        ),
        derivation.COVARIANCE,
        note="This verdict covers the algebra, given the two covariances in the last step. The next claim "
        "tests the result on sampled MDPs.",
    ),
    Claim(
        "dmfp.finite-size.first-order",
        "The 1/N covariance, with no fitted constant",
        "dmfp",
        (),
        "extension",
        (Simulation("N times the covariance over sampled MDPs, extrapolated in 1/N", _first_order),),
        prose="As N grows, N times the covariance of two states' Q-values tends to the value that the "
        "influence g gives it.",
        steps=derivation.INFLUENCE,
    ),
    Claim(
        "dmfp.finite-size.loop-value",
        "The value of a state that loops",
        "dmfp",
        (),
        "extension",
        (
            Equals(derivation.loop_value_from_chain),
            Reference(
                "value iteration",
                references.iterated_loop,
                (
                    {"rho": "3", "M": "1.7", "G": "2", "B": "0.97", "beta": "0.9"},
                    {"rho": "-1", "M": "4", "G": "0.3", "B": "0.2", "beta": "0.5"},
                ),
            ),
        ),
        derivation.LOOP_VALUE,
    ),
    Claim(
        "dmfp.finite-size.variance",
        "The variance at finite N",
        "dmfp",
        (),
        "extension",
        (Simulation("the variance over sampled MDPs, in relative terms", _variance_is_close),),
        prose=r"At the points simulated, all with $N \ge 50$ and 2 to 30 actions, finite_size_variance is "
        rf"within {_VARIANCE_ERROR:.0%} of the variance across MDPs where $N(1-\beta)^2 \ge 0.5$.",
        steps=derivation.RARE_STATES,
        note="The first order in 1/N alone does not reach this accuracy. It describes the typical MDP, and "
        "misses the rare one in which a loop lifts every value. The standard profile has concentrations "
        "from 0.5 to 3. Below that the error can pass 10%, and the function warns. " + HOW_SAMPLED,
    ),
    Claim(
        "dmfp.finite-size.mean",
        "The mean at the setting of Figure 6.1",
        "dmfp",
        (),
        "extension",
        (Simulation("the mean over sampled MDPs", _mean_is_close),),
        prose=f"With 20 actions, a discount of 0.9 and N(0, 1) rewards, the limit law's mean is within "
        f"{_MEAN_ERROR:.1%} of the mean across MDPs at each size simulated, from 50 states on.",
    ),
)

PLOTS = (
    Plot(
        "dmfp-finite-size",
        "dmfp.finite-size.variance",
        "The variance of a Q-value with 4 actions and a discount of 0.95, term by term. Bars are two "
        "standard errors. From 400 states on they rest on few MDPs with loops, and may be too short.",
        _draw_terms,
    ),
    Plot(
        "dmfp-four-theories",
        "dmfp.finite-size.mean",
        "Four predictions for one Q-value at the setting of Figure 6.1 (20 actions, a discount of 0.9, N(0, "
        "1) rewards), against sampled MDPs with two standard errors. The paper's own figure has 50 states.",
        _draw_story,
        (6.3, 3.1),
    ),
)
