import numpy as np
import pytest
from numba import njit
from scipy import stats

from derivata.numerics.lane_math import power
from derivata.numerics.lanes import WIDTH, load_some, store_some
from derivata.numerics.posterior.variates import draw_gammas, draw_normals
from derivata.numerics.streams import open_stream

LEVEL = 1e-7


@njit
def powers(bases, exponent, out):
    for at in range(0, len(out), WIDTH):
        store_some(out, at, power(load_some(bases, at), exponent))


@pytest.mark.parametrize("exponent", [1e-6, 0.3, 0.5, 1.0, 1.7, 3.0, 8.0, 9.0, 1e3, 1e300])
def test_powers_against_the_c_library_and_nothing_past_the_end(exponent):
    bases = np.concatenate([np.geomspace(2.0**-53, 0.99, 500), 1 - np.geomspace(2.0**-53, 0.5, 501)])
    exact, found = np.maximum(bases**exponent, 2.0**-900), np.zeros(len(bases) + WIDTH)
    powers(bases, exponent, found[: len(bases)])
    assert (np.abs(found[: len(bases)] / exact - 1) <= 2.0**-50 * (1 - np.log(exact))).all()
    assert not found[len(bases) :].any()


def test_normals_are_normal_and_the_two_of_a_pair_independent():
    x = np.empty(2**20)
    draw_normals(open_stream(1, 0), x)
    assert stats.kstest(x, "norm").pvalue > LEVEL
    assert stats.binomtest(int((abs(x) > 3.5).sum()), len(x), 2 * stats.norm.sf(3.5)).pvalue > LEVEL
    one, other = x.reshape(-1, 2, WIDTH).transpose(1, 0, 2).reshape(2, -1)
    assert min(stats.pearsonr(one**k, other**k).pvalue for k in (1, 2)) > LEVEL


@pytest.mark.parametrize("shape", [0.01, 0.1, 0.9, 1, 1.5, 7, 1e5, 1e15])
def test_gammas_beside_other_shapes(shape):
    shapes = np.tile([shape, 0, 3.0], 200_000)
    x = np.empty(len(shapes))
    draw_gammas(open_stream(2, 0), shapes, x, np.zeros(1, np.bool_))
    law = stats.gamma(shape) if shape < 1e10 else stats.norm(shape, shape**0.5)
    assert stats.kstest(x[::3], law.cdf).pvalue > LEVEL
    assert not x[1::3].any()
