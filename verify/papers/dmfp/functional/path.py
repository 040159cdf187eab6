"""Claims on the noisy iteration and its path integral."""

from functools import partial

import mpmath as mp

from derivata.derivations.dmfp.functional import path
from derivata.derivations.dmfp.symbols import discounted
from derivata.numerics.evidence.dmfp.functional import references
from derivata.numerics.evidence.dmfp.functional.simulation import noisy_iteration
from derivata.verify.checks import Equals, Exact, Point, Reference, Simulation
from derivata.verify.claim import Claim
from derivata.verify.papers.dmfp.functional.instances import simulated

TITLE = "The generating functional: the path integral"

_PAIRS: tuple[Point, ...] = (
    {"rho": "0.5", "beta": "0.9", "V": "-1.25"},
    {"rho": -1, "beta": "0.3", "V": "0.92"},
)
_NOISY = [{**pair, "q": "0.7", "nu_W": noise} for pair, noise in zip(_PAIRS, (2, "0.6"), strict=True)]
_SOURCED = [{**point, "j": "0.4", "jtilde": "0.2"} for point in _NOISY]
_ITERATED = (
    {"rho": "0.5", "beta": "0.9", "p": "0.25", "d": "0.7", "j": "0.6", "nu_W": "0.8"},
    {"rho": -1, "beta": "0.5", "p": "0.9", "d": "-1.5", "j": "-0.5", "nu_W": 2},
)
_SLOPE = "the slope of the next iterate's distribution function"
_TILTED = "that slope for a lowered reward, times the exponential of 5.4"
_RESTORED = "Shown with the discount restored."

_STEPS = (
    {**_PAIRS[0], "W": "0.1", "p": "0.25", "V_1": 1, "V_2": -2},
    {**_PAIRS[1], "W": -3, "p": "0.8", "V_1": "0.4", "V_2": 3},
)
_UPDATE_CHECKS = (
    Exact("the expected return of one step to either of two states", references.update, _STEPS),
)


def _contour_weight(q: mp.mpf, j: mp.mpf, jtilde: mp.mpf, rho: mp.mpf, **rest: mp.mpf) -> mp.mpf:
    """The response field multiplies its source as it does minus the reward."""
    return mp.exp(j * q) * references.contour_density(q, rho=rho - jtilde, **rest)


_claim = partial(Claim, paper="dmfp")

CLAIMS = (
    _claim(
        id="dmfp.noisy-iteration.printed",
        title="The noisy iteration is Q-value iteration plus noise",
        equations=("5.1", "B.1"),
        form="printed",
        formula=path.UPDATE_PRINTED,
        checks=_UPDATE_CHECKS,
    ),
    _claim(
        id="dmfp.noisy-iteration.corrected",
        title="With its discount, the noisy iteration is 3.1 plus noise",
        note="This restates 3.1, so there is nothing to prove.",
        equations=("5.1", "B.1"),
        form="corrected",
        formula=path.UPDATE,
        checks=_UPDATE_CHECKS,
    ),
    _claim(
        id="dmfp.trajectory-density.printed",
        title="The density of the next iterate",
        equations=("5.2",),
        form="printed",
        formula=path.DENSITY_PRINTED,
        checks=(
            Equals(path.density, domains=discounted(path.DENSITY_PRINTED)),
            Reference(_SLOPE, references.density, [{**point, "V_own": 1} for point in _NOISY]),
        ),
        note=_RESTORED,
    ),
    _claim(
        id="dmfp.response-field.printed",
        title="That density as an integral over a response field",
        equations=("5.3",),
        form="printed",
        formula=path.FOURIER_PRINTED,
        checks=(
            Equals(path.density, domains=discounted(path.FOURIER_PRINTED)),
            Reference(_SLOPE, references.density, [{**point, "W": 1} for point in _NOISY]),
        ),
        note=_RESTORED,
    ),
    _claim(
        id="dmfp.trajectory-density.corrected",
        title="The response integral gives the density of the next iterate",
        equations=("5.2", "5.3"),
        form="corrected",
        formula=path.DENSITY,
        checks=(
            Equals(path.response_integral),
            Reference(_SLOPE, references.density, _NOISY),
            Reference("quadrature along the imaginary axis", references.contour_density, _NOISY),
        ),
    ),
    _claim(
        id="dmfp.path-integral.printed",
        title="The path integral of the main text is the generating function",
        equations=("5.5",),
        form="printed",
        formula=path.WEIGHT_MAIN_TEXT,
        checks=(
            Equals(path.weight_by_definition, domains=discounted(path.WEIGHT_MAIN_TEXT)),
            Reference(_TILTED, references.weight, [{**point, "Q_n": 1} for point in _SOURCED]),
        ),
        note=_RESTORED,
    ),
    _claim(
        id="dmfp.path-integral-appendix.printed",
        title="The path integral of the appendix has the integrand of the generating function",
        equations=("B.3",),
        form="printed",
        formula=path.WEIGHT_APPENDIX,
        checks=(Equals(path.weight_by_definition), Reference(_TILTED, references.weight, _SOURCED)),
        note="In the extracted text a bracket closes after the sources. It is read as closing before them, "
        f"as in 5.5 and B.12. {_RESTORED}",
    ),
    _claim(
        id="dmfp.path-integral.corrected",
        title="Mended, the path integral of the main text has the same integrand",
        equations=("5.5", "B.3"),
        form="corrected",
        formula=path.WEIGHT,
        checks=(Reference("quadrature along the imaginary axis", _contour_weight, _SOURCED),),
        note="Mended, 5.5 is B.3, so the proof is that of the claim before, and is not counted again. This "
        "claim does the integral over the response field numerically.",
    ),
    _claim(
        id="dmfp.path-integral.three-iterates",
        title="The path integral, done in full for two states, two actions and three iterates",
        equations=("5.5", "B.3"),
        form="corrected",
        formula=path.THREE_ITERATES,
        checks=(
            Reference("quadrature over each state's value", references.three_iterates, _ITERATED),
            Simulation("the noisy iteration", partial(simulated, chunk=noisy_iteration), _ITERATED[:1]),
        ),
        note="The first iterate is 0, and the source is on one pair of the third. The next states' rewards "
        "are d and 0 in state 1, and both 0 in state 2.",
    ),
)
