"""An argument of a function in an expansion, and where it is heading."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

import sympy as sp
from sympy import factorial, rf

from derivata.verify.judge.asymptotics.series import Ring, Series
from derivata.verify.judge.asymptotics.signs import TooShort, Unknown, symbolic
from derivata.verify.judge.enclose import Unsupported


class Expanding(Protocol):
    ring: Ring
    variable: sp.Symbol

    def along(self, variable: sp.Symbol) -> "Expanding": ...
    def moves(self, expr: sp.Basic) -> bool: ...
    def named(self, series: Series, integer: bool = False) -> sp.Symbol: ...
    def expand(self, expr: sp.Expr) -> Series: ...


class Argument:
    """An argument of a function: a constant, or the name of a series."""

    def __init__(self, expander: Expanding, expr: sp.Basic) -> None:
        self.expander, self.expr = expander, expr
        self.signs, self.length = expander.ring.signs, expander.ring.length
        self.moves = expander.moves(expr)

    @cached_property
    def _parts(self) -> tuple[Series, sp.Expr, Series]:
        return self.expander.ring.split(self.expander.expand(self.expr))

    @property
    def real(self) -> bool:
        return self._parts[0].real

    @property
    def small(self) -> Series:
        return self._parts[2]

    @property
    def is_bounded(self) -> bool:
        return all(self.expander.ring.order.compare(size) <= 0 for size in self._parts[0].sizes)

    @property
    def is_blurred(self) -> bool:
        """Whether it is too little known, or too unsteady, to serve as a phase."""
        large, constant, _ = self._parts
        turning = any(not self.expander.ring.is_still(term.phase) for term in large.terms)
        return (
            turning
            or bool(large.errors)
            or any(c.has(Unknown) for c in (constant, *(t.at(sp.Dummy()) for t in large.terms)))
        )

    def failure(self, reason: str) -> Unsupported:
        return (TooShort if self._parts[0].errors else Unsupported)(reason)

    @cached_property
    def centre(self) -> sp.Expr | None:
        """The finite limit, if there is one."""
        large, constant, _ = self._parts
        if self.is_bounded and large.errors:
            return None
        return None if constant.has(Unknown) or self.expander.ring.leading(large)[0] else constant

    @cached_property
    def infinity(self) -> int:
        """1 if it runs out along the positive axis, -1 if it is real and runs to -oo, and otherwise 0."""
        way = 0 if self.is_bounded else self.expander.ring.direction(self._parts[0])
        return way if way > 0 or self.real else 0

    def tends_to(self, value: sp.Expr | int) -> bool:
        return self.centre is not None and self.signs.is_zero(self.centre - value)

    def sign(self, shift: int = 0) -> int:
        """The sign that the argument, plus `shift`, has in the end."""
        return self.expander.ring.sign(self.expander.expand(self.expr + shift))

    def constant(self) -> sp.Expr:
        if self.moves:
            raise Unsupported("a function has no expansion where its order moves")
        return self.expr

    def positive(self, shift: sp.Expr | int = 0) -> sp.Expr:
        """The argument plus `shift`, which must keep clear of the poles of gamma if it is constant."""
        value = self.expr + shift
        clear = self.moves or (value.is_number and value.is_integer is False)
        if not clear and not (self.signs.is_real(value) and self.signs.sign(value) > 0):
            raise Unsupported("an expansion may meet a pole of the gamma function")
        return value

    def series(self, term: Callable[[int], sp.Expr], ratio: sp.Expr) -> sp.Expr:
        """The sum of term(k)*ratio**k, convergent or asymptotic, with its remainder."""
        terms = symbolic(lambda: [term(k) for k in range(self.length)])
        return self.expander.named(self.expander.ring.compose(terms, self.expander.expand(ratio)))

    def hyper(self, above: Sequence[Any], below: Sequence[Any], ratio: sp.Expr) -> sp.Expr:
        def term(k: int) -> sp.Expr:
            return sp.Mul(*(rf(a, k) for a in above)) / sp.Mul(*(rf(b, k) for b in below)) / factorial(k)

        return self.series(term, ratio)
