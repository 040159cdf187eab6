"""Run jobs in worker processes, so that one which hangs or dies takes no other with it."""

import gc
import multiprocessing
import os
import resource
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from typing import Any, TypeVar

import psutil
from pebble import ProcessExpired, ProcessPool

Outcome = TypeVar("Outcome")

_jobs: Sequence[Callable[[], Any]] = ()


@dataclass(frozen=True)
class Stopped:
    """Stands in for the outcome of a job that did not finish."""

    reason: str


def run_jobs(
    jobs: Sequence[Callable[[], Outcome]],
    *,
    workers: int,
    seconds: float,
    memory: int | None = None,
    on_done: Callable[[int], None] = lambda index: None,
) -> list[Outcome | Stopped]:
    """Each job's outcome, in order. A job gets `seconds`, and its worker `memory` more bytes.

    Workers are forked, so jobs may be closures and hold unevaluated SymPy expressions, which pickling
    would evaluate. Only outcomes are pickled.
    """
    pool = ProcessPool(
        max_workers=max(1, min(workers, len(jobs))),
        initializer=_adopt,
        initargs=[jobs, memory],
        context=multiprocessing.get_context("fork"),
    )
    try:
        futures: dict[Future, int] = {
            pool.schedule(_run, [index], timeout=seconds): index for index in range(len(jobs))
        }
        for future in as_completed(futures):
            on_done(futures[future])
        return [_outcome(future, seconds) for future in futures]
    finally:
        pool.stop()
        pool.join()


def _adopt(jobs: Sequence[Callable[[], Any]], memory: int | None) -> None:
    global _jobs
    _jobs = jobs
    gc.freeze()  # Collecting what was inherited would copy its pages, and pause a timed search.
    # A Python-level handler would wait for compiled code to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if memory is not None:
        # FLINT and GMP print a line as they abort on a failed allocation; the verdict says it better.
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        limit = psutil.Process().memory_info().vms + memory
        resource.setrlimit(resource.RLIMIT_AS, (limit if hard < 0 else min(limit, hard), hard))


def _run(index: int) -> Any:
    return _jobs[index]()


def _outcome(future: Future, seconds: float) -> Any:
    try:
        return future.result()
    except TimeoutError:
        return Stopped(f"stopped at the time limit of {seconds:g} s")
    except MemoryError:
        return Stopped("stopped at the memory limit")
    except ProcessExpired as error:
        return Stopped(f"its process died with status {error.exitcode}, as when memory runs out")
    except Exception as error:
        return Stopped(f"raised {type(error).__name__}: {error}")
