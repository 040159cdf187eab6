"""Simulated values for the named laws of rewards, with finite sizes extrapolated away."""

from fractions import Fraction

import numpy as np
import sympy as sp

from derivata.numerics.evidence.saul_singh.beyond import simulations
from derivata.numerics.evidence.saul_singh.beyond.exact_sums import counted_entropy
from derivata.numerics.evidence.saul_singh.beyond.examples import matched_discount
from derivata.numerics.evidence.saul_singh.beyond.quadrature import count_ingredients
from derivata.numerics.landscape.chains import LANES
from derivata.verify.checks import evaluator
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, extrapolate
from derivata.verify.papers.common.sampling import allot, scaled

CHUNKS = 64
LAWS = ("normal", "exponential", "Student t4", "binomial")
GIBBS_ALPHAS = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
ALPHAS, LARGE_ALPHAS = (1.0, 2.0), (6, 12)
RADIUS = 0.125
# Returns past the peak of the shell's entropy. The binomial's puts gamma v halfway between two rewards, so
# that the threshold lies on the lattice of sums at every size.
COUNTED_RETURN = {"normal": 0.65, "exponential": 1.47, "Student t4": 0.78, "binomial": 0.625}
_BURN_IN = 100  # Sweeps; the slowest chains run here forget their start in about eight.


def laws(context: Context) -> tuple[str, ...]:
    """The quick profile keeps one continuous law and the discrete one."""
    return context.size(LAWS[::3], LAWS, LAWS)


def discount(law: str) -> float:
    """A discount at which the optimal policy mines a whole number of cells in every MDP used here."""
    return 0.8 if law == "binomial" else matched_discount(law)


def _sizes(context: Context, smallest: int) -> list[int]:
    """Doubling sizes. The deep profile's smaller errors call for one more order of extrapolation."""
    return [smallest << doubling for doubling in range(context.size(3, 3, 4))]


def _per_chunk(context: Context) -> int:
    """A chunk's share of one size's samples; three sizes make 1e7 in the standard profile."""
    return context.size(2**11, 53_248, 2**19)


def optimal_return(context: Context, law: str) -> Estimate:
    sizes, estimates = _sizes(context, 256), []
    for states in sizes:
        count = _per_chunk(context) // states * context.size(2, 1, 1)
        parameters = {"law": law, "states": states, "gamma": discount(law), "count": count}
        rows = context.simulate(simulations.optimal_returns, CHUNKS, **parameters)
        estimates.append(Estimate.from_chunks(rows, CHUNKS * count * states))
    return extrapolate(sizes, estimates)


def typical_return(context: Context, law: str, radius: float) -> Estimate:
    sizes, count, estimates = _sizes(context, 32), _per_chunk(context), []
    for states in sizes:
        parameters = {
            "law": law,
            "states": states,
            "gamma": discount(law),
            "distance": round(radius * states),
        }
        rows = context.simulate(simulations.shell_mean, CHUNKS, count=count, **parameters)
        estimates.append(Estimate.from_chunks(rows, CHUNKS * count))
    return extrapolate(sizes, estimates)


def entropy(context: Context, law: str, v: float, radius: float | None = None) -> Estimate:
    """From counts of policies past v. Each constraint costs a factor of sqrt(N), which is put back."""
    sizes, estimates = _sizes(context, 128), []
    for states in sizes:
        sweeps = max(_per_chunk(context), 2**14) // states
        distance = None if radius is None else round(radius * states)
        parameters = {"law": law, "states": states, "gamma": discount(law), "v": v, "distance": distance}
        rows = context.simulate(simulations.tail_count, CHUNKS, sweeps=sweeps, **parameters)
        count = Estimate.from_chunks(rows, CHUNKS * sweeps * states, lambda row: np.log(row[0]) + row[1])
        narrowing = np.log(states) * (0.5 if radius is None else 1.0)
        estimates.append(scaled(count, 1 / states, narrowing / states))
    return extrapolate(sizes, estimates)


def gibbs_return(context: Context, law: str, states: int, gamma: float, alpha: float, steps: int) -> Estimate:
    """The mean return over `steps` Metropolis steps in all. Each chain is an independent chunk."""
    groups = context.size(1, 2, 8)
    sweeps = max(steps // (groups * LANES * states), _BURN_IN)
    parameters = {"law": law, "states": states, "gamma": gamma, "alpha": alpha, "sweeps": sweeps}
    means = context.simulate(simulations.chain_means, groups, burn_in=_BURN_IN, **parameters).ravel()
    return Estimate.from_chunks(means, len(means) * sweeps * states)


def learned_return(context: Context, law: str, alpha: float) -> Estimate:
    sizes = _sizes(context, 64)
    steps = allot(context.size(3 * 2**20, 34 * 2**20, 2**29), sizes)
    return extrapolate(sizes, [gibbs_return(context, law, n, discount(law), alpha, steps[n]) for n in sizes])


def scaled_loss(context: Context, law: str, alpha: int) -> Estimate:
    """alpha**2 times the mean loss of Metropolis chains, extrapolated in alpha / N."""
    gamma, sizes, losses = discount(law), _sizes(context, 16 * alpha), []
    # A colder chain is noisier, and has more weight in the extrapolation in 1 / alpha**2.
    steps = allot(context.size(2**15, 11 * 2**17, 2**22) * alpha**2, sizes)
    for states in sizes:
        best = simulations.finite_landscape(law, states, gamma).best_return
        found = gibbs_return(context, law, states, gamma, float(alpha), steps[states])
        losses.append(scaled(found, -(alpha**2), alpha**2 * best))
    return extrapolate(sizes, losses)


def paper_gibbs_return(context: Context, alpha: float) -> Estimate:
    """Metropolis on the MDP of the paper's Figure 4."""
    return gibbs_return(
        context, simulations.EVENLY_SPACED, 128, 0.95, alpha, context.size(2**21, 2**25, 2**29)
    )


def count_residual(constant: sp.Expr, states: int, gamma: Fraction, v: Fraction) -> float:
    """ln n - N s + ln(N) / 2, for the exact count n of policies past v, less the formula for its limit."""
    entropy, ingredients = count_ingredients(float(gamma), float(v))
    return float(states * (counted_entropy(states, gamma, v) - entropy) - evaluator(constant)(**ingredients))
