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
# Each quantity's place in one work array. Separate arrays would be tested for overlap at each step.
_TOTAL, _MINED, _VALUE, _CHANGE, _REWARD, _GAPS, _SQUARES, _ACCEPTED = range(0, 8 * LANES, LANES)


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
    halves = words[len(picks) :].view(np.uint32)
    for index in range(len(picks)):
        picks[index] = (np.uint64(halves[index]) * np.uint64(np.uint32(states))) >> _HALF_WORD
    for index in range(len(picks)):
        allowances[index] = -vector_log(unit(words[index]))


@kernel(fastmath=_FUSED)
def advance(
    changes: np.ndarray,
    streams: np.ndarray,
    steps: int,
    rewards: np.ndarray,
    discount: float,
    strength: float,
    origin: float,
) -> np.ndarray:
    """Take `steps` steps. Gives each chain's sums of v - origin and of its square, and its accepted flips.

    `changes[chain, state]` is what a flip would add to the number of mined states: 1 or -1.
    """
    lanes, states = min(len(changes), LANES), changes.shape[1]
    base = states * (1 - discount)
    work = np.zeros(_ACCEPTED + LANES)
    for lane in range(lanes):  # Summed afresh at each call, so that rounding cannot build up.
        for state in range(states):
            work[_TOTAL + lane] += rewards[state] * (changes[lane, state] < 0)
            work[_MINED + lane] += changes[lane, state] < 0
        work[_VALUE + lane] = work[_TOTAL + lane] / (base + discount * work[_MINED + lane])
    rows = _BLOCK // lanes
    words, picks = np.empty((rows + (rows + 1) // 2, lanes), np.uint64), np.empty((rows, lanes), np.uint32)
    allowances = np.empty((rows, lanes))
    for done in range(0, steps, rows):
        _draw(streams, words)
        _propose(words.ravel(), states, picks.ravel(), allowances.ravel())
        for row in range(min(rows, steps - done)):
            for lane in range(lanes):
                state = picks[row, lane]
                work[_CHANGE + lane], work[_REWARD + lane] = changes[lane, state], rewards[state]
            for lane in range(lanes):
                total, mined, value = work[_TOTAL + lane], work[_MINED + lane], work[_VALUE + lane]
                change, reward = work[_CHANGE + lane], work[_REWARD + lane]
                proposal = (total + change * reward) / (base + discount * (mined + change))
                # An exponential variable exceeds x with probability min(1, exp(-x)), as equation 28 asks.
                moves = allowances[row, lane] > strength * (value - proposal)
                moved, value = change if moves else 0.0, proposal if moves else value
                work[_TOTAL + lane], work[_MINED + lane] = total + moved * reward, mined + moved
                work[_VALUE + lane], work[_CHANGE + lane] = value, change - 2 * moved
                work[_GAPS + lane] += value - origin
                work[_SQUARES + lane] += (value - origin) ** 2
                work[_ACCEPTED + lane] += moved * moved
            for lane in range(lanes):
                changes[lane, picks[row, lane]] = work[_CHANGE + lane]
    return work[_GAPS:].reshape(3, LANES)[:, :lanes]
