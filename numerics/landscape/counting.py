"""Exact counts of policies when the rewards are evenly spaced on [-1, 1].

With r_i = -1 + 2 i / (N - 1), a return depends only on the number k of mined states and the sum s of
their indices. The policies with given (k, s) number the coefficient of q^(s - k (k - 1) / 2) in the
Gaussian binomial coefficient [N, k]_q.
"""

import math
import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derivata.numerics.validation import check_array, check_count, check_discount

MOST_STATES = 1024
MOST_TABLE_STATES = 256

Exact = int | float | Fraction | Decimal


def count_policies(states: int, discount: Exact, above: Exact) -> int:
    """How many of the 2^states policies return strictly more than `above`, for 2 to 1,024 states.

    The inequality is decided in rational arithmetic. A float stands for the shortest decimal that rounds
    to it, so 0.95 is 19/20; pass a Fraction for a number such as 1/3.
    """
    states = check_count("states", states, 2, MOST_STATES)
    gamma = _as_typed("discount", discount)
    if not 0 <= gamma < 1:
        raise ValueError(f"discount must lie in [0, 1), not {discount}")
    if isinstance(above, float | np.floating) and math.isinf(above):
        return 2**states if above < 0 else 0
    level = _as_typed("above", above)
    rows = policy_table(states).counts if states <= MOST_TABLE_STATES else _rows(states)
    count = 0
    for fewer, row in zip(range(states // 2 + 1), rows, strict=False):
        for mined in {fewer, states - fewer}:
            index_sum = (mined + level * (states * (1 - gamma) + gamma * mined)) * (states - 1) / 2
            first = math.floor(index_sum) + 1 - math.comb(mined, 2)
            count += row[min(max(first, 0), len(row)) :].sum()
    return int(count)


@dataclass(frozen=True, eq=False)
class PolicyTable:
    """`counts[k][j]` policies, an exact int, mine k states whose indices sum to j + k (k - 1) / 2."""

    states: int
    counts: tuple[NDArray[np.object_], ...]

    @cached_property
    def log_counts(self) -> NDArray[np.float64]:
        """The logarithms of all rows of `counts`, end to end."""
        return np.log(np.concatenate(self.counts).astype(np.float64))

    def returns(self, discount: float) -> NDArray[np.float64]:
        """The return that goes with each entry of `log_counts`."""
        states, gamma = self.states, check_discount(discount)
        rows = [
            (2 * np.arange(len(row)) - k * (states - k)) / (states - 1) / (states * (1 - gamma) + gamma * k)
            for k, row in enumerate(self.counts)
        ]
        return np.concatenate(rows)

    def gibbs(self, discount: float, alpha: ArrayLike) -> tuple[Any, Any]:
        """The mean and variance of the return under P(policy) ~ exp(N alpha v), summed over all policies."""
        alphas, returns = check_array("alpha", alpha, at_least=0), self.returns(discount)
        gaps = self.states * (returns - returns.max())
        means, variances = np.empty(alphas.shape), np.empty(alphas.shape)
        for place, each in np.ndenumerate(alphas):
            weights = np.exp(self.log_counts + each * gaps)  # At most 2^256 in all, and 1 for the best.
            means[place] = np.average(returns, weights=weights)
            variances[place] = np.average((returns - means[place]) ** 2, weights=weights)
        return means[()], variances[()]


def policy_table(states: int) -> PolicyTable:
    """The whole table of counts, for 2 to 256 states. It does not depend on the discount."""
    return _table(check_count("states", states, 2, MOST_TABLE_STATES))


@lru_cache(maxsize=8)
def _table(states: int) -> PolicyTable:
    half = list(_rows(states))
    return PolicyTable(states, tuple(half[min(k, states - k)] for k in range(states + 1)))


def _rows(states: int) -> Iterator[NDArray[np.object_]]:
    """[N, k] = [N, k - 1] (1 - q^(N - k + 1)) / (1 - q^k) for k up to N / 2; [N, N - k] is the same."""
    row = np.ones(1, object)
    for mined in range(1, states // 2 + 2):
        row.flags.writeable = False
        yield row
        if 2 * mined > states:
            return
        size, shift = mined * (states - mined) + 1, states - mined + 1
        half = (size + 1) // 2  # A row is a palindrome.
        head = np.zeros(-(-half // mined) * mined, object)
        head[: len(row)] = row[: len(head)]
        head[shift:] = head[shift:] - head[: max(len(head) - shift, 0)]
        head = head.reshape(-1, mined).cumsum(axis=0).ravel()
        row = np.concatenate([head[:half], head[: size - half][::-1]])


def _as_typed(name: str, value: Any) -> Fraction:
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float | np.floating | Decimal) and math.isfinite(value):
        return Fraction(str(value))
    raise ValueError(f"{name} must be an int, a finite float, a Fraction or a Decimal, not {value!r:.40}")
