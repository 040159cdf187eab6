"""Powers, logarithms and exponentials of expansions, and the choice of a rule for any other function."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from flint import acb, arb, fmpq

from derivata.verify.judge.enclose.definitions import DEFINITIONS, exp, log, power, whole
from derivata.verify.judge.enclose.elementary import I
from derivata.verify.judge.enclose.expansions.expansion import Expansion, Ray
from derivata.verify.judge.enclose.expansions.monomials import (
    EARLIEST,
    PI,
    UNITY,
    Constant,
    Monomial,
    Unit,
    added,
    logarithm,
    monomial,
    trend,
    unit_value,
    values_of,
)
from derivata.verify.judge.enclose.expansions.special import AT_INFINITY, AT_SINGULARITY
from derivata.verify.judge.enclose.extended import bounds_of, is_plain
from derivata.verify.judge.enclose.functions import Function, call
from derivata.verify.judge.enclose.polynomials import by_recurrence
from derivata.verify.judge.enclose.values import (
    HALF,
    ONE,
    ZERO,
    Indeterminate,
    Number,
    Undefined,
    Unsupported,
    Value,
    ball,
    between,
    disc,
    is_real,
    is_zero,
    rational,
    simplest,
)

# A complex number, as a sum of rationals times units, each marked True if it is imaginary.
Rate = Sequence[tuple[fmpq, Unit, bool]]


def large_variable(start: int | fmpq, length: int, is_integer: bool = False) -> Expansion:
    """t itself, for t >= start, in expansions that keep `length` orders."""
    return Ray(max(fmpq(start), fmpq(EARLIEST)), length, is_integer, _applied).variable()


def _applied(u: Expansion, function: Function, arguments: Sequence[Number]) -> Number:
    name = function.name
    if name == "sinc":
        return call("sin", u) / u
    if name in DEFINITIONS:
        return DEFINITIONS[name](*arguments)
    if (polynomial := by_recurrence(name, arguments)) is not None:
        return polynomial
    if name in _OF_ANY_SIZE:
        return _OF_ANY_SIZE[name](*arguments)
    sizes = [trend(x.leading) for x in arguments if not is_plain(x)]
    if 1 in sizes:
        rule = _WAVES.get(name) or AT_INFINITY.get(name)
        if rule is None:
            raise Unsupported(f"no expansion of {name} at infinity is known")
        return rule(*arguments)
    if len(sizes) == 1:
        with suppress(Indeterminate, Undefined):
            return u.composed(lambda x: function(*(x if part is u else part for part in arguments)))
    if name in AT_SINGULARITY:
        with suppress(Unsupported):
            return AT_SINGULARITY[name](*arguments)
    return u.somewhere_in(ball(function(*map(bounds_of, arguments))))


def _of_bounded(u: Expansion, function: Callable[[Number], Number]) -> Expansion:
    try:
        return u.composed(function)
    except (Indeterminate, Undefined):
        return u.somewhere_in(ball(function(u.bounds())))


def _log(u: Expansion) -> Expansion:
    size = u.leading
    return u.ray.sum(logarithm(size).items(), [], True) + _of_bounded(u.scaled(size**-1), log)


def _power(base: Number, exponent: Number) -> Number:
    if is_plain(base):
        return _constant_to_the(base, exponent)
    size = base.leading
    if (count := whole(exponent)) is not None:
        largest = [m for m in base.terms if m.size is size]
        if 0 < count <= 40 and len(largest) > 1:
            return base.multiplied_out(count)
        factor = largest[0] if len(largest) == 1 else size
        found = _of_bounded(base.scaled(factor**-1), lambda x: power(x, exponent))
        return found.scaled(factor**count).declared(base.real)
    share = base.scaled(size**-1)
    if is_plain(exponent):
        found = _of_bounded(share, lambda x: power(x, exponent))
        if (exact := rational(exponent)) is not None:
            return found.scaled(size**exact)
        return found * exp(base.ray.sum(logarithm(size).items(), [], True) * exponent)
    first = share.terms.get(UNITY)
    if type(first) is fmpq and first != 1 and (first > 0 or base.sign() == -1):
        return _constant_to_the(first, exponent) * exp(exponent * log(base / first))
    return exp(exponent * log(base))


def _constant_to_the(base: Value, exponent: Expansion) -> Number:
    if is_zero(base):
        if exponent.real_part().sign() != 1:
            raise Indeterminate("zero is raised to a power that may not be positive")
        return ZERO
    exact = rational(base)
    rate: list[tuple[fmpq, Unit, bool]]
    if exact is not None and exact.height_bits() <= 64:
        rate = [
            (fmpq(way * k), int(p), False) for way, n in ((1, exact.p), (-1, exact.q)) for p, k in n.factor()
        ]
        rate += [(ONE, PI, True)] * (exact < 0)
    elif is_real(base) and ball(base).real < 0:
        rate = [*_rate_of(log(-base)), (ONE, PI, True)]
    else:
        rate = _rate_of(log(base))
    found = _exponential(exponent, rate, lambda x: power(base, x))
    return found.declared(is_real(base) and exponent.is_whole)


def _rate_of(c: Value) -> list[tuple[fmpq, Unit, bool]]:
    rate: list[tuple[fmpq, Unit, bool]] = []
    for part, imaginary in [(c, False)] if type(c) is fmpq else [(acb(c.real), False), (acb(c.imag), True)]:
        exact = rational(part)
        rate.append((ONE, Constant(part.real), imaginary) if exact is None else (exact, 1, imaginary))
    return [entry for entry in rate if entry[0] != 0]


def _exponential(u: Expansion, rate: Rate, at_constant: Callable[[Value], Value]) -> Expansion:
    """exp(rate u), of which `at_constant` gives the value at a constant as exactly as it can."""
    ray = u.ray
    factor = sum((q * unit_value(unit) * (I if imaginary else 1) for q, unit, imaginary in rate), ZERO)
    real = u.real and not any(imaginary for *_, imaginary in rate)
    if None in (trend(m) for m, _ in [*u.terms.items(), *u.rests]):
        raise Indeterminate("an exponent may or may not be bounded")
    parts: list[tuple[Monomial, tuple[fmpq, Unit, bool]]] = []
    unsteady = [(m, c) for m, c in u.rests if trend(m) == 1]
    for m, c in u.terms.items():
        if trend(m) == 1 and m.phase:
            unsteady.append((m.size, c * values_of(m / m.size, ray.start)))
        elif trend(m) == 1 and type(c) is fmpq:
            parts += [(m, (c * q, unit, imaginary)) for q, unit, imaginary in rate]
        elif trend(m) == 1:
            parts += [(m, entry) for entry in _rate_of(c * factor)]
    for m, c in unsteady:  # Only an upper bound on the size of their exponential is known.
        if not ball(c).is_finite():
            raise Indeterminate("an exponent has no bound")
        values = (acb(ball(c).real) if u.real else ball(c)) * factor
        parts += [(m, entry) for entry in _rate_of(acb(values.real.upper()))]
    growth, phase = (
        added(((m, unit), q) for m, (q, unit, imaginary) in parts if imaginary == wanted)
        for wanted in (False, True)
    )
    small = ray.sum(
        [(m, c) for m, c in u.terms.items() if trend(m) != 1 and m is not UNITY],
        [(m, c) for m, c in u.rests if trend(m) != 1],
        u.real,
    )
    found = _of_bounded(small * factor, exp) * simplest(at_constant(u.terms.get(UNITY, ZERO)))
    if unsteady:
        found = found * u.somewhere_in(between(0, 1) if real else disc(ONE))
    return found.scaled(monomial(growth, phase)).declared(real)


def _exp(u: Expansion) -> Expansion:
    return _exponential(u, [(ONE, 1, False)], exp)


def _exp_pi_i(u: Expansion) -> Expansion:
    return _exponential(u, [(ONE, PI, True)], lambda x: call("exp_pi_i", x))


def _exp_i(u: Expansion) -> Expansion:
    return _exponential(u, [(ONE, 1, True)], lambda x: exp(I * x))


def _wave(turning: Callable[[Expansion], Expansion], weight: Value) -> Callable[[Expansion], Expansion]:
    """The sum of weight e^(iu) and its mirror image, which is a cosine or a sine."""

    def rule(u: Expansion) -> Expansion:
        forwards = turning(u)
        if u.real and not forwards.terms:
            return u.somewhere_in(between(-1, 1))
        backwards = forwards.conjugate() if u.real else 1 / forwards
        return (forwards * weight + backwards * call("conjugate", weight)).declared(u.real)

    return rule


_OF_ANY_SIZE: dict[str, Callable[..., Number]] = {"Pow": _power, "log": _log, "exp": _exp}
_WAVES: dict[str, Callable[..., Number]] = {
    "exp_pi_i": _exp_pi_i,
    "cos": _wave(_exp_i, HALF),
    "sin": _wave(_exp_i, acb(0, arb(-0.5))),
    "cos_pi": _wave(_exp_pi_i, HALF),
    "sin_pi": _wave(_exp_pi_i, acb(0, arb(-0.5))),
}
