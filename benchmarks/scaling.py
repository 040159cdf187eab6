"""How sampling scales with threads, states and samples."""

import resource
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from benchmarks.harness import Entrant, Row, cost_ratio, race, speedup
from derivata.numerics.posterior.ensemble import q_moments, sample_q
from derivata.numerics.posterior.model import Posterior

ACTIONS, DISCOUNT = 20, 0.9


def _peak_here(states: int, samples: int, threads: int) -> float:
    q_moments(Posterior.symmetric(states, ACTIONS, DISCOUNT), samples, threads=threads)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def peak_bytes(states: int, samples: int, threads: int) -> float:
    """The peak resident memory of a whole new process that runs `q_moments`."""
    # A process started directly from this one would inherit its peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_peak_here, states, samples, threads).result()


def sampling(name: str, states: int, samples: int, threads: int = 1) -> Entrant:
    """A call of `sample_q`, timed for one MDP."""
    posterior = Posterior.symmetric(states, ACTIONS, DISCOUNT)
    return Entrant(name, partial(sample_q, posterior, samples, threads=threads), samples)


def rows() -> Iterator[Row]:
    """The peer of each row is the same code on a smaller job or fewer threads."""
    timings = race(sampling("two threads", 500, 600, threads=2), sampling("one thread", 500, 600), wall=True)
    yield speedup("two threads, N = 500", *timings, at_least=1.7)

    large, small = race(sampling("N = 100,000", 100_000, 2), sampling("N = 10,000", 10_000, 2), rounds=3)
    ratio = large.seconds / small.seconds
    yield cost_ratio("time at ten times the states", large, small, ratio, at_most=20)

    q_moments(Posterior.symmetric(2, 2, DISCOUNT), 2)  # Keeps the compiler's memory out of the peaks.
    one, two = (peak_bytes(100_000, 4, threads) / 1e9 for threads in (1, 2))
    sides = f"two threads {two:.2f} GB", f"one thread {one:.2f} GB"
    yield Row("peak memory, N = 100,000", *sides, f"{max(one, two):.2f} GB", "< 2 GB", max(one, two) < 2)

    many, few = (peak_bytes(50, samples, 2) / 1e6 for samples in (50_000, 500))
    sides = f"50,000 samples {many:.0f} MB", f"500 samples {few:.0f} MB"
    yield cost_ratio("peak memory of moments, N = 50", *sides, many / few, at_most=1.1)
