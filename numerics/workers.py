"""Run kernels on threads while the caller's thread stays free to hear Ctrl-C."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.validation import check_threads

Flag = NDArray[np.bool_]  # One entry, which another thread sets to make a kernel give up at once.
Task = TypeVar("Task")
Result = TypeVar("Result")


def hears_interrupts() -> bool:
    """Whether Ctrl-C reaches the calling thread, which must then stay out of long kernels."""
    return threading.current_thread() is threading.main_thread()


def run_in_order(
    work: Callable[[Task, Flag], Result],
    tasks: Iterable[Task],
    threads: int,
    take: Callable[[Result], object],
) -> None:
    """Call `take(work(task, stop))` for each task in order, with at most two tasks a thread under way.

    On any exception `stop` is set, and the threads leave their kernels.
    """
    stop = np.zeros(1, np.bool_)
    if threads == 1 and not hears_interrupts():  # Starting a thread costs as much as several small MDPs.
        for task in tasks:
            take(work(task, stop))
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for task in tasks:
            pending.append(pool.submit(work, task, stop))
            if len(pending) == 2 * threads:
                take(pending.popleft().result())
        while pending:
            take(pending.popleft().result())
        pool.shutdown()
    finally:
        stop[0] = True
        pool.shutdown(wait=False, cancel_futures=True)


def spread(work: Callable[[range], Iterable[object]], jobs: int, threads: int | None) -> None:
    """Share jobs 0, ..., jobs - 1 among threads. `work(share)` yields between its short kernel calls."""
    count = min(check_threads(threads), jobs)

    def run(first: int, stop: Flag) -> None:
        for _ in work(range(first, jobs, count)):
            if stop[0]:
                return

    run_in_order(run, range(count), count, lambda _: None)
