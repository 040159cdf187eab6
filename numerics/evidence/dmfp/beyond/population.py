"""Population dynamics for Q = r + discount * M at infinite N, with M drawn by breaking sticks."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import fft, stats

from derivata.numerics import streams
from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import power, random_words, units
from derivata.numerics.lanes import (
    WIDTH,
    broadcast,
    count_from,
    count_true,
    gather,
    store_some,
    where,
)
from derivata.numerics.validation import Floats

LEVELS = np.linspace(-3, 4, 15)  # Standard scores of the reward, about the mean of Q.

_SPACING = 0.004  # Binning adds a variance of 3e-6 times the reward's.
_REACH = 6000  # Grid points on each side.
_PERIOD = 24_576  # Of the transforms: no term of the convolution that is used wraps round.
_LAST_PIECE = 1e-3  # Keeping this much of the stick whole adds a millionth to the variance of M.


@cache
def named_rewards(name: str) -> Any:
    """A frozen law. Simulations take its name, since their arguments must be plain data."""
    return {"normal": stats.norm(), "exponential": stats.expon(), "Bernoulli": stats.bernoulli(0.2)}[name]


class Population(NamedTuple):
    """Estimates for the law of Q."""

    mean: float
    var: float
    third: float  # The third cumulant.
    cdf: Floats  # At `LEVELS`.

    @classmethod
    def of(cls, row: Floats) -> "Population":
        return cls(row[0], row[1], row[2], row[3:])


@kernel
def stick_means(seed: int, index: int, draws: int, values: Floats, concentration: float) -> Floats:
    """Means of Dirichlet processes whose base is uniform on `values`, a stick in each lane."""
    counter = streams.bits(streams.open_stream(seed, index)) + count_from(0) * streams.GOLDEN
    means, stride = np.empty(draws), np.uint64(WIDTH) * streams.GOLDEN
    for at in range(0, draws, WIDTH):
        left, total = broadcast(1.0), broadcast(0.0)
        while count_true(left > 0.0):
            word, counter = random_words(counter), counter + stride
            # Half of the word picks the value, and the other half the share of the stick that is kept.
            picked, share = ((word >> 32) * values.size) >> 32, units(word << 32)
            kept = left * power(share, 1 / concentration)
            kept = where(kept > _LAST_PIECE, kept, 0.0)
            total, left = total + (left - kept) * gather(values, picked), kept
        store_some(means, at, total)
    return means


def stick_moments(seed: int, draws: int, values: tuple[float, ...], concentration: float) -> Floats:
    """The second, third and fourth moments of `stick_means` about the mean of the values."""
    means = stick_means(seed, 0, draws, np.array(values) - np.mean(values), concentration)
    squares = means * means
    return np.array([squares.mean(), (squares * means).mean(), (squares * squares).mean()])


@kernel
def _power(values: Floats, exponent: int) -> Floats:
    """By repeated squaring, where NumPy would take logarithms."""
    return np.array([value**exponent for value in values])


@cache
def _reward_spectrum(rewards: str) -> Floats:
    """The transform of the standardised reward's distribution function."""
    law = named_rewards(rewards)
    # Averaged over each cell, so that the grid does not move an atom.
    places = np.arange(-2 * _REACH, 2 * _REACH + 1)[:, None] + np.linspace(-7, 7, 8) / 16
    return fft.rfft(law.cdf(law.mean() + law.std() * _SPACING * places).mean(axis=1), _PERIOD)


def population(
    seed: int,
    size: int,
    burn_in: int,
    generations: int,
    actions: int,
    discount: float,
    concentration: float,
    rewards: str,
) -> Floats:
    """The fields of `Population`, averaged over generations of `size` draws of M.

    The reward is added and the maximum taken on distribution functions, which removes most of the noise.
    """
    law, generator = named_rewards(rewards), np.random.default_rng(seed)
    centre, sd, skew = law.mean(), law.std(), law.stats("s")
    grid = np.arange(-_REACH, _REACH + 1) * _SPACING
    future, total = np.zeros(size), np.zeros(3 + LEVELS.size)
    for generation in range(burn_in + generations):
        # Rounding at random keeps the mean of each draw.
        cells = np.clip(future / _SPACING + _REACH + generator.random(size), 0, 2 * _REACH).astype(np.int64)
        shares = np.bincount(cells, minlength=grid.size) / size
        convolved = fft.irfft(_reward_spectrum(rewards) * fft.rfft(shares, _PERIOD))
        cdf = np.maximum.accumulate(convolved[2 * _REACH : 4 * _REACH + 1].clip(0, 1))
        value_cdf = _power(cdf, actions)
        value_mean = grid[-1] - np.trapezoid(value_cdf, grid)
        values = np.interp((np.arange(size) + generator.random(size)) / size, value_cdf, grid)
        future = discount * stick_means(seed, generation, size, values, concentration)
        future -= future.mean()
        if generation >= burn_in:
            mean = (centre + discount * sd * value_mean) / (1 - discount)
            cumulants = sd**2 * (1 + np.mean(future**2)), sd**3 * (skew + np.mean(future * future * future))
            total += [mean, *cumulants, *np.interp(LEVELS, grid, cdf)]
    return total / generations
