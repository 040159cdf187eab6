"""The entropy of returns: equations 17, 43, 45 and 46, and their closed forms for the box."""

from collections.abc import Callable

import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL, interval
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.saddle import EXPONENT, SADDLE, eliminated_multiplier, muhat, vhat
from derivata.derivations.saul_singh.symbols import (
    BOX_DENSITY,
    DENOMINATOR,
    DISCOUNT,
    FRACTION,
    gamma,
    logistic,
    mu,
    phi,
    r,
    v,
)

_STATE = {phi: REAL, v: REAL, r: REAL, gamma: DISCOUNT}
_BOX = {phi: POSITIVE, v: interval(-1, 1), gamma: DISCOUNT}

ADVANTAGE = r - gamma * v
OCCUPATION = logistic(phi * ADVANTAGE)
_ODDS = sp.exp(phi * ADVANTAGE)
SOFTPLUS = sp.log(1 + _ODDS)

BRACKET = Formula(
    "F_r",
    -phi * (1 - gamma) * v + SOFTPLUS,
    _STATE,
    (
        Step(
            r"The corrected (41) and (42) hold the same average over states. Eliminate it, with "
            r"$D = 1 - \gamma + \gamma\mu$.",
            r"\hat\mu = -\gamma \hat v v / D = \gamma \phi v, \qquad \hat v = -\phi D",
        ),
        Step(
            r"Put both into (39). The mined fraction drops out, and what is left is convex in $\phi$.",
            r"s(v) = \min_\phi F, \qquad F = \int \rho(r) \, F_r \, dr",
        ),
    ),
)


def _at_saddle(term: sp.Expr) -> sp.Expr:
    """A term of the appendix with phi in place of both multipliers."""
    return term.subs(muhat, eliminated_multiplier()).subs(vhat, -phi * DENOMINATOR)


def exponent_at_saddle() -> sp.Expr:
    exponent = _at_saddle(EXPONENT.expr).replace(sp.exp, lambda x: sp.exp(sp.factor(x)))
    (logarithm,), rest = sp.sift(exponent.args, lambda term: term.has(sp.log), binary=True)
    return logarithm + sp.cancel(sp.Add(*rest))


def _across_box(primitive: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    """The average over the box of a function of r, given its primitive in terms of the odds of mining."""
    top, bottom = (primitive(_ODDS.subs(r, end)) for end in (1, -1))
    return BOX_DENSITY * (top - bottom)


def _softplus_primitive(odds: sp.Expr = _ODDS) -> sp.Expr:
    # Evaluating a polylog starts a slow search for special arguments.
    return -sp.polylog(2, -odds, evaluate=False) / phi


BOX_BRACKET = Formula(
    "F",
    BRACKET.expr - SOFTPLUS + _across_box(_softplus_primitive),
    _BOX,
    (
        Step(
            "The logarithm in (17) has a dilogarithm for its primitive.",
            sp.Eq(sp.Integral(SOFTPLUS, r), _softplus_primitive(), evaluate=False),
        ),
        Step("Take it between the ends of the box (18).", r"s(v) = \min_\phi F"),
    ),
)

STATIONARITY = Formula(
    r"\partial F_r / \partial \phi",
    -(1 - gamma) * v + ADVANTAGE / (1 + sp.exp(-phi * (r - gamma * v))),
    _STATE,
    (
        Step(
            "At the minimum in (17) this derivative averages to zero.",
            r"\int \rho(r) \, \partial_\phi F_r \, dr = 0",
        ),
    ),
)

SLOPE = Formula(
    "ds/dv",
    -phi * (1 - gamma + gamma * mu),
    {phi: REAL, mu: FRACTION, gamma: DISCOUNT},
    (
        Step(
            r"By (43) the change in $\phi$ does not count, so differentiate (17) in $v$ alone.",
            r"\frac{ds}{dv} = -\phi (1 - \gamma) - \gamma \phi "
            r"\int \frac{\rho(r) \, dr}{1 + e^{-\phi (r - \gamma v)}}",
        ),
    ),
)


def slope_of_bracket() -> sp.Expr:
    """The derivative of (17) in v. It is linear in the occupation, whose average (46) calls mu."""
    return sp.cancel(sp.diff(BRACKET.expr, v).subs(_ODDS, mu / (1 - mu)))


BOX_FRACTION = Formula(r"\mu", _across_box(lambda odds: sp.log(1 + odds) / phi), _BOX)

MINED_SHARE = Formula(
    r"\mu_r",
    1 / (1 + sp.exp(-phi * (r - gamma * v))),
    _STATE,
    (
        Step(
            "With the multipliers eliminated, the corrected (40) becomes (46).",
            r"\mu = \int \rho(r) \, \mu_r \, dr",
        ),
        Step("The primitive is the logarithm of (17), so for the box that average is", BOX_FRACTION.expr),
    ),
)


def fraction_at_saddle() -> sp.Expr:
    """One state's share of the mined fraction that solves the corrected (40)."""
    return _at_saddle(mu - SADDLE["40"].expr)


def up_to_reward(average: sp.Expr) -> sp.Expr:
    """An average over the box in closed form, with its upper end moved from 1 to r."""
    moved = {_ODDS.subs(r, 1): _ODDS}
    with sp.evaluate(False):
        return average.xreplace(moved)
