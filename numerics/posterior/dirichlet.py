"""Draw an MDP from a posterior, at a cost that follows the data and not the number of states.

A Dirichlet row is a set of independent Gamma(alpha_j) variables over their sum, and a gamma variable is the
sum of two whose shapes add up to its own. So each heavy part of an alpha, such as a count, gets its own
variable. The thin parts, such as a flat prior, share one, which a stick divides among them.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior.rows import Pairs, Rows, States, as_rows
from derivata.numerics.posterior.sticks import ANYWHERE, FINEST_CUT, NO_TARGETS, Targets
from derivata.numerics.posterior.tables import Tables
from derivata.numerics.posterior.variates import draw_gammas, draw_normals
from derivata.numerics.streams import Stream, log_gamma
from derivata.numerics.validation import Floats
from derivata.numerics.workers import Flag

HEAVY = 0.1  # From this alpha up, one gamma variate costs less than its share of the pieces.


class Law(NamedTuple):
    """A posterior laid out for kernels, with flat arrays over pairs."""

    heavy: Rows  # Its weights are the shapes of the gamma variables.
    mass: Floats  # The sum of a row's thin alphas.
    exponent: Floats  # As in `Sticks`, and so are the targets.
    targets: Targets
    reward_mean: Floats
    reward_sd: Floats
    beta: Floats  # Shape (2, pairs) for Beta rewards, and otherwise (2, 0).
    finest_cut: float


def lay_out(tables: Tables, finest_cut: float = FINEST_CUT) -> Law:
    """The arrays from which `draw_rewards` and `draw_rows` sample."""
    floor, heavy, states = tables.floor.ravel(), tables.excess, tables.states
    full = floor >= HEAVY
    if full.any():
        heavy = heavy + sparse.csr_array((floor * full)[:, None]) @ sparse.csr_array(np.ones((1, states)))
    mass, targets = np.where(full, 0, floor * states), NO_TARGETS
    if (heavy.data < HEAVY).any():
        heavy, thin = heavy.copy(), heavy.copy()
        thin.data[thin.data >= HEAVY] = heavy.data[heavy.data < HEAVY] = 0
        heavy.eliminate_zeros()
        thin.eliminate_zeros()
        targets, mass = _targets(thin, mass), mass + thin.sum(axis=1)
    whole = (np.abs(mass - 1) <= 1e-15) | (mass == 0)
    return Law(
        heavy=as_rows(heavy),
        mass=mass,
        exponent=np.empty(0) if whole.all() else 1 / np.maximum(mass, 1e-300),
        targets=targets,
        reward_mean=np.where(tables.available, tables.reward_mean, -np.inf).ravel(),
        reward_sd=np.sqrt(tables.reward_var).ravel(),
        beta=np.empty((2, 0)) if tables.beta is None else tables.beta.reshape(2, -1).copy(),
        finest_cut=finest_cut,
    )


def _targets(thin: sparse.csr_array, even: Floats) -> Targets:
    """A slot for each thin entry, and one for the part of the row that is spread evenly."""
    ends = thin.indptr[1:]
    state = np.insert(thin.indices.astype(np.uint32), ends, ANYWHERE)
    start = thin.indptr + np.arange(len(ends) + 1, dtype=np.int64)
    targets = Targets(start, np.insert(thin.data, ends, even), state, state.copy())
    _build_aliases(*targets)
    return targets


@kernel
def _build_aliases(start: Pairs, chance: Floats, state: States, alias: States) -> None:
    """Turn weights into Walker's tables in place: each light slot is topped up from a full one."""
    for pair in range(len(start) - 1):
        first, last = start[pair], start[pair + 1]
        total = 0.0
        for slot in range(first, last):
            total += chance[slot]
        for slot in range(first, last):
            chance[slot] = chance[slot] / total * (last - first) if total > 0.0 else 1.0
            alias[slot] = state[first]  # Where rounding leaves no donor, a possible move still.
        donor = first
        for scanned in range(first, last):
            slot = scanned
            while chance[slot] < 1.0:
                while donor < last and chance[donor] < 1.0:
                    donor += 1
                if donor == last:
                    break
                alias[slot] = state[donor]
                chance[donor] -= 1.0 - chance[slot]
                if donor > scanned:
                    break
                slot = donor  # The scan has passed the donor, which may now be light itself.


@kernel(_nrt=False)
def draw_rewards(law: Law, stream: Stream, rewards: Floats) -> None:
    """Fill in the rewards, the first thing that a sample draws from its stream."""
    draw_normals(stream, rewards)
    for pair in range(len(rewards)):
        rewards[pair] = law.reward_mean[pair] + law.reward_sd[pair] * rewards[pair]
    for pair in range(law.beta.shape[1]):
        if law.reward_sd[pair] > 0.0:
            odds = log_gamma(stream, law.beta[0, pair]) - log_gamma(stream, law.beta[1, pair])
            rewards[pair] = 1.0 / (1.0 + math.exp(-odds))


@kernel(_nrt=False)
def draw_rows(law: Law, stream: Stream, weights: Floats, lengths: Floats, stop: Flag) -> None:
    """Fill in the weights of the heavy entries, and the share of each row that is left for its stick."""
    start = law.heavy.start
    if not len(weights):
        lengths[:] = 1.0
        return
    draw_gammas(stream, law.heavy.weights, weights, stop)
    draw_gammas(stream, law.mass, lengths, stop)
    for pair in range(len(lengths)):
        first, last = np.uint64(start[pair]), np.uint64(start[pair + 1])
        total = lengths[pair]
        for k in range(first, last):
            total += weights[k]
        scale = 1.0 / total
        for k in range(first, last):
            weights[k] *= scale
        lengths[pair] = lengths[pair] * scale if first < last else 1.0
