"""Run jobs in worker processes, so that one which hangs, dies or fills memory takes no other with it."""

import pickle
import threading
import time
from bisect import insort
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from multiprocessing.connection import wait
from typing import Any, TypeVar

from derivata.verify.run.pickling import dumps
from derivata.verify.run.serving import BEGUN, OUT_OF_MEMORY, Request, Stopped, raised
from derivata.verify.run.worker import Worker, give_back, take

__all__ = ["Stopped", "run_jobs", "run_on_thread"]

Outcome = TypeVar("Outcome")

_WATCH_INTERVAL = 0.02  # Seconds, in which a process can fill some 50 MB.
_LOADING_SECONDS = 300  # For a worker to start and to import what a job needs.
_LEFT_OVER_SHARE = 0.25  # Of the memory limit: a worker that has grown by more is replaced.


def run_jobs(
    jobs: Sequence[Callable[[], Outcome]],
    *,
    workers: int,
    seconds: float,
    memory: int | None = None,
    on_done: Callable[[int], None] = lambda index: None,
    purpose: str = "judge",
) -> list[Outcome | Stopped]:
    """Each job's outcome, in order. Once it is loaded, a job gets `seconds`, and `memory` more bytes.

    Jobs and outcomes may be closures and hold unevaluated SymPy expressions. Workers stay for later calls
    with the same `purpose`, and see nothing of this process but what the job holds. A worker takes
    consecutive jobs where it can, since neighbours tend to need the same imports, kernels and values.
    """
    waiting = list(range(len(jobs)))
    finished: list[int] = []  # The last jobs of the workers that are now idle, in the order of `take`.
    running: dict[int, _Run] = {}
    outcomes: dict[int, Any] = {}
    try:
        while waiting or running:
            while waiting and len(running) < max(workers, 1):
                index = _next_job(waiting, finished.pop(0) + 1 if finished else 0)
                waiting.remove(index)
                try:
                    request = Request(dumps(jobs[index]), seconds)
                except Exception as error:
                    outcomes[index] = Stopped(raised(error), began=False)
                    on_done(index)
                else:
                    running[index] = _Run(purpose, request, memory)
            ready = wait([run.worker.connection for run in running.values()], _WATCH_INTERVAL)
            freed = 0
            for index, run in list(running.items()):
                if run.receive() if run.worker.connection in ready else run.enforce_limits():
                    outcomes[index] = running.pop(index).outcome
                    on_done(index)
                    finished.append(index)
                    freed += run.worker.is_alive()
            # A last job does not wait for a new interpreter to load while another stands idle.
            loading = [index for index, run in running.items() if run.worker.first_size is None]
            for index in loading[: max(freed - len(waiting), 0)]:
                running.pop(index).worker.stop()
                insort(waiting, index)
    finally:
        for run in running.values():
            run.worker.stop()
    return [outcomes[index] for index in range(len(jobs))]


def _next_job(waiting: Sequence[int], wanted: int) -> int:
    """`wanted`, or else the middle of the longest run of waiting jobs, whose start another worker has."""
    if wanted in waiting:
        return wanted
    runs = groupby(enumerate(waiting), key=lambda entry: entry[1] - entry[0])
    longest = max((list(run) for _, run in runs), key=len)
    return longest[len(longest) // 2][1]


def run_on_thread(job: Callable[[], Outcome], seconds: float) -> Outcome | Stopped:
    """For a job that cannot leave this process. A thread cannot be killed, so it is only not waited for."""
    outcomes: list[Outcome | Stopped] = [_late(seconds)]

    def run() -> None:
        try:
            outcomes.append(job())
        except Exception as error:
            outcomes.append(Stopped(raised(error)))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(min(seconds, threading.TIMEOUT_MAX))
    return outcomes[-1]


def _late(seconds: float) -> Stopped:
    return Stopped(f"stopped at the time limit of {seconds:g} s")


class _Run:
    """A job in a worker. `receive` and `enforce_limits` return whether it now has an `outcome`."""

    outcome: Any

    def __init__(self, purpose: str, request: Request, memory: int | None) -> None:
        self.worker: Worker = take(purpose)
        self._purpose, self._seconds, self._memory = purpose, request.seconds, memory
        self._deadline = time.monotonic() + _LOADING_SECONDS
        self._size: int | None = None  # As the job began.
        with suppress(OSError):  # `receive` finds that the worker has died.
            self.worker.connection.send(request)

    def receive(self) -> bool:
        try:
            message = self.worker.connection.recv_bytes()
        except (EOFError, OSError):
            overdue = self._size is not None and time.monotonic() > self._deadline
            return self._stop_late() if overdue else self._stop(None)
        if message == BEGUN:
            self._deadline, self._size = time.monotonic() + self._seconds, self.worker.size()
            self.worker.first_size = self.worker.first_size or self._size
            return False
        try:
            self.outcome = pickle.loads(message)
        except Exception as error:
            self.outcome = Stopped(raised(error))
        grown = self.worker.size() - self.worker.first_size if self.worker.first_size else 0
        if self._memory is not None and grown > _LEFT_OVER_SHARE * self._memory:
            self.worker.stop()
        else:
            give_back(self._purpose, self.worker)
        return True

    def enforce_limits(self) -> bool:
        if time.monotonic() > self._deadline:
            return self._stop_late()
        if self._memory is None or self._size is None:
            return False
        return self.worker.size() - self._size > self._memory and self._stop(OUT_OF_MEMORY)

    def _stop_late(self) -> bool:
        if self._size is None:
            return self._stop(f"its process was not ready after {_LOADING_SECONDS} s")
        return self._stop(_late(self._seconds).reason)

    def _stop(self, reason: str | None) -> bool:
        status = self.worker.stop()
        self.outcome = Stopped(reason or f"its process died with status {status}", self._size is not None)
        return True
