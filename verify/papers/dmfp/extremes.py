"""Claims on how close the Gumbel and Weibull laws come to the exact maximum of normals."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from derivata.derivations.dmfp import gumbel_error
from derivata.numerics.evidence.dmfp import extremes, maxima
from derivata.verify import plot_style
from derivata.verify.checks import Case, Equals, Reference, Simulation
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, Trial
from derivata.verify.papers.common.comparisons import within
from derivata.verify.papers.common.sampling import sample_scalars

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLE = "Extreme value laws against the exact maximum"

_MOMENTS = ("mean", "variance")
_SIZES = (2, 5, 20, 30, 40, 100, 10**4, 10**12)
_SAMPLED_SIZES = (2, 20)
_QUADRATURE = "quadrature of the exact maximum's density"


def _error(law: str, moment: str, actions: int) -> float:
    """An approximation's relative error."""
    laws, index = extremes.compare(actions), _MOMENTS.index(moment)
    return float(getattr(laws, law)[index] / laws.exact[index] - 1)


def _errors_fall(_: sp.Expr) -> Iterator[Case]:
    for moment, start in (("mean", 2), ("variance", 100)):
        for fewer, more in pairwise(size for size in _SIZES if size >= start):
            point = {"moment": moment, "A": more, "against A": fewer}
            yield from within(point, _error("gumbel", moment, more), 0, _error("gumbel", moment, fewer))


def _quoted_errors(_: sp.Expr) -> Iterator[Case]:
    quoted = {"mean": {2: 61, 20: 7}, "variance": {2: -50, 20: 11, 100: 14, 10**12: 4}}
    for moment, percents in quoted.items():
        for actions, percent in percents.items():
            error = 100 * _error("gumbel", moment, actions)
            yield from within({"moment": moment, "A": actions}, error, percent - 0.5, percent + 0.5)


def _weibull_against_gumbel(_: sp.Expr) -> Iterator[Case]:
    for moment, closer_from in (("mean", 5), ("variance", 40)):
        for actions in _SIZES:
            ratio = abs(_error("weibull", moment, actions) / _error("gumbel", moment, actions))
            point = {"moment": moment, "A": actions}
            yield Case(point, ratio, "<" if actions >= closer_from else ">", 1)


def _sampled_maximum(context: Context, actions: int) -> tuple[Estimate, Estimate]:
    normals = {"means": (0.0,) * actions, "deviations": (1.0,) * actions}
    return sample_scalars(context, maxima.sample_law, levels=(), **normals).mean_and_variance()


def _exact_moments_trials(context: Context) -> Iterator[Trial]:
    for actions in _SAMPLED_SIZES:
        estimates = _sampled_maximum(context, actions)
        for moment, exact, estimate in zip(_MOMENTS, extremes.compare(actions).exact, estimates, strict=True):
            yield Trial({"A": actions, "moment": moment}, float(exact), estimate)


def _limit(compute: Callable[[], Any]) -> Reference:
    return Reference(f"{_QUADRATURE}, at so many actions that the limit has settled", compute, ({},))


def _draw_errors(figure: "Figure", context: Context) -> None:
    sizes = sorted({*_SIZES, 3, 10, 10**3, 10**7})
    laws = (("gumbel", "Gumbel", plot_style.CORRECTED), ("weibull", "Weibull", plot_style.EXTENSION))
    for index, (axes, moment) in enumerate(zip(figure.subplots(1, 2), _MOMENTS, strict=True)):
        for law, label, colour in laws:
            axes.plot(
                np.log10(sizes), [100 * _error(law, moment, n) for n in sizes], color=colour, label=label
            )
        for actions in _SAMPLED_SIZES:
            sampled = _sampled_maximum(context, actions)[index]
            ratio = 100 * float(extremes.compare(actions).gumbel[index]) / sampled.value
            label = "Gumbel against sampled maxima" if actions == _SAMPLED_SIZES[0] else ""
            spread = 2 * ratio * sampled.error / sampled.value
            axes.errorbar(
                np.log10(actions), ratio - 100, spread, fmt="o", color=plot_style.SIMULATED, label=label
            )
        axes.set(xscale="log", xlabel="number of actions $A$", ylabel=f"error in the {moment} (%)")
        axes.set_xticks(
            np.log10([2, 5, 20, 1e3, 1e6, 1e12]), ["2", "5", "20", "$10^3$", "$10^6$", "$10^{12}$"]
        )
    first, second = figure.axes
    first.set_yscale("log")
    first.legend(loc="lower left")
    second.axhline(0, color="0.8", linewidth=0.6, zorder=0)


CLAIMS = (
    Claim(
        "dmfp.gumbel-accuracy.printed",
        "The Gumbel approximation improves with the number of actions",
        "dmfp",
        ("4.3", "A.11"),
        "printed",
        (
            Reference(f"errors against {_QUADRATURE}, from 2 actions to 1e12", _errors_fall),
            Reference("the percentages quoted", _quoted_errors),
            Simulation("the exact moments, against sampled maxima of normals", _exact_moments_trials),
        ),
        prose="The Gumbel mean is too high by 61% at 2 actions and 7% at 20, and its error keeps falling. "
        "The variance is 50% too low at 2 actions, 11% too high at 20 and 14% at 100. Only then does its "
        "error fall, and it is still 4% at $10^{12}$ actions.",
        section="1.1",
    ),
    Claim(
        "dmfp.gumbel-accuracy.rate",
        "Rate at which the Gumbel law's errors vanish",
        "dmfp",
        ("A.13", "A.14"),
        "extension",
        (Equals(gumbel_error.error_from_quantile, "algebra"), _limit(extremes.gumbel_error)),
        gumbel_error.GUMBEL_ERROR,
        note=r"$\Delta$ is the Gumbel law's moment less the exact one. As $b^2$ is near $2 \log A$, the "
        "error vanishes only as a power of a logarithm. The expansion is formal, so it is not offered as a "
        "proof.",
    ),
    Claim(
        "dmfp.weibull.printed",
        "A Weibull law improves on the Gumbel law, given enough actions",
        "dmfp",
        (),
        "printed",
        (Reference(f"both laws' errors against {_QUADRATURE}", _weibull_against_gumbel),),
        prose="Among 2, 5, 20, 30, 40, 100, $10^4$ and $10^{12}$ actions, the penultimate Weibull law has "
        "the closer mean from 5 on and the closer variance from 40 on. Below those sizes the Gumbel law is "
        "closer: at the paper's own 20 or 30 actions the Weibull law betters the mean and worsens the "
        "variance.",
        section="4.2",
        note="The paper names the law but gives no constants. This one keeps A.13 and A.14, and takes the "
        "shape derived in the next claim.",
    ),
    Claim(
        "dmfp.weibull.gain",
        "Share of the Gumbel law's errors, in mean and variance, that the Weibull law removes",
        "dmfp",
        (),
        "extension",
        (_limit(extremes.weibull_gain),),
        gumbel_error.WEIBULL_GAIN,
        section="4.2",
        note="The variance's error drops by an order. The mean's is only about halved, because A.13 keeps "
        "just the leading term of the normal tail.",
    ),
)

PLOTS = (
    Plot(
        "dmfp-extreme-value-errors",
        "dmfp.weibull.printed",
        "Relative errors of the Gumbel and Weibull laws in the mean and variance of the largest of A "
        "standard normals, against quadrature. The horizontal axis is logarithmic in log A. Error bars, of "
        "two standard errors, are smaller than the dots.",
        _draw_errors,
    ),
)
