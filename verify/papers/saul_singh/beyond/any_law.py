"""Claims on the best return, the entropies and the typical return for rewards other than the box."""

from collections.abc import Callable, Iterator
from functools import partial

import mpmath as mp
import sympy as sp

from derivata.derivations.saul_singh.beyond import any_law as derived
from derivata.numerics import landscape
from derivata.numerics.evidence.saul_singh.beyond.examples import named_law
from derivata.verify.checks import Case, Equals, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Trial
from derivata.verify.papers.saul_singh.beyond import estimates, figures
from derivata.verify.papers.saul_singh.beyond.estimates import COUNTED_RETURN, RADIUS, discount, laws

TITLE = "Past the paper: any law of rewards"

_LAWS_NOTE = (
    "The laws simulated are the standard normal, the exponential (one-sided), Student's t with 4 degrees of "
    "freedom (heavy-tailed) and a centred binomial (discrete); the quick profile keeps the first and the "
    "last."
)


def _optimal_returns(context: Context) -> Iterator[Trial]:
    for law in laws(context):
        predicted = landscape.best_return(discount(law), named_law(law))
        yield Trial({"law": law}, predicted, estimates.optimal_return(context, law))


def _entropies(context: Context) -> Iterator[Trial]:
    for law in laws(context):
        v = COUNTED_RETURN[law]
        predicted = landscape.entropy(v, discount(law), named_law(law))
        yield Trial({"law": law, "v": v}, predicted, estimates.entropy(context, law, v))


def _shell_entropies(context: Context) -> Iterator[Trial]:
    for law in laws(context):
        v = COUNTED_RETURN[law]
        predicted = landscape.shell_entropy(v, RADIUS, discount(law), named_law(law))
        yield Trial({"law": law, "v": v, "f": RADIUS}, predicted, estimates.entropy(context, law, v, RADIUS))


def _typical_returns(context: Context) -> Iterator[Trial]:
    for law in laws(context):
        predicted = landscape.typical_return(RADIUS, discount(law), named_law(law))
        yield Trial({"law": law, "f": RADIUS}, predicted, estimates.typical_return(context, law, RADIUS))


def _exponential_optimum(gamma: mp.mpf) -> mp.mpf:
    """The greatest return of a threshold policy, where the derivative of (11) in the threshold vanishes."""
    return _best_threshold(lambda c: (1 + c) * mp.exp(-c) / (1 - gamma + gamma * mp.exp(-c)), gamma)


def _pareto_optimum(gamma: mp.mpf) -> mp.mpf:
    return _best_threshold(lambda c: 2 / c / (1 - gamma + gamma / c**2), gamma)


def _best_threshold(returns: Callable[[mp.mpf], mp.mpf], gamma: mp.mpf) -> mp.mpf:
    return returns(
        mp.findroot(lambda c: mp.diff(returns, c), (0.01, 2 / mp.sqrt(1 - gamma)), solver="anderson")
    )


def _solver_cases(law: str, expr: sp.Expr) -> Iterator[Case]:
    for gamma in (0.5, 0.9, 1 - 1e-6, 1 - 1e-12):
        solved = landscape.best_return(gamma, named_law(law))
        yield Case({"gamma": gamma}, solved / evaluator(expr)(gamma=mp.mpf(gamma)), "==", 1, 1e-10)


_DISCOUNTS = [{"gamma": gamma} for gamma in ("3/4", "19/20", "3/5")]
_THRESHOLDS = "the return (11) maximised over thresholds"
_SOLVER = "the ratio of best_return to the formula, up to discount 1 - 1e-12"

CLAIMS = (
    Claim(
        "saul-singh.any-law.best-return",
        "The optimal return for any law of rewards",
        "saul-singh",
        ("47",),
        "extension",
        (Simulation("states of solved MDPs with random rewards, extrapolated in N", _optimal_returns),),
        prose=r"For rewards with a finite mean, the optimal return tends to the root of "
        r"$(1 - \gamma) v = \mathbb{E}(r - \gamma v)^+$, which best_return computes.",
        steps=derived.OPTIMUM_STEPS,
        note=_LAWS_NOTE,
    ),
    Claim(
        "saul-singh.any-law.exponential",
        "The optimal return for exponential rewards, given the equation for any law",
        "saul-singh",
        (),
        "extension",
        (
            Equals(derived.exponential_optimum),
            Reference(_THRESHOLDS, _exponential_optimum, _DISCOUNTS),
            Reference(_SOLVER, partial(_solver_cases, "exponential")),
        ),
        derived.EXPONENTIAL_OPTIMUM,
        section="3.1",
        note="It grows like the logarithm of the horizon.",
    ),
    Claim(
        "saul-singh.any-law.pareto",
        "The optimal return for Pareto rewards of infinite variance, given the equation for any law",
        "saul-singh",
        (),
        "extension",
        (
            Equals(derived.pareto_optimum),
            Reference(_THRESHOLDS, _pareto_optimum, _DISCOUNTS),
            Reference(_SOLVER, partial(_solver_cases, "Pareto 2")),
        ),
        derived.PARETO_OPTIMUM,
        section="3.1",
        note="It grows like the square root of the horizon.",
    ),
    Claim(
        "saul-singh.any-law.entropy",
        "The entropy for any law of rewards",
        "saul-singh",
        ("17",),
        "extension",
        (Simulation("policies counted by importance sampling, extrapolated in N", _entropies),),
        prose="Equation (17), as the function entropy computes it, gives the growth rate of the number of "
        "policies for unbounded, heavy-tailed and discrete rewards.",
        steps=derived.ENTROPY_STEPS,
    ),
    Claim(
        "saul-singh.any-law.shell-entropy",
        "The entropy of a shell for any law of rewards",
        "saul-singh",
        ("25",),
        "extension",
        (
            Simulation(
                "policies on a shell counted by importance sampling, extrapolated in N", _shell_entropies
            ),
        ),
        prose="Equation (25), as shell_entropy computes it, does the same for the policies on a Hamming "
        "shell.",
        steps=derived.SHELL_STEPS,
    ),
    Claim(
        "saul-singh.any-law.typical-return",
        "The typical return for any law of rewards",
        "saul-singh",
        ("25",),
        "extension",
        (Simulation("random policies on a shell, extrapolated in N", _typical_returns),),
        prose="A random policy at Hamming radius f returns what the optimal policy would with each action "
        "flipped with probability f. The function typical_return computes it; (26) is the case of the box.",
        steps=derived.TYPICAL_STEPS,
    ),
)

PLOTS = (
    Plot(
        "saul-singh-any-law",
        "saul-singh.any-law.typical-return",
        "Four laws of rewards, at discounts from 0.77 to 0.85. Left: the entropy, and dashed that of the "
        "shell at radius 1/8. Right: the typical return. Points are simulations extrapolated in N, with "
        "bars of two standard errors that are smaller than the points.",
        figures.any_law,
    ),
)
