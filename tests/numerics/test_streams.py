import numba
import numpy as np
import pytest
from scipy import special, stats

from derivata.numerics import streams

LEVEL = 1e-6
DRAWS = 400_000


@numba.njit
def draw_all(seed, shape, size):
    stream = streams.open_stream(seed, 0)
    out = np.empty((6, size))
    for i in range(size):
        out[0, i] = streams.uniform(stream)
        out[1, i] = streams.exponential(stream)
        out[2, i] = streams.normal(stream)
        out[3, i] = streams.gamma(stream, shape)
        out[4, i] = streams.log_gamma(stream, shape)
        out[5, i] = streams.integer(stream, 3 * 2**30)
    return out


@pytest.mark.parametrize(("row", "law"), [(0, stats.uniform), (1, stats.expon), (2, stats.norm)])
def test_law_in_the_bulk_and_in_the_tails(row, law):
    draws = draw_all(1, 1.0, 5 * DRAWS)[row]
    tail = np.geomspace(1e-5, 0.01, 12)
    levels = np.concatenate([[0], tail, np.linspace(0.02, 0.98, 400), 1 - tail[::-1], [1]])
    counts, _ = np.histogram(law.cdf(draws), levels)
    assert stats.chisquare(counts, np.diff(levels) * draws.size).pvalue > LEVEL


@pytest.mark.parametrize("shape", [0.1, 0.999, 1.0, 2.5, 1e6, 1e12])
def test_gamma_and_its_logarithm(shape):
    draws = draw_all(2, shape, DRAWS // 8)
    law = stats.gamma(shape) if shape < 1e9 else stats.norm(shape, shape**0.5)  # Skew 2e-6.
    assert stats.kstest(draws[3], law.cdf).pvalue > LEVEL
    assert stats.kstest(np.exp(draws[4]), law.cdf).pvalue > LEVEL


@pytest.mark.parametrize("shape", [1e-300, 1e-6, 1e-3])
def test_log_gamma_where_gamma_underflows(shape):
    def cdf(y):
        deep = np.exp(shape * y - special.gammaln(shape + 1))  # Relative error below exp(y).
        return np.where(y < -40, deep, special.gammainc(shape, np.exp(y)))

    assert stats.kstest(draw_all(3, shape, DRAWS)[4], cdf).pvalue > LEVEL


def test_integers_are_unbiased_at_a_bound_where_scaling_alone_favours_multiples_of_three():
    draws = draw_all(4, 1.0, DRAWS)[5].astype(np.int64)
    assert stats.chisquare(np.bincount(draws % 3 + 3 * (draws >> 30))).pvalue > LEVEL


def test_bits_follow_xoshiro256_plus_plus():
    stream = np.array([1, 2, 3, 4], np.uint64)
    assert [streams.bits(stream) for _ in range(3)] == [41943041, 58720359, 3588806011781223]


def test_neighbouring_keys_give_unrelated_streams():
    first = np.array([[streams.uniform(streams.open_stream(s, i)) for i in range(100)] for s in range(100)])
    assert np.unique(first).size == first.size
    assert stats.kstest(first.ravel(), "uniform").pvalue > LEVEL
    for a, b in [(first[1:], first[:-1]), (first[:, 1:], first[:, :-1])]:
        assert stats.pearsonr(a.ravel(), b.ravel()).pvalue > LEVEL
