"""The special functions that SymPy lacks and Arb encloses. To add one, add an entry to `SPECIAL_FUNCTIONS`.

A name that mpmath or SciPy has keeps its arguments and conventions there.
"""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature

import sympy as sp
from flint import acb, arb


@dataclass(frozen=True)
class SpecialFunction:
    """Both callables take one complex ball for each argument.

    `value` raises ValueError where the function is certainly undefined. `meromorphic` may be true only if
    no branch cut meets the balls. Without it, derivatives and integrals of the function are estimated.
    """

    value: Callable[..., acb]
    meromorphic: Callable[..., bool] | None = None
    aliases: str = ""
    by_quadrature: Callable[..., bool] | None = None  # Where Arb integrates numerically, which is slow.


def _everywhere(*balls: acb) -> bool:
    return True


def _off_negative_axis(*balls: acb) -> bool:
    return all(z.real > 0 or not z.imag.contains(0) for z in balls)


def _last_off_negative_axis(*balls: acb) -> bool:
    return _off_negative_axis(balls[-1])


def _zero_or_off_negative_axis(*balls: acb) -> bool:
    return _off_negative_axis(*(z for z in balls if not z.is_zero()))


def _off_coulomb_cuts(order: acb, eta: acb, z: acb) -> bool:
    return _off_negative_axis(z, 1 + order + 1j * eta, 1 + order - 1j * eta)


def _right_half_plane(*balls: acb) -> bool:
    return all(z.real > 0 for z in balls)


def _above_real_axis(*balls: acb) -> bool:
    return bool(balls[-1].imag > 0)


def _tau(tau: acb) -> acb:
    if tau.imag <= 0:
        raise ValueError("a modular function is taken outside the upper half-plane")
    return tau


def _index(n: acb, allowed: range) -> int:
    found = n.unique_fmpz() if n.is_exact() else None
    if found is None or int(found) not in allowed:
        raise NotImplementedError
    return int(found)


def _theta(n: acb, z: acb, tau: acb) -> acb:
    return z.modular_theta(_tau(tau))[_index(n, range(1, 5)) - 1]


def _theta_of_nome(n: acb, z: acb, q: acb) -> acb:
    if abs(q) >= 1:
        raise ValueError("the nome of a theta function is outside the unit disc")
    if q.is_zero():
        return acb(_index(n, range(1, 5)) > 2)
    value = _theta(n, z / acb.pi(), q.log() / acb(0, arb.pi()))
    return acb(value.real) if z.imag.is_zero() and q.imag.is_zero() and q.real > 0 else value


def _eisenstein_e(weight: acb, tau: acb) -> acb:
    """E_2 from the quasi-period of zeta, and the others by the recurrence of Weierstrass's coefficients."""
    k = _index(weight, range(2, 201, 2)) // 2
    if k == 1:
        return 6 * acb(0.5).elliptic_zeta(_tau(tau)) / acb.pi() ** 2
    g2, g3 = _tau(tau).elliptic_invariants()
    c = {2: g2 / 20, 3: g3 / 28}
    for n in range(4, k + 1):
        c[n] = 3 * sum(c[m] * c[n - m] for m in range(2, n - 1)) / ((2 * n + 1) * (n - 3))
    return c[k] / ((4 * k - 2) * weight.zeta())


def _whittaker(function: Callable[..., acb]) -> Callable[[acb, acb, acb], acb]:
    return lambda k, m, z: (-z / 2).exp() * z ** (m + 0.5) * function(z, m - k + 0.5, 1 + 2 * m)


def _log_abs_gamma(x: acb) -> acb:
    if x.is_exact() and x.contains_integer() and x.real <= 0:
        raise ValueError("the gamma function is taken at a pole")
    return acb(x.lgamma().real) if x.imag.is_zero() else x.lgamma()


SPECIAL_FUNCTIONS: dict[str, SpecialFunction] = {
    "gammaln": SpecialFunction(_log_abs_gamma, _right_half_plane),
    "barnesg": SpecialFunction(lambda z: z.barnes_g(), _everywhere, "barnes_g BarnesG"),
    "log_barnesg": SpecialFunction(
        lambda z: z.log_barnes_g(), _off_negative_axis, "log_barnes_g logbarnesg LogBarnesG"
    ),
    "agm": SpecialFunction(lambda a, b=1: a.agm(b), _right_half_plane, "AGM"),
    "elliprf": SpecialFunction(
        lambda x, y, z: acb.elliptic_rf(x, y, z),
        _zero_or_off_negative_axis,
        "elliptic_rf carlson_rf CarlsonRF",
    ),
    "elliprc": SpecialFunction(
        # At a negative y, mpmath and SciPy take the principal value, which is the real part of Arb's.
        lambda x, y: (
            acb(acb.elliptic_rc(x, y).real)
            if y.imag.is_zero() and x.imag.is_zero() and x.real >= 0
            else acb.elliptic_rc(x, y)
        ),
        _off_negative_axis,
        "elliptic_rc carlson_rc CarlsonRC",
    ),
    "elliprd": SpecialFunction(
        lambda x, y, z: acb.elliptic_rd(x, y, z),
        _zero_or_off_negative_axis,
        "elliptic_rd carlson_rd CarlsonRD",
    ),
    "elliprg": SpecialFunction(
        lambda x, y, z: acb.elliptic_rg(x, y, z),
        _zero_or_off_negative_axis,
        "elliptic_rg carlson_rg CarlsonRG",
    ),
    "elliprj": SpecialFunction(
        lambda x, y, z, p: acb.elliptic_rj(x, y, z, p),
        _right_half_plane,
        "elliptic_rj carlson_rj CarlsonRJ",
        lambda *balls: not all(z.real >= 0 for z in balls),
    ),
    "hyperu": SpecialFunction(
        lambda a, b, z: z.hypgeom_u(a, b), _last_off_negative_axis, "hypgeom_u tricomi_u HypergeometricU"
    ),
    "hyp0f1_regularized": SpecialFunction(
        lambda b, z: z.hypgeom_0f1(b, regularized=True), _everywhere, "hyp0f1r Hypergeometric0F1Regularized"
    ),
    "hyp1f1_regularized": SpecialFunction(
        lambda a, b, z: z.hypgeom_1f1(a, b, regularized=True),
        _everywhere,
        "hyp1f1r Hypergeometric1F1Regularized",
    ),
    "hyp2f1_regularized": SpecialFunction(
        lambda a, b, c, z: z.hypgeom_2f1(a, b, c, regularized=True),
        lambda a, b, c, z: _off_negative_axis(1 - z),
        "hyp2f1r Hypergeometric2F1Regularized",
    ),
    "whitm": SpecialFunction(_whittaker(acb.hypgeom_1f1), _last_off_negative_axis, "WhittakerM"),
    "whitw": SpecialFunction(_whittaker(acb.hypgeom_u), _last_off_negative_axis, "WhittakerW"),
    "coulombf": SpecialFunction(
        lambda order, eta, z: z.coulomb_f(order, eta),
        _off_coulomb_cuts,
        "coulomb_f CoulombF",
    ),
    "coulombg": SpecialFunction(
        lambda order, eta, z: z.coulomb_g(order, eta),
        _off_coulomb_cuts,
        "coulomb_g CoulombG",
    ),
    "jtheta": SpecialFunction(_theta_of_nome, lambda n, z, q: _off_negative_axis(q), "EllipticTheta"),
    "jacobi_theta": SpecialFunction(_theta, _above_real_axis, "modular_theta JacobiTheta"),
    "dedekind_eta": SpecialFunction(
        lambda tau: _tau(tau).modular_eta(), _above_real_axis, "modular_eta DedekindEta"
    ),
    "modular_j": SpecialFunction(lambda tau: _tau(tau).modular_j(), _above_real_axis, "ModularJ"),
    "kleinj": SpecialFunction(lambda tau: _tau(tau).modular_j() / 1728, _above_real_axis, "KleinInvariantJ"),
    "modular_lambda": SpecialFunction(
        lambda tau: _tau(tau).modular_lambda(), _above_real_axis, "ModularLambda"
    ),
    "modular_delta": SpecialFunction(lambda tau: _tau(tau).modular_delta(), _above_real_axis),
    "eisenstein_e": SpecialFunction(_eisenstein_e, _above_real_axis, "EisensteinE"),
    "eisenstein_g": SpecialFunction(
        lambda weight, tau: 2 * _eisenstein_e(weight, tau) * weight.zeta(), _above_real_axis, "EisensteinG"
    ),
    "weierstrass_p": SpecialFunction(
        lambda z, tau: z.elliptic_p(_tau(tau)), _above_real_axis, "elliptic_p WeierstrassP"
    ),
    "weierstrass_zeta": SpecialFunction(
        lambda z, tau: z.elliptic_zeta(_tau(tau)), _above_real_axis, "elliptic_zeta WeierstrassZeta"
    ),
    "weierstrass_sigma": SpecialFunction(
        lambda z, tau: z.elliptic_sigma(_tau(tau)), _above_real_axis, "elliptic_sigma WeierstrassSigma"
    ),
}


def _sympy_class(name: str, function: SpecialFunction) -> type:
    parameters = signature(function.value).parameters.values()
    fewest = sum(parameter.default is parameter.empty for parameter in parameters)
    counts = tuple(range(fewest, len(parameters) + 1))
    return type(name, (sp.Function,), {"nargs": counts, "__module__": __name__})


SPECIAL_CLASSES = {name: _sympy_class(name, function) for name, function in SPECIAL_FUNCTIONS.items()}
SPECIAL_ALIASES = {
    alias: name for name, function in SPECIAL_FUNCTIONS.items() for alias in function.aliases.split()
}
globals().update(SPECIAL_CLASSES)  # Pickle finds a class by its name in its module.
