"""The tail of an infinite product whose factor is a holomorphic function of 1/n, as cos(x/n) is."""

from functools import lru_cache

import sympy as sp
from flint import acb, arb, arb_mat, ctx

from derivata.verify.judge.enclose.tree import is_holomorphic
from derivata.verify.judge.enclose.values import ZERO, ball, log2, widened
from derivata.verify.judge.estimate.curve import Curve

_U = sp.Dummy("u")
_STARTS = tuple(2**power for power in range(4, 15))


def reciprocal_tail(curve: Curve, first: int) -> tuple[int, acb] | None:
    """An index N and the product of f(n) = g(1/n) from there on, or None if f has no such form.

    Where log g(u) / u^2 is holomorphic for |u| < 3/N, its interpolant on [0, 1/N] converges
    geometrically, and each power of u sums to a Hurwitz zeta value.
    """
    expr = _in_reciprocal(curve.expr, curve.variable)
    if expr is None:
        return None
    factor = Curve(expr, _U, curve.scope)
    start = next((n for n in _STARTS if n >= first and _stays_off_the_cut(factor, arb(3) / n)), None)
    if start is None:
        return None
    bits = ctx.prec
    with ctx.workprec(bits + 30):
        nodes, weights, check = _rule(start, bits // 3 + 4, ctx.prec)
        values = [ball(factor(u)).log() for u in nodes]
        total, error = (sum(w * y for w, y in zip(row, values, strict=True)) for row in (weights, check))
    # A term in 1/n, however small, makes the product diverge.
    with ctx.workprec(bits + 900):
        far = ball(factor(acb(2) ** -400)).log().mid()
    if not (log2(error) < 16 - bits and log2(far) < -700):
        return None
    return start, widened(total, 16 * abs(error) + arb(2) ** -bits).exp()


def _stays_off_the_cut(factor: Curve, radius: arb) -> bool:
    value = factor.around(ZERO, radius)
    return value.is_finite() and value.real > 0


@lru_cache(maxsize=500)
def _in_reciprocal(expr: sp.Expr, n: sp.Symbol) -> sp.Expr | None:
    """The expression in u = 1/n, with its rational parts in lowest terms."""

    def turned(part: sp.Expr) -> sp.Expr:
        if not part.has(n):
            return part
        if part.is_rational_function(n):
            return sp.cancel(part.xreplace({n: 1 / _U}))
        return part.func(*map(turned, part.args), evaluate=False)

    modest = all(abs(power.exp) < 40 for power in expr.atoms(sp.Pow) if power.exp.is_Rational)
    return turned(expr) if modest and is_holomorphic(expr, n) and not expr.has(sp.Tuple) else None


@lru_cache(maxsize=64)
def _rule(start: int, order: int, bits: int) -> tuple[list[acb], list[arb], list[arb]]:
    """Chebyshev nodes, weights that sum u^2, u^3, ... exactly, and what they change with two nodes fewer."""
    with ctx.workprec(bits + 16 * order):
        shares = [((1 + (arb(2 * j + 1) / (2 * order)).cos_pi()) / 2).mid() for j in range(order)]
        moments = [arb(k).zeta(start) * arb(start) ** k for k in range(2, order + 2)]

        def weights(used: list[arb]) -> list[arb]:
            powers = arb_mat([[share ** (k + 2) for share in used] for k in range(len(used))])
            solved = powers.solve(arb_mat([[m] for m in moments[: len(used)]]), algorithm="approx")
            return [weight.mid() for weight in solved.entries()]

        full, fewer = weights(shares), [arb(0), *weights(shares[1:-1]), arb(0)]
        return (
            [acb(share / start) for share in shares],
            full,
            [a - b for a, b in zip(full, fewer, strict=True)],
        )
