"""Scratch folders, and files that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_PREFIX = "derivata-scratch-"
_DRAFT = ".derivata-draft-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that is removed after the block, or by the next run if this one is killed."""
    sweep(Path(tempfile.gettempdir()))
    with tempfile.TemporaryDirectory(prefix=f"{_PREFIX}{os.getpid()}-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def publish(content: bytes, path: Path) -> None:
    """Write a file beside `path`, and then give it that name."""
    path = path.resolve()
    draft = path.with_name(f"{_DRAFT}{os.getpid()}-0")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sweep(folder: Path) -> None:
    """Remove the scratch folders and drafts that were left in `folder` by processes that no longer run."""
    for prefix, remove in ((_PREFIX, shutil.rmtree), (_DRAFT, os.unlink)):
        for path in folder.glob(f"{prefix}*-*"):
            with suppress(ValueError, OverflowError, OSError):  # Another user's, or just removed.
                if not psutil.pid_exists(int(path.name.removeprefix(prefix).partition("-")[0])):
                    remove(path)
