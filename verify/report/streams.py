"""Printing that outlasts its reader. After `| head -1` a run still writes its files and keeps its status."""

import errno
import os
import sys
import unicodedata
from typing import TextIO


def say(text: str = "", stream: TextIO | None = None, end: str = "\n") -> None:
    """Print on the standard output, or on `stream`."""
    stream = stream or sys.stdout
    try:
        print(text, file=stream, end=end, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # The second is how Windows says it.
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def warn(text: str) -> None:
    """Print on the standard error."""
    say(printable(text), sys.stderr)


def printable(text: str) -> str:
    """A user's text with control characters spelt out, so that it cannot steer the terminal."""
    return "".join(
        repr(character)[1:-1] if unicodedata.category(character) == "Cc" and character != "\n" else character
        for character in text
    )
