"""Learning at high temperature: equations 27 to 34."""

import sympy as sp

from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.returns import HORIZON, RETURN
from derivata.derivations.saul_singh.symbols import DISCOUNT, FRACTION, N, gamma, mu, v, w

beta, alpha, alphatilde, m, q, gap = sp.symbols("beta alpha alphatilde m q Delta")

_HIGH_TEMPERATURE = {m: alpha * N, beta: alphatilde / alpha}  # (31) and (32)


def mean_exponent(trial_mean: sp.Expr) -> sp.Expr:
    """The mean of -beta E / N by (27), for trials that each have the given mean."""
    return (beta * m * trial_mean / N).subs(_HIGH_TEMPERATURE)


_EXPONENT = r"\mathbb{E}[-\beta E_\pi] / N"

EXPONENT_PRINTED = Formula(
    _EXPONENT,
    alphatilde * v,
    {alphatilde: POSITIVE, v: REAL, gamma: DISCOUNT},
    (
        Step(
            "A trial that is normalised as in (7) has the mean v. Add m of them, and use (31) and (32).",
            r"\beta m = N \tilde\alpha",
        ),
    ),
)

EXPONENT = Formula(
    _EXPONENT,
    mean_exponent(HORIZON.expr * v),
    EXPONENT_PRINTED.domains,
    (
        Step(
            "A trial adds up discounted rewards from a uniform start, so by (3) and (7) its mean is:",
            HORIZON.expr * v,
        ),
        Step("Add m of them in (27), and use (31) and (32).", r"\beta m = N \tilde\alpha"),
    ),
)

# A normalised trial is worth gamma**t r, where t is the number of jumps before the first mined state.
# Its square is a trial of the same policy with the rewards and the discount squared.
_SECOND_MOMENT = RETURN.expr.subs({w: q, gamma: gamma**2}, simultaneous=True)

EXPONENT_VARIANCE = Formula(
    r"\operatorname{Var}(\beta E_\pi) / N",
    (beta**2 * m / N).subs(_HIGH_TEMPERATURE) * (_SECOND_MOMENT - RETURN.expr**2),
    {alphatilde: POSITIVE, alpha: POSITIVE, w: REAL, q: NONNEGATIVE, mu: FRACTION, gamma: DISCOUNT},
    (
        Step(
            r"A normalised trial that jumps $t$ times and then mines the reward $r$ is worth $\gamma^t r$. "
            "Its square is a trial with the discount and rewards squared, so (11) gives its second moment.",
            rf"{sp.latex(_SECOND_MOMENT)}, \qquad w = \frac{{1}}{{N}} \sum_i r_i a_i, \qquad "
            r"q = \frac{1}{N} \sum_i r_i^2 a_i",
        ),
        Step("The m trials are independent. Use (31) and (32).", r"\beta^2 m / N = \tilde\alpha^2 / \alpha"),
    ),
)


def first_step_variance() -> sp.Expr:
    """The same variance by conditioning on the first state: it is mined, or the trial starts afresh."""
    moment = sp.Symbol("M")
    mean, square = (
        sp.solve(paid + (1 - mu) * gamma**power * moment - moment, moment, simplify=False)[0]
        for power, paid in ((1, w), (2, q))
    )
    return (beta**2 * m * (square - mean**2) / N).subs(_HIGH_TEMPERATURE)


def acceptance(rise: sp.Expr) -> sp.Expr:
    """The Metropolis rule (28), for a move that raises the energy by `rise`."""
    return sp.Piecewise((1, rise < 0), (sp.exp(-beta * rise), True))


def balanced_ratio() -> sp.Expr:
    """The ratio of probabilities at which the flows of (28) between two neighbours cancel."""
    return sp.piecewise_fold(acceptance(gap) / acceptance(-gap))


GIBBS_RATIO = Formula(
    r"P_{\pi'} / P_\pi",
    sp.exp(-beta * gap),
    {beta: POSITIVE, gap: REAL},
    (
        Step(
            r"With $\Delta = E' - E$, the flows between two neighbours balance if:",
            r"P_{\pi'} / P_\pi = W(\pi \to \pi') / W(\pi' \to \pi)",
        ),
        Step(
            "Single flips connect all policies, so this fixes the stationary law up to its normalisation.",
            r"P_\pi = e^{-\beta E_\pi} / Z, \qquad Z = \sum_\pi e^{-\beta E_\pi}",
        ),
    ),
)
