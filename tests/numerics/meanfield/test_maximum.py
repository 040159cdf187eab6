import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, special, stats

from derivata.numerics.meanfield.maximum import maximum_moments


def moments_by_quadpack(cdf, edges):
    def integral(function):
        return sum(integrate.quad(function, a, b, epsabs=1e-13)[0] for a, b in pairwise(edges))

    first = integral(lambda x: 1 - cdf(x))
    return edges[0] + first, integral(lambda x: 2 * (x - edges[0]) * (1 - cdf(x))) - first**2


def test_twenty_standard_normals():
    expected = pytest.approx((1.8674750597983204847, 0.27569661561853123249), abs=1e-11)
    assert maximum_moments(np.zeros(20), 1) == expected
    assert maximum_moments([0], 1, copies=20) == expected


@pytest.mark.parametrize("sds", [(1, 1), (1, 1e-3), (1e-9, 5), (0, 2), (3, 0), (1e6, 1e6)])
@pytest.mark.parametrize("gap", [0, 0.3, 4])
def test_two_gaussians_match_the_closed_form(sds, gap):
    theta = math.hypot(*sds)
    lead, density = special.ndtr(gap / theta), stats.norm.pdf(gap / theta)
    first = gap * lead + theta * density
    second = (gap**2 + sds[0] ** 2) * lead + sds[1] ** 2 * (1 - lead) + gap * theta * density
    mean, var = maximum_moments([gap, 0], np.square(sds))
    assert mean == pytest.approx(first, abs=1e-11 * theta)
    assert var == pytest.approx(second - first**2, abs=1e-10 * theta**2)


@pytest.mark.parametrize("actions", [1, 3, 30])
@pytest.mark.parametrize("method", ["exact", "poisson"])
def test_unlike_gaussians_match_adaptive_quadrature(actions, method):
    rng = np.random.default_rng(actions)
    mean, sd = rng.normal(size=actions), 10 ** rng.uniform(-2, 0.3, actions)

    def cdf(x):
        if method == "exact":
            return special.ndtr((x - mean) / sd).prod()
        return (np.exp(-special.ndtr((mean - x) / sd).sum()) - np.exp(-actions)) / -np.expm1(-actions)

    edges = np.sort(np.concatenate([mean - 9 * sd, mean, mean + 9 * sd]))
    assert maximum_moments(mean, sd**2, method) == pytest.approx(moments_by_quadpack(cdf, edges), abs=1e-9)


@pytest.mark.parametrize("copies", [1000, 10**6])
def test_many_copies(copies):
    expected = moments_by_quadpack(lambda x: np.exp(copies * special.log_ndtr(x)), np.linspace(0, 14, 57))
    assert maximum_moments([0], 1, copies=copies) == pytest.approx(expected, abs=1e-9)


def test_gumbel_gives_the_papers_constants():
    b, a = 1.7439328613878434819, 0.43152749705241128635
    expected = pytest.approx((3 + 2 * (b + a * np.euler_gamma), 4 * (math.pi * a) ** 2 / 6), rel=1e-13)
    assert maximum_moments(np.full(20, 3), 4, "gumbel") == expected
    assert maximum_moments([3], 4, "gumbel", copies=20) == expected


@pytest.mark.parametrize("method", ["exact", "gumbel"])
def test_constants_give_the_largest(method):
    assert maximum_moments([1, 5, -2], 0, method) == (5, 0)


def test_poisson_law_of_constants():
    low = (math.exp(-1) - math.exp(-2)) / (1 - math.exp(-2))
    assert maximum_moments([0, 1], 0, "poisson") == pytest.approx((1 - low, low * (1 - low)))


def test_a_large_offset_costs_the_variance_no_digits():
    assert maximum_moments([1e12, 1e12], 1)[1] == pytest.approx(1 - 1 / math.pi, abs=1e-11)


def test_leading_axes_are_kept():
    mean = np.arange(24.0).reshape(2, 3, 4)
    assert maximum_moments(mean, 1)[0][1, 2] == maximum_moments(mean[1, 2], 1)[0]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("mean", ([np.nan], 1)),
        ("mean", ([], 1)),
        ("var", ([0], -1)),
        ("var", ([0, 1], [1, 1, 1])),
        ("method", ([0], 1, "weibull")),
        ("copies", ([0], 1, "exact", 0)),
    ],
)
def test_bad_arguments_are_named(name, arguments):
    with pytest.raises(ValueError, match=name):
        maximum_moments(*arguments)
