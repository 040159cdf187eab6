"""Estimates, and the level and power of the test on them."""

import numpy as np
import pytest
from scipy import stats

from derivata.verify.judge.statistics import POWER, Estimate, Trial, extrapolate, weigh


def rejected(predicted, estimate, level):
    return weigh([Trial({}, predicted, estimate)], level, "draws").outcome == "disagrees"


def test_the_level_and_the_power_are_as_stated():
    runs, level = 2000, 0.05
    estimates = [Estimate.from_chunks(rows, 8) for rows in np.random.default_rng(0).normal(size=(runs, 8))]
    alarms = sum(rejected(0.0, estimate, level) for estimate in estimates)
    assert stats.binomtest(alarms, runs, level).pvalue > 1e-6
    error = Estimate(0, 8**-0.5, 8, 7).detectable_error(level)
    caught = sum(rejected(error, estimate, level) for estimate in estimates)
    assert stats.binomtest(caught, runs, POWER, alternative="less").pvalue > 1e-6


def test_the_jackknife_gives_the_unbiased_variance():
    draws = np.random.default_rng(1).normal(size=10)
    estimate = Estimate.from_chunks(np.c_[draws, draws**2], 10, lambda row: row[1] - row[0] ** 2)
    assert estimate.value == pytest.approx(draws.var(ddof=1))


def test_extrapolation_removes_a_bias_in_one_over_size():
    estimate = extrapolate([10, 20], [Estimate(3 + 5 / size, 0.1, 100, 63) for size in (10, 20)])
    assert (estimate.value, estimate.error) == pytest.approx((3, 0.1 * 5**0.5))


def test_a_nan_is_a_failure_and_no_agreement():
    assert weigh([Trial({}, 1.0, Estimate(np.nan, 0.1, 10, 9))], 0.01, "draws").outcome == "failed"


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [
        (0.2428551, 8.8e-5, "0.242855 ± 0.000088"),
        (0.007891, 1.0e-4, "0.00789 ± 0.00010"),
        (-18.0041, 0.36, "-18.00 ± 0.36"),
        (1.23456e-12, 3.1e-15, "1.2346e-12 ± 3.1e-15"),
        (2.5, 0.0, "2.5 ± 0"),
    ],
)
def test_an_estimate_ends_at_its_errors_second_digit(value, error, shown):
    assert str(Estimate(value, error, 100, 63)) == shown
