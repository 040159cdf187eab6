"""The sampler's law. Every test is at a level of 1e-7, and there are under a thousand."""

import numpy as np
import pytest
from scipy import stats

from derivata.numerics.posterior.dirichlet import lay_out
from derivata.numerics.posterior.ensemble import sample_mdp
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.sticks import ANYWHERE

LEVEL = 1e-7
SIGMAS = stats.norm.isf(LEVEL / 2)
ROWS = 40_000
MIXTURES = {
    "counts over a thin prior": [0.02, 3.02, 0.02, 0.02, 1.02, 0.02],
    "uneven and thin": [0.09, 0.001, 0.03, 0.05, 0.0005, 0.01],
    "uneven and heavy": [0.1, 0.5, 1, 2.5, 40, 0.11],
    "both": [0.09, 0.4, 0.003, 0.05, 2, 0.02],
    "all scales": [1e-6, 1e6, 1e-3, 1, 1e3, 0.05],
    "tiny": [1e-6, 3e-6, 1e-6, 5e-6, 2e-6, 1e-6],
}


def assert_dirichlet(rows, alpha):
    peer = np.random.default_rng(0).dirichlet(alpha, len(rows))
    assert rows.min() >= 0
    np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=0, atol=1e-14)
    mixed = np.random.default_rng(1).standard_normal(len(alpha))
    for statistic in (
        *(lambda p, j=j: p[:, j] for j in (0, 1, 2, -1)),
        lambda p: p @ mixed,
        lambda p: p.max(axis=1),
        lambda p: (p**2).sum(axis=1),
    ):
        # The two samplers round differently where a weight is within 1e-16 of 0 or 1.
        assert (
            stats.ks_2samp(statistic(rows).round(13), statistic(peer).round(13), method="asymp").pvalue
            > LEVEL
        )


@pytest.mark.parametrize("alpha", [1e-6, 1e-3, 0.02, 1 / 20, 0.0999, 0.1, 0.5, 1, 30, 1e3, 1e6])
def test_symmetric_rows_against_numpy(alpha):
    transitions, _ = sample_mdp(Posterior.symmetric(20, ROWS // 20, 0.9, 20 * alpha), seed=1)
    assert_dirichlet(transitions.toarray(), np.full(20, alpha))


def test_mixed_rows_against_numpy():
    alpha = np.repeat(np.array(list(MIXTURES.values()))[:, None], ROWS, axis=1)
    transitions, _ = sample_mdp(Posterior(alpha, 0, 1, 0.9), seed=2)
    for rows, own in zip(transitions.toarray().reshape(alpha.shape), MIXTURES.values(), strict=True):
        assert_dirichlet(rows, own)


def test_rare_splits_at_tiny_alpha_have_their_exact_frequency():
    """At alpha = 1e-6 almost every row is a corner, which a test of the whole law cannot see past."""
    states, alpha, least = 1000, 1e-6, 1e-9
    transitions, _ = sample_mdp(Posterior.symmetric(states, 300, 0.9, states * alpha), seed=3)
    law = stats.beta(alpha, (states - 1) * alpha)
    expected = transitions.shape[0] * states * (law.sf(least) - law.sf(0.5))
    seen = np.count_nonzero((transitions.data > least) & (transitions.data < 0.5))
    assert abs(seen - expected) < SIGMAS * np.sqrt(1.1 * expected)  # Poisson, but 2% come in pairs.


@pytest.mark.parametrize("concentration", [0.3, 1, 5])
def test_rows_over_many_states_are_sparse_independent_and_spread_evenly(concentration):
    states = 30_000
    transitions, _ = sample_mdp(Posterior.symmetric(states, 1, 0.9, concentration), seed=4)
    assert transitions.nnz / states < 8 + 43 * concentration
    squares = transitions.power(2).sum(axis=1)
    assert stats.ttest_1samp(squares, (1 + concentration / states) / (1 + concentration)).pvalue > LEVEL
    assert stats.pearsonr(squares[1:], squares[:-1]).pvalue > LEVEL
    likeliest = transitions.argmax(axis=1)
    assert stats.chisquare(np.bincount(likeliest * 100 // states)).pvalue > LEVEL
    assert stats.pearsonr(likeliest, squares).pvalue > LEVEL


def test_rewards_are_gaussian_and_exact_where_their_variance_is_zero():
    mean = np.arange(20_000.0).reshape(-1, 4)
    var = np.tile([0, 1e-4, 1, 9], (len(mean), 1))
    _, rewards = sample_mdp(Posterior.symmetric(*mean.shape, 0.9, 1, mean, var), seed=5)
    np.testing.assert_array_equal(rewards[:, 0], mean[:, 0])
    assert stats.kstest(((rewards - mean)[:, 1:] / np.sqrt(var[:, 1:])).ravel(), "norm").pvalue > LEVEL


def test_alias_tables_give_each_state_its_exact_share():
    alpha = 10 ** np.random.default_rng(6).uniform(-6, -1.01, (30, 3, 30))
    start, chance, state, alias = lay_out(Posterior(alpha, 0, 1, 0.9).tables).targets
    for own, first, last in zip(alpha.reshape(-1, 30), start, start[1:], strict=False):
        kept = chance[first:last].clip(0, 1)
        places = np.concatenate([state[first:last], alias[first:last]])
        shares = np.bincount(np.where(places == ANYWHERE, 30, places), np.append(kept, 1 - kept), 31)
        shares = (shares[:30] + shares[30] / 30) / len(kept)
        np.testing.assert_allclose(shares, own / own.sum(), rtol=0, atol=30 * 2.0**-52)


@pytest.mark.parametrize(
    "own", [[0, 2, 0.05, 0, 0.01, 0.3], [0, 0.02, 0, 0.03, 0.01, 0.04], [1, 0, 2, 0, 3, 4]]
)
def test_an_impossible_move_is_never_drawn(own):
    own = np.array(own, float)
    rows = sample_mdp(Posterior(np.tile(own, (6, ROWS // 6, 1)), 0, 1, 0.9), seed=7)[0].toarray()
    assert not rows[:, own == 0].any()
    assert_dirichlet(rows[:, own > 0], own[own > 0])


@pytest.mark.parametrize("alpha", [1e12, 1e20])
def test_huge_counts_keep_their_small_spread(alpha):
    rows = sample_mdp(Posterior(np.full((2, ROWS, 2), alpha), 0, 1, 0.9), seed=8)[0].toarray()
    assert stats.kstest((rows[:, 0] - 0.5) * np.sqrt(8 * alpha), "norm").pvalue > LEVEL


@pytest.mark.parametrize(("ones", "zeros"), [(1, 1), (0.02, 3), (40, 0.5)])
def test_rewards_under_a_beta_prior_are_beta(ones, zeros):
    posterior = Posterior.from_counts(np.ones((1, ROWS, 1)), 0, 0.9, beta_prior=(ones, zeros))
    assert (
        stats.kstest(sample_mdp(posterior, seed=9)[1].ravel(), stats.beta(ones, zeros + 1).cdf).pvalue > LEVEL
    )
