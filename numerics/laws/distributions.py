"""Draws and quantiles of the standard laws, of which every named law is a function."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from derivata.numerics.laws.program import Program, run

Law = tuple[str, tuple[Program, ...]]  # A name, and parameters that may hold the variables before it.

# SciPy's distribution, and its arguments.
_LAWS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "Normal": lambda mean, sd: (stats.norm, mean, sd),
    "Uniform": lambda low, high: (stats.uniform, low, high - low),
    "Beta": lambda a, b: (stats.beta, a, b),
    "Gamma": lambda shape, scale: (stats.gamma, shape, 0, scale),
    "Laplace": lambda location, scale: (stats.laplace, location, scale),
    "StudentT": lambda df: (stats.t, df),
    "Pareto": lambda minimum, shape: (stats.pareto, shape, 0, minimum),
    "Bernoulli": lambda p: (stats.bernoulli, p),
    "Binomial": lambda n, p: (stats.binom, n.astype(np.int64), p),
    "Poisson": lambda rate: (stats.poisson, rate),
    "Geometric": lambda p: (stats.geom, p),
    "DiscreteUniform": lambda low, high: (stats.randint, low.astype(np.int64), high.astype(np.int64) + 1),
}


def _given(law: Law, earlier: Sequence[np.ndarray]) -> tuple[Any, ...]:
    name, parameters = law
    return _LAWS[name](*(run(each, earlier) for each in parameters))


def draw(rng: np.random.Generator, laws: Sequence[Law], size: int) -> list[np.ndarray]:
    """One array of draws for each law."""
    values: list[np.ndarray] = []
    for law in laws:
        distribution, *arguments = _given(law, values)
        values.append(distribution.rvs(*arguments, size=size, random_state=rng).astype(float, copy=False))
    return values


def quantile(law: Law, earlier: Sequence[np.ndarray], mass: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The x with that mass above it where `upper` is true, and below it elsewhere."""
    distribution, *arguments = _given(law, earlier)
    return np.where(upper, distribution.isf(mass, *arguments), distribution.ppf(mass, *arguments))
