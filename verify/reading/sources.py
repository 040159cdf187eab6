"""Errors that say which text could not be read, and point at the place."""

from collections.abc import Iterator
from contextlib import contextmanager

from derivata.verify.errors import InputError
from derivata.verify.language.tree import MAX_CHARACTERS, ReadingError, too_deep

_REACH = 35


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
