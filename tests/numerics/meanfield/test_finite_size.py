import numpy as np
import pytest

from derivata.numerics import Posterior, sample_q
from derivata.numerics.errors import MeanFieldWarning
from derivata.numerics.evidence.dmfp.beyond.symmetric import Sums, sampled_sums
from derivata.numerics.meanfield.finite_size import (
    finite_size_covariance,
    finite_size_terms,
    finite_size_variance,
)
from derivata.numerics.meanfield.limit import limit_law
from derivata.numerics.meanfield.linear_response import influence_moments
from derivata.numerics.meanfield.rare_states import respond


def test_one_action_has_a_closed_form_at_first_order():
    terms = finite_size_terms(400, 1, 0.8)
    assert terms.first_order == pytest.approx((1 / 0.2**2 - 1) / (1 - 0.64 / 2) / 400, rel=1e-3)


def test_a_huge_concentration_shares_the_mean_of_the_best_rewards():
    _, influence_var, cross = influence_moments(20, 0.9, 1e9)
    assert (influence_var, cross) == pytest.approx((0.27569661561853, 1 / 20), rel=1e-3)


def test_the_adjoint_equation_agrees_with_holding_a_state():
    linear = (0.7 / 0.3) ** 2 * influence_moments(5, 0.7, 1.0)[1] / 2000
    assert respond(2000, 5, 0.7, 1.0, 2000).ordinary == pytest.approx(linear, rel=0.01)


def test_it_tends_to_the_limit_law():
    assert finite_size_variance(10**12, 20, 0.9) == pytest.approx(limit_law(20, 0.9).var, rel=1e-9)
    assert finite_size_variance(50, 20, 0) == 1
    assert finite_size_covariance(50, 20, 0) == 0


@pytest.mark.parametrize(("setting", "error"), [((50, 4, 0.9, 1.0), 0.1), ((50, 4, 0.8, 0.5), 0.04)])
def test_it_is_as_close_to_sampling_as_stated(setting, error):
    sampled = Sums(*sampled_sums(0, 30_000, *setting))
    assert finite_size_variance(*setting) == pytest.approx(sampled.variance, rel=error)
    assert finite_size_covariance(*setting) == pytest.approx(sampled.covariance, abs=error * sampled.variance)


@pytest.mark.parametrize("setting", [(6, 2, 0.9, 1.0), (20, 3, 0.9, 1.0), (30, 1, 0.7, 0.5)])
def test_weights_and_the_control_variate_change_no_expectation(setting):
    def plain(seed):
        q = sample_q(Posterior.symmetric(*setting), 2000, seed, 1e-4)
        return q.mean(), q.var(), np.cov(q[:, 0, 0], q[:, 1, 0])[0, 1]

    def weighted(seed):
        sums = Sums(*sampled_sums(seed, 8000, *setting))
        return sums.mean, sums.variance, sums.covariance

    one, other = np.array([plain(seed) for seed in range(16)]), np.array([*map(weighted, range(16, 32))])
    error = np.hypot(one.std(axis=0), other.std(axis=0)) / 15**0.5
    assert (abs(one.mean(axis=0) - other.mean(axis=0)) < 4 * error).all()


@pytest.mark.parametrize("setting", [(20, 4, 0.5), (60, 4, 0.95), (60, 4, 0.5, 0.3)])
def test_it_warns_outside_its_range(setting):
    with pytest.warns(MeanFieldWarning, match="q_moments"):
        finite_size_variance(*setting)


def test_nearly_certain_rows_are_answered():
    sampled = Sums(*sampled_sums(0, 30_000, 50, 20, 0.9, 0.01))
    assert finite_size_terms(50, 20, 0.9, 0.01).variance == pytest.approx(sampled.variance, rel=0.1)


@pytest.mark.parametrize(
    "argument", [{"states": 0}, {"actions": 1.5}, {"discount": 1}, {"concentration": np.nan}]
)
def test_bad_arguments_are_named(argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        finite_size_variance(**{"states": 50, "actions": 3, "discount": 0.5, **argument})
