"""The limit as the discount tends to 1, which the paper leaves open."""

import sympy as sp

from derivata.derivations.domain import REAL, interval
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.entropy import BRACKET
from derivata.derivations.saul_singh.optimum import OPTIMUM_IN_ROOT
from derivata.derivations.saul_singh.symbols import ROOT, a, gamma, phi, r, u, v, v_star

_TERMS = 3

LIMIT_BRACKET = Formula(
    r"\lim_{\gamma \to 1} F_r",
    BRACKET.expr.subs(gamma, 1),
    {phi: REAL, v: REAL, r: REAL},
    (
        Step(
            "At discount 1, (11) is the mean reward of the mined states, and (17) loses its first term.",
            r"s(v) \to \inf_\phi \int \rho(r) \, F_r \, dr",
        ),
        Step(
            r"The change in $\phi$ does not count to first order, so the entropy arrives at this rate:",
            r"\partial s / \partial \gamma = \phi \, v \, (1 - \mu)",
        ),
    ),
)

BOX_OPTIMUM_NEAR_ONE = Formula(
    r"v^* + O\big((1 - \gamma)^{3/2}\big)",
    sum(OPTIMUM_IN_ROOT.diff(u, k).subs(u, 0) * ROOT**k / sp.factorial(k) for k in range(_TERMS)),
    {gamma: interval(0, 1)},
    (Step(r"Expand (20) in $u = \sqrt{1 - \gamma}$.", sp.Eq(v_star, OPTIMUM_IN_ROOT)),),
)


def bracket_limit() -> sp.Expr:
    """One state's two actions, weighted by the constraint that the mined rewards average to v."""
    return sp.log(sp.Sum(sp.exp(phi * (r - v) * a), (a, 0, 1)))
