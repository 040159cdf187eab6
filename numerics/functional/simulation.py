"""Chunks that simulate the noisy iteration and its disorder."""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.streams import gamma, normal, open_stream


@kernel
def noisy_iteration(
    seed: int, draws: int, rho: float, beta: float, p: float, d: float, j: float, nu_W: float
) -> float:
    """The mean of exp(j Q) after two noisy iterations from 0; the next states' rewards are d, 0 and 0, 0."""
    stream, scale, total = open_stream(seed, 0), np.sqrt(nu_W), 0.0
    for _ in range(draws):
        first = max(d + scale * normal(stream), scale * normal(stream))
        second = max(scale * normal(stream), scale * normal(stream))
        total += np.exp(j * (rho + beta * (p * first + (1 - p) * second) + scale * normal(stream)))
    return total / draws


@kernel
def quenched_factor(
    seed: int, draws: int, x_1: float, x_2: float, mu_rho: float, nu_rho: float, Sbar: float, nu_S: float
) -> float:
    """The mean of exp(-rho x_1 - rho x_2 - S), with one normal reward for both iterations and a normal S."""
    stream, total = open_stream(seed, 0), 0.0
    for _ in range(draws):
        reward = mu_rho + np.sqrt(nu_rho) * normal(stream)
        total += np.exp(-reward * x_1 - reward * x_2 - Sbar - np.sqrt(nu_S) * normal(stream))
    return total / draws


def coupling_terms(
    seed: int, draws: int, weights: tuple[float, ...], one: tuple[float, ...], other: tuple[float, ...]
) -> np.ndarray:
    """Means of S, T, S T and exp(-S), where S = P.one and T = P.other for a Dirichlet vector P."""
    return _coupling_terms(seed, draws, *(np.array(each, dtype=float) for each in (weights, one, other)))


@kernel
def _coupling_terms(
    seed: int, draws: int, weights: np.ndarray, one: np.ndarray, other: np.ndarray
) -> np.ndarray:
    stream, sums = open_stream(seed, 0), np.zeros(4)
    for _ in range(draws):
        total = first = second = 0.0
        for state in range(len(weights)):
            mass = gamma(stream, weights[state])
            total += mass
            first += mass * one[state]
            second += mass * other[state]
        sums[0] += first / total
        sums[1] += second / total
        sums[2] += first * second / total**2
        sums[3] += np.exp(-first / total)
    return sums / draws
