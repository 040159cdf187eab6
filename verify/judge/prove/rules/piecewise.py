"""Functions with kinks and jumps, and the parts of complex numbers."""

import math

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.regions.spans import span
from derivata.verify.judge.prove.regions.traits import is_holomorphic
from derivata.verify.judge.prove.rules.tables import Rule
from derivata.verify.judge.prove.terms.calls import (
    BINDERS,
    HALF,
    ONE,
    ZERO,
    F,
    Term,
    head,
    ordered_symbols,
    power,
    sqrt,
    whole_powers,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive, Zero
from derivata.verify.judge.prove.terms.rational import factors, looks_negative

# Meromorphic, and real on the real line.
_SYMMETRIC = ("gamma", "digamma", "tanh")
_LARGEST_MODULUS = 8


def _absolute(at: Facts, z: Term) -> Term | None:
    if at.real(z) and (at.nonnegative(z) or at.nonnegative(-z)):
        return z if at.nonnegative(z) else -z
    count, parts = factors(z)
    if len(parts) != 1 or parts[0][1] != 1 or abs(count) != 1:
        return abs(count) * sp.Mul(*(F.Abs(base) ** k for base, k in parts))
    if looks_negative(z):
        return F.Abs(-z)
    if at.real(z):
        at.decide(Nonnegative(z))
        return None
    if head(z) == "exp":
        return F.exp(F.re(z.args[0]))
    if head(z) == "power" and at.real(z.args[1]):
        return power(F.Abs(z.args[0]), z.args[1])
    if head(z) == "power" and at.nonzero(z.args[0]):
        return F.exp(F.re(z.args[1] * F.log(z.args[0])))
    return ONE if z is sp.I else None


def _modulus(at: Facts, z: Term) -> Term | None:
    if at.real(z):
        return None
    x, y = at.parts(z)
    return sqrt(x**2 + y**2)


def _sign(at: Facts, z: Term) -> Term | None:
    if not at.real(z):
        return z / F.Abs(z) if at.decide(Zero(z)) is False else None
    if z == 0 or (above := at.decide(Positive(z))):
        return ZERO if z == 0 else ONE
    return -ONE if above is False and at.decide(Positive(-z)) else None


def _maximum(at: Facts, a: Term, b: Term) -> Term | None:
    if at.nonnegative(b - a):
        return b
    return a if at.decide(Nonnegative(a - b)) else None


def _floor(at: Facts, x: Term) -> Term | None:
    whole = sp.Add(*(part for part in sp.Add.make_args(x) if at.integer(part)))
    if x.is_Rational or whole != 0:
        return x // 1 if x.is_Rational else whole + F.floor(x - whole)
    found = span(x, at.box)
    if found and not isinstance(found.low, float):
        low = math.floor(found.low)
        if at.positive(low + 1 - x):
            return sp.Integer(low)
        if found.high - found.low <= _LARGEST_MODULUS:
            at.decide(Positive(low + 1 - x))
    for part in sp.Add.make_args(x):
        count, rest = part.as_coeff_Mul()
        if at.kinds.get(rest) == "real" and not (found and found.high - found.low <= _LARGEST_MODULUS):
            at.undecided.append(F.residues(rest, count.q))
        if at.integer(rest) and rest != 1 and count.q <= _LARGEST_MODULUS and not head(rest):
            at.undecided += [F.residues(symbol, count.q) for symbol in ordered_symbols(rest)]
    return None


def _conjugate(at: Facts, z: Term) -> Term | None:
    if at.real(z) or z is sp.I:
        return -z if z is sp.I else z
    if z.is_Add or z.is_Mul:
        return z.func(*map(F.conjugate, z.args))
    if z.is_Pow:
        return F.conjugate(z.base) ** z.exp
    if z.is_Symbol or head(z) == "conjugate":
        return F.re(z) - sp.I * F.im(z) if z.is_Symbol else z.args[0]
    symmetric = head(z) in _SYMMETRIC or (
        head(z) == "zeta" and (at.integer(z.args[0]) or at.off_cut(z.args[1]))
    )
    if head(z) not in (*BINDERS, "hyper") and (symmetric or is_holomorphic(z, at)):
        return z.func(*map(F.conjugate, z.args))
    return None


def _part(place: int) -> Rule:
    def rule(at: Facts, z: Term) -> Term | None:
        return at.parts(z)[place]

    return rule


def _part_by_conjugate(place: int) -> Rule:
    def rule(at: Facts, z: Term) -> Term | None:
        if head(z) == "power" and at.nonzero(z.args[0]) and z.args[1] != HALF:
            return at.parts(F.exp(z.args[1] * F.log(z.args[0])))[place]
        if head(z) == "atan" and not at.real(z):
            x = z.args[0]
            return at.parts(sp.I * (F.log(1 - sp.I * x) - F.log(1 + sp.I * x)) / 2)[place]
        mirrored = _conjugate(at, z) if head(z) else None
        return None if mirrored is None else (z + mirrored) / 2 if place == 0 else (z - mirrored) / (2 * sp.I)

    return rule


def _argument(at: Facts, z: Term) -> Term | None:
    if head(z) == "exp":
        height = at.parts(z.args[0])[1]
        return height if at.positive(height + sp.pi) and at.nonnegative(sp.pi - height) else None
    rest = sp.Mul(*(base**k for base, k in whole_powers(z) if not at.positive(base)))
    if rest != z:
        return F.arg(rest)
    x, y = at.parts(z)
    if y == 0:
        return ZERO if at.nonnegative(x) else sp.pi if at.decide(Nonnegative(-x)) else None
    if at.decide(Positive(x)):
        return F.atan(y / x)
    if at.decide(Positive(y)) or at.decide(Positive(-y)):
        return (sp.pi / 2 if at.positive(y) else -sp.pi / 2) - F.atan(x / y)
    return None


RULES: dict[str, Rule] = {
    "Abs": _absolute,
    "sign": _sign,
    "Max": _maximum,
    "floor": _floor,
    "conjugate": _conjugate,
    "re": _part(0),
    "im": _part(1),
    "arg": _argument,
    "atan2": lambda at, y, x: F.arg(x + sp.I * y) if at.real(x) and at.real(y) else None,
}
# These lose what the solver knows of a call, so they are for identities.
EXPANSIONS: dict[str, Rule] = {"Abs": _modulus, "re": _part_by_conjugate(0), "im": _part_by_conjugate(1)}
