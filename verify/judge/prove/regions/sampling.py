"""A few fixed points of a region, at which false conditions show themselves cheaply."""

import math
import random
from collections.abc import Mapping, Sequence
from fractions import Fraction

import sympy as sp
from flint import acb, fmpq

from derivata.verify.judge.enclose import Value
from derivata.verify.judge.prove.regions.facts import Kind
from derivata.verify.judge.prove.regions.spans import LINE, Box, Span
from derivata.verify.judge.prove.terms.calls import F
from derivata.verify.judge.prove.terms.conditions import Condition
from derivata.verify.judge.prove.terms.numbers import Sample
from derivata.verify.judge.work import spend

_WANTED, _TRIES = 10, 60
_SCALES = (1.5, 4, 0.7, 12, 2.5)
_GRAIN = 10_007  # A prime denominator, so that no simple relation holds at a point by accident.


def sample_region(kinds: Mapping[sp.Symbol, Kind], box: Box, hypotheses: Sequence[Condition]) -> list[Sample]:
    """Points in general position, and then one that is as near to zero as the box allows."""
    draw, found = random.Random(0), []
    for attempt in range(_TRIES if kinds else 1):
        spend(15 * len(kinds))
        scale = _SCALES[attempt % len(_SCALES)]
        sample = Sample({x: _value(x, kind, box, draw, scale) for x, kind in kinds.items()})
        if all(sample.truth(each) for each in hypotheses):
            found.append(sample)
        if len(found) == _WANTED:
            break
    if found and kinds:
        corner = Sample({x: _corner(x, kinds[x], box, value) for x, value in found[0].point.items()})
        found += [corner] * all(corner.truth(each) for each in hypotheses)
    return found


def _value(x: sp.Symbol, kind: Kind, box: Box, draw: random.Random, scale: float) -> Value:
    if kind == "complex":
        # Exact, since relations between logarithms are guessed from hundreds of bits.
        return acb(*(_real(box.get(part(x), LINE), draw, scale) for part in (F.re, F.im))).mid()
    if kind == "real":
        return _real(box[x], draw, scale)
    return fmpq((_real(box[x], draw, 2 * scale) + fmpq(1, 2)).floor())


def _real(side: Span, draw: random.Random, scale: float) -> fmpq:
    share, reach = Fraction(draw.randrange(1, _GRAIN), _GRAIN), Fraction(scale).limit_denominator(10)
    low = side.low if side.low > -math.inf else min(side.high, reach) - 2 * reach
    high = side.high if side.high < math.inf else max(low, 0) + reach
    return fmpq(*Fraction(low + share * (high - low)).as_integer_ratio())


def _corner(x: sp.Symbol, kind: Kind, box: Box, otherwise: Value) -> Value:
    sides = [box.get(part(x), LINE) for part in (F.re, F.im)] if kind == "complex" else [box[x]]
    if not any(side.meet(Span(Fraction(0), Fraction(0))).is_empty() for side in sides):
        return fmpq(0)
    closed = [end for end, is_open in sides[0].ends() if not is_open and kind != "complex"]
    return fmpq(*closed[0].as_integer_ratio()) if closed else otherwise
