"""The Metropolis kernel. A group of chains moves in step, one to a vector lane, with no branch."""

import math

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.streams import bits, integer, rekey, unit

LANES = 32
_BLOCK = 1024  # Proposals drawn at once; their buffers stay in the first-level cache.
_HALF_WORD = np.uint64(32)
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_FUSED = {"contract"}


@kernel
def open_streams(seed: np.uint64, first: int, changes: np.ndarray, scramble: bool) -> np.ndarray:
    """A stream, as a column, for each chain from `first` on. `scramble` gives even chains a random policy."""
    streams, stream = np.empty((4, len(changes)), np.uint64), np.empty(4, np.uint64)
    for lane in range(len(changes)):
        rekey(stream, seed, first + lane)
        if scramble and (first + lane) % 2 == 0:
            for state in range(changes.shape[1]):
                changes[lane, state] = 2 * integer(stream, 2) - 1
        for word in range(4):
            streams[word, lane] = stream[word]
    return streams


@kernel(forceinline=True, fastmath=_FUSED)
def vector_log(x: float) -> float:
    """log(x) for a positive normal float, to rounding. Unlike the library's, it compiles to vector code."""
    raw = np.float64(x).view(np.int64)
    power = (raw - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(raw - (power << 52)).view(np.float64)
    z = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for term in range(9, -1, -1):
        series = series * (z * z) + 1 / (2 * term + 1)
    return float(2 * z * series + power * math.log(2))


@kernel
def _draw(streams: np.ndarray, words: np.ndarray) -> None:
    for row in range(len(words)):
        for lane in range(streams.shape[1]):
            words[row, lane] = bits(streams[:, lane])


@kernel(fastmath=_FUSED)
def _propose(words: np.ndarray, states: int, picks: np.ndarray, allowances: np.ndarray) -> None:
    """The chance of a pick is within 2^-32 of 1 / N. Detailed balance holds for any fixed chances."""
    for index in range(len(picks)):
        picks[index] = ((words[index] >> _HALF_WORD) * np.uint64(states)) >> _HALF_WORD
    for index in range(len(picks)):
        allowances[index] = -vector_log(unit(words[len(picks) + index]))


@kernel(fastmath=_FUSED)
def advance(
    changes: np.ndarray,
    streams: np.ndarray,
    steps: int,
    rewards: np.ndarray,
    discount: float,
    strength: float,
    origin: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take `steps` steps. Gives each chain's sums of v - origin and of its square, and its accepted flips.

    `changes[chain, state]` is what a flip would add to the number of mined states: 1 or -1.
    """
    lanes, states = changes.shape
    base = states * (1 - discount)
    totals, mined, values = np.zeros(lanes), np.zeros(lanes), np.zeros(lanes)
    for lane in range(lanes):  # Summed afresh at each call, so that rounding cannot build up.
        for state in range(states):
            totals[lane] += rewards[state] * (changes[lane, state] < 0)
            mined[lane] += changes[lane, state] < 0
        values[lane] = totals[lane] / (base + discount * mined[lane])
    gaps, squares, accepted = np.zeros(lanes), np.zeros(lanes), np.zeros(lanes)
    change, reward = np.empty(lanes), np.empty(lanes)
    rows = _BLOCK // lanes
    words, picks = np.empty((2 * rows, lanes), np.uint64), np.empty((rows, lanes), np.uint64)
    allowances = np.empty((rows, lanes))
    for done in range(0, steps, rows):
        _draw(streams, words)
        _propose(words.ravel(), states, picks.ravel(), allowances.ravel())
        for row in range(min(rows, steps - done)):
            for lane in range(lanes):
                change[lane], reward[lane] = changes[lane, picks[row, lane]], rewards[picks[row, lane]]
            for lane in range(lanes):
                total, count = totals[lane] + change[lane] * reward[lane], mined[lane] + change[lane]
                proposal = total / (base + discount * count)
                # An exponential variable exceeds x with probability min(1, exp(-x)), as equation 28 asks.
                moves = allowances[row, lane] > strength * (values[lane] - proposal)
                value = proposal if moves else values[lane]
                totals[lane] = total if moves else totals[lane]
                mined[lane] = count if moves else mined[lane]
                change[lane] = -change[lane] if moves else change[lane]
                values[lane] = value
                gaps[lane] += value - origin
                squares[lane] += (value - origin) ** 2
                accepted[lane] += 1.0 if moves else 0.0
            for lane in range(lanes):
                changes[lane, picks[row, lane]] = change[lane]
    return gaps, squares, accepted
