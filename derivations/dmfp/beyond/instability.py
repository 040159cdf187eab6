"""The stability of Section 4.3 needs identical rewards and rows: one terminal state can break it."""

import sympy as sp

from derivata.derivations.dmfp import propagation
from derivata.derivations.dmfp.beyond.correlated import p
from derivata.derivations.dmfp.beyond.exact_maximum import m_A
from derivata.derivations.dmfp.propagation import M_1, M_2, W_1, W_2, alpha_0, m, v
from derivata.derivations.dmfp.symbols import beta, nu_rho
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, interval
from derivata.derivations.formula import Formula, Step

_SUMS = {M_1: p * m, M_2: p * m**2, W_1: p * v, W_2: p**2 * v}
_variance = sp.collect(sp.expand(propagation.NEXT_VARIANCE.expr.subs(_SUMS)), [m, v, nu_rho], sp.factor)

GROWTH = Formula(
    r"\lambda",
    beta * (p + m_A * sp.sqrt(p * (1 - p) / (alpha_0 + 1))),
    {beta: interval(0, 1), p: interval(0, 1), alpha_0: POSITIVE, m_A: NONNEGATIVE},
    (
        Step(
            "Take one live state and one terminal state. Each of A actions stays with mean chance p. If "
            "the live state's value has mean m and variance v, the corrected 4.2 gives each Q-value the "
            "variance",
            _variance,
        ),
        Step(
            "No term is negative, so the standard deviation is at least in proportion to the mean. The "
            r"maximum adds $m_A$ standard deviations, and so, if no mean reward is negative,",
            r"m^{n+1} \ge \lambda\, m^n",
        ),
        Step(
            r"Where $\lambda > 1$ the recursion diverges, although a value with certain rewards r never "
            "exceeds",
            r"r / (1 - \beta)",
        ),
    ),
)
STEP_DOMAINS = {**GROWTH.domains, m: POSITIVE, v: NONNEGATIVE, nu_rho: NONNEGATIVE}


def next_variance() -> sp.Expr:
    """Of a Q-value of the live state, from the mean square of the update."""
    return propagation.variance_from_mean_square().subs(_SUMS)


def growth_from_mean_square() -> sp.Expr:
    """The next mean of the value, from a certain value of 1 and no rewards."""
    certain = {m: 1, v: 0, nu_rho: 0, propagation.mu_rho: 0}
    mean = propagation.NEXT_MEAN.expr.subs(_SUMS).subs(certain)
    return mean + m_A * beta * sp.sqrt(sp.factor(next_variance().subs(certain) / beta**2))
