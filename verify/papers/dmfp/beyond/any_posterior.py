"""The Gaussian recursion with exact maxima, for any posterior, and when its independence fails."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from derivata.derivations.dmfp.beyond import exact_maximum
from derivata.numerics.evidence.dmfp.beyond import learning, references
from derivata.numerics.meanfield.dmfp import WARNING_SHARE, dmfp_iterates, solve_dmfp
from derivata.verify import plot_style
from derivata.verify.checks import Between, Equals, Reference, Simulation
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, Trial
from derivata.verify.papers.common.drawing import error_bars
from derivata.verify.papers.common.sampling import Sample, variance
from derivata.verify.papers.dmfp.beyond.learned import MILD, RANDOM, RIVER, at_chosen_pairs, solved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLE = "Past the paper: the recursion for any posterior"

_CHUNKS = 32
_DIAGNOSTIC_ERROR = 0.1


def _update_leaves_solution(policy: bool, context: Context) -> list[Trial]:
    visits, draws = 3, context.size(250, 20_000, 200_000)
    posterior = learning.setting_posterior(RIVER, visits)
    optimal, uniform = (
        (tuple(each.mean.ravel().tolist()), tuple(each.var.ravel().tolist()))
        for each in (solve_dmfp(posterior, policy=rule, warn=False) for rule in (None, np.full((6, 2), 0.5)))
    )
    solutions = {"setting": RIVER, "visits": visits, "optimal": optimal, "uniform": uniform}
    rows = context.simulate(learning.update_moments, 2 * _CHUNKS, draws=draws, **solutions)[:, int(policy)]
    mean, var = uniform if policy else optimal
    return [
        Trial({"pair": divmod(pair, 2), "moment": name}, predicted[pair], estimate)
        for pair in range(len(mean))
        for name, predicted, estimate in zip(
            ("mean", "variance"),
            (mean, var),
            Sample(rows[:, :, pair], 2 * _CHUNKS * draws).mean_and_variance(),
            strict=True,
        )
    ]


def _second_horizon(context: Context) -> Iterator[Trial]:
    """With two steps to go the values rest on the rewards alone, so the recursion's means are exact."""
    visits, horizon, mdps = 3, 2, context.size(200, 4000, 60_000)
    theory = dmfp_iterates(learning.setting_posterior(RIVER, visits), horizon, warn=False)
    rows = context.simulate(
        learning.iterate_moments, _CHUNKS, mdps=mdps, setting=RIVER, visits=visits, horizon=horizon
    )
    for action, predicted in enumerate(theory.mean[horizon, 0]):
        sampled = Estimate.from_chunks(rows[:, 0, horizon, action], _CHUNKS * mdps)
        yield Trial({"pair": (0, action), "horizon": horizon}, predicted, sampled)


def _missing_share(context: Context, setting: str, visits: int) -> tuple[float, Estimate]:
    """The diagnostic, and the simulated share that it estimates."""
    solution = solve_dmfp(learning.setting_posterior(setting, visits), warn=False)
    simulated = at_chosen_pairs(
        solved(context, setting, visits), lambda row: 1 - solution.var.ravel() / variance(row), np.argmax
    )
    return solution.missing_variance, simulated


def _diagnostic_tracks_sampling(context: Context) -> Iterator[Between]:
    points = [(RIVER, 0), (RIVER, 100), (MILD, 0), (RANDOM, 0), (RANDOM, 100)]
    for setting, visits in context.size(points[:3], points, points):
        diagnostic, share = _missing_share(context, setting, visits)
        ends = diagnostic - _DIAGNOSTIC_ERROR, diagnostic + _DIAGNOSTIC_ERROR
        yield Between({"MDP": setting, "visits": visits}, share, *ends)


def _draw_iterates(figure: "Figure", context: Context) -> None:
    visits, horizon, mdps = 1, 24, context.size(10, 24, 800)
    axes = figure.subplots(1, 2)
    for setting, colour in zip((MILD, RANDOM), plot_style.SERIES, strict=False):
        theory = dmfp_iterates(learning.setting_posterior(setting, visits), horizon, warn=False)
        rows = context.simulate(
            learning.iterate_moments, _CHUNKS, mdps=mdps, setting=setting, visits=visits, horizon=horizon
        )
        simulated = zip(
            *(Sample(rows[:, :, n, 0], _CHUNKS * mdps).mean_and_variance() for n in range(horizon + 1)),
            strict=True,
        )
        for axis, predicted, estimates in zip(axes, (theory.mean, theory.var), simulated, strict=True):
            axis.plot(predicted[:, 0, 0], color=colour, label=setting)
            error_bars(axis, range(horizon + 1), estimates, colour)
    axes[0].set(xlabel="iteration", ylabel="mean of a Q-value")
    axes[1].set(xlabel="iteration", ylabel="variance of a Q-value")
    axes[0].legend()


def _draw_diagnostic(figure: "Figure", context: Context) -> None:
    axis, visits = figure.subplots(), (0, 1, 10, 100)
    for setting, colour in zip(learning.SETTINGS, plot_style.SERIES, strict=False):
        predicted, simulated = zip(*(_missing_share(context, setting, each) for each in visits), strict=True)
        axis.plot(predicted, color=colour, label=setting)
        error_bars(axis, range(len(visits)), simulated, colour)
    axis.axhline(
        WARNING_SHARE, color=plot_style.SIMULATED, linestyle=":", linewidth=0.8, label="warning level"
    )
    axis.set_xticks(range(len(visits)), [str(each) for each in visits])
    axis.set(xlabel="visits to each pair", ylabel="share of variance missing", ylim=(-0.05, 1))
    figure.legend(loc="outside right center")


_POINTS = (
    {"beta": "0.9", "N": 50, "c": "1", "m_A": "1.867", "v_A": "0.2757", "mu_rho": "0", "nu_rho": "1"},
    {"beta": "0.3", "N": 3, "c": "0.25", "m_A": "0.564", "v_A": "0.68", "mu_rho": "-2", "nu_rho": "5"},
)

CLAIMS = (
    Claim(
        "dmfp.exact-maximum.fixed-point",
        "The fixed point with exact moments of the maximum",
        "dmfp",
        (),
        "extension",
        (
            Equals(exact_maximum.fixed_point_from_mean_square),
            Reference(
                "the recursion, iterated from the mean square of a Dirichlet weight",
                references.iterated_fixed_point,
                _POINTS,
            ),
        ),
        exact_maximum.FIXED_POINT,
        note="This removes the extreme-value approximation, and keeps those of Gaussianity and independence.",
    ),
    Claim(
        "dmfp.any-posterior.self-consistent",
        "The recursion solved for unlike pairs",
        "dmfp",
        (),
        "extension",
        (
            *(
                Simulation(
                    "one sampled Bellman update of the solution",
                    partial(_update_leaves_solution, policy),
                    part=part,
                )
                for policy, part in ((False, "optimal values"), (True, "policy evaluation"))
            ),
            Simulation(
                "the first state's means in sampled MDPs at horizon 2", _second_horizon, part="finite horizon"
            ),
        ),
        prose="Independent Gaussian Q-values with the means and variances from solve_dmfp keep those moments "
        "under one Bellman update with sampled transitions and rewards, for the optimal policy and for a "
        "fixed one. At horizon 2 the recursion's means are those of whole sampled MDPs. Both are checked on "
        "RiverSwim after three visits to each pair.",
        steps=exact_maximum.ANY_POSTERIOR,
    ),
    Claim(
        "dmfp.any-posterior.diagnostic",
        "A diagnostic for the failure of independence",
        "dmfp",
        (),
        "extension",
        (
            Simulation(
                "the share of variance missing from the worst pair of sampled MDPs",
                _diagnostic_tracks_sampling,
            ),
        ),
        prose=f"On a random MDP and on RiverSwim, before any data and after much of it, the diagnostic of "
        f"solve_dmfp is within {_DIAGNOSTIC_ERROR:g} of the largest share of a Q-value's variance that the "
        "recursion misses.",
        steps=exact_maximum.DIAGNOSTIC,
        note="Data does not help independence. It concentrates each row on a few states, whose errors then "
        "move together. After a single visit the diagnostic can be further off, as the figure shows.",
    ),
)

PLOTS = (
    Plot(
        "dmfp-any-posterior",
        "dmfp.any-posterior.self-consistent",
        "One Q-value of a random MDP with 100 states and 4 actions, after one visit to each pair. Lines are "
        "the recursion; dots are sampled MDPs, with two standard errors. The mean is good at both discounts, "
        "the variance only at the lower one.",
        _draw_iterates,
    ),
    Plot(
        "dmfp-diagnostic",
        "dmfp.any-posterior.diagnostic",
        "The variance that independence leaves out of the worst pair, as data accumulates. Lines are the "
        "diagnostic; dots are sampled MDPs, with two standard errors.",
        _draw_diagnostic,
    ),
)
