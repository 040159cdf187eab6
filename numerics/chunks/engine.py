"""Run the chunks of a simulation."""

import hashlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Engine:
    """Where chunks run (threads, or a Dask scheduler) and where finished ones are kept."""

    threads: int = 1
    scheduler: str | None = None
    store: Path | None = None

    def run(
        self, chunk: Callable[..., Any], chunks: int, seed: int, parameters: Mapping[str, Any]
    ) -> np.ndarray:
        """Stack `chunk(chunk_seed, **parameters)`; each chunk's seed is an int below 2**63."""
        name = repr((chunk.__module__, chunk.__qualname__, sorted(parameters.items())))
        entropy = [seed, int.from_bytes(hashlib.sha256(name.encode()).digest())]
        seeds = np.random.SeedSequence(entropy).generate_state(chunks, np.uint64) >> np.uint64(1)
        with ThreadPoolExecutor(self.threads) as pool:
            return np.array(list(pool.map(lambda own: chunk(int(own), **parameters), seeds)))
