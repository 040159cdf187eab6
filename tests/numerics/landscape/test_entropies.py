"""The entropies against equations 17 and 25 as printed, minimised in mpmath."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy import optimize, stats

from derivata.numerics.landscape import (
    best_return,
    entropy,
    shell_best_return,
    shell_entropy,
    shell_worst_return,
    typical_return,
    undiscounted_entropy,
    worst_return,
)


def least(bracket, digits, reach=(-8, 26)):
    with mp.workdps(digits):
        found = optimize.minimize_scalar(
            lambda log_phi: float(mp.log(bracket(mp.exp(log_phi)))), bounds=reach, options={"xatol": 1e-7}
        )
    return math.exp(found.fun)


def over_box(phi, shift, low, high):
    """The integral of log(1 + exp(phi r + shift)) / 2, by dilogarithms."""

    def primitive(y):
        return y**2 / 2 + mp.pi**2 / 6 - primitive(-y) if y > 0 else -mp.re(mp.polylog(2, -mp.exp(y)))

    return (primitive(phi * high + shift) - primitive(phi * low + shift)) / (2 * phi)


def box_entropy(v, gamma):
    v, gamma = mp.mpf(abs(v)), mp.mpf(gamma)
    return least(lambda phi: -phi * (1 - gamma) * v + over_box(phi, -phi * gamma * v, -1, 1), 50, (-8, 30))


def box_shell_entropy(v, radius, gamma, side):
    v, gamma = mp.mpf(v), mp.mpf(gamma)

    def profile(size):
        phi, cut = side * size, gamma / (1 + mp.sqrt(1 - gamma)) ** 2
        excess, shift = radius - (1 - cut) / 2, -phi * gamma * v

        def mined(omega, low, high):
            top, bottom = (mp.log1p(mp.exp(phi * r + shift + omega)) for r in (high, low))
            return (top - bottom) / (2 * phi)

        low, high = -3 * size - 50, 3 * size + 50
        while high - low > 1e-8:
            omega = (low + high) / 2
            rising = excess + mined(omega, cut, 1) - mined(-omega, -1, cut) > 0
            low, high = (low, omega) if rising else (omega, high)
        inner, outer = over_box(phi, shift + omega, cut, 1), over_box(phi, shift - omega, -1, cut)
        return -phi * (1 - gamma) * v + omega * excess + inner + outer

    return least(profile, 40)


@pytest.mark.parametrize("gamma", [0.0, 1e-20, 0.75, 0.95, 1 - 1e-6, 1 - 1e-12])
def test_box_keeps_its_relative_accuracy_up_to_the_last_float(gamma):
    best = best_return(gamma)
    returns = [0.01 * best, -0.6 * best, best * (1 - 1e-5), -best * (1 - 1e-11), math.nextafter(best, 0)]
    expected = [box_entropy(v, gamma) for v in returns]
    np.testing.assert_allclose(entropy(returns, gamma), expected, rtol=1e-10)


@pytest.mark.parametrize(
    ("radius", "gamma", "side", "share"),
    [
        (0.25, 0.95, 1, 0.4),
        (0.25, 0.95, 1, 1e-15),
        (0.05, 0.95, -1, 1e-12),
        (0.75, 0.75, -1, 1e-6),
        (0.9, 0.0, 1, 1e-9),
        (1e-4, 1 - 1e-6, 1, 1e-2),
    ],
)
def test_box_shells_on_both_flanks(radius, gamma, side, share):
    end = (shell_best_return if side > 0 else shell_worst_return)(radius, gamma)
    v = end + share * (typical_return(radius, gamma) - end)
    expected = box_shell_entropy(v, radius, gamma, side)
    assert shell_entropy(v, radius, gamma) == pytest.approx(expected, rel=1e-10, abs=1e-15)


CONTINUOUS = {
    "normal": (stats.norm(), mp.npdf, [-mp.inf, -4, 0, 4, mp.inf]),
    "kinked": (stats.laplace(0.25), lambda r: mp.exp(-abs(r - 0.25)) / 2, [-mp.inf, 0.25, mp.inf]),
    "heavy": (stats.t(2), lambda r: (2 + r**2) ** -1.5, [-mp.inf, -10, 0, 10, mp.inf]),
    "singular": (stats.gamma(0.5), lambda r: mp.exp(-r) / mp.sqrt(mp.pi * r), [0, 1, mp.inf]),
}


@pytest.mark.parametrize(
    ("name", "gamma", "share"),
    [("normal", 0.99, 1 - 1e-10), ("kinked", 0.5, 0.7), ("heavy", 0.9, 0.99), ("singular", 0.9, 0.8)],
)
def test_continuous_laws(name, gamma, share):
    law, density, edges = CONTINUOUS[name]
    v = share * best_return(gamma, law)

    def bracket(phi):
        centre = mp.mpf(gamma) * v
        near = [centre + step / phi for step in (-40, -6, 0, 6, 40) if centre + step / phi > edges[0]]
        average = mp.quad(lambda r: density(r) * mp.log1p(mp.exp(phi * (r - centre))), sorted(edges + near))
        return average - phi * (1 - mp.mpf(gamma)) * v

    scale = -math.log(1 - share) / 2
    expected = least(bracket, 24, (scale - 3, scale + 3))
    assert entropy(v, gamma, law) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("share", [0.5, 0.999, 1 - 1e-12])
def test_discrete_law(share):
    law, gamma = stats.poisson(3, loc=-2.1), mp.mpf(0.9)
    v = share * best_return(0.9, law)

    def bracket(phi):
        masses = (mp.exp(-3) * mp.mpf(3) ** k / mp.factorial(k) for k in range(50))
        terms = (p * mp.log1p(mp.exp(phi * (k - mp.mpf(2.1) - gamma * v))) for k, p in enumerate(masses))
        return mp.fsum(terms) - phi * (1 - gamma) * v

    assert entropy(v, 0.9, law) == pytest.approx(least(bracket, 30, (-8, 8)), abs=1e-13)


def test_two_valued_rewards_have_a_closed_form_on_shells():
    # The radius and the return fix the mined shares x of the rewards 1 and y of the rewards -1.
    x, y, gamma = 0.9, 0.3, 0.5
    v, radius = (x - y) / 2 / (1 - gamma + gamma * (x + y) / 2), (1 - x + y) / 2
    expected = (stats.bernoulli(x).entropy() + stats.bernoulli(y).entropy()) / 2
    assert shell_entropy(v, radius, gamma, [-1, 1]) == pytest.approx(expected, abs=1e-13)


def test_shared_atoms_leave_an_entropy_at_the_end_of_a_shell():
    rewards = [-1] * 5 + [0.5] * 4 + [2]
    returns = shell_best_return(0.5, 0.5, rewards) - np.array([0, 1e-16, 2e-16, 1e-15])
    expected = 0.5 * stats.bernoulli(0.2).entropy()  # A fifth of the rewards -1 must be mined.
    np.testing.assert_allclose(shell_entropy(returns, 0.5, 0.5, rewards), expected, atol=1e-12)


@pytest.mark.parametrize(
    "rewards",
    [
        None,
        stats.norm(),
        stats.beta(0.5, 0.5, -1, 2),
        stats.uniform(1, 1),
        stats.bernoulli(0.01),
        [-2, -1],
        [1],
    ],
)
@pytest.mark.parametrize("gamma", [0, 0.99, 1 - 1e-9])
def test_curves_rise_from_both_ends_to_the_binary_entropy(rewards, gamma):
    shares = np.array([0, 1e-12, 1e-4, 0.5, 1])
    for radius in (1e-6, 0.3, 0.9):
        peak = typical_return(radius, gamma, rewards)
        ends = shell_worst_return(radius, gamma, rewards), shell_best_return(radius, gamma, rewards)
        for end in ends:
            curve = shell_entropy(np.clip(end + shares * (peak - end), *ends), radius, gamma, rewards)
            assert curve[0] >= 0
            assert np.diff(curve).min() > -1e-11
            assert curve[-1] == pytest.approx(stats.bernoulli(radius).entropy(), abs=1e-11)
    assert entropy(typical_return(0.5, gamma, rewards), gamma, rewards) == pytest.approx(
        math.log(2), abs=1e-13
    )


def test_panels_agree_with_the_exact_box():
    returns, flat = np.linspace(-0.5, 0.55, 8), stats.beta(1, 1, -1, 2)
    np.testing.assert_allclose(entropy(returns, 0.95, flat), entropy(returns, 0.95), atol=1e-13)
    expected = shell_entropy(returns, 0.25, 0.95)
    np.testing.assert_allclose(shell_entropy(returns, 0.25, 0.95, flat), expected, atol=1e-13)


@pytest.mark.parametrize("rewards", [None, stats.norm(), [-1, 0.5, 2]])
def test_the_range_is_closed_and_nothing_lies_outside(rewards):
    ends = np.array([worst_return(0.9, rewards), best_return(0.9, rewards)])
    assert np.all((entropy(ends, 0.9, rewards) >= 0) & (entropy(ends, 0.9, rewards) < 1e-7))
    outside = [*np.nextafter(ends, [-np.inf, np.inf]), np.inf, -np.inf, 1e300]
    assert (entropy(outside, 0.9, rewards) == -np.inf).all()


def test_the_innermost_and_outermost_shells_hold_one_policy():
    assert shell_entropy([best_return(0.9), 0.5], 0, 0.9).tolist() == [0, -np.inf]
    assert shell_entropy([typical_return(1, 0.9), 0.0], 1, 0.9).tolist() == [0, -np.inf]


def test_undiscounted_entropy_is_the_limit():
    returns, law = [-1.0, 0.2, 3.0], stats.norm()
    np.testing.assert_allclose(
        undiscounted_entropy(returns, law), entropy(returns, 1 - 1e-13, law), atol=1e-11
    )
    assert undiscounted_entropy([0.5, 2.5, -0.1], stats.uniform(1, 1)).tolist() == [0, -np.inf, -np.inf]


def test_arguments_broadcast():
    grid = shell_entropy([[0.1], [0.2]], [0.25, 0.5, 0.25], [0.9, 0.9, 0.5])
    assert grid.shape == (2, 3)
    assert grid[1, 2] == shell_entropy(0.2, 0.25, 0.5)
    assert isinstance(entropy(0, 0), float)
    assert entropy([], 0.5).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ((np.nan, 0.2, 0.9), "v"),
        (("a", 0.2, 0.9), "v"),
        (([[1, 2], [3]], 0.2, 0.9), "v"),
        ((0.1, 1.5, 0.9), "radius"),
        ((0.1, -0.1, 0.9), "radius"),
        ((0.1, 0.2, 1), "discount"),
        ((0.1, 0.2, [0.5, -0.1]), "discount"),
        (([0.1, 0.2], [0.1, 0.2, 0.3], 0.9), "radius"),
    ],
)
def test_bad_arguments_are_named(arguments, name):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        shell_entropy(*arguments)


def test_the_shell_of_one_policy_holds_its_return_however_that_was_rounded():
    discount = np.linspace(0, 0.99, 100)
    best = 1 / (1 + np.sqrt(1 - discount)) ** 2
    assert (shell_entropy(best, 0, discount) == 0).all()
    assert (shell_entropy(best * (1 - 1e-14), 0, discount) == -np.inf).all()


def test_masked_rewards_are_not_brought_back():
    with pytest.raises(ValueError, match="rewards must have no masked"):
        entropy(0.1, 0.5, np.ma.masked_greater([-1, 1, 99], 2))
