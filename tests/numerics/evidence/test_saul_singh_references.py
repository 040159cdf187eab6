from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from derivata.numerics.evidence.saul_singh import box, branches
from derivata.numerics.evidence.saul_singh.census import census
from derivata.numerics.evidence.saul_singh.simulations import midpoints
from derivata.numerics.evidence.saul_singh.small_mdps import hamming_distance, jump_or_mine, policies
from derivata.numerics.landscape.model import Landscape


@pytest.mark.parametrize(
    ("compute", "point", "known"),
    [
        (box.optimal_return, ["0.95"], "0.667907373407248820740349325489"),
        (box.typical_return, ["0.05", "0.95"], "0.52971752686410712501"),
        (lambda v, gamma: box.saddle(v, gamma).entropy, ["0.3", "0.75"], "0.4785780290985890674728"),
        (lambda v, gamma: box.saddle(v, gamma).entropy, ["0.3", "0.95"], "0.5610320870991956212278"),
    ],
)
def test_the_box_references_reach_known_values(compute, point, known):
    with mp.workdps(35):
        assert abs(compute(*map(mp.mpf, point)) - mp.mpf(known)) < mp.mpf(10) ** (2 - len(known))


def test_the_best_root_for_normal_rewards_jumps_near_0_452():
    def best(alpha):
        roots = branches.roots(branches.normal(), 0.99, alpha)
        assert len(roots) == 3
        return max(roots, key=lambda root: root.entropy + alpha * root.v).v

    assert (best(0.452), best(0.453)) == pytest.approx((0.60, 1.67), abs=0.01)


@pytest.mark.parametrize("distance", [None, 4])
def test_the_census_is_unbiased(distance):
    states, gamma, v = 12, 0.75, 0.1  # So near the peak that the window has its greatest width, 2.
    landscape, every = Landscape(midpoints(states), gamma), np.array(list(policies(states)))
    if distance is not None:
        every = every[(every != landscape.optimal_policy).sum(axis=1) == distance]
    gaps = (landscape.returns(every) - v) / landscape.scales[every.sum(axis=1)]
    rows = np.array([census(seed, states, gamma, v, distance, 5000) for seed in range(32)])
    counts = rows[:, 0] * np.exp(rows[:, 1])
    assert abs(counts.mean() - np.maximum(1 - np.abs(gaps) / 2, 0).sum()) < 5 * counts.std(ddof=1) / 32**0.5


def test_evenly_spaced_rewards_can_tie_for_the_best_of_a_shell():
    rewards = [Fraction(n, 3) for n in (-3, -1, 1, 3)]
    returns = {p: jump_or_mine(rewards, p, Fraction(0)).normalised_return for p in policies(4)}
    centre = max(returns, key=returns.get)
    nearest = sorted(value for policy, value in returns.items() if hamming_distance(policy, centre) == 1)
    assert nearest[-1] == nearest[-2]
