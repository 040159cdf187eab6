"""The Gumbel law that stands in for the maximum of A standard normals (A.13, A.14)."""

import sympy as sp

from derivata.derivations.dmfp.symbols import A
from derivata.derivations.domain import POSITIVE, REAL, integers
from derivata.derivations.formula import Formula, Step

a, b, t, w, x = sp.symbols("a b t w x")

ACTIONS = integers(1)

# The left side of A.13, whose right side is A.
ACTIONS_AT_LOCATION = b * sp.sqrt(2 * sp.pi) * sp.exp(b**2 / 2)

_squared = (ACTIONS_AT_LOCATION**2).subs(b**2, w)
LAMBERT_ARGUMENT = A**2 / (_squared / (w * sp.exp(w)))

LOCATION = Formula(
    "b",
    sp.sqrt(sp.LambertW(LAMBERT_ARGUMENT)),
    {A: ACTIONS},
    (
        Step(
            "A.13 asks that one draw in A exceed b, with the normal tail replaced by its leading term.",
            sp.Eq(ACTIONS_AT_LOCATION, A, evaluate=False),
        ),
        Step(
            "Square both sides and put w for the square of b.",
            sp.Eq(w * sp.exp(w), LAMBERT_ARGUMENT, evaluate=False),
        ),
        Step(
            "The left side increases from 0, so the one positive root is on the principal branch of Lambert "
            "W.",
            sp.Eq(w, sp.LambertW(LAMBERT_ARGUMENT), evaluate=False),
        ),
    ),
)

TAIL = 1 / ACTIONS_AT_LOCATION.subs(b, x)
_decay_rate = sp.cancel(-TAIL.diff(x) / TAIL)
SCALE_AT_LOCATION = b / (b**2 + 1)  # A.14.

SCALE = Formula(
    "a",
    SCALE_AT_LOCATION.subs(b, LOCATION.expr),
    {A: ACTIONS},
    (
        Step("The leading term of the normal tail beyond x is", TAIL),
        Step("A Gumbel law has an exponential tail. This one decays at the local rate", _decay_rate),
        Step(
            "The scale is the reciprocal of that rate at b, which is A.14.",
            sp.Eq(a, SCALE_AT_LOCATION, evaluate=False),
        ),
    ),
)

_cumulant_function = b * t + sp.loggamma(1 - a * t)
MEAN, VARIANCE = (_cumulant_function.diff(t, order).subs(t, 0) for order in (1, 2))

MOMENTS = Formula(
    r"\begin{pmatrix} \mathbb{E}[G] \\ \operatorname{Var}[G] \end{pmatrix}",
    sp.ImmutableMatrix([MEAN, VARIANCE]),
    {b: REAL, a: POSITIVE},
    (
        Step(
            "A Gumbel variable is a shifted and scaled logarithm of a unit exponential one.",
            r"G = b - a \log E",
        ),
        Step(
            "Euler's integral gives the moments of E, and so the cumulant generating function of G.",
            _cumulant_function.replace(sp.loggamma, lambda z: sp.log(sp.gamma(z))),
        ),
        Step("Its first derivative at 0 is the mean.", MEAN),
        Step("Its second derivative at 0 is the variance, in which the scale is squared.", VARIANCE),
    ),
)


def in_actions(expression: sp.Expr) -> sp.Expr:
    """Write the constants a and b out in terms of the number of actions."""
    return expression.xreplace({a: SCALE.expr, b: LOCATION.expr})


def in_location(expression: sp.Expr) -> sp.Expr:
    """Write the number of actions back in terms of b, whose square is the Lambert function's value."""
    return expression.xreplace({LOCATION.expr**2: b**2})


def moments_from_gamma() -> sp.ImmutableMatrix:
    """The Gumbel mean and variance from raw moments, which are derivatives of Euler's integral."""
    generating = sp.exp(b * t) * sp.gamma(1 - a * t)
    mean, square = (generating.diff(t, order).subs(t, 0) for order in (1, 2))
    return sp.ImmutableMatrix([mean, square - mean**2])


SCALE_SLOPE = sp.factor(SCALE_AT_LOCATION.diff(b))
TURNING_POINT = Formula(
    r"A_{\mathrm{turn}}",
    ACTIONS_AT_LOCATION.subs(b, max(sp.roots(sp.numer(SCALE_SLOPE), b))),
    steps=(
        Step(
            "The left side of A.13 has a positive slope in b, so b rises with the number of actions.",
            sp.factor(ACTIONS_AT_LOCATION.diff(b)),
        ),
        Step("The slope of A.14 in b is positive below b = 1 and negative above it.", SCALE_SLOPE),
    ),
)
