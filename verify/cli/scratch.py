"""Scratch folders, and files that appear whole or not at all."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_PREFIX = "derivata-scratch-"
_DRAFT = ".derivata-draft-"
_MARK = ".made-by-derivata"  # In a scratch folder, since its name alone could be a user's.


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that is removed after the block, or by the next run if this one is killed."""
    for left in _abandoned(Path(tempfile.gettempdir()), _PREFIX, r"-\w+"):
        with suppress(OSError):  # Another user's, or just removed.
            if (left / _MARK).exists():
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(prefix=f"{_PREFIX}{os.getpid()}-", ignore_cleanup_errors=True) as folder:
        Path(folder, _MARK).touch()
        yield Path(folder)


def publish(content: bytes, path: Path) -> None:
    """Write a file beside `path`, and then give it that name."""
    path = path.resolve()
    draft = path.with_name(f"{_DRAFT}{os.getpid()}")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Those of runs that were killed as they wrote."""
    for left in _abandoned(folder, _DRAFT):
        with suppress(OSError):
            left.unlink()


def _abandoned(folder: Path, prefix: str, suffix: str = "") -> Iterator[Path]:
    """What is named after a process that no longer runs."""
    for path in folder.glob(f"{prefix}*"):
        named = re.fullmatch(re.escape(prefix) + r"([0-9]{1,9})" + suffix, path.name)
        if named and not psutil.pid_exists(int(named[1])):
            yield path
