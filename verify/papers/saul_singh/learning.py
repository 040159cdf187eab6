"""Claims on learning at high temperature: equations 27 to 34, and Figure 4."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise

import mpmath as mp
import numpy as np
import sympy as sp
from scipy import special

from derivata.derivations.formula import Step
from derivata.derivations.saul_singh import learning as derived
from derivata.derivations.saul_singh.entropy import BRACKET
from derivata.numerics.evidence.saul_singh import branches, policy_sums
from derivata.numerics.evidence.saul_singh.beyond.exact_sums import free_energy
from derivata.numerics.evidence.saul_singh.simulations import midpoints
from derivata.numerics.landscape.counting import policy_table
from derivata.numerics.landscape.enumeration import all_returns
from derivata.numerics.landscape.model import Landscape
from derivata.verify.checks import Case, Equals, Exact, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.comparisons import of_order
from derivata.verify.papers.common.sampling import variance
from derivata.verify.papers.saul_singh import estimates, figures
from derivata.verify.papers.saul_singh.minima import equilibrium
from derivata.verify.papers.saul_singh.returns import SAMPLE_CHAIN, SAMPLE_POINT, SAMPLE_SQUARES

TITLE = "Learning at high temperature"

_SIZES = (32, 64, 128)
_LESSON = {"alphatilde": 2.0, "gamma": 0.75}
_FEW_STATES = 10

_SAMPLE = [{"alphatilde": 2, "v": SAMPLE_CHAIN.normalised_return, "gamma": SAMPLE_CHAIN.discount}]


def _exponent_checks(scale: Fraction) -> tuple[Reference, Simulation]:
    """For trials whose sums of discounted rewards are multiplied by `scale`."""
    return (
        Exact(
            "values of an 8-state MDP by matrix inversion",
            lambda alphatilde, **_: alphatilde * scale * SAMPLE_CHAIN.values.mean(),
            _SAMPLE,
        ),
        Simulation(
            "trials that add up discounted rewards",
            lambda context, alphatilde, **_: estimates.trials(
                context, SAMPLE_CHAIN, alphatilde * float(scale)
            ),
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


def _maxima_are_roots(_: sp.Expr) -> Iterator[Case]:
    """Where the exponent of (33) is greatest, found with no derivative, against the nearest root of (34)."""
    for rewards, gamma, alpha in (
        (branches.box, 0.75, 2),
        *((branches.normal, 0.99, x) for x in (0.44, 0.47)),
    ):
        best = branches.most_probable(rewards(), gamma, alpha)
        root = min(branches.roots(rewards(), gamma, alpha), key=lambda root: abs(root.v - best.v))
        # A peak is flat, so doubles place it to about half their digits.
        yield Case(
            {"rewards": rewards.__name__, "gamma": gamma, "alphatilde": alpha}, best.v, "==", root.v, 1e-6
        )


def _normal_free_energy_error(choose: Callable[..., float], alpha: float, _: sp.Expr, states: int) -> float:
    heights = [root.entropy + alpha * root.v for root in branches.roots(branches.normal(), 0.99, alpha)]
    quantiles = special.ndtri((midpoints(states) + 1) / 2)
    return free_energy(Landscape(quantiles, 0.99), alpha) - choose(heights)


CLAIMS = (
    Claim(
        "saul-singh.energy-scale.printed",
        "The exponent of the Gibbs law, for trials that are normalised as the return is",
        "saul-singh",
        ("27",),
        "printed",
        _exponent_checks(1 - SAMPLE_CHAIN.discount),
        derived.EXPONENT_PRINTED,
        note=r"(27) is a definition. Its sampled returns are read as normalised by $1 - \gamma$, like the "
        r"return (7) whose letter they share. Without that factor only the scale of $\tilde\alpha$ changes, "
        "as the next claim shows.",
    ),
    Claim(
        "saul-singh.energy-scale.corrected",
        "The exponent of the Gibbs law for trials that are not normalised",
        "saul-singh",
        ("27",),
        "extension",
        _exponent_checks(Fraction(1)),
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
            Reference("that law against the normalised weights", _normalised_weights),
            Simulation(
                "Metropolis steps on 10 states, against all 1,024 weights",
                _chain_return,
                [_LESSON],
                implied=_weighted_return,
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
            Reference(
                "the exact sum over policies, less the maximum",
                of_order(_free_energy_error, "N", _SIZES, -1),
                given=BRACKET,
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
            Reference(
                "the exact mean square distance of the return from the curve",
                of_order(_mean_square_error, "N", _SIZES, -1),
                given=BRACKET,
            ),
            Simulation(
                "Metropolis steps, extrapolated from three sizes",
                estimates.learned_return,
                [_LESSON, {"alphatilde": 1.0, "gamma": 0.95}],
                implied=lambda bracket, **point: equilibrium(bracket, **point)[0],
                given=BRACKET,
            ),
            Reference(
                "the entropy's slope at discounts up to 0.999",
                partial(_slope_rises, branches.box, (0.75, 0.95, 0.999)),
                part="one root",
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
        "The most probable return obeys the slope condition",
        "saul-singh",
        ("34",),
        "printed",
        (Reference("a search for the greatest exponent, for box and normal rewards", _maxima_are_roots),),
        prose="The return that dominates (33) is a root of (34).",
        note="For the box, the only law that the paper computes, (34) has no other root. For other laws it "
        "may have several, and the next claim says which counts.",
    ),
    Claim(
        "saul-singh.learning-root.corrected",
        "The learning curve is the root with the greatest exponent",
        "saul-singh",
        ("34",),
        "extension",
        tuple(
            Reference(
                f"the exact free energy of normal quantiles at alphatilde = {alpha}, less the best root's",
                of_order(partial(_normal_free_energy_error, max, alpha), "N", (150, 300, 600), -1),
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
        "from (17) and (34); dotted: the optimal return; dashed: the curve if trials were not "
        "normalised. Circles: Metropolis chains on 128 states with evenly spaced rewards, "
        "with two standard errors (smaller than the circles). The finite size lifts them a little.",
        figures.learning_curves,
        (6.3, 2.9),
    ),
)
