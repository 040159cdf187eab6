"""Arrays of random variables, each from its own stream of a chunk's seed."""

import math

import numpy as np
from numpy.typing import NDArray

from derivata.numerics import streams
from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import log2, power, random_words, units
from derivata.numerics.lanes import WIDTH, count_from, load, store, store_some
from derivata.numerics.posterior.variates import draw_gammas, draw_normals

Floats = NDArray[np.float64]

_NEVER_STOP = np.zeros(1, np.bool_)
_BLOCK = 512
_FEWEST_KEPT = 0.3  # Where Johnk's method keeps a smaller share of its draws, gamma variates cost less.


def dirichlet_draws(seed: int, index: int, draws: int, weights: Floats) -> Floats:
    """Dirichlet(weights), one draw in each column. A tiny total weight would underflow."""
    stream = streams.open_stream(seed, index)
    if sum(map(math.lgamma, weights + 1)) - math.lgamma(weights.sum() + 1) > math.log(_FEWEST_KEPT):
        return _normalised_powers(stream, draws, 1 / weights)
    shares, shapes = np.empty((weights.size, draws)), np.empty(draws)
    for row, weight in zip(shares, weights, strict=True):
        shapes.fill(weight)
        draw_gammas(stream, shapes, row, _NEVER_STOP)
    shares /= shares.sum(axis=0)
    return shares


@kernel
def _normalised_powers(stream: streams.Stream, draws: int, exponents: Floats) -> Floats:
    """Johnk's method: powers U^(1/weight) of uniforms over their sum, kept where that is at most 1."""
    shares, powers = np.empty((exponents.size, draws)), np.empty((exponents.size, _BLOCK))
    totals, kept, filled = np.empty(_BLOCK), np.empty(_BLOCK, np.uint64), 0
    while filled < draws:
        totals[:] = 0.0
        for i in range(exponents.size):
            key, row = streams.bits(stream), powers[i]
            for at in range(0, _BLOCK, WIDTH):
                drawn = power(units(random_words(key + count_from(at) * streams.GOLDEN)), exponents[i])
                store(row, at, drawn)
                store(totals, at, load(totals, at) + drawn)
        count = 0
        for at in range(_BLOCK):
            kept[count] = at
            count += totals[at] <= 1.0
        count = min(count, draws - filled)
        for i in range(exponents.size):
            row, out = powers[i], shares[i, filled:]
            for k in range(count):
                out[k] = row[kept[k]] / totals[kept[k]]
        filled += count
    return shares


def normal_draws(seed: int, index: int, rows: int, draws: int) -> Floats:
    """Standard normals."""
    values = np.empty(rows * draws)
    draw_normals(streams.open_stream(seed, index), values)
    return values.reshape(rows, draws)


@kernel
def gumbel_draws(seed: int, index: int, rows: int, draws: int) -> Floats:
    """Standard Gumbel variables, by inverting their distribution function exp(-exp(-x))."""
    key, values = streams.bits(streams.open_stream(seed, index)), np.empty(rows * draws)
    for at in range(0, len(values), WIDTH):
        uniform = units(random_words(key + count_from(at) * streams.GOLDEN))
        store_some(values, at, -math.log(2) * log2(-math.log(2) * log2(uniform)))
    return values.reshape(rows, draws)


def maximum_draws(seed: int, index: int, draws: int, means: Floats, deviations: Floats) -> Floats:
    """The largest of independent normals with these means and standard deviations."""
    stream, maxima, normals = streams.open_stream(seed, index), np.full(draws, -np.inf), np.empty(draws)
    for mean, deviation in zip(means, deviations, strict=True):
        draw_normals(stream, normals)
        np.maximum(maxima, mean + deviation * normals, out=maxima)
    return maxima


def raw_moments(values: Floats, order: int) -> Floats:
    """The sample means of the powers 1, ..., order."""
    moments, powers = np.empty(order), np.ones_like(values)
    for k in range(order):
        powers *= values
        moments[k] = powers.mean()
    return moments
