"""What the form of a summand says about terms that have not been computed."""

from functools import lru_cache

import sympy as sp
from flint import ctx, fmpq

from derivata.verify.judge.enclose.arithmetic import ARITHMETIC
from derivata.verify.judge.enclose.landmarks import algebraic_landmarks, crossings, switches
from derivata.verify.judge.enclose.tree import is_holomorphic
from derivata.verify.judge.enclose.values import NoValue, ball, log2, midpoint
from derivata.verify.judge.estimate.curve import OPERATORS, Curve
from derivata.verify.judge.estimate.waves import phases

_STAIRS = (sp.floor, sp.ceiling, sp.frac, sp.Mod)
_GATES = (sp.Heaviside, sp.KroneckerDelta, sp.sign, sp.frac, sp.mobius)


def last_landmark(curve: Curve, first: int) -> int:
    """An index past every pole, kink and peak that the summand's form shows."""
    last, n = first, curve.variable
    for switch, breaks in switches(curve.expr, n).items():
        if not curve.knows(switch):
            continue
        marks = algebraic_landmarks(switch, n, curve.scope, True)
        if marks is None and breaks and not is_holomorphic(curve.expr, n) and _is_steady(switch, n):
            marks = crossings(switch, n, curve.scope, [fmpq(first + 4**power) for power in range(24)], 8)
        for mark in marks or []:
            if ball(mark).real > last and log2(mark) < 1e4:
                last = int(midpoint(ball(mark).real).floor()) + 1
    return last


def _is_steady(switch: sp.Expr, n: sp.Symbol) -> bool:
    return is_holomorphic(switch, n) and not phases(switch, n)


def moving_steps(curve: Curve) -> list[Curve]:
    """The arguments of floors, remainders, tests and arithmetic functions that never come to rest."""
    moving = []
    for argument in _step_arguments(curve.expr, curve.variable):
        step = curve.like(argument)
        try:
            if abs(ball(step(fmpq(10**12))) - ball(step(fmpq(10**4)))) < 0.01:
                continue
        except NoValue:
            pass
        moving.append(step)
    return moving


def has_unseen_steps(curve: Curve, start: int) -> bool:
    """Whether something steps so rarely that the first terms show no pattern to extrapolate."""
    try:
        return any(
            abs(ball(step(fmpq(start + 60))) - ball(step(fmpq(start + 30)))) < 0.4
            for step in moving_steps(curve)
        )
    except NoValue:
        return True


def repeats(curve: Curve, length: int) -> bool:
    """Whether every step has this period for ever. Those of floor(1.0004 n) keep to one for 2,499 terms."""
    for turns in _turns(curve.expr, curve.variable):
        try:
            with ctx.extraprec(200):
                first, *later = (
                    ball(curve.like(turns)(fmpq(10**6 + k * length))) for k in (0, 1, 10**12 + 39)
                )
                if not all(abs((value - first).sin_pi()) < 1e-3 for value in later):
                    return False
        except NoValue:
            return False
    return True


@lru_cache(maxsize=500)
def _turns(expr: sp.Expr, n: sp.Symbol) -> tuple[sp.Expr, ...]:
    """What must grow by whole numbers for the steps and kinks to repeat."""
    found: list[sp.Expr] = []
    for part in expr.atoms(sp.Function, sp.Rel, sp.Max, sp.Min):
        if isinstance(part, sp.Mod):
            found.append(part.args[0] / part.args[1])
        elif type(part).__name__ in ("gcd", "lcm"):
            one, other = sorted(part.args, key=lambda argument: argument.has(n))[:: len(part.args) - 1]
            found.append(sp.sqrt(n) if one.has(n) else other / one)  # With no fixed modulus, nothing repeats.
        elif isinstance(part, _STAIRS):
            found += part.args
        elif isinstance(part, (sp.Rel, sp.Max, sp.Min, sp.Abs, *_GATES)):
            found += [phase / sp.pi for argument in part.args for phase in phases(argument, n)]
    return _functions_of_index(found, expr, n)


@lru_cache(maxsize=500)
def _step_arguments(expr: sp.Expr, n: sp.Symbol) -> tuple[sp.Expr, ...]:
    found: list[sp.Expr] = []
    for part in expr.atoms(sp.Function, sp.Rel):
        if isinstance(part, sp.Mod):
            found.append(part.args[0] / part.args[1])
        elif isinstance(part, _STAIRS) or type(part).__name__ in ARITHMETIC:
            found += part.args
        elif isinstance(part, (sp.Rel, sp.Max, sp.Min, *_GATES)):
            found += [phase for argument in part.args for phase in phases(argument, n)]
    return _functions_of_index(found, expr, n)


def _functions_of_index(found: list[sp.Expr], expr: sp.Expr, n: sp.Symbol) -> tuple[sp.Expr, ...]:
    """Those that vary with n and can be evaluated apart from the inner sums and integrals of `expr`."""
    bound = {limit[0] for call in expr.atoms(*OPERATORS) for limit in call.limits}
    return tuple(part for part in found if part.has(n) and not part.has(*OPERATORS, *bound))


def majorant(curve: Curve) -> Curve:
    """The size that the terms would have if no step, test or cancellation made them zero."""
    return curve.like(_majorant(curve.expr, curve.variable))


@lru_cache(maxsize=500)
def _majorant(expr: sp.Expr, n: sp.Symbol) -> sp.Expr:
    if is_holomorphic(expr, n):
        return expr
    if isinstance(expr, _GATES):
        return sp.S.One
    if isinstance(expr, sp.Mod):
        return expr.args[1]
    if expr.is_Mul:
        return sp.Mul(*(_majorant(factor, n) for factor in expr.args), evaluate=False)
    if expr.is_Pow and expr.exp.is_Rational and expr.exp > 0:
        return sp.Pow(_majorant(expr.base, n), expr.exp, evaluate=False)
    if isinstance(expr, sp.Piecewise):
        parts = [value for value, _ in expr.args]
    elif isinstance(expr, sp.floor | sp.ceiling):
        parts = [expr.args[0], sp.S.One]
    elif isinstance(expr, sp.Add | sp.Max | sp.Min | sp.Abs):
        parts = list(expr.args)
    else:
        return expr
    return sp.Add(*(sp.Abs(_majorant(part, n), evaluate=False) for part in parts), evaluate=False)
