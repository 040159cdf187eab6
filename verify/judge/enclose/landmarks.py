"""Where an expression may change along one variable: kinks, jumps, poles, branch points and peaks."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from typing import TypeAlias

import sympy as sp
from flint import acb, acb_poly, arb, ctx, fmpq, fmpq_poly

from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import (
    EXACT_BITS,
    Node,
    NoValue,
    Scope,
    Value,
    ball,
    is_real,
    log2,
    midpoint,
    rational,
)

Polynomial: TypeAlias = fmpq_poly | acb_poly

_MOST_DEGREE = 40
_KINKS = ("Abs", "sign", "Heaviside", "DiracDelta", "arg", "log")
_UNIT_BRANCHES = ("asin", "acos", "atanh", "acosh", "acoth", "asec", "acsc", "asech", "polylog", "zeta", "li")
_UNIT_BRANCHES += ("elliptic_k", "elliptic_e", "hyper", "erfinv")  # type: ignore[assignment]


@lru_cache(maxsize=2000)
def switches(expr: sp.Basic, variable: sp.Symbol) -> dict[sp.Expr, bool]:
    """Expressions whose zeros are landmarks, each marked True if smoothness may be lost there."""
    found: dict[sp.Expr, bool] = {}
    for part in sp.preorder_traversal(expr):
        for switch, breaks in _switches_of(part):
            if isinstance(switch, sp.Expr) and switch.has(variable) and not switch.has(sp.Integral, sp.Sum):
                found[switch] = breaks or found.get(switch, False)
    return found


def minus(one: sp.Expr, other: sp.Expr | int) -> sp.Expr:
    """one - other, left unevaluated."""
    return sp.Add(one, sp.Mul(-1, other, evaluate=False), evaluate=False)


def _switches_of(part: sp.Basic) -> Iterator[tuple[sp.Expr, bool]]:
    name = type(part).__name__
    if part.is_Pow:
        yield part.base, not (part.exp.is_Integer and part.exp > 0)
        yield part.exp, False
        if not part.exp.is_Rational or abs(part.exp) > _MOST_DEGREE:
            # A high power passes from tiny to huge in a thin layer, where its base has size 1.
            constant = part.exp.is_number or not part.exp.free_symbols & part.base.free_symbols
            yield from ((minus(part.base, end), False) for end in (1, -1) if constant)
    elif isinstance(part, sp.Max | sp.Min | sp.Rel | sp.KroneckerDelta):
        yield from ((minus(one, other), True) for one, other in combinations(part.args, 2))
    elif isinstance(part, sp.Function) and not isinstance(part, sp.Piecewise):
        yield from ((argument, name in _KINKS or name == "atan2") for argument in part.args)
        if name in _UNIT_BRANCHES:
            yield from ((minus(part.args[-1], end), True) for end in (1, -1))
        if name == "LambertW":
            yield sp.Add(part.args[0], sp.exp(-1), evaluate=False), True
        if name in ("floor", "ceiling", "frac", "Mod", "tan", "cot", "sec", "csc"):
            yield _periodic_switch(name, part.args), True


def _periodic_switch(name: str, arguments: tuple[sp.Expr, ...]) -> sp.Expr:
    if name in ("tan", "sec", "cot", "csc"):
        return (sp.cos if name in ("tan", "sec") else sp.sin)(arguments[0], evaluate=False)
    scale = [sp.Pow(arguments[1], -1, evaluate=False)] if name == "Mod" else []
    return sp.sin(sp.Mul(sp.pi, arguments[0], *scale, evaluate=False), evaluate=False)


def as_fraction(
    expr: sp.Expr, variable: sp.Symbol, scope: Scope, most_degree: int = _MOST_DEGREE
) -> tuple[Polynomial, Polynomial] | None:
    """The numerator and denominator of a rational function of the variable, and None for anything else."""
    one = fmpq_poly([1])
    if expr == variable:
        return fmpq_poly([0, 1]), one
    if not expr.has(variable):
        value = compile_tree(expr)(scope)
        exact = rational(value)
        return (acb_poly([value]) if exact is None else fmpq_poly([exact])), one
    if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= most_degree:
        base, count = as_fraction(expr.base, variable, scope, most_degree), int(expr.exp)
        if base is None or max(part.degree() for part in base) * abs(count) > most_degree:
            return None
        # A base that reduces to a constant has no degree to limit how far nested powers grow.
        if any(type(part) is fmpq_poly and _bits(part) > EXACT_BITS for part in base):
            return None
        top, bottom = base if count > 0 else base[::-1]
        return top ** abs(count), bottom ** abs(count)
    if not (expr.is_Add or expr.is_Mul):
        return None
    top, bottom = fmpq_poly([int(expr.is_Mul)]), one
    for part in expr.args:
        if (found := as_fraction(part, variable, scope, most_degree)) is None:
            return None
        a, b, c, d = _alike(top, bottom, *found)
        top, bottom = (a * d + c * b if expr.is_Add else a * c), b * d
        if type(top) is fmpq_poly and bottom != 0:
            common = top.gcd(bottom)
            top, bottom = top // common, bottom // common
        if max(top.degree(), bottom.degree()) > most_degree:
            return None
    return top, bottom


def _bits(polynomial: fmpq_poly) -> int:
    return max(polynomial.numer().height_bits(), polynomial.denom().bit_length())


def _alike(*polynomials: Polynomial) -> tuple[Polynomial, ...]:
    if all(type(polynomial) is fmpq_poly for polynomial in polynomials):
        return polynomials
    return tuple(acb_poly(polynomial) for polynomial in polynomials)


def roots(polynomial: Polynomial) -> list[Value]:
    """The complex roots, the rational ones exactly; none if balls cannot separate them."""
    if polynomial.degree() < 1:
        return []
    if polynomial.degree() == 1:
        root = -polynomial[0] / polynomial[1]
        return [root] if ball(root).is_finite() else []
    if type(polynomial) is fmpq_poly:
        factors = [factor for factor, _ in polynomial.factor()[1]]
        exact = [-factor[0] / factor[1] for factor in factors if factor.degree() == 1]
        return exact + [
            root for factor in factors if factor.degree() > 1 for root, _ in factor.complex_roots()
        ]
    try:
        found = polynomial.roots(tol=arb(2) ** (20 - ctx.prec), maxprec=4 * ctx.prec)
    except ValueError:
        return []
    return [acb(root.real) if root.imag.contains(0) else root for root in found]


def algebraic_landmarks(
    switch: sp.Expr, variable: sp.Symbol, scope: Scope, turning: bool
) -> list[Value] | None:
    """A rational switch's zeros and, if asked, its turning points. None if the switch is not rational."""
    try:
        fraction = as_fraction(switch, variable, scope)
    except NoValue:
        return []
    if fraction is None:
        return None
    top, bottom = _alike(*fraction)
    return roots(top) + (roots(top.derivative() * bottom - top * bottom.derivative()) if turning else [])


def crossings(switch: sp.Expr, variable: sp.Symbol, scope: Scope, grid: list[fmpq], most: int) -> list[Value]:
    """Zeros of a real switch at which it changes sign between neighbours of the grid; at most `most`."""
    node, scope = compile_tree(switch), dict(scope)
    heights = [_height(node, variable, scope, x) for x in grid]
    found: list[Value] = [
        x for x, height in zip(grid, heights, strict=True) if height is not None and height.is_zero()
    ]
    for (low, high), (first, second) in zip(pairwise(grid), pairwise(heights), strict=True):
        if len(found) < most and first is not None and second is not None and first * second < 0:
            found.append(_narrow(node, variable, scope, (arb(low), first), (arb(high), second)))
    return found[:most]


def _height(node: Node, variable: sp.Symbol, scope: Scope, x: Value) -> arb | None:
    scope[variable] = x
    try:
        value = ball(node(scope))
    except NoValue:
        return None
    return value.real if value.is_finite() and value.imag.contains(0) else None


def _narrow(
    node: Node, variable: sp.Symbol, scope: Scope, old: tuple[arb, arb], new: tuple[arb, arb]
) -> Value:
    """The Illinois method, with a bisection every fourth step. The result is not an enclosure."""
    (a, fa), (b, fb) = old, new
    for step in range(4 * ctx.prec):
        x = ((a + b) / 2 if step % 4 == 3 else b - fb.mid() * (b - a) / (fb.mid() - fa.mid())).mid()
        fx = _height(node, variable, scope, acb(x))
        if fx is None or fx.contains(0) or log2(b - a) < log2(x) + 4 - ctx.prec:
            break
        a, fa = (b, fb) if fx * fb < 0 else (a, fa / 2)
        b, fb = x, fx
    if not x.is_finite():
        x = b
    near = fmpq(int((midpoint(x) * 720720 + fmpq(1, 2)).floor()), 720720)
    if log2(acb(x) - near) < 12 - ctx.prec:
        return near
    return acb(x + arb(0, abs(x) * arb(2) ** (8 - ctx.prec)))


def real_part(value: Value) -> Value:
    return value if is_real(value) else acb(value.real)
