"""The entropy just below the optimal return, for the box: the laws 19 and 35 with their prefactors."""

from functools import cache

import sympy as sp

from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.optimum import OPTIMUM_IN_ROOT, SURPLUS
from derivata.derivations.saul_singh.sommerfeld import SOMMERFELD_CORRECTION, rho
from derivata.derivations.saul_singh.symbols import BOX_DENSITY, DISCOUNT, ROOT, gamma, in_root, phi, u, v

d, alpha = sp.symbols("d alphatilde", positive=True)

# The integral in (44) less its left side, at v = v* - d.
_SURPLUS = sp.collect(sp.expand(in_root(SURPLUS.subs(v, OPTIMUM_IN_ROOT - d))), d, sp.factor)
_rate = _SURPLUS.coeff(d, 1)
# The surplus is _rate * d * (1 + CURVATURE * d), so this sets how far the laws are from exact.
CURVATURE = sp.factor(_SURPLUS.coeff(d, 2) / _rate).subs(u, ROOT)
_CORRECTION = SOMMERFELD_CORRECTION.expr.subs(rho, BOX_DENSITY)

_multiplier = sp.sqrt(-_CORRECTION.subs(phi, 1) / _rate)
# By (45) the slope in d is phi D, and D at the optimum is the surplus's own rate.
_entropy = 2 * _rate * _multiplier
_learning = (_entropy / 2) ** 2

MULTIPLIER_LAW = Formula(
    r"\lim_{d \to 0} \phi \sqrt{d}",
    _multiplier.subs(u, ROOT),
    {gamma: DISCOUNT},
    (
        Step(
            r"Put $v = v^* - d$ and $u = \sqrt{1 - \gamma}$ in the corrected (44). The box is flat, so the "
            "expansion has no further term.",
            sp.Eq(_SURPLUS, -_CORRECTION),
        ),
        Step(r"Keep the term linear in $d$.", sp.Eq(phi, _multiplier / sp.sqrt(d))),
    ),
)

ENTROPY_LAW = Formula(
    r"\lim_{d \to 0} s(v^* - d) / \sqrt{d}",
    _entropy.subs(u, ROOT),
    {gamma: DISCOUNT},
    (
        *MULTIPLIER_LAW.steps,
        Step(
            r"By (47), $1 - \gamma + \gamma\mu^* = u$, so (45) gives the slope.",
            sp.Eq(sp.Symbol("s'"), -_rate * _multiplier / sp.sqrt(d)),
        ),
        Step(
            "Integrate from the optimum, where the entropy is zero.",
            sp.Eq(sp.Symbol("s"), _entropy * sp.sqrt(d)),
        ),
    ),
)

LEARNING_LAW = Formula(
    r"\lim_{\tilde\alpha \to \infty} \tilde\alpha^2 (v^* - v)",
    _learning.subs(u, ROOT),
    {gamma: DISCOUNT},
    (
        Step(
            r"Put (19), with its prefactor, into (34); $d = v^* - v$ and $u = \sqrt{1 - \gamma}$.",
            sp.Eq(alpha, sp.diff(_entropy * sp.sqrt(d), d)),
        ),
        Step("Solve for the loss.", sp.Eq(d, _learning / alpha**2)),
    ),
)


def _minimum() -> tuple[sp.Expr, sp.Expr]:
    """The minimiser and the minimum of (17) with all powers of d kept, by another road than (45).

    The bracket is the primitive in phi of (44), less terms that are exponentially small in phi.
    """
    surplus, positive_phi = sp.symbols("G phi", positive=True)
    bracket = sp.integrate(surplus + _CORRECTION.subs(phi, positive_phi), positive_phi)
    (best,) = sp.solve(sp.diff(bracket, positive_phi), positive_phi)
    return best.subs(surplus, _SURPLUS), bracket.subs(positive_phi, best).subs(surplus, _SURPLUS)


@cache
def ratios() -> dict[str, sp.Expr]:
    """At each loss d, the quantities whose limits the three laws give."""
    best, entropy = _minimum()
    return {
        "multiplier": best * sp.sqrt(d),
        "entropy": entropy / sp.sqrt(d),
        "learning": sp.factor(d * sp.diff(entropy**2, d) ** 2 / (4 * entropy**2)),
    }
