"""The four figures of Saul and Singh, redrawn."""

from typing import TYPE_CHECKING, Any

import numpy as np

from derivata.derivations.formula import Formula
from derivata.derivations.saul_singh.optimum import OPTIMAL_RETURN
from derivata.derivations.saul_singh.shells import PEAK_PRINTED, TYPICAL_RETURN
from derivata.numerics.evidence.saul_singh import simulations
from derivata.numerics.landscape.entropies import entropy, shell_entropy
from derivata.numerics.landscape.learning import learning_curve
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.landscape.returns import shell_best_return, shell_worst_return
from derivata.numerics.landscape.shells import shell_extremes
from derivata.verify.checks import evaluator
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.drawing import crowded, error_bars
from derivata.verify.papers.saul_singh import estimates
from derivata.verify.plot_style import CORRECTED, EXTENSION, PRINTED, SERIES, SIMULATED

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DISCOUNTS = (0.75, 0.95)
_SHELL_DISCOUNT = 0.95
_STATES = 128
# At discount 0.95 the optimal policy mines 95.03 of this many states, and each radius is a whole number.
_SHELL_STATES = 520


def _value(formula: Formula, **point: Any) -> Any:
    return evaluator(formula.expr, "numpy")(**point)


def _curves_over_residuals(figure: "Figure", name: str) -> tuple["Axes", "Axes"]:
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    top.set(ylabel=f"entropy ${name}$", ylim=(0, 0.75))
    bottom.set(xlabel="return $v$", ylabel="residual")
    bottom.axhline(0, color=SIMULATED, linewidth=0.5)
    return top, bottom


def entropies(figure: "Figure", context: Context) -> None:
    top, bottom = _curves_over_residuals(figure, "s(v)")
    for gamma, colour in zip(_DISCOUNTS, SERIES, strict=False):
        best = _value(OPTIMAL_RETURN, gamma=gamma)
        top.plot(
            crowded(-best, best),
            entropy(crowded(-best, best), gamma),
            color=colour,
            label=rf"$\gamma = {gamma}$",
        )
        returns = best * np.linspace(-0.9, 0.9, 8)
        found = [estimates.entropy(context, float(v), gamma, states=384, effort=0.15) for v in returns]
        error_bars(top, returns, found, color=colour)
        error_bars(bottom, returns, found, less=entropy(returns, gamma), color=colour)
    top.legend()


def shell_entropies(figure: "Figure", context: Context) -> None:
    top, bottom = _curves_over_residuals(figure, "s_f(v)")
    gamma = _SHELL_DISCOUNT
    for f, colour in zip((0.05, 0.25, 0.75), SERIES, strict=False):
        ends = float(shell_worst_return(f, gamma)), float(shell_best_return(f, gamma))
        top.plot(crowded(*ends), shell_entropy(crowded(*ends), f, gamma), color=colour, label=f"$f = {f}$")
        typical = _value(TYPICAL_RETURN, f=f, gamma=gamma)
        top.vlines(typical, 0, shell_entropy(typical, f, gamma), colour, ":", linewidth=0.8)
        returns = np.linspace(*ends, 6)[1:-1]
        found = [estimates.entropy(context, float(v), gamma, f, _SHELL_STATES, effort=0.3) for v in returns]
        error_bars(top, returns, found, color=colour)
        error_bars(bottom, returns, found, less=shell_entropy(returns, f, gamma), color=colour)
    top.legend()


def shell_returns(figure: "Figure", context: Context) -> None:
    axes, gamma = figure.subplots(), _SHELL_DISCOUNT
    radii, best = crowded(0, 1), _value(OPTIMAL_RETURN, gamma=gamma)
    axes.plot(radii, shell_best_return(radii, gamma) / best, color=EXTENSION, label="best and worst")
    axes.plot(radii, shell_worst_return(radii, gamma) / best, color=EXTENSION)
    axes.plot(
        radii, _value(TYPICAL_RETURN, f=radii, gamma=gamma) / best, color=CORRECTED, label="typical, (26)"
    )
    axes.plot(radii, _value(PEAK_PRINTED, f=radii) / best, "--", color=PRINTED, label="(24) as printed")

    landscape, distances, count = Landscape.evenly_spaced(_STATES, gamma), range(0, _STATES + 1, 8), 250
    found = []
    for distance in distances:
        shell = {"states": _STATES, "gamma": gamma, "distance": distance, "count": count, "with_ends": True}
        rows = context.simulate(simulations.shell_returns, estimates.CHUNKS, **shell)
        found.append(Estimate.from_chunks(rows[:, 0], estimates.CHUNKS * count))
    sampled, own_best = np.array(distances) / _STATES, landscape.best_return
    error_bars(axes, sampled, found, unit=own_best, label="sampled, $N = 128$")
    worst, top = np.array([shell_extremes(landscape, distance) for distance in distances]).T / own_best
    axes.plot([*sampled, *sampled], [*worst, *top], "x", color=SIMULATED, label="extremes, $N = 128$")
    axes.set(xlabel="Hamming radius $f$", ylabel="$v / v^*$")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def learning_curves(figure: "Figure", context: Context) -> None:
    curve, sampled = 6 * np.linspace(0, 1, 41) ** 2, (0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.5, 6.0)
    for axes, gamma in zip(figure.subplots(1, 2, sharey=True), _DISCOUNTS, strict=True):
        axes.axhline(_value(OPTIMAL_RETURN, gamma=gamma), color=SIMULATED, linestyle=":", linewidth=0.8)
        axes.plot(curve, learning_curve(curve, gamma), color=CORRECTED, label="(17) and (34)")
        axes.plot(
            curve,
            learning_curve(curve / (1 - gamma), gamma),
            "--",
            color=EXTENSION,
            label="trials not normalised",
        )
        found = [
            estimates.gibbs(context, _STATES, gamma, alpha, with_ends=True, effort=0.25) for alpha in sampled
        ]
        error_bars(axes, sampled, found, label="Metropolis, $N = 128$")
        axes.set(xlabel=r"$\tilde\alpha$", title=rf"$\gamma = {gamma}$")
    figure.axes[0].set(ylabel="return $v$")
    figure.axes[1].legend(loc="lower right")
