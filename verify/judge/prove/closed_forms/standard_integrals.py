"""Standard definite integrals, each under the conditions in which it converges."""

import math
from collections.abc import Callable

import sympy as sp

from derivata.verify.judge.prove.closed_forms.fractions import partial_fractions, require_defined
from derivata.verify.judge.prove.closed_forms.products import Product, binomial, monomial, read_product
from derivata.verify.judge.prove.closed_forms.series import in_exponentials
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.gamma import rising
from derivata.verify.judge.prove.rules.hypergeometric import hyper
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import (
    HALF,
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
    sqrt,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Zero
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import (
    cancelled,
    coefficients,
    factored,
    factors,
    linear,
    summands,
)
from derivata.verify.judge.prove.zero.relations import is_zero

PI, S, T = sp.pi, sp.Symbol("first order"), sp.Symbol("second order")
gamma = F.gamma

# The integral of x**(s - 1) * f(x) over the positive numbers, and what must have a positive real part.
_MELLIN: dict[str, Callable[..., tuple[Term, list[Term]]]] = {
    "sin": lambda s: (power(2, s - 1) * sqrt(PI) * gamma((1 + s) / 2) / gamma(1 - s / 2), [s + 1, 1 - s]),
    "cos": lambda s: (power(2, s - 1) * sqrt(PI) * gamma(s / 2) / gamma((1 - s) / 2), [s, 1 - s]),
    "atan": lambda s: (-PI / (2 * s * F.cos(PI * s / 2)), [s + 1, -s]),
    "erfc": lambda s: (gamma((s + 1) / 2) / (s * sqrt(PI)), [s]),
    "besselk": lambda s, n: (power(2, s - 2) * gamma((s - n) / 2) * gamma((s + n) / 2), [s - n, s + n]),
    "besselj": lambda s, n: (
        power(2, s - 1) * gamma((n + s) / 2) * F.rgamma((n - s) / 2 + 1),
        [s + n, 3 * HALF - s],
    ),
    "uppergamma": lambda s, a: (gamma(s + a) / s, [s, s + a]),
    "airyai": lambda s: (power(3, -(s + 2) / 3) * gamma(s) / gamma((s + 2) / 3), [s]),
}


def _require(*holds: bool) -> None:
    if not all(holds):
        raise OutOfScope("this is no standard integral, or it may diverge")


def _with_logarithms(value: Term, orders: dict[sp.Symbol, tuple[Term, int]], at: Region) -> Term:
    """Inside its strip of convergence, differentiating in an exponent brings down a logarithm."""
    for symbol, (_, count) in orders.items():
        for _ in range(count):
            value = derivative(value, symbol)
    return replaced(value, {symbol: point for symbol, (point, _) in orders.items()})


def mellin(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over (0, oo): a power of x and of log(x), times one standard function of a x**c."""
    product = read_product(factored(term), x, at)
    scale, count, transform = _kernel(product, x, at)
    _require(at.real(count), at.nonzero(count))
    value, strip = transform(S / count)
    start = product.degree + 1
    _require(*(at.right_half(replaced(each, {S: start})) for each in strip))
    value = power(scale, -S / count) * value / simplified(F.Abs(count), at)
    return product.constant * require_defined(_with_logarithms(value, {S: (start, product.logs)}, at), at)


def _kernel(product: Product, x: sp.Symbol, at: Region) -> tuple[Term, Term, Callable]:
    if not product.others and (found := monomial(-product.exponent, x, at)):
        _require(at.right_half(found[0]))
        return *found, lambda s: (gamma(s), [s])
    pair = [monomial(-part, x, at) for part in summands(product.exponent)]
    if not product.others and len(pair) == 2 and pair[0] and pair[1] and pair[0][1] + pair[1][1] == 0:
        (a, c), (b, _) = pair[0], pair[1]
        _require(at.positive(a), at.positive(b))
        return ONE, c, lambda s: (2 * power(b / a, s / 2) * F.besselk(s, 2 * sqrt(a * b)), [])
    _require(len(product.others) == 1, product.exponent == 0)
    ((base, count),) = product.others.items()
    if head(base) in _MELLIN and count == 1 and (found := monomial(base.args[-1], x, at)):
        _require(at.positive(found[0]), not any(depends(arg, x) for arg in base.args[:-1]))
        return *found, lambda s: _MELLIN[head(base)](s, *base.args[:-1])
    is_logarithm = head(base) == "log" and count == 1
    parts = binomial(base.args[0] if is_logarithm else base, x, at)
    if parts is None:
        raise OutOfScope("this is no standard integral")
    a, b, c = parts
    _require(at.positive(a), at.off_cut(b), a == 1 or not is_logarithm)
    if is_logarithm:
        return b, c, lambda s: (PI / (s * F.sin(PI * s)), [s + 1, -s])
    return (
        b / a,
        c,
        lambda s: (power(a, count) * gamma(s) * gamma(-count - s) / gamma(-count), [s, -count - s]),
    )


def euler_beta(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over (0, 1): powers of x, of 1 - x**c and of their logarithms."""
    product = read_product(term, x, at)
    second, logs, count, constant = ONE, 0, None, product.constant
    for base, times in product.others.items():
        is_logarithm = head(base) == "log" and times.is_Integer and times > 0
        parts = binomial(base.args[0] if is_logarithm else base, x, at)
        if parts is None or count not in (None, parts[2]) or not is_zero(parts[0] + parts[1], at):
            raise OutOfScope("this is no standard integral")
        _require(parts[0] == 1 if is_logarithm else times.is_Integer or at.positive(parts[0]))
        count = parts[2]
        logs += int(times) if is_logarithm else 0
        second, constant = (
            (second, constant) if is_logarithm else (second + times, constant * power(parts[0], times))
        )
    count, first = count or ONE, product.degree + 1
    _require(product.exponent == 0, at.positive(count), at.right_half(first), at.right_half(second))
    value = gamma(S / count) * gamma(T) / gamma(S / count + T) / count
    return constant * _with_logarithms(value, {S: (first, product.logs), T: (second, logs)}, at)


def euler_hypergeometric(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over (0, 1): powers of x and 1 - x, times a power of 1 - z x or exp(z x)."""
    product, second = read_product(term, x, at), ONE
    extra: list[tuple[list[Term], Term]] = []
    for base, count in product.others.items():
        if (
            (line := linear(base, x)) is None
            or not (count.is_Integer or at.positive(line[1]))
            or not at.nonzero(line[1])
        ):
            raise OutOfScope("this is no standard integral")
        z = cancelled(-line[0] / line[1])
        product.constant *= power(line[1], count)
        second, extra = (second + count, extra) if z == 1 else (second, [*extra, ([-count], z)])
    _require(*(at.off_cut(1 - z) for _, z in extra), (line := linear(product.exponent, x)) is not None)
    extra += [([], line[0])] if line and line[0] != 0 else []
    first = product.degree + 1
    _require(len(extra) == 1, not product.logs, at.right_half(first), at.right_half(second))
    ((upper, z),) = extra
    return product.constant * F.beta(first, second) * hyper([*upper, first], [first + second], z)


def gauss_digamma(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over (0, 1): powers of x whose coefficients add up to 0, over 1 - x."""
    pieces = [read_product(part, x, at) for part in summands(term * (1 - x))]
    _require(*(each.is_monomial() and at.right_half(each.degree + 1) for each in pieces))
    _require(is_zero(sp.Add(*(each.constant for each in pieces)), at))
    return -sp.Add(*(each.constant * F.digamma(each.degree + 1) for each in pieces))


def wallis(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over (0, pi/2): powers of the sine, the cosine and their logarithms."""
    product, waves = read_product(term, x, at), (F.sin(x), F.cos(x))
    first, second = (product.others.pop(wave, ZERO) + 1 for wave in waves)
    logs = [product.others.pop(F.log(wave), ZERO) for wave in waves]
    _require(product.is_monomial(), product.degree == 0, at.right_half(first), at.right_half(second))
    _require(*(count.is_Integer and count >= 0 for count in logs))
    value = gamma(S / 2) * gamma(T / 2) / gamma((S + T) / 2) / 2
    return product.constant * _with_logarithms(
        value, {S: (first, int(logs[0])), T: (second, int(logs[1]))}, at
    )


def _has_no_root(term: Term, x: sp.Symbol) -> bool:
    """Whether the product's reading, which is for x > 0, holds for all real x."""
    return not any(depends(call.args[0], x) for call in calls(term, "power", "log"))


def gaussian(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over the real line: a power of x times the exponential of a quadratic."""
    product = read_product(term, x, at)
    exponent, n = coefficients(product.exponent, x) or (), product.degree
    _require(len(exponent) == 3, not product.others, not product.logs, bool(n.is_Integer and n >= 0))
    _require(at.right_half(-exponent[2]), _has_no_root(term, x))
    value = sqrt(PI) * F.exp(-(S**2) / (4 * exponent[2])) / sqrt(-exponent[2])
    return product.constant * _with_logarithms(value, {S: (exponent[1], int(n))}, at)


def _rates(term: Term, x: sp.Symbol, at: Region) -> list[tuple[Product, Term]]:
    """The summands, each with the p of its factor exp(-p x)."""
    found = []
    for part in summands(in_exponentials(term, x)):
        product = read_product(factored(part), x, at)
        if (line := linear(product.exponent, x)) is None:
            raise OutOfScope("an exponent is not linear")
        found.append((product, -line[0]))
    return found


def frullani(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over (0, oo): exponentials and waves over powers of x, whose poles at 0 cancel."""
    pieces, total = _rates(term, x, at), ZERO
    _require(*(not (p.others or p.logs) and p.degree.is_Integer and p.degree < 0 for p, _ in pieces))
    for order in range(1, 1 + max(-int(product.degree) for product, _ in pieces)):
        weights = [(p.constant, rate, -int(p.degree) - order) for p, rate in pieces if -p.degree >= order]
        _require(is_zero(sp.Add(*(c * (-rate) ** j / math.factorial(j) for c, rate, j in weights)), at))
    for product, rate in pieces:
        n = -int(product.degree) - 1
        vanishes = at.decide(Zero(rate))
        _require(vanishes is not None, at.nonnegative(at.parts(rate)[0]), not vanishes or n > 0)
        if not vanishes:
            total += product.constant * (-rate) ** n * (sp.harmonic(n) - F.log(rate)) / math.factorial(n)
    return total


def _in_one_exponential(term: Term, x: sp.Symbol, at: Region) -> tuple[Term, Term]:
    """p and a rational function r of S with term = r(exp(-p x))."""
    lines = {call: linear(call.args[0], x) for call in calls(term, "exp") if depends(call, x)}
    slopes = [line[0] for line in lines.values() if line]
    _require(bool(slopes), len(slopes) == len(lines))
    ratios = [cancelled(slope / slopes[0]) for slope in slopes]
    _require(*(ratio.is_Rational for ratio in ratios))
    rate = slopes[0] / math.lcm(*(ratio.q for ratio in ratios))
    rate = -rate if at.right_half(-rate) else rate
    changes = {call: F.exp(line[1]) * S ** cancelled(-line[0] / rate) for call, line in lines.items() if line}
    found = simplified(replaced(term, changes), at)
    _require(not depends(found, x))
    return rate, found


def bose_fermi(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over (0, oo): x**(s - 1) * exp(-a x) times a rational function of exp(-p x), by its series."""
    product = read_product(in_exponentials(term, x), x, at)
    _require(bool(product.others), not product.logs, *(count.is_Integer for count in product.others.values()))
    rate, ratio = _in_one_exponential(sp.Mul(*(base**n for base, n in product.others.items())), x, at)
    line, s = linear(product.exponent, x), product.degree + 1
    if line is None:
        raise OutOfScope("an exponent is not linear")
    lowest = sum(k for base, k in factors(ratio)[1] if base == S)
    start = cancelled(lowest - line[0] / rate)
    _require(at.positive(rate), at.right_half(s), at.right_half(start))
    whole, poles = partial_fractions(ratio / S**lowest, S, at)
    total = sp.Add(*(c * power(start + j, -s) for j, c in enumerate(whole)))
    for pole in poles:
        z = simplified(cancelled(1 / pole.root), at)
        _require(
            at.right_half(s - pole.order)
            if z == 1
            else at.off_cut(1 - z) and at.nonnegative(simplified(1 - F.Abs(z), at))
        )
        counts = coefficients(rising(T - start + 1, pole.order - 1) / math.factorial(pole.order - 1), T) or ()
        total += (
            pole.weight
            * (-z) ** pole.order
            * sp.Add(*(c * F.lerchphi(z, s - j, start) for j, c in enumerate(counts)))
        )
    return product.constant * gamma(s) * power(rate, -s) * total


def fourier(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over the real line: waves times a rational function with no real pole, by residues."""
    _require(_has_no_root(term, x))
    total = ZERO
    for product, rate in _rates(term, x, at):
        _require(
            not product.logs, product.degree.is_Integer, *(n.is_Integer for n in product.others.values())
        )
        ratio = x**product.degree * sp.Mul(*(base**n for base, n in product.others.items()))
        whole, poles = partial_fractions(ratio, x, at)
        frequency = cancelled(sp.I * rate)
        _require(not whole, at.real(frequency))
        way = 1 if at.decide(Nonnegative(frequency)) else -1
        decays = is_zero(sp.Add(*(pole.weight for pole in poles if pole.order == 1)), at)
        _require((at.nonnegative if decays else at.positive)(way * frequency))
        for pole in poles:
            height = way * at.parts(pole.root)[1]
            _require(at.positive(height) or at.positive(-height))
            residue = (-rate) ** (pole.order - 1) * F.exp(-rate * pole.root) / math.factorial(pole.order - 1)
            total += 2 * PI * sp.I * way * product.constant * pole.weight * residue * int(at.positive(height))
    return total


def periodic(term: Term, x: sp.Symbol, at: Region) -> Term:
    """Over (0, 2 pi): a rational function of the sine and cosine, by the residues inside the unit circle."""
    rate, ratio = _in_one_exponential(in_exponentials(term, x), x, at)
    _require(at.integer(rate / sp.I), at.nonzero(rate))
    total = ZERO
    for pole in partial_fractions(ratio / S, S, at)[1]:
        room = simplified(1 - F.Abs(pole.root), at)
        _require(at.positive(room) or at.positive(-room))
        total += pole.weight * int(pole.order == 1 and at.positive(room))
    return 2 * PI * total
