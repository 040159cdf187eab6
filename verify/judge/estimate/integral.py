"""Definite integrals: cut the range at the integrand's landmarks, and find a rule for each piece."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.landmarks import real_part
from derivata.verify.judge.enclose.tree import is_holomorphic
from derivata.verify.judge.enclose.values import (
    ONE,
    ZERO,
    Divergent,
    NoValue,
    Unsupported,
    Value,
    ball,
    is_real,
    is_zero,
    log2,
    midpoint,
    mode,
    to_sympy,
    widened,
)
from derivata.verify.judge.estimate.acceleration import extrapolate
from derivata.verify.judge.estimate.approach import approach_to, revives
from derivata.verify.judge.estimate.chirps import half_turns
from derivata.verify.judge.estimate.curve import Curve
from derivata.verify.judge.estimate.cuts import cuts_of
from derivata.verify.judge.estimate.races import fades, is_unsettled, levels_off
from derivata.verify.judge.estimate.rules import LATE_CHANGE, DoubleExponential, enclosed, gauss
from derivata.verify.judge.estimate.waves import (
    amplitude_curve,
    by_frequency,
    common_period,
    phases,
    slope,
    tidied,
)

_MOST_HALVINGS = 9
_NO_CONVERGENCE = "the quadrature does not converge"
_POSITIVE = sp.Dummy("u", positive=True)


def integrate(curve: Curve, low: Value | None, high: Value | None, inner: bool = False) -> Value:
    """The integral over a real range with low < high, where None is infinite.

    An `inner` integral is one of many, so it goes without the dearer rigorous rule.
    """
    if low is not None and is_zero(low) and _straightened(curve.expr, curve.variable, -1) is not None:
        rest = [partial(integrate, curve, ONE, None, inner)] if high is None else []
        return total_of([partial(_piece, curve, ZERO, ONE if high is None else high, inner), *rest])
    marks = cuts_of(curve, low, high)
    ends = [*([] if low is None else [low]), *marks, *([] if high is None else [high])] or [ZERO]
    if mode.recut and not inner:
        ends = _recut(ends, low is None, high is None)
    pieces = [partial(_piece, curve, a, b, inner) for a, b in pairwise(ends)]
    if low is None:
        pieces.append(partial(ray, curve.mirrored(), _negated(ends[0]), inner))
    if high is None:
        pieces.append(partial(ray, curve, ends[-1], inner))
    return total_of(pieces)


def _recut(ends: list[Value], from_infinity: bool, to_infinity: bool) -> list[Value]:
    """More cuts, which give every piece other nodes."""
    centres = [midpoint(ball(end).real) for end in ends]
    cuts = [(4 * one + 3 * other) / 7 for one, other in pairwise(centres)]
    middle = [end for pair in zip(ends, cuts, strict=False) for end in pair] + ends[-1:]
    return [centres[0] - fmpq(5, 7)] * from_infinity + middle + [centres[-1] + fmpq(5, 7)] * to_infinity


def total_of(pieces: Iterable[Callable[[], Value]]) -> Value:
    """The sum of the pieces, which diverges if any does, and has a sign only if they agree on it."""
    total: Value = ZERO
    divergences = []
    for piece in pieces:
        try:
            total = total + piece()
        except Divergent as error:
            divergences.append(error)
    if divergences:
        signs = {error.sign for error in divergences}
        raise Divergent(str(divergences[0]), signs.pop() if len(signs) == 1 else 0)
    return total


def _negated(value: Value) -> Value:
    # Unary minus would round an end to the working precision, and `acb.neg` leaves the sign as it is.
    return -value if type(value) is fmpq else acb(value.real.neg(exact=True))


def _piece(curve: Curve, low: Value, high: Value, inner: bool, depth: int = 0) -> Value:
    """A finite range, halved wherever no rule will vouch for it."""
    if is_zero(low) and (turned := _straightened(curve.expr, curve.variable, -1)) is not None:
        return integrate(Curve(turned[0], _POSITIVE, curve.scope), ball(high) ** ball(turned[1]), None, inner)
    if is_zero(high) and _straightened(curve.mirrored().expr, curve.variable, -1) is not None:
        return _piece(curve.mirrored(), ZERO, _negated(low), inner)
    smooth = not inner and is_holomorphic(curve.expr, curve.variable)
    value = enclosed(curve, low, high) if smooth else gauss(curve, low, high)
    if value is None:
        value = DoubleExponential(curve, low, high).integral()
    if value is None and depth <= 1 and not inner:
        value = _from_both_ends(curve, low, high)
    if value is not None:
        return value
    if depth >= _MOST_HALVINGS:
        raise Unsupported(_NO_CONVERGENCE)
    ends = [low, *(cuts_of(curve, low, high) or [_middle(low, high)]), high]
    return total_of(partial(_piece, curve, a, b, inner, depth + 1) for a, b in pairwise(ends))


def _from_both_ends(curve: Curve, low: Value, high: Value) -> Value | None:
    """Measure each half from its own end, so that 1 - x is exact however close x comes to 1."""
    if type(low) is not fmpq or type(high) is not fmpq or curve.is_nested:
        return None
    total: Value = ZERO
    for end, way in ((high, -1), (low, 1)):
        shifted = tidied(curve.expr).xreplace({curve.variable: to_sympy(end) + way * _POSITIVE})
        shifted = shifted.replace(
            lambda part: part.is_Add and part.is_polynomial(_POSITIVE),
            lambda part: sp.expand_multinomial(part),
        )
        half = DoubleExponential(Curve(shifted, _POSITIVE, curve.scope), ZERO, (high - low) / 2).integral()
        if half is None:
            return None
        total = total + half
    return total


def _middle(low: Value, high: Value) -> Value:
    """A range of many magnitudes is halved in the logarithm."""
    a, b = ball(low).real, ball(high).real
    if a >= 0 and b > 1000 * (a + 1):
        return midpoint(((a + 1) * b).sqrt())
    if b <= 0 and a < 1000 * (b - 1):
        return -midpoint(((b - 1) * a).sqrt())
    return midpoint((a + b) / 2)


@lru_cache(maxsize=500)
def _straightened(expr: sp.Expr, x: sp.Symbol, way: int) -> tuple[sp.Expr, fmpq] | None:
    """The integrand in u = x^p, and p, if a phase is a multiple of x^p, p is not 1, and `way` is its sign."""
    for phase in phases(expr, x):
        base, power = phase.as_independent(x, as_Add=True)[1].as_independent(x, as_Add=False)[1].as_base_exp()
        if base == x and power.is_Rational and power * way > 0 and power != 1:
            turned = (
                tidied(expr).xreplace({x: _POSITIVE ** (1 / power)})
                * _POSITIVE ** (1 / power - 1)
                / abs(power)
            )
            if all(slope(angle, _POSITIVE) is not None for angle in phases(turned, _POSITIVE)):
                return turned, fmpq(power.p, power.q)
    return None


def ray(curve: Curve, start: Value, inner: bool = False) -> Value:
    """The integral from `start`, past which there are no landmarks, to infinity."""
    if inner and not phases(curve.expr, curve.variable):
        return _steady_ray(curve, start, inner)
    if (reach := _reach(curve, start)) is not None:
        end, rest = reach
        return widened(integrate(curve, start, end, inner), rest)
    edge = fmpq(max(midpoint(ball(start).real).floor(), 0) + 2)
    if (turned := _straightened(curve.expr, curve.variable, 1)) is not None:
        tail = partial(
            integrate, Curve(turned[0], _POSITIVE, curve.scope), ball(edge) ** ball(turned[1]), None, inner
        )
        return total_of([partial(integrate, curve, start, edge, inner), tail])
    if (ends := half_turns(curve, edge, ctx.prec // 4 + 16)) is not None:
        panels = [_piece(curve, a, b, place > 2) for place, (a, b) in enumerate(pairwise(ends))]
        if _alternates(panels) and (value := extrapolate(panels)) is not None:
            return integrate(curve, start, ends[0], inner) + value
    groups = by_frequency(curve, wrap=False)
    if groups is None:
        return _periodic_ray(curve, start, edge, inner)
    if all(omega.is_zero() for omega, _ in groups):
        return _steady_ray(curve, start, inner)
    pieces = [partial(_wave_ray, curve, edge, omega, amplitude) for omega, amplitude in groups]
    total = total_of([partial(integrate, curve, start, edge, inner), *pieces])
    return real_part(total) if is_real(curve(edge + fmpq(1, 7))) and ball(total).imag.contains(0) else total


def _reach(curve: Curve, start: Value) -> tuple[Value, arb] | None:
    """A point past which an integrand that falls exponentially is negligible, and a size for the rest."""
    anchor = midpoint(ball(start).real)
    largest = -float("inf")
    quiet: list[tuple[fmpq, float]] = []
    try:
        for power in (*range(-6, 24), 30, 40):
            span = fmpq(2) ** power
            floor = largest - ctx.prec - 10
            size = power + max(
                curve.size(anchor + span * share, floor - power) for share in (fmpq(8, 7), fmpq(16, 11))
            )
            quiet = [*quiet, (span, size)] if size <= floor and largest > -float("inf") else []
            largest = max(largest, size)
            if size == float("inf") or (power >= 20 and not quiet):
                return None
            if len(quiet) >= (3 if curve.is_nested else 8):
                break
    except NoValue:
        if len(quiet) < 2:
            return None
    if not quiet or largest - quiet[-1][1] < 2 * ctx.prec:
        return None
    if revives(curve, None, 1, log2(abs(anchor) + quiet[-1][0]), largest - ctx.prec / 2):
        raise Unsupported(LATE_CHANGE)
    span = quiet[0][0] * fmpq(8, 7)
    if curve.is_nested:  # Its values are dear, so the range is trimmed more closely.
        with suppress(NoValue):
            for _ in range(5):
                floor = largest - ctx.prec - 4 - log2(span)
                if any(curve.size(anchor + span * fmpq(share, 97), floor) > floor for share in (85, 87, 92)):
                    break
                span *= fmpq(7, 8)
    return anchor + span, arb(2) ** int(largest - ctx.prec)


def _steady_ray(curve: Curve, start: Value, inner: bool) -> Value:
    total: Value = ZERO
    scale = max(ONE, abs(midpoint(ball(start).real)) / 4)
    for _ in range(4):
        if (value := DoubleExponential(curve, start, None, scale).integral()) is not None:
            return total + value
        scale *= 30
        end = midpoint(ball(start).real) + scale
        total, start = total + _piece(curve, start, end, inner), end
    raise Unsupported(_NO_CONVERGENCE)


def _wave_ray(curve: Curve, start: fmpq, omega: acb, amplitude: dict[sp.Expr, sp.Expr]) -> Value:
    """The integral of amplitude(x) exp(i omega x); that of x^p is start^(p+1) E_(-p)(-i omega start)."""
    x, envelope = curve.variable, amplitude_curve(curve, amplitude)
    if omega.is_zero():
        return _steady_ray(envelope, start, False)
    if all(
        slow == 1 or (slow.as_base_exp()[0] == x and not slow.as_base_exp()[1].has(x)) for slow in amplitude
    ):
        terms = [
            (ball(curve.constant(c)), ball(curve.constant(sp.S.Zero if slow == 1 else slow.as_base_exp()[1])))
            for slow, c in amplitude.items()
        ]
        if all(power.real < 0 for _, power in terms):
            z = acb(0, -omega.real * start)
            return sum((c * ball(start) ** (power + 1) * z.expint(-power) for c, power in terms), acb(0))
    if persists(envelope):
        if phases(envelope.expr, x):  # An ever faster oscillation converges without dying away.
            raise Unsupported(_NO_CONVERGENCE)
        if may_yet_fall(envelope):
            raise Unsupported(LATE_CHANGE)
        raise Divergent("the integrand oscillates without dying away")
    frequency = sp.Dummy("omega")
    wave = Curve(envelope.expr * sp.exp(sp.I * frequency * x), x, curve.scope | {frequency: omega})
    value = extrapolate(_panels(wave, start, acb(arb.pi() / abs(omega.real))))
    if value is None:
        raise Unsupported(_NO_CONVERGENCE)
    return value


def persists(curve: Curve) -> bool:
    """Whether the curve is no smaller at 10^300 and 10^600 than at 10^150, and so does not die away."""
    try:
        rows = [
            [ball(curve.sharp(partial(fmpq, 10**power + step))) for step in range(4)]
            for power in (150, 300, 600)
        ]
    except NoValue:
        return False
    if not all(value.is_finite() for row in rows for value in row):
        return False
    heights = [max(value.abs_lower() for value in row) for row in rows]
    margin = 20 if phases(curve.expr, curve.variable) else 1.001
    return all(first > 0 and later * margin > first for first, later in pairwise(heights)) and (
        margin < 2 or heights[0] > 1e-2
    )


def may_yet_fall(curve: Curve) -> bool:
    """Whether a curve that persists falls too slowly to show, or may begin to beyond 10^150."""
    expr, approach = curve.expr, approach_to(curve, None)
    return is_unsettled(expr, approach, 500) or (
        fades(expr, approach, 500) and not levels_off(expr, approach)
    )


def _panels(curve: Curve, start: Value, width: acb, factor: int = 1) -> list[Value]:
    with ctx.workprec(2 * ctx.prec):
        ends = [start + width * step for step in range(factor * (ctx.prec // 4 + 16) + 1)]
    kinked = not is_holomorphic(curve.expr, curve.variable)
    return [
        integrate(curve, a, b, place > 2) if kinked else _piece(curve, a, b, place > 2)
        for place, (a, b) in enumerate(pairwise(ends))
    ]


def _periodic_ray(curve: Curve, start: Value, edge: fmpq, inner: bool) -> Value:
    """Integrate between half periods, and extrapolate the sums of those panels or of their pairs."""
    period = common_period(curve)
    if period is None:
        return _steady_ray(curve, start, inner)
    half = period / 2
    first = half * (midpoint((edge / half).real).floor() + 1)
    panels = _panels(curve, first, half, 2)
    heights = [max(log2(panel) for panel in panels[place : place + 2]) for place in (len(panels) // 16, -3)]
    value = None
    if heights[1] < heights[0]:
        value = extrapolate(panels[: len(panels) // 2]) if _alternates(panels) else None
        if value is None and not curve.has_far_scale:
            value = extrapolate([one + other for one, other in zip(panels[::2], panels[1::2], strict=True)])
    if value is None or not curve.size(first + half * fmpq(7 * 10**12 + 2, 7)) < heights[0] - log2(half) - 3:
        raise Unsupported(_NO_CONVERGENCE)
    return integrate(curve, start, first, inner) + value


def _alternates(panels: list[Value]) -> bool:
    return all((ball(one) * ball(other).conjugate()).real < 0 for one, other in pairwise(panels[-9:]))
