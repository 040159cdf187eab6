"""The text of a file, and errors that say which text could not be read, and point at the place."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from derivata.verify.errors import InputError
from derivata.verify.language.tree import MAX_CHARACTERS, ReadingError, too_deep

_REACH = 35
MAX_FILE_BYTES = 10_000_000

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # It warns even of an empty file.


def read_text(path: Path) -> str:
    """A file as its author's editor shows it, with one kind of line end."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"it is longer than the limit of {MAX_FILE_BYTES:,} bytes")
    text = data.decode() if data.isascii() else _decoded(data)
    if "\0" in text:
        raise InputError("it is not UTF-8 text; save it with the encoding UTF-8")
    return re.sub("\r\n?", "\n", text)


def _decoded(data: bytes) -> str:
    """A byte-order mark decides; without one, UTF-8 and then what Western Windows programs call "ANSI"."""
    from bs4 import UnicodeDammit  # Slow to import, and most files are ASCII.

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


@contextmanager
def reading(label: str, text: str) -> Iterator[None]:
    """Turn a failure to read `text` into an InputError: one line with the cause, then an excerpt."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{label} is longer than the limit of {MAX_CHARACTERS:,} characters")
    if not text.strip():
        raise InputError(f"{label} is empty")
    try:
        yield
    except ReadingError as error:
        raise InputError(f"{label}: {error.cause}\n{excerpt(text, error.at)}") from None
    except RecursionError:
        raise InputError(f"{label}: {too_deep(0).cause}") from None


@contextmanager
def reading_tree(label: str, text: str) -> Iterator[None]:
    """Likewise, for a tree that may have come without a text."""
    try:
        with reading(label, text) if text else nullcontext():
            yield
    except ReadingError as error:
        raise InputError(f"{label}: {error.cause}") from None


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put the file or the claim in front of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def excerpt(text: str, at: int) -> str:
    """The text around an offset, over a caret."""
    start, end = max(0, at - _REACH), at + _REACH
    lead = "..." if start else ""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[start:end])
    return f"    {lead}{shown}{'...' if end < len(text) else ''}\n    {' ' * (len(lead) + at - start)}^"
