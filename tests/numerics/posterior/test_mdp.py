import numpy as np
import pytest
from scipy import sparse

from derivata.numerics.posterior.ensemble import sample_mdp, sample_q
from derivata.numerics.posterior.mdp import SparseMDP
from derivata.numerics.posterior.model import Posterior


def test_solves_a_sampled_mdp_as_the_ensemble_does():
    posterior = Posterior.symmetric(200, 5, 0.95)
    mdp = SparseMDP(*sample_mdp(posterior, 1, 2), 0.95)
    for policy in (None, np.arange(200) % 5):
        expected = sample_q(posterior, 3, 1, policy=policy)[2]
        np.testing.assert_allclose(mdp.solve(policy=policy), expected, rtol=0, atol=2e-8)


@pytest.mark.parametrize(("states", "discount"), [(2, 0.999), (7, 0.99999), (2000, 0.9999)])
def test_a_cycle_never_mixes(states, discount):
    s = np.arange(states)
    transitions = sparse.csr_array((np.ones(states), (s, (s + 1) % states)))
    exact = discount ** (-s % states) / -np.expm1(states * np.log(discount))
    q = SparseMDP(transitions, (s == 0)[:, None], discount).solve()
    np.testing.assert_allclose(q[:, 0], exact, rtol=1e-15, atol=1e-8)


def test_a_corridor_whose_policy_improves_one_state_at_a_time():
    states, discount = 300, 0.9999
    s = np.arange(states)
    transitions = np.eye(states)[np.stack([s, np.minimum(s + 1, states - 1)], axis=1).ravel()]
    rewards = np.tile([0.0, -0.01], (states, 1))
    rewards[-1] = 1
    reach = discount ** (states - 1 - s)
    values = SparseMDP(transitions, rewards, discount).solve().max(axis=1)
    np.testing.assert_allclose(values, (reach - 0.01 * (1 - reach)) / (1 - discount), rtol=1e-15, atol=1e-8)


def test_a_huge_penalty_on_an_unused_action_is_not_amplified():
    q = SparseMDP(np.ones((2, 1)), [[1, -1e7]], 0.999).solve()
    np.testing.assert_allclose(q[0, 0], 1000, rtol=0, atol=1e-8)


def test_rows_are_read_as_summing_to_exactly_one():
    q = SparseMDP((1 + 5e-10) * np.eye(2), [[1], [-1]], 0.99).solve()
    np.testing.assert_allclose(q[:, 0], [100, -100], rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("transitions", bad) for bad in (np.eye(3), np.ones((2, 2)), [[2, -1], [0, 1]])],
        ("transitions", sparse.csr_array([[np.nan, 1], [0, 1]])),
        *[("rewards", bad) for bad in ([1, 2], [[np.inf], [0]])],
        ("discount", 1),
    ],
)
def test_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        SparseMDP(**{"transitions": np.eye(2), "rewards": [[0], [1]], "discount": 0.5, name: value})


def test_a_large_mdp_near_the_limit_of_doubles():
    """Rewards are built from a chosen Q. Every number is a short binary fraction, so nothing rounds."""
    states, actions, discount = 3000, 3, 1 - 2.0**-20
    rng = np.random.default_rng(0)
    pairs = np.repeat(np.arange(states * actions), 32)
    transitions = sparse.csr_array(
        (np.full(len(pairs), 1 / 32), (pairs, rng.integers(states, size=len(pairs))))
    )
    exact = rng.integers(-999, 1000, (states, actions)).astype(float)
    rewards = exact - discount * (transitions @ exact.max(axis=1)).reshape(exact.shape)
    np.testing.assert_allclose(SparseMDP(transitions, rewards, discount).solve(), exact, rtol=0, atol=1e-8)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, lambda rows: rows.astype(float)])
@pytest.mark.parametrize("tol", [1e-8, 1e-13])
def test_rows_normalised_in_single_precision_are_read_as_summing_to_one(convert, tol):
    rng = np.random.default_rng(0)
    rows, rewards = rng.random((600, 300), np.float32), rng.normal(size=(300, 2))
    rows /= rows.sum(axis=1, keepdims=True)
    exact = SparseMDP(rows / rows.sum(axis=1, keepdims=True, dtype=float), rewards, 0.9).solve(1e-13)
    np.testing.assert_allclose(
        SparseMDP(convert(rows), rewards, 0.9).solve(tol), exact, rtol=0, atol=tol + 1e-13
    )
    with pytest.raises(ValueError, match=r"^transitions must have rows that sum to 1"):
        SparseMDP(convert(rows * np.float32(1.001)), rewards, 0.9)


@pytest.mark.parametrize("tol", [1e-8, 1e-14])
def test_a_reward_of_minus_infinity_is_an_unavailable_action(tol):
    mdp = SparseMDP(np.ones((2, 1)), [[-np.inf, -1]], 0.75)
    np.testing.assert_allclose([mdp.solve(tol), mdp.solve(tol, policy=[1])], [[[np.nan, -4]]] * 2)
    with pytest.raises(ValueError, match=r"^policy takes action 0 in state 0"):
        mdp.solve(policy=[0])
