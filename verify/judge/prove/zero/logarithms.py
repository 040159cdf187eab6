"""Split the logarithm of a product, as far as the arguments of its factors are shown not to wrap round."""

from fractions import Fraction
from functools import reduce

import sympy as sp
from flint import acb, arb

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.regions.spans import Span
from derivata.verify.judge.prove.terms.calls import HALF, ONE, ZERO, F, Term, head, replaced, sqrt
from derivata.verify.judge.prove.terms.conditions import Nonnegative
from derivata.verify.judge.prove.terms.numbers import Sample, nearest
from derivata.verify.judge.prove.terms.rational import atoms, cancelled, factors, looks_negative
from derivata.verify.judge.prove.zero.algebraic import is_algebraic

I, HALF_TURN = sp.I, sp.I * sp.pi  # noqa: E741
_ZERO, _HALF, _ONE = Fraction(0), Fraction(1, 2), Fraction(1)
_PRINCIPAL = Span(-_ONE, _ONE, True, False)
_UNITS = {ONE: ZERO, -ONE: HALF_TURN, I: HALF_TURN / 2, -I: -HALF_TURN / 2}

# The definitions of the principal values, which hold on the cuts too.
AS_LOGARITHMS = {
    "atan": lambda z: I * (F.log(1 - I * z) - F.log(1 + I * z)) / 2,
    "atanh": lambda z: (F.log(1 + z) - F.log(1 - z)) / 2,
    "asin": lambda z: -I * F.log(I * z + sqrt(1 - z**2)),
    "acos": lambda z: sp.pi / 2 + I * F.log(I * z + sqrt(1 - z**2)),
    "asinh": lambda z: F.log(z + sqrt(z**2 + 1)),
    "acosh": lambda z: F.log(z + sqrt(z + 1) * sqrt(z - 1)),
}


def argument_span(term: Term, at: Facts) -> Span:
    """A span that holds arg(term) / pi wherever the term is not zero."""
    if at.nonnegative(term):
        return Span(_ZERO, _ZERO)
    if head(term) == "power" and term.args[1].is_Rational and abs(term.args[1]) < 1:
        return scaled(argument_span(term.args[0], at), term.args[1])
    x, y = at.parts(term)
    if y == 0:
        return Span(_ONE if at.nonnegative(-x) else _ZERO, _ONE)
    if is_algebraic(term) and (value := Sample({}).value(term)) is not None:
        turns = acb(value).arg() / arb.pi()
        if turns.rad() < 2.0**-30:
            middle = nearest(turns, 20)
            return Span(Fraction(middle - 1, 2**20), Fraction(middle + 2, 2**20))
    found = Span(-_ONE, _ONE, True, at.off_cut(term))
    if at.nonnegative(x):
        strict = at.positive(x)
        found = found.meet(Span(-_HALF, _HALF, strict, strict))
    if at.nonnegative(y):
        return found.meet(Span(_ZERO, _ONE))
    return found.meet(Span(-_ONE, _ZERO)) if at.positive(-y) else found


def scaled(turns: Span, count: sp.Rational) -> Span:
    ratio = Fraction(count) if isinstance(count, int) else Fraction(count.p, count.q)
    return turns.times(Span(ratio, ratio))


def logarithm(term: Term, at: Facts, any_branch: bool = False) -> Term:
    """log(term) as a combination of simpler logarithms; with `any_branch`, up to a multiple of 2 pi i."""
    falling = [each for each in atoms(term) if head(each) == "exp" and looks_negative(each.args[0])]
    count, parts = factors(replaced(term, {each: 1 / F.exp(-each.args[0]) for each in falling}))
    if count == 0:
        return F.log(0)
    found, unit, unknown = [_of_rational(abs(count))], sp.sign(count), []
    for base, k in parts:
        if base is I:
            unit *= I**k
        elif at.nonnegative(base):
            found.append(k * _of_factor(base, at))
        elif at.nonnegative(-base):
            unit *= (-1) ** (k % 2)
            found.append(k * _of_factor(cancelled(-base), at))
        elif any_branch:
            found.append(k * _of_factor(base, at, any_branch))
        else:
            unknown.append((base, k))
            if at.real(base):
                at.decide(Nonnegative(base))
    return sp.Add(*found, _of_rest(unit, unknown, at) if unknown else _UNITS[unit])


def _of_rational(number: sp.Rational) -> Term:
    if max(number.p, number.q) >= 10**18:
        return F.log(number)
    return sp.Add(*(k * F.log(prime) for prime, k in sp.factorrat(number).items() if prime != 1))


def _of_factor(base: Term, at: Facts, any_branch: bool = False) -> Term:
    name, args = head(base), base.args
    if name == "exp":
        height = at.parts(args[0])[1]
        if any_branch or (at.positive(sp.pi + height) and at.nonnegative(sp.pi - height)):
            return args[0]
    if name == "power":
        principal = args[1].is_Rational and abs(args[1]) < 1
        if any_branch or principal or (at.nonnegative(args[0]) and at.real(args[1])):
            return args[1] * logarithm(args[0], at)
    if name == "Abs" and at.real(args[0]):
        return logarithm(args[0] ** 2, at) / 2
    if name == "LambertW" and args[1] == 0 and at.positive(args[0]):
        return logarithm(args[0], at) - base
    return F.log(base)


def _of_rest(unit: Term, unknown: list[tuple[Term, int]], at: Facts) -> Term:
    squares = [(base, k) for base, k in unknown if k % 2 == 0 and at.real(base)]
    total = sp.Add(*(k * HALF * F.log(base**2) for base, k in squares))
    rest = [pair for pair in unknown if pair not in squares]
    if not rest:
        return total + _UNITS[unit]
    (first, k), *others = rest
    if abs(k) == 1:
        rest, unit = [(cancelled(first * unit**k), k), *others], ONE
    if rest == [(rest[0][0], 1)]:
        return total + _of_factor(rest[0][0], at)
    if unit == 1:
        turns = reduce(Span.plus, (scaled(argument_span(base, at), k) for base, k in rest))
        if turns.meet(_PRINCIPAL) == turns:
            return total + sp.Add(*(k * _of_factor(base, at) for base, k in rest))
    return total + F.log(sp.Mul(unit, *(base**k for base, k in rest)))
