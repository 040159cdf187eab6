"""Rational functions of one variable, with their zeros and turning points."""

from collections.abc import Callable
from typing import TypeAlias

import sympy as sp
from flint import acb, acb_poly, arb, ctx, fmpq_poly

from derivata.verify.judge.enclose.values import EXACT_BITS, NoValue, Value, ball, rational

Polynomial: TypeAlias = fmpq_poly | acb_poly
Constants = Callable[[sp.Expr], Value]  # The values of the parts that do not hold the variable.

MOST_DEGREE = 40


def fraction_of(
    expr: sp.Expr, variable: sp.Symbol, constant: Constants, most_degree: int = MOST_DEGREE
) -> tuple[Polynomial, Polynomial] | None:
    """The numerator and denominator of a rational function of the variable, and None for anything else."""
    one = fmpq_poly([1])
    if expr == variable:
        return fmpq_poly([0, 1]), one
    if not expr.has(variable):
        value = constant(expr)
        exact = rational(value)
        return (acb_poly([value]) if exact is None else fmpq_poly([exact])), one
    if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= most_degree:
        base, count = fraction_of(expr.base, variable, constant, most_degree), int(expr.exp)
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
        if (found := fraction_of(part, variable, constant, most_degree)) is None:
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


def zeros_and_turns(
    switch: sp.Expr, variable: sp.Symbol, constant: Constants, turning: bool
) -> list[Value] | None:
    """A rational switch's zeros and, if asked, its turning points. None if the switch is not rational."""
    try:
        fraction = fraction_of(switch, variable, constant)
    except NoValue:
        return []
    if fraction is None:
        return None
    top, bottom = _alike(*fraction)
    return roots(top) + (roots(top.derivative() * bottom - top * bottom.derivative()) if turning else [])
