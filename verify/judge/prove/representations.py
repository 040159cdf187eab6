"""Write a special function as a standard integral, and compare the integrands.

Formulas are numbered as in the NIST DLMF.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy as sp

from derivata.verify.judge.prove.goal import Goal, Prove, all_proved
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import HALF, ZERO, F, Term, body_at, calls, power, sqrt
from derivata.verify.judge.prove.terms.conditions import Positive
from derivata.verify.judge.prove.terms.rational import cancelled, linear

PI, OO = sp.pi, sp.oo


class Representation(NamedTuple):
    """`rest`, plus convergent integrals from 0. `integrands` are listed by their upper limits."""

    integrands: dict[Term, Term]
    rest: Term = ZERO


Found = Iterator[Representation]


def _elliptic(at: Region, x: Term, angle: Term, m: Term, exponent: Term, n: Term = ZERO) -> Found:
    """19.2.4 to 19.2.7, in Legendre's form and in Jacobi's."""

    def body(sine: Term) -> Term:
        return power(1 - m * sine**2, exponent) / (1 - n * sine**2)

    is_principal = at.nonnegative(PI / 2 - angle) and at.nonnegative(PI / 2 + angle)
    if is_principal and at.off_cut(1 - n) and (exponent > 0 or at.off_cut(1 - m)):
        yield Representation({angle: body(F.sin(x))})
        yield Representation({simplified(F.sin(angle), at): body(x) / sqrt(1 - x**2)})


def _bessel(sign: int) -> Callable[..., Found]:
    """10.9.2 and 10.9.6 for J, and 10.32.3 and 10.32.4 for I."""

    def forms(at: Region, x: Term, n: Term, z: Term) -> Found:
        wave = F.cos(n * x - z * F.sin(x)) if sign < 0 else F.exp(z * F.cos(x)) * F.cos(n * x)
        decay = F.exp(-z * (F.sinh if sign < 0 else F.cosh)(x) - n * x)
        if at.integer(n):
            yield Representation({PI: wave / PI})
        if at.right_half(z):
            yield Representation({PI: wave / PI, OO: -F.sin(PI * n) * decay / PI})

    return forms


def _bessel_k(at: Region, x: Term, n: Term, z: Term) -> Found:
    if at.right_half(z):  # 10.32.9
        yield Representation({OO: F.exp(-z * F.cosh(x)) * F.cosh(n * x)})


def _digamma(at: Region, x: Term, z: Term) -> Found:
    if at.right_half(z):  # 5.9.12 to 5.9.16
        near, decay, fading = F.log(z) - 1 / (2 * z), F.exp(-z * x), F.exp(-x)
        yield Representation({OO: fading / x - decay / (1 - fading)})
        yield Representation({OO: decay * (1 / x - 1 / (1 - fading))}, F.log(z))
        yield Representation({OO: decay * (HALF + 1 / x - 1 / (1 - fading))}, near)
        yield Representation({OO: (fading - power(1 + x, -z)) / x})
        yield Representation({OO: -2 * x / ((x**2 + z**2) * (F.exp(2 * PI * x) - 1))}, near)
        yield Representation({OO: (fading - decay) / (1 - fading)}, -sp.EulerGamma)


def _log_gamma(at: Region, x: Term, z: Term) -> Found:
    if at.right_half(z):  # Binet's two formulas.
        stirling = (z - HALF) * F.log(z) - z + F.log(2 * PI) / 2
        yield Representation({OO: (HALF - 1 / x + 1 / (F.exp(x) - 1)) * F.exp(-z * x) / x}, stirling)
        yield Representation({OO: 2 * F.atan(x / z) / (F.exp(2 * PI * x) - 1)}, stirling)


def _tricomi(at: Region, x: Term, a: Term, b: Term, z: Term) -> Found:
    if at.right_half(a) and at.right_half(z):  # 13.4.4
        yield Representation({OO: F.exp(-z * x) * power(x, a - 1) * power(1 + x, b - a - 1) / F.gamma(a)})


def _carlson(at: Region, t: Term, x: Term, y: Term, z: Term, p: Term | None = None) -> Found:
    """19.16.1 and 19.16.2. One of x, y and z may be zero."""
    nonzero = [each for each in (x, y, z) if each != 0]
    if len(nonzero) > 1 and all(map(at.off_cut, nonzero)) and (p is None or at.positive(p)):
        root = sqrt(t + x) * sqrt(t + y) * sqrt(t + z)
        if p is None or all(map(at.nonnegative, nonzero)):
            yield Representation({OO: 1 / (2 * root) if p is None else 3 / (2 * (t + p) * root)})


REPRESENTATIONS: dict[str, Callable[..., Found]] = {
    "elliptic_k": lambda at, x, m: _elliptic(at, x, PI / 2, m, -HALF),
    "elliptic_e": lambda at, x, m: _elliptic(at, x, PI / 2, m, HALF),
    "elliptic_pi": lambda at, x, n, m: _elliptic(at, x, PI / 2, m, -HALF, n),
    "elliptic_f": lambda at, x, angle, m: _elliptic(at, x, angle, m, -HALF),
    "incomplete_e": lambda at, x, angle, m: _elliptic(at, x, angle, m, HALF),
    "incomplete_pi": lambda at, x, n, angle, m: _elliptic(at, x, angle, m, -HALF, n),
    "besselj": _bessel(-1),
    "besseli": _bessel(1),
    "besselk": _bessel_k,
    "digamma": _digamma,
    "loggamma": _log_gamma,
    "hyperu": _tricomi,
    "elliprf": _carlson,
    "elliprj": _carlson,
    "elliprd": lambda at, t, x, y, z: _carlson(at, t, x, y, z, z),
}


def by_representation(goal: Goal, prove: Prove) -> str | None:
    integrals = calls(goal.term, "Integral")
    if not goal.is_identity or not integrals or any(each.args[2] != 0 for each in integrals):
        return None
    x, line = goal.region.with_variable("real")
    for call in calls(goal.term, *REPRESENTATIONS):
        lines = [linear(goal.term, each) for each in (call, *integrals)]
        if None in lines:
            continue
        weight, *weights = (each[0] for each in lines if each)
        written: dict[Term, Term] = {}
        for integral, factor in zip(integrals, weights, strict=True):
            end = simplified(integral.args[3], goal.region)
            written[end] = written.get(end, ZERO) + factor * body_at(integral, x)
        if len(written) < len(integrals):
            return None  # Two integrals may diverge although their sum converges.
        for form in REPRESENTATIONS[call.head](goal.region, x, *call.args):
            if form.integrands.keys() != written.keys():
                continue
            outside = goal.term - weight * (call - form.rest) - sp.Add(*map(sp.Mul, weights, integrals))
            steps = [goal.about(cancelled(outside))]
            for end, body in form.integrands.items():
                inside = line.assuming(Positive(x if end is OO else x * (end - x)))
                if end is not OO and goal.region.positive(end):
                    inside = line.assuming(Positive(x), Positive(end - x))
                steps.append(goal.about(written[end] + weight * body, region=inside))
            if all_proved(steps, prove):
                return (
                    "the integrands are those of a standard integral for the function, whose conditions hold"
                )
    return None
