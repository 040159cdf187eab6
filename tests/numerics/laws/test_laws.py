import numpy as np
import pytest
from scipy import stats

from derivata.numerics.laws.distributions import dirichlet, draw, quantile, tail
from derivata.numerics.laws.program import run
from derivata.numerics.laws.quadrature import expectation

X, Y = ("variable", 0), ("variable", 1)
PEERS = [
    (("Normal", (1.0, 2.0)), stats.norm(1, 2)),
    (("Uniform", (1.0, 4.0)), stats.uniform(1, 3)),
    (("Beta", (0.3, 2.0)), stats.beta(0.3, 2)),
    (("Gamma", (0.4, 3.0)), stats.gamma(0.4, scale=3)),
    (("Gamma", (1.0, 3.0)), stats.expon(scale=3)),
    (("Gumbel", (1.0, 2.0)), stats.gumbel_r(1, 2)),
]


@pytest.mark.parametrize(("law", "peer"), PEERS)
def test_draws_tails_and_quantiles_follow_the_law(law, peer):
    (values,) = draw(np.random.default_rng(0), [law], 50_000)
    assert stats.kstest(values, peer.cdf).pvalue > 1e-4
    mass = np.array([1e-4, 0.1, 0.5])
    for upper, expected in ((False, peer.ppf(mass)), (True, peer.isf(mass))):
        np.testing.assert_allclose(quantile(law, mass, upper), expected, rtol=1e-10)
        np.testing.assert_allclose(tail(law, expected, upper), mass, rtol=1e-10)


@pytest.mark.parametrize("scale", [1e-4, 1e-8])
def test_tiny_dirichlet_weights_pick_corners_in_proportion(scale):
    size, shares = 200_000, np.array([1, 2, 5]) / 8
    values = dirichlet(np.random.default_rng(0), scale * shares, size)
    np.testing.assert_allclose(values.sum(axis=0), 1)
    assert (np.abs(values.mean(axis=1) - shares) < 5 * np.sqrt(shares * (1 - shares) / size)).all()


def test_a_comparison_with_nan_is_not_false():
    indicator = ("Piecewise", 1.0, ("StrictLessThan", ("log", X), 0.0), 0.0, 1.0)
    np.testing.assert_equal(run(indicator, [np.array([-1, 0.5, 2])]), [np.nan, 1, 0])


def test_quadrature_is_accurate_across_a_kink():
    value, error = expectation([("Normal", (0.0, 1.0))] * 2, ("Max", X, Y), [[], [X]])
    assert abs(value - 1 / np.sqrt(np.pi)) < error < 1e-9


def test_quadrature_gives_no_value_for_a_divergent_mean():
    assert expectation([("Gamma", (1.0, 1.0))], ("Pow", X, -1.0), [[]]) is None
