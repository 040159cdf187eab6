"""What operations on balls cost in units of work, as the precision rises."""

from functools import cache

from flint import ctx

from derivata.verify.judge.work import spend

_MOST_QUADRATURE_BITS = 400


@cache
def _factors(bits: int) -> tuple[float, float, float]:
    return 1 + (bits / 2500) ** 1.5, 1 + (bits / 350) ** 1.6, 1 + (bits / 250) ** 2


def spend_on_arithmetic(units: float) -> None:
    spend(units * _factors(ctx.prec)[0])


def spend_on_elementary(units: float) -> None:
    spend(units * _factors(ctx.prec)[1])


def spend_on_special(units: float) -> None:
    spend(units * _factors(ctx.prec)[2])


def spend_on_quadrature() -> None:
    """For a function that Arb integrates numerically, in one call that cannot be interrupted."""
    if ctx.prec > _MOST_QUADRATURE_BITS:
        raise NotImplementedError
    spend(ctx.prec**2 // 2)
