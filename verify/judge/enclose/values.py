"""The evaluator's numbers: exact rationals for as long as they last, and complex balls after that."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import sympy as sp
from flint import acb, arb, ctx, fmpq

Value: TypeAlias = fmpq | acb
Number: TypeAlias = Any  # A value, or one of the kinds of `extended.Extended`.
Scope = dict[sp.Basic, Number]
Node = Callable[[Scope], Number]

UNKNOWN = acb(arb.nan(), arb.nan())  # Nothing can be said at this precision.
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_LARGEST_LOG = 10**300  # It still fits a float.
EXACT_BITS = 60_000  # A rational that would be longer becomes a ball.


class NoValue(ArithmeticError):
    """An expression has no finite value at a point, or none that can be computed."""


class Undefined(NoValue):
    """The expression is certainly undefined here, as at a division by an exact zero."""


class Divergent(Undefined):
    """A sum, an integral or `oo` itself. `sign` is 1 or -1 for a real infinity, and otherwise 0.

    Unless it is `certified`, the divergence was judged from samples.
    """

    def __init__(self, reason: str, sign: int = 0, certified: bool = False) -> None:
        super().__init__(reason)
        self.sign, self.certified = sign, certified


class Unsupported(NoValue):
    """The value may well exist, but no method here reaches it."""


class Indeterminate(Unsupported):
    """A method fails on this range, and may succeed on a narrower one."""


class Unsettled(Indeterminate):
    """A term that is smaller in the end has not yet fallen behind a larger one."""


class OutOfReach(Unsupported):
    """The behaviour at infinity is known, and sets in too late for a bound. An estimate would miss it."""


@contextmanager
def auxiliary() -> Iterator[None]:
    """A pole met by a method, at a node or in a rewritten form, says nothing of the expression itself."""
    try:
        yield
    except Divergent:
        raise
    except Undefined as error:
        raise Unsupported(f"a method met a point where {error}") from None


def ball(value: Value) -> acb:
    return value if type(value) is acb else acb(value)


def rational(value: Value) -> fmpq | None:
    """The value as a rational, if it is known to be exactly one of modest length."""
    if type(value) is fmpq:
        return value
    if value.is_exact() and value.imag.is_zero() and value.is_finite():
        return ZERO if value.is_zero() else midpoint(value.real) if abs(log2(value)) < EXACT_BITS else None
    return None


def integer(value: Value) -> int | None:
    exact = rational(value)
    return int(exact.p) if exact is not None and exact.q == 1 else None


def midpoint(value: arb) -> fmpq:
    """The centre of a real ball as a rational."""
    mantissa, exponent = value.mid().man_exp()
    if abs(exponent) > 20 * EXACT_BITS:
        raise Unsupported("a number is too large or too small to write out")
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def is_zero(value: Value) -> bool:
    return value == 0 if type(value) is fmpq else value.is_zero()


def is_real(value: Value) -> bool:
    return type(value) is fmpq or value.imag.is_zero()


def real(value: Value) -> fmpq | arb:
    """A value that has to be real, as in a comparison. An imaginary part that may be zero counts as zero."""
    if type(value) is fmpq:
        return value
    if value.is_finite() and not value.imag.contains(0):
        raise Undefined("a number that is not real is compared with another")
    return value.real


def simplest(value: Value) -> Value:
    """A short rational in place of a ball that holds nothing else."""
    exact = rational(value)
    return exact if exact is not None and exact.height_bits() < 200 else value


def disc(radius: Value | arb, is_complex: bool = True) -> acb:
    """A ball around zero that holds every number, or every real number, of at most this size."""
    spread = arb(0, acb(radius).abs_upper())
    return acb(spread, spread) if is_complex else acb(spread)


def between(one: Value | arb | int, other: Value | arb | int) -> acb:
    """A ball that holds both, and all between them."""
    return acb(one).union(acb(other))


def tighter(one: acb, other: acb) -> acb:
    """The narrower of two enclosures of one number."""
    return one if (one.is_finite() and not one.rad() > other.rad()) or not other.is_finite() else other


def log2(value: Value | arb) -> float:
    """An upper bound on log2 |value|, within 1 of the truth for a narrow ball; -inf at zero."""
    size = (arb(value) if type(value) is fmpq else value).abs_upper()
    if not size.is_finite():
        return math.inf
    if size.is_zero():
        return -math.inf
    mantissa, exponent = size.man_exp()
    return float(max(min(int(exponent) + mantissa.bit_length(), _LARGEST_LOG), -_LARGEST_LOG))


def error_log2(value: Value) -> float:
    """log2 of the radius."""
    return -math.inf if type(value) is fmpq else log2(value.rad()) if value.is_finite() else math.inf


def widened(value: Value, error: Value | arb) -> acb:
    """The value with an error added to its radius. A real value stays real."""
    return value + disc(error, not is_real(value))


def to_sympy(value: Value) -> sp.Expr:
    """An exact rational, or the centre of a ball as a Float of the current precision."""
    if (exact := rational(value)) is not None:
        return sp.Rational(int(exact.p), int(exact.q))
    parts = [part.mid().man_exp() for part in (value.real, value.imag)]
    re, im = (
        sp.Float((int(man < 0), abs(int(man)), int(exp)), precision=ctx.prec) if man else sp.S.Zero
        for man, exp in parts
    )
    return re + sp.I * im


def show(value: Value, digits: int = 15) -> str:
    """A short fraction, or a decimal of at most `digits` digits, all of them right but for rounding."""
    exact = rational(value)
    if exact is not None and exact.height_bits() <= (130 if exact.q == 1 else 30):
        return str(exact)
    with ctx.workprec(max(ctx.prec, 4 * digits + 20)):
        number = ball(value)
        re, im = (_decimal(part, digits) for part in (number.real, number.imag))
    if im == "0":
        return re
    return f"{im}*I" if re == "0" else f"{re} + {im}*I".replace("+ -", "- ")


def _decimal(part: arb, digits: int) -> str:
    if not part.is_finite():
        return "unknown"
    if part.contains(0):
        return "0"
    if abs(log2(part)) > 1e15:
        return f"{'-' if part < 0 else ''}exp({_decimal(abs(part).log(), 8)})"
    known = max(1, min(digits, int(min(part.rel_accuracy_bits(), 10**6) * math.log10(2))))
    mantissa, _, exponent = part.mid().str(known, radius=False).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}e{exponent}" if exponent else mantissa


def raising(kind: type[NoValue], *details: str | int | bool) -> Node:
    """A node that never has a value."""

    def node(scope: Scope) -> Value:
        raise kind(*details)

    return node
