"""Claims on the entropy of returns: equations 17, 43, 45 and 46, and Figure 1."""

import math
from collections.abc import Iterator
from functools import partial

import mpmath as mp
import sympy as sp

from derivata.derivations.domain import interval
from derivata.derivations.saul_singh import entropy as derived
from derivata.derivations.saul_singh.saddle import EXPONENT, SADDLE
from derivata.derivations.saul_singh.symbols import BOX_DENSITY, phi, r
from derivata.numerics.evidence.saul_singh import box, policy_sums
from derivata.numerics.evidence.saul_singh.simulations import midpoints
from derivata.numerics.landscape.counting import count_policies
from derivata.numerics.landscape.entropies import entropy
from derivata.numerics.landscape.model import Landscape
from derivata.verify.checks import Case, Equals, Holds, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.comparisons import of_order
from derivata.verify.papers.saul_singh import estimates, figures
from derivata.verify.papers.saul_singh.minima import entropy_at_end, minimum
from derivata.verify.papers.saul_singh.saddle import averaged, unequal_rewards

TITLE = "The entropy of returns"

_TILTS = ({"phi": "2", "v": "3/10", "gamma": "3/4"}, {"phi": "1/3", "v": "-1/5", "gamma": "19/20"})
_RETURNS = ({"v": "3/10", "gamma": "3/4"}, {"v": "3/10", "gamma": "19/20"})


def _tilted(**point: mp.mpf) -> mp.mpf:
    return policy_sums.tilted_exponent(unequal_rewards(), **point)


def _tilted_slope(phi: mp.mpf, **point: mp.mpf) -> mp.mpf:
    return mp.diff(lambda x: _tilted(phi=x, **point), phi)


def _least(expr: sp.Expr, **point: mp.mpf) -> tuple[mp.mpf, mp.mpf]:
    """The minimiser in phi of a bracket's average over four states, and the minimum."""
    slope = sp.diff(expr, phi)
    best = mp.findroot(lambda x: averaged(slope, phi=x, **point), (0, 1))
    return best, averaged(expr, phi=best, **point)


def _solved_saddle(expr: sp.Expr) -> Iterator[Case]:
    for gamma in (0.5, 0.75):
        point = {"v": mp.mpf(0.5), "gamma": mp.mpf(gamma)}

        def at_saddle(term: sp.Expr, muhat: mp.mpf, vhat: mp.mpf, mu: mp.mpf, point: dict = point) -> mp.mpf:
            return averaged(term, muhat=muhat, vhat=vhat, mu=mu, **point)

        saddle = mp.findroot([partial(at_saddle, each.expr) for each in SADDLE.values()], (0.5, -1, 0.5))
        yield Case(point, at_saddle(EXPONENT.expr, *saddle), "==", _least(expr, **point)[1], 1e-25)


def _is_average(term: sp.Expr, rest: sp.Expr, closed: sp.Expr) -> list[Statement]:
    """As the box's upper end moves, the closed form has the integrand for its slope, and starts at `rest`."""
    moving, domains = derived.up_to_reward(closed), derived.BOX_BRACKET.domains
    with sp.evaluate(False):
        at_start = moving.xreplace({r: sp.S.NegativeOne})
    return [
        Statement(sp.Derivative(moving, r), "==", BOX_DENSITY * term, {**domains, r: interval(-1, 1, "[]")}),
        Statement(at_start, "==", rest, domains),
    ]


def _integrated_bracket(phi: mp.mpf, v: mp.mpf, gamma: mp.mpf) -> mp.mpf:
    return box.average(lambda r: mp.log(1 + mp.exp(phi * (r - gamma * v)))) - phi * (1 - gamma) * v


def _closed_minimum(expr: sp.Expr, **point: mp.mpf) -> mp.mpf:
    slope = evaluator(sp.diff(expr, phi))
    best = mp.findroot(lambda x: mp.re(slope(phi=x, **point)), (2, 3))
    return mp.re(evaluator(expr)(phi=best, **point))


def _counted_excess(v: float, gamma: float, expr: sp.Expr, states: int) -> float:
    return math.log(count_policies(states, gamma, v) * math.sqrt(states)) / states - minimum(expr, v, gamma)


def _public_entropy(expr: sp.Expr) -> Iterator[Case]:
    for v, gamma in ((-0.4, 0.75), (0, 0.75), (0.2, 0), (0.44, 0.75), (0.3, 0.95), (0.66, 0.95)):
        yield Case({"v": v, "gamma": gamma}, entropy(v, gamma), "==", minimum(expr, v, gamma), 1e-10)


def _near_root(side: int, expr: sp.Expr, gap: float) -> float:
    """The entropy at the best (side 1) or worst (side -1) return of a large solved MDP."""
    end = side * Landscape(side * midpoints(30_000), 0.95).best_return
    return entropy_at_end(expr, end, side * gap, 0.95)


def _slope_by_formula(expr: sp.Expr, **point: mp.mpf) -> mp.mpf:
    best, _ = _least(derived.BRACKET.expr, **point)
    return evaluator(expr)(phi=best, mu=averaged(derived.OCCUPATION, phi=best, **point), **point)


def _slope_of_minimum(v: mp.mpf, gamma: mp.mpf) -> mp.mpf:
    return mp.diff(lambda x: policy_sums.entropy(unequal_rewards(), x, gamma), v)


def _integrated_fraction(phi: mp.mpf, v: mp.mpf, gamma: mp.mpf) -> mp.mpf:
    return box.average(lambda r: box.logistic(phi * (r - gamma * v)))


CLAIMS = (
    Claim(
        "saul-singh.entropy-bracket",
        "The exponent at the saddle point",
        "saul-singh",
        ("17",),
        "printed",
        (
            Equals(derived.exponent_at_saddle),
            Reference("the tilted sum over all policies of 4 states", _tilted, _TILTS, implied=averaged),
            Reference("(39) at a numerical root of the corrected (40) to (42)", _solved_saddle),
        ),
        derived.BRACKET,
    ),
    Claim(
        "saul-singh.entropy",
        "The entropy against counted policies",
        "saul-singh",
        ("17",),
        "printed",
        (
            *(
                Reference(
                    f"exact counts of returns above {v} at gamma = {gamma}, less the entropy",
                    of_order(partial(_counted_excess, v, gamma), "N", (64, 128, 256), -1),
                    given=derived.BRACKET,
                )
                for v, gamma in ((0.3, 0.75), (0.5, 0.95))
            ),
            Simulation(
                "policies counted by importance sampling, extrapolated in N",
                estimates.entropy,
                _RETURNS,
                implied=minimum,
                given=derived.BRACKET,
            ),
            Reference("the function numerics.entropy", _public_entropy, given=derived.BRACKET),
        ),
        prose=r"The minimum in (17) is the limit (16) of the logarithm of the number of policies, over N. "
        r"At finite N that is smaller by $\ln(N)/(2N) + O(1/N)$.",
        note="Outside the range of returns the bracket has no minimum, and the entropy is minus infinity.",
    ),
    Claim(
        "saul-singh.entropy.dilogarithms",
        "The entropy of the box in dilogarithms, given (17)",
        "saul-singh",
        ("17",),
        "extension",
        (
            Holds(partial(_is_average, derived.SOFTPLUS, derived.BRACKET.expr - derived.SOFTPLUS)),
            Reference("quadrature of (17)", _integrated_bracket, _TILTS),
            Reference(
                "its minimum against the entropy of the most random policy with that return",
                lambda v, gamma: box.saddle(v, gamma).entropy,
                _RETURNS[:1],
                implied=_closed_minimum,
            ),
        ),
        derived.BOX_BRACKET,
    ),
    Claim(
        "saul-singh.entropy-roots",
        "The roots of the entropy are the best and worst returns",
        "saul-singh",
        (),
        "printed",
        tuple(
            Reference(
                f"the entropy extrapolated to the {end} return of a 30,000-state MDP",
                of_order(partial(_near_root, side), "gap", (4e-3, 2e-3, 1e-3), 1.5),
                part=end,
                given=derived.BRACKET,
            )
            for side, end in ((1, "best"), (-1, "worst"))
        ),
        prose="For the box, the entropy (17) falls to zero at the best return and at the worst.",
        section="3.1",
        note="The proviso that the optimal policy be unique matters: if a share of the rewards lay exactly "
        "at the threshold, their actions would be free and the entropy would end above zero.",
    ),
    Claim(
        "saul-singh.stationarity",
        "The stationarity condition",
        "saul-singh",
        ("43",),
        "printed",
        (
            Equals(lambda: sp.diff(derived.BRACKET.expr, phi)),
            Reference(
                "numerical derivative of the sum over all policies", _tilted_slope, _TILTS, implied=averaged
            ),
        ),
        derived.STATIONARITY,
    ),
    Claim(
        "saul-singh.entropy-slope",
        "The slope of (17) in the return, with the multiplier held at its minimum",
        "saul-singh",
        ("45",),
        "printed",
        (
            Equals(derived.slope_of_bracket),
            Reference(
                "numerical derivative of the entropy of four rewards",
                _slope_of_minimum,
                _RETURNS[:1],
                implied=_slope_by_formula,
            ),
        ),
        derived.SLOPE,
    ),
    Claim(
        "saul-singh.mined-fraction",
        "The mined fraction at the saddle point, and its closed form for the box",
        "saul-singh",
        ("46",),
        "printed",
        (
            Equals(derived.fraction_at_saddle),
            Holds(lambda share: _is_average(share, sp.S.Zero, derived.BOX_FRACTION.expr), "box"),
            Reference(
                "quadrature of (46)", _integrated_fraction, _TILTS, part="box", given=derived.BOX_FRACTION
            ),
        ),
        derived.MINED_SHARE,
    ),
)

PLOTS = (
    Plot(
        "saul-singh-figure-1",
        "saul-singh.entropy",
        "Figure 1 of Saul and Singh, redrawn. Lines: the entropy (17) for the box. Points: policies counted "
        "by importance sampling and extrapolated in N. Below: points less lines, with two standard errors.",
        figures.entropies,
        (6.3, 3.6),
    ),
)
