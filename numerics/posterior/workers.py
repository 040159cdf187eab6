"""Run kernels on threads while the caller's thread stays free to hear Ctrl-C."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from derivata.numerics.posterior.rows import Flag

Task = TypeVar("Task")
Result = TypeVar("Result")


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
