"""Integrals over the real line at mpmath's precision, by a rule that reports when it fails."""

from collections.abc import Callable, Sequence
from functools import cache

import mpmath as mp

_MOST_HALVINGS = 8
_REACH = 40  # In t, where x = sinh(t).


def whole_line(integrand: Callable[[mp.mpf], Sequence[mp.mpf]]) -> list[mp.mpf]:
    """The integrals of several smooth functions that peak near 0 and die away, relative to the largest.

    One of them, such as a density, must have no zero, for the sum stops where all are negligible.
    The trapezoid rule in t, with x = sinh(t), about doubles its digits each time the step is halved.
    """
    goal = +mp.eps
    with mp.extradps(5):
        step = mp.mpf(1) / 4
        sums = _outward(integrand, mp.mpf(0), step, goal)
        for _ in range(_MOST_HALVINGS):
            between = _outward(integrand, step / 2, step, goal)
            change = max(abs(new - old) for new, old in zip(between, sums, strict=True))
            sums = [new + old for new, old in zip(between, sums, strict=True)]
            step /= 2
            if change <= goal**0.65 * max(map(abs, sums)):
                return [step * total for total in sums]
    raise ArithmeticError("the trapezoid rule did not converge")


@cache
def _node(t: mp.mpf, precision: int) -> tuple[mp.mpf, mp.mpf]:
    return mp.sinh(t), mp.cosh(t)


def _outward(
    integrand: Callable[[mp.mpf], Sequence[mp.mpf]], start: mp.mpf, step: mp.mpf, goal: mp.mpf
) -> list[mp.mpf]:
    """Sums over t = start + k step, taken in each direction until the terms are negligible."""
    rows, peak = [], mp.mpf(0)
    for t, stride in ((start, step), (start - step, -step)):
        while True:
            x, stretch = _node(t, mp.mp.prec)
            rows.append([stretch * value for value in integrand(x)])
            size = max(map(abs, rows[-1]))
            peak = max(peak, size)
            if size < goal * peak / 1000:
                break
            if abs(t) > _REACH:
                raise ArithmeticError("the integrand does not die away")
            t += stride
    return [mp.fsum(column) for column in zip(*rows, strict=True)]
