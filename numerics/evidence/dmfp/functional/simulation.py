"""Chunks that simulate the noisy iteration and its disorder."""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.evidence.dmfp.draws import dirichlet_draws
from derivata.numerics.streams import normal, open_stream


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
    seed: int, draws: int, X_1: float, mu_rho: float, nu_rho: float, Sbar: float, nu_S: float
) -> float:
    """The mean of exp(-rho X_1 - S), with one normal reward for all iterations and a normal S."""
    stream, total = open_stream(seed, 0), 0.0
    for _ in range(draws):
        reward = mu_rho + np.sqrt(nu_rho) * normal(stream)
        total += np.exp(-reward * X_1 - Sbar - np.sqrt(nu_S) * normal(stream))
    return total / draws


def coupling_terms(
    seed: int, draws: int, weights: tuple[float, ...], one: tuple[float, ...], other: tuple[float, ...]
) -> np.ndarray:
    """Means of S, T, S T and exp(-S), where S = P.one and T = P.other for a Dirichlet vector P."""
    first, second = np.array([one, other], float) @ dirichlet_draws(seed, 0, draws, np.array(weights, float))
    return np.array([first.mean(), second.mean(), first @ second / draws, np.exp(-first).mean()])
