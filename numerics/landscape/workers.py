"""Spread work over threads so that Ctrl-C stops it promptly."""

from collections.abc import Callable, Iterable

import numpy as np

from derivata.numerics.posterior.workers import run_in_order
from derivata.numerics.validation import check_threads


def spread(work: Callable[[range], Iterable[object]], jobs: int, threads: int | None) -> None:
    """Share jobs 0, ..., jobs - 1 among threads. `work(share)` yields between its short kernel calls."""
    count = min(check_threads(threads), jobs)

    def run(first: int, stop: np.ndarray) -> None:
        for _ in work(range(first, jobs, count)):
            if stop[0]:
                return

    run_in_order(run, range(count), count, lambda _: None)
