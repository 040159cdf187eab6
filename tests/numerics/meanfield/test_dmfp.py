import warnings

import numpy as np
import pytest

from derivata.numerics.errors import ConvergenceError, DivergenceError, MeanFieldWarning
from derivata.numerics.evidence.dmfp.beyond.learning import lake_posterior, posterior_after, river_swim
from derivata.numerics.meanfield import iteration
from derivata.numerics.meanfield.dmfp import dmfp_iterates, solve_dmfp
from derivata.numerics.meanfield.maximum import linearised_maxima, maximum_moments
from derivata.numerics.meanfield.recursion import Recursion
from derivata.numerics.posterior.ensemble import q_moments
from derivata.numerics.posterior.model import Posterior


def unlike_posterior(discount=0.8, reward_var=None):
    rng = np.random.default_rng(0)
    alpha = 0.1 + rng.poisson(1, (5, 3, 5))
    alpha[0] = rng.uniform(0.1, 3, (3, 5))
    variances = rng.uniform(0, 2, (5, 3)) if reward_var is None else reward_var
    return Posterior(alpha, rng.normal(size=(5, 3)), variances, discount)


def update_by_covariance_matrices(posterior, m, v):
    mean, var = np.empty((2, posterior.states, posterior.actions))
    for pair in np.ndindex(mean.shape):
        total = posterior.alpha[pair].sum()
        p = posterior.alpha[pair] / total
        covariance = (np.diag(p) - np.outer(p, p)) / (total + 1)
        mean[pair] = p @ m
        var[pair] = (covariance * (np.outer(m, m) + np.diag(v))).sum() + p**2 @ v
    discount = posterior.discount
    return posterior.reward_mean + discount * mean, posterior.reward_var + discount**2 * var


@pytest.mark.parametrize(
    ("maximum", "mean", "var"),
    [("exact", 17.832285524212526, 1.1256914790577729), ("gumbel", 19.165298860041418, 1.1416264945966477)],
)
def test_a_huge_symmetric_posterior_reaches_the_closed_form(maximum, mean, var):
    solution = solve_dmfp(Posterior.symmetric(2 * 10**9, 20, 0.9), maximum=maximum)
    assert solution.mean.shape == solution.var.shape == (2 * 10**9, 20)
    assert (solution.mean[-1, 3], solution.var[-1, 3]) == pytest.approx((mean, var), rel=1e-7)


@pytest.mark.parametrize("maximum", ["exact", "poisson", "gumbel"])
@pytest.mark.parametrize("reward_mean", [0.5, np.arange(21.0).reshape(7, 3) / 9])
def test_symmetric_and_dense_posteriors_agree(maximum, reward_mean):
    compact = Posterior.symmetric(7, 3, 0.7, 2.0, reward_mean)
    dense = Posterior(compact.alpha, reward_mean, 1, 0.7)
    one, other = (solve_dmfp(each, maximum=maximum, warn=False) for each in (compact, dense))
    np.testing.assert_allclose([one.mean, one.var], [other.mean, other.var], rtol=1e-7)
    assert one.missing_variance == pytest.approx(other.missing_variance)


@pytest.mark.parametrize("maximum", ["exact", "poisson", "gumbel"])
@pytest.mark.parametrize("reward_var", [None, 0])
def test_the_solution_satisfies_the_equations(maximum, reward_var):
    posterior = unlike_posterior(reward_var=reward_var)
    solution = solve_dmfp(posterior, maximum=maximum, tol=1e-12, warn=False)
    updated = update_by_covariance_matrices(posterior, *maximum_moments(solution.mean, solution.var, maximum))
    np.testing.assert_allclose(updated, [solution.mean, solution.var], rtol=1e-9)


@pytest.mark.parametrize("policy", [[0, 2, 1, 1, 0], np.tile([0.2, 0.3, 0.5], (5, 1))])
def test_policy_evaluation_satisfies_the_equations(policy):
    posterior = unlike_posterior()
    solution = solve_dmfp(posterior, policy=policy, tol=1e-12, warn=False)
    shares = np.eye(3)[policy] if np.ndim(policy) == 1 else policy
    values = (shares * solution.mean).sum(axis=1), (shares**2 * solution.var).sum(axis=1)
    np.testing.assert_allclose(
        update_by_covariance_matrices(posterior, *values), [solution.mean, solution.var]
    )


def test_iterates_start_at_zero_and_end_at_the_fixed_point():
    posterior = unlike_posterior()
    path, fixed = dmfp_iterates(posterior, 120, warn=False), solve_dmfp(posterior, warn=False)
    assert not path.mean[0].any()
    np.testing.assert_array_equal([path.mean[1], path.var[1]], [posterior.reward_mean, posterior.reward_var])
    np.testing.assert_allclose([path.mean[-1], path.var[-1]], [fixed.mean, fixed.var], rtol=1e-7)
    for horizon in (0, 1, 7):
        np.testing.assert_array_equal(
            solve_dmfp(posterior, horizon=horizon, warn=False).var, path.var[horizon]
        )


def test_the_mean_is_exact_at_horizon_two():
    posterior = unlike_posterior()
    sampled = q_moments(posterior, 20_000, horizon=2)
    error = solve_dmfp(posterior, horizon=2, warn=False).mean - sampled.mean
    assert (abs(error) < 5 * sampled.mean_se).all()


@pytest.mark.parametrize("discount", [0, 0.9, 1 - 1e-9])
def test_constant_rewards_leave_no_variance(discount):
    solution = solve_dmfp(Posterior(unlike_posterior().alpha, 2, 0, discount))
    np.testing.assert_allclose(solution.mean, 2 / (1 - discount))
    assert not solution.var.any()


def test_a_known_mdp_gives_value_iteration_at_a_long_horizon():
    transitions, rewards = river_swim()
    solution = solve_dmfp(Posterior(1e-30 + 1e30 * transitions, rewards, 0, 0.999), warn=False)
    values = np.linalg.solve(np.eye(6) - 0.999 * transitions[:, 1], rewards[:, 1])
    np.testing.assert_allclose(solution.mean, rewards + 0.999 * transitions @ values, rtol=1e-8)


def test_the_diagnostic_warns_on_river_swim_and_is_near_the_truth():
    posterior = posterior_after(river_swim(), 100, 0.9)
    with pytest.warns(MeanFieldWarning, match="q_moments"):
        solution = solve_dmfp(posterior)
    missing = 1 - (solution.var / q_moments(posterior, 4000).var).min()
    assert not solution.independent
    assert solution.missing_variance == pytest.approx(missing, abs=0.02)


def test_the_diagnostic_is_silent_when_states_are_many_or_the_horizon_is_one():
    with warnings.catch_warnings(action="error"):
        assert solve_dmfp(Posterior.symmetric(5000, 20, 0.9)).independent
        assert solve_dmfp(unlike_posterior(), horizon=1).missing_variance == 0


def test_the_diagnostic_of_one_action_is_the_known_shared_variance():
    solution = solve_dmfp(Posterior.symmetric(1000, 1, 0.9, 1e9), warn=False)
    assert solution.var[0, 0] / (1 - solution.missing_variance) == pytest.approx(1 + (1 / 0.1**2 - 1) / 1000)


def test_too_few_iterations_raise():
    with pytest.raises(ConvergenceError, match="max_iterations"):
        solve_dmfp(unlike_posterior(), max_iterations=3)


@pytest.mark.parametrize(
    "argument",
    [
        {"maximum": "best"},
        {"horizon": -1},
        {"policy": [9] * 5},
        {"tol": 0},
        {"max_iterations": 0},
        {"posterior": 3},
    ],
)
def test_bad_arguments_are_named(argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        solve_dmfp(**{"posterior": unlike_posterior(), **argument})


@pytest.mark.parametrize("discount", [0.999, 0.99999])
def test_an_absorbing_state_does_not_take_a_horizon_of_iterations(discount):
    solution = solve_dmfp(Posterior([[[1]]], 1, 1, discount), max_iterations=3000, warn=False)
    expected = 1 / (1 - discount), 1 / (1 - discount**2)
    assert (solution.mean.item(), solution.var.item()) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    "posterior", [unlike_posterior(0.9), unlike_posterior(0.9, 0), lake_posterior(30, 0.9)]
)
def test_newton_reaches_the_limit_of_the_plain_recursion_in_a_few_steps(posterior):
    solution, plain = solve_dmfp(posterior, warn=False), solve_dmfp(posterior, horizon=400, warn=False)
    assert solution.iterations < 10
    np.testing.assert_allclose(solution.mean, plain.mean, atol=1e-8 * abs(plain.mean).max(), rtol=0)
    np.testing.assert_allclose(solution.var, plain.var, atol=1e-8 * plain.var.max(), rtol=0)


def test_the_slopes_of_a_maximum_against_differences():
    mean, sd = np.array([[0.3, 0, -1, 0.1, -np.inf]]), np.array([[1, 0.1, 2, 0, 1]])
    slopes, steps = linearised_maxima(mean, sd**2)[1][0, :4], 1e-5 * np.eye(4)

    def moments(shift, stretch):
        return np.array(maximum_moments(mean[:, :4] + shift, (sd[:, :4] + stretch) ** 2))

    by_mean, by_sd = (
        moments(steps, 0 * steps) - moments(-steps, 0 * steps),
        moments(0 * steps, steps) - moments(0 * steps, -steps),
    )
    expected = np.column_stack([by_mean[0], by_sd[0], by_mean[1], by_sd[1]]) / 2e-5
    np.testing.assert_allclose(slopes, expected, atol=1e-4)


def test_extrapolation_reaches_the_limit_of_the_plain_recursion(monkeypatch):
    monkeypatch.setattr(iteration, "by_newton", lambda *_: None)
    generator, counts = np.random.default_rng(0), np.zeros((12, 3, 12))
    for state, action in np.ndindex(12, 3):
        counts[state, action, state if state < 3 else generator.integers(12)] = 1e4
    posterior = Posterior.from_counts(counts, 1e4 * generator.normal(size=(12, 3)), 0.99)
    solution, plain = solve_dmfp(posterior, warn=False), solve_dmfp(posterior, horizon=3000, warn=False)
    assert 100 < solution.iterations < 600
    np.testing.assert_allclose(solution.mean, plain.mean, atol=2e-8 * abs(plain.mean).max(), rtol=0)
    np.testing.assert_allclose(solution.var, plain.var, atol=1e-7 * plain.var.max(), rtol=0)


@pytest.mark.parametrize("visits", [1, 5, 10])
def test_divergence_is_named_and_more_iterations_are_not_advised(visits, monkeypatch):
    steps, backup = [], Recursion.backup
    monkeypatch.setattr(Recursion, "backup", lambda *arguments: steps.append(1) or backup(*arguments))
    with pytest.raises(DivergenceError, match=r"diverges.*q_moments") as raised:
        solve_dmfp(lake_posterior(visits, 0.99))
    assert "max_iterations" not in str(raised.value)
    # The slowest grows by 0.2% a step, and so passes any MDP's span, 170, in 2,600. The limit is 12,000.
    assert len(steps) < 2600


def ring(length, actions, weight, leak, discount):
    """The first state of a ring pays 1. With weight `leak`, a move goes back to it by a state outside."""
    alpha = np.zeros((length + 1, actions, length + 1))
    alpha[range(length), :, np.roll(range(length), -1)] = weight
    alpha[:length, :, length], alpha[length, :, 0] = leak, 1
    return Posterior(alpha, np.tile(np.eye(length + 1)[:, :1], actions), 0, discount)


@pytest.mark.parametrize("shape", [(2, 2, 1, 0.3, 0.95), (2, 8, 0.3, 0.03, 0.99), (3, 8, 0.03, 0.009, 0.99)])
def test_a_limit_cycle_is_named_and_more_iterations_are_not_advised(shape):
    posterior = ring(*shape)
    plain = dmfp_iterates(posterior, 4000, warn=False).mean
    assert abs(plain[-1] - plain[-3]).max() < 1e-6 < 1e-2 < abs(plain[-1] - plain[-2]).max()
    with pytest.raises(DivergenceError, match=r"oscillates.*q_moments") as raised:
        solve_dmfp(posterior)
    assert "max_iterations" not in str(raised.value)


@pytest.mark.parametrize(("length", "discount"), [(2, 0.5), (2, 0.9999), (3, 0.999)])
def test_an_oscillation_that_fades_slowly_is_no_cycle(length, discount):
    solution = solve_dmfp(ring(length, 2, 1, 0, discount), warn=False)
    assert solution.mean[0, 0] == pytest.approx(1 / (1 - discount**length), rel=2e-8)


@pytest.mark.parametrize("maximum", ["exact", "poisson", "gumbel"])
def test_an_unavailable_action_is_as_if_it_were_not_there(maximum):
    whole = unlike_posterior()
    parts = whole.alpha, whole.reward_mean, whole.reward_var
    restricted = Posterior(*parts, 0.8, available=np.tile([True, False, True], (5, 1)))
    without = Posterior(*(each[:, ::2] for each in parts), 0.8)
    one, other = (solve_dmfp(each, maximum=maximum, warn=False) for each in (restricted, without))
    assert np.isnan([one.mean[:, 1], one.var[:, 1]]).all()
    np.testing.assert_allclose([one.mean[:, ::2], one.var[:, ::2]], [other.mean, other.var], rtol=1e-7)
