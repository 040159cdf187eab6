"""The values that one symbol is given."""

import math
import random
from collections.abc import Iterable
from functools import lru_cache

import sympy as sp
from flint import ctx, fmpq

from derivata.derivations.domain import Domain
from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import NoValue, ball, midpoint

Point = dict[sp.Symbol, sp.Expr]

_R = sp.Rational
_REALS = [
    *map(
        _R,
        [
            "2",
            "-1",
            "1/2",
            "0",
            "1",
            "-3/2",
            "3",
            "1/3",
            "-1/4",
            "7/10",
            "-7",
            "10",
            "-2",
            "5/2",
            "-1/2",
            "1/10",
            "9/10",
            "4",
            "-3",
            "-9/10",
            "6",
            "-13/3",
        ],
    )
]
_SHARES = [*map(_R, ["1/2", "1/3", "3/4", "1/10", "9/10", "2/7", "3/5", "1/100", "99/100"])]
_INTEGERS = [2, 3, 1, 0, -1, 5, 4, -2, 7, -3, 6, 8, -4, 9, 10, 12, -5]
_SCALES = (2, 1, 3, 6, 4, 9, 15, 30, 100)
# Dyadic, so that a point on a branch cut stays exactly on it in binary arithmetic.
_PLANE = [
    (1, 1),
    (-2, 0),
    (0, 2),
    (0, -2),
    (2, 0),
    (-1, -2),
    (-0.5, 0),
    (0, 0.5),
    (0, -0.5),
    (0.5, 0),
    (0, 0),
]
_PLANE += [
    (-1.5, 0.5),
    (0.25, -0.75),
    (1, 0),
    (-1, 0),
    (0, 1),
    (0, -1),
    (0, 0.75),
    (0, -0.75),
    (3, 4),
    (-4, 7),
]
_PLANE += [(2, -7), (-0.25, -0.25), (-0.25, 0), (0.75, 0), (-0.75, 0), (-7, 0), (5, 0), (0, 7), (0, -5)]


def describe(point: Point) -> dict[str, str]:
    """A point as plain text, for a witness."""
    return {str(symbol): _text(point[symbol]) for symbol in sorted(point, key=str)}


def height(point: Point) -> int:
    """The largest numerator or denominator in the coordinates."""
    numbers = [number for value in point.values() for number in value.atoms(sp.Rational)]
    return max((max(abs(number.p), number.q) for number in numbers), default=1)


def _text(value: sp.Expr) -> str:
    """A long decimal fraction reads better as a decimal, which is exact too."""
    if not value.is_Rational or max(abs(value.p), value.q) < 10_000 or pow(10, 4096, value.q):
        return str(value)
    places = next(count for count in range(4097) if not pow(10, count, value.q))
    digits = str(abs(value.p) * 10**places // value.q)
    sign, lead = "-" * (value.p < 0), digits.rstrip("0")
    exponent = len(digits) - 1 - places
    if exponent < -4 or len(digits) - len(lead) > 5:
        return f"{sign}{lead[0]}{'.' * (len(lead) > 1)}{lead[1:]}e{exponent}"
    digits = digits.rjust(places + 1, "0")
    return f"{sign}{digits[:-places]}.{digits[-places:]}" if places else f"{sign}{digits}"


def contains(domain: Domain, value: sp.Expr) -> bool:
    """Whether a constant certainly lies in the domain. It is far faster than `value in domain`."""
    if domain.kind == "complex":
        return True
    if domain.kind == "integer" and not value.is_Integer:
        return False
    if value in (domain.low, domain.high):
        return not (domain.low_open if value == domain.low else domain.high_open)
    if value.is_Rational and all(end.is_Rational or end.is_infinite for end in (domain.low, domain.high)):
        low, high = domain.low, domain.high
        above = not low.is_Rational or value.p * low.q > low.p * value.q
        return above and (not high.is_Rational or value.p * high.q < high.p * value.q)
    with ctx.workprec(600):
        try:
            x = ball(compile_tree(value)({}))
        except NoValue:
            return False
        return (
            x.imag.is_zero()
            and (domain.low == -sp.oo or x.real > ball(compile_tree(domain.low)({})).real)
            and (domain.high == sp.oo or x.real < ball(compile_tree(domain.high)({})).real)
        )


@lru_cache(maxsize=1000)
def rational_ends(domain: Domain) -> tuple[sp.Rational | None, sp.Rational | None]:
    """The ends, an irrational one to 150 digits; None where there is none. Integer ends are attained."""
    low, high = (None if end.is_infinite else _near(end) for end in (domain.low, domain.high))
    if domain.kind == "integer":
        low = low if low is None else sp.floor(low) + 1 if domain.low_open else sp.ceiling(low)
        high = high if high is None else sp.ceiling(high) - 1 if domain.high_open else sp.floor(high)
    return low, high


def _near(constant: sp.Expr) -> sp.Rational:
    with ctx.workprec(500):
        value = compile_tree(constant)({})
        exact = value if type(value) is fmpq else midpoint(value.real)
    return _R(int(exact.p), int(exact.q))


def rounded(value: sp.Rational, digits: int) -> sp.Rational:
    """The value to so many significant decimal digits."""
    if not value:
        return value
    places = digits - 1 - math.floor(math.log10(abs(value.p)) - math.log10(value.q))
    up, down = 10 ** max(places, 0), 10 ** max(-places, 0)  # SymPy's own arithmetic is many times slower.
    return _R((2 * value.p * up + value.q * down) // (2 * value.q * down) * down, up)


def _inside(domain: Domain, values: Iterable[sp.Expr | int]) -> tuple[sp.Expr, ...]:
    return tuple(value for value in dict.fromkeys(map(sp.S, values)) if contains(domain, value))


def _gaussian(re: float, im: float) -> sp.Expr:
    return _R(re) + sp.I * _R(im)


def _between(domain: Domain, share: sp.Rational) -> sp.Rational:
    """A short rational about `share` of the way through a bounded domain."""
    low, high = map(sp.S, rational_ends(domain))
    target = low + (high - low) * share
    if domain.kind == "integer":
        return sp.floor(target)
    if target.q < 10**6:
        return target
    slack = (high - low) * min(share, 1 - share) / 100
    return next(near for digits in range(1, 200) if abs((near := rounded(target, digits)) - target) <= slack)


@lru_cache(maxsize=1000)
def simple_values(domain: Domain) -> tuple[sp.Expr, ...]:
    """Short values of moderate size from all over the domain, and its closed ends."""
    if domain.kind == "complex":
        return tuple(_gaussian(*pair) for pair in _PLANE)
    low, high = rational_ends(domain)
    integral = domain.kind == "integer"
    plain = _INTEGERS if integral else _REALS
    values = list(_inside(domain, plain))
    if low is not None and high is not None:
        values += [_between(domain, share) for share in _SHARES] if low < high else []
    elif low is not None or high is not None:
        end = sp.ceiling(low) if low is not None else sp.floor(high)
        values += [end + step for step in plain]
    ends = [
        end
        for end in ((low, high) if integral else (domain.low, domain.high))
        if end is not None and end.is_finite
    ]
    return _inside(domain, [*values[:3], *ends, *values[3:]])[:30]


@lru_cache(maxsize=1000)
def extreme_values(domain: Domain) -> tuple[sp.Expr, ...]:
    """Values that close in on each end and on zero, or grow, by powers of ten; the mildest first."""
    if domain.kind == "complex":
        rays = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
        sizes = [2.0**power for power in (5, -5, 10, -20, 40)]
        values = [_gaussian(size * re, size * im) for size in sizes for re, im in rays]
        for offset in (2.0**-30, -(2.0**-30)):
            values += [_gaussian(re, offset) for re in (-2, -0.5, 0.5, 2)]
            values += [_gaussian(offset, im) for im in (-2, -0.5, 0.5, 2)]
        return tuple(values)
    low, high = rational_ends(domain)
    width = 1 if low is None or high is None else min(1, high - low)
    values = []
    for power in _SCALES:
        small, large = _R(1, 10**power), sp.Integer(10**power)
        values += [large, -large, small, -small]
        for end, way in ((low, 1), (high, -1)):
            if end is not None:
                near = end if end.q < 10**6 else rounded(end, power + 8)
                values += [near + way * small * rounded(sp.S(width), 1), near + way * large]
        if domain.kind == "integer":
            values += [large + 1, -large - 1]
    return _inside(domain, values)


@lru_cache(maxsize=1000)
def end_values(domain: Domain, power: int) -> tuple[sp.Expr, ...]:
    """A value for each end: within about 10**-power of one that is open, and far out where there is none."""
    if domain.kind == "complex":
        return tuple(_gaussian(-power, way * power) for way in (1, -1))
    low, high = rational_ends(domain)
    step = _R(1, 10**power) * (1 if low is None or high is None else rounded(sp.S(min(1, high - low)), 1))
    values = []
    for end, exact, way in ((low, domain.low, 1), (high, domain.high, -1)):
        if end is None:
            other = high if way == 1 else low
            values.append(sp.floor(other or 0) - way * 3 * 10 ** (power - 1))
        elif domain.kind == "integer":
            values.append(end)
        else:
            near = end if end.q < 10**6 else rounded(end, power + 2)
            # An end just beyond zero leaves a sliver of the other sign.
            inwards = min(step, rounded(abs(end) / 2, 1)) if way * end < 0 else step
            values.append(exact if power == 3 and contains(domain, exact) else near + way * inwards)
    return _inside(domain, values) or simple_values(domain)[:1]


def random_value(domain: Domain, generator: random.Random) -> sp.Expr:
    """A value of a few digits: more often than not of moderate size, otherwise of any magnitude."""
    decades = generator.uniform(-1, 1.2) if generator.random() < 0.65 else generator.uniform(-5, 5)
    size = 10**decades
    if domain.kind == "complex":
        unit = 2.0 ** (math.floor(math.log2(size)) - 6)
        re, im = (generator.randint(-128, 128) * unit for _ in range(2))
        return _gaussian(*generator.choice([(re, im), (re, im), (re, im), (re, 0), (0, im)]))
    low, high = rational_ends(domain)
    for _ in range(20):
        if low is not None and high is not None and (high - low < 1000 or generator.random() < 0.5):
            value = _between(domain, _R(generator.randint(1, 9999), 10_000)) if low < high else low
        else:
            step = sp.Integer(int(3 * size)) if domain.kind == "integer" else rounded(_R(size), 4)
            starts = [end if end.q < 10**6 else rounded(end, 6) for end in (low, high) if end is not None]
            value = generator.choice([0, *starts]) + generator.choice((1, -1)) * step
        if contains(domain, value):
            return value
    return simple_values(domain)[0]
