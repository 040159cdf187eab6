"""Sample and solve consecutive MDPs of an ensemble, a batch at a time."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cached_property
from typing import NamedTuple

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from derivata.numerics.compiled import kernel
from derivata.numerics.posterior import bellman
from derivata.numerics.posterior.arguments import check_tolerance
from derivata.numerics.posterior.chains import Chain, as_matrix, empty_chain, pack
from derivata.numerics.posterior.dirichlet import HEAVY, Law, draw_rewards, draw_rows, lay_out
from derivata.numerics.posterior.model import Posterior, check_posterior, policy_table, reported
from derivata.numerics.posterior.policy import MDP
from derivata.numerics.posterior.refinement import ToleranceError, refine
from derivata.numerics.posterior.rows import Rows
from derivata.numerics.posterior.spans import limits
from derivata.numerics.posterior.sticks import FINEST_CUT, Sticks
from derivata.numerics.streams import bits, open_stream
from derivata.numerics.validation import (
    Floats,
    Seed,
    check_count,
    check_memory,
    check_seed,
    check_threads,
)
from derivata.numerics.workers import Flag, hears_interrupts, run_in_order

Indices = NDArray[np.int64]

_ENTRIES_PER_BATCH = 4_000_000  # Some milliseconds of work, beside which handing it out is free.
_VALUES_PER_BATCH = 250_000
_DEFAULT_MEMORY = 3 * 10**9  # Bytes set aside for MDPs when `threads` is None. About half is ever touched.
_SIZE_ARGUMENTS = "posterior (states, actions and concentration)"


class Workspace(NamedTuple):
    """One thread's arrays, which serve one MDP after another."""

    rewards: Floats
    weights: Floats
    lengths: Floats
    chain: Chain


@kernel
def draw(
    law: Law,
    states: int,
    seed: np.uint64,
    index: np.uint64,
    discount: float,
    policy: Floats,
    tol: float,
    workspace: Workspace,
    stop: Flag,
) -> MDP:
    """An MDP whose sticks are cut as early as a quarter of `tol` allows.

    A cut moves Q by at most cut span(V) / (1 - gamma), and span(V) <= span(max_a R) / (1 - gamma).
    """
    stream, best = open_stream(seed, index), np.empty(states)
    draw_rewards(law, stream, workspace.rewards)
    bellman.state_values(workspace.rewards, policy, best)
    low, high = limits(best)
    cut = max(law.finest_cut, min(0.25 * tol * (1.0 - discount) ** 2 / max(high - low, 1e-300), 2.0**-10))
    draw_rows(law, stream, workspace.weights, workspace.lengths, stop)
    sticks = Sticks(workspace.lengths, law.exponent, law.targets, states, bits(stream), cut, law.finest_cut)
    return MDP(
        Rows(law.heavy.start, law.heavy.columns, workspace.weights), sticks, workspace.rewards, discount
    )


@kernel
def _solve_batch(
    law: Law,
    seed: np.uint64,
    indices: Indices,
    discount: float,
    plan: bellman.Plan,
    tol: float,
    workspace: Workspace,
    out: Floats,
    stop: Flag,
    horizon: int | None,
) -> Floats:
    """Returns a bound on each sample's error. Only the branch for this type of `horizon` is compiled."""
    bounds = np.empty(len(out))
    for i in range(len(out)):
        mdp = draw(
            law, out.shape[2], seed, np.uint64(indices[i]), discount, plan.policy, tol, workspace, stop
        )
        if stop[0]:
            break
        if horizon is None:
            bounds[i] = bellman.solve(mdp, plan, workspace.chain, tol, out[i, 0], stop)
        else:
            bounds[i] = bellman.iterate(mdp, plan, workspace.chain, horizon, out[i], stop)
    return bounds


class Ensemble:
    """The MDPs of one posterior and seed, and what is asked of each. Checks its arguments."""

    def __init__(
        self,
        posterior: Posterior,
        seed: Seed,
        tol: float | None = None,
        horizon: int | None = None,
        policy: ArrayLike | None = None,
        every_iterate: bool = False,
        finest_cut: float = FINEST_CUT,
    ):
        self.posterior = check_posterior(posterior)
        self.horizon = None if horizon is None else check_count("horizon", horizon, 0, 2**62)
        self.shape = ((self.horizon or 0) + 1 if every_iterate else 1, posterior.states, posterior.actions)
        self.tables = posterior.tables
        self.tol = check_tolerance(tol, self.tables.reward_size, posterior.discount)
        self.policy = bellman.OPTIMAL if policy is None else policy_table(posterior, policy).ravel()
        check_memory(_SIZE_ARGUMENTS, 40 * self.tables.states * int((self.tables.floor >= HEAVY).sum()))
        self.seed, self._finest_cut = check_seed(seed), finest_cut

    @cached_property
    def law(self) -> Law:
        """Built on first use, when every argument has been checked."""
        return lay_out(self.tables, self._finest_cut)

    @cached_property
    def plan(self) -> bellman.Plan:
        """For the work that was asked for."""
        return self._plan(every_row=self.horizon is not None)

    @cached_property
    def _whole_plan(self) -> bellman.Plan:
        return self._plan(every_row=True)

    def _plan(self, every_row: bool) -> bellman.Plan:
        listed, shape = np.diff(self.law.heavy.start), self.tables.floor.shape
        return bellman.make_plan(listed.reshape(shape), self.law.mass.reshape(shape), self.policy, every_row)

    @property
    def bytes_per_thread(self) -> int:
        """For one MDP and the solver's arrays."""
        return 12 * self.plan.entries + 8 * len(self.law.heavy.weights) + 48 * self.law.mass.size

    def workspace(self, plan: bellman.Plan) -> Workspace:
        """New arrays for one thread."""
        pairs, chain = self.law.mass.size, empty_chain(plan.mixture.pairs.shape[1], plan.entries)
        return Workspace(np.empty(pairs), np.empty_like(self.law.heavy.weights), np.empty(pairs), chain)

    def mdp(self, index: int, stop: Flag) -> tuple[sparse.csr_array, Floats]:
        """The transitions and rewards of one sample, over the states of the tables."""
        plan, states = self._whole_plan, self.tables.states
        check_memory(_SIZE_ARGUMENTS, 24 * plan.entries)
        workspace = self.workspace(plan)
        mdp = draw(self.law, states, self.seed, np.uint64(index), 0.0, bellman.OPTIMAL, 0.0, workspace, stop)
        sticks = mdp.sticks._replace(key=np.uint64(mdp.sticks.key))  # It came back as a Python int.
        pack(mdp.rows, sticks, plan.mixture, self._finest_cut, workspace.chain, stop)
        if stop[0]:  # The rows are unfinished, and nobody is waiting for them.
            raise CancelledError
        return as_matrix(workspace.chain, (len(mdp.rewards), states)), mdp.rewards.reshape(states, -1)

    def threads(self, wanted: int | None, taken: int = 0) -> int:
        """As many as wanted, if half the free memory less `taken` bytes holds an MDP for each."""
        most = check_threads(wanted)
        check_memory(_SIZE_ARGUMENTS, self.bytes_per_thread + taken)
        if most == 1:
            return 1
        budget = (psutil.virtual_memory().available - taken) // 2
        if wanted is None:
            budget = min(budget, _DEFAULT_MEMORY)
        return max(1, min(most, budget // self.bytes_per_thread))

    def run(
        self,
        samples: int,
        threads: int | None,
        out: Floats | None = None,
        take: Callable[[Floats], object] = len,
        start: int = 0,
    ) -> None:
        """Solve so many from `start` on, into `out` if there is one, and hand `take` each batch in order."""
        threads = min(self.threads(threads, 0 if out is None else out.nbytes), samples)
        entries = self.plan.entries * (1 if self.horizon is not None else self.shape[2])
        size = min(
            _ENTRIES_PER_BATCH // entries, _VALUES_PER_BATCH // (self.shape[0] * self.tables.floor.size)
        )
        size = max(1, min(size, samples // (4 * threads) if threads > 1 else samples))
        own = threading.local()

        def work(first: int, stop: Flag) -> Floats:
            if not hasattr(own, "workspace"):
                own.workspace = self.workspace(self.plan)
            count = min(size, samples - first)
            batch = np.empty((count, *self.shape)) if out is None else out[first : first + count]
            return self._fill(start + first + np.arange(count), own.workspace, batch, stop)

        if hears_interrupts():
            # An empty batch compiles the kernels here, where Ctrl-C can interrupt the compiler.
            nothing = Workspace(np.empty(0), np.empty(0), np.empty(0), empty_chain(0, 0))
            self._fill(np.arange(0), nothing, np.empty((0, *self.shape)), np.zeros(1, np.bool_))
        run_in_order(work, range(0, samples, size), threads, take)

    def solve(self, indices: Indices) -> Floats:
        """These samples only, on the caller's thread."""
        out = np.empty((len(indices), *self.shape))
        return self._fill(indices, self.workspace(self.plan), out, np.zeros(1, np.bool_))

    def _fill(self, indices: Indices, workspace: Workspace, out: Floats, stop: Flag) -> Floats:
        discount, inner = self.posterior.discount, (*out.shape[:2], *self.tables.floor.shape)
        table = out if inner == out.shape else np.empty(inner)
        bounds = _solve_batch(
            self.law, self.seed, indices, discount, self.plan, self.tol, workspace, table, stop, self.horizon
        )
        for i in np.flatnonzero(~(bounds <= self.tol)).tolist():
            if stop[0]:
                break
            if self.horizon is not None:
                raise ToleranceError(self.tol, bounds[i])
            table[i, 0] = refine(*self.mdp(indices[i], stop), discount, self.policy, self.tol, stop)
        result = reported(self.posterior, table)
        if table is not out:
            out[:] = result
        return out
