"""Derivatives of any order by arithmetic on truncated Taylor series. They owe nothing to SymPy's rules."""

import math
from collections.abc import Sequence

import sympy as sp
from flint import acb, arb, fmpq

from derivata.verify.judge.enclose.costs import spend_on_arithmetic
from derivata.verify.judge.enclose.definitions import DEFINITIONS, exp, log, power, whole
from derivata.verify.judge.enclose.derivatives import by_cauchy, formula
from derivata.verify.judge.enclose.extended import (
    Extended,
    bounds_of,
    integer_power,
    is_plain,
    reciprocal,
    sign_of,
    stays_real,
    vanishes,
)
from derivata.verify.judge.enclose.functions import Function, call
from derivata.verify.judge.enclose.polynomials import by_recurrence
from derivata.verify.judge.enclose.values import (
    ONE,
    ZERO,
    Indeterminate,
    Node,
    Number,
    Scope,
    Unsupported,
    simplest,
)

HIGHEST_ORDER = 100
_NEIGHBOURHOOD = acb(arb(0, arb(2) ** -(10**6)))


class Jet(Extended):
    """The first Taylor coefficients in a real step. They may be jets of lower rank, in other steps."""

    __slots__ = ("rank", "terms")

    def __init__(self, terms: Sequence[Number], rank: int) -> None:
        spend_on_arithmetic(len(terms))
        self.terms, self.rank = terms, rank

    @staticmethod
    def variable(centre: Number, order: int, rank: int) -> "Jet":
        return Jet([centre, ONE, *[ZERO] * order][: order + 1], rank)

    def terms_of(self, x: Number) -> Sequence[Number]:
        """The coefficients of any number in this jet's step."""
        return x.terms if self._is_like(x) else [x, *[ZERO] * (len(self.terms) - 1)]

    def _is_like(self, x: Number) -> bool:
        return type(x) is Jet and x.rank == self.rank

    def plus(self, other: Number) -> Number:
        if self._is_like(other):
            return Jet([a + b for a, b in zip(self.terms, other.terms, strict=False)], self.rank)
        return Jet([self.terms[0] + other, *self.terms[1:]], self.rank)

    def times(self, other: Number) -> Number:
        if not self._is_like(other):
            return Jet([a if k and vanishes(a) else a * other for k, a in enumerate(self.terms)], self.rank)
        count = min(len(self.terms), len(other.terms))
        terms: list[Number] = [self.terms[0] * other.terms[0], *[ZERO] * (count - 1)]
        theirs = _nonzero(other.terms)
        for j, a in _nonzero(self.terms):
            spend_on_arithmetic(len(theirs))
            for k, b in theirs:
                if 0 < j + k < count:
                    terms[j + k] = terms[j + k] + a * b
        return Jet(terms, self.rank)

    def reciprocal(self) -> Number:
        return self._power(-ONE, reciprocal(self.terms[0]))

    def __pow__(self, count: int) -> Number:
        found = super().__pow__(count)
        if count > 1 and is_plain(self.terms[0]):  # A product does not see that its factors are one number.
            return Jet([integer_power(self.terms[0], count), *found.terms[1:]], self.rank)
        return found

    def _power(self, exponent: Number, first: Number) -> "Jet":
        """From u y' = exponent u' y."""
        inverse, steps, terms = reciprocal(self.terms[0]), _nonzero(self.terms[1:], 1), [first]
        for k in range(1, len(self.terms)):
            spend_on_arithmetic(3 * len(steps))
            parts = (u * terms[k - j] * (exponent * j + (j - k)) for j, u in steps if j <= k)
            terms.append(sum(parts, ZERO) * inverse * fmpq(1, k))
        return Jet(terms, self.rank)

    def _exp(self, first: Number) -> "Jet":
        steps, terms = _nonzero(self.terms[1:], 1), [first]
        for k in range(1, len(self.terms)):
            spend_on_arithmetic(2 * len(steps))
            terms.append(sum((u * terms[k - j] * fmpq(j, k) for j, u in steps if j <= k), ZERO))
        return Jet(terms, self.rank)

    def apply(self, function: Function, arguments: Sequence[Number]) -> Number:
        name = function.name
        if name in DEFINITIONS:
            return DEFINITIONS[name](*arguments)
        if (polynomial := by_recurrence(name, arguments)) is not None:
            return polynomial
        if name == "Pow":
            base, exponent = arguments
            if (count := whole(exponent)) is not None:
                return integer_power(base, count)
            if self._is_like(exponent):
                return power(base, self.terms[0]) if vanishes(base) else exp(exponent * log(base))
        centres = [self.terms_of(x)[0] for x in arguments]
        on_cut = _runs_along_cut(function, arguments)
        first = function(*centres)
        first = simplest(first) if all(type(x) is fmpq for x in centres) else first
        if name == "exp":
            return self._exp(first)
        if name == "Pow":
            return self._power(arguments[1], first)
        order = len(self.terms) - 1
        shorter = [self._shortened(x) for x in arguments]
        slope: Number = Jet([ZERO] * order, self.rank)
        for place, x in enumerate(arguments if order else ()):
            if self._is_like(x):
                derivative = formula(function, place, len(arguments), order, on_cut) or by_cauchy(
                    function, place
                )
                speed = Jet([a * k for k, a in enumerate(x.terms) if k], self.rank)
                slope = slope + speed * derivative(*shorter)
        return Jet([first, *(a * fmpq(1, k) for k, a in enumerate(slope.terms, 1))], self.rank)

    def _shortened(self, x: Number) -> Number:
        if not self._is_like(x):
            return x
        return Jet(x.terms[:-1], self.rank) if len(x.terms) > 2 else x.terms[0]

    def bounds(self) -> acb:
        return bounds_of(self.terms[0])

    def is_real(self) -> bool:
        return stays_real(self.terms[0])

    def sign(self) -> int | None:
        return sign_of(self.terms[0]) or None if self.is_real() else None

    def conjugate(self) -> Number:
        return Jet([call("conjugate", a) for a in self.terms], self.rank)

    def real_part(self) -> Number:
        return Jet([call("re", a) for a in self.terms], self.rank)


def _nonzero(terms: Sequence[Number], start: int = 0) -> list[tuple[int, Number]]:
    return [(k, a) for k, a in enumerate(terms, start) if not vanishes(a)]


def centre_of(x: Number) -> Number:
    while type(x) is Jet:
        x = x.terms[0]
    return x


def _runs_along_cut(function: Function, arguments: Sequence[Number]) -> bool:
    """Whether the arguments are points on a branch cut.

    It raises if they may cross one, here or anywhere in the range of an integral around them: a jump that
    moves adds a term which no derivative of the integrand holds. Those that stay on one axis do not cross.
    """
    centres = [centre_of(x) for x in arguments]
    are_points = all(map(is_plain, centres))
    if function.cut is None or not function.cut(*(x if is_plain(x) else x.bounds() for x in centres)):
        return False
    moving = [x for x in arguments[: 1 if function.name == "Pow" else None] if type(x) is Jet]
    off_the_reals = [bounds_of(x) for x in moving if not stays_real(x)]
    if not all(z.real.is_zero() and not z.contains(0) for z in off_the_reals):
        raise Indeterminate(f"the derivative may cross a branch cut of {function.name}")
    return are_points


def coefficients(
    node: Node, scope: Scope, variable: sp.Basic, centre: Number, order: int, is_rational: bool = False
) -> Sequence[Number]:
    """The Taylor coefficients, up to `order`, of a compiled expression along the real direction.

    Unless it `is_rational`, the centre is widened to a tiny interval. That a kink is avoided, or that an
    argument stays on a cut, is then shown on a neighbourhood and not merely at the point.
    """
    if not 0 <= order <= HIGHEST_ORDER:
        raise Unsupported(f"a derivative's order must be between 0 and {HIGHEST_ORDER}")
    if order == 0:
        return [node(scope | {variable: centre})]
    rank = 1 + max((getattr(x, "rank", 1) for x in (*scope.values(), centre)), default=1)
    step = Jet.variable(centre if is_rational else _widened(centre), order, rank)
    found = step.terms_of(node(scope | {variable: step}))
    if not all(bounds_of(a).is_finite() for a in found if is_plain(centre_of(a))):
        node(scope | {variable: centre})  # It raises if the expression itself is undefined here.
        raise Indeterminate("no bound on the derivative is known here")
    return found


def _widened(centre: Number) -> Number:
    return centre + _NEIGHBOURHOOD if is_plain(centre_of(centre)) else centre


def derivative(
    node: Node, scope: Scope, variable: sp.Basic, centre: Number, order: int, is_rational: bool
) -> Number:
    return coefficients(node, scope, variable, centre, order, is_rational)[order] * math.factorial(order)
