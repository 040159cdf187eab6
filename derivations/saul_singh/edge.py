"""The entropy just below the optimal return, for the box: the laws 19 and 35 with their prefactors."""

import sympy as sp

from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.optimum import OPTIMUM_IN_ROOT, SURPLUS
from derivata.derivations.saul_singh.sommerfeld import SOMMERFELD_CORRECTION, rho
from derivata.derivations.saul_singh.symbols import BOX_DENSITY, DISCOUNT, ROOT, gamma, in_root, phi, u, v

d, alpha = sp.symbols("d alphatilde", positive=True)

# The integral in (44) less its left side, at v = v* - d.
_SURPLUS = sp.collect(sp.expand(in_root(SURPLUS.subs(v, OPTIMUM_IN_ROOT - d))), d, sp.factor)
_rate = _SURPLUS.coeff(d, 1)
CURVATURE = _SURPLUS.coeff(d, 2)
_CORRECTION = SOMMERFELD_CORRECTION.expr.subs(rho, BOX_DENSITY)

_multiplier = sp.sqrt(-_CORRECTION.subs(phi, 1) / _rate)
# By (45) the slope in d is phi D, and D at the optimum is the surplus's own rate.
_entropy = 2 * _rate * _multiplier
_learning = (_entropy / 2) ** 2

y = sp.Symbol("y")
FERMI_CONSTANT = sp.pi**2 / 12
# Both ends of the box lie at least 1 - gamma from the threshold, which gives this shift.
SHIFT = 4 / u**2
# A bound on everything that the laws leave out, for each unit of loss.
REMAINDER = 5 / u**2
UPPER_BOUND = phi * _SURPLUS + FERMI_CONSTANT / phi
LOWER_BOUND = phi * _SURPLUS + FERMI_CONSTANT / (phi + SHIFT)


def dilogarithm(exponent: sp.Expr) -> sp.Expr:
    return sp.polylog(2, -sp.exp(exponent), evaluate=False)


def inverted(exponent: sp.Expr) -> sp.Expr:
    """The same dilogarithm by the inversion formula."""
    return -(exponent**2) / 2 - 2 * FERMI_CONSTANT - dilogarithm(-exponent)


def smearing(end: sp.Expr) -> sp.Expr:
    """The integral of log(1 + exp(-t)) from 0 to `end`."""
    return FERMI_CONSTANT + dilogarithm(-end)


SPLIT_BRACKET = phi * SURPLUS + sum(smearing(phi * (1 + side * gamma * v)) for side in (1, -1)) / (2 * phi)

_BOUNDS = (
    Step(
        r"Put $v = v^* - d$ and $u = \sqrt{1 - \gamma}$. For $\phi \le 0$ the bracket $F$ of (17) is at "
        r"least $\log 2$, by convexity. For $\phi > 0$ the inversion formula of the dilogarithm splits it "
        r"exactly, with $J(y) = \int_0^y \log(1 + e^{-t}) \, dt$.",
        r"F = \phi G + \frac{J(\phi (1 + \gamma v)) + J(\phi (1 - \gamma v))}{2 \phi}, \qquad G = "
        + sp.latex(_SURPLUS),
    ),
    Step(
        r"$J(y)$ lies between $\pi^2 / 12$ and $y / (y + 4)$ times that, and $1 \pm \gamma v \ge u^2$.",
        r"\phi G + \frac{\pi^2}{12 (\phi + 4 / u^2)} \le F \le \phi G + \frac{\pi^2}{12 \phi}",
    ),
)

MULTIPLIER_LAW = Formula(
    r"\lim_{d \to 0} \phi \sqrt{d}",
    _multiplier.subs(u, ROOT),
    {gamma: DISCOUNT},
    (
        *_BOUNDS,
        Step(
            r"Call the claimed limit $M$. At the minimum, the lower bound cannot exceed the upper bound at "
            r"$M / \sqrt{d}$. With $w = (\phi + 4 / u^2) \sqrt{d} / M$, that forces $w \to 1$.",
            r"\frac{(w - 1)^2}{w} \le \frac{5 \sqrt{d}}{u^3 M}",
        ),
    ),
)

ENTROPY_LAW = Formula(
    r"\lim_{d \to 0} s(v^* - d) / \sqrt{d}",
    _entropy.subs(u, ROOT),
    {gamma: DISCOUNT},
    (
        *_BOUNDS,
        Step(
            r"The entropy is the minimum of $F$, so it lies between the minima of the two bounds.",
            rf"\left| s - {sp.latex(_entropy * sp.sqrt(d))} \right| \le 5 d / u^2",
        ),
    ),
)

LEARNING_LAW = Formula(
    r"\lim_{\tilde\alpha \to \infty} \tilde\alpha^2 (v^* - v)",
    _learning.subs(u, ROOT),
    {gamma: DISCOUNT},
    (
        Step(
            r"(34) is the condition for the maximum of $s + \tilde\alpha v$. The proof of (19) bounds $s$, "
            r"with $d = v^* - v$ and $u = \sqrt{1 - \gamma}$.",
            ENTROPY_LAW.steps[-1].result,
        ),
        Step(
            r"Call the claimed limit $L$. At the maximum, the upper bound is at least the lower bound at "
            r"$d = L / \tilde\alpha^2$. With $x = \tilde\alpha \sqrt{d}$, that forces $x^2 \to L$.",
            r"(x - \sqrt{L})^2 \le \frac{5 (x^2 + L)}{u^2 \tilde\alpha}",
        ),
    ),
)
