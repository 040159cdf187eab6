"""Sums over all 2^N policies, with no sampling."""

import math
from fractions import Fraction

import numpy as np
from scipy import optimize, special

from derivata.numerics.compiled import kernel
from derivata.numerics.landscape import Landscape, count_policies

MOST_STATES = 1000  # The chances below are at least 2^-N, which must not underflow.


def enumerated_count(states: int, gamma: Fraction, above: Fraction) -> int:
    """Policies with return strictly above a level, for evenly spaced rewards, one by one in integers."""
    actions = np.arange(2**states)[:, None] >> np.arange(states) & 1
    totals = actions @ (2 * np.arange(states) - (states - 1))
    scaled = states * (gamma.denominator - gamma.numerator) + gamma.numerator * actions.sum(axis=1)
    return int(
        (totals * gamma.denominator * above.denominator > above.numerator * (states - 1) * scaled).sum()
    )


def counted_entropy(states: int, gamma: Fraction, v: Fraction) -> float:
    """ln(sqrt(N) n) / N for the exact number n of policies past v, which is s(v) + O(1 / N) past the peak."""
    return (math.log(count_policies(states, gamma, v)) + math.log(states) / 2) / states


def gibbs_mean(landscape: Landscape, alpha: float) -> float:
    """The mean return under P(policy) ~ exp(N alpha v), for any rewards."""
    log_weights, means = _by_number_mined(landscape, alpha)
    return float(special.softmax(log_weights) @ means)


def free_energy(landscape: Landscape, alpha: float) -> float:
    """ln(sum over policies of exp(N alpha v)) / N, for any rewards."""
    return float(special.logsumexp(_by_number_mined(landscape, alpha)[0]) / len(landscape.rewards))


def _by_number_mined(landscape: Landscape, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """For each k, the logarithm of the weight of the policies that mine k states, and their mean return.

    Policies that mine k states share a denominator, so their weights add up to an elementary symmetric
    polynomial. It is found as the chance of k heads among N coins, biased so that it cannot underflow.
    The cost is O(N^3).
    """
    rewards = np.sort(landscape.rewards)[::-1].copy()
    if len(rewards) > MOST_STATES:
        raise ValueError(f"rewards must have at most {MOST_STATES} entries, not {len(rewards)}")
    log_weights, means = np.zeros(len(rewards) + 1), np.zeros(len(rewards) + 1)
    for mined, threshold in enumerate(rewards, start=1):
        rate = len(rewards) * alpha * landscape.scales[mined]
        log_odds = rate * (rewards - threshold)
        chance, total = _heads(special.expit(log_odds), special.expit(-log_odds), rewards, mined)
        log_weights[mined] = math.log(chance) + np.logaddexp(0, log_odds).sum() + rate * threshold * mined
        means[mined] = total * landscape.scales[mined]
    return log_weights, means


def crossing_alpha(landscape: Landscape, level: float, low: float, high: float) -> float:
    """The alpha between `low` and `high` at which the mean return passes `level`."""
    return optimize.brentq(lambda alpha: gibbs_mean(landscape, alpha) - level, low, high, xtol=1e-6)


@kernel
def _heads(heads: np.ndarray, tails: np.ndarray, rewards: np.ndarray, wanted: int) -> tuple[float, float]:
    """The chance of `wanted` heads, and the mean total reward of the heads in that case."""
    chances, totals = np.zeros(wanted + 2), np.zeros(wanted + 2)  # Entry j + 1 is for j heads so far.
    new_chances, new_totals = chances.copy(), totals.copy()
    chances[1] = 1.0
    for coin in range(len(rewards)):
        head, tail, reward = heads[coin], tails[coin], rewards[coin]
        fewest, most = max(wanted - (len(rewards) - 1 - coin), 0), min(coin + 1, wanted)
        for j in range(np.uint64(fewest), np.uint64(most + 1)):
            up = j + np.uint64(1)
            new_chances[up] = tail * chances[up] + head * chances[j]
            new_totals[up] = tail * totals[up] + head * (totals[j] + reward * chances[j])
        chances, new_chances, totals, new_totals = new_chances, chances, new_totals, totals
    return chances[-1], totals[-1] / chances[-1]
