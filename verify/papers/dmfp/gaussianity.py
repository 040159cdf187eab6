"""Claims that Q-values are Gaussian in the limit, under optimal and under fixed policies."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import mpmath as mp
import numpy as np
from scipy import special

from derivata.derivations.dmfp import gaussianity
from derivata.numerics.evidence.dmfp import backup, dirichlet, ensembles, policy_law
from derivata.numerics.evidence.dmfp.ensembles import PairStatistics
from derivata.verify import plot_style
from derivata.verify.checks import Equals, Reference, Simulation
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, Trial
from derivata.verify.papers.common.sampling import sample_scalars
from derivata.verify.papers.dmfp.ensembles import at_infinite_size

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TITLE = "Are the Q-values Gaussian?"


def _no_skew(
    part: str, skewness: Callable[[PairStatistics], float], horizon: int | None = None
) -> Simulation:
    """The test that a skewness vanishes at infinite N.

    Nearer a discount of 1, the rare state that loops to itself would dominate the noise of a third moment.
    """

    def trials(context: Context) -> list[Trial]:
        largest = context.size(1_000, 8_000 if horizon is None else 2_000, 24_000)
        setting = {"actions": 20, "discount": 0.8, "horizon": horizon}
        estimate = at_infinite_size(context, {largest // 20: 1, largest: 1}, skewness, **setting)
        return [Trial({"N": "oo", "A": 20, "beta": 0.8}, 0.0, estimate)]

    return Simulation(f"the skewness of {part} in solved MDPs, extrapolated in 1/N", trials, part=part)


def _term_skewness(pairs: PairStatistics) -> float:
    return pairs.term_third / pairs.term_second**1.5


def _skewness(first: Any, second: Any, third: Any) -> Any:
    """From raw moments."""
    return (third - 3 * first * second + 2 * first**3) / (second - first**2) ** 1.5


def _share_by_quadrature(N: int, alpha: mp.mpf) -> mp.mpf:
    """For values that are 1 at one state and 0 elsewhere, the average is one Beta variable."""
    return _skewness(*dirichlet.beta_moments(alpha, (N - 1) * alpha)[1:4]) / _skewness(*[mp.mpf(1) / N] * 3)


def _sampled_share(context: Context, N: int, alpha: float) -> Estimate:
    values = np.arange(N, dtype=float) ** 3
    own = _skewness(*((values**power).mean() for power in (1, 2, 3)))
    sample = sample_scalars(
        context,
        backup.update_moments,
        weights=(alpha,) * N,
        means=tuple(values.tolist()),
        deviations=(0.0,) * N,
    )
    return sample.estimate(lambda row: _skewness(*row) / own)


def _sampled_policy_law(context: Context, beta: float, nu_rho: float) -> list[Estimate]:
    def variance(pairs: PairStatistics) -> float:
        return nu_rho * pairs.second  # Q-values scale with the rewards, which are sampled with variance 1.

    def kurtosis(pairs: PairStatistics) -> float:
        # A Gaussian reward adds nothing to the fourth cumulant but noise, so it is left out.
        return (pairs.term_fourth - 3 * pairs.term_second**2) / pairs.second**2

    ladder = context.size({500: 1, 5_000: 1}, {1_000: 1, 20_000: 1}, {5_000: 1, 100_000: 1})
    setting = {"actions": 2, "discount": beta, "first_action_policy": True}
    return [at_infinite_size(context, ladder, statistic, **setting) for statistic in (variance, kurtosis)]


def draw_quantiles(axes: "Axes", context: Context, states: int, discount: float, mdps: int) -> None:
    """Plot one standardised Q-value's quantiles over 32 times `mdps` MDPs against a normal's."""
    draws = context.simulate(
        ensembles.first_q_values, 32, mdps=mdps, states=states, actions=20, discount=discount
    )
    ordered = np.sort((draws - draws.mean()).ravel()) / draws.std()
    normal = np.linspace(-2.75, 2.75, 23)
    shares = special.ndtr(normal)
    reach = 2 * np.sqrt(shares * (1 - shares) / ordered.size)  # Of an order statistic's rank.
    low, middle, high = (np.quantile(ordered, np.clip(shares + k * reach, 0, 1)) for k in (-1, 0, 1))
    axes.axline((0, 0), slope=1, color=plot_style.PRINTED, linestyle="--", label="Gaussian")
    bars = (middle - low, high - middle)
    axes.errorbar(normal, middle, bars, fmt="o", elinewidth=0.8, color=plot_style.SIMULATED, label="sampled")
    axes.set_xlabel("normal quantile")


def _draw_figure_c4(figure: "Figure", context: Context) -> None:
    panels = figure.subplots(1, 3, sharey=True)
    for axes, (states, mdps) in zip(panels, ((5, 256), (50, 96), (500, 16)), strict=True):
        draw_quantiles(axes, context, states, 0.95, mdps)
        axes.set_title(f"$N = {states}$, {32 * mdps:,} MDPs", fontsize="medium")
    panels[0].set_ylabel("standardised Q-value")
    panels[0].legend(loc="upper left")


_WEIGHTS = ({"N": 3, "alpha": "1/3"}, {"N": 7, "alpha": "5/2"}, {"N": 500, "alpha": "1/500"})
_POLICIES = (
    {"beta": "1/2", "nu_rho": "1/10"},
    {"beta": "0.9", "nu_rho": "1"},
    {"beta": "0.999", "nu_rho": "1/50"},
)
_POLICY_CHECKS = (
    Simulation(
        "a fixed policy evaluated in sampled MDPs, extrapolated in 1/N", _sampled_policy_law, _POLICIES[:1]
    ),
    Reference("raw moments of the stick-breaking equation", policy_law.variance_and_kurtosis, _POLICIES),
)

CLAIMS = (
    Claim(
        "dmfp.gaussianity.printed",
        "Q-values become Gaussian as the number of states grows",
        "dmfp",
        (),
        "printed",
        (
            _no_skew("an optimal Q-value", lambda pairs: pairs.third / pairs.second**1.5),
            _no_skew("the transition term", _term_skewness),
            _no_skew("the transition term at horizon 3", _term_skewness, horizon=3),
        ),
        prose=r"With weights of 1/N, the transition term $\sum_{s'} P_{s'|sa} \max_{a'} Q_{s'a'}$, and with "
        "it each Q-value, tends to a Gaussian, at finite and infinite horizons alike.",
        section="1.1, 4.1",
        note="Here and below, moments are taken about each MDP's own mean Q-value. That removes a shift "
        "that all pairs share, which vanishes in the limit.",
    ),
    Claim(
        "dmfp.gaussianity.corrected",
        "Share of the values' skewness that the transition term keeps",
        "dmfp",
        (),
        "corrected",
        (
            Equals(gaussianity.skewness_share_from_cumulants, "algebra"),
            Reference("quadrature of the Beta marginal", _share_by_quadrature, _WEIGHTS),
            Simulation("sampled Dirichlet averages of fixed values", _sampled_share, _WEIGHTS[:1]),
        ),
        gaussianity.SKEWNESS_SHARE,
        section="4.1",
        note=r"The share depends on $N\alpha$ alone. It vanishes only as that total grows, and then the "
        "term's variance vanishes too. With a total of 1 the limit is the mean of a Dirichlet process.",
    ),
    Claim(
        "dmfp.policy-evaluation.printed",
        "A fixed policy's Q-value is Gaussian too, at infinite N under the 1/N prior",
        "dmfp",
        (),
        "printed",
        _POLICY_CHECKS,
        gaussianity.POLICY_LAW_PRINTED,
        section="1.1",
        note="The paper gives no formula here. This is what its theory predicts at infinite N, for a policy "
        "that takes one fixed action in each state.",
    ),
    Claim(
        "dmfp.policy-evaluation.corrected",
        "Variance and kurtosis of a fixed policy's Q-value, at infinite N under the 1/N prior",
        "dmfp",
        (),
        "corrected",
        _POLICY_CHECKS,
        gaussianity.POLICY_LAW,
        section="1.1",
    ),
)

PLOTS = (
    Plot(
        "dmfp-figure-c4",
        "dmfp.gaussianity.corrected",
        "Figure C.4 redrawn: quantiles of one optimal Q-value across sampled MDPs, at a discount of 0.95. "
        "The paper does not give the number of actions; this takes 20. Bars span two standard errors either "
        "way. The long upper tail at 50 and 500 states is a finite-size effect: in a few MDPs one well-paid "
        "action nearly always returns to its own state, and lifts every Q-value.",
        _draw_figure_c4,
        (6.3, 2.4),
    ),
)
