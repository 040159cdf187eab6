"""Run the chunks of a simulation, on threads or on a cluster."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from derivata.numerics.chunks.store import code_version, open_shelf


def run_chunks(
    chunk: Callable[..., Any],
    chunks: int,
    seed: int,
    parameters: Mapping[str, Any],
    threads: int,
    scheduler: str | None,
    store: Path | None,
) -> np.ndarray:
    """The work of `Engine.run`."""
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        name = repr((chunk.__module__, chunk.__qualname__, sorted(parameters.items())))
    entropy = [seed, int.from_bytes(hashlib.sha256(name.encode()).digest())]
    seeds = np.random.SeedSequence(entropy).generate_state(chunks, np.uint64) >> np.uint64(1)
    tasks = {index: partial(chunk, int(own), **parameters) for index, own in enumerate(seeds)}
    if store is None:
        rows = dict(_compute(tasks, threads, scheduler))
    else:
        with open_shelf(store, f"{code_version(chunk)} {seed} {name}") as shelf:
            rows = shelf.load()
            missing = {index: task for index, task in tasks.items() if index not in rows}
            for index, row in _compute(missing, threads, scheduler):
                shelf.save(index, row)
                rows[index] = row
    return np.array([rows[index] for index in tasks])


def _compute(tasks: Mapping[int, partial], threads: int, scheduler: str | None) -> Iterator[tuple[int, Any]]:
    if scheduler is not None:
        from derivata.numerics.chunks.cluster import compute_on_cluster  # Dask is optional.

        yield from compute_on_cluster(scheduler, tasks)
        return
    if threads == 1:
        yield from ((index, task()) for index, task in tasks.items())
        return
    pool = ThreadPoolExecutor(threads)
    try:
        futures = {pool.submit(task): index for index, task in tasks.items()}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        pool.shutdown(cancel_futures=True)
