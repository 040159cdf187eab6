"""Claims on the typical return of a shell: equations 24 and 26, and Figure 3."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

import sympy as sp
from scipy import optimize

from derivata.derivations.domain import interval
from derivata.derivations.formula import Formula
from derivata.derivations.saul_singh import shells as derived
from derivata.derivations.saul_singh.symbols import FRACTION, f, in_root, mu_star, u
from derivata.numerics.evidence.saul_singh import box
from derivata.numerics.evidence.saul_singh.small_mdps import REWARDS, hamming_distance, mined_mean, policies
from derivata.verify.checks import Between, Case, Equals, Holds, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.comparisons import of_order
from derivata.verify.papers.common.sampling import exponent, variance
from derivata.verify.papers.saul_singh import estimates, figures
from derivata.verify.papers.saul_singh.minima import minimum

TITLE = "The typical return on a shell"

_POINTS = [
    {"f": radius, "gamma": discount}
    for radius, discount in (
        ("1/4", "19/20"),
        ("3/4", "3/4"),
        ("1/20", "19/20"),
        ("1/3", "0.999999"),
        ("9/10", "0"),
    )
]
# At these discounts the optimal policy mines exactly a third and a sixth of the states.
_SAMPLED = ({"f": "1/4", "gamma": "3/4"}, {"f": "7/8", "gamma": "24/25"})
_BOX_SIDES = {"mu_star": "1/3", "w_1": "2/9", "w_0": "-2/9"}  # At gamma = 3/4, where the threshold is 1/3.
_SHELLS = "random policies on shells, extrapolated from 24 to 192 states"

_INNER_SHELLS = {f: interval(0, 1), mu_star: FRACTION}

_PEAK = Reference("the peak of (25) by quadrature and root finding", box.typical_return, _POINTS)
_TYPICAL_CHECKS = (Equals(derived.box_peak), _PEAK, Simulation(_SHELLS, estimates.on_shell, _SAMPLED))


def _numerical_peak(radius: float) -> optimize.OptimizeResult:
    """The place and minus the height of the peak of (25) at gamma = 3/4, by a search over v."""
    bracket = derived.SHELL_BRACKET.expr
    return optimize.minimize_scalar(
        lambda v: -minimum(bracket, v, 0.75, radius), bounds=(0.05, 0.3), options={"xatol": 1e-7}
    )


def _searched_location(expr: sp.Expr) -> Iterator[Case]:
    point = {"f": 0.25, "gamma": 0.75, **{name: Fraction(value) for name, value in _BOX_SIDES.items()}}
    # A peak is flat, so doubles place it to about half their digits.
    yield Case(point, _numerical_peak(0.25).x, "==", evaluator(expr, "math")(**point), 1e-6)


def _shell_averages(expr: sp.Expr) -> Iterator[Case]:
    """At any size, the formula is the mean numerator of (11) on the shell over its mean denominator."""
    centre, gamma = (1, 0, 0, 1, 0), Fraction(3, 4)
    sides = {"w_1": mined_mean(REWARDS, centre), "w_0": mined_mean(REWARDS, tuple(1 - a for a in centre))}
    for distance in range(6):
        shell = [policy for policy in policies(5) if hamming_distance(policy, centre) == distance]
        paid = sum(mined_mean(REWARDS, policy) for policy in shell)
        scale = sum(1 - gamma + gamma * Fraction(sum(policy), 5) for policy in shell)
        point = {"f": Fraction(distance, 5), "gamma": gamma, "mu_star": Fraction(2, 5), **sides}
        yield Case(point, paid / scale, "==", evaluator(expr, "math")(**point))


def _searched_height(expr: sp.Expr) -> Iterator[Case]:
    yield Case({"f": 0.25}, -_numerical_peak(0.25).fun, "==", evaluator(expr, "math")(f=0.25), 1e-11)


def _shell_size_error(expr: sp.Expr, states: int) -> float:
    size = math.log(math.comb(states, states // 4)) + math.log(states) / 2
    return size / states - evaluator(expr, "math")(f=0.25)


def _variance_exponents(context: Context) -> Iterator[Between]:
    for point in _SAMPLED:
        radius, discount = (float(Fraction(point[name])) for name in ("f", "gamma"))
        variances = estimates.on_shells(context, radius, discount, variance)
        yield Between(point, exponent(variances), -1.1, -0.9)


def _negative_slope(expr: sp.Expr) -> Statement:
    """In u = sqrt(1 - gamma) the derivative factors, and its sign shows."""
    return Statement(in_root(sp.diff(expr, f)), "<", sp.S.Zero, {f: FRACTION, u: interval(0, 1, "(]")})


def _falls(expr: sp.Expr) -> Iterator[Case]:
    for gamma, step in product((0.0, 0.75, 0.95), range(20)):
        nearer, further = (evaluator(expr, "math")(f=k / 20, gamma=gamma) for k in (step, step + 1))
        yield Case({"f": step / 20, "gamma": gamma}, nearer, ">", further)


CLAIMS = (
    Claim(
        "saul-singh.shell-peak.printed",
        "The typical return as the maximum of the entropy",
        "saul-singh",
        ("24",),
        "printed",
        (_PEAK, Simulation(_SHELLS, estimates.on_shell, _SAMPLED[:1])),
        derived.PEAK_PRINTED,
    ),
    Claim(
        "saul-singh.shell-peak.corrected",
        "Where the entropy of a shell peaks, given (25)",
        "saul-singh",
        ("24",),
        "corrected",
        (
            Equals(derived.stationary_peak),
            Holds(lambda _: Statement(derived.peak_residual(), "==", sp.S.Zero, _INNER_SHELLS), "omega"),
            Reference("a numerical search for the peak of (25)", _searched_location),
            Reference("averages over every shell of a 5-state MDP", _shell_averages),
            Simulation(_SHELLS, estimates.on_shell, [{**_SAMPLED[0], **_BOX_SIDES}]),
        ),
        derived.PEAK_LOCATION,
    ),
    Claim(
        "saul-singh.shell-peak.height",
        "The height of that peak, given (25)",
        "saul-singh",
        ("24",),
        "extension",
        (
            Equals(derived.bracket_at_peak),
            Reference("a numerical search for the peak of (25)", _searched_height),
            Reference(
                "the size of the shell at f = 1/4, less the height",
                of_order(_shell_size_error, "N", (64, 256, 1024), -1),
            ),
        ),
        derived.PEAK_HEIGHT,
    ),
    Claim(
        "saul-singh.shell-concentration",
        "Almost every policy on a shell has the typical return",
        "saul-singh",
        (),
        "printed",
        (
            Simulation(
                f"variance of {_SHELLS}",
                partial(estimates.on_shell, statistic=variance),
                _SAMPLED,
                given=Formula(r"\operatorname{Var} v", sp.S.Zero),
            ),
            Simulation("the exponent of N in that variance", _variance_exponents),
        ),
        prose="The variance of the return over a shell vanishes as the number of states grows, as a power of "
        "N between -1.1 and -0.9.",
        section="3.2",
    ),
    Claim(
        "saul-singh.typical-return",
        "The typical return for the box, given (20) and (25)",
        "saul-singh",
        ("26",),
        "printed",
        _TYPICAL_CHECKS,
        derived.TYPICAL_RETURN_PRINTED,
    ),
    Claim(
        "saul-singh.typical-return.stable",
        "The typical return, free of cancellation, given (20) and (25)",
        "saul-singh",
        ("26",),
        "extension",
        _TYPICAL_CHECKS,
        derived.TYPICAL_RETURN,
        note="The form that is exported. As printed, (26) loses digits when the discount nears 1.",
    ),
    Claim(
        "saul-singh.typical-return.falls",
        "The typical return falls with the radius, given (26)",
        "saul-singh",
        (),
        "printed",
        (
            Holds(_negative_slope, given=derived.TYPICAL_RETURN),
            Reference("(26) at neighbouring radii", _falls, given=derived.TYPICAL_RETURN),
        ),
        prose="As the radius goes from 0 to 1, the typical return moves steadily down from the optimum.",
        section="3.2",
    ),
)

PLOTS = (
    Plot(
        "saul-singh-figure-3",
        "saul-singh.typical-return",
        "Figure 3 of Saul and Singh, redrawn at the discount of their Figure 2, 0.95. Lines: the best, "
        "typical (26) and worst returns; dashed: (24) read literally. Circles: random policies of 128 states "
        "with evenly spaced rewards, with two standard errors (smaller than the circles). Crosses: that "
        "MDP's exact extremes. Its returns are divided by its own optimum.",
        figures.shell_returns,
        (6.3, 3.2),
    ),
)
