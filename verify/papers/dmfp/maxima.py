"""Claims on the maximum of normals that differ, Lemma A.1 and the Poisson approximation (A.15, A.16)."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from derivata.derivations.dmfp import poisson
from derivata.derivations.domain import interval
from derivata.numerics.evidence.dmfp import maxima
from derivata.verify import plot_style
from derivata.verify.checks import Case, Equals, Holds, Reference, Simulation
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Trial
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.comparisons import within
from derivata.verify.papers.common.sampling import Sample, sample_scalars

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLE = "The maximum of normals that differ"

_COUNT = 10
_LEVELS = tuple(np.arange(1, 4.1, 0.5).tolist())
_CHANCE = {poisson.q: interval(0, 1, "[)")}


def _sampled(context: Context, count: int, levels: tuple[float, ...]) -> Sample:
    means, deviations = maxima.assorted_normals(count)
    return sample_scalars(context, maxima.sample_law, means=means, deviations=deviations, levels=levels)


def _product_trials(context: Context) -> Iterator[Trial]:
    sample = _sampled(context, _COUNT, _LEVELS)
    for index, chance in enumerate(maxima.exact_cdf(np.array(_LEVELS), *maxima.assorted_normals(_COUNT))):
        column = Sample(sample.rows[:, 2 + index], sample.size)
        yield Trial({"u": _LEVELS[index]}, chance, column.estimate())


def _moment_trials(context: Context) -> Iterator[Trial]:
    moments = maxima.moments_from_cdf(*maxima.assorted_normals(_COUNT))
    estimates = _sampled(context, _COUNT, _LEVELS).mean_and_variance()
    for name, moment, estimate in zip(("mean", "variance"), moments, estimates, strict=True):
        yield Trial({"moment": name}, moment, estimate)


def _lemma_on_arrays(_: sp.Expr) -> Iterator[Case]:
    """The product lies between the lemma's bounds, and these close in as the largest chance falls."""
    for tau in (0.1, 1.0, 4.0):
        largest = 1.0
        for count in (10, 100, 1_000, 10_000):
            chances = maxima.at_exceedances(tau, *maxima.assorted_normals(count))
            point = {"tau": tau, "n": count}
            yield from within(point, np.log1p(-chances).sum(), -tau / (1 - chances.max()), -tau)
            yield from within(point, chances.max(), high=largest)
            largest = chances.max() / 2


def _gap(chances: np.ndarray) -> float:
    return math.exp(-chances.sum()) - (1 - chances).prod()


def _gap_within_bound(_: sp.Expr) -> Iterator[Case]:
    for count in (2, 20, 200):
        for level in _LEVELS:
            chances = maxima.exceedance_chances(np.array(level), *maxima.assorted_normals(count))
            yield from within({"n": count, "u": level}, _gap(chances), 0, (chances**2).sum() / 2)


def _gap_with_a_leader(_: sp.Expr) -> Iterator[Case]:
    for count in (2, 20, 2_000):
        chances = maxima.exceedance_chances(np.array(7.0), (10.0, *[0.0] * (count - 1)), (1.0,) * count)
        yield from within({"n": count}, _gap(chances), low=1 / 3)


def _draw_distributions(figure: "Figure", context: Context) -> None:
    left, right = figure.subplots(1, 2)
    grid = np.linspace(-2.5, 6.5, 400)
    for count, colour in zip((2, _COUNT, 100, 1_000), plot_style.SERIES, strict=False):
        normals = maxima.assorted_normals(count)
        exact, approximate = maxima.exact_cdf(grid, *normals), maxima.poisson_cdf(grid, *normals)
        left.plot(grid, exact, color=colour)
        left.plot(grid, approximate, "--", color=colour)
        right.semilogy(grid, approximate - exact, color=colour, label=f"$n = {count}$")
    shares = _sampled(context, _COUNT, _LEVELS).rows[:, 2:]
    errors = 2 * shares.std(axis=0, ddof=1) / math.sqrt(len(shares))
    left.errorbar(_LEVELS, shares.mean(axis=0), errors, fmt="o", color=plot_style.SIMULATED, label="sampled")
    left.plot([], [], color="0.4", label="exact product")
    left.plot([], [], "--", color="0.4", label=r"$e^{-\tau}$")
    left.set(xlabel="level $u$", ylabel=r"$P(M_n \leq u)$")
    right.set(xlabel="level $u$", ylabel=r"$e^{-\tau}$ less the exact product", ylim=(1e-6, 1))
    figure.legend(loc="outside upper center", ncols=7, columnspacing=1.2)


CLAIMS = (
    Claim(
        "dmfp.maximum-law.printed",
        "The law and moments of a maximum of independent normals",
        "dmfp",
        (),
        "printed",
        (
            Simulation("the product of distribution functions, against sampled maxima", _product_trials),
            Simulation("its tail integrals, against the sampled mean and variance", _moment_trials),
        ),
        prose="The distribution function of the maximum is the product of the variables' own, and integrals "
        "of its tail give the mean and variance.",
        section="A.2",
        note="The examples of this section spread the means over (0, 1) and the standard deviations over "
        "(1/2, 3/2). The simulation takes ten such normals.",
    ),
    Claim(
        "dmfp.poisson-lemma.printed",
        "Lemma A.1: the product converges exactly when the expected number of exceedances does",
        "dmfp",
        ("A.15", "A.16"),
        "printed",
        (
            Holds(
                lambda _: Statement(poisson.LOG_BELOW, "<=", poisson.LOG_BELOW_AT_MOST, _CHANCE),
                "upper bound",
            ),
            Holds(
                lambda _: Statement(poisson.LOG_BELOW, ">=", poisson.LOG_BELOW_AT_LEAST, _CHANCE),
                "lower bound",
            ),
            Reference(
                "arrays of 10 to 10,000 normals, between bounds that close in",
                _lemma_on_arrays,
                part="arrays",
            ),
        ),
        prose="If the lowest of the standardised levels $u_{ni}$ tends to infinity, then "
        r"$\prod_i \Phi(u_{ni})$ tends to $e^{-\tau}$ if and only if $\sum_i (1 - \Phi(u_{ni}))$ tends to "
        r"$\tau$.",
        steps=poisson.LEMMA_STEPS,
        note="A.16 omits the index n from the levels.",
    ),
    Claim(
        "dmfp.poisson-error.rate",
        "The Poisson approximation's error is of order 1/n for identical normals",
        "dmfp",
        ("A.15",),
        "extension",
        (
            Equals(poisson.error_as_limit),
            Reference(
                "the exact product at so large an n that the limit has settled",
                maxima.scaled_poisson_error,
                ({"tau": "3/2"}, {"tau": "1/10"}, {"tau": "12"}),
            ),
        ),
        poisson.POISSON_ERROR,
    ),
    Claim(
        "dmfp.poisson-error.range",
        "The Poisson approximation is good only while no action stands out",
        "dmfp",
        ("A.15",),
        "extension",
        (
            Holds(
                lambda _: Statement(sp.exp(-poisson.q) - (1 - poisson.q), "<=", poisson.q**2 / 2, _CHANCE),
                "each factor",
            ),
            Reference("the error against that bound, for 2 to 200 normals", _gap_within_bound, part="bound"),
            Reference(
                "the error with one mean far ahead, for 2 to 2,000 normals", _gap_with_a_leader, part="leader"
            ),
        ),
        prose=r"With $q_i = 1 - \Phi(u_i)$, the approximation $e^{-\tau}$ exceeds the exact product by at "
        r"most $\sum_i q_i^2 / 2$. If one mean leads the rest by ten standard deviations, as it may after "
        "learning, the lemma's condition fails and the error passes 1/3, with few actions or many.",
        note=r"At low levels $e^{-\tau}$ tends to $e^{-n}$, not 0. It is not a distribution function, and "
        "the tail integral for its mean diverges unless that mass is set aside. The exact product costs no "
        "more.",
    ),
)

PLOTS = (
    Plot(
        "dmfp-figure-a1",
        "dmfp.poisson-lemma.printed",
        "Figure A.1 redrawn. Left: the law of the maximum of n normals that differ, and its Poisson "
        "approximation. Dots are sampled maxima for n = 10; their error bars, of two standard errors, are "
        "too small to see. Right: the approximation's error. The paper does not give its means and "
        "variances.",
        _draw_distributions,
    ),
)
