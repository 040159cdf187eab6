"""Claims on the limit as the discount tends to 1."""

from collections.abc import Iterator
from fractions import Fraction

import mpmath as mp
import sympy as sp

from derivata.derivations.saul_singh.beyond import undiscounted as derived
from derivata.derivations.saul_singh.optimum import OPTIMAL_RETURN
from derivata.derivations.saul_singh.symbols import ROOT, gamma
from derivata.numerics import landscape
from derivata.numerics.evidence.saul_singh.beyond.exact_sums import counted_entropy
from derivata.numerics.evidence.saul_singh.beyond.examples import named_law
from derivata.numerics.evidence.saul_singh.beyond.quadrature import least_average
from derivata.numerics.evidence.saul_singh.simulations import midpoints
from derivata.verify.checks import Case, Equals, Holds, Reference, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.language.statement import Approach, BigO, Statement
from derivata.verify.papers.common.comparisons import of_order, tends_to
from derivata.verify.papers.saul_singh.beyond import figures

TITLE = "Past the paper: an infinite horizon"

_SIZES = (64, 128, 256)
_ALMOST_ONE = 1 - Fraction(1, 10**30)  # Closer to 1 than any two returns of these MDPs are to each other.


def _minimum(bracket: sp.Expr, v: float) -> float:
    """The least average of the bracket over the box."""
    return least_average(lambda phi, rewards: evaluator(bracket, "numpy")(phi=phi, v=v, r=rewards))


def _limit_cases(bracket: sp.Expr) -> Iterator[Case]:
    for v in (Fraction(1, 4), Fraction(1, 2), Fraction(3, 4)):
        limit = landscape.undiscounted_entropy(float(v))
        yield Case({"v": v}, _minimum(bracket, float(v)), "==", limit, 1e-10)
        yield tends_to({"v": v}, limit, _SIZES, [counted_entropy(size, _ALMOST_ONE, v) for size in _SIZES])


def _entropy_gap(_: sp.Expr, shortfall: float) -> float:
    rewards = named_law("normal")
    return landscape.entropy(1.0, 1 - shortfall, rewards) - landscape.undiscounted_entropy(1.0, rewards)


def _is_expansion(series: sp.Expr) -> Statement:
    right, limit = series + BigO(ROOT**3), Approach(gamma, sp.S.One, "-")
    return Statement(OPTIMAL_RETURN.expr, "==", right, derived.BOX_OPTIMUM_NEAR_ONE.domains, limit=limit)


def _optimum_gap(expr: sp.Expr, shortfall: float) -> float:
    """Against a finite MDP, solved by sorting. Its rewards are so dense that it is off by under 1e-8."""
    finite = landscape.Landscape(midpoints(2**17), 1 - shortfall)
    return finite.best_return - evaluator(expr)(gamma=mp.mpf(1 - shortfall))


CLAIMS = (
    Claim(
        "saul-singh.undiscounted.entropy",
        "The entropy as the discount tends to 1",
        "saul-singh",
        ("17",),
        "extension",
        (
            Equals(derived.bracket_limit, part="algebra"),
            Reference(
                "its minimum over the box, and exact counts at discount 1 - 1e-30, extrapolated", _limit_cases
            ),
            Reference(
                "the entropy less its limit, for normal rewards",
                of_order(_entropy_gap, "1 - gamma", (1e-2, 1e-4, 1e-6), 1),
            ),
        ),
        derived.LIMIT_BRACKET,
        section="4",
        note="The paper leaves this limit open. The function undiscounted_entropy computes it. Its range "
        "reaches the top of the rewards' support, so with unbounded rewards every return has a positive "
        "entropy.",
    ),
    Claim(
        "saul-singh.undiscounted.best-return",
        "The optimal return for the box as the discount tends to 1",
        "saul-singh",
        ("20",),
        "extension",
        (
            Holds(_is_expansion, part="algebra"),
            Reference(
                "a solved MDP less the series", of_order(_optimum_gap, "1 - gamma", (1e-2, 1e-3, 1e-4), 1.5)
            ),
        ),
        derived.BOX_OPTIMUM_NEAR_ONE,
        section="4",
        note="The optimum reaches the richest reward only as the inverse square root of the horizon.",
    ),
)

PLOTS = (
    Plot(
        "saul-singh-undiscounted",
        "saul-singh.undiscounted.best-return",
        "Left: the entropy of the box as the discount tends to 1; points are exact counts at discount 1, "
        "extrapolated from 128 and 256 states. Right: the optimal return against the horizon.",
        figures.undiscounted,
    ),
)
