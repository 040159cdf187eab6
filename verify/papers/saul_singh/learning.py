"""Claims on learning at high temperature: equations 27 to 34, and Figure 4."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

import mpmath as mp
import numpy as np
import sympy as sp
from scipy import special

from derivata.derivations.formula import Step
from derivata.derivations.saul_singh import learning as derived
from derivata.derivations.saul_singh.entropy import BRACKET
from derivata.numerics.landscape.counting import policy_table
from derivata.numerics.landscape.enumeration import all_returns
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.landscape_evidence.exact_sums import free_energy
from derivata.numerics.saul_singh_evidence import branches, policy_sums
from derivata.numerics.saul_singh_evidence.simulations import midpoints
from derivata.verify.checks import Equals, Exact, Reference, Simulation
from derivata.verify.claim import Claim, Erratum, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.comparisons import Case, Cases, Given, Implied, Rate, evaluator
from derivata.verify.papers.common.sampling import variance
from derivata.verify.papers.saul_singh import estimates, figures
from derivata.verify.papers.saul_singh.minima import equilibrium
from derivata.verify.papers.saul_singh.returns import SAMPLE_CHAIN, SAMPLE_POINT, SAMPLE_SQUARES

TITLE = "Learning at high temperature"

_SIZES = (32, 64, 128)
_LESSON = {"alphatilde": 2.0, "gamma": 0.75}
_FEW_STATES = 10

_SAMPLE = [{"alphatilde": 2, "v": SAMPLE_CHAIN.normalised_return, "gamma": SAMPLE_CHAIN.discount}]
_EXPONENT_CHECKS = (
    Exact(
        "values of an 8-state MDP by matrix inversion",
        lambda alphatilde, **_: alphatilde * SAMPLE_CHAIN.values.mean(),
        _SAMPLE,
    ),
    Simulation(
        "trials that add up discounted rewards",
        lambda context, alphatilde, **_: estimates.trials(context, SAMPLE_CHAIN, alphatilde),
        _SAMPLE,
    ),
)


def _sampled_variance(
    context: Context, alphatilde: float, alpha: float, gamma: float, **_: float
) -> Estimate:
    return estimates.trials(context, SAMPLE_CHAIN, (alphatilde * (1 - gamma)) ** 2 / alpha, variance)


def _energies(gap: mp.mpf) -> list[mp.mpf]:
    """Energies for the eight policies of three states; the first two are neighbours."""
    return [mp.mpf(0), gap, *(mp.mpf(n) / 7 for n in (3, -5, 11, 2, -1, 8))]


def _stationary_ratio(beta: mp.mpf, Delta: mp.mpf) -> mp.mpf:
    law = policy_sums.stationary_law(_energies(Delta), beta)
    return law[1] / law[0]


def _normalised_weights(expr: sp.Expr) -> Iterator[Case]:
    energies, beta = _energies(mp.mpf(1)), mp.mpf(2)
    weights = [evaluator(expr)(beta=beta, Delta=energy) for energy in energies]
    for policy, chance in enumerate(policy_sums.stationary_law(energies, beta)):
        yield Case({"policy": policy}, chance, "==", weights[policy] / mp.fsum(weights), 1e-25)


def _weighted_return(expr: sp.Expr, alphatilde: mp.mpf, gamma: mp.mpf) -> float:
    returns = all_returns(Landscape(midpoints(_FEW_STATES), float(gamma)), threads=1)
    weights = evaluator(expr, "numpy")(beta=float(alphatilde), Delta=-_FEW_STATES * returns)
    return float(np.average(returns, weights=weights))


def _chain_return(context: Context, alphatilde: float, gamma: float) -> Estimate:
    return estimates.gibbs(context, _FEW_STATES, gamma, alphatilde)


@cache
def _predicted(bracket: sp.Expr) -> tuple[float, float]:
    return equilibrium(bracket, **_LESSON)


def _free_energy_error(bracket: sp.Expr, states: int) -> float:
    table = policy_table(states)
    exponents = table.log_counts + states * _LESSON["alphatilde"] * table.returns(_LESSON["gamma"])
    return special.logsumexp(exponents) / states - _predicted(bracket)[1]


def _mean_square_error(bracket: sp.Expr, states: int) -> float:
    mean, variance = policy_table(states).gibbs(_LESSON["gamma"], _LESSON["alphatilde"])
    return variance + (mean - _predicted(bracket)[0]) ** 2


def _slope_rises(rewards: branches.Quadrature, discounts: tuple[float, ...], _: sp.Expr) -> Iterator[Case]:
    for gamma in discounts:
        points = [branches.tilt(rewards(), gamma, phi) for phi in np.geomspace(0.05, 100, 40)]
        for lower, higher in pairwise(points):
            yield Case({"gamma": gamma, "v": f"{lower.v:.4g}"}, lower.alpha, "<", higher.alpha)


def _roots_are_maxima(rewards: branches.Quadrature, gamma: float, alpha: float, _: sp.Expr) -> Iterator[Case]:
    """At each root of (34), the exponent of (33) against its greatest value."""
    heights = {root.v: root.entropy + alpha * root.v for root in branches.roots(rewards(), gamma, alpha)}
    for v, height in heights.items():
        point = {"gamma": gamma, "alphatilde": alpha, "v": f"{v:.4f}"}
        yield Case(point, height, "==", max(heights.values()), 1e-9)


def _normal_free_energy_error(choose: Callable[..., float], alpha: float, _: sp.Expr, states: int) -> float:
    heights = [root.entropy + alpha * root.v for root in branches.roots(branches.normal(), 0.99, alpha)]
    quantiles = special.ndtri((midpoints(states) + 1) / 2)
    return free_energy(Landscape(quantiles, 0.99), alpha) - choose(heights)


CLAIMS = (
    Claim(
        "saul-singh.energy-scale.printed",
        "The exponent of the Gibbs law, as printed",
        "saul-singh",
        ("27",),
        "printed",
        _EXPONENT_CHECKS,
        derived.EXPONENT_PRINTED,
        erratum=Erratum(
            "slip",
            r"The text before (27) has each trial add up discounted rewards, which gives $v/(1 - \gamma)$ on "
            r"average. The sampled returns must be normalised by $1 - \gamma$, as in (7). From (33) on the "
            r"paper takes them to be; otherwise only the scale of $\tilde\alpha$ would change.",
            "saul-singh.energy-scale.corrected",
            stops_at=("28", "29", "33"),
        ),
    ),
    Claim(
        "saul-singh.energy-scale.corrected",
        "The exponent of the Gibbs law for trials that are not normalised",
        "saul-singh",
        ("27",),
        "corrected",
        (Equals(derived.exponent_from_values), *_EXPONENT_CHECKS),
        derived.EXPONENT,
    ),
    Claim(
        "saul-singh.energy-noise",
        "Sampling noise vanishes in the high-temperature limit",
        "saul-singh",
        ("33",),
        "extension",
        (
            Equals(derived.first_step_variance),
            Simulation(
                "the variance of normalised trials in an 8-state MDP",
                _sampled_variance,
                [{**SAMPLE_POINT, "q": SAMPLE_SQUARES, "alphatilde": 2, "alpha": 5}],
            ),
        ),
        derived.EXPONENT_VARIANCE,
        note=r"The paper replaces the sampled energy by its mean. The noise that this drops is of order "
        r"$1/\alpha$ per state, so it does vanish under (32).",
    ),
    Claim(
        "saul-singh.gibbs-law",
        "The Metropolis rule leaves the Gibbs law unchanged",
        "saul-singh",
        ("29", "30"),
        "printed",
        (
            Equals(derived.balanced_ratio),
            Reference(
                "the stationary law of a chain on 8 policies, by a linear solve",
                _stationary_ratio,
                [{"beta": "2", "Delta": "3/5"}, {"beta": "1/3", "Delta": "-4"}],
            ),
            Cases("that law against the normalised weights", _normalised_weights, "precision"),
            Implied(
                _weighted_return,
                Simulation(
                    "Metropolis steps on 10 states, against all 1,024 weights", _chain_return, [_LESSON]
                ),
            ),
        ),
        derived.GIBBS_RATIO,
    ),
    Claim(
        "saul-singh.partition-function",
        "The partition function as an integral over returns",
        "saul-singh",
        ("33",),
        "printed",
        (
            Given(
                BRACKET,
                Rate(
                    "the exact sum over policies, less the maximum",
                    _free_energy_error,
                    "N",
                    _SIZES,
                    -1,
                    "exhaustive",
                ),
            ),
        ),
        prose=r"$\ln(Z_0)/N$ tends to the maximum of $s(v) + \tilde\alpha v$, with an error of order 1/N.",
        note="The second equality in (33) holds to leading exponential order, as is usual in this method.",
    ),
    Claim(
        "saul-singh.learning-curve",
        "The learning curve for the box",
        "saul-singh",
        ("34",),
        "printed",
        (
            Given(
                BRACKET,
                Rate(
                    "the exact mean square distance of the return from the curve",
                    _mean_square_error,
                    "N",
                    _SIZES,
                    -1,
                    "exhaustive",
                ),
            ),
            Given(
                BRACKET,
                Implied(
                    lambda bracket, **point: equilibrium(bracket, **point)[0],
                    Simulation(
                        "Metropolis steps, extrapolated from three sizes",
                        estimates.learned_return,
                        [_LESSON, {"alphatilde": 1.0, "gamma": 0.95}],
                    ),
                ),
            ),
            Cases(
                "the entropy's slope at discounts up to 0.999",
                partial(_slope_rises, branches.box, (0.75, 0.95, 0.999)),
                "precision",
                "one root",
            ),
        ),
        prose="For the box, (34) has one root, and the return under the Gibbs law concentrates there with a "
        "mean square error of order 1/N.",
        steps=(
            Step(
                "The largest exponent dominates (33). Set its derivative to zero and use (45).",
                r"\tilde\alpha = -\frac{ds}{dv} = \phi \, (1 - \gamma + \gamma\mu)",
            ),
        ),
        note=r"The text calls $\tilde\alpha$ an effective temperature; it acts as an inverse one.",
    ),
    Claim(
        "saul-singh.learning-root.printed",
        "The slope condition alone, for any rewards",
        "saul-singh",
        ("34",),
        "printed",
        (
            Cases(
                "the exponent of (33) at each root of (34), for standard normal rewards",
                partial(_roots_are_maxima, branches.normal, 0.99, 0.46),
                "precision",
            ),
        ),
        prose="Whatever the law of the rewards, solving (34) gives the return that dominates (33).",
        erratum=Erratum(
            "contained",
            "As a necessary condition (34) is right. But the entropy need not be concave, and then (34) has "
            "several roots, of which only the global maximiser counts. For standard normal rewards at "
            "discount 0.99 there can be three, and the learning curve jumps. For the box, the only law that "
            "the paper computes, there is one, so Figure 4 and (35) stand.",
            "saul-singh.learning-root.corrected",
            stops_at=("35",),
        ),
    ),
    Claim(
        "saul-singh.learning-root.corrected",
        "The learning curve is the root with the greatest exponent",
        "saul-singh",
        ("34",),
        "corrected",
        tuple(
            Rate(
                f"the exact free energy of normal quantiles at alphatilde = {alpha}, less the best root's",
                partial(_normal_free_energy_error, max, alpha),
                "N",
                (150, 300, 600),
                -1,
                "exhaustive",
            )
            for alpha in (0.44, 0.47)
        ),
        prose=r"Of the roots of (34), the return is the one at which $s(v) + \tilde\alpha v$ is greatest.",
    ),
)

PLOTS = (
    Plot(
        "saul-singh-figure-4",
        "saul-singh.learning-curve",
        "Figure 4 of Saul and Singh, redrawn at the discounts of their Figure 1. Lines: the learning curve "
        "from (17) and (34); dotted: the optimal return; dashed: the curve for trials that are not "
        "normalised, as before (27). Circles: Metropolis chains on 128 states with evenly spaced rewards, "
        "with two standard errors (smaller than the circles). The finite size lifts them a little.",
        figures.learning_curves,
        (6.3, 2.9),
    ),
)
