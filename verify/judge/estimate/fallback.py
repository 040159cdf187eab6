"""Functions that Arb lacks, from mpmath at two precisions."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.fallback import exactly, require_modest
from derivata.verify.judge.enclose.values import UNKNOWN, Unsupported, Value, ball, to_sympy, widened
from derivata.verify.judge.work import SECOND, guarded

_MOST_BITS = 1200


def borrowed(
    evaluator: Evaluator, name: str, build: Callable[..., sp.Expr], values: Sequence[Value]
) -> Value:
    """`build(*values)`, with its change over two precisions and across the balls as its error."""
    if not all(ball(value).is_finite() for value in values):
        return UNKNOWN
    require_modest(name, values)
    with suppress(Unsupported):
        return exactly(evaluator, name, build, values)
    if ctx.prec > _MOST_BITS:
        raise Unsupported(f"{name} is too slow at this precision")
    if any(ball(value).rel_accuracy_bits() < 20 for value in values):
        return UNKNOWN
    digits = int(ctx.prec * 0.302)
    fine = _value(name, build, values, digits + 15)
    coarse = _value(name, build, [_edge(value) for value in values], digits)
    return widened(fine, 16 * abs(fine - coarse) + abs(fine) * arb(2) ** (8 - ctx.prec))


def _edge(value: Value) -> Value:
    return value if type(value) is fmpq else acb(value.real.upper(), value.imag.upper())


def _value(name: str, build: Callable[..., sp.Expr], values: Sequence[Value], digits: int) -> acb:
    parts = guarded(2 * SECOND, lambda: build(*map(to_sympy, values)).evalf(digits).as_real_imag())
    if parts is None or not all(part.is_Float or part.is_Rational for part in parts):
        raise Unsupported(f"{name} cannot be evaluated here")
    return acb(*(_float(part) if part.is_Float else arb(fmpq(part.p, part.q)) for part in parts))


def _float(number: sp.Float) -> arb:
    negative, mantissa, exponent, _ = number._mpf_
    return arb((-int(mantissa) if negative else int(mantissa), int(exponent)))
