"""Functions that Arb lacks: exactly from SymPy at rational arguments, or from mpmath at two precisions."""

from collections.abc import Callable, Sequence

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.values import (
    UNKNOWN,
    Undefined,
    Unsupported,
    Value,
    ball,
    log2,
    mode,
    rational,
    to_sympy,
    widened,
)

_MOST_BITS = 1200


def borrowed(name: str, call: Callable[..., sp.Expr], values: Sequence[Value]) -> Value:
    """`call(*values)`, with its change over two precisions and across the balls as its error."""
    if mode.holomorphic or not all(ball(value).is_finite() for value in values):
        return UNKNOWN
    if any(log2(value) > 200 for value in values):
        raise Unsupported(f"an argument of {name} is too large")
    try:
        centre = call(*map(to_sympy, values))
        if centre.is_Rational and all(rational(value) is not None for value in values):
            return fmpq(centre.p, centre.q)
        if centre in (sp.zoo, sp.oo, -sp.oo):
            raise Undefined(f"{name} is taken at a singularity")
        if ctx.prec > _MOST_BITS:
            raise Unsupported(f"{name} is too slow at this precision")
        if any(ball(value).rel_accuracy_bits() < 20 for value in values):
            return UNKNOWN
        digits = int(ctx.prec * 0.302)
        fine = _as_ball(centre.evalf(digits + 15), name)
        coarse = _as_ball(call(*(to_sympy(_edge(value)) for value in values)).evalf(digits), name)
    except (Undefined, Unsupported, MemoryError):
        raise
    except Exception as error:  # SymPy and mpmath refuse arguments with errors of many kinds.
        raise Unsupported(f"{name} cannot be evaluated here") from error
    return widened(fine, 16 * abs(fine - coarse) + abs(fine) * arb(2) ** (8 - ctx.prec))


def _edge(value: Value) -> Value:
    return value if type(value) is fmpq else acb(value.real.upper(), value.imag.upper())


def _as_ball(number: sp.Expr, name: str) -> acb:
    parts = number.as_real_imag()
    if not all(part.is_Float or part.is_Rational for part in parts):
        raise Unsupported(f"{name} cannot be evaluated here")
    return acb(*(_float(part) if part.is_Float else arb(fmpq(part.p, part.q)) for part in parts))


def _float(number: sp.Float) -> arb:
    negative, mantissa, exponent, _ = number._mpf_
    return arb((-int(mantissa) if negative else int(mantissa), int(exponent)))
