"""The part of each row that a Dirichlet process spreads, drawn again whenever it is needed.

Break Beta(1, a) fractions off a stick, and give each piece to a state drawn in proportion to alpha. What is
left falls below `cut` after about a ln(1 / cut) pieces, and joins the last of them. A stick's random words
depend only on the sample's key and the pair, so a smaller cut only breaks up the last piece: it is the same
MDP. Drawing WIDTH sticks side by side costs less than reading them back from memory would.
"""

from typing import NamedTuple

import numpy as np

from derivata.numerics.lane_math import exp2, log2, random_words, units
from derivata.numerics.lanes import Lanes, broadcast, count_true, gather, inlined, multiply_add, where
from derivata.numerics.posterior.rows import Pairs, States
from derivata.numerics.streams import GOLDEN
from derivata.numerics.validation import Floats

FINEST_CUT = 2.0**-60  # Far below the rounding of a row's sum. By default it defines the MDP of a sample.
ANYWHERE = 2**32 - 1  # In a table: a state drawn evenly from all.

_LOW_HALF = np.uint64(0xFFFFFFFF)

# Sticks under way: two words of random state, the exponent, and the first slot and size of the table.
Source = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]


class Targets(NamedTuple):
    """Walker's alias tables, one for each pair, or none at all if every piece may go anywhere alike."""

    start: Pairs
    chance: Floats  # That a slot keeps its piece.
    state: States
    alias: States  # Where the piece goes otherwise.


class Sticks(NamedTuple):
    """The sticks of one MDP. `length` is empty if it has none."""

    length: Floats  # The share of each row that its stick holds.
    exponent: Floats  # 1 / a for each pair, or empty if every a is 1.
    targets: Targets
    states: int
    key: np.uint64
    cut: float
    finest_cut: float  # The one that defines the MDP, and so adds no error.


NO_TARGETS = Targets(np.empty(0, np.int64), np.empty(0), np.empty(0, np.uint32), np.empty(0, np.uint32))
NO_STICKS = Sticks(np.empty(0), np.empty(0), NO_TARGETS, 0, np.uint64(0), 0.0, 0.0)


@inlined
def _slot_and_unit(word: Lanes, choices: Lanes) -> tuple[Lanes, Lanes]:
    """word / 2^64 times `choices` has a uniform slot as its whole part, and a uniform rest."""
    low = (word & _LOW_HALF) * (choices & _LOW_HALF)
    high = (word >> 32) * (choices & _LOW_HALF) + (low >> 32)
    return high >> 32, units((high << 32) | (low & _LOW_HALF))


@inlined
def _rotate(word: Lanes, places: int) -> Lanes:
    return (word << places) | (word >> (64 - places))


@inlined
def _next_word(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """A word of xoroshiro128++ (Blackman and Vigna), which waits on no multiplication, and its new state."""
    mixed = a ^ b
    return _rotate(a + b, 17) + a, _rotate(a, 49) ^ mixed ^ (mixed << 21), _rotate(mixed, 28)


@inlined
def open_sticks(sticks: Sticks, pairs: Lanes) -> Source:
    """The start of these pairs' sticks."""
    counter, start = sticks.key + (pairs + pairs) * GOLDEN, sticks.targets.start
    exponent = gather(sticks.exponent, pairs) if len(sticks.exponent) else broadcast(1.0)
    first, last = (gather(start, pairs), gather(start, pairs + 1)) if len(start) else (pairs, pairs)
    return random_words(counter), random_words(counter + GOLDEN), exponent, first, last - first


@inlined
def draw_piece(sticks: Sticks, source: Source) -> tuple[Lanes, Lanes, Source]:
    """The state that gets the next piece, and the fraction of the stick that is kept."""
    a, b, exponent, first, slots = source
    word, a, b = _next_word(a, b)
    state, kept = _slot_and_unit(word, broadcast(sticks.states))
    if len(sticks.exponent):
        kept = exp2(exponent * log2(kept))
    targets = sticks.targets
    if len(targets.start):
        word, a, b = _next_word(a, b)
        slot, coin = _slot_and_unit(word, slots)
        slot += first
        keeps = coin < gather(targets.chance, slot)
        listed = where(keeps, gather(targets.state, slot), gather(targets.alias, slot))
        state = where(listed == ANYWHERE, state, listed)
    return state, kept, (a, b, exponent, first, slots)


@inlined
def shorten(length: Lanes, kept: Lanes, cut: float) -> Lanes:
    """What is left of a stick, and 0 once that is within the cut."""
    return where(length * kept > cut, length * kept, 0.0)


@inlined
def expect_sticks(sticks: Sticks, pairs: Lanes, values: Floats, cut: float) -> tuple[Lanes, int]:
    """The sum of piece times value along each stick, and the most pieces in any."""
    length, result, pieces = gather(sticks.length, pairs), broadcast(0.0), 0
    state, kept, source = draw_piece(sticks, open_sticks(sticks, pairs))
    while count_true(length > 0.0):
        following = draw_piece(sticks, source)  # A step ahead, so that the look-up need not wait for it.
        left = shorten(length, kept, cut)
        result = multiply_add(length - left, gather(values, state), result)
        (state, kept, source), length, pieces = following, left, pieces + 1
    return result, pieces
