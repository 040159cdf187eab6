"""Population dynamics for Q = r + discount * M at infinite N, with M drawn by breaking sticks."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import signal, stats

from derivata.numerics import streams
from derivata.numerics.compiled import kernel
from derivata.numerics.validation import Floats

LEVELS = np.linspace(-3, 4, 15)  # Standard scores of the reward, about the mean of Q.

_SPACING = 0.004  # Binning adds a variance of 3e-6 times the reward's.
_REACH = 6000  # Grid points on each side.
_LAST_PIECE = 1e-3  # Keeping this much of the stick whole adds a millionth to the variance of M.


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
    """Means of Dirichlet processes whose base is uniform on `values`."""
    stream = streams.open_stream(seed, index)
    means = np.empty(draws)
    for draw in range(draws):
        left, total = 1.0, 0.0
        while left > _LAST_PIECE:
            kept = left * math.exp(-streams.exponential(stream) / concentration)
            total += (left - kept) * values[streams.integer(stream, values.size)]
            left = kept
        means[draw] = total + left * values[streams.integer(stream, values.size)]
    return means


def stick_moments(seed: int, draws: int, values: tuple[float, ...], concentration: float) -> Floats:
    """The second, third and fourth moments of `stick_means` about the mean of the values."""
    means = stick_means(seed, 0, draws, np.array(values) - np.mean(values), concentration)
    squares = means * means
    return np.array([squares.mean(), (squares * means).mean(), (squares * squares).mean()])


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
    # Averaged over each cell, so that the grid does not move an atom.
    places = np.arange(-2 * _REACH, 2 * _REACH + 1)[:, None] + np.linspace(-7, 7, 8) / 16
    reward_cdf = law.cdf(centre + sd * _SPACING * places).mean(axis=1)
    future, total = np.zeros(size), np.zeros(3 + LEVELS.size)
    for generation in range(burn_in + generations):
        # Rounding at random keeps the mean of each draw.
        cells = np.clip(future / _SPACING + _REACH + generator.random(size), 0, 2 * _REACH).astype(np.int64)
        shares = np.bincount(cells, minlength=grid.size) / size
        cdf = np.maximum.accumulate(signal.fftconvolve(reward_cdf, shares, "valid").clip(0, 1))
        value_cdf = cdf**actions
        value_mean = grid[-1] - np.trapezoid(value_cdf, grid)
        values = np.interp((np.arange(size) + generator.random(size)) / size, value_cdf, grid)
        future = discount * stick_means(seed, generation, size, values, concentration)
        future -= future.mean()
        if generation >= burn_in:
            mean = (centre + discount * sd * value_mean) / (1 - discount)
            cumulants = sd**2 * (1 + np.mean(future**2)), sd**3 * (skew + np.mean(future * future * future))
            total += [mean, *cumulants, *np.interp(LEVELS, grid, cdf)]
    return total / generations
