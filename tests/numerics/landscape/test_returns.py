import mpmath as mp
import numpy as np
import pytest
from scipy import stats

from derivata.numerics.errors import ConvergenceError
from derivata.numerics.landscape import (
    Landscape,
    best_return,
    mined_fraction,
    shell_best_return,
    shell_extremes,
    shell_worst_return,
    typical_return,
    undiscounted_best_return,
    worst_return,
)

# Each law with E max(r - c, 0) in closed form.
EXCESS = [
    (None, lambda c: max(1 - c, 0) ** 2 / 4),
    (stats.norm(), lambda c: mp.npdf(c) - c * mp.ncdf(-c)),
    (stats.t(2), lambda c: 1 / (mp.sqrt(2 + c**2) + c)),
    (stats.pareto(1.03125), lambda c: 32 * c ** -mp.mpf(1 / 32) if c > 1 else 33 - c),
    (stats.arcsine(-1, 2), lambda c: (mp.sqrt(1 - c**2) - c * mp.acos(c)) / mp.pi if c < 1 else 0),
    (stats.geom(0.25), lambda c: mp.mpf(0.75) ** mp.floor(c) * (4 - mp.frac(c))),
    (stats.zipf(3), lambda c: (mp.zeta(2, int(c) + 1) - c * mp.zeta(3, int(c) + 1)) / mp.zeta(3)),
    (stats.rv_discrete(values=([-1, 2], [0.75, 0.25])), lambda c: max(2 - c, 0) / 4),
    (
        stats.rv_histogram(([1, 0, 1], [-1, 0, 1, 2])),
        lambda c: (1.5 - c) / 2 if c < 1 else max(2 - c, 0) ** 2 / 4,
    ),
]


@pytest.mark.parametrize(("law", "excess"), EXCESS)
def test_the_true_root_is_within_1e_11(law, excess):
    for gamma in (0, 0.5, 0.95, 1 - 1e-6, 1 - 1e-12):
        with mp.workdps(40):
            found, discount = mp.mpf(best_return(gamma, law)), mp.mpf(gamma)
            below, above = (found * (1 + step) for step in (-1e-11, 1e-11))
            assert excess(discount * below) > (1 - discount) * below
            assert excess(discount * above) < (1 - discount) * above


def test_reference_values():
    np.testing.assert_allclose(best_return([0.75, 0.95]), [4 / 9, 0.66790737340724882], rtol=1e-15)
    expected = [0.52971752686410713, 0.19950210098289021, -0.11051456283229358]
    np.testing.assert_allclose(typical_return([0.05, 0.25, 0.75], 0.95), expected, rtol=1e-14)
    assert mined_fraction(0.75) == pytest.approx(1 / 3, rel=1e-15)


def test_one_signed_rewards():
    assert worst_return(0.9, stats.expon()) == best_return(0.9, [-2, -1]) == 0
    assert [undiscounted_best_return(law) for law in (None, stats.norm(), [-2, -1])] == [1, np.inf, 0]


def test_an_array_bounds_its_own_finite_mdp():
    rewards = np.random.default_rng(0).normal(size=4000)
    finite = Landscape(rewards, 0.9)
    assert best_return(0.9, rewards) == pytest.approx(finite.best_return, rel=1e-14)
    assert worst_return(0.9, rewards) == pytest.approx(-Landscape(-rewards, 0.9).best_return, rel=1e-14)
    for distance in (0, 100, 1000, 3900, 4000):
        ends = [end(distance / 4000, 0.9, rewards) for end in (shell_worst_return, shell_best_return)]
        np.testing.assert_allclose(ends, shell_extremes(finite, distance), atol=1e-13)


@pytest.mark.parametrize(
    "rewards",
    [
        stats.cauchy(),
        stats.pareto(0.5),
        stats.zipf(2),
        stats.norm(0, -1),
        stats.norm([0, 1]),
        stats.gamma,
        stats.Normal(),
        [],
        [[1.0]],
        [np.nan],
        "box",
        1.0,
    ],
)
def test_bad_laws_are_named(rewards):
    with pytest.raises(ValueError, match="rewards"):
        best_return(0.9, rewards)


@pytest.mark.parametrize("density", [lambda x: 1 + 1e-6 * np.sin(1e12 * x), lambda x: 0.9 + 0 * x])
def test_a_density_that_cannot_be_integrated_gives_no_number(density):
    class Faulty(stats.rv_continuous):
        def _pdf(self, x):
            return density(x)

        def _cdf(self, x):
            return x

    with pytest.raises(ConvergenceError, match="rewards"):
        best_return(0.9, Faulty(a=0, b=1))
