"""The Sommerfeld expansion of the stationarity condition, equation 44, to any order."""

import sympy as sp

from derivata.derivations.domain import NONNEGATIVE, POSITIVE, integers
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.symbols import logistic, phi

rho, x, k = sp.symbols("rho x k")


def _fermi_moment(power: sp.Expr) -> sp.Expr:
    """The integral of x**power / (1 + exp(phi x)) over x > 0, from the alternating geometric series."""
    return sp.factorial(power) * (1 - 2**-power) * sp.zeta(power + 1) / phi ** (power + 1)


_FOLD = Step(
    r"Put $x = r - \gamma v$, subtract the step from the logistic factor in (43), and fold the negative "
    "half-line onto the positive one. Both halves come with a minus sign.",
    r"\Delta = -\int_0^\infty \frac{x \, [\rho(\gamma v + x) + \rho(\gamma v - x)]}{1 + e^{\phi x}} \, dx",
)

SOMMERFELD_COEFFICIENT = Formula(
    "c_k",
    -2 * sp.expand_func(_fermi_moment(2 * k + 1).rewrite(sp.gamma) / sp.gamma(2 * k + 1)),
    {k: integers(0), phi: POSITIVE},
    (
        _FOLD,
        Step(
            "Odd terms of the density's Taylor series cancel.",
            r"\Delta \sim \sum_{k \ge 0} c_k \, \rho^{(2k)}(\gamma v), \qquad "
            r"c_k = -\frac{2}{(2k)!} \int_0^\infty \frac{x^{2k+1}}{1 + e^{\phi x}} \, dx",
        ),
        Step(
            "Expand in powers of the exponential and integrate term by term.",
            r"\int_0^\infty \frac{x^{p}}{1 + e^{\phi x}} \, dx = "
            r"\frac{p!}{\phi^{p+1}} \sum_{j \ge 1} \frac{(-1)^{j-1}}{j^{p+1}}",
        ),
        Step(
            "Taylor's theorem bounds what is left after n terms by the size of the next.",
            r"\Big| \Delta - \sum_{k<n} c_k \, \rho^{(2k)}(\gamma v) \Big| \le |c_n| \, \sup |\rho^{(2n)}|",
        ),
    ),
)

SOMMERFELD_CORRECTION = Formula(
    r"\Delta",
    rho * SOMMERFELD_COEFFICIENT.expr.subs(k, 0),
    {rho: NONNEGATIVE, phi: POSITIVE},
    (
        _FOLD,
        Step(
            r"Only $x$ of order $1/\phi$ matters, so to leading order the density is the constant "
            r"$\rho = \rho(\gamma v)$.",
            r"\Delta = -2 \rho \int_0^\infty \frac{x}{1 + e^{\phi x}} \, dx",
        ),
        Step(
            "The integral is an alternating sum of inverse squares.",
            sp.Eq(sp.Integral(x * logistic(-phi * x), (x, 0, sp.oo)), _fermi_moment(sp.S.One)),
        ),
    ),
)

SOMMERFELD_CORRECTION_PRINTED = Formula(
    r"\Delta", sp.pi**2 * rho / (6 * phi**2), SOMMERFELD_CORRECTION.domains
)


def excess_over_step(order: sp.Expr) -> sp.Expr:
    """(43) less its step, for one even term of the density's series. It is not folded, so has no sign yet."""
    halves = ((0, -sp.oo, 0), (1, 0, sp.oo))
    moment = sum(
        sp.Integral(x ** (2 * order + 1) * (logistic(phi * x) - step), (x, low, high))
        for step, low, high in halves
    )
    return moment / sp.factorial(2 * order)
