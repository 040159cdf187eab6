"""Whether a point satisfies a statement's hypotheses."""

from collections.abc import Iterable

import sympy as sp
from flint import ctx

from derivata.verify.judge.enclose import NoValue, compile_tree
from derivata.verify.judge.enclose.conditions import compile_test
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.search.points import Point


def satisfies(hypotheses: Iterable[sp.Basic], point: Point) -> bool | None:
    """True or False where that is certain, and otherwise None."""
    with ctx.workprec(256):
        try:
            found = [compile_test(condition, compile_tree)(scope_of(point)) for condition in hypotheses]
        except NoValue:
            return None
    return False if False in found else None if None in found else True
