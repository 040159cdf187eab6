"""Finished chunks on disk, from which an interrupted run resumes."""

import hashlib
import inspect
import pickle
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from filelock import FileLock, Timeout

from derivata.numerics.fingerprint import source_digest


@cache
def numerics_version() -> str:
    """A fingerprint of all the simulators and of the libraries that shape their numbers."""
    digest = source_digest(list(Path(__file__).resolve().parents[1].rglob("*.py")))
    return " ".join([digest, *(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba"))])


def code_version(chunk: Callable[..., Any]) -> str:
    """A fingerprint of the code behind a chunk function, which may live outside this package."""
    return f"{numerics_version()} {source_digest([Path(inspect.getfile(inspect.unwrap(chunk)))])}"


@dataclass(frozen=True)
class Shelf:
    """The finished chunks of one simulation."""

    file: BinaryIO  # Open for appending. A file for each chunk would cost as much as a small chunk.

    def load(self) -> dict[int, np.ndarray]:
        """A chunk that a kill cut short is dropped from the file, and is computed again."""
        rows, end = _read(Path(self.file.name))
        self.file.truncate(end)
        return rows

    def save(self, index: int, row: Any) -> None:
        self.file.write(pickle.dumps((index, row)))
        self.file.flush()


def _read(path: Path) -> tuple[dict[int, np.ndarray], int]:
    """The whole chunks in a shelf's file, and where they end."""
    rows, end = {}, 0
    with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
        while True:
            index, row = pickle.load(file)
            rows[index], end = row, file.tell()
    return rows, end


@contextmanager
def open_shelf(store: Path, key: str) -> Iterator[Shelf]:
    """Hold a simulation's shelf alone, so that a second claim which needs it waits and reuses it."""
    folder = store / _folder_name(key)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "shelf.lock"), (folder / "chunks").open("ab") as file:
        yield Shelf(file)


@contextmanager
def open_store(root: Path, key: str) -> Iterator[Path]:
    """The store of one run. It is removed when the run ends, and kept when the run is interrupted."""
    store = root / _folder_name(f"{numerics_version()} {key}")
    root.mkdir(parents=True, exist_ok=True)
    door, presence = FileLock(root / "stores.lock"), FileLock(store / f"{uuid.uuid4().hex}.lock")
    with door:
        store.mkdir(exist_ok=True)
        presence.acquire()
    try:
        yield store
    finally:
        presence.release()
    with door:
        # An identical run may still be using it, and will remove it.
        if not any(map(_is_held, store.glob("*.lock"))):
            shutil.rmtree(store, ignore_errors=True)


def finished_chunks(store: Path) -> int:
    """How many chunks a store holds."""
    return sum(len(_read(path)[0]) for path in store.glob("*/chunks"))


def _folder_name(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]


def _is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True
