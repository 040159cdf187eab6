"""The pieces that a document is made of, in reading order."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derivata.verify.document.results import Display, Place
from derivata.verify.document.source.tokens import Token


@dataclass(frozen=True)
class Prose:
    """Running text. A reference to an equation stands in it as \\ref{label}."""

    text: str


@dataclass(frozen=True)
class Directive:
    """A `% derivata:` comment, without that opening."""

    text: str
    place: Place


@dataclass(frozen=True)
class Opening:
    """The start of an environment."""

    name: str


@dataclass(frozen=True)
class Closing:
    """The end of an environment."""

    name: str


@dataclass(frozen=True)
class Heading:
    """The start of a section; a deeper one has a higher level."""

    level: int


@dataclass(frozen=True, eq=False)
class Formula:
    """Mathematics with its macros expanded. Offsets count in `text`."""

    tokens: Sequence[Token]
    display: Display | None
    place: Place
    labels: tuple[tuple[int, str], ...] = ()  # Each with the number of tokens before it.
    fault: str = ""  # Why it cannot be read at all.

    @cached_property
    def _pieces(self) -> list[str]:
        """TeX ends a command at a token's end, but a reader of text would run it into the next letter."""
        pieces = [token.text for token in self.tokens]
        for place, (token, following) in enumerate(zip(self.tokens, self.tokens[1:], strict=False)):
            if token.is_command and token.text[-1].isalpha() and following.text[0] not in "{}()[]^_\\ \n":
                pieces[place] += " "
        return pieces

    @cached_property
    def text(self) -> str:
        return "".join(self._pieces)

    @cached_property
    def _starts(self) -> list[int]:
        starts = [0]
        for piece in self._pieces:
            starts.append(starts[-1] + len(piece))
        return starts

    def origin(self, at: int) -> tuple[Token, int]:
        """The token that holds an offset, and the offset in its source that this comes from."""
        number = min(bisect_right(self._starts, at), len(self.tokens)) - 1
        token = self.tokens[number]
        return token, min(token.at + at - self._starts[number], token.end) if token.written else token.at

    def after(self, earlier: "Formula", start: int, end: int) -> "Formula":
        """This formula with a stretch of an earlier one before it."""
        taken = []
        for token, offset in zip(earlier.tokens, earlier._starts, strict=False):
            if not token.is_command and offset < end and start < offset + len(token.text):
                taken.append(token.split(end - offset)[0].split(max(0, start - offset))[1])
            elif start <= offset < end:
                taken.append(token)
        labels = tuple((before + len(taken), label) for before, label in self.labels)
        return replace(self, tokens=[*taken, *self.tokens], labels=labels)

    def place_of(self, at: int) -> Place:
        if not self.tokens:
            return self.place
        token, offset = self.origin(at)
        return token.source.place(offset)

    def source_line(self, at: int) -> str:
        if not self.tokens:
            return ""
        token, offset = self.origin(at)
        return token.source.line_around(offset)

    def label_at(self, at: int) -> str:
        """The label of the row that holds an offset, or else the formula's only one."""
        row = self.text.count("\\\\", 0, at)
        for before, label in self.labels:
            if len(self.labels) == 1 or self.text.count("\\\\", 0, self._starts[before]) == row:
                return label
        return ""

    def span(self, start: int, end: int) -> tuple[int, int] | None:
        """Where a stretch of the text stands in the source. None if it is only a part of a macro's call."""
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1) - 1
        inside = self.tokens[first : last + 1]
        if not inside or any(token.source is not inside[0].source for token in inside):
            return None
        low = min(self.origin(start)[1], *[token.at for token in inside[1:]], inside[0].end)
        high = self.origin(end - 1)[1] + 1 if inside[-1].written else inside[-1].end
        high = max([min(high, inside[-1].end), *[token.end for token in inside[:-1]]])
        outside = (*self.tokens[:first], *self.tokens[last + 1 :])
        if any(low <= token.at < high and token.text.strip() not in ("", r"\,") for token in outside):
            return None
        return low, high

    def written(self, start: int, text: str) -> str:
        """A side that stands at `start`, with the author's macros if it holds their calls whole."""
        return self.rewritten(start, text, text)

    def rewritten(self, start: int, text: str, mended: str) -> str:
        """Likewise, with the part that differs from `mended` taken from there."""
        same = _shared(text, mended)
        tail = _shared(text[same:][::-1], mended[same:][::-1])
        span = (
            self.span(start, start + len(text))
            if text.strip() and self.text.startswith(text, start)
            else None
        )
        if span is None:
            return mended
        source = self.origin(start)[0].source.text
        if text == mended:
            found = source[span[0] : span[1]]
        else:
            ends = [
                self._written_offset(start + offset, start + len(text), span)
                for offset in (same, len(text) - tail)
            ]
            if ends[0] is None or ends[1] is None or not span[0] <= ends[0] <= ends[1] <= span[1]:
                return mended
            before, new, after = (
                source[span[0] : ends[0]],
                mended[same : len(mended) - tail],
                source[ends[1] : span[1]],
            )
            found = before + " " * (before[-1:].isalpha() and text[same - 1 : same] in " }") + new + after
        balanced = len(re.findall(r"(?<!\\)\{", found)) == len(re.findall(r"(?<!\\)\}", found))
        return re.sub(r"(?<!\\)%.*", "", found) if balanced else mended

    def _written_offset(self, at: int, end: int, span: tuple[int, int]) -> int | None:
        """The place in the source between two characters of the text. None within what a macro produced."""
        if at == end:
            return span[1]
        token, offset = self.origin(at)
        if token.written:
            return offset
        before = self.origin(at - 1)[0] if at else None
        return offset if before is None or before.end <= token.at else None


def _shared(one: str, other: str) -> int:
    """How many characters two texts open with in common."""
    return next(
        (place for place, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]),
        min(len(one), len(other)),
    )


Passage = Prose | Directive | Opening | Closing | Heading | Formula
