"""The Metropolis kernel. A group of chains moves in step, one to a vector lane, with no branch."""

import math

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import log2, units
from derivata.numerics.lanes import (
    WIDTH,
    broadcast,
    load,
    load_some,
    look_up,
    multiply_add,
    store,
    store_some,
    where,
)
from derivata.numerics.streams import integer, next_word, rekey

LANES = 32
_BLOCK = 1024  # Proposals drawn at once; their buffers stay in the first-level cache.
_HALF_WORD = np.uint64(32)
# Each quantity's place in one work array.
_TOTAL, _MINED, _VALUE, _GAPS, _SQUARES, _ACCEPTED = range(0, 6 * LANES, LANES)


@kernel
def open_streams(seed: np.uint64, first: int, policies: np.ndarray, scramble: bool) -> np.ndarray:
    """A stream, as a column, for each chain from `first` on. `scramble` gives even chains a random policy."""
    streams, stream = np.empty((4, len(policies)), np.uint64), np.empty(4, np.uint64)
    for lane in range(len(policies)):
        rekey(stream, seed, first + lane)
        if scramble and (first + lane) % 2 == 0:
            for state in range(policies.shape[1]):
                policies[lane, state] = 1 - integer(stream, 2)
        for word in range(4):
            streams[word, lane] = stream[word]
    return streams


@kernel(_nrt=False)
def _draw(streams: np.ndarray, rows: int, words: np.ndarray) -> None:
    """Write so many rows of words end to end, with a column from each stream."""
    lanes = streams.shape[1]
    # Last lanes first: a group that overhangs its row spills into the next, which is then written over.
    for at in range((lanes - 1) // WIDTH * WIDTH, -1, -WIDTH):
        a, b = load_some(streams[0], at), load_some(streams[1], at)
        c, d = load_some(streams[2], at), load_some(streams[3], at)
        for row in range(rows):
            word, a, b, c, d = next_word(a, b, c, d)
            store(words, row * lanes + at, word)
        for index, state in enumerate((a, b, c, d)):
            store_some(streams[index], at, state)


@kernel(_nrt=False)
def _propose(words: np.ndarray, count: int, states: int, picks: np.ndarray, allowances: np.ndarray) -> None:
    """The chance of a pick is within 2^-32 of 1 / N. Detailed balance holds for any fixed chances."""
    halves = words[count:].view(np.uint32)
    for index in range(count):
        picks[index] = (np.uint64(halves[index]) * np.uint64(np.uint32(states))) >> _HALF_WORD
    for at in range(0, count, WIDTH):
        store(allowances, at, -math.log(2) * log2(units(load(words, at))))


@kernel
def advance(
    policies: np.ndarray,
    streams: np.ndarray,
    steps: int,
    rewards: np.ndarray,
    discount: float,
    strength: float,
    origin: float,
) -> np.ndarray:
    """Take `steps` steps. Gives each chain's sums of v - origin and of its square, and its accepted flips.

    `policies[chain, state]` is a byte: 1 where the chain mines, and otherwise 0.
    """
    lanes, states = policies.shape
    base, actions = states * (1 - discount), policies.reshape(-1)
    work, starts, places = np.zeros(_ACCEPTED + LANES), np.zeros(LANES, np.uint64), np.zeros(LANES, np.uint64)
    for lane in range(lanes):  # Summed afresh at each call, so that rounding cannot build up.
        for state in range(states):
            work[_TOTAL + lane] += rewards[state] * policies[lane, state]
            work[_MINED + lane] += policies[lane, state]
        work[_VALUE + lane] = work[_TOTAL + lane] / (base + discount * work[_MINED + lane])
        starts[lane] = lane * states
    rows = _BLOCK // lanes
    word_rows, room = rows + (rows + 1) // 2, rows * lanes + WIDTH
    words, picks = np.zeros(word_rows * lanes + WIDTH, np.uint64), np.zeros(room, np.uint32)
    allowances, chosen = np.zeros(room), np.zeros(LANES, np.uint8)
    for done in range(0, steps, rows):
        _draw(streams, word_rows, words)
        _propose(words, rows * lanes, states, picks, allowances)
        for row in range(min(rows, steps - done)):
            for at in range(0, lanes, WIDTH):
                store(places, at, load(starts, at) + load(picks, row * lanes + at))
            for at in range(0, lanes, WIDTH):
                total, mined, value = (
                    load(work, _TOTAL + at),
                    load(work, _MINED + at),
                    load(work, _VALUE + at),
                )
                action, reward = look_up(actions, places, at), look_up(rewards, picks, row * lanes + at)
                change = where(action == 0, broadcast(1.0), -1.0)
                proposal = multiply_add(change, reward, total) / multiply_add(discount, mined + change, base)
                # An exponential variable exceeds x with probability min(1, exp(-x)), as equation 28 asks.
                moves = load(allowances, row * lanes + at) > strength * (value - proposal)
                moved, value = where(moves, change, 0.0), where(moves, proposal, value)
                gap = value - origin
                store(work, _TOTAL + at, multiply_add(moved, reward, total))
                store(work, _MINED + at, mined + moved)
                store(work, _VALUE + at, value)
                store(work, _GAPS + at, load(work, _GAPS + at) + gap)
                store(work, _SQUARES + at, multiply_add(gap, gap, load(work, _SQUARES + at)))
                store(work, _ACCEPTED + at, multiply_add(moved, moved, load(work, _ACCEPTED + at)))
                store(chosen, at, where(moves, action ^ 1, action))
            for lane in range(lanes):
                actions[places[lane]] = chosen[lane]
    return work[_GAPS:].reshape(3, LANES)[:, :lanes]
