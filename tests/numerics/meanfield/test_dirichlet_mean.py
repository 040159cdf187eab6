import numpy as np
import pytest
from scipy import stats

from derivata.numerics.meanfield.dirichlet_mean import DirichletMean, mean_cumulants


@pytest.mark.parametrize("concentration", [0.01, 1, 7, 256, 1000])
def test_a_base_of_two_points_gives_a_beta_law(concentration):
    masses = np.zeros(1001)
    masses[[0, -1]] = 0.7, 0.3
    law = stats.beta(0.3 * concentration, 0.7 * concentration)
    cdf = np.cumsum(DirichletMean(1001, concentration)(masses))
    # Past a concentration of 256, only three cumulants are matched.
    tolerance = 1e-5 if concentration < 100 else 2e-4
    np.testing.assert_allclose(cdf[50:950], law.cdf((np.arange(50, 950) + 0.5) / 1000), atol=tolerance)
    var, skew, kurtosis = law.stats("vsk")
    cumulants = mean_cumulants(np.linspace(0, 1, 1001), masses, concentration)
    assert cumulants == pytest.approx((var, skew * var**1.5, kurtosis * var**2), rel=1e-8)


def test_a_uniform_base_gives_the_known_density():
    y = (np.arange(2000) + 0.5) / 2000
    density = np.e / np.pi * np.sin(np.pi * y) * y**-y * (1 - y) ** (y - 1)
    np.testing.assert_allclose(2000 * DirichletMean(2000, 1.0)(np.full(2000, 1 / 2000)), density, atol=1e-5)


def test_a_small_concentration_puts_no_mass_outside_the_base():
    masses = np.zeros(400)
    masses[190:210] = 0.05
    result = DirichletMean(400, 0.01)(masses)
    assert abs(result[:185]).sum() + abs(result[215:]).sum() < 1e-10


@pytest.mark.parametrize("concentration", [0.01, 0.5, 1])
def test_a_far_tail_keeps_its_digits(concentration):
    masses = np.zeros(1001)
    masses[[0, -1]] = 1, 1e-40
    tail = np.cumsum(DirichletMean(1001, concentration).with_far_tail(masses)[::-1])[::-1]
    expected = stats.beta(1e-40 * concentration, concentration).sf((np.arange(100, 900) - 0.5) / 1000)
    np.testing.assert_allclose(tail[100:900], expected, rtol=1e-2)
