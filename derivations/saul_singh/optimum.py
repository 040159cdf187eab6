"""The optimal policy and its return for box rewards: equations 20 and 47."""

import sympy as sp

from derivata.derivations.domain import REAL, interval
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.symbols import (
    DISCOUNT,
    ROOT,
    box_integral,
    gamma,
    in_root,
    mu_star,
    r,
    u,
    v,
    v_star,
)

# What is left of the stationarity condition (43) at infinite phi. It vanishes at the optimal return.
SURPLUS = sp.collect(sp.expand(box_integral(r - gamma * v, gamma * v, 1) - (1 - gamma) * v), v)

_square, _linear, _constant = sp.Poly(SURPLUS, v).all_coeffs()
_discriminant = sp.expand(_linear**2 - 4 * _square * _constant)
# The smaller root, in the form of the quadratic formula that subtracts nothing.
OPTIMUM_IN_ROOT = in_root(2 * _constant / (sp.sqrt(_discriminant) - _linear))

_STATIONARITY = (
    Step(
        r"As $\phi$ grows the logistic factor in (43) becomes a step at $r = \gamma v$.",
        r"(1 - \gamma) v = \int_{\gamma v}^{1} \tfrac{1}{2} (r - \gamma v) \, dr",
    ),
    Step("The integral over the box leaves a quadratic.", sp.Eq(SURPLUS, 0)),
    Step(
        f"Its discriminant is ${sp.latex(_discriminant)}$. The larger root exceeds the largest reward, "
        "so the optimum is the smaller.",
        sp.Eq(v_star, (-_linear - sp.sqrt(_discriminant)) / (2 * _square)),
    ),
)

OPTIMAL_RETURN_PRINTED = Formula(
    "v^*", (2 - gamma - 2 * sp.sqrt(1 - gamma)) / gamma**2, {gamma: interval(0, 1)}, _STATIONARITY
)

OPTIMAL_RETURN = Formula(
    "v^*",
    OPTIMUM_IN_ROOT.subs(u, ROOT),
    {gamma: DISCOUNT},
    (
        _STATIONARITY[1],
        Step(
            r"Rationalise the smaller root and factor it in $u = \sqrt{1 - \gamma}$.",
            sp.Eq(v_star, OPTIMUM_IN_ROOT),
        ),
    ),
)

THRESHOLD = Formula(
    "r^*",
    gamma * v_star,
    {gamma: DISCOUNT, v_star: REAL},
    (
        Step(
            "Mining is optimal where it is worth more than a jump to an average state.",
            r"\frac{r_i}{1 - \gamma} > \frac{\gamma}{N} \sum_j V_j = \frac{\gamma v^*}{1 - \gamma}",
        ),
    ),
)

THRESHOLD_IN_ROOT = in_root(gamma * OPTIMUM_IN_ROOT)
_ABOVE_THRESHOLD = box_integral(sp.S.One, gamma * v_star, 1)  # (47), whose step sets the lower limit.
MINED_IN_ROOT = in_root(_ABOVE_THRESHOLD.subs(v_star, OPTIMUM_IN_ROOT))

OPTIMAL_FRACTION = Formula(
    r"\mu^*",
    MINED_IN_ROOT.subs(u, ROOT),
    {gamma: DISCOUNT},
    (
        Step(
            r"At infinite $\phi$, (46) counts the states above the threshold.",
            r"\mu^* = \int \rho(r) \, \Theta(r - \gamma v^*) \, dr",
        ),
        Step(
            r"With $u = \sqrt{1 - \gamma}$, (20) gives the threshold.",
            sp.Eq(gamma * v_star, THRESHOLD_IN_ROOT),
        ),
        Step("Integrate the box from there.", sp.Eq(mu_star, MINED_IN_ROOT)),
    ),
)


def rationalised_return() -> sp.Expr:
    """The root inside the box, as the reciprocal of the reversed quadratic's, which survives at gamma = 0."""
    roots = sp.solve(sp.expand(v**2 * SURPLUS.subs(v, 1 / v)), v)
    return 1 / max(roots, key=lambda root: root.subs(gamma, sp.S.Half))
