"""Points chosen from the domain alone."""

import math
import random
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, count, islice, product, zip_longest

import sympy as sp

from derivata.derivations.domain import Domain, Domains
from derivata.verify.judge.search.points.axis import (
    Point,
    contains,
    end_values,
    extreme_values,
    random_value,
    rational_ends,
    simple_values,
)


def sample_points(domains: Domains, count: int, seed: int = 0) -> Iterator[Point]:
    """Up to `count` distinct points. The first six or so are simple; then all kinds take turns."""
    if not domains:
        return iter([{}])
    generator = random.Random(seed)
    staggered = _staggered(domains)
    mixed = in_turn(
        staggered,
        _grid(domains),
        _diagonals(domains),
        _extremes(domains, generator),
        _scattered(domains, generator, count),
    )
    return islice(distinct(chain(islice(staggered, 6), mixed)), count)


def corner_points(domains: Domains, seed: int = 0) -> Iterator[Point]:
    """Every symbol is at or near an end of its range at once, first loosely and then closely."""
    generator = random.Random(seed)
    # Uneven pairs put two symbols that share an end on either side of each other.
    for powers in ((2, 2), (3, 3), (4, 3), (3, 4), (9, 9)) if domains else ():
        axes = [end_values(domain, powers[place % 2]) for place, domain in enumerate(domains.values())]
        if len(axes) <= 4:
            corners: Iterable[Iterable[sp.Expr]] = product(*axes)
        else:
            corners = ([generator.choice(axis) for axis in axes] for _ in range(16))
        yield from (dict(zip(domains, corner, strict=True)) for corner in corners)


def remote_points(domains: Domains) -> Iterator[Point]:
    """One symbol at a time goes so far out, or so close to zero, that even a double logarithm shows it."""
    base = next(_staggered(domains)) if domains else {}
    for size in (sp.Integer(10**300), sp.Integer(10**1000), sp.Integer(10**4000)):
        for symbol, domain in domains.items():
            values = (size, -size, 1 / size, -1 / size)
            yield from (base | {symbol: value} for value in values if contains(domain, value))


def in_turn(*sources: Iterable[Point]) -> Iterator[Point]:
    """One point from each source, round and round. A source does no work before its turn."""
    waiting = deque(map(iter, sources))
    while waiting:
        source = waiting.popleft()
        if (point := next(source, None)) is not None:
            waiting.append(source)
            yield point


def distinct(points: Iterable[Point]) -> Iterator[Point]:
    seen = set()
    for point in points:
        if (key := frozenset(point.items())) not in seen:
            seen.add(key)
            yield point


def lattice_size(domains: Domains) -> float:
    """The number of points in the domain, which is infinite unless all its axes are bounded integers."""
    ends = [
        rational_ends(domain) if domain.kind == "integer" else (None, None) for domain in domains.values()
    ]
    counts = [math.inf if low is None or high is None else float(high - low + 1) for low, high in ends]
    return math.prod(counts)


def lattice_points(domains: Domains) -> Iterator[Point]:
    """Every combination of the integer symbols, from the smallest outwards; the others take simple values."""
    whole = [symbol for symbol, domain in domains.items() if domain.kind == "integer"]
    others = {symbol: simple_values(domain) for symbol, domain in domains.items() if symbol not in whole}
    sources = [_outwards(domains[symbol]) for symbol in whole]
    reached: list[list[sp.Integer]] = [[] for _ in whole]
    number = 0
    for shell in zip_longest(*sources):
        for axis, value in enumerate(shell):
            if value is None:
                continue
            reached[axis].append(value)
            for values in product(*reached[:axis], [value], *reached[axis + 1 :]):
                number += 1
                rest = {symbol: options[number % len(options)] for symbol, options in others.items()}
                yield dict(zip(whole, values, strict=True)) | rest


def _outwards(domain: Domain) -> Iterator[sp.Integer]:
    low, high = (
        way * math.inf if end is None else int(end)
        for end, way in zip(rational_ends(domain), (-1, 1), strict=True)
    )
    start = int(min(max(0, low), high))
    for step in count():
        values = [value for value in dict.fromkeys((start + step, start - step)) if low <= value <= high]
        if not values:
            return
        yield from map(sp.Integer, values)


def _staggered(domains: Domains) -> Iterator[Point]:
    """Each symbol runs through its simple values out of step with the others, so that few coincide."""
    axes = [simple_values(domain) for domain in domains.values()]
    for turn in range(max(map(len, axes))):
        values = (axis[(turn + place * (1 + turn // 3)) % len(axis)] for place, axis in enumerate(axes))
        yield dict(zip(domains, values, strict=True))


def _grid(domains: Domains) -> Iterator[Point]:
    """All combinations of the first few simple values, which hold the signs, 0, 1 and the closed ends."""
    axes = [simple_values(domain) for domain in domains.values()]
    for reach in range(2, 12 if len(axes) > 1 else 0):
        for places in product(*(range(min(reach, len(axis))) for axis in axes)):
            if max(places) == reach - 1:
                yield {symbol: axis[place] for symbol, axis, place in zip(domains, axes, places, strict=True)}


def _diagonals(domains: Domains) -> Iterator[Point]:
    """Points where all symbols are equal, and where two are equal, opposite or reciprocal."""
    for base in islice(_staggered(domains), 8 if len(domains) > 1 else 0):
        for value in dict.fromkeys(base.values()):
            if all(contains(domain, value) for domain in domains.values()):
                yield dict.fromkeys(domains, value)
                break
        for one, other in combinations(domains, 2):
            value = base[one]
            for tied in (value, -value, *([1 / value] if value.is_Rational and value else [])):
                if contains(domains[other], tied):
                    yield base | {other: tied}


def _extremes(domains: Domains, generator: random.Random) -> Iterator[Point]:
    """One symbol at a time goes to an extreme, and then several do together."""
    axes = {symbol: extreme_values(domain) for symbol, domain in domains.items()}
    for turn in range(max(map(len, axes.values()))):
        for symbol, axis in axes.items():
            if turn < len(axis):
                base = {
                    other: generator.choice(simple_values(domain)[:10]) for other, domain in domains.items()
                }
                yield base | {symbol: axis[turn]}
        if len(axes) > 1:
            yield {
                symbol: generator.choice(axis[: turn + 4] or simple_values(domains[symbol]))
                for symbol, axis in axes.items()
            }


def _scattered(domains: Domains, generator: random.Random, count: int) -> Iterator[Point]:
    for _ in range(count):
        yield {symbol: random_value(domain, generator) for symbol, domain in domains.items()}
