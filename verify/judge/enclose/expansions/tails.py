"""The integral or the sum of an expansion from a point to infinity, or a proof that it diverges.

Terms of the form t^a log(t)^c exp(b t^p) have formulas. The others, and the remainder, have majorants.
"""

import math
from itertools import combinations, pairwise
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.costs import spend_on_arithmetic, spend_on_special
from derivata.verify.judge.enclose.expansions.expansion import Expansion
from derivata.verify.judge.enclose.expansions.monomials import LOG, LOG_LOG, Monomial, T, supremum, trend
from derivata.verify.judge.enclose.functions import call
from derivata.verify.judge.enclose.taylor import Jet
from derivata.verify.judge.enclose.values import (
    ONE,
    UNKNOWN,
    ZERO,
    Divergent,
    Indeterminate,
    Number,
    Unsupported,
    Value,
    ball,
    between,
    disc,
    is_zero,
    midpoint,
    tighter,
)


class _Form(NamedTuple):
    """t^a log(t)^c exp(b t^p)."""

    a: Value
    c: Value
    b: Value
    p: fmpq

    def amplitude(self, t: Number) -> Number:
        logarithms = ONE if is_zero(self.c) else call("Pow", call("log", t), self.c)
        return call("Pow", t, self.a) * logarithms


def _form(m: Monomial) -> _Form | None:
    multiples = m.multiples()
    a, c = multiples.pop(LOG, ZERO), multiples.pop(LOG_LOG, ZERO)
    if not multiples:
        return _Form(a, c, ZERO, ONE)
    (scale, b), *others = multiples.items()
    return None if others or list(scale.growth) != [(LOG, 1)] else _Form(a, c, b, scale.growth[LOG, 1])


def _is_integrable(m: Monomial) -> bool | None:
    """Bertrand's test of the size."""
    found = trend(m.size * T * LOG * LOG_LOG)
    return None if found is None else found < 0


def _primitive(form: _Form | None, start: fmpq) -> acb:
    """The integral from `start` on or, where that diverges, minus an antiderivative."""
    if form is None:
        return UNKNOWN
    spend_on_special(40)
    (a, c, b, p), t = form, acb(start)
    if not is_zero(b):
        s, u = ball(a + 1) / p, t ** ball(p)
        return u**s * (-b * u).expint(1 - s) / p if is_zero(c) else UNKNOWN
    if is_zero(a + 1):
        return -t.log().log() if is_zero(c + 1) else -(t.log() ** ball(c + 1)) / (c + 1)
    if is_zero(c):
        return -(t ** ball(a + 1)) / (a + 1)
    return t.log() ** ball(c + 1) * (-(a + 1) * t.log()).expint(ball(-c))


def _mass(m: Monomial, start: fmpq, discrete: bool = False) -> acb:
    """A ball that holds the integral, or the sum, of the monomial's size."""
    if not _is_integrable(m):
        return UNKNOWN
    m, form = m.size, _form(m.size)
    if form is not None and is_zero(form.b):
        exact = acb(_primitive(form, start).real)
    else:
        exact = between(0, supremum(m * T * T, start) / (start - 1))
        if not exact.is_finite():
            exact = between(0, supremum(m * T * LOG * LOG, start) / arb(start - 1).log())
        if form is None:
            return exact  # It bounds the sum as well.
        if not exact.abs_upper() < arb(2) ** (-2 * ctx.prec):
            exact = tighter(acb(_primitive(form, start).real), exact)
    if not discrete:
        return exact
    # The sum and the integral differ by at most the total variation, and there are at most two peaks.
    peaks = 1 if is_zero(form.c) else 4
    return between(0, exact + peaks * supremum(m, start))


def _derivative_bound(form: _Form, order: int, start: fmpq) -> arb:
    """C such that the amplitude's derivative of this order is at most C t^-order times its size."""
    if is_zero(form.c):
        return ball(call("FallingFactorial", form.a, fmpq(order))).abs_upper()
    stretch = (1 + disc(fmpq(1, 2))).log()  # Cauchy's estimate on a circle of radius t/2.
    ratio = (form.a * stretch + form.c * (1 + stretch * between(0, 1 / acb(start).log())).log()).exp()
    return (ratio * math.factorial(order) * 2**order).abs_upper()


def _euler_maclaurin(m: Monomial, form: _Form, start: fmpq) -> acb:
    if is_zero(form.b) and is_zero(form.c):
        spend_on_special(120)
        return -acb(start).digamma() if is_zero(form.a + 1) else ball(-form.a).zeta(acb(start))
    order = 2 * min(ctx.prec // 10 + 2, int(start.p), 40)
    t = Jet.variable(start, order, 2)
    series = (form.amplitude(t) * call("exp", t * form.b)).terms
    total = _primitive(form, start) + series[0] / 2
    total -= sum(fmpq.bernoulli(k) * series[k - 1] / k for k in range(2, order + 1, 2))
    if is_zero(form.b):
        size = _derivative_bound(form, order, start) * _mass(m / T**order, start)
    else:
        shares = (
            _derivative_bound(form, j, start) / start**j * abs(ball(form.b)) ** (order - j)
            for j in range(order + 1)
        )
        size = sum(math.comb(order, j) * share for j, share in enumerate(shares)) * _mass(m, start)
    return total + disc(4 * size / (2 * arb.pi()) ** order)


def _euler_transform(form: _Form, start: fmpq) -> acb:
    """Summation by parts, again and again, of amplitude(n) z^n."""
    z = ball(form.b).exp()
    growth = ball(form.a).real + abs(ball(form.c))
    if not (abs(1 - z) > 0 and growth < 200):
        return UNKNOWN
    fewest = max(int(midpoint(growth.upper()).floor()), 0) + 3
    order = max(fewest, int(midpoint((abs(1 - z) * start / 2).min(arb(min(ctx.prec // 4 + 2, 200)))).floor()))
    spend_on_arithmetic(order * order)
    with ctx.extraprec(2 * order):
        row, total, ratio = [form.amplitude(start + k) for k in range(order)], acb(0), z / (1 - z)
        first = row[0]
        for k in range(order):
            total += ratio**k * row[0]
            row = [later - earlier for earlier, later in pairwise(row)]
    # t^-order times the amplitude falls faster than t^-2, so its sum is at most 1 + t times its first term.
    rest = _derivative_bound(form, order, start) * abs(ball(first)) * (1 + start) / start**order
    if not (rest.is_zero() or ball(form.b).real <= 0):
        return UNKNOWN
    return (total / (1 - z) + disc(rest * abs(ratio) ** order)) * (ball(form.b) * start).exp()


def _term_total(m: Monomial, start: fmpq, discrete: bool) -> acb:
    form = _form(m)
    if not discrete:
        return _primitive(form, start)
    if form is None or form.p != 1:
        return UNKNOWN
    if is_zero(form.b):
        return _euler_maclaurin(m, form, start)
    found = _euler_transform(form, start)
    is_slow = abs(ball(form.b)) * start < ctx.prec and abs(ball(form.b)) < 1 and _is_integrable(m)
    return tighter(found, _euler_maclaurin(m, form, start)) if is_slow and is_zero(form.c) else found


def _frequency(m: Monomial, discrete: bool) -> _Form | None:
    """Its form, if it is a wave that turns at a rate that is certainly not zero."""
    form = _form(m / m.size)
    if form is None or (discrete and form.p != 1):
        return None
    turn = ball(form.b).exp() - 1 if discrete else ball(form.b)
    return None if turn.contains(0) else form


def _converges(m: Monomial, discrete: bool) -> bool:
    """Absolutely, or by Dirichlet's test."""
    wave = _frequency(m, discrete)
    return bool(_is_integrable(m)) or (wave is not None and trend(m.size * T ** (1 - wave.p)) == -1)


def has_distinct_waves(u: Expansion, waves: list[Monomial]) -> bool:
    """Whether these terms turn at steady rates, no two alike, and are not all zero, so cannot cancel."""
    beats = [one / other for one, other in combinations(waves, 2)]
    forms = [_frequency(m, u.ray.is_integer) for m in waves + beats]
    steady = all(form is not None and form.p == 1 for form in forms)
    return steady and any(not ball(u.terms[m]).contains(0) for m in waves)


def require_convergence(u: Expansion, what: str) -> None:
    """Raises `Divergent` if the sum or integral is proved to diverge, and `Indeterminate` if neither is."""
    discrete = u.ray.is_integer
    terms = [(m, c) for m, c in u.terms.items() if not _converges(m, discrete)]
    rests = [(m, c) for m, c in u.rests if not _is_integrable(m)]
    if not terms and not rests:
        return
    lasting = u.ray.sum(terms, rests, u.real)
    size, share = lasting.leading, lasting.eventual_bounds()
    if _is_integrable(size) is False and share.is_finite() and not share.contains(0):
        if u.real:
            raise Divergent(f"the {what} diverges", 1 if share.real > 0 else -1, True)
        raise Divergent(f"the {what} diverges", 0, True)
    # The largest terms are waves, and nothing steady is large enough to carry them off.
    waves = [m for m, _ in terms if m.size is size]
    if (
        trend(size) in (0, 1)
        and has_distinct_waves(u, waves)
        and all(trend(m / size) == -1 and _frequency(m, discrete) for m, _ in terms if m not in waves)
        and all(trend(m * T * LOG / size) == -1 for m, _ in rests)
        and ((form := _form(size)) is not None and form.p <= 1)
    ):
        raise Divergent(f"the {what} oscillates without dying away", 0, True)
    if waves and all(ball(u.terms[m]).contains(0) for m in waves):
        raise Unsupported(f"the {what} converges only if terms cancel, which balls cannot show")
    raise Indeterminate(f"the {what} is not shown to converge")


def remainder(u: Expansion, start: fmpq) -> acb:
    """What the rest of the expansion adds to its total from `start` on."""
    return sum((c * _mass(m, start, u.ray.is_integer) for m, c in u.rests), acb(0))


def total(u: Expansion, start: fmpq, tolerance: arb) -> acb:
    """The sum or integral from `start` on. Where it diverges, differences of these are the partial ones."""
    found = remainder(u, start)
    for m, c in u.terms.items():
        mass = _mass(m, start, u.ray.is_integer)
        crude = c * (disc(mass) if m.phase else mass)
        found += (
            crude if crude.rad() < tolerance else tighter(c * _term_total(m, start, u.ray.is_integer), crude)
        )
    return acb(found.real) if u.real and found.is_finite() else found
