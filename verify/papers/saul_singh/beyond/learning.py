"""Claims on learning curves for any law of rewards: their course, their power laws and their jumps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import sympy as sp

from derivata.derivations.saul_singh.beyond import any_law as derived
from derivata.numerics import landscape
from derivata.numerics.evidence.saul_singh.beyond.exact_sums import crossing_alpha, gibbs_mean
from derivata.numerics.evidence.saul_singh.beyond.examples import MINED, named_law
from derivata.numerics.evidence.saul_singh.beyond.simulations import finite_landscape
from derivata.verify.checks import Case, Equals, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Trial, extrapolate
from derivata.verify.papers.common.comparisons import tends_to
from derivata.verify.papers.saul_singh.beyond import estimates, figures
from derivata.verify.papers.saul_singh.beyond.estimates import ALPHAS, discount, laws

TITLE = "Past the paper: learning curves"

_JUMP_DISCOUNT = 0.99
_BESIDE_THE_JUMP = (0.41, 0.49)


def _learned_returns(context: Context) -> Iterator[Trial]:
    for law in laws(context):
        for alpha in context.size(ALPHAS[:1], ALPHAS, ALPHAS):
            predicted = landscape.learning_curve(alpha, discount(law), named_law(law))
            yield Trial(
                {"law": law, "alpha": alpha}, predicted, estimates.learned_return(context, law, alpha)
            )


def _prefactors(expr: sp.Expr, law: str) -> list[float]:
    """The formula's two entries, with the density and the mined fraction taken from the law itself."""
    gamma, rewards = discount(law), named_law(law)
    point = {"rho": rewards.pdf(rewards.isf(MINED)), "D": 1 - gamma + gamma * MINED}
    return [float(evaluator(entry)(**point)) for entry in expr]


def _prefactor_cases(expr: sp.Expr) -> Iterator[Case]:
    for law in estimates.LAWS[:3]:
        given = discount(law), named_law(law)
        of_entropy, of_learning = _prefactors(expr, law)
        best, losses, alphas = (
            landscape.best_return(*given),
            2e-4 / 2 ** np.arange(3),
            50 * 2 ** np.arange(3),
        )
        ratios = landscape.entropy(best - losses, *given) / np.sqrt(losses)
        yield tends_to({"law": law, "equation": 19}, of_entropy, list(1 / losses), ratios)
        ratios = alphas**2 * (best - landscape.learning_curve(alphas, *given))
        yield tends_to({"law": law, "equation": 35}, of_learning, list(alphas**2), ratios)
        yield Case({"law": law}, landscape.entropy_prefactor(*given), "==", of_entropy, 1e-10)
        yield Case({"law": law}, landscape.learning_prefactor(*given), "==", of_learning, 1e-10)


def _simulated_prefactors(context: Context) -> Iterator[Trial]:
    alphas = context.size(estimates.LARGE_ALPHAS, estimates.LARGE_ALPHAS, (*estimates.LARGE_ALPHAS, 24))
    for law in context.size(estimates.LAWS[:1], estimates.LAWS[:2], estimates.LAWS[:3]):
        of_entropy, of_learning = _prefactors(derived.PREFACTORS.expr, law)
        losses = [estimates.scaled_loss(context, law, alpha) for alpha in alphas]
        found = extrapolate([alpha**2 for alpha in alphas], losses)
        yield Trial({"law": law, "equation": 35}, of_learning, found)
        # A Gibbs law at alpha sits where s' = -alpha, so s = 2 sqrt(c d) if its loss is c / alpha^2.
        root = found.value**0.5
        yield Trial(
            {"law": law, "equation": 19}, of_entropy, replace(found, value=2 * root, error=found.error / root)
        )


def _three_roots(_: sp.Expr) -> Iterator[Case]:
    rewards = named_law("normal")
    returns = np.linspace(0, landscape.best_return(_JUMP_DISCOUNT, rewards), 60)
    slopes = -np.diff(landscape.entropy(returns, _JUMP_DISCOUNT, rewards)) / np.diff(returns)
    for alpha in _BESIDE_THE_JUMP:
        yield Case({"alpha": alpha}, int(np.count_nonzero(np.diff(slopes > alpha))), "==", 3)


def _jump_cases(_: sp.Expr) -> Iterator[Case]:
    rewards = named_law("normal")
    (jump,) = landscape.learning_jumps(_JUMP_DISCOUNT, rewards)
    sizes = (128, 256, 512)
    finite = [finite_landscape("normal", states, _JUMP_DISCOUNT) for states in sizes]
    for alpha in _BESIDE_THE_JUMP:
        predicted = landscape.learning_curve(alpha, _JUMP_DISCOUNT, rewards)
        yield tends_to({"alpha": alpha}, predicted, sizes, [gibbs_mean(each, alpha) for each in finite])
    crossings = [crossing_alpha(each, (jump.before + jump.after) / 2, *_BESIDE_THE_JUMP) for each in finite]
    yield tends_to({"quantity": "alpha at the jump"}, jump.alpha, sizes, crossings)


CLAIMS = (
    Claim(
        "saul-singh.any-law.learning-curve",
        "The learning curve for any law of rewards",
        "saul-singh",
        ("33", "34"),
        "extension",
        (Simulation("Metropolis steps, extrapolated in N", _learned_returns),),
        prose=r"Under the Gibbs law the return tends to the maximiser of $s(v) + \tilde\alpha v$, which "
        "learning_curve computes.",
        steps=derived.LEARNING_STEPS,
    ),
    Claim(
        "saul-singh.any-law.prefactors",
        "The prefactors of the two power laws",
        "saul-singh",
        ("19", "35"),
        "extension",
        (
            Equals(derived.prefactors_from_bracket, part="algebra"),
            Reference("the full entropy and learning curve, extrapolated to the optimum", _prefactor_cases),
            Simulation(
                "Metropolis steps, extrapolated in N and in the inverse temperature", _simulated_prefactors
            ),
        ),
        derived.PREFACTORS,
        note="The loss is $d = v^* - v$. Both laws need a positive, continuous density at the threshold. "
        "With discrete rewards they fail: the loss then falls exponentially.",
    ),
    Claim(
        "saul-singh.learning-jump",
        "The learning curve jumps where the entropy is not concave",
        "saul-singh",
        ("33", "34"),
        "extension",
        (
            Reference("roots of (34) on each side of the jump", _three_roots),
            Reference("exact sums over all policies of 128, 256 and 512 states, extrapolated", _jump_cases),
        ),
        prose=r"For standard normal rewards at discount 0.99, (34) has three roots at $\tilde\alpha = 0.41$ "
        "and at 0.49. The mean return follows the lowest at the first and the highest at the second, and "
        "changes over at the common tangent that learning_jumps finds.",
        steps=derived.JUMP_STEPS,
        note="So (34) alone does not define the curve; it needs the global maximiser. Below the jump the "
        "agent mines many middling states, and above it a few rich ones.",
    ),
)

PLOTS = (
    Plot(
        "saul-singh-learning-any-law",
        "saul-singh.any-law.prefactors",
        "Left: learning curves for four laws of rewards. Right: the loss over its power law, which tends "
        "to 1 for a continuous law and to 0 for the discrete one, here scaled as the normal. Points are "
        "Metropolis runs extrapolated in N, with bars of two standard errors.",
        figures.learning,
    ),
    Plot(
        "saul-singh-learning-jump",
        "saul-singh.learning-jump",
        "Standard normal rewards at discount 0.99. Left: the exponent of (33) at the jump has two equal "
        "maxima. Right: every root of (34), the global maximiser, and exact sums over all policies of "
        "finite MDPs.",
        figures.jump,
    ),
)
