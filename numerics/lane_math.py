"""Functions of `lanes` values. They are polynomials, since calls to the C library would run one at a time."""

import math

import numpy as np

from derivata.numerics.lanes import (
    WIDTH,
    Lanes,
    broadcast,
    inlined,
    lane,
    multiply_add,
    reinterpret,
    square_root,
    where,
)

_ONE_BITS, _SQRT_HALF_BITS, _TWO_52_BITS = np.array([1, math.sqrt(0.5), 2.0**52]).view(np.uint64)
_ROUNDER = 1.5 * 2.0**52 + 1023  # Adding it leaves the nearest integer's exponent field in the low bits.
# Taylor series, whose first omitted terms are below 1e-17 on the ranges used.
_LOG = tuple(2 / math.log(2) / (2 * k + 1) for k in range(12))
_EXP = tuple(math.log(2) ** k / math.factorial(k) for k in range(14))
_MOST_FACTORS = 8


@inlined
def larger(x: Lanes, y: Lanes) -> Lanes:
    return where(x > y, x, y)


@inlined
def smaller(x: Lanes, y: Lanes) -> Lanes:
    return where(x < y, x, y)


@inlined
def magnitude(x: Lanes) -> Lanes:
    return reinterpret(reinterpret(x) & np.uint64(2**63 - 1))


@inlined
def total(x: Lanes) -> float:
    """The sum of the lanes."""
    result = lane(x, 0)
    for index in range(1, WIDTH):
        result += lane(x, index)
    return result


@inlined
def extremes(low: Lanes, high: Lanes) -> tuple[float, float]:
    """The least lane of `low` and the greatest of `high`."""
    least, greatest = lane(low, 0), lane(high, 0)
    for index in range(1, WIDTH):
        least, greatest = min(least, lane(low, index)), max(greatest, lane(high, index))
    return least, greatest


@inlined
def polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    """Horner's rule on pairs of terms, which halves the chain of dependent operations. Constant first."""
    result = broadcast(0.0)
    for k in range(len(coefficients) - 2, -1, -2):
        result = multiply_add(result, x * x, multiply_add(x, coefficients[k + 1], coefficients[k]))
    return result


@inlined
def log2(x: Lanes) -> Lanes:
    """For positive normal doubles, to a few roundings."""
    word = reinterpret(x)
    field = (word + (_ONE_BITS - _SQRT_HALF_BITS)) >> 52
    mantissa = reinterpret(word + _ONE_BITS - (field << 52))
    s = (mantissa - 1.0) / (mantissa + 1.0)
    return multiply_add(s, polynomial(_LOG, s * s), reinterpret(field | _TWO_52_BITS) - (2.0**52 + 1023))


@inlined
def exp2(x: Lanes) -> Lanes:
    """2^x for x up to 1023, and never below 2^-900, since subnormal numbers are slow."""
    x = larger(x, -900.0)
    rounded = x + _ROUNDER
    return polynomial(_EXP, x - (rounded - _ROUNDER)) * reinterpret(reinterpret(rounded) << 52)


@inlined
def power(x: Lanes, exponent: float) -> Lanes:
    """For positive x. A square root or a small whole power costs far less than a logarithm."""
    if exponent == 0.5:
        return square_root(x)
    if 1 <= exponent <= _MOST_FACTORS and exponent == int(exponent):
        product = x
        for _ in range(1, int(exponent)):
            product *= x
        return product
    return exp2(exponent * log2(x))


@inlined
def random_words(counter: Lanes) -> Lanes:
    """SplitMix64's output at these counters, which advance by `streams.GOLDEN`."""
    word = (counter ^ (counter >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> 27)) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> 31)


@inlined
def units(word: Lanes) -> Lanes:
    """The top 52 bits of each word as a number in (0, 1), never at either end."""
    return reinterpret((word >> 12) | _ONE_BITS) - (1.0 - 2.0**-53)
