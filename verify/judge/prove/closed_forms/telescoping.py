"""Guess certificates by the algorithms of Gosper and Zeilberger. Whoever uses one checks it."""

from collections.abc import Sequence

import sympy as sp

from derivata.verify.judge.prove.terms.calls import ONE, Term, depends, replaced
from derivata.verify.judge.prove.terms.rational import (
    Ring,
    cancelled,
    coefficients,
    factored,
    factors,
    fraction,
    null_vectors,
)

_HIGHEST_DEGREE = 12
_FURTHEST_SHIFT = 30


def telescoper(ratio: Term, multiples: Sequence[Term], k: sp.Symbol) -> tuple[list[Term], Term] | None:
    """Weights w free of k, and r with sum(w * multiple) * t(k) = r(k + 1) t(k + 1) - r(k) t(k).

    `ratio` is t(k + 1) / t(k), and the multiples are rational functions.
    """
    common = ONE
    for multiple in multiples:
        common *= fraction(multiple * common)[1]
    a, b, c = _normal_form(ratio * common / replaced(common, {k: k + 1}), k)
    b = replaced(b, {k: k - 1})
    sides = [
        fraction(c * multiple * common)[0] / fraction(c * multiple * common)[1] for multiple in multiples
    ]
    degree = _degree_bound(a, b, max(len(coefficients(side, k) or ()) for side in sides) - 1, k)
    if degree > _HIGHEST_DEGREE:
        return None
    columns = [a * (k + 1) ** j - b * k**j for j in range(degree + 1)] + [-side for side in sides]
    ring = Ring([k, *columns])
    pairs = [ring.fraction(column) for column in columns]
    layers = [ring.layers(top, k) for top, _ in pairs]
    rows = [
        [each[j] if j < len(each) else 0 * ring.one for each in layers] for j in range(max(map(len, layers)))
    ]
    for vector in null_vectors(rows):
        values = [ring.term(entry * bottom) for entry, (_, bottom) in zip(vector, pairs, strict=True)]
        if any(weight != 0 for weight in values[-len(sides) :]):
            polynomial = sp.Add(*(value * k**j for j, value in enumerate(values[: -len(sides)])))
            return values[-len(sides) :], factored(b * polynomial / (c * common))
    return None


def _normal_form(ratio: Term, k: sp.Symbol) -> tuple[Term, Term, Term]:
    """a, b and c with ratio = a(k) c(k + 1) / (b(k) c(k)), where no shift of b shares a factor with a."""
    count, parts = factors(ratio)
    tops = [base for base, n in parts for _ in range(n)]
    bottoms = [base for base, n in parts for _ in range(-n)]
    c = ONE
    for top in [each for each in tops if depends(each, k)]:
        shifts = [(shift, each) for each in bottoms if (shift := _shift(top, each, k)) is not None]
        if shifts:
            shift, bottom = min(shifts, key=lambda pair: pair[0])
            count *= cancelled(top / replaced(bottom, {k: k + shift}))
            c *= sp.Mul(*(replaced(bottom, {k: k + j}) for j in range(shift)))
            tops.remove(top)
            bottoms.remove(bottom)
    return count * sp.Mul(*tops), sp.Mul(*bottoms), c


def _shift(top: Term, bottom: Term, k: sp.Symbol) -> int | None:
    """The h >= 0, if any, for which top(k) is a multiple of bottom(k + h)."""
    one, other = coefficients(top, k), coefficients(bottom, k)
    if not one or not other or len(one) != len(other):
        return None
    h = cancelled((one[-2] / one[-1] - other[-2] / other[-1]) / (len(one) - 1))
    if not h.is_Integer or not 0 <= h <= _FURTHEST_SHIFT:
        return None
    return None if depends(cancelled(top / replaced(bottom, {k: k + h})), k) else int(h)


def _degree_bound(a: Term, b: Term, degree: int, k: sp.Symbol) -> int:
    one, other = coefficients(a, k) or (ONE,), coefficients(b, k) or (ONE,)
    top = max(len(one), len(other)) - 1
    if len(one) != len(other) or cancelled(one[-1] - other[-1]) != 0:
        return max(degree - top, 0)
    special = cancelled((other[-2] - one[-2]) / one[-1]) if top else sp.S.Zero
    return max(degree - top + 1, int(special) if special.is_Integer else 0, 0)
