import numpy as np
import pytest

from derivata.numerics.laws.distributions import draw, quantile
from derivata.numerics.laws.program import run

X = ("variable", 0)
MEANS = [
    (("Normal", (1.0, 2.0)), 1, 4),
    (("Uniform", (1.0, 4.0)), 2.5, 0.75),
    (("Beta", (1e-8, 3e-8)), 0.25, 3 / 16),
    (("Gamma", (0.4, 3.0)), 1.2, 3.6),
    (("Laplace", (1.0, 2.0)), 1, 8),
    (("StudentT", (10.0,)), 0, 1.25),
    (("Pareto", (2.0, 9.0)), 2.25, 36 / 448),
    (("Bernoulli", (0.25,)), 0.25, 3 / 16),
    (("Binomial", (8.0, 0.25)), 2, 1.5),
    (("Poisson", (3.0,)), 3, 3),
    (("Geometric", (0.25,)), 4, 12),
    (("DiscreteUniform", (1.0, 6.0)), 3.5, 35 / 12),
]


@pytest.mark.parametrize(("law", "mean", "variance"), MEANS)
def test_draws_and_quantiles_have_the_law_s_mean(law, mean, variance):
    rng, size = np.random.default_rng(0), 4000
    by_quantile = quantile(law, [], rng.random(size) / 2, rng.random(size) < 0.5)
    for values in (draw(rng, [law], size)[0], by_quantile):
        assert abs(values.mean() - mean) < 5 * np.sqrt(variance / size)


def test_a_parameter_may_be_an_earlier_variable():
    limit, below = draw(np.random.default_rng(0), [("Uniform", (0.0, 1.0)), ("Uniform", (0.0, X))], 100)
    assert (below < limit).all()


def test_a_comparison_with_nan_is_not_false():
    indicator = ("Piecewise", 1.0, ("StrictLessThan", ("log", X), 0.0), 0.0, 1.0)
    np.testing.assert_equal(run(indicator, [np.array([-1, 0.5, 2])]), [np.nan, 1, 0])
