"""Notation that has two readings, and the ways of combining them."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeVar

Read = TypeVar("Read")


@dataclass
class Choices:
    """Which ambiguities take their less usual reading, and all that a reading met, each with its cause."""

    unusual: frozenset[Hashable] = frozenset()
    met: dict[Hashable, str] = field(default_factory=dict)

    def is_unusual(self, key: Hashable, cause: str = "") -> bool:
        self.met.setdefault(key, cause)
        return key in self.unusual


def variations(read: Callable[[Choices], Read], most: int) -> Iterator[tuple[Read, Choices]]:
    """The usual reading, and then those that depart from it in up to `most` places."""
    usual = Choices()
    yield read(usual), usual
    for count in range(1, most + 1):
        for keys in combinations(usual.met, count):
            choices = Choices(frozenset(keys))
            yield read(choices), choices
