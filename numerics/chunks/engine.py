"""Where the chunks of a simulation run, and where finished ones are kept."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Engine:
    """Where chunks run (threads, or a Dask scheduler) and where finished ones are kept."""

    threads: int = 1
    scheduler: str | None = None
    store: Path | None = None

    def run(
        self, chunk: Callable[..., Any], chunks: int, seed: int, parameters: Mapping[str, Any]
    ) -> "np.ndarray":
        """Stack `chunk(chunk_seed, **parameters)`; each chunk's seed is an int below 2**63.

        A row depends on its seed alone and rows keep their order, so the result is the same
        bit for bit however the work is spread.
        """
        # Every claim has an engine and few simulate, so only those import NumPy.
        from derivata.numerics.chunks.running import run_chunks

        return run_chunks(chunk, chunks, seed, parameters, self.threads, self.scheduler, self.store)
