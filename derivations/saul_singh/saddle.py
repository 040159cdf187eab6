"""The saddle point of the density of returns: equations 36 to 42.

Every sum in the appendix is an average over states of one term, so each formula here is that term,
for a state of reward r. With equal rewards it is the whole average.
"""

import sympy as sp

from derivata.derivations.domain import REAL, integers
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.symbols import (
    DENOMINATOR,
    DISCOUNT,
    FRACTION,
    N,
    a,
    gamma,
    mu,
    r,
    trace,
    v,
)

muhat, vhat, D = sp.symbols("muhat vhat D")

_DOMAINS = {muhat: REAL, vhat: REAL, mu: FRACTION, v: REAL, r: REAL, gamma: DISCOUNT}

# One state's share of the exponent of (37).
FOURIER_EXPONENT = muhat * (mu - a) + vhat * (v - r * a / DENOMINATOR)
TRACED_EXPONENT = trace(FOURIER_EXPONENT)

EXPONENT = Formula(
    "h_r",
    sp.log(1 + sp.exp(-muhat - r * vhat / DENOMINATOR)) + muhat * mu + vhat * v,
    _DOMAINS,
    (
        Step("The exponent of (37) is a sum over states of terms like this one.", FOURIER_EXPONENT),
        Step(
            "So the sum over policies is a product of sums over the two actions, and (39) is the average "
            "of their logarithms.",
            r"\sum_\pi e^{\cdots} = e^{N h}, \qquad h = \frac{1}{N} \sum_i h_{r_i}",
        ),
    ),
)

_occupation = 1 / (1 + sp.exp(muhat + vhat * r / DENOMINATOR))


def _saddle_equation(variable: sp.Symbol) -> Formula:
    """The derivative of (39) by one variable, tidied into the paper's shape."""
    weight = sp.exp(-muhat - r * vhat / DENOMINATOR)
    inner = sp.diff(weight.exp, variable)
    outer = sp.diff(EXPONENT.expr - sp.log(1 + weight), variable)
    name = sp.latex(variable)
    chain_rule = Step(
        r"Differentiate (39), with $D = 1 - \gamma + \gamma\mu$. The average over states stays an average.",
        rf"\frac{{\partial h}}{{\partial {name}}} = {sp.latex(outer)} + \frac{{1}}{{N}} \sum_i "
        rf"\frac{{{sp.latex(inner.subs(DENOMINATOR, D).subs(r, sp.Symbol('r_i')))}}}"
        r"{1 + e^{\hat\mu + \hat v r_i / D}}",
    )
    return Formula(rf"\partial h_r / \partial {name}", outer + inner * _occupation, _DOMAINS, (chain_rule,))


def _printed(variable: sp.Symbol, outside: sp.Expr, summand: sp.Expr) -> Formula:
    """The right side as printed, for N states that all have the reward r."""
    name = rf"\partial h / \partial {sp.latex(variable)}"
    return Formula(name, outside + N * summand, {**_DOMAINS, N: integers(1)})


# Each is keyed by its equation's number.
VARIABLES = {"40": muhat, "41": vhat, "42": mu}
SADDLE = {label: _saddle_equation(variable) for label, variable in VARIABLES.items()}
SADDLE_PRINTED = {
    "40": _printed(muhat, mu, -_occupation),
    "41": _printed(vhat, v, -r / DENOMINATOR * _occupation),
    # With the 1/N that all three lack restored, so that (42) is tested for its own error alone.
    "42": Formula(
        r"\partial h / \partial \mu", muhat + gamma * vhat * r / DENOMINATOR * _occupation, _DOMAINS
    ),
}


def eliminated_multiplier() -> sp.Expr:
    """The value of mu-hat that the corrected (41) and (42) force, whatever the rewards are."""
    weighted = sp.Symbol("W")  # The average over states of reward times occupation.
    by_return, by_fraction = (SADDLE[label].expr.subs(_occupation, weighted / r) for label in ("41", "42"))
    return sp.solve([by_return, by_fraction], [weighted, muhat], dict=True, simplify=False)[0][muhat]
