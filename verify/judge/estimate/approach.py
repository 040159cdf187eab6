"""The logarithms of an expression's factors at places far beyond any at which its value can be computed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.landmarks import switches
from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import NoValue, Scope, Value, ball, is_zero, mode
from derivata.verify.judge.estimate.curve import OPERATORS, Curve
from derivata.verify.judge.estimate.waves import phases

_PROBES = (64, 256, 1024, 4096)
_FAR_PROBES = (2**17, 2**64, 2**1000)  # Only at infinity and at zero can a place so close be written.
_PROBE_BITS = 96
# Functions that cost next to nothing however large their argument is.
_QUICK = {"exp", "log", "Abs", "Max", "Min", "gamma", "factorial", "binomial", "harmonic", "erf", "LambertW"}
_QUICK |= {"sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "atan", "asinh", "atanh"}


@dataclass(frozen=True)
class Approach:
    """`variable` is `place(u)`, and u runs to infinity."""

    variable: sp.Symbol
    scope: Scope
    place: Callable[[acb], Value] = ball

    def value(self, expr: sp.Expr, exponent: int | arb) -> acb:
        """The value at u = 2**exponent, which is not finite if there is none to be had."""
        if expr.has(*OPERATORS):
            return acb(arb.nan())
        estimated = mode.estimated
        try:
            x = self.place(acb(arb((1, exponent)) if isinstance(exponent, int) else (2**exponent).mid()))
            return ball(compile_tree(expr)({**self.scope, self.variable: x}))
        except (NoValue, OverflowError, ZeroDivisionError):
            return acb(arb.nan())
        finally:
            mode.estimated = estimated

    def height(self, expr: sp.Expr, exponent: int | arb) -> arb:
        """log |expr| there."""
        return sum((self.value(term, exponent).real for term in logarithms(expr)), arb(0))


def approach_to(curve: Curve, end: Value | None, way: int = 1) -> Approach:
    """To infinity, or to `end` from the side of `way`."""
    if end is None:
        return Approach(curve.variable, curve.scope)
    return Approach(curve.variable, curve.scope, lambda u: end + way / u)


@lru_cache(maxsize=4000)
def logarithms(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    """Terms whose real parts add up to log |expr|."""
    if expr.is_Mul:
        return tuple(term for factor in expr.args for term in logarithms(factor))
    if isinstance(expr, sp.Abs):
        return logarithms(expr.args[0])
    if isinstance(expr, sp.exp) or (expr.is_Pow and expr.base is sp.E):
        return sp.Add.make_args(expr.exp)
    if expr.is_Pow:
        if expr.exp.has(sp.I):
            return (sp.Mul(expr.exp, sp.log(expr.base, evaluate=False), evaluate=False),)
        return tuple(sp.Mul(expr.exp, term, evaluate=False) for term in logarithms(expr.base))
    if isinstance(expr, sp.gamma | sp.factorial):
        shift = int(isinstance(expr, sp.factorial))
        return (sp.loggamma(sp.Add(expr.args[0], shift, evaluate=False), evaluate=False),)
    if isinstance(expr, sp.log) and (t := _beyond_one(expr.args[0])) is not None:
        # The same as asinh(t (1 + 1/(1 + t))/2), which does not round a small t away.
        share = sp.Add(1, sp.Pow(expr.args[0], -1, evaluate=False), evaluate=False)
        expr = sp.asinh(sp.Mul(sp.S.Half, t, share, evaluate=False), evaluate=False)
    return (sp.log(sp.Abs(expr, evaluate=False), evaluate=False),)


def _beyond_one(expr: sp.Expr) -> sp.Expr | None:
    """t, if the expression is written 1 + t."""
    rest = [term for term in expr.args if term != 1]
    return sp.Add(*rest, evaluate=False) if expr.is_Add and len(rest) + 1 == len(expr.args) else None


def revives(curve: Curve, end: Value | None, way: int, reached: float, floor: float) -> bool:
    """Whether the mass of an octave is back above 2**floor, somewhere past u = 2**reached."""
    boundless = end is None or is_zero(end)
    if not (_is_quick(curve.expr, curve.variable) and (boundless or curve.expr.has(sp.log))):
        return False
    # A complex exponent turns the argument of its base into size, which `logarithms` leaves out.
    if any(type(value) is not fmpq and not value.imag.is_zero() for value in curve.scope.values()):
        return False
    approach, width = approach_to(curve, end, way), 1 if end is None else -1

    def mass(exponent: int | arb) -> arb:
        with ctx.workprec(_PROBE_BITS + (0 if boundless else int(float(exponent)))):
            return approach.height(curve.expr, exponent) / arb.const_log2() + width * exponent

    probes = _PROBES + _FAR_PROBES if boundless else _PROBES
    zeros = [
        _zero(switch, approach, reached) for switch in slow_sums(curve.expr, curve.variable) if boundless
    ]
    places = [*(exponent for exponent in probes if exponent > reached), *(x for x in zeros if x is not None)]
    return any(mass(exponent) > max(floor, -1e300) for exponent in places)


def _zero(switch: sp.Expr, approach: Approach, reached: float) -> arb | None:
    """log2 of a u beyond 2**reached at which the switch changes its sign."""
    low = arb(reached)
    with ctx.workprec(_PROBE_BITS):
        first = approach.value(switch, low).real
        beyond = (far for far in (_PROBES[-1], 2**64) if far > reached)
        high = next((arb(far) for far in beyond if first * approach.value(switch, far).real < 0), None)
        if high is None:
            return None
        for _ in range(_PROBE_BITS - 10):
            middle = ((low + high) / 2).mid()
            low, high = (middle, high) if first * approach.value(switch, middle).real > 0 else (low, middle)
    return low


@lru_cache(maxsize=500)
def slow_sums(expr: sp.Expr, n: sp.Symbol) -> list[sp.Expr]:
    """Its switches that hold roots or logarithms, whose zeros may lie far beyond their constants."""

    def is_slow(part: sp.Expr) -> bool:
        root = part.is_Pow and not part.exp.is_Integer and not part.exp.has(n)
        return (root or isinstance(part, sp.log)) and part.args[0].has(n)

    sums = (switch for switch in switches(expr, n) if switch.is_Add and not phases(switch, n))
    return [switch for switch in sums if any(map(is_slow, switch.atoms(sp.Pow, sp.log)))]


@lru_cache(maxsize=2000)
def _is_quick(expr: sp.Expr, variable: sp.Symbol) -> bool:
    calls = (call for call in expr.atoms(sp.Function) if call.has(variable))
    return not expr.has(*OPERATORS, sp.Derivative) and all(type(call).__name__ in _QUICK for call in calls)
