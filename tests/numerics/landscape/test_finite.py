"""One finite MDP: its returns, their enumeration and its shells."""

import numpy as np
import pytest
from scipy import stats

from derivata.numerics.landscape import Landscape, all_returns, return_histogram, sample_shell, shell_extremes


def random_landscape(states, gamma=0.9):
    return Landscape(np.random.default_rng(states).normal(size=states), gamma)


def every_policy(states):
    return np.arange(2**states)[:, None] >> np.arange(states) & 1


@pytest.mark.parametrize("gamma", [0, 0.999])
def test_returns_match_matrix_inversion(gamma):
    mdp, expected = random_landscape(5, gamma), []
    for policy in every_policy(5):
        moves = np.diag(policy) + np.outer(1 - policy, np.full(5, 1 / 5))
        expected.append((1 - gamma) * np.linalg.solve(np.eye(5) - gamma * moves, mdp.rewards * policy).mean())
    np.testing.assert_allclose(all_returns(mdp), expected, atol=1e-12)
    np.testing.assert_allclose(mdp.returns(every_policy(5)), expected, atol=1e-12)
    assert mdp.best_return == pytest.approx(max(expected))


@pytest.mark.parametrize("threads", [1, 3])
def test_enumeration_across_both_halves(threads):
    mdp = Landscape.evenly_spaced(17, 0.5)
    returns = all_returns(mdp, threads)
    np.testing.assert_allclose(returns, mdp.returns(every_policy(17)), atol=1e-15)
    edges = np.unique(returns[::9001])  # Ties on every edge.
    assert np.array_equal(return_histogram(mdp, edges, threads), np.histogram(returns, edges)[0])


def test_thirty_states_are_counted_without_being_stored():
    assert return_histogram(Landscape.evenly_spaced(30, 0.9), [-1, 0.1, 1]).sum() == 2**30


@pytest.mark.parametrize("distance", range(9))
def test_shells_are_uniform_and_their_extremes_exact(distance):
    mdp = random_landscape(8)
    shell = np.sort(all_returns(mdp)[(every_policy(8) != mdp.optimal_policy).sum(axis=1) == distance])
    np.testing.assert_allclose(shell_extremes(mdp, distance), shell[[0, -1]], atol=1e-14)
    samples = sample_shell(mdp, distance, 20_000)
    which = np.searchsorted(shell, samples - 1e-13)
    np.testing.assert_allclose(samples, shell[which], atol=1e-13)
    if len(shell) > 1:
        assert stats.chisquare(np.bincount(which, minlength=len(shell))).pvalue > 1e-5


def test_shell_samples_depend_on_the_seed_alone():
    mdp = random_landscape(128)
    one = sample_shell(mdp, 60, 20_000, seed=3, threads=1)
    assert np.array_equal(one, sample_shell(mdp, 60, 20_000, seed=3, threads=3))
    assert len(np.union1d(one, sample_shell(mdp, 60, 20_000, seed=4))) == 40_000


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: Landscape([1, np.nan], 0.5), "rewards"),
        (lambda: Landscape([1], 1), "discount"),
        (lambda: Landscape.evenly_spaced(10**15, 0.5), "states"),
        (lambda: random_landscape(3).returns([0, 1, 2]), "policies"),
        (lambda: all_returns(random_landscape(31)), "30 states"),
        (lambda: return_histogram(random_landscape(3), [1, 0]), "edges"),
        (lambda: sample_shell(random_landscape(3), 4, 1), "distance"),
        (lambda: sample_shell(random_landscape(3), 1, 10**15), "samples"),
        (lambda: sample_shell(random_landscape(3), 1, 1, seed=-1), "seed"),
        (lambda: sample_shell(random_landscape(3), 1, 1, threads=0), "threads"),
    ],
)
def test_bad_arguments_are_named(call, name):
    with pytest.raises(ValueError, match=name):
        call()
