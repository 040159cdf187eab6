"""Posteriors of real environments: endings, masks, supports, priors and logs."""

import pickle
import tracemalloc
import warnings

import gymnasium
import numpy as np
import pytest
from scipy import sparse

from derivata import numerics
from derivata.numerics import Posterior, PriorWarning
from derivata.numerics.evidence.dmfp.beyond.gymnasium_logs import even_log, true_q
from derivata.numerics.evidence.dmfp.beyond.learning import frozen_lake

pytestmark = pytest.mark.filterwarnings("ignore::derivata.numerics.errors.MeanFieldWarning")

LAKE = gymnasium.make("FrozenLake8x8-v1")
LOG = {
    "state": [0, 1, 0],
    "action": [0, 1, 1],
    "reward": [1, 2, -1],
    "next_state": [1, 2, 0],
    "terminated": [False, True, False],
}
SOLVERS = {
    "q_moments": lambda posterior, **options: numerics.q_moments(posterior, 200, **options),
    "solve_dmfp": numerics.solve_dmfp,
    "solve_correlated": lambda posterior, **options: numerics.solve_correlated(
        posterior, audit_samples=0, **options
    ),
}


def small(**options):
    return Posterior.from_transitions(**{**LOG, "states": 3, "actions": 2, "discount": 0.5, **options})


def lake_log(visits):
    return even_log(LAKE, visits, np.random.default_rng(0))


def counted(log):
    state, action, _, after, _ = np.array(log, int)
    counts, sums = np.zeros((64, 4, 64)), np.zeros((64, 4))
    np.add.at(counts, (state, action, after), 1)
    np.add.at(sums, (state, action), log[2])
    return counts, sums


def assert_same(one, other):
    for name in ("alpha", "reward_mean", "reward_var", "terminal", "visits"):
        np.testing.assert_allclose(getattr(one, name), getattr(other, name), rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", ["FrozenLake8x8-v1", "CliffWalking-v1"])
def test_a_long_log_gives_the_true_values_in_silence(name, solver):
    environment = gymnasium.make(name)
    truth = true_q(environment, 0.99)
    posterior = Posterior.from_transitions(
        *even_log(environment, 3000, np.random.default_rng(0)), *truth.shape, 0.99
    )
    with warnings.catch_warnings(action="error", category=PriorWarning):
        result = SOLVERS[solver](posterior)
    live = ~posterior.terminal
    assert np.abs(result.mean - truth)[live].max() < 0.08 * np.abs(truth[live]).max()
    assert not np.any([result.mean[~live], result.var[~live]])


def test_the_lake_of_the_claims_is_gymnasiums():
    counts, _ = counted(lake_log(200))
    np.testing.assert_array_equal(frozen_lake() > 0, counts > 0)
    assert true_q(LAKE, 0.99)[0].max() == pytest.approx(0.41464, abs=1e-5)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_state_in_which_only_some_steps_end_stays_live(solver):
    """One action pays 1 and stops where it is; the other pays 0.25 and goes on."""
    action = np.arange(20_000) % 2
    log = 0 * action, action, np.where(action, 0.25, 1), 0 * action, action == 0
    posterior = Posterior.from_transitions(*log, 1, 2, 0.5)
    np.testing.assert_allclose(SOLVERS[solver](posterior).mean, [[1, 0.75]], atol=1e-3)
    solved = numerics.SparseMDP(*numerics.sample_mdp(posterior), 0.5).solve()
    np.testing.assert_allclose(solved[:1], numerics.sample_q(posterior, 1)[0], atol=2e-8)


@pytest.mark.parametrize("options", [{}, {"horizon": 3}, {"policy": [1, 0, 0]}, {"tol": 1e-14}])
def test_an_unavailable_action_is_never_chosen_and_its_value_is_nan(options):
    available = np.array([[False, True], [True, True], [False, False]])
    alpha, rewards = np.tile([1e30, 0, 0], (3, 2, 1)), [[100, -1], [0, 1], [5, 5]]
    posterior = Posterior(alpha, rewards, 0, 0.5, terminal=[0, 0, 1], available=available)
    future = -0.75 if "horizon" in options else -1
    expected = [[np.nan, future - 1], [future, future + 1], [np.nan, np.nan]]
    np.testing.assert_allclose(numerics.sample_q(posterior, 1, **options)[0], expected, atol=1e-8)
    for solver in [SOLVERS["q_moments"], SOLVERS["solve_dmfp"]] + [SOLVERS["solve_correlated"]] * (
        "horizon" not in options
    ):
        result = solver(posterior, **options)
        np.testing.assert_allclose(result.mean, expected, atol=1e-7)
        np.testing.assert_array_equal(np.isnan(result.var), ~available)


@pytest.mark.parametrize("options", [{}, {"noise_var": 0.1}, {"support": "seen"}, {"beta_prior": (1, 9)}])
def test_updating_is_the_same_as_one_longer_log(options):
    log = np.random.default_rng(1).permutation(np.array(lake_log(5)), axis=1)
    posterior = first = Posterior.from_transitions([], [], [], [], [], 64, 4, 0.9, **options)
    for part in (log[:, :10], log[:, 10], log[:, 11:]):
        posterior = posterior.updated(*part)
    assert_same(
        pickle.loads(pickle.dumps(posterior)), Posterior.from_transitions(*log, 64, 4, 0.9, **options)
    )
    assert not first.visits.any()


@pytest.mark.parametrize(
    "form", [np.asarray, sparse.coo_array, lambda x: sparse.csr_matrix(x.reshape(256, 64))]
)
def test_counts_dense_or_sparse_agree_with_the_log_and_with_an_updated_prior(form):
    log = lake_log(4)
    from_log = Posterior.symmetric(64, 4, 0.9).updated(*log)
    counts, sums = counted(log)
    assert_same(Posterior.from_counts(form(counts), sums, 0.9, terminal=from_log.terminal), from_log)
    assert_same(Posterior(np.full((64, 4, 64), 1 / 64), 0, 1, 0.9).updated(*log), from_log)


def test_a_support_shares_the_priors_weight_among_the_possible_moves():
    support = np.tile([True, True, False], (3, 2, 1))
    support[1, 1] = [False, False, True]
    np.testing.assert_allclose(
        small(support=support).alpha[:2], [[[0.5, 1.5, 0], [1.5, 0.5, 0]], [[0.5, 0.5, 0], [0, 0, 2]]]
    )
    np.testing.assert_allclose(small(support="seen").alpha[1], [[1 / 3] * 3, [0, 0, 2]])


def test_the_default_reward_prior_is_as_documented():
    posterior = small().updated(0, 0, 3, 1, False)
    mean, var = 2, (1 + 9 + 0) / 3  # The pairs have paid (1, 3), (-1) and (2).
    np.testing.assert_allclose(posterior.reward_mean[:2], [[2, 0.5], [mean, 2]])
    np.testing.assert_allclose(posterior.reward_var[:2], [[(var + 2) / 9, (var + 4.5) / 4], [var, var / 4]])


def test_a_beta_prior_counts_ones_and_zeros():
    posterior = small(reward=[1, 0, 0], beta_prior=(1, 2))
    assert (posterior.reward_mean[0, 0], posterior.reward_var[0, 0]) == pytest.approx((0.5, 0.05))


@pytest.mark.parametrize("unit", [1e-12, 1e9])
def test_the_unit_of_reward_changes_nothing_else(unit):
    state, action, reward, *rest = lake_log(100)
    one, other = (Posterior.from_transitions(state, action, k * reward, *rest, 64, 4, 0.9) for k in (1, unit))
    solutions = [SOLVERS["solve_correlated"](each) for each in (one, other)]
    np.testing.assert_allclose(solutions[1].var, unit**2 * solutions[0].var, rtol=1e-6)
    np.testing.assert_array_equal(*(numerics.optimal_probability(each, 20) for each in (one, other)))


@pytest.mark.parametrize("reward", [0, 0.1])
def test_rewards_that_are_all_alike_do_not_make_the_others_certain(reward):
    posterior = small(reward=[reward] * 3).updated([0] * 9, [0] * 9, [reward] * 9, [1] * 9, [0] * 9)
    assert posterior.reward_var[1, 0] == pytest.approx(reward**2 or 1)


def test_ten_thousand_states_need_no_dense_array():
    generator, states, steps = np.random.default_rng(0), 10_000, 200_000
    state, action = generator.integers(states, size=steps), generator.integers(4, size=steps)
    log = state, action, generator.random(steps), (state + action) % states, generator.random(steps) < 0.01
    for solver in SOLVERS.values():  # Keeps the compiler's memory out of the peak.
        solver(small(), warn=False)
    tracemalloc.start()
    posterior = Posterior.from_transitions(*log, states, 4, 0.7).updated(*log)
    numerics.q_moments(posterior, 2, threads=1)
    numerics.solve_dmfp(posterior, tol=1e-3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < states**2  # An eighth of one dense N by N array.


@pytest.mark.parametrize(
    "ask",
    [*SOLVERS.values(), lambda p: numerics.sample_q(p, 50), lambda p: numerics.optimal_probability(p, 50)],
)
@pytest.mark.parametrize(
    ("posterior", "reason"),
    [
        (
            lambda: Posterior.from_counts(*counted(lake_log(300)), 0.99),
            "11 states were entered but never left",
        ),
        (lambda: Posterior.from_transitions(*lake_log(1), 64, 4, 0.7), "comes from the prior"),
        (lambda: Posterior.from_transitions(*lake_log(100), 64, 4, 0.9, beta_prior=(5, 5)), "data alone"),
        (
            lambda: Posterior.from_transitions([0] * 99, [0] * 99, [0] * 99, [0] * 99, [0] * 99, 1, 1, 0.5),
            "every reward",
        ),
    ],
)
def test_a_prior_that_drives_the_answer_is_named(posterior, reason, ask):
    with pytest.warns(PriorWarning, match=reason) as caught:
        ask(posterior())
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[(name, LOG[name][:2]) for name in LOG],
        *[(name, bad) for name in ("state", "next_state") for bad in ([0, 3, 0], [0, -1, 0], [0, 0.5, 0])],
        ("state", [[0, 1], [1, 1], [0, 0]]),
        ("state", [(0, {"prob": 1}), 1, 0]),
        ("action", [0, 2, 0]),
        ("reward", [0, np.nan, 0]),
        ("terminated", [0, 2, 0]),
        *[("terminal", bad) for bad in ([2], [0, 1, 2], True)],
        *[("available", bad) for bad in ([[1, 1], [0, 0], [1, 1]], [1, 1])],
        *[("support", bad) for bad in ("all", np.ones((2, 2, 2)), np.tile([1, 1, 0], (3, 2, 1)))],
        *[("beta_prior", bad) for bad in (1, (0, 1), (1, 2, 3))],
        ("prior_var", -1),
        ("states", 0),
    ],
)
def test_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        small(**{name: value})


def test_what_contradicts_the_model_is_refused():
    with pytest.raises(ValueError, match=r"^reward must be 0 or 1"):
        small(beta_prior=(1, 1))
    with pytest.raises(ValueError, match=r"^policy takes action 0 in state 1"):
        numerics.sample_q(small(available=[[1, 1], [0, 1], [1, 1]]), 1, policy=[0, 0, 0])


def test_a_step_that_always_ended_is_not_seen_to_go_on():
    posterior = Posterior.from_transitions([0], [0], [1], [0], [True], 1, 1, 0.9, noise_var=0, support="seen")
    np.testing.assert_allclose(numerics.sample_q(posterior, 5), 1, atol=1e-8)
