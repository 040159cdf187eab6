import math
from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import special

from derivata.numerics.landscape import Landscape, all_returns, count_policies, policy_table


@pytest.mark.parametrize("states", [2, 3, 6, 7])
@pytest.mark.parametrize("gamma", [Fraction(0), Fraction(1, 3), Fraction(19, 20)])
def test_strict_at_every_return(states, gamma):
    rewards = [Fraction(2 * i, states - 1) - 1 for i in range(states)]
    returns = [
        np.dot(policy, rewards) / (states * (1 - gamma) + gamma * sum(policy))
        for policy in product((0, 1), repeat=states)
    ]
    for level in {*returns, *(each - Fraction(1, 10**40) for each in returns)}:
        assert count_policies(states, gamma, level) == sum(each > level for each in returns)


def test_the_papers_size():
    count = count_policies(128, 0.95, 0.5)
    assert type(count) is int
    assert count == 25865640297327222786
    assert [sum(row) for row in policy_table(128).counts] == [math.comb(128, k) for k in range(129)]


def test_floats_are_read_as_typed():
    typed = count_policies(10, Fraction(0), Fraction(1, 10))
    assert typed == count_policies(10, 0.0, 0.1) == count_policies(np.int64(10), 0, Decimal("0.1"))
    assert count_policies(11, 0.5, np.float32(0.3)) == count_policies(11, 0.5, Fraction(3, 10))
    assert count_policies(11, 0.5, 0.3) < count_policies(11, 0.5, Fraction(0.3))


def test_streamed_rows_past_the_table():
    # Returns are symmetric about 0, and none is exactly at this level.
    level = Fraction(1, 10**9 + 7)
    assert count_policies(301, 0.9, level) + count_policies(301, 0.9, -level) == 2**301
    assert [count_policies(5, 0.9, above) for above in (-np.inf, -1e300, 1e300, np.inf)] == [32, 32, 0, 0]


def test_gibbs_averages_match_enumeration():
    returns, alphas = all_returns(Landscape.evenly_spaced(12, 0.9)), np.array([0, 2, 1e4])
    weights = special.softmax(12 * alphas[:, None] * returns, axis=1)
    means, variances = policy_table(12).gibbs(0.9, alphas)
    np.testing.assert_allclose(means, weights @ returns, atol=1e-14)
    np.testing.assert_allclose(variances, weights @ returns**2 - means**2, atol=1e-14)


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ((1, 0.5, 0), "states"),
        ((1025, 0.5, 0), "states"),
        ((4.5, 0.5, 0), "states"),
        ((4, 1, 0), "discount"),
        ((4, np.nan, 0), "discount"),
        ((4, 0.5, np.nan), "above"),
        ((4, 0.5, "0"), "above"),
    ],
)
def test_bad_arguments_are_named(arguments, name):
    with pytest.raises(ValueError, match=name):
        count_policies(*arguments)


def test_numpy_numbers_count_as_plain_ones():
    assert count_policies(np.array(8), np.array(0.95), np.array(0.1)) == count_policies(8, 0.95, 0.1)
    assert [count_policies(8, 0.5, np.float32(level)) for level in ("-inf", "inf")] == [256, 0]
