import numpy as np
import pytest
from scipy import stats

from derivata.numerics import Posterior, optimal_probability, sample_q, thompson_policy


def test_chances_are_the_shares_of_the_same_samples_on_any_threads():
    posterior = Posterior.symmetric(6, 7, 0.9, reward_mean=np.tile(np.linspace(0, 2, 7), (6, 1)))
    wins = (sample_q(posterior, 300, 4).argmax(axis=2)[..., None] == np.arange(7)).mean(axis=0)
    for threads in (1, 3):
        np.testing.assert_array_equal(optimal_probability(posterior, 300, 4, threads), wins)


def test_ties_are_shared_and_an_unavailable_action_has_no_chance():
    masks = {"terminal": [0, 1], "available": [[1, 1, 1, 0], [1, 0, 0, 1]]}
    posterior = Posterior(np.tile([1, 0], (2, 4, 1)), [[1, 0, 1, 9]] * 2, 0, 0.5, **masks)
    np.testing.assert_array_equal(optimal_probability(posterior, 5), [[0.5, 0, 0.5, 0], [0.5, 0, 0, 0.5]])
    assert {thompson_policy(posterior, seed)[0] for seed in range(40)} == {0, 2}


def test_thompson_sampling_takes_each_arm_as_often_as_it_is_best():
    """Beta(2, 1) beats Beta(1, 2) with chance 5/6."""
    posterior = Posterior.from_transitions([0, 0], [0, 1], [0, 1], [1, 1], [1, 1], 2, 2, 0, beta_prior=(1, 1))
    generator = np.random.default_rng(0)
    taken = sum(int(thompson_policy(posterior, generator)[0]) for _ in range(300))
    assert stats.binomtest(taken, 300, 5 / 6).pvalue > 1e-7
    chance = optimal_probability(posterior, 10_000, generator, warn=False)[0, 1]
    assert stats.binomtest(round(10_000 * chance), 10_000, 5 / 6).pvalue > 1e-7


@pytest.mark.parametrize(("level", "penalty"), [(0, -1e9), (1e8, -9)])
def test_neither_a_huge_penalty_nor_a_high_level_makes_ties(level, penalty):
    posterior = Posterior(
        np.ones((2, 3, 2)), np.tile([level, level + 0.01, level + penalty], (2, 1)), 1e-8, 0.9
    )
    np.testing.assert_array_equal(optimal_probability(posterior, 5), [[0, 1, 0]] * 2)
