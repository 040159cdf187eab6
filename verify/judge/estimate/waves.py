"""Split an oscillating expression into waves: a sum of terms amplitude(x) exp(i omega x)."""

from fractions import Fraction
from functools import lru_cache, reduce

import sympy as sp
from flint import acb, arb, fmpq

from derivata.verify.judge.enclose.values import Value, ball, midpoint
from derivata.verify.judge.estimate.curve import Curve

# (omega, the factor that varies slowly) to the constant coefficient.
Waves = dict[tuple[sp.Expr, sp.Expr], sp.Expr]

_MOST_WAVES = 5000
_CIRCULAR = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.sinc)
_RINGING = (sp.besselj, sp.bessely, sp.jn, sp.yn, sp.hankel1, sp.hankel2, sp.Si, sp.Ci)
_STAIRS = (sp.floor, sp.ceiling, sp.frac)
_AIRY = (sp.airyai, sp.airybi, sp.airyaiprime, sp.airybiprime)
_TURNING = (*_AIRY, *_CIRCULAR, *_RINGING, *_STAIRS, sp.Mod, sp.I)


@lru_cache(maxsize=500)
def tidied(expr: sp.Expr) -> sp.Expr:
    """The expression with its sums, products and powers flattened, and short series written out."""
    if isinstance(expr, sp.Sum | sp.Product) and len(expr.args) == 2:
        index, first, last = expr.args[1]
        if first.is_Integer and last.is_Integer and 0 <= last - first < 12:
            parts = [tidied(expr.args[0].xreplace({index: sp.Integer(n)})) for n in range(first, last + 1)]
            return sp.Add(*parts) if isinstance(expr, sp.Sum) else sp.Mul(*parts)
    if expr.is_Pow and expr.base is sp.E:
        return sp.exp(tidied(expr.exp), evaluate=False)
    if expr.is_Add or expr.is_Mul or expr.is_Pow:
        parts = [tidied(part) for part in expr.args]
        towering = expr.is_Pow and parts[1].is_Rational and abs(parts[1]) > 1000
        return expr.func(*parts, evaluate=not towering)
    if isinstance(expr, (*_CIRCULAR, *_RINGING, *_STAIRS, sp.exp)):
        return expr.func(*map(tidied, expr.args), evaluate=False)
    return expr


@lru_cache(maxsize=2000)
def slope(expr: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """a, if the expression is a x + b."""
    if expr == x or not expr.has(x):
        return sp.Integer(expr == x)
    if expr.is_Add:
        slopes = [slope(term, x) for term in expr.args]
        return None if None in slopes else sp.Add(*slopes)
    varying = [factor for factor in expr.args if factor.has(x)]
    if not expr.is_Mul or len(varying) > 1 or (inner := slope(varying[0], x)) is None:
        return None
    return sp.Mul(inner, *(factor for factor in expr.args if not factor.has(x)))


@lru_cache(maxsize=500)
def phases(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, ...]:
    """The angles through which the parts of the expression turn as x grows."""
    found = []
    for part in sp.preorder_traversal(tidied(expr) if expr.has(*_TURNING) else sp.S.Zero):
        if not part.has(x):
            continue
        if isinstance(part, _CIRCULAR + _RINGING):
            found.append(part.args[-1])
        elif isinstance(part, _AIRY):
            found.append(2 * (-part.args[0]) ** sp.Rational(3, 2) / 3)
        elif isinstance(part, _STAIRS):
            found.append(2 * sp.pi * part.args[0])
        elif isinstance(part, sp.Mod):
            found.append(2 * sp.pi * part.args[0] / part.args[1])
        elif isinstance(part, sp.exp) and part.args[0].has(sp.I):
            found.append(part.args[0].coeff(sp.I) or -sp.I * part.args[0])
    return tuple(dict.fromkeys(phase for phase in found if phase.has(x)))


def common_period(curve: Curve) -> acb | None:
    """The period that all the linear phases share, if their frequencies are in simple ratios."""
    slopes = [slope(phase, curve.variable) for phase in phases(curve.expr, curve.variable)]
    speeds = [
        abs(ball(curve.constant(rate)))
        for rate in slopes
        if rate is not None and rate.free_symbols <= curve.scope.keys()
    ]
    speeds = [speed for speed in speeds if speed > 0]
    if not speeds:
        return None
    base = min(speeds, key=lambda speed: speed.mid())
    for speed in speeds:
        centre = midpoint(speed / base)
        ratio = Fraction(int(centre.p), int(centre.q)).limit_denominator(12)
        if not (speed / base).overlaps(arb(fmpq(ratio.numerator, ratio.denominator))) or ratio > 60:
            return None
        base = base / ratio.denominator
    return acb(2 * arb.pi() / base)


@lru_cache(maxsize=500)
def decompose(expr: sp.Expr, x: sp.Symbol) -> Waves | None:
    """The waves, or None if something oscillates that is no polynomial in sines, cosines and powers."""
    if not expr.has(x):
        return {(sp.S.Zero, sp.S.One): expr}
    if not _oscillates(expr, x):
        coefficient, slow = (
            sp.Mul(expr).as_independent(x, as_Add=False) if not expr.is_Add else (sp.S.One, expr)
        )
        return {(sp.S.Zero, slow): coefficient}
    if expr.is_Add or expr.is_Mul:
        parts = [decompose(part, x) for part in expr.args]
        return reduce(_plus if expr.is_Add else _times, parts)
    if isinstance(expr, sp.sinc):
        return decompose(sp.sin(expr.args[0]) / expr.args[0], x)
    if isinstance(expr, sp.sin | sp.cos):
        omega, rest = _linear_part(expr.args[0], x)
        if _oscillates(rest, x):
            return None
        weights = (-sp.I / 2, sp.I / 2) if isinstance(expr, sp.sin) else (sp.S.Half, sp.S.Half)
        halves = [
            _wave(way * omega, weight * sp.exp(way * sp.I * rest), x)
            for way, weight in zip((1, -1), weights, strict=True)
        ]
        return _plus(*halves)
    base, exponent = (
        (sp.E, expr.args[0]) if isinstance(expr, sp.exp) else expr.args if expr.is_Pow else (x, x)
    )
    if not base.has(x):
        rate, rest = _linear_part(exponent, x)
        if _oscillates(rest, x):
            return None
        growth = sp.Mul(rate, sp.log(base, evaluate=False), evaluate=False) if base is not sp.E else rate
        decay = sp.exp(sp.Mul(sp.re(growth, evaluate=False), x, evaluate=False), evaluate=False)
        return {(sp.im(growth, evaluate=False), sp.Mul(decay, base**rest, evaluate=False)): sp.S.One}
    if exponent.is_Integer and (inner := decompose(base, x)) is not None:
        if 0 < exponent <= 40:
            factors: list[Waves | None] = [inner] * int(exponent)
            return reduce(_times, factors)
        if len(inner) == 1:
            (((omega, slow), coefficient),) = inner.items()
            return {(exponent * omega, slow**exponent): coefficient**exponent}
    return None


def _oscillates(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether some phase, or the exponent of a base that may not be positive, has a term linear in x."""
    angles = list(phases(expr, x))
    angles += [
        part.exp for part in expr.atoms(sp.Pow) if not part.base.has(x) and not _is_positive(part.base)
    ]
    angles += [call.args[0] for call in expr.atoms(sp.exp) if call.args[0].free_symbols - {x}]
    return any(_linear_part(angle, x)[0] != 0 for angle in angles if angle.has(x))


def _is_positive(constant: sp.Expr) -> bool:
    return not constant.free_symbols and bool(constant.is_positive)


def _linear_part(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """a and r with expr = a x + r(x)."""
    terms = sp.Add.make_args(sp.expand_mul(expr))
    rates = [slope(term, x) if term.has(x) else None for term in terms]
    rest = [term for term, rate in zip(terms, rates, strict=True) if rate is None]
    return sp.Add(*(rate for rate in rates if rate is not None)), sp.Add(*rest)


def _wave(omega: sp.Expr, amplitude: sp.Expr, x: sp.Symbol) -> Waves:
    coefficient, slow = amplitude.as_independent(x, as_Add=False)
    return {(omega, slow): coefficient}


def _plus(one: Waves | None, other: Waves | None) -> Waves | None:
    if one is None or other is None:
        return None
    return {key: one.get(key, 0) + other.get(key, 0) for key in one | other}


def _times(one: Waves | None, other: Waves | None) -> Waves | None:
    if one is None or other is None or len(one) * len(other) > _MOST_WAVES:
        return None
    total: Waves = {}
    for (omega, slow), coefficient in one.items():
        for (other_omega, other_slow), factor in other.items():
            key = (omega + other_omega, slow * other_slow)
            total[key] = total.get(key, 0) + coefficient * factor
    return total


def by_frequency(curve: Curve, wrap: bool) -> list[tuple[acb, dict[sp.Expr, sp.Expr]]] | None:
    """Each real frequency with its amplitude, as slow factors and their coefficients.

    With `wrap`, frequencies that differ by whole turns are one, as they are on the integers.
    """
    waves = decompose(tidied(curve.expr), curve.variable)
    if waves is None:
        return None
    groups: dict[int, tuple[acb, dict[sp.Expr, sp.Expr]]] = {}
    for (rate, slow), coefficient in waves.items():
        omega: Value = ball(curve.constant(rate))
        if not omega.imag.contains(0) or not omega.is_finite():
            return None
        omega = acb(omega.real)
        if wrap:
            omega = omega - 2 * acb.pi() * (midpoint(omega.real / (2 * arb.pi())) + fmpq(1, 3)).floor()
        omega = acb(0) if omega.contains(0) else omega
        label = hash(omega.real.mid().str(14, radius=False))
        if label in groups and not groups[label][0].overlaps(omega):
            return None
        amplitude = groups.setdefault(label, (omega, {}))[1]
        amplitude[slow] = amplitude.get(slow, 0) + coefficient
    return list(groups.values())


def amplitude_curve(curve: Curve, amplitude: dict[sp.Expr, sp.Expr]) -> Curve:
    terms = [sp.Mul(coefficient, slow, evaluate=False) for slow, coefficient in amplitude.items()]
    return curve.like(sp.Add(*terms, evaluate=False))
