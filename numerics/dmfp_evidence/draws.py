"""Arrays of random variables, each from its own stream of a chunk's seed."""

import math

import numpy as np
from numpy.typing import NDArray

from derivata.numerics import streams
from derivata.numerics.compiled import kernel

Floats = NDArray[np.float64]


@kernel
def dirichlet_draws(seed: int, index: int, draws: int, weights: Floats) -> Floats:
    """Dirichlet(weights), one draw in each column. A tiny total weight would underflow."""
    stream = streams.open_stream(seed, index)
    shares = np.empty((weights.size, draws))
    for draw in range(draws):
        total = 0.0
        for i in range(weights.size):
            shares[i, draw] = streams.gamma(stream, weights[i])
            total += shares[i, draw]
        for i in range(weights.size):
            shares[i, draw] /= total
    return shares


@kernel
def normal_draws(seed: int, index: int, rows: int, draws: int) -> Floats:
    """Standard normals."""
    stream = streams.open_stream(seed, index)
    values = np.empty(rows * draws)
    for i in range(values.size):
        values[i] = streams.normal(stream)
    return values.reshape(rows, draws)


@kernel
def gumbel_draws(seed: int, index: int, rows: int, draws: int) -> Floats:
    """Standard Gumbel variables: the highest point of a Poisson process of intensity exp(-x)."""
    stream = streams.open_stream(seed, index)
    values = np.empty(rows * draws)
    for i in range(values.size):
        values[i] = -math.log(streams.exponential(stream))
    return values.reshape(rows, draws)


@kernel
def maximum_draws(seed: int, index: int, draws: int, means: Floats, deviations: Floats) -> Floats:
    """The largest of independent normals with these means and standard deviations."""
    stream = streams.open_stream(seed, index)
    maxima = np.empty(draws)
    for draw in range(draws):
        best = -np.inf
        for i in range(means.size):
            best = max(best, means[i] + deviations[i] * streams.normal(stream))
        maxima[draw] = best
    return maxima


def raw_moments(values: Floats, order: int) -> Floats:
    """The sample means of the powers 1, ..., order."""
    moments, power = np.empty(order), np.ones_like(values)
    for k in range(order):
        power *= values
        moments[k] = power.mean()
    return moments
