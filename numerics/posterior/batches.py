"""Sample and solve consecutive MDPs of an ensemble, a batch at a time."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cached_property

import numpy as np
import psutil
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior import bellman
from derivata.numerics.posterior.dirichlet import FINEST_CUT, Law, capacity, draw_rewards, draw_rows, lay_out
from derivata.numerics.posterior.model import Posterior, check_policy, check_posterior
from derivata.numerics.posterior.refinement import ToleranceError, refine
from derivata.numerics.posterior.rows import Rows, as_matrix, empty_rows
from derivata.numerics.posterior.spans import limits
from derivata.numerics.streams import open_stream
from derivata.numerics.validation import (
    Floats,
    check_count,
    check_memory,
    check_positive,
    check_seed,
    check_threads,
)
from derivata.numerics.workers import Flag, run_in_order

_ENTRIES_PER_BATCH = 4_000_000  # Some milliseconds of work, beside which handing it out is free.
_VALUES_PER_BATCH = 250_000
_DEFAULT_ROOM = 3 * 10**9  # Bytes set aside for MDPs when `threads` is None. About half is ever touched.


@kernel
def _draw(
    law: Law,
    seed: np.uint64,
    index: np.uint64,
    discount: float,
    policy: Floats,
    tol: float,
    rewards: Floats,
    rows: Rows,
    stop: Flag,
) -> float:
    """Draw an MDP with its rows cut as early as a quarter of `tol` allows, and return the cut.

    A cut moves Q by at most cut span(V) / (1 - gamma), and span(V) <= span(max_a R) / (1 - gamma).
    """
    stream = open_stream(seed, index)
    draw_rewards(law, stream, rewards)
    best = np.empty(law.order.shape[1])
    bellman.state_values(rewards, policy, best)
    low, high = limits(best)
    cut = max(FINEST_CUT, min(0.25 * tol * (1.0 - discount) ** 2 / max(high - low, 1e-300), 2.0**-10))
    if not draw_rows(law, stream, cut, rows, stop) and not stop[0]:
        raise MemoryError("a sampled MDP has more entries than there is room for")
    return cut


@kernel
def _solve_batch(
    law: Law,
    seed: np.uint64,
    first: int,
    discount: float,
    policy: Floats,
    tol: float,
    rows: Rows,
    out: Floats,
    stop: Flag,
) -> Floats:
    rewards, bounds = np.empty(len(rows.start) - 1), np.empty(len(out))
    for i in range(len(out)):
        cut = _draw(law, seed, np.uint64(first + i), discount, policy, tol, rewards, rows, stop)
        if stop[0]:
            break
        bounds[i] = bellman.solve(rows, cut, rewards, discount, policy, tol, out[i, 0], stop)
    return bounds


@kernel
def _iterate_batch(
    law: Law,
    seed: np.uint64,
    first: int,
    discount: float,
    policy: Floats,
    tol: float,
    rows: Rows,
    out: Floats,
    stop: Flag,
    steps: int,
) -> Floats:
    rewards, bounds = np.empty(len(rows.start) - 1), np.empty(len(out))
    for i in range(len(out)):
        cut = _draw(law, seed, np.uint64(first + i), discount, policy, tol, rewards, rows, stop)
        if stop[0]:
            break
        bounds[i] = bellman.iterate(rows, cut, rewards, discount, policy, steps, out[i], stop)
    return bounds


class Ensemble:
    """The MDPs of one posterior and seed, and what is asked of each. Checks its arguments."""

    def __init__(
        self,
        posterior: Posterior,
        seed: int,
        tol: float = 1e-8,
        horizon: int | None = None,
        policy: ArrayLike | None = None,
        every_iterate: bool = False,
    ):
        self.posterior = check_posterior(posterior)
        self.seed = check_seed(seed)
        self.tol = check_positive("tol", tol)
        self.horizon = None if horizon is None else check_count("horizon", horizon, 0, 2**62)
        states, actions = posterior.states, posterior.actions
        self.shape = ((self.horizon or 0) + 1 if every_iterate else 1, states, actions)
        self.entries = capacity(posterior)
        self.policy = bellman.OPTIMAL if policy is None else check_policy(policy, states, actions).ravel()
        self.pairs = states * actions
        packed = max(2 * states, int(np.count_nonzero(self.policy))) / self.pairs  # Rows the solver copies.
        self.bytes_per_thread = math.ceil(12 * self.entries * (1 + packed)) + 64 * self.pairs
        check_memory("posterior (states, actions and concentration)", self.bytes_per_thread)

    @cached_property
    def law(self) -> Law:
        """Built on first use, when every argument has been checked."""
        return lay_out(self.posterior)

    def mdp(self, index: int, stop: Flag) -> tuple[sparse.csr_array, Floats]:
        """The transitions and rewards of one sample."""
        check_memory("posterior (states, actions and concentration)", 2 * self.bytes_per_thread)
        rewards, rows = np.empty(self.shape[1:]), empty_rows(self.pairs, self.entries)
        _draw(self.law, self.seed, np.uint64(index), 0.0, bellman.OPTIMAL, 0.0, rewards.ravel(), rows, stop)
        if stop[0]:  # The rows are unfinished, and nobody is waiting for them.
            raise CancelledError
        return as_matrix(rows, self.posterior.states), rewards

    def threads(self, wanted: int | None, taken: int = 0) -> int:
        """As many as wanted, if half the free memory less `taken` bytes holds an MDP for each."""
        room = (psutil.virtual_memory().available - taken) // 2
        if wanted is None:
            room = min(room, _DEFAULT_ROOM)
        return max(1, min(check_threads(wanted), room // self.bytes_per_thread))

    def run(
        self,
        samples: int,
        threads: int | None,
        out: Floats | None = None,
        take: Callable[[Floats], object] = len,
    ) -> None:
        """Solve the first `samples`, into `out` if there is one, and hand `take` each batch in order."""
        threads = min(self.threads(threads, 0 if out is None else out.nbytes), samples)
        size = min(_ENTRIES_PER_BATCH // self.entries, _VALUES_PER_BATCH // math.prod(self.shape))
        size = max(1, min(size, samples // (4 * threads) if threads > 1 else samples))
        own = threading.local()

        def work(first: int, stop: Flag) -> Floats:
            if not hasattr(own, "rows"):
                own.rows = empty_rows(self.pairs, self.entries)
            count = min(size, samples - first)
            batch = np.empty((count, *self.shape)) if out is None else out[first : first + count]
            self._fill(first, own.rows, batch, stop)
            return batch

        # An empty batch compiles the kernels here, where Ctrl-C can interrupt the compiler.
        self._fill(0, empty_rows(0, 0), np.empty((0, *self.shape)), np.zeros(1, np.bool_))
        run_in_order(work, range(0, samples, size), threads, take)

    def _fill(self, first: int, rows: Rows, out: Floats, stop: Flag) -> None:
        discount = self.posterior.discount
        arguments = (self.law, self.seed, first, discount, self.policy, self.tol, rows, out, stop)
        bounds = (
            _solve_batch(*arguments) if self.horizon is None else _iterate_batch(*arguments, self.horizon)
        )
        for i in np.flatnonzero(~(bounds <= self.tol)).tolist():
            if stop[0]:
                return
            if self.horizon is not None:
                raise ToleranceError(self.tol, bounds[i])
            out[i, 0] = refine(*self.mdp(first + i, stop), discount, self.policy, self.tol, stop)
