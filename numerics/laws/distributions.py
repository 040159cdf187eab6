"""Draws, tail probabilities and quantiles of the named laws."""

from collections.abc import Sequence

import numpy as np
from scipy import special

# A name and its parameters: Normal(mean, sd), Uniform(low, high), Beta(a, b), Gamma(shape, scale),
# Gumbel(location, scale) or Dirichlet(a1, a2, ...).
Law = tuple[str, tuple[float, ...]]


def draw(rng: np.random.Generator, laws: Sequence[Law], size: int) -> list[np.ndarray]:
    """Independent draws: one array for each scalar law and for each component of a Dirichlet."""
    values: list[np.ndarray] = []
    for name, parameters in laws:
        if name == "Dirichlet":
            values.extend(dirichlet(rng, parameters, size))
        elif name == "Beta":
            values.append(dirichlet(rng, parameters, size)[0])
        else:
            values.append(getattr(rng, name.lower())(*parameters, size))
    return values


def dirichlet(rng: np.random.Generator, weights: Sequence[float], size: int) -> np.ndarray:
    """G_i / sum(G) for G_i ~ Gamma(weights[i]), with shape (len(weights), size).

    At small weights every G_i may underflow, so they are drawn as logarithms, by
    log Gamma(a) = log Gamma(a + 1) - Exponential/a, and scaled by the largest.
    """
    if min(weights) >= 1:
        gammas = np.array([rng.standard_gamma(a, size) for a in weights])
    else:
        logs = np.array(
            [np.log(rng.standard_gamma(a + 1, size)) - rng.standard_exponential(size) / a for a in weights]
        )
        gammas = np.exp(logs - logs.max(axis=0))
    return gammas / gammas.sum(axis=0)


def tail(law: Law, x: np.ndarray, upper: bool) -> np.ndarray:
    """P(X > x) if `upper`, else P(X < x), each with a small relative error far out."""
    name, (a, b) = law
    match name:
        case "Normal":
            return special.ndtr((a - x if upper else x - a) / b)
        case "Uniform":
            return np.clip((b - x if upper else x - a) / (b - a), 0, 1)
        case "Beta":
            return (special.betaincc if upper else special.betainc)(a, b, np.clip(x, 0, 1))
        case "Gamma":
            return (special.gammaincc if upper else special.gammainc)(a, np.maximum(x, 0) / b)
        case "Gumbel":
            rate = np.exp((a - x) / b)
            return -np.expm1(-rate) if upper else np.exp(-rate)
    raise ValueError(f"law must be a scalar law, not {name}")


def quantile(law: Law, mass: np.ndarray, upper: bool) -> np.ndarray:
    """The x at which `tail(law, x, upper)` equals `mass`."""
    name, (a, b) = law
    match name:
        case "Normal":
            return a + (-b if upper else b) * special.ndtri(mass)
        case "Uniform":
            return b - (b - a) * mass if upper else a + (b - a) * mass
        case "Beta":
            return (special.betainccinv if upper else special.betaincinv)(a, b, mass)
        case "Gamma" if a == 1:
            return -b * (np.log(mass) if upper else np.log1p(-mass))
        case "Gamma":
            return b * (special.gammainccinv if upper else special.gammaincinv)(a, mass)
        case "Gumbel":
            return a - b * np.log(-np.log1p(-mass) if upper else -np.log(mass))
    raise ValueError(f"law must be a scalar law, not {name}")
