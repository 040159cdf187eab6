"""The mean field on learned posteriors: where the paper's recursion diverges, and a closure that holds."""

from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from derivata.derivations.dmfp.beyond import correlated, instability
from derivata.derivations.dmfp.beyond.exact_maximum import m_A
from derivata.derivations.dmfp.propagation import m
from derivata.numerics.evidence.dmfp.beyond import learning, references
from derivata.numerics.meanfield.audit import MEAN_LIMIT, SD_LIMIT, WORST_SD_LIMIT
from derivata.numerics.meanfield.correlated import solve_correlated
from derivata.numerics.meanfield.dmfp import dmfp_iterates, solve_dmfp
from derivata.numerics.meanfield.maximum import maximum_moments
from derivata.numerics.posterior.ensemble import sample_iterates
from derivata.numerics.validation import Floats
from derivata.verify import plot_style
from derivata.verify.checks import Between, Case, Equals, Holds, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.sampling import variance
from derivata.verify.papers.dmfp.beyond.learned import RANDOM, RIVER, at_chosen_pairs, solved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLE = "Past the paper: learned posteriors"

_ACTIONS, _STAY, _WEIGHT, _DISCOUNT = _UNSTABLE = 4, 0.9, 1.0, 0.95
_LIMITS = {"median sd": SD_LIMIT, "worst sd": WORST_SD_LIMIT, "median mean": MEAN_LIMIT}
_SHOWN = ((RANDOM, 100), (RIVER, 100), (learning.LAKE, 30))
_SETTINGS = (
    *((setting, visits) for setting in learning.SETTINGS for visits in (0, 1, 10, 100, 1000)),
    *((learning.LAKE, visits) for visits in (30, 300)),
)


def _variance_is_large_enough(growth: sp.Expr) -> Statement:
    """The standard deviation that the formula assumes, squared, against the variance of the update."""
    return Statement(instability.next_variance(), ">=", (growth.diff(m_A) * m) ** 2, instability.STEP_DOMAINS)


def _iterates_grow(growth: sp.Expr) -> Iterator[Case]:
    factor = evaluator(growth)(
        beta=_DISCOUNT,
        p=_STAY,
        alpha_0=_WEIGHT,
        m_A=float(maximum_moments(np.zeros(_ACTIONS), 1)[0]),
    )
    yield Case({"quantity": "the factor"}, factor, ">", 1)
    iterates = dmfp_iterates(learning.stay_or_end(*_UNSTABLE), 100, warn=False)
    values = maximum_moments(iterates.mean[:, 0], iterates.var[:, 0])[0]
    for step in range(1, 100):
        yield Case({"iteration": step}, values[step + 1], ">=", factor * values[step])


@cache
def _closure(setting: str, visits: int) -> Any:
    return solve_correlated(learning.setting_posterior(setting, visits), audit_samples=0, warn=False)


def _error_of_closure(context: Context, setting: str, visits: int, part: str) -> Between:
    solution = _closure(setting, visits)
    sample, live = solved(context, setting, visits), solution.var.ravel() > 0
    mean, sd = solution.mean.ravel()[live], np.sqrt(solution.var.ravel()[live])

    def errors(moments: Floats) -> Floats:
        truth = np.sqrt(variance(moments))
        return (mean - moments[0]) / truth if part == "median mean" else sd / truth - 1

    def choose(found: Floats) -> Any:
        ranked = (found if part == "median sd" else np.abs(found)).argsort()
        # Noise blurs the ranks, so the middle tenth stands for the median.
        middle, reach = len(found) // 2, len(found) // 20
        return ranked[-1] if part == "worst sd" else ranked[middle - reach : middle + reach + 1]

    of_live_pairs = sample._replace(rows=sample.rows[:, :, live])
    estimate = at_chosen_pairs(of_live_pairs, errors, choose, size=part == "median mean")
    return Between({"MDP": setting, "visits": visits}, estimate, -_LIMITS[part], _LIMITS[part])


def _closure_matches_sampling(part: str, context: Context) -> list[Between]:
    return [
        _error_of_closure(context, *each, part) for each in context.size(_SHOWN[1:], _SETTINGS, _SETTINGS)
    ]


def _draw_divergence(figure: "Figure", context: Context) -> None:
    axis, posterior = figure.subplots(), learning.stay_or_end(*_UNSTABLE)
    sampled = sample_iterates(posterior, 2000, 40, context.seed, threads=1)[:, 1:, 0, 0]
    steps, theory = np.arange(1, 41), dmfp_iterates(posterior, 40, warn=False).mean[1:, 0, 0]
    axis.plot(steps, theory, color=plot_style.CORRECTED, label="the recursion")
    axis.plot(steps, sampled.mean(axis=0), "o", color=plot_style.SIMULATED, label="sampled MDPs")
    axis.axhline(
        1 / (1 - posterior.discount), color=plot_style.SIMULATED, linestyle=":", label="no MDP exceeds this"
    )
    axis.set(xlabel="iteration", ylabel="mean of a Q-value", yscale="log")
    axis.legend()


def _draw_error_bars(figure: "Figure", context: Context) -> None:
    for axis, (setting, visits) in zip(figure.subplots(1, 3, sharey=True), _SHOWN, strict=True):
        posterior = learning.setting_posterior(setting, visits)
        live = np.repeat(~posterior.terminal, posterior.actions)
        truth = np.sqrt(variance(solved(context, setting, visits).rows.mean(axis=0))[live])
        for solution, colour, name in (
            (solve_dmfp(posterior, warn=False), plot_style.CORRECTED, "independent"),
            (_closure(setting, visits), plot_style.EXTENSION, "correlated"),
        ):
            axis.plot(
                truth,
                np.sqrt(solution.var.ravel()[live]) / truth,
                "o",
                color=colour,
                markersize=2,
                label=name,
            )
        axis.axhline(1, color=plot_style.SIMULATED, linewidth=0.6)
        axis.set_title(f"{setting}\n{visits} visits to each pair", fontsize=7.5)
        axis.set(xlabel="sampled sd", ylim=(0, 1.3))
    figure.axes[0].set(ylabel="predicted sd / sampled sd")
    figure.axes[0].legend(loc="lower right")


_CHAINS = (
    {"beta": "0.9", "p": "0.8", "q": "0.3", "r_1": "1", "r_2": "-0.5", "alpha_0": "11", "nu_rho": "0.1"},
    {"beta": "0.999", "p": "0.01", "q": "0.6", "r_1": "0", "r_2": "7", "alpha_0": "0.5", "nu_rho": "0"},
)
_CHOICES = (
    {"beta": "0.9", "p": "0.3", "u": "2", "r_1": "0", "r_2": "0.7", "alpha_0": "5", "nu_rho": "0.25"},
    {"beta": "0.5", "p": "0.9", "u": "-3", "r_1": "1", "r_2": "-1", "alpha_0": "1", "nu_rho": "2"},
)

CLAIMS = (
    Claim(
        "dmfp.any-posterior.unstable",
        "Stability does not extend past identical rewards and rows",
        "dmfp",
        (),
        "extension",
        (
            Equals(instability.growth_from_mean_square),
            Holds(_variance_is_large_enough, "the other terms only add to the variance"),
            Reference(
                "iterates of the recursion at A = 4, p = 0.9, weight 1 and discount 0.95",
                _iterates_grow,
                part="it diverges",
            ),
        ),
        instability.GROWTH,
        note="The fault is the recursion's: it meets a new row at every step, where an MDP keeps one.",
    ),
    Claim(
        "dmfp.correlated.linear-response",
        "The mean and variance of a value on two states, to first order in the posterior's variances",
        "dmfp",
        (),
        "extension",
        (
            Equals(correlated.response_by_taylor_series),
            Reference("differences of solved Bellman equations", references.two_state_response, _CHAINS),
        ),
        correlated.LINEAR_RESPONSE,
    ),
    Claim(
        "dmfp.correlated.chosen-row",
        "A normal row that is chosen over a certain rival is tilted towards good states",
        "dmfp",
        (),
        "extension",
        (
            Equals(correlated.chosen_row_by_differentiation),
            Reference("quadrature over the row, taken as normal", references.chosen_row, _CHOICES, digits=30),
        ),
        correlated.CHOSEN_ROW,
    ),
    Claim(
        "dmfp.correlated.accuracy",
        "Error bars from the mean field with its correlations kept",
        "dmfp",
        (),
        "extension",
        tuple(
            Simulation(
                "the error of solve_correlated, in sampled standard deviations",
                partial(_closure_matches_sampling, part),
                part=part,
            )
            for part in _LIMITS
        ),
        prose="On a random MDP and on RiverSwim after 0 to 1,000 visits to each pair, and on FrozenLake at "
        f"discount 0.95 after 30 and 300, the standard deviation from solve_correlated is within "
        f"{SD_LIMIT:.0%} of that of sampled MDPs for the median pair and {WORST_SD_LIMIT:.0%} for every "
        f"pair, and the median error of the mean is under {MEAN_LIMIT} standard deviations.",
        steps=correlated.CLOSURE,
        note="The closure is an approximation with no known bound. It fails on FrozenLake at discount 0.99 "
        "after 30 visits, so solve_correlated tests each of its answers on sampled MDPs.",
    ),
)

PLOTS = (
    Plot(
        "dmfp-divergence",
        "dmfp.any-posterior.unstable",
        "One live state with four actions that pay 1, and one terminal state. Each row has weight 1 and "
        "stays with mean chance 0.9, at discount 0.95.",
        _draw_divergence,
        (4.2, 2.4),
    ),
    Plot(
        "dmfp-correlated",
        "dmfp.correlated.accuracy",
        "The standard deviation of every Q-value on three learned posteriors, over that of sampled MDPs, "
        "from solve_dmfp (independent) and from solve_correlated.",
        _draw_error_bars,
        (6.3, 2.4),
    ),
)
