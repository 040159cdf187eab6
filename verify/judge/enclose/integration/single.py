"""Definite integrals in one variable: cut the range at its kinks and singularities, and bound each part."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.curve import Bound, Curve, allowance, goal_bits
from derivata.verify.judge.enclose.expansions.monomials import EARLIEST
from derivata.verify.judge.enclose.extended import is_plain
from derivata.verify.judge.enclose.integration.quadrature import Arm, End, Integrand, Part, Piece, refine
from derivata.verify.judge.enclose.rational_functions import zeros_and_turns
from derivata.verify.judge.enclose.switches import switches
from derivata.verify.judge.enclose.values import (
    ONE,
    ZERO,
    Divergent,
    Number,
    Unsupported,
    Value,
    auxiliary,
    ball,
    between,
    disc,
    is_real,
    is_zero,
    log2,
    midpoint,
    to_sympy,
)
from derivata.verify.judge.work import SECOND, guarded, remembered, spent

_DISTANCE = sp.Dummy("distance")
_MOST_GUESSES = 12
_LONG = 64  # A longer range is measured from both ends, so that neither loses digits.


class Limit(NamedTuple):
    """A finite `value`, with a formula for it if there is one, or else an infinity of this `sign`."""

    value: Number = None
    formula: sp.Expr | None = None
    sign: int = 0


def limit_at(curve: Curve, formula: sp.Expr) -> Limit:
    try:
        return Limit(curve.constant(formula), formula)
    except Divergent as error:
        if not error.sign:
            raise Unsupported("a limit is infinite in a complex direction") from None
        return Limit(sign=error.sign)


def oriented(low: Limit, high: Limit, forwards: Callable[[Limit, Limit], Bound]) -> Bound:
    """The integral between distinct real limits in either order, from that with the smaller one first."""
    if low.sign == high.sign != 0:
        return Bound(ZERO)
    if low.sign < high.sign if low.sign or high.sign else ball(high.value - low.value).real > 0:
        return forwards(low, high)
    try:
        value, sharp = forwards(high, low)
    except Divergent as error:
        raise Divergent(str(error), -error.sign, error.certified) from None
    return Bound(-value, sharp)


@auxiliary()
def integral(curve: Curve, low: Limit, high: Limit, work: float | None = None) -> Bound:
    """Between complex limits, the path is straight. All parameters are plain values."""
    goal, deadline = goal_bits(), spent() + (allowance() if work is None else work)
    finite = [end.value for end in (low, high) if not end.sign]
    if len(finite) == 2 and is_zero(span := high.value - low.value):
        return Bound(ZERO)
    if len(finite) == 2 and ball(span).contains(0):
        return Bound(span * curve(between(*finite)))
    if not all(ball(end).is_finite() for end in finite):
        raise Unsupported("a limit of an integral has no bound")
    if not all(map(is_real, finite)):
        if len(finite) < 2:
            raise Unsupported("an infinite path does not lie on the real line")
        along = curve.derived(lambda s: curve(low.value + span * s) * span)
        return integral(along, Limit(ZERO), Limit(ONE), work)
    with ctx.extraprec(16):
        return oriented(low, high, lambda a, b: _with_guesses(curve, a, b, goal, deadline))


class _Guess(Exception):
    """A simple number near which the integrand has no bound, and so perhaps a singularity."""


def _with_guesses(curve: Curve, low: Limit, high: Limit, goal: int, deadline: float) -> Bound:
    cuts = _landmarks(curve)
    for _ in range(_MOST_GUESSES):
        inside = [cut for cut in cuts if _before(low, cut) and _before(cut, high)]
        inside.sort(key=lambda cut: ball(cut.value).real.mid())
        inside = [cut for place, cut in enumerate(inside) if not place or _before(inside[place - 1], cut)]
        ends = [low, *(inside or [Limit(ZERO)] * bool(low.sign and high.sign)), high]
        arms: list[Arm] = []
        try:
            parts = [part for a, b in pairwise(ends) for part in _parts(curve, a, b, ends, arms, goal)]
            return refine(parts, arms, goal, deadline)
        except _Guess as guess:
            cuts += guess.args
    raise Unsupported("the integrand has too many singularities")


def _before(one: Limit, other: Limit) -> bool:
    return one.sign < other.sign if one.sign or other.sign else ball(one.value).real < ball(other.value).real


def _landmarks(curve: Curve) -> list[Limit]:
    """The rational points at which a polynomial or a rational part vanishes or turns."""
    found: dict[str, Value] = {}
    for switch, breaks in switches(curve.expr, curve.variable).items() if curve.is_literal else ():
        if curve.knows(switch):
            marks = zeros_and_turns(switch, curve.variable, curve.constant, True) or []
            # A smooth landmark helps only where it is far from the origin.
            found |= {str(x): x for x in marks if type(x) is fmpq and (breaks or not 0 < abs(x) < EARLIEST)}
    return [Limit(x) for x in found.values()]


def _parts(
    curve: Curve, low: Limit, high: Limit, ends: Sequence[Limit], arms: list[Arm], goal: int
) -> list[Part]:
    """The parts between two neighbouring cuts. Each is measured from a cut, on an arm that joins `arms`."""
    sides = [(_arm(curve, end, way, ends), end) for end, way in ((low, 1), (high, -1)) if not end.sign]
    arms += [arm for arm, _ in sides]
    length = arb(EARLIEST) if len(sides) == 1 else ball(high.value - low.value).real
    near = arb(0, (length.min(arb(1)) * 2.0**-24).abs_upper())
    singular = [arm.continued(near, disc(near)) is None for arm, _ in sides]
    parts: list[Part] = []
    if len(sides) == 1:
        parts.append(End(sides[0][0], fmpq(EARLIEST), True, goal))
    elif singular[1] or length > _LONG:
        length /= 2
    else:
        sides.pop()
    for (arm, _), is_singular in zip(sides, singular, strict=False):
        start = max(fmpq(EARLIEST), fmpq(2) ** int(2 - log2(length)))
        parts.append(Piece(arm, arb(1 / start) if is_singular else arb(0), length))
        parts += [End(arm, start, False, goal)] if is_singular else []
    return parts


def _arm(curve: Curve, origin: Limit, way: int, ends: Sequence[Limit]) -> Arm:
    def place(s: Number) -> Number:
        step = s if way > 0 else -s
        return step if is_plain(origin.value) and is_zero(origin.value) else step + origin.value

    def near_origin() -> Integrand | None:
        """A ball cannot show that cos(x) vanishes at pi/2, but SymPy's cos(pi/2 - s) is sin(s)."""
        if type(origin.value) is fmpq or origin.formula is None or not curve.is_literal:
            return None
        shifted = _shifted(curve.expr, curve.variable, origin.formula, way)
        return None if shifted is None else Curve.of(shifted, _DISTANCE, curve.scope, curve.evaluator)

    def on_narrow(s: acb) -> None:
        around = ball(place(s)).real
        if log2(around) < 60 and not any(
            not end.sign and around.overlaps(ball(end.value).real) for end in ends
        ):
            for unit, value, largest in ((sp.S.One, ONE, 64), (sp.pi, acb.pi(), 12)):
                centre = midpoint((acb(around) / value).real)
                simple = Fraction(int(centre.p), int(centre.q)).limit_denominator(largest)
                share = fmpq(simple.numerator, simple.denominator)
                if around.overlaps(ball(share * value).real):
                    raise _Guess(Limit(share * value, to_sympy(share) * unit))

    return Arm(lambda s: curve(place(s)), near_origin, on_narrow)


@remembered
def _shifted(expr: sp.Expr, variable: sp.Symbol, origin: sp.Expr, way: int) -> sp.Expr | None:
    def shifted() -> sp.Expr:
        moved = expr.xreplace({variable: origin.doit() + way * _DISTANCE})
        return moved.expand(power_base=False, power_exp=False, log=False)

    return (
        None if expr.has(sp.Integral, sp.Sum, sp.Product, sp.Derivative) else guarded(SECOND // 10, shifted)
    )
