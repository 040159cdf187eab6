import signal
import threading
import tracemalloc
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from quantecon.markov import DiscreteDP, backward_induction
from scipy import stats

from derivata.numerics.posterior import batches
from derivata.numerics.posterior.ensemble import q_moments, sample_iterates, sample_mdp, sample_q
from derivata.numerics.posterior.mdp import SparseMDP
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.refinement import ToleranceError

pytestmark = pytest.mark.filterwarnings("ignore::derivata.numerics.errors.PriorWarning")

SMALL = Posterior.symmetric(12, 3, 0.9)


def river(states, discount, visits=1000):
    """A chain that mixes slowly: one action drifts right, towards the larger reward, and one steps left."""
    counts, rewards = np.zeros((states, 2, states)), np.zeros((states, 2))
    for s in range(states):
        counts[s, 0, max(s - 1, 0)] = 1
        np.add.at(counts[s, 1], np.clip([s - 1, s, s + 1], 0, states - 1), [0.3, 0.35, 0.35])
    rewards[0, 0], rewards[-1, 1] = 0.05, 1
    return Posterior.from_counts(visits * counts, visits * rewards, discount, noise_var=0)


def mixture(discount):
    rng = np.random.default_rng(0)
    alpha = np.where(rng.random((15, 3, 15)) < 0.1, 1e6, 1) ** rng.random((15, 3, 15))
    return Posterior(alpha * 10 ** rng.uniform(-6, 0, alpha.shape), rng.normal(size=(15, 3)), 0.5, discount)


POSTERIORS = {
    **{
        f"alpha {a:g}": lambda g, a=a: Posterior.symmetric(25, 4, g, 25 * a)
        for a in (1e-6, 1e-3, 0.04, 1, 1e6)
    },
    "many states": lambda g: Posterior.symmetric(300, 3, g),
    "many states, nearly deterministic": lambda g: Posterior.symmetric(520, 2, g, 1e-4),
    "one state": lambda g: Posterior.symmetric(1, 3, g),
    "one action": lambda g: Posterior.symmetric(20, 1, g, 0.01),
    "tied actions": lambda g: Posterior.symmetric(10, 3, g, reward_mean=1, reward_var=0),
    "mixture": mixture,
    "river": lambda g: river(30, g),
}


def quantecon(posterior, seed, index):
    transitions, rewards = sample_mdp(posterior, seed, index)
    return DiscreteDP(rewards, transitions.toarray().reshape(*rewards.shape, -1), posterior.discount)


def backup(problem, values):
    return problem.R + problem.beta * problem.Q @ values


def peer_error(problem, q):
    """A few roundings in each row of the linear system, times its condition number."""
    return 8 * 2.0**-52 * np.abs(q).max() / (1 - problem.beta)


@pytest.mark.parametrize("discount", [0, 0.5, 0.9, 0.99, 0.999])
@pytest.mark.parametrize("kind", POSTERIORS)
def test_q_is_within_tol_of_quantecon(kind, discount):
    posterior = POSTERIORS[kind](discount)
    found = {tol: sample_q(posterior, 2, seed=7, tol=tol) for tol in (10, 1e-3, 1e-8)}
    for index in range(2):
        problem = quantecon(posterior, 7, index)
        exact = backup(problem, problem.solve("pi").v)
        for tol, q in found.items():
            assert np.abs(q[index] - exact).max() <= tol + peer_error(problem, exact)


def exact_q(posterior, policy):
    """Q of the first sample under `policy`, to 40 digits."""
    transitions, rewards = sample_mdp(posterior)
    exact = np.vectorize(mpmath.mpf)
    rows = exact(transitions.toarray())
    rows = (posterior.discount * (rows / rows.sum(axis=1, keepdims=True))).reshape(*rewards.shape, -1)
    chosen = np.arange(posterior.states), policy
    system = mpmath.matrix((np.eye(posterior.states) - rows[chosen]).tolist())
    return rewards + rows @ np.array(list(mpmath.lu_solve(system, rewards[chosen].tolist())))


@pytest.mark.parametrize("concentration", [1e-5, 0.05, 1, 1e3])
@pytest.mark.parametrize("discount", [0.9, 0.999, 1 - 1e-6, 1 - 1e-10])
def test_a_refusal_names_a_tol_that_is_then_met(discount, concentration):
    posterior = Posterior.symmetric(8, 2, discount, concentration)
    with pytest.raises(ToleranceError, match=r"^tol=1e-20 ") as refusal:
        sample_q(posterior, 1, tol=1e-20)
    tol = 1.1 * refusal.value.bound
    assert tol < 1e-14 / (1 - discount) ** 2
    q = sample_q(posterior, 1, tol=tol)[0]
    with mpmath.workdps(40):
        policy, exact = None, q
        while not np.array_equal(policy, policy := exact.argmax(axis=1)):
            exact = exact_q(posterior, policy)
        assert np.abs(q - exact).max() <= tol


@pytest.mark.parametrize("kind", ["alpha 1e-06", "alpha 0.04", "many states", "mixture", "river"])
@pytest.mark.parametrize("discount", [0.9, 0.999])
@pytest.mark.parametrize("random", [False, True])
def test_fixed_policy_against_a_linear_solve(kind, discount, random):
    posterior = POSTERIORS[kind](discount)
    states, actions = posterior.states, posterior.actions
    shares = np.random.default_rng(1).dirichlet(np.ones(actions), states)
    policy = shares if random else shares.argmax(axis=1)
    shares = shares if random else np.eye(actions)[policy]
    problem = quantecon(posterior, 2, 1)
    system = np.eye(states) - discount * np.einsum("sa,sat->st", shares, problem.Q)
    exact = backup(problem, np.linalg.solve(system, (shares * problem.R).sum(axis=1)))
    assert np.abs(sample_q(posterior, 2, 2, policy=policy)[1] - exact).max() <= 1e-8 + peer_error(
        problem, exact
    )


@pytest.mark.parametrize("kind", ["alpha 0.04", "mixture", "one state"])
@pytest.mark.parametrize("discount", [0, 0.9, 0.999])
@pytest.mark.parametrize("tol", [1e-2, 1e-9])
def test_iterates_and_horizons_against_backward_induction(kind, discount, tol):
    posterior = POSTERIORS[kind](discount)
    iterates = sample_iterates(posterior, 3, 40, seed=3, tol=tol)
    problem = quantecon(posterior, 3, 2)
    exact = [0 * problem.R] + [backup(problem, values) for values in backward_induction(problem, 39)[0][::-1]]
    np.testing.assert_allclose(iterates[2], exact, rtol=0, atol=tol)
    for horizon in (0, 1, 17):
        np.testing.assert_array_equal(sample_q(posterior, 3, 3, tol, horizon=horizon), iterates[:, horizon])


def test_iterates_of_a_fixed_policy():
    policy = np.arange(12) % 3
    problem, q = quantecon(SMALL, 0, 0), np.zeros((12, 3))
    for iterate in sample_iterates(SMALL, 1, 10, policy=policy)[0]:
        np.testing.assert_allclose(iterate, q, rtol=0, atol=1e-8)
        q = backup(problem, q[np.arange(12), policy])


def test_a_horizon_refuses_a_tol_below_rounding():
    with pytest.raises(ToleranceError):
        sample_q(SMALL, 1, tol=1e-17, horizon=5)


@pytest.mark.parametrize("posterior", [SMALL, mixture(0.99), Posterior.symmetric(20, 2, 0.9999, 1e-4)])
def test_a_sample_depends_only_on_seed_and_index(posterior):
    seed = 2**64 - 1
    q = sample_q(posterior, 37, seed, threads=1)
    for samples, threads in [(37, 2), (37, 5), (11, 3), (1, None)]:
        np.testing.assert_array_equal(sample_q(posterior, samples, seed, threads=threads), q[:samples])
    assert np.unique([q[:, 0, 0], sample_q(posterior, 37, seed - 1)[:, 0, 0]]).size == 74


def test_moments_are_those_of_the_samples_on_any_threads():
    n = 500
    posterior = Posterior.symmetric(6, 2, 0.9, reward_mean=1e4)  # Raw powers would cancel.
    q, moments = sample_q(posterior, n, 4), q_moments(posterior, n, 4, threads=1)
    var = q.var(axis=0, ddof=1)
    np.testing.assert_allclose(moments.mean, q.mean(axis=0), rtol=1e-13)
    np.testing.assert_allclose(moments.var, var, rtol=1e-9)
    np.testing.assert_allclose(moments.mean_se, stats.sem(q), rtol=1e-9)
    np.testing.assert_allclose(
        n * moments.var_se**2, stats.moment(q, 4) - var**2 * (n - 3) / (n - 1), rtol=1e-8
    )
    np.testing.assert_equal(vars(q_moments(posterior, n, 4, threads=3)), vars(moments))


def test_standard_errors_match_the_scatter_about_known_moments():
    moments = q_moments(Posterior.symmetric(100, 10, 0, reward_mean=3, reward_var=4), 2000)
    for scores in ((moments.mean - 3) / moments.mean_se, (moments.var - 4) / moments.var_se):
        assert stats.kstest(scores.ravel(), "norm").pvalue > 1e-7


def test_moments_keep_no_samples(monkeypatch):
    monkeypatch.setattr(batches, "_VALUES_PER_BATCH", 10_000)
    posterior, samples = Posterior.symmetric(20, 5, 0.5), 20_000
    q_moments(posterior, 2)
    tracemalloc.start()
    q_moments(posterior, samples, threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 100 * samples / 10


def test_an_interrupt_stops_the_kernels(monkeypatch):
    """Left alone this would run for centuries, inside one kernel call."""
    fill, workers = batches.Ensemble._fill, []

    def interrupt_and_fill(self, first, workspace, out, stop):
        if len(out):
            workers.append(threading.current_thread())
            threading.Timer(0.05, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)).start()
        fill(self, first, workspace, out, stop)

    monkeypatch.setattr(batches.Ensemble, "_fill", interrupt_and_fill)
    with pytest.raises(KeyboardInterrupt):
        sample_q(SMALL, 1, horizon=10**17)
    workers[0].join(120)
    assert not workers[0].is_alive()


@pytest.mark.parametrize("function", [sample_q, q_moments])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("posterior", bad) for bad in (None, Posterior.symmetric(10**9, 10**6, 0.9))],
        ("posterior", Posterior.symmetric(10**6, 2, 0.9, 1e6)),
        *[("samples", bad) for bad in (0, -1, 1.5, np.nan, "3")],
        *[("seed", bad) for bad in (-1, 2**64, 0.5, None)],
        *[("tol", bad) for bad in (0, -1, np.nan, np.inf)],
        ("threads", 0),
        ("horizon", -1),
        *[("policy", bad) for bad in ([0] * 11, [3] * 12, [-1] * 12, [0.5] * 12, np.ones((12, 3)))],
    ],
)
def test_bad_argument_is_named_before_any_kernel_runs(function, name, value, monkeypatch):
    monkeypatch.delattr(batches, "lay_out")
    with pytest.raises(ValueError, match=f"^{name} "):
        function(**{"posterior": SMALL, "samples": 2, name: value})


def test_requests_beyond_memory_are_named():
    with pytest.raises(ValueError, match=r"^samples too large"):
        sample_q(SMALL, 10**13)
    with pytest.raises(ValueError, match=r"^samples or horizon too large"):
        sample_iterates(SMALL, 1, 10**13)
    with pytest.raises(ValueError, match=r"^index "):
        sample_mdp(SMALL, index=-1)


def test_a_large_mdp_with_coarsely_cut_rows_stays_within_tol():
    posterior, tol = Posterior.symmetric(30_000, 20, 0.5, 0.2), 1e-3
    q = sample_q(posterior, 1, tol=tol)[0]
    transitions, rewards = sample_mdp(posterior)
    exact = q
    for _ in range(20):  # Each sweep halves the distance to the solution.
        exact = rewards + 0.5 * (transitions @ exact.max(axis=1)).reshape(q.shape)
    assert np.abs(q - exact).max() <= tol * (1 - 2.0**-20)


def test_many_cores_do_not_multiply_the_memory_unless_asked(monkeypatch):
    monkeypatch.setattr(batches, "check_threads", lambda wanted: wanted or 64)
    monkeypatch.setattr(batches.psutil, "virtual_memory", lambda: SimpleNamespace(available=2**40))
    small, large = (batches.Ensemble(Posterior.symmetric(states, 20, 0.9), 0) for states in (500, 100_000))
    assert (small.threads(None), large.threads(32)) == (64, 32)
    assert 2e9 < large.threads(None) * large.bytes_per_thread <= 3e9


def test_a_generator_gives_new_samples_at_each_call_and_the_same_from_the_same_state():
    one, other = np.random.default_rng(5), np.random.default_rng(5)
    first, second = sample_q(SMALL, 2, one), sample_q(SMALL, 2, one)
    np.testing.assert_array_equal(sample_q(SMALL, 2, other), first)
    assert (first != second).all()


def test_the_default_tolerance_follows_tiny_rewards():
    usual, tiny = (Posterior.symmetric(6, 2, 0.9, reward_var=unit**2) for unit in (1, 1e-10))
    expected = sample_q(usual, 3)
    np.testing.assert_allclose(1e10 * sample_q(tiny, 3), expected, rtol=0, atol=1e-6)
    np.testing.assert_allclose(
        1e10 * SparseMDP(*sample_mdp(tiny), 0.9).solve(), expected[0], rtol=0, atol=1e-6
    )
