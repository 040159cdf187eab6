"""Run the chunks of a simulation, on threads or on a cluster."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from derivata.numerics.chunks.store import code_version, open_shelf


@dataclass(frozen=True)
class Engine:
    """Where chunks run (threads, or a Dask scheduler) and where finished ones are kept."""

    threads: int = 1
    scheduler: str | None = None
    store: Path | None = None

    def run(
        self, chunk: Callable[..., Any], chunks: int, seed: int, parameters: Mapping[str, Any]
    ) -> np.ndarray:
        """Stack `chunk(chunk_seed, **parameters)`; each chunk's seed is an int below 2**63.

        A row depends on its seed alone and rows keep their order, so the result is the same
        bit for bit however the work is spread.
        """
        with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
            name = repr((chunk.__module__, chunk.__qualname__, sorted(parameters.items())))
        entropy = [seed, int.from_bytes(hashlib.sha256(name.encode()).digest())]
        seeds = np.random.SeedSequence(entropy).generate_state(chunks, np.uint64) >> np.uint64(1)
        tasks = {index: partial(chunk, int(own), **parameters) for index, own in enumerate(seeds)}
        if self.store is None:
            rows = dict(self._compute(tasks))
        else:
            with open_shelf(self.store, f"{code_version(chunk)} {seed} {name}") as shelf:
                rows = shelf.load()
                for index, row in self._compute({i: task for i, task in tasks.items() if i not in rows}):
                    shelf.save(index, row)
                    rows[index] = row
        return np.array([rows[index] for index in tasks])

    def _compute(self, tasks: Mapping[int, partial]) -> Iterator[tuple[int, Any]]:
        if self.scheduler is not None:
            from derivata.numerics.chunks.cluster import compute_on_cluster  # Dask is optional.

            yield from compute_on_cluster(self.scheduler, tasks)
            return
        pool = ThreadPoolExecutor(self.threads)
        try:
            futures = {pool.submit(task): index for index, task in tasks.items()}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(cancel_futures=True)
