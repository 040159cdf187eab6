"""Integrals over the real line at mpmath's precision, by a rule that reports when it fails.

Integrands work on FLINT's numbers, whose functions are several times faster than mpmath's.
"""

from collections.abc import Callable, Sequence

import mpmath as mp
from flint import arb, ctx

Integrand = Callable[[arb], Sequence[arb]]

_MOST_HALVINGS = 8
_REACH = 40  # In t, where x = sinh(t).
_GUARD_BITS = 17


def whole_line(integrand: Integrand, extra_bits: int = 0) -> list[mp.mpf]:
    """The integrals of several smooth functions that peak near 0 and die away, relative to the largest.

    One of them, such as a density, must have no zero, for the sum stops where all are negligible.
    The trapezoid rule in t, with x = sinh(t), about doubles its digits each time the step is halved.
    `extra_bits` make up for those that the integrand loses.
    """
    with ctx.workprec(mp.mp.prec + _GUARD_BITS + extra_bits):
        goal, step = arb(+mp.eps), 0.25
        sums = _outward(integrand, 0, step, goal)
        for _ in range(_MOST_HALVINGS):
            between = _outward(integrand, step / 2, step, goal)
            change = _largest([new - old for new, old in zip(between, sums, strict=True)])
            sums = [new + old for new, old in zip(between, sums, strict=True)]
            step /= 2
            if change <= goal**0.65 * _largest(sums):
                with mp.extraprec(_GUARD_BITS):
                    return [mp.mpf((step * total).mid()) for total in sums]
    raise ArithmeticError("the trapezoid rule did not converge")


def normal_density(x: arb) -> arb:
    return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()


def normal_cdf(x: arb) -> arb:
    # Far out, FLINT answers an inexact argument with a crude bound and no value.
    return (-x / arb(2).sqrt()).mid().erfc() / 2


def _largest(values: Sequence[arb]) -> arb:
    if not all(value.is_finite() for value in values):
        raise ArithmeticError("the integrand is not finite")
    return max(abs(value.mid()) for value in values)


def _outward(integrand: Integrand, start: float, step: float, goal: arb) -> list[arb]:
    """Sums over t = start + k step, taken in each direction until the terms are negligible."""
    rows, peak = [], arb(0)
    for t, stride in ((start, step), (start - step, -step)):
        while True:
            x, stretch = arb(t).sinh_cosh()
            rows.append([stretch * value for value in integrand(x)])
            size = _largest(rows[-1])
            peak = max(peak, size)
            if size < goal * peak / 1000:
                break
            if abs(t) > _REACH:
                raise ArithmeticError("the integrand does not die away")
            t += stride
    return [sum(column, arb(0)) for column in zip(*rows, strict=True)]
