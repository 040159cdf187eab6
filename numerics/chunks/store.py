"""Finished chunks on disk, from which an interrupted run resumes."""

import fcntl
import hashlib
import inspect
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import scipy

from derivata.numerics.compiled import source_digest


@cache
def numerics_version() -> str:
    """A fingerprint of all the simulators and of the libraries that shape their numbers."""
    digest = source_digest(list(Path(__file__).resolve().parents[1].rglob("*.py")))
    return f"{digest} numpy {np.__version__} scipy {scipy.__version__} numba {numba.__version__}"


def code_version(chunk: Callable[..., Any]) -> str:
    """A fingerprint of the code behind a chunk function, which may live outside this package."""
    return f"{numerics_version()} {source_digest([Path(inspect.getfile(inspect.unwrap(chunk)))])}"


@dataclass(frozen=True)
class Shelf:
    """The finished chunks of one simulation."""

    folder: Path

    def load(self) -> dict[int, np.ndarray]:
        rows = {}
        for path in self.folder.glob("*.npy"):
            with suppress(ValueError, EOFError):  # Cut short by a kill: it is computed again.
                rows[int(path.stem)] = np.load(path)
        return rows

    def save(self, index: int, row: Any) -> None:
        np.save(self.folder / f"{index}.npy", row, allow_pickle=False)


@contextmanager
def open_shelf(store: Path, key: str) -> Iterator[Shelf]:
    """Hold a simulation's shelf alone, so that a second claim which needs it waits and reuses it."""
    folder = store / _folder_name(key)
    with _locked(folder, fcntl.LOCK_EX):
        yield Shelf(folder)


@contextmanager
def open_store(root: Path, key: str) -> Iterator[Path]:
    """The store of one run. It is removed when the run ends, and kept when the run is interrupted."""
    store = root / _folder_name(f"{numerics_version()} {key}")
    with _locked(store, fcntl.LOCK_SH) as descriptor:
        yield store
        with suppress(BlockingIOError):  # An identical run is still using it, and will remove it.
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(store)


def finished_chunks(store: Path) -> int:
    """How many chunks a store holds."""
    return sum(1 for _ in store.glob("*/*.npy"))


def _folder_name(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[int]:
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode)
        yield descriptor
    finally:
        os.close(descriptor)
