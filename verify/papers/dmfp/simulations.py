"""The paper's own simulations: how far the closed recursion is from sampled MDPs (Figures 6.1 and C.8)."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from derivata.derivations.dmfp import recursion
from derivata.derivations.formula import Formula
from derivata.numerics.evidence.dmfp import ensembles
from derivata.numerics.evidence.dmfp.beyond.symmetric import Sums
from derivata.verify import plot_style
from derivata.verify.checks import Between, Simulation, evaluator, formula_at
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.papers.common.drawing import error_bars
from derivata.verify.papers.common.sampling import Sample
from derivata.verify.papers.dmfp.beyond.convergence import HOW_SAMPLED, PAPERS_ENSEMBLE
from derivata.verify.papers.dmfp.gaussianity import draw_quantiles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TITLE = "The paper's simulations"

_STATES, _ACTIONS, _DISCOUNT = PAPERS_ENSEMBLE[:3]
_REWARDS = {"mu_rho": 0, "nu_rho": 1}


def _measured(what: str, statistic: Callable[[Sums], float], low: float, high: float) -> Simulation:
    """The test that a statistic at the setting of Figure 6.1 lies in an interval."""

    def trials(context: Context) -> Iterator[Between]:
        estimate = PAPERS_ENSEMBLE.sample(context).estimate(lambda row: statistic(Sums(*row)))
        yield Between({"N": _STATES, "A": _ACTIONS, "beta": _DISCOUNT}, estimate, low, high)

    return Simulation(what, trials)


def _theory_over_sample(name: str, fixed_point: Formula, index: int, low: float, high: float) -> Simulation:
    def ratio(sums: Sums) -> float:
        return _fixed_point(fixed_point.expr)[index] / (sums.mean, sums.variance)[index]

    return _measured(
        f"the {name} fixed point's {('mean', 'variance')[index]} over the sampled one", ratio, low, high
    )


@cache
def _fixed_point(expression: sp.Expr) -> list[float]:
    formula = Formula("", expression, recursion.FIXED_POINT.domains)
    return [float(entry) for entry in formula_at(formula, {"beta": _DISCOUNT, "A": _ACTIONS, **_REWARDS})]


def _orbit(step: Formula, discount: float, horizon: int) -> np.ndarray:
    """The mean and variance at each iteration from Q = 0, shape (2, horizon + 1)."""
    values = {"beta": discount, "A": _ACTIONS, **_REWARDS}
    numeric = step.expr.subs(
        {symbol: values[symbol.name] for symbol in step.domains if symbol.name in values}
    )
    advance = evaluator(sp.Tuple(*numeric.evalf()), "math")
    orbit = [[0.0, 0.0]]
    for _ in range(horizon):
        orbit.append(advance(mu=orbit[-1][0], nu=orbit[-1][1]))
    return np.array(orbit).T


def _draw_orbits(
    panels: "tuple[Axes, Axes]", context: Context, states: int, discount: float, horizon: int, mdps: int
) -> None:
    """The mean on one panel and the variance on the other, from both recursions and from sampled MDPs."""
    setting = {"states": states, "actions": _ACTIONS, "discount": discount, "horizon": horizon}
    rows = context.simulate(ensembles.iterate_moments, 32, mdps=mdps, **setting)
    shown = np.arange(0, horizon + 1, max(horizon // 15, 1))
    sampled = zip(*(Sample(rows[:, :, n], 32 * mdps).mean_and_variance() for n in shown), strict=True)
    printed, corrected = (
        _orbit(step, discount, horizon) for step in (recursion.STEP_PRINTED, recursion.STEP)
    )
    for index, (axes, estimates) in enumerate(zip(panels, sampled, strict=True)):
        axes.plot(printed[index], "--", color=plot_style.PRINTED, label="printed recursion")
        axes.plot(corrected[index], color=plot_style.CORRECTED, label="corrected recursion")
        error_bars(axes, shown, estimates, label="sampled MDPs")


def _draw_figure_6_1(figure: "Figure", context: Context) -> None:
    means, variances, quantiles = figure.subplots(1, 3)
    _draw_orbits((means, variances), context, _STATES, _DISCOUNT, 60, 48)
    means.set(xlabel="iteration", ylabel="mean of a Q-value")
    variances.set(xlabel="iteration", ylabel="variance of a Q-value")
    draw_quantiles(quantiles, context, _STATES, _DISCOUNT, 64)
    quantiles.set_ylabel("standardised Q-value")
    figure.legend(*means.get_legend_handles_labels(), loc="outside upper center", ncols=3)


def _draw_figure_c8(figure: "Figure", context: Context) -> None:
    panels = figure.subplots(2, 3, sharex="col")
    settings = ((5, 0.5, 12, 256), (50, 0.8, 30, 16), (500, 0.9, 60, 2))
    for (means, variances), (states, discount, horizon, mdps) in zip(panels.T, settings, strict=True):
        _draw_orbits((means, variances), context, states, discount, horizon, mdps)
        means.set_title(rf"$\beta = {discount}$, $N = {states}$, {32 * mdps:,} MDPs", fontsize="medium")
        variances.set_xlabel("iteration")
        variances.set_ylim(bottom=0.97)  # Every curve jumps from 0 to 1 at the first iteration.
    panels[0, 0].set_ylabel("mean of a Q-value")
    panels[1, 0].set_ylabel("variance of a Q-value")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)


CLAIMS = (
    Claim(
        "dmfp.figure-setting.gap",
        "At the setting of Figure 6.1, neither recursion matches sampled MDPs",
        "dmfp",
        ("4.3", "4.4"),
        "extension",
        (
            _theory_over_sample("printed", recursion.FIXED_POINT_PRINTED, 0, 1.17, 1.19),
            _theory_over_sample("corrected", recursion.FIXED_POINT, 0, 1.06, 1.07),
            _theory_over_sample("printed", recursion.FIXED_POINT_PRINTED, 1, 0.60, 0.70),
            _theory_over_sample("corrected", recursion.FIXED_POINT, 1, 0.48, 0.56),
            _measured(
                "the correlation of two Q-values",
                lambda sums: sums.covariance / sums.variance,
                0.44,
                0.52,
            ),
        ),
        prose="With 50 states, 20 actions, a discount of 0.9 and centred Gaussian rewards, the printed "
        "fixed point's mean is 17 to 19% too high and the corrected one's 6 to 7%. Their variances are 60 "
        "to 70% and 48 to 56% of the true one. Q-values of different states have a correlation between "
        "0.44 and 0.52.",
        section="6",
        note="The paper acknowledges both sources of error, the Gumbel law and the finite size. It does not "
        "give the reward variance, but these ratios do not depend on it. Its text has 30 actions and "
        "uniform priors on the rewards where its caption has 20 and Gaussian ones; this follows the caption. "
        + HOW_SAMPLED,
    ),
)

PLOTS = (
    Plot(
        "dmfp-figure-6-1",
        "dmfp.figure-setting.gap",
        "Figure 6.1 redrawn: 50 states, 20 actions, a discount of 0.9 and standard normal rewards. Left and "
        "middle: a Q-value's mean and variance along value iteration, in 1,536 sampled MDPs. Right: the "
        "optimal Q-value's quantiles in 2,048, with a Gaussian's dashed. Bars span two standard errors "
        "either way.",
        _draw_figure_6_1,
        (6.3, 2.4),
    ),
    Plot(
        "dmfp-figure-c8",
        "dmfp.figure-setting.gap",
        "Figure C.8 redrawn at its three settings, with 20 actions and standard normal rewards, which the "
        "paper leaves unstated. Bars span two standard errors either way. The variance starts at 0, below "
        "the panels. Its printed form can lie nearer the samples than the corrected one, because the "
        "misprint and the finite size both add to it.",
        _draw_figure_c8,
        (6.3, 3.8),
    ),
)
