import mpmath as mp
import numpy as np
import pytest
from scipy import stats

from derivata.numerics.landscape import (
    best_return,
    entropy,
    entropy_prefactor,
    learning_curve,
    learning_jumps,
    learning_prefactor,
    typical_return,
)


def stationary_point(phi, centre, density, edges):
    """Equations 43, 45 and 46 read backwards: the discount, v and alpha that go with phi and gamma v."""
    with mp.workdps(20):
        edges = sorted([*edges, centre])
        mined = mp.quad(lambda r: density(r) * mp.sigmoid(phi * (r - centre)), edges)
        v = centre + mp.quad(lambda r: density(r) * (r - centre) * mp.sigmoid(phi * (r - centre)), edges)
        return float(centre / v), float(v), float(phi * (1 - centre / v * (1 - mined)))


@pytest.mark.parametrize(("phi", "centre"), [(1, 0.05), (8, 0.6), (300, 0.9)])
def test_against_the_parametric_curve(phi, centre):
    gamma, v, alpha = stationary_point(phi, centre, lambda r: 0.5, [-1, 1])
    assert learning_curve(alpha, gamma) == pytest.approx(v, abs=1e-12)
    gamma, v, alpha = stationary_point(phi, centre, mp.npdf, [-mp.inf, mp.inf])
    assert learning_curve(alpha, gamma, stats.norm()) == pytest.approx(v, abs=1e-11)


@pytest.mark.parametrize(
    ("rewards", "gamma", "jumps"),
    [
        (None, 0.95, 0),
        (stats.norm(), 0.99, 1),
        (stats.t(3), 0.999, 1),
        (stats.bernoulli(0.01), 0.99, 1),
        (stats.rv_discrete(values=([0, 1, 1.002], [0.9798, 0.02, 0.0002])), 1 - 1e-10, 2),
    ],
)
def test_no_return_beats_the_curve(rewards, gamma, jumps):
    leaps = learning_jumps(gamma, rewards)
    assert len(leaps) == jumps
    returns = np.linspace(typical_return(0.5, gamma, rewards), best_return(gamma, rewards), 300)
    entropies = entropy(returns, gamma, rewards)
    for alpha in [*np.geomspace(0.01, 10, 12), *(leap.alpha * k for leap in leaps for k in (0.999, 1.001))]:
        v = learning_curve(alpha, gamma, rewards)
        assert entropy(v, gamma, rewards) + alpha * v >= (entropies + alpha * returns).max() - 1e-12
    for leap in leaps:
        before, after = entropy([leap.before, leap.after], gamma, rewards)
        assert (before - after) / (leap.after - leap.before) == pytest.approx(leap.alpha, rel=1e-10)


def test_rounding_on_a_straight_entropy_makes_no_jump():
    assert learning_jumps(1 - 2**-53, stats.uniform(1, 1)) == ()


def test_ends_of_the_curve():
    law = stats.expon()
    expected = [1 / (2 - 0.9), best_return(0.9, law), best_return(0.9, law)]
    np.testing.assert_allclose(learning_curve([0, 1e200, np.inf], 0.9, law), expected, rtol=1e-14)


def test_prefactors():
    assert learning_prefactor(0.75) == pytest.approx(np.pi**2 / 24, rel=1e-14)
    law = stats.laplace()
    best = best_return(0.9, law)
    assert entropy(best - 1e-8, 0.9, law) / 1e-4 == pytest.approx(entropy_prefactor(0.9, law), rel=1e-6)
    loss = best - learning_curve(1e4, 0.9, law)
    assert loss * 1e8 == pytest.approx(learning_prefactor(0.9, law), rel=1e-6)


@pytest.mark.parametrize("rewards", [[-1, 1], stats.poisson(2), stats.uniform(5, 1), stats.dgamma(0.5)])
def test_prefactors_need_a_density_at_the_threshold(rewards):
    with pytest.raises(ValueError, match="density"):
        learning_prefactor(0.0, rewards)


@pytest.mark.parametrize("alpha", [-1, -np.inf, np.nan])
def test_bad_alpha(alpha):
    with pytest.raises(ValueError, match="alpha"):
        learning_curve(alpha, 0.9)
