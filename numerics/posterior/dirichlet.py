"""Draw an MDP from a posterior, at a cost that follows the concentration and not the number of states.

A Dirichlet row is a set of independent Gamma(alpha_j) variables over their sum. Each heavy alpha gets its
own. The thin ones share one, of shape a = their sum, and divide it as a Dirichlet process does: break
Beta(1, a) fractions off a stick and give each piece to a state drawn in proportion to alpha. What is left
falls below `cut` after about a ln(1 / cut) pieces, and joins the last of them.

Every stick has its own random numbers, so a smaller cut only breaks up the last piece: it is the same MDP.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.posterior.rows import ONE, Rows, States
from derivata.numerics.posterior.sticks import BLOCK, DRAWN, break_block, draw_pieces
from derivata.numerics.streams import GOLDEN, Stream, bits, gamma, normal, scramble, unit
from derivata.numerics.validation import Floats, check_memory
from derivata.numerics.workers import Flag

HEAVY = 0.1  # From this alpha up, one gamma variate costs less than its share of the pieces.
FINEST_CUT = 2.0**-60  # Far below the rounding of a row's sum. This cut defines the MDP of a sample.
_MANY_PAIRS = 500_000


class Law(NamedTuple):
    """A posterior laid out for kernels. An array with one row serves every pair (s, a)."""

    order: States  # The states, those with a heavy alpha first.
    value: Floats  # In that order: a heavy state's alpha, or a thin state's chance to keep its piece.
    alias: States  # Where a piece goes otherwise (Walker's method).
    heavy: NDArray[np.int64]  # How many states are heavy.
    thin: Floats  # The sum of the thin alphas.
    even: NDArray[np.bool_]  # Whether they are all equal.
    reward_mean: Floats
    reward_sd: Floats


def lay_out(posterior: Posterior) -> Law:
    """The tables from which `draw_rewards` and `draw_rows` sample."""
    states, alpha = posterior.states, _alpha_rows(posterior)
    is_thin = alpha < HEAVY
    order = np.argsort(is_thin, axis=1, kind="stable").astype(np.uint32)
    least = alpha.min(axis=1)
    even = ((alpha == least[:, None]) | ~is_thin).all(axis=1)
    thin_states = is_thin.sum(axis=1)
    law = Law(
        order=order,
        value=np.ascontiguousarray(np.take_along_axis(alpha, order, axis=1)),
        alias=np.zeros(order.shape, np.uint32),
        heavy=states - thin_states,
        thin=np.where(even, least * thin_states, alpha.sum(axis=1, where=is_thin)),
        even=even,
        reward_mean=_per_pair(posterior.reward_mean),
        reward_sd=np.sqrt(_per_pair(posterior.reward_var)),
    )
    for row in np.flatnonzero(~even):
        first = law.heavy[row]
        _build_alias(law.value[row, first:], law.alias[row, first:], order[row, first:], law.thin[row])
    return law


def _alpha_rows(posterior: Posterior) -> Floats:
    """A row for each pair, or one for all."""
    states = posterior.states
    tables = states * posterior.actions if posterior.concentration is None else 1
    check_memory("posterior (states and actions)", 32 * states * (tables + posterior.actions))
    return posterior.alpha.reshape(tables, states) if tables > 1 else posterior.alpha[0, :1]


def _per_pair(array: Floats) -> Floats:
    return array.flatten() if any(array.strides) else array[0, :1].copy()


def capacity(posterior: Posterior) -> int:
    """Room for the entries of one MDP, exceeded with probability below 1e-30.

    Beyond its last block, a stick's pieces are Poisson in number; this is Bernstein's bound on their total.
    """
    alpha, pairs = _alpha_rows(posterior), posterior.states * posterior.actions
    is_thin, repeats = alpha < HEAVY, pairs // len(alpha)
    heavy = repeats * int(alpha.size - np.count_nonzero(is_thin))
    pieces = repeats * float(alpha.sum(where=is_thin)) * -math.log(FINEST_CUT)
    return math.ceil(heavy + pairs * BLOCK + pieces + 12 * math.sqrt(pieces) + 50 + DRAWN)


@kernel
def _build_alias(chance: Floats, alias: States, states: States, total: float) -> None:
    """Turn weights into Walker's table in place: each light slot is topped up from a full one."""
    size = len(chance)
    for slot in range(size):
        chance[slot] = chance[slot] / total * size
        alias[slot] = states[slot]
    donor = 0
    for scanned in range(size):
        slot = scanned
        while chance[slot] < 1.0:
            while donor < size and chance[donor] < 1.0:
                donor += 1
            if donor == size:
                return
            alias[slot] = states[donor]
            chance[donor] -= 1.0 - chance[slot]
            if donor > scanned:
                break
            slot = donor  # The scan has passed the donor, which may now be light itself.


@kernel
def draw_rewards(law: Law, stream: Stream, rewards: Floats) -> None:
    """Fill in the rewards, the first thing that a sample draws from its stream."""
    mean, sd = law.reward_mean, law.reward_sd
    for pair in range(len(rewards)):
        rewards[pair] = mean[min(pair, len(mean) - 1)] + sd[min(pair, len(sd) - 1)] * normal(stream)


@kernel
def draw_rows(law: Law, stream: Stream, cut: float, rows: Rows, stop: Flag) -> bool:
    """Fill in the rows, each within `cut` of the uncut row in total variation. False if stopped or full."""
    order, value, alias = law.order, law.value, law.alias
    start, columns, weights = rows
    key, end = bits(stream), np.uint64(0)
    last = len(weights) - DRAWN
    # Whole blocks are quicker to sweep, but in a large MDP memory matters more.
    negligible = cut if len(start) > _MANY_PAIRS else FINEST_CUT
    for pair in range(len(start) - 1):
        table = min(pair, len(order) - 1)
        heavy, thin, even = law.heavy[table], law.thin[table], law.even[table]
        choices = np.uint64(order.shape[1] - heavy)
        if stop[0] or np.int64(end) + heavy > last:
            return False
        first, rest = end, 1.0
        if heavy:
            total = rest = gamma(stream, thin) if choices else 0.0
            for j in range(heavy):
                columns[end] = order[table, j]
                weights[end] = gamma(stream, value[table, j])
                total += weights[end]
                end += ONE
            for k in range(first, end):
                weights[k] /= total
            rest /= total
        counter = scramble(key + np.uint64(pair) * GOLDEN)
        while rest > cut:
            if np.int64(end) > last:
                return False
            draw_pieces(counter, choices, thin, columns, weights, end)
            if heavy or not even:
                for j in range(np.uint64(DRAWN)):
                    slot = heavy + columns[end + j]
                    keeps = even or unit(scramble(~counter + j * GOLDEN)) < value[table, slot]
                    columns[end + j] = order[table, slot] if keeps else alias[table, slot]
            counter += np.uint64(DRAWN) * GOLDEN
            for _ in range(DRAWN // BLOCK):
                rest = break_block(rest, weights, end)
                end += np.uint64(BLOCK)
                if rest <= cut:
                    break
        while end > first + ONE and weights[end - ONE] + rest < negligible:
            end -= ONE
            rest += weights[end]
        weights[end - ONE] += rest
        start[pair + 1] = end
    return True
