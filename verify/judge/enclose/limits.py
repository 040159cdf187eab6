"""Limits, from expansions."""

from contextlib import suppress

import sympy as sp
from flint import fmpq

from derivata.verify.judge.enclose.expansions.elementary import large_variable
from derivata.verify.judge.enclose.expansions.expansion import Expansion
from derivata.verify.judge.enclose.expansions.monomials import UNITY, trend
from derivata.verify.judge.enclose.expansions.tails import has_distinct_waves
from derivata.verify.judge.enclose.values import (
    ZERO,
    Divergent,
    Indeterminate,
    Node,
    Scope,
    Unsupported,
    Value,
    auxiliary,
)

# Pairs of a start, as a power of two, and a length. Later ones outlast more scales and more cancellation.
_ATTEMPTS = ((6, 3), (24, 6), (128, 12), (4096, 12))


def limit_of(
    node: Node, scope: Scope, variable: sp.Basic, point: Value | None, side: int, integer: bool = False
) -> Value:
    """The limit as the variable comes to `point` from the right (`side` 1) or from the left (-1).

    If `point` is None the variable goes to `side` times infinity, through the integers if `integer`.
    It raises a certified `Divergent` for an infinite limit or none at all, and otherwise `Unsupported`.
    """
    for bits, length in _ATTEMPTS:
        t = large_variable(fmpq(2) ** bits, length, integer and point is None)
        place = t * side if point is None else side / t + point
        with suppress(Indeterminate), auxiliary():
            return _limit(t.ray.lifted(node(scope | {variable: place})))
    raise Unsupported("no expansion decides the limit")


def _limit(u: Expansion) -> Value:
    lasting = [m for m, _ in [*u.terms.items(), *u.rests] if trend(m) != -1]
    if not lasting or (lasting == [UNITY] and UNITY in u.terms):
        return u.terms.get(UNITY, ZERO)
    size, share = u.leading, u.eventual_bounds()
    if trend(size) == 1 and share.is_finite() and not share.contains(0):
        raise Divergent("it grows without bound", (1 if share.real > 0 else -1) if u.real else 0, True)
    waves = [m for m in u.terms if m.size is size and (m.phase or size is not UNITY)]
    if (
        trend(size) in (0, 1)
        and all(trend(m / size) == -1 for m, _ in u.rests)
        and has_distinct_waves(u, waves)
    ):
        raise Divergent("it oscillates without dying away", 0, True)
    raise Indeterminate("the expansion does not decide the limit")
