"""The Poisson approximation to the law of a maximum, and its error (Lemma A.1)."""

import sympy as sp

from derivata.derivations.domain import POSITIVE
from derivata.derivations.formula import Formula, Step

q, tau, h = sp.symbols("q tau h")

# The logarithm of the exact chance that one variable stays below the level, between its two bounds.
LOG_BELOW = sp.log(1 - q)
LOG_BELOW_AT_LEAST = -q / (1 - q)
LOG_BELOW_AT_MOST = -q

LEMMA_STEPS = (
    Step(
        "For the chance q that one variable exceeds the level,",
        f"{sp.latex(LOG_BELOW_AT_LEAST)} \\le {sp.latex(LOG_BELOW)} \\le {sp.latex(LOG_BELOW_AT_MOST)}",
    ),
    Step(
        "Sum over the variables. The greatest of the chances tends to 0, so either limit forces the other.",
        r"-\frac{\sum_i q_i}{1 - \max_i q_i} \le \log \prod_i \Phi(u_{ni}) \le -\sum_i q_i",
    ),
)

_log_product = sp.expand(
    sum(LOG_BELOW.diff(q, k).subs(q, 0) * (h * tau) ** k / sp.factorial(k) for k in (1, 2)) / h
)

POISSON_ERROR = Formula(
    r"\lim_{n \to \infty} n \left(e^{-\tau} - \Phi(u_n)^n\right)",
    -sp.exp(_log_product).diff(h).subs(h, 0),
    {tau: POSITIVE},
    (
        Step(
            r"Let each of n variables exceed the level with the chance $h\tau$, where h = 1/n. "
            "To first order in h, the logarithm of the exact product is",
            _log_product,
        ),
    ),
)


def error_as_limit() -> sp.Expr:
    """The limit itself, left for the judge to take."""
    n = sp.Symbol("n", positive=True)
    return sp.Limit(n * (sp.exp(-tau) - sp.exp(n * LOG_BELOW.subs(q, tau / n))), n, sp.oo)
