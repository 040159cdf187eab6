"""Hamming shells about the optimal policy: equations 21 to 26 and 48."""

import sympy as sp

from derivata.derivations.domain import REAL, integers, interval
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.optimum import MINED_IN_ROOT, OPTIMAL_RETURN, THRESHOLD_IN_ROOT
from derivata.derivations.saul_singh.saddle import FOURIER_EXPONENT, muhat, vhat
from derivata.derivations.saul_singh.symbols import (
    ACTION,
    DENOMINATOR,
    DISCOUNT,
    FRACTION,
    ROOT,
    a,
    a_star,
    box_integral,
    f,
    gamma,
    in_root,
    mu,
    mu_star,
    phi,
    r,
    trace,
    u,
    v,
    v_star,
    w,
)

omega, sigma, w_mined, w_jumped = sp.symbols("omega sigma w_1 w_0")

# One state's term of (21). The sign of r - gamma v* is 2 a* - 1.
DISAGREEMENT = a * (1 - a_star) + (1 - a) * a_star

DISTANCE = Formula(
    "d_i",
    a_star - (2 * a_star - 1) * a,
    {a: ACTION, a_star: ACTION},
    (
        Step("One state adds this to (21).", DISAGREEMENT),
        Step(
            r"The threshold rule makes $2 a^* - 1$ the sign of $r - \gamma v^*$. Sum over states.",
            r"d_H = \sum_i d_i = N \mu^* - \sum_i \mathrm{sgn}(r_i - \gamma v^*) \, a_i",
        ),
    ),
)

SHELL_BRACKET = Formula(
    "F_r",
    -phi * (1 - gamma) * v
    + omega * (f - mu_star)
    + sp.log(1 + sp.exp(phi * (r - gamma * v) + omega * sigma)),
    {
        phi: REAL,
        omega: REAL,
        v: REAL,
        r: REAL,
        sigma: integers(-1, 1),
        f: FRACTION,
        mu_star: FRACTION,
        gamma: DISCOUNT,
    },
    (
        Step(
            r"Add this constraint to (37), with the multiplier $\omega$. It is (48), and $\sigma$ is the "
            r"sign of $r - \gamma v^*$.",
            r"\tfrac{1}{N} \sum_i \sigma_i a_i = \mu^* - f",
        ),
        Step(
            r"At the saddle point in $\hat v$ and $\mu$ the other two multipliers are as they are for (17), "
            r"with $D = 1 - \gamma + \gamma\mu$.",
            r"\hat\mu = \gamma \phi v, \qquad \hat v = -\phi D",
        ),
        Step(
            "Put both in, and sum over each state's two actions.",
            r"s_f(v) = \min_{\phi, \omega} \int \rho(r) \, F_r \, dr",
        ),
    ),
)


def exponent_at_saddle() -> sp.Expr:
    """(37) with a multiplier for (48), where it is stationary in v-hat and mu, summed over both actions."""
    exponent = FOURIER_EXPONENT + omega * (f - mu_star + sigma * a)
    # It is linear in the action, so both derivatives hold only the mean reward that is mined.
    stationary = [exponent.diff(variable).subs(a, w / r) for variable in (vhat, mu)]
    multiplier = sp.solve(stationary, [w, muhat], dict=True, simplify=False)[0][muhat]
    return trace(sp.cancel(exponent.subs(muhat, multiplier).subs(vhat, -phi * DENOMINATOR)))


def _over_states(term: sp.Expr) -> sp.Expr:
    """The average over states of a term that is linear in r on each side of the threshold."""
    return sum(
        share * term.subs({sigma: sign, r: 0}) + reward * sp.diff(term, r).subs(sigma, sign)
        for sign, share, reward in ((1, mu_star, w_mined), (-1, 1 - mu_star, w_jumped))
    )


# At the peak phi = 0, and this omega flips each action with probability f.
_PEAK_ODDS = (1 - f) / f


def _at_peak(term: sp.Expr) -> sp.Expr:
    return _over_states(term.subs(phi, 0)).subs(omega, sp.log(_PEAK_ODDS))


_PEAK_STEPS = (
    Step(r"As in (45), the slope of (25) in $v$ is a multiple of $\phi$, so at the peak:", r"\phi = 0"),
    Step(
        r"Stationarity in $\omega$ then flips each action with probability $f$.",
        sp.Eq(sp.exp(omega), _PEAK_ODDS, evaluate=False),
    ),
)


def _mixed(kept: sp.Expr, flipped: sp.Expr) -> sp.Expr:
    return (1 - f) * kept + f * flipped


PEAK_LOCATION = Formula(
    r"\operatorname{argmax}_v s_f(v)",
    _mixed(w_mined, w_jumped) / (1 - gamma + gamma * _mixed(mu_star, 1 - mu_star)),
    {f: FRACTION, gamma: DISCOUNT, mu_star: FRACTION, w_mined: REAL, w_jumped: REAL},
    (
        *_PEAK_STEPS,
        Step(
            r"Stationarity in $\phi$ is linear in $v$. It holds the rewards above and below the threshold.",
            r"w_1 = \int_{r > \gamma v^*} \rho(r) \, r \, dr, \qquad "
            r"w_0 = \int_{r < \gamma v^*} \rho(r) \, r \, dr",
        ),
        Step(
            r"No peak is higher: at these multipliers the bracket is free of $v$, and (25) is a minimum.",
            r"s_f(v) \le -f \ln f - (1 - f) \ln(1 - f)",
        ),
    ),
)

PEAK_HEIGHT = Formula(
    r"\max_v s_f(v)", -f * sp.log(f) - (1 - f) * sp.log(1 - f), {f: interval(0, 1)}, _PEAK_STEPS
)
PEAK_PRINTED = Formula(r"v_f = \max_v s_f(v)", PEAK_HEIGHT.expr, PEAK_HEIGHT.domains)


def peak_residual() -> sp.Expr:
    """The derivative of (25) in omega at the peak, which must vanish."""
    return _at_peak(sp.diff(SHELL_BRACKET.expr, omega))


def stationary_peak() -> sp.Expr:
    """The return at which the derivative of (25) in phi vanishes at the peak."""
    slope, constant = sp.Poly(sp.cancel(_at_peak(sp.diff(SHELL_BRACKET.expr, phi))), v).all_coeffs()
    return -constant / slope


def bracket_at_peak() -> sp.Expr:
    """The value of (25) at the peak. Each logarithm is of a ratio of 1, f and 1 - f, so it may be split."""
    kept = sp.Symbol("kept", positive=True)
    height = _at_peak(SHELL_BRACKET.expr).replace(sp.log, lambda x: sp.log(sp.factor(x).subs(f - 1, -kept)))
    return sp.expand(sp.expand_log(height, force=True)).subs(kept, 1 - f)


_BOX_SIDES = {
    mu_star: MINED_IN_ROOT,
    w_mined: sp.factor(box_integral(r, THRESHOLD_IN_ROOT, 1)),
    w_jumped: sp.factor(box_integral(r, -1, THRESHOLD_IN_ROOT)),
}
_top, _bottom = sp.fraction(in_root(PEAK_LOCATION.expr.subs(_BOX_SIDES)))
# The part of the denominator in f is (1 - u**2)**2, which is gamma**2 and so needs no subtraction.
_bottom = sp.factor(_bottom.subs(f, 0)) + f * sp.expand(sp.diff(_bottom, f).subs(u, ROOT))

_TYPICAL_STEPS = (
    *_PEAK_STEPS,
    Step(
        r"Stationarity in $\phi$ is linear in $v$.",
        sp.Eq(sp.Symbol("v_f"), PEAK_LOCATION.expr, evaluate=False),
    ),
    Step(
        r"Integrate the box on each side of the threshold, with $u = \sqrt{1 - \gamma}$.",
        r", \qquad ".join(f"{sp.latex(name)} = {sp.latex(value)}" for name, value in _BOX_SIDES.items()),
    ),
)

TYPICAL_RETURN = Formula(
    "v_f", (_top / _bottom).subs(u, ROOT), {f: FRACTION, gamma: DISCOUNT}, _TYPICAL_STEPS
)

_PRINTED = (1 - 2 * f) * (1 - gamma**2 * v_star**2) / (2 * (2 - gamma - gamma**2 * v_star * (1 - 2 * f)))
TYPICAL_RETURN_PRINTED = Formula(
    "v_f",
    _PRINTED.subs(v_star, OPTIMAL_RETURN.expr),
    TYPICAL_RETURN.domains,
    (*_TYPICAL_STEPS, Step("The paper writes the result through the optimal return (20).", _PRINTED)),
)


def box_peak() -> sp.Expr:
    """The peak of (25) for the box, with nothing simplified."""
    return stationary_peak().subs(_BOX_SIDES).subs(u, ROOT)
