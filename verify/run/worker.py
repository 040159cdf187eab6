"""One worker process, and the pool of idle ones that spares each call a new interpreter.

A worker is a new interpreter on every platform. loky starts it without running the caller's main module
again, so a script needs no `__main__` guard. This module imports no SymPy, so that the command line can
start a worker first and load its own modules meanwhile.
"""

import atexit
import multiprocessing
import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil
from loky.backend.process import LokyProcess

from derivata.verify.run.serving import serve

_ENVIRONMENT = {
    # How much work SymPy does depends on the order of its sets, and so a verdict would.
    "PYTHONHASHSEED": "0",
    # A file such as random.py in the user's folder must not be run in the place of a library.
    "PYTHONSAFEPATH": "1",
    # Threads inside BLAS would compete with the other workers, and its rounding would depend on them.
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # glibc would hand a chunk's arrays back to the system, and fault their pages in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}

_lock = threading.Lock()
_idle: defaultdict[str, list["Worker"]] = defaultdict(list)
_alive: set["Worker"] = set()


class Worker:
    """A process that runs the jobs sent on `connection`, one at a time, after importing `modules`."""

    def __init__(self, modules: Sequence[str] = ()) -> None:
        with _lock, _allowed_to_start():
            self.connection, far_end = multiprocessing.Pipe()
            self._process = LokyProcess(target=serve, args=(far_end, modules), daemon=True)
            self._process.start()
            far_end.close()
            _alive.add(self)
        self._handle = psutil.Process(self._process.pid)
        self.first_size: int | None = None  # When its first job began.

    def size(self) -> int:
        """The bytes of memory that it holds."""
        try:
            return self._handle.memory_info().rss
        except psutil.NoSuchProcess:
            return 0

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def stop(self) -> int | None:
        """Kill it, with any process that a job started. Returns its exit status."""
        with suppress(psutil.NoSuchProcess):
            for process in [self._handle, *self._handle.children(recursive=True)]:
                process.kill()
        self._process.join()
        self.connection.close()
        _alive.discard(self)
        return self._process.exitcode


def take(purpose: str) -> Worker:
    """An idle worker that has served the same purpose, or else a new one."""
    while True:
        with _lock:
            worker = _idle[purpose].pop(0) if _idle[purpose] else None
        if worker is None:
            return Worker()
        if worker.is_alive():
            return worker
        worker.stop()


def give_back(purpose: str, worker: Worker) -> None:
    """Keep a worker for later jobs. It ends when this process does."""
    with _lock:
        _idle[purpose].append(worker)


def start_early(modules: Sequence[str], purpose: str = "judge") -> None:
    """Have a worker import `modules` while this process gets its jobs ready."""
    give_back(purpose, Worker(modules))


@contextmanager
def _allowed_to_start() -> Iterator[None]:
    """Set the environment for a worker and for loky's own helpers, even inside a `multiprocessing.Pool`.

    A pool's processes are daemons, which may have no children lest these be orphaned. A worker ends as
    soon as its connection closes, so it never is.
    """
    caller = multiprocessing.current_process()
    was_daemon, before = caller.daemon, {name: os.environ.get(name) for name in _ENVIRONMENT}
    caller.daemon = False
    os.environ.update(_ENVIRONMENT)
    try:
        yield
    finally:
        caller.daemon = was_daemon
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _close_connections() -> None:
    """At exit, and in a forked copy, which must not use the workers or keep them alive."""
    global _lock
    _lock = threading.Lock()
    for worker in _alive:
        worker.connection.close()
    _alive.clear()
    _idle.clear()


atexit.register(_close_connections)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_connections)
