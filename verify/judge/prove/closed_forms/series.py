"""Infinite series and products, as hypergeometric, Lerch and gamma functions where they converge."""

import math
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from derivata.verify.judge.prove.closed_forms.fractions import partial_fractions, require_defined, roots
from derivata.verify.judge.prove.closed_forms.generating_functions import generating_function
from derivata.verify.judge.prove.closed_forms.hypergeometric_terms import HypergeometricTerm, similar_parts
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.gamma import rising
from derivata.verify.judge.prove.rules.hypergeometric import hyper
from derivata.verify.judge.prove.rules.rewriting import expanded, simplified
from derivata.verify.judge.prove.terms.calls import (
    ONE,
    ZERO,
    F,
    OutOfScope,
    Term,
    calls,
    depends,
    head,
    power,
    replaced,
    whole_powers,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Zero
from derivata.verify.judge.prove.terms.rational import cancelled, coefficients, factors, linear, whole_gap
from derivata.verify.judge.prove.zero.field import AS_EXPONENTIALS
from derivata.verify.judge.prove.zero.relations import is_zero

_LEADING_TERMS = 3


def in_exponentials(term: Term, x: sp.Symbol) -> Term:
    """Circular and hyperbolic functions of the symbol, written in exponentials."""
    found = [call for call in calls(term, *AS_EXPONENTIALS) if depends(call, x)]
    return replaced(term, {call: AS_EXPONENTIALS[call.head](*call.args) for call in found})


def forms_of(body: Term, k: sp.Symbol, inside: Region) -> Iterator[Term]:
    """A summand as it stands, and then in basic functions."""
    yield (plain := simplified(body, inside))
    if (other := simplified(in_exponentials(expanded(body, inside), k), inside)) != plain:
        yield other


def series(body: Term, k: sp.Symbol, at: Region, inside: Region) -> Term:
    """The sum over k >= 0. `inside` is the region `at` with that range of k."""
    with suppress(OutOfScope):
        if (found := generating_function(simplified(body, inside), k, at, inside)) is not None:
            return found
    first = ZERO
    for _ in range(_LEADING_TERMS):
        for form in forms_of(body, k, inside):
            with suppress(OutOfScope):
                return first + sp.Add(*(_of_part(part, k, at) for part in similar_parts(form, k)))
        first, body = first + require_defined(replaced(body, {k: 0}), at), replaced(body, {k: k + 1})
    raise OutOfScope("the series is not known")


def _of_zeta_values(zeta: Term, term: HypergeometricTerm, at: Region) -> Term:
    """The Taylor series of the digamma function and of log(gamma) about a."""
    (order, a), z, k = zeta.args, term.base, term.k
    first = whole_gap(order, k)
    inside = at.positive(simplified(a - F.Abs(z), at)) and at.decide(Zero(z)) is False
    if (
        first is None
        or not 2 <= first <= _LEADING_TERMS + 2
        or depends(a, k)
        or term.upper
        or term.lower
        or not inside
    ):
        raise OutOfScope("the series is not known")
    sums = (z * (F.digamma(a) - F.digamma(a - z)), F.loggamma(a - z) - F.loggamma(a) + z * F.digamma(a))
    for divided, whole in enumerate(sums):
        if not depends(weight := cancelled(term.rational * order**divided), k):
            early = sp.Add(*(F.zeta(j, a) * z**j / j**divided for j in range(2, first)))
            return weight * (whole - early) / z**first
    raise OutOfScope("the series is not known")


def _of_part(part: Term, k: sp.Symbol, at: Region) -> Term:
    for zeta in (f for f, n in whole_powers(part) if head(f) == "zeta" and n == 1 and depends(f, k)):
        return _of_zeta_values(zeta, HypergeometricTerm(k, at).include(part / zeta), at)
    powers = [(f, n) for f, n in whole_powers(part) if head(f) == "power" and depends(f.args[0], k)]
    term = HypergeometricTerm(k, at).include(part / sp.Mul(*(f**n for f, n in powers)))
    term.base = simplified(cancelled(term.base), at)
    term.cancel_pairs()
    if powers:
        return _dirichlet(term, powers, at)
    return hypergeometric_sum(term, at) if term.upper or term.lower else _rational(term, at)


def _shortfall(z: Term, at: Region) -> Term:
    """1 - |z|."""
    return simplified(1 - F.Abs(z), at)


def _lerch(z: Term, s: Term, a: Term, at: Region) -> Term:
    """sum(z**k / (k + a)**s)."""
    room = _shortfall(z, at)
    converges = at.positive(room) or (
        at.nonnegative(room) and (at.right_half(s - 1) or (at.right_half(s) and _is_not_one(z, at)))
    )
    if not (converges and at.regular(a)):
        raise OutOfScope("a series may diverge")
    return F.zeta(s, a) if z == 1 else F.lerchphi(z, s, a)


def _is_not_one(z: Term, at: Region) -> bool:
    if head(z) == "exp" and at.real(z.args[0] / sp.I):
        return at.fractional(z.args[0] / (2 * sp.pi * sp.I))
    return at.nonzero(z - 1)


def _dirichlet(term: HypergeometricTerm, powers: list[tuple[Term, int]], at: Region) -> Term:
    k, line = term.k, linear(powers[0][0].args[0], term.k)
    same = all(f.args[0] == powers[0][0].args[0] and not depends(f.args[1], k) for f, _ in powers)
    if term.upper or term.lower or not same or line is None or not at.positive(line[0]):
        raise OutOfScope("the series is not known")
    s, a = -sp.Add(*(n * f.args[1] for f, n in powers)), cancelled(line[1] / line[0])
    for shift in (0, 1, -1, 2, -2, 3, -3):
        if not depends(weight := cancelled(term.rational * (k + a) ** shift), k):
            return weight * power(line[0], -s) * _lerch(term.base, s + shift, a, at)
    raise OutOfScope("the series is not known")


def _rational(term: HypergeometricTerm, at: Region) -> Term:
    z = term.base
    whole, poles = partial_fractions(term.rational, term.k, at)
    if any(c != 0 for c in whole) and not at.positive(_shortfall(z, at)):
        raise OutOfScope("a series may diverge")
    total = sp.Add(*(c * (F.polylog(-j, z) + int(j == 0)) for j, c in enumerate(whole)))
    simple = [pole for pole in poles if pole.order == 1 and z == 1]
    if not is_zero(sp.Add(*(pole.weight for pole in simple)), at) or not all(
        at.regular(-p.root) for p in simple
    ):
        raise OutOfScope("a series may diverge")
    total -= sp.Add(*(pole.weight * F.digamma(-pole.root) for pole in simple))
    rest = (pole for pole in poles if pole not in simple)
    return total + sp.Add(*(p.weight * _lerch(z, sp.Integer(p.order), -p.root, at) for p in rest))


def hypergeometric_sum(term: HypergeometricTerm, at: Region, last: Term | None = None) -> Term:
    """The sum over all k >= 0, or up to `last` if the terms are zero from there on."""
    k, upper, lower, z = term.k, [*term.upper, ONE], list(term.lower), term.base
    count, parts = factors(term.rational)
    polynomial = count * sp.Mul(*(base**n for base, n in parts if n > 0 or not depends(base, k)))
    for base, n in ((base, n) for base, n in parts if n < 0 and depends(base, k)):
        starts = [-root for root in roots(base, k, at)] * -n
        if not all(map(at.regular, starts)) or not at.nonzero((coefficients(base, k) or (ZERO,))[-1]):
            raise OutOfScope("a term may have no value")
        upper, lower = upper + starts, lower + [a + 1 for a in starts]
        polynomial *= replaced(base, {k: 0}) ** n
    degree = len(coefficients(polynomial, k) or ()) - 1
    if not all(map(at.regular, lower)) or not _converges(upper, lower, z, degree, last, at):
        raise OutOfScope("a series may diverge")
    for b in [b for b in lower if b in upper]:
        if b in upper:
            upper.remove(b)
            lower.remove(b)
    total = ZERO
    for j in range(degree + 1):  # Newton's series of the polynomial, in k (k - 1) ... (k - j + 1).
        weight = z**j * sp.Mul(*(rising(a, j) for a in upper)) / sp.Mul(*(rising(b, j) for b in lower))
        shifted = hyper([a + j for a in upper], [b + j for b in lower], z)
        total += replaced(polynomial, {k: 0}) * weight * shifted / math.factorial(j)
        polynomial = cancelled(replaced(polynomial, {k: k + 1}) - polynomial)
    return total


def _converges(
    upper: list[Term], lower: list[Term], z: Term, degree: int, last: Term | None, at: Region
) -> bool:
    if last is not None:
        ends = [-a for a in upper if at.integer(a) and at.nonnegative(last + a) and at.nonnegative(-a)]
        return bool(ends) and all(at.decide(Nonnegative(end - degree)) for end in ends)
    if len(upper) != len(lower) + 1:
        return len(upper) <= len(lower)
    room, excess = _shortfall(z, at), sp.Add(*lower) - sp.Add(*upper) - degree
    if at.positive(room):
        return True
    return at.nonnegative(room) and (
        at.right_half(excess) or (at.right_half(excess + 1) and _is_not_one(z, at))
    )


def infinite_product(body: Term, k: sp.Symbol, at: Region) -> Term:
    """Over k >= 0: prod((k + a) / (k + b)) = prod(gamma(b) / gamma(a)) if the a and the b have one sum."""
    count, parts = factors(body)
    scale, total, value, degree = count, ZERO, ONE, 0
    for base, n in parts:
        scale *= (coefficients(base, k) or (base,))[-1] ** n
        for root in roots(base, k, at) if depends(base, k) else ():
            if n < 0 and not at.regular(-root):
                raise OutOfScope("a factor may have no value")
            total, degree = total + n * root, degree + n
            value *= F.rgamma(-root) ** n if n > 0 else F.gamma(-root) ** -n
    if degree or not is_zero(scale - 1, at) or not is_zero(total, at):
        raise OutOfScope("a product may diverge")
    return value
