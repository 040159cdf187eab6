import numpy as np
import pytest
from scipy import stats

from derivata.derivations.dmfp.beyond.correlated import LINEAR_RESPONSE
from derivata.numerics import DivergenceError, MeanFieldWarning, Posterior, sample_q, solve_correlated
from derivata.numerics.evidence.dmfp.beyond.learning import (
    LAKE,
    SETTINGS,
    frozen_lake,
    lake_posterior,
    setting_posterior,
)
from derivata.numerics.meanfield.audit import audit
from derivata.numerics.meanfield.skewed_maximum import skewed_maxima
from derivata.verify.checks import formula_at

pytestmark = pytest.mark.filterwarnings("ignore::derivata.numerics.errors.PriorWarning")

_, RANDOM, RIVER = SETTINGS


@pytest.mark.parametrize(
    ("setting", "visits"), [(RANDOM, 10), (RIVER, 0), (RIVER, 1), (RIVER, 100), (LAKE, 30)]
)
def test_moments_covariances_and_chances_against_sampling(setting, visits):
    posterior = setting_posterior(setting, visits)
    solution, live = solve_correlated(posterior), ~posterior.terminal
    q = sample_q(posterior, 40_000 if setting == RIVER else 4000, tol=1e-5)[:, live]
    ratio = np.sqrt(solution.var[live]) / q.std(axis=0)
    assert solution.reliable
    assert abs(np.median(ratio) - 1) < 0.08
    assert np.abs(ratio - 1).max() < 0.25
    assert np.median(np.abs(solution.mean[live] - q.mean(axis=0)) / q.std(axis=0)) < 0.15
    wins = (q == q.max(axis=2, keepdims=True)).mean(axis=0)
    assert np.abs(solution.optimal_probability[live] - wins).max() < 0.1
    np.testing.assert_allclose(solution.optimal_probability.sum(axis=1), 1)
    blocks = np.array([solution.covariance(state) for state in np.flatnonzero(live)])
    np.testing.assert_allclose(np.einsum("saa->sa", blocks), solution.var[live])
    assert np.linalg.eigvalsh(blocks).min() > 0
    gaps = np.sqrt(blocks[:, 0, 0] + blocks[:, 1, 1] - 2 * blocks[:, 0, 1]) / (q[..., 0] - q[..., 1]).std(
        axis=0
    )
    assert abs(np.median(gaps) - 1) < 0.08


def lake_with_known_rewards(seed):
    moves = frozen_lake()
    live, counts = moves.any(axis=(1, 2)), np.zeros(moves.shape)
    counts[live] = np.random.default_rng(seed).multinomial(30, moves[live])
    return Posterior.from_counts(
        counts, counts[..., 63], 0.95, prior_mean=moves[..., 63], prior_var=0, terminal=~live
    )


def test_skewed_values_far_from_the_goal_keep_their_error_bars_and_are_audited():
    posterior = lake_with_known_rewards(1)
    solution, live = solve_correlated(posterior, audit_samples=0), ~posterior.terminal
    sd = sample_q(posterior, 8000, tol=1e-6).std(axis=0)
    assert np.abs(np.sqrt(solution.var[live]) / sd[live] - 1).max() < 0.25
    sd[56, 2] *= 1.35
    assert not audit(posterior, solution.mean, sd**2, solution.optimal_probability, None, 1.0, None).passed


def test_two_actions_with_like_rows_share_their_chance():
    # From state 0, two actions lead to state 1 for sure, and the others stake on states 2 and 3.
    moves = np.eye(4)[[[2, 1, 1, 3], [1] * 4, [2] * 4, [3] * 4]]
    rewards = np.array([[0, 0.002, 0, 0], *[[0, -99, -99, -99]] * 3])
    posterior = Posterior(moves, rewards, np.array([[1e-4] * 4, [0] * 4, [1] * 4, [1] * 4]), 0.5)
    wins = np.mean(sample_q(posterior, 4000)[:, 0].argmax(axis=1)[:, None] == np.arange(4), axis=0)
    chances = solve_correlated(posterior, audit_samples=0).optimal_probability[0]
    assert chances[1] / chances[1:3].sum() == pytest.approx(wins[1] / wins[1:3].sum(), abs=0.1)


def test_with_much_data_it_is_the_derived_linear_response():
    point = {"beta": "0.9", "p": "0.8", "q": "0.3", "r_1": 1, "r_2": 0, "alpha_0": 10**5, "nu_rho": "1e-6"}
    rows = np.array([[0.8, 0.2], [0.3, 0.7]])
    solution = solve_correlated(
        Posterior(1e5 * rows[:, None], [[1], [0]], 1e-6, 0.9), tol=1e-9, audit_samples=0
    )
    shift = solution.mean[0, 0] - np.linalg.solve(np.eye(2) - 0.9 * rows, [1, 0])[0]
    assert [shift, solution.var[0, 0]] == pytest.approx(
        [float(x) for x in formula_at(LINEAR_RESPONSE, point)], rel=1e-3
    )
    assert not solution.reliable


def test_a_fixed_policy_passes_its_audit():
    assert solve_correlated(setting_posterior(RIVER, 30), policy=np.tile([0.3, 0.7], (6, 1))).reliable


def test_a_known_mdp_has_no_variance_and_shares_its_ties():
    solution = solve_correlated(Posterior(np.ones((1, 3, 1)), [[1, 1, 0]], 0, 0.5))
    np.testing.assert_allclose([solution.mean[0], solution.var[0]], [[2, 2, 1], [0, 0, 0]], atol=1e-12)
    np.testing.assert_allclose(solution.optimal_probability, [[0.5, 0.5, 0]])
    assert solution.reliable


@pytest.mark.parametrize(("visits", "discount"), [(5, 0.95), (30, 0.99)])
def test_where_the_closure_fails_it_says_so(visits, discount):
    with pytest.warns(MeanFieldWarning, match="q_moments"):
        assert not solve_correlated(lake_posterior(visits, discount), audit_samples=64).reliable


def test_where_it_diverges_it_returns_nothing():
    with pytest.raises(DivergenceError, match="q_moments"):
        solve_correlated(lake_posterior(5, 0.99))


@pytest.mark.parametrize(
    ("shift", "factor", "one", "chance"),
    [(0.25, 1, 1, 0), (0, 0.85, 1, 0), (0, 1.15, 1, 0), (0, 1, 0.5, 0), (0, 1, 1, 0.3)],
)
def test_the_audit_catches_each_kind_of_error(shift, factor, one, chance):
    posterior = setting_posterior(RIVER, 1000)
    right = solve_correlated(posterior, audit_samples=0)
    sd, chances = factor * np.sqrt(right.var), right.optimal_probability + chance
    sd[3, 1] *= one
    assert not audit(posterior, right.mean + shift * sd, sd**2, chances, None, 1.0, None).passed


def test_skewed_maxima_against_a_fine_grid():
    laws = [stats.lognorm(0.8, -1), stats.norm(0.5, 0.02), stats.lognorm(0.2, -4, 4)]
    mean, var, skew = np.array([law.stats("mvs") for law in laws]).T[:, None]
    x = np.sinh(np.linspace(0, 7, 200_001))
    below = np.array([law.cdf(x) for law in laws])
    masses = np.diff(below) * [np.delete(below, a, 0).prod(axis=0)[1:] for a in range(3)]
    first = masses.sum(axis=0) @ x[1:]
    found = skewed_maxima(mean, var, skew * var**1.5)
    np.testing.assert_allclose(found.chances[0], masses.sum(axis=1), atol=1e-3)
    expected = [first, *(masses.sum(axis=0) @ (x[1:] - first) ** k for k in (2, 3))]
    np.testing.assert_allclose(np.ravel(found[:3]), expected, rtol=5e-3)


@pytest.mark.parametrize(
    "argument",
    [{"posterior": 3}, {"posterior": Posterior.symmetric(10**5, 2, 0.9)}, {"tol": 0}, {"audit_samples": -1}],
)
def test_bad_arguments_are_named(argument):
    with pytest.raises(ValueError, match=f"^{next(iter(argument))} "):
        solve_correlated(**{"posterior": Posterior.symmetric(3, 2, 0.5), **argument})
