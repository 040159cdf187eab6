"""Rows that are swept many times, such as a policy's, written out with WIDTH of them side by side."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from derivata.numerics.compiled import kernel
from derivata.numerics.lanes import (
    WIDTH,
    broadcast,
    count_true,
    gather,
    load,
    load_some,
    look_up,
    multiply_add,
    store,
    store_some,
    where,
)
from derivata.numerics.posterior.rows import Pairs, Rows, States
from derivata.numerics.posterior.sticks import FINEST_CUT, Sticks, draw_piece, open_sticks, shorten
from derivata.numerics.validation import Floats
from derivata.numerics.workers import Flag

_LIGHT = 1 / 16  # Once every stick of a group is this short, the rest is the group's tail.


class Chain(NamedTuple):
    """Entry k, for start[g] <= k < start[g + 1], belongs to row g WIDTH + k % WIDTH.

    Short rows are padded with zeros, and a state may occur more than once in a row.
    """

    start: Pairs
    tail: Pairs  # Where each group's entries of little weight begin.
    columns: States
    weights: Floats


class Mixture(NamedTuple):
    """Row i of a chain is the sum over k of shares[k, i] times the row of pair pairs[k, i]."""

    pairs: Pairs
    shares: Floats


def single(pairs: Pairs) -> Mixture:
    """One pair to a row."""
    return Mixture(pairs[None], np.ones((1, len(pairs))))


def capacity(listed: np.ndarray, mass: np.ndarray) -> int:
    """Room for a mixture whose terms list at most so many entries, and have sticks of at most this mass.

    Beyond its first, a stick's pieces are Poisson in number. This is Chernoff's bound, at a chance of 1e-30
    and a tilt of 1/2, on the total over groups of the longest stick.
    """
    groups = np.arange(0, listed.shape[1], WIDTH)
    entries, mass = (np.maximum.reduceat(each, groups, axis=1) for each in (listed, mass))
    mean = -math.log(FINEST_CUT) * mass[mass > 0]
    pieces = (1 + 2 * (math.log(WIDTH) + math.expm1(0.5) * mean)).sum() + 2 * math.log(1e30)
    return WIDTH * math.ceil(entries.sum() + pieces)


def empty_chain(rows: int, entries: int) -> Chain:
    """Room for so many rows and entries."""
    groups = -(-rows // WIDTH)
    offsets = np.zeros(groups + 1, np.int64), np.zeros(groups, np.int64)
    return Chain(*offsets, np.empty(entries, np.uint32), np.empty(entries))


def as_matrix(chain: Chain, shape: tuple[int, int]) -> sparse.csr_array:
    """A copy as a SciPy matrix, with each state at most once in a row."""
    index = np.int32 if chain.start[-1] < 2**31 else np.int64
    start, columns, weights = _unpack(chain, shape[0])
    matrix = sparse.csr_array((weights, columns.astype(index), start.astype(index)), shape=shape)
    matrix.sum_duplicates()
    return matrix


@kernel
def _unpack(chain: Chain, count: int) -> tuple[Pairs, States, Floats]:
    start, end = np.zeros(count + 1, np.int64), 0
    columns, weights = np.empty(chain.start[-1], np.uint32), np.empty(chain.start[-1])
    for row in range(count):
        for k in range(chain.start[row // WIDTH] + row % WIDTH, chain.start[row // WIDTH + 1], WIDTH):
            if chain.weights[k] > 0.0:
                columns[end], weights[end] = chain.columns[k], chain.weights[k]
                end += 1
        start[row + 1] = end
    return start, columns[:end], weights[:end]


@kernel(_nrt=False)
def pack(rows: Rows, sticks: Sticks, mixture: Mixture, cut: float, chain: Chain, stop: Flag) -> int:
    """Write out the mixture's rows, with sticks cut at `cut`. Returns the most entries in any."""
    end = longest = 0
    for group in range(len(chain.tail)):
        chain.tail[group] = end
        for term in range(0 if stop[0] else len(mixture.pairs)):
            pairs = load_some(mixture.pairs[term], group * WIDTH)
            share = load_some(mixture.shares[term], group * WIDTH)
            at = gather(rows.start, pairs)
            last = where(share > 0.0, gather(rows.start, pairs + 1), at)
            while count_true(at < last):
                entry = where(at < last, at, 0)
                store(chain.columns, end, gather(rows.columns, entry))
                store(chain.weights, end, where(at < last, share * gather(rows.weights, entry), 0.0))
                at, end = at + 1, end + WIDTH
                chain.tail[group] = end
            if len(sticks.length):
                source = open_sticks(sticks, pairs)
                length = where(share > 0.0, gather(sticks.length, pairs), 0.0)
                tail = chain.tail[group]
                while count_true(length > 0.0):
                    if end + WIDTH > len(chain.weights):
                        raise MemoryError("a sampled MDP has more entries than there is room for")
                    state, kept, source = draw_piece(sticks, source)
                    left = shorten(length, kept, cut)
                    store(chain.columns, end, state)
                    store(chain.weights, end, share * (length - left))
                    end += WIDTH
                    tail = end if count_true(length > _LIGHT) else tail
                    length = left
                chain.tail[group] = tail
        chain.start[group + 1] = end
        longest = max(longest, (end - chain.start[group]) // WIDTH)
    return longest


@kernel(_nrt=False)
def sweep(
    chain: Chain, first: Pairs, last: Pairs, base: Floats, discount: float, values: Floats, out: Floats
) -> None:
    """out = base + gamma P V, over the entries of each group from `first` to `last`."""
    for group in range(len(chain.tail)):
        future = broadcast(0.0)
        for k in range(first[group], last[group], WIDTH):
            future = multiply_add(load(chain.weights, k), look_up(values, chain.columns, k), future)
        store_some(out, group * WIDTH, load_some(base, group * WIDTH) + discount * future)


@kernel
def eliminate(chain: Chain, payoff: Floats, discount: float, out: Floats) -> None:
    """Solve V = payoff + gamma P V by removing one state after another.

    Each pivot is a sum of positive terms, the chance of moving on or of stopping (Grassmann, Taksar and
    Heyman), so none cancels however close gamma is to 1.
    """
    states = len(out)
    moves, stops = np.zeros((states, states)), np.empty(states)
    for s in range(states):
        out[s], stops[s] = payoff[s], 1.0 - discount
        for k in range(chain.start[s // WIDTH] + s % WIDTH, chain.start[s // WIDTH + 1], WIDTH):
            moves[s, chain.columns[k]] += discount * chain.weights[k]
    for gone in range(states - 1, -1, -1):
        pivot = stops[gone]
        for t in range(gone):
            pivot += moves[gone, t]
        moves[gone, gone] = pivot
        for s in range(gone):
            if moves[s, gone] > 1e-100:  # Less changes nothing, and would soon be slow and subnormal.
                share = moves[s, gone] / pivot
                out[s] += share * out[gone]
                stops[s] += share * stops[gone]
                for t in range(gone):
                    moves[s, t] += share * moves[gone, t]
    for s in range(states):
        for t in range(s):
            out[s] += moves[s, t] * out[t]
        out[s] /= moves[s, s]
