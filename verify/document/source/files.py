"""The text of one file of a document, and the way from an offset in it to a line and a column."""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from derivata.verify.document.results import Place
from derivata.verify.reading.sources import read_text, within


@dataclass(frozen=True, eq=False)
class Source:
    """`text` is what is read. In a notebook it is spread over `stored`, at the offsets in `positions`."""

    path: Path
    name: str  # Relative to the main file's folder.
    text: str
    stored: str = ""
    positions: Sequence[int] = ()

    @classmethod
    def open(cls, path: Path, folder: Path) -> "Source":
        with within(str(path)):
            text = read_text(path)
        return cls(path, Path(os.path.relpath(path, folder)).as_posix(), text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *[found.end() for found in re.finditer("\n", self.stored or self.text)]]

    def place(self, at: int) -> Place:
        if self.positions:
            at = self.positions[min(at, len(self.positions) - 1)]
        line = bisect_right(self._line_starts, at)
        return Place(self.name, line, at - self._line_starts[line - 1] + 1)

    def line_around(self, at: int) -> str:
        end = self.text.find("\n", at)
        return self.text[self.text.rfind("\n", 0, at) + 1 : end if end >= 0 else None]
