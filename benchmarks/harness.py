"""What a benchmark module is made of.

Every other module in this folder, but for `coverage`, is found by its name and defines `rows()`:

    def rows():
        ours, peer = race(Entrant("derivata", run_ours, units=1000), Entrant("NumPy", run_peer, units=10))
        yield speedup("the work, in a few words", ours, peer, at_least=4)

A module should also check that both sides compute the same thing, and raise if they do not.
"""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

ROUNDS = 5
BASELINE = os.environ.get("BENCH_BASELINE")  # The Python of another checkout, to be timed as a peer.
# CPU time is steadier on a busy machine, but means nothing for the rows that compare threads.
_CLOCK = time.process_time if os.environ.get("BENCH_CLOCK") == "cpu" else time.perf_counter


@dataclass(frozen=True)
class Entrant:
    """A call to time, which does `units` of work (samples, flips). Aim for 0.1 to 1 s a call."""

    name: str
    run: Callable[[], object]
    units: float = 1


@dataclass(frozen=True)
class Timing:
    """Median seconds for a unit of work, and how much longer the first call took: compile time."""

    name: str
    seconds: float
    compile_seconds: float

    def __str__(self) -> str:
        return f"{self.name} {duration(self.seconds)}"


@dataclass(frozen=True)
class Row:
    """One line of the table. `holds` is None where there is no target."""

    work: str
    ours: str
    peer: str
    result: str
    target: str
    holds: bool | None
    compile_seconds: float = 0.0


def duration(seconds: float) -> str:
    """Three digits and a unit."""
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def race(*entrants: Entrant, rounds: int = ROUNDS, wall: bool = False) -> list[Timing]:
    """Call each once to compile, then all in turn `rounds` times, so that a change of load hits all alike."""
    clock = time.perf_counter if wall else _CLOCK

    def once(entrant: Entrant) -> float:
        start = clock()
        entrant.run()
        return clock() - start

    firsts = [once(entrant) for entrant in entrants]
    laps = [[once(entrant) for entrant in entrants] for _ in range(rounds)]
    medians = [statistics.median(own) for own in zip(*laps, strict=True)]
    return [
        Timing(entrant.name, median / entrant.units, max(0.0, first - median))
        for entrant, first, median in zip(entrants, firsts, medians, strict=True)
    ]


def speedup(work: str, ours: Timing, *peers: Timing, at_least: float | None = None) -> Row:
    """How many times as fast `ours` is as the fastest of `peers`."""
    peer = min(peers, key=lambda timing: timing.seconds)
    ratio = peer.seconds / ours.seconds
    target, holds = ("", None) if at_least is None else (f">= {at_least:g}x", ratio >= at_least)
    return Row(work, str(ours), str(peer), f"{ratio:,.2f}x", target, holds, ours.compile_seconds)


def cost_ratio(work: str, ours: object, peer: object, ratio: float, at_most: float | None = None) -> Row:
    """How many times as much time or memory `ours` takes as `peer`."""
    target, holds = ("", None) if at_most is None else (f"<= {at_most:g}x", ratio <= at_most)
    return Row(work, str(ours), str(peer), f"{ratio:.2f}x", target, holds)
