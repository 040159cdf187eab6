"""The references and simulators behind the first paper's claims, against known values."""

from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from flint import arb, ctx
from scipy import stats

from derivata.numerics.evidence.dmfp import (
    backup,
    dirichlet,
    draws,
    ensembles,
    extremes,
    gumbel,
    maxima,
    recursion,
)
from derivata.numerics.evidence.dmfp.quadrature import normal_cdf, whole_line
from derivata.numerics.posterior.ensemble import sample_mdp, sample_q
from derivata.numerics.posterior.model import Posterior


def test_quadrature_reaches_the_working_precision():
    with mp.workdps(60):
        (area,) = whole_line(lambda x: [(-x * x).exp()])
        assert abs(area - mp.sqrt(mp.pi)) < 1e-58


@pytest.mark.parametrize(
    ("integrand", "reason"),
    [
        (lambda x: [arb(1)], "die away"),
        (lambda x: [(-abs(x) - x * x).exp()], "converge"),
        (lambda x: [1 / x], "not finite"),
    ],
)
def test_quadrature_refuses_what_it_cannot_do(integrand, reason):
    with mp.workdps(15), pytest.raises(ArithmeticError, match=reason):
        whole_line(integrand)


def test_beta_moments_survive_singular_ends():
    with mp.workdps(40):
        assert abs(dirichlet.variance(mp.mpf("0.001"), mp.mpf("0.999")) - mp.mpf("0.0004995")) < 1e-38


def test_gumbel_constants_and_exact_maximum_at_twenty_actions():
    with mp.workdps(30):
        assert abs(gumbel.location(20) - mp.mpf("1.7439328613878434819")) < 1e-19
        assert abs(gumbel.scale(20) - mp.mpf("0.43152749705241128635")) < 1e-19
    known = pytest.approx([1.8674750597983204847, 0.27569661561853123249], rel=1e-11)
    assert [float(moment) for moment in extremes.compare(20).exact] == known
    assert list(maxima.moments_from_cdf((0.0,) * 20, (1.0,) * 20)) == known


def test_the_normal_tail_keeps_its_digits_far_out():
    with mp.workdps(30), ctx.workprec(300):
        tail = mp.mpf(normal_cdf(-arb(10**12)).mid())
    with mp.workdps(90):
        assert abs(tail / mp.ncdf(-(10**12)) - 1) < 1e-29


def test_constants_from_an_exact_tail_are_within_the_stated_bias():
    density = np.exp(-(gumbel.LEVELS**2) / 2) / np.sqrt(2 * np.pi)
    for actions in (2, 20):
        found = gumbel.constants_from_tail(np.array([density, gumbel.LEVELS * density]), actions)
        exact = [float(gumbel.location(actions)), float(gumbel.scale(actions))]
        assert list(found) == pytest.approx(exact, abs=actions * gumbel.LEVEL_STEP**2)


def test_the_maps_fixed_point_at_the_setting_of_figure_6_1():
    point = recursion.fixed_point(recursion.exact_map(mp.mpf("0.9"), 20))
    assert [float(entry) for entry in point] == pytest.approx(
        [19.165298860041418, 1.1416264945966477], rel=1e-13
    )


@pytest.mark.parametrize("states", [2, 4, 8])
def test_values_half_zero_and_half_one_give_the_arcsine_law_at_every_size(states):
    weights, values = [Fraction(1, states)] * states, [Fraction(state % 2) for state in range(states)]
    moments = [backup.urn_moment(weights, values, order) for order in (1, 2, 3, 4)]
    assert moments == [Fraction(1, 2), Fraction(3, 8), Fraction(5, 16), Fraction(35, 128)]


def test_pair_statistics_recover_the_ensembles_variance_and_covariance():
    pairs = ensembles.PairStatistics(*ensembles.pair_statistics(5, 40, 3, 2, 0.9))
    q = sample_q(Posterior.symmetric(3, 2, 0.9), 40, seed=5).reshape(40, 6)
    products = (q - q.mean()).T @ (q - q.mean()) / 40
    assert pairs.variance == pytest.approx(products.diagonal().mean(), abs=1e-5)
    assert pairs.covariance(6) == pytest.approx(products[~np.eye(6, dtype=bool)].mean(), abs=1e-5)


def test_the_upper_tail_of_figure_c4_comes_from_actions_that_return_to_their_state():
    posterior = Posterior.symmetric(50, 20, 0.95)
    q = sample_q(posterior, 1_000, seed=0)
    for index in np.argsort(q.mean(axis=(1, 2)))[-3:]:
        row = int(q[index].argmax())
        assert sample_mdp(posterior, 0, int(index))[0][row, row // 20] > 0.8


def test_sampled_rewards_are_those_of_the_solved_mdps():
    paid = sample_q(Posterior.symmetric(7, 3, 0.9), 4, 2**62 + 5, horizon=1)
    np.testing.assert_allclose(ensembles.sampled_rewards(2**62 + 5, paid.shape), paid, atol=1e-12)


@pytest.mark.parametrize("weights", [(1 / 3,) * 3, (0.02, 0.7), (7 / 3, 1 / 3, 1 / 3), (0.5, 2.0, 3.0)])
def test_each_share_of_a_dirichlet_draw_has_its_beta_law(weights):
    shares = draws.dirichlet_draws(1, 0, 50_001, np.array(weights))
    np.testing.assert_allclose(shares.sum(axis=0), 1)
    share, weight = shares[np.argmin(weights)], min(weights)  # The largest can round to 1.
    assert stats.kstest(share, stats.beta(weight, sum(weights) - weight).cdf).pvalue > 1e-6
