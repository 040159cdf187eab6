import pickle

import numpy as np
import pytest

from derivata.numerics.posterior.model import Posterior

ALPHA = np.ones((3, 2, 3))
ZEROS = np.zeros((3, 2))


def test_symmetric_posterior_stays_small_at_any_size():
    posterior = Posterior.symmetric(10**8, 20, 0.9, concentration=3, reward_mean=2, reward_var=0)
    assert len(pickle.dumps(posterior)) < 1000
    assert posterior.alpha[-1, -1, -1] == 3e-8
    assert (posterior.alpha_total[5, 5], posterior.reward_mean[5, 5], posterior.reward_var[5, 5]) == (3, 2, 0)


def test_later_changes_to_the_arguments_do_not_reach_the_posterior():
    alpha, mean = ALPHA.copy(), ZEROS.copy()
    posterior = Posterior(alpha, mean, 1, 0.5)
    alpha[:], mean[:] = -1, np.nan
    assert (posterior.alpha_total == 3).all()
    assert (posterior.reward_mean == 0).all()
    with pytest.raises(ValueError, match="read-only"):
        posterior.alpha[0, 0, 0] = -1


def test_counts_update_the_prior_as_bayes_rule_does():
    rewards = np.array([0.3, 2.0, -0.5])
    counts = [[[2, 1]], [[0, 0]]]
    posterior = Posterior.from_counts(counts, [[rewards.sum()], [0]], 0.9, 3, 1.0, 4.0, 0.5)
    grid = np.linspace(-10, 10, 2001)
    density = np.exp(-((grid - 1) ** 2) / 8 - ((grid[:, None] - rewards) ** 2).sum(axis=1))
    mean = np.average(grid, weights=density)
    np.testing.assert_allclose(posterior.reward_mean[:, 0], [mean, 1])
    np.testing.assert_allclose(
        posterior.reward_var[:, 0], [np.average((grid - mean) ** 2, weights=density), 4]
    )
    np.testing.assert_array_equal(posterior.alpha[:, 0], [[3.5, 2.5], [1.5, 1.5]])


@pytest.mark.parametrize(
    ("prior_var", "noise_var", "mean", "var"),
    [(1, 0, [3, 7], [0, 1]), (0, 1, [7, 7], [0, 0]), (0, 0, [7, 7], [0, 0])],
)
def test_counts_with_a_zero_variance(prior_var, noise_var, mean, var):
    posterior = Posterior.from_counts([[[1, 1]], [[0, 0]]], [[6], [0]], 0.9, 1, 7, prior_var, noise_var)
    assert posterior.reward_mean[:, 0].tolist() == mean
    assert posterior.reward_var[:, 0].tolist() == var


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("alpha", ALPHA * bad) for bad in (0, -1, np.nan, np.inf, 1e308, 1j)],
        *[
            ("alpha", bad)
            for bad in (np.ones((3, 2, 4)), np.ones((3, 3)), np.ones((0, 2, 0)), "1", [[1], []])
        ],
        ("alpha", np.broadcast_to(1.0, (10**7, 20, 10**7))),
        *[("reward_mean", bad) for bad in (ZEROS.T, np.zeros(2), np.nan, None, 1e308)],
        *[("reward_var", bad) for bad in (-1e-9, np.zeros(3), np.inf)],
        *[("discount", bad) for bad in (1, -0.1, np.nan, [0.5], "0.5")],
    ],
)
def test_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        Posterior(**{"alpha": ALPHA, "reward_mean": 0, "reward_var": 1, "discount": 0.5, name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [("states", 0), ("states", 2.5), ("states", 2**40), ("actions", True), ("concentration", 0)],
)
def test_bad_argument_of_symmetric_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        Posterior.symmetric(**{"states": 3, "actions": 2, "discount": 0.5, name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [("counts", -ALPHA), ("counts", ZEROS), ("reward_sums", ZEROS + 1), ("prior_var", -1), ("noise_var", -1)],
)
def test_bad_argument_of_from_counts_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        Posterior.from_counts(**{"counts": 0 * ALPHA, "reward_sums": ZEROS, "discount": 0.5, name: value})
