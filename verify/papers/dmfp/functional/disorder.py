"""Claims on the average of the generating function over rewards and transition probabilities."""

from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from derivata.derivations.dmfp.functional import disorder
from derivata.numerics.functional import references
from derivata.numerics.functional.simulation import coupling_terms, quenched_factor
from derivata.verify.checks import Equals, Exact, Reference, Simulation
from derivata.verify.claim import Claim, Erratum
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.sampling import mean
from derivata.verify.papers.dmfp.functional import statements
from derivata.verify.papers.dmfp.functional.instances import covariance, flat_prior_checks, simulated

TITLE = "The generating functional: the average over disorder"


def _three_states(point: dict[str, Any]) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    return tuple(point[f"alpha_{s}"] for s in (1, 2, 3)), tuple(point[f"u_{s}"] for s in (1, 2, 3))


def _enumerated_moments(**point: Any) -> tuple[Fraction, Fraction]:
    weights, u = _three_states(point)
    return references.urn_moments(weights, u, u)


def _sampled_moments(context: Context, **point: Any) -> list[Estimate]:
    weights, u = _three_states(point)
    return [
        simulated(context, coupling_terms, each, weights=weights, one=u, other=u)
        for each in (mean, covariance)
    ]


def _sampled_halves(context: Context, t: float) -> Estimate:
    u = (t, t, 0, 0)
    return simulated(context, coupling_terms, lambda row: row[3], weights=(0.25,) * 4, one=u, other=u)


def _sampled_normal(context: Context, Sbar: float, nu_S: float) -> Estimate:
    no_reward = dict.fromkeys(("x_1", "x_2", "mu_rho", "nu_rho"), 0.0)
    return simulated(context, quenched_factor, float, Sbar=Sbar, nu_S=nu_S, **no_reward)


def _enumerated_variance(x_1: Any, x_2: Any, V_11: Any, V_12: Any, V_21: Any, V_22: Any) -> Fraction:
    u = (x_1 * V_11 + x_2 * V_12, x_1 * V_21 + x_2 * V_22)
    return references.urn_moments([Fraction(1, 2)] * 2, u, u)[1]


_NORMALS = ({"Sbar": "0.3", "nu_S": "0.5"}, {"Sbar": -2, "nu_S": 3})
_WEIGHTED = (
    {"alpha_1": "0.5", "alpha_2": 2, "alpha_3": "1.5", "u_1": 1, "u_2": -2, "u_3": 4},
    {"alpha_1": "1e-6", "alpha_2": 1000, "alpha_3": "1/3", "u_1": 7, "u_2": "0.1", "u_3": -5},
)
_AVERAGED = (
    {"x_1": "0.5", "x_2": "0.25", "mu_rho": "0.2", "nu_rho": "0.7", "Sbar": "0.3", "nu_S": "0.4"},
    {"x_1": -2, "x_2": "0.5", "mu_rho": -1, "nu_rho": 2, "Sbar": -3, "nu_S": "1.5"},
)
_FIELDS = (
    {"x_1": 2, "x_2": -3, "V_11": 1, "V_12": 5, "V_21": -2, "V_22": "0.5"},
    {"x_1": "0.1", "x_2": 7, "V_11": 4, "V_12": -1, "V_21": 3, "V_22": 6},
)

_HALVES_CHECKS = (
    Reference("the series of the beta law's moments", references.share_transform, ({"t": 6}, {"t": "0.01"})),
    Simulation("Dirichlet vectors on four states", _sampled_halves, ({"t": 6},)),
)
_GAUSSIAN_CHECKS = (
    Equals(disorder.gaussian_series),
    Reference("quadrature", lambda Sbar, nu_S: references.normal_transform(-1, Sbar, nu_S), _NORMALS),
    Simulation("draws of a normal S", _sampled_normal, _NORMALS[:1]),
)
_FLAT_VARIANCE_CHECKS = (Equals(disorder.flat_variance), *flat_prior_checks(covariance, crossed=False))
_AVERAGED_CHECKS = (
    Reference("quadrature over the reward and over S", references.log_disorder_average, _AVERAGED),
    Simulation(
        "one reward kept for both iterations",
        partial(simulated, chunk=quenched_factor, statistic=np.log),
        _AVERAGED[:1],
    ),
)
_REGROUPED_CHECKS = (Exact("all pairs of draws from a Polya urn", _enumerated_variance, _FIELDS),)

_claim = partial(Claim, paper="dmfp")

CLAIMS = (
    _claim(
        id="dmfp.disorder-factorises",
        title="The average factorises over pairs, for two pairs with uniform probabilities on two states",
        equations=("B.4", "B.5"),
        form="printed",
        formula=disorder.TWO_PAIRS,
        checks=(
            Equals(disorder.joint_average),
            Reference("quadrature over the square", references.two_pairs, ({"x_1": "0.5", "x_2": "0.25"},)),
        ),
    ),
    _claim(
        id="dmfp.gaussian-coupling.printed",
        title="The coupling term is normal for many states",
        equations=("5.6", "B.6"),
        form="printed",
        formula=disorder.HALVES_PRINTED,
        checks=_HALVES_CHECKS,
        erratum=Erratum(
            "result",
            r"No central limit theorem holds at $\alpha = 1/N$, since a few states carry nearly all the "
            "probability. The normal law is an approximation that keeps two cumulants, and its error does "
            "not shrink with N. The updates 4.1 and 4.2 do not need it, but the moments of the maximum that "
            "they take in do.",
            "dmfp.gaussian-coupling.corrected",
            stops_at=("B.17",),
        ),
    ),
    _claim(
        id="dmfp.gaussian-coupling.corrected",
        title="The exact average in that instance, at every even N",
        equations=("5.6", "B.6"),
        form="corrected",
        formula=disorder.HALVES,
        checks=_HALVES_CHECKS,
    ),
    _claim(
        id="dmfp.gaussian-coupling.error",
        title="The error of the normal law there vanishes only with the total weight, as its inverse cube",
        equations=("5.6", "B.6"),
        form="corrected",
        formula=disorder.GAUSSIAN_ERROR,
        checks=(
            Reference(
                "numerical differentiation of the exact average",
                references.share_fourth_coefficient,
                ({"c": 1}, {"c": "0.01"}, {"c": 1000}),
            ),
        ),
    ),
    _claim(
        id="dmfp.gaussian-integral.printed",
        title="The Gaussian integral",
        equations=("5.6", "B.7"),
        form="printed",
        formula=disorder.GAUSSIAN_INTEGRAL_PRINTED,
        checks=_GAUSSIAN_CHECKS,
        erratum=Erratum(
            "result",
            r"The integral is $\exp(-\bar S + \sigma_S^2/2)$. B.18 recovers both signs but never the half, "
            "which doubles the variance that the transitions add in the saddle-point theory. The recursions "
            "of Section 4 are derived apart from it, and do not inherit the error.",
            "dmfp.gaussian-integral.corrected",
            stops_at=("B.17",),
        ),
    ),
    _claim(
        id="dmfp.gaussian-integral.corrected",
        title="The Gaussian integral, with its sign and its half",
        equations=("5.6", "B.7"),
        form="corrected",
        formula=disorder.GAUSSIAN_INTEGRAL,
        checks=_GAUSSIAN_CHECKS,
    ),
    _claim(
        id="dmfp.coupling-moments",
        title="The mean and variance of the coupling term for any weights, shown on three states",
        equations=("B.8", "B.9", "B.24", "B.25"),
        form="printed",
        formula=disorder.COUPLING_MOMENTS,
        checks=(
            statements.COUPLING_MOMENTS,
            Exact("all pairs of draws from a Polya urn", _enumerated_moments, _WEIGHTED),
            Simulation("Dirichlet vectors", _sampled_moments, _WEIGHTED[:1]),
        ),
    ),
    _claim(
        id="dmfp.flat-coupling-mean",
        title="Its mean under the flat prior",
        equations=("5.8", "B.10"),
        form="printed",
        formula=disorder.FLAT_MEAN,
        checks=(Equals(disorder.flat_mean), *flat_prior_checks(mean, crossed=False)),
    ),
    _claim(
        id="dmfp.flat-coupling-variance.printed",
        title="Its variance under the flat prior",
        equations=("5.9", "B.11"),
        form="printed",
        formula=disorder.FLAT_VARIANCE_PRINTED,
        checks=_FLAT_VARIANCE_CHECKS,
        erratum=Erratum(
            "contained",
            "The second sum must include equal states, as the first line of B.13 does; the difference is of "
            r"order 1/N. The halves need $N\alpha = 1$, not merely $\alpha$ of order 1/N.",
            "dmfp.flat-coupling-variance.corrected",
            stops_at=("B.17",),
        ),
    ),
    _claim(
        id="dmfp.flat-coupling-variance.corrected",
        title="That variance with the diagonal in its second sum",
        equations=("5.9", "B.11"),
        form="corrected",
        formula=disorder.FLAT_VARIANCE,
        checks=_FLAT_VARIANCE_CHECKS,
    ),
    _claim(
        id="dmfp.averaged-functional.printed",
        title="The averaged exponent, for one pair, shown over two iterations",
        equations=("5.7", "B.12"),
        form="printed",
        formula=disorder.AVERAGED_PRINTED,
        checks=(statements.AVERAGED_PRINTED, *_AVERAGED_CHECKS),
        erratum=Erratum(
            "result",
            "A reward is the same at every iteration, so its variance multiplies the square of the summed "
            "response fields; the printed sum of squares loses the correlation across iterations that "
            r"rewards cause. The transitions contribute $+\sigma_S^2/2$, not $-\sigma_S^2$. Section 4 is not "
            "affected.",
            "dmfp.averaged-functional.corrected",
            stops_at=("B.17",),
        ),
    ),
    _claim(
        id="dmfp.averaged-functional.corrected",
        title="That exponent for a quenched reward and a normal coupling term",
        equations=("5.7", "B.12"),
        form="corrected",
        formula=disorder.AVERAGED,
        checks=(statements.AVERAGED, *_AVERAGED_CHECKS),
    ),
    _claim(
        id="dmfp.regrouped-variance.printed",
        title="The variance regrouped by iterations, shown on two states and two iterations",
        equations=("B.13",),
        form="printed",
        formula=disorder.REGROUPED_PRINTED,
        checks=(statements.REGROUPED_PRINTED, *_REGROUPED_CHECKS),
        erratum=Erratum(
            "slip",
            "In the last line a bracket closes early, so the second term loses its response fields, and its "
            "sum again omits equal states. B.14 takes up the right form.",
            "dmfp.regrouped-variance.corrected",
            stops_at=("B.15",),
        ),
    ),
    _claim(
        id="dmfp.regrouped-variance.corrected",
        title="That regrouping with the bracket around both terms",
        equations=("B.13",),
        form="corrected",
        formula=disorder.REGROUPED,
        checks=(statements.REGROUPED, *_REGROUPED_CHECKS),
    ),
)
