"""Draw an MDP from a posterior, at a cost that follows the concentration and not the number of states.

A Dirichlet row is a set of independent Gamma(alpha_j) variables over their sum. Each heavy alpha gets its
own. The thin ones share one, of shape a = their sum, and divide it as a Dirichlet process does: break
Beta(1, a) fractions off a stick and give each piece to a state drawn in proportion to alpha. What is left
falls below `cut` after about a ln(1 / cut) pieces, and joins the last of them.

Every row has its own stream, so a smaller cut only breaks up the last piece: it is the same MDP.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.model import Floats, Posterior
from derivata.numerics.posterior.rows import Flag, Rows
from derivata.numerics.streams import bits, exponential, gamma, integer, normal, open_stream, rekey, uniform
from derivata.numerics.validation import check_memory

HEAVY = 0.1  # From this alpha up, one gamma variate costs less than its share of the pieces.
FINEST_CUT = 2.0**-60  # Far below the rounding of a row's sum. This cut defines the MDP of a sample.


class Law(NamedTuple):
    """A posterior laid out for kernels. An array with one row serves every pair (s, a)."""

    order: NDArray[np.uint32]  # The states, those with a heavy alpha first.
    value: Floats  # In that order: a heavy state's alpha, or a thin state's chance to keep its piece.
    alias: NDArray[np.uint32]  # Where a piece goes otherwise (Walker's method).
    heavy: NDArray[np.int64]  # How many states are heavy.
    thin: Floats  # The sum of the thin alphas.
    even: NDArray[np.bool_]  # Whether they are all equal.
    reward_mean: Floats
    reward_sd: Floats


def lay_out(posterior: Posterior) -> Law:
    """The tables from which `draw_rewards` and `draw_rows` sample."""
    states = posterior.states
    tables = states * posterior.actions if posterior.concentration is None else 1
    check_memory("posterior (states and actions)", 32 * states * (tables + posterior.actions))
    alpha = posterior.alpha.reshape(tables, states) if tables > 1 else posterior.alpha[0, :1]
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


def _per_pair(array: Floats) -> Floats:
    return array.flatten() if any(array.strides) else array[0, :1].copy()


def capacity(law: Law, pairs: int) -> int:
    """Room for the entries of one MDP, exceeded with probability below 1e-30.

    Beyond its first, a stick's pieces are Poisson in number; this is Bernstein's bound on their total.
    """
    pieces = pairs * float(law.thin.mean()) * -math.log(FINEST_CUT)
    return math.ceil(pairs * (float(law.heavy.mean()) + 1) + pieces + 12 * math.sqrt(pieces) + 50)


@kernel
def _build_alias(chance: Floats, alias: NDArray[np.uint32], states: NDArray[np.uint32], total: float) -> None:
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
def draw_rewards(law: Law, seed: np.uint64, index: np.uint64, rewards: Floats) -> np.uint64:
    """Fill in the rewards of sample `index`, and return the key of its rows."""
    stream = open_stream(seed, index)
    key = bits(stream)
    mean, sd = law.reward_mean, law.reward_sd
    for pair in range(len(rewards)):
        rewards[pair] = mean[min(pair, len(mean) - 1)] + sd[min(pair, len(sd) - 1)] * normal(stream)
    return key


@kernel
def draw_rows(law: Law, key: np.uint64, cut: float, rows: Rows, stop: Flag) -> None:
    """Fill in the rows under `key`. Each is within `cut` of the uncut row in total variation."""
    order, value, alias = law.order, law.value, law.alias
    start, columns, weights = rows
    stream = np.empty(4, np.uint64)
    start[0] = end = 0
    for pair in range(len(start) - 1):
        if stop[0]:
            return
        table = min(pair, len(order) - 1)
        heavy, thin, even = law.heavy[table], law.thin[table], law.even[table]
        choices = order.shape[1] - heavy
        rekey(stream, key, np.uint64(pair))
        if end + heavy >= len(weights):
            raise MemoryError("a sampled MDP has more entries than there is room for")
        rest = 1.0
        if heavy:
            total = rest = gamma(stream, thin) if choices else 0.0
            for j in range(heavy):
                columns[end + j] = order[table, j]
                weights[end + j] = gamma(stream, value[table, j])
                total += weights[end + j]
            for j in range(heavy):
                weights[end + j] /= total
            rest /= total
            end += heavy
        plain = abs(thin - 1.0) < 1e-15  # Beta(1, 1) is uniform, and needs no exponential.
        while rest > 0.0:
            if end == len(weights):
                raise MemoryError("a sampled MDP has more entries than there is room for")
            slot = heavy + integer(stream, choices)
            if not even and uniform(stream) >= value[table, slot]:
                columns[end] = alias[table, slot]
            else:
                columns[end] = order[table, slot] if heavy else slot
            left = rest * (uniform(stream) if plain else math.exp(-exponential(stream) / thin))
            if left <= cut:
                left = 0.0
            weights[end] = rest - left
            rest = left
            end += 1
        start[pair + 1] = end
