"""Exponentials, logarithms and powers of series, on their principal branches."""

from dataclasses import replace

import sympy as sp

from derivata.verify.judge.asymptotics.monomials import Monomial, exponential, logarithm
from derivata.verify.judge.asymptotics.series import Ring, Series, Term
from derivata.verify.judge.asymptotics.signs import TooShort, symbolic, unknown
from derivata.verify.judge.enclose import Undefined, Unsupported

_MULTIPLIED_OUT = 6


def exp(ring: Ring, series: Series) -> Series:
    large, constant, small = ring.split(series)
    turning = [term.size for term in large.terms if not ring.is_still(term.phase)]
    if blur := [*turning, *large.errors]:
        return _rough_exp(ring, large, blur)
    size, phase = [], []
    for term in large.terms:
        re, im = (symbolic(sp.expand_mul, part) for part in ring.signs.parts(term.coefficient))
        size.append((exponential(term.size), re))
        phase.append((exponential(term.size), im))
    factor = Term(_exp_of_constant(ring, constant), Monomial(size), Monomial(phase))
    rest = ring.compose([1 / sp.factorial(k) for k in range(ring.length)], small)
    return replace(ring.multiply(Series((factor,)), rest), real=series.real)


def _exp_of_constant(ring: Ring, constant: sp.Expr) -> sp.Expr:
    re, im = ring.signs.parts(constant)
    return symbolic(lambda: sp.Mul(*map(sp.exp, sp.Add.make_args(re))) * (sp.cos(im) + sp.I * sp.sin(im)))


def _rough_exp(ring: Ring, large: Series, blur: list[Monomial]) -> Series:
    """The exponent is not known to within o(1), so the result has an unknown factor or exponent."""
    if all(ring.order.compare(size) == 0 for size in blur):
        steady = tuple(term for term in large.terms if ring.order.compare(term.size) > 0)
        known = exp(ring, Series(steady, (), large.real))
        return ring.scale(known, unknown()) if large.real else ring.bound(known)
    lead, _ = ring.lead(large)
    if lead is None or not large.real or not ring.is_still(lead.phase):
        raise TooShort("an exponent is not known well enough")
    return exp(ring, Series((Term(lead.coefficient * unknown(), lead.size),)))


def _factored(ring: Ring, series: Series) -> tuple[Term, Series] | None:
    """The leading term, and the small e with series = lead*(1 + e); None for zero."""
    lead, rest = ring.lead(series)
    if lead is None:
        return None
    inverse = Term(1 / lead.coefficient, lead.size**-1, lead.phase**-1)
    return lead, ring.multiply(Series((inverse,)), rest)


def _log_of_coefficient(ring: Ring, lead: Term, series: Series) -> tuple[sp.Expr, sp.Expr]:
    """Its real and imaginary parts. On the cut, the smaller terms of the series say from which side."""
    if not ring.is_still(lead.phase):
        raise Unsupported("the argument of a logarithm or a root keeps crossing its cut")
    signs = ring.signs
    re, im = signs.parts(lead.coefficient)
    if not signs.is_zero(im):
        return signs.logarithm(re**2 + im**2) / 2, symbolic(sp.atan2, im, re)
    if signs.sign(re) > 0:
        return signs.logarithm(re), sp.S.Zero
    below = not series.real and ring.sign(ring.imaginary_part(series)) < 0
    return signs.logarithm(-re), -sp.pi if below else sp.pi


def _log_of_size(size: Monomial) -> Series:
    return Series(tuple(Term(power, logarithm(generator)) for generator, power in size.powers))


def log(ring: Ring, series: Series) -> Series:
    if (factors := _factored(ring, series)) is None:
        raise Undefined("a logarithm of zero is taken")
    lead, small = factors
    re, im = _log_of_coefficient(ring, lead, series)
    rest = ring.compose(
        [sp.Rational(-((-1) ** k), k) if k else sp.S.Zero for k in range(ring.length + 1)], small
    )
    total = ring.add(Series((Term(re + sp.I * im),)), _log_of_size(lead.size), rest)
    return replace(total, real=series.real and im == 0)


def power(ring: Ring, base: Series, exponent: sp.Expr) -> Series:
    """A constant power."""
    if exponent.is_Integer and 0 <= exponent <= _MULTIPLIED_OUT:
        result = ring.constant(sp.S.One)
        for _ in range(exponent):
            result = ring.multiply(result, base)
        return result
    try:
        factors = _factored(ring, base)
    except Unsupported:
        if not (ring.signs.is_real(exponent) and ring.signs.sign(exponent) > 0):
            raise
        sizes = [Monomial((g, p * exponent) for g, p in size.powers) for size in ring.largest(base.sizes)]
        return ring.series((), sizes, base.real and bool(exponent.is_integer))
    if factors is None:
        return _power_of_zero(ring, ring.constant(exponent))
    lead, small = factors
    real = base.real and ring.signs.is_real(exponent)
    angle = sp.S.Zero if exponent.is_integer else _log_of_coefficient(ring, lead, base)[1]
    real &= angle == 0
    side = sp.exp(-2 * sp.pi * sp.I * exponent) if angle == -sp.pi else 1
    turn = Monomial(
        (generator, rate * exponent) for generator, rate in lead.phase.powers if exponent.is_integer
    )
    front = Series((Term(side * symbolic(sp.Pow, lead.coefficient, exponent), phase=turn),))
    size = exp(ring, ring.scale(_log_of_size(lead.size), exponent))
    binomials = symbolic(
        lambda: [sp.expand(sp.ff(exponent, k)) / sp.factorial(k) for k in range(ring.length)]
    )
    return replace(ring.multiply(ring.multiply(front, size), ring.compose(binomials, small)), real=real)


def moving_power(ring: Ring, base: Series, exponent: Series, whole: bool) -> Series:
    """A power whose exponent varies. `whole` says that it takes only integer values."""
    if ring.lead(base)[0] is None:
        return _power_of_zero(ring, exponent)
    found = exp(ring, ring.multiply(exponent, log(ring, base)))
    return replace(found, real=True) if whole and base.real else found


def _power_of_zero(ring: Ring, exponent: Series) -> Series:
    sign = ring.sign(exponent)
    if sign < 0:
        raise Undefined("there is a division by zero")
    return Series() if sign else ring.constant(sp.S.One)
