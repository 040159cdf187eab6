"""Ask z3 for a first point of a region that sampling has missed. The answer is only a proposal."""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

import sympy as sp

from derivata.derivations.domain import Domains
from derivata.verify.judge.search.points import Point, contains
from derivata.verify.judge.search.points.axis import rational_ends
from derivata.verify.judge.work import SECOND, spend

_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_RELATIONS |= {"==": operator.eq, "!=": operator.ne}
_RESOURCE_LIMIT = 300_000
_HIGHEST_POWER = 8


class _NotPolynomial(Exception):
    pass


def solver_point(conditions: Sequence[sp.Basic], domains: Domains) -> Point:
    """Rationals that satisfy, or all but satisfy, those of the conditions that are polynomial."""
    import z3  # A slow import, which most statements never need.

    spend(SECOND // 20)
    context = z3.Context()
    solver = z3.Solver(ctx=context)
    solver.set(rlimit=_RESOURCE_LIMIT)
    names = {
        x: (z3.Int if domain.kind == "integer" else z3.Real)(f"x{number}", context)
        for number, (x, domain) in enumerate(domains.items())
        if domain.kind != "complex"
    }

    def term(expr: sp.Basic) -> Any:
        if expr in names:
            return z3.ToReal(names[expr]) if domains[expr].kind == "integer" else names[expr]
        if expr.is_Rational:
            return z3.RealVal(str(expr), context)
        if expr.is_Pow and expr.exp.is_Integer and 0 < abs(expr.exp) <= _HIGHEST_POWER:
            power = reduce(operator.mul, [term(expr.base)] * abs(int(expr.exp)))
            if expr.exp < 0:
                solver.add(power != 0)
            return power if expr.exp > 0 else 1 / power
        combine = {sp.Add: z3.Sum, sp.Mul: z3.Product, sp.Abs: z3.Abs, sp.And: z3.And, sp.Or: z3.Or}
        combine[sp.Not] = z3.Not
        if not isinstance(expr, sp.Rel) and type(expr) not in combine:
            raise _NotPolynomial
        function = _RELATIONS[expr.rel_op] if isinstance(expr, sp.Rel) else combine[type(expr)]
        return function(*map(term, expr.args))

    for x in names:
        domain, (low, high) = domains[x], rational_ends(domains[x])
        whole = domain.kind == "integer"
        if low is not None:
            solver.add(term(x) > term(low) if domain.low_open and not whole else term(x) >= term(low))
        if high is not None:
            solver.add(term(x) < term(high) if domain.high_open and not whole else term(x) <= term(high))
    for condition in conditions:
        try:
            solver.add(term(condition))
        except _NotPolynomial:
            continue
    if solver.check() != z3.sat:
        return {}
    values = {x: solver.model().eval(name, model_completion=True) for x, name in names.items()}
    near = {x: value.approx(12) if z3.is_algebraic_value(value) else value for x, value in values.items()}
    point = {x: sp.Rational(value.as_string()) for x, value in near.items()}
    return {x: value for x, value in point.items() if contains(domains[x], value)}
