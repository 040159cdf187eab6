"""Generalised hypergeometric functions: closed forms, summation theorems, transformations and contiguity."""

from collections.abc import Callable, Iterator, Sequence
from functools import cmp_to_key
from itertools import permutations

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.contiguity import in_terms_of, shifts
from derivata.verify.judge.prove.rules.gamma import is_short, rising
from derivata.verify.judge.prove.rules.tables import Changes, JointRule, Rule
from derivata.verify.judge.prove.rules.zeta import any_root
from derivata.verify.judge.prove.terms.calls import HALF, ONE, F, Term, calls, power, quotient, sqrt
from derivata.verify.judge.prove.terms.rational import cancelled, looks_negative, whole_gap

Parameters = Sequence[Term]
PI, rf = sp.pi, F.RisingFactorial


def hyper(upper: Parameters, lower: Parameters, z: Term) -> Term:
    upper, lower = (sorted(map(cancelled, each), key=cmp_to_key(sp.Basic.compare)) for each in (upper, lower))
    return F.hyper(F.List(*upper), F.List(*lower), cancelled(z))


def _equal(one: Term, other: Term) -> bool:
    return cancelled(one - other) == 0


def _hyper(at: Facts, tops: Term, bottoms: Term, z: Term) -> Term | None:
    upper, lower = list(tops.args), list(bottoms.args)
    if z == 0:
        return ONE
    ends = [-int(a) for a in upper if is_short(a) and a <= 0]
    # Another upper parameter may end the series first, before a lower one makes a term infinite.
    if ends and (
        sum(map(at.integer, upper)) == 1 or all(a.is_Integer for a in upper) or all(map(at.regular, lower))
    ):
        if any(not a.is_Rational for a in upper) and not all(map(at.avoids_poles, lower)):
            return None
        return sp.Add(
            *(
                z**k
                * quotient(
                    sp.Mul(*(rising(a, k) for a in upper)), sp.Mul(*(rising(b, k) for b in (ONE, *lower)))
                )
                for k in range(min(ends) + 1)
            )
        )
    if not all(map(at.avoids_poles, lower)):
        return None
    for b in lower:
        if b in upper:
            upper.remove(b)
            lower.remove(b)
            return hyper(upper, lower, z)
    for order in permutations(upper) if len(upper) <= 3 else [sorted(upper, key=lambda a: a != 1)]:
        form = _CLOSED_FORMS.get((len(upper), len(lower)), _lerch)
        if (found := form(at, z, order, lower)) is not None:
            return found
    call = hyper(upper, lower, z)
    return _from_neighbours(at, call) or call


def _confluent(at: Facts, z: Term, upper: Parameters, lower: Parameters) -> Term | None:
    (a,), (b,) = upper, lower
    if at.integer(a) and at.nonnegative(-a):
        return F.gamma(1 - a) * F.assoc_laguerre(-a, b - 1, z) / rf(b, -a)
    if _equal(b, 2 * a):
        return F.exp(z / 2) * hyper([], [a + HALF], z**2 / 16)
    if (a, b) == (HALF, 3 * HALF) and at.may_divide(z):
        root = any_root(-z, 2)
        return sqrt(PI) * F.erf(root) / (2 * root)
    if _equal(b, a + 1) and at.may_divide(z):
        return a * power(-z, -a) * F.lowergamma(a, -z)
    if a == 1 or _equal(a, b + 1) or (looks_negative(z) and not _equal(b, a + 1)):  # Kummer's transformation.
        return F.exp(z) * hyper([b - a], [b], -z) if a != 1 or at.may_divide(z) else None
    return None


def _gauss(at: Facts, z: Term, upper: Parameters, lower: Parameters) -> Term | None:
    (a, b), (c,) = upper, lower
    stops = at.integer(a) and at.nonnegative(-a)
    if z == 1 and stops:  # Chu and Vandermonde.
        return rf(c - b, -a) / rf(c, -a)
    if z == 1:  # Gauss.
        converges = at.right_half(c - a - b)
        return F.gamma(c) * F.gamma(c - a - b) * F.rgamma(c - a) * F.rgamma(c - b) if converges else None
    if z == -1 and _equal(c, 1 + a - b):  # Kummer.
        return power(2, -a) * sqrt(PI) * F.gamma(c) * F.rgamma((1 + a) / 2) * F.rgamma(1 + a / 2 - b)
    if z == HALF and _equal(2 * c, 1 + a + b):  # Gauss's second theorem.
        return sqrt(PI) * F.gamma(c) * F.rgamma((1 + a) / 2) * F.rgamma((1 + b) / 2)
    if z == HALF and _equal(a + b, 1):  # Bailey.
        return power(2, 1 - c) * sqrt(PI) * F.gamma(c) * F.rgamma((c + a) / 2) * F.rgamma((c + b) / 2)
    if c == HALF and _equal(a + b, 0) and at.integer(a):
        return F.chebyshevt(a, 1 - 2 * z)
    if c == 3 * HALF and _equal(a + b, 2) and at.integer(a) and at.may_divide(b - 1):
        return F.chebyshevu(-a, 1 - 2 * z) / (b - 1)
    if c == 1 and _equal(a + b, 1) and at.integer(a):
        return F.legendre(-a, 1 - 2 * z)
    if stops and not _equal(b, c + 1):
        return F.gamma(1 - a) * F.jacobi(-a, c - 1, a + b - c, 1 - 2 * z) / rf(c, -a)
    if _equal(b, a + HALF) and _equal(c, 2 * b):
        return power((1 + sqrt(1 - z)) / 2, -2 * a)
    if _equal(b, a + HALF) and _equal(c, 2 * a) and at.off_cut(1 - z):
        return power((1 + sqrt(1 - z)) / 2, 1 - 2 * a) / sqrt(1 - z)
    form = _ELEMENTARY.get((a, b, c))
    return form(z, any_root(z, 2)) if form and (c == 1 or at.may_divide(z)) else None


# Of the argument and either of its square roots.
_ELEMENTARY: dict[tuple, Callable[[Term, Term], Term]] = {
    (1, 1, 2): lambda z, root: -F.log(1 - z) / z,
    (HALF, 1, 3 * HALF): lambda z, root: F.atanh(root) / root,
    (HALF, HALF, 3 * HALF): lambda z, root: F.asin(root) / root,
    (1, 1, 3 * HALF): lambda z, root: F.asin(root) / (root * sqrt(1 - z)),
    (HALF, HALF, 1): lambda z, root: 2 * F.elliptic_k(z) / PI,
    (-HALF, HALF, 1): lambda z, root: 2 * F.elliptic_e(z) / PI,
}


def _three_two(at: Facts, z: Term, upper: Parameters, lower: Parameters) -> Term | None:
    (n, a, b), (c, d) = upper, lower
    if (
        z == 1 and at.integer(n) and at.nonnegative(-n) and _equal(c + d, 1 + n + a + b)
    ):  # Pfaff and Saalschütz.
        return rf(c - a, -n) * rf(c - b, -n) / (rf(c, -n) * rf(c - a - b, -n))
    if all(x == 1 for x in upper) and {c, d} == {3 * HALF, 2} and at.may_divide(z) and at.off_cut(1 - z):
        return F.asin(any_root(z, 2)) ** 2 / z
    return _lerch(at, z, upper, lower)


def _lerch(at: Facts, z: Term, upper: Parameters, lower: Parameters) -> Term | None:
    if len(upper) != len(lower) + 1 or len(lower) < 2 or upper[0] != 1:
        return None
    a = upper[1]
    alike = all(each == a for each in upper[1:]) and all(_equal(b, a + 1) for b in lower)
    return (
        a ** len(lower) * F.lerchphi(z, len(lower), a)
        if alike and at.right_half(a) and at.nonnegative(1 - F.Abs(z))
        else None
    )


def _binomial_series(at: Facts, z: Term, upper: Parameters, lower: Parameters) -> Term | None:
    return power(1 - z, -upper[0])


def _sine_integral(at: Facts, z: Term, upper: Parameters, lower: Parameters) -> Term | None:
    if (*upper, *lower) != (HALF, 3 * HALF, 3 * HALF) or not at.may_divide(z):
        return None
    return F.Shi(2 * any_root(z, 2)) / (2 * any_root(z, 2))


def _exponential_integral(at: Facts, z: Term, upper: Parameters, lower: Parameters) -> Term | None:
    if (*upper, *lower) != (1, 1, 2, 2) or not at.may_divide(z):
        return None
    return -(F.uppergamma(0, -z) + sp.EulerGamma + F.log(-z)) / z


_CLOSED_FORMS: dict[tuple[int, int], Callable[..., Term | None]] = {
    (0, 0): lambda at, z, upper, lower: F.exp(z),
    (1, 0): _binomial_series,
    (0, 1): lambda at, z, upper, lower: F.gamma(lower[0]) * F.regularised_0f1(lower[0], z),
    (1, 1): _confluent,
    (2, 1): _gauss,
    (3, 2): _three_two,
    (1, 2): _sine_integral,
    (2, 2): _exponential_integral,
}


def _neighbours(upper: Parameters, lower: Parameters) -> Iterator[list[tuple[Parameters, Parameters]]]:
    """Sets of parameters that have closed forms and may differ from these by integers."""
    for place, b in enumerate(lower):
        # If an upper parameter equals a lower one, the series and its derivatives are of lower order.
        for spot, a in enumerate(upper):
            if (whole_gap(a, b) or 0) > 0 or (a == 1 and b.is_Integer):
                tops, bottoms = list(upper), list(lower)
                tops[spot] = bottoms[place] = b if a != 1 else a
                yield [
                    ([x + k for x in tops], [x + k for x in bottoms]) for k in range(max(len(upper) - 1, 1))
                ]
    if (len(upper), len(lower)) == (1, 1):
        yield [([HALF], [3 * HALF]), ([HALF], [HALF])]
        yield [([ONE], [2 * ONE]), ([ONE], [ONE])]
    if (len(upper), len(lower)) == (2, 1):
        yield [([HALF, HALF], [ONE]), ([-HALF, HALF], [ONE])]
        for a, b, c in (tuple(map(sp.S, key)) for key in list(_ELEMENTARY)[:4]):
            yield [([a, b], [c]), *[([a + 1, b], [c])] * (c == a + 1)]
        for a, b in permutations(upper):
            yield [([a, a + HALF], [2 * a + 1]), ([a + HALF, a + 1], [2 * a + 1])] * (b != a)


def _from_neighbours(at: Facts, call: Term) -> Term | None:
    upper, lower, z = call.args[0].args, call.args[1].args, call.args[2]
    for parameters in _neighbours(upper, lower) if z != 1 else ():
        known = [hyper(tops, bottoms, z) for tops, bottoms in parameters]
        usable = known and call not in known and all(shifts(each, call) for each in known)
        usable = usable and all(at.avoids_poles(b) for each in known for b in each.args[1].args)
        if usable and (found := in_terms_of(call, known, at)) is not None:
            return found
    return None


def _transformations(call: Term, at: Facts) -> Iterator[tuple[Term, Term]]:
    """A factor and another call, whose product is the call."""
    upper, lower, z = call.args[0].args, call.args[1].args, call.args[2]
    yield ONE, call
    if (len(upper), len(lower)) == (2, 1) and at.off_cut(1 - z):  # Euler's, and Pfaff's two.
        (a, b), (c,) = upper, lower
        yield power(1 - z, c - a - b), hyper([c - a, c - b], lower, z)
        yield power(1 - z, -a), hyper([a, c - b], lower, z / (z - 1))
        yield power(1 - z, -b), hyper([c - a, b], lower, z / (z - 1))


def _related(term: Term, at: Facts) -> Changes:
    found = [call for call in calls(term, "hyper") if all(map(at.avoids_poles, call.args[1].args))]
    for place, call in enumerate(found):
        for other in found[:place]:
            for factor, form in _transformations(call, at):
                if form == other:
                    return {call: factor * other}
                if factor != 1 and shifts(form, other):
                    return {call: factor * form}
    for call in reversed(found):
        known = [other for other in found if other != call and shifts(other, call)]
        if known and call.args[2] != 1 and (combination := in_terms_of(call, known, at)) is not None:
            return {call: combination}
    return {}


EXPANSIONS: dict[str, Rule] = {"hyper": _hyper}
JOINT: tuple[JointRule, ...] = (_related,)
