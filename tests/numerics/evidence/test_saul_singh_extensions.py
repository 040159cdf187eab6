import numpy as np
import pytest
from scipy import special, stats

from derivata.numerics.evidence.saul_singh.beyond.exact_sums import free_energy, gibbs_mean
from derivata.numerics.evidence.saul_singh.beyond.examples import (
    MINED,
    matched_discount,
    named_law,
    stratified_rewards,
)
from derivata.numerics.evidence.saul_singh.beyond.simulations import finite_landscape, tail_count
from derivata.numerics.landscape import all_returns


@pytest.mark.parametrize("law", ["normal", "exponential", "Student t4"])
def test_stand_ins_hold_cell_means_and_mine_a_quarter(law):
    frozen = named_law(law)
    top = frozen.expect(lb=frozen.isf(1 / 16), conditional=True)
    assert stratified_rewards(law, 16)[-1] == pytest.approx(top, rel=1e-8)
    assert finite_landscape(law, 16, matched_discount(law)).optimal_policy.mean() == MINED


@pytest.mark.parametrize("alpha", [0, 0.5, 40])
def test_gibbs_sums_match_enumeration(alpha):
    mdp = finite_landscape("normal", 12, 0.99)
    returns = all_returns(mdp)
    assert gibbs_mean(mdp, alpha) == pytest.approx(special.softmax(12 * alpha * returns) @ returns, abs=1e-11)
    assert free_energy(mdp, alpha) == pytest.approx(special.logsumexp(12 * alpha * returns) / 12, rel=1e-13)


def test_gibbs_sums_refuse_sizes_at_which_they_would_underflow():
    with pytest.raises(ValueError, match="rewards"):
        free_energy(finite_landscape("normal", 1001, 0.9), 1.0)


@pytest.mark.parametrize("distance", [None, 3])
def test_tail_counts_are_unbiased(distance):
    mdp = finite_landscape("normal", 16, 0.8)
    policies = np.arange(2**16)[:, None] >> np.arange(16) & 1
    on_shell = distance is None or (policies != mdp.optimal_policy).sum(axis=1) == distance
    rows = np.array([tail_count(seed, "normal", 16, 0.8, 0.55, distance, 2000) for seed in range(32)])
    counts = rows[:, 0] * np.exp(rows[:, 1])
    assert abs(counts.mean() - ((all_returns(mdp) >= 0.55) & on_shell).sum()) < 5 * stats.sem(counts)
