"""A function on a real segment, with a bound on its holomorphic continuation to a box around it."""

from collections.abc import Sequence

from flint import acb, arb

from derivata.verify.judge.enclose import elementary
from derivata.verify.judge.enclose.definitions import BRANCHES, exp, log, whole
from derivata.verify.judge.enclose.extended import Extended, is_plain, sign_of, stays_real
from derivata.verify.judge.enclose.functions import Function, call
from derivata.verify.judge.enclose.values import ONE, Indeterminate, Number, Unsupported, ball
from derivata.verify.judge.work import spend


class Continuation(Extended):
    """`line` holds the values on the segment, and `box` those of the continuation.

    The box of the variable must be symmetric about the real line. A kink off the segment is no obstacle,
    since it is the branch on the segment that is continued.
    """

    __slots__ = ("box", "line")

    def __init__(self, line: acb, box: acb) -> None:
        if not box.is_finite():
            raise Indeterminate("a pole may lie here")
        spend(5)
        self.line, self.box = line, box

    def plus(self, other: Number) -> Number:
        if type(other) is Continuation:
            return Continuation(self.line + other.line, self.box + other.box)
        return Continuation(self.line + other, self.box + other)

    def times(self, other: Number) -> Number:
        if type(other) is Continuation:
            return Continuation(self.line * other.line, self.box * other.box)
        return Continuation(self.line * other, self.box * other)

    def reciprocal(self) -> Number:
        return self**-1

    def __pow__(self, count: int) -> Number:
        if count < -1:
            return self.reciprocal() ** -count
        if count > 8:  # Squaring a box again and again would turn and widen it each time.
            if self.box.real > 0 or self.box.real < 0:
                way = 1 if self.box.real > 0 else -1
                box = (count * (way * self.box).log()).exp() * way ** (count % 2)
            else:
                size = arb(0, (self.box.abs_upper() ** count).abs_upper())
                box = acb(size, size)
        else:
            box = elementary.integer_power(self.box, count)
        return Continuation(ball(elementary.integer_power(self.line, count)), box)

    def apply(self, function: Function, arguments: Sequence[Number]) -> Number:
        name, first = function.name, arguments[0]
        if name in BRANCHES:
            return BRANCHES[name](*arguments)
        if function.cut is None:
            raise Unsupported(f"{name} is not known to be holomorphic")
        if name == "Pow" and (count := whole(arguments[1])) is not None:
            return self**count
        if name == "Pow" and is_plain(first) and not ball(first).contains(0):
            return exp(self * log(first))
        if name in ("log", "Pow") and not is_plain(first) and stays_real(first) and sign_of(first) == -1:
            mirrored = function(-first, *arguments[1:])
            return mirrored + acb(0, arb.pi()) if name == "log" else mirrored * call("exp_pi_i", arguments[1])
        if name == "Ei" and self.is_real() and self.sign() == -1:
            return -call("expint", ONE, -self)
        boxes = [x if is_plain(x) else x.box for x in arguments]
        if function.cut(*boxes):
            raise Indeterminate("a branch cut may lie here")
        box = ball(function(*boxes))
        if not box.is_finite():
            raise Indeterminate("a pole may lie here")
        return Continuation(ball(function(*(x if is_plain(x) else x.line for x in arguments))), box)

    def bounds(self) -> acb:
        return self.line

    def is_real(self) -> bool:
        return self.line.imag.is_zero()

    def conjugate(self) -> Number:
        return Continuation(self.line.conjugate(), self.box.conjugate())

    def real_part(self) -> Number:
        return (
            self
            if self.is_real()
            else Continuation(acb(self.line.real), (self.box + self.box.conjugate()) / 2)
        )
