"""The papers' claims and figures reach a worker by reference, so that there they share what they compute."""

from typing import Any

from derivata.verify.claim import Claim, Plot
from derivata.verify.papers.catalog import all_claims, topics


def by_reference(entry: Claim | Plot) -> Any:
    """What unpickles as `entry`. One that is not in the catalog is pickled whole."""
    place = next((place for place, own in enumerate(_entries()) if own is entry), None)
    return entry if place is None else _Reference(place)


class _Reference:
    def __init__(self, place: int) -> None:
        self._place = place

    def __reduce__(self) -> tuple[Any, ...]:
        return _entry, (self._place,)


def _entries() -> list[Claim | Plot]:
    return [*all_claims(), *(plot for topic in topics() for plot in topic.plots)]


def _entry(place: int) -> Claim | Plot:
    return _entries()[place]
