"""The 1/N term in the covariance of Q-values, from the fluctuation that all states share.

Write Q = X + discount * m, where m is the mean of V over one MDP's states. Then (1 - discount) m is
the mean over states of max_a X. A state whose value is v adds to that mean directly, and again through
each state that can reach it; g(v) is the whole effect, and m has the variance Var g / (N (1 - discount)^2).
"""

import math
from functools import lru_cache

import numpy as np

from derivata.numerics.meanfield.dirichlet_mean import stick_rule
from derivata.numerics.meanfield.fixed_point import TOLERANCE, FixedPoint, share, solve_fixed_point
from derivata.numerics.meanfield.rewards import reward_law
from derivata.numerics.validation import Floats

_KNOTS = 200  # Points that carry the slope of g, a smooth function.


@lru_cache(maxsize=256)
def influence_moments(actions: int, discount: float, concentration: float) -> tuple[float, float, float]:
    """Var X, Var g(V) and Cov(X, g(V)) at infinite N, where V is the maximum of `actions` values, X one."""
    fixed = solve_fixed_point(actions, discount, concentration, reward_law(None), TOLERANCE)
    points, masses = fixed.points, fixed.value_masses
    slope = _influence_slope(fixed, actions, discount, concentration)
    influence = (np.cumsum(slope) - slope / 2) * (points[1] - points[0])
    influence -= masses @ influence
    # Cov(X, g(V)) is the integral of g'(v) E[X; V > v], and V <= v needs X and the others below v.
    moment_above = -np.cumsum(fixed.q_masses * points) * np.cumsum(fixed.q_masses) ** (actions - 1)
    return fixed.var, float(masses @ influence**2), float(moment_above[:-1] @ np.diff(influence))


def _influence_slope(fixed: FixedPoint, actions: int, discount: float, concentration: float) -> Floats:
    """Solve g'(v) = 1 - b + b E[g'(Y) A F(Y)^(A-1)], with Y = r + b (B v + (1 - B) M - E V).

    A successor picked by weight has the weight B ~ Beta(1, c). Its value v passes into one Q-value Y of
    its predecessor, and on into the predecessor's value with the chance F(Y)^(A-1) that Y is the best.
    """
    points = fixed.points
    knots, spacing = np.linspace(points[0], points[-1], _KNOTS, retstep=True)
    weights, chances = stick_rule(concentration)
    weight = weights[:, None]
    rest = (1 - weight) * knots
    rest_masses = np.outer(chances, share(points, fixed.mean_masses, knots[0], spacing, _KNOTS)).ravel()
    to_mean = np.array(
        [share((weight * v + rest).ravel(), rest_masses, knots[0], spacing, _KNOTS) for v in knots]
    )

    reward = knots - discount * (knots[:, None] - fixed.value_mean)
    below = np.interp(knots, points, np.cumsum(fixed.q_masses) - fixed.q_masses / 2)
    to_best = np.exp(-(reward**2) / 2) / math.sqrt(2 * math.pi) * actions * below ** (actions - 1) * spacing
    response = discount * to_mean @ to_best
    # E g' = 1, since a shift of all values shifts the mean. Imposing it removes the nearly singular mode.
    value_masses = share(points, fixed.value_masses, knots[0], spacing, _KNOTS)
    slope = np.linalg.solve(np.eye(_KNOTS) - response + value_masses @ response, np.ones(_KNOTS))
    return np.interp(points, knots, slope)
