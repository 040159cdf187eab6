"""The tail of a series with a smooth summand, from its differences."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise

from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.values import (
    ONE,
    ZERO,
    Divergent,
    Unsupported,
    Value,
    ball,
    log2,
    widened,
)
from derivata.verify.judge.estimate.curve import Curve
from derivata.verify.judge.estimate.integral import persists, ray

NO_SUM = "the series could not be summed"


def _differences(curve: Curve, start: int, count: int) -> list[acb]:
    """f, Delta f, Delta^2 f, ... at `start`."""
    row = [ball(curve.sharp(partial(fmpq, start + step))) for step in range(count)]
    leading = []
    while row:
        leading.append(row[0])
        row = [later - earlier for earlier, later in pairwise(row)]
    return leading


@lru_cache(maxsize=16)
def _gregory(count: int) -> list[fmpq]:
    """The coefficients of 1/log(1 + x) - 1/x."""
    found = [ONE]
    for n in range(1, count + 1):
        found.append(-sum((found[k] * fmpq((-1) ** (n - k), n - k + 1) for k in range(n)), ZERO))
    return found[1:]


def _asymptotic_sum(terms: Sequence[acb], bits: int) -> acb:
    """Stop where three terms in a row are smallest, and take them for the error."""
    sizes = [log2(term) for term in terms]
    stop = min(range(3, len(terms)), key=lambda place: max(sizes[place - 2 : place + 1]))
    error = sum((abs(term) for term in terms[stop - 2 : stop + 1]), arb(0))
    if not log2(error) <= max(sizes[:3]) - bits / 2:
        raise Unsupported(NO_SUM)
    return widened(sum(terms[:stop], acb(0)), 16 * error)


def gregory_correction(curve: Curve, start: int) -> acb:
    """The sum from `start` less the integral from there, by Gregory's form of the Euler-Maclaurin formula."""
    bits, order = ctx.prec, ctx.prec // 3
    with ctx.workprec(bits + order + 40):
        differences = _differences(curve, start, order)
        # The integral is of the summand's own continuation, so that must be the smooth one between integers.
        newton = [value * arb(0.5).bin(k) for k, value in enumerate(differences)]
        if not _asymptotic_sum(newton, bits).overlaps(ball(curve.sharp(partial(fmpq, 2 * start + 1, 2)))):
            raise Unsupported(NO_SUM)
        return _asymptotic_sum(
            [g * value for g, value in zip(_gregory(order), differences, strict=True)], bits
        )


def wave_tail(amplitude: Curve, omega: acb, start: int) -> Value:
    """The sum of amplitude(n) z^n from `start`, with z = exp(i omega). Unless z = 1, by Euler's transform."""
    if omega.is_zero():
        correction = gregory_correction(amplitude, start)
        try:
            return correction + ray(amplitude, fmpq(start), inner=True)
        except Divergent as error:
            raise Divergent("the series diverges", error.sign) from None
    if persists(amplitude):
        raise Unsupported(NO_SUM)
    bits, order = ctx.prec, ctx.prec // 3
    z = (acb(0, 1) * omega).exp()
    ratio = z / (1 - z)
    with ctx.workprec(bits + 40 + int(order * (1 + max(log2(ratio), 0)))):
        differences = _differences(amplitude, start, order)
    total = _asymptotic_sum([ratio**k * value for k, value in enumerate(differences)], bits)
    return total * (acb(0, start) * omega).exp() / (1 - z)
