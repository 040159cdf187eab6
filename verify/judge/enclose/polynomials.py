"""Orthogonal polynomials of low degree, by their three-term recurrences."""

from collections.abc import Callable, Sequence

from flint import fmpq

from derivata.verify.judge.enclose.definitions import whole
from derivata.verify.judge.enclose.values import ONE, ZERO, Number

_HIGHEST_DEGREE = 24  # In balls, each step of a recurrence can cost a bit.

# a and b in p(k + 1) = a p(k) - b p(k - 1), from k, the parameters and x.
_RECURRENCES: dict[str, Callable[..., tuple[Number, Number]]] = {
    "legendre": lambda k, x: (x * fmpq(2 * k + 1, k + 1), fmpq(k, k + 1)),
    "chebyshevt": lambda k, x: (2 * x if k else x, ONE),
    "chebyshevu": lambda k, x: (2 * x, ONE),
    "hermite": lambda k, x: (2 * x, fmpq(2 * k)),
    "laguerre": lambda k, x: ((2 * k + 1 - x) / (k + 1), fmpq(k, k + 1)),
    "assoc_laguerre": lambda k, a, x: ((2 * k + 1 + a - x) / (k + 1), (k + a) / (k + 1)),
    "gegenbauer": lambda k, a, x: (2 * (k + a) * x / (k + 1), (k + 2 * a - 1) / (k + 1)),
}


def by_recurrence(name: str, arguments: Sequence[Number]) -> Number | None:
    """None unless it is such a polynomial."""
    degree = whole(arguments[0]) if name in _RECURRENCES else None
    if degree is None or not 0 <= degree <= _HIGHEST_DEGREE:
        return None
    earlier, current = ZERO, ONE
    for k in range(degree):
        a, b = _RECURRENCES[name](k, *arguments[1:])
        earlier, current = current, a * current - b * earlier
    return current
