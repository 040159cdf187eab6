"""The arithmetic of estimates that the topics share."""

import math

import pytest

from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.sampling import exponent, scaled


def test_scaling_keeps_the_error_and_the_bias_positive():
    assert scaled(Estimate(2, 0.5, 100, 31, 0.25), -4, 10) == Estimate(2, 2, 100, 31, 1)


def test_an_exponent_takes_its_error_from_both_ends():
    found = exponent({10: Estimate(1, 0.03, 5, 31), 100: Estimate(0.01, 0.0004, 7, 63)})
    assert (found.value, found.error) == pytest.approx((-2, 0.05 / math.log(10)))
    assert (found.samples, found.freedom) == (12, 31)
