"""Integers at which a floor all but steps, or an angle is all but a multiple of pi/2."""

from collections.abc import Iterator
from itertools import islice, zip_longest

import sympy as sp
from flint import arb, ctx, fmpq

from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import NoValue, ball, is_real, log2, midpoint
from derivata.verify.judge.search.points.axis import Point

CIRCULAR = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.sinc)
_FAR = 10**150
_LARGEST = 10**60


def resonances(whole: sp.Basic, n: sp.Symbol, base: Point) -> list[sp.Expr]:
    """Where an argument grows like a n, the denominators of the continued fraction of a, or of 2a/pi."""
    rates = rates_of(whole.atoms(sp.floor, sp.ceiling, sp.frac, *CIRCULAR), n, base)
    rows = zip_longest(*(islice(_denominators(rate), 120) for rate in rates[:4]))
    return [sp.Integer(q) for row in rows for q in row if q is not None]


def rates_of(calls: set[sp.Expr], n: sp.Symbol, base: Point) -> list[fmpq]:
    """The distinct steps, or quarter turns, that the calls' arguments make for each unit of n, far out."""
    rates = (_rate(call, n, base) for call in sorted(calls, key=sp.default_sort_key))
    return list({int((rate * 10**40).floor()): rate for rate in rates if rate is not None}.values())


def _rate(call: sp.Expr, n: sp.Symbol, base: Point) -> fmpq | None:
    argument = call.args[0]
    plain = all(isinstance(part, sp.log | sp.exp | sp.tanh | sp.sin) for part in argument.atoms(sp.Function))
    if not (plain and argument.has(n)) or argument.has(sp.Integral, sp.Sum, sp.Product):
        return None
    with ctx.workprec(1600):
        node, scope = compile_tree(argument), scope_of(base)
        try:
            near, far = (ball(node(scope | {n: fmpq(size)})) / size for size in (_FAR, 2 * _FAR))
        except NoValue:
            return None
        if not (is_real(far) and abs(log2(far)) < 200 and log2(far - near) < -400):
            return None
        return midpoint(abs(far.real) * (2 / arb.pi() if isinstance(call, CIRCULAR) else 1))


def _denominators(rate: fmpq) -> Iterator[int]:
    earlier, last = 0, 1
    while (rest := rate - rate.floor()) != 0:
        rate = 1 / rest
        earlier, last = last, int(rate.floor()) * last + earlier
        if last > _LARGEST:
            return
        yield last
