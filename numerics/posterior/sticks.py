"""Stick breaking, written so that the compiler turns it into vector instructions.

The random words of a stick are SplitMix64 at consecutive counters, so none waits for the one before, and
the power U^(1/a) is made of polynomials, since calls to the C library's would run one at a time.
"""

import math

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.rows import States
from derivata.numerics.streams import GOLDEN, scramble, unit
from derivata.numerics.validation import Floats

DRAWN = 32  # Pieces whose randomness is drawn at once.
BLOCK = 8  # Pieces broken off between looks at what is left. Few row lengths mean few mispredicted loops.

_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
# Taylor series, whose first omitted terms are below 1e-17 on the ranges used.
_LOG = tuple(2 / math.log(2) / (2 * k + 1) for k in range(12))
_EXP = tuple(math.log(2) ** k / math.factorial(k) for k in range(14))


@kernel(forceinline=True, fastmath={"contract"})
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule on pairs of terms, which halves the chain of dependent operations."""
    total = 0.0
    for k in range(len(coefficients) - 2, -1, -2):
        total = total * (x * x) + (coefficients[k] + x * coefficients[k + 1])
    return total


@kernel(forceinline=True, fastmath={"contract"})
def power(u: float, exponent: float) -> float:
    """max(u^exponent, 2^-100) for 0 < u < 1, to a few roundings in its logarithm."""
    word = np.float64(u).view(np.int64)
    octave = (word - _SQRT_HALF_BITS) >> 52
    mantissa = np.int64(word - (octave << 52)).view(np.float64)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    log2 = max(exponent * (octave + s * _polynomial(_LOG, s * s)), -100.0)
    whole = np.rint(log2)
    return _polynomial(_EXP, log2 - whole) * np.int64((np.int64(whole) + 1023) << 52).view(np.float64)


@kernel(forceinline=True)
def draw_pieces(
    counter: np.uint64, choices: np.uint64, mass: float, slots: States, kept: Floats, at: np.uint64
) -> None:
    """From `at` on, write DRAWN uniform slots below `choices` and Beta(mass, 1) fractions of stick kept.

    One word gives both: word / 2^64 times `choices` has the slot as its whole part, and a uniform rest.
    """
    for j in range(np.uint64(DRAWN)):
        word = scramble(counter + j * GOLDEN)
        slots[at + j] = ((word >> _HALF) * choices + (((word & _LOW_HALF) * choices) >> _HALF)) >> _HALF
        kept[at + j] = unit(word * choices)
    if abs(mass - 1.0) > 1e-15:
        for j in range(np.uint64(DRAWN)):
            kept[at + j] = power(kept[at + j], 1.0 / mass)


@kernel(forceinline=True)
def break_block(length: float, weights: Floats, at: np.uint64) -> float:
    """Replace BLOCK fractions kept by the pieces that they break off `length`, and return what is left."""
    fraction, rest = 1.0, length
    for j in range(np.uint64(BLOCK)):
        fraction *= weights[at + j]
        weights[at + j] = rest - fraction * length
        rest = fraction * length
    return rest
