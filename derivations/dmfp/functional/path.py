"""From the noisy iteration to its path integral (5.1 to 5.5, B.1, B.3), for one pair and any N.

The next states enter only through V, the mean of their values under the pair's transition probabilities.
From 5.2 on, the printed forms have the earlier slips mended, so that each is tested for its own alone.
"""

import sympy as sp

from derivata.derivations.dmfp.functional.gaussian import normal_density, over_response
from derivata.derivations.dmfp.symbols import DISCOUNT, beta
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, interval
from derivata.derivations.formula import Formula, Step

p, q, rho, W, j, V, V_own, nu_W = sp.symbols("p q rho W j V V_own nu_W")
Q_old, response, j_response = sp.symbols("Q_n Qtilde jtilde")

_PAIR = {rho: REAL, beta: DISCOUNT, V: REAL}
_NOISY = {**_PAIR, q: REAL, nu_W: POSITIVE}
_SOURCED = {**_NOISY, j: REAL, j_response: NONNEGATIVE}
_NEXT_VALUE = Step("Write the mean value of the next state as", r"V = \sum_{s'} P_{s'|sa}\, \phi(Q^n_{s':})")

UPDATE_PRINTED = Formula("Q^{n+1}", rho + V + W, {**_PAIR, W: REAL}, (_NEXT_VALUE,))
UPDATE = Formula(
    "Q^{n+1}",
    UPDATE_PRINTED.expr.subs(V, beta * V),
    UPDATE_PRINTED.domains,
    (_NEXT_VALUE, Step("Discount it, as 3.1 does.", r"\phi \to \beta \phi")),
)
_drift = UPDATE.expr.subs(W, 0)


def density() -> sp.Expr:
    """The delta function of 5.2 picks out the one noise that leads to q."""
    return normal_density(q - _drift, nu_W)


def response_integral() -> sp.Expr:
    """5.3 along the imaginary axis, where the integrand's odd part cancels."""
    k = sp.Symbol("k")
    return sp.Integral(sp.cos(k * (q - _drift)) * sp.exp(-nu_W * k**2 / 2), (k, -sp.oo, sp.oo)) / (2 * sp.pi)


DENSITY_PRINTED = Formula(
    "p(q)",
    density().subs(V, V_own),
    {**_NOISY, V_own: REAL},
    (
        _NEXT_VALUE,
        Step("5.2 has the value of the pair's own state in its place.", r"V_{own} = \phi(Q^n_{s:})"),
    ),
)

_noise_cumulant = nu_W * response**2 / 2
_fourier_exponent = response * (q - _drift) + _noise_cumulant
DENSITY = Formula(
    "p(q)",
    over_response(_fourier_exponent, response),
    _NOISY,
    (
        _NEXT_VALUE,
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
_appendix_exponent = response * (q - rho - beta * V) + j * q + j_response * response
WEIGHT_APPENDIX = Formula(
    _WEIGHT,
    over_response(_appendix_exponent + _noise_cumulant, response),
    _SOURCED,
    (
        _NEXT_VALUE,
        Step("For one pair and one iteration, B.3 has the exponent", _appendix_exponent),
        Step(r"The noise's factor $Z_W$ adds this. Then integrate over the response field.", _noise_cumulant),
    ),
)
WEIGHT_MAIN_TEXT = Formula(
    _WEIGHT,
    over_response(response * (Q_old - _drift) + _noise_cumulant + _sources, response),
    {**_SOURCED, Q_old: REAL},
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
    {rho: REAL, beta: DISCOUNT, p: interval(0, 1, "[]"), d: REAL, j: REAL, nu_W: POSITIVE},
    (
        Step(
            "One pair moves to state 1 with probability p, and otherwise to state 2.",
            r"V = p V_1 + (1 - p) V_2",
        ),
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
