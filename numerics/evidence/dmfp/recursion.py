"""The map of a Q-value's mean and variance when state values are Gumbel, by quadrature and by sampling."""

import math
from collections.abc import Callable
from functools import cache

import mpmath as mp
import numpy as np
from scipy import optimize

from derivata.numerics.evidence.dmfp import dirichlet, gumbel
from derivata.numerics.evidence.dmfp.draws import Floats, dirichlet_draws, gumbel_draws, normal_draws

Map = Callable[[mp.mpf, mp.mpf], tuple[mp.mpf, mp.mpf]]


def _map(beta: mp.mpf, backup: tuple[mp.mpf, mp.mpf], reward: tuple[mp.mpf, mp.mpf]) -> Map:
    """The next moments, given those of the reward and of the transition term for standardised Q-values."""

    def step(mu: mp.mpf, nu: mp.mpf) -> tuple[mp.mpf, mp.mpf]:
        return reward[0] + beta * (mu + mp.sqrt(nu) * backup[0]), reward[1] + beta**2 * nu * backup[1]

    return step


def exact_map(beta: mp.mpf, A: int, mu_rho: mp.mpf = 0, nu_rho: mp.mpf = 1) -> Map:
    """The map at infinite N, where a row breaks a stick at uniform points, by roots and quadrature."""
    mean, variance = gumbel.moments(gumbel.location(A), gumbel.scale(A))
    _, piece, piece_squared, *_ = dirichlet.beta_moments(1, 1)
    squares = piece_squared / (2 * piece - piece_squared)  # Solves S = E[W^2] + E[(1 - W)^2] S.
    return _map(beta, (mean, squares * variance), (mu_rho, nu_rho))


def backup_moments(seed: int, draws: int, states: int, actions: int) -> Floats:
    """Raw moments of a standard normal reward, and of a flat-prior row's average of Gumbel values."""
    b, a = _constants(actions)
    shares = dirichlet_draws(seed, 1, draws, np.full(states, 1 / states))
    backup = b + a * np.einsum("sd,sd->d", shares, gumbel_draws(seed, 0, states, draws))
    reward = normal_draws(seed, 2, 1, draws)[0]
    return np.array([backup.mean(), (backup**2).mean(), reward.mean(), (reward**2).mean()])


@cache
def _constants(actions: int) -> tuple[float, float]:
    # Chunks run on threads, so this must not change mpmath's global precision.
    b = optimize.brentq(
        lambda x: x * math.sqrt(2 * math.pi) * math.exp(x * x / 2) - actions, 0, 10, xtol=1e-15
    )
    return b, 1 / (b + 1 / b)


def sampled_map(moments: Floats, beta: float, mu_rho: float = 0, nu_rho: float = 1) -> Map:
    """The map with the sample moments of `backup_moments` in place of the true ones."""
    backup, backup_squared, reward, reward_squared = moments.tolist()
    rewards = mu_rho + nu_rho**0.5 * reward, nu_rho * (reward_squared - reward**2)
    return _map(beta, (backup, backup_squared - backup**2), rewards)


def fixed_point(step: Map) -> tuple[mp.mpf, mp.mpf]:
    """The moments that `step` leaves as they are, by the secant method."""
    with mp.extradps(30):  # A discount near 1 costs digits.
        variance = mp.findroot(lambda nu: step(0, nu)[1] - nu, (1, 2))
        return mp.findroot(lambda mu: step(mu, variance)[0] - mu, (0, 1)), variance


def jacobian(step: Map, nu: mp.mpf) -> mp.matrix:
    """The derivatives of `step` at the variance nu, by finite differences at a higher precision."""
    entries = (lambda *at: step(*at)[0], lambda *at: step(*at)[1])
    with mp.extradps(50):  # A tiny discount leaves slopes far smaller than the values.
        return mp.matrix(
            [[mp.diff(entry, (1, nu), order) for order in ((1, 0), (0, 1))] for entry in entries]
        )


def eigenvalues(step: Map) -> list[mp.mpf]:
    """The Jacobian's eigenvalues at the fixed point, largest first."""
    values = mp.eig(jacobian(step, fixed_point(step)[1]), right=False)
    return sorted((mp.re(value) for value in values), reverse=True)


def lyapunov_exponent(step: Map) -> mp.mpf:
    """The logarithm of the factor by which the gap between two orbits shrinks at each step, in the end."""
    goal, rate = +mp.eps, mp.inf
    with mp.workprec(3 * mp.mp.prec):
        orbit, gap = (mp.mpf(0), mp.mpf(1)), (goal, goal)
        for _ in range(mp.mp.prec):
            moved, orbit = step(orbit[0] + gap[0], orbit[1] + gap[1]), step(*orbit)
            apart = moved[0] - orbit[0], moved[1] - orbit[1]
            growth = mp.hypot(*apart) / mp.hypot(*gap)
            if abs(growth - rate) <= goal * growth:
                return mp.log(growth)
            rate, gap = growth, (apart[0] / growth, apart[1] / growth)
    raise ArithmeticError("the gap's rate of decay did not settle")
