"""What a worker process does. It answers each request twice: as the job begins, and with its outcome."""

import faulthandler
import gc
import importlib
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

BEGUN = b""
OUT_OF_MEMORY = "stopped at the memory limit"
_PICKLING = "derivata.verify.run.pickling"
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # SymPy makes many objects and few cycles.
_GRACE = 10  # Seconds past its limit after which a job ends its own process, should the caller be gone.
_LONGEST = 1e6  # The most seconds that a timer takes on every platform.


@dataclass(frozen=True)
class Stopped:
    """Stands in for the outcome of a job that did not finish."""

    reason: str
    began: bool = True  # False if the job could not even be carried to a worker.


@dataclass(frozen=True)
class Request:
    """A pickled job, with the surroundings of its caller, which may have changed since the worker began."""

    job: bytes
    seconds: float
    folder: str = field(default_factory=os.getcwd)
    path: list[str] = field(default_factory=lambda: list(sys.path))
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))

    def adopt_surroundings(self) -> None:
        os.chdir(self.folder)
        sys.path[:] = self.path
        for name in os.environ.keys() - self.environment.keys():
            if not name.endswith("_THREADS"):
                del os.environ[name]
        os.environ.update(self.environment)


def serve(connection: Any, modules: Sequence[str]) -> None:
    """Run jobs until the connection closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller, who stops the workers.
    multiprocessing.current_process().daemon = False  # A simulator may start processes of its own.
    # FLINT and GMP print a line as they abort on a failed allocation; the verdict says it better.
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(connection, requests), daemon=True).start()
    with without_collection():
        dumps = importlib.import_module(_PICKLING).dumps
        for module in modules:
            with suppress(Exception):  # The job that needs the module will report it.
                importlib.import_module(module)
    for done in count():
        request = requests.get()
        try:
            request.adopt_surroundings()
            with without_collection() if not done else nullcontext():  # The first job brings imports.
                job = pickle.loads(request.job)
        except Exception as error:
            connection.send_bytes(dumps(Stopped(raised(error), began=False)))
            continue
        connection.send_bytes(BEGUN)
        # Unlike a Python thread, this timer needs no turn of the interpreter.
        faulthandler.dump_traceback_later(min(request.seconds + _GRACE, _LONGEST), file=silence, exit=True)
        try:
            answer = dumps(job())
        except MemoryError:
            answer = dumps(Stopped(OUT_OF_MEMORY))
        except BaseException as error:
            answer = dumps(Stopped(raised(error)))
        faulthandler.cancel_dump_traceback_later()
        connection.send_bytes(answer)


def raised(error: BaseException) -> str:
    return f"raised {type(error).__name__}: {error}"


@contextmanager
def without_collection() -> Iterator[None]:
    """For imports, which make many objects and no garbage. Later collections pass over those too."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _listen(connection: Any, requests: queue.SimpleQueue[Request]) -> None:
    try:
        while True:
            requests.put(connection.recv())
    finally:
        os._exit(0)  # The caller has gone, even if it was killed in the middle of a job.
