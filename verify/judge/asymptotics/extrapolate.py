"""The limit of a sequence whose error is a sum of geometric terms."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from flint import acb, arb

_WINDOWS = (11, 9, 7, 5, 3)
_SAFETY = 30


def hull(values: Sequence[acb]) -> acb:
    """A ball that holds all of them."""
    whole = values[0]
    for value in values[1:]:
        whole = whole.union(value)
    return whole


def widen(value: acb, factor: int) -> acb:
    """The ball with its radius multiplied. A real ball stays real."""
    spread = arb(0, factor * value.rad())
    return value.mid() + (acb(spread) if value.imag.is_zero() else acb(spread, spread))


def extrapolate(columns: Sequence[Sequence[acb]]) -> acb:
    """A ball for the common limit of several sequences.

    A method is run on each sequence, with and without its last term, and the spread of the results,
    many times over, is its error. It counts only if that is far below the last step of the sequence.
    """
    step = hull([value for column in columns for value in column[-2:]])
    best = widen(step, 2 * _SAFETY)
    methods: tuple[Callable[[list[acb]], acb], ...] = (
        partial(_richardson, ratio=arb(2)),
        partial(_richardson, ratio=arb(2).sqrt()),
        _shanks,
    )
    noise = hull([column[-1] - column[-1].mid() for column in columns])
    for method in methods:
        for window in _WINDOWS:
            runs = [column[:end][-window:] for column in columns for end in (-1, None)]
            results = [method([value.mid() for value in run]) for run in runs]
            if all(result.is_finite() for result in results):
                found = widen(hull(results) + noise, 2 * _SAFETY)
                if found.rad() < step.rad() and found.rad() < best.rad():
                    best = found
    return best


def _richardson(values: list[acb], ratio: arb) -> acb:
    """Remove the terms ratio^-k, ratio^-2k, ... in turn."""
    for order in range(1, len(values)):
        values = [b + (b - a) / (ratio**order - 1) for a, b in pairwise(values)]
    return values[0]


def _shanks(values: list[acb]) -> acb:
    """Wynn's epsilon algorithm, which finds the ratios itself and allows factors of k."""
    current = values[1 - len(values) % 2 :]
    previous = [acb(0)] * len(current)
    while len(current) > 1:
        steps = zip(previous[1:], pairwise(current), strict=False)
        previous, current = (
            current,
            [(old + 1 / (b - a)).mid() if a != b else acb(arb.nan()) for old, (a, b) in steps],
        )
    return current[0]
