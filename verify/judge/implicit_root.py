"""A real number that is known only as the zero of a function."""

from functools import lru_cache

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose import NoValue, compile_tree, show
from derivata.verify.judge.enclose.landmarks import crossings
from derivata.verify.judge.enclose.values import Node, ball, is_real, midpoint
from derivata.verify.judge.work import charge

UNKNOWN = sp.Dummy("x")

# Each is continuous on a real interval on which its enclosure is real and finite.
_CONTINUOUS: tuple[type, ...] = (sp.exp, sp.log, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh)
_CONTINUOUS += (sp.asin, sp.acos, sp.atan)
_CONTINUOUS += (sp.asinh, sp.acosh, sp.atanh, sp.Abs, sp.erf, sp.erfc, sp.gamma, sp.loggamma, sp.polygamma)
_CONTINUOUS += (sp.besselj, sp.bessely, sp.besseli, sp.besselk, sp.airyai, sp.airybi, sp.zeta, sp.Ei, sp.cot)


class Root(sp.AtomicExpr):
    """A zero of `function`, an expression in `UNKNOWN`, between two rationals where it changes sign."""

    __slots__ = ("function", "high", "low")
    is_number = is_real = is_commutative = True

    def __new__(cls, function: sp.Expr, low: sp.Rational, high: sp.Rational) -> "Root":
        made = super().__new__(cls)
        made.function, made.low, made.high = function, low, high
        return made

    def __getnewargs__(self) -> tuple[sp.Expr, ...]:
        return self.function, self.low, self.high

    def _hashable_content(self) -> tuple[sp.Expr, ...]:
        return self.__getnewargs__()

    def _eval_evalf(self, precision: int) -> sp.Float:
        centre = midpoint(_enclosure(self, precision + 20).real)
        return sp.Float(sp.Rational(int(centre.p), int(centre.q)), precision=precision)

    def _sympystr(self, printer: object) -> str:
        function = self.function.xreplace({UNKNOWN: sp.Symbol("x")})
        return f"(the zero of {function} near {show(_enclosure(self, 80), 15)})"

    def as_node(self, evaluator: object) -> Node:
        return lambda scope: _enclosure(self, ctx.prec)


def isolated_root(function: sp.Expr, near: arb) -> Root | None:
    """The zero next to an approximation, if the intermediate value theorem shows that there is one."""
    calls = (call for call in function.atoms(sp.Function) if call.has(UNKNOWN))
    if function.has(sp.Integral, sp.Sum, sp.Product) or not all(isinstance(c, _CONTINUOUS) for c in calls):
        return None
    low, high = _bracket(near, 50)
    with ctx.workprec(256):
        if not _changes_sign(function, low, high):
            return None
    return Root(function, *(sp.Rational(int(end.p), int(end.q)) for end in (low, high)))


def _bracket(near: arb, bits: int) -> tuple[fmpq, fmpq]:
    centre = midpoint(near)
    return centre - abs(centre) / 2**bits, centre + abs(centre) / 2**bits


def _changes_sign(function: sp.Expr, low: fmpq, high: fmpq) -> bool:
    node = compile_tree(function)
    try:
        values = [ball(node({UNKNOWN: x})) for x in (low, high, acb(arb(low).union(arb(high))))]
    except NoValue:
        return False
    return all(is_real(y) and y.is_finite() for y in values) and values[0].real * values[1].real < 0


@lru_cache(maxsize=1000)
def _narrowed(root: Root, bits: int) -> acb:
    ends = [fmpq(end.p, end.q) for end in (root.low, root.high)]
    with ctx.workprec(bits + 64):
        for near in crossings(root.function, UNKNOWN, {}, ends, 1):
            if _changes_sign(root.function, *(narrow := _bracket(ball(near).real, bits))):
                ends = list(narrow)
        return acb(arb(ends[0]).union(arb(ends[1])))


def _enclosure(root: Root, bits: int) -> acb:
    charge(bits)
    return _narrowed(root, min(bits, 4096))
