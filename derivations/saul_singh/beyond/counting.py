"""Exact counts for evenly spaced rewards, and how they differ from the entropy at finite size."""

import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.symbols import N, phi

g_top, g_bottom, g_mean, sigma = sp.symbols("g_1 g_0 gbar sigma")

TABLE_STEPS = (
    Step(
        r"With $r_i = -1 + 2i/(N - 1)$, a policy that mines $k$ states whose indices add up to $S$ returns:",
        r"v = \frac{2S/(N - 1) - k}{N (1 - \gamma) + \gamma k}",
    ),
    Step(
        r"Such policies are counted by the coefficient of $q^S$ in a Gaussian binomial coefficient.",
        r"q^{k(k-1)/2} \prod_{j=1}^{k} \frac{1 - q^{N-j+1}}{1 - q^j}",
    ),
)

GIBBS_STEPS = (
    Step(
        r"With $n(k, S)$ the exact counts, a sum over $2^N$ policies has fewer than $N^3$ terms.",
        r"\langle v \rangle = \frac{\sum n(k, S) \, v \, e^{N \tilde\alpha v}}{\sum n(k, S) \, e^{N "
        r"\tilde\alpha v}}",
    ),
)

COUNT_CONSTANT = Formula(
    r"\lim \left[ \ln n(v) - N s(v) + \tfrac{1}{2} \ln N \right]",
    (g_top + g_bottom) / 2 - g_mean - sp.log(phi * sigma * sp.sqrt(2 * sp.pi)),
    {g_top: REAL, g_bottom: REAL, g_mean: REAL, phi: POSITIVE, sigma: POSITIVE},
    (
        Step(
            "Let $n(v)$ count the policies that return more than $v$. Mine state $i$ with probability "
            r"$p_i$, at the odds $e^{\phi x_i}$ with $x = r - \gamma v$, and put $g = \ln(1 + e^{\phi x})$. "
            "Exactly:",
            r"n(v) = e^{\sum_i g_i - N \phi (1 - \gamma) v} \, \mathbb{E}[e^{-\phi Y}; Y > 0], \qquad "
            r"Y = \sum_i x_i a_i - N (1 - \gamma) v",
        ),
        Step(
            r"At the saddle point $Y$ is centred and nearly normal, with variance $N \sigma^2$. Only $Y$ of "
            "order 1 matters, where its density is flat.",
            r"\mathbb{E}[e^{-\phi Y}; Y > 0] \approx \frac{1}{\phi \sigma \sqrt{2 \pi N}}, \qquad "
            r"\sigma^2 = \int \rho \, x^2 p (1 - p) \, dr",
        ),
        Step(
            r"The rewards include both ends of the box, where $g$ is $g_0$ and $g_1$. With $\bar g$ its "
            "mean, the trapezoidal rule gives:",
            r"\sum_i g_i = (N - 1) \bar g + \tfrac{1}{2} (g_0 + g_1) + O(1/N)",
        ),
    ),
)


def count_constant() -> sp.Expr:
    """The constant again, with SymPy doing the integral over Y and collecting the terms in N."""
    y, rate, spread, size = sp.symbols("y phi sigma N", positive=True)
    flat_density = 1 / sp.sqrt(2 * sp.pi * size * spread**2)
    tail = sp.integrate(flat_density * sp.exp(-rate * y), (y, 0, sp.oo))
    trapezoid = (N - 1) * g_mean + (g_top + g_bottom) / 2
    # The terms in N phi (1 - gamma) v are common to the count and to N s.
    constant = sp.expand(trapezoid - N * g_mean) + sp.log(tail * sp.sqrt(size))
    return constant.subs({rate: phi, spread: sigma})
