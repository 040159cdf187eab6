"""Claims on the entropy of Hamming shells and on its ends: equations 25 and 48, and Figure 2."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from itertools import product

import mpmath as mp
import numpy as np
import sympy as sp

from derivata.derivations.formula import Step
from derivata.derivations.saul_singh import shells as derived
from derivata.derivations.saul_singh.returns import RETURN
from derivata.numerics.evidence.saul_singh import policy_sums
from derivata.numerics.evidence.saul_singh.simulations import midpoints
from derivata.numerics.evidence.saul_singh.small_mdps import (
    REWARDS,
    best_policy,
    hamming_distance,
    mined_mean,
    policies,
)
from derivata.numerics.landscape.entropies import shell_entropy
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.landscape.shells import shell_extremes
from derivata.verify.checks import Case, Equals, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.papers.common.comparisons import of_order, one_peak
from derivata.verify.papers.saul_singh import estimates, figures
from derivata.verify.papers.saul_singh.minima import entropy_at_end, minimum
from derivata.verify.papers.saul_singh.saddle import unequal_rewards

TITLE = "Hamming shells"

_CENTRE = (1, 0, 0, 1)  # The optimal policy for the four unequal rewards at these discounts.
_TILTS = (
    {"phi": "2", "omega": "1/2", "v": "3/10", "f": "1/4", "gamma": "3/4"},
    {"phi": "-1/3", "omega": "-3", "v": "-1/5", "f": "3/4", "gamma": "1/2"},
)
_RADII = (0.05, 0.25, 0.75)  # With gamma = 0.95, those of Figure 2.
_MANY_STATES = 250_000  # Its product with mu* is within 0.001 of a whole number.


def _distances(expr: sp.Expr) -> Iterator[Case]:
    rewards, discount = REWARDS[:5], Fraction(3, 4)
    centre, best = best_policy(rewards, discount)
    above = [int(reward > discount * best) for reward in rewards]
    for policy in policies(5):
        linear = sum(
            evaluator(expr, "math")(a=a, a_star=a_star) for a, a_star in zip(policy, above, strict=True)
        )
        yield Case({"policy": policy}, hamming_distance(policy, centre), "==", linear)


def _averaged(expr: sp.Expr, **point: mp.mpf) -> mp.mpf:
    term = partial(evaluator(expr), mu_star=mp.mpf(sum(_CENTRE)) / 4, **point)
    return mp.fsum(term(r=r, sigma=2 * a - 1) for r, a in zip(unequal_rewards(), _CENTRE, strict=True)) / 4


def _tilted(**point: mp.mpf) -> mp.mpf:
    return policy_sums.tilted_exponent(unequal_rewards(), centre=_CENTRE, **point)


def _public_entropy(expr: sp.Expr) -> Iterator[Case]:
    for v, f in ((0.4, 0.05), (0.65, 0.05), (0, 0.25), (0.5, 0.25), (-0.3, 0.75), (0, 0.75)):
        yield Case({"v": v, "f": f}, shell_entropy(v, f, 0.95), "==", minimum(expr, v, 0.95, f), 1e-10)


@cache
def _ends(f: float) -> tuple[float, float]:
    return shell_extremes(Landscape(midpoints(_MANY_STATES), 0.95), round(f * _MANY_STATES))


def _near_root(side: int, f: float, expr: sp.Expr, gap: float) -> float:
    return entropy_at_end(expr, _ends(f)[side > 0], side * gap, 0.95, f)


def _single_peaks(expr: sp.Expr) -> Iterator[Case]:
    for f in _RADII:
        returns = np.linspace(*_ends(f), 16)[1:-1]
        yield from one_peak({"f": f}, "v", list(returns), [minimum(expr, v, 0.95, f) for v in returns])


def _unique_extremes(expr: sp.Expr) -> Iterator[Case]:
    for discount in (Fraction(3, 4), Fraction(19, 20)):
        returns = {
            p: evaluator(expr, "math")(w=mined_mean(REWARDS, p), mu=Fraction(sum(p), 8), gamma=discount)
            for p in policies(8)
        }
        centre, shells = max(returns, key=returns.__getitem__), defaultdict(list)
        for policy, value in returns.items():
            shells[hamming_distance(policy, centre)].append(value)
        for distance, side in product(range(1, 8), (1, -1)):
            extreme, runner_up, *_ = sorted(side * value for value in shells[distance])
            yield Case({"gamma": discount, "distance": distance}, extreme, "<", runner_up)


def _ranges(_: sp.Expr) -> Iterator[Case]:
    for gamma, states in product((0.75, 0.95), (128, 1024)):
        landscape, distances = Landscape.evenly_spaced(states, gamma), range(0, states + 1, states // 128)
        widths = [np.ptp(shell_extremes(landscape, distance)) for distance in distances]
        point = {"gamma": gamma, "N": states}
        yield from one_peak(point, "distance", distances, widths)
        yield Case({**point, "distance": states}, widths[-1], "==", 0, 1e-13)


CLAIMS = (
    Claim(
        "saul-singh.hamming-distance",
        "The Hamming distance is linear in the actions",
        "saul-singh",
        ("48",),
        "printed",
        (Equals(lambda: derived.DISAGREEMENT), Reference("every policy of a 5-state MDP", _distances)),
        derived.DISTANCE,
    ),
    Claim(
        "saul-singh.shell-bracket",
        "The exponent at the saddle point of a shell",
        "saul-singh",
        ("25",),
        "printed",
        (
            Equals(derived.exponent_at_saddle),
            Reference("the tilted sum over all policies of 4 states", _tilted, _TILTS, implied=_averaged),
        ),
        derived.SHELL_BRACKET,
    ),
    Claim(
        "saul-singh.shell-entropy",
        "The entropy of a shell against counted policies",
        "saul-singh",
        ("25",),
        "printed",
        (
            Simulation(
                "policies on a shell counted by importance sampling, extrapolated in N",
                estimates.entropy,
                [
                    {"v": "3/10", "f": "1/4", "gamma": "3/4"},
                    {"v": "-1/4", "f": "3/4", "gamma": "3/4"},
                ],
                implied=minimum,
                given=derived.SHELL_BRACKET,
            ),
            Reference("the function numerics.shell_entropy", _public_entropy, given=derived.SHELL_BRACKET),
        ),
        prose="The minimum in (25) is the limit (23) of the logarithm of the number of policies on a shell, "
        "over N.",
    ),
    Claim(
        "saul-singh.shell-single-peak",
        "The entropy of a shell has one peak",
        "saul-singh",
        (),
        "printed",
        (
            Reference(
                "(25) across the shells of the paper's Figure 2", _single_peaks, given=derived.SHELL_BRACKET
            ),
        ),
        prose="For the box, the entropy of a shell rises to a single peak and then falls.",
        section="appendix",
    ),
    Claim(
        "saul-singh.shell-roots",
        "The roots of a shell's entropy are its best and worst returns",
        "saul-singh",
        (),
        "printed",
        tuple(
            Reference(
                f"the entropy extrapolated to the {end} return at f = {f} of 250,000 states",
                # At these gaps, terms exponentially small in phi are still dying away.
                of_order(partial(_near_root, side, f), "gap", (4e-3, 2e-3, 1e-3), 1.5, or_faster=True),
                part=end,
                given=derived.SHELL_BRACKET,
            )
            for (side, end), f in product(((1, "best"), (-1, "worst")), _RADII[1:])
        ),
        prose="The entropy (25) falls to zero at the best return on the shell and at the worst, so its roots "
        "bound the loss.",
        section="3.2",
    ),
    Claim(
        "saul-singh.shell-unique-extremes",
        "Each shell has one best and one worst policy",
        "saul-singh",
        (),
        "printed",
        (Reference("every shell of an 8-state MDP with irregular rewards", _unique_extremes, given=RETURN),),
        prose="For rewards drawn from a density, each shell almost surely has a single best policy and a "
        "single worst.",
        section="3.2",
        steps=(
            Step(
                "By (11), two different policies tie only if the rewards obey a non-trivial linear equation.",
                r"\sum_i r_i \left( a_i / D - a'_i / D' \right) = 0, \qquad D = 1 - \gamma + \gamma\mu",
            ),
        ),
        note="Evenly spaced rewards, as in the paper's simulations, can tie at special discounts.",
    ),
    Claim(
        "saul-singh.shell-range",
        "The range of returns widens and then contracts",
        "saul-singh",
        (),
        "printed",
        (Reference("exact extremes of the shells of 128 and 1,024 states", _ranges),),
        prose="As the radius grows, the gap between a shell's best and worst returns first widens, then "
        "contracts, and closes at radius 1.",
        section="3.2",
    ),
)

PLOTS = (
    Plot(
        "saul-singh-figure-2",
        "saul-singh.shell-entropy",
        "Figure 2 of Saul and Singh, redrawn at discount 0.95. Lines: the entropy (25); dotted: the typical "
        "return (26). Points: policies counted by importance sampling and extrapolated in N. Below: points "
        "less lines, with two standard errors.",
        figures.shell_entropies,
        (6.3, 3.6),
    ),
)
