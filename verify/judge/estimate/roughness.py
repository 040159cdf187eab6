"""Far places where a summand is not smooth from one term to the next, which no tail formula may cross."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp
from flint import acb, ctx, fmpq

from derivata.verify.judge.enclose.landmarks import algebraic_landmarks, crossings, minus, switches
from derivata.verify.judge.enclose.tree import is_holomorphic
from derivata.verify.judge.enclose.values import NoValue, Value, ball, log2, midpoint
from derivata.verify.judge.estimate.approach import logarithms, slow_sums
from derivata.verify.judge.estimate.curve import OPERATORS, Curve
from derivata.verify.judge.estimate.cuts import dips
from derivata.verify.judge.estimate.waves import amplitude_curve, by_frequency

_SCAN_BITS = 80
_MOST_CROSSINGS = 16
_GAMMAS = (sp.gamma, sp.loggamma, sp.polygamma, sp.digamma, sp.trigamma, sp.factorial, sp.harmonic)
_REACHES = [fmpq(3, 2) ** power + fmpq(1, 7) for power in range(52)]
_REACHES += [fmpq(10**power) + fmpq(1, 7) for power in (*range(10, 40, 2), *range(40, 301, 20))]


def last_rough_place(curve: Curve, first: int, last: int | None = None) -> int:
    """An index past each pole, branch point, step or spike, whether its switch is rational or not."""
    groups = by_frequency(curve, wrap=True) if is_holomorphic(curve.expr, curve.variable) else None
    if groups is None:
        places = list(_suspects(curve, first, last, slow_only=True))
    else:
        waves = [(amplitude_curve(curve, amplitude), omega) for omega, amplitude in groups]
        places = [
            place
            for amplitude, omega in waves
            for place in _suspects(amplitude, first, last, slow_only=False)
            if not _is_smooth_near(amplitude, omega, place)
        ]
    return max((int(place.floor()) + 1 for place in places), default=first)


def _suspects(curve: Curve, first: int, last: int | None, slow_only: bool) -> Iterator[fmpq]:
    """Where a switch changes its sign or dips towards zero."""
    n, grid = curve.variable, [first + reach for reach in _REACHES]
    watched = switches(sp.Tuple(*_atoms(curve.expr)), n)
    factors = dict.fromkeys(part for switch in watched for part in sp.Mul.make_args(switch))
    marks: list[Value] = []
    with ctx.workprec(_SCAN_BITS):
        for factor in factors:
            if not (factor.has(n) and curve.knows(factor)):
                continue
            if (zeros := algebraic_landmarks(factor, n, curve.scope, False)) is not None:
                marks += zeros
            elif not (slow_only and _flickers(curve.like(factor), first)):
                lowest = [x for x, depth in dips(curve.like(factor), grid) if depth < 0.5]
                found = crossings(factor, n, curve.scope, sorted(grid + lowest), _MOST_CROSSINGS)
                marks += lowest + [x for x in found if type(x) is not fmpq or x not in grid]
        for switch in _hidden_switches(watched, curve.expr, n):
            if curve.knows(switch) and not _flickers(curve.like(switch), first):
                found = crossings(switch, n, curve.scope, grid, _MOST_CROSSINGS)
                marks += [x for x in found if not slow_only or curve.like(switch).size(x + 1) > -10]
    places = (midpoint(ball(mark).real) for mark in marks if 0 < log2(mark) < 1e4)
    return (x for x in places if first <= x and (last is None or x < last + 2 * ctx.prec))


def _hidden_switches(watched: dict[sp.Expr, bool], expr: sp.Expr, n: sp.Symbol) -> Iterator[sp.Expr]:
    """A sum has complex zeros where one term overtakes the rest, and the gamma function has its poles."""
    for whole in (part for switch in watched if watched[switch] for part in sp.Mul.make_args(switch)):
        if whole.is_Add and not whole.is_rational_function(n):
            for place, term in enumerate(whole.args[1:], 1):
                rest = sp.Add(*whole.args[:place], *whole.args[place + 1 :], evaluate=False)
                yield minus(*(sp.Add(*logarithms(part), evaluate=False) for part in (term, rest)))
    for call in expr.atoms(*_GAMMAS):
        argument = call.args[-1 if isinstance(call, sp.polygamma) else 0]
        if argument.has(n) and not argument.has(*OPERATORS):
            yield sp.sin(
                sp.Mul(sp.pi, sp.Min(argument, sp.S.Half, evaluate=False), evaluate=False), evaluate=False
            )


def peaks(curve: Curve, first: int) -> list[int]:
    """Far zeros of sums of roots or logarithms, at which terms that seemed to have died may come back."""
    n, grid = curve.variable, [first + reach for reach in _REACHES[8:]]
    with ctx.workprec(_SCAN_BITS):
        found = [
            x
            for switch in slow_sums(curve.expr, n)
            if curve.knows(switch)
            for x in crossings(switch, n, curve.scope, grid, 2)
        ]
    return [int(midpoint(ball(x).real).floor()) for x in found]


def _atoms(expr: sp.Expr) -> list[sp.Expr]:
    """The parts of which it is a polynomial of low degree, and whose own zeros are therefore smooth."""
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp < 12:
        return _atoms(expr.base)
    return [atom for part in expr.args for atom in _atoms(part)] if expr.is_Add or expr.is_Mul else [expr]


def _flickers(switch: Curve, first: int) -> bool:
    """Whether it rises and falls among the first terms, so that its pattern is seen there."""
    try:
        values = [ball(switch(first + fmpq(3 * step, 7))).real for step in range(1, 80)]
    except NoValue:
        return True
    rises = [later > earlier for earlier, later in pairwise(values)]
    return sum(one != other for one, other in pairwise(rises)) > 2


def _is_smooth_near(amplitude: Curve, omega: acb, place: fmpq) -> bool:
    """A singularity at a distance r from the axis changes the sum by about exp(-|omega| r)."""
    pace = 1 if omega.is_zero() else min(1.0, float(abs(omega)))
    radius = max(fmpq(int(ctx.prec / max(pace, 1e-9))), abs(place) / 2**40)
    try:
        size = max(amplitude.size(place + way * radius) for way in (1, -1))
    except NoValue:
        return False
    disc = amplitude.around(place, radius)
    return disc.is_finite() and log2(disc) < size + ctx.prec / 4
