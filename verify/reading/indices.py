"""Catch an index that is out of range at every size."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp

from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading.sizes import polynomial


class Span(NamedTuple):
    """The range of a sum or a product. An end that is no polynomial is None."""

    variable: sp.Symbol
    low: sp.Expr | None
    high: sp.Expr | None


def check_index(name: str, index: Node, size: sp.Expr, spans: Sequence[Span]) -> None:
    """`spans` are those of the sums around the index, outermost first."""
    if (place := polynomial(index)) is None:
        return
    for direction, end in ((-1, sp.S.One), (1, size)):
        reached = _furthest(place, direction, spans)
        if reached is not None and (excess := direction * (reached - end)).is_Integer and excess > 0:
            verb = "is" if reached == place else "reaches"
            raise ReadingError(f"an index of {name} {verb} {reached}, but it runs from 1 to {size}", index.at)


def _furthest(place: sp.Expr, direction: int, spans: Sequence[Span]) -> sp.Expr | None:
    """The least or the greatest value of an index, if it is sure to be reached."""
    limiting: set[sp.Symbol] = set()  # At an end of these, a sum further in may be empty.
    for variable, low, high in reversed(spans):
        ends = {symbol for end in (low, high) if end is not None for symbol in end.free_symbols}
        if place.has(variable):
            slope = place.diff(variable)
            end = (high if slope * direction > 0 else low) if slope.is_Integer else None
            if end is None or variable in limiting:
                return None
            place = sp.expand(place.xreplace({variable: end}))
        limiting |= ends
    return place
