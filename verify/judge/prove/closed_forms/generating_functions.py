"""Power series and Dirichlet series whose coefficients are a named sequence."""

import math
from collections.abc import Callable

import sympy as sp

from derivata.verify.judge.prove.closed_forms.hypergeometric_terms import HypergeometricTerm
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_defined
from derivata.verify.judge.prove.rules.rewriting import simplified, vanishes
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    F,
    OutOfScope,
    Term,
    depends,
    head,
    power,
    replaced,
    whole_powers,
)
from derivata.verify.judge.prove.terms.conditions import Zero
from derivata.verify.judge.prove.terms.rational import cancelled, whole_gap

Formula = Callable[..., Term | None]  # Of the region, the variable and the sequence's other arguments.
_LATEST_START = 3


def _is_within(at: Region, z: Term, radius: Term = ONE) -> bool:
    return at.positive(simplified(radius - F.Abs(z), at))


def _gegenbauer(at: Region, z: Term, a: Term, x: Term) -> Term | None:
    converges = at.real(x) and at.nonnegative(1 - x**2) and _is_within(at, z)
    return power(1 - 2 * x * z + z**2, -a) if converges else None


def _chebyshev(at: Region, z: Term, x: Term) -> Term | None:
    found = _gegenbauer(at, z, ONE, x)
    return None if found is None else (1 - x * z) * found


def _bernoulli(at: Region, z: Term, x: Term) -> Term | None:
    converges = _is_within(at, z, 2 * sp.pi) and at.decide(Zero(z)) is False
    return z * F.exp(x * z) / (F.exp(z) - 1) if converges else None


def _bell(at: Region, z: Term, x: Term = ONE, *more: Term) -> Term | None:
    return None if more else F.exp(x * (F.exp(z) - 1))


def _stieltjes(at: Region, z: Term, a: Term) -> Term | None:
    return F.zeta(1 - z, a) + 1 / z if at.right_half(a) and at.decide(Zero(z)) is False else None


def _divisor_series(at: Region, s: Term, order: Term = ONE) -> Term | None:
    converges = at.right_half(s - 1) and at.right_half(s - order - 1)
    return F.zeta(s, 1) * F.zeta(s - order, 1) if converges else None


# The sums over n >= 0 of f(n) z**n, and of f(n) z**n / n!.
_ORDINARY: dict[str, Formula] = {
    "gegenbauer": _gegenbauer,
    "legendre": lambda at, z, x: _gegenbauer(at, z, HALF, x),
    "chebyshevu": lambda at, z, x: _gegenbauer(at, z, ONE, x),
    "chebyshevt": _chebyshev,
    "assoc_laguerre": lambda at, z, a, x: (
        power(1 - z, -a - 1) * F.exp(x * z / (z - 1)) if _is_within(at, z) else None
    ),
    "harmonic": lambda at, z, order: F.polylog(order, z) / (1 - z) if _is_within(at, z) else None,
}
_EXPONENTIAL: dict[str, Formula] = {
    "bernoulli": _bernoulli,
    "bell": _bell,
    "hermite": lambda at, z, x: F.exp(2 * x * z - z**2),
    "stieltjes": _stieltjes,
}
# The sums over n >= 1 of f(n) / n**s.
_DIRICHLET: dict[str, Formula] = {
    "mobius": lambda at, s: 1 / F.zeta(s, 1) if at.right_half(s - 1) else None,
    "totient": lambda at, s: F.zeta(s - 1, 1) / F.zeta(s, 1) if at.right_half(s - 2) else None,
    "divisor_sigma": _divisor_series,
}


def generating_function(body: Term, k: sp.Symbol, at: Region, inside: Region) -> Term | None:
    """The sum over k >= 0. `inside` is the region `at` with that range of k."""
    for call, count in whole_powers(body):
        if count != 1 or head(call) not in _ORDINARY | _EXPONENTIAL | _DIRICHLET:
            continue
        start, weight = whole_gap(call.args[0], k), body / call
        if start is None or not 0 <= start <= _LATEST_START or any(depends(x, k) for x in call.args[1:]):
            continue
        if is_defined(weight, inside):
            series = _dirichlet_series if head(call) in _DIRICHLET else _power_series
            return series(call, start, weight, k, at, inside)
    return None


def _dirichlet_series(
    call: Term, start: int, weight: Term, k: sp.Symbol, at: Region, inside: Region
) -> Term | None:
    moving = [(base, count) for base, count in whole_powers(weight) if depends(base, k)]
    s = -sp.Add(*(count * (base.args[1] if head(base) == "power" else ONE) for base, count in moving))
    first = replaced(weight, {k: 0})
    if start != 1 or depends(s, k) or not vanishes(weight - first * power(k + 1, -s), inside):
        return None
    whole = _DIRICHLET[head(call)](at, s, *call.args[1:])
    return None if whole is None else first * whole


def _power_series(
    call: Term, start: int, weight: Term, k: sp.Symbol, at: Region, inside: Region
) -> Term | None:
    divides = head(call) in _EXPONENTIAL
    step = k + start + 1 if divides else ONE
    z = cancelled(HypergeometricTerm(k, None).include(weight).ratio() * step)
    if depends(z, k) or not is_defined(z, at):
        return None
    if not vanishes(replaced(weight, {k: k + 1}) * step - z * weight, inside):
        raise OutOfScope("the terms are not those of a power series")
    whole = (_ORDINARY | _EXPONENTIAL)[head(call)](at, z, *call.args[1:])
    if whole is None or (start and at.decide(Zero(z)) is not False):
        return None
    scales = [math.factorial(n) if divides else 1 for n in range(start + 1)]
    early = sp.Add(*(call.func(n, *call.args[1:]) * z**n / scales[n] for n in range(start)))
    return replaced(weight, {k: 0}) * scales[-1] * (whole - early) / z**start
