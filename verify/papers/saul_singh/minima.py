"""What the brackets of equations 17 and 25 predict for the box, by minimising them in double precision."""

from functools import cache, lru_cache

import numpy as np
import sympy as sp
from scipy import optimize, special

from derivata.derivations.saul_singh.optimum import OPTIMAL_RETURN
from derivata.derivations.saul_singh.shells import omega
from derivata.derivations.saul_singh.symbols import phi
from derivata.verify.checks import evaluator


@cache
def _rule() -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Legendre on [0, 1]; 256 nodes resolve a logistic step of width 1/100 to about 1e-10."""
    return special.roots_sh_legendre(256)


@lru_cache(maxsize=8)
def _with_gradient(bracket: sp.Expr) -> sp.Tuple:
    return sp.Tuple(bracket, sp.diff(bracket, phi), sp.diff(bracket, omega))


def minimum(bracket: sp.Expr, v: float, gamma: float, f: float = 0.5) -> float:
    """The least, over phi and omega, of the average over the box of one state's bracket."""
    v, gamma, f = float(v), float(gamma), float(f)
    threshold = gamma * evaluator(OPTIMAL_RETURN.expr, "math")(gamma=gamma)
    nodes, weights = _rule()
    # The sign in equation 25 jumps at the threshold, so each side takes its own rule.
    r = np.concatenate([threshold + (end - threshold) * nodes for end in (1, -1)])
    masses = np.concatenate([abs(end - threshold) * weights / 2 for end in (1, -1)])
    fixed = {"v": v, "gamma": gamma, "f": f, "mu_star": (1 - threshold) / 2, "sigma": np.sign(r - threshold)}
    terms = evaluator(_with_gradient(bracket), "numpy")

    def averaged(multipliers: np.ndarray) -> tuple[float, list[float]]:
        value, *gradient = (
            np.sum(masses * term) for term in terms(phi=multipliers[0], omega=multipliers[1], r=r, **fixed)
        )
        return value, gradient

    found = optimize.minimize(averaged, np.zeros(2), jac=True, options={"gtol": 1e-9})
    if not np.abs(found.jac).max() < 1e-7:
        raise ArithmeticError(f"the bracket has no minimum at v = {v}")
    return float(found.fun)


def entropy_at_end(bracket: sp.Expr, end: float, gap: float, gamma: float, f: float = 0.5) -> float:
    """The entropy extrapolated to `end` from `gap` and 4 `gap` inside it; the gap is negative at a left end.

    The square root of the gap cancels, so at a root of the entropy what is left is of order gap**1.5.
    """
    return 2 * minimum(bracket, end - gap, gamma, f) - minimum(bracket, end - 4 * gap, gamma, f)


def equilibrium(bracket: sp.Expr, alphatilde: float, gamma: float) -> tuple[float, float]:
    """Where s(v) + alphatilde v is greatest, and its value there."""
    best = evaluator(OPTIMAL_RETURN.expr, "math")(gamma=float(gamma))
    found = optimize.minimize_scalar(
        lambda v: -minimum(bracket, v, gamma) - float(alphatilde) * v,
        bounds=(0, best),
        options={"xatol": 1e-7},
    )
    return float(found.x), -float(found.fun)
