"""Random streams for kernels: one for each (seed, index), so no result depends on who computes it.

A stream is the state of xoshiro256++ (Blackman and Vigna), four 64-bit words that every draw updates
in place. Open one per sample or chain, inside the kernel, and never share it between threads:

    stream = open_stream(seed, index)
    x = normal(stream)
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.compiled import kernel
from derivata.numerics.lanes import inlined

Stream = NDArray[np.uint64]

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LOW_HALF = np.uint64(0xFFFFFFFF)
_LAYERS = 256
# Where the tail starts in the ziggurats of 256 layers (Marsaglia and Tsang).
_NORMAL_TAIL = 3.6541528853610088
_EXPONENTIAL_TAIL = 7.69711747013105


def _ziggurat(
    density: Callable[[float], float], inverse: Callable[[float], float], tail: float, tail_area: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Right edges of equal-area layers under a falling density, bottom first, and the density there."""
    area = tail * density(tail) + tail_area
    edges = [area / density(tail), tail]
    while len(edges) < _LAYERS:
        edges.append(inverse(density(edges[-1]) + area / edges[-1]))
    edges.append(0.0)
    return np.array(edges), np.array([density(x) for x in edges])


_NORMAL_EDGE, _NORMAL_HEIGHT = _ziggurat(
    lambda x: math.exp(-x * x / 2),
    lambda y: math.sqrt(-2 * math.log(y)),
    _NORMAL_TAIL,
    math.sqrt(math.pi / 2) * math.erfc(_NORMAL_TAIL / math.sqrt(2)),
)
_EXPONENTIAL_EDGE, _EXPONENTIAL_HEIGHT = _ziggurat(
    lambda x: math.exp(-x), lambda y: -math.log(y), _EXPONENTIAL_TAIL, math.exp(-_EXPONENTIAL_TAIL)
)


@kernel
def scramble(word: np.uint64) -> np.uint64:
    """One step of SplitMix64, a bijection in which every bit in affects every bit out."""
    word = word + GOLDEN
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel
def rekey(stream: Stream, seed: int, index: int) -> None:
    """Restart `stream` as `open_stream(seed, index)` would. Distinct pairs give distinct states."""
    key = scramble(np.uint64(seed))
    stream[0] = scramble(key ^ scramble(np.uint64(index)))
    stream[1] = scramble(key + stream[0])
    stream[2] = scramble(stream[1])
    stream[3] = scramble(stream[2] ^ stream[0])


@kernel
def open_stream(seed: int, index: int) -> Stream:
    """The stream of sample `index` under `seed`, both in [0, 2^64)."""
    stream = np.empty(4, np.uint64)
    rekey(stream, seed, index)
    return stream


@inlined
def next_word(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any, Any]:
    """A word and the next state, for one stream or for one in each lane."""
    total, c, d = a + d, c ^ a, d ^ b
    word = ((total << np.uint64(23)) | (total >> np.uint64(41))) + a
    return word, a ^ d, b ^ c, c ^ (b << np.uint64(17)), (d << np.uint64(45)) | (d >> np.uint64(19))


@kernel(forceinline=True)
def bits(stream: Stream) -> np.uint64:
    """64 random bits. In a kernel, mixing uint64 with int64 gives a float: wrap constants in np.uint64."""
    word, stream[0], stream[1], stream[2], stream[3] = next_word(stream[0], stream[1], stream[2], stream[3])
    return word


@kernel(forceinline=True)
def unit(word: np.uint64) -> float:
    """The top 52 bits of `word` as a number in (0, 1), never at either end."""
    return (float(np.int64(word >> np.uint64(12))) + 0.5) * 2.0**-52


@kernel(forceinline=True)
def uniform(stream: Stream) -> float:
    """Uniform on the open interval (0, 1), so its logarithm is finite."""
    return unit(bits(stream))


@kernel(forceinline=True)
def integer(stream: Stream, bound: int) -> np.int64:
    """Exactly uniform on 0, ..., bound - 1, for 1 <= bound <= 2^32 (Lemire's method)."""
    size = np.uint64(bound)
    while True:
        product = (bits(stream) >> np.uint64(32)) * size
        low = product & _LOW_HALF
        if low >= size or low >= np.uint64(2**32) % size:
            return np.int64(product >> np.uint64(32))


@kernel(forceinline=True)
def exponential(stream: Stream) -> float:
    """Exponential with mean 1, by the ziggurat. Never zero."""
    passed = 0.0
    while True:
        word = bits(stream)
        layer = word & np.uint64(_LAYERS - 1)
        above = layer + np.uint64(1)
        x = unit(word) * _EXPONENTIAL_EDGE[layer]
        if x < _EXPONENTIAL_EDGE[above]:
            return passed + x
        if layer == 0:
            passed += _EXPONENTIAL_TAIL  # The tail is the same law, shifted.
        else:
            floor = _EXPONENTIAL_HEIGHT[layer]
            if floor + uniform(stream) * (_EXPONENTIAL_HEIGHT[above] - floor) < math.exp(-x):
                return passed + x


@kernel(forceinline=True)
def normal(stream: Stream) -> float:
    """Standard normal, by the ziggurat."""
    while True:
        word = bits(stream)
        layer = word & np.uint64(_LAYERS - 1)
        above = layer + np.uint64(1)
        sign = 1.0 - float(np.int64((word >> np.uint64(7)) & np.uint64(2)))
        x = unit(word) * _NORMAL_EDGE[layer]
        if x < _NORMAL_EDGE[above]:
            return sign * x
        if layer == 0:
            while True:
                excess = -math.log(uniform(stream)) / _NORMAL_TAIL
                if excess * excess < -2.0 * math.log(uniform(stream)):
                    return sign * (_NORMAL_TAIL + excess)
        floor = _NORMAL_HEIGHT[layer]
        if floor + uniform(stream) * (_NORMAL_HEIGHT[above] - floor) < math.exp(-0.5 * x * x):
            return sign * x


@kernel
def _gamma_from_one(stream: Stream, shape: float) -> float:
    """Gamma(shape) for shape >= 1, as the cube of a normal variable (Marsaglia and Tsang)."""
    centre = shape - 1.0 / 3.0
    slope = 1.0 / (3.0 * math.sqrt(centre))
    while True:
        x = normal(stream)
        t = slope * x
        if t > -1.0:
            u = uniform(stream)
            growth = t * (3.0 + t * (3.0 + t))  # (1 + t)^3 - 1, without cancelling at huge shapes.
            if u < 1.0 - 0.0331 * (x * x) * (x * x) or math.log(u) < 0.5 * x * x + centre * (
                3.0 * math.log1p(t) - growth
            ):
                return centre * (1.0 + t) ** 3


@kernel
def gamma(stream: Stream, shape: float) -> float:
    """Gamma(shape) with scale 1. Below a shape of about 0.05 it can underflow to 0: use `log_gamma`."""
    if shape >= 1.0:
        return _gamma_from_one(stream, shape)
    return _gamma_from_one(stream, shape + 1.0) * math.exp(-exponential(stream) / shape)


@kernel
def log_gamma(stream: Stream, shape: float) -> float:
    """The logarithm of a Gamma(shape) variable, finite at tiny shapes: G(a) = G(a + 1) U^(1/a) in law."""
    if shape >= 1.0:
        return math.log(_gamma_from_one(stream, shape))
    return math.log(_gamma_from_one(stream, shape + 1.0)) - exponential(stream) / shape
