"""One Bellman update, rho + beta sum(P V), by exact enumeration and by sampling."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

from derivata.numerics.evidence.dmfp.draws import Floats, dirichlet_draws, normal_draws, raw_moments

Rationals = Sequence[Fraction]
Numbers = tuple[float, ...]


def urn_moment(weights: Rationals, values: Rationals, order: int) -> Fraction:
    """E[sum(P V)^order] for known values: the mean product of that many draws from Polya's urn."""
    if order == 0:
        return Fraction(1)
    total = Fraction(0)
    for drawn, (weight, value) in enumerate(zip(weights, values, strict=True)):
        refilled = [*weights[:drawn], weight + 1, *weights[drawn + 1 :]]
        total += weight * value * urn_moment(refilled, values, order - 1)
    return total / sum(weights)


def _outcomes(means: Rationals, deviations: Rationals) -> Iterator[tuple[Fraction, list[Fraction]]]:
    """Every outcome, with its chance, of independent lopsided two-point laws with the given moments."""
    standard = ((Fraction(1, 5), Fraction(2)), (Fraction(4, 5), Fraction(-1, 2)))
    laws = [
        [(chance, mean + deviation * z) for chance, z in standard] if deviation else [(Fraction(1), mean)]
        for mean, deviation in zip(means, deviations, strict=True)
    ]
    for outcome in product(*laws):
        yield prod((chance for chance, _ in outcome), start=Fraction(1)), [value for _, value in outcome]


def exact_moments(weights: Rationals, means: Rationals, deviations: Rationals) -> tuple[Fraction, Fraction]:
    """The mean and variance of sum(P V), over every outcome of the values and every pair of draws."""
    outcomes = list(_outcomes(means, deviations))
    first, second = (
        sum((chance * urn_moment(weights, values, order) for chance, values in outcomes), Fraction(0))
        for order in (1, 2)
    )
    return first, second - first**2


def exact_shared_variance(weights: Rationals) -> Fraction:
    """The covariance of sum(P V) between two independent rows P, for centred values of variance 1."""
    outcomes = _outcomes([Fraction(0)] * len(weights), [Fraction(1)] * len(weights))
    return sum((chance * urn_moment(weights, values, 1) ** 2 for chance, values in outcomes), Fraction(0))


def update_moments(
    seed: int,
    draws: int,
    weights: Numbers,
    means: Numbers,
    deviations: Numbers,
    discount: float = 1.0,
    reward_mean: float = 0.0,
    reward_var: float = 0.0,
) -> Floats:
    """The first three raw moments of sampled updates, with normal values and rewards."""
    shares = dirichlet_draws(seed, 1, draws, np.array(weights))
    backup = np.array(means) @ shares
    if any(deviations):
        shares *= normal_draws(seed, 0, len(means), draws)
        backup += np.array(deviations) @ shares
    update = reward_mean + discount * backup
    if reward_var:
        update += reward_var**0.5 * normal_draws(seed, 2, 1, draws)[0]
    return raw_moments(update, 3)


def shared_variance(seed: int, draws: int, weights: Numbers) -> float:
    """The sample mean of the product of two independent rows' averages of the same standard normal values."""
    values = normal_draws(seed, 0, len(weights), draws)
    one, other = (
        np.einsum("sd,sd->d", dirichlet_draws(seed, row, draws, np.array(weights)), values) for row in (1, 2)
    )
    return float((one * other).mean())
