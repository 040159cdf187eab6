"""Claims on the Sommerfeld expansion, equation 44."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from typing import TYPE_CHECKING

import mpmath as mp
import sympy as sp

from derivata.derivations.domain import interval
from derivata.derivations.saul_singh import sommerfeld as derived
from derivata.numerics.evidence.saul_singh.fermi import gaussian_derivative, gaussian_excess, smoothing_excess
from derivata.verify.checks import Case, Equals, Reference, Simulation, evaluator
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.papers.common.comparisons import of_order
from derivata.verify.papers.common.drawing import error_bars
from derivata.verify.papers.saul_singh import estimates
from derivata.verify.plot_style import CORRECTED, PRINTED, SERIES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLE = "The Sommerfeld expansion"

_THRESHOLD = 0.25  # Where the Gaussian density is expanded.
_SHARPNESS = (16, 32, 64)
_MOST_TERMS = 6


@cache
def _taylor_excess(k: int, precision: int) -> mp.mpf:
    return smoothing_excess(lambda x: x ** (2 * k), mp.mpf(1)) / mp.factorial(2 * k)


def _coefficient(k: int, phi: mp.mpf) -> mp.mpf:
    """The integral depends on phi only through a change of scale."""
    return _taylor_excess(k, mp.mp.prec) / phi ** (2 * k + 2)


def _correction(rho: mp.mpf, phi: mp.mpf) -> mp.mpf:
    return rho * _coefficient(0, phi)


def _exact_correction() -> sp.Expr:
    return derived.rho * derived.excess_over_step(sp.S.Zero)


# The paper expands at large phi and has box rewards, so that is where its formula is put to the test.
_PAPERS_RANGE = {derived.rho: interval(0, sp.S.Half, "(]"), derived.phi: interval(10, sp.oo, "[)")}
_CORRECTION_CHECKS = (
    Reference(
        "quadrature of (43) less its step, for a flat density",
        _correction,
        [{"rho": "1/2", "phi": "12"}, {"rho": "3", "phi": "1/7"}],
    ),
    Simulation("random actions on box rewards", estimates.soft_threshold, [{"rho": "1/2", "phi": "16"}]),
)


def _remainder(terms: int, coefficient: sp.Expr, phi: float) -> mp.mpf:
    """What the first terms of the expansion miss, for standard normal rewards."""
    term = partial(evaluator(coefficient), phi=mp.mpf(phi))
    series = mp.fsum(term(k=mp.mpf(k)) * gaussian_derivative(2 * k, _THRESHOLD) for k in range(terms))
    return gaussian_excess(_THRESHOLD, phi) - series


def _taylor_bounds(coefficient: sp.Expr) -> Iterator[Case]:
    for terms, phi in product(range(_MOST_TERMS + 1), (2, *_SHARPNESS)):
        # An even derivative of the Gaussian is largest in size at 0.
        bound = abs(
            evaluator(coefficient)(k=mp.mpf(terms), phi=mp.mpf(phi)) * gaussian_derivative(2 * terms, 0)
        )
        yield Case({"n": terms, "phi": phi}, abs(_remainder(terms, coefficient, phi)), "<=", bound)


def _box_excess(phi: float, threshold: float) -> mp.mpf:
    """The box is the mean of two boxes centred on the threshold, since the integrand is even."""
    return mp.fsum(smoothing_excess(lambda _: 0.25, mp.mpf(phi), 1 + side * threshold) for side in (1, -1))


def _box_bounds(correction: sp.Expr) -> Iterator[Case]:
    for phi in (4, 16, 48):
        reach = phi * (1 - mp.mpf(_THRESHOLD))
        missed = _box_excess(phi, _THRESHOLD) - evaluator(correction)(rho=0.5, phi=mp.mpf(phi))
        yield Case({"phi": phi}, abs(missed), "<=", (1 + reach) * mp.exp(-reach) / phi**2)


def _draw(figure: "Figure", context: Context) -> None:
    left, right = figure.subplots(1, 2)
    curve = [6 + step / 4 for step in range(61)]
    for formula, colour, label in (
        (derived.SOMMERFELD_CORRECTION_PRINTED, PRINTED, "printed"),
        (derived.SOMMERFELD_CORRECTION, CORRECTED, "corrected"),
    ):
        left.plot(curve, [evaluator(formula.expr)(rho=0.5, phi=x) for x in curve], color=colour, label=label)
    sampled = {
        phi: estimates.soft_threshold(context, 0.5, phi, effort=0.1) for phi in (7.0, 10.0, 13.0, 16.0, 20.0)
    }
    error_bars(left, list(sampled), sampled.values(), label="simulated")
    left.set(xlabel=r"$\phi$", ylabel="last term of (44), box")
    left.legend()

    sharpness, coefficient = (2, 4, 8, *_SHARPNESS), derived.SOMMERFELD_COEFFICIENT.expr
    with mp.workdps(30):
        missed = [abs(_remainder(1, -coefficient, phi)) for phi in sharpness]
        right.loglog(sharpness, missed, "--", color=PRINTED, label="printed")
        for terms, colour in enumerate(SERIES[:4], start=1):
            missed = [abs(_remainder(terms, coefficient, phi)) for phi in sharpness]
            right.loglog(sharpness, missed, "o-", color=colour, label=f"{terms} term{'s' * (terms > 1)}")
    right.set(xlabel=r"$\phi$", ylabel="error, normal rewards")
    right.set_xticks(sharpness, map(str, sharpness))
    right.legend()


CLAIMS = (
    Claim(
        "saul-singh.sommerfeld.printed",
        "The Sommerfeld correction",
        "saul-singh",
        ("44",),
        "printed",
        (Equals(_exact_correction, domains=_PAPERS_RANGE), *_CORRECTION_CHECKS),
        derived.SOMMERFELD_CORRECTION_PRINTED,
    ),
    Claim(
        "saul-singh.sommerfeld.corrected",
        "The Sommerfeld correction, given a density that is flat about the threshold",
        "saul-singh",
        ("44",),
        "corrected",
        (Equals(_exact_correction), *_CORRECTION_CHECKS),
        derived.SOMMERFELD_CORRECTION,
    ),
    Claim(
        "saul-singh.sommerfeld.coefficients",
        "The coefficients of the Sommerfeld expansion, to any order",
        "saul-singh",
        ("44",),
        "extension",
        (
            Equals(lambda: derived.excess_over_step(derived.k)),
            Reference(
                "quadrature of (43) less its step, for a power of x",
                _coefficient,
                [{"k": k, "phi": phi} for k, phi in ((0, "5"), (1, "12"), (2, "1/3"), (5, "40"))],
            ),
            Simulation(
                "random actions, weighted by a power of the reward",
                lambda context, k, phi: estimates.soft_threshold(context, 1.0, phi, k),
                [{"k": 1, "phi": "36"}],
            ),
        ),
        derived.SOMMERFELD_COEFFICIENT,
    ),
    Claim(
        "saul-singh.sommerfeld.remainder",
        "The remainder of the Sommerfeld expansion",
        "saul-singh",
        ("44",),
        "extension",
        (
            Reference(
                f"Taylor's bound for normal rewards, up to {_MOST_TERMS} terms",
                _taylor_bounds,
                given=derived.SOMMERFELD_COEFFICIENT,
            ),
            *(
                Reference(
                    f"remainder for n = {n}",
                    of_order(partial(_remainder, n), "phi", _SHARPNESS, -2 * n - 2),
                    given=derived.SOMMERFELD_COEFFICIENT,
                )
                for n in (1, 2, 3, _MOST_TERMS)
            ),
            Reference("the bound for the box", _box_bounds, part="box", given=derived.SOMMERFELD_CORRECTION),
        ),
        prose=r"For a smooth density, n terms leave an error of order $\phi^{-2n-2}$. For the box one term "
        r"leaves at most $(1 + L) e^{-L} / \phi^2$, where $L = \phi (1 - |\gamma v|)$.",
    ),
)

PLOTS = (
    Plot(
        "saul-singh-sommerfeld",
        "saul-singh.sommerfeld.remainder",
        "Left: the last term of (44) with either sign, against random actions on box rewards; two standard "
        "errors are smaller than the points. Right: the expansion's error for standard normal rewards. "
        "With the printed sign it does not gain an order.",
        _draw,
    ),
)
