"""Far places where waves of unrelated frequencies are all at a crest, a trough or a zero."""

from collections.abc import Iterator
from itertools import product

import sympy as sp
from flint import fmpq, fmpz_mat

from derivata.derivations.domain import Domains
from derivata.verify.judge.search.points.axis import Point, contains, rounded
from derivata.verify.judge.search.points.resonance import CIRCULAR, rates_of
from derivata.verify.judge.search.points.sampling import sample_points

_MOST_WAVES = 3
_CLOSENESS = (10**2, 10**12)  # To about one part in so many of a turn. The first gives a shorter witness.


def aligned_points(whole: sp.Basic, domains: Domains) -> Iterator[Point]:
    """Along each unbounded real symbol, one point for every combination of the waves' quarter turns."""
    for base, symbol in product(sample_points(domains, 1), domains):
        domain = domains[symbol]
        rates = rates_of(whole.atoms(*CIRCULAR), symbol, base)[:_MOST_WAVES] if domain.kind == "real" else []
        for closeness, *quarters in product(_CLOSENESS, *[range(4)] * len(rates)):
            if len(rates) > 1 and (place := _aligned(rates, quarters, closeness)) is not None:
                size = rounded(sp.Rational(int(place.p), int(place.q)), 60)
                yield from [base | {symbol: x} for x in (size, -size) if contains(domain, x)][:1]


def _aligned(rates: list[fmpq], quarters: list[int], closeness: int) -> fmpq | None:
    """An x with each rate * x close to its quarter modulo 4, as a closest vector by Kannan's embedding.

    The unknown is the number of whole turns of the first wave, counted from far enough out to stay positive.
    """
    others = len(rates) - 1
    reach = closeness**others
    unit = reach * closeness
    start = fmpq(quarters[0], 4) + 1000 * reach
    ratios = [rate / rates[0] for rate in rates[1:]]
    misses = [ratio * start - fmpq(quarter, 4) for ratio, quarter in zip(ratios, quarters[1:], strict=True)]
    rows = [
        [1, *((unit * ratio).floor() for ratio in ratios), 0],
        *([0, *(unit * (i == j) for j in range(others)), 0] for i in range(others)),
        [0, *((unit * miss).floor() for miss in misses), 100 * reach],
    ]
    for turns, *_, weight in fmpz_mat(rows).lll().tolist():
        if abs(weight) == 100 * reach:
            return 4 * (start + (turns if weight > 0 else -turns)) / rates[0]
    return None
