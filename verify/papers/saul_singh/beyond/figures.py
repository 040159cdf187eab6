"""Figures for the claims that go past Saul and Singh."""

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from derivata.derivations.saul_singh.beyond.counting import COUNT_CONSTANT
from derivata.numerics import landscape
from derivata.numerics.evidence.saul_singh.beyond.exact_sums import counted_entropy, gibbs_mean
from derivata.numerics.evidence.saul_singh.beyond.examples import named_law
from derivata.numerics.evidence.saul_singh.beyond.simulations import finite_landscape
from derivata.verify.judge.context import Context
from derivata.verify.papers.common.drawing import crowded, error_bars
from derivata.verify.papers.saul_singh.beyond import estimates
from derivata.verify.papers.saul_singh.beyond.estimates import COUNTED_RETURN, LAWS, RADIUS, discount
from derivata.verify.plot_style import EXTENSION, PRINTED, SERIES, SIMULATED

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ALPHA = r"inverse temperature $\tilde\alpha$"


def any_law(figure: "Figure", context: Context) -> None:
    left, right = figure.subplots(1, 2)
    radii = np.linspace(0, 1, 41)
    for law, colour in zip(LAWS, SERIES, strict=False):
        given, v = (discount(law), named_law(law)), COUNTED_RETURN[law]
        returns = crowded(landscape.worst_return(*given), landscape.best_return(*given))
        left.plot(returns, landscape.entropy(returns, *given), color=colour)
        returns = crowded(
            landscape.shell_worst_return(RADIUS, *given), landscape.shell_best_return(RADIUS, *given)
        )
        left.plot(
            returns, landscape.shell_entropy(returns, RADIUS, *given), "--", color=colour, linewidth=0.8
        )
        error_bars(
            left, [v, v], [estimates.entropy(context, law, v, radius) for radius in (None, RADIUS)], colour
        )
        right.plot(radii, landscape.typical_return(radii, *given), color=colour, label=law)
        error_bars(right, [RADIUS], [estimates.typical_return(context, law, RADIUS)], colour)
    left.set(xlabel="return $v$", ylabel="entropy", ylim=(0, None))
    right.set(xlabel="Hamming radius $f$", ylabel="typical return $v_f$")
    right.legend(loc="upper right")


def learning(figure: "Figure", context: Context) -> None:
    left, right = figure.subplots(1, 2)
    small, large = np.linspace(0, 4, 33), np.geomspace(1, 40, 25)
    for law, colour in zip(LAWS, SERIES, strict=False):
        given = discount(law), named_law(law)
        best = landscape.best_return(*given)
        left.plot(small, landscape.learning_curve(small, *given) / best, color=colour, label=law)
        learned = [estimates.learned_return(context, law, alpha) for alpha in estimates.ALPHAS]
        error_bars(left, estimates.ALPHAS, learned, colour, unit=best)
        continuous = LAWS[0] if law == "binomial" else law
        prefactor = landscape.learning_prefactor(discount(continuous), named_law(continuous))
        right.semilogx(
            large, large**2 * (best - landscape.learning_curve(large, *given)) / prefactor, color=colour
        )
        if law in LAWS[:2]:
            losses = [estimates.scaled_loss(context, law, alpha) for alpha in estimates.LARGE_ALPHAS]
            error_bars(right, estimates.LARGE_ALPHAS, losses, colour, unit=prefactor)
    left.set(xlabel=_ALPHA, ylabel="$v / v^*$")
    left.legend(loc="lower right")
    right.axhline(1, color=SIMULATED, linewidth=0.5)
    right.set(xlabel=_ALPHA, ylabel=r"$(v^* - v) \, / \, (\pi^2 \rho D / 6 \tilde\alpha^2)$")


def jump(figure: "Figure", context: Context) -> None:
    left, right = figure.subplots(1, 2)
    given = 0.99, named_law("normal")
    (leap,) = landscape.learning_jumps(*given)
    returns = crowded(0, landscape.best_return(*given), 121)
    entropies = landscape.entropy(returns, *given)
    left.plot(returns, entropies + leap.alpha * returns, color=EXTENSION)
    ends = np.array([leap.before, leap.after])
    left.plot(
        ends, landscape.entropy(ends, *given) + leap.alpha * ends, "o--", color=SIMULATED, linewidth=0.7
    )
    left.set(xlabel="return $v$", ylabel=rf"$s(v) + \tilde\alpha v$ at $\tilde\alpha = {leap.alpha:.4f}$")
    slopes = -np.diff(entropies) / np.diff(returns)
    right.plot(slopes, (returns[1:] + returns[:-1]) / 2, ":", color=PRINTED, label="roots of (34)")
    alphas = np.sort([*np.linspace(0.3, 0.6, 25), leap.alpha, leap.alpha + 1e-9])
    right.plot(alphas, landscape.learning_curve(alphas, *given), color=EXTENSION, label="global maximiser")
    alphas = np.linspace(0.3, 0.6, 31)
    for states, marker in ((64, "x"), (256, "o")):
        means = [gibbs_mean(finite_landscape("normal", states, given[0]), alpha) for alpha in alphas]
        right.plot(
            alphas, means, marker, color=SIMULATED, markersize=2.5, mew=0.6, label=f"exact, $N = {states}$"
        )
    right.set(xlabel=_ALPHA, ylabel="return $v$", xlim=(0.3, 0.72), ylim=(0.2, 1.8))
    right.legend(loc="lower right")


def undiscounted(figure: "Figure", context: Context) -> None:
    left, right = figure.subplots(1, 2)
    for gamma, colour in zip((0.9, 0.99, 0.999), SERIES, strict=False):
        returns = crowded(0, landscape.best_return(gamma))
        left.plot(returns, landscape.entropy(returns, gamma), color=colour, label=rf"$\gamma = {gamma}$")
    left.plot(
        crowded(0, 1), landscape.undiscounted_entropy(crowded(0, 1)), "--", color=SIMULATED, label="the limit"
    )
    levels, almost_one = [Fraction(eighths, 8) for eighths in range(1, 8)], 1 - Fraction(1, 10**30)
    counts = [2 * counted_entropy(256, almost_one, v) - counted_entropy(128, almost_one, v) for v in levels]
    left.plot([float(v) for v in levels], counts, "o", color=SIMULATED)
    left.set(xlabel="return $v$", ylabel="entropy $s(v)$", ylim=(0, None))
    left.legend(loc="lower left")
    horizons = np.geomspace(1, 1e6, 25)
    for law, colour in zip(("Pareto 2", "exponential", "normal", "box"), SERIES, strict=False):
        rewards = None if law == "box" else named_law(law)
        right.loglog(horizons, landscape.best_return(1 - 1 / horizons, rewards), color=colour, label=law)
    right.set(xlabel=r"horizon $1 / (1 - \gamma)$", ylabel="optimal return $v^*$")
    right.legend(loc="upper left")


def exact_counts(figure: "Figure", context: Context) -> None:
    left, right = figure.subplots(1, 2)
    gamma, v = Fraction(19, 20), Fraction(3, 10)
    returns, levels = crowded(0, landscape.best_return(0.95)), np.arange(1, 14) / 20
    left.plot(returns, landscape.entropy(returns, 0.95), color=EXTENSION, label="$s(v)$")
    for states, marker in ((16, "^"), (64, "x"), (256, "o")):
        counts = [np.log(float(landscape.count_policies(states, gamma, level))) / states for level in levels]
        left.plot(levels, counts, marker, color=SIMULATED, mew=0.6, label=f"$N = {states}$")
    left.set(xlabel="return $v$", ylabel=r"$\ln n(v) \, / \, N$", ylim=(0, None))
    left.legend(loc="lower left")
    sizes = np.array([16, 24, 32, 48, 64, 96, 128, 256])
    bare, full = (
        np.array([estimates.count_residual(constant, int(states), gamma, v) for states in sizes])
        for constant in (sp.S.Zero, COUNT_CONSTANT.expr)
    )
    errors = {
        "$N s$ alone": bare - np.log(sizes) / 2,
        r"with $-\frac{1}{2} \ln N$": bare,
        "with the constant": full,
    }
    for (label, error), colour in zip(errors.items(), SERIES, strict=False):
        right.loglog(sizes, np.abs(error), "o-", color=colour, label=label, linewidth=0.8)
    right.loglog(sizes, abs(full[-1]) * sizes[-1] / sizes, ":", color=SIMULATED, label="slope $-1$")
    right.set(xlabel="states $N$", ylabel=r"error in $\ln n$", ylim=(1e-3, None))
    right.set_xticks([16, 32, 64, 128, 256], ["16", "32", "64", "128", "256"])
    right.legend(loc="lower left")


def exact_gibbs(figure: "Figure", context: Context) -> None:
    left, right = figure.subplots(1, 2)
    table, best = landscape.policy_table(128), landscape.Landscape.evenly_spaced(128, 0.95).best_return
    alphas, run = np.geomspace(0.3, 20, 25), np.array(estimates.GIBBS_ALPHAS)
    limit = landscape.best_return(0.95) - landscape.learning_curve(alphas, 0.95)
    left.loglog(alphas, limit, "--", color=SERIES[0], label=r"$N \to \infty$")
    left.loglog(alphas, best - table.gibbs(0.95, alphas)[0], color=EXTENSION, label="exact")
    found = [estimates.paper_gibbs_return(context, alpha) for alpha in estimates.GIBBS_ALPHAS]
    left.plot(run, [best - each.value for each in found], "o", color=SIMULATED, label="Metropolis")
    left.set(xlabel=_ALPHA, ylabel="loss $v^* - v$")
    left.legend(loc="lower left")
    exact = table.gibbs(0.95, run)[0]
    error_bars(right, run, found, less=exact, unit=(best - exact) / 100)
    right.axhline(0, color=SIMULATED, linewidth=0.5)
    right.set(xlabel=_ALPHA, ylabel="difference, % of the loss", xscale="log")
