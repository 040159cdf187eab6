"""From the noisy iteration to its path integral (5.1 to 5.5, B.1, B.3), on two states.

One pair moves to state 1 with probability p and to state 2 otherwise; V_1 and V_2 are those states' values.
From 5.2 on, the printed forms have the discount restored, so that each is tested for its own slip alone.
"""

import sympy as sp

from derivata.derivations.dmfp.functional.gaussian import normal_density, over_response
from derivata.derivations.dmfp.symbols import DISCOUNT, beta
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, interval
from derivata.derivations.formula import Formula, Step

p, q, rho, W, j, V_1, V_2, nu_W = sp.symbols("p q rho W j V_1 V_2 nu_W")
Q_old, response, j_response = sp.symbols("Q_n Qtilde jtilde")

_PAIR = {rho: REAL, beta: DISCOUNT, p: interval(0, 1, "[]"), V_1: REAL, V_2: REAL}
_NOISY = {**_PAIR, q: REAL, nu_W: POSITIVE}
_SOURCED = {**_NOISY, j: REAL, j_response: NONNEGATIVE}


def bellman_update() -> sp.Expr:
    """Equation 3.1 as a matrix product, plus the noise."""
    return rho + beta * sp.Matrix([p, 1 - p]).dot([V_1, V_2]) + W


_drift = bellman_update().subs(W, 0)
# With the value of the pair's own state in place of the next state's, as 5.2, 5.3 and 5.5 have it.
_drift_own_state = _drift.subs(V_2, V_1)

UPDATE_PRINTED = Formula("Q^{n+1}", rho + p * V_1 + (1 - p) * V_2 + W, {**_PAIR, W: REAL})
UPDATE = Formula(
    "Q^{n+1}",
    UPDATE_PRINTED.expr.subs({V_1: beta * V_1, V_2: beta * V_2}),
    UPDATE_PRINTED.domains,
    (Step("Discount the next state's value, as 3.1 does.", r"\phi \to \beta \phi"),),
)


def _density(drift: sp.Expr) -> sp.Expr:
    """The delta function picks out the one noise that leads to q."""
    return normal_density(W, nu_W).subs(W, q - drift)


def density() -> sp.Expr:
    return _density(_drift)


DENSITY_PRINTED = Formula("p(q)", _density(_drift_own_state), _NOISY)

_noise_cumulant = nu_W * response**2 / 2
_fourier_exponent = response * (q - _drift) + _noise_cumulant
DENSITY = Formula(
    "p(q)",
    over_response(_fourier_exponent, response),
    _NOISY,
    (
        Step(
            "Write the delta function of 5.2 as an integral along the imaginary axis.",
            r"\delta(x) = \int_{-i\infty}^{i\infty} \frac{d\tilde Q}{2\pi i}\, e^{\tilde Q x}",
        ),
        Step("Averaging over the noise removes W and leaves the exponent", _fourier_exponent),
        Step("It is quadratic in the response field, so the integral is Gaussian.", density()),
    ),
)
FOURIER_PRINTED = Formula(
    "p(q)", over_response(_fourier_exponent - response * W, response), {**_NOISY, W: REAL}
)

_sources = j * q + j_response * response
_WEIGHT = r"\frac{dZ}{dq}"
WEIGHT = Formula(
    _WEIGHT,
    over_response(_fourier_exponent + _sources, response),
    _SOURCED,
    (
        Step(
            "Add a source for the next iterate and one for the response field.", _fourier_exponent + _sources
        ),
        Step(
            "Integrate over the response field. What is left is the integrand of 5.4, with the reward "
            "lowered.",
            r"\frac{dZ}{dq} = e^{jq}\, p(q + \tilde j)",
        ),
    ),
)
WEIGHT_MAIN_TEXT = Formula(
    _WEIGHT,
    over_response(response * (Q_old - _drift_own_state) + _noise_cumulant + _sources, response),
    {**_SOURCED, Q_old: REAL},
)
WEIGHT_APPENDIX = Formula(
    _WEIGHT,
    over_response(response * (q - _drift + _sources) + _noise_cumulant, response),
    _SOURCED,
)


def weight_by_definition() -> sp.Expr:
    """The integrand of 5.4, for a reward lowered by the response field's source."""
    return sp.exp(j * q) * density().subs(rho, rho - j_response)


t, d = sp.symbols("t d")
_tilted_win = (1 + sp.erf((d + t * nu_W) / (2 * sp.sqrt(nu_W)))) / 2
_value_mgf = sp.exp(t**2 * nu_W / 2) * (sp.exp(t * d) * _tilted_win + _tilted_win.subs(d, -d))

THREE_ITERATES = Formula(
    "Z[j]",
    sp.exp(j * rho + j**2 * nu_W / 2)
    * _value_mgf.subs(t, j * beta * p)
    * _value_mgf.subs({t: j * beta * (1 - p), d: 0}),
    {rho: REAL, beta: DISCOUNT, p: _PAIR[p], d: REAL, j: REAL, nu_W: POSITIVE},
    (
        Step(
            "The response integrals leave a normal density for each iterate. Integrate the third one first.",
            sp.exp(j * _drift + j**2 * nu_W / 2),
        ),
        Step(
            "A value is the larger of two normal iterates, with means d and 0. Split its integral by the "
            "winner.",
            sp.Eq(sp.Symbol(r"\langle e^{tV} \rangle"), _value_mgf, evaluate=False),
        ),
        Step(
            "The states' noises are independent, so the two factors multiply.",
            r"t = j \beta p \quad\text{and}\quad t = j \beta (1 - p),\ d = 0",
        ),
    ),
)
