"""Sums and products whose limits are reversed."""

from collections.abc import Mapping

import sympy as sp

from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.trees import (
    make,
    one_at_a_time,
    with_arguments,
)

Values = Mapping[sp.Symbol, sp.Expr]


def may_reverse(expr: sp.Basic, values: Values) -> bool:
    """An index that sets the limits of an inner sum is tried at both of its ends."""
    if not expr.has(sp.Sum, sp.Product):
        return False
    if not isinstance(expr, sp.Sum | sp.Product):
        return any(may_reverse(part, values) for part in expr.args)
    body, (index, *limits) = one_at_a_time(expr)
    low, high = (rebuild(end, values) for end in limits)
    if high is not sp.oo and low is not -sp.oo:
        count = sp.expand(high - low + 1)
        if count == 0 or not count.is_nonnegative:
            return count != 0
    far = sp.Dummy(integer=True, positive=True)
    ends = [sp.sign(end) * far if end.is_infinite else end for end in (low, high)]
    return any(may_reverse(body, {**values, index: end}) for end in ends)


def emptied(expr: sp.Basic) -> sp.Basic:
    """With each range that is reversed taken as empty."""
    if not expr.has(sp.Sum, sp.Product):
        return expr
    if not isinstance(expr, sp.Sum | sp.Product):
        return with_arguments(expr, map(emptied, expr.args))
    body, (index, low, high) = one_at_a_time(expr)
    if not (low.is_infinite or high.is_infinite):
        high = make(sp.Max, high, make(sp.Add, low, sp.S.NegativeOne))
    return with_arguments(expr, [emptied(body), sp.Tuple(index, low, high)])
