"""Guess a closed form for a number. A guess only chooses where to look or how to word a hint."""

from fractions import Fraction

import sympy as sp
from flint import acb, arb, fmpq, fmpz_mat

from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import Value, ball, log2, midpoint

_UNITS = (sp.S.One, sp.pi, sp.E, 1 / sp.E, sp.log(2), 1 / sp.pi, sp.sqrt(sp.pi), sp.pi**2, sp.sqrt(2 * sp.pi))


def recognise(value: Value, bits: int) -> sp.Expr | None:
    """A short closed form that matches the value to `bits` bits, if one of a few common shapes does."""
    if type(value) is fmpq:
        return sp.Rational(int(value.p), int(value.q))
    parts = [sp.S.Zero if part.contains(0) else _real(part, bits) for part in (value.real, value.imag)]
    return None if None in parts else parts[0] + sp.I * parts[1]


def _real(x: arb, bits: int) -> sp.Expr | None:
    if not -200 < log2(x) < 200:
        return None
    for unit in _UNITS:
        if (ratio := _fraction(x / ball(compile_tree(unit)({})).real, bits)) is not None:
            return ratio * unit
    if abs(x) < 20 and (ratio := _fraction(x.exp(), bits)) is not None and ratio != 1:
        return sp.log(ratio)
    if x > 0 and (ratio := _fraction(x.log(), bits)) is not None:
        return sp.exp(ratio)
    if (ratio := _fraction(x**3, bits)) is not None:
        return sp.sign(ratio) * sp.cbrt(abs(ratio))
    return _quadratic(x, bits)


def _fraction(x: arb, bits: int) -> sp.Rational | None:
    if not x.is_finite() or not -200 < log2(x) < 200:
        return None
    centre = midpoint(x)
    exact = Fraction(int(centre.p), int(centre.q))
    near = exact.limit_denominator(2 ** (bits // 3))
    close = abs(near - exact) * 2**bits <= abs(exact) and abs(near.numerator) < 2 ** (bits // 2)
    return sp.Rational(near.numerator, near.denominator) if close else None


def _quadratic(x: arb, bits: int) -> sp.Expr | None:
    """A root of a x^2 + b x + c with small integer coefficients, found by lattice reduction."""
    column = [int((midpoint(x**power) * 2**bits).floor()) for power in (2, 1, 0)]
    rows = [[int(row == place) for place in range(3)] + [column[row]] for row in range(3)]
    a, b, c, _ = map(int, fmpz_mat(rows).lll().tolist()[0])
    if not a or max(abs(a), abs(b), abs(c)) > 2 ** (bits // 5) or b * b <= 4 * a * c:
        return None
    roots = [(-b + sign * sp.sqrt(b * b - 4 * a * c)) / (2 * a) for sign in (1, -1)]
    return min(roots, key=lambda root: log2(compile_tree(root)({}) - acb(x)))
