"""Spread work over threads so that Ctrl-C stops it promptly."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from derivata.numerics.validation import check_threads


def spread(work: Callable[[range], Iterable[object]], jobs: int, threads: int | None) -> None:
    """Share jobs 0, ..., jobs - 1 among threads. `work(share)` yields between its short kernel calls."""
    count = min(check_threads(threads), jobs)
    stop = Event()

    def run(first: int) -> None:
        for _ in work(range(first, jobs, count)):
            if stop.is_set():
                return

    if count == 1:
        run(0)
        return
    with ThreadPoolExecutor(count) as pool:
        try:
            list(pool.map(run, range(count)))
        finally:
            stop.set()
