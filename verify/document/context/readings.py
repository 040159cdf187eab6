"""What the sides of a document read as. Reading is most of a rerun, so an earlier run's are used again."""

from derivata.verify.document.notation.choices import Choices
from derivata.verify.document.notation.reader import Expression, read_side
from derivata.verify.document.notation.usage import Usage
from derivata.verify.document.spelling import spelt_out
from derivata.verify.language.tree import ReadingError

# By all that a reading follows from: the text, the usage, and whether dots are expanded.
Kept = dict[tuple[str, str, bool], Expression | tuple[str, int]]


class Readings:
    """`used` holds those that this run asked for, with an error as its cause and offset."""

    def __init__(self, earlier: Kept | None = None) -> None:
        self._earlier = earlier or {}
        self._usages: dict[int, tuple[Usage, str]] = {}  # The usage is kept so that its id is.
        self.used: Kept = {}

    def read(self, text: str, usage: Usage, expands_dots: bool = True) -> Expression | ReadingError:
        key = (text, self._spelt(usage), expands_dots)
        if key not in self.used:
            try:
                self.used[key] = self._earlier.get(key) or read_side(text, usage, Choices(), expands_dots)
            except ReadingError as error:
                self.used[key] = error.cause, error.at
        found = self.used[key]
        return found if isinstance(found, Expression) else ReadingError(*found)

    def _spelt(self, usage: Usage) -> str:
        if id(usage) not in self._usages:
            self._usages[id(usage)] = usage, spelt_out(usage, {})
        return self._usages[id(usage)][1]
