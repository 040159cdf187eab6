"""Powers, logarithms, circular and hyperbolic functions, and their inverses."""

from collections.abc import Callable

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.tables import Rule
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    ZERO,
    F,
    OutOfScope,
    Term,
    calls,
    head,
    power,
    sqrt,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive, Zero
from derivata.verify.judge.prove.terms.rational import cancelled, factors, looks_negative

I, PI = sp.I, sp.pi  # noqa: E741
_SINES = {ZERO: ZERO, ONE / 6: HALF, ONE / 4: sqrt(2) / 2, ONE / 3: sqrt(3) / 2, HALF: ONE}


def _power(at: Facts, base: Term, exponent: Term) -> Term | None:
    if base == 0:
        if at.integer(exponent) and at.decide(Positive(exponent)) is None:
            return None
        return ZERO if at.right_half(exponent) else None
    if base == -1 and at.integer(exponent):
        pairs = (part.as_coeff_Mul() for part in sp.Add.make_args(exponent))
        odd = sp.Add(*(rest for count, rest in pairs if count % 2))
        return None if odd == exponent else power(-1, odd)
    if at.integer(exponent) and base != -1 and base.is_Mul and base.as_coeff_Mul()[0] < 0:
        return power(-1, exponent) * power(-base, exponent)
    for wave in calls(base, "cos", "cosh") if base.is_Add else ():  # Euler's formula.
        unit, odd = (I, F.sin(*wave.args)) if head(wave) == "cos" else (ONE, F.sinh(*wave.args))
        if (way := cancelled((base - wave) / (unit * odd))) in (1, -1):
            return power(F.exp(way * unit * wave.args[0]), exponent)
    if base.is_Rational and exponent.is_Rational:
        return _radical(base, exponent)
    if head(base) == "exp" and (at.real(base.args[0]) or at.integer(exponent)):
        return F.exp(base.args[0] * exponent)
    if head(base) == "power" and at.positive(base.args[0]) and at.real(base.args[1]):
        return power(base.args[0], base.args[1] * exponent)
    if base.is_Pow and base.exp % 2 == 0 and exponent.is_Rational and at.real(base.base):
        return power(F.Abs(base.base), base.exp * exponent)
    if exponent.is_Rational and exponent.q == 2 and not base.is_Symbol:
        count, parts = factors(base)
        if parts and all(k % 2 == 0 and at.real(part) for part, k in parts):
            return power(count, exponent) * sp.Mul(*(power(F.Abs(part), k * exponent) for part, k in parts))
    return None


def _radical(base: sp.Rational, exponent: sp.Rational) -> Term | None:
    if base < 0:
        return F.exp(I * PI * exponent) * power(-base, exponent)
    if max(base.p, base.q) >= 10**18:
        return None
    powers = [(prime, k * exponent) for prime, k in sp.factorrat(base).items()]
    return sp.Mul(*(power(prime, k // 1) * power(prime, k % 1) for prime, k in powers))


def _exp(at: Facts, z: Term) -> Term | None:
    count, rest = z.as_coeff_Mul()
    if z == 0 or (rest == I * PI and (2 * count).is_Integer):
        return I ** (2 * count)
    if head(rest) == "loggamma" and count.is_Integer:
        return F.gamma(*rest.args) ** count
    return power(rest.args[0], count) if head(rest) == "log" else None


def _log(at: Facts, z: Term) -> Term | None:
    if z == 0:
        raise OutOfScope("the logarithm of zero")
    if z.is_Pow and head(z.base) == "exp":
        return F.log(F.exp(z.exp * z.base.args[0]))
    if head(z) == "exp":
        height = at.parts(z.args[0])[1]
        return z.args[0] if at.positive(height + PI) and at.nonnegative(PI - height) else None
    if (angle := angle_of(z - 1, at)) is not None:
        for turned in (angle, angle - 2 * PI):
            if at.positive(PI - turned) and at.positive(PI + turned):
                return F.log(2 * F.cos(turned / 2)) + I * turned / 2
    return ZERO if z == 1 else None


def angle_of(z: Term, at: Facts) -> Term | None:
    """A real t, if the term is written as exp(i t) or as -exp(i (t - pi))."""
    sign, rest = z.as_coeff_Mul()
    if abs(sign) != 1 or head(rest) != "exp" or not at.real(angle := cancelled(rest.args[0] / I)):
        return None
    return angle + PI * int(sign == -1)


def _circular(quarter: int) -> Rule:
    """The sine, or with `quarter` the cosine."""

    def wave(quarters: int, z: Term) -> Term:
        return (-1) ** (quarters // 2 % 2) * (F.cos if quarters % 2 else F.sin)(z)

    def rule(at: Facts, z: Term) -> Term | None:
        if z == 0:
            return sp.Integer(quarter)
        parts = sp.Add.make_args(z)
        whole = sp.Add(
            *(part / PI for part in parts if not (part / PI).is_Rational and at.integer(part / PI))
        )
        if whole != 0:
            return power(-1, whole) * wave(quarter, z - whole * PI)
        turns = sp.Add(*(part / PI for part in parts if (part / PI).is_Rational))
        if quarters := int(2 * turns // 1):
            return wave(quarter + quarters, z - quarters * PI / 2)
        if z == turns * PI:
            return _SINES.get(HALF - turns if quarter else turns)
        if looks_negative(z) and not turns:
            return (1 if quarter else -1) * wave(quarter, -z)
        if head(z) in ("asin", "acos"):
            return z.args[0] if quarter == (head(z) == "acos") else sqrt(1 - z.args[0] ** 2)
        if head(z) == "atan":
            return (1 if quarter else z.args[0]) * power(1 + z.args[0] ** 2, -HALF)
        return None

    return rule


def symmetric(name: str, parity: int, at_zero: Term | None, more: Rule | None = None) -> Rule:
    """The rule of an even (1) or odd (-1) function."""

    def rule(at: Facts, z: Term) -> Term | None:
        if z == 0 and at_zero is not None:
            return sp.S(at_zero)
        if (found := more(at, z) if more else None) is not None:
            return found
        return parity * getattr(F, name)(-z) if looks_negative(z) else None

    return rule


def _undoes(inner: Callable[[Term], Term], low: Term | None = None, high: Term | None = None) -> Rule:
    """An inverse function gives back a real argument between the two bounds."""

    def rule(at: Facts, z: Term) -> Term | None:
        x = next(
            (part.args[0] for part in sp.Mul.make_args(z) if head(part) and inner(part.args[0]) == z), None
        )
        if x is None or not at.real(x):
            return None
        inside = (low is None or at.decide(Nonnegative(x - low))) and (
            high is None or at.decide(Nonnegative(high - x))
        )
        return x if inside else None

    return rule


def _arcsine(at: Facts, z: Term) -> Term | None:
    known = next((turns * PI for turns, sine in _SINES.items() if sine == z), None)
    return _undoes(F.sin, -PI / 2, PI / 2)(at, z) if known is None else known


def _arccosine(at: Facts, z: Term) -> Term | None:
    return (
        PI / 2 - F.asin(z)
        if z in _SINES.values() or -z in _SINES.values()
        else _undoes(F.cos, ZERO, PI)(at, z)
    )


def _arctangent(at: Facts, z: Term) -> Term | None:
    return PI / 4 if z == 1 else _undoes(lambda x: F.sin(x) / F.cos(x), -PI / 2, PI / 2)(at, z)


def _of_reciprocal(inverse: Callable[[Term], Term], at_zero: Term) -> Rule:
    def rule(at: Facts, z: Term) -> Term | None:
        vanishes = at.decide(Zero(z))
        return None if vanishes is None else at_zero if vanishes else inverse(1 / z)

    return rule


def _sinc(at: Facts, z: Term) -> Term | None:
    return ONE if z == 0 else F.sin(z) / z if at.may_divide(z) else None


def _lambert(at: Facts, z: Term, branch: Term) -> Term | None:
    if z == 0 and branch == 0:
        return ZERO
    if branch not in (0, -1):
        return None
    images = [(call.args[0], call.args[0] * call) for call in calls(z, "exp")]
    for call in calls(z, "log"):
        images += [(call, call.args[0] * call), (-call, -call / call.args[0])]
    for w, image in images:
        if cancelled(z - image) == 0 and at.nonnegative((w + 1) * (1 if branch == 0 else -1)):
            return w
    return None


RULES: dict[str, Rule] = {
    "power": _power,
    "exp": _exp,
    "log": _log,
    "sin": _circular(0),
    "cos": _circular(1),
    "sinh": symmetric("sinh", -1, 0),
    "cosh": symmetric("cosh", 1, 1),
    "tanh": symmetric("tanh", -1, 0),
    "asin": symmetric("asin", -1, 0, _arcsine),
    "acos": _arccosine,
    "atan": symmetric("atan", -1, 0, _arctangent),
    "asinh": symmetric("asinh", -1, 0, _undoes(F.sinh)),
    "atanh": symmetric("atanh", -1, 0, _undoes(F.tanh)),
    "acosh": lambda at, z: ZERO if z == 1 else _undoes(F.cosh, ZERO)(at, z),
    "acot": _of_reciprocal(F.atan, PI / 2),
    "acoth": _of_reciprocal(F.atanh, I * PI / 2),
    "sinc": _sinc,
    "LambertW": _lambert,
}
