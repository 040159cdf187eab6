"""Claims on the average of the generating function over rewards and transition probabilities."""

from fractions import Fraction
from functools import partial
from itertools import permutations
from typing import Any

import mpmath as mp
import numpy as np
import sympy as sp

from derivata.derivations.dmfp.functional import disorder
from derivata.numerics.evidence.dmfp.functional import references
from derivata.numerics.evidence.dmfp.functional.simulation import coupling_terms, quenched_factor
from derivata.verify.checks import Equals, Exact, Holds, Point, Reference, Simulation
from derivata.verify.claim import Claim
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
    no_reward = dict.fromkeys(("X_1", "mu_rho", "nu_rho"), 0.0)
    return simulated(context, quenched_factor, float, Sbar=Sbar, nu_S=nu_S, **no_reward)


def _averaged_point(x: tuple[str, ...], **rest: Any) -> Point:
    fields = [Fraction(each) for each in x]
    return {"X_1": sum(fields), "X_2": sum(each**2 for each in fields), **rest}


def _sampled_average(context: Context, X_2: float, **point: float) -> Estimate:
    return simulated(context, quenched_factor, np.log, **point)


def _weighted_point(weights: tuple[str, ...], u: tuple[str, ...]) -> Point:
    total = sum(map(Fraction, weights))
    point: dict[str, Any] = {"alpha_0": total}
    for k in (1, 2):
        point[f"ubar_{k}"] = (
            sum(Fraction(a) * Fraction(x) ** k for a, x in zip(weights, u, strict=True)) / total
        )
    for state, (weight, value) in enumerate(zip(weights, u, strict=True), start=1):
        point |= {f"alpha_{state}": weight, f"u_{state}": value}
    return point


def _regrouped_checks(with_diagonal: bool) -> tuple[Holds, Reference]:
    """Without the diagonal of its second sum, a form exceeds the variance by that diagonal."""

    def enumerated(N: int, T_same: Fraction, **_: Any) -> Fraction:
        u = _COUPLINGS[N]
        return references.urn_moments([Fraction(1, N)] * N, u, u)[1] + (
            not with_diagonal
        ) * T_same / Fraction(2 * N**2)

    points = [
        {"N": N, "T_same": sum(x * x for x in u), "T_apart": sum(x * y for x, y in permutations(u, 2))}
        for N, u in _COUPLINGS.items()
    ]
    excess = "0" if with_diagonal else "T_same/(2*N**2)"
    return statements.regrouped(excess), Exact("all pairs of draws from a Polya urn", enumerated, points)


_NORMALS = ({"Sbar": "0.3", "nu_S": "0.5"}, {"Sbar": -2, "nu_S": 3})
_WEIGHTED = (
    _weighted_point(("0.5", "2", "1.5"), ("1", "-2", "4")),
    _weighted_point(("1e-6", "1000", "1/3"), ("7", "0.1", "-5")),
)
_AVERAGED = (
    _averaged_point(("0.5", "0.25"), mu_rho="0.2", nu_rho="0.7", Sbar="0.3", nu_S="0.4"),
    _averaged_point(("-2", "0.5"), mu_rho=-1, nu_rho=2, Sbar=-3, nu_S="1.5"),
)
_COUPLINGS = {2: (-13, 5), 3: (4, -1, 7)}  # For each state, its values summed against the response fields.

_HALVES_CHECKS = (
    Reference("the series of the beta law's moments", references.share_transform, ({"t": 6}, {"t": "0.01"})),
    Simulation("Dirichlet vectors on four states", _sampled_halves, ({"t": 6},)),
)
_GAUSSIAN_CHECKS = (
    Equals(disorder.gaussian_series),
    Reference("quadrature", lambda Sbar, nu_S: references.normal_transform(-1, Sbar, nu_S), _NORMALS),
    Simulation("draws of a normal S", _sampled_normal, _NORMALS[:1]),
)

_AVERAGED_CHECKS = (
    statements.AVERAGED,
    Reference("quadrature over the reward and over S", references.log_disorder_average, _AVERAGED),
    Simulation("one reward kept for every iteration", _sampled_average, _AVERAGED[:1]),
)


_claim = partial(Claim, paper="dmfp")

CLAIMS = (
    _claim(
        id="dmfp.disorder-factorises",
        title="The average factorises over pairs",
        equations=("B.4", "B.5"),
        form="printed",
        prose="For two independent, bounded coupling terms of any laws, the average of the product of their "
        "exponentials is the product of the averages. More pairs follow one at a time.",
        checks=(statements.FACTORISES,),
    ),
    _claim(
        id="dmfp.gaussian-coupling.printed",
        title="The coupling term is normal for many states",
        equations=("5.6", "B.6"),
        form="printed",
        formula=disorder.HALVES_PRINTED,
        checks=_HALVES_CHECKS,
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
        title="The mean and variance of the coupling term for any weights",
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
        title="Its mean under the 1/N prior",
        equations=("5.8", "B.10"),
        form="printed",
        formula=disorder.FLAT_MEAN,
        checks=(Equals(disorder.flat_mean), *flat_prior_checks(mean, crossed=False)),
    ),
    _claim(
        id="dmfp.flat-coupling-variance.printed",
        title="Its variance under the 1/N prior, to leading order in N",
        equations=("5.9", "B.11"),
        form="printed",
        formula=disorder.FLAT_VARIANCE_PRINTED,
        checks=(
            Equals(lambda: disorder.flat_variance() + disorder.DIAGONAL),
            *flat_prior_checks(covariance, crossed=False, plus=disorder.DIAGONAL),
        ),
        note="The printed form exceeds the variance by the mean square of u over 2N, which the paper later "
        r"says that it ignores. The halves need $N\alpha = 1$, not merely $\alpha$ of order 1/N.",
    ),
    _claim(
        id="dmfp.flat-coupling-variance.corrected",
        title="That variance with the diagonal in its second sum",
        equations=("5.9", "B.11"),
        form="corrected",
        formula=disorder.FLAT_VARIANCE,
        checks=(Equals(disorder.flat_variance), *flat_prior_checks(covariance, crossed=False)),
    ),
    _claim(
        id="dmfp.averaged-coupling.printed",
        title="The transitions' term of the averaged exponent, for one pair",
        equations=("5.7", "B.12"),
        form="printed",
        formula=disorder.AVERAGED_COUPLING_PRINTED,
        checks=(
            Equals(lambda: sp.log(disorder.gaussian_series())),
            Reference(
                "quadrature", lambda Sbar, nu_S: mp.log(references.normal_transform(-1, Sbar, nu_S)), _NORMALS
            ),
        ),
    ),
    _claim(
        id="dmfp.averaged-functional.printed",
        title="The averaged exponent, for one pair",
        note="The transitions' term of 5.7 is wrong too, as the claim before shows. It is mended here, so "
        "that this claim tests the reward's term alone.",
        equations=("5.7",),
        form="printed",
        formula=disorder.AVERAGED_PRINTED,
        checks=_AVERAGED_CHECKS,
    ),
    _claim(
        id="dmfp.averaged-functional.corrected",
        title="That exponent for a quenched reward and a normal coupling term",
        equations=("5.7", "B.12"),
        form="corrected",
        formula=disorder.AVERAGED,
        checks=_AVERAGED_CHECKS,
    ),
    _claim(
        id="dmfp.regrouped-variance.printed",
        title="The variance regrouped by iterations, to leading order in N",
        equations=("B.13",),
        form="printed",
        formula=disorder.REGROUPED_PRINTED,
        checks=_regrouped_checks(with_diagonal=False),
        note="In the extracted text a bracket closes at the last line break. It is read as enclosing both "
        "terms, as B.14 has them. The second sum leaves out its diagonal, as in B.11.",
    ),
    _claim(
        id="dmfp.regrouped-variance.corrected",
        title="That regrouping with the diagonal in its second sum",
        equations=("B.13",),
        form="corrected",
        formula=disorder.REGROUPED,
        checks=_regrouped_checks(with_diagonal=True),
    ),
)
